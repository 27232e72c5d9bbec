# The forces and their potential are apart, so that a benchmark can put others in their place.
add_library(nbody_forces OBJECT forces.cpp)
target_compile_options(nbody_forces PRIVATE ${MDLFRAG_PROGRAM_FLAGS})
add_example(nbody kernels.cpp bodies.cpp OBJECTS nbody_forces)
