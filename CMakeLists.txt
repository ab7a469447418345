cmake_minimum_required(VERSION 3.22)
project(mdmini VERSION 0.3.0 DESCRIPTION "A compact GPU molecular-dynamics engine for GROMACS run inputs" LANGUAGES CXX)

option(MDMINI_CUDA "Build the GPU back end if a CUDA compiler is found" ON)
option(MDMINI_MPI "Build for mpirun and srun if MPI is found" ON)
option(MDMINI_TESTS "Build the tests" ON)
option(MDMINI_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)
find_package(fmt 8 REQUIRED)
find_path(FFTW_INCLUDE_DIR fftw3.h REQUIRED)
find_library(FFTW_LIBRARY fftw3f REQUIRED)
find_library(FFTW_OPENMP_LIBRARY fftw3f_omp REQUIRED)
find_path(HWLOC_INCLUDE_DIR hwloc.h REQUIRED)
find_library(HWLOC_LIBRARY hwloc REQUIRED)

if(MDMINI_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI 3.0 COMPONENTS CXX)
  if(NOT MPI_FOUND)
    message(STATUS "Building for one node only. For several, install MPI.")
  endif()
endif()
# MPI's C interface is all that is used. Left in, its C++ library would have to be on every machine that runs mdmini.
add_link_options($<HOST_LINK:LINKER:--as-needed>)

# Unlike -ffast-math, these change no result; they let square roots and selections vectorise.
set(hostFlags -Wall -Wextra -Wpedantic -Wshadow -fno-math-errno -fno-trapping-math -ffp-contract=fast)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${hostFlags}>")
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION MATCHES "^13")
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wno-array-bounds>) # it misjudges a buffer inside fmt 9
endif()
if(MDMINI_WERROR)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Werror> $<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings>)
endif()

if(MDMINI_CUDA)
  # A wrong target or -rdc=true in these would make CUDA seem absent.
  set(requestedArchitectures "$ENV{CUDAARCHS}")
  set(CMAKE_CUDA_FLAGS "$ENV{CUDAFLAGS}" CACHE STRING "Flags for nvcc")
  unset(ENV{CUDAARCHS})
  unset(ENV{CUDAFLAGS})
  include(CheckLanguage)
  check_language(CUDA)
endif()
if(MDMINI_CUDA AND CMAKE_CUDA_COMPILER)
  include(kernels/enable_cuda.cmake)
else()
  message(STATUS "Building for the CPU only. For the GPU, install the CUDA toolkit (12.0 or later) and put nvcc on the PATH.")
  unset(CMAKE_CUDA_COMPILER CACHE) # look again next time
endif()

# Only now, or CMake would check nvcc with this standard too; see kernels/enable_cuda.cmake.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
add_subdirectory(src)
include(packaging/install.cmake)

if(MDMINI_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
