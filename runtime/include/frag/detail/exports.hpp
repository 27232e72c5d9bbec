// A library's exports, as its control program describes them. Internal: hosts include <frag/library.hpp>.
#pragma once

#include <frag/library.h>
#include <frag/detail/parameters.hpp>

namespace frag::rt {

struct Program;

struct PortInfo {
  enum class Kind : std::uint8_t { integer, real, string, array };

  const char* name;
  Kind kind;
  bool is_output;
  // Of an array.
  ElementType element;
  int blocks;  ///< The position of the parameter that counts them.
};

struct ExportInfo {
  const char* name;
  const char* signature;  ///< A host names it by this, so that one which was built for other types is refused.
  Table<PortInfo> ports;
  int first_value;  ///< Into the program's parameters: its inputs that are no arrays.
};

struct LibraryInfo {
  char release[16];  ///< Of the mdl-fragc that built it. It comes first in every release.
  const char* name;
  const Program* program;
  /// The user's parameters are followed by the export's number, the number of ranks, and the values of each.
  Table<ExportInfo> exports;
};

/// A library's `frag_entry`.
frag_status call_export(const LibraryInfo& library, const char* signature, frag_session* session,
                        frag_argument* arguments, char** message);

}  // namespace frag::rt
