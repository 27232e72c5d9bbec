mdlfrag_add_test_program(test-traced SOURCES traced.fa OBJECTS scheduling_fragments
                         OPTIONS -Wno-never-read -Wno-never-written)
mdlfrag_add_test(tracing_test SOURCES tracing_test.cpp LIBRARIES mdlfrag_harness nlohmann_json::nlohmann_json)
add_dependencies(tracing_test test-traced poisson_spmd)
target_compile_definitions(tracing_test PRIVATE
  TRACED_PROGRAM="${MDLFRAG_TEST_FOLDER}/test-traced"
  MPIRUN_PROGRAM="${MDLFRAG_MPIRUN}"
  TRACED_SOURCE="${CMAKE_CURRENT_SOURCE_DIR}/traced.fa"
  INSTANCES_PROGRAM="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/poisson_spmd")
