add_example(nbody kernels.cpp bodies.cpp)
