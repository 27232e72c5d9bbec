mdlfrag_add_test(fragments_test SOURCES fragment_test.cpp npy_test.cpp ucenv_test.cpp LIBRARIES mdlfrag_fragments)
target_compile_definitions(fragments_test PRIVATE CXX_COMPILER="${CMAKE_CXX_COMPILER}"
                                                  SOURCE_DIR="${PROJECT_SOURCE_DIR}")
