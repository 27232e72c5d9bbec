// Registered functions, called through their entry points.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstring>
#include <numeric>

#include <frag/fragment.hpp>

#include "fragments/tests/support.hpp"
#include "harness/run.hpp"

namespace frag::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

struct Point {
  double x;
  double y;
};

void scalars(std::int8_t small, std::size_t large, const double& real, const char* pointer, std::string_view view,
             const std::string& string, Out<char> all) {
  all = (std::ostringstream() << +small << ' ' << large << ' ' << real << ' ' << pointer << view << string).str();
}
FRAG_REGISTER(scalars);

template <class T>
void copy(In<T> from, Out<T> to) {
  std::ranges::copy(from, to.allocate(from.size()).begin());
}
void copy_double(In<double> from, Out<double> to) { copy(from, to); }
void copy_float(In<float> from, Out<float> to) { copy(from, to); }
void copy_int(const In<int>& from, Out<int> to) { copy(from, to); }
void copy_unsigned(In<std::uint64_t> from, Out<std::uint64_t> to) { copy(from, to); }
void copy_point(In<Point> from, Out<Point> to) { copy(from, to); }
void copy_bytes(In<std::byte> from, Out<std::byte> to) { copy(from, to); }
FRAG_REGISTER(copy_double);
FRAG_REGISTER(copy_float);
FRAG_REGISTER(copy_int);
FRAG_REGISTER(copy_unsigned);
FRAG_REGISTER(copy_point);
FRAG_REGISTER(copy_bytes);

void set_each_kind(Out<int> whole, Out<float> real, Out<Point> point, Out<char> string) noexcept {
  whole = -7;
  real = 0.5F;
  point = {1, 2};
  string = "replaced";
  string = "kept";
}
FRAG_REGISTER_IMPURE(set_each_kind);

void twice(In<std::uint64_t> number, Out<std::uint64_t> result) { result = 2 * number.value(); }
FRAG_REGISTER(twice);

void reverse(In<char> string, Out<char> reversed) { reversed = std::string(string.rbegin(), string.rend()); }
FRAG_REGISTER(reverse);

void pass_on(In<double> from, Out<double> to) { to.share(from); }
FRAG_REGISTER(pass_on);

void inspect(In<double> input, Out<bool> present, Out<std::size_t> size) {
  present = input.present();
  size = input.size();
}
FRAG_REGISTER(inspect);

void step(InOut<double> reals, InOut<int> count) {
  for (double& real : reals) real += 0.5;
  ++count.value();
}
FRAG_REGISTER(step);

void sum_members(InSet<double> parts, OutSet<double> sums) {
  std::size_t k = 0;
  for (const In<double>& part : parts) sums[k++] = std::accumulate(part.begin(), part.end(), 0.0);
}
FRAG_REGISTER(sum_members);

void pick(InSet<double> parts, int k, Out<double> picked) { picked.share(parts[k]); }
FRAG_REGISTER(pick);

Value set_of(const std::vector<Value>& members) {
  Value set = Value::set(members.size());
  std::ranges::copy(members, set.members());
  return set;
}

TEST(Fragment, ReceivesScalarParameters) {
  const auto slots =
      call(frag_call_scalars, {integer(-128), integer(1L << 40), Value(2.5), text("a"), text("b"), text("c"), Value()});
  EXPECT_STREQ(slots[6].text(), "-128 1099511627776 2.5 abc");
}

