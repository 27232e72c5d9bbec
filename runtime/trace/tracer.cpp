#include "runtime/trace/tracer.hpp"

#include <algorithm>
#include <string>
#include <thread>
#include <utility>

#include "runtime/machine/clock.hpp"
#include "runtime/transport/exchange.hpp"
#include "runtime/values/wire.hpp"

namespace frag::rt::trace {
namespace {

/// No rank leaves a reduction before every other has entered it. So a time that rank 0 reads between two of them is
/// later than what this rank read before the first, and earlier than what it reads after the second.
Reading compare_clocks(Transport& transport) {
  constexpr int kRounds = 24;
  Int least = INT64_MIN;  // Of rank 0's clock minus this one.
  Int most = INT64_MAX;
  Int earlier = 0;
  Int own = now_in_nanoseconds();
  for (int round = 0; round < kRounds; ++round) {
    const Int common = reduced(transport, transport.rank() == 0 ? own : 0, Reduction::sum);
    if (round > 0) most = std::min(most, common - earlier);
    earlier = std::exchange(own, now_in_nanoseconds());
    least = std::max(least, common - own);
  }
  if (transport.rank() == 0) return {own, own, 0};
  // Ranks on one machine have one clock, which an estimate could only make worse.
  const Int offset = least <= 0 && most >= 0 ? 0 : least + (most - least) / 2;
  return {own, own + offset, std::max(offset - least, most - offset)};
}

Packet packed(const RankTrace& trace) {
  Packet packet;
  WireWriter writer(packet);
  writer.put(trace.rank);
  writer.put(trace.start);
  writer.put(trace.end);
  writer.put(trace.peak_live_bytes);
  for (const ThreadTrace& thread : trace.threads) {
    writer.put(thread.totals);
    writer.put_vector(thread.statements);
    writer.put_vector(thread.sent);
    writer.put_vector(thread.records);
    writer.put_vector(thread.routing);
    writer.put_vector(thread.replayed);
  }
  return packet;
}

RankTrace unpacked(const Packet& packet) {
  WireReader reader(packet);
  RankTrace trace{reader.get<int>(), reader.get<Reading>(), reader.get<Reading>(), reader.get<std::uint64_t>()};
  while (!reader.at_end()) {
    trace.threads.push_back({reader.get<Totals>(), reader.get_vector<Sum>(), reader.get_vector<Sum>(),
                             reader.get_vector<Int>(), reader.get_vector<Routing>(), reader.get_vector<Replayed>()});
  }
  return trace;
}

}  // namespace

Tracer::Tracer(const Program& program, Int threads, Window window, std::size_t limit_bytes, Transport& transport)
    : transport_(transport), allowance_{std::move(window), static_cast<Int>(limit_bytes / transport.ranks())} {
  for (Int thread = 0; thread < threads; ++thread)
    recorders_.emplace_back(allowance_, program.nodes.count + program.steps.count, transport.ranks(),
                            transport.rank() * threads + thread);
  start_ = compare_clocks(transport);
  for (Recorder& recorder : recorders_) recorder.start(start_.own);
}

RankTrace Tracer::snapshot(Int time) const {
  RankTrace trace{transport_.rank(), start_, {time, time - start_.own + start_.common, 0}};
  for (const Recorder& recorder : recorders_) trace.threads.push_back(recorder.snapshot(time));
  return trace;
}

std::vector<RankTrace> Tracer::gather(std::uint64_t peak_live_bytes) {
  const Int time = now_in_nanoseconds();
  for (Recorder& recorder : recorders_) recorder.stop(time);
  const Reading later = compare_clocks(transport_);
  RankTrace own = snapshot(time);
  own.end = {time, time - later.own + later.common, later.error};
  own.peak_live_bytes = peak_live_bytes;
  recorders_.clear();

  std::vector<RankTrace> ranks;
  if (transport_.rank() == 0) {
    ranks.push_back(std::move(own));
  } else {
    transport_.send(0, packed(own));
  }
  while (transport_.is_transferring() || (!ranks.empty() && std::ssize(ranks) < transport_.ranks())) {
    if (const std::optional<Packet> packet = transport_.poll()) {
      ranks.push_back(unpacked(*packet));
    } else {
      std::this_thread::yield();
    }
  }
  std::ranges::sort(ranks, {}, &RankTrace::rank);
  return ranks;
}

}  // namespace frag::rt::trace
