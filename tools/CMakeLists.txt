# mdl-frag. It knows programs only by their command lines and JSON files.

add_executable(mdl-frag main.cpp)
target_compile_definitions(mdl-frag PRIVATE MDLFRAG_VERSION="${PROJECT_VERSION}")
target_compile_options(mdl-frag PRIVATE -O0) # CLI11 is slow to optimise, and runs once.
target_link_libraries(mdl-frag PRIVATE mdlfrag_run mdlfrag_tune mdlfrag_support fmt::fmt CLI11::CLI11)

foreach(folder IN ITEMS run tune report)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()
