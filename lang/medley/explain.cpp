// The text of `mdl-fragc --explain` for a specification.
#include <algorithm>
#include <utility>

#include <fmt/ranges.h>

#include "lang/medley/sizes.hpp"
#include "lang/medley/words.hpp"
#include "lang/program/generate.hpp"

namespace frag::lang::medley {
namespace {

template <typename Items, typename Text>
std::string listed(const Items& items, const Text& text_of, std::string_view separator = ", ") {
  std::string result;
  for (const auto& item : items) result += (result.empty() ? "" : std::string(separator)) + text_of(item);
  return result;
}

class Explainer {
 public:
  explicit Explainer(const Specification& specification) : all_(specification) {}

  std::string explain() && {
    for (const DataType& type : all_.types) {
      if (type.kind == DataType::Kind::structure) structure(type);
    }
    for (const Task& each : all_.tasks) task(each);
    for (const Collective& each : all_.collectives) collective(each);
    if (!all_.requirements.empty()) heading("conditions on the parameters");
    for (const Requirement& required : all_.requirements) {
      const auto* message = std::get_if<std::string>(&required.items.front().constant);
      line(1, message != nullptr ? *message + (required.items.size() > 1 ? "..." : "") : "a `require` line");
    }
    return std::move(out_);
  }

  std::vector<Note> remarks() && {
    std::vector<Note> notes;
    const auto keep = [&](Span span) { notes.push_back({span, std::exchange(out_, {})}); };
    for (const DataType& type : all_.types) {
      if (type.kind != DataType::Kind::structure) continue;
      structure(type);
      keep(type.span);
    }
    for (const Task& each : all_.tasks) {
      layout(each);
      keep(each.span);
      for (const Run& together : each.layout) {
        for (const int variable : together.variables) {
          run(each, together);
          keep(each.variables[variable].span);
        }
      }
      for (const Interaction& send : each.sends) {
        interaction(each, send, "send", "to");
        keep(send.span);
      }
      for (const Receive& one : each.receives) {
        receive(each, one);
        keep(one.span);
      }
    }
    for (const Collective& each : all_.collectives) {
      for (const Part& own : each.parts) {
        collective(each);
        keep(own.span);
      }
    }
    return notes;
  }

 private:
  void line(std::size_t level, const std::string& words) { out_ += std::string(2 * level, ' ') + words + "\n"; }
  void heading(const std::string& words) { line(0, (out_.empty() ? "" : "\n") + words); }
  [[nodiscard]] std::string text(const Expr& expr) const { return size_text(expr, all_.parameters); }
  [[nodiscard]] std::string amount(const Expr& count, std::string_view noun) const {
    return fmt::format("{} {}{}", text(count), noun, is_literal(count, 1) ? "" : "s");
  }

  void structure(const DataType& type) {
    heading(fmt::format("struct {}: {}, aligned to {}", type.spelling, counted(type.bytes, "byte"), type.alignment));
    for (const DataType::Member& member : type.members) {
      const std::string extents = listed(
          member.extents, [](std::int64_t n) { return fmt::format("[{}]", n); }, "");
      line(1, fmt::format("at {}: {} {}{}", member.offset, all_.types[member.type].spelling, member.spelling, extents));
    }
  }

  void layout(const Task& task) {
    std::string title = (task.foreign ? "foreign task " : "task ") + task.spelling;
    if (!task.periodic.empty()) title += ", on a grid of " + counted(task.periodic.size(), "dimension");
    if (std::ranges::count(task.periodic, true) > 0) {
      title += fmt::format(", periodic({})", listed(task.periodic, [](bool is) { return is ? "1" : "0"; }));
    }
    heading(title);
    if (!task.variables.empty()) line(1, "layout");
    for (const Run& each : task.layout) run(task, each);
    for (const Variable& variable : task.variables) {
      if (variable.is_pointer) line(2, declaration(variable) + ": sized at run time");
    }
  }

  void task(const Task& task) {
    layout(task);
    for (const Interaction& send : task.sends) interaction(task, send, "send", "to");
    for (const Receive& each : task.receives) receive(task, each);
  }

  void receive(const Task& task, const Receive& receive) {
    interaction(task, receive, receive.implied ? "implied receive" : "receive", "from");
    line(2, "takes " + listed(receive.matches, [&](const Receive::Match& match) {
              return all_.tasks[receive.peer.task].sends[match.send].spelling +
                     (match.same_length ? "" : " (length not proved)");
            }));
  }

  [[nodiscard]] std::string declaration(const Variable& variable) const {
    return fmt::format("{} {}{}{}", all_.types[variable.type].spelling, variable.is_pointer ? "*" : "",
                       variable.spelling,
                       listed(
                           variable.extents, [&](const Expr& extent) { return "[" + text(extent) + "]"; }, ""));
  }

