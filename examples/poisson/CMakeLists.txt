add_example(poisson kernels.cpp)
target_compile_options(poisson_kernels PRIVATE -ffp-contract=off) # The same bits on any tiling.
mdlfrag_add_program(poisson_spmd SOURCES tile.mdl spmd.cpp OBJECTS poisson_kernels)
mdlfrag_add_program(poisson_monitor SOURCES tile.mdl monitor.cpp OPTIONS --foreign monitor)
