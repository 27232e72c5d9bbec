# The function that this tree, an installed copy and FetchContent all offer. docs/install.md is its manual.
cmake_policy(VERSION 3.22)

# mdl-fragc does the linking. So that its output is an ordinary target all the same, which can be named in add_test(),
# install() and target_link_libraries(), that target is "linked" in a language whose linker copies.
set(CMAKE_MDLFRAG_LINK_EXECUTABLE "<CMAKE_COMMAND> -E copy <OBJECTS> <TARGET>" CACHE INTERNAL "")
set(CMAKE_MDLFRAG_CREATE_STATIC_LIBRARY "${CMAKE_MDLFRAG_LINK_EXECUTABLE}" CACHE INTERNAL "")

# mdlfrag_add_program(NAME [LIBRARY] SOURCES a.fa b.cpp ... [OBJECTS object_library ...] [OPTIONS flag ...])
#
# An executable target, or a static library that gives NAME.hpp and the runtime to whoever links it. mdl-fragc gets the
# variable MDLFRAG_OPTIONS, and then OPTIONS.
function(mdlfrag_add_program name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "LIBRARY" "" "SOURCES;OBJECTS;OPTIONS")
  if(ARG_UNPARSED_ARGUMENTS OR NOT ARG_SOURCES)
    message(FATAL_ERROR "usage: mdlfrag_add_program(NAME [LIBRARY] SOURCES ... [OBJECTS ...] [OPTIONS ...])")
  endif()

  set(inputs)
  foreach(source IN LISTS ARG_SOURCES)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    list(APPEND inputs ${source})
  endforeach()
  foreach(library IN LISTS ARG_OBJECTS)
    list(APPEND inputs $<TARGET_OBJECTS:${library}>)
  endforeach()

  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${name}.mdlfrag)
  set(options ${MDLFRAG_OPTIONS} ${ARG_OPTIONS} --no-auto-sources)
  if(ARG_LIBRARY)
    set(output ${folder}/lib${name}.a)
    set(header ${folder}/${name}.hpp)
    list(APPEND options --library)
    add_library(${name} STATIC ${output})
    target_include_directories(${name} SYSTEM INTERFACE $<BUILD_INTERFACE:${folder}>)
    target_link_libraries(${name} INTERFACE mdlfrag::mdlfrag)
  else()
    set(output ${folder}/${name})
    set(header "")
    add_executable(${name} ${output})
  endif()
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE MDLFRAG)
  set_source_files_properties(${output} PROPERTIES EXTERNAL_OBJECT ON GENERATED ON)

  set(depfile ${folder}/${name}.d) # Included files, modules, headers and libraries.
  add_custom_command(
    OUTPUT ${output}
    BYPRODUCTS ${header}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${folder}
    COMMAND mdlfrag::mdl-fragc ${inputs} ${options} --depfile ${depfile} -o ${output}
    DEPENDS mdlfrag::mdl-fragc mdlfrag_main mdlfrag_fragments mdlfrag_runtime ${ARG_OBJECTS} ${inputs}
    DEPFILE ${depfile}
    COMMENT "Building ${name} with mdl-fragc"
    COMMAND_EXPAND_LISTS VERBATIM)
endfunction()
