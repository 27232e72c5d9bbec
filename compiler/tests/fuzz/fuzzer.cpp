// The libFuzzer target that `./dev fuzz` runs. An input that it finds belongs in found/ once it is fixed.
#include <cstddef>
#include <cstdint>
#include <string>

#include "compiler/tests/fuzz/exercise.hpp"
#include "compiler/tests/fuzz/mutator.hpp"

// NOLINTBEGIN(readability-identifier-naming): these names are libFuzzer's.
extern "C" {

std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t capacity);

/// Edits of bytes suit the preprocessor and the lexer, and edits of tokens suit what comes after them.
std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t capacity, unsigned seed) {
  if (seed % 2 == 0) return LLVMFuzzerMutate(data, size, capacity);
  return frag::fuzz::mutate({data, size}, seed).copy(data, capacity);
}

int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  frag::fuzz::exercise({data, size}, INPUT_FOLDER "/input.fa");
  frag::fuzz::exercise_specification({data, size}, INPUT_FOLDER "/input.mdl");
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)
