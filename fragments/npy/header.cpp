#include "fragments/npy/header.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

namespace frag::npy {
namespace {

static_assert(std::endian::native == std::endian::little, "blocks are read and written as they lie in memory");

constexpr std::size_t kLengthOffset = rt::kNumpyMagic.size() + 2;  // After the major and minor version.

/// Far more than the header of any array of numbers, and little enough to read whatever a damaged file claims.
constexpr std::uint32_t kMaxDictionaryBytes = 1 << 20;

struct Dictionary {
  std::vector<Field> fields;
  std::uint64_t record_bytes = 0;
  std::optional<bool> fortran_order;
  std::optional<std::vector<std::uint64_t>> shape;
};

Field field_of(const InputFile& file, std::string_view descr) {
  const std::string_view code = descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0);
  if (code.starts_with('O')) file.fail("it holds Python objects, not numbers");
  Field field{.element = {rt::ElementKind::floating, 2}, .is_big_endian = descr.starts_with('>')};
  if (const auto* const type = std::ranges::find(rt::kNumpyTypes, code, &rt::NumpyType::code);
      type != std::end(rt::kNumpyTypes)) {
    field.element = type->element;
  } else if (int size = 0; code.starts_with('V') &&
                           std::from_chars(code.begin() + 1, code.end(), size).ptr == code.end() && size > 0) {
    field.element = {rt::ElementKind::structure, static_cast<std::uint32_t>(size)};
  } else if (code != "f2") {
    file.fail("its element type is '" + std::string(descr) + "', which is no number");
  }
  return field;
}

/// Parses the Python literal in a header. Keys may come in any order, with either kind of quote.
class DictionaryParser {
 public:
  DictionaryParser(const InputFile& file, std::string_view text) : file_(file), rest_(text) {}

  /// The result has all its members.
  Dictionary parse() {
    Dictionary dictionary;
    sequence("{", "}", [&] { entry(dictionary); });
    skip_space();
    expect(rest_.empty() && !dictionary.fields.empty() && dictionary.fortran_order && dictionary.shape);
    return dictionary;
  }

 private:
  void entry(Dictionary& dictionary) {
    const std::string_view key = string();
    expect(accept(":"));
    if (key == "descr") {
      dictionary = {{}, 0, dictionary.fortran_order, dictionary.shape};
      skip_space();
      if (rest_.starts_with('[')) return sequence("[", "]", [&] { named_field(dictionary); });
      dictionary.record_bytes = dictionary.fields.emplace_back(field_of(file_, string())).element.size;
    } else if (key == "fortran_order") {
      dictionary.fortran_order = accept("True");
      expect(*dictionary.fortran_order || accept("False"));
    } else {
      expect(key == "shape");
      dictionary.shape.emplace();
      sequence("(", ")", [&] { dictionary.shape->push_back(extent()); });
    }
  }

  /// `(name, descr)` or `(name, descr, shape)`. One without a name is padding.
  void named_field(Dictionary& dictionary) {
    expect(accept("("));
    const std::string_view name = string();
    expect(accept(","));
    if (accept("[")) file_.fail("it holds records inside records");
    Field field = field_of(file_, string());
    if (accept(",")) sequence("(", ")", [&] { expect(!__builtin_mul_overflow(field.count, extent(), &field.count)); });
    expect(accept(")") && field.count <= INT32_MAX);
    field.name = name;
    field.offset = std::exchange(dictionary.record_bytes, dictionary.record_bytes + field.count * field.element.size);
    expect(dictionary.record_bytes <= INT32_MAX);
    if (!name.empty()) dictionary.fields.push_back(std::move(field));
  }

  /// Items with commas between them, and perhaps one after the last.
  template <class Item>
  void sequence(std::string_view open, std::string_view close, Item item) {
    expect(accept(open));
    while (!accept(close)) {
      item();
      if (accept(close)) return;
      expect(accept(","));
    }
  }

  std::string_view string() {
    const char quote = accept("'") ? '\'' : '"';
    expect(quote == '\'' || accept("\""));
    const std::string_view text = rest_.substr(0, rest_.find(quote));
    // Printable, since a message may quote it.
    expect(text.size() < rest_.size() && std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; }));
    rest_.remove_prefix(text.size() + 1);
    return text;
  }

  std::uint64_t extent() {
    skip_space();
    rt::Int number = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), number);
    expect(error == std::errc() && number >= 0);
    rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
    accept("L");  // Python 2 wrote long integers so.
    return static_cast<std::uint64_t>(number);
  }

  bool accept(std::string_view token) {
    skip_space();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void skip_space() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

  void expect(bool condition) const {
    if (!condition) file_.fail("its header is damaged");
  }

  const InputFile& file_;
  std::string_view rest_;
};

void check_complete(const InputFile& file, const Header& header) {
  std::uint64_t room = header.record_bytes;  // As if no extent were 0, so that no product of the others overflows.
  for (const std::uint64_t extent : header.shape) {
    if (__builtin_mul_overflow(room, std::max<std::uint64_t>(extent, 1), &room) || room > INT64_MAX)
      file.fail("its header is damaged");
  }
  const std::uint64_t needed = std::ranges::count(header.shape, 0) > 0 ? 0 : room;
  if (const std::uint64_t present = file.size() - header.size; present < needed) {
    file.fail("the file is truncated: it has " + std::to_string(present) + " of " + std::to_string(needed) +
              " bytes of data");
  }
}

std::string read_text(const InputFile& file, std::uint64_t offset, std::size_t length) {
  std::string text(length, '\0');
  file.read(offset, std::as_writable_bytes(std::span(text)));
  return text;
}

}  // namespace

Header read_header(const InputFile& file) {
  if (file.size() < rt::kNumpyMagic.size() || read_text(file, 0, rt::kNumpyMagic.size()) != rt::kNumpyMagic)
    file.fail("it is not a .npy file");

  std::array<std::uint8_t, 2> version{};
  file.read(rt::kNumpyMagic.size(), std::as_writable_bytes(std::span(version)));
  const auto [major, minor] = version;
  if (major < 1 || major > 3 || minor != 0) {
    file.fail("its format version is " + std::to_string(major) + '.' + std::to_string(minor) + ", not 1.0, 2.0 or 3.0");
  }

  // Versions 2 and 3 differ only in the encoding of field names, and we take only those in ASCII.
  const std::size_t length_bytes = major == 1 ? 2 : 4;
  std::uint32_t length = 0;
  file.read(kLengthOffset, std::as_writable_bytes(std::span(&length, 1)).first(length_bytes));
  if (length > kMaxDictionaryBytes) file.fail("its header is damaged");

  const std::string text = read_text(file, kLengthOffset + length_bytes, length);
  const auto [fields, record_bytes, fortran_order, shape] = DictionaryParser(file, text).parse();
  Header header{fields, record_bytes, *shape, *fortran_order, kLengthOffset + length_bytes + length};
  check_complete(file, header);
  return header;
}

std::string type_name(rt::ElementType element) {
  const rt::NumpyType* const type = rt::numpy_type(element);
  return type != nullptr ? std::string(type->name) : "records of " + std::to_string(element.size) + " bytes";
}

}  // namespace frag::npy
