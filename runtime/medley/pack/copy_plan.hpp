// The pack or unpack of an exchange as plain copies, for the usual case in which it is the same in every call.
#pragma once

#include <optional>
#include <vector>

#include "runtime/medley/pack/content.hpp"

namespace frag::rt::medley {

/// It holds for one set of parameters, and any thread may use it.
class CopyPlan {
 public:
  /// There is none if the routine has ranges, pointers or a collective other than a reduction, or if the general way
  /// might refuse it.
  CopyPlan(const Context& context, const Specification& specification, const Routine& routine);

  /// Does what the routine does, if each of its values is of the declared type and length. Otherwise it changes
  /// nothing, and returns false.
  bool try_to_run(Value* slots) const;

 private:
  struct Variable {
    Routine::Version version;
    ElementType element;
    std::size_t bytes;
    bool is_real;  ///< One `double`, which is a plain number outside a message.
  };
  struct Copy {
    bool unpacks;
    int variable;  ///< Into `variables_`.
    int message;   ///< A slot.
    std::size_t bytes;
    std::vector<Selection::Stretch> stretches;
  };

  bool add_copy(const Scope& scope, const Routine::Move& move, const PieceInfo& piece, ElementType sent);
  [[nodiscard]] bool suits(const Value* slots) const;
  void copy(const Copy& copy, Value* slots) const;

  bool exists_ = false;
  std::vector<Variable> variables_;
  std::vector<Copy> copies_;
};

}  // namespace frag::rt::medley
