cmake_minimum_required(VERSION 3.22)
project(mdlfrag VERSION 0.1.0 LANGUAGES C CXX)

include(cmake/settings.cmake)
include(cmake/dependencies.cmake)
include(cmake/programs.cmake)

add_subdirectory(harness)
add_subdirectory(lang)
add_subdirectory(runtime)
add_subdirectory(fragments)
add_subdirectory(compiler)
add_subdirectory(examples)
add_subdirectory(bench)
