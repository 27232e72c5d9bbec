#include "compiler/tests/oracle/evaluator/evaluator.hpp"

#include <algorithm>
#include <deque>
#include <list>
#include <optional>
#include <set>
#include <stdexcept>
#include <utility>

#include <fmt/format.h>

namespace frag::oracle {
namespace {

using namespace compiler;

constexpr std::string_view kPublish = "frag_npy_publish";

/// Identifies a data fragment, or a prefix of some.
struct Cell {
  NameId name = kNone;
  int activation = 0;  ///< Of the block that declares the name.
  Numbers indices;

  friend auto operator<=>(const Cell&, const Cell&) = default;  // NOLINT(modernize-use-nullptr): a false alarm.
};

/// A node in one activation of its block, with a copy of everything that it can see.
struct Task {
  NodeId node = kNone;
  int activation = 0;
  int opener = -1;  ///< Into `History::steps`.
  std::map<VariableId, Datum> variables;
  std::map<NameId, Cell> names;
  Numbers position;            ///< Statement numbers and counter values from `main` down: the order of printing.
  const Task* loop = nullptr;  ///< The nearest `while` around it.
  /// All loops around it, each with the length of `position` up to its counter.
  std::vector<std::pair<NodeId, std::ptrdiff_t>> loops;
};

/// A data fragment that has been written.
struct Written {
  Datum datum;
  int number;  ///< Into `History::values`.
};

Int bytes_in(const Datum& datum) {
  const auto* const numbers = std::get_if<Numbers>(&datum);
  return Int{sizeof(Int)} * (numbers != nullptr ? std::ssize(*numbers) : 1);
}

bool starts_with(const Numbers& position, const Numbers& start) {
  return std::ranges::mismatch(position, start).in2 == start.end();
}

class Evaluator {
 public:
  /// No file from the position `end_of_files` on is published.
  Evaluator(const Graph& graph, const CodeFragments& code, int most_activations, Numbers end_of_files)
      : graph_(graph), code_(code), most_activations_(most_activations), end_of_files_(std::move(end_of_files)) {}

  /// After `run`: where something has stayed unfinished before a file that it has published, if anywhere.
  [[nodiscard]] std::optional<Numbers> earlier_end_of_files() const {
    std::optional<Numbers> end;
    for (const Task* task : unfinished_tasks()) {
      if (!files_.empty() && task->position < end.value_or(files_.rbegin()->first)) end = task->position;
    }
    return end;
  }

  Legacy run(const std::map<std::string, Datum>& settings) {
    for (const compiler::Parameter& parameter : graph_.parameters) {
      const auto set = settings.find(parameter.declaration.spelling);
      parameters_.push_back(set != settings.end() ? set->second : value({}, parameter.default_value));
    }
    open(graph_.subs[graph_.main].body, {});
    while (!ready_.empty()) {
      Task task = std::move(ready_.front());
      ready_.pop_front();
      try {
        attempt(task);
      } catch (const TooLong&) {
        throw;
      } catch (const std::exception& error) {
        failures_.emplace(task.position, error.what());
        unfinished_.push_back(std::move(task));
      }
      if (ready_.empty()) end_signalled_gates();
    }
    Legacy left = legacy();
    left.history = std::move(history_);
    return left;
  }

 private:
  [[nodiscard]] std::vector<const Task*> unfinished_tasks() const {
    std::vector<const Task*> tasks;
    for (const Task& task : unfinished_) tasks.push_back(&task);
    for (const auto& [cell, readers] : waiting_) {
      for (const Task& task : readers) tasks.push_back(&task);
    }
    return tasks;
  }

  /// Writes the signals of those with nothing unfinished inside. One at a time, since that may start something in
  /// another.
  void end_signalled_gates() {
    const std::vector<const Task*> unfinished = unfinished_tasks();
    for (auto gate = signalled_.end(); gate != signalled_.begin();) {
      --gate;
      const auto is_inside = [&](const Task* task) { return starts_with(task->position, gate->position); };
      if (std::ranges::any_of(unfinished, is_inside)) continue;
      for (const Access& signal : graph_.nodes[gate->node].outputs) write(cell(*gate, signal), Int{1});
      gate = signalled_.erase(gate);
      if (!ready_.empty()) return;
    }
  }

