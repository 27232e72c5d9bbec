# add_example(NAME KERNEL_SOURCE ... [OBJECTS ...] [OPTIONS ...]) builds bin/NAME from NAME.fa and fragments.cpp.
# The kernels are a library of their own, NAME_kernels, so that the MPI twin in bench/ runs the same machine code.
function(add_example name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "OBJECTS;OPTIONS")
  add_library(${name}_kernels OBJECT ${ARG_UNPARSED_ARGUMENTS})
  target_compile_options(${name}_kernels PRIVATE ${MDLFRAG_PROGRAM_FLAGS})
  mdlfrag_add_program(${name} SOURCES ${name}.fa fragments.cpp OBJECTS ${name}_kernels ${ARG_OBJECTS}
                      OPTIONS ${ARG_OPTIONS})
endfunction()

set(examples amr cg cg_host cholesky ensemble fem_heat iade luna matmul md nas_cg nas_mg nbody poisson
             shallow_water sharing tsp vlasov wave)
if(MDLFRAG_PYTHON_MODULES)
  list(APPEND examples cg_python)
endif()
foreach(example IN LISTS examples)
  add_subdirectory(${example})
endforeach()

# One program tests them all, and the programs in the README and the lessons.
if(MDLFRAG_TESTS)
  mdlfrag_add_test_program(test-habits SOURCES luna/tests/habits.fa OPTIONS -Wno-constant-condition -Wno-all-steps-kept)
  mdlfrag_add_test(examples_test SOURCES tests/manual_test.cpp LIBRARIES mdlfrag_harness amr_kernels ensemble_kernels)
  string(REGEX REPLACE "mpicc([^/]*)$" "mpif90\\1" mpif90 ${MPI_C_COMPILER})
  target_compile_definitions(examples_test PRIVATE MPIF90_PROGRAM="${mpif90}"
                                                   SOURCE_DIR="${PROJECT_SOURCE_DIR}" MPIRUN_PROGRAM="${MDLFRAG_MPIRUN}"
                                                   PROGRAM_FOLDER="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}"
                                                   PYTHON_PROGRAM="${MDLFRAG_PYTHON}" PYTHON_FOLDER="${MDLFRAG_PYTHON_FOLDER}"
                                                   HABITS_PROGRAM="${MDLFRAG_TEST_FOLDER}/test-habits")
  add_dependencies(examples_test mdl-fragc mdl-frag test-habits)
  foreach(example IN LISTS examples)
    target_sources(examples_test PRIVATE ${example}/tests/${example}_test.cpp)
    get_directory_property(targets DIRECTORY ${example} BUILDSYSTEM_TARGETS)
    add_dependencies(examples_test ${targets})
  endforeach()
endif()
