// A hash table from data fragments to entries, which keep their addresses.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "runtime/memory/heap.hpp"
#include "runtime/regions/reader_tables.hpp"

namespace frag::rt {

/// A data fragment within a scope.
struct ElementKey {
  int name;
  std::span<const Int> indices;

  [[nodiscard]] Int hash() const {
    Int hash = name;
    for (const Int index : indices) hash = key_of_indices(hash, index);
    return hash;
  }
};

template <class Entry>
class ElementTable {
 public:
  ElementTable() = default;
  ElementTable(const ElementTable&) = delete;
  ElementTable& operator=(const ElementTable&) = delete;
  ~ElementTable() {
    for_each_node([](Node& node) {
      const std::size_t bytes = bytes_for(node.count);
      node.~Node();
      Heap::free_record(&node, bytes);
    });
  }

  /// Null if it has none.
  [[nodiscard]] Entry* find(ElementKey key) const {
    if (size_ == 0) return nullptr;
    const Int hash = key.hash();
    for (Node* node = buckets_[bucket_for(hash, std::ssize(buckets_))]; node != nullptr; node = node->next) {
      if (node->hash == hash && node->name == key.name && std::ranges::equal(node->indices(), key.indices))
        return &node->entry;
    }
    return nullptr;
  }

  /// Makes a new one if need be.
  Entry& operator[](ElementKey key) {
    if (Entry* const entry = find(key)) return *entry;
    if (size_ == std::ssize(buckets_)) grow();
    const Int hash = key.hash();
    Node*& first = buckets_[bucket_for(hash, std::ssize(buckets_))];
    const auto count = static_cast<int>(key.indices.size());
    first = new (Heap::allocate_record(bytes_for(count))) Node{first, hash, key.name, count};
    std::ranges::copy(key.indices, first->indices().begin());
    ++size_;
    return first->entry;
  }

  template <class Visitor>
  void for_each(const Visitor& visit) const {
    for_each_node([&](Node& node) { visit(node.entry); });
  }

 private:
  /// Its indices follow it.
  struct Node {
    Node* next;
    Int hash;
    int name;
    int count;
    Entry entry{};

    std::span<Int> indices() { return {reinterpret_cast<Int*>(this + 1), static_cast<std::size_t>(count)}; }
  };

  static std::size_t bytes_for(int count) { return sizeof(Node) + count * sizeof(Int); }

  /// `visit` may free the node, or link it elsewhere.
  template <class Visitor>
  void for_each_node(const Visitor& visit) const {
    for (Node* next : buckets_) {
      while (next != nullptr) visit(*std::exchange(next, next->next));
    }
  }

  void grow() {
    constexpr std::size_t kLeast = 16;
    std::vector<Node*> larger(std::max(kLeast, 4 * buckets_.size()));
    for_each_node(
        [&](Node& node) { node.next = std::exchange(larger[bucket_for(node.hash, std::ssize(larger))], &node); });
    buckets_ = std::move(larger);
  }

  std::vector<Node*> buckets_;
  Int size_ = 0;
};

}  // namespace frag::rt