  void run(const Task& task, const Run& run) {
    const std::string bytes = amount(run.offsets.back(), "byte");
    if (run.variables.size() == 1) return line(2, declaration(task.variables[run.variables.front()]) + ": " + bytes);
    line(2, "together, " + bytes +
                (run.lead == 0 ? "" : fmt::format(", from {} past a multiple of {}", run.lead, run.alignment)));
    for (std::size_t i = 0; i < run.variables.size(); ++i) {
      line(3, fmt::format("at {}: {}", text(run.offsets[i]), declaration(task.variables[run.variables[i]])));
    }
  }

  [[nodiscard]] std::string subset(int task, const std::vector<Expr>& instances) const {
    return fmt::format("{}{{{}}}", all_.tasks[task].spelling,
                       listed(instances, [&](const Expr& e) { return text(e); }));
  }

  [[nodiscard]] std::string peer(const Peer& peer) const {
    if (const auto* some = std::get_if<Peer::Subset>(&peer.instances)) return subset(peer.task, some->instances);
    const auto* neighbor = std::get_if<Peer::Neighbor>(&peer.instances);
    if (neighbor == nullptr) return all_.tasks[peer.task].spelling;
    return fmt::format("Neighbor[{}]", fmt::join(neighbor->steps, "]["));
  }

  void interaction(const Task& task, const Interaction& interaction, std::string_view verb,
                   std::string_view direction) {
    content(task, interaction.content, 1,
            fmt::format("{} {} {} {}, {}", verb, interaction.spelling, direction, peer(interaction.peer),
                        interaction.synchronous ? "SYNC" : "ASYNC"));
  }

  [[nodiscard]] std::string axis(const Axis& axis) const {
    const std::string count = axis.range   ? fmt::format("range {} of the call", *axis.range + 1)
                              : axis.count ? text(*axis.count)
                                           : "all";
    return is_literal(axis.stride, 1) ? count + " in a row" : count + " with stride " + text(axis.stride);
  }

  [[nodiscard]] std::string piece(const Task& task, const Piece& piece) const {
    const Variable& variable = task.variables[piece.variable];
    if (variable.extents.empty() && !variable.is_pointer && piece.axes.empty()) return variable.spelling;
    if (piece.axes.empty()) return fmt::format("{}: element {}", variable.spelling, text(piece.first));
    return fmt::format("{}: from element {}, {}", variable.spelling, text(piece.first),
                       listed(
                           piece.axes, [&](const Axis& each) { return axis(each); }, ", each "));
  }

  void content(const Task& task, const Content& content, std::size_t level, const std::string& title) {
    line(level, fmt::format("{}: {}{}", title, content.elements ? amount(*content.elements, "element") + ", " : "",
                            content.contiguous ? "contiguous" : "packed, since " + content.why_packed));
    for (const Piece& each : content.pieces) line(level + 1, piece(task, each));
  }

  void collective(const Collective& collective) {
    const OperationForm& form = form_of(collective.operation);
    const int first = collective.parts.front().task;
    std::string title = fmt::format("{} {} of ", form.spelling, collective.spelling);
    title += !collective.subset.empty()
                 ? subset(first, collective.subset)
                 : listed(collective.parts, [&](const Part& part) { return all_.tasks[part.task].spelling; });
    if (form.has_subset && collective.subset.empty()) title += ", for a subset that the call gives";
    if (collective.root) title += ", root " + subset(collective.root->task, {collective.root->instance});
    if (collective.combiner == Operator::function) {
      title += ", by the code fragment " + collective.function;
    } else if (form.family == OperationForm::Family::reduction) {
      title += ", by " + fold_label(collective);
    }
    heading(title);
    for (const Part& each : collective.parts) part(each, form, collective.parts.size() > 1);
  }

  void part(const Part& part, const OperationForm& form, bool is_shared) {
    const Task& task = all_.tasks[part.task];
    const std::string owner = is_shared ? task.spelling + " " : "";
    const bool is_broadcast = form.family == OperationForm::Family::broadcast;
    const auto side = [&](const char* verb, const std::optional<Content>& values,
                          const std::optional<Segments>& segments) {
      if (values) content(task, *values, 1, owner + verb);
      if (!segments) return;
      line(2, "counts " + piece(task, segments->counts));
      line(2, "displacements " + piece(task, segments->displacements));
    };
    side(is_broadcast ? "sends or receives" : "sends", part.send, part.send_segments);
    if (!is_broadcast) side("receives", part.receive, part.receive_segments);
    if (!part.count) return;
    const auto* fixed = std::get_if<Expr>(&*part.count);
    line(1, owner + "count " + (fixed != nullptr ? text(*fixed) : piece(task, std::get<Piece>(*part.count))));
  }

  const Specification& all_;
  std::string out_;
};

}  // namespace

std::string explain(const Specification& specification) { return Explainer(specification).explain(); }

std::vector<Note> remarks(const Specification& specification) { return Explainer(specification).remarks(); }

}  // namespace frag::lang::medley
