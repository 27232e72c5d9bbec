# A sequential evaluator and a generator of random programs, and the tests that use them.

add_library(mdlfrag_oracle STATIC
  evaluator/arithmetic.cpp
  evaluator/evaluator.cpp
  generator/arrays.cpp
  generator/author.cpp
  generator/cells.cpp
  generator/generator.cpp
  generator/reads.cpp
  generator/stages.cpp
  generator/subs.cpp
  generator/term.cpp
  load.cpp
  reference.cpp)
target_compile_options(mdlfrag_oracle PRIVATE -O0) # It takes longer to optimise than to run.
target_link_libraries(mdlfrag_oracle PUBLIC mdlfrag_compiler fmt::fmt)

mdlfrag_add_test(graph_form_test
  SOURCES evaluator_test.cpp views_test.cpp
  LIBRARIES mdlfrag_oracle nlohmann_json::nlohmann_json)

add_executable(oracle_generate generator/main.cpp)
target_link_libraries(oracle_generate PRIVATE mdlfrag_oracle)
set_target_properties(oracle_generate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
