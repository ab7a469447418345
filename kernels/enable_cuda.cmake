# Chooses and checks the GPU targets, and enables CUDA.

execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code OUTPUT_VARIABLE buildable)
string(REGEX MATCHALL "[0-9]+" buildable "${buildable}")
# The kernels' parameters are __grid_constant__, which came with Volta.
list(FILTER buildable EXCLUDE REGEX "^[0-6][0-9]$")
list(SORT buildable COMPARE NATURAL)
list(GET buildable 0 oldest)
list(GET buildable -1 newest)

# Unless told otherwise: the GPUs of this machine, or if it has none, a set that covers Volta or Turing to Hopper.
# Either way PTX is embedded, which later GPUs can compile. (CMake's own "native" would leave that out.)
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND requestedArchitectures)
  set(CMAKE_CUDA_ARCHITECTURES "${requestedArchitectures}" CACHE STRING "CUDA architectures")
endif()
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES OR CMAKE_CUDA_ARCHITECTURES STREQUAL "native")
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE present RESULT_VARIABLE failed ERROR_QUIET)
  string(REGEX MATCHALL "[0-9]+\\.[0-9]" present "${present}")
  string(REPLACE "." "" present "${present}")
  set(chosen "")
  foreach(gpu IN LISTS present)
    if(gpu IN_LIST buildable)
      list(APPEND chosen ${gpu})
    elseif(gpu GREATER oldest) # The GPU can compile the PTX of the nearest older target.
      foreach(target IN LISTS buildable)
        if(target LESS gpu)
          set(nearest ${target})
        endif()
      endforeach()
      list(APPEND chosen ${nearest}-virtual)
    else()
      message(WARNING "The GPU of compute capability ${gpu} is left out: this toolkit builds mdmini for ${oldest} to ${newest}.")
    endif()
  endforeach()
  list(REMOVE_DUPLICATES chosen)
  if(failed OR NOT chosen)
    set(chosen 75-real 80-real 90)
    if(70 IN_LIST buildable)
      set(chosen 70-real 80-real 90) # Code for 70 runs on 75 too, and a fourth target would add 7 MB.
    endif()
  endif()
  set(CMAKE_CUDA_ARCHITECTURES "${chosen}" CACHE STRING "CUDA architectures" FORCE)
endif()

if(CMAKE_CUDA_ARCHITECTURES AND NOT CMAKE_CUDA_ARCHITECTURES MATCHES "^all")
  foreach(target IN LISTS CMAKE_CUDA_ARCHITECTURES)
    string(REGEX MATCH "^[0-9]+" number "${target}")
    if(NOT number IN_LIST buildable)
      list(JOIN buildable " " names)
      message(FATAL_ERROR "CMAKE_CUDA_ARCHITECTURES names ${target}, but ${CMAKE_CUDA_COMPILER} builds mdmini for "
        "${oldest} to ${newest} only (${names}). Choose among those, or another toolkit: 70 needs CUDA 12.")
    endif()
  endforeach()
endif()

# Relocatable device code needs a device link, which CMake adds only if it knows. As a bare flag, -rdc=true would leave
# an undefined __cudaRegisterLinkedBinary in every object, from CMake's check of the compiler on. So it becomes the option.
set(relocatable "(-rdc|--relocatable-device-code)[= ]+true")
string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
foreach(flags CMAKE_CUDA_FLAGS CMAKE_CUDA_FLAGS_${type})
  if("${${flags}}" MATCHES "${relocatable}")
    string(REGEX REPLACE "${relocatable}" "" ${flags} "${${flags}}")
    set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
  endif()
endforeach()

enable_language(CUDA)
find_package(CUDAToolkit 12.0 REQUIRED)
# CMake before 3.25.2 does not know that nvcc has C++20.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA_STANDARD 20)
