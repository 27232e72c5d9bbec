if(PROJECT_IS_TOP_LEVEL)
  install(DIRECTORY vim vscode DESTINATION share/mdl-frag/editors PATTERN node_modules EXCLUDE PATTERN *.vsix EXCLUDE)
endif()

if(MDLFRAG_TESTS)
  add_test(NAME Editors.Highlighting COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/tests/highlighting.js)
  add_test(NAME Editors.NeovimWithAMovedPrefix
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tests/neovim_test.sh --build ${PROJECT_BINARY_DIR})
  set_tests_properties(Editors.Highlighting Editors.NeovimWithAMovedPrefix PROPERTIES TIMEOUT 300)
endif()
