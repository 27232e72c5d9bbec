// Moves the elements that a content names between an instance's variables and messages.
#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include <frag/detail/medley.hpp>

#include "runtime/medley/pack/footprint.hpp"

namespace frag::rt::medley {

inline constexpr Int kUnknown = -1;

struct Storage {
  std::byte* data;
  Int length;         ///< In elements. That of a C++ pointer is `kUnknown`.
  Int room = length;  ///< The elements that exist from `data` on, or `kUnknown`.
};

/// Those of one instance: memory of its own in C++, and versions of data fragments in .fa.
class Variables {
 public:
  virtual Storage read(int variable) = 0;
  /// A pointer in .fa grows to `length`.
  virtual Storage write(int variable, Int length) = 0;
  /// Where it begins, for footprints. Variables that share no memory lie apart.
  [[nodiscard]] virtual Int origin(int variable) const = 0;
  [[nodiscard]] virtual bool has(int /*variable*/) const { return true; }
  /// The whole variable as a block with no copy; unset if that cannot be had.
  virtual Value share(int /*variable*/) { return {}; }
  /// The reverse. False if the elements must be copied.
  virtual bool adopt(int /*variable*/, const Value& /*block*/) { return false; }

 protected:
  ~Variables() = default;
};

/// What a content is evaluated in.
struct Scope {
  const Context& context;
  const TaskInfo& task;
  Variables& variables;
  std::span<const Int> ranges;  ///< The first and last of each.

  [[nodiscard]] Int operator()(Formula formula) const { return formula(context).integer(); }
};

/// The elements of one piece, in order. Every member fails if they lie outside the variable.
class Selection {
 public:
  /// Elements at equal distances.
  struct Stretch {
    Int offset;  ///< In bytes, from the start of the variable.
    Int stride;
    Int count;
  };

  Selection(const Scope& scope, const PieceInfo& piece);

  [[nodiscard]] const VariableInfo& variable() const { return scope_.task.variables[variable_]; }
  /// An open selection is all of a pointer's array, and has length `kUnknown` until it is closed.
  [[nodiscard]] bool is_open() const { return length_ == kUnknown; }
  [[nodiscard]] Int length() const { return length_; }
  void close(Int length);
  /// With the variable's own length, if that is known, and otherwise with `implied`, which must then be known.
  void close_for_reading(Int implied = kUnknown);

  void read(Int first, Int count, std::byte* to) const;
  void write(Int first, Int count, const std::byte* from) const;
  /// Like `read`, as a block.
  [[nodiscard]] Value take(Int first, Int count) const;
  /// Like `write`, of a whole block at the start.
  void put(const Value& block) const;
  /// Null unless the elements follow each other.
  [[nodiscard]] std::byte* address() const;
  [[nodiscard]] Int integer(Int position) const;
  [[nodiscard]] std::vector<Stretch> stretches() const;
  /// Adds the bytes of some of its elements.
  void cover(Int first, Int count, StridedRuns& runs) const;
  /// False if it is sure to name no element twice.
  [[nodiscard]] bool may_repeat() const;

 private:
  struct Axis {
    Int count;
    Int stride;
  };

  void add_axis(Axis axis);
  [[nodiscard]] bool is_dense() const { return rank_ == 0 || (rank_ == 1 && axes_[0].stride == 1); }
  [[nodiscard]] Int reach() const;
  void require_room(Storage storage) const;
  [[nodiscard]] std::byte* start(Storage storage) const;
  template <class Address, class Copy>
  void walk(Address origin, Int first, Int count, const Copy& copy) const;

  const Scope& scope_;
  int variable_;
  Int first_;
  Int length_ = 1;
  bool was_open_ = false;
  int rank_ = 0;
  std::array<Axis, 8> axes_;  ///< Without those of one element, and joined where they can be.
};

/// Steps are in elements of `size` bytes.
void copy_elements(std::byte* to, Int to_step, const std::byte* from, Int from_step, Int count, Int size);

/// The type of all the content's elements, or bytes.
ElementType element_of(const TaskInfo& task, ContentInfo content);
inline Int length_of(const Value& block) { return static_cast<Int>(block.buffer().size / block.buffer().element.size); }

Value pack(const Scope& scope, ContentInfo content);
/// The bytes that `pack` would give. It fails for the same wrong ranges and null pointers.
Int checked_size(const Scope& scope, ContentInfo content);
/// Requires that the content `fits`. Fails if it names an element twice.
void unpack(const Scope& scope, ContentInfo content, const Value& message);
/// The content's own memory, if it is contiguous there; otherwise empty. An open pointer gets the rest of `bytes`.
std::span<std::byte> in_place(const Scope& scope, ContentInfo content, Int bytes = kUnknown);

/// An open pointer gets the rest of `bytes`, or if that is unknown one element.
Footprint footprint_of(const Scope& scope, ContentInfo content, Int bytes = kUnknown);

/// Whether a message of this size fills the content, and if not, "3 elements" or "24 bytes" for each of the two.
struct Fit {
  bool fits;
  std::string wanted;
  std::string given;
};
Fit fit(const Scope& scope, ContentInfo content, Int bytes);

/// "`top` (node.mdl:4)".
std::string cited(const char* name, const Location& location);

/// Fails, naming both lines, unless a message from `send` fills `receive`.
void check_length(const Scope& scope, const InteractionInfo& receive, const InteractionInfo& send, Int bytes);

}  // namespace frag::rt::medley
