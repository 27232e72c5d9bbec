// mdl-frag-lsp: the language server for .fa and .mdl files. docs/editors.md is its manual.
#include <cstdio>
#include <exception>
#include <string_view>

#include <fmt/format.h>

#include "compiler/server/server.hpp"
#include "configuration.hpp"

int main(int argc, char** argv) {
  constexpr std::string_view kUsage =
      "usage: mdl-frag-lsp [--stdio | --version | --help]\n"
      "The language server for .fa and .mdl files. An editor starts it, and talks to it on standard input and "
      "output.\n";
  const std::string_view option = argc == 2 ? argv[1] : "";
  try {
    if (argc == 1 || option == "--stdio") return frag::server::serve();
    if (option == "--version") {
      fmt::print("mdl-frag-lsp {}\n", frag::driver::configuration::kVersion);
      return 0;
    }
    const bool asks_for_help = option == "--help" || option == "-h";
    fmt::print(asks_for_help ? stdout : stderr, "{}", kUsage);
    return asks_for_help ? 0 : 2;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "mdl-frag-lsp: error: %s\n", error.what());
    return 1;
  }
}
