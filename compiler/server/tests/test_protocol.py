"""The life of a server, odd messages, and texts that are half typed or damaged."""

import os
import random
import re
import signal
from pathlib import Path

from client import ServerTest, examples, point


class Protocol(ServerTest):
    def test_keeps_the_order_of_its_life(self) -> None:
        client = self.start()
        self.assertEqual(client.reply_to("textDocument/hover")["error"]["code"], -32002)
        self.assertEqual(client.initialize()["result"]["serverInfo"]["name"], "mdl-frag-lsp")
        self.assertEqual(client.reply_to("textDocument/rename")["error"]["code"], -32601)
        self.assertIsNone(client.reply_to("shutdown")["result"])
        self.assertEqual(client.reply_to("textDocument/hover")["error"]["code"], -32600)
        client.notify("exit")
        self.assertEqual(client.process.wait(100), 0)

    def test_fails_if_it_is_not_shut_down(self) -> None:
        self.client.notify("exit")
        self.assertEqual(self.client.process.wait(100), 1)
        orphan = self.start().process
        orphan.communicate(timeout=100)
        self.assertEqual(orphan.returncode, 1)

    def test_goes_on_after_bad_messages(self) -> None:
        for body, code in [(b"{", -32700), (b"[]", -32600), (b'{"id": "a", "method": "textDocument/hover"}', -32602)]:
            self.client.send_body(body)
            self.assertEqual(self.client.receive()["error"]["code"], code)
        self.client.notify("textDocument/didOpen", {})
        self.assertEqual(self.client.receive()["method"], "window/logMessage")
        self.client.notify("$/cancelRequest", {"id": 1})
        self.assertIsNone(self.client.ask("hover", self.main, {"line": 0, "character": 0}))
        self.client.check(self.main, "sub f() {}\n")
        self.assertIsNone(self.client.ask("hover", self.main, {"line": 99, "character": 99}))

    def test_reads_a_message_in_pieces_and_with_more_headers(self) -> None:
        body = b'{"jsonrpc": "2.0", "id": "last", "method": "shutdown"}'
        for byte in b"Content-Type: application/vscode-jsonrpc; charset=utf-8\r\nContent-Length: %d\r\n\r\n%s" % (
            len(body),
            body,
        ):
            self.client.send_bytes(bytes([byte]))
        self.assertEqual(self.client.receive(), {"jsonrpc": "2.0", "id": "last", "result": None})

    def test_takes_a_buffer_without_a_file_and_with_malformed_characters(self) -> None:
        self.client.send_body(
            b'{"method": "textDocument/didOpen", "params": {"textDocument": {"uri": "untitled:1", "languageId": "medley",'
            b'"version": 1, "text": "/* \xff \\ud83d */ task t uses { nothing x; }"}}}'
        )
        self.client.wait_for_checks()
        (error,) = self.client.diagnostics["untitled:1"]
        self.assertEqual((error["code"], error["range"]["start"]["character"]), ("unknown-name", 24))


class SlowChecks(ServerTest):
    def checks(self) -> list[int]:
        server = self.client.process.pid
        return [int(each) for each in Path(f"/proc/{server}/task/{server}/children").read_text().split()]

    def begin_slow_check(self) -> int:
        """The front end is soon done with this program, but the static checks take seconds."""
        self.client.check(self.main, "sub main( {")
        loops = "".join(
            f"for i = 0..n for j = 0..i x[({k} * i + j) % {k + 7}][i / {k} + j][n] = x[j][i][{k}];"
            for k in range(2, 600)
        )
        self.client.edit(self.main, f"sub main(int n) {{ df x; {loops} }}")
        self.assertEqual(self.client.receive()["params"]["diagnostics"], [])
        (check,) = self.checks()
        os.kill(check, signal.SIGSTOP)
        return check

    def test_hold_nothing_up_and_end_at_the_next_edit(self) -> None:
        slow = self.begin_slow_check()
        self.assertEqual(
            self.client.ask("hover", self.main, point("sub main", 5))["contents"]["value"], "sub main(int n)"
        )
        self.assertEqual(self.checks(), [slow])
        self.assertEqual(len(self.client.check(self.main, "sub main( {")), 1)
        self.assertEqual(self.checks(), [])

    def test_are_reported_if_they_crash(self) -> None:
        os.kill(self.begin_slow_check(), signal.SIGKILL)
        self.client.wait_for_checks()
        self.assertEqual([each["code"] for each in self.client.diagnostics[self.main.as_uri()]], ["check-failed"])
        self.assertEqual(self.client.check(self.main, "sub main() print(1);"), [])


class DamagedExamples(ServerTest):
    """MDLFRAG_MUTANTS is the number of texts for each example."""

    def test_get_answers_and_diagnostics(self) -> None:
        scraps = [
            '"',
            "/*",
            "${{",
            "${<E}",
            "$",
            "#define ",
            "#ifdef ",
            ".",
            "..",
            "{",
            "}",
            "(",
            "[",
            "é😀",
            "\r",
            "\\",
            "for ",
        ]
        definitions = 0
        for path in examples():
            whole = path.read_text()
            for seed in range(int(os.environ.get("MDLFRAG_MUTANTS", "8"))):
                chance = random.Random(f"{path.name} {seed}")
                cut = chance.randrange(len(whole))
                word = chance.choice(re.findall(r"\w+", whole))
                rest = [
                    "",
                    whole[cut + chance.randrange(40) :],
                    chance.choice(scraps) + whole[cut:],
                    f" {word} {whole[cut:]}",
                ]
                text = whole[:cut] + rest[seed % len(rest)]
                note = f"{path}, seed {seed}"
                self.assertNotIn("check-failed", [each["code"] for each in self.client.check(path, text)], note)
                for offset in [cut, cut + 1, chance.randint(0, len(text)), chance.randint(0, len(text))]:
                    place = point(text, offset)
                    self.assertIsInstance(self.client.ask("completion", path, place), list, note)
                    hover = self.client.ask("hover", path, place)
                    if self.client.ask("definition", path, place):
                        self.assertIsNotNone(hover, note)
                        definitions += 1
            self.client.forget(path)
        self.assertGreater(definitions, len(examples()))
