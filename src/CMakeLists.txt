add_library(mdmini_engine STATIC
  cli/options.cpp
  cpu/cpu_backend.cpp cpu/cpu_mesh.cpp cpu/cpu_pairs.cpp cpu/cpu_short_range.cpp
  domain/boundaries.cpp domain/collector.cpp domain/halo.cpp domain/launch.cpp domain/layout.cpp domain/partitioner.cpp
  domain/ranks.cpp domain/units.cpp
  hardware/gpu_selection.cpp
  io/edr.cpp io/file.cpp io/gro.cpp io/log.cpp io/tpr.cpp io/tpr_other_methods.cpp io/tpr_parameters.cpp
  io/tpr_topology.cpp io/trajectory_reader.cpp io/trr.cpp io/xdr.cpp io/xtc.cpp
  run/dynamics.cpp run/energy_terms.cpp run/minimisation.cpp run/outputs.cpp run/rerun.cpp run/run_clock.cpp
  run/placement.cpp run/schedule.cpp run/simulation.cpp
  step/controller.cpp step/parcel.cpp step/pipeline.cpp
  system/atom_table.cpp system/bonded_table.cpp system/constraint_table.cpp system/dispersion_correction.cpp
  system/function_types.cpp system/list_buffer.cpp system/list_plan.cpp system/nonbonded.cpp system/rational_fit.cpp
  system/site_table.cpp system/support.cpp system/topology.cpp system/whole_molecules.cpp)
target_include_directories(mdmini_engine PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} PRIVATE ${FFTW_INCLUDE_DIR})
target_link_libraries(mdmini_engine
  PUBLIC fmt::fmt-header-only OpenMP::OpenMP_CXX Threads::Threads
  PRIVATE MPI::MPI_CXX ${FFTW_OPENMP_LIBRARY} ${FFTW_LIBRARY})
set_property(SOURCE domain/launch.cpp PROPERTY COMPILE_DEFINITIONS MDMINI_MPIEXEC="${MPIEXEC_EXECUTABLE}")
set_property(SOURCE run/simulation.cpp PROPERTY COMPILE_DEFINITIONS
  MDMINI_VERSION="${PROJECT_VERSION}" MDMINI_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")

if(TARGET mdmini_kernels)
  target_sources(mdmini_engine PRIVATE gpu/cuda.cpp gpu/fft.cpp gpu/gpu_backend.cpp gpu/gpu_device.cpp gpu/gpu_mesh.cpp
    gpu/gpu_short_range.cpp gpu/gpu_transport.cpp)
  target_link_libraries(mdmini_engine PRIVATE mdmini_kernels)
else()
  target_sources(mdmini_engine PRIVATE gpu/without_cuda.cpp)
endif()

add_executable(mdmini main.cpp)
target_link_libraries(mdmini PRIVATE mdmini_engine)
