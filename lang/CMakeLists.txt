add_library(mdlfrag_lang STATIC diagnostics.cpp source.cpp)
target_link_libraries(mdlfrag_lang PUBLIC fmt::fmt)
