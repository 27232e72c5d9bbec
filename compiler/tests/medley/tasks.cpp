// Scenarios for instances in C++. Each checks what it receives, and those of failures are marked where they fail.
#include <algorithm>
#include <chrono>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "bossMDL.hh"
#include "cellMDL.hh"
#include "nodeMDL.hh"

namespace {

void expect(bool holds, int line = __builtin_LINE()) {
  if (!holds) throw std::runtime_error("the expectation in line " + std::to_string(line) + " fails");
}

int west_of(const node* Vdata) { return (MDL_Rank(Vdata) + MDL_Size(Vdata) - 1) % MDL_Size(Vdata); }

void contents(node* Vdata) {
  const int rank = MDL_Rank(Vdata);
  const int west = west_of(Vdata);
  const auto element = [](int owner, int i, int j) { return static_cast<float>(1000 * owner + 10 * i + j); };
  Vdata->weight = static_cast<float>(rank);
  Vdata->port = static_cast<short>(-rank);
  Vdata->samples[1] = {'s', {0.5, static_cast<double>(rank)}};
  for (int i = 0; i < node::SIDE; ++i) {
    for (int j = 0; j < 2 * node::SIDE; ++j) Vdata->wide[i][j] = element(rank, i, j);
  }
  MDL_SendTo_node_slope(Vdata);
  MDL_SendTo_node_rows(Vdata);
  MDL_SendTo_node_mixed(Vdata);
  Vdata->weight = -1;  // An ASYNC send has taken its values.
  expect(MDL_RecvFrom_node_mixed(Vdata) == west);
  expect(Vdata->weight == static_cast<float>(west) && Vdata->port == -west && Vdata->samples[1].at[1] == west);
  MDL_RecvFrom_node_columns(Vdata);
  MDL_RecvFrom_node_line(Vdata);
  for (int i = 0; i < node::SIDE; ++i) {
    expect(Vdata->wide[i][0] == element(west, i, 2 * i + 1) && Vdata->wide[i][1] == element(rank, i, 1));
    for (int j = 0; j < 2 * node::SIDE; ++j) expect(Vdata->tall[j][i] == element(west, i, j));
  }
  expect(&Vdata->cube[2][1][1] == Vdata->cube.data() + (2 * Vdata->nodes + 1) * 3 + 1);
}

void synchronous(node* Vdata) {
  const long length = Vdata->L;
  const auto fill = [&] { std::iota(Vdata->big, Vdata->big + length, MDL_Rank(Vdata)); };
  fill();
  const MDL_Request request = MDL_IRecvFrom_node_strided(Vdata);
  MDL_SendTo_node_lent(Vdata);
  std::fill_n(Vdata->big, length, -1);  // The send is over, so this must not show.
  expect(MDL_Wait(Vdata, request) == west_of(Vdata));
  for (long k = 0; k < length; ++k)
    expect(Vdata->other[2 * k] == static_cast<double>(west_of(Vdata) + k) && Vdata->other[2 * k + 1] == 0);

  fill();
  MDL_SendRecv_lent_in_place(Vdata);
  for (long k = 0; k < length; ++k) expect(Vdata->big[k] == static_cast<double>(west_of(Vdata) + k));

  Vdata->token = 77;
  if (MDL_Rank(Vdata) == 2) {
    MDL_SendTo_node_loud(Vdata);
  } else {
    expect(MDL_RecvFrom_node_heard(Vdata) == 2 && Vdata->got == 77);
  }
}

/// The block must come without a wait.
void overlap(node* Vdata) {
  const int rank = MDL_Rank(Vdata);
  std::fill_n(Vdata->big, Vdata->L, rank + 1);
  if (rank == 0) MDL_SendTo_node_lent(Vdata);
  if (rank != 1) return;
  MDL_IRecvFrom_node_in_place(Vdata);
  while (std::count(Vdata->big, Vdata->big + Vdata->L, 1) != Vdata->L) MDL_Progress(Vdata);
  MDL_Waitall(Vdata);
}

/// Messages of all sizes from one source keep their order, and a pointer counts as it was at the call.
void order(node* Vdata) {
  constexpr long kRounds = 200;
  const auto length = [](long round) { return round * 37 % 300; };
  std::vector<std::vector<long>> lists(kRounds);
  for (long round = 0; round < kRounds; ++round) {
    std::vector<long> list(length(round) + 1, round);
    Vdata->list = list.data();
    MDL_SendTo_node_part(Vdata, {1, length(round)}, Neighbor_East);
    lists[round].resize(length(round));
    Vdata->list = lists[round].data();
    MDL_IRecvFrom_node_part(Vdata, {0, length(round) - 1}, Neighbor_West);
  }
  MDL_Waitall(Vdata);
  for (long round = 0; round < kRounds; ++round) expect(lists[round] == std::vector<long>(length(round), round));
}

void barriers(node* Vdata) {
  const int rank = MDL_Rank(Vdata);
  MDL_BARRIER(Vdata);
  MDL_SBARRIER(Vdata, {1, 4, 5});
  if (rank % 2 == 0) MDL_SBarrier_few(Vdata, std::vector{4, 0, 2});
  MDL_Barrier_all(Vdata);
  Vdata->token = rank + 10;
  if (rank == 0) MDL_SendTo_node_pick(Vdata);
  if (rank == 1 || rank == 3) expect(MDL_RecvFrom_node_picked(Vdata) == 0 && Vdata->got == 10);
}

void farm(node* Vdata) {
  for (MDL_RecvFrom_boss_work(Vdata); Vdata->job > 0; MDL_RecvFrom_boss_work(Vdata)) {
    Vdata->answer = Vdata->job * Vdata->job;
    MDL_SendTo_boss_result(Vdata);
  }
  Vdata->token = 5 - MDL_Rank(Vdata);
  MDL_Allreduce_lowest(Vdata);
  expect(Vdata->least == 6 - MDL_Size(Vdata));
  MDL_Gather_roll(Vdata);
}

/// Each instance stays on its thread, also inside a `catch`.
void crowd(node* Vdata) {
  const std::thread::id thread = std::this_thread::get_id();
  Vdata->token = MDL_Rank(Vdata);
  try {
    throw MDL_Rank(Vdata);
  } catch (int) {
    for (int round = 0; round < 10; ++round) {
      MDL_SendRecv_handshake_shaken(Vdata);
      Vdata->token = Vdata->got;
    }
    try {
      throw;
    } catch (int rank) {
      expect(rank == MDL_Rank(Vdata));
    }
  }
  const int size = MDL_Size(Vdata);
  expect(Vdata->token == (MDL_Rank(Vdata) + 10 * size - 10) % size);
  MDL_Allreduce_total(Vdata);
  expect(Vdata->got == size * (size - 1) / 2 && thread == std::this_thread::get_id());
}

/// Instance 0 takes `L` rounds of messages in other orders than they come in.
void backlog(node* Vdata) {
  const int size = MDL_Size(Vdata);
  const long rounds = Vdata->L;
  if (MDL_Rank(Vdata) != 0) {
    for (long round = 0; round < 2 * rounds; ++round) {
      long item = round * size + MDL_Rank(Vdata);
      if (round == rounds) MDL_BARRIER(Vdata);
      Vdata->list = &item;
      MDL_SendTo_node_part(Vdata, 0, 0);
    }
    return MDL_BARRIER(Vdata);
  }
  MDL_BARRIER(Vdata);
  std::vector<long> items(2 * rounds * size);
  std::vector<MDL_Request> begun;
  for (int source = size - 1; source > 0; --source) {
    for (long round = 0; round < 2 * rounds; ++round) {
      Vdata->list = &items[round * size + source];
      if (round < rounds) {
        MDL_RecvFrom_node_part(Vdata, 0, source);
      } else {
        begun.push_back(MDL_IRecvFrom_node_part(Vdata, 0, source));
      }
    }
  }
  for (; !begun.empty(); begun.pop_back()) MDL_Wait(Vdata, begun.back());
  MDL_BARRIER(Vdata);
  for (long k = 0; k < std::ssize(items); ++k) expect(items[k] == (k % size == 0 ? 0 : k));
}

/// The nodes run ahead of the boss, which gathers.
void gathers(node* Vdata) {
  for (Vdata->token = 0; Vdata->token < Vdata->L; ++Vdata->token) MDL_Gather_roll(Vdata);
}

/// Of two receives that fit a message, the earlier gets it; and of two messages, a receive gets the earlier.
void wildcards(node* Vdata) {
  const int rank = MDL_Rank(Vdata);
  std::vector<long> items(3);
  for (int k = 0; rank == 0 && k < 3; ++k) {
    Vdata->list = &items[k];
    MDL_IRecvFrom_node_part(Vdata, 0, k == 1 ? 1 : MDL_ANY_SOURCE);
  }
  MDL_BARRIER(Vdata);
  for (long item = 1; rank == 1 && item <= 3; ++item) {
    Vdata->list = &item;
    MDL_SendTo_node_part(Vdata, 0, 0);
  }
  MDL_Waitall(Vdata);
  expect(rank != 0 || items == std::vector<long>{1, 2, 3});

  for (Vdata->token = 0; Vdata->token < 2 && (rank == 1 || rank == 2); ++Vdata->token) MDL_SendTo_node_tell(Vdata, 0);
  for (int k = 0; rank == 0 && k < 2; ++k) expect(MDL_RecvFrom_node_either(Vdata) == 2 && Vdata->got == k);
  for (int k = 0; rank == 0 && k < 2; ++k) expect(MDL_RecvFrom_node_told(Vdata) == 1 && Vdata->got == k);
}

/// The same calls in each of `L` rounds, with other values. Only the first works out where those lie.
void repeats(node* Vdata) {
  const int rank = MDL_Rank(Vdata);
  const int size = MDL_Size(Vdata);
  const int west = west_of(Vdata);
  for (int round = 0; round < Vdata->L; ++round) {
    Vdata->token = round * (rank + 1);
    Vdata->many_bits = round + rank;
    const MDL_Request broad = MDL_IAllreduce_broad(Vdata);
    MDL_Allreduce_total(Vdata);
    expect(Vdata->got == round * size * (size + 1) / 2 && Vdata->token == round * (rank + 1));
    MDL_Wait(Vdata, broad);
    expect(static_cast<int>(Vdata->many_bits) == round * size + size * (size - 1) / 2);

    MDL_SendTo_node_ring(Vdata);
    MDL_Bcast_news(Vdata);
    MDL_RecvFrom_node_ringed(Vdata);
    expect(Vdata->token == 2 * round && Vdata->got == round * (west + 1));

    Vdata->port = static_cast<short>(round + rank);
    Vdata->samples[1].at[1] = round - rank;
    MDL_SendTo_node_mixed(Vdata);
    MDL_RecvFrom_node_mixed(Vdata);
    expect(Vdata->port == round + west && Vdata->samples[1].at[1] == round - west);

    // A range, and so the place, changes from round to round.
    const int first = 2 + round % 5;
    std::iota(Vdata->row, Vdata->row + 8, round + rank);
    MDL_SendTo_node_four(Vdata);
    MDL_RecvFrom_node_halves(Vdata, {first, first + 1});
    for (int k = 0; k < 8; ++k) {
      const bool is_second_half = k == first || k == first + 1;
      expect(Vdata->row[k] == round + (k < 2 ? west + k : is_second_half ? west + 2 + k - first : rank + k));
    }
  }
}

/// Waits for many requests in an order that leaves gaps among them.
void gaps(node* Vdata) {
  std::vector<long> items(100);
  std::vector<MDL_Request> requests;
  for (long& item : items) {
    Vdata->list = &item;
    requests.push_back(MDL_IRecvFrom_node_part(Vdata, 0, west_of(Vdata)));
  }
  for (long item = 0; item < 100; ++item) {
    Vdata->list = &item;
    MDL_SendTo_node_part(Vdata, 0, (MDL_Rank(Vdata) + 1) % MDL_Size(Vdata));
  }
  for (int turn = 0; turn < 90; ++turn) {
    const int k = turn * 37 % 100;
    expect(MDL_Wait(Vdata, requests[k]) == west_of(Vdata) && items[k] == k);
  }
  MDL_Waitall(Vdata);
  for (int k = 0; k < 100; ++k) expect(items[k] == k);
}

/// In each of `L` rounds, all tell all, and none takes its own copy.
void tell_others(node* Vdata) {
  for (Vdata->token = 0; Vdata->token < Vdata->L; ++Vdata->token) {
    MDL_SendTo_node_tell(Vdata);
    for (int source = 0; source < MDL_Size(Vdata); ++source) {
      if (source != MDL_Rank(Vdata))
        expect(MDL_RecvFrom_node_told(Vdata, source) == source && Vdata->got == Vdata->token);
    }
  }
}

void own_copies_late(node* Vdata) {
  tell_others(Vdata);
  for (int round = 0; round < Vdata->L; ++round) {
    MDL_RecvFrom_node_told(Vdata, MDL_Rank(Vdata));  // own_copies_late
    expect(Vdata->got == round);
  }
}

void burst(node* Vdata) {
  for (Vdata->token = 0; Vdata->token < Vdata->L; ++Vdata->token) MDL_SendTo_node_tell(Vdata);
  for (int source = 0; source < MDL_Size(Vdata); ++source) {
    for (int round = 0; round < Vdata->L; ++round)
      expect(MDL_RecvFrom_node_told(Vdata, source) == source && Vdata->got == round);
  }
}

void flood(node* Vdata) {
  constexpr int kRounds = 20000;
  for (int round = 0; round < kRounds && MDL_Rank(Vdata) == MDL_Size(Vdata) - 1; ++round) MDL_SendTo_node_flood(Vdata);
  for (int round = 0; round < kRounds && MDL_Rank(Vdata) == 0; ++round) MDL_RecvFrom_node_flood(Vdata);
}

/// The first instance is far faster than the last, and the one between them takes as much as it sends.
void relay(node* Vdata) {
  constexpr int kRounds = 10000;
  const int rank = MDL_Rank(Vdata);
  for (int round = 0; round < kRounds; ++round) {
    if (rank > 0) MDL_RecvFrom_node_onward(Vdata, rank - 1);
    if (rank + 1 < MDL_Size(Vdata)) MDL_SendTo_node_onward(Vdata, rank + 1);
    if (rank + 1 == MDL_Size(Vdata)) std::this_thread::sleep_for(std::chrono::microseconds(20));
  }
}

/// Each in turn polls for what its neighbour, perhaps on the same thread, has yet to send.
void polling(node* Vdata) {
  for (int poller = 0; poller < MDL_Size(Vdata); ++poller) {
    Vdata->token = poller + 1;
    if (MDL_Rank(Vdata) == poller) {
      MDL_IRecvFrom_node_ringed(Vdata);
      while (Vdata->got != poller + 1) MDL_Progress(Vdata);
      MDL_Waitall(Vdata);
    } else if (Neighbor_East == poller) {
      MDL_Progress(Vdata);
      MDL_SendTo_node_ring(Vdata);
    }
    MDL_BARRIER(Vdata);
  }
}

/// The arrays go back to the system when the exception leaves, while their transfer is under way.
void throw_in_flight(node* Vdata) {
  constexpr long kLength = 8 << 20;
  std::vector<long> list(kLength);
  Vdata->list = list.data();
  if (MDL_Rank(Vdata) == 0) MDL_ISendTo_node_heap(Vdata, {0, kLength - 1}, 5);
  if (MDL_Rank(Vdata) == 5) MDL_IRecvFrom_node_heap(Vdata, {0, kLength - 1}, 0);
  MDL_BARRIER(Vdata);
  expect(false);
}

/// Each of these comes as near to a fault as it may.
void near_misses(node* Vdata) {
  const int rank = MDL_Rank(Vdata);
  if (rank == 0) MDL_SendTo_node_flood(Vdata);  // Its own copy is the only one.

  // Columns interleave, and the row passes between them.
  Vdata->wide[4][1] = static_cast<float>(rank);
  for (int copy = 0; copy < 2; ++copy) MDL_SendTo_node_column(Vdata);
  MDL_SendTo_node_corner(Vdata);
  MDL_IRecvFrom_node_down(Vdata, 1);
  MDL_IRecvFrom_node_down(Vdata, node::SIDE + 2);
  MDL_IRecvFrom_node_across(Vdata, 3);
  MDL_Waitall(Vdata);
  expect(Vdata->wide[4][node::SIDE + 2] == static_cast<float>(west_of(Vdata)));

  // The memory of a shorter array comes back as part of a longer one.
  for (long length = 1; length < 300; length += 7) {
    std::vector<long> list(length + 2, rank);
    Vdata->list = list.data() + 2;
    MDL_SendTo_node_part(Vdata, {0, length - 1}, Neighbor_East);
    MDL_RecvFrom_node_any_length(Vdata, Neighbor_West);
    expect(list[1] == rank && list.back() == west_of(Vdata));
  }

  Vdata->few_bits = static_cast<short>(rank == 0 ? -128 : rank == 1 ? 256 : 1);
  Vdata->many_bits = rank == 0 ? ULONG_MAX - (MDL_Size(Vdata) - 1) : 1;
  MDL_Allreduce_narrow(Vdata);
  MDL_Allreduce_broad(Vdata);
  expect(Vdata->few_bits == SHRT_MIN && Vdata->many_bits == ULONG_MAX);
}

/// Instance 0 sends four elements to instance 5, whose pointer has room for three.
void overrun(node* Vdata, const std::string& where) {
  std::vector<long> in_vector(1003);
  const std::unique_ptr<void, void (*)(void*)> from_c(std::calloc(3, sizeof(long)), std::free);
  Vdata->list = Vdata->row;
  if (MDL_Rank(Vdata) == 0) MDL_SendTo_node_part(Vdata, {0, 3}, 5);
  if (MDL_Rank(Vdata) != 5) return;
  if (where == "stack") {
    long on_stack[3];
    Vdata->list = on_stack;
    MDL_RecvFrom_node_part(Vdata, {0, 3});  // overrun_stack
  }
  Vdata->list = where == "vector"   ? &in_vector[1000]
                : where == "calloc" ? static_cast<long*>(from_c.get())
                                    : &Vdata->row[5];
  MDL_RecvFrom_node_any_length(Vdata);  // overrun
}

void clash(node* Vdata, const std::string& how) {
  const int rank = MDL_Rank(Vdata);
  if (how == "crossing" && rank == 1) {
    MDL_IRecvFrom_node_down(Vdata, 4);
    MDL_IRecvFrom_node_across(Vdata, 2);  // crossing
  } else if (how == "aliased" && rank == 1) {
    Vdata->list = &Vdata->row[1];
    MDL_IRecvFrom_node_halves(Vdata, {4, 5});
    MDL_RecvFrom_node_part(Vdata, {0, 1});  // aliased
  } else if (how == "with_collective" && rank == 1) {
    MDL_IRecvFrom_node_ringed(Vdata);
    MDL_Allreduce_total(Vdata);  // with_collective
  } else if (how == "while_lent" && rank == 1) {
    MDL_ISendTo_node_lent(Vdata);
    MDL_RecvFrom_node_in_place(Vdata);  // while_lent
  } else if (how == "sent_early" && rank == 1) {
    MDL_IRecvFrom_node_onward(Vdata);
    MDL_SendTo_node_flood(Vdata);  // sent_early
  } else if (how == "pieces" || how == "tangled") {
    if (rank == 0) MDL_SendTo_node_four(Vdata);
    if (rank == 1 && how == "pieces") MDL_RecvFrom_node_halves(Vdata, {1, 2});  // pieces
    if (rank == 1 && how == "tangled") MDL_RecvFrom_node_tangled(Vdata);        // tangled
  } else if (how == "segments") {
    std::fill_n(Vdata->sizes, MDL_Size(Vdata), 1);
    std::iota(Vdata->places + 1, Vdata->places + MDL_Size(Vdata), 0);
    MDL_AllgatherV_spread(Vdata, 0);  // segments
  }
}

/// Its frames are larger than the stack's guard.
int descend(int depth) {
  volatile char frame[3 << 20];
  frame[0] = 1;
  return depth == 0 ? frame[0] : descend(depth - 1) + frame[0];
}

void fail_somehow(node* Vdata, const std::string& how) {
  const int rank = MDL_Rank(Vdata);
  long numbers[4] = {};
  Vdata->list = numbers;
  if (how == "sync_ring") {
    MDL_SendTo_node_handshake(Vdata);  // sync_ring
    MDL_RecvFrom_node_shaken(Vdata);
  } else if (how == "skipped" && rank != 2) {
    MDL_Allreduce_total(Vdata);  // skipped
  } else if (how == "skipped_bcast" && rank != 4) {
    MDL_Bcast_news(Vdata);
  } else if (how == "crossed") {
    rank == 2 ? MDL_BARRIER(Vdata) : MDL_Allreduce_total(Vdata);  // crossed
  } else if (how == "half_barrier" && rank == 1) {
    MDL_SBARRIER(Vdata, {1, 3});  // half_barrier
  } else if (how == "unsent" && rank == 1) {
    MDL_RecvFrom_node_heard(Vdata);  // unsent
  } else if (how == "length" && rank == 1) {
    MDL_SendRecv_part_part(Vdata, {0, 3}, {0, 2}, 1, 1);  // length
  } else if (how == "no_instance" && rank == 1) {
    MDL_SendTo_node_part(Vdata, 0, 6);  // no_instance
  } else if (how == "below" && rank == 0) {
    MDL_SendTo_node_part(Vdata, 0, rank - 2);  // below
  } else if (how == "late_cycle" && rank < 3) {
    rank == 0 ? MDL_RecvFrom_node_part(Vdata, 0) : MDL_RecvFrom_node_part(Vdata, 0, 3 - rank);
  } else if (how == "exit" && rank == 3) {
    std::exit(0);
  } else if (how == "range" && rank == 1) {
    MDL_SendTo_node_part(Vdata, {-1, 2}, 0);  // range
  } else if (how == "forgotten" && rank == 1) {
    MDL_IRecvFrom_node_ringed(Vdata);  // forgotten
  } else if (how == "thrown") {
    expect(rank != 3);
    MDL_BARRIER(Vdata);
  } else if (how == "deep" && rank == 3) {
    expect(descend(4) == 5);
  } else if (how == "unheard") {
    for (int copy = 0; copy < (rank == 5 ? 2 : 1); ++copy) MDL_SendTo_node_ring(Vdata);  // unheard
    MDL_RecvFrom_node_ringed(Vdata);
  } else if (how == "to_itself" && rank == 2) {
    MDL_SendTo_node_onward(Vdata, 2);  // to_itself
  } else if (how == "wrapped_sum") {
    Vdata->token = rank % 5 == 0 ? 2000000000 : 0;
    MDL_Allreduce_total(Vdata);  // wrapped_sum
  } else if (how == "wrapped_product") {
    Vdata->few_bits = 6;
    MDL_Allreduce_narrow(Vdata);  // wrapped_product
  } else if (how == "wrapped_unsigned") {
    Vdata->many_bits = rank == 0 ? ULONG_MAX : 1;
    MDL_Allreduce_broad(Vdata);  // wrapped_unsigned
  } else if (how.starts_with("overrun_")) {
    overrun(Vdata, how.substr(how.find('_') + 1));
  } else {
    clash(Vdata, how);
  }
}

}  // namespace

