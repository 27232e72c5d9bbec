// A step is a few files with one stem. The record is removed first and written last, so an interrupted build leaves
// none half kept. The files that mdl-fragc has written for the command are known by their contents alone.
#include "compiler/driver/step_cache.hpp"

#include <iomanip>
#include <sstream>

#include "compiler/driver/file_record.hpp"
#include "compiler/driver/make_rules.hpp"

namespace frag::driver {

fs::path StepCache::place_of(const Command& command) const {
  std::string words;
  for (const std::string& word : command)
    words += word.substr(word.starts_with(temporary_) ? temporary_.size() : 0) + '\0';
  return fs::path(options_.step_folder) / hash(words);
}

std::optional<std::string> StepCache::restore(const Command& command, const Products& products) const {
  fs::path step = place_of(command);
  if (options_.step_folder.empty() || !is_up_to_date(step.replace_extension("record"))) return std::nullopt;
  std::istringstream generated(read_file(step.replace_extension("generated")));
  for (std::string contents, name; generated >> contents >> std::quoted(name);) {
    if (!fs::exists(temporary_ + name) || hash(read_file(temporary_ + name)) != contents) return std::nullopt;
  }
  write_file(products.rule, read_file(step.replace_extension("rule")));
  if (!products.object.empty()) write_file(products.object, read_file(step.replace_extension("object")));
  return read_file(step.replace_extension("messages"));
}

void StepCache::keep(const Command& command, const Products& products, const std::string& messages) const {
  if (options_.step_folder.empty()) return;
  fs::path step = place_of(command);
  fs::remove(step.replace_extension("record"));
  std::vector<std::string> read;
  std::ostringstream generated;
  for (const std::string& file : prerequisites_in(read_file(products.rule))) {
    if (file.starts_with(temporary_)) {
      generated << hash(read_file(file)) << ' ' << std::quoted(file.substr(temporary_.size())) << '\n';
    } else {
      read.push_back(file);
    }
  }
  const std::string record = record_of(options_, read, options_.start);
  if (record.empty()) return;
  write_file(step.replace_extension("generated"), generated.str());
  write_file(step.replace_extension("rule"), make_rule("step", read));
  write_file(step.replace_extension("messages"), messages);
  if (!products.object.empty()) publish(read_file(products.object), step.replace_extension("object"));
  publish(record, step.replace_extension("record"));
}

}  // namespace frag::driver
