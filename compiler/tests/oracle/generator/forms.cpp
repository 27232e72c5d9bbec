#include "compiler/tests/oracle/generator/forms.hpp"

namespace frag::oracle {
namespace {

using enum Space;
using enum Rate;

constexpr std::string_view kNext = "for j = 0..m-1 $A[j] = (3 * j + 1 + $t) % m;";
constexpr std::string_view kSharedList = "choose(#(0), m, m, 0, $A);";
constexpr std::string_view kOwnLists = "for j = 0..m-1 choose(#(j), 1 + j % 4, m, 0, $A[j]);";
constexpr std::string_view kNearLists = "for j = 0..m-1 count_up(#(j), 3, j + m - 2 + $t % 2, 2, m, $A[j]);";
constexpr std::string_view kRows = "count_up(#(0), m + 1, 0, 3, 4 * m, $A); choose(#(0), 3 * m, m, 0, $B);";
constexpr std::string_view kOfRow = "for d = at($A, j)..at($A, j + 1) - 1";

constexpr Form kForms[] = {
    // Neighbours.
    {"neighbour", line, "$X[j - 1]", "if j > 0"},
    {"window", line, "$X[d]", "for d = max(j - 2, 0)..min(j + 2, m - 1)"},
    {"ring", line, "$X[(j + 1) % m]"},
    {"ring_set", line, "$X[(j + d + m) % m]", "for d = -1..1"},
    {"ring_directions", line, "$A[(j + 1 - d + m) % m][d]", "for d = 0..2",
     "for j = 0..m-1 deal(#(j), words, $X[j], $A[j][d] for d = 0..2);", each_step},
    {"torus", plane, "$X[(i + 1) % nx][(j + ny - 1) % ny]"},
    {"torus_set", plane, "$X[(i + d / 3 - 1 + nx) % nx][(j + d % 3 - 1 + ny) % ny]", "for d = 0..8"},
    {"flat_torus_set", line, "$X[(j / ny + d / 3 - 1 + nx) % nx * ny + (j % ny + d % 3 - 1 + ny) % ny]",
     "for d = 0..8"},
    {"volume_set", volume, "$X[(i + d / 9 - 1 + cx) % cx][(j + d / 3 % 3 - 1 + cy) % cy][(k + d % 3 - 1 + cz) % cz]",
     "for d = 0..26"},
    {"volume_directions", volume,
     "$A[(i + 1 - d / 9 + cx) % cx][(j + 1 - d / 3 % 3 + cy) % cy][(k + 1 - d % 3 + cz) % cz][d]", "for d = 0..26",
     "for i = 0..cx-1 for j = 0..cy-1 for k = 0..cz-1\n"
     "  deal(#((i * cy + j) * cz + k), words, $X[i][j][k], $A[i][j][k][d] for d = 0..26);",
     each_step},

    // Boundaries.
    {"mirror", line, "$X[abs(j - 1)]"},
    {"mirror_set", line, "$X[m - 1 - abs(m - 1 - abs(j + d))]", "for d = -2..2"},
    {"clamp", line, "$X[max(j - 1, 0)]"},
    {"clamp_set", plane, "$X[min(max(i + d, 0), nx - 1)][min(max(j - d, 0), ny - 1)]", "for d = -1..1"},
    {"choice", line, "$X[j == 0 ? m - 1 : j - 1]"},
    {"choice_set", plane, "$X[d < 2 ? (i + 2 * d - 1 + nx) % nx : i][d < 2 ? j : (j + 2 * d - 5 + ny) % ny]",
     "for d = 0..3"},
    {"comparison", line, "$X[j + (j < m - 1) - 2 * (j % 3 == 2 && !(j == 2))]"},

    // Bits.
    {"butterfly", cube, "$X[j ^ (1 << $t % bits)]"},
    {"hypercube", cube, "$X[j ^ (1 << d)]", "for d = 0..bits-1"},
    {"shuffle", cube, "$X[(j << 1 | j >> bits - 1) & p - 1]"},
    {"gray_code", cube, "$X[j ^ j >> 1]"},
    {"binomial_parent", cube, "$X[j & j - 1]"},
    {"masked_ring", cube, "$X[(j + d) & (p - 1)]", "for d = -1..1"},

    // Quotients, products and reals.
    {"reversal", line, "$X[m - 1 - j]"},
    {"stride", line, "$X[(7 * j + 2) % m]"},
    {"parent", line, "$X[j / 2]"},
    {"children", line, "$X[d]", "for d = min(2 * j, m - 1)..min(2 * j + 1, m - 1)"},
    {"flat_transpose", line, "$X[j % nx * ny + j / nx]"},
    {"flattened", plane, "$A[j * nx + i]", "",
     "for i = 0..nx-1 for j = 0..ny-1 fill(#(i * ny + j), words, $X[i][j], 0, $A[i * ny + j]);", each_step},
    {"unflattened", line, "$A[j % nx][j / nx]", "", "for j = 0..m-1 fill(#(j), words, $X[j], 0, $A[j / ny][j % ny]);",
     each_step},
    {"square", line, "$X[j * j % m]"},
    {"two_counters", plane, "$X[i * j % nx][j]"},
    {"skew", plane, "$X[(i + j) % nx][(i + 2 * j) % ny]"},
    {"real_scale", line, "$X[int(j * 0.7)]"},
    {"real_set", line, "$X[int((j + d) * (m - 1.0) / (m + 1))]", "for d = 0..2"},

    // The step in an index of space, and earlier steps.
    {"rotation", line, "$X[(j + $t) % m]"},
    {"rotation_set", line, "$X[(j + $t + d) % m]", "for d = 0..2"},
    {"product_with_step", line, "$X[j * ($t + 1) % m]"},
    {"pivot_row", plane, "$X[$t % nx][j]"},
    {"whole_row", plane, "$X[i][d]", "for d = 0..ny-1"},
    {"older_mirror", line, "$x[$t - 1][abs(j - 1)]", "if $t > 0"},
    {"older_next", line, "$x[$t - 2][$A[j]]", "if $t > 1", kNext},

    // Steps that are read outside the loop.
    {"every_fourth_step", line, "$X[j]", "",
     "for s = 0..steps / 4 { gather(#(s), $x[4 * s][j]{0} for j = 0..m-1, $A[s]); print($A[s]); }", afterwards},
    {"doubling_steps", line, "$X[(j + 1) % m]", "",
     "for s = 0..doublings {\n"
     "  for j = 0..m-1 mix(#(s * m + j), $x[1 << s][j], 0, 0, $A[s][j]);\n"
     "  print($A[s][0]);\n}",
     afterwards},
    {"square_steps", line, "$X[j]", "",
     "for s = 0..doublings { $A[s] = max($x[s * s][j] for j = 0..m-1); $B[s] = $A[s]{0}; print($B[s]); }", afterwards},
    {"tabled_steps", line, "$X[j]", "",
     "for s = 0..2 $B[s] = steps * (s + 1) / 4;\n"
     "for s = 0..2 { gather(#(s), $x[$B[s]][j] for j = 0..m-1, $A[s]); print($A[s]); }",
     afterwards},
    {"listed_steps", line, "$X[j]", "",
     "count_up(#(0), 3, 1, steps / 3, steps, $B);\n"
     "for s in $B { for j = 0..m-1 mix(#(s * m + j), $x[s][j], 0, 0, $A[s][j]); print($A[s][m - 1]); }",
     afterwards},

    // Indices from data.
    {"next", line, "$X[$A[j]]", "", kNext},
    {"next_of_next", line, "$X[$A[$A[j]]]", "", kNext},
    {"changing_next", line, "$X[$A[j]]", "", kNext, each_step},
    {"next_from_state", line, "$X[$A[j] % m]", "", "for j = 0..m-1 mix(#(j), $X[j], 0, 0, $A[j]);", each_step},
    {"chosen_row", plane, "$X[$A % nx][j]", "", "mix(#(0), $X[0][0], 0, 0, $A);", each_step},
    {"chosen_shift", line, "$X[(j + $A) % m]", "", "mix(#(0), 0, 0, 0, $A);"},
    {"written_by_list", line, "$B[j]", "",
     "count_up(#(0), m, $t, 7, m, $A);\nfor j = 0..m-1 fill(#(j), words, $X[j], 0, $B[at($A, j)]);", each_step},
    {"chain_with_sizes_from_data", line, "$X[j]", "",
     "for d = 0..2 $A[d] = d == 0 ? m / 6 : d + 1;\n$B[0] = 0;\n"
     "for a = 0..$A[0]-1 for b = 0..$A[1]-1 for c = 0..$A[2]-1\n"
     "  let e = a * $A[1] * $A[2] + b * $A[2] + c mix(#(e), $B[e], 0, 0, $B[e + 1]);\n"
     "print($B[$A[0] * $A[1] * $A[2]]);"},

    // Lists.
    {"shared_list", line, "$X[at($A, j)]", "", kSharedList},
    {"changing_shared_list", line, "$X[at($A, j)]", "", kSharedList, each_step},
    {"compressed_rows", line, "$X[at($B, d)]", kOfRow, kRows},
    {"remade_compressed_rows", line, "$X[at($B, d)]", kOfRow, kRows, each_epoch},
    {"paired_lists", line, "$A[2][d][j]", "for d in $A[1][j]",
     "for j = 0..m-1 {\n"
     "  count_up(#(j), 3, j + 1, 3, m, $A[0][j]);\n"
     "  count_up(#(j), 3, j + m - 7, 3, m, $A[1][j]);\n"
     "  for d in $A[0][j] fill(#(j), words, $X[j], d, $A[2][j][d]);\n}",
     each_step},
    {"own_list", line, "$X[d]", "for d in $A[j]", kOwnLists},
    {"own_list_by_position", line, "$X[at($A[j], d)]", "for d = 0..size($A[j]) - 1", kNearLists},
    {"own_list_nearby", line, "$X[d]", "for d in $A[j]", kNearLists},
    {"own_list_in_plane", plane, "$X[d / ny][d % ny]", "for d in $A[i][j]",
     "for i = 0..nx-1 for j = 0..ny-1 choose(#(i * ny + j), 2, m, 0, $A[i][j]);"},
    {"remade_own_list", line, "$X[d]", "for d in $A[j]", kNearLists, each_epoch},
    {"changing_own_list", line, "$X[d]", "for d in $A[j]", kOwnLists, each_step},
    {"own_list_from_state", line, "$X[d]", "for d in $A[j]", "for j = 0..m-1 choose(#(j), 2, m, $X[j], $A[j]);",
     each_epoch},
};

}  // namespace

std::span<const Form> all_forms() { return kForms; }

}  // namespace frag::oracle
