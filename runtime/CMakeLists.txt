# The library that every compiled program links, and its `main`.

add_library(
  mdlfrag_runtime STATIC
  memory/buffer_pool.cpp
  memory/heap.cpp
  memory/pages.cpp
  values/arithmetic.cpp
  values/blocks.cpp
  values/failure.cpp
  values/text.cpp
  values/value.cpp
  values/wire.cpp)
target_include_directories(mdlfrag_runtime PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(mdlfrag_runtime PRIVATE MPI::MPI_C TBB::tbb fmt::fmt Threads::Threads)

# The scheduler: target_sources(mdlfrag_runtime PRIVATE core/...).
include(core/sources.cmake OPTIONAL)
