add_library(mdlfrag_tune STATIC curve.cpp json_files.cpp results.cpp)
target_compile_options(mdlfrag_tune PRIVATE -O0) # json.hpp is slow to optimise, and the trials take the time.
target_link_libraries(mdlfrag_tune PRIVATE mdlfrag_support fmt::fmt nlohmann_json::nlohmann_json)
