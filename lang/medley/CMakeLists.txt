target_sources(mdlfrag_lang PRIVATE
  check_collective.cpp check_content.cpp check_data.cpp check_matching.cpp check_task.cpp conditions.cpp
  expand_collective.cpp expand_interactions.cpp expansion.cpp explain.cpp fingerprint.cpp illustrate.cpp
  instances.cpp layout.cpp parse_file.cpp parse_interaction.cpp sizes.cpp tokens.cpp)

if(MDLFRAG_TESTS)
  add_library(mdlfrag_medley_promises STATIC tests/promises.cpp)
  target_link_libraries(mdlfrag_medley_promises PUBLIC mdlfrag_lang)
endif()
mdlfrag_add_test(medley_test SOURCES tests/medley_test.cpp LIBRARIES mdlfrag_file_tests mdlfrag_medley_promises)
