#include "fragments/fields/members.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>

#include <frag/detail/number_type.hpp>

#include "runtime/values/conversion.hpp"
#include "runtime/values/numpy.hpp"

namespace frag::fields {
namespace {

constexpr std::size_t kMostComponents = 1024;
constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";

/// Removes the letters and digits at the start, and returns them.
std::string_view take_word(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find_first_not_of(kLetters));
  text.remove_prefix(word.size());
  return word;
}

bool take_mark(std::string_view& text, char mark) {
  const bool is_there = text.starts_with(mark);
  text.remove_prefix(is_there ? 1 : 0);
  return is_there;
}

[[noreturn]] void fail_names(std::string_view text, const std::string& why) {
  rt::fail("in the names \"%s\", %s", std::string(text).c_str(), why.c_str());
}

Member take_member(std::string_view& rest, std::string_view text) {
  Member member{std::string(take_word(rest))};
  if (member.name.empty())
    fail_names(text, "a name of letters, digits and _ should stand at \"" + std::string(rest) + '"');
  if (take_mark(rest, '(')) {
    const std::string_view digits = take_word(rest);
    std::size_t& count = member.count.emplace();
    if (std::from_chars(digits.begin(), digits.end(), count).ptr != digits.end() || count < 1 ||
        count > kMostComponents || !take_mark(rest, ')'))
      fail_names(text,
                 "`" + member.name + "` needs 1 to " + std::to_string(kMostComponents) + " components, as in v(3)");
  }
  if (!take_mark(rest, ':')) return member;
  const std::string_view word = take_word(rest);
  const rt::NumpyType* const type = std::ranges::find(rt::kNumpyTypes, word, &rt::NumpyType::name);
  if (type == std::end(rt::kNumpyTypes))
    fail_names(text,
               "`" + std::string(word) + "` is no type of NumPy's, such as float64, float32, int32 or complex128");
  member.type = type->element;
  return member;
}

template <std::size_t kBytes>
void copy_small(std::byte* to, std::size_t to_stride, const std::byte* from, std::size_t from_stride,
                std::size_t count) {
  for (std::size_t k = 0; k < count; ++k) std::memcpy(to + k * to_stride, from + k * from_stride, kBytes);
}

rt::Makeup makeup_of(std::span<const Member> members) {
  const auto are_all_of = [&](std::size_t bytes) {
    return std::ranges::all_of(members, [&](const Member& member) {
      return member.element.kind >= rt::ElementKind::floating && member.alignment() == bytes;
    });
  };
  return are_all_of(sizeof(double))  ? rt::Makeup::doubles
         : are_all_of(sizeof(float)) ? rt::Makeup::floats
                                     : rt::Makeup::other;
}

}  // namespace

std::vector<Member> parse_members(std::string_view text, std::size_t fields) {
  std::vector<Member> members;
  std::size_t field = 0;
  for (std::string_view rest = text; !rest.empty();) {
    if (take_mark(rest, ' ') || take_mark(rest, ',')) continue;
    if (!members.empty() && members.back().field == field && take_mark(rest, ';')) {
      ++field;
      continue;
    }
    Member member = take_member(rest, text);
    member.field = field;
    if (member.is_saved() && std::ranges::count(members, member.name, &Member::name) > 0)
      fail_names(text, "`" + member.name + "` comes twice");
    members.push_back(std::move(member));
  }
  if (std::ranges::none_of(members, &Member::is_saved)) fail_names(text, "there is no name");
  if (field == 0 && members.size() == fields) {
    for (Member& member : members) member.field = field++;
  }
  if (members.back().field + 1 != fields)
    fail_names(text, "there must be names for " + std::to_string(fields) + " fields, with a `;` after each field's");
  return members;
}

rt::ElementType lay_out(std::span<Member> members, std::size_t field, std::optional<rt::ElementType> actual) {
  const std::span<Member> own(std::ranges::lower_bound(members, field, {}, &Member::field),
                              std::ranges::upper_bound(members, field, {}, &Member::field));
  const bool is_lone = own.size() == 1 && !own.front().count;
  const bool has_numbers = actual && rt::is_number(*actual);
  std::size_t size = 0;
  std::size_t widest = 1;
  std::string names;
  for (Member& member : own) {
    member.element = member.type.value_or(is_lone && has_numbers ? *actual : rt::kNumberType<double>);
    const std::size_t alignment = member.alignment();
    member.offset = rounded_up(size, alignment);
    size = member.offset + member.bytes();
    widest = std::max(widest, alignment);
    names += (names.empty() ? "" : ", ") + member.name +
             (member.count ? '(' + std::to_string(*member.count) + "):" : ":") +
             std::string(rt::numpy_type(member.element)->name);
  }
  const rt::ElementType described =
      is_lone ? own.front().element
              : rt::ElementType{rt::ElementKind::structure, static_cast<std::uint32_t>(rounded_up(size, widest)),
                                makeup_of(own)};
  const bool is_opaque =
      actual && (actual->kind == rt::ElementKind::structure || (actual->kind == rt::ElementKind::complex && !is_lone));
  const rt::Makeup known = actual ? actual->makeup : rt::Makeup::unknown;
  if ((known == rt::Makeup::doubles || known == rt::Makeup::floats) && known != makeup_of(own))
    rt::fail("the names describe (%s), but the structure has only %s", names.c_str(),
             known == rt::Makeup::doubles ? "doubles" : "floats, which are written as in `h:float32`");
  if (actual && (is_opaque ? actual->size != described.size : *actual != described)) {
    rt::fail("the names describe elements of %u bytes (%s), but the data are like %s", described.size, names.c_str(),
             rt::describe(rt::Value::block(1, *actual)));
  }
  return described;
}

void copy_strided(std::byte* to, std::size_t to_stride, const std::byte* from, std::size_t from_stride,
                  std::size_t bytes, std::size_t count) {
  if (to_stride == bytes && from_stride == bytes) return (void)std::copy_n(from, bytes * count, to);
  if (bytes == sizeof(double)) return copy_small<sizeof(double)>(to, to_stride, from, from_stride, count);
  if (bytes == sizeof(float)) return copy_small<sizeof(float)>(to, to_stride, from, from_stride, count);
  for (std::size_t k = 0; k < count; ++k) std::memcpy(to + k * to_stride, from + k * from_stride, bytes);
}

}  // namespace frag::fields
