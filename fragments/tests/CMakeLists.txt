mdlfrag_add_test_program(test-fields SOURCES programs/fields.fa programs/fields.cpp)
mdlfrag_add_test_program(test-luna SOURCES programs/luna.fa programs/luna.cpp)
mdlfrag_add_test_program(test-modules SOURCES programs/modules.fa programs/modules.cpp)
mdlfrag_add_test_program(test-objects SOURCES programs/objects.fa programs/objects.cpp OPTIONS -Wno-never-written -Wno-take-over-copies)
mdlfrag_add_test_program(test-recut SOURCES programs/recut.fa programs/recut.cpp)
mdlfrag_add_test_program(test-scattered SOURCES programs/scattered.fa programs/scattered.cpp)
mdlfrag_add_test_program(test-trees SOURCES programs/trees.fa programs/trees.cpp OPTIONS -Wno-never-read)

mdlfrag_add_test(fragments_test
  SOURCES file_test.cpp fragment_test.cpp modules_test.cpp npy_test.cpp objects_program_test.cpp objects_test.cpp
          programs_test.cpp sparse_test.cpp trees_test.cpp ucenv_test.cpp
  LIBRARIES mdlfrag_fragments mdlfrag_harness nlohmann_json::nlohmann_json)
add_dependencies(fragments_test mdl-fragc test-luna test-modules test-objects test-recut test-scattered test-trees)
target_compile_definitions(fragments_test PRIVATE
  COMPILER_PROGRAM="$<TARGET_FILE:mdl-fragc>"
  CXX_COMPILER="${CMAKE_CXX_COMPILER}"
  SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  LUNA="${MDLFRAG_TEST_FOLDER}/test-luna"
  MODULES="${MDLFRAG_TEST_FOLDER}/test-modules"
  OBJECTS="${MDLFRAG_TEST_FOLDER}/test-objects"
  RECUT="${MDLFRAG_TEST_FOLDER}/test-recut"
  SCATTERED="${MDLFRAG_TEST_FOLDER}/test-scattered"
  TREES="${MDLFRAG_TEST_FOLDER}/test-trees")

set(suites Npy Grids Particles Series)
if(MDLFRAG_HDF5)
  list(APPEND suites Hdf5)
endif()
if(MDLFRAG_EXAMPLES)
  list(APPEND suites Scipy)
endif()
foreach(suite IN LISTS suites)
  add_test(NAME Readers.${suite} COMMAND ${MDLFRAG_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/fields_test.py ${suite})
  set_tests_properties(Readers.${suite} PROPERTIES TIMEOUT 300
    ENVIRONMENT "PROGRAM=${MDLFRAG_TEST_FOLDER}/test-fields;LAUNCHER=${MDLFRAG_MPIRUN};CG=${PROJECT_BINARY_DIR}/bin/cg")
endforeach()
