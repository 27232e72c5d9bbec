// Ways to write an array through a sub.
#include <algorithm>
#include <array>

#include "compiler/tests/oracle/generator/author.hpp"

namespace frag::oracle {

/// A sub's parameters, a call's arguments for them, and what its body may use.
struct Author::Interface {
  Interface(std::string sub_name, const Scope& caller)
      : name(std::move(sub_name)), inside{.runs = caller.runs, .depth = caller.depth} {}

  /// Returns the parameter for an integer argument.
  Term add_integer(const std::string& parameter, const Term& argument) {
    add("int", parameter, argument.text);
    return inside.terms.emplace_back(Term{parameter, argument.low, argument.high});
  }

  void add(std::string_view type, const std::string& parameter, const std::string& argument) {
    declarations.push_back(fmt::format("{} {}", type, parameter));
    parameters.push_back(parameter);
    arguments.push_back(argument);
  }

  [[nodiscard]] std::string call() const { return fmt::format("{}({})", name, fmt::join(arguments, ", ")); }

  /// A call from inside the sub, which passes each parameter on unless `changes` has another argument for it.
  [[nodiscard]] std::string recursive_call(const std::map<std::string, std::string>& changes) const {
    std::vector<std::string> passed;
    for (const std::string& parameter : parameters) {
      passed.push_back(changes.contains(parameter) ? changes.at(parameter) : parameter);
    }
    return fmt::format("{}({})", name, fmt::join(passed, ", "));
  }

