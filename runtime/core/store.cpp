#include "runtime/core/store.hpp"

#include <bit>

#include <fmt/format.h>

#include "runtime/core/blame.hpp"
#include "runtime/core/element.hpp"
#include "runtime/core/routing.hpp"
#include "runtime/core/takeover.hpp"
#include "runtime/core/unfolding.hpp"

namespace frag::rt {
namespace {

/// A scope that one worker has to itself goes by its address, which costs the same at any depth of recursion.
/// It is one word, and every path has an even number.
Path identity_of(const Region& scope) {
  return scope.team.size == 1 ? Path{std::bit_cast<Int>(&scope)} : path_of(scope);
}

std::string key_of(std::span<const Int> words) {
  return {reinterpret_cast<const char*>(words.data()), words.size_bytes()};
}

Store::Cell& cell_of(Worker& worker, const Letter& letter) {
  std::string key = key_of(letter.indices());
  key.append(reinterpret_cast<const char*>(&letter.node), sizeof letter.node);
  return worker.store.scopes[key_of(letter.path())].cells[key];
}

int home_of(const Element& element) {
  constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  auto hash = static_cast<std::uint64_t>(element.name->id);
  for (const Int index : element.indices()) hash = (hash ^ static_cast<std::uint64_t>(index)) * kGoldenRatio;
  return element.scope->team.first +
         static_cast<int>((hash >> 32) % static_cast<std::uint64_t>(element.scope->team.size));
}

/// A letter to oneself goes through the mail too, so that nothing is fed or opened in the middle of something else.
void send(Worker& worker, LetterPtr letter, int recipient) {
  if (recipient != worker.id) {
    post(worker, std::move(letter), recipient);
    return;
  }
  letter->sender = worker.id;
  worker.mail.push(std::move(letter));
}

void answer_fetch(Worker& worker, const Letter& request, const Value& value) {
  const Heading heading{
      .errand = Errand::fetched, .target = request.target, .range = request.range, .cookie = request.cookie};
  send(worker, Letter::make(heading, {}, {}, value), request.sender);
}

void accept_put(Worker& worker, Letter& letter) {
  Store::Cell& cell = cell_of(worker, letter);
  const bool is_first = cell.value.kind() == Value::Kind::unset;
  const Heading heading{.errand = is_first ? Errand::put_done : Errand::put_twice,
                        .node = letter.node,
                        .target = letter.target,
                        .cookie = letter.cookie};
  send(worker, Letter::make(heading, {}, letter.indices(), {}), letter.sender);
  if (!is_first) return;
  cell.value = std::move(letter.value);
  for (const LetterPtr& request : std::exchange(cell.fetches, {})) answer_fetch(worker, *request, cell.value);
}

void accept_fetched(Worker& worker, NodeState& reader, Letter& letter) {
  const AccessInfo& input = reader.plan->accesses[letter.target];
  Value value = std::move(letter.value);
  if (input.cut >= 0)
    value = blaming(worker.program, reader,
                    [&] { return cut_slice(worker, value, worker.program.cuts[input.cut](worker, *reader.region)); });
  // The store keeps its own share to the end of the scope, so waiting to be the last holder is of no use.
  if ((input.flags & AccessInfo::kInPlace) != 0) unshare(worker, value);
  fill(worker, reader, letter.target, letter.range.first, std::move(value));
}

void count_leaver(Worker& worker, const Letter& letter) {
  const std::string key = key_of(letter.path());
  if (++worker.store.scopes[key].leavers < letter.target) return;
  worker.store.scopes.erase(key);
  post(worker, Letter::make({.errand = Errand::scope_ended}, letter.path(), {}, {}), worker.id, letter.target);
}

}  // namespace

void put(Worker& worker, NodeState& writer, const AccessPlan& output, Int member, const Value& value) {
  IndexBuffer buffer;
  const Element element = find_element(worker, writer, output, member, buffer);
  ++worker.stats.values_stored;
  ++writer.region->pending;
  const Heading heading{.errand = Errand::put,
                        .node = element.name->id,
                        .target = output.number,
                        .cookie = std::bit_cast<std::uintptr_t>(&writer)};
  send(worker, Letter::make(heading, identity_of(*element.scope), element.indices(), value), home_of(element));
}

void fetch(Worker& worker, NodeState& reader, const AccessPlan& input, Int first, Int member) {
  IndexBuffer buffer;
  const Element element = find_element(worker, reader, input, first + member, buffer);
  const Heading heading{.errand = Errand::fetch,
                        .node = element.name->id,
                        .target = input.number,
                        .range = range::point(member),
                        .cookie = std::bit_cast<std::uintptr_t>(&reader)};
  send(worker, Letter::make(heading, identity_of(*element.scope), element.indices(), {}), home_of(element));
}

void leave_scope(Worker& worker, const Region& scope) {
  if (scope.team.size == 1) {
    worker.store.scopes.erase(key_of(identity_of(scope)));
    return;
  }
  send(worker, Letter::make({.errand = Errand::scope_left, .target = scope.team.size}, path_of(scope), {}, {}),
       scope.team.first);
}

void serve_store(Worker& worker, LetterPtr letter) {
  auto* const node = std::bit_cast<NodeState*>(letter->cookie);
  switch (letter->errand) {
    case Errand::put:
      accept_put(worker, *letter);
      break;
    case Errand::fetch:
      if (Store::Cell& cell = cell_of(worker, *letter); cell.value.kind() == Value::Kind::unset) {
        cell.fetches.push_back(std::move(letter));
      } else {
        answer_fetch(worker, *letter, cell.value);
      }
      break;
    case Errand::put_done:
      release(worker, *node->region);
      break;
    case Errand::put_twice:
      blame(worker.program, *node,
            fmt::format("`{}` is written twice", element_text(worker.program, letter->node, letter->indices())),
            letter->target);
    case Errand::fetched:
      accept_fetched(worker, *node, *letter);
      break;
    case Errand::scope_left:
      count_leaver(worker, *letter);
      break;
    default:
      worker.store.scopes.erase(key_of(letter->path()));
  }
}

}  // namespace frag::rt
