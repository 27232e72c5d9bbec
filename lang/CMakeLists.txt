add_library(mdlfrag_lang STATIC
  source/diagnostics.cpp source/file_finder.cpp source/source.cpp
  text/cpp_names.cpp text/expanded_text.cpp text/lexer.cpp text/macro_text.cpp text/preprocessor.cpp text/scan.cpp
  parse/exchange.cpp parse/expression.cpp parse/file.cpp parse/outline.cpp parse/statement.cpp parse/token_reader.cpp
  program/conversion_check.cpp program/expression_checker.cpp program/generate.cpp program/parameters.cpp
  program/typing.cpp
  medley/check_collective.cpp medley/check_content.cpp medley/check_data.cpp medley/check_matching.cpp
  medley/check_task.cpp medley/conditions.cpp medley/explain.cpp medley/fingerprint.cpp medley/layout.cpp
  medley/parse_file.cpp medley/parse_interaction.cpp medley/sizes.cpp medley/tokens.cpp
  expand/collective.cpp expand/early_checks.cpp expand/expansion.cpp expand/illustrate.cpp expand/instances.cpp
  expand/interactions.cpp expand/library_main.cpp expand/sharing.cpp
  check/call.cpp check/exchange.cpp check/export.cpp check/file.cpp check/front_end.cpp check/locator.cpp
  check/range.cpp check/recommendation.cpp check/reduction.cpp check/sharing.cpp check/specification.cpp
  check/statement.cpp check/write_check.cpp)
target_include_directories(mdlfrag_lang PUBLIC ${PROJECT_SOURCE_DIR}/runtime/include)
target_link_libraries(mdlfrag_lang PUBLIC fmt::fmt)

if(MDLFRAG_TESTS)
  add_library(mdlfrag_file_tests STATIC tests/expectations.cpp tests/support.cpp)
  target_link_libraries(mdlfrag_file_tests PUBLIC mdlfrag_lang mdlfrag_harness GTest::gtest)
  set_source_files_properties(tests/support.cpp PROPERTIES COMPILE_DEFINITIONS SOURCE_ROOT="${PROJECT_SOURCE_DIR}")
endif()
mdlfrag_add_test(lang_test
  SOURCES tests/file_test.cpp tests/limit_test.cpp tests/program_test.cpp tests/program_text.cpp
  LIBRARIES mdlfrag_file_tests)

add_subdirectory(medley)
