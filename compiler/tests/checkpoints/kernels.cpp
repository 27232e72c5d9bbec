#include <frag/fragment.hpp>

#include <algorithm>
#include <chrono>
#include <numeric>
#include <thread>
#include <vector>

#include "probes.hpp"

namespace {

using Int = std::int64_t;
constexpr Int kModulus = 1000003;

struct Diary {
  std::vector<Int> entries;

  void serialize(frag::Archive& archive) { archive(entries); }
};

void fill(Int length, Int number, frag::Out<Int> block) { std::ranges::fill(block.allocate(length), number); }

void add_into(Int micros, frag::In<Int> other, frag::InOut<Int> block) {
  ++probes::block_steps;
  std::this_thread::sleep_for(std::chrono::microseconds(micros));
  block[0] = (block[0] + other[0]) % kModulus;
}

void first_of(frag::In<Int> block, frag::Out<Int> number) { number = block[0]; }
void copy_doubled(frag::In<Int> block, frag::Out<Int> next) {
  std::ranges::fill(next.allocate(block.size()), 2 * block[0] % kModulus);
}
void lengthen(Int t, frag::In<Int> block, frag::Out<Int> longer) {
  std::ranges::fill(longer.allocate(block.size() + t), t);
}
void length_of(frag::In<Int> block, frag::Out<Int> length) { length = std::ssize(block); }
void new_diary(Int j, frag::Out<Diary> diary) { diary.emplace().entries = {j + 1}; }
void enter(Int t, frag::InOut<Diary> diary) { diary->entries.push_back(t); }
void add_up(frag::In<Diary> diary, frag::Out<Int> total) {
  total = std::reduce(diary->entries.begin(), diary->entries.end());
}
void next_ticket(frag::Out<Int> ticket) { ticket = ++probes::tickets; }

void others_of(Int m, Int j, frag::Out<Int> list) {
  const std::span<Int> others = list.allocate(2);
  others[0] = (j + 1) % m;
  others[1] = (j + 3) % m;
}

}  // namespace

FRAG_REGISTER(fill);
FRAG_REGISTER(add_into);
FRAG_REGISTER(first_of);
FRAG_REGISTER(copy_doubled);
FRAG_REGISTER(lengthen);
FRAG_REGISTER(length_of);
FRAG_REGISTER(new_diary);
FRAG_REGISTER(enter);
FRAG_REGISTER(add_up);
FRAG_REGISTER_IMPURE(next_ticket);
FRAG_REGISTER(others_of);
