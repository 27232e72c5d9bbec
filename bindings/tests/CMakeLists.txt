set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${MDLFRAG_TEST_FOLDER})
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${MDLFRAG_TEST_FOLDER})
set(every SOURCES every.fa every.c every.f90)
set(other SOURCES other.fa other.cpp)

enable_language(Fortran)
find_package(MPI REQUIRED COMPONENTS C Fortran)
# The source tree's warnings are for C++.
set_directory_properties(PROPERTIES COMPILE_OPTIONS "-Wall;-Wextra;-pedantic;$<$<BOOL:${MDLFRAG_WERROR}>:-Werror>")
add_compile_options(${MDLFRAG_SANITIZE_FLAGS} "$<$<COMPILE_LANGUAGE:Fortran>:-std=f2018;-fcheck=all>")

mdlfrag_add_program(every_shared LIBRARY SHARED C FORTRAN ${every})
mdlfrag_add_program(other_shared LIBRARY SHARED C FORTRAN ${other})
add_executable(test-c-host host.c)
target_link_libraries(test-c-host PRIVATE every_shared other_shared MPI::MPI_C)
add_executable(test-fortran-host host.f90)
target_link_libraries(test-fortran-host PRIVATE every_shared_fortran other_shared_fortran MPI::MPI_Fortran)

add_test(NAME Hosts.InC COMMAND test-c-host)
add_test(NAME Hosts.InCOnRanks COMMAND ${MDLFRAG_MPIRUN} -np 3 $<TARGET_FILE:test-c-host> mpi)
add_test(NAME Hosts.InFortranOnOneRank COMMAND ${MDLFRAG_MPIRUN} -np 1 $<TARGET_FILE:test-fortran-host>)
add_test(NAME Hosts.InFortranOnRanks COMMAND ${MDLFRAG_MPIRUN} -np 3 $<TARGET_FILE:test-fortran-host>)
set_tests_properties(Hosts.InC Hosts.InCOnRanks Hosts.InFortranOnOneRank Hosts.InFortranOnRanks PROPERTIES TIMEOUT 120)

if(MDLFRAG_PYTHON_MODULES)
  mdlfrag_add_program(every_module PYTHON ${every})
  mdlfrag_add_program(other_module PYTHON ${other})
  mdlfrag_add_program(test-every ${every})
  foreach(suite Arrays Functions Sessions)
    add_test(NAME Python.${suite} COMMAND ${MDLFRAG_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/python_test.py ${suite})
    set_tests_properties(Python.${suite} PROPERTIES TIMEOUT 300 ENVIRONMENT
      "PYTHONPATH=${MDLFRAG_TEST_FOLDER};LAUNCHER=${MDLFRAG_MPIRUN};MDL_FRAG=$<TARGET_FILE:mdl-frag>;PROGRAM=$<TARGET_FILE:test-every>")
  endforeach()
endif()
