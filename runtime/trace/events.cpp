#include "runtime/trace/events.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <unordered_map>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace frag::rt::trace {
namespace {

struct Event {
  Int start;  ///< Both in nanoseconds from the run's start.
  Int end;
  const Record* record;
  int rank;
  int thread;
};

/// Between its two readings, a rank's clock is taken to drift evenly.
Int aligned(Int time, const RankTrace& rank) {
  const Int elapsed = time - rank.start.own;
  const Int span = std::max<Int>(1, rank.end.own - rank.start.own);
  const Int drift = rank.end.common - rank.start.common - span;
  return rank.start.common + elapsed +
         std::llround(static_cast<double>(drift) * static_cast<double>(elapsed) / static_cast<double>(span));
}

class EventWriter {
 public:
  explicit EventWriter(const Spellings& spellings) : spellings_(spellings) {}

  std::string_view names(const std::vector<RankTrace>& ranks) {
    for (const RankTrace& rank : ranks) {
      add(R"({0}{{"ph":"M","name":"process_name","pid":{1},"tid":0,"args":{{"name":"rank {1}"}}}})",
          line_.size() == 0 ? "" : ",\n", rank.rank);
      for (std::size_t thread = 0; thread < rank.threads.size(); ++thread) {
        add(",\n"
            R"({{"ph":"M","name":"thread_name","pid":{0},"tid":{1},"args":{{"name":"worker {1}"}}}})",
            rank.rank, thread);
      }
    }
    return {line_.data(), line_.size()};
  }

  [[nodiscard]] Int steps() const { return steps_; }

  /// Events must come in the order of time.
  std::string_view line(const Event& event) {
    const Record& record = *event.record;
    line_.clear();
    if (record.kind == Kind::undone_gate) return {line_.data(), line_.size()};
    add(",\n"
        R"({{"pid":{},"tid":{},"ts":{}.{:03},)",
        event.rank, event.thread, event.start / 1000, event.start % 1000);
    if (record.kind == Kind::fragment || record.kind == Kind::undone_fragment || record.kind == Kind::idle ||
        record.kind == Kind::communication)
      add(R"("dur":{}.{:03},"ph":"X",)", (event.end - event.start) / 1000, (event.end - event.start) % 1000);
    switch (record.kind) {
      case Kind::fragment:
        add_step(R"("cat":"fragment")", record);
        break;
      case Kind::gate:
        add_step(R"("ph":"i","s":"t","cat":"gate")", record);
        break;
      case Kind::undone_fragment:
      case Kind::undone_gate:
        begin_step(R"("cat":"undone")", record);
        add("}}}}");
        break;
      case Kind::idle:
        add(R"("cat":"wait","name":"idle"}})");
        break;
      case Kind::communication:
        add(R"("cat":"communication","name":"communication"}})");
        break;
      case Kind::sent:
        add(R"("ph":"s","cat":"message","name":"message","id":{},"args":{{"to":{},"bytes":{}}}}})", message_id(record),
            record.subject, record.words()[1]);
        break;
      case Kind::received:
        add(R"("ph":"f","bp":"e","cat":"message","name":"message","id":{}}})", message_id(record));
        break;
      case Kind::memory:
        add(R"("ph":"C","name":"live memory","args":{{"bytes":{}}}}})", record.words()[0]);
        break;
    }
    return {line_.data(), line_.size()};
  }

 private:
  template <class... Arguments>
  void add(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    fmt::format_to(fmt::appender(line_), format, std::forward<Arguments>(arguments)...);
  }

  std::size_t message_id(const Record& record) {
    return messages_.try_emplace(record.words()[0], messages_.size()).first->second;
  }

  void add_indices(std::span<const Int> words) {
    const auto name_at = [&](std::size_t k) -> const std::string& { return spellings_.variables[words[k] - kPiece]; };
    const char* before = R"(,"indices":{)";
    for (std::size_t k = words.size(); k > 0;) {
      k -= 2;
      bool is_shadowed = false;
      for (std::size_t inner = 0; inner < k; inner += 2) is_shadowed |= name_at(inner) == name_at(k);
      if (!is_shadowed) add("{}{}:{}", std::exchange(before, ","), name_at(k), words[k + 1]);
    }
    if (!words.empty()) add("}}");
  }

  void begin_step(std::string_view kind, const Record& record) {
    add(R"({},"name":{},"args":{{"at":{})", kind, spellings_.labels[record.subject], spellings_.places[record.subject]);
    add_indices(record.indices());
    add(R"(,"statement":{})", record.subject);
  }

  void add_step(std::string_view kind, const Record& record) {
    begin_step(kind, record);
    add(R"(,"id":{})", steps_);
    after_.clear();
    for (const Key key : record.reads()) {
      if (const auto writer = writers_.find(key); writer != writers_.end()) after_.push_back(writer->second);
    }
    std::ranges::sort(after_);
    after_.erase(std::unique(after_.begin(), after_.end()), after_.end());
    if (!after_.empty()) add(R"(,"after":[{}])", fmt::join(after_, ","));
    add("}}}}");
    for (const Key key : record.writes()) writers_.try_emplace(key, steps_);
    ++steps_;
  }

  const Spellings& spellings_;
  fmt::memory_buffer line_;
  Int steps_ = 0;
  std::unordered_map<Key, Int> writers_;
  std::unordered_map<Key, std::size_t> messages_;
  std::vector<Int> after_;
};

}  // namespace

Loss write_events(std::FILE* file, const std::vector<RankTrace>& ranks, const Spellings& spellings, std::size_t room) {
  const Int origin =
      std::ranges::min_element(ranks, {}, [](const RankTrace& rank) { return rank.start.common; })->start.common;
  Loss loss{.since = INT64_MAX};
  std::vector<Event> events;
  for (const RankTrace& rank : ranks) {
    const auto time_of = [&](Int own) { return aligned(own, rank) - origin; };
    for (int thread = 0; thread < std::ssize(rank.threads); ++thread) {
      const Totals& totals = rank.threads[thread].totals;
      const std::vector<Int>& words = rank.threads[thread].records;
      loss.events += totals.dropped;
      if (totals.dropped > 0) loss.since = std::min(loss.since, time_of(totals.full_since));
      for (std::size_t at = 0; at < words.size(); at += kRecordWords + events.back().record->word_count) {
        const auto* const record = reinterpret_cast<const Record*>(&words[at]);
        const Int end = record->duration == Record::kUnfinished ? rank.end.own : record->start + record->duration;
        events.push_back({time_of(record->start), time_of(std::max(end, record->start)), record, rank.rank, thread});
      }
    }
  }
  std::ranges::stable_sort(events, {}, &Event::start);

  EventWriter writer(spellings);
  const auto write = [&](std::string_view text) {
    std::fwrite(text.data(), 1, text.size(), file);
    room -= std::min(room, text.size());
  };
  write(writer.names(ranks));
  auto event = events.begin();
  for (; event != events.end() && event->start < loss.since; ++event) {
    const std::string_view line = writer.line(*event);
    if (line.size() > room) {
      loss.since = event->start;
      break;
    }
    write(line);
  }
  loss.events += events.end() - event;
  return loss.events == 0 ? Loss{.kept_no_step = writer.steps() == 0} : loss;
}

}  // namespace frag::rt::trace
