#include "runtime/messages/inbox.hpp"

#include <numeric>
#include <random>
#include <set>
#include <thread>
#include <tuple>
#include <vector>

#include <gtest/gtest.h>

#include "runtime/messages/protocol.hpp"
#include "runtime/values/elements.hpp"

namespace frag::rt {
namespace {

constexpr int kSenders = 3;
constexpr int kMessages = 20000;

struct Numbered {
  Word<int> number;
};
struct Wide {
  Word<const Int*> address;
  Word<int> small;
  Int first, second;
};
using Sample = Protocol<ServiceId::instances, Header::kAlarm, Numbered, Wide>;

int number_of(const Message& message) { return Sample::get<Numbered>(message).number; }

/// A string, a number, or a block that may be short enough to be copied.
Value value_number(int number) {
  if (number % 3 == 0) return Value::string("text", 4);
  if (number % 3 == 1) return Value(Int{number});
  const std::size_t count = number % 37;
  Value block = Value::block(count, {ElementKind::signed_integer, sizeof number});
  std::iota(reinterpret_cast<int*>(block.buffer().data()), reinterpret_cast<int*>(block.buffer().data()) + count,
            number);
  return block;
}

/// Some are too long for a slot, or are so with their block.
MessagePtr message_number(int sender, int number) {
  const std::vector<Int> indices(number % 1000 == 999 ? 40 : number % 100 == 50 ? 26 : number % 5, number);
  const Int path[] = {sender, -number};
  MessagePtr message = Sample::make(Numbered{number}, path, indices, value_number(number));
  message->sender = sender;
  return message;
}

TEST(Inbox, KeepsEachSendersOrderThroughAFullRing) {
  Inbox inbox;
  std::vector<std::jthread> senders;
  senders.reserve(kSenders);
  for (int sender = 0; sender < kSenders; ++sender) {
    senders.emplace_back([&inbox, sender] {
      for (int number = 0; number < kMessages; ++number) {
        inbox.push(message_number(sender, number));
        if (number % 97 == 0) std::this_thread::yield();
      }
    });
  }
  std::vector<int> counts(kSenders);
  MessageQueue queue{};
  for (int left = kSenders * kMessages; left > 0;) {
    inbox.sleep(std::chrono::hours(1));  // So a lost wake-up is a timeout.
    inbox.take(queue);
    for (; const MessagePtr message = queue.pop(); --left) {
      const MessagePtr expected = message_number(message->sender, counts[message->sender]++);
      ASSERT_EQ(number_of(*message), number_of(*expected));
      ASSERT_TRUE(std::ranges::equal(message->path(), expected->path()));
      ASSERT_TRUE(std::ranges::equal(message->indices(), expected->indices()));
      ASSERT_TRUE(is_same(message->value, expected->value));
      ASSERT_TRUE(!message->value.has_buffer() || message->value.buffer().element == expected->value.buffer().element);
    }
  }
  EXPECT_TRUE(inbox.empty());
}

TEST(Inbox, CopiesAShortBlockOnlyForAService) {
  Inbox inbox;
  MessageQueue queue{};
  const auto arrives_as_it_is = [&](ServiceId service, std::size_t bytes) {
    const Value block = Value::block(bytes, {});
    std::fill_n(block.buffer().data(), bytes, std::byte{7});
    MessagePtr message = Sample::make(Numbered{}, {}, {}, block);
    message->service = service;
    inbox.push(std::move(message));
    inbox.take(queue);
    message = queue.pop();
    EXPECT_TRUE(is_same(message->value, block));
    return &message->value.buffer() == &block.buffer();
  };
  EXPECT_FALSE(arrives_as_it_is(ServiceId::instances, 128));
  EXPECT_TRUE(arrives_as_it_is(ServiceId::instances, 129));
  EXPECT_TRUE(arrives_as_it_is(ServiceId::routes, 8));
}

TEST(Inbox, KeepsNumbersOfEverySize) {
  Inbox inbox;
  MessageQueue queue{};
  for (const Int number : {Int{0}, Int{127}, Int{128}, Int{-1}, Int{1} << 35, INT64_MAX, INT64_MIN}) {
    const auto small = static_cast<int>(number % INT32_MAX);
    const std::vector<Int> words(number == INT64_MIN ? 10 : 2, number);
    const MessagePtr sent = Sample::make(Wide{words.data(), small, number, -1}, words, words);
    sent->sender = sent->relay_end = sent->debtor.worker = small;
    sent->charge = number;
    inbox.push(sent->clone());
    inbox.take(queue);
    const MessagePtr got = queue.pop();
    const auto fields = [](const Header& h) {
      return std::tie(h.service, h.kind, h.flags, h.sender, h.relay_end, h.debtor.worker, h.debtor.account, h.charge);
    };
    EXPECT_EQ(fields(*got), fields(*sent)) << number;
    Sample::visit(
        *got, [](const Numbered&) { ADD_FAILURE(); },
        [&](const Wide& body) {
          EXPECT_EQ(std::tuple(*body.address, *body.small, body.first, body.second),
                    std::tuple(words.data(), small, number, -1));
        });
    EXPECT_TRUE(std::ranges::equal(got->path(), words) && std::ranges::equal(got->indices(), words)) << number;
  }
}

TEST(MessageHeap, SortsByPositionAndThenByArrival) {
  std::minstd_rand dice(1);
  MessageHeap heap{};
  std::set<std::pair<Int, int>> expected;
  for (int number = 0; number < 5000; ++number) {
    if (expected.empty() || dice() % 2 == 0) {
      const auto position = static_cast<Int>(number / 50 + dice() % 4);
      heap.push(position, Sample::make(Numbered{number}));
      expected.emplace(position, number);
      continue;
    }
    const auto [position, first] = expected.extract(expected.begin()).value();
    EXPECT_TRUE(heap.has_due(position) && !heap.has_due(position - 1));
    EXPECT_EQ(number_of(*heap.pop()), first);
  }
  heap.clear();
}

TEST(Inbox, LetsGoOfWhatNobodyTakes) {
  const Value text = Value::string("text", 4);
  {
    Inbox inbox;
    for (int count = 0; count < 200; ++count) inbox.push(Sample::make(Numbered{}, {}, {}, text));
  }
  EXPECT_FALSE(text.is_shared());
}

}  // namespace
}  // namespace frag::rt
