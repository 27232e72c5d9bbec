#include "runtime/machine/openmp_binding.hpp"

#include <dlfcn.h>
#include <strings.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <vector>

/// Null in a program without OpenMP.
extern "C" __attribute__((weak)) int omp_get_place_num();

namespace frag::rt {
namespace {

constexpr std::array kBindingVariables = {"OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY", "KMP_AFFINITY"};

#ifdef MDLFRAG_POSITION_INDEPENDENT
/// A shared library may be loaded after OpenMP has bound the thread. OpenMP's places then say which CPUs it had.
CpuMask first_mask() {
  static const CpuMask mask = [] {
    CpuMask cpus = current_cpu_mask();
    for (void* const library : {static_cast<void*>(RTLD_DEFAULT), dlopen("libgomp.so.1", RTLD_LAZY | RTLD_NOLOAD)}) {
      auto* const count_places = reinterpret_cast<int (*)()>(dlsym(library, "omp_get_num_places"));
      auto* const count_cpus = reinterpret_cast<int (*)(int)>(dlsym(library, "omp_get_place_num_procs"));
      auto* const list_cpus = reinterpret_cast<void (*)(int, int*)>(dlsym(library, "omp_get_place_proc_ids"));
      for (int place = 0; count_places != nullptr && place < count_places(); ++place) {
        std::vector<int> listed(count_cpus(place));
        list_cpus(place, listed.data());
        for (const int cpu : listed) CPU_SET_S(cpu, sizeof cpus, cpus.data());
      }
    }
    return cpus;
  }();
  return mask;
}
#else
CpuMask noted_mask;  // Empty if it could not be read, and then the system refuses it.

/// The loader calls these before the constructors of any library. Only an executable may have them.
[[gnu::used, gnu::section(".preinit_array")]] void (*const kNoteFirstMask)(int, char**, char**) =
    [](int, char**, char**) { sched_getaffinity(0, sizeof noted_mask, reinterpret_cast<cpu_set_t*>(&noted_mask)); };

CpuMask first_mask() { return noted_mask; }
#endif

bool has_binding_request() {
  static const bool has_request = std::ranges::any_of(kBindingVariables, [](const char* name) {
    const char* const value = std::getenv(name);
    return value != nullptr && strcasecmp(value, "false") != 0;
  });
  return has_request;
}

}  // namespace

void escape_openmp_binding() {
  if (!has_binding_request()) return;
  const CpuMask mask = first_mask();
  if (omp_get_place_num != nullptr) omp_get_place_num();  // It binds a thread only once, so let that be now.
  sched_setaffinity(0, sizeof mask, mask.data());
}

void cancel_openmp_binding() {
  if (!has_binding_request()) return;
  for (const char* const name : kBindingVariables) unsetenv(name);
  escape_openmp_binding();
}

WithoutOpenMpBinding::WithoutOpenMpBinding() {
  if (!has_binding_request()) return;
  bound_ = current_cpu_mask();
  escape_openmp_binding();
}

WithoutOpenMpBinding::~WithoutOpenMpBinding() {
  if (bound_) sched_setaffinity(0, sizeof *bound_, bound_->data());
}

}  // namespace frag::rt
