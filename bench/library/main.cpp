// A host that makes empty calls of a library: on two ranks, or with `on=threads` as its first word in one process.

#include <string_view>

#include <frag/mpi.hpp>

#include "bench/twins/twin.hpp"
#include "empty.hpp"

namespace {

void call_often(frag::Session& session, twin::Arguments& arguments) {
  arguments.choice("on", {"ranks", "threads"});
  const std::int64_t calls = arguments.integer("calls", 1);
  arguments.finish();
  for (std::int64_t call = 0; call < calls; ++call) empty::nothing(session);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc > 1 && std::string_view(argv[1]) == "on=threads") {
    return twin::run_alone(argc, argv, [](twin::Arguments& arguments) {
      const twin::Stopwatch watch;
      frag::Session session({.threads = twin::kCores});
      call_often(session, arguments);
      return twin::Answer{"", watch.seconds()};
    });
  }
  return twin::run(argc, argv, [](twin::Arguments& arguments, twin::World /*world*/) {
    frag::Session session = frag::session_on(MPI_COMM_WORLD);
    call_often(session, arguments);
    return "";
  });
}
