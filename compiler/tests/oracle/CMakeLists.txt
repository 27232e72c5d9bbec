# A sequential evaluator and a generator of random programs, and the tests that use them.

add_library(oracle_evaluator OBJECT evaluator/arithmetic.cpp evaluator/evaluator.cpp evaluator/history.cpp reference.cpp)
target_compile_options(oracle_evaluator PRIVATE -O1)
target_link_libraries(oracle_evaluator PRIVATE mdlfrag_compiler fmt::fmt)

add_library(mdlfrag_oracle STATIC
  generator/arrays.cpp
  generator/author.cpp
  generator/cells.cpp
  generator/effects.cpp
  generator/forms.cpp
  generator/generator.cpp
  generator/reads.cpp
  generator/sized.cpp
  generator/stages.cpp
  generator/subs.cpp
  generator/term.cpp
  generator/time_loops.cpp
  generator/updates.cpp
  load.cpp
  $<TARGET_OBJECTS:oracle_evaluator>)
target_compile_options(mdlfrag_oracle PRIVATE -O0) # It takes longer to optimise than to run.
target_compile_definitions(mdlfrag_oracle PRIVATE MDLFRAG_MODULES="${PROJECT_SOURCE_DIR}/fragments/modules")
target_link_libraries(mdlfrag_oracle PUBLIC mdlfrag_compiler fmt::fmt)

mdlfrag_add_test(graph_form_test
  SOURCES evaluator_test.cpp views_test.cpp
  LIBRARIES mdlfrag_oracle nlohmann_json::nlohmann_json)

add_executable(oracle_generate generator/main.cpp)
target_link_libraries(oracle_generate PRIVATE mdlfrag_oracle)
set_target_properties(oracle_generate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${MDLFRAG_TEST_FOLDER})

set(MDLFRAG_ORACLE_FIRST_SEED 1 CACHE STRING "The seed of oracle_test's first program, and of forms_test's")
set(MDLFRAG_ORACLE_COUNT 60 CACHE STRING "How many random programs oracle_test runs")

set(programs ${CMAKE_CURRENT_BINARY_DIR}/random.fa)
add_custom_command(
  OUTPUT ${programs}
  COMMAND oracle_generate ${MDLFRAG_ORACLE_FIRST_SEED} ${MDLFRAG_ORACLE_COUNT} ${programs}
  DEPENDS oracle_generate
  VERBATIM)

add_library(oracle_runs OBJECT runs.cpp)
target_compile_options(oracle_runs PRIVATE -O0)
target_link_libraries(oracle_runs PRIVATE mdlfrag_runtime fmt::fmt GTest::gtest)
add_library(oracle_legacies OBJECT legacies.cpp)
target_compile_options(oracle_legacies PRIVATE -O0)
target_link_libraries(oracle_legacies PRIVATE mdlfrag_runtime fmt::fmt GTest::gtest)
set(linking $<TARGET_FILE:mdlfrag_oracle> $<TARGET_FILE:mdlfrag_compiler> $<TARGET_FILE:mdlfrag_lang>
            $<TARGET_FILE:mdlfrag_harness> $<TARGET_FILE:GTest::gtest> -Wl,--wrap=main -w)

add_library(oracle_test_main OBJECT oracle_test.cpp)
target_compile_options(oracle_test_main PRIVATE -O0)
target_compile_definitions(oracle_test_main PRIVATE
  MDLFRAG_ORACLE_FIRST_SEED=${MDLFRAG_ORACLE_FIRST_SEED} MDLFRAG_ORACLE_COUNT=${MDLFRAG_ORACLE_COUNT})
target_link_libraries(oracle_test_main PRIVATE mdlfrag_runtime fmt::fmt GTest::gtest)

mdlfrag_add_test_program(oracle_test
  SOURCES ${programs} kernels.cpp OBJECTS oracle_test_main oracle_runs oracle_legacies OPTIONS ${linking})
add_test(NAME Oracle.RandomPrograms COMMAND ${MDLFRAG_TEST_FOLDER}/oracle_test --gtest_brief=1)
set_tests_properties(Oracle.RandomPrograms PROPERTIES TIMEOUT 600)

set(MDLFRAG_REPLAY_COUNT 30 CACHE STRING "How many random programs replay_test runs")
set(recorded_programs ${CMAKE_CURRENT_BINARY_DIR}/recorded.fa)
add_custom_command(
  OUTPUT ${recorded_programs}
  COMMAND oracle_generate recorded ${MDLFRAG_ORACLE_FIRST_SEED} ${MDLFRAG_REPLAY_COUNT} ${recorded_programs}
  DEPENDS oracle_generate
  VERBATIM)

add_library(replay_test_main OBJECT replay_test.cpp)
target_compile_options(replay_test_main PRIVATE -O0)
target_compile_definitions(replay_test_main PRIVATE
  MDLFRAG_ORACLE_FIRST_SEED=${MDLFRAG_ORACLE_FIRST_SEED} MDLFRAG_REPLAY_COUNT=${MDLFRAG_REPLAY_COUNT})
target_link_libraries(replay_test_main PRIVATE mdlfrag_runtime fmt::fmt GTest::gtest)

mdlfrag_add_test_program(replay_test
  SOURCES ${recorded_programs} kernels.cpp OBJECTS replay_test_main oracle_runs oracle_legacies OPTIONS ${linking})
add_test(NAME Oracle.RecordedLoops COMMAND ${MDLFRAG_TEST_FOLDER}/replay_test --gtest_brief=1)
set_tests_properties(Oracle.RecordedLoops PROPERTIES TIMEOUT 600)

set(sized_programs ${CMAKE_CURRENT_BINARY_DIR}/sized.fa)
add_custom_command(
  OUTPUT ${sized_programs}
  COMMAND oracle_generate sized ${MDLFRAG_ORACLE_FIRST_SEED} ${sized_programs}
  DEPENDS oracle_generate
  VERBATIM)

add_library(forms_test_main OBJECT forms_test.cpp)
target_compile_options(forms_test_main PRIVATE -O0)
target_link_libraries(forms_test_main PRIVATE mdlfrag_runtime fmt::fmt GTest::gtest)

mdlfrag_add_test_program(forms_test
  SOURCES ${sized_programs} kernels.cpp OBJECTS forms_test_main oracle_runs OPTIONS ${linking})
add_test(NAME Oracle.IndexForms COMMAND ${MDLFRAG_TEST_FOLDER}/forms_test --gtest_brief=1)
set_tests_properties(Oracle.IndexForms PROPERTIES TIMEOUT 600)
