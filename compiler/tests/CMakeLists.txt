mdlfrag_add_test(scale_test SOURCES scale_test.cpp LIBRARIES mdlfrag_harness)
target_compile_definitions(scale_test PRIVATE COMPILER_PROGRAM="$<TARGET_FILE:mdl-fragc>")
add_dependencies(scale_test mdl-fragc)

add_subdirectory(dialect)
add_subdirectory(fuzz)
add_subdirectory(oracle)
add_subdirectory(scheduling)
add_subdirectory(recommendations)