void MDL_Main(node* Vdata) {
  const auto async_ring = [](node* own) {
    own->token = MDL_Rank(own);
    MDL_SendTo_node_ring(own);
    MDL_RecvFrom_node_ringed(own);
    expect(own->got == west_of(own));
  };
  const std::map<std::string, std::function<void(node*)>> scenarios = {{"contents", contents},
                                                                       {"synchronous", synchronous},
                                                                       {"overlap", overlap},
                                                                       {"order", order},
                                                                       {"barriers", barriers},
                                                                       {"farm", farm},
                                                                       {"crowd", crowd},
                                                                       {"backlog", backlog},
                                                                       {"gathers", gathers},
                                                                       {"wildcards", wildcards},
                                                                       {"repeats", repeats},
                                                                       {"gaps", gaps},
                                                                       {"tell_others", tell_others},
                                                                       {"own_copies_late", own_copies_late},
                                                                       {"burst", burst},
                                                                       {"flood", flood},
                                                                       {"relay", relay},
                                                                       {"polling", polling},
                                                                       {"near_misses", near_misses},
                                                                       {"in_flight", throw_in_flight},
                                                                       {"async_ring", async_ring}};
  const auto found = scenarios.find(Vdata->scenario);
  if (found == scenarios.end()) return fail_somehow(Vdata, Vdata->scenario);
  found->second(Vdata);
  if (MDL_Rank(Vdata) == 1) std::puts("done");
}

