// Code fragments in C and Fortran.
#include <gmock/gmock.h>

#include "compiler/driver/tests/workbench.hpp"

namespace frag::driver {
namespace {

using Kernels = Workbench;
using testing::AllOf;
using testing::HasSubstr;

/// Its imports are left out, so they are also found from the code.
constexpr const char* kEveryForm = R"(
  param int members = 20;
  sub main() {
    df parts, doubled, total, number, text, waves, power, found, seed = 21;
    deal(3, 0.5, parts[k] for k = 0..members-1);
    for k = 0..members-1 twice(parts[k] -> doubled[k]);
    add_up(doubled[k] for k = 0..members-1, total);
    twice(seed -> number);
    repeat("ab", 2, text);
    new(waves);
    power_of(waves, total if members < 0, power, found);
    print(total, " ", number, " ", text, " ", power, " ", found);
  }
)";

constexpr const char* kEveryFormInC = R"(
  #include <complex.h>
  #include <stdio.h>
  #include <frag/fragment.h>
  typedef short length;
  void deal(const length n, double step, frag_out_set parts) {
    for (int k = 0; k < frag_out_count(parts); ++k) {
      float* part = FRAG_ALLOCATE(float, frag_out_member(parts, k), n);
      for (int i = 0; i < n; ++i) part[i] = step * k;
    }
  }
  void twice(frag_inout x) {
    int64_t n;
    double* u = FRAG_CHANGE(double, x, &n);
    while (n-- > 0) u[n] *= 2;
  }
  void add_up(frag_in_set parts, frag_out total) {
    int64_t sum = 0, n;
    if (frag_in_count(parts) == 0) frag_fail("nothing to add");
    for (int k = 0; k < frag_in_count(parts); ++k) {
      for (const int* part = FRAG_READ(int, frag_in_member(parts, k), &n); n-- > 0;) sum += part[n];
    }
    frag_set_integer(total, sum);
  }
  void repeat(const char* word, size_t times, frag_out text) {
    char line[99];
    snprintf(line, sizeof line, "%s%s", word, times == 2 ? word : "");
    frag_set_string(text, line);
  }
  void new(frag_out waves) { *FRAG_ALLOCATE(double complex, waves, 1) = 3 + 4 * I; }
  FRAG_REGISTER(deal); FRAG_REGISTER(twice); FRAG_REGISTER(add_up);
  FRAG_REGISTER_IMPURE(repeat); FRAG_REGISTER_READER(new);
)";

constexpr const char* kEveryFormInFortran = R"(module forms
  use frag_fragment
  use constants
  implicit none
contains
  !$frag register(left_out_by_the_preprocessor)
  !$frag register(deal)
  subroutine deal(n, step, parts) bind(c)
    integer, value :: n
    real(8) :: step
    type(frag_out_set) :: parts
    real, pointer, contiguous :: part(:)
    integer :: k
    do k = 1, frag_count(parts)
      call frag_allocate(frag_member(parts, k), part, n)
      part = real(step * (k - 1))
    end do
  end subroutine
  !$FRAG Register ( TWICE )  ! In place.
  SUBROUTINE TWICE(X) BIND(C)
    TYPE(FRAG_INOUT), VALUE :: X
    REAL(C_DOUBLE), POINTER, CONTIGUOUS :: U(:)
    CALL FRAG_CHANGE(X, U)
    U = TWO * U
  END SUBROUTINE
  !$frag register(add_up)
  subroutine add_up(parts, total) bind(c, name="Sum_Of_Parts")
    type(frag_in_set), intent(in) :: parts
    type(frag_out), intent(in) :: total
    integer, pointer, contiguous :: part(:)
    integer :: k, so_far
    if (frag_count(parts) == 0) call frag_fail("nothing to add")
    so_far = 0
    do k = 1, frag_count(parts)
      call frag_read(frag_member(parts, k), part)
      so_far = so_far + sum(part)
    end do
    call frag_set(total, so_far)
  end subroutine
  !$frag register_impure(repeat)
  subroutine again(word, times, text) bind(c, name="repeat")
    type(frag_string), intent(in) :: word
    integer(c_int64_t), intent(in) :: times
    type(frag_out), intent(in) :: text
    call frag_set(text, repeat(frag_text(word), times))
  end subroutine
  !$frag register_reader(new)
  subroutine new(waves) bind(c)
    type(frag_out), intent(in) :: waves
    complex(c_double_complex), pointer, contiguous :: z(:)
    call frag_allocate(waves, z, 1)
    z = (3, 4)
  end subroutine
end module
)";

constexpr const char* kPowerInCpp = R"(
  #include <complex>
  #include <frag/fragment.hpp>
  void power_of(frag::In<std::complex<double>> z, frag::In<int> extra, frag::Out<double> power, frag::Out<int> found) {
    power = std::norm(z[0]);
    found = extra.present();
  }
  FRAG_REGISTER(power_of);
)";

constexpr const char* kEveryResult = "570 42 abab 25 0\n";

