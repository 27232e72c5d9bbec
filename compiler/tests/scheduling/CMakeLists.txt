add_library(scheduling_fragments OBJECT fragments.cpp sharing_fragments.cpp)
target_link_libraries(scheduling_fragments PRIVATE mdlfrag_fragments)
mdlfrag_add_test_program(test-shapes SOURCES shapes.fa OBJECTS scheduling_fragments OPTIONS -Wno-never-read -Wno-never-written -Wno-take-over-copies)
mdlfrag_add_test_program(test-faults SOURCES faults.fa OBJECTS scheduling_fragments OPTIONS -Wno-never-read -Wno-never-written -Wno-written-twice -Wno-dependency-cycle -Wno-constant-condition)
mdlfrag_add_test_program(test-irregular SOURCES irregular.fa OBJECTS scheduling_fragments OPTIONS -Wno-never-read -Wno-never-written)
mdlfrag_add_test_program(test-sparse SOURCES sparse.fa OBJECTS scheduling_fragments OPTIONS -Wno-never-written)
mdlfrag_add_test_program(test-sharing SOURCES sharing.fa OBJECTS scheduling_fragments OPTIONS -Wno-never-read -Wno-never-written)
mdlfrag_add_test_program(test-output SOURCES output.fa OBJECTS scheduling_fragments OPTIONS -Wno-never-read -Wno-written-twice)

mdlfrag_add_test(scheduling_test SOURCES balancing_test.cpp output_test.cpp scheduling_test.cpp sharing_test.cpp sparse_test.cpp LIBRARIES mdlfrag_harness)
add_dependencies(scheduling_test test-shapes test-faults test-irregular test-output test-sharing test-sparse)
target_compile_definitions(scheduling_test PRIVATE
  IRREGULAR_PROGRAM="${MDLFRAG_TEST_FOLDER}/test-irregular"
  OUTPUT_PROGRAM="${MDLFRAG_TEST_FOLDER}/test-output"
  SHARING_PROGRAM="${MDLFRAG_TEST_FOLDER}/test-sharing"
  SPARSE_PROGRAM="${MDLFRAG_TEST_FOLDER}/test-sparse"
  SHAPES_PROGRAM="${MDLFRAG_TEST_FOLDER}/test-shapes"
  FAULTS_PROGRAM="${MDLFRAG_TEST_FOLDER}/test-faults"
  FAULTS_SOURCE="${CMAKE_CURRENT_SOURCE_DIR}/faults.fa")

mdlfrag_add_test_program(test-twice SOURCES twice.fa OBJECTS scheduling_fragments OPTIONS -Wno-never-read -Wno-never-written -Wno-written-twice -Wno-dependency-cycle)
mdlfrag_add_test(twice_test SOURCES twice_test.cpp LIBRARIES mdlfrag_harness)
add_dependencies(twice_test test-twice)
target_compile_definitions(twice_test PRIVATE
  TWICE_PROGRAM="${MDLFRAG_TEST_FOLDER}/test-twice"
  TWICE_SOURCE="${CMAKE_CURRENT_SOURCE_DIR}/twice.fa")

mdlfrag_add_test_program(test-shares SOURCES shares.fa OBJECTS scheduling_fragments OPTIONS -Wno-never-read)
mdlfrag_add_test(shares_test SOURCES shares_test.cpp LIBRARIES mdlfrag_harness mdlfrag_runtime)
add_dependencies(shares_test test-shares)
target_compile_definitions(shares_test PRIVATE
  SHARES_PROGRAM="${MDLFRAG_TEST_FOLDER}/test-shares"
  COMPILER_PROGRAM="$<TARGET_FILE:mdl-fragc>")
