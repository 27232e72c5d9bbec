// Objects of the user's types: their hooks, and their way through a packet.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include <frag/detail/operations.hpp>
#include <frag/fragment.hpp>

#include "fragments/tests/support.hpp"
#include "runtime/values/elements.hpp"
#include "runtime/values/wire.hpp"

namespace frag::test {

struct Padded {
  char letter;
  double number;

  bool operator==(const Padded&) const = default;
};

struct Tree {  // NOLINT(readability-identifier-naming): the counter with which Clang copies `more`.
  std::map<std::string, std::vector<Padded>> parts;
  std::multiset<int> marks;
  std::vector<bool> flags{true};
  std::pair<std::optional<int>, std::optional<std::string>> maybe{1, "default"};
  std::array<std::string, 2> names;
  std::string more[2];
  std::vector<Tree> children;

  template <class AnyArchive>
  void serialize(AnyArchive& archive) {
    archive(parts, marks, flags, maybe, names, more, children);
  }
  bool operator==(const Tree&) const = default;
};

/// It cannot be copied, and its hooks are free functions.
struct Field {
  std::size_t count = 0;
  std::unique_ptr<int[]> cells;
  std::size_t unread = 0;
};

void serialize(Archive& archive, Field& field) {
  archive(field.count, field.unread);
  if (archive.is_loading()) field.cells = std::make_unique<int[]>(field.count);
  archive.array(field.cells.get(), field.count - (archive.is_loading() ? field.unread : 0));
}

std::size_t owned_bytes(const Field& field) { return field.count * sizeof(int); }

namespace {

using testing::HasSubstr;

using Texts = std::vector<std::string>;

void add_word(const char* word, InOut<Texts> words) { words->emplace_back(word); }
FRAG_REGISTER(add_word);

void words_or_default(In<Texts> given, Out<Texts> words) {
  if (given.present()) {
    words = *given;
  } else {
    words = {"none"};
  }
}
FRAG_REGISTER(words_or_default);

template <class T>
Value object_value(T object) {
  Value value;
  detail::emplace<T>(value, std::move(object));
  return value;
}

template <class T>
T& object_at(const Value& value) {
  detail::Converted<T> unused;
  return detail::elements_of<T>({&value, 1}, unused).front();
}

/// What another rank gets from one packet.
std::vector<Value> received(const std::vector<Value>& values) {
  rt::Packet packet;
  for (const Value& value : values) rt::WireWriter(packet).put_value(value);
  rt::WireReader reader(packet);
  std::vector<Value> arrived;
  while (!reader.at_end()) arrived.push_back(reader.get_value());
  return arrived;
}

template <class Table>
void expect_same_order_on_arrival(const Table& table) {
  const std::vector<Value> arrived = received({object_value(table)});
  EXPECT_TRUE(std::ranges::equal(object_at<Table>(arrived[0]), table)) << table.size();
  EXPECT_EQ(object_at<Table>(arrived[0]).bucket_count(), table.bucket_count());
}

TEST(Object, KeepsTheOrderOfAHashTable) {
  for (const int count : {0, 1, 12, 700}) {
    std::unordered_map<int, double> map;
    std::unordered_multimap<std::string, int> repeated;
    std::unordered_set<long> crowded;
    crowded.max_load_factor(8);
    for (int k = 0; k < count; ++k) {
      map[k * k % 1009] = k;
      map.erase(3 * k);
      repeated.emplace(std::to_string(k % 37), k);
      crowded.insert(7919L * k * k);
    }
    expect_same_order_on_arrival(map);
    expect_same_order_on_arrival(repeated);
    expect_same_order_on_arrival(crowded);
  }
}

TEST(Object, ArrivesEqual) {
  Tree tree{{{"", {}}, {"two", {{'a', 0.5}, {'b', -1}}}}, {3, 1, 3}, {false, true, true}, {{}, "set"}, {"a", ""}};
  tree.more[1].assign(100000, 'x');  // Far more than its weight says.
  tree.children = {tree, Tree{}};
  const Value sent = object_value(tree);
  const Value arrived = received({sent})[0];
  EXPECT_EQ(arrived.buffer().size, sent.buffer().size);
  EXPECT_TRUE(object_at<Tree>(arrived) == tree);
  EXPECT_TRUE(object_at<Tree>(received({arrived})[0]) == tree);
}

TEST(Object, IsLoadedOnceForAPacket) {
  const Value sent = object_value(Texts{std::string(2000, 'x')});
  const std::vector<Value> arrived = received({sent, sent});
  EXPECT_EQ(&object_at<Texts>(arrived[0]), &object_at<Texts>(arrived[1]));
  EXPECT_NE(&object_at<Texts>(arrived[0]), &object_at<Texts>(sent));
}

TEST(Object, IsSavedAndWeighedAgainAfterAChange) {
  Value slots[] = {text("four"), object_value(Texts{"one"})};
  const Texts* const before = &object_at<Texts>(slots[1]);
  received({slots[1]});
  frag_call_add_word(slots);
  EXPECT_EQ(&object_at<Texts>(slots[1]), before);
  EXPECT_EQ(slots[1].buffer().size, sizeof(Texts) + 2 * sizeof(std::string) + 7);
  EXPECT_EQ(object_at<Texts>(received({slots[1]})[0]), (Texts{"one", "four"}));
}

TEST(Object, MayBeLeftOut) {
  EXPECT_EQ(object_at<Texts>(call(frag_call_words_or_default, {Value::absent(), Value()})[1]), Texts{"none"});
  EXPECT_EQ(object_at<Texts>(call(frag_call_words_or_default, {object_value(Texts{"a"}), Value()})[1]), Texts{"a"});
}

TEST(Object, WithoutACopyConstructorIsCopiedByItsHook) {
  const Value original = object_value(Field{3, std::unique_ptr<int[]>(new int[]{4, 5, 6})});
  EXPECT_EQ(original.buffer().size, sizeof(Field) + 12);
  const Value copy = rt::duplicate(original);
  EXPECT_TRUE(rt::is_same(original, copy));
  EXPECT_EQ(object_at<Field>(copy).cells[2]++, 6);
  EXPECT_FALSE(rt::is_same(original, copy));
}

#if __has_builtin(__builtin_clear_padding)
TEST(Object, IsComparedWithoutPadding) {
  std::vector<Value> values;
  for (const int filling : {0, 0xff}) {
    Padded& padded = object_at<std::vector<Padded>>(values.emplace_back(object_value(std::vector<Padded>(1))))[0];
    std::memset(&padded, filling, sizeof padded);
    padded.letter = 'a';
    padded.number = 1;
  }
  EXPECT_TRUE(rt::is_same(values[0], values[1]));
}
#endif

TEST(Object, RefusesMisuse) {
  const Value field = object_value(Field{3, std::make_unique<int[]>(3), 1});
  const std::string described = "an object of type `frag::test::Field`";
  EXPECT_EQ(failure([&] { object_at<Field>(received({field})[0]); }),
            "argument 1 cannot be read: `serialize` has failed to load " + described +
                ": it reads only 24 of the 28 bytes that were saved");
  EXPECT_EQ(failure([&] { object_at<Field>(doubles({1})); }),
            "argument 1 holds a block of 1 double, but the C++ function reads it as " + described);
  EXPECT_EQ(failure([&] { object_at<std::byte>(field); }),
            "argument 1 holds " + described + ", but the C++ function reads it as std::byte");
  EXPECT_EQ(failure([&] { rt::join(&field, 1); }), "cannot print " + described);
  EXPECT_EQ(failure([&] { rt::slice(field, 0, 0); }), "cannot take a slice of " + described);
  Value sum = field;
  EXPECT_THAT(failure([&] { rt::combine(rt::Combiner::sum, sum, field); }), HasSubstr("cannot reduce " + described));
}

}  // namespace
}  // namespace frag::test
