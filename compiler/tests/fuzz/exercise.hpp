// Takes any text through the whole compiler, and holds the compiler to what it promises for any input.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace frag::fuzz {

/// The control program of `text`, read as the file `path`; nothing if the front end refuses it. Throws
/// `std::logic_error` if a refusal comes without an error, or if a message points outside its file.
std::optional<std::string> exercise(std::string text, const std::filesystem::path& path);

/// Likewise for a .mdl file. It also throws if the result breaks a promise of specification.hpp.
std::optional<std::string> exercise_specification(std::string text, const std::filesystem::path& path);

}  // namespace frag::fuzz
