"""What the server reports as one types."""

import os
import re
import subprocess

from client import ROOT, Json, ServerTest, examples, text_in

KERNELS = """#include <frag/fragment.hpp>
// FRAG_REGISTER(retired);
void ramp(std::size_t n, const char* /*title*/, const frag::Out<std::array<double, 3>>& x) {}
FRAG_REGISTER(ramp);
using Cells = frag::In<double>;
void show(Cells x) {}
FRAG_REGISTER_IMPURE(show);
"""


def codes(diagnostics: list[Json]) -> list[str]:
    return [each["code"] for each in diagnostics]


class Diagnostics(ServerTest):
    def test_are_those_of_the_compiler(self) -> None:
        folders = [
            "lang/tests/files",
            "lang/medley/tests/files",
            "compiler/checks/tests/files",
            "compiler/costs/tests/files",
        ]
        # The compiler wants a `main`, and would compile the C++ beside a program that calls unknown names.
        paths = [
            path for folder in folders for path in sorted((ROOT / folder).glob("*.*")) if path.name != "fail_no_main.fa"
        ]
        compared = 0
        for path in paths:
            command = [os.environ["MDLFRAG_COMPILER"], "--check", "--no-auto-sources", str(path)]
            printed = subprocess.run(command, capture_output=True, timeout=100, errors="replace").stderr
            expected = re.findall(
                rf"^{re.escape(str(path))}:(\d+):\d+: (?:error|warning): (.*) \[([-a-z]+)\]$", printed, re.M
            )
            found = [
                (str(each["range"]["start"]["line"] + 1), each["message"].split("\n")[0], each["code"])
                for each in self.client.check(path, path.read_text("utf-8", "surrogateescape"))
                if not each["message"].startswith("at /")
            ]
            self.client.forget(path)
            with self.subTest(path.name):
                if "note: stopped after" in printed:
                    self.assertLess(set(expected), set(found))
                else:
                    self.assertCountEqual(found, expected)
            compared += len(expected)
        self.assertGreater(compared, 300)

    def test_examples_and_modules_have_no_error_and_nothing_unseen(self) -> None:
        self.assertGreater(len(examples()), 30)
        for path in examples():
            with self.subTest(str(path)):
                self.client.check(path, path.read_text())
                self.assertEqual([d for all in self.client.diagnostics.values() for d in all if d["severity"] != 2], [])
                self.client.forget(path)

    def test_have_their_notes_and_go_when_mended(self) -> None:
        text = "sub main() {\n  df x;\n  x = 1;\n  x = 2;\n  print(x);\n}\n"
        (error,) = self.client.check(self.main, text)
        self.assertEqual((error["code"], error["severity"], error["range"]["start"]["line"]), ("written-twice", 1, 3))
        (note,) = error["relatedInformation"]
        self.assertEqual((note["location"]["uri"], note["location"]["range"]["start"]["line"]), (self.main.as_uri(), 2))
        self.assertEqual(self.client.check(self.main, text.replace("x = 2;", "")), [])

    def test_go_when_the_file_is_closed(self) -> None:
        self.assertEqual(codes(self.client.check(self.main, "sub main( {")), ["syntax"])
        self.client.forget(self.main)
        self.assertEqual(self.client.receive()["params"], {"uri": self.main.as_uri(), "diagnostics": []})

    def test_count_columns_in_utf16(self) -> None:
        for start, line_end in [("", "\n"), ("", "\r\n"), ("", "\r"), ("\ufeff", "\n")]:
            text = start + 'sub main() { /* 温度 😀 */\tprint("é😀", first);' + line_end + 'print("𝜋", second); }'
            self.assertEqual(
                [text_in(text, d["range"]) for d in self.client.check(self.main, text)], ["first", "second"]
            )

    def test_an_error_in_a_module_shows_there_and_at_its_use(self) -> None:
        module = self.folder / "part one.fa"
        module.write_bytes(b'sub f() print("\xcf\xf0\xe8", lost);')  # In CP1251.
        text = 'use "part one.fa" as part;\nsub main() part.f();'
        (at_use,) = self.client.check(self.main, text)
        self.assertEqual(text_in(text, at_use["range"]), '"part one.fa"')
        (there,) = self.client.diagnostics[module.as_uri()]
        self.assertEqual(text_in(module.read_text("cp1251"), there["range"]), "lost")
        self.assertEqual(self.client.check(self.main, "sub main() print(1);"), [])
        self.assertEqual(self.client.diagnostics[module.as_uri()], [])

    def test_unsaved_text_counts_until_it_is_closed(self) -> None:
        module = self.write("part.fa", "sub f() print(1);")
        self.assertEqual(self.client.check(self.main, 'use "part.fa";\nsub main() part.f();'), [])
        self.assertEqual(self.client.check(module, "sub f(int n) print(n);"), [])
        self.assertEqual(codes(self.client.diagnostics[self.main.as_uri()]), ["argument-count"])
        self.client.forget(module)
        self.client.wait_for_checks()
        self.assertEqual(self.client.diagnostics[self.main.as_uri()], [])

    def test_a_file_that_was_never_saved_can_be_included(self) -> None:
        self.assertEqual(
            codes(self.client.check(self.main, '#include "new.fa"\nsub main() print($N);')), ["unreadable-file"]
        )
        self.client.check(self.folder / "new.fa", "#define N 1")
        self.assertEqual(self.client.diagnostics[self.main.as_uri()], [])

    def test_a_link_is_the_same_file(self) -> None:
        self.write("part.fa", "sub f() print(1);")
        (self.folder / "link.fa").symlink_to("part.fa")
        self.client.check(self.folder / "link.fa", "sub g() print(1);")
        self.assertEqual(self.client.check(self.main, 'use "part.fa";\nsub main() part.g();'), [])

    def test_a_change_on_the_disk_is_seen(self) -> None:
        self.assertEqual(
            codes(self.client.check(self.main, 'use "part.fa";\nsub main() part.f();')), ["unreadable-file"]
        )
        part = self.write("part.fa", "sub f() print(1);")
        self.client.notify("workspace/didChangeWatchedFiles", {"changes": [{"uri": part.as_uri(), "type": 1}]})
        self.client.wait_for_checks()
        self.assertEqual(self.client.diagnostics[self.main.as_uri()], [])

    def test_an_included_file_is_read_as_a_part_of_its_includer(self) -> None:
        self.write("main.fa", '#define N 3\n#include "part.fa"\nsub main() f();\nsub g(int n) print(n);')
        part = self.write("part.fa", "")
        self.assertEqual(self.client.check(part, "sub f() g($N);"), [])
        self.assertEqual(codes(self.client.check(part, "sub f() g($N, 1);")), ["argument-count"])

    def test_an_error_in_a_macro_cites_its_body(self) -> None:
        text = "#define SHOW print(lost)\nsub main() $SHOW;"
        (error,) = self.client.check(self.main, text)
        self.assertEqual(text_in(text, error["range"]), "$SHOW")
        self.assertEqual([note["message"] for note in error["relatedInformation"]], ["in the macro `SHOW`"])

    def test_a_library_is_checked_through_its_exports(self) -> None:
        text = "export f(#out real x);\nsub f(#out name x) { x = 1.0; %s }"
        self.assertEqual(self.client.check(self.main, text % ""), [])
        self.assertEqual(codes(self.client.check(self.main, text % "x = 2.0;")), ["written-twice"])

    def test_left_out_imports_come_from_the_text_of_the_cpp(self) -> None:
        self.write("kernels.cpp", KERNELS)
        text = 'sub main() { df x; ramp(4, "a", x); %s print(x); }'
        self.assertEqual(self.client.check(self.main, text % ""), [])
        self.assertEqual(codes(self.client.check(self.main, text % 'ramp(5, "b", x);')), ["written-twice"])
        (error,) = self.client.check(self.main, text % "ramp(5);")
        self.assertIn("kernels.cpp:4 as `ramp(int, string, name)`", error["relatedInformation"][0]["message"])

    def test_left_out_imports_come_from_c_too(self) -> None:
        self.write("kernels.c", "void f(double a, frag_out y) {} FRAG_REGISTER(f);")
        text = "sub main() { df x; f(1.5, x); %s print(x); }"
        self.assertEqual(self.client.check(self.main, text % ""), [])
        self.assertEqual(codes(self.client.check(self.main, text % "f(2.5, x);")), ["written-twice"])

    def test_a_call_of_unseen_cpp_is_no_error(self) -> None:
        self.write("kernels.cpp", KERNELS)
        text = "sub f(#out name x) elsewhere(x);\nsub main() { df x; f(x); show(x); retired(); print(lost); }"
        found = [(text_in(text, each["range"]), each["severity"]) for each in self.client.check(self.main, text)]
        self.assertCountEqual(found, [("elsewhere", 3), ("show", 3), ("retired", 3), ("lost", 1)])

    def test_cpp_files_that_disagree_yield_to_the_one_named_like_the_program(self) -> None:
        self.write("a.cpp", "void f(int) {} FRAG_REGISTER(f);")
        self.write("b.cpp", "void f(int, int) {} FRAG_REGISTER(f);")
        self.assertEqual([each["severity"] for each in self.client.check(self.main, "sub main() f();")], [3])
        self.write("main.cpp", "void f() {} FRAG_REGISTER(f);")
        self.assertEqual(self.client.check(self.main, "sub main() f();"), [])

    def test_folders_and_macros_come_from_the_options(self) -> None:
        self.write("lib/part.fa", "sub f(int n) print(n);")
        text = 'use "part.fa";\nsub main() part.f($N + $ON);'
        self.assertEqual(codes(self.client.check(self.main, text)), ["unknown-macro"] * 2)
        client = self.start()
        options = {"includeFolders": ["lib"], "macros": ["N=4", "ON"]}
        client.initialize(rootUri=self.folder.as_uri(), initializationOptions=options)
        self.assertEqual(client.check(self.main, text), [])
