"""A client of the Language Server Protocol, for the tests and the benchmark."""

import json
import os
import re
import select
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

Json = Any
ROOT = Path(__file__).resolve().parents[3]
CURSOR = "‸"


def point(text: str, offset: int) -> Json:
    lines = re.split("\r\n|\r|\n", text[:offset])
    return {"line": len(lines) - 1, "character": len(lines[-1].encode("utf-16-le", "surrogatepass")) // 2}


def text_in(text: str, span: Json) -> str:
    """Of a range on one line."""
    units: bytes = re.split("\r\n|\r|\n", text)[span["start"]["line"]].encode("utf-16-le")
    return units[2 * span["start"]["character"] : 2 * span["end"]["character"]].decode("utf-16-le")


def examples() -> list[Path]:
    folders = [ROOT / "examples", ROOT / "fragments/modules"]
    return sorted(path for folder in folders for path in folder.rglob("*") if path.suffix in (".fa", ".mdl"))


class Client:
    def __init__(self, server: str) -> None:
        self.process = subprocess.Popen([server], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.diagnostics: dict[str, list[Json]] = {}  # By URI.
        self.notifications: list[Json] = []
        self.versions: dict[Path, int] = {}
        self._input = b""
        self._requests = 0

    def close(self) -> None:
        with self.process:
            self.process.kill()

    def send_bytes(self, data: bytes) -> None:
        assert self.process.stdin
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def send_body(self, body: bytes) -> None:
        self.send_bytes(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

    def notify(self, method: str, params: Json = None, **more: Json) -> None:
        self.send_body(json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode())

    def receive(self) -> Json:
        assert self.process.stdout
        while True:
            header = re.match(rb"Content-Length: (\d+)\r\n\r\n", self._input)
            if header and len(self._input) >= (end := header.end() + int(header[1])):
                message = json.loads(self._input[header.end() : end].decode())
                self._input = self._input[end:]
                break
            if not select.select([self.process.stdout], [], [], 100)[0]:
                raise TimeoutError("the server is silent")
            if not (piece := os.read(self.process.stdout.fileno(), 1 << 16)):
                raise EOFError("the server has ended")
            self._input += piece
        if "method" in message:
            self.notifications.append(message)
        if message.get("method") == "textDocument/publishDiagnostics":
            self.diagnostics[message["params"]["uri"]] = message["params"]["diagnostics"]
        return message

    def reply_to(self, method: str, params: Json = None) -> Json:
        self._requests += 1
        self.notify(method, params, id=self._requests)
        while (message := self.receive()).get("id") != self._requests:
            continue
        return message

    def initialize(self, **params: Json) -> Json:
        reply = self.reply_to("initialize", {"capabilities": {}, "trace": "messages", **params})
        self.notify("initialized", {})
        return reply

    def edit(self, path: Path, text: str) -> None:
        """Opens the document if need be."""
        self.versions[path] = self.versions.get(path, 0) + 1
        document = {"uri": path.as_uri(), "version": self.versions[path]}
        if self.versions[path] == 1:
            self.notify("textDocument/didOpen", {"textDocument": {**document, "languageId": "fa", "text": text}})
        else:
            self.notify("textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]})

    def forget(self, path: Path) -> None:
        del self.versions[path]
        self.notify("textDocument/didClose", {"textDocument": {"uri": path.as_uri()}})

    def wait_for_checks(self) -> None:
        """For those of the last message, before which none may have been running."""
        while not self.receive().get("params", {}).get("message", "").endswith(", 0 waiting"):
            continue

    def check(self, path: Path, text: str) -> list[Json]:
        self.edit(path, text)
        self.wait_for_checks()
        return self.diagnostics[path.as_uri()]

    def ask(self, what: str, path: Path, position: Json) -> Json:
        reply = self.reply_to(f"textDocument/{what}", {"textDocument": {"uri": path.as_uri()}, "position": position})
        assert "result" in reply, reply
        return reply["result"]


class ServerTest(unittest.TestCase):
    """Each test has a server, and a folder whose name needs escapes in a URI."""

    maxDiff = None

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(prefix="mdl-frag 100% #é😀 ")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name).resolve()
        self.main = self.folder / "main.fa"
        self.client = self.start()
        self.client.initialize()

    def start(self) -> Client:
        client = Client(os.environ["MDLFRAG_SERVER"])
        self.addCleanup(client.close)
        return client

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def ask(self, what: str, marked: str, path: Path | None = None) -> Json:
        """Asks at the CURSOR of a text, once that has been checked."""
        self.client.check(path or self.main, marked.replace(CURSOR, ""))
        return self.client.ask(what, path or self.main, point(marked, marked.index(CURSOR)))
