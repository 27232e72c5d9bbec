# Building and running .fa programs in this tree.

# What mdl-fragc gives the user's C++ by default. --portable leaves out the host flag.
set(MDLFRAG_PORTABLE_FLAGS -O3 -fno-math-errno)
set(MDLFRAG_HOST_FLAG -march=native)
set(MDLFRAG_PROGRAM_FLAGS ${MDLFRAG_PORTABLE_FLAGS} ${MDLFRAG_HOST_FLAG})

# What mdl-fragc links with.
set(MDLFRAG_ARCHIVES mdlfrag_main mdlfrag_fragments mdlfrag_runtime)
if(MDLFRAG_SHARED)
  list(APPEND MDLFRAG_ARCHIVES mdlfrag_pic)
endif()
if(MDLFRAG_PYTHON_MODULES)
  list(APPEND MDLFRAG_ARCHIVES mdlfrag_python)
endif()

# The files behind mdlfrag_runtime and mdlfrag_fragments. A shared library goes by its soname, which outlasts the
# upgrades that keep its interface.
set(MDLFRAG_SYSTEM_LIBRARIES ${MPI_CXX_LIBRARIES} ${MDLFRAG_HWLOC})
if(MDLFRAG_HDF5)
  list(APPEND MDLFRAG_SYSTEM_LIBRARIES ${MDLFRAG_HDF5_LIBRARY})
endif()
foreach(target TBB::tbb fmt::fmt Boost::context)
  get_target_property(library ${target} LOCATION)
  get_target_property(configurations ${target} IMPORTED_CONFIGURATIONS)
  foreach(configuration IN LISTS configurations)
    get_target_property(location ${target} IMPORTED_LOCATION_${configuration})
    get_target_property(soname ${target} IMPORTED_SONAME_${configuration})
    if(soname AND location STREQUAL library)
      cmake_path(REPLACE_FILENAME library ${soname})
    endif()
  endforeach()
  list(APPEND MDLFRAG_SYSTEM_LIBRARIES ${library})
endforeach()

# How to link with them, with a run-time path for those in unusual places.
set(MDLFRAG_SYSTEM_LINK_FLAGS -pthread ${MDLFRAG_SYSTEM_LIBRARIES} -ldl -lrt) # Part of libc since glibc 2.34.
foreach(library IN LISTS MDLFRAG_SYSTEM_LIBRARIES)
  cmake_path(GET library PARENT_PATH folder)
  if(NOT folder IN_LIST CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES)
    list(APPEND MDLFRAG_SYSTEM_LINK_FLAGS -Wl,-rpath,${folder})
  endif()
endforeach()
list(REMOVE_DUPLICATES MDLFRAG_SYSTEM_LINK_FLAGS)


# What mdlfrag::mdlfrag links, by the type of the target that it ends in.
set(MDLFRAG_HOSTS_RUNTIME mdlfrag_fragments)
if(MDLFRAG_SHARED)
  set(MDLFRAG_HOSTS_RUNTIME "$<IF:$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>,mdlfrag_fragments,mdlfrag_pic>")
endif()

set_property(GLOBAL PROPERTY MDLFRAG_ARCHIVES ${MDLFRAG_ARCHIVES})
set_property(GLOBAL PROPERTY MDLFRAG_FORTRAN_SOURCE ${PROJECT_SOURCE_DIR}/bindings/fortran/frag_library.f90)
include(${CMAKE_CURRENT_LIST_DIR}/add_program.cmake)
set(MDLFRAG_OPTIONS ${MDLFRAG_WARNINGS} --verify)

# mdlfrag_add_program for what only tests use: it builds tests/NAME.
function(mdlfrag_add_test_program)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${MDLFRAG_TEST_FOLDER})
  mdlfrag_add_program(${ARGV})
endfunction()

if(MDLFRAG_TESTS OR MDLFRAG_EXAMPLES)
  # The launchers need to know whose options to give.
  execute_process(COMMAND ${MPIEXEC_EXECUTABLE} --version OUTPUT_VARIABLE launcher_version ERROR_QUIET)
  if(launcher_version MATCHES HYDRA)
    set(MDLFRAG_MPI mpich)
  else()
    set(MDLFRAG_MPI openmpi)
  endif()
  # One executable file, for tests: ${MDLFRAG_MPIRUN} -np 3 PROGRAM ARGUMENTS...
  set(MDLFRAG_MPIRUN ${PROJECT_BINARY_DIR}/local-mpirun)
  configure_file(${CMAKE_CURRENT_LIST_DIR}/local-mpirun.sh.in ${MDLFRAG_MPIRUN} @ONLY)
  # Likewise, with each rank in a network namespace of its own.
  set(MDLFRAG_HOSTS_MPIRUN ${PROJECT_BINARY_DIR}/hosts-mpirun)
  configure_file(${CMAKE_CURRENT_LIST_DIR}/hosts-mpirun.sh.in ${MDLFRAG_HOSTS_MPIRUN} @ONLY)
endif()
