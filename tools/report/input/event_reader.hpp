// Turns the tokens of "traceEvents" into records, without building a tree for each event.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <vector>

#include "tools/report/input/trace.hpp"

namespace frag::tools {

/// Events of unknown kinds and unknown fields are passed over. A complaint about an event waits for finish(), since
/// only the end of the file tells whether it is a trace of ours at all.
class EventReader {
 public:
  /// An object or an array begins, or ends, inside the array of events.
  void open();
  void close();

  void key(const std::string& name);
  void text(const std::string& value);
  void real(double value);
  void integer(std::int64_t value);

  /// Throws std::runtime_error for the first malformed event, and unless the ids are 0, 1, 2 and so on.
  TraceEvents finish();

 private:
  static constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

  /// The numbers of the event being read.
  struct Numbers {
    double pid = kMissing;
    double tid = kMissing;
    double ts = kMissing;
    double dur = kMissing;
    double flow = kMissing;  ///< The event's own "id", which pairs the ends of a message.
    double id = kMissing;
    double statement = kMissing;
    double bytes = kMissing;
  };

  /// What the values that follow belong to.
  enum class Field { other, phase, category, args, indices, after };

  struct MessageEnd {
    std::int64_t flow;
    Moment moment;
    std::int64_t bytes;
  };

  void event_key(std::string_view name);
  void args_key(std::string_view name);
  void add_event();
  FragmentEvent fragment_in(const Slice& slice);
  void add_fragment(const Slice& slice);
  void pair_messages();

  void complain(std::string_view field);
  std::int64_t whole(double value, std::string_view field, double highest = std::numeric_limits<int>::max());
  double time(double microseconds, std::string_view field, double lowest);
  Moment moment();
  Slice slice();

  int depth_ = 0;  ///< 1 in an event, 2 in its "args", 3 in their "indices" or "after".
  Field event_field_ = Field::other;
  Field args_field_ = Field::other;
  double* number_ = nullptr;  ///< Where the latest key's value goes.

  Numbers numbers_;
  std::string phase_;
  std::string category_;
  std::vector<std::string> index_names_;
  std::vector<std::int64_t> index_values_;
  std::vector<int> after_;

  std::size_t events_read_ = 0;
  std::string complaint_;
  std::map<std::vector<std::string>, int> known_index_names_;
  std::vector<MessageEnd> sends_;
  std::vector<MessageEnd> receipts_;
  TraceEvents events_;
};

}  // namespace frag::tools
