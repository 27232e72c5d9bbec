// The functions of <frag/fragment.h>. What they throw passes through the frames of C and Fortran.
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <utility>

#include <frag/detail/c_arguments.hpp>

#include "runtime/values/elements.hpp"

namespace frag::detail {
namespace {

static_assert(FRAG_STRUCTURE == static_cast<int>(rt::ElementKind::structure) &&
              FRAG_COMPLEX == static_cast<int>(rt::ElementKind::complex));

constinit thread_local LaterFailure* later_failure = nullptr;

rt::ElementType c_element(int kind, int bytes) {
  // C does not tell what a structure consists of, so no sum may take it for doubles.
  return {static_cast<rt::ElementKind>(kind), static_cast<std::uint32_t>(bytes),
          kind == FRAG_STRUCTURE ? rt::Makeup::other : rt::Makeup::unknown};
}

CSlot& c_slot(void* state) { return *static_cast<CSlot*>(state); }

/// By the rules of `elements_of`.
std::span<std::byte> bytes_as(CSlot& slot, rt::ElementType wanted) {
  const auto whole = [](const rt::Value& block) { return std::span(block.buffer().data(), block.buffer().size); };
  const rt::Value& value = *slot.value;
  const Source source{&value, slot.argument, slot.member};
  if (slot.converted.has_buffer()) {
    if (slot.converted.buffer().element == wanted) return whole(slot.converted);
    rt::fail("argument %d is read as two types", slot.argument);
  }
  if (value.kind() == rt::Value::Kind::block && value.buffer().element == wanted) return whole(value);
  if (wanted.kind == rt::ElementKind::structure) return untyped_bytes(source, wanted, false);
  if (!is_scalar(value)) return converted_bytes(source, wanted, wanted.size == 1, slot.converted);

  slot.converted = rt::Value::block(1, wanted);
  const bool is_number = rt::visit_numbers(slot.converted, [&]<class T>(std::span<T> element) {
    if constexpr (Number<T>) {
      element[0] = to_number<T>(source);
    } else {
      fail_type(source, wanted);
    }
  });
  if (!is_number) fail_type(source, wanted);
  return whole(slot.converted);
}

void* c_elements(void* state, int kind, int bytes, int64_t* count) {
  const std::span<std::byte> found = bytes_as(c_slot(state), c_element(kind, bytes));
  if (count != nullptr) *count = std::ssize(found) / bytes;
  static constinit std::max_align_t nothing{};  // Fortran's pointers cannot be made of a null one.
  return found.data() != nullptr ? static_cast<void*>(found.data()) : &nothing;
}

void* c_member(void* state, int64_t member) {
  const CSet& set = *static_cast<CSet*>(state);
  const auto position = static_cast<std::size_t>(member);
  if (position >= set.members.size()) fail_no_member(set.argument, position, set.members.size());
  return &set.members[position];
}

}  // namespace

LaterFailure::LaterFailure() : outer_(std::exchange(later_failure, this)) {}
LaterFailure::~LaterFailure() { later_failure = outer_; }

void CSlot::store_change() {
  if (!converted.has_buffer()) return;
  if (!is_scalar(*value)) {
    *value = std::move(converted);
    return;
  }
  rt::visit_numbers(converted, [&]<class T>(std::span<T> element) {
    if constexpr (Number<T>) *value = to_scalar(element[0]);
  });
}

}  // namespace frag::detail

const void* frag_read(frag_in input, int kind, int bytes, int64_t* count) {
  return frag::detail::c_elements(input.state, kind, bytes, count);
}

void* frag_change(frag_inout taken_over, int kind, int bytes, int64_t* count) {
  return frag::detail::c_elements(taken_over.state, kind, bytes, count);
}

void* frag_allocate(frag_out output, int kind, int bytes, int64_t count) {
  const frag::detail::CSlot& slot = frag::detail::c_slot(output.state);
  if (count < 0) frag::rt::fail("argument %d cannot have %lld elements", slot.argument, static_cast<long long>(count));
  *slot.value = frag::rt::Value::block(count, frag::detail::c_element(kind, bytes));
  return slot.value->buffer().data();
}

void frag_set_integer(frag_out output, int64_t number) {
  *frag::detail::c_slot(output.state).value = frag::rt::Value(frag::rt::Int{number});
}

void frag_set_real(frag_out output, double number) {
  *frag::detail::c_slot(output.state).value = frag::rt::Value(number);
}

void frag_set_string(frag_out output, const char* text) {
  *frag::detail::c_slot(output.state).value = frag::rt::Value::string(text, std::strlen(text));
}

int frag_is_present(frag_in input) {
  return frag::detail::c_slot(input.state).value->kind() != frag::rt::Value::Kind::absent ? 1 : 0;
}

int64_t frag_in_count(frag_in_set set) { return std::ssize(static_cast<frag::detail::CSet*>(set.state)->members); }
int64_t frag_out_count(frag_out_set set) { return frag_in_count({set.state}); }
frag_in frag_in_member(frag_in_set set, int64_t member) { return {frag::detail::c_member(set.state, member)}; }
frag_out frag_out_member(frag_out_set set, int64_t member) { return {frag::detail::c_member(set.state, member)}; }

void frag_fail(const char* format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  char* text = nullptr;
  const int length = vasprintf(&text, format, arguments);
  va_end(arguments);
  if (length < 0) throw std::bad_alloc();
  frag::rt::fail("%s", std::unique_ptr<char, void (*)(void*)>(text, std::free).get());
}

void frag_fail_later(const char* message) {
  frag::detail::LaterFailure* const failure = frag::detail::later_failure;
  if (failure == nullptr) frag::rt::fail("%s", message);  // Called from C++, or on a thread of the kernel's own.
  if (!failure->message.has_buffer()) failure->message = frag::rt::string_value(message);
}
