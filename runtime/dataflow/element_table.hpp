// A hash table from data fragments to entries, which keep their addresses.
//
// Elements whose last indices are close most often come together. So they share a page, which is one allocation and one
// miss of the cache.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <vector>

#include "runtime/memory/heap.hpp"
#include "runtime/regions/reader_tables.hpp"

namespace frag::rt {

/// A data fragment within a scope.
struct ElementKey {
  static constexpr Int kInAPage = 8;

  int name;
  std::span<const Int> indices;

  [[nodiscard]] Int place_in_page() const { return indices.empty() ? 0 : indices.back() & (kInAPage - 1); }
  /// The index of the page's first element.
  [[nodiscard]] Int page_index(std::size_t k) const {
    return indices[k] - (k + 1 == indices.size() ? place_in_page() : 0);
  }
  [[nodiscard]] Int hash() const {
    Int hash = name;
    for (std::size_t k = 0; k < indices.size(); ++k)
      hash = key_of_indices(hash, k + 1 == indices.size() ? page_index(k) / kInAPage : indices[k]);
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
    while (Page* const page = newest_) {
      newest_ = page->older;
      const std::size_t bytes = bytes_for(page->count);
      page->~Page();
      Heap::free_record(page, bytes);
    }
  }

  /// Null if it has none.
  [[nodiscard]] Entry* find(ElementKey key) {
    Page* const page = find_page(key);
    return page != nullptr && page->entries[key.place_in_page()] ? &*page->entries[key.place_in_page()] : nullptr;
  }

  /// Makes a new one if need be.
  Entry& operator[](ElementKey key) {
    Page* const page = find_page(key);
    std::optional<Entry>& entry = (page != nullptr ? *page : add_page(key)).entries[key.place_in_page()];
    return entry ? *entry : entry.emplace();
  }

  template <class Visitor>
  void for_each(const Visitor& visit) const {
    for (const Page* page = newest_; page != nullptr; page = page->older) {
      for (const std::optional<Entry>& entry : page->entries) {
        if (entry) visit(*entry);
      }
    }
  }

 private:
  /// Its indices follow it.
  struct Page {
    Page* older;
    Page* next_in_bucket;
    Int hash;
    int name;
    int count;
    std::array<std::optional<Entry>, ElementKey::kInAPage> entries;

    Int* indices() { return reinterpret_cast<Int*>(this + 1); }
    bool holds(ElementKey key) {
      bool is_equal = name == key.name && count == std::ssize(key.indices);
      for (int k = 0; k < count && is_equal; ++k) is_equal = indices()[k] == key.page_index(k);
      return is_equal;
    }
  };

  static std::size_t bytes_for(int count) { return sizeof(Page) + count * sizeof(Int); }

  Page*& bucket_of(Int hash) { return buckets_[bucket_for(hash, std::ssize(buckets_))]; }

  Page* find_page(ElementKey key) {
    if (newest_ == nullptr) return nullptr;
    const Int hash = key.hash();
    Page* page = bucket_of(hash);
    while (page != nullptr && (page->hash != hash || !page->holds(key))) page = page->next_in_bucket;
    return page;
  }

  Page& add_page(ElementKey key) {
    if (2 * pages_++ >= std::ssize(buckets_)) {
      constexpr std::size_t kLeast = 8;
      buckets_.assign(std::max(kLeast, 4 * buckets_.size()), nullptr);
      for (Page* page = newest_; page != nullptr; page = page->older)
        page->next_in_bucket = std::exchange(bucket_of(page->hash), page);
    }
    const auto count = static_cast<int>(key.indices.size());
    const Int hash = key.hash();
    newest_ = new (Heap::allocate_record(bytes_for(count))) Page{newest_, bucket_of(hash), hash, key.name, count};
    for (int k = 0; k < count; ++k) newest_->indices()[k] = key.page_index(k);
    return *(bucket_of(hash) = newest_);
  }

  std::vector<Page*> buckets_;
  Page* newest_ = nullptr;
  Int pages_ = 0;
};

}  // namespace frag::rt
