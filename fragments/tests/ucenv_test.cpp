// LuNA's DF class.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <ucenv/ucenv.h>

#include "fragments/tests/support.hpp"

namespace frag::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// NOLINTNEXTLINE(performance-unnecessary-value-param): the form under test.
void add_into_buffer(const InputDF& number, InputDF buffer, luna::ucenv::InputDF& string, OutputDF& out) {
  buffer.getData<double>()[1] += number.getValue<int>() + static_cast<double>(string.getSize());
  out = buffer;
}

TEST(DF, IsCalledWithValuesHoweverItIsDeclared) {
  Value slots[] = {integer(10), doubles({1, 2}), text("abc"), Value()};
  void (*volatile const symbol)() = reinterpret_cast<void (*)()>(add_into_buffer);  // As opaque as a linker's.
  reinterpret_cast<void (*)(Value&, Value&, Value&, Value&)>(symbol)(slots[0], slots[1], slots[2], slots[3]);
  ASSERT_EQ(&slots[3].buffer(), &slots[1].buffer());
  EXPECT_EQ(slots[3].buffer().holders, 2);
  EXPECT_THAT(contents<double>(slots[3]), ElementsAre(1, 16));
}

TEST(DF, KeepsTheLastScalar) {
  DF df;
  EXPECT_TRUE(df.is_unset());
  df.setValue(7);
  EXPECT_EQ(df.get_type(), TYPE_INT);
  EXPECT_EQ(df.getValue<int>(), 7);
  EXPECT_EQ(df.getSize(), 4);
  df = 1L << 40;
  EXPECT_EQ(df.getValue<long>(), 1L << 40);
  EXPECT_EQ(df.getSize(), 8);
  df.setValue<double>(3);
  EXPECT_EQ(df.get_type(), TYPE_REAL);
  EXPECT_EQ(df.getValue<double>(), 3);
  df = 0.5F;
  EXPECT_EQ(df.get_real(), 0.5);
  df.setValue("text");
  EXPECT_EQ(df.get_type(), TYPE_STRING);
  EXPECT_EQ(df.getValue<std::string>(), "text");
  EXPECT_EQ(df.getSize(), 5);
}

TEST(DF, CreatesAndSharesBuffers) {
  DF first;
  const int* created = first.create<int>(3, 9);
  DF second;
  second.copy(first);
  first.create(0);
  EXPECT_EQ(second.getData<int>(), created);
  EXPECT_THAT(std::vector(created, created + 3), ElementsAre(9, 9, 9));
  EXPECT_EQ(second.getSize(), 12);
  EXPECT_EQ(first.get_type(), TYPE_VALUE);
  EXPECT_EQ(first.get_size(), 0);

  const DF copied(created, 8);
  EXPECT_NE(copied.get_data(), created);
  EXPECT_EQ(copied.getData<int>()[1], 9);
}

TEST(DF, Casts) {
  EXPECT_EQ(DF(-2.9).cast_int(), -2);
  EXPECT_EQ(DF("-12").cast_int(), -12);
  EXPECT_EQ(DF(2.5).cast_real(), 2.5);
  EXPECT_EQ(DF(2).cast_real(), 2);
  EXPECT_EQ(DF("1e-3").cast_real(), 0.001);
  EXPECT_EQ(DF(2.5).cast_string(), "2.500000");
  EXPECT_EQ(DF(12).to_string(), "DF<int>(12)");
  EXPECT_EQ(DF("\x01\xFE", 2).to_string(), "DF<size=2>(01, FE)");
}

TEST(DF, Computes) {
  const DF seven = 7;
  EXPECT_EQ((seven / 2).get_int(), 3);
  EXPECT_EQ((seven / 2.0).get_real(), 3.5);
  EXPECT_EQ((-seven % 4).get_int(), -3);
  EXPECT_EQ((1 + seven * seven - 8).get_int(), 42);
  EXPECT_TRUE(seven == 7.0 && seven != 8 && seven < 7.5 && seven <= 7 && seven > 6 && seven >= 7);
  EXPECT_FALSE(seven && DF(0.0));
  EXPECT_EQ((seven < 8).get_int(), 1);
}

