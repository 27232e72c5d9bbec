# Language level, warnings, output folders and the helpers that every folder's CMakeLists.txt uses.

option(MDLFRAG_TESTS "Build the tests, and the examples and benchmarks that they run" ${PROJECT_IS_TOP_LEVEL})
option(MDLFRAG_EXAMPLES "Build the examples and benchmarks even without the tests" OFF)
option(MDLFRAG_SHARED "Let libraries be shared objects, for which the runtime is compiled a second time" ON)
option(MDLFRAG_EDITORS "Build the language server, and install the files for editors" ${PROJECT_IS_TOP_LEVEL})
option(MDLFRAG_WERROR "Treat warnings as errors" OFF)
option(MDLFRAG_UNITY "Compile each target as one translation unit" ON)
set(MDLFRAG_SANITIZE "" CACHE STRING "Sanitizers for everything, programs included: address,undefined or thread")
option(MDLFRAG_SANITIZE_COMPILER "With MDLFRAG_SANITIZE, instrument the compiler's own code too" ON)

get_property(has_configurations GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
if(has_configurations)
  message(FATAL_ERROR "mdl-frag cannot be built with ${CMAKE_GENERATOR}. Use Ninja or Unix Makefiles.")
endif()
if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
elseif(NOT CMAKE_BUILD_TYPE)
  string(APPEND CMAKE_CXX_FLAGS " ${CMAKE_CXX_FLAGS_RELEASE}") # The build type is the enclosing project's to choose.
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# mdl-fragc finds what programs need relative to itself, so the build folder is laid out like an installation.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_DEBUG_POSTFIX "")
# Not include itself: in /usr they would be system headers, and mdl-fragc could not see which of them a source includes.
set(MDLFRAG_INCLUDE_FOLDER include/mdl-frag)
set(MDLFRAG_MODULE_FOLDER share/mdl-frag/modules)
set(MDLFRAG_BINDINGS_FOLDER share/mdl-frag/bindings)
set(MDLFRAG_PYTHON_FOLDER ${PROJECT_BINARY_DIR}/python) # For the modules of the examples and benchmarks.
set(MDLFRAG_TEST_FOLDER ${PROJECT_BINARY_DIR}/tests) # For every program that only tests use.

set(MDLFRAG_WARNINGS -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  list(APPEND MDLFRAG_WARNINGS -Wno-restrict) # GCC 12 raises it wrongly for `"text" + std::string(...)`.
elseif(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # Later ones raise these wrongly for any temporary argument of a function that returns a reference, and for moving a variant.
  list(APPEND MDLFRAG_WARNINGS -Wno-dangling-reference -Wno-maybe-uninitialized)
endif()
if(MDLFRAG_WERROR)
  list(APPEND MDLFRAG_WARNINGS -Werror)
endif()
if(MDLFRAG_SANITIZE)
  set(MDLFRAG_SANITIZE_FLAGS -fsanitize=${MDLFRAG_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -g1)
endif()
add_compile_options(${MDLFRAG_WARNINGS})
string(JOIN $<SEMICOLON> compiler_targets mdlfrag_lang mdlfrag_compiler mdlfrag_bindings mdlfrag_checks mdlfrag_oracle mdl-fragc)
set(is_compiler $<IN_LIST:$<TARGET_PROPERTY:NAME>,${compiler_targets}>)
foreach(flag IN LISTS MDLFRAG_SANITIZE_FLAGS)
  add_compile_options($<$<OR:$<BOOL:${MDLFRAG_SANITIZE_COMPILER}>,$<NOT:${is_compiler}>>:${flag}>)
endforeach()
add_link_options(${MDLFRAG_SANITIZE_FLAGS})
include_directories(${PROJECT_SOURCE_DIR})

if(MDLFRAG_UNITY)
  set(CMAKE_UNITY_BUILD ON)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
endif()

# Compiles each folder as one unit, which is quicker and lets its files inline each other. A program links those it needs.
function(mdlfrag_join_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>) # It takes them for headers.
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    if(source MATCHES "^([a-z_]+)/")
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${CMAKE_MATCH_1})
    endif()
  endforeach()
endfunction()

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
