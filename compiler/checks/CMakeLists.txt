add_library(mdlfrag_checks STATIC
  checks.cpp conditions.cpp cycles.cpp elements.cpp judge.cpp known_values.cpp matching.cpp needless.cpp sets.cpp
  single_writes.cpp terms.cpp unfolding.cpp waits.cpp wording.cpp)
target_link_libraries(mdlfrag_checks PUBLIC mdlfrag_compiler PRIVATE fmt::fmt ${MDLFRAG_LIBISL})

mdlfrag_add_test(checks_test
  SOURCES tests/file_test.cpp tests/property_test.cpp tests/single_writes_test.cpp ../costs/tests/costs_test.cpp
  LIBRARIES mdlfrag_checks mdlfrag_file_tests mdlfrag_oracle)
