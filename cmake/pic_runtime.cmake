# libmdlfrag_pic.a: the runtime and the standard modules, for shared objects.
#
# It has objects of its own, so that executables pay nothing for it. Position-independent code finds a thread's variables
# through a call, and the registers that it saves for that stay saved when the linker takes the call out again. The
# names are hidden, so that each shared object keeps to its own copy.

# So do the templates in its code fragments. And it is never unloaded, since its threads and results may outlive its use.
set(MDLFRAG_PIC_LINK_FLAG -Wl,-Bsymbolic-functions,-z,nodelete)
if(MDLFRAG_SHARED)
  add_library(mdlfrag_pic STATIC)
  set_target_properties(mdlfrag_pic PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(mdlfrag_pic INTERFACE ${MDLFRAG_SYSTEM_LIBRARIES} -pthread dl rt ${MDLFRAG_PIC_LINK_FLAG})
endif()

# Adds the code of `target`, which must be complete and of the calling folder.
function(mdlfrag_add_to_pic target)
  if(NOT MDLFRAG_SHARED)
    return()
  endif()
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources EXCLUDE REGEX TARGET_OBJECTS)
  add_library(${target}_pic OBJECT ${sources})
  foreach(property COMPILE_DEFINITIONS COMPILE_OPTIONS INCLUDE_DIRECTORIES LINK_LIBRARIES UNITY_BUILD UNITY_BUILD_MODE)
    get_property(value TARGET ${target} PROPERTY ${property})
    set_property(TARGET ${target}_pic PROPERTY ${property} ${value})
  endforeach()
  set_target_properties(${target}_pic PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden
                                                 VISIBILITY_INLINES_HIDDEN ON EXPORT_COMPILE_COMMANDS OFF)
  target_compile_definitions(${target}_pic PRIVATE MDLFRAG_POSITION_INDEPENDENT)
  target_compile_options(${target}_pic PRIVATE -w -ffunction-sections -fdata-sections) # The first compilation warns.
  target_sources(mdlfrag_pic PRIVATE $<TARGET_OBJECTS:${target}_pic>)
endfunction()
