// How errors leave the functions of <frag/library.h>.
#pragma once

#include <stdexcept>
#include <string>

#include <frag/library.h>

namespace frag::rt {

/// With the whole message for the host. All ranks throw the same.
class CallError : public std::runtime_error {
 public:
  CallError(frag_status its_status, const std::string& message) : std::runtime_error(message), status(its_status) {}

  frag_status status;
};

/// In a handler: gives the host the text of what has been thrown, and returns its status.
frag_status report_thrown(char** message) noexcept;

template <class Action>
frag_status status_of(char** message, const Action& action) noexcept {
  try {
    action();
    if (message != nullptr) *message = nullptr;
    return FRAG_OK;
  } catch (...) {
    return report_thrown(message);
  }
}

}  // namespace frag::rt
