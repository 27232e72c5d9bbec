#include "runtime/core/ledger.hpp"

#include <algorithm>
#include <new>
#include <tuple>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "runtime/core/blame.hpp"
#include "runtime/core/element.hpp"
#include "runtime/core/rank.hpp"
#include "runtime/values/wire.hpp"

namespace frag::rt {
namespace {

Location location_of(const Program& program, WriteSite site) {
  const NodeInfo& statement = program.nodes[site.statement];
  const AccessInfo& access = program.accesses[statement.first_access + site.access];
  return {statement.location.file, access.line, access.column};
}

/// Orders sites by where the text that declares the name has them.
auto text_order_of(const Program& program, WriteSite site) {
  const Location own = location_of(program, site);
  const Location outer = site.call < 0 ? own : program.nodes[site.call].location;
  return std::tuple(outer.line, outer.column, own.line, own.column);
}

std::string statement_text(const Program& program, WriteSite site) {
  const std::string_view label = program.nodes[site.statement].label;
  return label == "=" ? "the assignment" : fmt::format("`{}`", label);
}

std::string call_note(const Program& program, WriteSite site) {
  if (site.call < 0) return "";
  const NodeInfo& call = program.nodes[site.call];
  return fmt::format("{}: note: in this call of `{}`\n", place_text(call.location), call.label);
}

/// " (t = 3)": the counters of the loops around the scope, within its sub.
std::string iteration_text(const Program& program, const Path& scope) {
  std::vector<std::string> counters;
  int block = program.main;
  for (std::size_t step = 0; step < scope.size(); step += 2) {
    const NodeInfo& node = program.nodes[program.blocks[block].first_node + static_cast<int>(scope[step])];
    block = node.body;
    if (node.kind == NodeKind::call || node.kind == NodeKind::recursive_call) counters.clear();
    if (node.kind < NodeKind::for_loop) continue;
    counters.push_back(
        fmt::format("{} = {}", program.variables[program.blocks[block].first_variable], scope[step + 1]));
  }
  return counters.empty() ? "" : fmt::format(" ({})", fmt::join(counters, ", "));
}

std::string second_write_text(const Program& program, const Path& scope, const Book::SecondWrite& found) {
  auto [name, indices, site, other] = found;
  if (text_order_of(program, site) < text_order_of(program, other)) std::swap(site, other);
  const std::string error =
      fmt::format("{}: error: in {}: `{}` is written twice{}\n{}", place_text(location_of(program, site)),
                  statement_text(program, site), element_text(program, name, indices), iteration_text(program, scope),
                  call_note(program, site));
  const std::string place = place_text(location_of(program, other));
  if (site == other) return error + fmt::format("{}: note: both writes are by this statement\n", place);
  return error + fmt::format("{}: note: it is also written here, by {}\n{}", place, statement_text(program, other),
                             call_note(program, other));
}

Packet packet_of_text(std::string_view text) {
  const std::span<const std::byte> bytes = std::as_bytes(std::span(text));
  return {Bytes(bytes), {}};
}

std::string books_of(const Rank& rank) {
  try {
    Packet packet;
    WireWriter writer(packet);
    for (const auto& worker : rank.workers) worker->ledger.write(writer);
    constexpr std::size_t kMostBytesOfAll = std::size_t{64} << 20;  // The error at hand must not be lost in the search.
    if (packet.bytes.size() > kMostBytesOfAll / rank.context.ranks) return "";
    return {reinterpret_cast<const char*>(packet.bytes.data()), packet.bytes.size()};
  } catch (const std::bad_alloc&) {
    return "";  // The other ranks are waiting for an answer.
  }
}

}  // namespace

WriteSite site_of(const NodeState& writer, const AccessPlan& output) {
  WriteSite site{writer.plan->statement, output.number, -1};
  const NodeState* node = &writer;
  for (const AccessPlan* access = &output; (access->flags & AccessInfo::kParameter) != 0;) {
    node = holder_of(*node->region, *access)->owner;
    if (node->plan->kind == NodeKind::recursive_call) break;
    site.call = node->plan->statement;
    access = &node->plan->outputs[access->name];
  }
  return site;
}

void Book::enter(int name, std::span<const Int> indices, WriteSite site) {
  pages_.try_emplace({name, static_cast<int>(indices.size()), site}, indices.size()).first->second.add(indices);
}

void Book::write(WireWriter& writer) {
  writer.put(pages_.size());
  for (auto& [title, page] : pages_) {
    writer.put(title);
    page.write(writer);
  }
}

void Book::add_all(WireReader& reader) {
  for (auto left = reader.get<std::size_t>(); left > 0; --left) {
    const auto title = reader.get<Title>();
    IndexSet page = IndexSet::read(reader);
    pages_.try_emplace(title, title.index_count).first->second.add_all(page);
  }
}

std::optional<Book::SecondWrite> Book::compare(Pages::iterator first, Pages::iterator end) {
  if (std::next(first) == end && first->second.is_single()) return std::nullopt;
  IndexSet all(first->first.index_count);
  for (auto page = first; page != end; ++page) all.add_all(page->second);
  if (!all.repeated()) return std::nullopt;
  std::vector<WriteSite> sites;
  for (auto page = first; page != end; ++page) {
    if (page->second.contains(*all.repeated())) sites.push_back(page->first.site);
  }
  return SecondWrite{first->first.name, *all.repeated(), sites.back(), sites.front()};
}

std::optional<Book::SecondWrite> Book::find_second_write() {
  for (auto first = pages_.begin(); first != pages_.end();) {
    const auto end = std::find_if(first, pages_.end(), [&](const auto& page) {
      return page.first.name != first->first.name || page.first.index_count != first->first.index_count;
    });
    if (std::optional<SecondWrite> found = compare(first, end)) return found;
    first = end;
  }
  return std::nullopt;
}

void Ledger::close(const Region& scope) {
  const auto book = open_.find(&scope);
  if (book == open_.end()) return;
  if (const auto found = book->second.find_second_write())
    throw RunError(second_write_text(program_, path_of(scope), *found));
  open_.erase(book);
}

Value Ledger::leave(const Region& scope) {
  const auto book = open_.find(&scope);
  if (book == open_.end()) return {};
  Packet packet;
  WireWriter writer(packet);
  book->second.write(writer);
  left_.emplace(path_of(scope), std::move(book->second));
  open_.erase(book);
  return Value::string(reinterpret_cast<const char*>(packet.bytes.data()), packet.bytes.size());
}

void Ledger::receive(std::span<const Int> scope, const Value& book) {
  if (!book.has_buffer()) return;
  const Packet packet = packet_of_text({book.text(), book.buffer().size});
  WireReader reader(packet);
  received_[{scope.begin(), scope.end()}].add_all(reader);
}

void Ledger::end_scope(std::span<const Int> scope) {
  if (left_.empty() && received_.empty()) return;
  const Path path(scope.begin(), scope.end());
  if (const auto book = received_.extract(path)) {
    if (const auto found = book.mapped().find_second_write()) throw RunError(second_write_text(program_, path, *found));
  }
  left_.erase(path);
}

void Ledger::write(WireWriter& writer) {
  const auto write_scope = [&](const Path& scope, Book& book) {
    writer.put(scope.size());
    writer.put_array(scope.data(), scope.size());
    book.write(writer);
  };
  // The paths of all the scopes of a deep recursion would be too long.
  bool has_own_fault = false;
  for (auto& [scope, book] : open_) {
    if (scope->team.size == 1 && (has_own_fault || !book.find_second_write())) continue;
    has_own_fault |= scope->team.size == 1;
    write_scope(path_of(*scope), book);
  }
  for (auto& [scope, book] : left_) write_scope(scope, book);
}

void check_members(const Worker& worker, const NodeState& writer, const AccessPlan& output) {
  const Range members = members_of(worker, writer, output.number);
  std::array<IndexBuffer, 2> buffers;
  const auto element_at = [&](Int member) { return find_element(worker, writer, output, member, buffers[member & 1]); };
  if (members.first >= members.last) return;

  Element element = element_at(members.first);
  bool ascends = true;
  for (Int member = members.first; ascends && member < members.last; ++member) {
    const Element earlier = std::exchange(element, element_at(member + 1));
    ascends = std::ranges::lexicographical_compare(earlier.indices(), element.indices());
  }
  if (ascends) return;

  IndexSet set(element.count);
  for (Int member = members.first; member <= members.last; ++member) set.add(element_at(member).indices());
  if (!set.repeated()) return;
  blame(worker.program, writer,
        fmt::format("`{}` is written twice\n{}: note: both writes are by members of this set",
                    element_text(worker.program, element.name->id, *set.repeated()), place_text(writer, output.number)),
        output.number);
}

std::string prefer_second_write(Rank& rank, std::string error) try {
  std::map<Path, Book> books;
  for (const std::string& text : rank.transport.all_gather(books_of(rank))) {
    const Packet packet = packet_of_text(text);
    for (WireReader reader(packet); !reader.at_end();) {
      Path scope(reader.get<std::size_t>());
      reader.get_array(scope.data(), scope.size());
      books[scope].add_all(reader);
    }
  }
  for (auto& [scope, book] : books) {
    if (const auto found = book.find_second_write()) return second_write_text(rank.program, scope, *found);
  }
  return error;
} catch (const std::bad_alloc&) {
  return error;
}

}  // namespace frag::rt