TEST(DF, LendsItsNumber) {
  const DF integer = -5;
  const DF real = 2.5;
  const int* first = &integer.getValue<int>();
  const double* second = &real.getValue<double>();
  EXPECT_EQ(*first + *second, -2.5);
  EXPECT_EQ(DF(-128).getValue<signed char>(), -128);
  EXPECT_THAT(failure([] { return DF(128).getValue<signed char>(); }), HasSubstr("int8_t"));
}

TEST(DF, SurvivesSerialization) {
  for (const DF& df : {DF(), DF(-7), DF(0.25), DF("text"), DF("abc", 3)}) {
    std::vector<char> bytes(df.get_serialization_size());
    EXPECT_EQ(df.serialize(bytes.data(), bytes.size()), bytes.size());
    DF back = 1;
    EXPECT_EQ(back.deserialize(bytes.data(), bytes.size()), bytes.size());
    EXPECT_EQ(back.to_string(), df.to_string());
    EXPECT_THAT(failure([&] { df.serialize(bytes.data(), bytes.size() - 1); }), HasSubstr("there is room for"));
    EXPECT_THAT(failure([&] { back.deserialize(bytes.data(), bytes.size() - 1); }), HasSubstr("there is room for"));
  }
}

TEST(DF, HoldsObjectsAndDestroysThoseThatNothingHolds) {
  const auto token = std::make_shared<int>(7);
  DF kept;
  kept.set(token);
  for (int step = 0; step < 1000; ++step) DF().set(token);
  EXPECT_EQ(token.use_count(), 2);
  EXPECT_EQ(kept.getSize(), sizeof token);
  EXPECT_EQ(**kept.getData<std::shared_ptr<int>>(), 7);

  std::vector<char> bytes(kept.get_serialization_size());
  DF sent;
  sent.deserialize(bytes.data(), kept.serialize(bytes.data(), bytes.size()));
  EXPECT_THAT(failure([&] { sent.getData<std::shared_ptr<int>>(); }), HasSubstr("only on the rank that set it"));
}

TEST(DF, HasTheOlderNames) {
  DF array;
  array.setArray(3, 1.5);
  DF taken;
  taken.grabBuffer(array);
  EXPECT_EQ(taken.getArraySize<double>(), 3);
  EXPECT_EQ(taken.get_data(), array.get_data());
  EXPECT_EQ(taken.getType(), DF::Value);
  EXPECT_EQ(DF(1.5).getType(), DF::Real);
  EXPECT_EQ(DF(4).getInt() + DF(0.5).getReal(), 4.5);
}

TEST(DF, RefusesWhatItDoesNotHold) {
  const char bytes[12] = {};
  const DF buffer(bytes, sizeof bytes);
  EXPECT_THAT(failure([] { return DF(1L << 31).getValue<int>(); }), HasSubstr("2147483648, which does not fit"));
  EXPECT_THAT(failure([] { return DF(-1).getValue<std::size_t>(); }), HasSubstr("uint64_t"));
  EXPECT_THAT(failure([] { return DF(3e9).cast_int(); }), HasSubstr("3000000000, which does not fit"));
  EXPECT_THAT(failure([] { return DF(1.0).getValue<int>(); }), HasSubstr("reads it as an integer"));
  EXPECT_THAT(failure([] { return DF(1).getValue<double>(); }), HasSubstr("reads it as a real"));
  EXPECT_THAT(failure([] { return DF(1).get_data(); }), HasSubstr("reads it as a buffer"));
  EXPECT_THAT(failure([] { return DF().getSize(); }), HasSubstr("not set"));
  EXPECT_THAT(failure([] { return DF("12abc").cast_int(); }), HasSubstr("\"12abc\", which is not an integer"));
  EXPECT_THAT(failure([&] { return buffer.get_string(); }), HasSubstr("reads it as a string"));
  EXPECT_THAT(failure([&] { return buffer.getData<double>(); }), HasSubstr("12 bytes"));
}

TEST(Macros, NeedNoSemicolon) {
  testing::internal::CaptureStderr();
  // clang-format off
  WARN("100%s " + std::to_string(1)) LOG("silent") NOTE("two")
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "warning: 100%s 1\nnote: two\n");
  // clang-format on
  EXPECT_THROW(NIMPL, RuntimeError);
  EXPECT_THAT(failure([] { ABORT("too big") }), testing::ContainsRegex("^too big .*ucenv_test.cpp:[0-9]+"));
}

}  // namespace
}  // namespace frag::test
