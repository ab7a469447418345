# Static, or shared with BUILD_SHARED_LIBS. The kernels are part of it, so that all device code is in one file.
add_library(mdmini_engine)

# Every file is built, so a new one needs no line here. Its name says if it is for some builds only.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp *.cu)
set(simdSources forces/bonded/cpu_bonded.cpp forces/pairs/cpu_pairs.cpp integrate/cpu_update.cpp)
list(REMOVE_ITEM sources app/main.cpp ${simdSources})
if(MDMINI_MPI AND MPI_FOUND)
  list(FILTER sources EXCLUDE REGEX "without_mpi")
  target_link_libraries(mdmini_engine PRIVATE MPI::MPI_CXX)
else()
  list(FILTER sources EXCLUDE REGEX "with_mpi")
endif()
if(MDMINI_CUDA AND CMAKE_CUDA_COMPILER)
  list(FILTER sources EXCLUDE REGEX "without_cuda")
  include(${PROJECT_SOURCE_DIR}/kernels/kernels.cmake)
else()
  list(FILTER sources EXCLUDE REGEX "^(device/gpu|(comm|forces|engine)/(.*/)?gpu_)|\\.cu$")
endif()
target_sources(mdmini_engine PRIVATE ${sources})

target_include_directories(mdmini_engine
  PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}
  PRIVATE ${CMAKE_CURRENT_BINARY_DIR} ${FFTW_INCLUDE_DIR} ${HWLOC_INCLUDE_DIR})
target_link_libraries(mdmini_engine
  PUBLIC fmt::fmt OpenMP::OpenMP_CXX Threads::Threads
  PRIVATE ${FFTW_OPENMP_LIBRARY} ${FFTW_LIBRARY} ${HWLOC_LIBRARY} ${CMAKE_DL_LIBS})
if(BUILD_SHARED_LIBS)
  # Or a missing device link would show only when a program is linked with the library.
  target_link_options(mdmini_engine PRIVATE $<HOST_LINK:LINKER:--no-undefined>)
endif()

# The CPU's SIMD kernels, once for each instruction set. The plainest must come first: of an inline function that
# was not inlined, the linker keeps the first copy.
set(simdLevels Baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND simdLevels Avx2 Avx512)
  set(flagsAvx2 -mavx2 -mfma)
  set(flagsAvx512 -mavx2 -mfma -mavx512f -mavx512dq -mavx512vl)
endif()
foreach(level IN LISTS simdLevels)
  add_library(mdmini_simd_${level} OBJECT ${simdSources})
  set_target_properties(mdmini_simd_${level} PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF)
  target_compile_options(mdmini_simd_${level} PRIVATE -fopenmp-simd ${flags${level}})
  target_compile_definitions(mdmini_simd_${level} PRIVATE MD_SIMD_LEVEL=${level})
  target_include_directories(mdmini_simd_${level} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(mdmini_simd_${level} PRIVATE fmt::fmt)
  target_sources(mdmini_engine PRIVATE $<TARGET_OBJECTS:mdmini_simd_${level}>)
endforeach()

# Sets `result` to the flags that a language is compiled with, for the report.
function(describe_flags result language)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  list(JOIN ARGN " " own)
  string(REGEX REPLACE " +" " " text "${CMAKE_${language}_FLAGS} ${CMAKE_${language}_FLAGS_${type}} ${own}")
  string(STRIP "${text}" ${result})
  set(${result} "${${result}}" PARENT_SCOPE)
endfunction()
describe_flags(reportedCxxFlags CXX ${hostFlags})
describe_flags(reportedCudaFlags CUDA ${deviceFlags})
configure_file(build_settings.h.in build_settings.h @ONLY ESCAPE_QUOTES)

add_executable(mdmini app/main.cpp)
target_link_libraries(mdmini PRIVATE mdmini_engine)
