add_library(mdmini_kernels STATIC bonded.cu control.cu gather.cu pair.cu prune.cu search.cu solve.cu sort.cu spread.cu
  transfers.cu update.cu)
target_include_directories(mdmini_kernels PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
# CMake 3.25 knows no C++20 for nvcc 13, so the standard is a plain flag.
target_compile_options(mdmini_kernels PRIVATE -std=c++20 --expt-relaxed-constexpr --ftz=true -lineinfo)
string(REPLACE ";" " " architectures "${CMAKE_CUDA_ARCHITECTURES}")
target_compile_definitions(mdmini_kernels INTERFACE MDMINI_CUDA_ARCHITECTURES="${architectures}")
target_link_libraries(mdmini_kernels PUBLIC CUDA::cudart_static CUDA::cufft)
