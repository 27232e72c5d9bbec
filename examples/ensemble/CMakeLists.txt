add_example(ensemble kernels.cpp)
