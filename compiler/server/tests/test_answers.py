"""Definition, hover and completion. Most of the texts do not parse, as while one types."""

import re
from pathlib import Path
from urllib.parse import unquote

from client import CURSOR, ROOT, ServerTest, examples, point, text_in

TARGET = "→"
NODE = """const int N = 4;
struct Cell { double mass; };
// Passes a number on.
task node connected with grid(1) periodic
uses { int own, got; Cell cells[N]; }
sends { pass to Neighbor_East = own; }
receives { take from Neighbor_West = got matches pass; }
"""
RING = 'use "node.mdl";\ninstances node[4];\nsub main() { df own, y; '


class Definition(ServerTest):
    def expect(self, marked: str, name: str = "main.fa") -> None:
        """The CURSOR leads to the TARGET."""
        with self.subTest(marked):
            found = self.ask("definition", marked.replace(TARGET, ""), self.folder / name)
            plain = marked.replace(CURSOR, "")
            self.assertEqual(found and found["range"]["start"], point(plain, plain.index(TARGET)))

    def target(self, marked: str) -> tuple[str, str]:
        """The name of the file, and the rest of the line."""
        found = self.ask("definition", marked)
        path = Path(unquote(found["uri"].removeprefix("file://")))
        start = found["range"]["start"]
        return path.name, path.read_text().split("\n")[start["line"]][start["character"] :]

    def test_follows_the_scopes(self) -> None:
        self.expect("sub main() { df x; { print(‸x); df →x; } }")
        self.expect("sub main() { df →x; { df x; } print(x‸); }")
        self.expect("param int →n = 1;\nsub f(int n) {}\nsub main() print(‸n);")
        self.expect("param int n = 1;\nsub f(#in int →n) print(‸n);")
        self.expect("sub f(int →i) for i = 0..‸i print(i);")
        self.expect("sub f(name x) while x[‸t] > 0, →t = 0..out x {}")
        self.expect("sub f(int k, name x) print(sum(x[‸k] for →k = 0..k));")
        self.expect("sub f(int →b) let a = ‸b, b = 1 print(a);")
        self.expect("sub f(name r) accumulator →a = 0 by sum out r ‸a.add(1);")
        self.expect("sub f() { const →c = 1; } @ { priority: ‸c; }")

    def test_agrees_with_the_checker(self) -> None:
        """Each word takes a new name from the place of its definition. A wrong place leaves a name undeclared."""
        richer = ["dialect/meaning.fa", "dialect/formulas.fa", "medley/exchanges.fa", "scheduling/sharing.fa"]
        renamed = 0
        for path in examples() + [ROOT / "compiler/tests" / name for name in richer]:
            text = path.read_text().replace("sub main", "sub former_main")  # That spares the static checks.
            if path.suffix != ".fa" or "$" in text or {"luna", "modules"} & set(path.relative_to(ROOT).parts):
                continue
            kept = re.findall(r"\b(?:import|as) (\w+)", text)  # An import leads on into its C++.

            def new_name(word: re.Match[str]) -> str:
                if not word[1] or word[1] in kept:
                    return word[0]
                found = self.client.ask("definition", path, point(text, word.start()))
                if not found or found["uri"] != path.as_uri():
                    return word[0]
                return "{}_at_{line}_{character}".format(word[1], **found["range"]["start"])

            before = self.client.check(path, text)
            changed = re.sub(r'//.*|"[^"]*"|\b([A-Za-z_]\w*)', new_name, text)
            self.assertEqual(
                [each["code"] for each in self.client.check(path, changed)], [each["code"] for each in before], path
            )
            self.client.forget(path)
            renamed += changed.count("_at_")
        self.assertGreater(renamed, 2000)

    def test_tells_a_sub_from_a_data_fragment_of_its_name(self) -> None:
        self.expect("import →f(name);\nsub main() { df f; ‸f(f); }")
        self.expect("import f(name);\nsub main() { df →f; f(‸f); }")
        self.expect("import symbol(name) as →f;\nsub main() ‸f(")
        self.expect("sub f() {}\nsub →f() {}\nexport ‸f();")

    def test_works_in_half_typed_text(self) -> None:
        self.expect("sub main() { df →x; for j = 0..9 fill(‸x[")
        self.expect("sub main() { df x; for →j = 0..9 fill(, x[‸j]); }")
        self.expect('sub main() { df →x;\n print("open\n $ ü $LOST print(‸x);\nsub next() {}')
        self.expect("sub main() { if { ‸later(1);\nsub →later(int n) { for")

    def test_counts_columns_in_utf16(self) -> None:
        self.expect('\ufeffsub main() { /* 😀😀 */ df a, →b;\r\n\tprint("𝜋 温度 😀", a,‸b,a); }')

    def test_sees_through_macros(self) -> None:
        self.expect("#define →N 1\nsub main() print($‸N);")
        self.expect("#define N 1\n#undef N\n#define →N 2\nsub main() print($‸N);")
        self.expect("#define TWICE(a) $a + $a\nsub f(int →n) print($TWICE(‸n));")
        self.expect("#define EACH for →i = 0..9\nsub main() $EACH print(‸i);")
        self.expect("#define FIRST ‸u[0]\nsub f(name →u) print($FIRST);")

    def test_leads_into_other_files(self) -> None:
        self.write("part.fa", "// A part.\nsub helper() {}")
        self.assertEqual(self.target('#include "part.fa"\nsub main() ‸helper('), ("part.fa", "helper() {}"))
        self.assertEqual(self.target('#include "pa‸rt.fa"'), ("part.fa", "// A part."))
        self.assertEqual(self.target('use "pa‸rt.fa";'), ("part.fa", "// A part."))
        self.assertEqual(self.target('use "part.fa" as p;\nsub main() ‸p.helper();'), ("part.fa", "// A part."))
        name, line = self.target('use "sparse.fa";\nsub main() sparse.‸cg(')
        self.assertEqual((name, line[:3]), ("sparse.fa", "cg("))

    def test_leads_from_an_included_file_to_its_includer(self) -> None:
        self.write("main.fa", 'sub main() {\ndf x;\n#include "body.fa"\n}')
        found = self.ask("definition", "‸x = 1;", self.folder / "body.fa")
        self.assertEqual((found["uri"], found["range"]["start"]), (self.main.as_uri(), {"line": 1, "character": 3}))

    def test_leads_into_cpp(self) -> None:
        self.write("kernels.cpp", "void fill(int n);\nvoid fill(int n) {}\nFRAG_REGISTER(fill);")
        self.assertEqual(self.target("sub main() { df fill; ‸fill(1); }"), ("kernels.cpp", "fill(int n) {}"))
        self.assertEqual(self.target("import fill(int) as ‸f;"), ("kernels.cpp", "fill(int n) {}"))

    def test_knows_specifications(self) -> None:
        self.expect(NODE.replace("int N", "int →N").replace("[N]", "[‸N]"), "node.mdl")
        self.expect(NODE.replace("struct Cell", "struct →Cell").replace("; Cell", "; ‸Cell"), "node.mdl")
        self.expect(NODE.replace("int own", "int →own").replace("= own;", "= {‸own"), "node.mdl")
        self.expect(NODE.replace("{ pass", "{ →pass").replace("s pass", "s ‸pass"), "node.mdl")
        self.expect(
            "task a sends { m = x; }\ntask b sends { →m = x; }\ntask c receives { r from b matches ‸m; }", "node.mdl"
        )
        self.expect("#define →N 4\ntask t uses { int v[‸N]; }", "node.mdl")
        self.expect("task →N-body uses { int v; }\ntask b connected with ‸N-body", "node.mdl")

    def test_leads_from_an_exchange_into_its_specification(self) -> None:
        self.write("node.mdl", NODE)
        for typed, start in [
            ("‸node.", "node "),
            ("node.‸pass(", "pass "),
            ("node[i].{pass, ‸take}(", "take "),
            ("node.pass(‸own: own", "own, got"),
            ("print(‸N", "N = 4"),
        ]:
            name, line = self.target(RING + typed)
            self.assertEqual((name, line[: len(start)]), ("node.mdl", start))
        self.expect(RING.replace("own", "→own") + "node.pass(own: ‸own")

    def test_is_nothing_elsewhere(self) -> None:
        for marked in [
            "sub f() { df x; } sub g() print(‸x);",
            "sub f(name x) {} // ‸x",
            'sub f(name x) print("‸x");',
            "‸",
        ]:
            self.assertIsNone(self.ask("definition", marked), marked)


