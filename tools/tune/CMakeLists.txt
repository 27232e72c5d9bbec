add_library(
  mdlfrag_tune STATIC
  axis.cpp
  curve.cpp
  executable.cpp
  experiment.cpp
  json_files.cpp
  process.cpp
  record.cpp
  results.cpp
  scale.cpp
  search.cpp
  standings.cpp
  subject.cpp
  sweep.cpp
  tune.cpp
  tuned_layout.cpp)
target_compile_options(mdlfrag_tune PRIVATE -O0) # json.hpp is slow to optimise, and the trials take the time.
target_link_libraries(mdlfrag_tune PRIVATE mdlfrag_run mdlfrag_words mdlfrag_support fmt::fmt nlohmann_json::nlohmann_json)
