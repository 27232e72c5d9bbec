// How values enter and leave a call of a library, as lang/expand/library_main.hpp shows.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <frag/detail/exports.hpp>

struct frag_owner {  // NOLINT(readability-identifier-naming)
  /// Of the copy of the runtime that has made the block. The loader would join all copies' virtual functions.
  void (*release)(frag_owner* owner);
  frag::rt::Value block;
};

namespace frag::rt {

class Session;

/// One parameter of a call, on one rank.
struct Port {
  /// An input that is no array: it becomes a parameter of the program.
  [[nodiscard]] bool is_value() const { return !info.is_output && info.kind != PortInfo::Kind::array; }

  const PortInfo& info;
  Int first = 0;  ///< The number of this rank's first block. A single result has one on each rank.
  std::vector<Value> values;
};

/// Throws what is wrong with this rank's arguments, if anything.
std::vector<Port> open_ports(const Session& session, const Program& program, const ExportInfo& exported,
                             const frag_argument* arguments);

/// Hands the host all results, or throws and hands it none.
void close_ports(std::span<Port> ports, frag_argument* arguments);

}  // namespace frag::rt
