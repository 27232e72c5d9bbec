// What a file declares, and where each name holds, for an editor.
//
// The parser notes a declaration as soon as it has read it. So an outline also has the names of a statement or a sub
// that a later error keeps out of the tree. The checker does not use it; a test holds the two to the same rules.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "lang/parse/token_reader.hpp"

namespace frag::lang::syntax {

/// The tokens [begin, end) of a file.
struct TokenRange {
  std::size_t begin = 0;
  std::size_t end = SIZE_MAX;

  [[nodiscard]] bool contains(std::size_t token) const { return begin <= token && token < end; }
};

struct Declared {
  enum class Kind : std::uint8_t {
    sub,
    import,     ///< Also a `C++ sub`.
    parameter,  ///< Of the program.
    constant,
    name,     ///< From `df`.
    local,    ///< A sub's parameter, a `let` or a shared variable.
    counter,  ///< If it is a loop's, the head begins with the loop's keyword.
    // MeDLey's.
    structure,
    task,
    variable,  ///< Of a task or a structure.
    send,
    receive,
    collective,
  };

  Kind kind = Kind::name;
  std::string_view text;
  std::size_t token = 0;  ///< The first of the name.
  TokenRange head;        ///< The words that declare it, without any body.
  TokenRange scope;
  std::string_view task;  ///< To which it belongs, if to any.

  [[nodiscard]] bool is_routine() const { return kind == Kind::sub || kind == Kind::import; }
  /// In `for i = 0..i`, the second `i` is an outer one.
  [[nodiscard]] bool holds_at(std::size_t place) const {
    return scope.contains(place) && !TokenRange{token + 1, head.end}.contains(place);
  }
};

class Outline {
 public:
  explicit Outline(const TokenReader& in) : in_(in) {}

  /// Begins a scope at the next token, and returns its depth, which is 1 or more.
  std::size_t open(std::string_view task = {});
  [[nodiscard]] std::size_t depth() const { return open_.size(); }
  /// Ends that scope and those inside it, which an error may have left open.
  void close(std::size_t depth);

  /// The head runs from the token `first` to the last one taken, and `name` is a view of one of its tokens or more.
  /// A sub or an import holds in the whole file, and anything else in the innermost scope.
  void declare(Declared::Kind kind, std::string_view name, std::size_t first);

  std::vector<Declared> finish() &&;

 private:
  struct OpenScope {
    std::size_t begin = 0;
    std::string_view task;
    std::vector<std::size_t> members;  ///< Into `declared_`.
  };

  const TokenReader& in_;
  std::vector<OpenScope> open_;
  std::vector<Declared> declared_;
};

}  // namespace frag::lang::syntax
