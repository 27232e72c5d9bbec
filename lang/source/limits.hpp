// What the front end refuses, so that any input ends quickly and later stages may walk a program recursively.
// docs/language.md lists these for users.
#pragma once

#include <cstddef>

namespace frag::lang {

/// Bytes read for one file: its own, and those of every inclusion and macro expansion in it.
inline constexpr std::size_t kMaxTextBytes = std::size_t{32} << 20;

/// Tokens in one file after preprocessing.
inline constexpr std::size_t kMaxTokens = 4'000'000;

/// Inclusions and macro uses inside one another; separately, modules that use one another.
inline constexpr int kMaxExpansionDepth = 64;

/// The terminator of a `${<TAG}` block.
inline constexpr std::size_t kMaxTagLength = 64;

/// Statements inside one another.
inline constexpr int kMaxStatementDepth = 128;

/// Levels of an expression after `let` is substituted. Each operator of `a + b + c` is a level. Conversions can
/// double the depth of the checked tree.
inline constexpr int kMaxExpressionDepth = 256;

/// Operators and operands in the value of one `let` binding.
inline constexpr std::size_t kMaxBindingTerms = 10'000;

/// Operators and operands that `let` and the locators of labels may copy in a whole program.
inline constexpr std::size_t kMaxCopiedTerms = 4'000'000;

/// Of one set or reduction.
inline constexpr std::size_t kMaxRanges = 8;

}  // namespace frag::lang
