#include "compiler/views/views.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>
#include <regex>

#include "compiler/graph/expression_text.hpp"
#include "compiler/passes/passes.hpp"
#include "compiler/tests/oracle/generator/generator.hpp"
#include "compiler/tests/oracle/load.hpp"

namespace frag::compiler {
namespace {

using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

using View = std::string (*)(const Graph&, const lang::Sources&);

/// A function named `save` is impure.
std::string show(View view, const std::string& program, const std::string& path = "a.fa") {
  lang::Sources sources;
  Graph graph = oracle::load_graph(path, program, sources);
  for (Function& function : graph.functions) {
    if (function.declaration.spelling == "save") function.is_pure = false;
  }
  run_passes(graph);
  return view(graph, sources);
}

constexpr const char* kHeat = R"(param int m = 8;
import relax(value -> name, value, value, name);
sub main() {
  df x, e, d, worst, steps;
  worst[0] = 1;
  for j = 0..m-1 { x[0][j] = j; e[j] = j; }
  while worst[t] > 0, t = 0..out steps {
    for j = 0..m-1 relax(x[t][j] -> x[t+1][j], x[t][j+1]{0} if j < m-1, e[j], d[t][j]);
    worst[t+1] = max(d[t][j] for j = 0..m-1);
  }
  print(x[steps][0]);
})";

constexpr const char* kPermute = R"(import save(value);
sub permute(name x, name order, name y) {
  for k = 0..9 y[k] = x[order[k]];
}
sub main() {
  df x, order, y, unread;
  for k = 0..9 x[k] = k;
  for k = 0..9 { order[k] = 9 - k; unread[k] = k; }
  permute(x, order, y);
  for k = 0..9 save(y[k]{k});
})";

TEST(ExpressionText, HasOnlyTheParenthesesThatItNeeds) {
  const std::pair<const char*, const char*> cases[] = {
      {"((a * b) + c)", "a * b + c"},
      {"(a + b) * c", "(a + b) * c"},
      {"(a - b) - (b - c)", "a - b - (b - c)"},
      {"-(a + b) * (-c)", "-(a + b) * -c"},
      {"-(-a)", "-(-a)"},
      {"((a < b) && (!c)) || (a == c)", "a < b && !c || a == c"},
      {"(a || b) && c", "(a || b) && c"},
      {"a ^ (1 << b)", "a ^ 1 << b"},
      {"(a ^ b) + c", "(a ^ b) + c"},
      {"a ? b : (c ? a : b)", "a ? b : (c ? a : b)"},
      {"min((a), abs(b + c))", "min(a, abs(b + c))"},
      {"int(r * 2.0 + 1e-15)", "int(r * 2.0 + 1e-15)"},
      {R"(s + "a\"\\\n")", R"(s + "a\"\\\n")"},
      {"x[(x[a] + 1) % b]", "x[(x[a] + 1) % b]"},
  };
  for (const auto& [written, expected] : cases) {
    lang::Sources sources;
    const Graph graph = oracle::load_graph(
        "a.fa", std::string("sub main(int a, int b, int c, real r, string s) { df x; print(") + written + "); }",
        sources);
    EXPECT_EQ(expression_text(graph, graph.nodes.back().operands.front()), expected);
  }
}

