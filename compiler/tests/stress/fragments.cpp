#include "compiler/tests/stress/fragments.hpp"

#include <chrono>
#include <cstdio>
#include <ctime>
#include <stdexcept>
#include <thread>

#include <frag/fragment.hpp>

namespace {

using Int = std::int64_t;
using Byte = std::uint8_t;

void work(Int microseconds) {
  frag::stress::fragments_run.fetch_add(1, std::memory_order_relaxed);
  std::this_thread::sleep_for(std::chrono::microseconds(microseconds));
}

Int hash_of(Int microseconds, std::span<const Byte> block, Int salt) {
  work(microseconds);
  auto hash = static_cast<std::uint64_t>(salt) + block.size();
  for (const Byte byte : block) hash = hash * 31 + byte;
  return static_cast<Int>(hash % 1'000'003);
}

void make(Int bytes, Int salt, frag::Out<Byte> block) {
  work(0);
  auto place = static_cast<std::uint64_t>(salt);
  for (Byte& byte : block.allocate(bytes)) byte = static_cast<Byte>(++place * 2654435761U >> 27);
}
FRAG_REGISTER(make);

void stir(Int microseconds, frag::InOut<Byte> block) {
  work(microseconds);
  for (Byte& byte : block) byte = static_cast<Byte>(5 * byte + 1);
}
FRAG_REGISTER(stir);

void digest(Int microseconds, frag::In<Byte> block, Int salt, frag::Out<Int> hash) {
  hash = hash_of(microseconds, block, salt);
}
FRAG_REGISTER(digest);

void digest_all(frag::InSet<Byte> blocks, Int salt, frag::Out<Int> hash) {
  for (const frag::In<Byte> block : blocks) salt = hash_of(0, block, salt);
  hash = salt;
}
FRAG_REGISTER(digest_all);

void add_digest(Int microseconds, frag::In<Byte> block, Int salt, frag::Accumulator<Int> total) {
  total.add(hash_of(microseconds, block, salt));
}
FRAG_REGISTER(add_digest);

void describe(frag::In<Byte> block, frag::Out<Int> length) { length = block.present() ? std::ssize(block) : -1; }
FRAG_REGISTER(describe);

void term(Int k, frag::Out<double> real) { real = frag::stress::term_of(k); }
FRAG_REGISTER(term);

void throw_at(Int bad, Int k, frag::Out<Int> result) {
  if (k == bad) throw std::domain_error("no such thing");
  result = k;
}
FRAG_REGISTER(throw_at);

void announce(Int /*k*/, frag::Out<Int> /*nothing*/) {
  std::fputs("a fragment has run that must not\n", stderr);
  std::abort();
}
FRAG_REGISTER(announce);

void cpu_seconds(frag::In<Int> /*after*/, frag::Out<double> seconds) {
  seconds = static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
}
FRAG_REGISTER(cpu_seconds);

}  // namespace
