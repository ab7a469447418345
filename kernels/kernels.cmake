# Adds the kernels to mdmini_engine.
set(kernels bonded.cu control.cu gather.cu pair.cu prune.cu queue.cpp search.cu solve.cu sort.cu spread.cu
  transfers.cu update.cu)
list(TRANSFORM kernels PREPEND ${CMAKE_CURRENT_LIST_DIR}/)
target_sources(mdmini_engine PRIVATE ${kernels})
target_include_directories(mdmini_engine PRIVATE ${CMAKE_CURRENT_LIST_DIR})

set(deviceFlags --expt-relaxed-constexpr --ftz=true)
if(NOT CMAKE_CUDA_FLAGS MATCHES "(^| )(-G|--device-debug)( |$)")
  if(CMAKE_BUILD_TYPE STREQUAL "Debug")
    list(APPEND deviceFlags -G)
  else()
    list(APPEND deviceFlags -lineinfo)
  endif()
endif()
target_compile_options(mdmini_engine PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${deviceFlags}>")

# Relocatable device code needs a device link, which CMake adds only if it knows. Without that, every .cu file
# leaves an undefined __cudaRegisterLinkedBinary.
string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
if(CMAKE_CUDA_SEPARABLE_COMPILATION OR
   "${CMAKE_CUDA_FLAGS} ${CMAKE_CUDA_FLAGS_${type}}" MATCHES "(-rdc|--relocatable-device-code)[= ]+true")
  set_target_properties(mdmini_engine PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_RESOLVE_DEVICE_SYMBOLS ON)
  list(APPEND deviceFlags -rdc=true)
endif()

# CMake links the runtime itself, as CMAKE_CUDA_RUNTIME_LIBRARY says.
target_link_libraries(mdmini_engine PRIVATE CUDA::cufft)
