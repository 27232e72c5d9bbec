#include "compiler/emit/medley_tables.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "compiler/emit/expression_writer.hpp"
#include "compiler/emit/task_headers.hpp"
#include "compiler/lower/builder.hpp"
#include "lang/medley/words.hpp"
#include "lang/program/generate.hpp"

namespace frag::compiler {
namespace {

namespace medley = lang::medley;
using medley::Routine;

constexpr std::array kElementKinds{"signed_integer", "unsigned_integer", "floating", "structure"};

template <class Item, class Row>
std::vector<std::string> rows_of(const std::vector<Item>& items, const Row& row) {
  std::vector<std::string> rows;
  rows.reserve(items.size());
  for (const Item& item : items) rows.push_back(row(item));
  return rows;
}

bool starts_instances(const Graph& graph) { return std::ranges::any_of(graph.functions, &Function::is_instance); }

bool starts_task(const Graph& graph, std::ptrdiff_t task) {
  return std::ranges::any_of(graph.functions, [&](const Function& function) {
    return function.is_instance() && function.declaration.routine->task == task;
  });
}

bool has_pointer(const medley::Task& task) {
  return std::ranges::any_of(task.variables, &medley::Variable::is_pointer);
}

/// Defines `opening()`, if there is a foreign task.
void write_opening(const Graph& graph, SourceFile& file, MedleyCode& code) {
  const medley::Specification& specification = *graph.specifications.front();
  if (std::ranges::none_of(specification.tasks, &medley::Task::foreign)) return;
  int own = -1;
  for (int task = 0; task < std::ssize(specification.tasks); ++task) {
    if (specification.tasks[task].foreign && starts_task(graph, task)) own = task;
  }
  code.preamble +=
      "namespace frag::rt {\nnamespace {\nextern const medley::Opening kOpening;\n}\n"
      "const medley::Opening* medley::opening() { return &kOpening; }\n}\n";
  file.tables += fmt::format(
      "constexpr medley::Opening kOpening{{&kSpecification0, {:#x}, {}, medley::add_opened_instances}};\n\n",
      medley::fingerprint(specification), own);
}

class SpecificationWriter {
 public:
  SpecificationWriter(const Graph& graph, const medley::Specification& specification, SourceFile& file,
                      std::vector<std::string>& steps)
      : graph_(graph), specification_(specification), file_(file), steps_(steps), builder_(no_program_, scratch_) {}

  std::string write() {
    const std::string tasks =
        table("TaskInfo", specification_.tasks, [&](const medley::Task& each) { return task(each); });
    const std::string collectives = table("CollectiveInfo", specification_.collectives,
                                          [&](const medley::Collective& each) { return collective(each); });
    return fmt::format("{{{}, {}}}", tasks, collectives);
  }

 private:
  template <class Item, class Row>
  std::string table(std::string_view type, const std::vector<Item>& items, const Row& row) {
    return file_.table(fmt::format("medley::{}", type), rows_of(items, row));
  }
  template <class Number>
  std::string numbers(std::string_view type, const std::vector<Number>& items) {
    return file_.table(type, rows_of(items, [](Number item) { return fmt::to_string(item); }));
  }

  std::string code(const lang::Expr& expr) {
    return ExpressionWriter(scratch_, kNone).checked(builder_.expression(expr));
  }
  std::string formula(const lang::Expr& expr) { return file_.formula(scratch_, builder_.expression(expr)); }
  std::string formulas(const std::vector<lang::Expr>& all) {
    return file_.table("Formula", rows_of(all, [&](const lang::Expr& expr) { return formula(expr); }));
  }

  /// Adds a fragment that instances run, if there are any, and returns its place in `Program::steps`.
  int step(const std::string& label, Span span, bool is_users_code = false) {
    if (!starts_instances(graph_)) return 0;
    steps_.push_back(fmt::format("{{{}, {}, {}}}", quoted(label), file_.location(span), is_users_code));
    return static_cast<int>(steps_.size()) - 1;
  }
  /// With the label that it has in an exchange.
  int step(std::string_view role, const medley::Task& owner, std::string_view name, Span span) {
    return step(fmt::format("{} {}.{}", role, owner.identifier, name), span);
  }
  /// Adds one for each stage of a collective, and returns the first.
  int stages(const medley::Collective& source, const medley::Task& owner, Span span) {
    const int first = step("pack", owner, source.spelling, span);
    step("unpack", owner, source.spelling, span);
    if (form_of(source.operation).pattern.combines)
      step(medley::fold_label(source), span, source.combiner == medley::Operator::function);
    return first;
  }

