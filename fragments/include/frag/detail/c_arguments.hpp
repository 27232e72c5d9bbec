// The parameters of code fragments in C and Fortran, for the C++ with which mdl-fragc registers those. Internal.
#pragma once

#include <frag/fragment.h>
#include <frag/fragment.hpp>

namespace frag::detail {

/// What the `state` of a `frag_in`, `frag_inout` or `frag_out` points at.
struct CSlot {
  /// Ends the change of a value that has been taken over.
  void store_change();

  rt::Value* value = nullptr;
  int argument = 0;
  int member = -1;
  rt::Value converted;  ///< A block, if `value` has been read as another type.
};

/// Likewise for a set.
struct CSet {
  std::span<CSlot> members;
  int argument;
};

/// Around a call of Fortran, whose `frag_fail` only notes its message here. An exception would skip the freeing of
/// allocatable arrays, and leave a unit locked in the middle of a `write`.
class LaterFailure {
 public:
  LaterFailure();
  LaterFailure(const LaterFailure&) = delete;
  LaterFailure& operator=(const LaterFailure&) = delete;
  ~LaterFailure();

  void raise() const {
    if (message.has_buffer()) rt::fail("%s", message.text());
  }

  rt::Value message;

 private:
  LaterFailure* outer_;
};

template <class Handle, char kLetter>
class CArgument {
 public:
  static constexpr char kKind = kLetter;
  CArgument(rt::Value& slot, int position) : slot_{&slot, position, -1, {}} {}
  [[nodiscard]] Handle get() { return {&slot_}; }
  void finish() requires std::is_same_v<Handle, frag_inout> { slot_.store_change(); }

 private:
  CSlot slot_;
};

template <class Handle, char kLetter>
class CSetArgument {
 public:
  static constexpr char kKind = kLetter;
  CSetArgument(rt::Value& slot, int position) : members_(slot.member_count()), set_{members_.elements, position} {
    for (int k = 0; CSlot & member : set_.members) {
      member = {slot.members() + k, position, k, {}};
      ++k;
    }
  }
  [[nodiscard]] Handle get() { return {&set_}; }

 private:
  Scratch<CSlot> members_;
  CSet set_;
};

template <>
class Argument<frag_in> : public CArgument<frag_in, 'v'> {
  using CArgument::CArgument;
};
template <>
class Argument<frag_inout> : public CArgument<frag_inout, 't'> {
  using CArgument::CArgument;
};
template <>
class Argument<frag_out> : public CArgument<frag_out, 'n'> {
  using CArgument::CArgument;
};
template <>
class Argument<frag_in_set> : public CSetArgument<frag_in_set, 'V'> {
  using CSetArgument::CSetArgument;
};
template <>
class Argument<frag_out_set> : public CSetArgument<frag_out_set, 'N'> {
  using CSetArgument::CSetArgument;
};

}  // namespace frag::detail
