# A user's project. The tests copy it out of the checkout.
cmake_minimum_required(VERSION 3.22)
project(sample LANGUAGES CXX Fortran)

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(mdlfrag GIT_REPOSITORY ${REPOSITORY} GIT_TAG ${TAG})
  FetchContent_MakeAvailable(mdlfrag)
else()
  find_package(mdlfrag 0.1 REQUIRED)
endif()

mdlfrag_add_program(squares SOURCES squares.fa square.cpp)
install(TARGETS squares)

mdlfrag_add_program(ring SOURCES ring.mdl ring.cpp OPTIONS -O0)

mdlfrag_add_program(norms LIBRARY SOURCES norms.fa OPTIONS -O0)
find_package(MPI REQUIRED COMPONENTS CXX Fortran)
add_executable(host host.cpp)
target_link_libraries(host PRIVATE norms MPI::MPI_CXX)

mdlfrag_add_program(doubles LIBRARY FORTRAN SOURCES doubles.fa double_block.f90 OPTIONS -O0)
add_executable(fortran_host fortran_host.f90)
target_link_libraries(fortran_host PRIVATE doubles_fortran MPI::MPI_Fortran)

if(TARGET mdlfrag_pic)
  add_library(plugin SHARED host.cpp)
  target_link_libraries(plugin PRIVATE norms MPI::MPI_CXX -Wl,-z,defs)
endif()
if(TARGET mdlfrag_python)
  mdlfrag_add_program(doubling PYTHON SOURCES doubles.fa double_block.f90 OPTIONS -O0)
  install(TARGETS doubling DESTINATION python)
endif()
