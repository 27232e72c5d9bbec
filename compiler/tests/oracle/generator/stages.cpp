// The steps of a program: each adds arrays for later steps to read, or prints some.
#include "compiler/tests/oracle/generator/author.hpp"

namespace frag::oracle {
namespace {

constexpr Int kMostRuns = 600;  ///< Of a block, above which it gets no new loops.

std::vector<Term> with_time(const Term& time, std::vector<Term> ranges) {
  ranges.insert(ranges.begin(), time);
  return ranges;
}

/// The part of such an array at one time.
Array at(const Array& array, const Term& time) { return array.at(array.open_positions().front(), time); }

}  // namespace

void Author::add_stage(Scope& scope) {
  const int if_short = scope.runs * 8 <= kMostRuns ? 1 : 0;
  ++scope.depth;
  choose({
      {scope.arrays.empty() ? 60 : 20,
       [&] {
         const Shape shape = some_shape();
         const Array array = declare(scope, some_ranges(scope.runs), shape);
         define(scope, array);
         scope.arrays.push_back(array);
       }},
      {12 * if_short, [&] { add_sweeps(scope); }},
      {10 * if_short, [&] { add_convergence(scope); }},
      {4 * if_short, [&] { add_siblings(scope); }},
      {scope.runs <= 8 ? 2 : 0, [&] { add_butterfly(scope); }},
      {3, [&] { add_side_outputs(scope); }},
      {4, [&] { add_signalled(scope); }},
      {3 * if_short, [&] { add_aside(scope); }},
  });
  --scope.depth;
}

std::vector<Term> Author::some_ranges(Int runs) {
  std::vector<Term> ranges;
  for (Int count = one_of<Int>({0, 1, 1, 1, 1, 2}); count > 0; --count) {
    const Term next = one_of(ranges_);
    runs *= next.size();
    if (runs <= kMostRuns) ranges.push_back(next);
  }
  return ranges;
}

Shape Author::some_shape() {
  if (chance(60)) return Shape::number;
  return chance(85) ? Shape::block : Shape::piece;
}

Term Author::time_range(const Scope& scope) {
  const Int first = chance(70) ? 0 : between(-3, 2);
  return range(first, first + (scope.runs == 1 && chance(20) ? between(10, 150) : between(0, 5)));
}

void Author::add_sweeps(Scope& scope) {
  const Term time = time_range(scope);
  const Shape shape = some_shape();
  const std::vector<Term> space = some_ranges(scope.runs * time.size());
  const Array state = declare(scope, with_time(time, space), shape);
  const int position = state.open_positions().front();
  define_by_chain(scope, state, position);
  scope.arrays.push_back(chance(50) ? state : state.at(position, known(scope, time.high)));
}

/// A `while` that ends when its data say so, and whose last states are read after it.
void Author::add_convergence(Scope& scope) {
  const Term time = time_range(scope);
  const Term t{identifier("t"), time.low, time.high};
  const Term all = range(time.low, time.high + 1);
  const Shape shape = some_shape();
  const Array state = declare(scope, with_time(all, some_ranges(scope.runs * time.size())), shape);
  const Array residual = declare(scope, {all}, Shape::number);
  const auto step = [&](const Scope& before, const Term& when) {
    define(before, at(state, when));
    define(before.with(at(state, when)), at(residual, when));
  };
  step(scope, literal(time.low));

  const Term steps{declare_cell(scope).text(), all.low, all.high};
  const bool runs_once = chance(60);
  const Filler iterate = [&](Scope& inner) { step(inner.with(at(state, t)), t + 1); };
  const std::string body = block(scope, iterate, t).append(run_ahead());
  emit(scope, "while {0} <= {1} && ({2}{3} % {4} != 0), {0} = {5}..out {6} {7}", t.text, known(scope, time.high).text,
       runs_once ? fmt::format("{} == {} || ", t.text, time.low) : "", at(residual, t).text(), time.size() + 1,
       time.low, steps.text, body);

  if (chance(50)) emit(scope, "print(\"{} = \", {});", t.text, steps.text);
  if (chance(25)) {
    const Term k{identifier("k"), all.low, all.high};
    const Array history = declare_cell(scope);
    emit(scope, "{} = pair({} for {} = {}..{});", history.text(), at(residual, k).text(), k.text, all.low, steps.text);
    scope.arrays.push_back(history);
  }
  if (runs_once && chance(60)) scope.arrays.push_back(at(state, steps - 1));
  Term last = steps;
  while (chance(40)) {
    const Term shifted = last + between(0, 2);
    const Term copy{declare_cell(scope).text(), shifted.low, shifted.high};
    emit(scope, "{} = {};", copy.text, shifted.text);
    last = copy - (shifted.low - last.low);
  }
  scope.arrays.push_back(at(state, last));
}

/// Two loops side by side, each of which waits for the other in every iteration.
void Author::add_siblings(Scope& scope) {
  const Term time = time_range(scope);
  const Shape shape = some_shape();
  const std::vector<Term> space = some_ranges(scope.runs * time.size());
  const Array ping = declare(scope, with_time(range(time.low, time.high + 1), space), shape);
  const Array pong = declare(scope, with_time(time, space), shape);
  define(scope, at(ping, literal(time.low)));
  loop(scope, time, [&](Scope& inner, const Term& t) { define(inner.with(at(ping, t)), at(pong, t)); });
  loop(scope, time, [&](Scope& inner, const Term& t) { define(inner.with(at(pong, t)), at(ping, t + 1)); });
  scope.arrays.push_back(chance(50) ? pong : at(ping, literal(time.high + 1)));
}

void Author::add_butterfly(Scope& scope) {
  const Int levels = between(1, 3);
  const Term points = range(0, (Int{1} << levels) - 1);
  const Array state = declare(scope, {range(0, levels), points}, Shape::number);
  const int level = state.open_positions().front();
  define(scope, state.at(level, literal(0)));
  loop(scope, range(0, levels - 1), [&](Scope& middle, const Term& s) {
    loop(middle, points, [&](Scope& inner, const Term& j) {
      const Term partner{fmt::format("{} ^ (1 << {})", j.text, s.text), points.low, points.high};
      const auto cell = [&](const Term& when, const Term& where) { return state.at(level, when).at(level + 1, where); };
      emit(inner, "pair({}, {}, {});", cell(s, j).text(), cell(s, partner).text(), cell(s + 1, j).text());
    });
  });
  scope.arrays.push_back(state.at(level, literal(levels)));
}

/// A fragment with a second output, or with `>>`.
void Author::add_side_outputs(Scope& scope) {
  const Array first = declare_cell(scope);
  const Array second = declare_cell(scope);
  if (chance(50)) {
    call_mix(scope, first.text(), second.text());
    emit(scope, "if {} {}", second.text(), block(scope, [&](Scope& inner) { report(inner, first); }));
  } else {
    const std::string input = argument(scope);
    emit(scope, "split({}, {}, {}, {});", salt(scope), input, first.text(), second.text());
  }
  scope.arrays.push_back(second);
  scope.arrays.push_back(first);
}

/// A block with `>>`.
void Author::add_signalled(Scope& scope) {
  const Array array = declare(scope, some_ranges(scope.runs), Shape::number);
  const Array signal = declare_cell(scope);
  emit(scope, "{} >> ({})", block(scope, [&](Scope& inner) { define(inner, array); }), signal.text());
  scope.arrays.push_back(array);
  scope.arrays.push_back(signal);
}

/// A loop that nothing outside depends on, so that its range may be anything, and its values may have no reader.
void Author::add_aside(const Scope& scope) {
  const Term first = fit(scope, some_term(scope), range(-2, 2));
  const Term last = chance(40) ? data_term(scope, 4) - 1 : fit(scope, some_term(scope) - 1, range(-3, 3));
  loop(scope, first, last, [&](Scope& inner, const Term&) {
    const Array cell = declare_cell(inner, some_shape());
    define(inner, cell);
    if (chance(70)) report(inner, cell);
  });
}

/// Prints lines that depend on every cell of the array.
void Author::report(const Scope& scope, const Array& array) {
  const std::vector<int> open = array.open_positions();
  if (open.size() <= 1 && chance(40)) save(scope, array);
  if (open.size() > 1 || (open.size() == 1 && chance(40))) {
    return loop(scope, array.indices[open.front()],
                [&](Scope& inner, const Term& i) { report(inner, array.at(open.front(), i)); });
  }
  const std::string label = identifier("line");
  if (open.empty() && (array.shape == Shape::number || block_length_ < 10)) {
    return emit(scope, "print(\"{} \", {});", label, array.text());
  }
  const std::string digest = declare_cell(scope).text();
  if (open.empty()) {
    emit(scope, "mix(0, {}, 0, 0, {});", array.text(), digest);
  } else {
    const Term& whole = array.indices[open.front()];
    const std::string member = array.at(open.front(), {"k", whole.low, whole.high}).text();
    if (array.shape == Shape::number && chance(30)) {  // The last bits of a sum of reals show the order of its terms.
      emit(scope, "{} = sum({} / 7.0 for k = {}..{});", digest, member, whole.low, whole.high);
    } else if (array.shape != Shape::piece && block_length_ < 10 && chance(30)) {
      emit(scope, "{} = sum({} for k = {}..{});", digest, member, whole.low, whole.high);
    } else {
      emit(scope, "gather(0, {} for k = {}..{}, {});", member, whole.low, whole.high, digest);
    }
  }
  emit(scope, "print(\"{} \", {});", label, digest);
}

}  // namespace frag::oracle
