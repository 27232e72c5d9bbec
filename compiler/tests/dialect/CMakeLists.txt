mdlfrag_add_test_program(test-dialect SOURCES meaning.fa OPTIONS -O0 -Wno-constant-condition
                         -Wno-integer-division -Wno-truncated-real -Wno-repeated-name)
mdlfrag_add_test_program(test-formulas SOURCES formulas.fa formulas.cpp OPTIONS -O0 -Wno-never-written)
mdlfrag_add_test_program(test-numbers SOURCES numbers.fa numbers.cpp OPTIONS -Ofast -ffast-math -ffp-contract=fast)

mdlfrag_add_test(dialect_test SOURCES dialect_test.cpp formulas_test.cpp numbers_test.cpp LIBRARIES mdlfrag_harness)
add_dependencies(dialect_test test-dialect test-formulas test-numbers)
target_compile_definitions(dialect_test PRIVATE
  FORMULAS_PROGRAM="${MDLFRAG_TEST_FOLDER}/test-formulas"
  MEANING_PROGRAM="${MDLFRAG_TEST_FOLDER}/test-dialect"
  MEANING_SOURCE="${CMAKE_CURRENT_SOURCE_DIR}/meaning.fa"
  NUMBERS_PROGRAM="${MDLFRAG_TEST_FOLDER}/test-numbers"
  NUMBERS_SOURCE="${CMAKE_CURRENT_SOURCE_DIR}/numbers.fa")
