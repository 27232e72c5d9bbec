add_example(md kernels.cpp)
target_include_directories(md_kernels PUBLIC ${PROJECT_SOURCE_DIR}/fragments/include) # For <frag/grid.hpp>.
