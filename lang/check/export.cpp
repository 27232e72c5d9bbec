// `export`: the types with which a host program calls a sub.
#include <algorithm>

#include "lang/check/checker.hpp"
#include "lang/expand/library_main.hpp"
#include "lang/program/typing.hpp"
#include "lang/text/cpp_names.hpp"
#include "lang/text/scan.hpp"

namespace frag::lang {
namespace {

bool is_element_type(std::string_view type) {
  const std::string_view sized = type.starts_with('u') ? type.substr(1) : type;
  return type == "double" || type == "float" || sized == "int8" || sized == "int16" || sized == "int32" ||
         sized == "int64";
}

/// The `//` lines right above that of `span`.
std::string comment_above(Span span, const Sources& sources) {
  std::string_view before = sources.text(span.file).substr(0, span.begin);
  std::string comment;
  for (std::size_t end = before.rfind('\n'); end != std::string_view::npos; end = before.rfind('\n')) {
    before = before.substr(0, end);
    std::string_view line = trim(before.substr(before.rfind('\n') + 1));
    if (!line.starts_with("//")) break;
    line.remove_prefix(std::min(line.find_first_not_of('/'), line.size()));
    comment.insert(0, fmt::format("{}\n", line.substr(line.starts_with(' ') ? 1 : 0)));
  }
  return comment;
}

std::optional<Type> single_type(std::string_view type) {
  for (const Passing passing : {Passing::integer, Passing::real, Passing::string}) {
    if (type == spelling_of(passing)) return scalar_type(passing);
  }
  return std::nullopt;
}

}  // namespace

std::optional<Export::Parameter> Checker::exported_parameter(const syntax::Export& source, std::size_t position,
                                                             const syntax::Routine& sub) {
  const syntax::Export::Parameter& declared = source.parameters[position];
  const syntax::Routine::Parameter& own = sub.parameters[position];
  Export::Parameter result{.spelling = std::string(declared.name.text),
                           .is_output = declared.marker == syntax::Marker::out};
  const auto refuse = [&](Span span, const std::string& why) {
    diagnostics_.error(Diag::bad_export, span, "{}", why);
    return std::nullopt;
  };

  if (declared.blocks) {
    result.element = declared.type.text;
    if (!is_element_type(result.element))
      return refuse(declared.type.span,
                    "an array has elements of `double`, `float`, `int8` to `int64`, or `uint8` to `uint64`");
    const auto count = std::ranges::find_if(source.parameters, [&](const syntax::Export::Parameter& other) {
      return other.name.text == declared.blocks->text && other.type.text == "int" &&
             other.marker != syntax::Marker::out;
    });
    if (count == source.parameters.end())
      return refuse(declared.blocks->span, fmt::format("`{}` is no `int` input of this export", declared.blocks->text));
    result.blocks = static_cast<int>(count - source.parameters.begin());
  } else if (const std::optional<Type> type = single_type(declared.type.text)) {
    result.type = *type;
  } else {
    return refuse(declared.type.span, "expected `int`, `real`, `string`, or an array such as `double[blocks]`");
  }

  const bool is_name = own.passing == Passing::input || own.passing == Passing::output;
  const bool fits =
      result.is_array() || result.is_output
          ? is_name && allows_marker(sub, own, result.is_output ? syntax::Marker::out : syntax::Marker::in)
          : scalar_type(own.passing) == result.type;
  if (fits) return result;
  constexpr const char* kMarkers[] = {"", "#in ", "#out "};
  diagnostics_
      .error(Diag::bad_export, declared.name.span, "`{}` is {} here, but `{}{}` in the sub", declared.name.text,
             result.is_output    ? "an output"
             : result.is_array() ? "an input array"
                                 : describe(result.type),
             is_name ? kMarkers[static_cast<int>(own.marker)] : "", spelling_of(own.passing))
      .note(own.name.span, "declared here");
  return std::nullopt;
}

std::optional<Export> Checker::check_export(const syntax::Export& source, Scope& functions) {
  declare(functions, source.sub.name, Symbol::Kind::variable, 0);
  const Callable* const callee = find_callable(source.sub);
  if (callee == nullptr) {
    report_unknown(source.sub);
    return std::nullopt;
  }
  const syntax::Routine& sub = *callee->routine;
  if (!callee->is_sub() || sub.name.text == "main" || !nfparams_of(sub).empty()) {
    diagnostics_.error(Diag::bad_export, source.sub.span,
                       "only a structured sub can be exported, and not `main` or one with an `nfparam`");
    return std::nullopt;
  }
  if (source.parameters.size() != sub.parameters.size()) {
    diagnostics_
        .error(Diag::bad_export, source.sub.span, "`{}` has {}, but {} here", sub.name.text,
               counted(sub.parameters.size(), "parameter"), source.parameters.size())
        .note(sub.name.span, "declared here");
    return std::nullopt;
  }

  const auto check_name = [&](const syntax::Identifier& name) {
    if (is_taken_in_cpp(name.text) || name.text.starts_with("frag_"))
      diagnostics_.error(Diag::bad_export, name.span, "`{}` is reserved in a library's C++", name.text);
  };
  check_name(source.sub.name);
  if (source.sub.name.text.ends_with("_result")) {
    const auto owns_name = [&](const syntax::Export& other) {
      return std::string(other.sub.name.text) + "_result" == source.sub.name.text &&
             std::ranges::count(other.parameters, syntax::Marker::out, &syntax::Export::Parameter::marker) > 1;
    };
    if (std::ranges::any_of(unit_->tree.exports, owns_name))
      diagnostics_.error(Diag::bad_export, source.sub.name.span, "`{}` is the structure of another export's results",
                         source.sub.name.text);
  }
  Export result{std::string(sub.name.text)};
  result.comment = comment_above(source.sub.span, sources_);
  if (result.comment.empty()) result.comment = comment_above(sub.name.span, sources_);
  Scope header;
  for (std::size_t position = 0; position < sub.parameters.size(); ++position) {
    const syntax::Export::Parameter& declared = source.parameters[position];
    check_name(declared.name);
    declare(header, declared.name, Symbol::Kind::variable, 0);
    std::optional<Export::Parameter> parameter = exported_parameter(source, position, sub);
    if (!parameter) continue;
    result.parameters.push_back(std::move(*parameter));
    if (sub.parameters[position].passing == Passing::output && sub.parameters[position].marker == syntax::Marker::none)
      writes_.mark(program_.subs[callee->id].parameters[position].id, declared.marker, declared.name.span);
  }
  return result.parameters.size() == sub.parameters.size() ? std::optional(result) : std::nullopt;
}

void Checker::library() {
  const std::vector<syntax::Export>& exports = unit_->tree.exports;
  if (exports.empty()) {
    diagnostics_.error(Diag::bad_export, {unit_->file, 0, 0}, "a library needs an `export`");
    return;
  }
  for (const Parameter& parameter : program_.parameters) {
    if (!parameter.default_value)
      diagnostics_.error(Diag::bad_export, parameter.span, "`{}` needs a default, since a library has no command line",
                         parameter.spelling);
  }
  LibraryMain main(program_, exports);
  Scope functions;
  for (const syntax::Export& source : exports) {
    if (std::optional<Export> exported = check_export(source, functions))
      main.add(std::move(*exported), find_callable(source.sub)->id, source);
  }
}

}  // namespace frag::lang
