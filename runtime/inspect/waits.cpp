#include "runtime/inspect/waits.hpp"

#include <algorithm>

#include "runtime/balance/migration.hpp"
#include "runtime/regions/blame.hpp"
#include "runtime/schedule/rank.hpp"
#include "runtime/values/wire.hpp"

namespace frag::rt {
namespace {

constexpr std::size_t kLongestStart = 256;
constexpr Int kWorkOfAnEdge = 32;

Key need_of_instance(const std::string& name) { return static_cast<Key>(std::hash<std::string>()(name)); }
/// For the instances that are held back, and so will yet send something.
constexpr Key kAnySender = trace::mix(trace::kRootKey, INT64_MIN);

Key need_of_migrant(const NodeState& call) { return trace::mix(key_of(call), INT64_MIN); }

bool is_away_call(const NodeState& node) { return node.phase == Phase::away && !node.plan->is_fragment(); }

Key id_of(const Worker& worker, const NodeState& node) { return trace::mix(key_of(node), -1 - worker.id()); }

bool waits_for_input(const NodeState& node) {
  return node.phase == Phase::waiting && !node.plan->is_call() && !node.plan->is_member();
}

int group_of(const NodeState& leaf) { return 2 * leaf.plan->statement + (waits_for_input(leaf) ? 0 : 1); }

/// Of the regions that twice the window would add.
Int cost_of_window(const Loop& loop) {
  constexpr Int kBytesOfANest = 16 << 10;
  const bool nests = (loop.plan->flags & NodeInfo::kNests) != 0;
  return std::min<Int>(loop.window->size, INT32_MAX) * (nests ? kBytesOfANest : static_cast<Int>(loop.body->bytes));
}

}  // namespace

Waits::Waits(Rank& rank) : rank_(rank), exits_(rank.workers().size()) {
  for (Worker& worker : rank.workers()) {
    const std::vector<NodeState*>& deferred = worker.unfolder().limits().take_overs.deferred();
    deferred_.insert(deferred.begin(), deferred.end());
    survey(worker, *worker.unfolder().root());
    for (Region* migrant : migrated_regions(worker)) {
      survey(worker, *migrant);
      migrants_by_need_[need_of_migrant(*migrant->owner)] = {&worker, migrant};
    }
    survey_instances(worker);
  }
}

void Waits::survey(Worker& worker, Region& root) {
  give_keys_from_root(root);
  const Region* keyed = &root;
  std::vector<bool> has_start(2 * static_cast<std::size_t>(rank_.program.nodes.count));
  walk_unfinished(root, [&](NodeState& node, bool unopened) {
    const NodePlan& plan = *node.plan;
    if (std::exchange(keyed, node.region) != node.region) give_keys(*node.region);
    const bool counts = waits_for_input(node) && node.team.anchor == worker.id() && !plan.has(NodeInfo::kLinksLevels);
    if (plan.kind == NodeKind::instance || counts) ++count_;
    if (plan.kind == NodeKind::instance || is_away_call(node)) return Visit::skip;
    if (!unopened && has_inside(node)) {
      if (plan.kind == NodeKind::while_loop && static_cast<Loop&>(node).exits.has_due(INT64_MAX))
        exits_[worker.id() - rank_.endpoint().first_worker].push_back(&static_cast<Loop&>(node));
      if (!plan.is_loop() && static_cast<Branch&>(node).waiting.has_bundles()) add_start(worker, {&node});
      return Visit::descend;
    }
    const bool awaits_test = unopened && static_cast<Loop&>(node).next == nullptr;
    const int group = group_of(node);
    ++leaves_;
    if (!awaits_test && !has_start[group]) {
      has_start[group] = true;
      add_start(worker, {&node, unopened});
    }
    return Visit::skip;
  });
}

void Waits::add_start(Worker& worker, const Leaf& leaf) {
  const NodePlan& plan = *leaf.node->plan;
  const auto shortened = [](Path path) {
    path.resize(std::min(path.size(), kLongestStart));
    return path;
  };
  const Key id = id_of(worker, *leaf.node);
  subjects_[id] = {{&worker, leaf.node}};
  starts_.push_back({group_of(*leaf.node), id, (plan.flags & NodeInfo::kEffects) != 0, shortened(leaf.path()),
                     shortened(gap_behind(leaf))});
}

// Of their three groups, those that wait for a certain instance tell most.
void Waits::survey_instances(Worker& worker) {
  const std::size_t first = instances_.size();
  for (const Service* const service : worker.services().all()) service->describe(instances_);
  for (std::size_t number = first; number < instances_.size(); ++number) {
    const InstanceWait& instance = instances_[number];
    const Key id = trace::mix(trace::mix(kAnySender, worker.id()), static_cast<Int>(number));
    subjects_[id] = {{&worker, nullptr, {0, static_cast<Int>(number)}}};
    if (!instance.self.empty()) instances_by_need_.emplace(need_of_instance(instance.self), id);
    if (instance.is_held) instances_by_need_.emplace(kAnySender, id);
    const Int sort = instance.is_held ? 2 : instance.awaited.empty() && !instance.self.empty() ? 1 : 0;
    Path order{-1, sort};
    order.insert(order.end(), instance.order.begin(), instance.order.end());
    starts_.push_back({instance.is_held ? -1 : -2 - 2 * static_cast<int>(sort), id, false, order, order});
  }
}

Vertex Waits::vertex_of(Key id, const Wait& subject) const {
  using enum Vertex::Kind;
  Worker& worker = *subject.worker;
  const NodeState* const node = subject.node;
  if (node == nullptr) {
    const bool is_held = instances_[subject.lack.member].is_held;
    return {id, is_held ? credit : wait, is_held, false, -1, worker.unfolder().limits().credit.held_debt()};
  }
  Vertex vertex{id, pause, true, false, node->plan->statement, 0, INT64_MAX};
  if (waits_for_input(*node)) {
    vertex.kind = wait;
    vertex.is_explored = false;
  } else if (is_away_call(*node)) {
    vertex.kind = need;
    vertex.is_explored = false;
  } else if (node->phase == Phase::failed || node->phase == Phase::away) {
    vertex.kind = failed;  // Had it not failed at its thief, it would be back.
  } else if (node->plan->is_loop() && static_cast<const Loop*>(node)->is_replaying) {
    vertex.kind = failed;  // Or a worker has, whose values it needs.
  } else if (node->plan->is_fragment()) {
    vertex.kind = node->phase == Phase::filing ? file : deferred_.contains(node) ? copy : credit;
    vertex.cost = worker.mailbox().debts().of(vertex.statement);
  } else if (node->plan->is_loop() && static_cast<const Loop*>(node)->is_blocked) {
    vertex.kind = window;
    vertex.is_explored = false;
    vertex.is_capped = worker.unfolder().open_regions() >= rank_.settings.options.max_open;
    vertex.cost = cost_of_window(*static_cast<const Loop*>(node));
  }
  return vertex;
}

void Waits::add_vertex(Key id, Subject& subject) {
  if (subject.vertex != SIZE_MAX) return;
  subject.vertex = vertices_.size();
  if (!vertices_.emplace_back(vertex_of(id, subject)).is_explored) unexplored_.push_back(id);
}

void Waits::begin_at(Key start) {
  if (const auto subject = subjects_.find(start); subject != subjects_.end()) add_vertex(start, subject->second);
}

Key Waits::reach(Worker& worker, const Source& source) {
  const Key id = id_of(worker, *source.node);
  Subject& subject = subjects_.try_emplace(id, Subject{{&worker, source.node}}).first->second;
  add_vertex(id, subject);
  Int& distance = vertices_[subject.vertex].distance;
  distance = std::min(distance, source.distance);
  return id;
}

void Waits::explore(Int& budget, WireWriter& requests) {
  while (!unexplored_.empty() && budget > 0) {
    const Key id = unexplored_.front();
    unexplored_.pop_front();
    const Int spent = std::ssize(edges_) + work_ / kWorkOfAnEdge;
    Subject& subject = subjects_.at(id);
    vertices_[subject.vertex].is_explored = true;
    if (subject.node == nullptr) {
      explore_instance(id, instances_[subject.lack.member], requests);
    } else if (is_away_call(*subject.node)) {
      ask_by_name(id, need_of_migrant(*subject.node), requests);
    } else if (subject.node->plan->is_loop()) {
      explore_window(id, subject);
    } else {
      blaming(rank_.program, *subject.node, [&] { explore_node(id, subject, requests); });
    }
    budget -= std::max<Int>(1, std::ssize(edges_) + work_ / kWorkOfAnEdge - spent);
  }
}

bool Waits::add_need(Key id) {
  if (!needs_.insert(id).second) return false;
  vertices_.push_back({id, Vertex::Kind::need, true});
  return true;
}

// A file that waits for its turn keeps its iteration open, but is in the way only if later iterations wait for it.
void Waits::explore_window(Key id, const Subject& subject) {
  const auto& loop = *static_cast<Loop*>(subject.node);
  const auto leaf_at = [&](Int position) {
    return loop.at(position) == nullptr ? nullptr : first_leaf(*loop.at(position)).node;
  };
  NodeState* leaf = loop.oldest < loop.cursor ? leaf_at(loop.oldest) : nullptr;
  if (leaf != nullptr && leaf->phase == Phase::filing) {
    Int newest = loop.cursor - 1;
    while (leaf_at(newest) == nullptr) --newest;
    leaf = leaf_at(newest);
  }
  if (leaf != nullptr && leaf->plan->kind != NodeKind::instance && leaf->phase != Phase::filing)
    edges_.push_back({id, reach(*subject.worker, {leaf, INT64_MAX})});
}

void Waits::explore_node(Key id, Subject& subject, WireWriter& requests) {
  Worker& worker = *subject.worker;
  Unfolder& unfolder = worker.unfolder();
  const NodeState& node = *subject.node;
  subject.lack = first_lack(unfolder, node).value();
  const AccessPlan& input = node.plan->accesses[subject.lack.access];
  const Key need = trace::mix(key_of(node), key_of(unfolder, node, input, subject.lack.member));
  edges_.push_back({id, need});
  if (!add_need(need)) return;

  IndexBuffer buffer;
  const Element element = find_element(unfolder, node, input, subject.lack.member, buffer);
  Request request{{element.scope->keys.own, element.name->id, {element.indices().begin(), element.indices().end()}}};
  if (look_up(need, request.element)) return;
  if (element.scope->team.size == 1 && !may_have_migrations_near(unfolder, *element.scope)) {
    Sources sources;
    WriterSearch(unfolder, request.element, exits_[worker.id() - rank_.endpoint().first_worker], sources)
        .search_private(*element.scope, node);
    return connect(worker, need, sources);
  }
  request.scope = path_of(*element.scope);
  request.reader = path_of(*node.region);
  if (search_workers(need, request) || unfolder.ranks == 1) return;
  requests.put(need);
  requests.put(request.element.name);
  requests.put(request.element.scope);
  for (const std::vector<Int>* words : {&request.element.indices, &request.scope, &request.reader})
    requests.put_vector(*words);
}

void Waits::explore_instance(Key id, const InstanceWait& instance, WireWriter& requests) {
  if (!instance.awaited.empty()) ask_by_name(id, need_of_instance(instance.awaited), requests);
  if (instance.awaited.empty() || instance.is_open_to_others)
    ask_by_name(id, instance.self.empty() ? id + 1 : kAnySender, requests);
}

void Waits::ask_by_name(Key from, Key need, WireWriter& requests) {
  edges_.push_back({from, need});
  if (!add_need(need)) return;
  search_by_name(need);
  requests.put(need);
  requests.put(-1);
}

void Waits::answer(WireReader& requests) {
  while (!requests.at_end()) {
    const auto need = requests.get<Key>();
    Request request{{.name = requests.get<int>()}};
    if (request.element.name >= 0) {
      request.element.scope = requests.get<Key>();
      for (std::vector<Int>* words : {&request.element.indices, &request.scope, &request.reader})
        *words = requests.get_vector<Int>();
    }
    if (!needs_.insert(need).second) continue;
    if (request.element.name < 0) {
      search_by_name(need);
    } else if (!look_up(need, request.element)) {
      search_workers(need, request);
    }
  }
}

bool Waits::search_workers(Key need, const Request& request) {
  std::vector<Sources> all(rank_.workers().size());
  for (std::size_t k = 0; k < all.size(); ++k) {
    Worker& worker = rank_.workers()[k];
    WriterSearch(worker.unfolder(), request.element, exits_[k], all[k]).search(request, migrated_regions(worker));
    if (!all[k].is_exact) continue;
    for (std::size_t earlier = 0; earlier < k; ++earlier) work_ += all[earlier].work;
    connect(rank_.workers()[k], need, all[k]);
    return true;
  }
  for (std::size_t k = 0; k < all.size(); ++k) connect(rank_.workers()[k], need, all[k]);
  return false;
}

void Waits::connect(Worker& worker, Key need, const Sources& sources) {
  work_ += sources.work;
  for (const Source& source : std::span(sources.found).last(sources.is_exact ? 1 : sources.found.size()))
    edges_.push_back({need, reach(worker, source)});
}

// The search finds the further members of a large set.
void Waits::index_writers() {
  constexpr Int kMostMembers = 64;
  has_index_ = true;
  for (Worker& worker : rank_.workers()) {
    const auto add_outputs = [&](NodeState& node, bool unopened) {
      if (unopened || !node.plan->is_fragment()) return unopened ? Visit::skip : Visit::descend;
      try {
        for (const AccessPlan& output : std::span(node.plan->outputs, node.plan->outputs_end)) {
          const Range members = members_of(worker.unfolder(), node, output.number);
          for (Int k = 0; !members.empty() && k <= std::min(members.last - members.first, kMostMembers); ++k)
            writers_[key_of(worker.unfolder(), node, output, members.first + k)] = {&worker, &node};
        }
      } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): likewise.
      }
      return Visit::skip;
    };
    walk_unfinished(*worker.unfolder().root(), add_outputs);
    for (Region* migrant : migrated_regions(worker)) walk_unfinished(*migrant, add_outputs);
  }
}

