# The headers and modules, where an installation has them.
set(staged_files)
function(mdlfrag_stage from to) # And the ending of the files, if not all.
  file(GLOB_RECURSE files RELATIVE ${PROJECT_SOURCE_DIR}/${from} CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${from}/*${ARGN})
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
mdlfrag_stage(bindings/fortran ${MDLFRAG_BINDINGS_FOLDER})
mdlfrag_stage(bindings/python ${MDLFRAG_BINDINGS_FOLDER} .py)
add_custom_target(mdlfrag_staged_files DEPENDS ${staged_files})

string(JOIN "\n" system_libraries -Wl,--as-needed ${MDLFRAG_SYSTEM_LINK_FLAGS})
list(JOIN MDLFRAG_PORTABLE_FLAGS "\n" portable_flags)
list(JOIN MDLFRAG_SANITIZE_FLAGS "\n" sanitize_flags)
foreach(pair "has_shared_libraries;MDLFRAG_SHARED" "has_python;MDLFRAG_PYTHON_MODULES")
  list(POP_FRONT pair constant)
  set(${constant} false)
  if(${pair})
    set(${constant} true)
  endif()
endforeach()
configure_file(configuration.hpp.in configuration.hpp @ONLY)

add_executable(
  mdl-fragc
  build.cpp
  c_kernels.cpp
  cache.cpp
  definitions.cpp
  file_record.cpp
  files.cpp
  inline_code.cpp
  jobs.cpp
  library_files.cpp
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
target_link_libraries(mdl-fragc PRIVATE mdlfrag_bindings mdlfrag_checks mdlfrag_compiler mdlfrag_lang mdlfrag_process mdlfrag_support CLI11::CLI11 fmt::fmt ${MDLFRAG_LIBDW} ${CMAKE_DL_LIBS})
add_dependencies(mdl-fragc mdlfrag_staged_files ${MDLFRAG_ARCHIVES})

if(MDLFRAG_TESTS)
  mdlfrag_add_test(driver_test SOURCES tests/driver_test.cpp tests/kernels_test.cpp tests/library_test.cpp tests/luna_test.cpp
                   tests/medley_test.cpp tests/parameters_test.cpp tests/run_test.cpp LIBRARIES mdlfrag_harness)
  set(host_flags ${MDLFRAG_SYSTEM_LINK_FLAGS} ${MDLFRAG_SANITIZE_FLAGS})
  list(JOIN host_flags " " host_flags)
  list(TRANSFORM MPI_CXX_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE host_mpi_flags)
  string(JOIN " " host_mpi_flags -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX ${host_mpi_flags})
  target_compile_definitions(driver_test PRIVATE DRIVER_FOLDER="$<TARGET_FILE_DIR:mdl-fragc>"
                                                 CXX_COMPILER="${CMAKE_CXX_COMPILER}"
                                                 SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                 HOST_FLAGS="${host_flags}" HOST_MPI_FLAGS="${host_mpi_flags}")
  add_dependencies(driver_test mdl-fragc)
endif()
