#include "runtime/formats/stats.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "runtime/formats/description.hpp"

namespace frag::rt {
namespace {

/// Rises when a field is removed or changes its meaning, and not when one is added.
constexpr int kStatsVersion = 1;

Json rank_json(std::size_t rank, const RankStats& stats, std::uint64_t resident_bytes) {
  // A structured binding, so that a new field does not compile until it is listed here.
  const auto& [fragments, stolen, regions, messages, bytes_sent, bytes_copied, bytes_sliced, values_stored,
               peak_live_bytes, seconds, code_seconds, fragments_moved, calls_moved, columns_moved, iterations_replayed,
               iterations_undone, matches_tried, arcs, offers, table_entries, members_tried, deliveries,
               peak_control_bytes, traffic] = stats;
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
          {"fragments_moved", fragments_moved},
          {"calls_moved", calls_moved},
          {"columns_moved", columns_moved},
          {"iterations_replayed", iterations_replayed},
          {"iterations_undone", iterations_undone},
          {"matches_tried", matches_tried},
          {"arcs", arcs},
          {"offers", offers},
          {"table_entries", table_entries},
          {"members_tried", members_tried},
          {"deliveries", deliveries},
          {"peak_control_bytes", peak_control_bytes},
          {"peak_resident_bytes", resident_bytes}};
}

}  // namespace

std::string stats_json(const ParameterTables& tables, const Context& context, const std::vector<RankStats>& ranks,
                       const std::vector<std::uint64_t>& resident_bytes) {
  Json parameters = Json::object();
  for (int index = 0; index < tables.parameters.count; ++index) {
    parameters[tables.parameters[index].name] = value_json(context.parameters[index]);
  }
  double seconds = 0;
  Json rank_list = Json::array();
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
    seconds = std::max(seconds, ranks[rank].seconds);
    rank_list.push_back(rank_json(rank, ranks[rank], resident_bytes.at(rank)));
  }
  const Json stats = {{"format", "mdl-frag-stats"}, {"version", kStatsVersion}, {"parameters", parameters},
                      {"workers", context.workers}, {"seconds", seconds},       {"ranks", rank_list}};
  return json_text(stats, 2) + "\n";
}

}  // namespace frag::rt
