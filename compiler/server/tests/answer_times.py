"""usage: answer_times.py SERVER

Prints, for every example and standard module, the milliseconds until the server answers. Each request comes right after
an edit, so a check is running beside it, and is made at 40 words of the file. The figures are median/largest.
"""

import re
import statistics
import sys
import time
from collections import defaultdict

from client import ROOT, Client, examples, point

COLUMNS = ["definition", "hover", "completion", "error shown", "error gone", "all checks"]


def main(server: str) -> None:
    client = Client(server)
    client.initialize()
    print(f"{'':42}" + "".join(f"{column:>14}" for column in COLUMNS))
    overall: dict[str, list[float]] = defaultdict(list)
    for path in examples():
        times: dict[str, list[float]] = defaultdict(list)
        text = path.read_text()
        client.check(path, text)
        for _ in range(9):
            start = time.perf_counter()
            client.check(path, text + "\nsub (")
            times["error shown"].append(time.perf_counter() - start)
            start = time.perf_counter()
            client.edit(path, text)
            while any(each["severity"] == 1 for each in client.diagnostics[path.as_uri()]):
                client.receive()
            times["error gone"].append(time.perf_counter() - start)
            client.wait_for_checks()
            times["all checks"].append(time.perf_counter() - start)

        words = [word.start() for word in re.finditer(r"//.*|\b[A-Za-z_]\w*", text) if not word[0].startswith("//")]
        for k in range(40):
            place = point(text, words[k * len(words) // 40])
            for request in COLUMNS[:3]:
                start = time.perf_counter()
                client.edit(path, text)
                client.ask(request, path, place)
                times[request].append(time.perf_counter() - start)
        client.forget(path)
        client.reply_to("any/request")  # All that was sent about the file has now arrived.
        print_row(str(path.relative_to(ROOT)), times)
        for column in COLUMNS:
            overall[column] += times[column]
    print_row("all", overall)
    client.close()


def print_row(title: str, times: dict[str, list[float]]) -> None:
    cells = [f"{1000 * statistics.median(times[column]):.1f}/{1000 * max(times[column]):.1f}" for column in COLUMNS]
    print(f"{title:42}" + "".join(f"{cell:>14}" for cell in cells))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