class Hover(ServerTest):
    def shown(self, marked: str, name: str = "main.fa") -> str:
        return str(self.ask("hover", marked, self.folder / name)["contents"]["value"])

    def test_shows_a_signature_with_its_comment(self) -> None:
        text = "// Apart.\n\n// Adds.\n// Twice.\nsub add(int n, /* first */\n   #out name x) {}\nsub main() { ‸add("
        self.assertEqual(self.shown(text), "// Adds.\n// Twice.\nsub add(int n, #out name x)")
        text = "param int m;  // Parts.\nparam int n = 4 in 1..9;  // Points.\nparam int k;\nsub main() print("
        self.assertEqual(self.shown(text + "‸n"), "// Points.\nparam int n = 4 in 1..9")
        self.assertEqual(self.shown(text + "‸k"), "param int k")
        self.assertEqual(self.shown("#define AT(i) u[$i]  // An element.\n$‸AT"), "// An element.\n#define AT(i) u[$i]")

    def test_shows_the_cpp_of_a_left_out_import(self) -> None:
        self.write("main.cpp", "// Fills it.\nvoid fill(frag::Out<int> x) {}\nFRAG_REGISTER(fill);")
        self.assertEqual(self.shown("sub main() ‸fill("), "// Fills it.\nvoid fill(frag::Out<int> x)")

    def test_says_what_explain_knows(self) -> None:
        text = (
            "param int m = 8;\nsub main() {\n  df x;\n  for j = 0..m-1 x[j] = j;\n  print(sum(x[k] for k = 0..m-1));\n}"
        )
        name = self.shown(text.replace("x[k]", "‸x[k]"))
        self.assertRegex(name, r"^df x\n\nmade: +where its writers run, spread by the loop at main.fa:4\n")
        self.assertRegex(name, "freed: +by its last reader$")
        self.assertRegex(self.shown(text.replace("for j", "‸for j")), "^placed: +spread over the workers")
        self.assertRegex(
            self.shown(text.replace("= j", "= ‸j")), r"^for j = 0..m-1\n\nplaced: +spread over the workers"
        )
        self.assertEqual(self.shown(text.replace("x[k]", "‸x[k")), "df x")

    def test_says_what_explain_knows_of_a_specification(self) -> None:
        self.assertIn("to Neighbor[1], ASYNC: 1 element", self.shown(NODE.replace("{ pass", "{ ‸pass"), "node.mdl"))
        self.assertIn("8 bytes, aligned to 8", self.shown(NODE.replace("; Cell", "; ‸Cell"), "node.mdl"))
        self.assertRegex(
            self.shown(RING.replace("node[", "‸node[") + "}"), r"(?s)^// Passes a number on.\ntask node .*layout"
        )

    def test_shows_what_the_manual_says(self) -> None:
        program, shown = re.findall(r"(?s)```\w*\n(.*?)\n```", (ROOT / "docs/editors.md").read_text())[:2]
        (error,) = self.client.check(self.folder / "squares.fa", program)
        self.assertEqual((error["code"], text_in(program, error["range"])), ("never-written", "square[m]"))
        self.assertEqual(self.shown(program.replace("square[m]", "‸square[m-1]"), "squares.fa"), shown)

    def test_is_markdown_if_the_editor_reads_that(self) -> None:
        self.client = self.start()
        self.client.initialize(capabilities={"textDocument": {"hover": {"contentFormat": ["markdown"]}}})
        self.assertEqual(
            self.ask("hover", "sub ‸f() {}")["contents"], {"kind": "markdown", "value": "```fa\nsub f()\n```"}
        )


