add_library(mdlfrag_report STATIC report.cpp)
target_link_libraries(mdl-frag PRIVATE mdlfrag_report)
