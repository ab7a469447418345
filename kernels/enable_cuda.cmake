# Unless told otherwise: the GPUs of this machine, or if it has none, a set that covers Turing to Hopper.
# Either way PTX is embedded, which later GPUs can compile.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE found RESULT_VARIABLE failed ERROR_QUIET)
  string(REGEX MATCHALL "[0-9]+\\.[0-9]" found "${found}")
  string(REPLACE "." "" found "${found}")
  list(REMOVE_DUPLICATES found)
  if(failed OR NOT found)
    set(found 75-real 80-real 90)
  endif()
  set(CMAKE_CUDA_ARCHITECTURES "${found}" CACHE STRING "CUDA architectures")
endif()

enable_language(CUDA)
find_package(CUDAToolkit 12.0 REQUIRED)