  [[nodiscard]] bool has_effects(const Node& node, std::set<BlockId>& seen) const {
    if (node.kind == NodeKind::code) {
      const std::string& symbol = graph_.functions[node.function].declaration.symbol;
      return symbol.starts_with("impure_") || symbol == kPublish || symbol == "frag_npy_create_draft";
    }
    if (node.is_fragment() || !seen.insert(node.body).second) return node.kind == NodeKind::print;
    return std::ranges::any_of(graph_.blocks[node.body].nodes,
                               [&](NodeId inner) { return has_effects(graph_.nodes[inner], seen); });
  }
  [[nodiscard]] bool has_effects(NodeId node) const {
    std::set<BlockId> seen;
    return has_effects(graph_.nodes[node], seen);
  }

  /// A line needs the effects before it to have happened, and the earlier iterations of loops with effects to be over.
  [[nodiscard]] Legacy legacy() const {
    Numbers end_of_lines = failures_.empty() ? Numbers{INT64_MAX} : failures_.begin()->first;
    for (const Task* task : unfinished_tasks()) {
      if (has_effects(task->node)) end_of_lines = std::min(end_of_lines, task->position);
      for (const auto& [loop, length] : task->loops) {
        Numbers end_of_iteration(task->position.begin(), task->position.begin() + length);
        end_of_iteration.push_back(INT64_MAX);
        if (has_effects(loop)) end_of_lines = std::min(end_of_lines, end_of_iteration);
      }
    }
    Legacy legacy;
    for (const auto& [position, file] : files_) legacy.files[file.first] = file.second;
    for (const auto& [position, line] : lines_) {
      if (position < end_of_lines) legacy.output += line + '\n';
    }
    if (!waiting_.empty()) legacy.error = "nothing writes " + describe(waiting_.begin()->first);
    if (!failures_.empty()) legacy.error = failures_.begin()->second;
    return legacy;
  }

  [[nodiscard]] Datum value(const Task& task, ExprId id) const {
    const Expr& expr = graph_.expressions[id];
    if (expr.kind == Expr::Kind::constant) return std::visit([](const auto& c) { return Datum(c); }, expr.constant);
    if (expr.kind == Expr::Kind::variable) return task.variables.at(expr.variable());
    if (expr.kind == Expr::Kind::parameter) return parameters_.at(expr.id);
    if (expr.kind != Expr::Kind::operation) throw std::logic_error("the expression has no value of its own");
    const auto holds = [&](int operand) { return number(task, expr.operands[operand]) != 0; };
    if (expr.op == Op::conditional) return value(task, expr.operands[holds(0) ? 1 : 2]);
    if (expr.op == Op::logical_and) return Int{holds(0) && holds(1)};
    if (expr.op == Op::logical_or) return Int{holds(0) || holds(1)};
    std::vector<Datum> operands;
    for (const ExprId operand : expr.operands) operands.push_back(value(task, operand));
    return compute(expr.op, operands);
  }

  [[nodiscard]] Int number(const Task& task, ExprId id) const { return integer(value(task, id)); }
  [[nodiscard]] bool holds(const Task& task, ExprId id) const { return id == kNone || number(task, id) != 0; }

  [[nodiscard]] std::string line(const Task& task, const std::vector<ExprId>& items) const {
    std::string text;
    for (const ExprId item : items) text += printed(value(task, item));
    return text;
  }

  [[nodiscard]] std::string describe(const Cell& cell) const {
    std::string text = graph_.names[cell.name].spelling;
    for (const Int index : cell.indices) text += fmt::format("[{}]", index);
    return text;
  }

  [[nodiscard]] Cell cell(const Task& task, const Access& access) const {
    Cell result = task.names.at(access.name);
    for (const ExprId index : access.indices) result.indices.push_back(number(task, index));
    return result;
  }

  /// Calls `visit` once for each member of a set, not at all for an input that is left out, and otherwise once.
  void for_each_cell(Task& task, const Access& access, const std::function<void(const Cell&)>& visit) const {
    if (access.counter == kNone) {
      if (holds(task, access.when)) visit(cell(task, access));
      return;
    }
    for (Int k = number(task, access.members.first); k <= number(task, access.members.last); ++k) {
      task.variables[access.counter] = k;
      visit(cell(task, access));
    }
  }

