#include "compiler/driver/c_kernels.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gnu/lib-names.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <regex>
#include <sstream>
#include <stdexcept>

#include "compiler/driver/definitions.hpp"
#include "compiler/driver/signatures.hpp"
#include "compiler/emit/expression_writer.hpp"
#include "lang/source/source.hpp"

namespace frag::driver {
namespace {

/// Then `NAME|PURITY|LINE|FILE` and a zero.
constexpr std::string_view kKernelMarker = "mdl-frag-c-kernel-1|";

[[noreturn]] void refuse(const CKernel& kernel, std::string_view why) {
  throw std::runtime_error(fmt::format("{}:{}: cannot register `{}`: {}", kernel.file, kernel.line, kernel.name, why));
}

std::string in_small_letters(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return text;
}

/// The subroutines by their symbols, from lines such as `void scale (const double *factor, const frag_in *x);`.
std::map<std::string, std::vector<std::string>> subroutines_in(const std::string& prototypes) {
  static const std::regex kParameter(R"(\s*(?:const )?(.*?) ?(\*?)\w+(?:\[[^/]*\])?\s*(?:/\*.*)?)");
  std::map<std::string, std::vector<std::string>> found;
  std::istringstream lines(prototypes);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t open = line.find(" (");
    if (!line.starts_with("void ") || !line.ends_with(");") || open == std::string::npos) continue;
    std::vector<std::string>& types = found[line.substr(5, open - 5)];
    std::istringstream parameters(line.substr(open + 2, line.size() - open - 4));
    for (std::string parameter; std::getline(parameters, parameter, ',');) {
      std::smatch parts;
      types.push_back(std::regex_match(parameter, parts, kParameter) ? parts.str(1) + parts.str(2) : parameter);
    }
  }
  return found;
}

/// A prototype does not tell an array or a pointer from a number that is passed by address.
void mark_arrays(CKernel& kernel, const Signature* signature) {
  if (signature == nullptr || signature->parameters.size() != kernel.parameters.size()) {
    refuse(kernel,
           "its parameters cannot be read from the debugging information; each must be one number or one frag_ type");
  }
  for (std::size_t k = 0; k < kernel.parameters.size(); ++k) {
    const std::string& type = signature->parameters[k].without_aliases;
    if (type.empty() || type.ends_with('*')) kernel.parameters[k] = "an array";
  }
}

/// What the C++ around a kernel takes for a parameter of this type, without any `*`. Empty if it can take nothing.
std::string type_in_cpp(const std::string& type, bool is_fortran) {
  static const std::regex kPlain(
      "frag_(in|inout|out|in_set|out_set)|double|((unsigned|signed|char|short|int|long) ?)+");
  if (type == (is_fortran ? "frag_string" : "char*")) return "const char*";
  if (type == "_Bool") return "bool";
  return type != "char" && std::regex_match(type, kPlain) ? type : "";
}

/// Such a function would take the place of the library's, also in the runtime's own calls.
bool is_in_c_library(const std::string& symbol) {
  static void* const kLibraries = dlopen(LIBM_SO, RTLD_LAZY);  // With the C library, on which it depends.
  return dlsym(kLibraries, symbol.c_str()) != nullptr;
}

std::string registration_of(const CKernel& kernel, std::size_t number) {
  if (is_in_c_library(kernel.symbol)) {
    refuse(kernel, fmt::format("the C library has that name too; {}",
                               kernel.is_fortran ? fmt::format("write bind(c, name=\"my_{}\")", kernel.symbol)
                                                 : "choose another"));
  }
  std::vector<std::string> declared;
  std::vector<std::string> taken;
  std::vector<std::string> passed;
  for (const std::string& parameter : kernel.parameters) {
    const bool by_address = kernel.is_fortran && parameter.ends_with('*');
    const std::string type =
        type_in_cpp(parameter.substr(0, parameter.size() - (by_address ? 1 : 0)), kernel.is_fortran);
    if (type.empty()) {
      refuse(kernel,
             fmt::format("parameter {} must be {}, frag_in, frag_out, frag_inout, frag_in_set or frag_out_set",
                         taken.size() + 1,
                         kernel.is_fortran ? "one integer or real(c_double), and no array or pointer; or a frag_string"
                                           : "an integer, a double, a const char*"));
    }
    declared.push_back(type + (by_address ? "*" : ""));
    passed.push_back(fmt::format("{}a{}", by_address ? "&" : "", taken.size()));
    taken.push_back(fmt::format("{} a{}", type, taken.size()));
  }
  std::string body = fmt::format("frag_kernel_{}({});", number, fmt::join(passed, ", "));
  if (kernel.is_fortran) body = fmt::format("frag::detail::LaterFailure failure; {} failure.raise();", body);
  return fmt::format(
      "#line {0} {1}\nextern \"C\" void frag_kernel_{2}({3}) asm(\"{4}\"); static void frag_around_{2}({6}) {{ {7} }} "
      "FRAG_DETAIL_REGISTER_AS({5}, frag_around_{2}, \"{8}\", {0});\n",
      kernel.line, compiler::quoted(kernel.file), number, fmt::join(declared, ", "), kernel.symbol, kernel.name,
      fmt::join(taken, ", "), body, kernel.purity);
}

}  // namespace

