#include "compiler/driver/signatures.hpp"

#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <string_view>

namespace frag::driver {
namespace {

using Die = Dwarf_Die;
using Kind = CppType::Kind;
using ByName = std::map<std::string, Signature>;

std::vector<Die> children(Die parent) {
  std::vector<Die> all;
  Die child;
  for (int end = dwarf_child(&parent, &child); end == 0; end = dwarf_siblingof(&child, &child)) all.push_back(child);
  return all;
}

bool has_child(Die parent, int tag) {
  return std::ranges::any_of(children(parent), [&](Die child) { return dwarf_tag(&child) == tag; });
}

std::string name_of(Die die) {
  const char* name = dwarf_diename(&die);
  return name != nullptr ? name : "";
}

/// Empty for `void`.
std::optional<Die> type_of(Die die) {
  Dwarf_Attribute attribute;
  Die type;
  if (dwarf_formref_die(dwarf_attr_integrate(&die, DW_AT_type, &attribute), &type) == nullptr) return std::nullopt;
  return type;
}

std::string spell(std::optional<Die> type) {
  if (!type) return "void";
  switch (dwarf_tag(&*type)) {
    case DW_TAG_pointer_type:
      return spell(type_of(*type)) + '*';
    case DW_TAG_reference_type:
      return spell(type_of(*type)) + '&';
    case DW_TAG_rvalue_reference_type:
      return spell(type_of(*type)) + "&&";
    case DW_TAG_const_type: {
      const std::string inner = spell(type_of(*type));
      return inner.ends_with('*') ? inner + " const" : inner.ends_with('&') ? inner : "const " + inner;
    }
    case DW_TAG_volatile_type:
    case DW_TAG_restrict_type:
      return spell(type_of(*type));
    default:
      return name_of(*type).empty() ? "..." : name_of(*type);
  }
}

/// A type without its aliases and qualifiers.
struct Bare {
  explicit Bare(std::optional<Die> type) {
    for (; type; type = type_of(*type)) {
      die = *type;
      tag = dwarf_tag(&die);
      if (tag == DW_TAG_typedef) {
        alias = name_of(die);
      } else if (tag == DW_TAG_const_type) {
        is_const = true;
      } else if (tag != DW_TAG_volatile_type && tag != DW_TAG_restrict_type) {
        return;
      }
    }
  }

  [[nodiscard]] bool is_class() const {
    return tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
  }

