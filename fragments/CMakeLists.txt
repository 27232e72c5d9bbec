# A library of its own, so that the MPI twins in bench/ run the same machine code. --portable programs link it too.
add_library(mdlfrag_module_kernels OBJECT sparse/course.cpp sparse/kernels.cpp sparse/localise.cpp sparse/residual.cpp
  vector/kernels.cpp)
target_compile_options(mdlfrag_module_kernels PRIVATE ${MDLFRAG_PORTABLE_FLAGS} -ffp-contract=off)

add_library(mdlfrag_fragments STATIC
  c/fragment.cpp
  elements.cpp
  fields/grid_loading.cpp fields/grid_saving.cpp fields/members.cpp fields/particle_saving.cpp fields/records.cpp
  fields/selection.cpp
  grid/boundaries.cpp grid/cutting.cpp grid/fragments.cpp grid/geometry.cpp grid/norms.cpp grid/points.cpp
  luna/df.cpp luna/objects.cpp
  npy/box.cpp npy/file.cpp npy/fragments.cpp npy/header.cpp
  particles/distribution.cpp particles/neighbours.cpp
  reduce/fragments.cpp reduce/sum_blocks.cpp
  saving.cpp
  sparse/inspector_fragments.cpp sparse/solver_fragments.cpp
  vector/fragments.cpp
  $<TARGET_OBJECTS:mdlfrag_module_kernels>)
mdlfrag_join_by_folder(mdlfrag_fragments)
target_include_directories(mdlfrag_fragments PUBLIC include)
target_link_libraries(mdlfrag_fragments PUBLIC mdlfrag_runtime)

# It is an object of its own, so that only the programs which save or load fields need the library.
if(MDLFRAG_HDF5)
  target_sources(mdlfrag_fragments PRIVATE fields/hdf5.cpp)
  target_include_directories(mdlfrag_fragments SYSTEM PRIVATE ${MDLFRAG_HDF5_FOLDER} ${MPI_CXX_INCLUDE_DIRS})
  target_link_libraries(mdlfrag_fragments PRIVATE ${MDLFRAG_HDF5_LIBRARY})
else()
  target_sources(mdlfrag_fragments PRIVATE fields/without_hdf5.cpp)
endif()

mdlfrag_add_to_pic(mdlfrag_module_kernels)
mdlfrag_add_to_pic(mdlfrag_fragments)

if(MDLFRAG_TESTS)
  add_subdirectory(tests)
endif()
