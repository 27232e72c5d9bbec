// Pieces of the statements that the front end writes itself, for specifications and libraries.
#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include "lang/program/program.hpp"

namespace frag::lang {

/// Whether an integer expression is this constant.
bool is_literal(const Expr& expr, std::int64_t value);

/// Integer expressions, with constants folded where that makes an index plainer.
Expr integer(std::int64_t value, Span span = {});
Expr apply(Op op, Expr left, Expr right);
inline Expr operator+(Expr left, Expr right) { return apply(Op::add, std::move(left), std::move(right)); }
inline Expr operator-(Expr left, Expr right) { return apply(Op::subtract, std::move(left), std::move(right)); }
inline Expr operator*(Expr left, Expr right) { return apply(Op::multiply, std::move(left), std::move(right)); }
inline Expr operator/(Expr left, Expr right) { return apply(Op::divide, std::move(left), std::move(right)); }
inline Expr operator%(Expr left, Expr right) { return apply(Op::remainder, std::move(left), std::move(right)); }

/// Whether `expr` uses one of the variables `first` to `last`.
bool uses_variables(const Expr& expr, int first, int last);

/// A new name, which `block` declares.
Reference add_local(Program& program, Block& block, std::string spelling, Span span);
/// A new counter, and the expression for it.
Expr add_counter(Program& program, std::string spelling, Span span);
/// `for counter = 0..count-1 body`.
Statement loop(const Expr& counter, Expr count, Statement body, LoopRole role = LoopRole::plain);

}  // namespace frag::lang
