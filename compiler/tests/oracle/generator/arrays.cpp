// Ways to write every cell of an array once.
#include "compiler/tests/oracle/generator/author.hpp"

namespace frag::oracle {

void Author::define(Scope scope, const Array& target) {
  const std::vector<int> open = target.open_positions();
  if (chance(if_room(scope, 22))) add_stage(scope);
  const int position = open.empty() ? -1 : (chance(70) ? open.front() : one_of(open));
  const Int size = open.empty() ? 0 : target.indices[position].size();
  const int if_open = open.empty() ? 0 : 1;
  const int if_row = open.size() == 1 && target.shape == Shape::number ? 1 : 0;
  const int if_recursive = irregular_ && scope.runs * target.volume() < 60 ? 1 : 0;
  const Filler define_inside = [&](Scope& inner) { define(inner, target); };
  choose({
      {open.empty() ? 50 : 0, [&] { define_cell(scope, target); }},
      {30 * if_open, [&] { define_by_map(scope, target, position); }},
      {if_room(scope, 5 * if_open), [&] { define_by_halves(scope, target, position); }},
      {if_room(scope, size > 3 ? 6 : 0), [&] { define_by_tiles(scope, target, position); }},
      {if_room(scope, 9 * if_open), [&] { define_by_chain(scope, target, position); }},
      {if_room(scope, 2 * if_row), [&] { define_by_history(scope, target, position); }},
      {4 * if_row,
       [&] {
         const Term& whole = target.indices[position];
         const Term k{identifier("k"), whole.low, whole.high};
         const Array member = target.at(position, chance(70) ? k : literal(whole.low + whole.high) - k);
         const std::string input = argument(scope);
         const std::string last = known(scope, whole.high).text;
         emit(scope, "scatter({}, {}, {} for {} = {}..{});", salt(scope), input, member.text(), k.text, whole.low,
              last);
       }},
      {if_room(scope, 7), [&] { define_by_branches(scope, target); }},
      {if_room(scope, 7), [&] { define_by_sub(scope, target); }},
      {if_room(scope, 5 * if_recursive * if_open), [&] { define_by_bisection(scope, target, position); }},
      {if_room(scope, 4 * if_recursive), [&] { define_by_recursion(scope, target); }},
      {if_room(scope, open.empty() && target.shape == Shape::number ? 2 * if_recursive : 0),
       [&] { define_by_growing_name(scope, target); }},
      {if_room(scope, located_ ? 10 : 1),
       [&] {
         const std::string body = block(scope, define_inside);
         emit(scope, "{}{}", body, locator(scope));
       }},
  });
}

void Author::define_by_branches(const Scope& scope, const Array& target) {
  const Filler define_inside = [&](Scope& inner) { define(inner, target); };
  if (chance(25)) {  // Always true, but only the run can tell.
    const std::string ready = read(scope, Shape::number);
    return emit(scope, "if {} >= 0 {}", ready, block(scope, define_inside));
  }
  Scope if_true = scope;
  Scope if_false = scope;
  std::string test;
  if (!scope.terms.empty() && scope.terms.back().size() > 1 && chance(50)) {
    const Term& counter = scope.terms.back();
    const Int border = between(counter.low + 1, counter.high);
    if_true.terms.back().high = border - 1;
    if_false.terms.back().low = border;
    test = fmt::format("{} < {}", counter.text, known(scope, border).text);
  } else {
    test = condition(scope);
  }
  const std::string then_body = block(if_true, define_inside);
  const std::string else_body = block(if_false, define_inside);
  if (chance(70)) return emit(scope, "if {} {} else {}", test, then_body, else_body);
  emit(scope, "if {} {}", test, then_body);
  emit(scope, "if !({}) {}", test, else_body);
}

/// One loop, whose counter is mapped one to one onto the index.
void Author::define_by_map(const Scope& scope, const Array& target, int position) {
  const Term whole = target.indices[position];
  const auto over = [&](const Term& counters, const std::function<Term(const Term&)>& index) {
    loop(scope, counters, [&](Scope& inner, const Term& i) { define(inner, target.at(position, index(i))); });
  };
  const Term from_zero = range(0, whole.size() - 1);
  const Int shift = between(-3, 3);
  const bool has_partners = whole.size() % 2 == 0;
  choose({
      {20, [&] { over(whole, [](const Term& i) { return i; }); }},
      {2, [&] { over(range(whole.low - shift, whole.high - shift), [&](const Term& i) { return i + shift; }); }},
      {2, [&] { over(whole, [&](const Term& i) { return known(scope, whole.low + whole.high) - i; }); }},
      {2, [&] { over(from_zero, [&](const Term& i) { return (i + 1) % known(scope, whole.size()) + whole.low; }); }},
      {has_partners ? 1 : 0, [&] { over(from_zero, [&](const Term& i) { return (i ^ literal(1)) + whole.low; }); }},
      {2,
       [&] {
         loop(scope, range(whole.low - 1, whole.high + 2), [&](Scope& inner, const Term& i) {
           inner.terms.back() = {i.text, whole.low, whole.high};
           const std::string body =
               block(inner, [&](Scope& guarded) { define(guarded, target.at(position, guarded.terms.back())); });
           emit(inner, "if {0} >= {1} && {0} <= {2} {3}", i.text, whole.low, whole.high, body);
         });
       }},
  });
}

/// Two loops that meet at a point, which may move with an outer counter or come from data. Either may be empty.
void Author::define_by_halves(const Scope& scope, const Array& target, int position) {
  const Term whole = target.indices[position];
  const Term pivot = fit(scope, chance(25) ? data_term(scope, 5) : some_term(scope), range(whole.low - 1, whole.high));
  const LoopFiller fill = [&](Scope& inner, const Term& i) { define(inner, target.at(position, i)); };
  loop(scope, known(scope, whole.low), pivot, fill);
  // The second half may read the cells that are certainly in the first.
  const bool reads_first = pivot.low >= whole.low && chance(60);
  loop(reads_first ? scope.with(target.at(position, range(whole.low, pivot.low))) : scope, pivot + 1,
       known(scope, whole.high), fill);
}

/// Two nested loops with the index `i * n + j` or `j * n + i`. The last tile may be short.
void Author::define_by_tiles(const Scope& scope, const Array& target, int position) {
  const Term whole = target.indices[position];
  const Int width = between(2, 3);
  const Int tiles = (whole.size() + width - 1) / width;
  const Term n = known(scope, width);
  const Term last = known(scope, whole.size() - 1);
  const bool even = tiles * width == whole.size();
  const auto write = [&](Scope& inner, const Term& offset) { define(inner, target.at(position, offset + whole.low)); };
  choose({
      {2,
       [&] {
         loop(scope, range(0, tiles - 1), [&](Scope& middle, const Term& i) {
           loop(middle, literal(0), even ? n - 1 : min(n - 1, last - i * n),
                [&](Scope& inner, const Term& j) { write(inner, i * n + j); });
         });
       }},
      {2,
       [&] {
         loop(scope, range(0, width - 1), [&](Scope& middle, const Term& i) {
           loop(middle, literal(0), even ? literal(tiles - 1) : (last - i) / n,
                [&](Scope& inner, const Term& j) { write(inner, j * n + i); });
         });
       }},
      {1,
       [&] {
         loop(scope, range(0, tiles - 1),
              [&](Scope& middle, const Term& i) { loop(middle, i * n, min(i * n + (width - 1), last), write); });
       }},
  });
}

/// Each part along the index reads the whole part before it, or after it. With a second open index these are the
/// sweeps of a stencil, whose space loop may be inside the time loop or around it.
void Author::define_by_chain(const Scope& scope, const Array& target, int position) {
  const Term whole = target.indices[position];
  const Int step = chance(75) ? 1 : -1;
  const Term start = known(scope, step > 0 ? whole.low : whole.high);
  const bool starts_inside = chance(20);
  if (!starts_inside) define(scope, target.at(position, start));

  const auto time_loop = [&](const Scope& outer, const Array& written) {
    if (starts_inside) {
      return loop(outer, whole, [&](Scope& inner, const Term& t) {
        const std::string first = block(inner, [&](Scope& s) { define(s, written.at(position, t)); });
        const std::string rest =
            block(inner.with(target.at(position, t - step)), [&](Scope& s) { define(s, written.at(position, t)); });
        emit(inner, "if {} == {} {} else {}", t.text, start.text, first, rest);
      });
    }
    const Int ahead = chance(50) ? step : 0;  // Whether iteration `t` writes part `t` or the next one.
    const Term parts = step > 0 ? range(whole.low + 1, whole.high) : range(whole.low, whole.high - 1);
    loop(outer, range(parts.low - ahead, parts.high - ahead), [&](Scope& inner, const Term& t) {
      define(inner.with(target.at(position, t + (ahead - step))), written.at(position, t + ahead));
    });
  };

  const std::vector<int> space = target.at(position, start).open_positions();
  if (space.empty() || chance(70)) return time_loop(scope, target);
  const int outermost = one_of(space);
  loop(scope, target.indices[outermost],
       [&](Scope& inner, const Term& j) { time_loop(inner, target.at(outermost, j)); });
}

/// Each cell reads all those before it, or after it.
void Author::define_by_history(const Scope& scope, const Array& target, int position) {
  const Term whole = target.indices[position];
  const bool forwards = chance(70);
  loop(scope, whole, [&](Scope& inner, const Term& i) {
    const Term k{identifier("k"), whole.low, whole.high};
    const Array past = declare_cell(inner);
    emit(inner, "gather({}, {} for {} = {}..{}, {});", salt(inner), target.at(position, k).text(), k.text,
         forwards ? literal(whole.low).text : (i + 1).text, forwards ? (i - 1).text : literal(whole.high).text,
         past.text());
    define(inner.with(past), target.at(position, i));
  });
}

}  // namespace frag::oracle
