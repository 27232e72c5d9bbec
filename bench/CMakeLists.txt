find_package(OpenMP QUIET COMPONENTS CXX)
find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
  pkg_search_module(STARPU QUIET IMPORTED_TARGET starpu-1.4 starpu-1.3)
endif()
if(NOT OpenMP_FOUND OR NOT STARPU_FOUND)
  message(STATUS "The benchmarks are left out: they need OpenMP, pkgconf and libstarpu-dev")
  return()
endif()

set(program_folder PROGRAM_FOLDER="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")

add_library(mdlfrag_peer STATIC twins/peer.cpp)
target_link_libraries(mdlfrag_peer PUBLIC fmt::fmt)
add_library(mdlfrag_twin STATIC twins/twin.cpp)
target_link_libraries(mdlfrag_twin PUBLIC mdlfrag_peer MPI::MPI_CXX)

# add_peer(NAME SOURCES ... LIBRARIES ...): a program that ours are timed against, with the same flags as theirs.
function(add_peer name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${ARG_SOURCES})
  target_compile_options(${name} PRIVATE ${MDLFRAG_PROGRAM_FLAGS})
  target_include_directories(${name} SYSTEM PRIVATE ${MDLFRAG_CBLAS_FOLDER})
  target_link_libraries(${name} PRIVATE ${ARG_LIBRARIES} mdlfrag_peer)
  set(peers ${peers} ${name} PARENT_SCOPE)
endfunction()

# They link the examples' own kernel objects.
foreach(example amr ensemble fem_heat iade md nas_cg nas_mg nbody poisson shallow_water wave)
  add_peer(${example}-mpi SOURCES twins/${example}_mpi.cpp LIBRARIES ${example}_kernels mdlfrag_twin)
endforeach()
target_link_libraries(fem_heat-mpi PRIVATE mdlfrag_module_kernels)
target_link_libraries(nas_cg-mpi PRIVATE mdlfrag_module_kernels)
target_sources(nbody-mpi PRIVATE twins/nbody_ring_gravity.cpp)
foreach(twin shallow_water-mpi wave-mpi)
  target_compile_options(${twin} PRIVATE -ffp-contract=off) # As in the expressions of a .fa program.
endforeach()
add_peer(nbody-plain-mpi SOURCES twins/nbody_mpi.cpp twins/nbody_plain_gravity.cpp LIBRARIES nbody_kernels mdlfrag_twin)
add_peer(messages-mpi SOURCES twins/messages_mpi.cpp LIBRARIES mdlfrag_twin)
add_peer(matmul-blas SOURCES twins/matmul_blas.cpp LIBRARIES ${MDLFRAG_OPENBLAS} OpenMP::OpenMP_CXX)
add_peer(cholesky-peers SOURCES twins/cholesky_peers.cpp
         LIBRARIES cholesky_kernels ${MDLFRAG_OPENBLAS} OpenMP::OpenMP_CXX PkgConfig::STARPU)

add_library(graph_task OBJECT graphs/task.cpp)
target_compile_options(graph_task PRIVATE ${MDLFRAG_PROGRAM_FLAGS})
mdlfrag_add_program(bench-graphs SOURCES graphs/graphs.fa graphs/fragments.cpp OBJECTS graph_task)
add_peer(graphs-mpi SOURCES graphs/graph.cpp graphs/mpi.cpp LIBRARIES graph_task mdlfrag_twin)
add_peer(graphs-peers SOURCES graphs/graph.cpp graphs/openmp.cpp graphs/peers.cpp graphs/starpu.cpp graphs/tbb.cpp
         LIBRARIES graph_task OpenMP::OpenMP_CXX PkgConfig::STARPU TBB::tbb)
target_compile_options(graphs-peers PRIVATE -fno-sanitize=vptr) # oneTBB's flow graph casts a task that it has destroyed.

