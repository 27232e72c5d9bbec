#include "runtime/messages/queues.hpp"

#include <cstring>
#include <random>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include "runtime/messages/protocol.hpp"

namespace frag::rt {
namespace {

struct OfSeries {
  Int series;
  Int extra;
};
using SeriesMessages = Protocol<ServiceId::routes, 0, OfSeries>;

/// All that a reader can see of it.
std::string contents_of(const Message& message) {
  const Value& value = message.value;
  const std::string bytes = value.has_buffer()                  ? fmt::format("{} {}", value.buffer().element.size,
                                                                              std::string_view(value.text(), value.buffer().size))
                            : value.kind() == Value::Kind::real ? fmt::format("{:a}", value.real())
                                                                : fmt::to_string(value.integer());
  return fmt::format("{} {} {} {} {} {} {}", static_cast<int>(message.service), message.due, message.charge,
                     message.debtor.account, std::span(message.words(), message.word_count()),
                     static_cast<int>(value.kind()), bytes);
}

Value random_value(Int series, std::mt19937_64& random) {
  if (series == 0) return Value(static_cast<Int>(random()));
  if (series == 1) return Value(-1e-300 * static_cast<double>(random()));
  const std::string text(random() % (series == 2 ? 40 : 2000), static_cast<char>(random()));
  if (series == 2) return Value::string(text.data(), text.size());
  Value block = Value::block(text.size() / 4, {ElementKind::floating, 4});
  std::memcpy(block.buffer().data(), text.data(), block.buffer().size);
  return block;
}

TEST(MessageHeap, GivesBackWhatItHasBundledInTheOrderOfPositions) {
  std::mt19937_64 random(1);
  MessageHeap heap{};
  std::multiset<std::pair<Int, std::string>> expected;
  const auto take_one = [&] {
    const MessagePtr message = heap.pop();
    ASSERT_EQ(message->due, expected.begin()->first);
    const auto found = expected.find({message->due, contents_of(*message)});
    ASSERT_NE(found, expected.end());
    expected.erase(found);
  };
  for (Int k = 0; k < 20'000; ++k) {
    const auto series = static_cast<Int>(random() % 4);
    const std::vector<Int> indices(1 + series % 2, k % 7 == 0 ? INT64_MIN : -k);
    MessagePtr message = SeriesMessages::make(OfSeries{series, k % 5 == 0 ? INT64_MAX : k},
                                              std::vector<Int>{1, k / 100}, indices, random_value(series, random));
    message->charge = k % 3;
    message->debtor = {0, static_cast<int>(k % 2)};
    const Int position = message->due = series == 0 ? -k : static_cast<Int>(random() % 1000);
    expected.emplace(position, contents_of(*message));
    heap.push(position, std::move(message));
    heap.bundle_beyond(MessageHeap::kFew);
    if (k % 3 == 0) take_one();
  }
  std::size_t held = 0;
  heap.for_each([&](const Message&) { ++held; });
  EXPECT_LT(held, expected.size() / 2);
  while (!expected.empty() && !HasFailure()) take_one();
  EXPECT_TRUE(heap.empty());
  heap.clear();
}

}  // namespace
}  // namespace frag::rt
