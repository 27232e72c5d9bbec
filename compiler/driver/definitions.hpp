// The functions that compiled C++ offers to a program's imports.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/driver/files.hpp"
#include "lang/program/program.hpp"

namespace frag::driver {

/// What FRAG_REGISTER says about a function.
struct Registration {
  bool pure = true;
  bool reads_files = false;
  std::vector<lang::Passing> parameters;
  std::string place;  ///< `file:line`.
};

/// What a program wants from C++ outside itself.
struct Needs {
  std::set<std::string> imports;  ///< Those that it calls.
  bool has_head = false;          ///< A `C++ head` may declare anything.
};

/// By name. Where a name comes twice the first stays, as in the linker.
struct Definitions {
  std::map<std::string, Registration> registered;
  std::map<std::string, fs::path> plain;        ///< `extern "C"`; with the binary that has it.
  std::map<std::string, std::string> cpp_only;  ///< Mangled, so of no use; with the whole signature, for hints.
  std::set<std::string> fortran_only;           ///< They take their numbers by address, so they cannot be plain.
  std::set<std::string> task_mains;             ///< Each `MDL_Main`, with its parameter.

  /// Finds the texts that FRAG_REGISTER leaves in the bytes of an object, an archive or a shared library.
  void add_registrations(std::string_view bytes);
  /// Reads what `nm --demangle` lists for a binary.
  void add_symbols(const std::string& listing, const fs::path& binary);
  void add(const Definitions& later);

  /// What a subroutine of this name needs to be called. Empty if there is none.
  [[nodiscard]] std::string lack_in_fortran(const std::string& name) const;

  [[nodiscard]] bool has(const std::string& name) const {
    return registered.contains(name) || plain.contains(name) || task_mains.contains(name);
  }
};

/// The texts in `bytes` that begin with `marker` and end with a zero, each cut at `|` into so many fields.
std::vector<std::vector<std::string>> marked_fields(std::string_view bytes, std::string_view marker, std::size_t count);

/// For `Definitions::task_mains` and `Needs::imports`.
inline std::string main_of(const std::string& task) { return "MDL_Main(" + task + "*)"; }

}  // namespace frag::driver