void MDL_Main(boss* Vdata) {
  for (int round = 0; std::string(Vdata->scenario) == "gathers" && round < Vdata->L; ++round) {
    MDL_Gather_roll(Vdata);
    expect(std::count(Vdata->tokens, Vdata->tokens + Vdata->nodes, round) == Vdata->nodes);
  }
  if (std::string(Vdata->scenario) != "farm") return;
  constexpr int kJobs = 100;
  const auto nodes = static_cast<int>(Vdata->nodes);
  int sum = 0;
  for (int job = 1; job <= kJobs + nodes; ++job) {
    const int idle = job <= nodes ? job - 1 : MDL_RecvFrom_node_result(Vdata);
    sum += job <= nodes ? 0 : Vdata->answer;
    Vdata->next = job <= kJobs ? job : 0;
    MDL_SendTo_node_work(Vdata, idle);
  }
  expect(sum == kJobs * (kJobs + 1) * (2 * kJobs + 1) / 6);
  Vdata->next = 99;
  MDL_Allreduce_lowest(Vdata);
  MDL_Gather_roll(Vdata);
  expect(Vdata->least == 6 - nodes && Vdata->tokens[1] == 4 && Vdata->tokens[nodes] == 99);
}

void MDL_Main(cell* Vdata) {
  if (std::string(Vdata->scenario) == "shapes") {
    int own[3] = {MDL_Rank(Vdata) == 7 ? 6 : 3, MDL_Rank(Vdata) == 7 ? 1 : 2, 2};
    MDL_Grid_Create(Vdata, own);
  }
  if (std::string(Vdata->scenario) != "grid") return;
  int dims[3] = {};
  int at[3];
  int around[6];
  MDL_Grid_Create(Vdata, dims);
  MDL_Grid_Mycoords(Vdata, at);
  MDL_Get_Neighbors(Vdata, around);
  const auto rank_at = [](int x, int y, int z) {
    return y < 0 || y > 1 ? MDL_PROC_NULL : (x + 3) % 3 * 4 + y * 2 + (z + 4) % 2;
  };
  expect(dims[0] == 3 && dims[1] == 2 && dims[2] == 2);
  expect(rank_at(at[0], at[1], at[2]) == MDL_Rank(Vdata) && MDL_Grid_Rank(Vdata, at) == MDL_Rank(Vdata));
  expect(around[0] == rank_at(at[0] - 1, at[1], at[2]) && around[3] == rank_at(at[0], at[1] + 1, at[2]) &&
         around[5] == Neighbor_Up);
  expect(Neighbor_West_North == rank_at(at[0] - 1, at[1] + 1, at[2]));

  Vdata->own = MDL_Rank(Vdata);
  Vdata->seen = MDL_PROC_NULL;
  const int source = MDL_SendRecv_far_afar(Vdata);
  expect(source == rank_at(at[0] + 2, at[1] - 1, at[2] - 3) && Vdata->seen == source);
  if (MDL_Rank(Vdata) == 1) std::puts("done");
}
