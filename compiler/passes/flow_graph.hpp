// How values flow from statement to statement in a sub.
//
// The vertices are reads and writes, and an edge leads from a read to what is made from it. Edges from writes to reads
// depend on the loop that is judged, so they join the graph only where their name's scope ends. A call copies only
// which of the sub's reads lead to which of its writes, which keeps the analysis linear.
#pragma once

#include <map>

#include "compiler/passes/distances.hpp"

namespace frag::compiler {

/// With the vertex of each.
using Ports = std::map<Elements, int>;

struct Touches {
  Ports reads;
  Ports writes;
};

/// What there is to spread. The iterations of `neighbours` exchange values, so they could be a chain after all.
enum class Space : std::uint8_t { none, neighbours, independent };

/// What a node or block reads and writes, by name.
struct Footprint {
  std::map<NameId, Touches> names;
  Space space = Space::none;

  [[nodiscard]] std::vector<int> vertices(Ports Touches::*side) const {
    std::vector<int> all;
    for (const auto& [name, touches] : names) {
      for (const auto& [elements, vertex] : touches.*side) all.push_back(vertex);
    }
    return all;
  }
};

struct Touch {
  int node;  ///< Within the block.
  int vertex;
  const Elements* elements;
};

struct Dependence {
  Touch write;
  Touch read;
  NameId name;
  Distance distance;
};

/// A sub's footprint, with a flow graph of its own.
struct SubFlow {
  Footprint footprint;
  std::vector<std::vector<int>> flow;
};

class FlowGraph {
 public:
  /// Vertices are numbered as they are added, so those of a block are consecutive.
  [[nodiscard]] int next_vertex() const { return static_cast<int>(flow_.size()); }
  int add_vertex();
  void add_edge(int from, int to) { flow_[from].push_back(to); }
  /// Makes each of `writes` depend on each of `reads`.
  void join(const std::vector<int>& reads, std::vector<int> writes);
  /// Returns what to add to the vertices of the sub's footprint.
  int add_copy(const SubFlow& sub);

  /// Equal reads have the same writers, and equal writes the same readers, so one vertex can stand for them.
  void include(Touches& touches, Ports Touches::*side, const Elements& elements, int vertex);
  template <class Lift>
  void include_lifted(Touches& target, const Touches& source, const Lift& lifted, int first_vertex = 0) {
    for (const auto side : {&Touches::reads, &Touches::writes}) {
      for (const auto& [elements, vertex] : source.*side)
        include(target, side, lifted(elements), first_vertex + vertex);
    }
  }

  /// Keeps only the footprint's own vertices. If they are many, every read counts as leading to every write.
  [[nodiscard]] SubFlow summarise(Footprint footprint) const;
  /// Those that lie on a cycle, in a block whose vertices are the last from `first_vertex` on.
  [[nodiscard]] std::vector<Dependence> on_cycles(std::vector<Dependence> chosen, int first_vertex) const;

 private:
  using Successors = std::vector<std::vector<int>>;

  Successors flow_;
};

}  // namespace frag::compiler
