#include <CLI/CLI.hpp>

int main(int argc, char** argv) {
  CLI::App app("Starts, tunes and explains programs that mdl-fragc has built.", "mdl-frag");
  app.set_version_flag("--version", "mdl-frag " MDLFRAG_VERSION);
  CLI11_PARSE(app, argc, argv);
}
