mdlfrag_add_test_program(test-recommendations SOURCES cases.fa OPTIONS -O1 -Wno-never-read)

mdlfrag_add_test(recommendations_test SOURCES recommendations_test.cpp LIBRARIES mdlfrag_harness)
add_dependencies(recommendations_test test-recommendations)
target_compile_definitions(recommendations_test PRIVATE
  CASES_PROGRAM="${MDLFRAG_TEST_FOLDER}/test-recommendations"
  CASES_SOURCE="${CMAKE_CURRENT_SOURCE_DIR}/cases.fa")
