#include "lang/medley/tests/promises.hpp"

#include <algorithm>
#include <random>
#include <stdexcept>

namespace frag::lang::medley::test {
namespace {

using Values = std::vector<std::int64_t>;

/// Thrown when a setting is too large to try, or needs an operator that `value` lacks.
struct Untried {};

constexpr std::int64_t kLargest = 1 << 30;
constexpr std::int64_t kMostElements = 20'000;

void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(promise);
}

std::int64_t small(std::int64_t number) {
  if (number < -kLargest || number > kLargest) throw Untried{};
  return number;
}

std::int64_t value(const Expr& expr, const Values& parameters) {
  if (expr.type != Type::integer) throw Untried{};
  if (expr.kind == Expr::Kind::constant) return small(std::get<std::int64_t>(expr.constant));
  if (expr.kind == Expr::Kind::parameter) return parameters.at(expr.id);
  require(expr.kind == Expr::Kind::operation, "an expression has only constants and parameters");
  const std::int64_t a = value(expr.operands.front(), parameters);
  const std::int64_t b = expr.operands.size() == 2 ? value(expr.operands.back(), parameters) : 0;
  if (expr.op == Op::add) return small(a + b);
  if (expr.op == Op::subtract) return small(a - b);
  if (expr.op == Op::multiply) return small(a * b);
  if (expr.op == Op::divide && b != 0) return a / b;
  if (expr.op == Op::remainder && b != 0) return a % b;
  if (expr.op == Op::min) return std::min(a, b);
  if (expr.op == Op::max) return std::max(a, b);
  if (expr.op == Op::greater_equal) return a >= b;
  if (expr.op == Op::less_equal) return a <= b;
  if (expr.op == Op::equal) return a == b;
  if (expr.op == Op::not_equal) return a != b;
  throw Untried{};
}

Values offsets(const Piece& piece, const Values& parameters) {
  Values result = {value(piece.first, parameters)};
  for (const Axis& axis : piece.axes) {
    const std::int64_t count = axis.count ? value(*axis.count, parameters) : 2;
    const std::int64_t stride = value(axis.stride, parameters);
    require(count >= 1, "an axis is not empty");
    if (count * std::ssize(result) > kMostElements) throw Untried{};
    Values longer;
    for (const std::int64_t start : result) {
      for (std::int64_t k = 0; k < count; ++k) longer.push_back(start + k * stride);
    }
    result = std::move(longer);
  }
  return result;
}

/// One task, for one setting.
class Memory {
 public:
  Memory(const Specification& all, const Task& task, const Values& parameters)
      : all_(all), task_(task), parameters_(parameters), addresses_(task.variables.size(), -1) {
    constexpr std::int64_t kApart = std::int64_t{1} << 40;
    std::int64_t blocks = 0;
    for (const Run& run : task.layout) {
      const std::int64_t start = ++blocks * kApart + run.alignment + run.lead;
      for (std::size_t i = 0; i < run.variables.size(); ++i) {
        const int variable = run.variables[i];
        const std::int64_t offset = value(run.offsets.at(i), parameters);
        require(addresses_.at(variable) == -1, "a variable is in one run");
        addresses_[variable] = start + offset;
        require(addresses_[variable] % type(variable).alignment == 0, "a variable is aligned");
        require(value(run.offsets.at(i + 1), parameters) - offset == length(variable) * small(type(variable).bytes),
                "a run has no gap");
      }
    }
    for (std::size_t i = 0; i < addresses_.size(); ++i) {
      require((addresses_[i] == -1) == task.variables[i].is_pointer, "all but the pointers are in runs");
      if (addresses_[i] == -1) addresses_[i] = ++blocks * kApart;
    }
  }

