// The rows of `append`, in the format that the path's ending chooses.
#include <filesystem>
#include <iterator>
#include <span>
#include <string>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <frag/detail/operations.hpp>

#include "runtime/formats/description.hpp"
#include "runtime/output/series.hpp"
#include "runtime/values/conversion.hpp"
#include "runtime/values/elements.hpp"
#include "runtime/values/failure.hpp"
#include "runtime/values/numpy.hpp"
#include "support/draft_file.hpp"

namespace frag::rt {
namespace {

struct Column {
  Value name;
  Value value;
};

/// A block of real or complex numbers.
Value numbers_of(const Column& column) {
  const Value& value = column.value;
  if (value.kind() == Value::Kind::integer) return block_of_one(value.integer());
  if (value.kind() == Value::Kind::real) return block_of_one(value.real());
  if (value.kind() == Value::Kind::block && is_number(value.buffer().element)) return value;
  fail("the column `%s` is %s, which this file cannot hold", column.name.text(), describe(value));
}

/// By RFC 4180.
std::string csv_field(std::string_view text) {
  if (!text.empty() && text.find_first_of(",\"\r\n") == std::string_view::npos) return std::string(text);
  std::string field = "\"";
  for (const char letter : text) field.append(letter == '"' ? 2 : 1, letter);
  return field + '"';
}

SeriesRow csv_row(std::span<const Column> columns) {
  SeriesRow row;
  const auto add = [&](const std::string& name, const auto& value) {
    row.head += name + ',';
    fmt::format_to(std::back_inserter(row.body), "{},", value);
  };
  for (const Column& column : columns) {
    const std::string name(text_of(column.name));
    if (column.value.kind() == Value::Kind::string) {
      add(name, csv_field(text_of(column.value)));
      continue;
    }
    const Value block = numbers_of(column);
    const auto name_at = [&](std::size_t k) {
      return element_count(block) == 1 ? name : fmt::format("{}_{}", name, k);
    };
    visit_numbers(block, [&](auto numbers) {
      for (std::size_t k = 0; k < numbers.size(); ++k) add(name_at(k), +numbers[k]);
    });
    visit_complex_parts(block, [&](auto parts) {
      for (std::size_t k = 0; k < parts.size(); ++k) add(name_at(k / 2) + (k % 2 == 0 ? "_re" : "_im"), parts[k]);
    });
  }
  if (row.head.empty()) fail("the row has no values");
  row.head.back() = row.body.back() = '\n';
  return row;
}

/// Integers are saved as reals, since a column that starts with `0` often goes on with fractions.
SeriesRow npy_row(std::span<const Column> columns) {
  constexpr std::uint64_t kWidestCount = UINT64_MAX;
  SeriesRow row;
  std::string fields;
  for (const Column& column : columns) {
    const Value numbers = numbers_of(column);
    const ElementType element = is_complex(numbers) ? ElementType{ElementKind::complex, 16} : kNumberType<double>;
    const auto [block, refusal] = convert_exactly(numbers, element);
    if (!refusal.empty()) fail("a float64 cannot hold the column `%s`, whose %s", column.name.text(), refusal.c_str());
    const std::size_t count = element_count(block);
    fields += numpy_field(text_of(column.name), element, count == 1 ? std::nullopt : std::optional(count));
    row.body.append(block.text(), block.buffer().size);
  }
  if (row.body.empty()) fail("the row has no values");
  row.head = numpy_header('[' + fields + ']', {kWidestCount});
  row.count_at = row.head.rfind(std::to_string(kWidestCount));
  return row;
}

/// ParaView's list of the files of a time series.
SeriesRow file_series_row(std::span<const Column> columns) {
  Json entry = Json::object();
  for (const auto& [name, value] : columns)
    entry[name.text()] = value_json(value.kind() == Value::Kind::string ? value : as_number(value));
  return {.head = R"({"file-series-version": "1.0", "files": [)",
          .separator = ",",
          .body = "\n  " + json_text(entry),
          .tail = "\n]}\n"};
}

auto* format_of(std::string_view path) {
  const std::string ending = std::filesystem::path(path).extension();
  if (ending == ".npy") return npy_row;
  if (ending == ".series") return file_series_row;
  if (ending == ".csv" || ending == ".CSV") return csv_row;
  throw Refusal(fmt::format("cannot write `{}`: the name of a series ends in .csv or .npy", path));
}

}  // namespace

Int check_series(const Value& path) {
  thread_local std::string checked;  // A loop appends to the same file again and again.
  if (!checked.empty() && checked == text_of(path)) return 1;
  format_of(text_of(path));
  if (const std::error_code error = check_target(path.text()))
    throw Refusal(fmt::format("cannot write `{}`: {}", text_of(path), error.message()));
  checked = text_of(path);
  return 1;
}

Value series_row(const Value* items, int count) {
  std::vector<Column> columns;
  for (int k = 1; k < count; k += 2) columns.push_back({items[k], items[k + 1]});
  SeriesRow row = format_of(text_of(items[0]))(columns);
  row.path = text_of(items[0]);
  const std::string bytes = row.encoded();
  Value block = Value::block(bytes.size(), {});
  std::ranges::copy(bytes, elements_of<char>(block).begin());
  return block;
}

}  // namespace frag::rt