TEST(Fragment, ReadsWhatConverts) {
  const rt::ElementType point{rt::ElementKind::structure, 16};
  const struct {
    void (*entry)(Value*);
    Value input;
    rt::ElementType type;
    std::string bytes;
  } cases[] = {
      {frag_call_copy_double, doubles({1, 2}), kDouble, bytes_of<double>({1, 2})},
      {frag_call_copy_double, doubles({}), kDouble, ""},
      {frag_call_copy_double, block<int>(kInt32, {}), kDouble, ""},
      {frag_call_copy_double, Value(1.5), kDouble, bytes_of<double>({1.5})},
      {frag_call_copy_double, integer(3), kDouble, bytes_of<double>({3})},
      {frag_call_copy_double, block<double>(kBytes, {1, 2}), kDouble, bytes_of<double>({1, 2})},
      {frag_call_copy_float, Value(0.1), kFloat, bytes_of<float>({0.1F})},
      {frag_call_copy_int, integer(-2147483648), kInt32, bytes_of<int>({-2147483648})},
      {frag_call_copy_point, block<double>(point, {1, 2, 3, 4}), point, bytes_of<double>({1, 2, 3, 4})},
      {frag_call_copy_bytes, doubles({1, 2}), kBytes, bytes_of<double>({1, 2})},
      {frag_call_copy_bytes, Value(1.5), kBytes, bytes_of<double>({1.5})},
      {frag_call_copy_bytes, text("abc"), kBytes, "abc"},
  };
  for (const auto& [entry, input, type, bytes] : cases) {
    SCOPED_TRACE(std::string(rt::describe(input)));
    const Value output = call(entry, {input, Value()})[1];
    ASSERT_EQ(output.kind(), Kind::block);
    EXPECT_EQ(output.buffer().element, type);
    EXPECT_EQ(bytes_of(contents<char>(output)), bytes);
  }
}

TEST(Fragment, SaysWhatAnArgumentHoldsAndWhatWasExpected) {
  const struct {
    void (*entry)(Value*);
    Value input;
    std::string expected;
  } cases[] = {
      {frag_call_copy_double, block<int>(kBytes, {1, 2, 3}), "double"},
      {frag_call_copy_double, text("1234567"), "double"},
      {frag_call_copy_float, block<int>(kInt32, {1, 16777217}), "float, and element 1 is 16777217"},
      {frag_call_copy_int, block<float>(kFloat, {0.5}), "int32_t, and element 0 is 0.5"},
      {frag_call_copy_int, Value(1.0), "int32_t"},
      {frag_call_copy_point, doubles({1, 2}), "a structure of 16 bytes"},
      {frag_call_copy_point, Value(1.0), "a structure of 16 bytes"},
  };
  for (const auto& test : cases) {
    const std::string holds = rt::describe(test.input);
    EXPECT_EQ(failure([&] {
                call(test.entry, {test.input, Value()});
              }),
              "argument 1 holds " + holds + ", but the C++ function reads it as " + test.expected);
  }
}

TEST(Fragment, RefusesMisuse) {
  const Value none;
  const Value string = text("");
  const struct {
    void (*entry)(Value*);
    std::vector<Value> slots;
    const char* message;
  } cases[] = {
      {frag_call_scalars,
       {integer(128), integer(-1), Value(0.0), string, string, string, none},
       "argument 1 is 128, which does not fit the C++ function's int8_t"},
      {frag_call_scalars, {integer(0), integer(-1), Value(0.0), string, string, string, none}, "argument 2 is -1,"},
      {frag_call_copy_int, {integer(2147483648), none}, "argument 1 is 2147483648,"},
      {frag_call_copy_unsigned, {integer(-1), none}, "uint64_t"},
      {frag_call_twice, {integer(1L << 62), none}, "the result 9223372036854775808 does not fit"},
      {frag_call_twice,
       {block<long>(kBytes, {1, 2}), none},
       "argument 1 has 2 elements, but value() needs exactly one"},
      {frag_call_twice, {Value::absent(), none}, "argument 1 is left out"},
      {frag_call_pass_on, {Value::absent(), none}, "argument 1 is left out"},
      {frag_call_step, {Value(1.0), block<int>(kInt32, {})}, "argument 2 has 0 elements"},
      {frag_call_sum_members, {set_of({Value(1.0), string}), Value::set(2)}, "member 1 of argument 1 holds"},
      {frag_call_sum_members, {set_of({Value(1.0)}), Value::set(0)}, "argument 2 is a set of 0"},
      {frag_call_pick, {set_of({Value(1.0)}), integer(-1), none}, "asks for member -1"},
  };
  for (const auto& test : cases) EXPECT_THAT(failure([&] { call(test.entry, test.slots); }), HasSubstr(test.message));
}

