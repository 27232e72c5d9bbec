#include "runtime/parameter_files/parameter_file.hpp"

#include <algorithm>
#include <sstream>

#include <fmt/format.h>
#include <toml++/toml.h>

#include "runtime/parameters/arguments.hpp"
#include "runtime/values/elements.hpp"

namespace frag::rt {
namespace {

class ParameterFile {
 public:
  ParameterFile(const char* path, Table<ParameterInfo> parameters) : path_(path), parameters_(parameters) {}

  [[nodiscard]] Location place_of(const toml::source_region& source) const {
    return {path_, static_cast<int>(source.begin.line), static_cast<int>(source.begin.column)};
  }

  /// A table only groups the keys under it.
  void add(const toml::table& table, const std::string& prefix) {
    for (const auto& [key, node] : table) {
      const std::string name(key.str());
      if (const toml::table* const inner = node.as_table()) {
        add(*inner, prefix + name + '.');
      } else {
        const bool is_dotted = std::ranges::count(parameters_, prefix + name, &ParameterInfo::name) > 0;
        keys_.push_back({is_dotted ? prefix + name : name, &node, place_of(key.source())});
      }
    }
  }

  /// The first mistake in the text is the one that is reported.
  std::vector<FileSetting> settings() {
    std::ranges::sort(keys_, {}, [](const Key& key) { return std::pair(key.location.line, key.location.column); });
    std::vector<FileSetting> all;
    for (const Key& key : keys_) {
      const ParameterInfo* const parameter = std::ranges::find(parameters_, key.name, &ParameterInfo::name);
      if (parameter == parameters_.end())
        throw UsageError(unknown_parameter(parameters_, key.name, /*names_any_nearest=*/true), key.location);
      const auto number = static_cast<int>(parameter - parameters_.begin());
      if (const auto earlier = std::ranges::find(all, number, &FileSetting::parameter); earlier != all.end())
        throw UsageError(fmt::format("`{}` is already set in line {}", key.name, earlier->location.line), key.location);
      all.push_back({number, text_for(*parameter, key), key.location});
    }
    return all;
  }

 private:
  struct Key {
    std::string name;
    const toml::node* value;
    Location location;
  };

  static std::string text_for(const ParameterInfo& parameter, const Key& key) {
    const toml::node& value = *key.value;
    if (parameter.type == Value::Kind::string) {
      if (value.is_string()) return value.as_string()->get();
      throw UsageError(fmt::format("`{}` must be a string in quotes", key.name), key.location);
    }
    if (value.is_integer()) return std::to_string(value.as_integer()->get());
    if (value.is_boolean()) return value.as_boolean()->get() ? "1" : "0";
    if (value.is_floating_point()) return fmt::format("{}", value.as_floating_point()->get());
    throw UsageError(fmt::format("`{}` must be a number{}", key.name, value.is_string() ? ", without quotes" : ""),
                     key.location);
  }

  const char* path_;
  Table<ParameterInfo> parameters_;
  std::vector<Key> keys_;
};

bool is_toml(const std::string& text) {
  try {
    (void)toml::parse(text);
    return true;
  } catch (const toml::parse_error&) {
    return false;
  }
}

std::string toml_text(const Value& value) {
  if (value.kind() == Value::Kind::integer) return spell(value);
  if (value.kind() == Value::Kind::real)
    return spell(value) + (spell(value).find_first_of(".e") == std::string::npos ? ".0" : "");
  std::ostringstream text;
  text << toml::toml_formatter(toml::value(std::string(text_of(value))), toml::format_flags::allow_unicode_strings);
  return text.str();
}

}  // namespace

std::vector<FileSetting> read_parameter_file(const char* path, std::string_view text, Table<ParameterInfo> parameters) {
  ParameterFile file(path, parameters);
  try {
    const toml::table table = toml::parse(text);
    file.add(table, "");
    return file.settings();
  } catch (const toml::parse_error& error) {
    throw UsageError(fmt::format("this is not TOML, where a string needs quotes and a real is like 0.5 or 1e-3: {}",
                                 error.description()),
                     file.place_of(error.source()));
  }
}

std::string parameter_file_text(Table<ParameterInfo> parameters, const Value* values) {
  std::string text;
  for (const ParameterInfo& parameter : parameters) {
    const Value& value = *values++;
    if (parameter.role == ParameterInfo::Role::constant) continue;
    const std::string line = fmt::format("{} = {}", parameter.name, toml_text(value));
    if (value.kind() == Value::Kind::string &&
        (!is_toml(line) || toml::parse(line).at_path(parameter.name).value_or(std::string()) != text_of(value)))
      throw UsageError(fmt::format("`{}` cannot be saved, because TOML holds only UTF-8", parameter.name));
    const std::string remark = fmt::format("  # {}", parameter.help != nullptr ? parameter.help : "");
    text += line + (remark.ends_with("# ") || !is_toml(remark) ? "" : remark) + '\n';
  }
  return text;
}

}  // namespace frag::rt
