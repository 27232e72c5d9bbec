add_example(iade kernels.cpp)
target_compile_options(iade_kernels PRIVATE -ffp-contract=off) # The same bits for every m; see kernels.hpp.
