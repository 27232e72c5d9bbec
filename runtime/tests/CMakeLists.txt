find_package(OpenMP REQUIRED COMPONENTS CXX)
add_executable(probe_program probe_program.cpp)
target_link_libraries(probe_program PRIVATE mdlfrag_main OpenMP::OpenMP_CXX)
target_link_options(probe_program PRIVATE LINKER:--allow-multiple-definition) # Its `run` comes first, and wins.
set_target_properties(probe_program PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${MDLFRAG_TEST_FOLDER})

mdlfrag_add_test(runtime_test SOURCES control_groups_test.cpp core_test.cpp drafts_test.cpp inbox_test.cpp intervals_test.cpp
                 launch_test.cpp machine_test.cpp memory_test.cpp placement_test.cpp queues_test.cpp thread_pool_test.cpp values_test.cpp
                 LIBRARIES mdlfrag_runtime mdlfrag_harness fmt::fmt TBB::tbb)
target_compile_definitions(runtime_test PRIVATE PROBE_PROGRAM="$<TARGET_FILE:probe_program>")
add_dependencies(runtime_test probe_program)

mdlfrag_add_test(index_set_test SOURCES index_set_test.cpp intervals_test.cpp LIBRARIES mdlfrag_runtime)

add_library(mpi_watcher OBJECT mpi_watcher.cpp)
target_link_libraries(mpi_watcher PRIVATE MPI::MPI_CXX)

mdlfrag_add_test(transport_test SOURCES ring_test.cpp transport_test.cpp LIBRARIES mdlfrag_runtime mpi_watcher)
function(add_mpi_transport_test name ranks filter)
  add_test(NAME ${name} COMMAND ${MDLFRAG_MPIRUN} -np ${ranks} $<TARGET_FILE:transport_test> --gtest_filter=${filter} ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300 PROCESSORS 2)
endfunction()
add_mpi_transport_test(Transport.OnTwoMpiRanks 2 Transport.*)
add_mpi_transport_test(Transport.OnThreeMpiRanks 3 Transport.*)
add_mpi_transport_test(Transport.OnMpiRanksOfWhichOneSharesNoMemory 1 Transport.*
                       : -np 1 env MDLFRAG_MPI_ONLY=1 $<TARGET_FILE:transport_test> --gtest_filter=Transport.*)
add_mpi_transport_test(LargeTransfer.OnTwoMpiRanks 2 LargeTransfer.*)
add_mpi_transport_test(Abandoning.OnTwoMpiRanks 2 Abandoning.*)
set_tests_properties(Abandoning.OnTwoMpiRanks PROPERTIES PASS_REGULAR_EXPRESSION "MPI_Abort with status 1")
