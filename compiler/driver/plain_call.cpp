#include "compiler/driver/plain_call.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "lang/source/diagnostics.hpp"

namespace frag::driver {
namespace {

using lang::Passing;
using Carrier = CppType::Carrier;

Objection object_to_type(Passing passing, const CppType& type) {
  using Kind = CppType::Kind;
  if (type.kind == Kind::fragment_interface)
    return {type.spelling.find("frag_") != std::string::npos ? "which needs FRAG_REGISTER"
                                                             : "which needs FRAG_REGISTER instead of extern \"C\""};
  switch (passing) {
    case Passing::integer:
      if (type.kind == Kind::narrow_integer) return {"which drops the upper bits", false};
      if (type.kind == Kind::wide_integer) return {"though the value must fit an `int`", false};
      return {type.kind == Kind::integer ? "" : "not an `int`"};
    case Passing::real:
      return {type.kind == Kind::real ? "" : "not a `double`"};
    case Passing::string:
      return {type.kind == Kind::text ? "" : "not a `const char*`"};
    case Passing::input:
      if (type.kind != Kind::df_reference && type.kind != Kind::df) return {"not a `const InputDF&`"};
      return {type.is_const || type.alias != "OutputDF" ? "" : "and what is set there is lost", false};
    default:
      if (type.kind == Kind::df && !type.is_const) return {"which works only because a DF is passed by address", false};
      if (type.kind != Kind::df_reference || type.is_const) return {"not an `OutputDF&`"};
      return {type.alias != "InputDF" ? "" : "though the function must set it", false};
  }
}

/// Whether parameter `k` is looked for where argument `k` is put. The two have the same carrier.
bool is_in_place(std::span<const Passing> imported, std::span<const CppType> defined, std::size_t k) {
  std::vector<Carrier> sent;
  std::vector<Carrier> expected;
  for (std::size_t earlier = 0; earlier < k; ++earlier) {
    sent.push_back(imported[earlier] == Passing::real ? Carrier::floating : Carrier::integer);
    expected.push_back(defined[earlier].carrier);
  }
  constexpr std::ptrdiff_t kFewestRegisters = 6;  // Of either sort, on x86-64 and AArch64.
  return sent == expected || (std::ranges::is_permutation(sent, expected) &&
                              std::ranges::count(sent, defined[k].carrier) < kFewestRegisters);
}

Objection object_to_parameter(std::span<const Passing> imported, std::span<const CppType> defined, std::size_t k,
                              const IsUnused& is_unused) {
  const CppType& type = defined[k];
  Objection found = object_to_type(imported[k], type);
  if ((found.reason.empty() || !found.fatal) && !is_in_place(imported, defined, k)) {
    found = {"and the differences before it would give it the value of another"};
  }
  if (found.reason.empty()) return found;
  const bool may_be_ignored = imported[k] != Passing::output && type.kind != CppType::Kind::fragment_interface;
  if (found.fatal && may_be_ignored && is_unused(type)) found = {"which the function does not use", false};
  found.reason = fmt::format("parameter {} is `{}` here, but `{}` in C++, {}", k + 1, spelling_of(imported[k]),
                             type.spelling, found.reason);
  return found;
}

/// Arguments that are too many are dropped, which only an output would mind. Parameters that are too many hold junk.
Objection object_to_count(std::span<const Passing> imported, std::span<const CppType> defined,
                          const IsUnused& is_unused) {
  if (imported.size() == defined.size()) return {};
  const std::size_t common = std::min(imported.size(), defined.size());
  const bool is_harmless = std::ranges::count(imported.subspan(common), Passing::output) == 0 &&
                           std::ranges::all_of(defined.subspan(common), [&](const CppType& type) {
                             return type.carrier != Carrier::unknown && is_unused(type);
                           });
  return {count_difference(imported.size(), defined.size()), !is_harmless};
}

}  // namespace

std::string count_difference(std::size_t imported, std::size_t defined, std::string_view language) {
  return fmt::format("it has {} here, but {} in {}", lang::counted(imported, "parameter"), defined, language);
}

Objection object_to_call(std::span<const Passing> imported, const Signature& defined, const IsUnused& is_unused) {
  if (defined.returns_class) return {"the function returns a class, but results go through `name` parameters"};
  std::vector<Objection> all = {object_to_count(imported, defined.parameters, is_unused)};
  for (std::size_t k = 0; k < std::min(imported.size(), defined.parameters.size()); ++k)
    all.push_back(object_to_parameter(imported, defined.parameters, k, is_unused));
  std::erase_if(all, [](const Objection& each) { return each.reason.empty(); });
  if (all.empty()) return {};
  const auto fatal = std::ranges::find_if(all, &Objection::fatal);
  if (fatal != all.end()) return *fatal;
  return all.front();
}

}  // namespace frag::driver
