# Static, or shared with BUILD_SHARED_LIBS. The kernels are part of it, so that all device code is in one file.
add_library(mdmini_engine
  cli/command_line.cpp cli/flags.cpp cli/options.cpp
  cpu/cpu_backend.cpp cpu/cpu_mesh.cpp cpu/cpu_short_range.cpp cpu/simd.cpp
  domain/boundaries.cpp domain/collector.cpp domain/halo.cpp domain/layout.cpp domain/partitioner.cpp
  domain/ranks.cpp domain/units.cpp
  hardware/affinity.cpp hardware/assignment.cpp hardware/cpu_quota.cpp hardware/device_code.cpp hardware/gpu_diagnosis.cpp
  hardware/gpu_selection.cpp hardware/machine.cpp hardware/profiler.cpp
  io/cpt_reader.cpp io/cpt_writer.cpp io/edr.cpp io/file.cpp io/g96.cpp io/gro.cpp io/json.cpp io/log.cpp
  io/log_parameters.cpp io/md5.cpp io/pdb.cpp io/terminal.cpp io/text_reader.cpp
  io/output_file.cpp io/structure.cpp io/tpr.cpp io/tpr_other_methods.cpp io/tpr_parameters.cpp io/tpr_topology.cpp
  io/trajectory_reader.cpp io/trr.cpp io/xdr.cpp io/xtc.cpp
  run/build_info.cpp run/dynamics.cpp run/energy_terms.cpp run/hardware_report.cpp run/instability.cpp
  run/list_review.cpp run/notices.cpp run/minimisation.cpp run/output_plan.cpp run/outputs.cpp run/placement.cpp run/recorder.cpp run/rerun.cpp
  run/restart.cpp run/run_clock.cpp run/schedule.cpp run/signals.cpp run/simulation.cpp run/watch.cpp
  step/controller.cpp step/parcel.cpp step/pipeline.cpp
  system/atom_table.cpp system/bonded_table.cpp system/constraint_table.cpp system/dispersion_correction.cpp
  system/function_types.cpp system/list_buffer.cpp system/list_plan.cpp system/networks.cpp system/nonbonded.cpp
  system/option_names.cpp system/rational_fit.cpp system/site_table.cpp system/support.cpp system/topology.cpp system/whole_molecules.cpp)
target_include_directories(mdmini_engine
  PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}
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
  add_library(mdmini_simd_${level} OBJECT cpu/cpu_pairs.cpp cpu/cpu_update.cpp)
  set_target_properties(mdmini_simd_${level} PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF)
  target_compile_options(mdmini_simd_${level} PRIVATE -fopenmp-simd ${flags${level}})
  target_compile_definitions(mdmini_simd_${level} PRIVATE MD_SIMD_LEVEL=${level})
  target_include_directories(mdmini_simd_${level} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(mdmini_simd_${level} PRIVATE fmt::fmt)
  target_sources(mdmini_engine PRIVATE $<TARGET_OBJECTS:mdmini_simd_${level}>)
endforeach()

if(MDMINI_MPI AND MPI_FOUND)
  target_sources(mdmini_engine PRIVATE domain/launch.cpp domain/with_mpi.cpp)
  target_link_libraries(mdmini_engine PRIVATE MPI::MPI_CXX)
else()
  target_sources(mdmini_engine PRIVATE domain/without_mpi.cpp)
endif()

if(MDMINI_CUDA AND CMAKE_CUDA_COMPILER)
  target_sources(mdmini_engine PRIVATE gpu/cuda.cpp gpu/cuda_runtime.cpp gpu/fft.cpp gpu/gpu_backend.cpp
    gpu/gpu_device.cpp gpu/gpu_mesh.cpp gpu/gpu_short_range.cpp gpu/gpu_timer.cpp gpu/gpu_transport.cpp)
  include(${PROJECT_SOURCE_DIR}/kernels/kernels.cmake)
else()
  target_sources(mdmini_engine PRIVATE gpu/without_cuda.cpp)
endif()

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

add_executable(mdmini main.cpp)
target_link_libraries(mdmini PRIVATE mdmini_engine)
