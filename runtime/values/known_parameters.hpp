// The parameters that `frag::parameter` finds.
#pragma once

#include <atomic>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <frag/detail/value.hpp>

namespace frag::rt {

struct KnownParameter {
  std::string name;
  Value value;
};

/// While it lives, every thread of the process finds these. Without one, as in a library, a worker finds its own run's.
class KnownParameters {
 public:
  explicit KnownParameters(std::span<const KnownParameter> parameters)
      : parameters_(parameters), are_read_(parameters.size()) {
    current = this;
  }
  KnownParameters(const KnownParameters&) = delete;
  KnownParameters& operator=(const KnownParameters&) = delete;
  ~KnownParameters() { current = nullptr; }

  [[nodiscard]] std::span<const KnownParameter> all() const { return parameters_; }

  /// Null if there is none. A parameter that C++ has read cannot grow after a checkpoint.
  [[nodiscard]] const Value* read(std::string_view name) const {
    for (std::size_t k = 0; k < parameters_.size(); ++k) {
      if (parameters_[k].name != name) continue;
      if (!is_read(k)) are_read_[k] = true;
      return &parameters_[k].value;
    }
    return nullptr;
  }
  [[nodiscard]] bool is_read(std::size_t parameter) const { return are_read_[parameter]; }

  /// Set before the workers start, and cleared after they have ended.
  static inline const KnownParameters* current = nullptr;

 private:
  std::span<const KnownParameter> parameters_;
  mutable std::vector<std::atomic<bool>> are_read_;
};

/// Fails if there is none of that name.
const Value& parameter_named(const char* name);

}  // namespace frag::rt