  void write(const Cell& cell, Datum datum) {
    if (std::holds_alternative<std::monostate>(datum)) throw std::runtime_error(describe(cell) + " is left unset");
    const History::Value value{static_cast<int>(history_.steps.size()) - 1, bytes_in(datum)};
    if (!cells_.emplace(cell, Written{std::move(datum), static_cast<int>(history_.values.size())}).second)
      throw std::runtime_error(describe(cell) + " is written twice");
    history_.values.push_back(value);
    if (auto readers = waiting_.extract(cell)) {
      for (Task& reader : readers.mapped()) ready_.push_back(std::move(reader));
    }
  }

  /// Makes a task of each node of a new activation of the block.
  void open(BlockId block, Task outer) {
    if (++activations_ > most_activations_) throw TooLong();
    history_.parents.push_back(std::exchange(outer.activation, activations_));
    outer.opener = static_cast<int>(history_.steps.size()) - 1;
    for (const NameId name : graph_.blocks[block].names) {
      if (graph_.names[name].parameter == kNone) outer.names[name] = {name, activations_, {}};
    }
    outer.position.push_back(0);
    for (const NodeId node : graph_.blocks[block].nodes) {
      outer.node = node;
      ++outer.position.back();
      ready_.push_back(outer);
    }
  }

  void open_iteration(Task loop, Int counter) {
    const BlockId body = graph_.nodes[loop.node].body;
    loop.variables[graph_.blocks[body].variables[0]] = counter;
    loop.position.push_back(counter);
    loop.loops.emplace_back(loop.node, std::ssize(loop.position));
    open(body, std::move(loop));
  }

  /// Runs the task if all its inputs exist, and otherwise leaves it waiting for one of them.
  void attempt(Task& task) {
    const Node& node = graph_.nodes[task.node];
    std::vector<Slot> slots(node.slot_count);
    std::vector<Cell> missing;
    History::Step step{.activation = task.activation, .is_control = !node.is_fragment(), .opener = task.opener};
    for (const Access& input : node.inputs) {
      for_each_cell(task, input, [&](const Cell& cell) {
        const auto found = cells_.find(cell);
        if (found == cells_.end()) return missing.push_back(cell);
        Datum& datum =
            input.counter == kNone ? slots.at(input.slot).value : slots.at(input.slot).members.emplace_back();
        datum = found->second.datum;
        const Int first = input.slice ? number(task, input.slice->first) : 0;
        if (input.slice) datum = slice(datum, first, number(task, input.slice->last));
        step.arcs.push_back({found->second.number, first, bytes_in(datum)});
        if (input.variable != kNone) task.variables[input.variable] = datum;
      });
    }
    if (!missing.empty()) {
      waiting_[missing.back()].push_back(std::move(task));
      return;
    }
    history_.steps.push_back(std::move(step));
    if (node.is_fragment()) {
      run_fragment(task, node, slots);
    } else {
      run_control(task, node);
    }
  }

  void run_fragment(Task& task, const Node& node, std::vector<Slot>& slots) {
    if (node.kind == NodeKind::print) {
      lines_[task.position] = line(task, node.operands);
      return;
    }
    if (node.kind == NodeKind::require) {
      if (!holds(task, node.condition)) throw std::runtime_error(line(task, node.operands));
      return;
    }
    for (std::size_t k = 0; k < node.operands.size(); ++k) {
      if (node.operands[k] != kNone) slots.at(k).value = value(task, node.operands[k]);
    }
    if (node.kind == NodeKind::code) run_code(task, node, slots);
    if (node.kind == NodeKind::fold) {
      for (const Datum& member : slots.at(1).members) slots[0].value = fold(node, member, slots[0].value);
    }
    for (const Access& output : node.outputs) {
      const Slot& slot = slots.at(output.slot);
      std::size_t member = 0;
      for_each_cell(task, output, [&](const Cell& cell) {
        write(cell, output.counter == kNone ? slot.value : slot.members.at(member++));
      });
    }
  }

  void run_code(Task& task, const Node& node, std::vector<Slot>& slots) {
    const lang::Function& function = graph_.functions[node.function].declaration;
    for (const Access& output : node.outputs) {
      Slot& slot = slots.at(output.slot);
      if (output.slot >= std::ssize(function.parameters)) slot.value = Int{1};
      if (output.counter != kNone) for_each_cell(task, output, [&](const Cell&) { slot.members.emplace_back(); });
    }
    if (const Int* const salt = slots.empty() ? nullptr : std::get_if<Int>(&slots[0].value))
      history_.steps.back().salt = *salt;
    code_.at(function.symbol)(slots);
    if (function.symbol != kPublish) return;
    if (task.position < end_of_files_) {
      files_[task.position] = {std::get<std::string>(slots[0].value), std::get<Numbers>(slots[1].value)};
    } else {
      unfinished_.push_back(task);
    }
  }

