cmake_path(GET MDLFRAG_HIGHWAY PARENT_PATH highway_folder)
add_example(nbody kernels.cpp bodies.cpp forces.cpp OPTIONS -L${highway_folder} -lhwy)
target_include_directories(nbody_kernels SYSTEM PRIVATE ${MDLFRAG_HIGHWAY_FOLDER})
target_link_libraries(nbody_kernels PUBLIC ${MDLFRAG_HIGHWAY})
