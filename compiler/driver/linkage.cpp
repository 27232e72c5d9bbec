#include "compiler/driver/linkage.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/driver/options.hpp"
#include "compiler/driver/plain_call.hpp"
#include "compiler/driver/signatures.hpp"
#include "lang/medley/specification.hpp"

namespace frag::driver {
namespace {

using lang::Diag;
using lang::Passing;

struct Form {
  std::string_view in_cpp;
  bool plain;  ///< Whether a plain function can have it.
  std::string_view in_c = in_cpp;
};

const Form& form(Passing passing) {
  static constexpr std::array<Form, 11> kForms = {{
      {"an integer", true},
      {"a double", true},
      {"a string", true},
      {"a frag::In", true, "a frag_in"},
      {"a frag::Out", true, "a frag_out"},
      {"a frag::InOut", false, "a frag_inout"},
      {"a frag::InSet", false, "a frag_in_set"},
      {"a frag::OutSet", false, "a frag_out_set"},
      {"a frag::Accumulator", false},
      {"a frag::Monotonic", false},
      {"a frag::State", false},
  }};
  return kForms[static_cast<std::size_t>(passing)];
}

std::vector<Passing> passings(const lang::Function& function) {
  std::vector<Passing> all(function.parameters.size());
  std::ranges::transform(function.parameters, all.begin(), &lang::Function::Parameter::passing);
  return all;
}

std::string signature(std::string_view name, const std::vector<Passing>& parameters) {
  std::vector<std::string_view> forms(parameters.size());
  std::ranges::transform(parameters, forms.begin(), lang::spelling_of);
  return fmt::format("{}({})", name, fmt::join(forms, ", "));
}

std::string first_difference(const std::vector<Passing>& imported, const Registration& registration) {
  const std::vector<Passing>& registered = registration.parameters;
  const Language language =
      language_of(registration.place.substr(0, registration.place.rfind(':'))).value_or(Language::cpp);
  const char* const there_in = std::array{"C++", "C", "Fortran"}.at(static_cast<std::size_t>(language));
  if (imported.size() != registered.size()) return count_difference(imported.size(), registered.size(), there_in);
  const auto [here, there] = std::ranges::mismatch(imported, registered);
  return fmt::format("parameter {} is `{}` here, but {} in {}", here - imported.begin() + 1, spelling_of(*here),
                     language == Language::cpp ? form(*there).in_cpp : form(*there).in_c, there_in);
}

void check_signature(const lang::Function& function, const Registration& registration, lang::Diagnostics& diagnostics) {
  const std::vector<Passing> imported = passings(function);
  if (imported == registration.parameters) return;
  diagnostics.error(Diag::signature_mismatch, function.span, "`{}` does not match `{}`, registered at {}: {}",
                    signature(function.symbol, imported), signature(function.symbol, registration.parameters),
                    registration.place, first_difference(imported, registration));
}

/// The first form among the parameters that only a registered function can have.
std::optional<Passing> registered_form(const lang::Function& function) {
  for (const lang::Function::Parameter& parameter : function.parameters) {
    if (!form(parameter.passing).plain) return parameter.passing;
  }
  return std::nullopt;
}

void check_plain_signature(const lang::Function& function, const Signature& defined, const IsUnused& is_unused,
                           lang::Diagnostics& diagnostics) {
  const std::vector<Passing> imported = passings(function);
  const Objection found = object_to_call(imported, defined, is_unused);
  if (found.reason.empty()) return;

  std::vector<std::string_view> types;
  for (const CppType& type : defined.parameters) types.push_back(type.spelling);
  const std::string message =
      fmt::format("`{}` does not match `{}({})`, defined at {}: {}", signature(function.symbol, imported),
                  function.symbol, fmt::join(types, ", "), defined.place, found.reason);
  if (found.fatal) {
    diagnostics.error(Diag::signature_mismatch, function.span, "{}", message);
  } else {
    diagnostics.warning(Diag::signature_mismatch, function.span, "{}", message);
  }
}

/// False after an error.
bool check_plain_forms(const lang::Function& function, lang::Diagnostics& diagnostics) {
  const std::optional<Passing> unfit = registered_form(function);
  if (!unfit) return true;
  diagnostics.error(Diag::signature_mismatch, function.span,
                    "`{0}` is a plain function, which cannot have a `{1}` parameter; that needs {2} and "
                    "`FRAG_REGISTER({0})`",
                    function.symbol, spelling_of(*unfit), form(*unfit).in_cpp);
  return false;
}

std::string why_missing(const std::string& symbol, const Definitions& definitions) {
  if (definitions.plain.contains("frag_call_" + symbol)) {
    return fmt::format("the registration of `{}` cannot be read; with -flto, add -ffat-lto-objects", symbol);
  }
  if (const auto found = definitions.cpp_only.find(symbol); found != definitions.cpp_only.end()) {
    return fmt::format(
        "`{}` is defined in C++, but not registered; add `FRAG_REGISTER({});` after it, or `extern \"C\"` "
        "before it if it takes LuNA's DF arguments",
        found->second, symbol);
  }
  if (const std::string lack = definitions.lack_in_fortran(symbol); !lack.empty())
    return fmt::format("`{}` is not registered; {}", symbol, lack);
  return fmt::format("no C++ file, object or library defines `{}`", symbol);
}

/// Gives the operator of a specification's reduction the form that its C++ has.
void adopt_operator(lang::Function& function, const Definitions& definitions, lang::Diagnostics& diagnostics) {
  const auto found = definitions.registered.find(function.symbol);
  if (found == definitions.registered.end()) {
    diagnostics.error(Diag::missing_symbol, function.span,
                      "the operator `{0}` needs a C++ function with `FRAG_REGISTER({0});`", function.symbol);
  } else if (found->second.parameters == std::vector{Passing::in_place, Passing::input}) {
    function.parameters = {{Passing::in_place}, {Passing::input}};
  } else if (found->second.parameters != passings(function)) {
    diagnostics.error(
        Diag::signature_mismatch, function.span,
        "the operator `{}`, registered at {}, must take (frag::InOut, frag::In) or (frag::In, frag::In, frag::Out)",
        function.symbol, found->second.place);
  }
}

/// What the user's C++ must define; empty for what the runtime does.
std::string symbol_of(const compiler::Graph& graph, compiler::FunctionId id) {
  const compiler::Function& function = graph.functions[id];
  if (!function.is_instance()) return function.declaration.symbol;
  return main_of(graph.specifications.front()->tasks[function.declaration.routine->task].identifier);
}

std::string advice_for_foreign_task(const compiler::Graph& graph, const Definitions& definitions) {
  for (const lang::medley::Task& task : graph.specifications.front()->tasks) {
    if (task.foreign && definitions.has(main_of(task.identifier)))
      return fmt::format("; to build the foreign task, give `--foreign {}`", task.spelling);
  }
  return "";
}

}  // namespace

void resolve_imports(compiler::Graph& graph, const Definitions& definitions, Unseen unseen, const NeverUses& never_uses,
                     lang::Diagnostics& diagnostics) {
  const std::set<compiler::FunctionId> called = graph.used_functions();
  Signatures signatures;
  for (const compiler::FunctionId id : graph.functions.ids()) {
    auto& [function, is_plain, is_pure, reads_files] = graph.functions[id];
    if (graph.functions[id].is_instance() && unseen == Unseen::missing && !definitions.has(symbol_of(graph, id))) {
      diagnostics.error(Diag::missing_symbol, function.span, "no C++ file, object or library defines `void {}`{}",
                        symbol_of(graph, id), advice_for_foreign_task(graph, definitions));
    }
    if (function.is_operator && unseen != Unseen::registered) adopt_operator(function, definitions, diagnostics);
    if (function.inline_body || !function.is_users_code() || function.is_operator) continue;

    const std::string& symbol = function.symbol;
    const bool may_be_in_library = unseen == Unseen::in_library && !definitions.cpp_only.contains(symbol) &&
                                   definitions.lack_in_fortran(symbol).empty() && !registered_form(function);
    if (const auto found = definitions.registered.find(symbol); found != definitions.registered.end()) {
      is_pure = found->second.pure;
      reads_files = found->second.reads_files;
      check_signature(function, found->second, diagnostics);
    } else if (definitions.plain.contains(symbol) || may_be_in_library) {
      is_plain = true;
      is_pure = false;
      if (!check_plain_forms(function, diagnostics) || !called.contains(id) || !definitions.plain.contains(symbol))
        continue;
      const fs::path& binary = definitions.plain.at(symbol);
      const auto is_unused = [&](const CppType& parameter) {
        return parameter.declared_at.empty() || never_uses(binary, parameter.declared_at);
      };
      if (const Signature* defined = signatures.find(binary, symbol))
        check_plain_signature(function, *defined, is_unused, diagnostics);
    } else if (called.contains(id) && unseen != Unseen::registered) {
      diagnostics.error(Diag::missing_symbol, function.span, "{}", why_missing(symbol, definitions));
    }
  }
}

void distribute(compiler::Graph& graph) {
  for (compiler::Function& function : graph.functions) {
    if (function.is_plain) function.is_pure = function.takes(Passing::output);
  }
}

Needs needs_of(const compiler::Graph& graph) {
  Needs needs{.has_head = !graph.heads.empty()};
  for (const compiler::FunctionId id : graph.used_functions()) {
    const lang::Function& function = graph.functions[id].declaration;
    if (!function.inline_body && !function.is_port && !symbol_of(graph, id).empty())
      needs.imports.insert(symbol_of(graph, id));
  }
  return needs;
}

}  // namespace frag::driver
