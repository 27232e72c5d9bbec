// The general path: an element is put at its home worker, its readers fetch it from there, and it stays until every
// worker has left the scope of its name.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "runtime/core/letter.hpp"

namespace frag::rt {

struct AccessPlan;
struct NodeState;
struct Region;
struct Worker;

/// The elements whose home is one worker.
struct Store {
  struct Cell {
    Value value;
    std::vector<LetterPtr> fetches;  ///< That came before the value.
  };
  struct Scope {
    std::unordered_map<std::string, Cell> cells;
    int leavers = 0;  ///< Counted by the first of its team.
  };

  std::unordered_map<std::string, Scope> scopes;
};

/// The writer's region stays open until the home has answered, so no element arrives after its scope has ended.
void put(Worker& worker, NodeState& writer, const AccessPlan& output, Int member, const Value& value);

/// Asks for the member of a set whose counter is `first + member`.
void fetch(Worker& worker, NodeState& reader, const AccessPlan& input, Int first, Int member);

/// For a finished region that declares stored names.
void leave_scope(Worker& worker, const Region& scope);

/// Acts on a letter of one of the store's errands.
void serve_store(Worker& worker, LetterPtr letter);

}  // namespace frag::rt
