mdlfrag_add_test_program(test-dialect SOURCES meaning.fa OPTIONS -O0 -Wno-constant-condition)

mdlfrag_add_test(dialect_test SOURCES dialect_test.cpp LIBRARIES mdlfrag_harness)
add_dependencies(dialect_test test-dialect)
target_compile_definitions(dialect_test PRIVATE
  MEANING_PROGRAM="${MDLFRAG_TEST_FOLDER}/test-dialect"
  MEANING_SOURCE="${CMAKE_CURRENT_SOURCE_DIR}/meaning.fa")
