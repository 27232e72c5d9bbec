add_library(resuming_test_main OBJECT resuming_test.cpp)
target_compile_options(resuming_test_main PRIVATE -O0)
target_link_libraries(resuming_test_main PRIVATE mdlfrag_runtime fmt::fmt GTest::gmock)

mdlfrag_add_test_program(resuming_test
  SOURCES loops.fa kernels.cpp
  OBJECTS resuming_test_main oracle_runs
  OPTIONS $<TARGET_FILE:mdlfrag_oracle> $<TARGET_FILE:mdlfrag_compiler> $<TARGET_FILE:mdlfrag_lang>
          $<TARGET_FILE:mdlfrag_harness> $<TARGET_FILE:GTest::gmock> $<TARGET_FILE:GTest::gtest> -Wl,--wrap=main -w)
add_test(NAME Checkpoints.Resuming COMMAND ${MDLFRAG_TEST_FOLDER}/resuming_test --gtest_brief=1)
set_tests_properties(Checkpoints.Resuming PROPERTIES TIMEOUT 600)

mdlfrag_add_test(checkpoints_test SOURCES command_test.cpp LIBRARIES mdlfrag_harness fmt::fmt)
add_dependencies(checkpoints_test resuming_test mdl-fragc mdl-frag)
target_compile_definitions(checkpoints_test PRIVATE
  RESUMING_PROGRAM="${MDLFRAG_TEST_FOLDER}/resuming_test" COMPILER_PROGRAM="$<TARGET_FILE:mdl-fragc>"
  TOOL_PROGRAM="$<TARGET_FILE:mdl-frag>" STORED_CHECKPOINTS="${CMAKE_CURRENT_SOURCE_DIR}/version1")
