// Writes random programs as one .fa file.
#include <algorithm>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>

#include <fmt/os.h>

#include "compiler/tests/oracle/generator/generator.hpp"
#include "compiler/tests/oracle/generator/sized.hpp"

int main(int argc, char** argv) try {
  using namespace frag::oracle;
  std::vector<std::string> words(argv + 1, argv + argc);
  const Family family = std::erase(words, "recorded") > 0 ? Family::recorded : Family::any;
  const bool is_sized = !words.empty() && words[0] == "sized";
  std::span<const Form> forms = all_forms();
  if (is_sized && words.size() == 4) {
    const auto chosen = std::ranges::find(forms, words[3], &Form::name);
    if (chosen == forms.end()) throw std::invalid_argument("there is no form `" + words[3] + "`");
    forms = {chosen, 1};
  } else if (words.size() != 3) {
    std::fputs(
        "usage: oracle_generate [recorded] FIRST_SEED COUNT FILE\n       oracle_generate sized SEED FILE [FORM]\n",
        stderr);
    return 2;
  }
  const std::string text = is_sized ? generate_sized_programs(std::stoi(words[1]), forms)
                                    : generate_programs(std::stoi(words[0]), std::stoi(words[1]), family);
  fmt::output_file(words[2]).print("{}", text);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "oracle_generate: error: %s\n", error.what());
  return 1;
}