  std::string pieces(const std::vector<medley::Piece>& all, int first_range = 0) {
    const auto axis = [&](const medley::Axis& each) {
      return fmt::format("{{{}, {}, {}}}", each.count ? formula(*each.count) : "nullptr", formula(each.stride),
                         each.range ? first_range + *each.range : -1);
    };
    return table("PieceInfo", all, [&](const medley::Piece& piece) {
      return fmt::format("{{{}, {}, {}}}", piece.variable, formula(piece.first), table("AxisInfo", piece.axes, axis));
    });
  }

  std::string interaction(const medley::Interaction& source, const std::vector<medley::Receive::Match>& matches,
                          int step) {
    const auto* const subset = std::get_if<medley::Peer::Subset>(&source.peer.instances);
    const auto* const neighbor = std::get_if<medley::Peer::Neighbor>(&source.peer.instances);
    return fmt::format(
        "{{{}, {}, {}, {}, {}, {}, {}, {}, {}, {}}}", quoted(source.spelling), file_.location(source.span),
        source.synchronous, source.peer.task, subset != nullptr ? formulas(subset->instances) : "{}",
        neighbor != nullptr ? numbers("Int", neighbor->steps) : "{}", pieces(source.content.pieces),
        source.content.ranges,
        file_.table("int", rows_of(matches, [](const auto& match) { return std::to_string(match.send); })), step);
  }

  std::string variables(const medley::Task& owner) {
    std::vector<std::string> places(owner.variables.size(), "0, nullptr");
    for (std::size_t run = 0; run < owner.layout.size(); ++run) {
      for (std::size_t k = 0; k < owner.layout[run].variables.size(); ++k)
        places[owner.layout[run].variables[k]] = fmt::format("{}, {}", run, formula(owner.layout[run].offsets[k]));
    }
    return table("VariableInfo", owner.variables, [&](const medley::Variable& variable) {
      const medley::DataType& type = specification_.types[variable.type];
      lang::Expr length = lang::integer(1);
      for (const lang::Expr& extent : variable.extents) length = lang::apply(Op::multiply, std::move(length), extent);
      const bool is_number = type.members.empty() && variable.extents.empty() && !variable.is_pointer;
      return fmt::format("{{{}, {}, {{ElementKind::{}, {}}}, {}, {}, {}}}", quoted(variable.spelling),
                         quoted(type.spelling), kElementKinds.at(static_cast<std::size_t>(type.kind)), type.bytes,
                         is_number, variable.is_pointer ? "nullptr" : formula(length),
                         places[&variable - owner.variables.data()]);
    });
  }

  std::string task(const medley::Task& source) {
    const bool has_main = starts_task(graph_, &source - specification_.tasks.data());
    const std::string main =
        has_main ? main_body(specification_, source, [&](const lang::Expr& expr) { return code(expr); }) : "";
    const std::array fields{
        quoted(source.spelling),
        file_.location(source.span),
        source.shape ? formulas(*source.shape) : "{}",
        numbers("bool", source.periodic),
        variables(source),
        table("RunInfo", source.layout,
              [&](const medley::Run& run) { return fmt::format("{{{}, {}}}", formula(run.offsets.back()), run.lead); }),
        table("InteractionInfo", source.sends,
              [&](const medley::Interaction& send) {
                return interaction(send, {}, step("pack", source, send.spelling, send.span));
              }),
        table("InteractionInfo", source.receives,
              [&](const medley::Receive& receive) {
                return interaction(receive, receive.matches, step("unpack", source, receive.spelling, receive.span));
              }),
        std::to_string(stages({.spelling = "MDL_BARRIER"}, source, source.span)),
        file_.function("void", "task", "const Context& c, medley::Instance& self, void** addresses", main)};
    return fmt::format("{{{}}}", fmt::join(fields, ", "));
  }

  std::string segments(const std::optional<medley::Segments>& source) {
    if (!source) return "{}, {}";
    const std::string counts = pieces({source->counts});
    return counts + ", " + pieces({source->displacements});
  }

  /// Transfers are written with the receive first, and reductions with the send. A broadcast's are the same.
  std::string part(const medley::Collective& whole, const medley::Part& source) {
    const int ranges = medley::ranges_of(whole, source);
    const bool send_is_first = form_of(whole.operation).pattern.combines;
    const auto content = [&](const std::optional<medley::Content>& side, bool is_first) {
      return side ? pieces(side->pieces, is_first ? 0 : ranges - side->ranges) : "{}";
    };
    const auto* const counts = source.count ? std::get_if<medley::Piece>(&*source.count) : nullptr;
    const auto* const count = source.count ? std::get_if<lang::Expr>(&*source.count) : nullptr;
    const std::array fields{content(source.send, send_is_first),
                            content(source.receive, !send_is_first),
                            segments(source.send_segments),
                            segments(source.receive_segments),
                            counts != nullptr ? pieces({*counts}) : "{}",
                            count != nullptr ? formula(*count) : "nullptr",
                            std::to_string(stages(whole, specification_.tasks[source.task], source.span))};
    return fmt::format("{{{}, {}, {}, {}}}", source.task, file_.location(source.span), ranges, fmt::join(fields, ", "));
  }

