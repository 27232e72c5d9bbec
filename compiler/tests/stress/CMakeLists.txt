# Slices of what `./dev stress` runs in full.

add_library(protocols_fragments OBJECT fragments.cpp)
target_link_libraries(protocols_fragments PRIVATE mdlfrag_fragments)
add_library(protocols_tests OBJECT nests_test.cpp protocols_test.cpp schedule.cpp)
target_compile_options(protocols_tests PRIVATE -O0)
target_compile_definitions(protocols_tests PRIVATE MDL_FRAG_PROGRAM="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/mdl-frag")
target_link_libraries(protocols_tests PRIVATE mdlfrag_runtime fmt::fmt GTest::gtest)
mdlfrag_add_test_program(protocols_test
  SOURCES protocols.fa
  OBJECTS protocols_fragments protocols_tests mpi_watcher
  OPTIONS $<TARGET_FILE:mdlfrag_harness> $<TARGET_FILE:mdlfrag_process> $<TARGET_FILE:GTest::gtest> -Wl,--wrap=main -Wno-never-read -Wno-never-written)

add_executable(stress kills.cpp stress.cpp workloads.cpp)
target_compile_options(stress PRIVATE -O0)
target_compile_definitions(stress PRIVATE
  PROGRAM_FOLDER="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}" ORACLE_PROGRAM="${MDLFRAG_TEST_FOLDER}/oracle_test"
  HOSTS_MPIRUN_PROGRAM="${MDLFRAG_HOSTS_MPIRUN}"
  MDLFRAG_ORACLE_FIRST_SEED=${MDLFRAG_ORACLE_FIRST_SEED} MDLFRAG_ORACLE_COUNT=${MDLFRAG_ORACLE_COUNT})
target_link_libraries(stress PRIVATE mdlfrag_harness mdlfrag_checkpoint_folder mdlfrag_checksum fmt::fmt Threads::Threads)
set_target_properties(stress PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${MDLFRAG_TEST_FOLDER})
add_dependencies(stress amr cg cholesky ensemble fem_heat hailstones iade luna-gauss luna-halo luna-heat luna-matmul luna-tridiagonal matmul
                 md nas_cg nas_mg nbody oracle_test poisson poisson_spmd sieve tsp vlasov wave)

function(add_stress_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 SKIP_RETURN_CODE 77)
endfunction()
set(protocols ${MDLFRAG_TEST_FOLDER}/protocols_test)
add_stress_test(Schedules.InProcess ${protocols} --gtest_filter=Schedules.*)
add_stress_test(Schedules.OnThreeMpiRanks ${MDLFRAG_MPIRUN} -np 3 ${protocols} --gtest_filter=SchedulesOverMpi.*)
add_stress_test(Nests.InProcess ${protocols} --gtest_filter=Nests.*)
add_stress_test(LargeMachines.InProcess ${protocols} --gtest_filter=LargeMachines.*)
add_stress_test(KnownFaults.OnMpiRanks ${protocols} --gtest_filter=KnownFaults.*)
add_stress_test(Stress.SeededRunsUnderLoad stress runs 12)
add_stress_test(Stress.ExamplesOnOneCpu stress one-cpu)
add_stress_test(Stress.ExamplesOn64Threads stress many-threads)
add_stress_test(Stress.ExamplesBetweenHosts stress hosts)
add_stress_test(Stress.ExamplesSurviveKills stress kills 2)