std::vector<CKernel> kernels_in_binary(const fs::path& binary, std::string_view bytes) {
  std::vector<CKernel> kernels;
  Signatures signatures;
  for (const std::vector<std::string>& fields : marked_fields(bytes, kKernelMarker, 4)) {
    CKernel kernel{fields[0], fields[0], fields[1], fields[3], std::atoi(fields[2].c_str())};
    const Signature* const signature = signatures.find(binary, kernel.name);
    if (signature == nullptr || signature->returns_class)
      refuse(kernel,
             "it must be defined beside that, compiled with -g, return void, and be neither static nor variadic");
    for (const CppType& type : signature->parameters) kernel.parameters.push_back(type.without_aliases);
    kernels.push_back(std::move(kernel));
  }
  return kernels;
}

std::vector<CKernel> kernels_in_fortran(const fs::path& source, const fs::path& object, const std::string& prototypes) {
  static const std::regex kDirective(R"(\s*!\$frag\s+register(_reader|_impure|)\s*\(\s*(\w+)\s*\)\s*(?:!.*)?)",
                                     std::regex::icase);
  const auto subroutines = subroutines_in(prototypes);
  Signatures signatures;
  lang::Sources sources;
  std::istringstream lines{std::string(sources.text(sources.add(source, read_file(source))))};
  std::vector<CKernel> kernels;
  int number = 0;
  for (std::string line; ++number, std::getline(lines, line);) {
    constexpr std::size_t kLongestDirective = 1000;  // std::regex recurses for each character.
    const std::size_t start = line.find_first_not_of(" \t");
    if (start == std::string::npos || in_small_letters(line.substr(start, 6)) != "!$frag") continue;
    line.resize(std::min(line.size(), kLongestDirective));
    std::smatch parts;
    if (!std::regex_match(line, parts, kDirective)) {
      throw std::runtime_error(
          fmt::format("{}:{}: expected `!$frag register(NAME)`, or likewise `register_reader` or `register_impure`",
                      source.string(), number));
    }
    const std::string ending = in_small_letters(parts[1]);
    CKernel kernel{parts[2], "",     ending.empty() ? "pure" : ending == "_reader" ? "reading" : "impure",
                   source,   number, true};
    const auto found = std::ranges::find_if(subroutines, [&](const auto& each) {
      const Signature* const signature = signatures.find(object, each.first);
      return each.first == kernel.name ||
             in_small_letters(kernel.name) == (signature != nullptr ? signature->name : each.first);
    });
    if (found == subroutines.end()) continue;  // The preprocessor may have left it out. A call of it gets the error.
    std::tie(kernel.symbol, kernel.parameters) = *found;
    if (!kernel.parameters.empty()) mark_arrays(kernel, signatures.find(object, kernel.symbol));
    kernels.push_back(kernel);
    kernel.name = in_small_letters(kernel.name);
    if (kernel.name != kernels.back().name) kernels.push_back(std::move(kernel));
  }
  return kernels;
}

std::string registrations_of(const std::vector<CKernel>& kernels) {
  std::string text = "#include <frag/detail/c_arguments.hpp>\n";
  for (std::size_t k = 0; k < kernels.size(); ++k) text += registration_of(kernels[k], k);
  return text;
}

}  // namespace frag::driver