TEST(Explain, DescribesAStencilOnTheFastPath) {
  EXPECT_EQ(show(explain, kHeat), R"(a.fa:3: sub main
  a.fa:6: for j = 0..m - 1
    placed:     spread over the workers in blocks of 0..m - 1
    because:    its iterations do not form a chain
    arcs:       all on the fast path
  a.fa:7: while worst[t] > 0, t = 0..out steps
    placed:     the workers go through its iterations together, and share the work inside
    because:    its iterations wait for each other through x
    arcs:       all on the fast path
    recorded:   yes
    checkpoint: cut between its iterations, saving what is still needed of d, worst, x
  a.fa:8: for j = 0..m - 1
    placed:     spread over the workers in blocks of 0..m - 1
    because:    its iterations do not form a chain
    arcs:       all on the fast path
  a.fa:9: max(... for j = 0..m - 1)
    placed:     spread over the workers in blocks of 0..m - 1
    because:    its terms are combined in a fixed tree
    arcs:       all on the fast path
  a.fa:4: df x
    made:       where its writers run, spread by the loops at a.fa:6, a.fa:8
    sent:       straight to its readers
    freed:      by its last reader
  a.fa:4: df e
    made:       where its writers run, spread by the loop at a.fa:6
    sent:       straight to its readers
    freed:      by its last reader
    held:       while a loop that reads it again and again lasts: a.fa:7
  a.fa:4: df d
    made:       where its writers run, spread by the loop at a.fa:8
    sent:       straight to its readers
    freed:      by its last reader
  a.fa:4: df worst
    made:       where its writers run
    sent:       straight to its readers
    freed:      by its last reader
  a.fa:4: df steps
    made:       where its writers run
    sent:       straight to its readers
    freed:      by its last reader

4 loops and 5 names: all on the fast path.
)");
}

TEST(Explain, SaysWhatWasNotProved) {
  EXPECT_EQ(show(explain, kPermute), R"(a.fa:5: sub main
  a.fa:7: for k = 0..9
    placed:     spread over the workers in blocks of 0..9
    because:    its iterations do not form a chain
    arcs:       some on the general path
  a.fa:8: for k = 0..9
    placed:     spread over the workers in blocks of 0..9
    because:    its iterations do not form a chain
    arcs:       all on the fast path
  a.fa:10: for k = 0..9
    placed:     spread over the workers of rank 0 in blocks of 0..9
    because:    its iterations do not form a chain
    arcs:       all on the fast path
  a.fa:6: df x
    made:       where its writers run, spread by the loop at a.fa:7
    sent:       to a store, in which readers on the general path look it up
    freed:      when the call of permute ends
    not proved: x[order[k]] at a.fa:3: its index is read from data inside the loop over `k`
  a.fa:6: df order
    made:       where its writers run, spread by the loop at a.fa:8
    sent:       straight to its readers
    freed:      by its last reader
  a.fa:6: df y
    made:       where its writers run, spread by the loop at a.fa:3
    sent:       straight to its readers
    freed:      by its last reader
    sliced:     y[k]{k} at a.fa:10: only the reader knows the bounds, so the whole block travels
  a.fa:6: df unread
    made:       where its writers run, spread by the loop at a.fa:8
    freed:      at once: nothing reads it

a.fa:2: sub permute
  a.fa:3: for k = 0..9
    placed:     spread over the workers in blocks of 0..9
    because:    its iterations do not form a chain
    arcs:       some on the general path

Functions that run on rank 0 unless a locator says otherwise
  a.fa:1: save
    because:    it is registered with FRAG_REGISTER_IMPURE

4 loops and 4 names: 2 loops and 1 name on the general path.
)");
}

TEST(Explain, HasAnOutlineOfAFewLines) {
  EXPECT_EQ(show(outline, kHeat), R"(Loops spread over the workers: a.fa:6, a.fa:8, a.fa:9
Loops that they go through together: a.fa:7
Time loops that are recorded: a.fa:7
Checkpoints cut these loops:
  a.fa:7, saving what is still needed of d, worst, x
--explain-all goes through each loop and name.
4 loops and 5 names: all on the fast path.
)");
  EXPECT_THAT(show(outline, kPermute),
              AllOf(HasSubstr("general path:\n  x[order[k]] at a.fa:3: its index is read from data"),
                    HasSubstr("whole block travels: y[k]{k} at a.fa:10\n"), HasSubstr("says otherwise: save\n")));
  EXPECT_LT(std::ranges::count(show(outline, oracle::generate_programs(1, 20)), '\n'), 30);
}

TEST(Explain, LeavesOutSubsWithNothingToSay) {
  EXPECT_THAT(show(explain, "sub set(name x) { x = 1; } sub main() { df x; set(x); print(x); }"),
              AllOf(HasSubstr("sub main"), Not(HasSubstr("sub set"))));
}

