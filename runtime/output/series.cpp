#include "runtime/output/series.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include "runtime/transport/exchange.hpp"
#include "support/output_file.hpp"
#include "support/plain_file.hpp"

namespace frag::rt {
namespace {

void require_series_written(const std::string& path, std::error_code error) {
  if (error) throw std::system_error(error, fmt::format("cannot write `{}`", path));
}

std::string head_with_count(const checkpoint::Series& series) {
  std::string head = series.head;
  if (series.count_at != 0)
    head.replace(series.count_at, SeriesRow::kCountDigits,
                 fmt::format("{:<{}}", series.end.rows, SeriesRow::kCountDigits));
  return head;
}

/// `rows` are the last of the series. The count comes after them, so that a kill leaves it too small at worst.
void write_end(const checkpoint::Series& series, const std::string& rows) {
  PlainFile file(series.path, PlainFile::Mode::update);
  const std::string text = rows + series.tail;
  file.seek(series.end.bytes - rows.size());
  file.write(text.data(), text.size());
  if (series.count_at == 0) return;
  file.seek(series.count_at);
  file.write(&head_with_count(series)[series.count_at], SeriesRow::kCountDigits);
}

}  // namespace

std::string SeriesRow::encoded() const {
  return wire_text([&](WireWriter& writer) {
    for (const std::string* const text : {&path, &head, &separator, &body, &tail}) writer.put_text(*text);
    writer.put(count_at);
  });
}

SeriesRow SeriesRow::decode(std::string_view bytes) {
  SeriesRow row;
  read_wire_text(bytes, [&](WireReader& reader) {
    for (std::string* const text : {&row.path, &row.head, &row.separator, &row.body, &row.tail})
      *text = reader.get_text();
    row.count_at = reader.get<std::uint64_t>();
  });
  return row;
}

SeriesFiles::File& SeriesFiles::file_for(const std::string& path) {
  File*& file = by_path_[path];
  if (file != nullptr) return *file;
  std::error_code error;
  const std::string target = frag::target_of(path, error);
  require_series_written(path, error);
  return *(file = &files_.try_emplace(target, File{target}).first->second);
}

void SeriesFiles::add(const SeriesRow& row, const std::unordered_map<std::string, Path>& saved, const Path& statement,
                      std::span<const Int> loop) {
  const std::string& path = row.path;
  File& file = file_for(path);
  checkpoint::Series& series = file.series;
  if (saved.contains(file.target))
    throw std::runtime_error(fmt::format("cannot write `{}`: the program also saves a whole file there", path));
  if (series.end.rows == 0) {
    const checkpoint::Series fresh{path, row.head, row.tail, row.count_at, {row.head.size()}};
    require_series_written(path, check_target(path));
    require_series_written(path, replace_file(path, head_with_count(fresh) + fresh.tail));
    series = fresh;
  } else if (series.head != row.head) {
    throw std::runtime_error(fmt::format(
        "cannot write `{}`: this row's columns differ from the first row's in their names, number or types", path));
  }
  if (series.parts.empty() || loop.empty() || !is_inside(series.parts.back().path, loop))
    series.parts.push_back({statement, series.end});
  if (file.unwritten.empty()) behind_.push_back(&file);
  const std::string_view separator = series.end.rows++ == 0 ? std::string_view() : row.separator;
  file.unwritten.append(separator).append(row.body);
  series.end.bytes += separator.size() + row.body.size();
}

void SeriesFiles::flush() {
  for (File* const file : std::exchange(behind_, {})) {
    file->is_synced = false;
    write_end(file->series, std::exchange(file->unwritten, {}));
  }
}

void SeriesFiles::sync() {
  for (auto& [target, file] : files_) {
    if (!file.is_synced) PlainFile(file.series.path, PlainFile::Mode::update).sync();
    file.is_synced = true;
  }
}

std::vector<checkpoint::Series> SeriesFiles::state() const {
  std::vector<checkpoint::Series> all;
  for (const auto& [target, file] : files_) all.push_back(file.series);
  return all;
}

void SeriesFiles::resume(const std::vector<checkpoint::Series>& earlier) {
  for (const checkpoint::Series& series : earlier) file_for(series.path).series = series;
}

bool cut_back(const checkpoint::Series& series) {
  if (!std::filesystem::exists(series.path)) return false;
  std::string head(series.head.size(), '\0');
  if (std::filesystem::file_size(series.path) >= series.end.bytes)
    PlainFile(series.path, PlainFile::Mode::read).read(head.data(), head.size());
  if (series.count_at != 0) series.head.copy(&head[series.count_at], SeriesRow::kCountDigits, series.count_at);
  if (head != series.head) {
    throw std::runtime_error(fmt::format("`{}` no longer has the {} rows that it had then; put it back, or remove it",
                                         series.path, series.end.rows));
  }
  write_end(series, "");
  std::filesystem::resize_file(series.path, series.end.bytes + series.tail.size());
  return true;
}

}  // namespace frag::rt
