// The code fragments of modules/npy.fa.
#include <algorithm>
#include <cstdint>
#include <string>

#include <frag/fragment.hpp>

#include "fragments/npy/box.hpp"
#include "fragments/npy/file.hpp"
#include "fragments/npy/header.hpp"
#include "fragments/saving.hpp"
#include "fragments/untyped.hpp"
#include "runtime/values/elements.hpp"

namespace frag::npy {
namespace {

using rt::Int;
using std::to_string;

void frag_npy_has_extension(const std::string& path, Out<int> answer) { answer = path.ends_with(".npy") ? 1 : 0; }

// Reading.

std::uint64_t rows_of(const Header& header) { return header.shape.empty() ? 1 : header.shape.front(); }

void frag_npy_rows(const char* path, Out<std::uint64_t> rows) { rows = rows_of(read_header(InputFile(path))); }

void frag_npy_columns(const char* path, Out<std::uint64_t> columns) {
  const std::vector<std::uint64_t> shape = read_header(InputFile(path)).shape;
  columns = shape.size() < 2 ? 0 : Box{{}, {shape.begin() + 1, shape.end()}}.size();
}

void frag_npy_shape(const char* path, Out<Int> extents) {
  const std::vector<std::uint64_t> shape = read_header(InputFile(path)).shape;
  std::ranges::copy(shape, extents.allocate(shape.size()).begin());
}

/// A record with names is read as a structure of its size.
Field whole_record(const InputFile& file, const Header& header) {
  if (!header.has_names()) return header.fields.front();
  if (std::ranges::any_of(header.fields, &Field::is_big_endian)) file.fail("it holds records with big-endian fields");
  return {.element = {rt::ElementKind::structure, static_cast<std::uint32_t>(header.record_bytes)}};
}

void frag_npy_read(const char* path, Int first_row, Int row_count, AnyOut block) {
  const InputFile file(path);
  Header header = read_header(file);
  if (header.shape.empty()) header.shape = {1};
  Box box{std::vector<std::uint64_t>(header.shape.size()), header.shape};
  box.first.front() = static_cast<std::uint64_t>(first_row);
  box.extents.front() = static_cast<std::uint64_t>(row_count);
  if (first_row < 0 || row_count < 0 || box.first.front() + box.extents.front() > rows_of(header)) {
    file.fail("it has " + to_string(rows_of(header)) + " rows, but the program asks for " + to_string(row_count) +
              " from row " + to_string(first_row));
  }
  block.value = read_box(file, header, whole_record(file, header), std::move(box));
}

// Writing.

/// What one block holds, or several in a row. It has no padding, which `--check-races` would compare.
struct Extent {
  struct Block {
    Block() = default;
    Block(Int k, rt::ElementType type) : number(k), kind(static_cast<std::uint32_t>(type.kind)), size(type.size) {}
    [[nodiscard]] rt::ElementType element() const { return {static_cast<rt::ElementKind>(kind), size}; }

    Int number = -1;
    std::uint32_t kind = 0;
    std::uint32_t size = 0;
  };

  std::uint64_t count = 0;
  Block first;  ///< The first that is not empty. The type of an empty block counts only if all are empty.
  Block stray;  ///< The first of another type, if any.
};

Extent extent_of(const char* path, Int k, const rt::Value& block) {
  using Kind = rt::Value::Kind;
  if (block.kind() == Kind::integer) return {1, {k, detail::element_type<Int>()}};
  if (block.kind() == Kind::real) return {1, {k, detail::element_type<double>()}};
  if (block.kind() != Kind::block)
    fail_writing(path, "block " + to_string(k) + " is " + rt::describe(block) + ", not numbers or structures");
  return {rt::element_count(block), {k, block.buffer().element}};
}

void frag_npy_check_target(const char* path) {
  refuse_unless([&] { require_written(path, check_target(path)); });
}

void frag_npy_measure(const char* path, Int k, AnyIn block, Out<std::uint64_t> bytes) {
  const Extent extent = extent_of(path, k, block.value);
  bytes = extent.count * extent.first.size;
}

void frag_npy_create_draft(const char* path, Out<char> draft) { draft = begin_draft(path); }

void frag_npy_write(const char* path, const char* draft, Int k, std::uint64_t before, AnyIn block, Out<Extent> extent) {
  extent = extent_of(path, k, block.value);
  PartWriter writer(path, draft);
  writer.write(rt::kNumpyHeaderBytes + before,
               detail::untyped_bytes({&block.value}, detail::element_type<std::byte>(), false));
  writer.finish();
}

void frag_npy_append(InOut<Extent> left, In<Extent> right) {
  Extent& all = left.value();
  const Extent& next = right.value();
  if (all.count == 0) all.first = next.first;
  if (all.stray.number < 0 && next.count != 0) {
    all.stray = type_name(all.first.element()) == type_name(next.first.element()) ? next.stray : next.first;
  }
  all.count += next.count;
}

void frag_npy_publish(const char* path, const char* draft, In<Extent> total, std::uint64_t columns) {
  const auto [count, first, stray] = total.value();
  if (stray.number >= 0) {
    fail_writing(path, "block " + to_string(stray.number) + " holds " + type_name(stray.element()) +
                           ", but those before it hold " + type_name(first.element()));
  }
  if (columns != 0 && count % columns != 0) {
    fail_writing(path, to_string(count) + " elements do not make whole rows of " + to_string(columns));
  }
  const std::string header = rt::numpy_header(
      rt::numpy_descr(first.element()), columns == 0 ? std::vector{count} : std::vector{count / columns, columns});
  PartWriter writer(path, draft);
  writer.write(0, std::as_bytes(std::span(header)));
  writer.finish();
  commit_draft(draft, path);
}

}  // namespace

// Only what handles the draft as a whole is impure, which keeps it on one rank. The rest may run wherever its block is.
FRAG_REGISTER(frag_npy_has_extension);
FRAG_REGISTER_READER(frag_npy_rows);
FRAG_REGISTER_READER(frag_npy_columns);
FRAG_REGISTER_READER(frag_npy_shape);
FRAG_REGISTER_READER(frag_npy_read);
FRAG_REGISTER(frag_npy_check_target);
FRAG_REGISTER(frag_npy_measure);
FRAG_REGISTER_IMPURE(frag_npy_create_draft);
FRAG_REGISTER(frag_npy_write);
FRAG_REGISTER(frag_npy_append);
FRAG_REGISTER_IMPURE(frag_npy_publish);

}  // namespace frag::npy
