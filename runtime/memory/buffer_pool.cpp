#include "runtime/memory/buffer_pool.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <deque>
#include <map>
#include <mutex>
#include <new>
#include <utility>

#include "runtime/memory/pages.hpp"
#include "runtime/memory/size_classes.hpp"
#include "runtime/memory/spin_lock.hpp"

namespace frag::rt {
namespace {

constexpr std::int64_t kIdleAllowance = std::int64_t{8} << 20;

/// What a client keeps to itself: about what a core's own caches hold.
constexpr std::size_t kMostKeptBuffers = 8;
constexpr std::size_t kMostKeptBytes = std::size_t{2} << 20;

/// How many of a list's buffers are looked at. A size class is narrow, so nearly all of them fit.
constexpr std::ptrdiff_t kSearchDepth = 16;

struct IdleBuffer {
  Buffer* buffer;
  std::size_t capacity;  ///< A copy, so that a search touches no buffer.
  const BufferPool::Client* giver;
  std::uint64_t since;  ///< Counted in the pool's misses.
};

struct Request {
  // A new buffer's capacity is up to a page more than was asked, and it must fit the same request again.
  explicit Request(std::size_t bytes) : least(bytes), most(bytes + std::max(bytes / 8, page_bytes())) {}
  [[nodiscard]] bool fits(std::size_t capacity) const { return capacity >= least && capacity <= most; }

  std::size_t least;
  std::size_t most;
};

/// Returns how far the count then is below its peak.
std::int64_t add_with_peak(std::atomic<std::int64_t>& count, std::atomic<std::int64_t>& peak, std::int64_t change) {
  const std::int64_t now = count.fetch_add(change, std::memory_order_relaxed) + change;
  std::int64_t most = peak.load(std::memory_order_relaxed);
  while (most < now && !peak.compare_exchange_weak(most, now, std::memory_order_relaxed)) {
  }
  return std::max<std::int64_t>(most - now, 0);
}

}  // namespace

struct alignas(128) BufferPool::List {
  /// One that the taker freed itself comes first, since it may still be in a cache near its core.
  Buffer* take(const Request& request, const Client* taker) {
    const std::scoped_lock guard(lock);
    const auto last = idle.begin() + std::min(kSearchDepth, std::ssize(idle));
    const auto first =
        std::find_if(idle.begin(), last, [&](const auto& entry) { return request.fits(entry.capacity); });
    if (first == last) return nullptr;
    const auto own = std::find_if(
        first, last, [&](const auto& entry) { return entry.giver == taker && request.fits(entry.capacity); });
    return remove(own != last ? own : first);
  }

  Buffer* remove(const std::deque<IdleBuffer>::iterator& entry) {
    Buffer* const buffer = entry->buffer;
    bytes.store(bytes.load(std::memory_order_relaxed) - entry->capacity, std::memory_order_relaxed);
    idle.erase(entry);
    return buffer;
  }

  /// Spins, because it is held for nanoseconds and a sleeping worker takes tens of microseconds to wake.
  SpinLock lock{true};
  std::deque<IdleBuffer> idle;         ///< Under `lock`; the most recently freed first.
  std::atomic<std::size_t> bytes = 0;  ///< Of those. Written under `lock`; without it, a hint.
};

struct BufferPool::State {
  [[nodiscard]] std::size_t idle_bytes() const {
    std::size_t sum = 0;
    for (const auto& [key, list] : lists) sum += list.bytes.load(std::memory_order_relaxed);
    return sum;
  }

  /// The buffer that has been idle for longest, if the idle ones have more than `allowed_bytes`.
  Buffer* remove_surplus(std::int64_t allowed_bytes) {
    const std::scoped_lock guard(mutex);
    if (static_cast<std::int64_t>(idle_bytes()) <= allowed_bytes) return nullptr;
    List* oldest = nullptr;
    std::unique_lock<SpinLock> oldests_lock;
    for (auto& [key, list] : lists) {
      std::unique_lock lock(list.lock);
      if (list.idle.empty() || (oldest != nullptr && oldest->idle.back().since <= list.idle.back().since)) continue;
      oldest = &list;
      oldests_lock = std::move(lock);
    }
    return oldest != nullptr ? oldest->remove(oldest->idle.end() - 1) : nullptr;
  }

  void shrink_to(std::int64_t allowed_bytes) {
    while (Buffer* const surplus = remove_surplus(allowed_bytes)) unmap_buffer(surplus);
  }

  Repay repay;

  // Relaxed throughout: these are statistics, and publish nothing.
  std::atomic<std::uint64_t> misses = 0;
  std::atomic<int> clients = 0;
  alignas(128) std::atomic<std::int64_t> live_bytes = 0;
  std::atomic<std::int64_t> peak_bytes = 0;
  std::atomic<std::int64_t> record_bytes = 0;
  std::atomic<std::int64_t> peak_record_bytes = 0;

