// A module's functions are plain Python, on top of bindings/python/support.py. So they have their keywords, help and
// signatures without any code of ours.
#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "compiler/bindings/bindings.hpp"
#include "compiler/bindings/common.hpp"
#include "compiler/emit/expression_writer.hpp"
#include "compiler/emit/library_tables.hpp"

namespace frag::compiler {
namespace {

constexpr std::string_view kPythonKeywords =
    "False None True and as assert async await break class continue def del elif else except finally for from global "
    "if import in is lambda nonlocal not or pass raise return try while with yield";

constexpr std::string_view kPublicNames = "Session Error BadCall";

constexpr std::string_view kStartOfStubs = R"(
import builtins as _b
import collections.abc as _abc
import os as _os
import typing as _t

import numpy as _np
import numpy.typing as _npt

_Blocks: _t.TypeAlias = _t.Union[_npt.ArrayLike, _abc.Sequence[_npt.ArrayLike]]

class _AnySession(_t.Protocol):
    def share_of(self, blocks: _b.int) -> _b.range: ...

class Error(_b.RuntimeError): ...
class BadCall(Error, _b.ValueError): ...

class Session:
    rank: _b.int
    ranks: _b.int
    threads: _b.int
    def __init__(self, comm: _t.Any = None, *, threads: _b.int = 0) -> None: ...
    def share_of(self, blocks: _b.int) -> _b.range: ...
    def set_options(self, *words: _b.str | _os.PathLike[_b.str]) -> None: ...
    def close(self) -> None: ...
    def __enter__(self) -> Session: ...
    def __exit__(self, *exception: _b.object) -> None: ...
)";

/// A string of JSON is one of Python too.
std::string python_literal(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string dtype_of(const Exported& parameter) {
  return parameter.element == "double" ? "float64" : parameter.element == "float" ? "float32" : parameter.element;
}

/// An export, with its names in Python.
struct PythonFunction {
  const lang::Export& exported;
  std::string name;
  std::string result_class;
  std::vector<std::string> names = HostNames(fmt::format("{} session", kPythonKeywords)).add_parameters(exported);

  /// `text(parameter, name)` of each input, or of each result.
  template <class Text>
  [[nodiscard]] std::vector<std::string> list(bool of_results, const Text& text) const {
    std::vector<std::string> all;
    for (std::size_t k = 0; k < names.size(); ++k) {
      if (exported.parameters[k].is_output == of_results) all.push_back(text(exported.parameters[k], names[k]));
    }
    return all;
  }

  [[nodiscard]] std::string docstring() const {
    const auto line = [&](const Exported& parameter, const std::string& own) {
      return fmt::format("{} : {}\n", own,
                         parameter.is_array() ? fmt::format("{} array for each of this rank's share of `{}` blocks",
                                                            dtype_of(parameter), names[parameter.blocks])
                                              : by_type(parameter, "int", "float", "str"));
    };
    const std::vector<std::string> results = list(true, line);
    return python_literal(fmt::format(
        "{}\nParameters\n----------\n{}session : Session, optional\n    By default, this process on all its "
        "cores.\n{}{}",
        exported.comment.empty() ? fmt::format("Runs the sub `{}`.\n", exported.spelling) : exported.comment,
        fmt::join(list(false, line), ""), results.empty() ? "" : "\nReturns\n-------\n", fmt::join(results, "")));
  }
};

std::vector<PythonFunction> python_functions(const Graph& graph) {
  HostNames names(fmt::format("{} {}", kPythonKeywords, kPublicNames));
  std::vector<PythonFunction> functions;
  for (const lang::Export& exported : graph.exports) functions.push_back({exported, names.add(exported.spelling)});
  for (PythonFunction& function : functions) function.result_class = names.add(function.exported.spelling + "_result");
  return functions;
}

std::string python_definition(const PythonFunction& function, int number) {
  std::string ports;
  for (std::size_t k = 0; k < function.names.size(); ++k) {
    const Exported& parameter = function.exported.parameters[k];
    ports += fmt::format("('{}', '{}', {}), ", function.names[k],
                         parameter.is_array() ? dtype_of(parameter) : by_type(parameter, "int", "real", "string"),
                         parameter.is_output ? "True" : "False");
  }
  const std::string inputs = fmt::to_string(
      fmt::join(function.list(false, [](const Exported&, const std::string& name) { return name + ", "; }), ""));
  const bool has_class = std::ranges::count(function.exported.parameters, true, &Exported::is_output) > 1;
  return fmt::format(
      "frag_{0} = frag_support.Export(frag_call, __name__, '{1}', '{2}', '{3}', [{4}])\n{5}"
      "def {1}({6}*, session=None):\n    {7}\n    return frag_{0}(session, {6})\n",
      number, function.name, function.result_class, signature_of(function.exported), ports,
      has_class ? fmt::format("{} = frag_{}.result_class\n", function.result_class, number) : "", inputs,
      function.docstring());
}

std::string annotation(const Exported& parameter) {
  if (parameter.is_array())
    return parameter.is_output ? fmt::format("_b.list[_npt.NDArray[_np.{}]]", dtype_of(parameter)) : "_Blocks";
  return parameter.is_output
             ? by_type(parameter, "_b.int", "_b.float", "_b.str")
             : by_type(parameter, "_t.SupportsIndex", "_t.SupportsFloat", "_b.str | _os.PathLike[_b.str]");
}

std::string python_stub(const PythonFunction& function) {
  const auto member = [](const Exported& parameter, const std::string& name) {
    const bool hides_method = name == "count" || name == "index";
    return fmt::format("    {}: {}{}\n", name, annotation(parameter), hides_method ? "  # type: ignore" : "");
  };
  const auto input = [](const Exported& parameter, const std::string& name) {
    return fmt::format("    {}: {},\n", name, annotation(parameter));
  };
  const std::vector<std::string> results =
      function.list(true, [](const Exported& parameter, const std::string&) { return annotation(parameter); });
  const std::string result_class =
      fmt::format("\nclass {}(_t.NamedTuple):\n{}", function.result_class, fmt::join(function.list(true, member), ""));
  return fmt::format("{}\ndef {}(\n{}    *,\n    session: _AnySession | None = None,\n) -> {}:\n    {}\n",
                     results.size() > 1 ? result_class : "", function.name, fmt::join(function.list(false, input), ""),
                     results.empty()       ? "None"
                     : results.size() == 1 ? results.front()
                                           : function.result_class,
                     function.docstring());
}

}  // namespace

bool is_python_name(std::string_view name) {
  return !HostNames(kPythonKeywords).add(std::string(name)).ends_with('_') || name.ends_with('_');
}

std::string python_stubs(const Graph& graph) {
  std::string text = fmt::format("# {}{}", kBindingMark, kStartOfStubs);
  for (const PythonFunction& function : python_functions(graph)) text += python_stub(function);
  return text;
}

std::string python_module(const Graph& graph, std::string_view support) {
  std::string source = "Session, Error, BadCall = frag_support.Session, frag_support.Error, frag_support.BadCall\n";
  std::string listed;
  for (int number = 0; const PythonFunction& function : python_functions(graph)) {
    source += python_definition(function, number++);
    listed += fmt::format("'{}', ", function.name);
  }
  source += fmt::format("__all__ = [{}*'{}'.split()]\n", listed, kPublicNames);
  return fmt::format(
      "\nnamespace frag::python {{\n"
      "void* define_module(const char* name, frag_entry* entry, const char* support, const char* source);\n}}\n\n"
      "extern \"C\" [[gnu::visibility(\"default\")]] void* PyInit_{0}() {{\n"
      "  return frag::python::define_module(\"{0}\", {1}, {2}, {3});\n}}\n",
      graph.library, library_entry(graph), compiler::quoted(support), compiler::quoted(source));
}

}  // namespace frag::compiler
