// The code fragments of heat.fa. Points are numbered from 1.
#include <cmath>

#include "ucenv.h"

namespace {

int length(const InputDF& block) { return static_cast<int>(block.getSize() / sizeof(double)); }

}  // namespace

extern "C" {

void c_configure(int points_asked, int subdomains_asked, int steps_asked, OutputDF& points, OutputDF& subdomains,
                 OutputDF& steps, OutputDF& lambda, OutputDF& eps) {
  if (points_asked < 1 || subdomains_asked < 1 || steps_asked < 0) ABORT("a size is too small");
  points.setValue(points_asked);
  subdomains.setValue(std::min(subdomains_asked, points_asked));
  steps.setValue(steps_asked);
  lambda.setValue(0.5);
  eps.setValue(1e-13);
}

void c_divide(int points, int subdomains, int j, OutputDF& first, OutputDF& size) {
  first.setValue(1 + j * (points / subdomains) + std::min(j, points % subdomains));
  size.setValue(points / subdomains + (j < points % subdomains ? 1 : 0));
}

void c_initial(int points, int first, int size, OutputDF& u) {
  auto* values = u.create<double>(size);
  for (int k = 0; k < size; k++) {
    const double angle = std::acos(-1.0) * (first + k) / (points + 1);
    values[k] = std::sin(angle) + std::sin(6 * angle);
  }
}

void c_get_borders(const InputDF& u, OutputDF& left, OutputDF& right) {
  left.create<double>(1, u.getData<double>()[0]);
  right.create<double>(1, u.getData<double>()[length(u) - 1]);
}

void c_zero_border(OutputDF& border) { border.create<double>(1, 0.0); }

void c_relax(int colour, int first, double lambda, const InputDF& f, const InputDF& u, const InputDF& left,
             const InputDF& right, OutputDF& next, OutputDF& change) {
  const int size = length(u);
  const auto* source = f.getData<double>();
  const auto* old = u.getData<double>();
  auto* values = next.create<double>(size);
  std::copy_n(old, size, values);
  double largest = 0;
  for (int k = (first + colour) % 2; k < size; k += 2) {
    const double before = k > 0 ? old[k - 1] : *left.getData<double>();
    const double after = k < size - 1 ? old[k + 1] : *right.getData<double>();
    values[k] = (source[k] + lambda * (before + after)) / (1 + 2 * lambda);
    largest = std::max(largest, std::abs(values[k] - old[k]));
  }
  change.setValue(largest);
}

void c_moment(int first, const InputDF& u, OutputDF& moment) {
  double total = 0;
  for (int k = 0; k < length(u); k++) total += (first + k) * u.getData<double>()[k];
  moment.setValue(total);
}

void c_copy(const InputDF& in, OutputDF& out) { out.copy(in); }
void c_set_int(int number, OutputDF& out) { out.setValue(number); }
void c_set_real(double number, OutputDF& out) { out.setValue(number); }
void c_show_int(const char* label, int number) { printf("%s = %d\n", label, number); }
void c_show_real(const char* label, double number) { printf("%s = %.17g\n", label, number); }
}
