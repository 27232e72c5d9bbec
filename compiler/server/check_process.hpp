// A check in a process of its own.
//
// A thread could not be stopped in the middle of a proof. The process has a copy of the texts as they were, needs no
// lock, ends at once when they change, and takes any crash of the compiler with it.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

#include "compiler/server/check.hpp"
#include "support/descriptor.hpp"

namespace frag::server {

class CheckProcess {
 public:
  /// Throws `std::system_error`.
  CheckProcess(const Workspace& workspace, std::string key, const driver::Definitions& standard);
  CheckProcess(const CheckProcess&) = delete;
  CheckProcess& operator=(const CheckProcess&) = delete;
  /// Ends the process, whether or not it is done.
  ~CheckProcess();

  [[nodiscard]] const std::string& key() const { return key_; }
  [[nodiscard]] int descriptor() const { return pipe_.get(); }

  /// For when the descriptor is ready: the latest report that has now arrived, if any has. There is always a final one.
  std::optional<Report> receive();

 private:
  std::string key_;
  pid_t id_ = -1;
  Descriptor pipe_;
  MessageReader reader_;
};

}  // namespace frag::server