TEST(Explain, SaysWhenAStoredValueIsFreed) {
  const auto reading = [](const std::string& element) {
    return show(explain, R"(sub main() { df x, next;
      for j = 0..9 { x[0][j] = j; next[j] = 9 - j; }
      while t < 99, t = 0..out next[10]
        for j = 0..9 x[t+1][j] = )" +
                             element + "; }");
  };
  EXPECT_THAT(reading("x[t][next[j]]"), HasSubstr("freed:      at the end of each iteration of the loop at a.fa:3\n"));
  EXPECT_THAT(reading("x[t][j] + x[min(t, next[j])][j]"),
              HasSubstr("freed:      when the block that declares it ends\n"));
}

TEST(Explain, NamesEnsembles) {
  const auto sweeping = [](const std::string& member) {
    return show(explain, R"(
      sub solve(int m, name y) { df x, n; x[0] = m; while x[t] < 99, t = 0..out n x[t+1] = x[t] + 1; y = n; }
      sub report(int m) { df y; solve(m, y); print(y); }
      sub main() { df y; for m = 0..9 )" +
                             member + " }");
  };
  for (const char* member : {"solve(m, y[m]);", "report(m);", "{ df n; while t < m, t = 0..out n {} y[m] = n; }"})
    EXPECT_THAT(sweeping(member), HasSubstr("ensemble:   its iterations are members")) << member;
  EXPECT_THAT(sweeping("y[m] = m;"), Not(HasSubstr("ensemble:")));
}

TEST(Explain, DescribesChains) {
  EXPECT_THAT(show(explain, "sub main() { df x; x[9] = 1; for k = 0..8 x[k] = x[k+1]; print(x[0]); }"),
              AllOf(HasSubstr("on one worker\n"), HasSubstr("wait for each other through x\n"),
                    HasSubstr("from the last iteration to the first")));
}

TEST(Placement, AlignsLoopsByWhatTheirBoundsMeanAndNotByTheirNames) {
  // The sub's parameter and the loop's bound, with # for the name; the argument; the blocks of that loop.
  const std::array<std::string, 4> cases[] = {
      {"int #", "# - 2", "m", "0..# - 1"},
      {"int #", "# - 1", "m - 1", "0..#"},
      {"int #", "# - 2", "k * m", "0..# - 1"},
      {"int #", "# - 2", "100", "0..# - 1"},
      {"name #", "# - 2", "copy", "0..# - 1"},
      {"name #", "#[1] - 2", "size[0]", "0..#[1] - 1"},
      {"name #", "#[0] - 2", "size[0]", "1..#[0] - 2"},
      {"int #", "# - 2", "k", "1..# - 2"},
      {"int #", "# - 2", "k, y); f(m", "0..# - 1"},
  };
  for (const auto& [parameter, bound, argument, blocks] : cases) {
    const std::string program =
        "sub f(" + parameter + ", name x) { for j = 1.." + bound + " x[j] = j; }\n" +
        "sub main(int m, int k) { df size, copy, a, x, y; copy = m; f(" + argument + ", x);\n" +
        "for j = 0..m-1 a[0][j] = 0; for j = 0..m*k-1 a[1][j] = 0; for j = 0..99 a[2][j] = 0;\n" +
        "for j = 0..size[0][1]-1 a[3][j] = 0; }";
    for (const char* name : {"m", "other"}) {
      const auto named = [&](const std::string& text) { return std::regex_replace(text, std::regex("#"), name); };
      const std::string text = show(explain, named(program));
      EXPECT_THAT(text.substr(text.find("sub f")), HasSubstr(named("in blocks of " + blocks + "\n"))) << named(program);
    }
  }
}

