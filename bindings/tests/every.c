#include <frag/fragment.h>
#include <time.h>

void multiply(double a, frag_in x, frag_out y, frag_out addresses) {
  int64_t n = 0;
  const double* from = FRAG_READ(double, x, &n);
  double* to = FRAG_ALLOCATE(double, y, n);
  for (int64_t i = 0; i < n; ++i) {
    if (from[i] == -13) frag_fail("element %d is unlucky", (int)i);
    to[i] = a * from[i];
  }
  int64_t* both = FRAG_ALLOCATE(int64_t, addresses, 2);
  both[0] = (intptr_t)from;
  both[1] = (intptr_t)to;
}
FRAG_REGISTER(multiply);

void nap(int before, frag_out after) {
  nanosleep(&(struct timespec){.tv_nsec = 1000000}, 0);
  frag_set_integer(after, before + 1);
}
FRAG_REGISTER(nap);
