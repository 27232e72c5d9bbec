// What a worker can do next.
#pragma once

#include "runtime/regions/agenda.hpp"

namespace frag::rt {

class ReadyStack {
 public:
  [[nodiscard]] bool empty() const { return top_ == nullptr; }
  void push(NodeState& node) { node.below = std::exchange(top_, &node); }
  NodeState& pop() { return *std::exchange(top_, top_->below); }
  [[nodiscard]] const NodeState* top() const { return top_; }
  /// Of those that have been pushed since `earlier` was the top, the oldest now comes first.
  void reverse_since(const NodeState* earlier) {
    NodeState* const newest = top_;
    if (newest == earlier) return;
    NodeState* rest = newest->below;
    while (rest != earlier) push(*std::exchange(rest, rest->below));
    newest->below = rest;
  }
  /// Puts it under as many nodes as there are, up to `depth`.
  void bury(NodeState& node, std::size_t depth) {
    NodeState** place = &top_;
    for (; depth > 0 && *place != nullptr; --depth) place = &(*place)->below;
    node.below = std::exchange(*place, &node);
  }

 private:
  NodeState* top_ = nullptr;
};

/// A circular list of control nodes.
class ControlList {
 public:
  ControlList() = default;
  ControlList(const ControlList&) = delete;
  ControlList& operator=(const ControlList&) = delete;
  ~ControlList() = default;

  [[nodiscard]] bool empty() const { return head_.next == &head_; }
  [[nodiscard]] Control& front() const { return *static_cast<Control*>(head_.next); }
  void push_front(Control& node) { node.link_after(head_); }
  void push_back(Control& node) {
    node.unlink();
    node.link_after(*head_.previous);
  }
  /// The next towards the front, or null. For null, the last.
  [[nodiscard]] Control* before(const Control* node) const {
    Link* const previous = node == nullptr ? head_.previous : node->previous;
    return previous == &head_ ? nullptr : static_cast<Control*>(previous);
  }
  /// The next towards the back, or null.
  [[nodiscard]] Control* after(const Control& node) const {
    return node.next == &head_ ? nullptr : static_cast<Control*>(node.next);
  }
  [[nodiscard]] std::vector<Control*> nodes() const {
    std::vector<Control*> all;
    for (Link* link = head_.next; link != &head_; link = link->next) all.push_back(static_cast<Control*>(link));
    return all;
  }

 private:
  Link head_{&head_, &head_};
};

struct WorkQueues {
  ReadyStack ready;        ///< The newest runs first, while its inputs are in cache.
  ControlList unfoldable;  ///< Calls and loops that can open a region; the newest first.
  Agenda agenda;
  bool can_replay = false;  ///< Some recorded loop may have work.

  void make_ready(NodeState& fragment) {
    fragment.phase = Phase::active;
    ready.push(fragment);
  }
};

}  // namespace frag::rt
