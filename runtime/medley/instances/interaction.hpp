#pragma once

#include <algorithm>

#include <fmt/format.h>

#include "runtime/medley/instances/instance.hpp"

namespace frag::rt::medley {

/// What sends and receives have in common.
class Interaction : public Request {
 public:
  Interaction(Instance& instance, const InteractionInfo& info, const Call& call, Site place)
      : Request(instance, call, info.ranges, place), info_(info), peer_(call.peer) {}

 protected:
  /// Finds the one peer that the call or the specification names, or leaves `MDL_ANY_SOURCE`.
  void resolve_peer() {
    if (peer_ == MDL_ANY_SOURCE && info_.steps.count > 0)
      peer_ = owner.grid.neighbor(owner.address.rank, {info_.steps.begin(), info_.steps.end()});
    if (peer_ == MDL_ANY_SOURCE && info_.subset.count == 0 && owner.home.count(info_.peer) == 1) peer_ = 0;
    if (peer_ == MDL_ANY_SOURCE || peer_ == MDL_PROC_NULL) return;
    owner.home.check_rank(info_.peer, peer_);
    if (!is_in_subset(peer_)) fail("instance %d is not in the subset of %s", peer_, text().c_str());
  }

  /// Of a receive, after `resolve_peer`. A pointer with no range reaches as far as the message, once that is known.
  void claim_content(Int bytes = kUnknown) {
    if (peer_ != MDL_PROC_NULL && has_company()) claim(footprint_of(scope(), info_.content, bytes));
  }

  /// Of a send, after `resolve_peer`.
  template <class Visit>
  void for_each_destination(const Visit& visit) {
    if (peer_ != MDL_PROC_NULL && !owner.written.empty()) check_source(footprint_of(scope(), info_.content));
    if (peer_ >= 0) {
      visit(peer_);
    } else if (peer_ == MDL_ANY_SOURCE && info_.subset.count == 0) {
      for (int rank = 0; rank < owner.home.count(info_.peer); ++rank) visit(rank);
    } else if (peer_ == MDL_ANY_SOURCE) {
      for (const Formula member : info_.subset) visit(owner.home.check_rank(info_.peer, scope()(member)));
    }
  }

  [[nodiscard]] bool is_in_subset(int rank) const {
    const auto is_it = [&](Formula member) { return member(owner.home.unfolder).integer() == rank; };
    return info_.subset.count == 0 || std::ranges::any_of(info_.subset, is_it);
  }

  /// The content's bytes, if others may reach them where they lie. A pointer's array may be freed while the instance
  /// runs, as when it throws.
  [[nodiscard]] std::span<std::byte> exposed(Int bytes = kUnknown) {
    const auto is_pointer = [&](const PieceInfo& piece) {
      return owner.task.variables[piece.variable].length == nullptr;
    };
    if (!blocks && std::ranges::any_of(info_.content, is_pointer)) return {};
    return in_place(scope(), info_.content, bytes);
  }

  /// Of the task's send of this number.
  Value pack_content(int send) {
    const Step step(*this, info_.step);
    KnownPlace& place = owner.place_of_send(send);
    if (place.is_known()) return place.read();
    Value packed = pack(scope(), info_.content);
    place.learn(scope(), info_.content, packed);
    return packed;
  }

  [[nodiscard]] std::string text_as(const char* role) const {
    return fmt::format("the {} {} {}", info_.synchronous ? "SYNC" : "ASYNC", role, cited(info_.name, info_.location));
  }

  const InteractionInfo& info_;
  int peer_;
};

// For a peer in another process.
std::unique_ptr<Request> make_outside_send(Instance& owner, const Call& call, Site site);
std::unique_ptr<Request> make_server_receive(Instance& owner, const Call& call, Site site);

}  // namespace frag::rt::medley
