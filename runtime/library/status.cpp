#include "runtime/library/status.hpp"

#include <cstdio>
#include <cstring>

#include <fmt/format.h>

#include "runtime/parameters/arguments.hpp"
#include "runtime/regions/blame.hpp"
#include "runtime/values/failure.hpp"

namespace frag::rt {
namespace {

CallError thrown_error() try { throw; } catch (const CallError& error) {
  return error;
} catch (const UsageError& error) {
  return {FRAG_BAD_CALL,
          fmt::format("{}error: {}", error.location ? place_text(*error.location) + ": " : "", error.what())};
} catch (...) {
  return {FRAG_FAILED, "error: " + what_was_thrown()};
}

}  // namespace

frag_status report_thrown(char** message) noexcept try {
  const CallError error = thrown_error();
  if (message != nullptr) {
    *message = strdup(error.what());
  } else {
    std::fprintf(stderr, "%s\n", error.what());
  }
  return error.status;
} catch (const std::bad_alloc&) {
  if (message != nullptr) *message = nullptr;
  return FRAG_FAILED;
}

}  // namespace frag::rt
