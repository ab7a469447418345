find_package(GTest REQUIRED)
include(GoogleTest)

add_executable(mdmini_tests
  app/options_test.cpp
  atoms/domain_test.cpp
  hardware/assignment_test.cpp hardware/cpu_quota_test.cpp hardware/device_code_test.cpp hardware/gpu_selection_test.cpp
  io/checkpoint_test.cpp io/md5_test.cpp io/trajectory_test.cpp io/tpr_test.cpp
  physics/bonded_test.cpp physics/geometry_test.cpp physics/pair_test.cpp physics/random_test.cpp
  comm/threads_test.cpp device/bins_test.cpp
  run/replicas_test.cpp run/schedule_test.cpp run/simulation_test.cpp
  engine/dynamics_test.cpp engine/ensemble_test.cpp engine/forces_test.cpp engine/polynomial_split_test.cpp
  forces/cpu_bonded_test.cpp forces/exclusions_test.cpp forces/expression_test.cpp
  forces/list_capacity_test.cpp forces/patch_test.cpp
  support/backends.cpp support/systems.cpp
  model/folded_terms_test.cpp model/list_plan_test.cpp model/networks_test.cpp input/support_test.cpp)
target_include_directories(mdmini_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(mdmini_tests PRIVATE mdmini_engine GTest::gtest_main)
if(MDMINI_CUDA AND CMAKE_CUDA_COMPILER)
  target_sources(mdmini_tests PRIVATE device/gpu_failures_test.cpp)
  target_include_directories(mdmini_tests PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
endif()
# The tests wait for the engine, not for themselves, so they are compiled quickly instead.
target_compile_options(mdmini_tests PRIVATE -O1)
set(discovery WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} DISCOVERY_MODE PRE_TEST)
set(fills_gpu "*WhenMemoryIsShort*") # Any other test on that GPU would fail meanwhile.
gtest_discover_tests(mdmini_tests ${discovery} TEST_FILTER -${fills_gpu})
gtest_discover_tests(mdmini_tests ${discovery} TEST_FILTER ${fills_gpu} PROPERTIES RUN_SERIAL ON)

# mdmini with a force that only the tests have.
add_executable(mdmini_trap trap/trap.cpp)
target_include_directories(mdmini_trap PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(mdmini_trap PRIVATE mdmini_engine)
if(MDMINI_CUDA AND CMAKE_CUDA_COMPILER)
  target_sources(mdmini_trap PRIVATE trap/trap.cu)
endif()

# The whole program, against GROMACS. scripts/test.sh makes the environment that this needs.
find_package(Python3 3.10 COMPONENTS Interpreter)
if(Python3_FOUND)
  add_test(NAME Program COMMAND ${Python3_EXECUTABLE} -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/program)
  set_tests_properties(Program PROPERTIES ENVIRONMENT MDMINI=$<TARGET_FILE:mdmini> COST 1000)
endif()
