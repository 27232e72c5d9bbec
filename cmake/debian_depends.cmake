# Read by cpack. dpkg-shlibdeps sees only what mdl-fragc itself loads. This adds the packages of the files that it
# compiles, links and starts programs with on the user's machine, each at least in the release of this build.

cmake_policy(VERSION 3.22)

set(depends binutils)
foreach(used IN LISTS CPACK_MDLFRAG_FILES_USED)
  # No package owns the links of update-alternatives.
  set(file ${used})
  while(ON)
    execute_process(COMMAND ${CMAKE_COMMAND} -E env LC_ALL=C dpkg-query --search ${file} OUTPUT_VARIABLE owner ERROR_QUIET)
    if(owner MATCHES "(^|\n)([^ \n]+): ")
      break()
    elseif(NOT IS_SYMLINK ${file})
      message(FATAL_ERROR "Programs need ${used}, which is in no Debian package, so a .deb could not depend on it.")
    endif()
    cmake_path(GET file PARENT_PATH folder)
    file(READ_SYMLINK ${file} file)
    cmake_path(ABSOLUTE_PATH file BASE_DIRECTORY ${folder} NORMALIZE)
  endwhile()
  execute_process(COMMAND dpkg-query --show "--showformat=\${Package} (>= \${Version})" ${CMAKE_MATCH_2}
                  OUTPUT_VARIABLE package COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX REPLACE "-[^- ]*\\)$" ")" package "${package}") # Without Debian's revision.
  list(APPEND depends "${package}")
endforeach()
list(REMOVE_DUPLICATES depends)
list(JOIN depends ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