mdlfrag_add_program(bench-messages SOURCES messages/messages.mdl messages/messages.cpp)
mdlfrag_add_program(empty LIBRARY SOURCES library/empty.fa)
add_executable(library-calls library/main.cpp)
target_link_libraries(library-calls PRIVATE empty mdlfrag_twin)
if(MDLFRAG_PYTHON_MODULES)
  mdlfrag_add_program(empty_module PYTHON SOURCES library/empty.fa)
  set_target_properties(empty_module PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${MDLFRAG_PYTHON_FOLDER})
  add_dependencies(library-calls empty_module cg_solver)
endif()
add_library(spin_fragment OBJECT spin/spin.cpp)
target_link_libraries(spin_fragment PRIVATE mdlfrag_fragments)
mdlfrag_add_program(bench-spin SOURCES spin/spin.fa OBJECTS spin_fragment)
mdlfrag_add_program(bench-uneven SOURCES spin/uneven.fa OBJECTS spin_fragment)

# Control programs with a `main` of their own.
add_library(network_main OBJECT network/main.cpp)
target_link_libraries(network_main PRIVATE mdlfrag_runtime CLI11::CLI11 fmt::fmt)
target_compile_options(network_main PRIVATE -O1) # CLI11 is slow to optimise.
foreach(example iade poisson)
  set(folder ${PROJECT_SOURCE_DIR}/examples/${example})
  mdlfrag_add_program(bench-${example} SOURCES ${folder}/${example}.fa ${folder}/fragments.cpp
                      OBJECTS ${example}_kernels network_main)
endforeach()
add_library(fragment_cost_main OBJECT fragment_cost/main.cpp)
target_link_libraries(fragment_cost_main PRIVATE mdlfrag_runtime benchmark::benchmark TBB::tbb fmt::fmt)
mdlfrag_add_program(bench-fragments SOURCES fragment_cost/shapes.fa fragment_cost/fragments.cpp
                    OBJECTS fragment_cost_main OPTIONS -L$<TARGET_FILE_DIR:benchmark::benchmark> -lbenchmark)

add_executable(bench-micro micro/main.cpp micro/memory.cpp micro/rings.cpp)
target_link_libraries(bench-micro PRIVATE mdlfrag_runtime benchmark::benchmark TBB::tbbmalloc)

add_executable(bench-compare
  compare/balancing.cpp compare/checkpoints.cpp compare/compilation.cpp compare/contender.cpp compare/delay.cpp compare/examples.cpp
  compare/fragment_cost.cpp compare/granularity.cpp compare/library_call.cpp compare/main.cpp compare/lines.cpp compare/scaling.cpp
  compare/snapshots.cpp compare/table.cpp compare/tracing.cpp $<TARGET_OBJECTS:mdlfrag_checkpoint_folder> $<TARGET_OBJECTS:mdlfrag_checksum>)
target_compile_options(bench-compare PRIVATE -O0) # It only waits for other programs, and CLI11 is slow to optimise.
target_compile_definitions(bench-compare PRIVATE ${program_folder} MPIEXEC_PROGRAM="${MPIEXEC_EXECUTABLE}"
                                                 EXAMPLES_FOLDER="${PROJECT_SOURCE_DIR}/examples"
                                                 PYTHON_PROGRAM="${MDLFRAG_PYTHON}" PYTHON_FOLDER="${MDLFRAG_PYTHON_FOLDER}"
                                                 PYTHON_PEER="${CMAKE_CURRENT_SOURCE_DIR}/python/calls.py"
                                                 TWINS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/twins")
target_link_libraries(bench-compare PRIVATE mdlfrag_harness mdlfrag_support CLI11::CLI11 fmt::fmt
                                            nlohmann_json::nlohmann_json)
add_dependencies(bench-compare ${peers} amr cholesky ensemble fem_heat iade matmul md nas_cg nas_mg nbody poisson poisson_spmd tsp vlasov
                 shallow_water wave bench-fragments bench-graphs bench-iade bench-messages bench-poisson bench-spin bench-uneven library-calls mdl-fragc
                 mdl-frag)

if(MDLFRAG_TESTS)
  mdlfrag_add_test(bench_test SOURCES tests/bench_test.cpp LIBRARIES mdlfrag_harness)
  target_compile_definitions(bench_test PRIVATE ${program_folder})
  add_dependencies(bench_test bench-compare bench-micro)
endif()
