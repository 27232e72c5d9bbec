#include "compiler/tests/oracle/generator/sized.hpp"

#include <algorithm>
#include <iterator>
#include <random>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace frag::oracle {
namespace {

/// The functions are in kernels.cpp for the runtime, and in reference.cpp for the evaluator.
constexpr std::string_view kSizedHead = R"(import mix(int, value, value, value, name);
import fill(int, int, value, value, name);
import stir(int, value -> name, value);
import gather(int, value[], name);
import blend(int, int, value, value[], name);
import deal(int, int, value, name[]);
import choose(int, int, int, value, name);
import count_up(int, int, int, int, int, name);
param int steps = 12;     // A multiple of 4.
param int doublings = 3;  // Of 1, that stay within the steps.
param int words = 64;     // Of a block.
param int nx = 4;
param int ny = 6;
param int m = nx * ny;
param int bits = 4;
param int p = 1 << bits;
param int cx = 3;
param int cy = 2;
param int cz = 4;
)";

struct Cells {
  std::string_view loops;
  std::string_view counters;
  std::string_view indices;
  std::string_view number;  ///< Of a cell, from 0.
  std::string_view count;
  std::string_view first;
};

constexpr Cells kCellsOfSpace[] = {
    {"for j = 0..m-1", "j", "[j]", "j", "m", "[0]"},
    {"for j = 0..p-1", "j", "[j]", "j", "p", "[0]"},
    {"for i = 0..nx-1 for j = 0..ny-1", "i, j", "[i][j]", "i * ny + j", "m", "[0][0]"},
    {"for i = 0..cx-1 for j = 0..cy-1 for k = 0..cz-1", "i, j, k", "[i][j][k]", "(i * cy + j) * cz + k", "cx * cy * cz",
     "[0][0][0]"},
};

std::string replaced(std::string text, std::string_view old, std::string_view with) {
  for (std::size_t at = 0; (at = text.find(old, at)) != std::string::npos; at += with.size())
    text.replace(at, old.size(), with);
  return text;
}

/// Each of the statements ends its line.
std::string braced(const std::string& statements) {
  return "{\n  " + replaced(statements.substr(0, statements.size() - 1), "\n", "\n  ") + "\n}";
}

class SizedAuthor {
 public:
  SizedAuthor(int seed, const Form& form)
      : name_(form.name), cells_(kCellsOfSpace[static_cast<int>(form.space)]), forms_{&form} {
    std::vector<int> key(name_.begin(), name_.end());
    key.push_back(seed);
    std::seed_seq sequence(key.begin(), key.end());
    random_.seed(sequence);
    const Form& other = all_forms()[random_() % all_forms().size()];
    if (seed % 2 == 0 && other.space == form.space) forms_.push_back(&other);
    for (const Form* chosen : forms_) program_.traits.emplace(chosen->name);
  }

  SizedProgram write() {
    const bool needs_steps = mentions("$x") || has_rate(Rate::each_epoch);
    const std::string body = !needs_steps && has("one_shot", 12) ? one_shot() : time_loop();
    if (has_rate(Rate::each_epoch)) program_.steady_steps = 4;
    const auto changes = [](const Form* form) {
      return form->rate == Rate::each_step ||
             (form->read.starts_with("$X") && form->read.find("$t") != std::string::npos);
    };
    if (std::ranges::any_of(forms_, changes)) program_.steady_steps = 1;
    program_.subs += fmt::format("sub {}() {}\n", name_, braced(body));
    return std::move(program_);
  }

 private:
  /// What the placeholders of the forms stand for in some place.
  struct View {
    std::string now;
    std::string step;
    std::string epoch_index;  ///< After a name that is fresh in each epoch,
    std::string step_index;   ///< or in each step.
  };

