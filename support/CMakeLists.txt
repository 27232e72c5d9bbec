# What the runtime and mdl-frag share.
add_library(mdlfrag_support OBJECT output_file.cpp)
