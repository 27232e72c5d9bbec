// The passes over the graph form. pipeline.cpp gives their order.
#pragma once

#include "compiler/graph/graph.hpp"

namespace frag::compiler {

/// The names of the passes, in order.
std::vector<std::string_view> pass_names();

/// Runs every pass, and calls `after` with the name of each. If it `verifies` the graph, which it does before the first
/// pass and after each, a fault is a `std::logic_error`.
void run_passes(Graph& graph, const std::function<void(std::string_view pass)>& after = {}, bool verifies = true);

/// Marks recursive calls, and orders the subs.
void find_recursion(Graph& graph);

/// A comparison with a NaN is false, which a `while` would take for convergence. So this marks each test, and each node
/// that could turn a NaN into a number on its way to one: the writers of the names that a marked node computes with,
/// and the `if`s that choose among those. It looks through calls, ignores indices, and stops at code fragments.
void find_verdicts(Graph& graph);

/// Turns each tail recursion into a `while` that calls its levels one by one.
void loop_tail_calls(Graph& graph);

/// Makes each loop wait for the sizes that steer what is inside it, so that its routes can compute with them.
void hoist_sizes(Graph& graph);

/// Lets routes see the lists and indices that each iteration of a loop has for itself, if they are the same in each
/// step.
void join_lists(Graph& graph);

/// Finds whether each name is read or written, looking through subs.
void find_roles(Graph& graph);

/// Finds the loops whose iterations wait for each other, and in which direction. It only guides placement and the
/// order of unfolding, so a wrong guess costs time or memory, and never changes a value.
void find_carried(Graph& graph);

/// Finds what has effects outside the program, and the loops whose steps lead to those. It only guides the order of
/// work, and tells a failed run what is worth finishing.
void find_effects(Graph& graph);

/// Gives loops over nearly the same range the same blocks, so that `x[j]` stays on one worker from loop to loop:
/// `0..m-2` and `1..m-1` are both spread as `0..m-1` is, whatever each sub calls `m`.
void align_loops(Graph& graph);

/// Finds the nests of independent loops that can be dealt in all their dimensions, looking through gates and calls.
void find_grids(Graph& graph);

/// Whether a loop has few iterations, as one over species or directions has. Unless it is an axis of a grid, it would
/// only take the workers away from the space loops inside.
bool is_short(const Graph& graph, const Node& loop);

/// Decides which workers each node involves, and which loops are spread over them.
void place(Graph& graph);

/// Moves a lone statement, such as the boundary case of a loop, to the worker that has the elements it names.
void place_beside_loops(Graph& graph);

/// Finds the spread loops whose iterations have their own loops over time, and marks what in them may move to another
/// worker as a whole: a call, or a gate that it puts around the statements.
void find_ensembles(Graph& graph);

/// Decides for each arc whether it is pushed or stored, and builds the routes of the pushed ones.
void choose_arcs(Graph& graph);

/// Keeps only the freeing hints for names that may be stored, and moves each out of the loops that would repeat it.
void place_hints(Graph& graph);

/// Gives a table to each step of a route for which the solver may find more readers than there are.
void plan_inspections(Graph& graph);

/// Finds the comparisons that a route can leave out.
void shorten_routes(Graph& graph);

/// Decides how far each loop runs ahead, and whether it can be recorded.
void classify_loops(Graph& graph);

/// Finds the loops between whose iterations a checkpoint can cut the run, or else why it cannot be cut.
void find_cuts(Graph& graph);

/// Finds the inputs that are lists or are read indirectly, and whether a function may change one.
void classify_inputs(Graph& graph);

}  // namespace frag::compiler