  /// By chance.
  bool has(const std::string& trait, unsigned percent) {
    const bool is_chosen = random_() % 100 < percent;
    if (is_chosen) program_.traits.insert(trait);
    return is_chosen;
  }
  [[nodiscard]] static bool mentions(const Form& form, std::string_view word) {
    return fmt::format("{}{}{}", form.read, form.tail, form.helpers).find(word) != std::string::npos;
  }
  [[nodiscard]] bool mentions(std::string_view word) const {
    return std::ranges::any_of(forms_, [&](const Form* form) { return mentions(*form, word); });
  }
  [[nodiscard]] bool has_rate(Rate rate) const { return std::ranges::count(forms_, rate, &Form::rate) > 0; }

  /// The forms' own names that have this rate.
  [[nodiscard]] std::vector<std::string> names(Rate rate, std::string_view index = "") const {
    std::vector<std::string> all;
    for (std::size_t k = 0; k < forms_.size(); ++k) {
      if (forms_[k]->rate != rate) continue;
      if (mentions(*forms_[k], "$A")) all.push_back(fmt::format("a{}{}", k, index));
      if (mentions(*forms_[k], "$B")) all.push_back(fmt::format("b{}{}", k, index));
    }
    return all;
  }
  [[nodiscard]] std::string declared(Rate rate) const {
    return names(rate).empty() ? "" : fmt::format("df {};\n", fmt::join(names(rate), ", "));
  }

  /// Fills in the placeholders, for the form with this position.
  std::string expand(std::string_view pattern, const View& view, std::size_t form = 0) {
    const Rate rate = forms_[form]->rate;
    const std::string index = rate == Rate::each_step    ? view.step_index
                              : rate == Rate::each_epoch ? view.epoch_index
                                                         : "";
    std::string text(pattern);
    for (std::size_t at = 0; (at = text.find("#(", at)) != std::string::npos;)
      text.replace(at, 1, fmt::format("{} + 100 * {} + 1000000 * ", ++salts_, view.step));
    text = replaced(replaced(text, "$A", fmt::format("a{}{}", form, index)), "$B", fmt::format("b{}{}", form, index));
    return replaced(replaced(replaced(text, "$X", view.now), "$x", "x"), "$t", view.step);
  }

  std::string helpers(Rate rate, const View& view) {
    std::string text;
    for (std::size_t k = 0; k < forms_.size(); ++k) {
      if (forms_[k]->rate == rate && !forms_[k]->helpers.empty()) text += expand(forms_[k]->helpers, view, k) + "\n";
    }
    return text;
  }

  /// Statements that write `target` from `source` and from what the form reads.
  std::string combine(const Form& form, const std::string& source, const std::string& target) {
    const std::string salt = fmt::format("#({})", cells_.number);
    const std::string read = fmt::format("{}{}", form.read, has("slice", 25) ? "{-8..-1}" : "");
    const auto with_one = [&](const std::string& argument) {
      return has("in_place", 40) ? fmt::format("stir({}, {} -> {}, {});\n", salt, source, target, argument)
                                 : fmt::format("fill({}, words, {}, {}, {});\n", salt, source, argument, target);
    };
    const auto with_set = [&](const std::string& member) {
      return fmt::format("blend({}, words, {}, {} {}, {});\n", salt, source, member, form.tail, target);
    };
    if (!form.tail.starts_with("for"))
      return with_one(form.tail.empty() ? read : fmt::format("{} {}", read, form.tail));
    if (has("reduction", 12))
      return braced(fmt::format("df most;\nmost = max({} {});\n{}", form.read, form.tail, with_one("most"))) + "\n";
    if (!form.tail.starts_with("for d =") || !has("inner_loop", 20)) return with_set(read);
    return braced(fmt::format("df part;\n{} mix({}, {}, d, 0, part[d]);\n{}", form.tail, salt, read,
                              with_set("part[d]"))) +
           "\n";
  }

  std::string cell(const View& view, const std::string& target) {
    const std::string own = fmt::format("$X{}", cells_.indices);
    if (forms_.size() == 1) return expand(combine(*forms_[0], own, target), view);
    const std::string first = expand(combine(*forms_[0], own, "half"), view, 0);
    return "df half;\n" + first + expand(combine(*forms_[1], "half", target), view, 1);
  }

