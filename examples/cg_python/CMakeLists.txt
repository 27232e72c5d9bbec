set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${MDLFRAG_PYTHON_FOLDER})
mdlfrag_add_program(cg_solver PYTHON SOURCES ../cg_host/solver.fa)