TEST(Dump, ShowsWhatEachPassAdds) {
  lang::Sources sources;
  Graph graph = oracle::load_graph("a.fa", kHeat, sources);
  const std::map<std::string_view, std::string> marks = {
      {"find-verdicts", "refuses NaN"},   {"align-loops", "aligned with 0..m - 1"},  {"find-roles", "read in parts"},
      {"find-carried", "carries x"},      {"place", "spread workers over 0..m - 1"}, {"choose-arcs", "at_exit n"},
      {"shorten-routes", "given [t][j]"}, {"classify-loops", "narrow window"}};
  std::string before = dump(graph, sources);
  EXPECT_THAT(before, HasSubstr("relax(x[t][j] -> x[t + 1][j], x[t][j + 1]{0} if j < m - 1, e[j], d[t][j])"));
  run_passes(graph, [&](std::string_view pass) {
    const std::string after = dump(graph, sources);
    if (marks.contains(pass)) {
      EXPECT_THAT(before, Not(HasSubstr(marks.at(pass))));
      EXPECT_THAT(after, HasSubstr(marks.at(pass)));
    }
    before = after;
  });
}

TEST(Dump, ShowsHowLoopsAndInputsAreClassified) {
  const auto with_inner_loop = [](const std::string& bound) {
    return show(dump, "sub main() { df x; for t = 0..9 for j = 0.." + bound + " x[t+1][j] = x[t][j]; }");
  };
  EXPECT_THAT(with_inner_loop("9"),
              AllOf(HasSubstr("recorded"), Not(HasSubstr("paced")), Not(HasSubstr("its inputs"))));
  EXPECT_THAT(with_inner_loop("t"), Not(HasSubstr("recorded")));
  EXPECT_THAT(show(dump, "C++ sub f(value v) ${{ $}} sub main() { df x; for t = 0..9 { x[t+1] = x[x[t]]; f(x[t]); } }"),
              AllOf(HasSubstr("paced"), HasSubstr("<- x[x[t]]  // indirect"), HasSubstr("may change its inputs")));
}

TEST(Verifier, BlamesThePassThatBreaksTheGraph) {
  // n0 the call, n1 the `while`, n2 its test, n3 `x[t+1] = ...`, n4 the loop over k, n5 its gate, n6 `y[k] = ...`.
  constexpr const char* kProgram = R"(sub f(int n, name x) { df y; for k = 0..n y[k] = x[x[k]]; }
    sub main() { df x, end; f(3, x); while x[t] < 9, t = 0..out end x[t+1] = x[t-1] + 1; })";
  const std::pair<void (*)(Graph&, Node * n), const char*> cases[] = {
      {[](Graph&, Node* n) { n[0].operands.clear(); }, "n0: its arguments do not fit"},
      {[](Graph&, Node* n) { n[0].sub = SubId(2); }, "n0: an id is out of range"},
      {[](Graph&, Node* n) { n[1].kind = NodeKind::for_loop; }, "n2: a test is in no `while`"},
      {[](Graph&, Node* n) { n[1].spread = Spread::workers; }, "n1: only a `for` is spread"},
      {[](Graph&, Node* n) { n[3].block = n[1].block; }, "r[0-9]: a step is at the wrong node"},
      {[](Graph&, Node* n) { n[3].outputs[0].slot = 2; }, "n3: an access has no slot"},
      {[](Graph&, Node* n) { n[3].locator = n[3].operands[0]; }, "n3: a variable is out of scope"},
      {[](Graph&, Node* n) { n[3].outputs[0].name = n[6].outputs[0].name; }, "n3: a name is out of scope"},
      {[](Graph&, Node* n) { n[4].bounds.last = n[6].outputs[0].indices[0]; }, "n4: a variable is out of scope"},
      {[](Graph&, Node* n) { n[6].inputs[0].why_stored.clear(); }, "n6: an input is not either pushed or stored"},
      {[](Graph&, Node* n) { ++n[6].slot_count; }, "b[0-9]: its slots are miscounted"},
      {[](Graph& g, Node* n) { n[3].operands[0] = g.expressions.read({}, {}); }, "n3: an expression has an unknown"},
      {[](Graph& g, Node* n) { g.blocks[n[5].body].owner = NodeId(4); }, "b[0-9]: it has the wrong owner"},
      {[](Graph& g, Node* n) { g.nodes.add(n[6]); }, "the graph: a node or a sub is lost"},
      {[](Graph& g, Node*) { std::ranges::reverse(g.callees_first); }, "n0: its sub comes after it"},
      {[](Graph& g, Node*) { g.routes[RouteId(0)].name = NameId(0); }, "r0: it feeds an input of another name"},
  };
  for (const auto& each : cases) {
    const auto compile = [&] {
      lang::Sources sources;
      Graph graph = oracle::load_graph("a.fa", kProgram, sources);
      run_passes(graph, [&](std::string_view pass) {
        if (pass == "choose-arcs") each.first(graph, graph.nodes.data());
      });
    };
    EXPECT_THAT(compile, testing::ThrowsMessage<std::logic_error>(
                             testing::ContainsRegex(std::string("`choose-arcs`: ") + each.second)));
  }
}

