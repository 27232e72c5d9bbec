# The compiler on arbitrary input: seeded mutants as a test, and a libFuzzer target.

add_library(mdlfrag_fuzz STATIC exercise.cpp mutator.cpp)
target_link_libraries(mdlfrag_fuzz PUBLIC mdlfrag_checks mdlfrag_compiler mdlfrag_medley_promises)
target_compile_definitions(mdlfrag_fuzz PRIVATE MODULE_FOLDER="${PROJECT_SOURCE_DIR}/fragments/modules")

mdlfrag_add_test(mutation_test SOURCES mutation_test.cpp LIBRARIES mdlfrag_fuzz mdlfrag_harness)
target_compile_definitions(mutation_test PRIVATE SOURCE_ROOT="${PROJECT_SOURCE_DIR}" CXX_COMPILER="${CMAKE_CXX_COMPILER}")

# Only Clang can link it: see `./dev fuzz`.
add_executable(fuzzer EXCLUDE_FROM_ALL fuzzer.cpp)
target_link_libraries(fuzzer PRIVATE mdlfrag_fuzz -fsanitize=fuzzer)
target_compile_definitions(fuzzer PRIVATE INPUT_FOLDER="${PROJECT_SOURCE_DIR}/lang/tests/files")
set_target_properties(fuzzer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${MDLFRAG_TEST_FOLDER})