  /// Taken only to meet a list for the first time, or to go to the system for memory. It comes before any list's lock.
  alignas(128) std::mutex mutex;
  std::map<std::pair<int, std::size_t>, List> lists;  ///< Under `mutex`. By NUMA node and size class; none is removed.
};

BufferPool::BufferPool(Repay repay) : state_(std::make_unique<State>()) { state_->repay = std::move(repay); }

BufferPool::~BufferPool() { state_->shrink_to(0); }

std::int64_t BufferPool::live_bytes() const {
  return std::max<std::int64_t>(0, state_->live_bytes.load(std::memory_order_relaxed));
}

std::uint64_t BufferPool::peak_live_bytes() const { return state_->peak_bytes.load(std::memory_order_relaxed); }

std::uint64_t BufferPool::peak_record_bytes() const {
  return state_->peak_record_bytes.load(std::memory_order_relaxed);
}

std::size_t BufferPool::idle_bytes() const {
  const std::scoped_lock guard(state_->mutex);
  return state_->idle_bytes();
}

BufferPool::Client::Client(BufferPool& pool, int numa_node) : pool_(*pool.state_), numa_node_(numa_node) {
  kept_.reserve(kMostKeptBuffers + 1);  // So that `give` need not allocate.
  pool_.clients.fetch_add(1, std::memory_order_relaxed);
}

BufferPool::Client::~Client() {
  for (Buffer* const buffer : kept_) share(buffer);
  publish_live();
  pool_.clients.fetch_sub(1, std::memory_order_relaxed);
}

BufferPool::List& BufferPool::Client::list_for(int numa_node, std::size_t size_class) {
  if (std::ssize(lists_) <= numa_node) lists_.resize(numa_node + 1);
  std::vector<List*>& known = lists_[numa_node];
  if (known.size() <= size_class) known.resize(size_class + 1);
  if (known[size_class] == nullptr) {
    const std::scoped_lock guard(pool_.mutex);
    known[size_class] = &pool_.lists[{numa_node, size_class}];
  }
  return *known[size_class];
}

Buffer* BufferPool::Client::take(std::size_t bytes) {
  const Request request(bytes);
  for (std::size_t index = kept_.size(); index-- > 0;) {
    if (request.fits(kept_[index]->capacity)) return stop_keeping(index);
  }
  for (std::size_t size = size_class(request.least); size <= size_class(request.most); ++size) {
    List& list = list_for(numa_node_, size);
    if (list.bytes.load(std::memory_order_relaxed) == 0) continue;
    ++shared_accesses_;
    if (Buffer* const buffer = list.take(request, this)) return buffer;
  }
  ++shared_accesses_;
  pool_.misses.fetch_add(1, std::memory_order_relaxed);
  const std::int64_t live =
      pool_.live_bytes.load(std::memory_order_relaxed) + unreported_ + static_cast<std::int64_t>(bytes);
  const std::int64_t peak = std::max(live, pool_.peak_bytes.load(std::memory_order_relaxed));
  pool_.shrink_to(peak + peak / 4 + kIdleAllowance - live);
  return nullptr;
}

void BufferPool::Client::give(Buffer* buffer) noexcept {
  if (buffer->numa_node != numa_node_ || buffer->capacity > kMostKeptBytes) return share(buffer);
  kept_.push_back(buffer);
  kept_bytes_ += buffer->capacity;
  while (kept_.size() > kMostKeptBuffers || kept_bytes_ > kMostKeptBytes) share(stop_keeping(0));
}

Buffer* BufferPool::Client::stop_keeping(std::size_t index) {
  Buffer* const buffer = kept_[index];
  kept_.erase(kept_.begin() + static_cast<std::ptrdiff_t>(index));
  kept_bytes_ -= buffer->capacity;
  return buffer;
}

void BufferPool::Client::share(Buffer* buffer) noexcept {
  try {
    const IdleBuffer entry{buffer, buffer->capacity, this, pool_.misses.load(std::memory_order_relaxed)};
    List& list = list_for(buffer->numa_node, size_class(entry.capacity));
    ++shared_accesses_;
    const std::scoped_lock guard(list.lock);
    list.idle.push_front(entry);
    list.bytes.store(list.bytes.load(std::memory_order_relaxed) + entry.capacity, std::memory_order_relaxed);
  } catch (const std::bad_alloc&) {
    unmap_buffer(buffer);
  }
}

void BufferPool::Client::release_idle() {
  while (!kept_.empty()) unmap_buffer(stop_keeping(0));
  pool_.shrink_to(0);
}

void BufferPool::Client::repay(const Buffer& buffer) const {
  if (pool_.repay) pool_.repay(buffer);
}

/// The more clients would contend for the count, the longer the buffers that they keep may stay in it.
void BufferPool::Client::report_live() noexcept {
  const std::int64_t for_kept = std::min(static_cast<std::int64_t>(kept_bytes_),
                                         (pool_.clients.load(std::memory_order_relaxed) - 1) * kReportStep);
  if (unreported_ < 0 && unreported_ >= -(kReportStep + for_kept)) return;
  publish_live();
}

void BufferPool::Client::publish_live() noexcept {
  ++shared_accesses_;
  const std::int64_t below_peak = add_with_peak(pool_.live_bytes, pool_.peak_bytes, std::exchange(unreported_, 0));
  headroom_ = std::min(below_peak, kReportStep);
}

void BufferPool::Client::count_records(std::int64_t change) noexcept {
  unreported_records_ += change;
  if (std::abs(unreported_records_) > kReportStep)
    add_with_peak(pool_.record_bytes, pool_.peak_record_bytes, std::exchange(unreported_records_, 0));
}

}  // namespace frag::rt
