// The functions of <frag/medley.hpp>. They run on the instance's stack, and leave all that may fail to its worker.
#include <frag/medley.hpp>

#include <algorithm>

#include "runtime/medley/instances/instance.hpp"

namespace frag::rt::medley {

[[gnu::flatten]] int perform(Instance& self, std::initializer_list<Call> calls, Site site) {
  self.ask(site, [&] {
    for (const Call& call : calls) self.await(self.begin(call, site, true));
  });
  return self.last_source;
}

MDL_Request begin(Instance& self, const Call& call, Site site) {
  MDL_Request request;
  self.ask(site, [&] { request.MDL_number = self.begin(call, site, false).number; });
  return request;
}

Steps::operator int() const {
  const Instance& self = Instance::current();
  const std::array<Int, 4> steps{along[0], along[1], along[2]};
  return self.grid.neighbor(self.address.rank, std::span(steps).first(std::min(given, 4)));
}

}  // namespace frag::rt::medley

using frag::rt::medley::Call;
using frag::rt::medley::Grid;
using frag::rt::medley::Instance;
using frag::rt::medley::Site;

int MDL_Rank(const MDL_Instance* Vdata) { return Vdata->MDL_self.address.rank; }

int MDL_Size(const MDL_Instance* Vdata) { return Vdata->MDL_self.home.count(Vdata->MDL_self.address.task); }

int MDL_Wait(MDL_Instance* Vdata, MDL_Request request, Site site) {
  Instance& self = Vdata->MDL_self;
  self.ask(site, [&] { self.await(request.MDL_number); });
  return self.last_source;
}

void MDL_Waitall(MDL_Instance* Vdata, Site site) {
  Instance& self = Vdata->MDL_self;
  self.ask(site, [&] { self.await_all(); });
}

void MDL_Progress(MDL_Instance* Vdata, Site site) {
  Instance& self = Vdata->MDL_self;
  self.ask(site, [&] {
    self.home.mailbox.exchange_packets(/*is_waiting=*/false);
    self.yield();
  });
}

void MDL_BARRIER(MDL_Instance* Vdata, Site site) { perform(Vdata->MDL_self, {{Call::Kind::barrier}}, site); }

void MDL_SBARRIER(MDL_Instance* Vdata, MDL_Ranks ranks, Site site) {
  perform(Vdata->MDL_self, {{.kind = Call::Kind::subset_barrier, .subset = ranks}}, site);
}

void MDL_Grid_Create(MDL_Instance* Vdata, int* dims, Site site) {
  Instance& self = Vdata->MDL_self;
  self.ask(site, [&] { self.reshape_grid(dims); });
}

int MDL_Grid_Rank(const MDL_Instance* Vdata, const int* coords, Site site) {
  Instance& self = Vdata->MDL_self;
  int rank = MDL_PROC_NULL;
  self.ask(site, [&] {
    Grid::Point point{};
    std::copy_n(coords, self.grid.dimensions(), point.begin());
    rank = self.grid.rank_at(point);
  });
  return rank;
}

void MDL_Grid_Coords(const MDL_Instance* Vdata, int rank, int* coords, Site site) {
  Instance& self = Vdata->MDL_self;
  self.ask(site, [&] { std::copy_n(self.grid.coordinates(rank).begin(), self.grid.dimensions(), coords); });
}

void MDL_Grid_Mycoords(const MDL_Instance* Vdata, int* coords, Site site) {
  MDL_Grid_Coords(Vdata, MDL_Rank(Vdata), coords, site);
}

void MDL_Get_Neighbors(const MDL_Instance* Vdata, int* neighbors, Site site) {
  Instance& self = Vdata->MDL_self;
  self.ask(site, [&] {
    for (int side = 0; side < 2 * self.grid.dimensions(); ++side) {
      Grid::Point point = self.grid.coordinates(self.address.rank);
      point.at(side / 2) += side % 2 == 0 ? -1 : 1;
      neighbors[side] = self.grid.rank_at(point);
    }
  });
}
