#include "bench/twins/peer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <span>
#include <stdexcept>

#include "support/resident_memory.hpp"

namespace twin {
namespace {

template <class Number>
Number take_number(std::map<std::string, std::string>& words, const std::string& name, Number number) {
  const auto word = words.extract(name);
  if (word.empty()) return number;
  const std::string& text = word.mapped();
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size() || !(number >= 0)) {
    throw std::invalid_argument(fmt::format("`{}` is no value for `{}`", text, name));
  }
  return number;
}

}  // namespace

Arguments::Arguments(int argc, char** argv) {
  for (const std::string word : std::span(argv + 1, argv + argc)) {
    const std::size_t sign = word.find('=');
    unread_[word.substr(0, sign)] = sign == std::string::npos ? "" : word.substr(sign + 1);
  }
}

std::int64_t Arguments::integer(const std::string& name, std::int64_t fallback) {
  return take_number(unread_, name, fallback);
}

double Arguments::real(const std::string& name, double fallback) { return take_number(unread_, name, fallback); }

std::string Arguments::text(const std::string& name) {
  const auto word = unread_.extract(name);
  return word.empty() ? "" : word.mapped();
}

std::string Arguments::choice(const std::string& name, const std::vector<std::string>& choices) {
  const auto word = unread_.extract(name);
  if (word.empty()) return choices.front();
  if (std::ranges::find(choices, word.mapped()) == choices.end()) {
    throw std::invalid_argument(fmt::format("`{}` must be one of {}", name, fmt::join(choices, ", ")));
  }
  return word.mapped();
}

void Arguments::finish() const {
  if (!unread_.empty()) throw std::invalid_argument(fmt::format("unknown parameter `{}`", unread_.begin()->first));
}

void print_answer(const Answer& answer, std::int64_t bytes) {
  fmt::print("{}seconds = {}\npeak_resident_bytes = {}\n", answer.lines, answer.seconds, bytes);
}

int status_of(const std::exception& error) {
  return dynamic_cast<const std::invalid_argument*>(&error) != nullptr ? 2 : 1;
}

int run_alone(int argc, char** argv, const std::function<Answer(Arguments&)>& solve) {
  try {
    Arguments arguments(argc, argv);
    const Answer answer = solve(arguments);
    print_answer(answer, frag::peak_resident_bytes());
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    return status_of(error);
  }
}

}  // namespace twin
