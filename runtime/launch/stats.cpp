#include "runtime/launch/stats.hpp"

#include <algorithm>
#include <fstream>

#include <nlohmann/json.hpp>

#include "runtime/values/elements.hpp"

namespace frag::rt {
namespace {

using Json = nlohmann::ordered_json;

/// Rises when a field is removed or changes its meaning, and not when one is added.
constexpr int kFormatVersion = 1;

Json parameter_json(const Value& value) {
  if (value.kind() == Value::Kind::string) return text_of(value);
  return value.kind() == Value::Kind::integer ? Json(value.integer()) : Json(value.real());
}

Json rank_json(std::size_t rank, const RankStats& stats, std::uint64_t resident_bytes) {
  // A structured binding, so that a new field does not compile until it is listed here.
  const auto& [fragments, stolen, regions, messages, bytes_sent, bytes_copied, bytes_sliced, values_stored,
               peak_live_bytes, seconds, code_seconds] = stats;
  return {{"rank", rank},
          {"fragments", fragments},
          {"stolen", stolen},
          {"regions", regions},
          {"messages", messages},
          {"bytes_sent", bytes_sent},
          {"bytes_copied", bytes_copied},
          {"bytes_sliced", bytes_sliced},
          {"values_stored", values_stored},
          {"peak_live_bytes", peak_live_bytes},
          {"seconds", seconds},
          {"code_seconds", code_seconds},
          {"peak_resident_bytes", resident_bytes}};
}

}  // namespace

std::uint64_t peak_resident_bytes() {
  // Not getrusage, whose figure includes the parent's memory at the time of the fork.
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") {
  }
  std::uint64_t kibibytes = 0;
  status >> kibibytes;
  return kibibytes * 1024;
}

std::string stats_json(const ParameterTables& tables, const Context& context, const std::vector<RankStats>& ranks,
                       const std::vector<std::uint64_t>& resident_bytes) {
  Json parameters = Json::object();
  for (int index = 0; index < tables.parameters.count; ++index) {
    parameters[tables.parameters[index].name] = parameter_json(context.parameters[index]);
  }
  double seconds = 0;
  Json rank_list = Json::array();
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
    seconds = std::max(seconds, ranks[rank].seconds);
    rank_list.push_back(rank_json(rank, ranks[rank], resident_bytes.at(rank)));
  }
  const Json stats = {{"format", "mdl-frag-stats"}, {"version", kFormatVersion}, {"parameters", parameters},
                      {"workers", context.workers}, {"seconds", seconds},        {"ranks", rank_list}};
  // A string parameter may be any bytes, and JSON is UTF-8.
  return stats.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace frag::rt
