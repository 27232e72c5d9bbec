# The headers and modules, where an installation has them.
set(staged_files)
function(mdlfrag_stage from to)
  file(GLOB_RECURSE files RELATIVE ${PROJECT_SOURCE_DIR}/${from} CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${from}/*)
  foreach(file IN LISTS files)
    set(original ${PROJECT_SOURCE_DIR}/${from}/${file})
    set(copy ${PROJECT_BINARY_DIR}/${to}/${file})
    add_custom_command(OUTPUT ${copy} COMMAND ${CMAKE_COMMAND} -E copy ${original} ${copy} DEPENDS ${original} VERBATIM)
    list(APPEND staged_files ${copy})
  endforeach()
  set(staged_files ${staged_files} PARENT_SCOPE)
endfunction()
mdlfrag_stage(runtime/include ${MDLFRAG_INCLUDE_FOLDER})
mdlfrag_stage(fragments/include ${MDLFRAG_INCLUDE_FOLDER})
mdlfrag_stage(fragments/modules ${MDLFRAG_MODULE_FOLDER})
add_custom_target(mdlfrag_staged_files DEPENDS ${staged_files})

string(JOIN "\n" system_libraries -Wl,--as-needed ${MDLFRAG_SYSTEM_LINK_FLAGS})
list(JOIN MDLFRAG_PORTABLE_FLAGS "\n" portable_flags)
list(JOIN MDLFRAG_SANITIZE_FLAGS "\n" sanitize_flags)
configure_file(configuration.hpp.in configuration.hpp @ONLY)

add_executable(
  mdl-fragc
  build.cpp
  cache.cpp
  definitions.cpp
  file_record.cpp
  files.cpp
  inline_code.cpp
  jobs.cpp
  linkage.cpp
  main.cpp
  make_rules.cpp
  options.cpp
  plain_call.cpp
  signatures.cpp
  step_cache.cpp
  toolchain.cpp
  user_code.cpp)
target_compile_options(mdl-fragc PRIVATE -O1) # It mostly waits for other programs.
set_source_files_properties(options.cpp PROPERTIES COMPILE_OPTIONS -O0) # CLI11 is slow to optimise, and runs once.
target_include_directories(mdl-fragc PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(mdl-fragc PRIVATE mdlfrag_checks mdlfrag_compiler mdlfrag_lang mdlfrag_process mdlfrag_support CLI11::CLI11 fmt::fmt ${MDLFRAG_LIBDW})
add_dependencies(mdl-fragc mdlfrag_staged_files mdlfrag_main mdlfrag_fragments mdlfrag_runtime)

if(MDLFRAG_TESTS)
  mdlfrag_add_test(driver_test SOURCES tests/driver_test.cpp tests/library_test.cpp tests/luna_test.cpp
                   tests/medley_test.cpp tests/parameters_test.cpp tests/run_test.cpp LIBRARIES mdlfrag_harness)
  # A host without MPI is linked without it.
  set(host_flags ${MDLFRAG_SYSTEM_LINK_FLAGS} ${MDLFRAG_SANITIZE_FLAGS})
  list(REMOVE_ITEM host_flags ${MPI_CXX_LIBRARIES})
  list(JOIN host_flags " " host_flags)
  list(TRANSFORM MPI_CXX_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE host_mpi_flags)
  string(JOIN " " host_mpi_flags -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX ${host_mpi_flags} ${MPI_CXX_LIBRARIES})
  target_compile_definitions(driver_test PRIVATE DRIVER_FOLDER="$<TARGET_FILE_DIR:mdl-fragc>"
                                                 CXX_COMPILER="${CMAKE_CXX_COMPILER}"
                                                 SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                 HOST_FLAGS="${host_flags}" HOST_MPI_FLAGS="${host_mpi_flags}")
  add_dependencies(driver_test mdl-fragc)
endif()
