# What hosts in other languages need beside <frag/library.h>.
if(MDLFRAG_PYTHON_MODULES)
  add_library(mdlfrag_python STATIC python/block.cpp python/native.cpp)
  set_target_properties(mdlfrag_python PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
  target_include_directories(mdlfrag_python PRIVATE ${PROJECT_SOURCE_DIR}/runtime/include)
  target_include_directories(mdlfrag_python SYSTEM PRIVATE ${Python3_INCLUDE_DIRS})
  string(MAKE_C_IDENTIFIER _mdlfrag_${PROJECT_VERSION} support_name)
  target_compile_definitions(mdlfrag_python PRIVATE MDLFRAG_SUPPORT_NAME="${support_name}")
endif()
