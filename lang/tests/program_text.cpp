#include "lang/tests/program_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>
#include <stdexcept>

namespace frag::lang::test {
namespace {

/// Indexed by `Op`.
constexpr std::array kOperators{
    "-",        "+",    "-",    "*",         "/",     "min",    "max",    "abs",     "%",       "<<",          ">>",
    "&",        "|",    "^",    "bit_width", "<",     "<=",     ">",      ">=",      "==",      "!=",          "!",
    "&&",       "||",   "?",    "int",       "real",  "string", "!",      "whole",   "truth",   "size",        "at",
    "value_at", "sqrt", "pow",  "exp",       "log",   "sin",    "cos",    "tan",     "asin",    "acos",        "atan",
    "atan2",    "sinh", "cosh", "tanh",      "floor", "ceil",   "format", "no_term", "term_or", "check_series"};

void promise(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

Type common_type(std::span<const Expr> operands) {
  const auto count = [&](Type type) { return std::ranges::count(operands, type, &Expr::type); };
  if (count(Type::dynamic) > 0) return Type::dynamic;
  promise(count(operands[0].type) == std::ssize(operands), "operands have one type");
  return operands[0].type;
}

Type result_type(Op op, std::span<const Expr> operands) {
  if (op == Op::conditional) {
    promise(operands[0].type == Type::integer, "a test is an integer");
    return common_type(operands.subspan(1));
  }
  if (is_list_operation(op)) {
    promise(operands[0].kind == Expr::Kind::read, "a list is a read");
    promise(op == Op::list_size || operands[1].type == Type::integer, "a position is an integer");
    return Type::integer;
  }
  if (op >= Op::format) return op == Op::format ? Type::string : op == Op::check_series ? Type::integer : Type::dynamic;
  const Type type = common_type(operands);
  if (is_real_function(op)) {
    promise(type == Type::real, "this function takes reals");
    return type;
  }
  if (op >= Op::to_integer) {
    promise(op < Op::as_integer || type == Type::dynamic, "a checked conversion takes a dynamic value");
    return op == Op::to_real ? Type::real : op == Op::to_string ? Type::string : Type::integer;
  }
  promise(type != Type::string || op == Op::add || op == Op::equal || op == Op::not_equal, "strings have +, == and !=");
  if (op <= Op::abs) return type;
  promise(type == Type::integer || (op >= Op::less && op <= Op::not_equal), "this operation takes integers");
  return Type::integer;
}

template <typename Entry>
std::string spelling(const std::vector<Entry>& table, int id) {
  const std::string& name = table.at(id).spelling;
  return name + std::string(std::ranges::count(table.begin(), table.begin() + id, name, &Entry::spelling), '\'');
}

class Printer {
 public:
  explicit Printer(const Program& program) : program_(program) {}

  std::string text(const Expr& expr) {
    switch (expr.kind) {
      case Expr::Kind::constant:
        if (expr.type == Type::integer) return std::to_string(std::get<std::int64_t>(expr.constant));
        if (expr.type == Type::real) return fmt::format("{}f", std::get<double>(expr.constant));
        return '"' + std::get<std::string>(expr.constant) + '"';
      case Expr::Kind::variable:
        return spelling(program_.variables, expr.id);
      case Expr::Kind::parameter:
        return '$' + spelling(program_.parameters, expr.id);
      case Expr::Kind::fact:
        promise(expr.type == Type::integer, "a fact is an integer");
        return std::array{"ranks", "workers", "cache_bytes"}.at(expr.id);
      case Expr::Kind::read:
        return text(Reference{expr.id, expr.operands, expr.span});
      case Expr::Kind::operation:
        break;
    }
    const std::vector<Expr>& x = expr.operands;
    promise(expr.type == result_type(expr.op, x), "an operation has its type");
    if (expr.op == Op::as_integer) return text(x[0]) + "!";
    if (x.size() == 3) return fmt::format("({} ? {} : {})", text(x[0]), text(x[1]), text(x[2]));
    const char* name = kOperators.at(static_cast<std::size_t>(expr.op));
    if (x.size() == 1) return fmt::format("{}({})", name, text(x[0]));
    return fmt::format("({} {} {})", text(x[0]), name, text(x[1]));
  }

  std::string text(const Block& block) {
    std::string result = "{";
    for (const int name : block.names) result += " df " + spelling(program_.names, name) + ";";
    for (const Statement& statement : block.statements) {
      if (statement.locator) result += " @" + integer(*statement.locator);
      if (statement.priority) result += " priority " + text(*statement.priority);
      result += list(statement.awaited, " after ") + list(statement.signals, " signalling ");
      for (const auto& [target, readers] : statement.hints) {
        result += " freeing " + text(target) + (readers ? " at " + integer(*readers) : "");
      }
      result += " " + std::visit([&](const auto& form) { return text(form); }, statement.form);
    }
    return result + " }";
  }

 private:
  std::string integer(const Expr& expr) {
    promise(expr.type == Type::integer, "an index, bound or condition is an integer");
    return text(expr);
  }

  template <typename T>
  std::string list(const std::vector<T>& items, const std::string& before = "") {
    std::string result;
    for (const T& item : items) result += (result.empty() ? before : ", ") + text(item);
    return result;
  }

  std::string text(const Reference& reference) {
    std::string result = spelling(program_.names, reference.name);
    for (const Expr& index : reference.indices) result += "[" + integer(index) + "]";
    return result;
  }
  std::string text(const Bounds& bounds) { return integer(bounds.first) + ".." + integer(bounds.last); }
  std::string text(const Each& each) {
    return fmt::format("for {} = {}", spelling(program_.variables, each.counter), text(each.bounds));
  }
  std::string text(const Argument& argument) {
    std::string result = argument.expr ? text(*argument.expr) : "";
    if (argument.input) result += "<" + text(*argument.input);
    if (argument.slice) result += "{" + text(*argument.slice) + "}";
    if (argument.output) result += ">" + text(*argument.output);
    if (argument.when) result += " if " + integer(*argument.when);
    if (argument.each) result += " " + text(*argument.each);
    return result;
  }
  std::string text(const FragmentCall& call) {
    const Function& function = program_.functions.at(call.function);
    promise(call.arguments.size() == function.parameters.size(), "a call has all its arguments");
    return fmt::format("{}({}){};", function.spelling, list(call.arguments), list(call.signals, " then "));
  }
  std::string text(const SubCall& call) {
    promise(call.arguments.size() == program_.subs.at(call.sub).parameters.size(), "a call has all its arguments");
    return fmt::format("{}({});", spelling(program_.subs, call.sub), list(call.arguments));
  }
  std::string text(const Assignment& assignment) {
    return fmt::format("{} = {};", text(assignment.target), text(assignment.source));
  }
  std::string text(const Reduction& reduction) {
    const std::string combiner =
        reduction.combiner == Combiner::function
            ? "import " + program_.functions.at(reduction.function).spelling
            : std::array{"sum", "product", "min", "max"}.at(static_cast<std::size_t>(reduction.combiner));
    return fmt::format("{} = {}({} {});", text(reduction.target), combiner, text(reduction.term), text(reduction.each));
  }
  std::string text(const Print& print) { return "print" + list(print.items, " ") + ";"; }
  std::string text(const Requirement& required) {
    return "require " + integer(required.condition) + list(required.items, " else ") + ";";
  }
  std::string text(const For& loop) { return text(Each{loop.counter, loop.bounds}) + " " + text(loop.body); }
  std::string text(const While& loop) {
    return fmt::format("while {}, {} = {}..out {} {}", integer(loop.condition),
                       spelling(program_.variables, loop.counter), integer(loop.first), text(loop.out),
                       text(loop.body));
  }
  std::string text(const Placement& placement) {
    return fmt::format("place {} on {} {}", text(placement.each), integer(placement.worker), text(placement.body));
  }
  std::string text(const If& branch) {
    return fmt::format("if {} {}{}", integer(branch.condition), text(branch.then_body),
                       branch.else_body ? " else " + text(*branch.else_body) : "");
  }

  const Program& program_;
};

}  // namespace

std::string text_of(const Program& program, const Expr& expr) { return Printer(program).text(expr); }
std::string text_of(const Program& program, const Block& block) { return Printer(program).text(block); }

}  // namespace frag::lang::test
