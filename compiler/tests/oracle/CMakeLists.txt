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
# In the 90th, a failed run has lines to come from behind a long chain of waits.
set(MDLFRAG_ORACLE_COUNT 90 CACHE STRING "How many random programs oracle_test runs")

set(MDLFRAG_REPLAY_COUNT 30 CACHE STRING "How many random programs replay_test runs")

add_library(oracle_runs OBJECT runs.cpp)
target_compile_options(oracle_runs PRIVATE -O0)
target_link_libraries(oracle_runs PRIVATE mdlfrag_runtime fmt::fmt GTest::gtest)
add_library(oracle_legacies OBJECT legacies.cpp)
target_compile_options(oracle_legacies PRIVATE -O0)
target_link_libraries(oracle_legacies PRIVATE mdlfrag_runtime fmt::fmt GTest::gtest)
set(linking $<TARGET_FILE:mdlfrag_oracle> $<TARGET_FILE:mdlfrag_compiler> $<TARGET_FILE:mdlfrag_lang>
            $<TARGET_FILE:mdlfrag_harness> $<TARGET_FILE:GTest::gtest> -Wl,--wrap=main -w)

# The program `target`, from its one source and from what oracle_generate writes for the further arguments.
function(add_oracle_test name target)
  set(programs ${CMAKE_CURRENT_BINARY_DIR}/${target}.fa)
  add_custom_command(OUTPUT ${programs} COMMAND oracle_generate ${ARGN} ${programs} DEPENDS oracle_generate VERBATIM)
  add_library(${target}_main OBJECT ${target}.cpp)
  target_compile_options(${target}_main PRIVATE -O0)
  target_link_libraries(${target}_main PRIVATE mdlfrag_runtime fmt::fmt GTest::gtest)
  mdlfrag_add_test_program(${target}
    SOURCES ${programs} kernels.cpp OBJECTS ${target}_main oracle_runs oracle_legacies OPTIONS ${linking})
  add_test(NAME ${name} COMMAND ${MDLFRAG_TEST_FOLDER}/${target} --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES TIMEOUT 600)
endfunction()

add_oracle_test(Oracle.RandomPrograms oracle_test ${MDLFRAG_ORACLE_FIRST_SEED} ${MDLFRAG_ORACLE_COUNT})
target_compile_definitions(oracle_test_main PRIVATE
  MDLFRAG_ORACLE_FIRST_SEED=${MDLFRAG_ORACLE_FIRST_SEED} MDLFRAG_ORACLE_COUNT=${MDLFRAG_ORACLE_COUNT})

add_oracle_test(Oracle.RecordedLoops replay_test recorded ${MDLFRAG_ORACLE_FIRST_SEED} ${MDLFRAG_REPLAY_COUNT})
target_compile_definitions(replay_test_main PRIVATE
  MDLFRAG_ORACLE_FIRST_SEED=${MDLFRAG_ORACLE_FIRST_SEED} MDLFRAG_REPLAY_COUNT=${MDLFRAG_REPLAY_COUNT})

add_oracle_test(Oracle.IndexForms forms_test sized ${MDLFRAG_ORACLE_FIRST_SEED})
