# The function that this tree, an installed copy and FetchContent all offer. docs/install.md is its manual.
cmake_policy(VERSION 3.22)

# mdl-fragc does the linking. So that its output is an ordinary target all the same, which can be named in add_test(),
# install() and target_link_libraries(), that target is "linked" in a language whose linker copies.
set(CMAKE_MDLFRAG_LINK_EXECUTABLE "<CMAKE_COMMAND> -E copy <OBJECTS> <TARGET>" CACHE INTERNAL "")
foreach(kind STATIC_LIBRARY SHARED_LIBRARY SHARED_MODULE)
  set(CMAKE_MDLFRAG_CREATE_${kind} "${CMAKE_MDLFRAG_LINK_EXECUTABLE}" CACHE INTERNAL "")
endforeach()

# The module NAME.f90 of a library, and the one that it uses, as the target NAME_fortran.
function(_mdlfrag_add_fortran_module name source)
  if(NOT CMAKE_Fortran_COMPILER_LOADED)
    message(FATAL_ERROR "mdlfrag_add_program(${name} FORTRAN) needs Fortran among the project's LANGUAGES")
  endif()
  function(_mdlfrag_add_module target source)
    add_library(${target} STATIC ${source})
    set(modules ${CMAKE_CURRENT_BINARY_DIR}/${target}.modules)
    set_target_properties(${target} PROPERTIES Fortran_MODULE_DIRECTORY ${modules} Fortran_PREPROCESS OFF
                                               POSITION_INDEPENDENT_CODE ON)
    target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${modules}>)
  endfunction()
  if(NOT TARGET mdlfrag_fortran)
    get_property(common GLOBAL PROPERTY MDLFRAG_FORTRAN_SOURCE)
    _mdlfrag_add_module(mdlfrag_fortran ${common})
  endif()
  _mdlfrag_add_module(${name}_fortran ${source})
  target_link_libraries(${name}_fortran PUBLIC mdlfrag_fortran ${name})
endfunction()

# mdlfrag_add_program(NAME [LIBRARY [SHARED] [C] [FORTRAN] | PYTHON]
#                     SOURCES a.fa b.cpp ... [OBJECTS object_library ...] [OPTIONS flag ...])
#
# An executable target; or a library that gives its headers and the runtime to whoever links it; or a Python module.
# mdl-fragc gets the variable MDLFRAG_OPTIONS, and then OPTIONS.
function(mdlfrag_add_program name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "LIBRARY;SHARED;C;FORTRAN;PYTHON" "" "SOURCES;OBJECTS;OPTIONS")
  if(ARG_UNPARSED_ARGUMENTS OR NOT ARG_SOURCES OR (ARG_LIBRARY AND ARG_PYTHON)
     OR (NOT ARG_LIBRARY AND (ARG_SHARED OR ARG_C OR ARG_FORTRAN)))
    message(FATAL_ERROR "usage: mdlfrag_add_program(NAME [LIBRARY [SHARED] [C] [FORTRAN] | PYTHON] SOURCES ... "
                        "[OBJECTS ...] [OPTIONS ...])")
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
  set(beside)
  if(ARG_LIBRARY)
    list(APPEND options --library)
    list(APPEND beside ${folder}/${name}.hpp)
    if(ARG_SHARED)
      set(output ${folder}/lib${name}.so)
      add_library(${name} SHARED ${output})
      target_link_libraries(${name} INTERFACE $<BUILD_INTERFACE:mdlfrag_headers>)
    else()
      set(output ${folder}/lib${name}.a)
      add_library(${name} STATIC ${output})
      target_link_libraries(${name} INTERFACE mdlfrag::mdlfrag)
      if("${inputs};" MATCHES "\\.[fF]([0-9][0-9]|or)?;")
        target_link_libraries(${name} INTERFACE gfortran)
      endif()
    endif()
    target_include_directories(${name} SYSTEM INTERFACE $<BUILD_INTERFACE:${folder}>)
    if(ARG_C)
      list(APPEND options --c)
      list(APPEND beside ${folder}/${name}.h)
    endif()
    if(ARG_FORTRAN)
      list(APPEND options --fortran)
      list(APPEND beside ${folder}/${name}.f90)
    endif()
  elseif(ARG_PYTHON)
    set(output ${folder}/${name}.so)
    list(APPEND options --python)
    list(APPEND beside ${folder}/${name}.pyi)
    add_library(${name} MODULE ${output})
    set_target_properties(${name} PROPERTIES PREFIX "" SUFFIX .so)
    add_custom_command(TARGET ${name} POST_BUILD COMMAND ${CMAKE_COMMAND} -E copy ${beside} $<TARGET_FILE_DIR:${name}> VERBATIM)
  else()
    set(output ${folder}/${name})
    add_executable(${name} ${output})
  endif()
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE MDLFRAG)
  set_source_files_properties(${output} PROPERTIES EXTERNAL_OBJECT ON GENERATED ON)

  get_property(archives GLOBAL PROPERTY MDLFRAG_ARCHIVES)
  set(depfile ${folder}/${name}.d) # Included files, modules, headers and libraries.
  add_custom_command(
    OUTPUT ${output}
    BYPRODUCTS ${beside}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${folder}
    COMMAND mdlfrag::mdl-fragc ${inputs} ${options} --depfile ${depfile} -o ${output}
    DEPENDS mdlfrag::mdl-fragc ${archives} ${ARG_OBJECTS} ${inputs}
    DEPFILE ${depfile}
    COMMENT "Building ${name} with mdl-fragc"
    COMMAND_EXPAND_LISTS VERBATIM)
  if(ARG_FORTRAN)
    _mdlfrag_add_fortran_module(${name} ${folder}/${name}.f90)
  endif()
endfunction()
