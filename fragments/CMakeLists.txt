add_library(mdlfrag_fragments STATIC elements.cpp luna/df.cpp luna/objects.cpp npy/file.cpp npy/fragments.cpp
                                     npy/header.cpp)
set_target_properties(mdlfrag_fragments PROPERTIES UNITY_BUILD OFF) # A program links only what it needs.
target_include_directories(mdlfrag_fragments PUBLIC include)
target_link_libraries(mdlfrag_fragments PUBLIC mdlfrag_runtime)

if(MDLFRAG_TESTS)
  add_subdirectory(tests)
endif()
