// Time loops of the kinds that are recorded: fields on one mesh, each of which reads the last few steps of the others.
#include <algorithm>

#include "compiler/tests/oracle/generator/author.hpp"

namespace frag::oracle {

/// Iteration `t` writes its part `t + ahead`. So many parts before the first as its `depth` are initial values.
struct Author::Field {
  Array array;
  int time_position;
  Int ahead;
  Int depth;

  [[nodiscard]] Array written(const Term& t, Int distance = 0) const {
    return array.at(time_position, t + (ahead - distance));
  }
};

struct Author::Simulation {
  Term time;  ///< The most iterations that it may have.
  std::vector<Term> mesh;
  std::vector<Field> fields;
  std::vector<Array> constants;
  std::optional<Array> lists;
};

/// Alone, or several times with other constants.
void Author::add_simulations(Scope& scope) {
  const auto conclude = [&](Scope& inner, const Array& result) {
    add_simulation(inner);
    emit(inner, "mix({}, {}, 0, 0, {});", salt(inner), some_cell(inner, inner.arrays.back()).text(), result.text());
  };
  choose({
      {5, [&] { add_simulation(scope); }},
      {3,
       [&] {
         const Int count = between(2, 5);
         const Array results = declare(scope, {range(0, count)}, Shape::number);
         const int position = results.open_positions().front();
         const bool is_chain = chance(60);
         define(scope, results.at(position, literal(0)));
         for_loop(scope, range(0, count - 1), [&](Scope& inner, const Term& i) {
           if (is_chain) inner.arrays = {results.at(position, i)};
           conclude(inner, results.at(position, i + 1));
         });
         report(scope, results);
       }},
      {2, [&] { call_twice(scope, conclude); }},
  });
}

Author::Simulation Author::set_up_simulation(Scope& scope) {
  const Int first = chance(70) ? 0 : between(-3, 2);
  Simulation simulation{range(first, first + between(8, scope.runs == 1 ? 40 : 16))};
  if (chance(90)) simulation.mesh.push_back(range(0, between(1, scope.runs == 1 ? 9 : 4)));
  if (!simulation.mesh.empty() && chance(20)) simulation.mesh.push_back(range(0, between(1, 2)));

  for (Int count = between(1, 3); count > 0; --count) {
    const Array constant = declare(scope, chance(50) ? simulation.mesh : std::vector<Term>(), field_shape());
    define(scope, constant);
    simulation.constants.push_back(constant);
  }
  if (!simulation.mesh.empty() && chance(25)) {
    const Term& columns = simulation.mesh.front();
    const Array lists = simulation.lists.emplace(declare(scope, {columns}, Shape::block));
    for_loop(scope, columns, [&](Scope& inner, const Term& j) {
      emit(inner, "choose({0}, ({0} + 1) % 4, {1}, {2}, {3});", j.text, columns.size(), read(scope, Shape::number),
           lists.at(lists.open_positions().front(), j).text());
    });
  }

  // The last field is one number, which a test can read.
  for (Int count = between(2, 4); count > 0; --count) {
    const Int ahead = one_of<Int>({0, 1, 1, 1, 2});
    const Int depth = one_of<Int>({1, 1, 1, 2, 3});
    const Term steps = range(first + ahead - depth, simulation.time.high + ahead);
    std::vector<Term> ranges = count > 1 && chance(85) ? simulation.mesh : std::vector<Term>();
    const Int place = chance(85) ? 0 : std::ssize(ranges);
    ranges.insert(ranges.begin() + place, steps);
    const Array array = declare(scope, ranges, count > 1 ? field_shape() : Shape::number);
    const Field& field = simulation.fields.emplace_back(Field{array, array.open_positions()[place], ahead, depth});
    for (Int distance = 1; distance <= depth; ++distance)
      define(scope, array.at(field.time_position, literal(first + ahead - distance)));
  }
  return simulation;
}

Shape Author::field_shape() { return chance(50) ? Shape::number : Shape::block; }

void Author::add_simulation(Scope& scope) {
  const Simulation simulation = set_up_simulation(scope);
  const Term& time = simulation.time;
  const Term t{identifier("t"), time.low, time.high};
  Term end = known(scope, time.high + 1);
  if (!scope.terms.empty() && chance(40)) end = end - abs(scope.terms.back()) % literal(3);
  if (chance(45)) {
    const std::string body = block(
        scope, [&](Scope& inner) { add_time_step(inner, simulation, t); }, t);
    emit(scope, "for {} = {}..{} {}", t.text, time.low, (end - 1).text, body);
    return read_results(scope, simulation, end);
  }

  const Field& residual = simulation.fields.back();
  const Int least = chance(70) ? between(1, 6) : 0;
  const std::string goes_on =
      fmt::format("({} < {} || {} % {} != 0)", t.text, time.low + least,
                  residual.written(t, between(1, residual.depth)).text(), between(4, time.size()));
  const std::string test = fmt::format("({} < {}) {} {}", t.text, end.text, chance(70) ? "&&" : "*", goes_on);
  const Filler iterate = [&](Scope& inner) {
    add_time_step(inner, simulation, t);
    if (chance(70)) add_tripwire(inner, "(" + test + ")");
  };
  const Term count{declare_cell(scope).text(), time.low + least, end.high};
  const std::string body = block(scope, iterate, t);
  emit(scope, "while {}, {} = {}..out {} {}{}", test, t.text, time.low, count.text, body, run_ahead());
  emit(scope, "print(\"{} = \", {});", t.text, count.text);
  read_results(scope, simulation, count);
}

std::string Author::run_ahead() {
  if (!recorded_ || chance(20)) return "";
  return chance(70) ? " @ { run_ahead; }" : fmt::format(" @ {{ run_ahead: n2 > {}; }}", between(0, 2));
}

/// It fails in an iteration that has run ahead of a test which does not pass.
void Author::add_tripwire(const Scope& scope, const std::string& test) {
  const std::string cell = declare_cell(scope).text();
  choose({
      {1, [&] { emit(scope, "require {}, \"too far\";", test); }},
      {1, [&] { emit(scope, "{} = 1 / {};", cell, test); }},
      {1, [&] { emit(scope, "trip(!{} * {}, 0, {});", test, between(1, 2), cell); }},
      {1,
       [&] { emit(scope, "fill(0, 1 + {0}, 0, 0, {1});\n{2} = {1}{{1}};", test, cell, declare_cell(scope).text()); }},
  });
}

void Author::add_time_step(Scope& scope, const Simulation& simulation, const Term& t) {
  std::vector<Array> present;
  std::vector<Array> past;
  for (const Field& field : simulation.fields) {
    for (Int distance = 1; distance <= field.depth; ++distance) past.push_back(field.written(t, distance));
  }
  const auto advance = [&](const Array& target, const Array& origin) {
    Update update{.target = target, .sources = {origin}, .lists = simulation.lists, .time = t, .alarm = literal(0)};
    update.sources.push_back(present.empty() || chance(20) ? one_of(past) : present.back());
    if (chance(60)) update.sources.push_back(chance(50) ? one_of(simulation.constants) : one_of(past));
    if (traps_ < kMostTraps && chance(70)) update.alarm = {trap_condition(scope), 0, 1};
    add_update(scope, update);
    present.push_back(target);
  };
  for (const Field& field : simulation.fields) {
    if (chance(25)) advance(declare(scope, simulation.mesh, field_shape()), one_of(past));
    advance(field.written(t), field.written(t, chance(70) ? field.depth : 1));
  }
  if (!chance(40)) return;
  const std::string output =
      block(scope, [&](Scope& inner) { report(inner, chance(70) ? one_of(present) : one_of(past)); });
  emit(scope, "if {} % {} == {} {}", t.text, known(scope, between(4, 12)).text, between(0, 3), output);
}

/// `end` is the first value of the counter that has no iteration.
void Author::read_results(Scope& scope, const Simulation& simulation, const Term& end) {
  const Int sure = end.low - simulation.time.low;
  for (const Field& field : simulation.fields) {
    Array result = field.written(end, 1);
    choose({
        {10, [] {}},
        {4, [&] { result = field.written(end, between(1, std::min<Int>(3, field.depth + sure))); }},
        {2, [&] { result = field.written(literal(simulation.time.low + between(0, sure)), 1); }},
        {2,
         [&] {
           const Term k{identifier("k"), simulation.time.low, end.high};
           const Array member = some_cell(scope, field.written(k, 1));
           result = declare_cell(scope);
           emit(scope, "gather(0, {} for {} = {}..{}, {});", member.text(), k.text, k.low, end.text, result.text());
         }},
    });
    if (chance(85)) report(scope, result);
    scope.arrays.push_back(result);
  }
}

}  // namespace frag::oracle
