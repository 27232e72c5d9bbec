#include "runtime/debug/showing.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <frag/detail/operations.hpp>

#include "runtime/values/elements.hpp"
#include "runtime/values/image.hpp"
#include "runtime/values/numpy.hpp"
#include "runtime/values/objects.hpp"
#include "support/output_file.hpp"

namespace frag::rt {
namespace {

std::string printed(const Value& value) { return std::string(text_of(join(&value, 1))); }

std::string value_text(const Value& value) {
  constexpr Int kShownAtEachEnd = 4;
  if (value.kind() == Value::Kind::string) return '"' + printed(value) + '"';
  if (!value.has_buffer()) return printed(value);
  std::string type = describe(value);
  if (!visit_numbers(value, [](auto) {}) || element_count(value) == 0) return type;
  if (element_count(value) <= 3 * kShownAtEachEnd) return fmt::format("{} ({})", printed(value), type);
  return fmt::format("{} ... {} ({})", printed(slice(value, 0, kShownAtEachEnd - 1)),
                     printed(slice(value, -kShownAtEachEnd, -1)), type);
}

/// Elements that NumPy lacks become rows of bytes, and an object the bytes that its hook saves.
void save_numpy(const std::string& path, const Value& value) {
  if (!value.has_buffer()) {
    const bool is_real = value.kind() == Value::Kind::real;
    const void* const number = is_real ? static_cast<const void*>(&value.real()) : &value.integer();
    return save_file(path, {numpy_header(numpy_descr(is_real ? kNumberType<double> : kNumberType<Int>), {1}),
                            {static_cast<const char*>(number), sizeof(Int)}});
  }
  if (value.kind() == Value::Kind::object) {
    const Value image = image_of(value);
    const std::string_view bytes = whole_parts_of(image).bytes;
    return save_file(path, {numpy_header(numpy_descr({}), {bytes.size()}), bytes});
  }
  const std::string_view data =
      value.kind() == Value::Kind::string ? text_of(value) : std::string_view(value.text(), value.buffer().size);
  const ElementType element = value.buffer().element;
  const NumpyType* const type = numpy_type(element);
  const std::size_t count = data.size() / element.size;
  save_file(path, {type != nullptr ? numpy_header(numpy_descr(element), {count})
                                   : numpy_header(numpy_descr({}), {count, element.size}),
                   data});
}

}  // namespace

std::string file_stem(std::string_view element) {
  std::string stem(element);
  std::erase(stem, ']');
  std::ranges::replace(stem, '[', '.');
  std::ranges::replace(stem, '/', '_');
  return stem;
}

void save_file(const std::string& path, std::initializer_list<std::string_view> parts) {
  const std::error_code error = replace_file(path, [&](std::FILE* file) {
    for (const std::string_view part : parts) std::fwrite(part.data(), 1, part.size(), file);
  });
  if (error) fail("cannot write `%s`: %s", path.c_str(), error.message().c_str());
}

std::string show(const std::string& element, const Value& value, const std::optional<std::string>& folder,
                 const std::string& stem) {
  if (!folder) return fmt::format("{} = {}", element, value_text(value));
  const std::string path = fmt::format("{}/{}.npy", *folder, stem);
  save_numpy(path, value);
  return fmt::format("{} is in {}", element, path);
}

}  // namespace frag::rt
