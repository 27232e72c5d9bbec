#include "runtime/checkpoints/history.hpp"

#include <array>
#include <bit>

#include "runtime/values/wire.hpp"

namespace frag::rt::checkpoints {

void History::add(Int position, const SavedElement& element) {
  constexpr std::size_t kPageBytes = 16 << 10;
  if (pages_.empty() || pages_.back().size() >= kPageBytes) {
    if (!pages_.empty()) pages_.back().shrink_to_fit();
    pages_.emplace_back();
  }
  const auto put = [&page = pages_.back()](Int number) {
    std::array<std::byte, kMostBytesOfANumber> bytes{};
    std::byte* end = bytes.data();
    put_number(end, number);
    page.insert(page.end(), bytes.data(), end);
  };
  const bool is_real = element.value.kind() == Value::Kind::real;
  for (const Int number :
       {position, Int{element.name}, Int{element.statement}, Int{element.scope_depth}, std::ssize(element.indices)})
    put(number);
  for (const Int index : element.indices) put(index);
  put(is_real ? 1 : 0);
  put(is_real ? std::bit_cast<Int>(element.value.real()) : element.value.integer());
}

void History::for_each(const std::function<void(Int, const SavedElement&)>& visit) const {
  for (const std::vector<std::byte>& page : pages_) {
    for (const std::byte* next = page.data(); next != page.data() + page.size();) {
      const auto position = get_number<Int>(next);
      SavedElement element{get_number<int>(next), get_number<int>(next), get_number<int>(next)};
      element.indices.resize(get_number<std::size_t>(next));
      for (Int& index : element.indices) index = get_number<Int>(next);
      const bool is_real = get_number<int>(next) != 0;
      const auto bits = get_number<Int>(next);
      element.value = is_real ? Value(std::bit_cast<double>(bits)) : Value(bits);
      visit(position, element);
    }
  }
}

}  // namespace frag::rt::checkpoints
