#include "compiler/tests/oracle/generator/author.hpp"

#include <algorithm>
#include <iterator>

namespace frag::oracle {
namespace {

constexpr int kStatements = 24;  ///< After its share of these, a stage only finishes what it has begun.
constexpr int kDeepest = 9;
constexpr Int kLongBlock = 2500;  ///< Travels between ranks as an attachment.

std::string indented(const std::string& statement) {
  std::string text = "  ";
  for (const char letter : statement) text += letter == '\n' ? std::string("\n  ") : std::string(1, letter);
  return text + '\n';
}

}  // namespace

std::vector<int> Array::open_positions() const {
  std::vector<int> positions;
  for (int position = 0; position < std::ssize(indices); ++position) {
    if (indices[position].is_range()) positions.push_back(position);
  }
  return positions;
}

Int Array::volume() const {
  Int cells = 1;
  for (const int position : open_positions()) cells *= indices[position].size();
  return cells;
}

Array Array::at(int position, Term index) const {
  Array part = *this;
  part.indices[position] = std::move(index);
  return part;
}

std::string Array::text() const {
  std::string result = name;
  for (const Term& index : indices) result += "[" + index.text + "]";
  return result;
}

Scope Scope::with(Array array) const {
  Scope wider = *this;
  wider.arrays.push_back(std::move(array));
  return wider;
}

Author::Author(int seed, Family family)
    : seed_(seed), recorded_(family == Family::recorded), simulates_(recorded_ && seed % 5 != 0), random_(seed) {
  const Int other_start = between(-4, 3);
  ranges_.assign(2, range(0, chance(15) ? between(9, 23) : between(1, 7)));
  ranges_.push_back(range(other_start, other_start + between(0, 5)));
  block_length_ = chance(25) ? kLongBlock : between(4, 9);
  irregular_ = chance(25) && !simulates_;
  inexact_ = chance(40);
  counts_from_data_ = chance(30);
  located_ = chance(25);
  placed_ = chance(30);
  prioritised_ = chance(20) && !recorded_;
  impure_ = chance(25);
  shares_names_ = chance(40);
}

std::string Author::write() {
  const std::string body = block({}, [&](Scope& scope) {
    if (simulates_) return add_simulations(scope);
    const int share = chance(30) ? kStatements : kStatements / 4;  // A stage with more nests more deeply.
    for (int written = 0; written < kStatements || scope.arrays.empty(); written += share - statements_left_) {
      statements_left_ = share;
      add_stage(scope);
    }
    for (const Array& array : scope.arrays) {
      if (&array == &scope.arrays.back() || chance(60)) report(scope, array);
    }
  });
  return fmt::format("{}sub p{}() {}\n", subs_, seed_, body);
}

// The standard leaves the results of its distributions to the library, and a seed should mean one program.
Int Author::between(Int low, Int high) { return low + static_cast<Int>(random_() % (high - low + 1)); }

void Author::choose(std::initializer_list<Option> options) {
  Int total = 0;
  for (const Option& option : options) total += option.weight;
  Int ticket = between(0, total - 1);
  for (const Option& option : options) {
    ticket -= option.weight;
    if (ticket < 0) return option.action();
  }
}

int Author::if_room(const Scope& scope, int weight) const {
  return statements_left_ > 0 && scope.depth < kDeepest ? weight : 0;
}

std::string Author::identifier(std::string_view stem) { return fmt::format("{}{}", stem, ++identifiers_); }

/// The name may be declared further out, with the counters in between as indices, and may hold other arrays too.
Array Author::declare(const Scope& scope, std::vector<Term> ranges, Shape shape) {
  Array array{.indices = std::move(ranges), .shape = shape};
  Draft* home = scope.draft;
  for (; home->parent != nullptr && chance(50); home = home->parent) {
    if (home->counter) array.indices.insert(array.indices.begin(), *home->counter);
  }
  const bool shared = shares_names_ && !home->names.empty() && chance(50);
  array.name =
      shared ? std::next(home->names.begin(), between(0, std::ssize(home->names) - 1))->first : identifier("x");
  auto& next_first_index = home->names[array.name];
  if (!next_first_index.contains(array.indices.size()) && !(shares_names_ && chance(40))) {
    next_first_index[array.indices.size()] = -1;
    return array;
  }
  do {
    array.indices.insert(array.indices.begin(), literal(0));
  } while (next_first_index[array.indices.size()] < 0);
  array.indices.front() = literal(next_first_index[array.indices.size()]++);
  return array;
}

std::string Author::block(Scope scope, const Filler& fill, const std::optional<Term>& counter) {
  Draft draft{.parent = scope.draft, .counter = counter};
  scope.draft = &draft;
  ++scope.depth;
  if (counter) {
    scope.terms.push_back(*counter);
    scope.runs *= counter->size();
  }
  fill(scope);

  for (Int k = std::ssize(draft.statements) - 1; k > 0; --k) {
    std::swap(draft.statements[k], draft.statements[between(0, k)]);
  }
  std::vector<std::string> names;
  for (const auto& [name, uses] : draft.names) names.push_back(name);
  std::string text = "{\n";
  if (!names.empty()) text += fmt::format("  df {};\n", fmt::join(names, ", "));
  for (const std::string& statement : draft.statements) text += indented(statement);
  return text + "}";
}

void Author::loop(const Scope& scope, const Term& first, const Term& last, const LoopFiller& fill) {
  const Term counter{identifier("i"), first.low, std::max(first.low, last.high)};
  const auto fill_iteration = [&](Scope& inner) { fill(inner, counter); };
  std::string body = block(scope, fill_iteration, counter);
  if (prioritised_ && chance(40)) body += fmt::format(" @ {{ priority: {} % 3 - 1; }}", counter.text);
  std::string placement;
  if (placed_ && chance(40)) {
    const Int stride = between(-2, 3);
    placement = fmt::format("place p = -8..40 on p * {} / {} ", stride, between(1, 3));
  }
  if (chance(12)) {
    body += run_ahead();
    emit(scope, "{5}while {0} <= ({1}), {0} = {2}..out {3} {4}", counter.text, last.text, first.text,
         declare_cell(scope).text(), body, placement);
  } else {
    emit(scope, "{}for {} = {}..{} {}", placement, counter.text, first.text, last.text, body);
  }
}

void Author::loop(const Scope& scope, const Term& range, const LoopFiller& fill) {
  const Term first = known(scope, range.low);
  loop(scope, first, chance(50) ? known(scope, range.high) : known(scope, range.high + 1) - 1, fill);
}

void Author::for_loop(const Scope& scope, const Term& range, const LoopFiller& fill) {
  const Term counter{identifier("i"), range.low, range.high};
  const std::string last = known(scope, range.high).text;
  emit(scope, "for {} = {}..{} {}", counter.text, counter.low, last,
       block(
           scope, [&](Scope& inner) { fill(inner, counter); }, counter));
}

}  // namespace frag::oracle