TEST(Fragment, SetsScalarsStructuresAndStrings) {
  const auto slots = call(frag_call_set_each_kind, std::vector<Value>(4));
  ASSERT_THAT((std::vector{slots[0].kind(), slots[1].kind(), slots[2].kind(), slots[3].kind()}),
              ElementsAre(Kind::integer, Kind::real, Kind::block, Kind::string));
  EXPECT_EQ(slots[0].integer(), -7);
  EXPECT_EQ(slots[1].real(), 0.5);
  EXPECT_THAT(contents<double>(slots[2]), ElementsAre(1, 2));
  EXPECT_STREQ(slots[3].text(), "kept");
  EXPECT_STREQ(call(frag_call_reverse, {text("abc"), Value()})[1].text(), "cba");
}

#if __has_builtin(__builtin_clear_padding)
TEST(Fragment, ClearsThePaddingOfAStructure) {
  struct Padded {
    bool flag;
    std::int32_t number;
  } dirty;
  std::memset(&dirty, 0xff, sizeof dirty);
  dirty.flag = false;
  EXPECT_THAT(contents<std::int32_t>(detail::to_value(dirty)), ElementsAre(0, -1));
}
#endif

TEST(Fragment, SharesABlockAndConvertsAScalar) {
  const auto slots = call(frag_call_pass_on, {doubles({1, 2}), Value()});
  EXPECT_EQ(&slots[1].buffer(), &slots[0].buffer());
  const Value scalar = call(frag_call_pass_on, {integer(3), Value()})[1];
  ASSERT_EQ(scalar.kind(), Kind::real);
  EXPECT_EQ(scalar.real(), 3);
}

TEST(Fragment, TellsAnEmptyBlockFromAnInputLeftOut) {
  const auto absent = call(frag_call_inspect, {Value::absent(), Value(), Value()});
  const auto empty = call(frag_call_inspect, {doubles({}), Value(), Value()});
  EXPECT_EQ(absent[1].integer(), 0);
  EXPECT_EQ(empty[1].integer(), 1);
  EXPECT_EQ(absent[2].integer() + empty[2].integer(), 0);
}

TEST(Fragment, WritesBlocksAndScalarsInPlace) {
  Value slots[] = {doubles({1, 2}), integer(-1)};
  const rt::Buffer* before = &slots[0].buffer();
  frag_call_step(slots);
  EXPECT_EQ(&slots[0].buffer(), before);
  EXPECT_THAT(contents<double>(slots[0]), ElementsAre(1.5, 2.5));
  EXPECT_EQ(slots[1].integer(), 0);

  const Value promoted = call(frag_call_step, {integer(2), integer(0)})[0];
  ASSERT_EQ(promoted.kind(), Kind::real);
  EXPECT_EQ(promoted.real(), 2.5);
}

TEST(Fragment, ReadsAndWritesSets) {
  const auto slots =
      call(frag_call_sum_members, {set_of({doubles({1, 2}), integer(4), doubles({}), Value(0.5)}), Value::set(4)});
  const Value* sums = slots[1].members();
  EXPECT_THAT((std::vector{sums[0].real(), sums[1].real(), sums[2].real(), sums[3].real()}), ElementsAre(3, 4, 0, 0.5));
  EXPECT_EQ(call(frag_call_sum_members, {Value::set(0), Value::set(0)})[1].member_count(), 0);
}

// What a user's compiler makes of the header.

harness::Run compile(const harness::ScratchFolder& folder, const std::string& source, const std::string& level,
                     const std::string& debug) {
  folder.write("user.cpp", "#include <frag/fragment.hpp>\n" + source);
  return harness::run({CXX_COMPILER, "-std=c++20", "-Wall", "-Wextra", "-Wpedantic", "-Werror", level, debug, "-c",
                       "-I", SOURCE_DIR "/fragments/include", "-I", SOURCE_DIR "/runtime/include", "user.cpp"},
                      folder.path());
}

/// The zero-ended texts that start with `prefix`, or the lines if `end` says so.
std::vector<std::string> find_all(const std::string& bytes, std::string_view prefix, char end) {
  std::vector<std::string> found;
  for (std::size_t at = bytes.find(prefix); at != std::string::npos; at = bytes.find(prefix, at + 1)) {
    found.push_back(bytes.substr(at, bytes.find(end, at) - at));
  }
  return found;
}