  /// Defines a sub that sees what `view` does, and returns a call of it. `write` gives its body for the view inside,
  /// where `result` stands for `target`.
  template <class Write>
  std::string through_sub(std::string_view kind, const View& view, std::string counters, const std::string& target,
                          bool passes_step_names, const Write& write) {
    std::vector<std::string> parameters = {"now", "result"};
    std::vector<std::string> arguments = {view.now, target};
    const auto pass = [&](Rate rate, std::string_view index) {
      std::ranges::copy(names(rate), std::back_inserter(parameters));
      std::ranges::copy(names(rate, index), std::back_inserter(arguments));
    };
    pass(Rate::once, "");
    pass(Rate::each_epoch, view.epoch_index);
    if (passes_step_names) pass(Rate::each_step, view.step_index);
    if (std::ranges::any_of(forms_, [](const Form* form) { return form->read.starts_with("$x"); })) {
      parameters.emplace_back("x");
      arguments.emplace_back("x");
    }
    if (!counters.empty()) counters = ", " + counters;
    const std::string body = write(View{"now", "t"});
    program_.subs += fmt::format("sub {}_{}(int t{}, name {}) {}\n", name_, kind, replaced(counters, ", ", ", int "),
                                 fmt::join(parameters, ", name "), braced(body));
    return fmt::format("{}_{}({}{}, {});\n", name_, kind, view.step, counters, fmt::join(arguments, ", "));
  }

  /// Writes the array `next`.
  std::string step(const View& outer, const std::string& next) {
    const auto write = [&](const View& view, const std::string& array) {
      const std::string target = fmt::format("{}{}", array, cells_.indices);
      const std::string before =
          (outer.step_index.empty() ? declared(Rate::each_step) : "") + helpers(Rate::each_step, view);
      const std::string body = has("sub_of_cell", 20)
                                   ? through_sub("cell", view, std::string(cells_.counters), target, true,
                                                 [&](const View& inner) { return cell(inner, "result"); })
                                   : cell(view, target);
      const std::string branches =
          has("branches", 15) ? fmt::format("if j % 3 == 0 {0} else {0}", braced(body)) : braced(body);
      return fmt::format("{}{} {}\n", before, cells_.loops, branches);
    };
    if (!has("sub_of_step", 25)) return write(outer, next);
    return through_sub("step", outer, "", next, !outer.step_index.empty(),
                       [&](const View& inner) { return write(inner, "result"); });
  }

  std::string beginning(std::string_view array) {
    const View view{"", "0"};
    const std::string fill =
        fmt::format("{} fill(#({}), words, 0, 0, {}{});\n", cells_.loops, cells_.number, array, cells_.indices);
    return declared(Rate::once) + expand(fill, view) + helpers(Rate::once, view);
  }

  /// Prints a line that depends on every cell.
  std::string ending(std::string_view array) {
    return expand(fmt::format("df digest, total;\n{0} mix(#({1}), {2}{3}, 0, 0, digest[{1}]);\n"
                              "total = sum(digest[c] for c = 0..{4} - 1);\nprint(total);\n",
                              cells_.loops, cells_.number, array, cells_.indices, cells_.count),
                  {"", "0"});
  }

  std::string one_shot() {
    std::string text = "df x, y;\n" + beginning("x");
    text += step({"x", "0"}, "y");
    return text + ending("y");
  }

  /// Defines a sub that calls itself after each step, and returns its first call.
  std::string recursion(const std::string& body, const View& view) {
    std::vector<std::string> passed = {"x"};
    for (const Rate rate : {Rate::once, Rate::each_epoch, Rate::each_step}) {
      if (rate != Rate::each_step || !view.step_index.empty())
        std::ranges::copy(names(rate), std::back_inserter(passed));
    }
    const auto call = [&](std::string_view t) {
      return fmt::format("{}_from({}, {});\n", name_, t, fmt::join(passed, ", "));
    };
    program_.subs += fmt::format("sub {}_from(int t, name {}) if t < steps {}\n", name_, fmt::join(passed, ", name "),
                                 braced(body + call("t + 1")));
    return call("0");
  }

