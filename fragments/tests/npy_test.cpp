// The code fragments of npy.fa, on files laid out as NumPy's format specification says.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/stat.h>

#include "fragments/tests/support.hpp"
#include "harness/files.hpp"

extern "C" {
using Entry = void(frag::rt::Value*);
Entry frag_call_frag_npy_rows, frag_call_frag_npy_columns, frag_call_frag_npy_read, frag_call_frag_npy_check_target,
    frag_call_frag_npy_measure, frag_call_frag_npy_append, frag_call_frag_npy_create_draft, frag_call_frag_npy_write,
    frag_call_frag_npy_publish;
}

namespace frag::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

/// The last slot after a call, with one added for the output.
Value result(Entry entry, std::vector<Value> slots) {
  slots.emplace_back();
  return call(entry, std::move(slots)).back();
}

Value read(const std::string& path, rt::Int first_row, rt::Int row_count) {
  return result(frag_call_frag_npy_read, {text(path), integer(first_row), integer(row_count)});
}

/// The calls that `npy.save` makes, with the blocks written and appended last to first.
void save(const std::string& file, const std::vector<Value>& blocks, rt::Int columns) {
  const Value path = text(file);
  call(frag_call_frag_npy_check_target, {path});
  std::vector<rt::Int> before{0};
  for (const Value& next : blocks) {
    const Value k = integer(std::ssize(before) - 1);
    before.push_back(before.back() + result(frag_call_frag_npy_measure, {path, k, next}).integer());
  }
  const Value draft = result(frag_call_frag_npy_create_draft, {path});
  Value total;
  for (rt::Int k = std::ssize(blocks); k-- > 0;) {
    const Value extent = result(frag_call_frag_npy_write, {path, draft, integer(k), integer(before[k]), blocks[k]});
    total = total.has_buffer() ? call(frag_call_frag_npy_append, {extent, total}).front() : extent;
  }
  call(frag_call_frag_npy_publish, {path, draft, total, integer(columns)});
}

/// A file with any dictionary, unpadded.
std::string with_header(char version, const std::string& dictionary, const std::string& data = std::string(64, '\0')) {
  std::string file = std::string("\x93NUMPY") + version + '\0' + static_cast<char>(dictionary.size() + 1);
  file.append(version == 1 ? 1 : 3, '\0');
  return file + dictionary + '\n' + data;
}

TEST(Npy, WritesWhatNumPyWrites) {
  const struct {
    std::vector<Value> blocks;
    int columns;
    std::string file;
  } cases[] = {
      {{doubles({1, 2, 3}), doubles({}), doubles({4})}, 0, npy_file("<f8", "(4,)", bytes_of<double>({1, 2, 3, 4}))},
      {{doubles({1, 2, 3}), Value(4.0)}, 2, npy_file("<f8", "(2, 2)", bytes_of<double>({1, 2, 3, 4}))},
      {{integer(-1), integer(2)}, 0, npy_file("<i8", "(2,)", bytes_of<std::int64_t>({-1, 2}))},
      {{doubles({}), block<float>(kFloat, {1}), doubles({})}, 1, npy_file("<f4", "(1, 1)", bytes_of<float>({1}))},
      {{block<char>(kBytes, {'a', 'b'})}, 0, npy_file("|u1", "(2,)", "ab")},
      {{block<double>({rt::ElementKind::structure, 16}, {1, 2})},
       0,
       npy_file("|V16", "(1,)", bytes_of<double>({1, 2}))},
      {{block<int>(kInt32, {})}, 3, npy_file("<i4", "(0, 3)", "")},
  };
  const harness::ScratchFolder folder;
  for (const auto& [blocks, columns, file] : cases) {
    save(folder / "a.npy", blocks, columns);
    EXPECT_EQ(folder.read("a.npy"), file);
    EXPECT_THAT(folder.names(), ElementsAre("a.npy"));
  }
}

TEST(Npy, RefusedSaveKeepsTheEarlierFile) {
  const struct {
    std::vector<Value> blocks;
    int columns;
    const char* reason;
  } cases[] = {
      {{doubles({1, 2, 3})}, 2, "3 elements do not make whole rows of 2"},
      {{doubles({1}), integer(1)}, 0, "block 1 holds int64, but those before it hold float64"},
      {{doubles({}), integer(1), integer(2), doubles({}), doubles({1}), integer(3)}, 0, "block 4 holds float64, but"},
      {{text("a")}, 0, "block 0 is a string"},
  };
  const harness::ScratchFolder folder;
  const std::string path = folder.write("a.npy", "earlier");
  for (const auto& test : cases) {
    EXPECT_THAT(failure([&] { save(path, test.blocks, test.columns); }),
                testing::AllOf(testing::StartsWith("cannot write `" + path + "`: "), HasSubstr(test.reason)));
    EXPECT_EQ(folder.read("a.npy"), "earlier");
  }
}

