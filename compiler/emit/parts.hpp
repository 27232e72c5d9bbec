// The parts that control_program.cpp puts together.
#pragma once

#include "compiler/emit/source_file.hpp"

namespace frag::compiler {

/// Of `rt::NodeInfo::evaluate`, or empty. It is one line, so that one `#line` puts all of it at the user's statement.
std::string evaluate_body(const Graph& graph, const Node& node);

/// Defines the node's other functions, from `indices` to `at_host`.
std::vector<Field> node_functions(const Graph& graph, const Node& node, SourceFile& file);

/// Defines the `rt::TimeLoopInfo` of a loop that can be recorded, and returns the code of its address.
std::string time_loop_info(const Graph& graph, const Node& loop, SourceFile& file);

/// Defines the `rt::CutInfo` of a cut loop, and returns the code of its address.
std::string cut_info(const Node& loop, SourceFile& file);
/// Returns the initialiser of `Program::growths`.
std::string growth_table(const Graph& graph, SourceFile& file);

/// See `rt::Program::fingerprint`.
std::uint64_t fingerprint_of(const Graph& graph);

/// The body of an `rt::Cut`, for a slice of one of the node's inputs.
std::string cut_body(const Graph& graph, const Node& node, const Bounds& slice);

/// The body of a function that returns computable bounds, and never fails.
std::string range_body(const Graph& graph, BlockId block, const Bounds& bounds);

/// The initialiser of a code fragment's `rt::FunctionInfo`.
std::string function_info(const Graph& graph, FunctionId function);

/// The C++ declaration through which that body call a code fragment.
std::string function_declaration(const Graph& graph, FunctionId function);

/// A statement for a route in `block`: it adds to `k` what the table has for the element with these `indices`.
std::string find_readers_call(const Graph& graph, const Inspection& inspection, BlockId block,
                              const std::vector<std::string>& indices);

struct RouteTable {
  std::vector<std::string> rows;  ///< Of `Program::routes`.
  IdVector<RouteId, int> row_of;  ///< Routes that do the same share a row.
};

/// Defines the routes' functions in `file`.
RouteTable write_routes(const Graph& graph, SourceFile& file);

/// The expressions that decide what a node writes, as data. See `rt::Term` for their use.
class TermTable {
 public:
  explicit TermTable(const Graph& graph) : graph_(graph) {}

  /// Adds the node's steering, and returns `rt::NodeInfo::first_steering`.
  int add(const Node& node);

  std::vector<std::string> terms;     ///< The rows of `rt::Program::terms`,
  std::vector<std::string> steering;  ///< and of `rt::Program::steering`.

 private:
  int term_of(ExprId id);
  std::string row_of(const Expr& expr);

  const Graph& graph_;
  std::map<ExprId, int> rows_;
};

/// With -g, each fragment runs inside a function that a debugger sees at the statement's line, and whose parameters are
/// the counters and parameters in sight there, under the user's names. A breakpoint's condition can then use them.
struct DebugFrame {
  std::string declaration;
  std::string evaluate_body;  ///< Calls it.
  std::string definition;     ///< The code after it has no true line numbers.
};

/// The function is called `name`, and calls `inner`, which is the node's own `evaluate`.
DebugFrame debug_frame(const Graph& graph, const Node& node, const lang::Position& position, const std::string& name,
                       const std::string& inner);

}  // namespace frag::compiler
