add_example(md kernels.cpp)
