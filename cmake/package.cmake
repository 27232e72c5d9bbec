# What other projects get: the targets under mdlfrag::, the installation, and the Debian package.

# mdlfrag-config.cmake.in declares the same for an installed copy.
add_executable(mdlfrag::mdl-fragc ALIAS mdl-fragc)
add_executable(mdlfrag::mdl-frag ALIAS mdl-frag)
add_library(mdlfrag_headers INTERFACE)
target_compile_features(mdlfrag_headers INTERFACE cxx_std_20)
target_include_directories(mdlfrag_headers INTERFACE ${PROJECT_SOURCE_DIR}/runtime/include ${PROJECT_SOURCE_DIR}/fragments/include)
target_link_options(mdlfrag_headers INTERFACE ${MDLFRAG_SANITIZE_FLAGS})
add_library(mdlfrag_interface INTERFACE)
target_link_libraries(mdlfrag_interface INTERFACE mdlfrag_headers ${MDLFRAG_HOSTS_RUNTIME})
add_library(mdlfrag::mdlfrag ALIAS mdlfrag_interface)

# Programs hold the runtime, so an enclosing project installs them alone.
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

set_target_properties(mdl-fragc mdl-frag PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS mdl-fragc mdl-frag ${MDLFRAG_ARCHIVES}
        RUNTIME DESTINATION bin ARCHIVE DESTINATION lib)
install(DIRECTORY runtime/include/ fragments/include/ DESTINATION ${MDLFRAG_INCLUDE_FOLDER})
install(DIRECTORY fragments/modules/ DESTINATION ${MDLFRAG_MODULE_FOLDER})
install(FILES bindings/fortran/frag_library.f90 bindings/python/support.py DESTINATION ${MDLFRAG_BINDINGS_FOLDER})
install(FILES README.md CHANGELOG.md DESTINATION share/doc/mdl-frag)
install(DIRECTORY docs DESTINATION share/doc/mdl-frag)

include(CMakePackageConfigHelpers)
set(generated ${PROJECT_BINARY_DIR}/cmake)
configure_file(cmake/mdlfrag-config.cmake.in ${generated}/mdlfrag-config.cmake @ONLY)
write_basic_package_version_file(${generated}/mdlfrag-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${generated}/mdlfrag-config.cmake ${generated}/mdlfrag-config-version.cmake cmake/add_program.cmake
        DESTINATION lib/cmake/mdlfrag)

set(pkg_config_flags ${MDLFRAG_SYSTEM_LINK_FLAGS} ${MDLFRAG_SANITIZE_FLAGS})
list(TRANSFORM pkg_config_flags REPLACE " " "\\\\ ")
list(JOIN pkg_config_flags " " pkg_config_flags)
function(mdlfrag_add_pc package archives)
  configure_file(cmake/mdlfrag.pc.in lib/pkgconfig/${package}.pc @ONLY) # It serves the build folder too.
  install(FILES ${PROJECT_BINARY_DIR}/lib/pkgconfig/${package}.pc DESTINATION lib/pkgconfig)
endfunction()
mdlfrag_add_pc(mdlfrag "-lmdlfrag_fragments -lmdlfrag_runtime")
if(MDLFRAG_SHARED)
  mdlfrag_add_pc(mdlfrag-pic "-lmdlfrag_pic ${MDLFRAG_PIC_LINK_FLAG}")
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "") # ./dev package asks git what the sources are.
set(CPACK_PACKAGE_NAME mdl-frag)
set(CPACK_PACKAGE_CONTACT "The mdl-frag maintainers" CACHE STRING "The maintainer of the Debian package")
set(CPACK_PACKAGE_DESCRIPTION "mdl-frag runs numerical algorithms on threads and MPI ranks without any
parallel code. This package has the compiler, the runtime, the standard
modules, the tools that tune and trace programs, support for editors, and
the manual.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake (>= 3.22), gdb, gfortran, pkgconf, python3-mpi4py, python3-numpy")
set(CPACK_MDLFRAG_FILES_USED ${CMAKE_CXX_COMPILER} ${MPIEXEC_EXECUTABLE} ${MDLFRAG_SYSTEM_LIBRARIES})
set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_SOURCE_DIR}/cmake/debian_depends.cmake)
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
