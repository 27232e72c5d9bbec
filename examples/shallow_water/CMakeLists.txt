add_example(shallow_water kernels.cpp)
target_include_directories(shallow_water_kernels PUBLIC ${PROJECT_SOURCE_DIR}/fragments/include) # For <frag/grid.hpp>.
target_compile_options(shallow_water_kernels PRIVATE -ffp-contract=off) # The same bits for any blocks.