  std::string name;
  Scope inside;
  std::vector<std::string> declarations;
  std::vector<std::string> parameters;
  std::vector<std::string> arguments;
};

/// Passes some of the array's leading indices as the prefix of a name, and its other fixed ones as integers. Returns
/// the array as the sub sees it.
Array Author::pass(Interface& interface, const Array& array) {
  const std::vector<int> open = array.open_positions();
  const Int longest = open.empty() ? std::ssize(array.indices) : open.front();
  const auto prefix_end = array.indices.begin() + (chance(70) ? longest : between(0, longest));
  Array inside{identifier("y"), {prefix_end, array.indices.end()}, array.shape};
  interface.add("name", inside.name, Array{array.name, {array.indices.begin(), prefix_end}}.text());
  for (Term& index : inside.indices) {
    if (!index.is_range()) index = interface.add_integer(identifier("a"), index);
  }
  return inside;
}

void Author::add_sub(const Interface& interface, const std::string& body) {
  subs_ += fmt::format("sub {}({}) {}\n", interface.name, fmt::join(interface.declarations, ", "), body);
}

void Author::define_by_sub(const Scope& scope, const Array& target) {
  Interface sub(identifier(fmt::format("p{}_", seed_)), scope);
  if (chance(60)) sub.add_integer(identifier("a"), chance(15) ? data_term(scope, 4) : some_term(scope));
  const Array other = some_array(scope, {});
  const Array newest = scope.arrays.empty() ? other : scope.arrays.back();
  if (chance(60)) sub.inside.arrays.push_back(pass(sub, other));
  const std::vector<int> open = newest.open_positions();
  const bool one_part = !open.empty() && chance(30);
  const Term whole = one_part ? newest.indices[open.front()] : Term{};
  sub.inside.arrays.push_back(
      pass(sub, one_part ? newest.at(open.front(), fit(scope, wild_index(scope, whole), whole)) : newest));
  const std::size_t output_position = sub.arguments.size();
  const Array output = pass(sub, target);
  add_sub(sub, block(sub.inside, [&](Scope& inner) { define(inner, output); }));
  emit(scope, "{}{};", sub.call(), locator(scope));

  if (chance(35)) {  // A second call of the same sub, with another name for its output.
    Array copy =
        declare(scope, {target.indices.end() - std::ssize(output.indices), target.indices.end()}, target.shape);
    sub.arguments[output_position] =
        Array{copy.name, {copy.indices.begin(), copy.indices.end() - std::ssize(output.indices)}}.text();
    emit(scope, "{};", sub.call());
    report(scope, copy);
  }
}

void Author::update_by_sub(const Scope& scope, const Update& update) {
  Interface sub(identifier(fmt::format("p{}_", seed_)), scope);
  Update inside = update;
  inside.target = pass(sub, update.target);
  for (Array& source : inside.sources) {
    if (source.shape == Shape::number && chance(30))
      sub.add_integer(identifier("a"), {neighbour(scope, update, source).text() + " % 5", 0, 4});
    source = pass(sub, source);
  }
  if (update.lists) inside.lists = pass(sub, *update.lists);
  for (Term& column : inside.columns) column = sub.add_integer(identifier("a"), column);
  if (update.alarm.high > 0) inside.alarm = sub.add_integer(identifier("a"), update.alarm);
  if (update.alarm.high > 0 && chance(20))  // The call itself fails.
    sub.add("int", identifier("a"), fmt::format("1 / (1 - {})", update.alarm.text));
  inside.time = sub.add_integer(identifier("a"), update.time);
  add_sub(sub, block(sub.inside, [&](Scope& inner) { add_update(inner, inside); }));
  emit(scope, "{};", sub.call());
}

/// The second call has another integer, and may read the result of the first.
void Author::call_twice(const Scope& scope, const std::function<void(Scope&, const Array& result)>& fill) {
  Interface sub(identifier(fmt::format("p{}_", seed_)), scope);
  sub.add_integer("turn", range(0, 1));
  sub.add("name", "input", "");
  sub.add("name", "result", "");
  sub.inside.arrays.push_back({"input"});
  sub.inside.runs *= 2;
  add_sub(sub, block(sub.inside, [&](Scope& inner) { fill(inner, {"result"}); }));

  const std::array cells{declare_cell(scope), declare_cell(scope), declare_cell(scope)};
  define(scope, cells[0]);
  emit(scope, "{}(0, {}, {});", sub.name, cells[0].text(), cells[1].text());
  emit(scope, "{}(1, {}, {});", sub.name, cells[between(0, 1)].text(), cells[2].text());
  for (const Array& cell : cells) report(scope, cell);
}

/// A sub that halves the range of the index until one value is left.
void Author::define_by_bisection(const Scope& scope, const Array& target, int position) {
  const Term whole = target.indices[position];
  Interface sub(identifier(fmt::format("p{}_", seed_)), scope);
  sub.inside.arrays.push_back(pass(sub, some_array(scope, {})));
  const Array output = pass(sub, target);
  const int inner_position = position - static_cast<int>(target.indices.size() - output.indices.size());
  sub.add("int", "last", known(scope, whole.high).text);
  const Term first = sub.add_integer("first", {known(scope, whole.low).text, whole.low, whole.high});
  sub.inside.runs *= whole.size();
  add_sub(sub, block(sub.inside, [&](Scope& top) {
            const std::string leaf = block(top, [&](Scope& inner) { define(inner, output.at(inner_position, first)); });
            const std::string halves = block(top, [&](Scope& inner) {
              emit(inner, "{};", sub.recursive_call({{"last", "(first + last) >> 1"}}));
              emit(inner, "{};", sub.recursive_call({{"first", "((first + last) >> 1) + 1"}}));
            });
            emit(top, "if first == last {} else {}", leaf, halves);
          }));
  emit(scope, "{};", sub.call());
}

/// A sub that calls itself twice, as for Fibonacci's numbers, with names of its own for the inputs and results.
void Author::define_by_recursion(const Scope& scope, const Array& target) {
  Interface sub(identifier(fmt::format("p{}_", seed_)), scope);
  const Array outer_input = some_cell(scope, some_array(scope, {}));
  const Array input{"input", {}, outer_input.shape};
  sub.add("name", input.name, outer_input.text());
  sub.inside.arrays.push_back(input);
  const Array output = pass(sub, target);
  const Term levels = chance(30) ? data_term(scope, 4) : known(scope, between(1, 3));
  sub.add_integer("level", {levels.text, -1, levels.high});
  sub.inside.runs *= 9;

  const Filler recurse = [&](Scope& inner) {
    const Array changed = declare_cell(inner, input.shape);
    define(inner, changed);
    for (const auto& [level, argument] : {std::pair("level - 1", changed), std::pair("level - 2", input)}) {
      const Array result = declare(inner, output.indices, output.shape);
      const Array prefix{result.name, {result.indices.begin(), result.indices.end() - std::ssize(output.indices)}};
      emit(inner, "{};",
           sub.recursive_call({{"level", level}, {input.name, argument.text()}, {output.name, prefix.text()}}));
      inner.arrays.push_back(result);
    }
    define(inner, output);
  };
  add_sub(sub, block(sub.inside, [&](Scope& top) {
            const std::string leaf = block(top, [&](Scope& inner) { define(inner, output); });
            emit(top, "if level <= 0 {} else {}", leaf, block(top, recurse));
          }));
  emit(scope, "{};", sub.call());
}

/// A sub that passes itself a name with one more index at each level.
void Author::define_by_growing_name(const Scope& scope, const Array& target) {
  const std::string sub = identifier(fmt::format("p{}_", seed_));
  subs_ += fmt::format(R"(sub {0}(int level, name path, name result) {{
  if level == 0 {{ result = path; }} else {{
    mix(level, path, 0, 0, path[level]);
    {0}(level - 1, path[level], result);
  }}
}}
)",
                       sub);
  const std::string start = read(scope, Shape::number);
  const std::string levels = known(scope, between(0, 4)).text;
  emit(scope, "{{ df trail; trail = {}; {}({}, trail, {}); }}", start, sub, levels, target.text());
}

}  // namespace frag::oracle
