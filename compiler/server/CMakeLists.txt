add_library(mdlfrag_server STATIC
  ../driver/definitions.cpp
  answers.cpp channel.cpp check.cpp check_process.cpp cpp_sources.cpp descriptions.cpp names.cpp places.cpp
  raw_text.cpp reports.cpp server.cpp workspace.cpp)
target_compile_options(mdlfrag_server PRIVATE -O1) # Its time goes into the compiler's libraries.
target_include_directories(mdlfrag_server PRIVATE ${PROJECT_BINARY_DIR}/compiler/driver)
target_link_libraries(mdlfrag_server PUBLIC mdlfrag_checks PRIVATE nlohmann_json::nlohmann_json)

add_executable(mdl-frag-lsp main.cpp)
target_include_directories(mdl-frag-lsp PRIVATE ${PROJECT_BINARY_DIR}/compiler/driver)
target_link_libraries(mdl-frag-lsp PRIVATE mdlfrag_server)
set_target_properties(mdl-frag-lsp PROPERTIES UNITY_BUILD OFF)
add_dependencies(mdl-frag-lsp mdlfrag_staged_files)

if(PROJECT_IS_TOP_LEVEL)
  set_target_properties(mdl-frag-lsp PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS mdl-frag-lsp RUNTIME DESTINATION bin)
endif()

if(MDLFRAG_TESTS)
  set(programs MDLFRAG_SERVER=$<TARGET_FILE:mdl-frag-lsp> MDLFRAG_COMPILER=$<TARGET_FILE:mdl-fragc>)
  foreach(part Answers Diagnostics Protocol)
    string(TOLOWER test_${part} module)
    add_test(NAME Editors.Server${part} COMMAND ${MDLFRAG_PYTHON} -B -m unittest ${module}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/tests)
    set_tests_properties(Editors.Server${part} PROPERTIES TIMEOUT 300 ENVIRONMENT "${programs}")
  endforeach()
endif()
