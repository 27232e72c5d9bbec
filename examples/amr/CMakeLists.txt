add_example(amr kernels.cpp mesh.cpp)
