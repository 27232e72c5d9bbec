#include "compiler/tests/oracle/reference.hpp"

#include <algorithm>
#include <initializer_list>
#include <stdexcept>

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

void blend(Slots& slots) {
  Hash state = salted_hash(slots, {2});
  for (const Datum& member : slots[3].members) add(state, member);
  state.fill(slots[4].value.emplace<Numbers>(integer(slots[1].value)));
}

void deal(Slots& slots) {
  Hash state = salted_hash(slots, {2});
  for (Datum& member : slots[3].members) state.fill(member.emplace<Numbers>(integer(slots[1].value)));
}

void choose(Slots& slots) {
  Hash state = salted_hash(slots, {3});
  for (Int& element : slots[4].value.emplace<Numbers>(integer(slots[1].value)))
    element = state.next() % integer(slots[2].value);
}

void count_up(Slots& slots) {
  Numbers& list = slots[5].value.emplace<Numbers>();
  for (Int k = 0; k < integer(slots[1].value); ++k)
    list.push_back((integer(slots[2].value) + k * integer(slots[3].value)) % integer(slots[4].value));
}

void trip(Slots& slots) {
  if (integer(slots[0].value) == 1) throw std::runtime_error("tripped");
  if (integer(slots[0].value) == 0) slots[2].value = slots[1].value;
}

Numbers numbers_in(const Datum& block) {
  const Int* const number = std::get_if<Int>(&block);
  return number != nullptr ? Numbers{*number} : std::get<Numbers>(block);
}

/// The functions that `npy.save` calls. A draft is a position among `drafts`, and a size a number of elements.
CodeFragments saving_code(std::vector<Numbers>& drafts) {
  const auto draft_in = [&drafts](const Slot& slot) -> Numbers& {
    return drafts.at(std::stoul(std::get<std::string>(slot.value)));
  };
  return {
      {"frag_npy_check_target", [](Slots& slots) { slots[1].value = Int{0}; }},
      {"frag_npy_measure", [](Slots& slots) { slots[3].value = std::ssize(numbers_in(slots[2].value)); }},
      {"frag_npy_append", [](Slots&) {}},
      {"frag_reduce_powers_below",
       [](Slots& slots) {
         Numbers& powers = slots[1].value.emplace<Numbers>();
         for (Int power = 1; power < integer(slots[0].value); power *= 2) powers.push_back(power);
       }},
      {"frag_reduce_sum_up",
       [](Slots& slots) {
         Int inside = 0;
         for (const Datum& subtree : slots[0].members) inside += integer(subtree);
         slots[2].value = inside;
         slots[3].value = inside + integer(slots[1].value);
       }},
      {"frag_reduce_hand_down",
       [](Slots& slots) {
         const Int* const outside = std::get_if<Int>(&slots[0].value);
         const Int before = (outside != nullptr ? *outside : 0) + integer(slots[1].value);
         slots[3].value = before;
         for (Datum& through : slots[4].members) through = before + integer(slots[2].value);
       }},
      {"frag_npy_create_draft",
       [&drafts](Slots& slots) {
         slots[1].value = std::to_string(drafts.size());
         drafts.emplace_back();
       }},
      {"frag_npy_write",
       [draft_in](Slots& slots) {
         Numbers& draft = draft_in(slots[1]);
         const Numbers block = numbers_in(slots[4].value);
         draft.resize(std::max(draft.size(), integer(slots[3].value) + block.size()));
         std::ranges::copy(block, draft.begin() + integer(slots[3].value));
         slots[5].value = Int{0};
       }},
      {"frag_npy_publish", [draft_in](Slots& slots) { slots[1].value = draft_in(slots[1]); }},
  };
}

}  // namespace

Legacy reference_legacy(const std::string& program, const std::map<std::string, Datum>& settings,
                        int most_activations) {
  std::vector<Numbers> drafts;
  CodeFragments code = {{"mix", mix},       {"impure_mix", mix},  {"pair", pair},        {"impure_pair", pair},
                        {"fill", fill},     {"stir", stir},       {"absorb", absorb},    {"split", split},
                        {"gather", gather}, {"scatter", scatter}, {"trip", trip},        {"blend", blend},
                        {"deal", deal},     {"choose", choose},   {"count_up", count_up}};
  code.merge(saving_code(drafts));
  lang::Sources sources;
  return run_sequentially(load_graph("random.fa", program, sources), code, settings, most_activations);
}

}  // namespace frag::oracle