class Completion(ServerTest):
    def labels(self, marked: str, name: str = "main.fa") -> list[str]:
        items = self.ask("completion", marked, self.folder / name)
        return [item["label"] for item in sorted(items, key=lambda item: str(item["sortText"]))]

    def test_offers_the_subs_of_a_standard_module(self) -> None:
        items = self.ask("completion", 'use "sparse.fa";\nsub main() {\n  sparse.‸\n  print(1);\n}')
        (multiply,) = [item for item in items if item["label"] == "multiply"]
        self.assertRegex(multiply["detail"], r"^sub multiply\(#in int blocks, .*\)$")
        module = (ROOT / "fragments/modules/sparse.fa").read_text()
        self.assertIn(f"\n\n{multiply['documentation']}\n{multiply['detail']}", module)

    def test_puts_subs_before_imports_and_leaves_out_main(self) -> None:
        self.write("part.fa", "import a(int);\nsub b() {}\nsub main() {}")
        self.assertEqual(self.labels('use "part.fa" as p;\nsub own() { p.‸'), ["b", "a"])
        self.assertEqual(self.labels('use "part.fa" as p;\nsub own() { p.b‸ }'), ["b", "a"])

    def test_offers_what_is_in_scope(self) -> None:
        self.write("main.cpp", "void kernel() {} FRAG_REGISTER(kernel);")
        text = 'use "npy.fa";\nparam int n;\nsub f(int other) {}\nsub main() { df x; { df gone; } for j = 0..n %s'
        everywhere = ["f", "kernel", "main", "n", "npy", "x"]
        self.assertCountEqual(self.labels(text % "f(‸"), everywhere + ["j"])
        self.assertCountEqual(self.labels(text % "f(j); ‸ }"), everywhere)
        self.assertCountEqual(self.labels(text % "f(j); ‸"), everywhere)

    def test_offers_macros_and_the_members_of_tasks(self) -> None:
        self.write("node.mdl", NODE)
        self.assertEqual(self.labels("#define A 1\n#define B 2\nsub main() print($‸"), ["A", "B"])
        self.assertEqual(self.labels(RING + "node.‸"), ["pass", "take"])
        self.assertLessEqual({"got", "cells", "y"}, set(self.labels(RING + "node.pass(‸")))
        self.assertLessEqual({"own", "N"}, set(self.labels(NODE.replace("= own;", "= ‸"), "node.mdl")))

    def test_is_silent_in_comments_strings_and_numbers(self) -> None:
        for typed in ["// npy.‸", '"npy.‸', "/* ‸ */", "for i = 0..‸", "x = 1.‸", "x = 12‸", "unknown.‸"]:
            self.assertEqual(self.labels('use "npy.fa";\nsub main() { ' + typed), [], typed)