TEST(Registration, LeavesEachMarkerOnce) {
  const std::string source = R"(using namespace frag;
      static void all(long, double, const char*, In<int>, Out<int>, InOut<int>, InSet<int>, OutSet<int>) noexcept {}
      FRAG_REGISTER(all);
      namespace inner { void none() {}
      FRAG_REGISTER_IMPURE(none); })";
  const harness::ScratchFolder folder;
  for (const char* level : {"-O0", "-O3"}) {
    const harness::Run outcome = compile(folder, source, level, "-g3");
    ASSERT_EQ(outcome.status, 0) << outcome.errors;
    EXPECT_THAT(find_all(folder.read("user.o"), "mdl-frag-fragment", '\0'),
                testing::UnorderedElementsAre("mdl-frag-fragment-1|all|pure|irsvntVN|4|user.cpp",
                                              "mdl-frag-fragment-1|none|impure||6|user.cpp"));
  }
}

TEST(Registration, GivesOneErrorForEachUnsupportedSignature) {
  const harness::Run outcome = compile(harness::ScratchFolder(), R"(
      int a() { return 1; }         FRAG_REGISTER(a);
      void b(double&) {}            FRAG_REGISTER(b);
      void c(int, float) {}         FRAG_REGISTER(c);
      struct Owner { ~Owner(); };
      void d(frag::In<Owner>) {}    FRAG_REGISTER(d);
      void e(frag::Out<int*>) {}    FRAG_REGISTER(e);
      struct Holder { int* pointer; void serialize(frag::Archive& archive) { archive(pointer); } };)",
                                       "-O0", "-g0");
  const auto parameter = HasSubstr("FRAG_REGISTER: a parameter must be");
  const auto hook = HasSubstr("this type cannot be sent to another rank; give it");
  EXPECT_THAT(find_all(outcome.errors, "error: ", '\n'),
              ElementsAre(HasSubstr("a function that returns void"), parameter, parameter, parameter, hook, hook));
}

TEST(Registration, RefusesAClassThatOnlyInheritsItsHook) {
  const std::string bases = R"(
      #include <map>
      #include <optional>
      #include <vector>
      using frag::Archive;
      struct Member { int a; void serialize(Archive& archive) { archive(a); } };
      struct Generic { int a; template <class Any> void serialize(Any& archive) { archive(a); } };
      struct Twice { int a; void serialize(Archive& archive) { archive(a); } void serialize(int); };
      struct Free { int a; };
      void serialize(Archive& archive, Free& free) { archive(free.a); }
      template <class T> struct Box { T a; };
      template <class T> void serialize(Archive& archive, Box<T>& box) { archive(box.a); }
      struct Open { int a; };
      template <class Any> void serialize(Any& archive, Open& open) { archive(open.a); }
      template <class Base, int = 0> struct Heir : Base { int b; };
      template <class Base> struct WithMember : Base { int b; void serialize(Archive& archive) noexcept { archive(static_cast<Base&>(*this), b); } };
      template <class Base> struct WithFree : Base { int b; };
      template <class Base> void serialize(Archive& archive, WithFree<Base>& own) { archive(static_cast<Base&>(own), own.b); }
      template <class... T> struct Holder { std::tuple<T...> all; void serialize(Archive& archive) { archive(all); } };
      template <template <class> class Made>
      using Each = Holder<Made<Member>, Made<Generic>, Made<Twice>, Made<Free>, Made<Box<int>>, Made<Open>>;
      template <class Base> using Bare = Heir<Base>;)";
  const harness::Run outcome = compile(harness::ScratchFolder(), bases + R"(
      void fine(frag::In<Each<WithMember>>, frag::In<Each<WithFree>>) {}                 FRAG_REGISTER(fine);
      void members(frag::In<Each<Bare>>) {}                                              FRAG_REGISTER(members);
      void direct(frag::Out<Heir<Member, 1>> out) { out.emplace(); }                     FRAG_REGISTER(direct);
      void nested(frag::In<std::map<int, std::vector<std::optional<Heir<Free, 1>>>>>) {} FRAG_REGISTER(nested);)",
                                       "-O0", "-g0");
  EXPECT_THAT(find_all(outcome.errors, "error: ", '\n'),
              testing::AllOf(testing::SizeIs(8), testing::Each(HasSubstr("only inherits `serialize`"))));
  EXPECT_THAT(outcome.errors, testing::Not(testing::ContainsRegex("WithMember|WithFree")));
}

}  // namespace
}  // namespace frag::test
