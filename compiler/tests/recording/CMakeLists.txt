add_library(recording_test_main OBJECT recording_test.cpp)
target_compile_options(recording_test_main PRIVATE -O0)
target_compile_definitions(recording_test_main PRIVATE COMPILER_PROGRAM="$<TARGET_FILE:mdl-fragc>")
target_link_libraries(recording_test_main PRIVATE mdlfrag_runtime fmt::fmt GTest::gmock)

mdlfrag_add_test_program(recording_test
  SOURCES loops.fa kernels.cpp
  OBJECTS recording_test_main oracle_runs
  OPTIONS $<TARGET_FILE:mdlfrag_oracle> $<TARGET_FILE:mdlfrag_compiler> $<TARGET_FILE:mdlfrag_lang>
          $<TARGET_FILE:mdlfrag_harness> $<TARGET_FILE:mdlfrag_process>
          $<TARGET_FILE:GTest::gmock> $<TARGET_FILE:GTest::gtest> -Wl,--wrap=main -w)
add_test(NAME Recording.Loops COMMAND ${MDLFRAG_TEST_FOLDER}/recording_test --gtest_brief=1)
set_tests_properties(Recording.Loops PROPERTIES TIMEOUT 600)
