add_example(vlasov kernels.cpp)
target_compile_options(vlasov_kernels PRIVATE -ffp-contract=off) # The same bits for any number of parts.