  [[nodiscard]] Datum fold(const Node& node, const Datum& left, const Datum& right) const {
    if (node.combiner != lang::Combiner::function) return combine(node.combiner, left, right);
    const lang::Function& function = graph_.functions[node.function].declaration;
    std::vector<Slot> slots = {{left}, {right}, {}};
    code_.at(function.symbol)(slots);
    return slots[function.parameters[0].passing == lang::Passing::in_place ? 0 : 2].value;
  }

  void run_control(Task& task, const Node& node) {
    if (node.kind == NodeKind::call) {
      run_call(task, node);
    } else if (node.kind == NodeKind::for_loop) {
      for (Int k = number(task, node.bounds.first); k <= number(task, node.bounds.last); ++k) open_iteration(task, k);
    } else if (node.kind == NodeKind::while_loop) {
      Task& loop = while_loops_.emplace_back(task);
      loop.loop = &loop;
      open_iteration(loop, number(task, node.bounds.first));
    } else {
      const bool passed = holds(task, node.condition);
      if (passed) open(node.body, task);
      if (!node.outputs.empty()) signalled_.push_back(task);
      if (node.kind == NodeKind::test) continue_while(task, passed);
    }
  }

  void continue_while(const Task& test, bool passed) {
    const Task& loop = *test.loop;
    const Node& node = graph_.nodes[loop.node];
    const Int counter = integer(test.variables.at(graph_.blocks[node.body].variables[0]));
    if (passed) {
      open_iteration(loop, counter + 1);
    } else {
      write(cell(loop, node.outputs[0]), counter);
    }
  }

  void run_call(const Task& task, const Node& node) {
    const compiler::Sub& sub = graph_.subs[node.sub];
    Task inner{.activation = task.activation, .position = task.position, .loops = task.loops};
    for (std::size_t k = 0; k < node.operands.size(); ++k) {
      inner.variables[graph_.blocks[sub.body].variables.at(k)] = value(task, node.operands[k]);
    }
    for (std::size_t k = 0; k < node.outputs.size(); ++k) {
      inner.names[sub.name_parameters.at(k)] = cell(task, node.outputs[k]);
    }
    open(sub.body, std::move(inner));
  }

  const Graph& graph_;
  const CodeFragments& code_;
  int most_activations_;
  Numbers end_of_files_;
  std::vector<Datum> parameters_;
  int activations_ = 0;
  std::map<Cell, Written> cells_;
  History history_;
  std::deque<Task> ready_;
  std::map<Cell, std::vector<Task>> waiting_;
  std::deque<Task> while_loops_;
  std::list<Task> signalled_;     ///< Gates whose signals are still to write.
  std::vector<Task> unfinished_;  ///< They have failed, or their files are not published.
  // By `Task::position`.
  std::map<Numbers, std::string> lines_;
  std::map<Numbers, std::pair<std::string, Numbers>> files_;
  std::map<Numbers, std::string> failures_;
};

}  // namespace

// A file needs all before it to have succeeded, which may wait for the signal of that very save. So it first supposes
// that every file is published, and tries again with fewer for as long as that proves wrong.
Legacy run_sequentially(const Graph& graph, const CodeFragments& code, const std::map<std::string, Datum>& settings,
                        int most_activations) {
  for (Numbers end_of_files{INT64_MAX};;) {
    Evaluator evaluator(graph, code, most_activations, end_of_files);
    Legacy legacy = evaluator.run(settings);
    const std::optional<Numbers> earlier = evaluator.earlier_end_of_files();
    if (!earlier) return legacy;
    end_of_files = *earlier;
  }
}

std::string evaluate(const Graph& graph, const CodeFragments& code, const std::map<std::string, Datum>& settings) {
  Legacy legacy = run_sequentially(graph, code, settings);
  if (!legacy.error.empty()) throw std::runtime_error(legacy.error);
  return std::move(legacy.output);
}

}  // namespace frag::oracle
