// What a host program needs to call a library of `mdl-fragc --library`; docs/library.md is the manual.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <frag/detail/number_type.hpp>
#include <frag/detail/port.hpp>

namespace frag {

class Session;
struct SessionOptions {
  int threads = 0;  ///< Of each rank. 0 takes the CPUs that a rank has to itself, or 1 if MPI does not allow more.
};

namespace detail {
class Call;
struct SessionState;
Session session_on(const void* communicator, const SessionOptions& options);
}  // namespace detail

/// A failed call throws it on every rank, with the same text. The session stays usable.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The blocks `first` to `end - 1` of an array.
struct BlockRange {
  std::int64_t first;
  std::int64_t end;
};

/// The ranks and threads that calls run on. It takes one call at a time, of any library.
class Session {
 public:
  /// This process alone, without MPI. For a communicator, see <frag/mpi.hpp>.
  explicit Session(const SessionOptions& options = {});
  Session(Session&& other) noexcept;
  Session& operator=(Session&& other) noexcept;
  ~Session();

  [[nodiscard]] int rank() const;
  [[nodiscard]] int ranks() const;
  [[nodiscard]] int threads() const;

  /// Those of so many blocks that this rank passes and gets. There may be none.
  [[nodiscard]] BlockRange share_of(std::int64_t blocks) const;

 private:
  friend class detail::Call;
  friend Session detail::session_on(const void* communicator, const SessionOptions& options);
  explicit Session(std::unique_ptr<detail::SessionState> state);

  std::unique_ptr<detail::SessionState> state_;
};

/// An input array: this rank's blocks, in order, where the host keeps them. A call never changes them.
template <class T>
class InBlocks {
 public:
  /// One block: a `std::vector<T>`, a `std::span<T>`, or the like.
  template <class Elements>
  requires std::is_convertible_v<const Elements&, std::span<const T>> InBlocks(const Elements& block)
      : blocks_{std::span<const T>(block)} {}

  /// Any number: a container of those.
  template <class Container>
  requires std::is_convertible_v<const typename Container::value_type&, std::span<const T>> InBlocks(
      const Container& blocks)
      : blocks_(blocks.begin(), blocks.end()) {}

 private:
  friend class detail::Call;
  std::vector<std::span<const T>> blocks_;
};

/// A block of a result, in the memory that its code fragment wrote. It owns that, and may outlive the session.
template <class T>
class Block {
 public:
  Block() = default;
  Block(Block&&) noexcept = default;
  Block& operator=(Block&&) noexcept = default;
  ~Block() = default;

  [[nodiscard]] std::size_t size() const { return value_.has_buffer() ? value_.buffer().size / sizeof(T) : 0; }
  [[nodiscard]] bool empty() const { return size() == 0; }
  [[nodiscard]] T* data() const { return value_.has_buffer() ? reinterpret_cast<T*>(value_.buffer().data()) : nullptr; }
  [[nodiscard]] T* begin() const { return data(); }
  [[nodiscard]] T* end() const { return data() + size(); }
  T& operator[](std::size_t index) const { return data()[index]; }

 private:
  friend class detail::Call;
  explicit Block(rt::Value value) : value_(std::move(value)) {}

  rt::Value value_;
};

namespace detail {

/// What a library's header does for one call: it declares each parameter in turn, runs, and takes the results.
class Call {
 public:
  Call(Session& session, const rt::ExportInfo& exported) : session_(session), exported_(exported) {}

  void give_value(const char* name, std::int64_t number) { add(name, rt::Port::Role::value).add(rt::Value(number)); }
  void give_value(const char* name, double number) { add(name, rt::Port::Role::value).add(rt::Value(number)); }
  void give_value(const char* name, std::string_view text) {
    add(name, rt::Port::Role::value).add(rt::Value::string(text.data(), text.size()));
  }

  template <class T>
  void give_blocks(const char* name, std::int64_t count, const InBlocks<T>& blocks) {
    rt::Port& port = add(name, rt::Port::Role::input, count, rt::kNumberType<T>);
    for (const std::span<const T> block : blocks.blocks_) port.lend(block.data(), block.size_bytes());
  }

  template <class T>
  void expect_blocks(const char* name, std::int64_t count) {
    add(name, rt::Port::Role::output, count, rt::kNumberType<T>);
  }

  template <class T>
  void expect_value(const char* name) {
    using enum rt::Port::Role;
    add(name, std::is_same_v<T, std::string> ? string : std::is_same_v<T, double> ? real : integer, session_.ranks());
  }

  void run();

  template <class T>
  std::vector<Block<T>> take_blocks(int position) {
    std::vector<Block<T>> blocks;
    for (rt::Value& block : ports_[position].values) blocks.push_back(Block<T>(std::move(block)));
    return blocks;
  }

  template <class T>
  T take_value(int position) {
    const rt::Value& value = ports_[position].values.front();
    if constexpr (std::is_same_v<T, std::string>) {
      return {value.text(), value.buffer().size - 1};
    } else if constexpr (std::is_same_v<T, double>) {
      return value.real();
    } else {
      return value.integer();
    }
  }

 private:
  rt::Port& add(const char* name, rt::Port::Role role, std::int64_t count = 0, rt::ElementType element = {}) {
    return ports_.emplace_back(rt::Port{name, role, count, element, 0, {}});
  }

  Session& session_;
  rt::ExportInfo exported_;
  std::vector<rt::Port> ports_;
};

}  // namespace detail
}  // namespace frag
