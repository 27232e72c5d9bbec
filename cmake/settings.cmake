# Language level, warnings, output folders and the helpers that every folder's CMakeLists.txt uses.

option(MDLFRAG_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(MDLFRAG_WERROR "Treat warnings as errors" OFF)
set(MDLFRAG_SANITIZE "" CACHE STRING "Sanitizers for everything, programs included: address,undefined or thread")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(MDLFRAG_TEST_FOLDER ${PROJECT_BINARY_DIR}/tests) # For every program that only tests use.

set(MDLFRAG_WARNINGS -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  list(APPEND MDLFRAG_WARNINGS -Wno-restrict) # GCC 12 raises it wrongly for `"text" + std::string(...)`.
endif()
if(MDLFRAG_WERROR)
  list(APPEND MDLFRAG_WARNINGS -Werror)
endif()
if(MDLFRAG_SANITIZE)
  set(MDLFRAG_SANITIZE_FLAGS -fsanitize=${MDLFRAG_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -g)
endif()
add_compile_options(${MDLFRAG_WARNINGS} ${MDLFRAG_SANITIZE_FLAGS})
add_link_options(${MDLFRAG_SANITIZE_FLAGS})
include_directories(${PROJECT_SOURCE_DIR})

if(MDLFRAG_TESTS)
  enable_testing()
  include(GoogleTest)
  file(MAKE_DIRECTORY ${MDLFRAG_TEST_FOLDER})
endif()

# mdlfrag_add_test(NAME SOURCES ... LIBRARIES ...): a GoogleTest program whose cases are CTest tests.
function(mdlfrag_add_test name)
  if(NOT MDLFRAG_TESTS)
    return()
  endif()
  cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${name} ${ARG_SOURCES})
  target_compile_options(${name} PRIVATE -O0) # Optimising GoogleTest's macros triples the build time.
  target_link_libraries(${name} PRIVATE ${ARG_LIBRARIES} GTest::gmock GTest::gtest_main)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${MDLFRAG_TEST_FOLDER})
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300)
endfunction()