TEST_F(Kernels, InCTakeEveryFormOfParameter) {
  write_file("a.fa", kEveryForm);
  write_file("my \"forms\".c", kEveryFormInC);
  write_file("power.cpp", kPowerInCpp);
  output_of("mdl-fragc a.fa my*.c power.cpp -std=c++20 -g0");
  EXPECT_EQ(output_of("./a.out"), kEveryResult);
  EXPECT_EQ(output_of(on_ranks(3) + "./a.out --threads 2"), kEveryResult);
  EXPECT_THAT(errors_of("./a.out members=0"), AllOf(HasSubstr("a.fa:7:"), HasSubstr("nothing to add")));

  const std::string compile = "cc -I'" DRIVER_FOLDER "/../include/mdl-frag' -fexceptions -c my*.c -o forms.o";
  EXPECT_EQ(output_of(compile + " -g && mdl-fragc a.fa forms.o power.cpp && ./a.out"), kEveryResult);
  EXPECT_THAT(errors_of(compile + " && mdl-fragc a.fa forms.o power.cpp"), HasSubstr("compiled with -g"));
}

TEST_F(Kernels, InFortranTakeEveryFormOfParameter) {
  write_file("a.fa", kEveryForm);
  std::string saved_on_windows;
  for (const char letter : std::string_view(kEveryFormInFortran))
    saved_on_windows += letter == '\n' ? "\r\n" : std::string(1, letter);
  write_file("my forms.f90", "\xEF\xBB\xBF" + saved_on_windows);
  write_file("constants.f", "      module constants\n      include 'two.inc'\n      end\n");
  write_file("two.inc", "      parameter (two = 2)\n");
  write_file("power.cpp", kPowerInCpp);
  const std::string command = "env XDG_CACHE_HOME=\"$PWD\" mdl-fragc constants.f my*.f90 power.cpp --run a.fa";
  EXPECT_EQ(output_of(command), kEveryResult);
  EXPECT_EQ(output_of(on_ranks(3) + command + " --threads 2"), kEveryResult);
  EXPECT_THAT(errors_of(command + " members=0"), AllOf(HasSubstr("a.fa:7:"), HasSubstr("nothing to add")));
  write_file("two.inc", "      parameter (two = 4)\n");
  EXPECT_THAT(output_of(command), testing::StartsWith("1140 84"));
  EXPECT_FALSE(fs::exists("forms.mod"));
}

TEST_F(Kernels, ThatCouldNotBeCalledAreRefused) {
  write_file("a.fa", "import f(real a, name y); sub main() { df y; f(1.5, y); print(y); }");
  const auto refusal = [](const std::string& file, const std::string& text) {
    write_file(file, text);
    return errors_of("mdl-fragc a.fa " + file);
  };
  const auto in_c = [&](const std::string& text) { return refusal("f.c", "#include <frag/fragment.h>\n" + text); };
  EXPECT_THAT(in_c("void f(float a, frag_out y) {}\nFRAG_REGISTER(f);"),
              HasSubstr("f.c:3: cannot register `f`: parameter 1 must be"));
  EXPECT_THAT(in_c("void f(double a, double* y) {} FRAG_REGISTER(f);"), HasSubstr("parameter 2 must be"));
  EXPECT_THAT(in_c("static void f(double a, frag_out y) {} FRAG_REGISTER(f);"), HasSubstr("neither static"));
  EXPECT_THAT(in_c("void f(double a, frag_in y) {} FRAG_REGISTER(f);"),
              HasSubstr("f.c:2: parameter 2 is `name` here, but a frag_in in C"));
  EXPECT_THAT(in_c("void f(double a, frag_out y) { frag_set_real(y, a); }"), HasSubstr("which needs FRAG_REGISTER ["));

  const auto in_fortran = [&](const std::string& type, const std::string& binding, const std::string& last) {
    return refusal("f.f90", "subroutine f(a, y) " + binding + "\nuse frag_fragment\n" + type +
                                " :: a\ntype(frag_out) :: y\nend\n" + last);
  };
  EXPECT_THAT(in_fortran("real", "bind(c)", "!$frag register(f)"),
              HasSubstr("f.f90:6: cannot register `f`: parameter 1 must be"));
  EXPECT_THAT(in_fortran("character(*)", "bind(c)", "!$frag register(f)"), HasSubstr("frag_string"));
  for (const char* type : {"real(8), dimension(4)", "real(8), dimension(:)", "real(8), dimension(*)",
                           "real(8), pointer", "real(8), allocatable"})
    EXPECT_THAT(in_fortran(type, "bind(c)", "!$frag register(f)"), HasSubstr("no array or pointer")) << type;
  EXPECT_THAT(in_fortran("integer", "bind(c)", "!$frag register(f)"), HasSubstr("but an integer in Fortran"));
  EXPECT_THAT(in_fortran("real(8)", "", "!$frag register(f)"), HasSubstr("the Fortran subroutine needs `bind(c)`"));
  EXPECT_THAT(in_fortran("real(8)", "bind(c)", "!$frag registered f"),
              HasSubstr("f.f90:6: expected `!$frag register(NAME)`"));
  EXPECT_THAT(in_fortran("real(8)", "bind(c)", ""), HasSubstr("`!$frag register(f)` on a line"));
  EXPECT_THAT(in_fortran("no type", "bind(c)", ""), AllOf(HasSubstr("f.f90:3"), HasSubstr("cannot compile `f.f90`")));
  EXPECT_THAT(in_fortran("real(8)", "bind(c, name='free')", "!$frag register(f)"),
              HasSubstr("the C library has that name too"));
  write_file("a.fa", "sub main() { df y; f(1.5, y); print(y); }");
  EXPECT_THAT(in_fortran("real(8)", "bind(c)", ""), HasSubstr("`!$frag register(f)` on a line"));
}

}  // namespace
}  // namespace frag::driver
