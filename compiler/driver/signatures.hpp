// The parameter types of plain `extern "C"` functions, which their symbols do not show but their DWARF does.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "compiler/driver/files.hpp"

namespace frag::driver {

struct CppType {
  enum class Kind : std::uint8_t {
    other,
    integer,             ///< Of 32 bits, or `size_t`: it takes an `int` that means anything to it unharmed.
    wide_integer,        ///< `long`: LuNA fills only half of it.
    narrow_integer,      ///< `bool`, `char`, `short`.
    real,                ///< `double`.
    text,                ///< A pointer to characters.
    df,                  ///< By value.
    df_reference,        ///< Or a pointer, which is passed alike.
    fragment_interface,  ///< A class of <frag/fragment.hpp>.
  };

  /// Which registers carry it. Those of one sort are given out in order.
  enum class Carrier : std::uint8_t { unknown, integer, floating };

  Kind kind = Kind::other;
  Carrier carrier = Carrier::unknown;
  bool is_const = false;  ///< Of the DF.
  std::string alias;      ///< The name under which the DF is declared, such as `InputDF`.
  std::string spelling;
  std::string without_aliases;  ///< Likewise, and without `const`.
  std::string declared_at;      ///< `file:line:column` of the parameter's name, without a folder. Empty if it has none.
};

struct Signature {
  std::vector<CppType> parameters;
  bool returns_class = false;  ///< Through a hidden first parameter, as a rule. Any other result is harmless.
  std::string name;            ///< In its source, which in Fortran need not be its symbol.
  std::string place;           ///< `file:line`.
};

/// Reads each binary once.
class Signatures {
 public:
  /// Null if the object, archive or shared library has no full debugging information on it, or if it is variadic.
  const Signature* find(const fs::path& binary, const std::string& function);

 private:
  std::map<fs::path, std::map<std::string, Signature>> by_binary_;
};

}  // namespace frag::driver
