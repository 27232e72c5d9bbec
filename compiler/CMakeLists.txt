# A folder uses only those before it: graph, lower, time_loops, passes, checks, emit, bindings, views, costs, driver, server.
add_library(mdlfrag_compiler STATIC
  graph/assignments.cpp graph/components.cpp graph/expression.cpp graph/expression_text.cpp graph/patterns.cpp
  graph/index_uses.cpp graph/solver.cpp graph/verify.cpp
  lower/builder.cpp lower/lower.cpp lower/reduction.cpp
  time_loops/cycles.cpp time_loops/growth.cpp time_loops/inlining.cpp time_loops/outside_reads.cpp
  time_loops/regularity.cpp
  passes/align_loops.cpp passes/choose_arcs.cpp passes/classify_inputs.cpp passes/classify_loops.cpp passes/demands.cpp
  passes/distances.cpp passes/exit_reads.cpp passes/find_carried.cpp passes/find_effects.cpp passes/find_ensembles.cpp
  passes/find_cuts.cpp
  passes/find_grids.cpp passes/find_recursion.cpp passes/find_roles.cpp passes/find_verdicts.cpp passes/flow_graph.cpp
  passes/hoist_sizes.cpp passes/hoister.cpp passes/join_lists.cpp passes/levels.cpp passes/list_families.cpp
  passes/loop_tail_calls.cpp passes/pipeline.cpp passes/place.cpp passes/place_beside_loops.cpp passes/place_hints.cpp
  passes/plan_inspections.cpp passes/shorten_routes.cpp passes/sizes.cpp passes/tail_calls.cpp passes/waiting.cpp
  emit/control_program.cpp emit/debug_frame.cpp emit/expression_writer.cpp emit/inspection_code.cpp emit/library_tables.cpp
  emit/medley_tables.cpp emit/node_code.cpp emit/route_code.cpp emit/source_file.cpp emit/task_headers.cpp
  emit/checkpoint_tables.cpp emit/term_table.cpp
  views/dot.cpp views/dump.cpp views/explain.cpp views/json.cpp views/name_flow.cpp views/node_text.cpp
  views/outline.cpp
  costs/copies.cpp costs/flows.cpp costs/kept_steps.cpp costs/serial_loops.cpp
  $<TARGET_OBJECTS:mdlfrag_checksum>)
target_link_libraries(mdlfrag_compiler PUBLIC mdlfrag_lang PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
set_source_files_properties(emit/inspection_code.cpp emit/library_tables.cpp PROPERTIES COMPILE_DEFINITIONS MDLFRAG_VERSION="${PROJECT_VERSION}")

add_library(mdlfrag_bindings STATIC
  bindings/c.cpp bindings/common.cpp bindings/cpp.cpp bindings/fortran.cpp bindings/python.cpp)
target_compile_options(mdlfrag_bindings PRIVATE -O1) # It writes a few pages of text.
target_link_libraries(mdlfrag_bindings PUBLIC mdlfrag_compiler PRIVATE fmt::fmt nlohmann_json::nlohmann_json)

add_subdirectory(checks)
add_subdirectory(driver)
if(MDLFRAG_EDITORS)
  add_subdirectory(server)
endif()
if(MDLFRAG_TESTS)
  add_subdirectory(tests)
endif()
