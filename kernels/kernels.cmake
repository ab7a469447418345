# Adds the kernels to mdmini_engine.
file(GLOB kernels CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.cu ${CMAKE_CURRENT_LIST_DIR}/*.cpp)
target_sources(mdmini_engine PRIVATE ${kernels})
set_property(SOURCE ${kernels} PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)

# Line numbers for the profiler are most of the device code, and compress to a fraction of their size.
set(deviceFlags --expt-relaxed-constexpr --ftz=true -Xfatbin=-compress-all)
if(NOT CMAKE_CUDA_FLAGS MATCHES "(^| )(-G|--device-debug)( |$)")
  if(CMAKE_BUILD_TYPE STREQUAL "Debug")
    list(APPEND deviceFlags -G)
  else()
    list(APPEND deviceFlags -lineinfo)
    # The coupling kernels are short or rare, so their line numbers are not worth their size.
    set_property(SOURCE ${CMAKE_CURRENT_LIST_DIR}/coupling.cu PROPERTY COMPILE_OPTIONS -Xptxas=-suppress-debug-info)
  endif()
endif()
target_compile_options(mdmini_engine PUBLIC "$<$<COMPILE_LANGUAGE:CUDA>:${deviceFlags}>")
target_compile_definitions(mdmini_engine PUBLIC MDMINI_HAS_CUDA)

if(CMAKE_CUDA_SEPARABLE_COMPILATION)
  set_property(TARGET mdmini_engine PROPERTY CUDA_RESOLVE_DEVICE_SYMBOLS ON)
  list(APPEND deviceFlags -rdc=true)
endif()

# CMake links the runtime itself, as CMAKE_CUDA_RUNTIME_LIBRARY says.
target_link_libraries(mdmini_engine PRIVATE CUDA::cufft)
