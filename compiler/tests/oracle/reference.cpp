#include "compiler/tests/oracle/reference.hpp"

#include <initializer_list>

#include "compiler/tests/oracle/evaluator/evaluator.hpp"
#include "compiler/tests/oracle/hash.hpp"
#include "compiler/tests/oracle/load.hpp"

namespace frag::oracle {
namespace {

using Slots = std::vector<Slot>;

void add(Hash& hash, const Datum& input) {
  if (const auto* number = std::get_if<Int>(&input)) {
    hash.add({number, 1}, true);
  } else if (const auto* block = std::get_if<Numbers>(&input)) {
    hash.add(*block, true);
  } else {
    hash.add({}, false);
  }
}

Hash hash(Int salt, const Slots& slots, std::initializer_list<int> inputs) {
  Hash result(salt);
  for (const int input : inputs) add(result, slots[input].value);
  return result;
}

Hash salted_hash(const Slots& slots, std::initializer_list<int> inputs) {
  return hash(integer(slots[0].value), slots, inputs);
}

void mix(Slots& slots) { slots[4].value = salted_hash(slots, {1, 2, 3}).next(); }
void pair(Slots& slots) { slots[2].value = hash(0, slots, {0, 1}).next(); }
void stir(Slots& slots) { salted_hash(slots, {2, 1}).fill(std::get<Numbers>(slots[1].value)); }
void absorb(Slots& slots) { hash(0, slots, {1, 0}).fill(std::get<Numbers>(slots[0].value)); }
void fill(Slots& slots) { salted_hash(slots, {2, 3}).fill(slots[4].value.emplace<Numbers>(integer(slots[1].value))); }

void split(Slots& slots) {
  Hash state = salted_hash(slots, {1});
  slots[2].value = state.next();
  slots[3].value = state.next();
}

void gather(Slots& slots) {
  Hash state = salted_hash(slots, {});
  for (const Datum& member : slots[1].members) add(state, member);
  slots[2].value = state.next();
}

void scatter(Slots& slots) {
  Hash state = salted_hash(slots, {1});
  for (Datum& member : slots[2].members) member = state.next();
}

}  // namespace

std::string reference_output(const std::string& program) {
  const CodeFragments code = {{"mix", mix},       {"impure_mix", mix}, {"pair", pair},     {"impure_pair", pair},
                              {"fill", fill},     {"stir", stir},      {"absorb", absorb}, {"split", split},
                              {"gather", gather}, {"scatter", scatter}};
  lang::Sources sources;
  return evaluate(load_graph("random.fa", program, sources), code);
}

}  // namespace frag::oracle
