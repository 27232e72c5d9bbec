// A type of the user's that counts what happens to it. Each process ends with a line of its counts.
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>

#include <frag/fragment.hpp>

namespace {

struct Counts {
  std::atomic<long> made, destroyed, copied, saved, loaded, most_alive;

  ~Counts() {
    std::fprintf(stderr, "counts %ld %ld %ld %ld %ld %ld\n", made.load(), destroyed.load(), copied.load(), saved.load(),
                 loaded.load(), most_alive.load());
  }
} counts;

struct Counted {
  Counted() {
    const long made = ++counts.made;
    counts.most_alive = std::max(counts.most_alive.load(), made - counts.destroyed);
  }
  Counted(const Counted& /*other*/) : Counted() { ++counts.copied; }
  Counted& operator=(const Counted&) = default;
  ~Counted() { ++counts.destroyed; }
};

}  // namespace

struct List : Counted {
  std::string fault;
  long next = 1;
  std::vector<long> numbers;

  void serialize(frag::Archive& archive) {
    ++(archive.is_loading() ? counts.loaded : counts.saved);
    archive(fault, next);
    if (fault == (archive.is_loading() ? "load" : "save")) throw std::runtime_error("the hook gives up");
    if (fault == "forget") return;
    if (fault != "overrun" || archive.is_loading()) archive(numbers);
  }
  [[nodiscard]] std::size_t owned_bytes() const { return frag::owned_bytes(fault, numbers); }

  void grow(long count) {
    for (; count > 0; --count) numbers.push_back(next++);
  }
  void add(const List& other) { numbers.insert(numbers.end(), other.numbers.begin(), other.numbers.end()); }
};

void piece(long first, long count, const char* fault, frag::Out<List> out) {
  List& list = out.emplace();
  list.fault = fault;
  list.next = first;
  list.grow(count);
}
FRAG_REGISTER(piece);

void append(int pause, frag::InOut<List> list) {
  if (pause > 0) usleep(pause);
  list->grow(1);
}
FRAG_REGISTER(append);

void concatenate(frag::InOut<List> left, frag::In<List> right) { left->add(*right); }
FRAG_REGISTER(concatenate);

void longer(frag::In<List> a, frag::In<List> b, frag::Out<List> winner) {
  winner.share(b->numbers.size() > a->numbers.size() ? b : a);
}
FRAG_REGISTER(longer);

void cut(frag::In<List> list, frag::OutSet<List> pieces) {
  const std::size_t length = list->numbers.size() / pieces.size();
  for (std::size_t k = 0; k < pieces.size(); ++k)
    pieces[k].emplace().numbers.assign(list->numbers.data() + k * length, list->numbers.data() + (k + 1) * length);
}
FRAG_REGISTER(cut);

void paste(frag::InSet<List> pieces, frag::Out<List> out) {
  List& list = out.emplace();
  for (const frag::In<List>& each : pieces) list.add(*each);
}
FRAG_REGISTER(paste);

void weigh(int pause, frag::In<List> list, frag::Out<long> total) {
  if (pause > 0) usleep(pause);
  if (list->fault == "change") ++const_cast<List&>(*list).next;
  long sum = 0;
  long place = 0;
  for (const long number : list->numbers) sum += ++place * number;
  total = sum;
}
FRAG_REGISTER(weigh);

void weigh_text(frag::In<std::vector<char>> text, frag::Out<std::size_t> total) { total = text->size(); }
FRAG_REGISTER(weigh_text);

void offer(long count, frag::Accumulator<List> longest, const frag::Monotonic<List>& best) {
  List list = best.get();
  list.grow(count - static_cast<long>(list.numbers.size()));
  longest.add(list);
  best.improve(list);
}
FRAG_REGISTER(offer);

void extend(frag::State<List> list) { list->grow(1); }
FRAG_REGISTER(extend);
