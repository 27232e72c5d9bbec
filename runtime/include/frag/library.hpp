// What a host in C++ needs to call a library of `mdl-fragc --library`; docs/library.md is the manual.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <frag/library.h>

namespace frag {

struct SessionOptions {
  int threads = 0;  ///< Of each rank. 0 takes the CPUs that a rank has to itself, or 1 if MPI does not allow more.
};

/// A failed call throws it on every rank, with the same text. The session stays usable.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The blocks `first` to `end - 1` of an array.
using BlockRange = frag_range;

namespace detail {

struct Free {
  void operator()(frag_session* session) const { frag_session_destroy(session); }
  void operator()(frag_owner* owner) const { frag_release(owner); }
  void operator()(void* memory) const { std::free(memory); }
};
template <class T>
using Owned = std::unique_ptr<T, Free>;

/// Calls a function of <frag/library.h>, and throws its message.
template <class Function, class... Arguments>
void checked(Function& function, Arguments... arguments) {
  char* text = nullptr;
  const frag_status status = function(arguments..., &text);
  const Owned<char> message(text);
  if (status != FRAG_OK) throw Error(text != nullptr ? text : "error: out of memory");
}

}  // namespace detail

/// The ranks and threads that calls run on. It takes one call at a time, of any library.
class Session {
 public:
  /// This process alone, without MPI. For a communicator, see <frag/mpi.hpp>.
  explicit Session(const SessionOptions& options = {}) {
    frag_session* session = nullptr;
    detail::checked(frag_session_create, options.threads, &session);
    session_.reset(session);
  }
  explicit Session(detail::Owned<frag_session> session) : session_(std::move(session)) {}

  [[nodiscard]] int rank() const { return frag_session_rank(get()); }
  [[nodiscard]] int ranks() const { return frag_session_ranks(get()); }
  [[nodiscard]] int threads() const { return frag_session_threads(get()); }

  /// Those of so many blocks that this rank passes and gets. There may be none.
  [[nodiscard]] BlockRange share_of(std::int64_t blocks) const { return frag_session_share_of(get(), blocks); }

  /// Words of a program's command line for all later calls, in place of the earlier ones. Every rank must give the
  /// same.
  // NOLINTNEXTLINE(readability-make-member-function-const)
  void set_options(const std::vector<std::string>& words) {
    std::vector<const char*> texts;
    for (const std::string& word : words) texts.push_back(word.c_str());
    detail::checked(frag_session_set_options, get(), static_cast<int>(texts.size()), texts.data());
  }

  /// For the functions of <frag/library.h>.
  [[nodiscard]] frag_session* get() const { return session_.get(); }

 private:
  detail::Owned<frag_session> session_;
};

/// An input array: this rank's blocks, in order, where the host keeps them. A call never changes them.
template <class T>
class InBlocks {
 public:
  /// One block: a `std::vector<T>`, a `std::span<T>`, or the like.
  template <class Elements>
  requires std::is_convertible_v<const Elements&, std::span<const T>> InBlocks(const Elements& block) { add(block); }

  /// Any number: a container of those.
  template <class Container>
  requires std::is_convertible_v<const typename Container::value_type&, std::span<const T>> InBlocks(
      const Container& blocks) {
    for (const auto& block : blocks) add(block);
  }

  [[nodiscard]] frag_argument argument() const {
    return {0, 0, const_cast<frag_any_block*>(blocks_.data()), std::ssize(blocks_)};
  }

 private:
  void add(std::span<const T> block) { blocks_.push_back({const_cast<T*>(block.data()), std::ssize(block), nullptr}); }

  std::vector<frag_any_block> blocks_;
};

/// A block of a result, in the memory that its code fragment wrote. It owns that, and may outlive the session.
template <class T>
class Block {
 public:
  Block() = default;
  /// Takes the block's owner.
  explicit Block(frag_any_block& block)
      : elements_(static_cast<T*>(block.data), static_cast<std::size_t>(block.size)),
        owner_(std::exchange(block.owner, nullptr)) {}

  [[nodiscard]] std::size_t size() const { return owner_ ? elements_.size() : 0; }
  [[nodiscard]] bool empty() const { return size() == 0; }
  [[nodiscard]] T* data() const { return owner_ ? elements_.data() : nullptr; }
  [[nodiscard]] T* begin() const { return data(); }
  [[nodiscard]] T* end() const { return data() + size(); }
  T& operator[](std::size_t index) const { return elements_[index]; }

 private:
  std::span<T> elements_;
  detail::Owned<frag_owner> owner_;
};

namespace detail {

// How a library's header passes each kind of input, and takes each kind of result.

inline frag_argument argument(std::int64_t number) { return {number, 0, nullptr, 0}; }
inline frag_argument argument(double number) { return {0, number, nullptr, 0}; }
inline frag_argument argument(std::string_view text) {
  return {0, 0, const_cast<char*>(text.data()), std::ssize(text)};
}

inline std::string take_string(const frag_argument& result) {
  const Owned<char> text(static_cast<char*>(result.data));
  return {text.get(), static_cast<std::size_t>(result.size)};
}

template <class T>
std::vector<Block<T>> take_blocks(const frag_argument& result) {
  const Owned<frag_any_block> blocks(static_cast<frag_any_block*>(result.data));
  return std::vector<Block<T>>(blocks.get(), blocks.get() + result.size);
}

}  // namespace detail
}  // namespace frag
