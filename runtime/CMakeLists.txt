# The library that every compiled program links, and its `main`.

add_library(
  mdlfrag_runtime STATIC
  debug/debugger.cpp
  debug/pattern.cpp
  debug/races.cpp
  debug/replay.cpp
  debug/showing.cpp
  library/call.cpp
  library/call_options.cpp
  library/interface.cpp
  library/ports.cpp
  library/session.cpp
  library/status.cpp
  machine/facts.cpp
  machine/launcher.cpp
  machine/nested_threads.cpp
  machine/openmp_binding.cpp
  machine/placement.cpp
  machine/seat.cpp
  machine/stack_thread.cpp
  machine/thread_pool.cpp
  medley/foreign/client.cpp
  medley/foreign/server.cpp
  medley/foreign/socket.cpp
  medley/instances/allocations.cpp
  medley/instances/calls.cpp
  medley/instances/collective.cpp
  medley/instances/fiber.cpp
  medley/instances/grid.cpp
  medley/instances/home.cpp
  medley/instances/instance.cpp
  medley/instances/interaction.cpp
  medley/instances/matching.cpp
  medley/instances/outside.cpp
  medley/instances/request.cpp
  medley/instances/role.cpp
  medley/pack/content.cpp
  medley/pack/conversion.cpp
  medley/pack/copy_plan.cpp
  medley/pack/footprint.cpp
  medley/pack/operands.cpp
  medley/pack/routine.cpp
  memory/buffer_pool.cpp
  memory/heap.cpp
  memory/pages.cpp
  memory/shortage.cpp
  trace/events.cpp
  trace/recorder.cpp
  trace/replay_log.cpp
  trace/tracer.cpp
  transport/framing.cpp
  transport/hosts_mpi.cpp
  transport/in_process.cpp
  transport/mpi.cpp
  transport/mpi_collectives.cpp
  transport/mpi_heads.cpp
  transport/mpi_shared_memory.cpp
  transport/own_mpi.cpp
  transport/ring.cpp
  values/arithmetic.cpp
  values/blocks.cpp
  values/conversion.cpp
  values/failure.cpp
  values/image.cpp
  values/impure_turn.cpp
  values/lists.cpp
  values/numpy.cpp
  values/objects.cpp
  values/range.cpp
  values/text.cpp
  values/total.cpp
  values/value.cpp
  values/wire.cpp
  $<TARGET_OBJECTS:mdlfrag_runtime_program>
  $<TARGET_OBJECTS:mdlfrag_checkpoint_folder>
  $<TARGET_OBJECTS:mdlfrag_checksum>
  $<TARGET_OBJECTS:mdlfrag_support>
  $<TARGET_OBJECTS:mdlfrag_topology>)
target_include_directories(mdlfrag_runtime PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(mdlfrag_runtime PRIVATE MPI::MPI_CXX TBB::tbb fmt::fmt hwloc::hwloc Boost::context
                                              nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS} rt)
target_compile_definitions(mdlfrag_runtime PRIVATE MDLFRAG_VERSION="${PROJECT_VERSION}")

# A program's start and end run once, and every program's link copies their templates.
add_library(
  mdlfrag_runtime_program OBJECT
  parameters/arguments.cpp
  parameter_files/parameter_file.cpp
  program/common_files.cpp
  program/console.cpp
  program/help.cpp
  formats/capture_file.cpp
  formats/description.cpp
  formats/series_row.cpp
  formats/stats.cpp
  formats/trace_file.cpp
  formats/tuning_file.cpp
  program/launch.cpp
  program/one_job.cpp
  program/options.cpp
  program/resumption.cpp
  program/sockets.cpp
  program/trace_output.cpp
  program/tuned.cpp
  program/worker_plan.cpp)
target_include_directories(mdlfrag_runtime_program PRIVATE include)
target_include_directories(mdlfrag_runtime_program SYSTEM PRIVATE ${MDLFRAG_TOML_FOLDER})
target_link_libraries(mdlfrag_runtime_program PRIVATE fmt::fmt CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_options(mdlfrag_runtime_program PRIVATE -O1)
mdlfrag_join_by_folder(mdlfrag_runtime_program)

# Reading two fresh fields as one vector stalls until every earlier store is done, also one to another core's inbox.
target_compile_options(mdlfrag_runtime PRIVATE -fno-tree-slp-vectorize)
mdlfrag_join_by_folder(mdlfrag_runtime)

# The folders of a fragment's path are one unit, so that they inline each other.
function(add_unit name)
  list(TRANSFORM ARGN APPEND /*.cpp)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  target_sources(mdlfrag_runtime PRIVATE ${sources})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${name})
endfunction()
add_unit(core messages regions limits dataflow schedule)
add_unit(records records)
add_unit(checkpoints checkpoints)
add_unit(services output balance shared inspect run)

mdlfrag_add_to_pic(mdlfrag_runtime)
mdlfrag_add_to_pic(mdlfrag_runtime_program)

add_library(mdlfrag_main STATIC program/main.cpp program/signal_stack.cpp program/signals.cpp)
target_link_libraries(mdlfrag_main PUBLIC mdlfrag_runtime PRIVATE fmt::fmt)
target_compile_options(mdlfrag_main PRIVATE -O1)
set_target_properties(mdlfrag_main PROPERTIES UNITY_BUILD OFF) # A program may bring its own `main`.

if(MDLFRAG_TESTS)
  add_subdirectory(tests)
endif()
