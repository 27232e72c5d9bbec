// Libraries, built and called as a user would.
#include <gmock/gmock.h>

#include "compiler/driver/tests/workbench.hpp"
#include "harness/manual.hpp"
#include "support/cpu_mask.hpp"

namespace frag::driver {
namespace {

using Library = Workbench;
using testing::AllOf;
using testing::HasSubstr;

const std::string kHostFlags = "-I'" DRIVER_FOLDER "/../include/mdl-frag' -L'" DRIVER_FOLDER
                               "/../lib' -lmdlfrag_fragments -lmdlfrag_runtime " HOST_FLAGS;

constexpr const char* kBlocks = R"(
  import step(value -> name x, real a, name address);
  import locate(value x, name address);
  sub scale(#in int n, name x, real a, #out name y, name written_at) for j = 0..n-1 step(x[j] -> y[j], a, written_at[j]);
  sub look(#in int n, name x, #out name read_at, name same) for j = 0..n-1 { locate(x[j], read_at[j]); same[j] = x[j]; }
  sub gap(int n, name x) for j = 0..n-1 if j * j != 4 x[j] = 0.5;
  export scale(int n, double[n] x, real a, #out double[n] y, int64[n] written_at);
  export look(int n, double[n] x, #out int64[n] read_at, double[n] same);
  export gap(int n, #out float[n] x);
  // Its loops resemble the one that gives each rank the result.
  sub add_up(int ranks, name total) { df a; for r = 1..ranks a[r] = r; total = sum(a[r] for r = 1..ranks); }
  export add_up(int ranks, #out int total);
)";

constexpr const char* kKernels = R"(
  #include <frag/fragment.hpp>
  static void step(frag::InOut<double> x, double a, frag::Out<long> address) {
    for (double& each : x) each *= a;
    address = reinterpret_cast<long>(x.data());
  }
  static void locate(frag::In<double> x, frag::Out<long> address) { address = reinterpret_cast<long>(x.data()); }
  FRAG_REGISTER(step);
  FRAG_REGISTER(locate);
)";

// It has a `step` of its own.
constexpr const char* kWords = R"(
  param int base = 10;
  import step(int n, name twice);
  sub greet(string whom, int n, name text, name number, name half) {
    require n >= 0, "too few: ", n;
    df twice;
    step(n, twice);
    text = "hello " + whom;
    number = twice + base;
    half = n / 2.0;
  }
  export greet(string whom, int n, #out string text, int number, real half);
  sub doubled(int n, name twice) step(n, twice);
  export doubled(int n, #out int twice);
  import call_host(name count);
  sub thirds(int n, name above, name cpus) {
    df each;
    above = sum(1.0 / (3 * k / k) > 0.33333333333333332 for k = 1..n);
    for k = 1..n call_host(each[k]);
    cpus = min(each[k] for k = 1..n);
  }
  export thirds(int n, #out int above, int cpus);
)";

constexpr const char* kHost = R"host(
  #include <signal.h>
  #include <time.h>
  #include <unistd.h>
  #include <cfenv>
  #include <cstdio>
  #include <cstdlib>
  #include <thread>
  #include "out put/blocks.hpp"
  #include "out put/words.hpp"
  #include "support/cpu_mask.hpp"
  #include "support/resident_memory.hpp"
  #ifdef WITH_MPI
  #include <frag/mpi.hpp>
  #endif
  #define CHECK(c) if (!(c)) { std::printf("line %d\n", __LINE__); std::exit(3); }

  template <class Call>
  bool fails_with(const char* text, Call call) {
    try {
      call();
    } catch (const frag::Error& error) {
      return std::string(error.what()).find(text) != std::string::npos || std::puts(error.what()) < 0;
    }
    return false;
  }

  long (*in_fragment)() = [] { usleep(1000); return std::ssize(frag::allowed_cpus()); };

  void use(frag::Session& s) {
    const int own_rounding = s.rank() == 0 ? FE_UPWARD : FE_DOWNWARD;
    std::fesetround(own_rounding);
    CHECK(words::thirds(s, 30).above == 30 && std::fegetround() == own_rounding);
    std::fesetround(FE_DOWNWARD);
    CHECK(words::thirds(s, 30).above == 0);
    std::fesetround(FE_TONEAREST);
    for (const long n : {0, 1, 2, 7}) {
      std::vector<std::vector<double>> x;
      for (long j = s.share_of(n).first; j < s.share_of(n).end; ++j) x.emplace_back(j * 5000, 1.0 + j);
      const auto [y, written_at] = blocks::scale(s, n, x, 3);
      const auto [read_at, same] = blocks::look(s, n, x);
      CHECK(y.size() == x.size());
      for (std::size_t k = 0; k < x.size(); ++k) {
        CHECK(y[k].size() == x[k].size());
        if (x[k].empty()) continue;
        CHECK(x[k].back() == 1 + s.share_of(n).first + k && y[k][9] == 3 * x[k][9] && same[k][9] == x[k][9]);
        CHECK(read_at[k][0] == reinterpret_cast<long>(x[k].data()) && same[k].data() != x[k].data());
        CHECK(written_at[k][0] == reinterpret_cast<long>(y[k].data()));
      }
    }
    CHECK(fails_with("words.fa:5:5: error", [&] { words::greet(s, "", -1); }));
    CHECK(fails_with("`x` is exported with reals of 32 bits, but is a real", [&] { blocks::gap(s, 1); }));
    CHECK(fails_with("of the 99 blocks of `x`, but passes 1", [&] { blocks::look(s, 99, std::vector{1.0}); }));
    CHECK(s.ranks() == 1 || fails_with("but rank 1 calls words::greet(whom = \"\", n = 1)", [&] { words::greet(s, "", s.rank()); }));
    const auto [text, number, half] = words::greet(s, "you", 5);
    CHECK(text == "hello you" && number == 20 && half == 2.5);
    CHECK(blocks::add_up(s, 4) == 10 && words::doubled(s, 4) == 8);
  }

  int main(int, [[maybe_unused]] char** argv) {
  #ifdef WITH_MPI
    int level = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &level);
    CHECK(fails_with("MPI_COMM_NULL", [] { frag::session_on(MPI_COMM_NULL); }));
    frag::Session session = frag::session_on(MPI_COMM_WORLD, {.threads = 2});
    use(session);
    {
      frag::Session alone = frag::session_on(MPI_COMM_SELF);
      CHECK(words::doubled(alone, session.rank()) == 2 * session.rank());
    }
    MPI_Finalize();
    CHECK(fails_with("after MPI_Finalize", [&] { words::greet(session, "", 1); }));
  #else
    frag::Session session({.threads = 3});
    use(session);
    CHECK(words::thirds(session, 30).cpus == std::atoi(argv[1]) && frag::allowed_cpus().size() == 1);
    {
      const auto call_often = [&](int n) { for (int k = 0; k < 200; ++k) CHECK(words::doubled(session, n) == 2 * n); };
      const std::jthread one(call_often, 1), other(call_often, 2);
    }
    in_fragment = [] { frag::Session inner({.threads = 1}); return words::doubled(inner, 1); };
    CHECK(fails_with("a code fragment cannot call a library", [&] { words::thirds(session, 1); }));
    frag::Session moved = std::move(session);
    CHECK(fails_with("has not been made", [&] { words::doubled(session, 1); }));
    session = std::move(moved);
    const auto resident = [] { return static_cast<long>(frag::peak_resident_bytes() >> 10); };
    [[maybe_unused]] const long settled = resident();
    for (int call = 0; call < 3000; ++call) CHECK(words::doubled(session, call) == 2 * call);
    #ifndef __SANITIZE_ADDRESS__
    CHECK(resident() - settled < 4000);
    #endif
    for (const int signal : {SIGINT, SIGTERM, SIGUSR1}) {
      struct sigaction action;
      CHECK(sigaction(signal, nullptr, &action) == 0 && (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN));
    }
    usleep(100000);
    const clock_t before = clock();
    usleep(300000);
    CHECK(clock() - before < CLOCKS_PER_SEC / 50);  // A thread that spun would use all it could get.
  #endif
  }
)host";

TEST_F(Library, TwoServeOneHostWithAndWithoutMpi) {
  write_file("blocks.fa", kBlocks);
  write_file("blocks.cpp", kKernels);
  write_file("words.fa", kWords);
  write_file("words.cpp", R"(#include <frag/fragment.hpp>
    static void step(long n, frag::Out<long> twice) { twice = 2 * n; }
    FRAG_REGISTER(step);
    extern long (*in_fragment)();
    static void call_host(frag::Out<long> count) { count = in_fragment(); }
    FRAG_REGISTER(call_host);)");
  write_file("host.cpp", kHost);
  output_of(
      "mkdir 'out put' && for name in blocks words; do mdl-fragc --library $name.fa $name.cpp -g -w -o \"out "
      "put/lib$name.a\"; done");
  const std::string build = "$CXX -std=c++20 -Wall -Wextra -Werror host.cpp out*/*.a -I'" SOURCE_DIR "' " + kHostFlags;
  const std::vector<int> cpus = allowed_cpus();
  output_of(build + " -Wl,--no-as-needed -lgomp -o alone && GOMP_CPU_AFFINITY=" + std::to_string(cpus.front()) +
            " ./alone " + std::to_string(cpus.size()));
  output_of(build + " -DWITH_MPI " HOST_MPI_FLAGS " -o together");
  const harness::Run together = run(on_ranks(3) + "./together");
  EXPECT_EQ(together.status, 0) << together.output << together.errors;
}

// Each has a runtime of its own, and so has the host.
TEST_F(Library, SharedOnesServeOneHostBesideAnArchive) {
  if (!fs::exists(DRIVER_FOLDER "/../lib/libmdlfrag_pic.a")) GTEST_SKIP() << "MDLFRAG_SHARED is off";
  write_file("count.fa", R"(sub count(int n, name total) {
    df states, sizes;
    for k = 1..n { make(states[k]); measure(states[k], sizes[k]); }
    total = sum(sizes[k] for k = 1..n);
  }
  export count(int n, #out int total);)");
  write_file("count.cpp", R"(#include <vector>
    #include <frag/fragment.hpp>
    struct State {
      std::vector<int> items = std::vector<int>(SIZE);
      void serialize(frag::Archive& archive) { archive(items); }
    };
    void make(frag::Out<State> state) { state.emplace(); }
    void measure(frag::In<State> state, frag::Out<long> size) { size = state->items.size(); }
    FRAG_REGISTER(make);
    FRAG_REGISTER(measure);)");
  write_file("plugin.cpp", R"(#include "three.hpp"
    long in_plugin(frag::Session& session) { return three::count(session, 100); })");
  write_file("host.cpp", R"(#include <cstdio>
    #include <frag/mpi.hpp>
    #include "one.hpp"
    #include "two.hpp"
    #include "four.hpp"
    long in_plugin(frag::Session& session);
    int main() {
      int level = 0;
      MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &level);
      frag::Session session = frag::session_on(MPI_COMM_WORLD, {.threads = 2});
      for (int round = 0; round < 2; ++round) {
        const long totals[] = {one::count(session, 100), two::count(session, 100), in_plugin(session), four::count(session, 100)};
        for (const long total : totals) if (session.rank() == 0) std::printf("%ld ", total);
      }
      MPI_Finalize();
    })");
  output_of(
      "export PKG_CONFIG_PATH='" DRIVER_FOLDER
      "/../lib/pkgconfig'; "
      "size=0; for library in libone.so libtwo.so libthree.a libfour.a; do "
      "  mdl-fragc --library count.fa count.cpp -DSIZE=$((size += 1)) -O0 -o $library || exit; done; "
      "$CXX -std=c++20 -shared -fPIC plugin.cpp libthree.a $(pkg-config --cflags --libs mdlfrag-pic) -o libplugin.so "
      "&& "
      "$CXX -std=c++20 host.cpp ./libone.so ./libtwo.so ./libplugin.so libfour.a -Wl,-rpath,\"$PWD\" " HOST_MPI_FLAGS
      " " +
      kHostFlags);
  EXPECT_EQ(output_of(on_ranks(2) + "./a.out"), "100 200 300 400 100 200 300 400 ");
}

TEST_F(Library, SharedOnesKeepTheirVariablesApartAndCannotCallEachOther) {
  if (!fs::exists(DRIVER_FOLDER "/../lib/libmdlfrag_pic.a")) GTEST_SKIP() << "MDLFRAG_SHARED is off";
  write_file("a.fa", R"(sub f(name total) {
    df x, y;
    for k = 1..8 { in_c(x[k]); in_fortran(y[k]); }
    total = sum(x[k] + y[k] for k = 1..8);
  }
  export f(#out int total);)");
  write_file("k.c", R"(#include <unistd.h>
    #include <frag/fragment.h>
    int table[] = {NUMBER};
    extern int (*in_fragment)(void);
    void in_c(frag_out x) { usleep(2000); frag_set_integer(x, table[0] + in_fragment()); }
    FRAG_REGISTER(in_c);)");
  write_file("k.F90", R"(module tables
      integer :: tens = 10 * NUMBER, hundreds
      common /shared/ hundreds
      data hundreds /HUNDREDS/
    end module
    subroutine in_fortran(y) bind(c)
      use frag_fragment
      use tables
      type(frag_out) :: y
      call frag_set(y, tens + hundreds)
    end
    !$frag register(in_fortran))");
  write_file("host.cpp", R"(#include <cstdio>
    #include "one.hpp"
    #include "two.hpp"
    int (*in_fragment)() = [] { return 0; };
    frag::Session session({.threads = 2});
    int main() {
      std::printf("%ld ", one::f(session));
      std::printf("%ld ", two::f(session));
      in_fragment = [] { try { return int(two::f(session)); } catch (const frag::Error&) { return 1000; } };
      std::printf("%ld", one::f(session));
    })");
  EXPECT_EQ(output_of("n=0; for name in one two; do n=$((n + 1)); "
                      "  mdl-fragc --library a.fa k.c k.F90 -DNUMBER=$n -DHUNDREDS=${n}00 -Wl,-z,undefs -o lib$name.so "
                      "|| exit; done; "
                      "$CXX -std=c++20 host.cpp libone.so libtwo.so -Wl,-rpath,\"$PWD\" " +
                      kHostFlags + " && ./a.out"),
            "888 1776 8888");
}

TEST_F(Library, OfAnotherReleaseIsRefused) {
  write_file("a.fa", "sub f(int n) print(n); export f(int n);");
  write_file("host.cpp", R"(#include <cstdio>
    #include "a.hpp"
    int main() try { frag::Session session; a::f(session, 1); } catch (const frag::Error& error) { std::puts(error.what()); })");
  output_of(
      "mdl-fragc --library a.fa -o liba.a && release=$(mdl-fragc --version | cut -d ' ' -f 2) && "
      "sed -i \"s/$(echo $release | sed 's/[.]/[.]/g')/$(echo $release | tr 0-9 9)/\" liba.a");
  EXPECT_THAT(output_of("$CXX -std=c++20 host.cpp liba.a " + kHostFlags + " && ./a.out"), HasSubstr("another release"));
}

TEST_F(Library, GivesWhatTheManualShows) {
  const std::string manual = harness::read_file(SOURCE_DIR "/docs/library.md");
  write_file("norms.fa", harness::listings(manual, "fa").at(0));
  write_file("host.cpp", harness::listings(manual, "cpp").at(0));
  EXPECT_EQ(output_of("mdl-fragc --library norms.fa -o libnorms.a && $CXX -std=c++20 host.cpp libnorms.a " +
                      kHostFlags + " && ./a.out"),
            "5 0.8\n");
}

TEST_F(Library, RefusesWhatWouldGoWrongLater) {
  write_file("a.fa", "sub f(int n) print(n); export f(int n);");
  write_file("b.fa", "sub main() print(1);");
  write_file("a.hpp", "mine");
  EXPECT_THAT(errors_of("mdl-fragc a.fa", 2), HasSubstr("build it with --library"));
  EXPECT_THAT(errors_of("mdl-fragc --library a.fa -o lib-a.a", 2), HasSubstr("libNAME.a"));
  EXPECT_THAT(errors_of("mdl-fragc --library a.fa -o libmain.a", 2), HasSubstr("libNAME.a"));
  EXPECT_THAT(errors_of("mdl-fragc --library a.fa -o liba.a", 2), HasSubstr("would replace `a.hpp`"));
  EXPECT_THAT(errors_of("mdl-fragc --library b.fa -o libb.a"),
              AllOf(HasSubstr("b.fa:1:1"), HasSubstr("needs an `export`")));
  EXPECT_EQ(read_file("a.hpp"), "mine");
  write_file("own.f90", "! mine");
  EXPECT_THAT(errors_of("mdl-fragc --fortran a.fa -o libown.a", 2), HasSubstr("would replace `own.f90`"));
  for (const std::string name : {"a.pyd", "my-a.so", "class.so"})
    EXPECT_THAT(errors_of("mdl-fragc --python a.fa -o " + name, 2), HasSubstr("-o NAME.so"));
  EXPECT_EQ(output_of("mdl-fragc --check a.fa"), "");
  write_file("c.fa", "sub f(name y) { y = 1; y = 2; } export f(#out int y);");
  EXPECT_THAT(errors_of("mdl-fragc --check c.fa"), HasSubstr("error: `y` is written twice"));
}

}  // namespace
}  // namespace frag::driver
