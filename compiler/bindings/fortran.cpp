// A module on top of bindings/fortran/frag_library.f90.
#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "compiler/bindings/bindings.hpp"
#include "compiler/bindings/common.hpp"
#include "compiler/emit/library_tables.hpp"

namespace frag::compiler {
namespace {

/// Fortran reserves no words, but a user's name would hide these, which the module's own code needs.
constexpr std::string_view kUsedInFortran =
    "session stat errmsg size allocated c_loc c_double c_float c_int8_t c_int16_t c_int32_t c_int64_t";

/// An export is a generic subroutine, with a specific one for each way to pass its arguments.
struct Variant {
  bool has_blocks;  ///< Otherwise each array is a plain one, which is this rank's only block.
  bool has_wide_integers;
};

/// Fortran's integers are signed, so unsigned ones keep only their bits.
std::string element_name(const Exported& parameter) {
  return parameter.element.substr(parameter.element.starts_with('u') ? 1 : 0);
}

std::string type_in_fortran(const Exported& parameter, Variant variant) {
  if (!parameter.is_array()) {
    return by_type(parameter,
                   variant.has_wide_integers || parameter.is_output ? "integer(c_int64_t)" : "integer(c_int32_t)",
                   "real(c_double)", parameter.is_output ? "character(:), allocatable" : "character(*)");
  }
  const std::string name = element_name(parameter);
  const std::string element = variant.has_blocks        ? fmt::format("type(frag_{}_block)", name)
                              : name.starts_with("int") ? fmt::format("integer(c_{}_t)", name)
                                                        : fmt::format("real(c_{})", name);
  return element + (parameter.is_output ? ", allocatable" : variant.has_blocks ? ", target" : ", target, contiguous");
}

std::string indented(std::string_view lines, std::size_t spaces) {
  std::string text(spaces, ' ');
  for (const char letter : lines) text += letter == '\n' ? '\n' + std::string(spaces, ' ') : std::string(1, letter);
  return text + '\n';
}

std::string giving(const Exported& parameter, Variant variant, const std::string& name) {
  if (parameter.is_output) {
    return fmt::format("call frag_c%expect({})", !parameter.is_array() ? ""
                                                 : variant.has_blocks  ? "is_array=.true."
                                                                       : "is_array=.true., is_joined=.true.");
  }
  if (!parameter.is_array()) return fmt::format("call frag_c%give({})", name);
  const auto lending = [](std::string_view number, const std::string& values) {
    return fmt::format(
        "if (size({1}, kind=c_int64_t) > 0) &\n  call frag_c%lend({0}, c_loc({1}), &\n    size({1}, kind=c_int64_t))",
        number, values);
  };
  if (!variant.has_blocks) return "call frag_c%begin_array(1)\n" + lending("1", name);
  return fmt::format(
      "call frag_c%begin_array(size({0}))\ndo frag_j = 1, size({0})\n  if (.not. allocated({0}(frag_j)%values)) "
      "cycle\n{1}end do",
      name, indented(lending("frag_j", name + "(frag_j)%values"), 2));
}

std::string taking(const Exported& parameter, Variant variant, const std::string& name, std::size_t position) {
  if (!parameter.is_array()) return fmt::format("call frag_c%take({}, {})", position, name);
  const int bytes = element_bytes(parameter);
  if (!variant.has_blocks) {
    return fmt::format("allocate({0}(frag_c%size_of({1}, 1)))\ncall frag_c%copy_block({1}, 1, {2}, {0})", name,
                       position, bytes);
  }
  return fmt::format(
      "allocate({0}(frag_c%count_of({1})))\ndo frag_j = 1, size({0})\n"
      "  allocate({0}(frag_j)%values(frag_c%size_of({1}, frag_j)))\n"
      "  call frag_c%copy_block({1}, frag_j, {2}, {0}(frag_j)%values)\nend do",
      name, position, bytes);
}

/// In pieces that fit Fortran's lines.
std::string long_literal(std::string_view text) {
  constexpr std::size_t kPiece = 100;
  std::vector<std::string_view> pieces;
  for (std::size_t at = 0; at < text.size(); at += kPiece) pieces.push_back(text.substr(at, kPiece));
  return fmt::format("\"{}\"", fmt::join(pieces, "\" // &\n      \""));
}

std::string specific(const Graph& graph, const std::string& own_name, const lang::Export& exported, Variant variant) {
  const std::vector<std::string> names = HostNames(kUsedInFortran, HostNames::Rules::fortran).add_parameters(exported);
  std::string dummies;
  std::string declarations;
  std::string before;
  std::string after;
  for (std::size_t k = 0; k < names.size(); ++k) {
    const Exported& parameter = exported.parameters[k];
    dummies += fmt::format("      {}, &\n", names[k]);
    declarations += fmt::format("    {}, intent({}) :: {}{}\n", type_in_fortran(parameter, variant),
                                !parameter.is_output   ? "in"
                                : parameter.is_array() ? "inout"
                                                       : "out",
                                names[k], parameter.is_array() ? "(:)" : "");
    before += indented(giving(parameter, variant, names[k]), 4);
    // Not before, since a host's loop may pass one array as an input and as the result.
    if (parameter.is_output && parameter.is_array())
      after += fmt::format("    if (allocated({0})) &\n      deallocate({0})\n", names[k]);
    if (parameter.is_output) after += indented(taking(parameter, variant, names[k], k + 1), 4);
  }
  const bool has_loops = variant.has_blocks && std::ranges::any_of(exported.parameters, &Exported::is_array);
  return fmt::format(
      "\n  subroutine {0}(session, &\n{1}      stat, errmsg)\n    type(frag_session), intent(in) :: session\n{2}"
      "    integer, intent(out), optional :: stat\n    character(*), intent(inout), optional :: errmsg\n"
      "    procedure(frag_entry), bind(c, name=\"{8}\") :: frag_own_entry\n"
      "    type(frag_call), target :: frag_c\n{3}\n    call frag_c%begin({4})\n{5}"
      "    if (.not. frag_c%run(frag_own_entry, session, &\n      {6}, &\n      stat, errmsg)) return\n{7}"
      "    call frag_c%end()\n  end subroutine\n",
      own_name, dummies, declarations, has_loops ? "    integer :: frag_j\n" : "", names.size(), before,
      long_literal(signature_of(exported)), after, library_entry(graph));
}

std::vector<Variant> variants_of(const lang::Export& exported) {
  std::vector<Variant> variants{{true, true}};
  if (std::ranges::any_of(exported.parameters, &Exported::is_array)) variants.push_back({false, true});
  const bool takes_integers = std::ranges::any_of(exported.parameters, [](const Exported& parameter) {
    return !parameter.is_array() && !parameter.is_output && parameter.type == lang::Type::integer;
  });
  for (std::size_t k = 0, wide = variants.size(); takes_integers && k < wide; ++k)
    variants.push_back({variants[k].has_blocks, false});
  return variants;
}

}  // namespace

std::string fortran_module(const Graph& graph) {
  HostNames names(kUsedInFortran, HostNames::Rules::fortran);
  const std::string module = names.add(graph.library);
  std::string generics;
  std::string specifics;
  int count = 0;
  for (const lang::Export& exported : graph.exports) {
    std::vector<std::string> own_names;
    for (const Variant variant : variants_of(exported)) {
      own_names.push_back(fmt::format("frag_specific_{}", ++count));
      specifics += specific(graph, own_names.back(), exported, variant);
    }
    generics += fmt::format("\n{0}  interface {1}\n    module procedure {2}\n  end interface\n  private :: {2}\n",
                            commented(exported, "  !"), names.add(exported.spelling), fmt::join(own_names, ", "));
  }
  return fmt::format(
      "! {}\nmodule {}\n  use, intrinsic :: iso_c_binding, only: c_loc, c_double, c_float, c_int8_t, c_int16_t, "
      "c_int32_t, c_int64_t\n  use frag_library\n  implicit none\n{}\ncontains\n{}\nend module\n",
      kBindingMark, module, generics, specifics);
}

}  // namespace frag::compiler
