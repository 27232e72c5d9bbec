#include "runtime/checkpoints/cut.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "runtime/regions/frontier.hpp"
#include "runtime/transport/exchange.hpp"

namespace frag::rt::checkpoints {
namespace {

void add_own_unfinished(const Stage& stage, const checkpoint::CutLoop* saved, std::vector<Range>& unfinished) {
  const Loop* const loop = stage.loop;
  if (loop == nullptr || !stage.is_ensemble()) return unfinished.push_back({stage.oldest(), INT64_MAX});
  for (Int position = loop->oldest; position < loop->cursor; ++position) {
    if (const Region* const open = loop->at(position); open != nullptr && open->pending > 0)
      unfinished.push_back({position, position});
  }
  Int next = loop->cursor;
  for (const auto& [first, last] :
       saved != nullptr ? std::span(saved->also_finished) : std::span<const std::array<Int, 2>>()) {
    if (next < std::min(first, loop->end)) unfinished.push_back({next, std::min(first, loop->end) - 1});
    next = std::max(next, last + 1);
  }
  if (next < loop->end) unfinished.push_back({next, loop->end - 1});
  unfinished.push_back({stage.count, INT64_MAX});
}

void merge(std::vector<Range>& ranges) {
  std::ranges::sort(ranges, {}, &Range::first);
  std::vector<Range> merged;
  for (const Range& next : ranges) {
    if (merged.empty() || next.first - 1 > merged.back().last) merged.push_back(next);
    merged.back().last = std::max(merged.back().last, next.last);
  }
  ranges = std::move(merged);
}

}  // namespace

Cut::Cut(Rank& rank, std::span<const checkpoint::CutLoop> resumed) {
  Transport& transport = rank.endpoint().transport();
  const auto note = [](Progress& progress, Int origin, Int let_go) {
    progress.origin = origin;
    progress.let_go = std::max(progress.let_go, let_go);
  };
  std::map<Path, Progress> own;
  for (Worker& worker : rank.workers()) {
    for (const auto& [id, stage] : halting_of(worker).ledger().stages()) {
      if (id != 0) note(own[stage->path], stage->origin, stage->is_ensemble() ? -1 : stage->let_go);
    }
  }
  exchange(
      transport,
      [&](WireWriter& writer) {
        for (const auto& [path, progress] : own) {
          writer.put_vector(path);
          writer.put(std::array{progress.origin, progress.let_go});
        }
      },
      [&](WireReader& reader) {
        while (!reader.at_end()) {
          Progress& progress = loops_[reader.get_vector<Int>()];
          const auto [origin, let_go] = reader.get<std::array<Int, 2>>();
          note(progress, origin, let_go);
        }
      });
  // What those have saved is nowhere in this run until their teams have begun them.
  for (const checkpoint::CutLoop& loop : resumed) loops_[loop.path].is_resumed = true;

  exchange(
      transport,
      [&](WireWriter& writer) {
        for (auto& [path, progress] : loops_) {
          std::vector<Range> unfinished;
          for (Worker& worker : rank.workers()) add_unfinished(halting_of(worker), path, unfinished);
          merge(unfinished);
          writer.put_vector(unfinished);
        }
      },
      [&](WireReader& reader) {
        for (auto& [path, progress] : loops_) {
          std::ranges::copy(reader.get_vector<Range>(), std::back_inserter(progress.unfinished));
          merge(progress.unfinished);
        }
      });

  for (auto entry = loops_.begin(); entry != loops_.end();) {
    const auto& [path, progress] = *entry;
    if (skipper_of(path) != nullptr) {
      entry = loops_.erase(entry);
      continue;
    }
    ++entry;
    if (!progress.has_begun()) continue;
    const std::vector<Range>& gaps = progress.unfinished;
    checkpoint::CutLoop loop{.path = path, .origin = progress.origin, .finished = gaps.front().first};
    for (std::size_t k = 1; k < gaps.size(); ++k)
      loop.also_finished.push_back({gaps[k - 1].last + 1, gaps[k].first - 1});
    if (loop.finished > 0 || !loop.also_finished.empty()) finished_.emplace(path, std::move(loop));
  }
}

/// A worker that has yet to begin the loop says so with the position -1.
void Cut::add_unfinished(Halting& worker, const Path& path, std::vector<Range>& unfinished) {
  for (const auto& [id, stage] : worker.ledger().stages()) {
    if (stage->path == path) return add_own_unfinished(*stage, worker.saved_loop(path), unfinished);
  }
  if (follow(*worker.unfolder().root(), std::span(path).first(path.size() - 1)).obstacle != nullptr)
    unfinished.push_back({-1, INT64_MAX});
}

bool Cut::is_sound() const {
  return std::ranges::all_of(loops_, [](const auto& entry) {
    const Progress& loop = entry.second;
    return loop.has_begun() ? loop.finished() > loop.let_go : loop.let_go < 0 && !loop.is_resumed;
  });
}

const Path* Cut::skipper_of(std::span<const Int> path) const {
  for (std::size_t size = 1; size < path.size(); size += 2) {
    const auto loop = finished_.find(Path(path.data(), path.data() + size));
    if (loop != finished_.end() && loop->second.has_finished(path[size] - loop->second.origin)) return &loop->first;
  }
  return nullptr;
}

const Path* Cut::skipper_of(const Step& step) const {
  if (step.stage->plan == nullptr) return nullptr;
  if (const Path* const outer = skipper_of(step.stage->around)) return outer;
  const auto loop = finished_.find(step.stage->path);
  return loop != finished_.end() && loop->second.has_finished(step.position) ? &loop->first : nullptr;
}

std::vector<checkpoint::CutLoop> Cut::loops(const Program& program) const {
  std::vector<checkpoint::CutLoop> loops;
  for (const auto& [path, finished] : finished_) {
    checkpoint::CutLoop& loop = loops.emplace_back(finished);
    const NodeInfo& node = node_at(program, path);
    const char* const counter = program.variables[program.blocks[node.body].first_variable];
    Int members = loop.finished;
    for (const auto& [first, last] : loop.also_finished) members += last - first + 1;
    loop.text = node.cut->is_ensemble
                    ? fmt::format("{} finished members", members)
                    : fmt::format("{} = {}", *counter != '\0' ? counter : "step", loop.origin + loop.finished);
    loop.text += fmt::format(" ({}:{})", node.location.file, node.location.line);
  }
  return loops;
}

bool Cut::set_goals(Rank& rank, Int further) const {
  struct Goal {
    Int finish = 0;
    Int admit = 0;
  };
  std::map<Path, Goal> goals;
  for (const auto& [path, loop] : loops_) {
    const CutInfo& info = *node_at(rank.program, path).cut;
    const Int over = loop.has_begun() ? loop.finished() : 0;
    Goal& goal = goals[path];
    goal.finish = over > loop.let_go ? 0 : loop.let_go + 1;
    goal.admit = further == 0 ? goal.finish : std::max(over, goal.finish) + further;
    if (!info.nests) goal.finish = goal.admit;
    if (goal.admit == 0 && !loop.is_resumed) continue;
    for (std::size_t size = 1; size < path.size(); size += 2) {
      if (const auto outer = loops_.find(Path(path.data(), path.data() + size)); outer != loops_.end())
        goals[outer->first].admit = std::max(goals[outer->first].admit, path[size] - outer->second.origin + 1);
    }
  }

  bool is_news = false;
  for (Worker& worker : rank.workers()) {
    for (const auto& [id, stage] : halting_of(worker).ledger().stages()) {
      const auto goal = goals.find(stage->path);
      if (goal == goals.end() || (goal->second.finish <= stage->finish && goal->second.admit <= stage->admit)) continue;
      stage->finish = std::max(stage->finish, goal->second.finish);
      stage->admit = std::max(stage->admit, goal->second.admit);
      is_news = true;
    }
  }
  if (!on_any_rank(rank.endpoint().transport(), is_news)) return false;
  for (Worker& worker : rank.workers()) halting_of(worker).go_on();
  return true;
}

}  // namespace frag::rt::checkpoints
