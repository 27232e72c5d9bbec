foreach(view dot dump explain expression_text json name_flow node_text)
  target_sources(mdlfrag_compiler PRIVATE ${CMAKE_CURRENT_LIST_DIR}/${view}.cpp)
endforeach()
