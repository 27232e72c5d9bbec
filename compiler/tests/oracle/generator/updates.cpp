// Ways to write one step of a field that are the same in each iteration, or that the counter chooses between.
#include <algorithm>

#include "compiler/tests/oracle/generator/author.hpp"

namespace frag::oracle {

void Author::add_update(const Scope& scope, Update update) {
  const std::vector<int> open = update.target.open_positions();
  const int if_shallow = update.wrappings++ < 3 ? 1 : 0;
  choose({
      {open.empty() ? 20 : 0, [&] { update_cell(scope, update); }},
      {open.empty() ? 0 : 20,
       [&] {
         for_loop(scope, update.target.indices[open.front()], [&](Scope& inner, const Term& j) {
           update.target = update.target.at(open.front(), j);
           update.columns.push_back(j);
           if (update.alarm.high > 0 && chance(80))
             update.alarm.text = fmt::format("({} && {} == {})", update.alarm.text, j.text, between(j.low, j.high));
           add_update(inner, update);
         });
       }},
      {open.size() == 1 ? 2 : 0, [&] { update_set(scope, update, open.front()); }},
      {5 * if_shallow, [&] { update_by_sub(scope, update); }},
      {3 * if_shallow, [&] { update_by_branches(scope, update); }},
  });
}

void Author::update_by_branches(const Scope& scope, const Update& update) {
  const Term& t = update.time;
  std::string test = fmt::format("{} == {}", t.text, t.low);
  choose({
      {4, [] {}},
      {3, [&] { test = fmt::format("{} < {}", t.text, between(t.low, t.high)); }},
      {2, [&] { test = fmt::format("{} % {} == 1", t.text, between(2, 9)); }},
      {update.columns.empty() ? 0 : 1,
       [&] { test = fmt::format("({} + {}) % 2 == 0", one_of(update.columns).text, t.text); }},
      {update.columns.empty() ? 0 : 4,
       [&] { test = fmt::format("{} == {}", one_of(update.columns).text, between(0, 1)); }},
      {3,
       [&] {
         const auto is_steady = [&](const Array& source) {
           return source.shape == Shape::number && source.text().find(t.text) == std::string::npos;
         };
         if (const auto steady = std::ranges::find_if(update.sources, is_steady); steady != update.sources.end())
           test = fmt::format("{} % 2 == 0", neighbour(scope, update, *steady).text());
       }},
  });
  const Filler branch = [&](Scope& inner) { add_update(inner, update); };
  const std::string then_body = block(scope, branch);
  emit(scope, "if {} {} else {}", test, then_body, block(scope, branch));
}

/// A cell of the source that is near the one that is written.
Array Author::neighbour(const Scope& scope, const Update& update, Array source, Int reach) {
  for (std::size_t axis = 0; const int position : source.open_positions()) {
    const Term whole = source.indices[position];
    Term near = axis < update.columns.size() ? update.columns[axis] + between(-reach, reach)
                                             : literal(between(whole.low, whole.high));
    if (reach > 0 && axis < update.columns.size() && chance(6)) {
      const Term turning = chance(50) ? update.time : update.columns[axis] + update.time;
      near = near + abs(turning % known(scope, between(2, 3)));
    }
    const Term count = known(scope, whole.size());
    source = source.at(position, near.lies_in(whole) ? near
                                 : chance(50)        ? (near + count) % count
                                                     : min(max(near, literal(0)), count - 1));
    ++axis;
  }
  return source;
}

/// For a `value` parameter.
std::string Author::operand(const Scope& scope, const Update& update, Array source) {
  std::string guard;
  if (const std::vector<int> open = source.open_positions(); !open.empty() && !update.columns.empty() && chance(35)) {
    const Term& j = update.columns.front();
    const bool is_left = chance(50);
    guard = fmt::format(" if {} != {}", j.text, is_left ? j.low : j.high);
    source = source.at(open.front(), j + (is_left ? -1 : 1));
  }
  const std::string cut =
      source.shape == Shape::block && chance(45) ? one_of<std::string>({"{0}", "{-1}", "{1..2}", "{-3..-1}"}) : "";
  return neighbour(scope, update, source).text() + cut + guard;
}

/// For a `value[]` parameter or a reduction. The source has an open index.
std::string Author::operands(const Scope& scope, const Update& update, const Array& source, bool may_be_empty) {
  const int position = source.open_positions().front();
  const Term& whole = source.indices[position];
  const Term k{identifier("k"), whole.low, whole.high};
  const std::string member = neighbour(scope, update, source.at(position, k), 0).text() +
                             (source.shape == Shape::block && may_be_empty && chance(30) ? "{1..2}" : "");
  if (update.columns.empty() || chance(20)) return fmt::format("{} for {} = 0..{}", member, k.text, whole.high);
  const Term& j = update.columns.front();
  if (update.lists && may_be_empty && chance(80))
    return fmt::format("{} for {} in {}", member, k.text, neighbour(scope, update, *update.lists, 0).text());
  return fmt::format("{} for {} = max({} - 1, 0)..min({} + 1, {})", member, k.text, j.text, j.text, whole.high);
}

/// For an `int` parameter.
std::string Author::step_salt(const Scope& scope, const Update& update) {
  const Array& source = update.sources[between(0, std::ssize(update.sources) - 1)];
  if (source.shape == Shape::number && chance(20)) return neighbour(scope, update, source).text() + " % 7";
  return chance(50) ? salt(scope) : std::to_string(between(0, 99));
}

void Author::update_set(const Scope& scope, const Update& update, int position) {
  const Term& whole = update.target.indices[position];
  const std::string members =
      fmt::format("{} for k = 0..{}", update.target.at(position, {"k", whole.low, whole.high}).text(), whole.high);
  const std::string input = operand(scope, update, one_of(update.sources));
  const std::string seasoning = step_salt(scope, update);
  if (update.target.shape == Shape::number) return emit(scope, "scatter({}, {}, {});", seasoning, input, members);
  emit(scope, "deal({}, {}, {}, {});", seasoning, block_length_, input, members);
}

/// The cell is a copy of another, unless the alarm is on.
void Author::update_through_trap(const Scope& scope, Update update) {
  const std::string target = update.target.text();
  const std::string alarm = std::exchange(update.alarm, literal(0)).text;
  const bool is_number = update.target.shape == Shape::number;
  update.target = declare_cell(scope, update.target.shape);
  update_cell(scope, update);
  const std::string source = update.target.text();
  choose({
      {is_number ? 3 : 0, [&] { emit(scope, "trip({} * {}, {}, {});", alarm, between(1, 2), source, target); }},
      {is_number ? 2 : 0, [&] { emit(scope, "{} = {} / (1 - {});", target, source, alarm); }},
      {is_number ? 0 : 2, [&] { emit(scope, "stir(1 / (1 - {}), {} -> {}, 0);", alarm, source, target); }},
      {is_number ? 0 : 3,
       [&] {  // Too short for most slices.
         emit(scope, "fill(0, {} ? 1 : {}, {}, 0, {});", alarm, block_length_, source, target);
       }},
      {2, [&] { emit(scope, "{} = {};\nrequire !{}, \"refused\";", target, source, alarm); }},
      {1,
       [&] {
         emit(scope, "if !{0} {1} = {2};\nmix(0, {1}, 0, 0, {3});", alarm, target, source, declare_cell(scope).text());
       }},
  });
}

void Author::update_cell(const Scope& scope, const Update& update) {
  if (update.alarm.high > 0) return update_through_trap(scope, update);
  const std::string target = update.target.text();
  const std::string seasoning = step_salt(scope, update);
  const Array& origin = update.sources.front();
  const Array& other = update.sources[1];
  const std::string first = operand(scope, update, origin);
  const std::string second = operand(scope, update, other);
  const std::string last = operand(scope, update, update.sources.back());
  const int if_mesh = other.open_positions().empty() ? 0 : update.columns.empty() ? 4 : update.lists ? 3 : 1;
  const std::string own = neighbour(scope, update, origin, 0).text();
  const auto members = [&](bool may_be_empty) { return operands(scope, update, other, may_be_empty); };
  if (update.target.shape == Shape::block) {
    const int if_block = origin.shape == Shape::block ? 1 : 0;
    return choose({
        {6, [&] { emit(scope, "fill({}, {}, {}, {}, {});", seasoning, block_length_, first, last, target); }},
        {12 * if_block, [&] { emit(scope, "stir({}, {} -> {}, {});", seasoning, own, target, second); }},
        {if_block, [&] { emit(scope, "{} = {};", target, own); }},
        {3 * if_mesh,
         [&] { emit(scope, "blend({}, {}, {}, {}, {});", seasoning, block_length_, first, members(true), target); }},
    });
  }
  const int if_numbers = origin.shape == Shape::number && other.shape == Shape::number ? 1 : 0;
  choose({
      {8, [&] { emit(scope, "mix({}, {}, {}, {}, {});", seasoning, first, second, last, target); }},
      {1, [&] { emit(scope, "split({}, {}, {}, {});", seasoning, second, declare_cell(scope).text(), target); }},
      {4 * if_numbers,
       [&] { emit(scope, "{} = ({} * 3 + {} + 1) % 9973;", target, own, neighbour(scope, update, other).text()); }},
      {2 * if_mesh, [&] { emit(scope, "gather({}, {}, {});", seasoning, members(true), target); }},
      {other.shape == Shape::number ? 3 * if_mesh : 0,
       [&] { emit(scope, "{} = {}({});", target, chance(50) ? "pair" : "max", members(false)); }},
  });
}

}  // namespace frag::oracle