  Die die{};
  int tag = 0;
  bool is_const = false;
  std::string alias;  ///< The innermost.
};

Kind kind_of_number(Bare type) {
  if (type.tag != DW_TAG_base_type && type.tag != DW_TAG_enumeration_type) return Kind::other;
  Dwarf_Attribute attribute;
  Dwarf_Word encoding = DW_ATE_signed;
  dwarf_formudata(dwarf_attr(&type.die, DW_AT_encoding, &attribute), &encoding);
  const int bytes = dwarf_bytesize(&type.die);
  if (encoding == DW_ATE_float) return bytes == sizeof(double) ? Kind::real : Kind::other;
  if (bytes < 4) return Kind::narrow_integer;
  if (bytes == 4 || (bytes == 8 && encoding == DW_ATE_unsigned)) return Kind::integer;
  return bytes == 8 && encoding == DW_ATE_signed ? Kind::wide_integer : Kind::other;
}

CppType::Carrier carrier_of(Kind kind, bool by_address) {
  if (kind == Kind::real) return CppType::Carrier::floating;
  const bool is_word = by_address || (kind != Kind::other && kind != Kind::fragment_interface);
  return is_word ? CppType::Carrier::integer : CppType::Carrier::unknown;
}

std::string place_of_name(Die parameter) {
  if (name_of(parameter).empty()) return {};
  const char* file = dwarf_decl_file(&parameter);
  int line = 0;
  int column = 0;
  dwarf_decl_line(&parameter, &line);
  dwarf_decl_column(&parameter, &column);
  return fs::path(file != nullptr ? file : "?").filename().string() + ':' + std::to_string(line) +
         (column > 0 ? ':' + std::to_string(column) : "");
}

bool is_fragment_interface(std::string_view name) {
  return name.starts_with("frag_in") || name.starts_with("frag_out") ||
         std::ranges::count(std::initializer_list<std::string_view>{"In<", "Out<", "InOut<", "InSet<", "OutSet<"},
                            name.substr(0, name.find('<') + 1)) > 0;
}

CppType describe(Die parameter) {
  const Bare declared(type_of(parameter));
  const bool is_pointer = declared.tag == DW_TAG_pointer_type;
  const bool by_address =
      is_pointer || declared.tag == DW_TAG_reference_type || declared.tag == DW_TAG_rvalue_reference_type;
  Bare object = by_address ? Bare(type_of(declared.die)) : declared;

  CppType type{.is_const = object.is_const, .alias = object.alias, .spelling = spell(type_of(parameter))};
  type.without_aliases = name_of(object.die) + (by_address ? "*" : "");
  if (object.is_class()) {
    if (name_of(object.die) == "DF") type.kind = by_address ? Kind::df_reference : Kind::df;
    if (is_fragment_interface(name_of(object.die))) type.kind = Kind::fragment_interface;
  } else if (!by_address) {
    type.kind = kind_of_number(object);
  } else if (is_pointer && object.tag == DW_TAG_base_type && dwarf_bytesize(&object.die) == 1) {
    type.kind = Kind::text;
  }
  type.carrier = carrier_of(type.kind, by_address);
  type.declared_at = place_of_name(parameter);
  return type;
}

int add_function(Die* function, void* found) {
  // Fortran has one where `bind(c)` gives another name. That of C++ is mangled.
  Dwarf_Attribute attribute;
  const char* linkage = dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute));
  if (linkage == nullptr)
    linkage = dwarf_formstring(dwarf_attr_integrate(function, DW_AT_MIPS_linkage_name, &attribute));
  const std::string symbol = linkage != nullptr ? linkage : name_of(*function);
  const bool is_plain = dwarf_hasattr_integrate(function, DW_AT_external) != 0 && !symbol.starts_with("_Z");
  // One with an origin is an optimised copy, which may lack parameters.
  if (!is_plain || dwarf_hasattr(function, DW_AT_abstract_origin) != 0) return DWARF_CB_OK;
  if (has_child(*function, DW_TAG_unspecified_parameters)) return DWARF_CB_OK;

  Signature signature{.returns_class = Bare(type_of(*function)).is_class()};
  for (Die child : children(*function)) {
    if (dwarf_tag(&child) == DW_TAG_formal_parameter) signature.parameters.push_back(describe(child));
  }
  const char* file = dwarf_decl_file(function);
  int line = 0;
  dwarf_decl_line(function, &line);
  const fs::path path = fs::path(file != nullptr ? file : "?").lexically_normal();
  const std::string nearby = path.lexically_proximate(fs::current_path());
  signature.place = (nearby.starts_with("..") ? path.string() : nearby) + ':' + std::to_string(line);
  signature.name = name_of(*function);
  static_cast<ByName*>(found)->emplace(symbol, std::move(signature));
  return DWARF_CB_OK;
}

/// libdwfl applies an object's relocations, and opens each member of an archive.
ByName read_signatures(const fs::path& binary) {
  // The standard search for separate debugging information may ask a server.
  static constexpr Dwfl_Callbacks kCallbacks{.find_debuginfo = [](auto...) { return -1; },
                                             .section_address = dwfl_offline_section_address};
  const std::unique_ptr<Dwfl, void (*)(Dwfl*)> session(dwfl_begin(&kCallbacks), dwfl_end);
  dwfl_report_offline(session.get(), "", binary.c_str(), -1);
  dwfl_report_end(session.get(), nullptr, nullptr);

  ByName found;
  Dwarf_Addr bias = 0;
  for (Die* unit = nullptr; (unit = dwfl_nextcu(session.get(), unit, &bias)) != nullptr;) {
    // With -g1 there are no types, and every function seems to have no parameters.
    if (has_child(*unit, DW_TAG_base_type) || has_child(*unit, DW_TAG_structure_type))
      dwarf_getfuncs(unit, add_function, &found, 0);
  }
  return found;
}

}  // namespace

const Signature* Signatures::find(const fs::path& binary, const std::string& function) {
  const auto [entry, is_new] = by_binary_.try_emplace(binary);
  if (is_new) entry->second = read_signatures(binary);
  const auto found = entry->second.find(function);
  return found != entry->second.end() ? &found->second : nullptr;
}

}  // namespace frag::driver
