#include "compiler/passes/flow_graph.hpp"

#include <utility>

#include "compiler/graph/components.hpp"
#include "compiler/graph/patterns.hpp"

namespace frag::compiler {

int FlowGraph::add_vertex() {
  flow_.emplace_back();
  return static_cast<int>(flow_.size()) - 1;
}

void FlowGraph::join(const std::vector<int>& reads, std::vector<int> writes) {
  const int hub = add_vertex();
  flow_[hub] = std::move(writes);
  for (const int read : reads) flow_[read].push_back(hub);
}

int FlowGraph::add_copy(const SubFlow& sub) {
  const int first_vertex = next_vertex();
  for (const std::vector<int>& successors : sub.flow) {
    for (int& vertex : flow_.emplace_back(successors)) vertex += first_vertex;
  }
  return first_vertex;
}

void FlowGraph::include(Touches& touches, Ports Touches::*side, const Elements& elements, int vertex) {
  const auto stand_for = [&](int port, int other) {
    side == &Touches::reads ? flow_[port].push_back(other) : flow_[other].push_back(port);
  };
  Ports& ports = touches.*side;
  const Elements everything{.open_ended = true};
  const auto [port, is_new] = ports.try_emplace(ports.contains(everything) ? everything : elements, vertex);
  if (!is_new) stand_for(port->second, vertex);
  if (ports.size() <= kMaxPatterns) return;
  const int all = add_vertex();
  for (const auto& [some, other] : ports) stand_for(all, other);
  ports = {{everything, all}};
}

SubFlow FlowGraph::summarise(Footprint footprint) const {
  std::map<int, int> numbers;
  const std::vector<int> reads = footprint.vertices(&Touches::reads);
  for (auto& [name, touches] : footprint.names) {
    for (Ports* ports : {&touches.reads, &touches.writes}) {
      for (auto& [elements, vertex] : *ports) vertex = numbers.try_emplace(vertex, numbers.size()).first->second;
    }
  }
  Successors flow(numbers.size());
  if (numbers.size() > 2 * kMaxPatterns) {
    for (const int read : reads) flow[numbers[read]] = {static_cast<int>(numbers.size())};
    flow.push_back(footprint.vertices(&Touches::writes));
    return {std::move(footprint), std::move(flow)};
  }
  std::vector<int> reached_from(flow_.size(), -1);
  for (const int read : reads) {
    for (std::vector<int> open = flow_[read]; !open.empty();) {
      const int vertex = open.back();
      open.pop_back();
      if (std::exchange(reached_from[vertex], read) == read) continue;
      if (numbers.contains(vertex)) flow[numbers[read]].push_back(numbers[vertex]);
      open.insert(open.end(), flow_[vertex].begin(), flow_[vertex].end());
    }
  }
  return {std::move(footprint), std::move(flow)};
}

std::vector<Dependence> FlowGraph::on_cycles(std::vector<Dependence> chosen, int first_vertex) const {
  if (chosen.empty()) return chosen;
  Successors flow(flow_.begin() + first_vertex, flow_.end());
  for (std::vector<int>& successors : flow) {
    for (int& vertex : successors) vertex -= first_vertex;
  }
  for (const Dependence& d : chosen) flow[d.write.vertex - first_vertex].push_back(d.read.vertex - first_vertex);
  const std::vector<int> component = strong_components(flow);
  std::erase_if(chosen, [&](const Dependence& d) {
    return component[d.write.vertex - first_vertex] != component[d.read.vertex - first_vertex];
  });
  return chosen;
}

}  // namespace frag::compiler
