# Sets `variable` to the text of files under web/, and configures again when one of them changes.
function(mdlfrag_read_web_files variable)
  set(whole "")
  foreach(name IN LISTS ARGN)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS web/${name})
    file(READ web/${name} text)
    string(APPEND whole "${text}")
  endforeach()
  set(${variable} "${whole}" PARENT_SCOPE)
endfunction()

mdlfrag_read_web_files(page page.html)
mdlfrag_read_web_files(style style.css)
mdlfrag_read_web_files(trace_script elements.js numbers.js
  trace/events.js trace/lanes.js trace/marks.js trace/memory.js trace/timeline.js trace/panels.js trace/source.js
  trace/main.js)
mdlfrag_read_web_files(tuning_script elements.js numbers.js
  tuning/points.js tuning/curve.js tuning/heat_map.js tuning/main.js)
configure_file(page/assets.hpp.in generated/report_assets.hpp @ONLY)

add_library(mdlfrag_report STATIC
  analysis/analysis.cpp analysis/critical_path.cpp analysis/cuts.cpp analysis/diagnose.cpp
  analysis/recording.cpp analysis/routing.cpp analysis/time_loops.cpp
  input/event_reader.cpp input/json_file.cpp input/read_trace.cpp
  page/packed_events.cpp page/page.cpp
  checkpoints.cpp report.cpp analysis/summary.cpp
  $<TARGET_OBJECTS:mdlfrag_checkpoint_folder> $<TARGET_OBJECTS:mdlfrag_checksum>)
target_include_directories(mdlfrag_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_link_libraries(mdlfrag_report PRIVATE mdlfrag_tune mdlfrag_words mdlfrag_support fmt::fmt nlohmann_json::nlohmann_json)

if(MDLFRAG_TESTS)
  mdlfrag_add_test_program(test-planted SOURCES tests/planted.fa tests/planted.cpp OPTIONS -O0 -Wno-never-read)
  mdlfrag_add_test(report_test
    SOURCES tests/bad_input_test.cpp tests/browser.cpp tests/diagnosis_test.cpp tests/page_test.cpp
            tests/planted_test.cpp tests/recording_test.cpp tests/summary_test.cpp tests/trace_text.cpp
    LIBRARIES mdlfrag_report mdlfrag_support mdlfrag_harness fmt::fmt)
  add_dependencies(report_test test-planted)
  target_compile_definitions(report_test PRIVATE
    CHROMIUM="$<IF:$<BOOL:${MDLFRAG_CHROMIUM}>,${MDLFRAG_CHROMIUM},chromium>"
    PLANTED_PROGRAM="${MDLFRAG_TEST_FOLDER}/test-planted"
    REPORT_TESTS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/tests")
endif()
