#include "runtime/trace/replay_log.hpp"

#include <utility>

namespace frag::rt::trace {

ReplayLog::Entry::Entry(ReplayLog& log, int operation, int iteration, bool is_guessed) : log_(log) {
  if (recorder_ == nullptr) return;
  start_ = now_in_nanoseconds();
  recorder_->take_receipt();
  if (!is_guessed) {
    is_repeated_ = operation != kGate && operation < std::ssize(log.reached_) && iteration < log.reached_[operation];
    return;
  }
  if (operation >= std::ssize(log.reached_)) log.reached_.resize(operation + 1);
  if (operation != kGate) log.reached_[operation] = iteration + 1;
  guess_ = std::ssize(log.guesses_);
  log.guesses_.push_back({iteration, {}});
}

ReplayLog::Entry::~Entry() {
  if (recorder_ == nullptr) return;
  const Recorder::Receipt step = recorder_->take_receipt();
  recorder_->count_as_replayed(step, now_in_nanoseconds() - start_);
  if (is_repeated_) recorder_->undo(step);
  if (guess_ >= 0) log_.guesses_[guess_].step = step;
}

void ReplayLog::undo_from(int iteration) {
  for (const Guess& guess : std::exchange(guesses_, {})) {
    if (guess.iteration >= iteration) Recorder::current->undo(guess.step);
  }
}

}  // namespace frag::rt::trace
