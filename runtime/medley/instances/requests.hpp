// The requests that an instance has begun and not yet waited for.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "runtime/medley/instances/request.hpp"

namespace frag::rt::medley {

/// In the order of their numbers. Most end last in, first out; any other leaves a gap, until there are many.
class Requests {
 public:
  [[nodiscard]] bool empty() const { return count_ == 0; }
  [[nodiscard]] std::size_t size() const { return count_; }

  /// Gives it the next number, from 1.
  Request& add(std::unique_ptr<Request> request) {
    request->number = ++last_number_;
    ++count_;
    return *entries_.emplace_back(Entry{last_number_, std::move(request)}).request;
  }

  void erase(const Request& request) {
    --count_;
    if (entries_.back().request.get() == &request) {
      entries_.pop_back();
    } else {
      entries_[position_of(request.number)].request.reset();
    }
    if (entries_.size() > 2 * count_) std::erase_if(entries_, [](const Entry& entry) { return !entry.request; });
  }

  /// Null if it has none of that number.
  [[nodiscard]] Request* find(Int number) const {
    const std::size_t position = position_of(number);
    return position < entries_.size() && entries_[position].number == number ? entries_[position].request.get()
                                                                             : nullptr;
  }

  /// The oldest of which it `holds`, or null.
  template <class Predicate>
  [[nodiscard]] Request* find_if(const Predicate& holds) const {
    const auto found =
        std::ranges::find_if(entries_, [&](const Entry& entry) { return entry.request && holds(*entry.request); });
    return found == entries_.end() ? nullptr : found->request.get();
  }

  [[nodiscard]] Records<Request*> all() const {
    Records<Request*> all;
    all.reserve(count_);
    for (const Entry& entry : entries_) {
      if (entry.request) all.push_back(entry.request.get());
    }
    return all;
  }

 private:
  struct Entry {
    Int number;
    std::unique_ptr<Request> request;
  };

  [[nodiscard]] std::size_t position_of(Int number) const {
    return std::ranges::lower_bound(entries_, number, {}, &Entry::number) - entries_.begin();
  }

  Records<Entry> entries_;
  std::size_t count_ = 0;
  Int last_number_ = 0;
};

}  // namespace frag::rt::medley