TEST(Dot, DrawsTheBipartiteGraph) {
  EXPECT_EQ(show(emit_dot, "sub main() { df x, y; for k = 0..9 y[k] = x[x[k]]; }"), R"dot(digraph program {
  subgraph cluster_0 {
    label="sub main()";
    name0 [shape=ellipse, label="x"];
    name1 [shape=ellipse, label="y"];
    subgraph cluster_1 {
      label="for k = 0..9";
      node1 [shape=diamond, label="=", tooltip="a.fa:1"];
      subgraph cluster_2 {
        label="await x[k]";
        node2 [shape=box, label="=", tooltip="a.fa:1"];
      }
    }
  }
  name0 -> node1 [label="[k]"];
  name0 -> node2 [label="[x[k]]", style=dashed];
  node2 -> name1 [label="[k]"];
}
)dot");
}

TEST(Json, ListsNamesNodesAndArcs) {
  const nlohmann::json graph = nlohmann::json::parse(show(emit_json, kPermute));
  EXPECT_EQ(graph["version"], 1);
  std::vector<std::string> stored;
  for (const nlohmann::json& arc : graph["arcs"]) {
    if (!arc.contains("why_stored")) continue;
    const nlohmann::json& name = graph["names"][arc["name"].get<int>()];
    const nlohmann::json& node = graph["nodes"][arc["node"].get<int>()];
    stored.push_back(
        nlohmann::json{name["spelling"], name["kind"], arc["indices"], node["text"], node["place"]}.dump());
  }
  EXPECT_THAT(stored,
              testing::ElementsAre(
                  R"(["x","parameter",["order[k]"],"y[k] = x[order[k]]",{"column":16,"file":"a.fa","line":3}])"));
}

TEST(Views, KeepUsersTextAsText) {
  const std::string program = R"(sub main(string s) { if s == "\"]; {} \\N &lt; тепло" print(s); })";
  const std::string path = "my \"dir\"\\\xff.fa";
  EXPECT_THAT(show(emit_dot, program, path), AllOf(HasSubstr(R"(label="if s == \"\\\"]; {} \\\\N &amp;lt; тепло\"";)"),
                                                   HasSubstr(R"(tooltip="my \"dir\"\\)")));
  const nlohmann::json gate = nlohmann::json::parse(show(emit_json, program, path))["nodes"][0];
  EXPECT_EQ(gate["condition"], R"(s == "\"]; {} \\N &lt; тепло")");
  EXPECT_EQ(gate["place"]["file"], "my \"dir\"\\\uFFFD.fa");
}

TEST(Views, ShowRandomPrograms) {
  const std::string programs = oracle::generate_programs(1, 20);
  EXPECT_THAT(show(explain, programs), AllOf(EndsWith(" path.\n"), Not(HasSubstr("$"))));
  EXPECT_THAT(show(dump, programs), HasSubstr("sub p20()"));
  EXPECT_THAT(show(emit_dot, programs), HasSubstr("label=\"sub p20()\""));
  EXPECT_TRUE(nlohmann::json::accept(show(emit_json, programs)));
}

}  // namespace
}  // namespace frag::compiler
