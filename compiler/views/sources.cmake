target_sources(mdlfrag_compiler PRIVATE
  ${CMAKE_CURRENT_LIST_DIR}/expression_text.cpp)
