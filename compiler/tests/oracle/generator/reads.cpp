// Integers, indices and arguments: everything that reads.
#include <algorithm>
#include <iterator>

#include "compiler/tests/oracle/generator/author.hpp"

namespace frag::oracle {

/// A value that the author knows, though the compiler may not: a literal, a parameter or a data fragment.
Term Author::known(const Scope& scope, Int value) {
  if (value != 0 && counts_from_data_ && chance(30)) {
    Scope home = scope;
    while (home.draft->parent != nullptr && !home.draft->constants.contains(value) && chance(90)) {
      home.draft = home.draft->parent;
    }
    if (!home.draft->constants.contains(value)) {
      const std::string name = identifier("c");
      home.draft->names[name][0] = -1;
      home.draft->constants[value] = {name, value, value};
      emit(home, "{} = {};", name, value);
    }
    return home.draft->constants[value];
  }
  if (value >= 1 && value <= kLargestParameter && chance(40)) return {fmt::format("n{}", value), value, value};
  return literal(value);
}

Term Author::some_term(const Scope& scope) {
  if (scope.terms.empty()) return known(scope, between(-1, 4));
  return chance(50) ? scope.terms.back() : one_of(scope.terms);
}

/// From 0 to `count - 1`, and known only to the run.
Term Author::data_term(const Scope& scope, Int count) {
  if (!inexact_ || chance(60)) return {fmt::format("{} % {}", read(scope, Shape::number), count), 0, count - 1};
  const std::string list = read(scope, Shape::block);
  return {fmt::format("at({}, {}) % {}", list, fit(scope, some_term(scope), range(0, 3)).text, count), 0, count - 1};
}

/// Of a kind that cannot be solved for `i`.
Term Author::inexact_index(const Scope& scope, const Term& i, const Term& j) {
  const Term natural = i - i.low;
  const Term c = known(scope, between(2, 4));
  Term index;
  choose({
      {2, [&] { index = i * j; }},
      {2, [&] { index = abs(i - c); }},
      {2, [&] { index = natural % c * known(scope, between(2, 3)) + natural / c; }},
      {2, [&] { index = either(fmt::format("({}) < {}", j.text, c.text), i + 1, j - i); }},
      {1, [&] { index = natural & (j - j.low); }},
      {1, [&] { index = natural ^ (natural >> literal(1)); }},
      {1, [&] { index = power_of_two(natural % literal(4)); }},
      {1, [&] { index = scaled(i, 0.75); }},
  });
  return index;
}

/// An index that suits the range, but may leave it.
Term Author::wild_index(const Scope& scope, const Term& range) {
  std::vector<Term> matching;
  std::ranges::copy_if(scope.terms, std::back_inserter(matching), [&](const Term& t) { return t.lies_in(range); });
  const Term i = !matching.empty() && chance(70) ? one_of(matching) : some_term(scope);
  Term j = some_term(scope);
  if (j.text == i.text && !inexact_) j = literal(1);  // A counter that occurs twice cannot be solved for.
  Term index;
  choose({
      {24, [&] { index = i; }},
      {12,
       [&] {
         index = i + one_of<Int>({-2, -1, -1, 1, 1, 2});
       }},
      {4, [&] { index = known(scope, range.low + range.high) - i; }},
      {3, [&] { index = known(scope, between(range.low, range.high)); }},
      {3, [&] { index = i / known(scope, between(2, 3)); }},
      {2,
       [&] {
         index = i * known(scope, one_of<Int>({-2, 2, 2, 3})) + between(0, 1);
       }},
      {2, [&] { index = (i - i.low) ^ known(scope, between(1, 3)); }},
      {2, [&] { index = i * known(scope, j.size()) + j; }},
      {2, [&] { index = chance(50) ? i + j : i - j; }},
      {1, [&] { index = chance(50) ? i >> literal(1) : i << literal(1); }},
      {1, [&] { index = i % known(scope, between(2, 3)); }},
      {inexact_ ? 20 : 0, [&] { index = inexact_index(scope, i, j); }},
      {if_room(scope, irregular_ ? 9 : 0), [&] { index = data_term(scope, range.size()) + range.low; }},
  });
  return index;
}

Term Author::fit(const Scope& scope, const Term& term, const Term& range) {
  if (term.lies_in(range)) return term;
  const Int size = range.size();
  Term fitted;
  choose({
      {term.size() <= size ? 3 : 0, [&] { fitted = term + between(range.low - term.low, range.high - term.high); }},
      {4,
       [&] {
         const Int turns = term.low < 0 ? (size - 1 - term.low) / size : 0;
         const Term modulus = known(scope, size);
         fitted = (turns == 1 ? term + modulus : term + turns * size) % modulus + range.low;
       }},
      {2,
       [&] {
         fitted = term.low < range.low ? max(term, known(scope, range.low)) : term;
         if (fitted.high > range.high) fitted = min(fitted, known(scope, range.high));
       }},
  });
  return fitted;
}

/// Prefers the newest, so that most values matter to what is printed. Makes one if there is none of the shape.
Array Author::some_array(const Scope& scope, std::optional<Shape> shape) {
  std::vector<Array> suitable;
  std::ranges::copy_if(scope.arrays, std::back_inserter(suitable),
                       [&](const Array& array) { return !shape || array.shape == *shape; });
  if (!suitable.empty()) return chance(60) ? suitable.back() : one_of(suitable);
  Array source = declare_cell(scope, shape.value_or(Shape::number));
  if (source.shape == Shape::block) {
    emit(scope, "fill({}, {}, 0, 0, {});", salt(scope), block_length_, source.text());
  } else {
    emit(scope, "mix({}, 0, 0, 0, {});", salt(scope), source.text());
  }
  return source;
}

Array Author::some_cell(const Scope& scope, Array array) {
  Scope deeper = scope;  // Bounds how deeply indices read other data fragments.
  deeper.depth += 2;
  for (Term& index : array.indices) {
    if (index.is_range()) index = fit(scope, wild_index(deeper, index), index);
  }
  return array;
}

std::string Author::read(const Scope& scope, Shape shape) { return some_cell(scope, some_array(scope, shape)).text(); }

std::string Author::slice(const Scope& scope) {
  if (chance(65)) return one_of<std::string>({"{0}", "{-1}", "{n2}", "{1..2}", "{-3..-1}", "{1..-1}", "{2..1}"});
  const Term position = fit(scope, chance(20) ? data_term(scope, 4) : some_term(scope), range(0, 3));
  return fmt::format("{{{}{}}}", position.text, chance(50) ? "..-1" : "");
}

/// For a `value` parameter: a cell of the array, perhaps sliced, perhaps left out where its index leaves the array.
std::string Author::argument(const Scope& scope, const Array& array) {
  Array cell = array;
  std::vector<std::string> guards;
  for (Term& index : cell.indices) {
    if (!index.is_range() || chance(60)) continue;
    const Term wild = wild_index(scope, index);
    if (wild.high < index.low || wild.low > index.high) continue;
    if (wild.low < index.low) guards.push_back(fmt::format("({}) >= {}", wild.text, known(scope, index.low).text));
    if (wild.high > index.high)
      guards.push_back(fmt::format("({}) < {}", wild.text, known(scope, index.high + 1).text));
    index = wild;
  }
  if (chance(4)) guards.push_back("(" + condition(scope) + ")");
  std::string text = some_cell(scope, cell).text();
  if (array.shape == Shape::block && chance(50)) text += slice(scope);
  return guards.empty() ? text : fmt::format("{} if {}", text, fmt::join(guards, " && "));
}

std::string Author::argument(const Scope& scope) {
  if (scope.arrays.empty() || chance(35)) return chance(20) ? some_term(scope).text + " + 0" : "0";
  return argument(scope, some_array(scope, {}));
}

/// `x[k] for k = first..last`, for a set or a reduction, with `suffix` after the data fragment.
std::string Author::members(const Scope& scope, const Array& array, std::string_view suffix, bool may_be_empty) {
  const std::vector<int> open = array.open_positions();
  const int position = open.empty() ? -1 : one_of(open);
  const Term whole = open.empty() ? range(0, 2) : array.indices[position];
  Term first = known(scope, whole.low);
  Term last = known(scope, whole.high);
  if (chance(35)) {
    const Term pivot = fit(scope, irregular_ && chance(40) ? data_term(scope, 4) : some_term(scope), whole);
    const Int gap = may_be_empty ? between(0, 1) : 0;
    if (chance(50)) {
      first = pivot + gap;
    } else {
      last = pivot - gap;
    }
  }
  const Term counter{identifier("k"), whole.low, whole.high};
  Array member = array;
  if (!open.empty()) {
    const Term other = some_term(scope);
    const auto index = one_of<Term>({counter, counter, counter, counter, literal(whole.low + whole.high) - counter,
                                     counter + other, counter / literal(2), counter * literal(2)});
    member.indices[position] = fit(scope, inexact_ && chance(40) ? inexact_index(scope, counter, other) : index, whole);
  }
  return fmt::format("{}{} for {} = {}..{}", some_cell(scope, member).text(), suffix, counter.text, first.text,
                     last.text);
}

/// Makes the results of a statement differ from those of others, and between its iterations.
std::string Author::salt(const Scope& scope) {
  std::string text = std::to_string(between(0, 999));
  Int weight = 1;
  for (const Term& term : scope.terms) text += fmt::format(" + {} * {}", weight *= 31, term.text);
  return text;
}

std::string Author::condition(const Scope& scope) {
  if (chance(50)) return data_term(scope, between(2, 3)).text + " != 0";
  const Term term = some_term(scope);
  return chance(50) ? fmt::format("!({} % 2)", term.text) : fmt::format("{} != {}", term.text, term.low);
}

std::string Author::locator(const Scope& scope) {
  if (!located_ || chance(70)) return "";
  const Term rank = chance(15) ? data_term(scope, 5) : some_term(scope) + between(0, 2);
  return fmt::format(" @ {{ locator_cyclic: {}; }}", rank.text);
}

}  // namespace frag::oracle
