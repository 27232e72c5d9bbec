// The entry point of every compiled program.
#include <sys/utsname.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <exception>

#include <frag/detail/medley.hpp>

#include "runtime/machine/nested_threads.hpp"
#include "runtime/machine/openmp_binding.hpp"
#include "runtime/program/launch.hpp"
#include "runtime/program/one_job.hpp"
#include "runtime/program/signals.hpp"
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

void start_limited_worker() {
  escape_openmp_binding();
  limit_own_nested_threads();
}

int run_with_mpi(const Job& job, const Process& process) {
  const std::unique_ptr<Transport> transport = make_mpi_transport({}, may_have_threads(process));
  hide_way_into_job();
  claim_rank();
  if (!is_one_job(job, process, *transport)) return kExitUsage;
  return launch(control_program(), process, *transport, run_with_signals);
}

int run_process(int argc, char** argv) {
  ignore_status_requests();
  cancel_openmp_binding();
  const Job job = detect_job();
  const bool limited = limit_nested_threads();
  const Process process{.name = program_invocation_short_name,
                        .command_line = {{argv + (argc > 0 ? 1 : 0), argv + argc}, control_program()},
                        .launcher = job.launcher,
                        .machine = inspect_machine(),
                        .start_worker = limited ? start_limited_worker : escape_openmp_binding,
                        .opening = medley::opening(),
                        .is_real = true};
  if (process.command_line.options.checkpoint_path) note_requests_to_save();
  if (job.launcher != Launcher::none) return run_with_mpi(job, process);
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
