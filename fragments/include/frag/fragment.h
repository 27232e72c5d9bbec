// The C interface of code fragments; docs/c-and-fortran.md is its manual. It needs C11.
//
//   void scale(double factor, frag_in x, frag_out y) {
//     int64_t n;
//     const double* from = FRAG_READ(double, x, &n);
//     double* to = FRAG_ALLOCATE(double, y, n);
//     for (int64_t i = 0; i < n; ++i) to[i] = factor * from[i];
//   }
//   FRAG_REGISTER(scale);
//
// A function here that meets a mistake ends the run, and does not return.
#ifndef FRAG_FRAGMENT_H
#define FRAG_FRAGMENT_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// The parameters `value`, `value -> name`, `name`, `value[]` and `name[]`. None may outlive the call that received it.
typedef struct frag_in {
  void* state;
} frag_in;
typedef struct frag_inout {
  void* state;
} frag_inout;
typedef struct frag_out {
  void* state;
} frag_out;
typedef struct frag_in_set {
  void* state;
} frag_in_set;
typedef struct frag_out_set {
  void* state;
} frag_out_set;

/// The elements of an input as `Element`s, which may be numbers or structures. `count` gets their number, or is NULL.
#define FRAG_READ(Element, input, count) ((const Element*)frag_read(input, FRAG_DETAIL_TYPE(Element), count))
/// Likewise for an input that the function overwrites, and that then is the output.
#define FRAG_CHANGE(Element, taken_over, count) ((Element*)frag_change(taken_over, FRAG_DETAIL_TYPE(Element), count))
/// Makes the output a block of `count` uninitialised elements, aligned to 64 bytes.
#define FRAG_ALLOCATE(Element, output, count) ((Element*)frag_allocate(output, FRAG_DETAIL_TYPE(Element), count))

// These make the output a value that .fa expressions can use.
void frag_set_integer(frag_out output, int64_t number);
void frag_set_real(frag_out output, double number);
void frag_set_string(frag_out output, const char* text);

/// 0 for an optional input that is left out, which is also empty.
int frag_is_present(frag_in input);

// Members count from 0.
int64_t frag_in_count(frag_in_set set);
frag_in frag_in_member(frag_in_set set, int64_t member);
int64_t frag_out_count(frag_out_set set);
frag_out frag_out_member(frag_out_set set, int64_t member);

/// Ends the run with this message, and the line of the .fa file.
__attribute__((noreturn, format(printf, 1, 2))) void frag_fail(const char* format, ...);

// The rest is for the macros, and for Fortran.

enum frag_element_kind { FRAG_STRUCTURE = 1, FRAG_SIGNED, FRAG_UNSIGNED, FRAG_FLOATING, FRAG_COMPLEX };

const void* frag_read(frag_in input, int kind, int bytes, int64_t* count);
void* frag_change(frag_inout taken_over, int kind, int bytes, int64_t* count);
void* frag_allocate(frag_out output, int kind, int bytes, int64_t count);
void frag_fail_later(const char* message);

#ifdef __cplusplus
}
#else

// clang-format off
#define FRAG_DETAIL_TYPE(Element) _Generic((Element*)0,                                                            \
    float*: FRAG_FLOATING, double*: FRAG_FLOATING, long double*: FRAG_FLOATING,                                    \
    float _Complex*: FRAG_COMPLEX, double _Complex*: FRAG_COMPLEX, long double _Complex*: FRAG_COMPLEX,            \
    char*: (char)-1 < 0 ? FRAG_SIGNED : FRAG_UNSIGNED,                                                             \
    signed char*: FRAG_SIGNED, short*: FRAG_SIGNED, int*: FRAG_SIGNED, long*: FRAG_SIGNED, long long*: FRAG_SIGNED, \
    _Bool*: FRAG_UNSIGNED, unsigned char*: FRAG_UNSIGNED, unsigned short*: FRAG_UNSIGNED, unsigned*: FRAG_UNSIGNED, \
    unsigned long*: FRAG_UNSIGNED, unsigned long long*: FRAG_UNSIGNED,                                             \
    default: FRAG_STRUCTURE), (int)sizeof(Element)
// clang-format on

/// As in C++, but the function cannot be `static`.
#define FRAG_REGISTER(function) FRAG_DETAIL_REGISTER(function, "pure", __LINE__)
#define FRAG_REGISTER_READER(function) FRAG_DETAIL_REGISTER(function, "reading", __LINE__)
#define FRAG_REGISTER_IMPURE(function) FRAG_DETAIL_REGISTER(function, "impure", __LINE__)

// mdl-fragc finds this text in the object, reads the function's parameters there, and registers it in C++.
#define FRAG_DETAIL_REGISTER(function, purity, line)           \
  __attribute__((used)) static char frag_marker_##function[] = \
      "mdl-frag-"                                              \
      "c-kernel-1|" #function "|" purity "|" FRAG_DETAIL_QUOTE(line) "|" __FILE__
#define FRAG_DETAIL_QUOTE(text) #text

#endif
#endif
