add_library(mdlfrag_fragments STATIC elements.cpp luna/df.cpp luna/objects.cpp npy/file.cpp npy/fragments.cpp
                                     npy/header.cpp)
target_include_directories(mdlfrag_fragments PUBLIC include)
target_link_libraries(mdlfrag_fragments PUBLIC mdlfrag_runtime)

if(MDLFRAG_TESTS)
  add_subdirectory(tests)
endif()