  /// The loop from `x[0]` to `x[steps]`. A `while` writes `count`.
  std::string loop(bool is_while) {
    View view{"x[t]", "t"};
    std::string text;
    if (has_rate(Rate::each_step) && has("names_outside", 50)) {
      view.step_index = "[t]";
      text += declared(Rate::each_step);
    }
    if (!is_while && has("nested_steps", has_rate(Rate::each_epoch) ? 60 : 10)) {
      const bool is_outside = has_rate(Rate::each_epoch) && has("names_outside", 40);
      if (is_outside) view.epoch_index = "[e]";
      std::string epoch = helpers(Rate::each_epoch, {"x[4 * e]", "(4 * e)", view.epoch_index});
      (is_outside ? text : epoch) += declared(Rate::each_epoch);
      epoch += fmt::format("for t = 4 * e..4 * e + 3 {}\n", braced(step(view, "x[t + 1]")));
      return fmt::format("{}for e = 0..steps / 4 - 1 {}\n", text, braced(epoch));
    }
    view.epoch_index = "[t / 4]";
    text += declared(Rate::each_epoch);
    std::string body = step(view, "x[t + 1]");
    if (has_rate(Rate::each_epoch)) body += fmt::format("if t % 4 == 0 {}\n", braced(helpers(Rate::each_epoch, view)));
    if (!is_while && has("tail_recursion", 15)) return text + recursion(body, view);
    if (!is_while) return fmt::format("{}for t = 0..steps-1 {}\n", text, braced(body));
    if (!has("test_of_data", 60)) return fmt::format("{}while t < steps, t = 0..out count {}\n", text, braced(body));
    body += expand(fmt::format("mix(#(0), x[t + 1]{}, 0, 0, go[t + 1]);\n", cells_.first), view);
    return fmt::format("{}df go;\ngo[0] = 0;\nwhile t < steps && go[t] >= 0, t = 0..out count {}\n", text,
                       braced(body));
  }

  std::string time_loop() {
    const bool is_while = has("while", 30);
    std::vector<std::string> passed = names(Rate::once);
    passed.emplace_back("x");
    if (is_while) passed.emplace_back("count");
    std::string text = fmt::format("df x{};\n", is_while ? ", count" : "") + beginning("x[0]");
    const std::string steps = loop(is_while);
    if (has("sub_of_loop", 20)) {
      program_.subs += fmt::format("sub {}_loop(name {}) {}\n", name_, fmt::join(passed, ", name "), braced(steps));
      text += fmt::format("{}_loop({});\n", name_, fmt::join(passed, ", "));
    } else {
      text += steps;
    }
    text += declared(Rate::afterwards) + helpers(Rate::afterwards, {"", "0"});
    return text + ending(is_while ? "x[count]" : "x[steps]");
  }

  std::string name_;
  const Cells& cells_;
  std::vector<const Form*> forms_;
  std::mt19937_64 random_;
  int salts_ = 0;
  SizedProgram program_;
};

}  // namespace

SizedProgram write_sized_program(int seed, const Form& form) { return SizedAuthor(seed, form).write(); }

std::string generate_sized_programs(int seed, std::span<const Form> forms) {
  std::string text =
      fmt::format("{}param int seed = {};\nparam string form = \"{}\";\n", kSizedHead, seed, forms.front().name);
  std::string choices;
  for (const Form& form : forms) {
    text += "\n" + write_sized_program(seed, form).subs;
    choices += fmt::format("if form == \"{0}\" {0}();\n", form.name);
  }
  return fmt::format("{}\nsub main() {}\n", text, braced(choices));
}

}  // namespace frag::oracle
