// The code fragments of modules/npy.fa.
#include <cstdint>
#include <string>

#include <frag/fragment.hpp>

#include "fragments/npy/file.hpp"
#include "fragments/npy/header.hpp"
#include "fragments/saving.hpp"
#include "fragments/untyped.hpp"
#include "runtime/output/drafts.hpp"
#include "runtime/values/elements.hpp"
#include "runtime/values/failure.hpp"
#include "support/draft_file.hpp"

namespace frag::npy {
namespace {

using rt::Int;
using std::to_string;

void frag_npy_has_extension(const std::string& path, Out<int> answer) { answer = path.ends_with(".npy") ? 1 : 0; }

// Reading.

void frag_npy_rows(const char* path, Out<std::uint64_t> rows) { rows = read_header(InputFile(path)).array.rows; }

void frag_npy_columns(const char* path, Out<std::uint64_t> columns) {
  columns = read_header(InputFile(path)).array.columns.value_or(0);
}

void frag_npy_read(const char* path, Int first_row, Int row_count, AnyOut block) {
  const InputFile file(path);
  const auto [array, header_bytes] = read_header(file);
  const auto first = static_cast<std::uint64_t>(first_row);
  const auto count = static_cast<std::uint64_t>(row_count);
  if (first_row < 0 || row_count < 0 || first + count > array.rows) {
    file.fail("it has " + to_string(array.rows) + " rows, but the program asks for " + to_string(row_count) +
              " from row " + to_string(first_row));
  }
  const std::uint64_t width = array.columns.value_or(1);
  block.value = rt::Value::block(count * width, array.element);
  rt::Buffer& buffer = block.value.buffer();
  file.read(header_bytes + first * width * array.element.size, {buffer.data(), buffer.size});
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
  if (block.kind() != Kind::block || block.buffer().element.kind == rt::ElementKind::structure) {
    // Nothing tells what a structure's fields are, and a wrong guess would write nonsense silently.
    fail_writing(path, "block " + to_string(k) + " is " + rt::describe(block) + ", not numbers");
  }
  return {rt::element_count(block), {k, block.buffer().element}};
}

void frag_npy_check_target(const char* path, Out<int> nothing) {
  try {
    require_written(path, check_target(path));
  } catch (const rt::Failure& failure) {
    throw rt::Refusal(failure.what());
  }
  nothing = 0;
}

void frag_npy_measure(const char* path, Int k, AnyIn block, Out<std::uint64_t> bytes) {
  const Extent extent = extent_of(path, k, block.value);
  bytes = extent.count * extent.first.size;
}

void frag_npy_create_draft(const char* path, Out<char> draft) {
  std::string name;
  require_written(path, create_draft(path, name));
  rt::adopt_draft(name.c_str());
  draft = name;
}

void frag_npy_write(const char* path, const char* draft, Int k, std::uint64_t before, AnyIn block, Out<Extent> extent) {
  extent = extent_of(path, k, block.value);
  write_pieces(path, draft, rt::kNumpyHeaderBytes + before,
               detail::untyped_bytes({&block.value}, detail::element_type<std::byte>(), false));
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
  const rt::NumpyType& type = *rt::numpy_type(first.element());
  const std::string header =
      columns == 0 ? rt::numpy_header(type, count) : rt::numpy_header(type, count / columns, columns);
  write_pieces(path, draft, 0, std::as_bytes(std::span(header)));
  commit_draft(draft, path);
}

}  // namespace

// Only what handles the draft as a whole is impure, which keeps it on one rank. The rest may run wherever its block is.
FRAG_REGISTER(frag_npy_has_extension);
FRAG_REGISTER_READER(frag_npy_rows);
FRAG_REGISTER_READER(frag_npy_columns);
FRAG_REGISTER_READER(frag_npy_read);
FRAG_REGISTER(frag_npy_check_target);
FRAG_REGISTER(frag_npy_measure);
FRAG_REGISTER_IMPURE(frag_npy_create_draft);
FRAG_REGISTER(frag_npy_write);
FRAG_REGISTER(frag_npy_append);
FRAG_REGISTER_IMPURE(frag_npy_publish);

}  // namespace frag::npy