bool Waits::look_up(Key need, const Wanted& element) {
  if (!has_index_ && work_ > leaves_) index_writers();
  const auto writer = writers_.find(key_of_element(element.scope, element.name, element.indices));
  if (writer == writers_.end()) return false;
  edges_.push_back({need, reach(*writer->second.first, {writer->second.second})});
  return true;
}

void Waits::search_by_name(Key need) {
  if (const auto migrant = migrants_by_need_.find(need); migrant != migrants_by_need_.end()) {
    const auto [worker, region] = migrant->second;
    NodeState* const leaf = first_leaf(*region).node;
    edges_.push_back({need, reach(*worker, {leaf != nullptr ? leaf : region->owner})});
  }
  for (auto [entry, end] = instances_by_need_.equal_range(need); entry != end; ++entry) {
    begin_at(entry->second);
    edges_.push_back({need, entry->second});
  }
}

const Wait* Waits::find(Key vertex) const {
  const auto subject = subjects_.find(vertex);
  return subject == subjects_.end() ? nullptr : &subject->second;
}

WaitText Waits::text_of(const Wait& wait) const {
  if (wait.node == nullptr) return instances_[wait.lack.member];
  const Program& program = rank_.program;
  const std::string element =
      element_text(wait.worker->unfolder(), program, *wait.node, wait.lack.access, wait.lack.member);
  return {place_text(*wait.node, wait.lack.access), node_text(program, *wait.node) + " waits for `" + element + '`',
          call_notes(program, *wait.node)};
}

}  // namespace frag::rt
