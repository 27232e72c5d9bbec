// Top-level definitions: the headers of subs and imports, and `main`.
#include <algorithm>
#include <utility>

#include "lang/check/checker.hpp"
#include "lang/program/typing.hpp"

namespace frag::lang {
namespace {

template <typename T>
int append(std::vector<T>& table, T entry) {
  table.push_back(std::move(entry));
  return static_cast<int>(table.size()) - 1;
}

}  // namespace

void Checker::add(const Unit& unit) {
  unit_ = &unit;
  enter(unit.tree, unit.text);
  const auto& callables = callables_[&unit];
  if (unit.specification) return add_specification(unit);
  const bool is_module = !unit.prefix.empty();
  declare_routines();
  program_.heads.insert(program_.heads.end(), unit.tree.heads.begin(), unit.tree.heads.end());

  Scope file;
  tasks_.clear();
  for (const auto& [specification, span] : unit.specifications) use_specification(*specification, span, file);
  declare_globals(file);
  for (const syntax::Instances& declared : unit.tree.instances) instances(declared, file);
  for (const syntax::Requirement& required : unit.tree.requirements) {
    program_.requirements.push_back(requirement(required, file));
  }
  for (const syntax::Routine& routine : unit.tree.routines) {
    const auto found = callables.find(routine.name.text);
    if (found == callables.end() || found->second.routine != &routine) continue;
    if (found->second.is_sub() && !is_entry_point(routine)) sub_body(found->second, file);
  }
  if (is_module) return;
  if (as_library_ || (!unit.tree.exports.empty() && !callables.contains("main"))) return library();
  Scope functions;
  for (const syntax::Export& exported : unit.tree.exports) check_export(exported, functions);
  if (needs_main_ || callables.contains("main"))
    entry_point(file);
  else
    program_.main = Program::kNoMain;
}

/// Parameters and constants may use those above them.
void Checker::declare_globals(Scope& file) {
  const syntax::File& tree = unit_->tree;
  auto next = tree.constants.begin();
  for (std::size_t k = 0; k <= tree.parameters.size(); ++k) {
    for (; next != tree.constants.end() && next->parameters_before == k; ++next) constant(*next, file);
    if (k == tree.parameters.size()) break;
    const syntax::Identifier& name = tree.parameters[k].name;
    if (const Symbol* const earlier = file.find(name.text); earlier != nullptr && earlier->binding)
      declare(file, name, Symbol::Kind::parameter, 0);
    parameter(tree.parameters[k], file);
  }
}

void Checker::constant(const syntax::Constant& declared, Scope& scope) {
  Expr value = declared.type ? typed(declared.value, *declared.type, scope) : expression(declared.value, scope);
  declare(scope, declared.name, Symbol::Kind::binding, 0);
  if (scope.outer == nullptr && unit_->prefix.empty()) value = computed_once(declared, std::move(value));
  bind(scope, declared.name, std::move(value), /*is_constant=*/true);
}

Program Checker::finish() && {
  conversions_.finish();
  writes_.report(program_, diagnostics_);
  return std::move(program_);
}

void Checker::declare(Scope& scope, const syntax::Identifier& name, Symbol::Kind kind, int id) {
  const auto [earlier, is_new] = scope.symbols.emplace(name.text, Symbol{kind, id, name.span});
  if (!is_new) {
    diagnostics_.error(Diag::repeated_name, name.span, "`{}` is already declared", name.text)
        .note(earlier->second.span, "declared here");
  }
}

int Checker::add_name(const syntax::Identifier& name) {
  return append(program_.names, Name{std::string(name.text), name.span});
}

int Checker::add_variable(const syntax::Identifier& name, Type type) {
  return append(program_.variables, Variable{std::string(name.text), type, name.span});
}

/// Whether `routine` is a structured `main` that only the start of the program runs.
bool Checker::is_entry_point(const syntax::Routine& routine) const {
  return routine.name.text == "main" && routine.kind == syntax::Routine::Kind::sub &&
         !unit_->tree.called.contains("main");
}

/// As in LuNA, the last definition of a name holds, and the others are not looked at.
void Checker::declare_routines() {
  auto& callables = callables_[unit_];
  for (const syntax::Routine& routine : unit_->tree.routines) {
    if (!unit_->prefix.empty() && routine.name.text == "main") continue;
    const syntax::Routine* const earlier = std::exchange(callables[routine.name.text].routine, &routine);
    if (earlier == nullptr) continue;
    diagnostics_
        .warning(Diag::repeated_name, routine.name.span, "this replaces an earlier sub or import named `{}`",
                 routine.name.text)
        .note(earlier->name.span, "declared here");
  }
  for (const syntax::Routine& routine : unit_->tree.routines) {
    const auto found = callables.find(routine.name.text);
    if (found == callables.end() || found->second.routine != &routine) continue;
    check_markers(routine);
    found->second.id = found->second.is_sub() ? add_sub(routine) : add_function(routine);
  }
}

void Checker::check_markers(const syntax::Routine& routine) {
  for (const syntax::Routine::Parameter& parameter : routine.parameters) {
    if (allows_marker(routine, parameter, parameter.marker)) continue;
    const bool is_in = parameter.marker == syntax::Marker::in;
    diagnostics_.error(Diag::marker_mismatch, parameter.name.span, "`{}` holds here, but this parameter is an {}",
                       is_in ? "#in" : "#out", is_in ? "output" : "input");
  }
}

int Checker::add_function(const syntax::Routine& routine) {
  Function function{.spelling = unit_->prefix + std::string(routine.name.text),
                    .symbol = std::string(routine.symbol),
                    .span = routine.name.span};
  const bool is_inline = routine.kind == syntax::Routine::Kind::cpp_sub;
  Scope header;
  for (const syntax::Routine::Parameter& parameter : routine.parameters) {
    function.parameters.push_back({parameter.passing, std::string(parameter.name.text)});
    if (is_inline) declare(header, parameter.name, Symbol::Kind::variable, 0);
  }
  if (is_inline) {
    function.inline_body = routine.cpp.text + "\n}";  // The text may end in a `//` comment.
    function.inline_span = routine.cpp.span;
  }
  return append(program_.functions, std::move(function));
}

int Checker::add_sub(const syntax::Routine& routine) {
  Sub sub{.spelling = unit_->prefix + std::string(routine.name.text), .span = routine.name.span};
  if (is_entry_point(routine)) return append(program_.subs, std::move(sub));
  for (const syntax::Routine::Parameter& parameter : routine.parameters) {
    if (const std::optional<Type> type = scalar_type(parameter.passing); type || is_shared(parameter.passing)) {
      sub.parameters.push_back({false, add_variable(parameter.name, type.value_or(Type::integer))});
      program_.variables.back().is_handle = !type;
    } else {
      sub.parameters.push_back({true, add_name(parameter.name)});
      writes_.mark(sub.parameters.back().id,
                   parameter.passing == Passing::input ? syntax::Marker::in : parameter.marker);
    }
  }
  for (const syntax::Identifier& nfparam : nfparams_of(routine)) {
    sub.parameters.push_back({false, add_variable(nfparam, Type::integer)});
  }
  return append(program_.subs, std::move(sub));
}

void Checker::sub_body(const Callable& sub, const Scope& file) {
  Scope header{&file};
  std::vector<syntax::Identifier> names;
  std::ranges::transform(sub.routine->parameters, std::back_inserter(names), &syntax::Routine::Parameter::name);
  std::ranges::copy(nfparams_of(*sub.routine), std::back_inserter(names));
  for (std::size_t i = 0; i < names.size(); ++i) {
    const Sub::Parameter parameter = program_.subs[sub.id].parameters[i];
    if (i < sub.routine->parameters.size() && is_shared(sub.routine->parameters[i].passing)) {
      declare_shared(header, names[i], sub.routine->parameters[i].passing,
                     {.kind = Expr::Kind::variable, .id = parameter.id});
    } else {
      declare(header, names[i], parameter.is_name ? Symbol::Kind::name : Symbol::Kind::variable, parameter.id);
    }
  }
  reported_.clear();
  program_.subs[sub.id].body = body(*sub.routine->body, header);
}

void Checker::entry_point(const Scope& file) {
  const Callable* main = find_callable({std::nullopt, {"main", {}}, {}});
  if (main == nullptr || main->routine->kind == syntax::Routine::Kind::import) {
    diagnostics_.error(Diag::bad_main, main != nullptr ? main->routine->name.span : Span{unit_->file, 0, 0},
                       "the program has no `sub main`");
    return;
  }
  const syntax::Routine& routine = *main->routine;
  Scope header{&file};
  std::vector<Argument> arguments;
  for (const syntax::Routine::Parameter& declared : routine.parameters) {
    const syntax::Identifier& name = declared.name;
    const std::optional<Type> type = scalar_type(declared.passing);
    if (!type) {
      diagnostics_.error(Diag::bad_main, name.span, "`main` can take only `int`, `real` and `string` parameters");
      bind(header, name, invalid_expr(name.span));
      continue;
    }
    const int id = add_parameter({std::string(name.text), *type, Parameter::Role::positional, name.span});
    header.symbols[name.text] = {Symbol::Kind::parameter, id, name.span};
    arguments.push_back({name.span, Expr{.kind = Expr::Kind::parameter, .type = *type, .span = name.span, .id = id}});
  }

  if (is_entry_point(routine)) {
    reported_.clear();
    program_.main = main->id;
    program_.subs[main->id].body = body(*routine.body, header);
    return;
  }
  Sub caller{.spelling = "main", .span = routine.name.span};
  caller.body.statements.push_back({caller.span, std::nullopt,
                                    main->is_sub() ? Form(SubCall{main->id, std::move(arguments)})
                                                   : Form(FragmentCall{main->id, std::move(arguments)})});
  program_.main = append(program_.subs, std::move(caller));
}

}  // namespace frag::lang
