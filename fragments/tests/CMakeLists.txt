mdlfrag_add_test(fragments_test SOURCES fragment_test.cpp npy_test.cpp objects_test.cpp ucenv_test.cpp
                 LIBRARIES mdlfrag_fragments mdlfrag_harness)
target_compile_definitions(fragments_test PRIVATE CXX_COMPILER="${CMAKE_CXX_COMPILER}"
                                                  SOURCE_DIR="${PROJECT_SOURCE_DIR}")

mdlfrag_add_test_program(test-recut SOURCES programs/recut.fa programs/recut.cpp)
mdlfrag_add_test_program(test-luna SOURCES programs/luna.fa programs/luna.cpp)
mdlfrag_add_test_program(test-objects SOURCES programs/objects.fa programs/objects.cpp OPTIONS -Wno-never-written)
mdlfrag_add_test(fragments_programs_test SOURCES objects_program_test.cpp programs_test.cpp
                 LIBRARIES mdlfrag_runtime mdlfrag_harness)
add_dependencies(fragments_programs_test test-recut test-luna test-objects)
target_compile_definitions(fragments_programs_test PRIVATE RECUT="${MDLFRAG_TEST_FOLDER}/test-recut"
                                                           LUNA="${MDLFRAG_TEST_FOLDER}/test-luna"
                                                           OBJECTS="${MDLFRAG_TEST_FOLDER}/test-objects"
                                                           OBJECTS_SOURCE="${CMAKE_CURRENT_SOURCE_DIR}/programs/objects.fa")

mdlfrag_add_test_program(test-scattered SOURCES programs/scattered.fa programs/scattered.cpp)
mdlfrag_add_test_program(test-modules SOURCES programs/modules.fa programs/modules.cpp)
mdlfrag_add_test(modules_test SOURCES modules_test.cpp sparse_test.cpp LIBRARIES mdlfrag_harness)
add_dependencies(modules_test test-modules test-scattered mdl-fragc)
target_compile_definitions(modules_test PRIVATE MODULES="${MDLFRAG_TEST_FOLDER}/test-modules"
                                                SCATTERED="${MDLFRAG_TEST_FOLDER}/test-scattered"
                                                COMPILER_PROGRAM="$<TARGET_FILE:mdl-fragc>"
                                                SOURCE_DIR="${PROJECT_SOURCE_DIR}")
