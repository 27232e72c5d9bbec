// The code fragments of iade.fa. Each only allocates its outputs and calls a kernel.

#include <algorithm>
#include <cstdint>
#include <string_view>

#include <frag/fragment.hpp>

#include "kernels.hpp"

namespace {

using In = frag::In<double>;
using InOut = frag::InOut<double>;
using Out = frag::Out<double>;
using Int = std::int64_t;
using Scheme = frag::In<iade::Scheme>;

iade::Profile profile_of(std::string_view data) {
  return data == "sine" ? iade::Profile::sine : iade::Profile::parabola;
}

iade::RedBlack<iade::Results> allocate(const iade::Subdomain& subdomain, Out red, Out black) {
  return {red.allocate(subdomain.reds()), black.allocate(subdomain.blacks())};
}

iade::RedBlack<iade::Results> allocate_like(iade::RedBlack<iade::Values> model, Out red, Out black) {
  return {red.allocate(model.red.size()), black.allocate(model.black.size())};
}

void make_scheme(double lambda, double theta, double r, frag::Out<iade::Scheme> scheme) {
  scheme = iade::Scheme(lambda, theta, r);
}

void init_x(std::string_view data, Int unknowns, Int m, Int j, Out x_red, Out x_black) {
  const iade::Subdomain subdomain(unknowns, m, j);
  iade::init_x(profile_of(data), subdomain, allocate(subdomain, x_red, x_black));
}

void init_l(Scheme scheme, Int unknowns, Int m, Int j, double first, Out l_red, Out l_black, Out next) {
  next = iade::init_l(scheme.value(), first, allocate({unknowns, m, j}, l_red, l_black));
}

void first_y(Scheme scheme, In x_red, In x_black, Out y) { y = iade::first_y(scheme.value(), {x_red, x_black}); }

void init_y(double y, Int unknowns, Int m, Int j, Out y_red, Out y_black) {
  const auto [red, black] = allocate({unknowns, m, j}, y_red, y_black);
  std::ranges::fill(red, y);
  std::ranges::fill(black, y);
}

void init_f(Scheme scheme, In x_red, In x_black, In left, In right, Out f_red, Out f_black) {
  const iade::RedBlack<iade::Values> x{x_red, x_black};
  iade::init_f(scheme.value(), x, {left.value(), right.value()}, allocate_like(x, f_red, f_black));
}

void init_r(Scheme scheme, In x_red, In x_black, In left, In right, In f_red, In f_black, Out r_red, Out r_black,
            Out z_red, Out z_black) {
  const iade::RedBlack<iade::Values> x{x_red, x_black};
  iade::init_r(scheme.value(), x, {left.value(), right.value()}, {f_red, f_black}, allocate_like(x, r_red, r_black),
               allocate_like(x, z_red, z_black));
}

void iade_red(Scheme scheme, In l, In f, InOut x, InOut y, In x_black, In y_black, In right, Out change) {
  change = iade::iade_red(scheme.value(), l, f, x, y, x_black, y_black, right.value());
}

void iade_black(Scheme scheme, In l, In f, InOut x, InOut y, In x_red, In y_red, In left, Out change) {
  change = iade::iade_black(scheme.value(), l, f, x, y, x_red, y_red, left.value());
}

void cg_red(Scheme scheme, InOut x, InOut r, In z, Out next_z, In z_black, In right, Out change) {
  change = iade::cg_red(scheme.value(), x, r, z, next_z.allocate(z.size()), z_black, right.value());
}

void cg_black(Scheme scheme, InOut x, InOut r, InOut z, In z_red, In left, Out change) {
  change = iade::cg_black(scheme.value(), x, r, z, z_red, left.value());
}

void precondition_red(Scheme scheme, In l, In r, Out z, Out y) {
  iade::precondition_red(scheme.value(), l, r, z.allocate(r.size()), y.allocate(r.size()));
}

void precondition_black(Scheme scheme, In l, In r, In z_red, In y_red, In left, Out z) {
  iade::precondition_black(scheme.value(), l, r, z_red, y_red, left.value(), z.allocate(r.size()));
}

void dot(In a_red, In a_black, In b_red, In b_black, Out product) {
  product = iade::dot(a_red, b_red) + iade::dot(a_black, b_black);
}

void redirect(double beta, In z_red, In z_black, InOut p_red, InOut p_black) {
  iade::redirect(beta, z_red, p_red);
  iade::redirect(beta, z_black, p_black);
}

void multiply(Scheme scheme, In p_red, In p_black, In left, In right, Out q_red, Out q_black) {
  const iade::RedBlack<iade::Values> p{p_red, p_black};
  iade::multiply(scheme.value(), p, {left.value(), right.value()}, allocate_like(p, q_red, q_black));
}

void descend(double alpha, In p_red, In p_black, In q_red, In q_black, InOut x_red, InOut x_black, InOut r_red,
             InOut r_black, Out change) {
  change = std::max(iade::descend(alpha, p_red, q_red, x_red, r_red),
                    iade::descend(alpha, p_black, q_black, x_black, r_black));
}

void measure_error(std::string_view data, double time, Int unknowns, Int m, Int j, In x_red, In x_black, Out error) {
  error = iade::error(profile_of(data), time, {unknowns, m, j}, {x_red, x_black});
}

void value_at(Int point, Int unknowns, Int m, Int j, In x_red, In x_black, Out x) {
  x = iade::Subdomain(unknowns, m, j).value_at(point, {x_red, x_black});
}

void interleave(In x_red, In x_black, Out x) {
  const std::span<double> points = x.allocate(x_red.size() + x_black.size());
  for (std::size_t k = 0; k < points.size(); ++k) points[k] = (k % 2 == 0 ? x_black : x_red)[k / 2];
}

}  // namespace

FRAG_REGISTER(make_scheme);
FRAG_REGISTER(init_x);
FRAG_REGISTER(init_l);
FRAG_REGISTER(first_y);
FRAG_REGISTER(init_y);
FRAG_REGISTER(init_f);
FRAG_REGISTER(init_r);
FRAG_REGISTER(iade_red);
FRAG_REGISTER(iade_black);
FRAG_REGISTER(cg_red);
FRAG_REGISTER(cg_black);
FRAG_REGISTER(precondition_red);
FRAG_REGISTER(precondition_black);
FRAG_REGISTER(dot);
FRAG_REGISTER(redirect);
FRAG_REGISTER(multiply);
FRAG_REGISTER(descend);
FRAG_REGISTER(measure_error);
FRAG_REGISTER(value_at);
FRAG_REGISTER(interleave);
