foreach(name gauss matmul tridiagonal)
  mdlfrag_add_program(luna-${name} SOURCES ${name}/${name}.fa)
endforeach()
foreach(name halo heat)
  mdlfrag_add_program(luna-${name} SOURCES ${name}/${name}.fa ${name}/ucodes.cpp)
endforeach()

if(MDLFRAG_TESTS)
  mdlfrag_add_test_program(test-habits SOURCES tests/habits.fa OPTIONS -Wno-constant-condition)
  mdlfrag_add_test(luna_test SOURCES tests/luna_test.cpp LIBRARIES mdlfrag_harness)
  target_compile_definitions(luna_test PRIVATE
    PROGRAM_FOLDER="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}"
    SOURCE_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}"
    HABITS_PROGRAM="${MDLFRAG_TEST_FOLDER}/test-habits")
  add_dependencies(luna_test luna-gauss luna-halo luna-heat luna-matmul luna-tridiagonal test-habits)
endif()
