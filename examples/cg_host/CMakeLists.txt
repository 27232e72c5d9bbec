mdlfrag_add_program(solver LIBRARY SOURCES solver.fa)
add_executable(cg_host host.cpp)
target_link_libraries(cg_host PRIVATE solver MPI::MPI_CXX)
