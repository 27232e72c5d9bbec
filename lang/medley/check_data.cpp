// Parameters, constants, structures and variables, and the means that every part of the checker uses.
#include <algorithm>

#include "lang/medley/checker.hpp"
#include "lang/medley/words.hpp"
#include "lang/program/typing.hpp"
#include "lang/text/cpp_names.hpp"
#include "lang/text/scan.hpp"

namespace frag::lang::medley {
namespace {

/// The first part of `expr` that is no integer, or null.
const Expr* non_integer(const Expr& expr) {
  if (expr.type != Type::integer) return &expr;
  for (const Expr& operand : expr.operands) {
    if (const Expr* found = non_integer(operand)) return found;
  }
  return nullptr;
}

}  // namespace

/// False if `work` was abandoned. Once looking for more errors is pointless, it is not begun.
bool Checker::attempt(Span span, const std::function<void()>& work) {
  if (diagnostics_.full() || sizes_.exhausted()) return false;
  try {
    work();
    return true;
  } catch (const SizeError& error) {
    diagnostics_.error(error.kind, span, "{}", error.message);
  } catch (const Abandoned&) {
    return false;
  }
  return false;
}

void Checker::declare(Names& names, const syntax::Identifier& name, std::size_t id) {
  const auto [earlier, is_new] = names.emplace(name.text, Declared{static_cast<int>(id), name.span});
  if (is_new) return;
  diagnostics_.error(Diag::repeated_name, name.span, "`{}` is already declared", name.text)
      .note(earlier->second.span, "declared here");
}

void Checker::refuse_cpp_name(const syntax::Identifier& name, bool is_global) {
  if (!(is_global ? is_taken_globally : is_taken_in_cpp)(name.text)) return;
  diagnostics_.error(Diag::misused_name, name.span, "`{}` is {} C++, so it cannot be a name here", name.text,
                     is_cpp_keyword(name.text) ? "a keyword of" : "taken in");
}

/// Says why the names of a task's own things cannot be in an expression.
void Checker::refuse_names_of_tasks(const syntax::Expr& source, const Scope& scope) {
  const std::string_view name = source.name.text;
  if (source.kind == syntax::Expr::Kind::name && scope.find(name) == nullptr) {
    const bool is_instance = task_ && state().source->instance && state().source->instance->text == name;
    if (is_instance || (task_ && state().variable_names.contains(name))) {
      fail(Diag::misused_name, source.name.span,
           "`{}` has a value only at run time; use `[..]` for a range that the call gives, or `*` for an array's size",
           name);
    }
    if (task_names_.contains(name)) {
      fail(Diag::misused_name, source.name.span, "`{0}` is a task; its first instance is `{0}{{0}}`", name);
    }
  }
  for (const syntax::Expr& operand : source.operands) refuse_names_of_tasks(operand, scope);
}

Expr Checker::integer(const syntax::Expr& source, const Scope& scope) {
  refuse_names_of_tasks(source, scope);
  Expr expr = host_.expression(source, scope);
  if (holds_invalid(expr)) throw Abandoned{};
  if (const Expr* wrong = non_integer(expr)) {
    fail(Diag::type_mismatch, wrong->span, "expected an integer, found {}", describe(wrong->type));
  }
  return expr;
}

std::int64_t Checker::constant(const syntax::Expr& source, std::string_view what) {
  const std::optional<std::int64_t> value = size(source).constant();
  if (!value) fail(Diag::bad_size, source.span, "{} must be a constant, and cannot depend on parameters", what);
  return *value;
}

Size Checker::extent(const syntax::Expr& source, std::string_view owner) {
  Size result = size(source);
  if (!conditions_.require(result, Op::greater_equal, 1, source.span, fmt::format("`{}` has elements", owner))) {
    fail(Diag::bad_size, source.span, "a size must be at least 1, and this is {}", sizes_.text(result));
  }
  return result;
}

void Checker::values(const syntax::File& file) {
  Names names;
  for (const auto& value : file.values) {
    const syntax::Identifier& name = std::visit(
        [](const auto& named) -> const auto& { return named.name; }, value);
    declare(names, name, 0);
    if (file_scope_.find(name.text) != nullptr) continue;
    if (const auto* parameter = std::get_if<lang::syntax::Parameter>(&value)) {
      host_.parameter(*parameter, file_scope_);
    } else {
      Expr expr = invalid_expr(name.span);
      attempt(name.span, [&] { expr = sizes_.expr(size(std::get<syntax::Constant>(value).value), name.span); });
      host_.bind(file_scope_, name, std::move(expr));
    }
    result_.values.push_back(
        {std::string(name.text), name.span,
         host_.expression({.kind = syntax::Expr::Kind::name, .span = name.span, .name = name}, file_scope_)});
  }
  for (const auto& required : file.requirements)
    result_.requirements.push_back(host_.requirement(required, file_scope_));
}

int Checker::type_of(const syntax::Identifier& name) {
  const auto* number = std::ranges::find(kNumberTypes, name.text, &NumberType::spelling);
  if (number != kNumberTypes.end()) return static_cast<int>(number - kNumberTypes.begin());
  if (const auto found = type_names_.find(name.text); found != type_names_.end()) {
    if (result_.types[found->second.id].bytes == 0) throw Abandoned{};
    return found->second.id;
  }
  Names known = type_names_;
  for (const NumberType& type : kNumberTypes) known.emplace(type.spelling, Declared{});
  fail(Diag::unknown_name, name.span, "`{}` is not a type of number, nor a structure that is declared{}{}", name.text,
       task_ ? "" : " earlier", suggestion(name.text, known));
}

void Checker::structure(const syntax::Structure& source) {
  DataType type{.spelling = std::string(source.name.text), .span = source.name.span};
  const auto aligned = [&](std::int64_t bytes, int to) { return *sizes_.sum(bytes, -bytes & (to - 1)).constant(); };
  refuse_cpp_name(source.name, true);
  Names names;
  bool whole = true;
  for (const syntax::Declaration& member : source.members) {
    declare(names, member.name, 0);
    refuse_cpp_name(member.name, false);
    whole &= attempt(member.name.span, [&] {
      if (member.is_pointer)
        fail(Diag::bad_size, member.name.span, "a structure cannot hold a pointer, which cannot travel");
      DataType::Member result{std::string(member.name.text), type_of(member.type)};
      const DataType& element = result_.types[result.type];
      Size bytes = element.bytes;
      for (const syntax::Expr& written : member.extents) {
        result.extents.push_back(constant(written, "a size in a structure"));
        bytes = sizes_.product(bytes, extent(written, member.name.text));
      }
      result.offset = aligned(type.bytes, element.alignment);
      type.bytes = *sizes_.sum(result.offset, bytes).constant();
      type.alignment = std::max(type.alignment, element.alignment);
      type.members.push_back(std::move(result));
    });
  }
  if (source.members.empty())
    diagnostics_.error(Diag::bad_size, source.name.span, "`{}` has no members", source.name.text);
  if (!whole || !attempt(source.name.span, [&] { type.bytes = aligned(type.bytes, type.alignment); })) type.bytes = 0;
  declare(type_names_, source.name, result_.types.size());
  if (source.tag && source.tag->text != source.name.text) declare(type_names_, *source.tag, result_.types.size());
  result_.types.push_back(std::move(type));
}

void Checker::variables(Layout& layout) {
  for (const syntax::Declaration& source : state().source->variables) {
    const syntax::Identifier& name = source.name;
    declare(state().variable_names, name, task().variables.size());
    refuse_cpp_name(name, false);
    if (const Symbol* value = file_scope_.find(name.text)) {
      diagnostics_.error(Diag::repeated_name, name.span, "`{}` is already declared", name.text)
          .note(value->span, "declared here");
    }
    Variable& variable = task().variables.emplace_back(Variable{std::string(name.text), name.span});
    variable.is_pointer = source.is_pointer;
    std::optional<std::vector<Size>>& checked = state().extents.emplace_back();
    const bool whole = attempt(name.span, [&] {
      variable.type = type_of(source.type);
      std::vector<Size> extents;
      Size elements = 1;
      for (const syntax::Expr& written : source.extents) {
        extents.push_back(extent(written, name.text));
        variable.extents.push_back(sizes_.expr(extents.back(), written.span));
        elements = sizes_.product(elements, extents.back());
      }
      layout.add(name.text, source.is_pointer ? std::nullopt : std::optional(elements), result_.types[variable.type]);
      checked = std::move(extents);
    });
    if (!whole) layout.add(name.text, std::nullopt, {});
  }
}

}  // namespace frag::lang::medley
