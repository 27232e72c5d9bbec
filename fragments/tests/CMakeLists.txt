mdlfrag_add_test(fragments_test SOURCES fragment_test.cpp npy_test.cpp ucenv_test.cpp LIBRARIES mdlfrag_fragments)
target_compile_definitions(fragments_test PRIVATE CXX_COMPILER="${CMAKE_CXX_COMPILER}"
                                                  SOURCE_DIR="${PROJECT_SOURCE_DIR}")

mdlfrag_add_program(test-recut SOURCES programs/recut.fa programs/recut.cpp)
mdlfrag_add_program(test-luna SOURCES programs/luna.fa programs/luna.cpp)
mdlfrag_add_test(fragments_programs_test SOURCES programs_test.cpp LIBRARIES mdlfrag_runtime)
add_dependencies(fragments_programs_test test-recut test-luna)
target_compile_definitions(
  fragments_programs_test PRIVATE MPIRUN="${MDLFRAG_MPIRUN}" RECUT="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/test-recut"
                                  LUNA="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/test-luna")
