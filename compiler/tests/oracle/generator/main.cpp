// oracle_generate FIRST_SEED COUNT FILE: writes random programs as one .fa file.
#include <cstdio>
#include <exception>
#include <string>

#include <fmt/os.h>

#include "compiler/tests/oracle/generator/generator.hpp"

int main(int argc, char** argv) try {
  if (argc != 4) {
    std::fputs("usage: oracle_generate FIRST_SEED COUNT FILE\n", stderr);
    return 2;
  }
  const std::string text = frag::oracle::generate_programs(std::stoi(argv[1]), std::stoi(argv[2]));
  fmt::output_file(argv[3]).print("{}", text);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "oracle_generate: error: %s\n", error.what());
  return 1;
}