TEST(Npy, ReplacesOnlyRegularFiles) {
  const harness::ScratchFolder folder;
  ASSERT_EQ(::mkfifo((folder / "pipe").c_str(), 0600), 0);
  const auto refusal = [](const std::string& path) { return failure([&] { save(path, {Value(1.0)}, 0); }); };
  EXPECT_THAT(refusal(folder / "pipe"), HasSubstr("not a regular file"));
  EXPECT_THAT(refusal(folder / "."), HasSubstr("not a regular file"));
  EXPECT_THAT(refusal(folder / "missing/a.npy"), HasSubstr("missing/a.npy`: No such file or directory"));
  EXPECT_THAT(refusal(""), HasSubstr("the path is empty"));
  EXPECT_THAT(failure([&] { read(folder / "pipe", 0, 0); }), HasSubstr("not a regular file"));
}

TEST(Npy, KeepsLinksAndPermissions) {
  const harness::ScratchFolder folder;
  const fs::perms private_file = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(folder.write("a.npy", "earlier"), private_file);
  fs::create_symlink("a.npy", folder / "link");
  save(folder / "link", {Value(1.0)}, 0);
  EXPECT_TRUE(fs::is_symlink(folder / "link"));
  EXPECT_EQ(folder.read("a.npy"), npy_file("<f8", "(1,)", bytes_of<double>({1})));
  EXPECT_EQ(fs::status(folder / "a.npy").permissions(), private_file);
}

TEST(Npy, ReadsShapesAndRows) {
  const harness::ScratchFolder folder;
  const std::string data = bytes_of<int>({1, 2, 3, 4, 5, 6});
  const struct {
    std::string file;
    int rows;
    int columns;
    std::vector<int> row_1;
  } cases[] = {
      {npy_file("<i4", "(6,)", data), 6, 0, {2}},
      {npy_file("<i4", "(2, 3)", data), 2, 3, {4, 5, 6}},
      {npy_file("<i4", "(5, 0)", ""), 5, 0, {}},
      {with_header(1, "{'descr': '<i4', 'fortran_order': False, 'shape': (3L, 2L), }", data), 3, 2, {3, 4}},
      {with_header(2, R"({"shape":(3,2,),"fortran_order":False,"descr":"=i4"})", data), 3, 2, {3, 4}},
      {with_header(3, "{'descr': '<i4', 'fortran_order': True, 'shape': (4,)}  ", data), 4, 0, {2}},
  };
  for (const auto& [file, rows, columns, row_1] : cases) {
    const std::string path = folder.write("a.npy", file);
    EXPECT_EQ(result(frag_call_frag_npy_rows, {text(path)}).integer(), rows);
    EXPECT_EQ(result(frag_call_frag_npy_columns, {text(path)}).integer(), columns);
    EXPECT_EQ(read(path, 1, 1).buffer().element, kInt32);
    EXPECT_EQ(contents<int>(read(path, 1, 1)), row_1);
    EXPECT_EQ(read(path, rows, 0).buffer().size, 0);
    for (const auto& range : {std::pair{1, rows}, {-1, 1}, {1, -1}}) {
      EXPECT_THAT(failure([&] { read(path, range.first, range.second); }), HasSubstr("rows, but the program asks for"));
    }
  }
}

TEST(Npy, SaysWhyAFileCannotBeRead) {
  const std::string data(64, '\0');
  const std::pair<std::string, const char*> cases[] = {
      {"", "it is not a .npy file"},
      {"1.0, 2.0, 3.0\n", "it is not a .npy file"},
      {npy_file("<f8", "(9,)", data), "the file is truncated: it has 64 of 72 bytes of data"},
      {npy_file("|O", "(8,)", data), "it holds Python objects"},
      {npy_file("<U4", "(4,)", data), "its element type is '<U4'"},
      {npy_file("", "(4,)", data), "its element type is ''"},
      {npy_file("<f8", "(-1,)", data), "its header is damaged"},
      {npy_file("<f8", "(4294967296, 4294967296)", data), "its header is damaged"},
      {with_header(1, "{'descr': [('x', [('y', '<f8')])], 'fortran_order': False, 'shape': (8,)}"), "it holds records"},
      {with_header(1, "{'descr': '<f8', 'shape': (8,)}"), "its header is damaged"},
      {with_header(4, "{}"), "its format version is 4.0"},
  };
  const harness::ScratchFolder folder;
  const std::string path = folder / "a.npy";
  const std::string start = "cannot read `" + path + "`: ";
  EXPECT_EQ(failure([&] { read(path, 0, 0); }), start + "No such file or directory");
  for (const auto& [file, reason] : cases) {
    folder.write("a.npy", file);
    EXPECT_THAT(failure([&] { read(path, 0, 0); }), testing::StartsWith(start + reason));
  }

  const std::string whole = npy_file("<f8", "(8,)", data);
  for (std::size_t length = 6; length < whole.size(); ++length) {
    folder.write("a.npy", whole.substr(0, length));
    EXPECT_THAT(failure([&] { read(path, 0, 0); }), testing::StartsWith(start + "the file is truncated"));
  }
}

}  // namespace
}  // namespace frag::test
