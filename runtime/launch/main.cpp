// The entry point of every compiled program.
#include <sys/utsname.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <exception>

#include <frag/detail/medley.hpp>

#include "runtime/launch/launch.hpp"
#include "runtime/launch/nested_threads.hpp"
#include "runtime/launch/signals.hpp"
#include "runtime/transport/in_process.hpp"
#include "runtime/transport/mpi.hpp"
#include "runtime/values/failure.hpp"

namespace frag::rt {

[[gnu::weak]] const medley::Opening* medley::opening() { return nullptr; }

namespace {

/// Runs before the constructors of the user's globals, and after priority 101, at which the compiler's library reads
/// the processor's features. It calls only the C library: the linker may have taken the one copy of any inline C++
/// function from the user's objects, with instructions that this processor lacks.
__attribute__((constructor(102))) void check_processor() {
  const auto find_missing = control_program().missing_cpu_feature;
  const char* const missing = find_missing != nullptr ? find_missing() : nullptr;
  if (missing == nullptr) return;
  utsname system;
  uname(&system);
  std::fprintf(stderr,
               "%s: error: this program was built for a processor with %s, which that of %s lacks; "
               "build it there, or with mdl-fragc --portable\n",
               program_invocation_short_name, missing, system.nodename);
  std::_Exit(kExitFailure);
}

int run_process(int argc, char** argv) {
  ignore_status_requests();
  const bool limited = limit_nested_threads();
  const Process process{.name = program_invocation_short_name,
                        .arguments = {argv + (argc > 0 ? 1 : 0), argv + argc},
                        .launcher = detect_launcher(),
                        .machine = inspect_machine(),
                        .start_worker = limited ? limit_own_nested_threads : nullptr,
                        .opening = medley::opening()};
  if (process.launcher != Launcher::none)
    return launch(control_program(), process, *make_mpi_transport({}, may_have_threads(process)), run_with_signals);
  // Starting MPI for one process would cost a quarter of a second.
  InProcessNetwork network(1);
  return launch(control_program(), process, network.endpoint(0), run_with_signals);
}

}  // namespace
}  // namespace frag::rt

int main(int argc, char** argv) {
  try {
    const int status = frag::rt::run_process(argc, argv);
    frag::rt::end_if_interrupted();
    return status;
  } catch (const std::exception&) {
    // This rank is alone with its error. It exits without finalising MPI, upon which the launcher ends the others.
    std::fprintf(stderr, "%s: error: %s\n", program_invocation_short_name, frag::rt::what_was_thrown().c_str());
    return frag::rt::kExitFailure;
  }
}