  /// Returns the type of each value.
  [[nodiscard]] std::vector<int> check(const Content& content) const {
    std::vector<int> types;
    std::vector<int> ranges;
    std::optional<std::int64_t> next;
    for (const Piece& piece : content.pieces) {
      const Variable& variable = task_.variables.at(piece.variable);
      const std::int64_t limit = variable.is_pointer ? INT64_MAX : length(piece.variable);
      const std::int64_t bytes = type(piece.variable).bytes;
      if (bytes > kMostElements || std::ssize(types) > kMostElements) throw Untried{};
      for (const std::int64_t offset : offsets(piece, parameters_)) {
        require(offset >= 0 && offset < limit, "a piece lies inside its variable");
        const std::int64_t address = addresses_[piece.variable] + small(offset) * bytes;
        require(!content.contiguous || next.value_or(address) == address, "contiguous content has no gap");
        next = address + bytes;
        types.push_back(variable.type);
      }
      for (const Axis& axis : piece.axes) {
        if (axis.range) ranges.push_back(*axis.range);
      }
    }
    std::ranges::sort(ranges);
    require(std::ssize(ranges) == content.ranges, "each range has one axis");
    for (int i = 0; i < content.ranges; ++i) require(ranges[i] == i, "ranges are numbered from 0");
    require(!types.empty(), "content is not empty");
    require(!content.elements || value(*content.elements, parameters_) == std::ssize(types), "the length is right");
    return types;
  }

 private:
  [[nodiscard]] const DataType& type(int variable) const { return all_.types.at(task_.variables[variable].type); }

  [[nodiscard]] std::int64_t length(int variable) const {
    std::int64_t result = 1;
    for (const Expr& extent : task_.variables[variable].extents) {
      require(value(extent, parameters_) >= 1, "an extent is positive");
      result = small(result * value(extent, parameters_));
    }
    return result;
  }

  const Specification& all_;
  const Task& task_;
  const Values& parameters_;
  Values addresses_;
};

void check_setting(const Specification& all, const Values& parameters) {
  for (const Requirement& required : all.requirements) {
    if (value(required.condition, parameters) == 0) throw Untried{};
  }
  std::vector<Memory> memories;
  for (const Task& task : all.tasks) memories.emplace_back(all, task, parameters);
  for (int id = 0; id < std::ssize(all.tasks); ++id) {
    for (const Interaction& send : all.tasks[id].sends) (void)memories[id].check(send.content);
    for (const Receive& receive : all.tasks[id].receives) {
      require(!receive.matches.empty(), "a receive takes something");
      for (const Receive::Match& match : receive.matches) {
        const Interaction& send = all.tasks.at(receive.peer.task).sends.at(match.send);
        require(send.peer.task == id && send.synchronous == receive.synchronous,
                "matched interactions face each other");
        std::vector<int> taken = memories[id].check(receive.content);
        std::vector<int> given = memories[receive.peer.task].check(send.content);
        require(!match.same_length || taken == given, "the lengths are the same");
        taken.erase(std::unique(taken.begin(), taken.end()), taken.end());
        given.erase(std::unique(given.begin(), given.end()), given.end());
        require(taken == given, "the types are the same");
      }
    }
  }
  for (const Collective& collective : all.collectives) {
    for (const Part& part : collective.parts) {
      const bool moves = collective.operation < Operation::barrier;
      require(part.send.has_value() == moves && part.receive.has_value() == moves, "all but barriers have content");
      if (!moves) continue;
      const Memory& memory = memories.at(part.task);
      require(memory.check(*part.send).front() == memory.check(*part.receive).front(), "both sides have one type");
    }
  }
}

}  // namespace

std::vector<std::string> elements(const Task& task, const Content& content, const Values& parameters) {
  std::vector<std::string> result;
  for (const Piece& piece : content.pieces) {
    for (const std::int64_t offset : offsets(piece, parameters)) {
      result.push_back(task.variables[piece.variable].spelling + "@" + std::to_string(offset));
    }
  }
  return result;
}

int check_promises(const Specification& specification) {
  constexpr int kSettings = 6;
  std::minstd_rand random;
  int tried = 0;
  for (int setting = 0; setting < (specification.parameters.empty() ? 1 : kSettings); ++setting) {
    Values parameters(specification.parameters.size(), 7 + setting);  // Twice all equal, and then at random.
    if (setting >= 2) std::ranges::generate(parameters, [&] { return static_cast<std::int64_t>(random() % 12) - 1; });
    try {
      check_setting(specification, parameters);
      ++tried;
    } catch (const Untried&) {
      continue;
    }
  }
  return tried;
}

}  // namespace frag::lang::medley::test
