// The fixed vocabulary of MeDLey: number types, collectives and operators.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "lang/medley/specification.hpp"

namespace frag::lang::medley {

constexpr char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

/// Keywords and type names may be written in any letter case.
constexpr bool same_word(std::string_view a, std::string_view b) { return std::ranges::equal(a, b, {}, lower, lower); }

struct NumberType {
  std::string_view spelling;
  DataType::Kind kind;
  int bytes;
};

/// The start of `Specification::types`.
inline constexpr auto kNumberTypes = std::to_array<NumberType>({
    {"char", DataType::Kind::signed_integer, 1},
    {"signed char", DataType::Kind::signed_integer, 1},
    {"short", DataType::Kind::signed_integer, 2},
    {"int", DataType::Kind::signed_integer, 4},
    {"long", DataType::Kind::signed_integer, 8},
    {"long long", DataType::Kind::signed_integer, 8},
    {"unsigned char", DataType::Kind::unsigned_integer, 1},
    {"unsigned short", DataType::Kind::unsigned_integer, 2},
    {"unsigned int", DataType::Kind::unsigned_integer, 4},
    {"unsigned long", DataType::Kind::unsigned_integer, 8},
    {"unsigned long long", DataType::Kind::unsigned_integer, 8},
    {"float", DataType::Kind::floating, 4},
    {"double", DataType::Kind::floating, 8},
});

struct OperationForm {
  enum class Family : std::uint8_t { broadcast, transfer, segmented, reduction, barrier };

  std::string_view spelling;
  Family family;
  bool has_root = false;
  bool has_subset = false;
};

/// Indexed by `Operation`.
inline constexpr auto kOperations = std::to_array<OperationForm>({
    {"Bcast", OperationForm::Family::broadcast, true},
    {"Mcast", OperationForm::Family::broadcast, true, true},
    {"Scatter", OperationForm::Family::transfer, true},
    {"ScatterV", OperationForm::Family::segmented, true},
    {"Gather", OperationForm::Family::transfer, true},
    {"GatherV", OperationForm::Family::segmented, true},
    {"Allgather", OperationForm::Family::transfer},
    {"AllgatherV", OperationForm::Family::segmented},
    {"Alltoall", OperationForm::Family::transfer},
    {"AlltoallV", OperationForm::Family::segmented},
    {"Reduce", OperationForm::Family::reduction, true},
    {"Allreduce", OperationForm::Family::reduction},
    {"ReduceScatter", OperationForm::Family::reduction},
    {"Barrier", OperationForm::Family::barrier},
    {"SBarrier", OperationForm::Family::barrier, false, true},
});
static_assert(kOperations.size() == static_cast<std::size_t>(Operation::subset_barrier) + 1);

constexpr const OperationForm& form_of(Operation operation) { return kOperations[static_cast<std::size_t>(operation)]; }

/// Indexed by `Operator`, without the prefix `MDL_`.
inline constexpr auto kOperators = std::to_array<std::string_view>(
    {"SUM", "PROD", "MIN", "MAX", "LAND", "LOR", "LXOR", "BAND", "BOR", "BXOR", "MINLOC", "MAXLOC"});
static_assert(kOperators.size() == static_cast<std::size_t>(Operator::function));

/// What follows `Neighbor_`: for each dimension, a step back and a step forward.
inline constexpr auto kDirections = std::to_array<std::string_view>({"West", "East", "South", "North", "Down", "Up"});

}  // namespace frag::lang::medley