  /// With whether it works in place.
  std::string combiner(const medley::Collective& source) {
    const medley::Part& first = source.parts.front();
    if (!first.count) return "nullptr, false";
    if (source.combiner == medley::Operator::function) {
      if (!source.combining_function) return "nullptr, false";
      const lang::Function& function = graph_.functions[FunctionId(*source.combining_function)].declaration;
      return fmt::format("frag_call_{}, {}", function.symbol, function.parameters.size() == 2);
    }
    const std::vector<medley::DataType>& types = specification_.types;
    const medley::DataType& type =
        types[specification_.tasks[first.task].variables[first.send.value().pieces.front().variable].type];
    const std::string element = type.members.empty()
                                    ? type.spelling
                                    : fmt::format("medley::Located<{}, {}>", types[type.members[0].type].spelling,
                                                  types[type.members[1].type].spelling);
    return fmt::format("medley::combine<patterns::Operator{{{}}}, {}>, false", static_cast<int>(source.combiner),
                       element);
  }

  std::string collective(const medley::Collective& source) {
    const std::array fields{
        formulas(source.subset),
        table("PartInfo", source.parts, [&](const medley::Part& each) { return part(source, each); }),
        source.root ? fmt::format("{}, {}", source.root->task, formula(source.root->instance)) : "0, nullptr",
        combiner(source)};
    return fmt::format("{{{}, patterns::kOperations[{}], {}}}", quoted(source.spelling),
                       static_cast<int>(source.operation), fmt::join(fields, ", "));
  }

  const Graph& graph_;
  const medley::Specification& specification_;
  SourceFile& file_;
  std::vector<std::string>& steps_;
  // A specification's expressions are lowered only here.
  lang::Program no_program_;
  Graph scratch_;
  Builder builder_;
};

std::string routine_row(const Routine& routine, FunctionId id, SourceFile& file) {
  const std::string versions =
      file.table("medley::Routine::Version", rows_of(routine.versions, [](const Routine::Version& each) {
                   return fmt::format("{{{}, {}, {}, {}}}", each.variable, each.before, each.after, each.may_share);
                 }));
  const std::string moves = file.table("medley::Routine::Move", rows_of(routine.moves, [](const Routine::Move& each) {
                                         return fmt::format("{{{}, {}, {}, {}, {}}}", each.unpacks, each.interaction,
                                                            each.other, each.message, each.ranges);
                                       }));
  return fmt::format("{{{}, {}, {}, {}}}", routine.task, versions, moves, id);
}

}  // namespace

MedleyCode write_medley_tables(const Graph& graph, SourceFile& file) {
  if (graph.specifications.empty()) return {};
  std::vector<std::string> steps;
  for (std::size_t id = 0; id < graph.specifications.size(); ++id) {
    const std::string row = SpecificationWriter(graph, *graph.specifications[id], file, steps).write();
    file.tables += fmt::format("constexpr medley::Specification kSpecification{}{};\n\n", id, row);
  }
  for (const FunctionId id : graph.functions.ids()) {
    const std::optional<Routine>& routine = graph.functions[id].declaration.routine;
    if (!routine || routine->kind != Routine::Kind::moves) continue;
    const std::string row = routine_row(*routine, id, file);
    file.tables += fmt::format("constexpr medley::Routine kRoutine{}{};\n\n", id, row);
  }
  MedleyCode code{"#include <frag/detail/medley.hpp>\n"};
  if (starts_instances(graph)) {
    if (std::ranges::any_of(graph.specifications.front()->tasks, has_pointer))
      code.preamble += "#include <frag/detail/medley_heap.hpp>\n";
    code.preamble += task_types(*graph.specifications.front());
    code.add_instances = "[] { medley::add_instances(kSpecification0); }";
    code.steps = file.table("StepInfo", steps);
    write_opening(graph, file, code);
  }
  return code;
}

std::string routine_call(const Graph& graph, FunctionId function) {
  const Routine& routine = graph.functions[function].declaration.routine.value();
  if (routine.kind == Routine::Kind::combiner)
    return fmt::format("kSpecification{}.collectives[{}].combine(s)", routine.specification, routine.collective);
  if (routine.kind == Routine::Kind::instance) return "(void)s";  // The runtime starts it from its slots.
  return fmt::format("medley::run(c, kSpecification{}, kRoutine{}, s)", routine.specification, function);
}

}  // namespace frag::compiler
