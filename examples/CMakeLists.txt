function(add_example_test name)
  if(MDLFRAG_TESTS)
    mdlfrag_add_test(${name}_test SOURCES tests/${name}_test.cpp LIBRARIES mdlfrag_harness)
    target_compile_definitions(${name}_test PRIVATE EXAMPLE_PROGRAM="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name}")
    add_dependencies(${name}_test ${name})
  endif()
endfunction()

# add_example(NAME KERNEL_SOURCE ... [OBJECTS ...] [OPTIONS ...]) builds bin/NAME from NAME.fa and fragments.cpp, and its test.
# The kernels are a library of their own, NAME_kernels, so that the MPI twin in bench/ runs the same machine code.
function(add_example name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "OBJECTS;OPTIONS")
  add_library(${name}_kernels OBJECT ${ARG_UNPARSED_ARGUMENTS})
  target_compile_options(${name}_kernels PRIVATE ${MDLFRAG_PROGRAM_FLAGS})
  mdlfrag_add_program(${name} SOURCES ${name}.fa fragments.cpp OBJECTS ${name}_kernels ${ARG_OBJECTS}
                      OPTIONS ${ARG_OPTIONS})
  add_example_test(${name})
endfunction()

add_subdirectory(cg)
add_subdirectory(cg_host)
add_subdirectory(cholesky)
add_subdirectory(fem_heat)
add_subdirectory(iade)
add_subdirectory(matmul)
add_subdirectory(nas_cg)
add_subdirectory(nas_mg)
add_subdirectory(nbody)
add_subdirectory(poisson)
add_subdirectory(sharing)
add_subdirectory(tsp)
add_subdirectory(vlasov)
add_subdirectory(luna)

# The programs in the README and the lessons, which the test takes from those pages.
if(MDLFRAG_TESTS)
  mdlfrag_add_test(manual_test SOURCES tests/manual_test.cpp LIBRARIES mdlfrag_harness)
  target_compile_definitions(manual_test PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}" MPIRUN_PROGRAM="${MDLFRAG_MPIRUN}"
                                                 PROGRAM_FOLDER="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
  add_dependencies(manual_test mdl-fragc mdl-frag)
endif()
