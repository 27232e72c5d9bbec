// The value of a data fragment. Internal: user code reaches it through <frag/fragment.hpp>.
#pragma once

#if __cplusplus < 202002L
#error "mdl-frag needs -std=c++20 or later"
#endif

#include <cstddef>
#include <cstdint>

namespace frag::rt {

using Int = std::int64_t;

/// Ends the run. The runtime adds the statement at fault and its indices to the message.
[[noreturn]] __attribute__((format(printf, 1, 2), cold)) void fail(const char* format, ...);

/// What a block's elements are. `bytes` may be read as anything; `structure` as any structure of the same size,
/// which `complex` also counts as.
enum class ElementKind : std::uint8_t { bytes, structure, signed_integer, unsigned_integer, floating, complex };

/// What a structure consists of. It does not restrict how that may be read.
enum class Makeup : std::uint8_t { unknown, doubles, floats, other };

struct ElementType {
  constexpr ElementType() = default;
  constexpr ElementType(ElementKind its_kind, std::uint32_t its_size, Makeup its_makeup = Makeup::unknown)
      : kind(its_kind), makeup(its_makeup), size(its_size) {}

  ElementKind kind = ElementKind::bytes;
  Makeup makeup = Makeup::unknown;
  std::uint32_t size = 1;

  friend constexpr bool operator==(ElementType a, ElementType b) { return a.kind == b.kind && a.size == b.size; }
};

/// A counted allocation: this header, then `size` bytes aligned to 64, unless those are borrowed from a library's host.
/// An object's `size` is its weight: what it counts as in credits, limits and the cost of moving it.
///
/// Threads: `holders` is changed atomically by anyone. The rest is written only by a sole holder.
struct alignas(64) Buffer {
  /// In `holders`: its data is that of the value which follows the header. See `proxy_of`.
  static constexpr std::uint32_t kIsProxy = 1U << 31;

  std::uint32_t holders;
  ElementType element;
  std::uint32_t padding;    ///< From the start of the allocation to this header.
  bool is_exact;            ///< The allocation ends with the data, and is never reused.
  std::uint16_t numa_node;  ///< Of the heap that mapped a large one.
  std::size_t size;
  std::size_t capacity;         ///< The most that `size` could be; it names the pool's size class.
  std::int32_t debtor_worker;   ///< Whose credit is repaid when the buffer is freed;
  std::int32_t debtor_account;  ///< negative if nobody's.
  Int serial;                   ///< 0, or what `identity_of` has set atomically. A writer must clear it.
  std::byte* start = reinterpret_cast<std::byte*>(this + 1);

  [[nodiscard]] std::byte* data() const { return start; }
  /// From a host, which is then a holder until the run ends; or by a proxy.
  [[nodiscard]] bool is_borrowed() const { return start != reinterpret_cast<const std::byte*>(this + 1); }
};

/// Nothing, a number, or a share in a string, a block, a set of values or an object. Sixteen zero bytes are unset.
class Value {
 public:
  /// `absent` is an optional input whose condition is false.
  enum class Kind : std::uint8_t { unset, absent, integer, real, string, block, set, object };

  Value() = default;
  explicit Value(Int number) : payload_{.integer = number}, kind_(Kind::integer) {}
  explicit Value(double number) : payload_{.real = number}, kind_(Kind::real) {}
  Value(const Value& other) : payload_(other.payload_), kind_(other.kind_) {
    // Relaxed: the copy's source already holds the buffer.
    if (has_buffer()) __atomic_fetch_add(&payload_.buffer->holders, 1, __ATOMIC_RELAXED);
  }
  Value(Value&& other) noexcept : payload_(other.payload_), kind_(other.kind_) { other.kind_ = Kind::unset; }
  Value& operator=(Value other) noexcept {
    reset();
    payload_ = other.payload_;
    kind_ = other.kind_;
    other.kind_ = Kind::unset;
    return *this;
  }
  ~Value() { reset(); }

  static Value absent() {
    Value value;
    value.kind_ = Kind::absent;
    return value;
  }
  /// The buffer holds the text and a final zero, which its size counts.
  static Value string(const char* text, std::size_t length);
  /// Uninitialised. Fails if the memory cannot be had.
  static Value block(std::size_t count, ElementType element);
  /// Of `count` unset members.
  static Value set(std::size_t count);
  /// A string or block whose `bytes` the caller fills.
  static Value uninitialised(Kind kind, std::size_t bytes, ElementType element);

  void reset() noexcept {
    if (has_buffer()) release();
    kind_ = Kind::unset;
  }

  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] bool has_buffer() const { return kind_ >= Kind::string; }
  /// Acquire: pairs with the release by which the other holders let go, so that a sole holder may write.
  [[nodiscard]] bool is_shared() const {
    return has_buffer() && __atomic_load_n(&payload_.buffer->holders, __ATOMIC_ACQUIRE) > 1;
  }

  // Each of these requires the matching kind.
  [[nodiscard]] const Int& integer() const { return payload_.integer; }
  [[nodiscard]] const double& real() const { return payload_.real; }
  [[nodiscard]] Buffer& buffer() const { return *payload_.buffer; }
  [[nodiscard]] const char* text() const { return reinterpret_cast<const char*>(buffer().data()); }
  [[nodiscard]] Value* members() const { return reinterpret_cast<Value*>(buffer().data()); }
  [[nodiscard]] std::size_t member_count() const { return buffer().size / sizeof(Value); }

 private:
  void release() noexcept;

  union Payload {
    Int integer;
    double real;
    Buffer* buffer;
  } payload_{};
  Kind kind_ = Kind::unset;
};

/// A string, block or object with the same contents and no other holder.
Value duplicate(const Value& value);

/// For messages: "an integer", "a block of 12 doubles". Valid until the calling thread's next call.
const char* describe(const Value& value);

/// Lets messages move while a code fragment runs. Does nothing outside a worker.
void progress();

}  // namespace frag::rt
