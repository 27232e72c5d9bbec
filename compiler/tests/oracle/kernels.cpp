// The code fragments of the random programs, for the runtime. reference.cpp has the same for the evaluator.
#include <stdexcept>

#include <frag/fragment.hpp>

#include "hash.hpp"

namespace {

using Int = std::int64_t;
using In = frag::In<Int>;
using Out = frag::Out<Int>;
using frag::oracle::Hash;

void note(Int salt) {
  if (frag::oracle::salts_seen != nullptr) frag::oracle::salts_seen->push_back(salt);
}

template <class... Inputs>
Hash hash(Int salt, Inputs... inputs) {
  note(salt);
  Hash result(salt);
  (result.add(inputs, inputs.present()), ...);
  return result;
}

void mix(Int salt, In a, In b, In c, Out result) { result = hash(salt, a, b, c).next(); }
void impure_mix(Int salt, In a, In b, In c, Out result) { mix(salt, a, b, c, result); }
void pair(In left, In right, Out result) { result = hash(0, left, right).next(); }
void impure_pair(In left, In right, Out result) { pair(left, right, result); }
void fill(Int salt, Int length, In a, In b, Out block) { hash(salt, a, b).fill(block.allocate(length)); }
void stir(Int salt, frag::InOut<Int> block, In other) { hash(salt, other).add(block, true).fill(block); }
void absorb(frag::InOut<Int> left, In right) { stir(0, left, right); }

void split(Int salt, In input, Out first, Out second) {
  Hash state = hash(salt, input);
  first = state.next();
  second = state.next();
}

void gather(Int salt, frag::InSet<Int> members, Out result) {
  Hash state = hash(salt);
  for (const In member : members) state.add(member, true);
  result = state.next();
}

void scatter(Int salt, In input, frag::OutSet<Int> members) {
  Hash state = hash(salt, input);
  for (std::size_t k = 0; k < members.size(); ++k) members[k] = state.next();
}

void blend(Int salt, Int length, In own, frag::InSet<Int> members, Out block) {
  Hash state = hash(salt, own);
  for (const In member : members) state.add(member, true);
  state.fill(block.allocate(length));
}

void deal(Int salt, Int length, In input, frag::OutSet<Int> blocks) {
  Hash state = hash(salt, input);
  for (std::size_t k = 0; k < blocks.size(); ++k) state.fill(blocks[k].allocate(length));
}

void choose(Int salt, Int length, Int limit, In input, Out list) {
  Hash state = hash(salt, input);
  for (Int& element : list.allocate(length)) element = state.next() % limit;
}

void count_up(Int salt, Int length, Int first, Int stride, Int modulus, Out list) {
  note(salt);
  for (Int k = 0; Int & element : list.allocate(length)) element = (first + k++ * stride) % modulus;
}

/// Copies, or throws, or leaves its output unset.
void trip(Int how, In input, Out copy) {
  if (how == 1) throw std::runtime_error("tripped");
  if (how == 0) copy = input.value();
}

}  // namespace

FRAG_REGISTER(trip);
FRAG_REGISTER(mix);
FRAG_REGISTER_IMPURE(impure_mix);
FRAG_REGISTER(pair);
FRAG_REGISTER_IMPURE(impure_pair);
FRAG_REGISTER(fill);
FRAG_REGISTER(stir);
FRAG_REGISTER(absorb);
FRAG_REGISTER(split);
FRAG_REGISTER(gather);
FRAG_REGISTER(scatter);
FRAG_REGISTER(blend);
FRAG_REGISTER(deal);
FRAG_REGISTER(choose);
FRAG_REGISTER(count_up);
