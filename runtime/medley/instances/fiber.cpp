#include "runtime/medley/instances/fiber.hpp"

#include <cxxabi.h>
#include <sys/mman.h>

#include <cerrno>
#include <cstring>
#include <exception>
#include <utility>

#include <boost/context/fiber.hpp>
#include <frag/detail/value.hpp>

#include "runtime/medley/instances/stack_notes.hpp"
#include "runtime/memory/pages.hpp"
#include "runtime/schedule/activity.hpp"
#include "runtime/values/float_mode.hpp"

namespace frag::rt::medley {
namespace {

namespace context = boost::context;

/// It costs only addresses, and libraries that do not probe their frames must not jump over it.
constexpr std::size_t kGuardBytes = std::size_t{1} << 20;

/// Whether Boost.Context saves it with the registers.
#ifdef __x86_64__
constexpr bool kSwitchKeepsFloatMode = true;
#else
constexpr bool kSwitchKeepsFloatMode = false;
#endif

/// The C++ ABI's record of the exceptions that a thread is handling. A fiber may suspend inside a `catch`.
struct Handling {
  void* caught = nullptr;
  unsigned uncaught = 0;
};

/// Boost.Context's StackAllocator, for a stack that exists already.
struct GivenStack {
  context::stack_context stack;

  [[nodiscard]] context::stack_context allocate() const { return stack; }
  static void deallocate(context::stack_context& /*stack*/) {}
};

}  // namespace

struct Fiber::State {
  StackGuard guard;  ///< The start of the mapping.
  std::size_t bytes = 0;
  context::fiber inside;
  context::fiber outside;
  Handling handling;
  Handling* threads_handling = nullptr;
  FloatMode float_mode;  ///< While it is suspended.
  std::exception_ptr failure;
  StackNotes notes;
};

namespace {

std::byte* map_stack(std::size_t bytes) {
  void* const start = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  auto* const guard = static_cast<std::byte*>(start);
  if (start == MAP_FAILED || mprotect(guard + kGuardBytes, bytes - kGuardBytes, PROT_READ | PROT_WRITE) != 0) {
    const int cause = errno;
    if (start != MAP_FAILED) munmap(start, bytes);
    fail("cannot make its stack: %s; use fewer instances, more ranks or a smaller --stack, or raise vm.max_map_count",
         std::strerror(cause));
  }
  madvise(start, bytes, MADV_NOHUGEPAGE);  // Most instances touch a few pages.
  return guard;
}

}  // namespace

Fiber::Fiber(std::size_t stack_bytes, std::string last_words, std::function<void()> body)
    : state_(std::make_unique<State>()) {
  State& state = *state_;
  state.bytes = kGuardBytes + (stack_bytes + page_bytes() - 1) / page_bytes() * page_bytes();
  std::byte* const mapping = map_stack(state.bytes);
  state.guard = {mapping, mapping + kGuardBytes, std::move(last_words)};
  GivenStack given;
  given.stack.size = state.bytes - kGuardBytes;
  given.stack.sp = mapping + state.bytes;
  state.notes = {state.guard.end, given.stack.size};
  state.inside = context::fiber(std::allocator_arg, given, [&state, body = std::move(body)](context::fiber&& caller) {
    state.notes.after_entering();
    state.outside = std::move(caller);
    try {
      body();
    } catch (...) {
      state.failure = std::current_exception();
    }
    state.notes.before_leaving(/*for_good=*/true);
    return std::move(state.outside);
  });
}

Fiber::~Fiber() {
  const bool may_unmap = state_->notes.release(/*is_abandoned=*/!is_over());
  std::construct_at(&state_->inside);  // Its destructor would unwind the stack.
  if (may_unmap) munmap(state_->guard.begin, state_->bytes);
}

void Fiber::resume() {
  if (state_->threads_handling == nullptr)
    state_->threads_handling = reinterpret_cast<Handling*>(abi::__cxa_get_globals());
  Handling& handling = *state_->threads_handling;
  std::swap(handling, state_->handling);
  activity.guard.store(&state_->guard, std::memory_order_relaxed);
  if constexpr (!kSwitchKeepsFloatMode) state_->float_mode.enter();
  state_->notes.before_entering();
  state_->inside = std::move(state_->inside).resume();
  state_->notes.after_leaving();
  if constexpr (!kSwitchKeepsFloatMode) state_->float_mode = FloatMode::current();
  activity.guard.store(nullptr, std::memory_order_relaxed);
  std::swap(handling, state_->handling);
  if (state_->failure) std::rethrow_exception(state_->failure);
}

void Fiber::suspend() {
  state_->notes.before_leaving(/*for_good=*/false);
  state_->outside = std::move(state_->outside).resume();
  state_->notes.after_entering();
}

bool Fiber::is_over() const { return !state_->inside; }

}  // namespace frag::rt::medley
