add_example(wave kernels.cpp)
target_include_directories(wave_kernels PUBLIC ${PROJECT_SOURCE_DIR}/fragments/include) # For <frag/grid.hpp>.
target_compile_options(wave_kernels PRIVATE -ffp-contract=off) # The same bits for any blocks.
