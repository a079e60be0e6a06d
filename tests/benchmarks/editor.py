"""How long the language server takes to answer a keystroke: `python -m tests.benchmarks.editor`."""

import tempfile
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter

import psutil

from tests.benchmarks.homework import textbook_proof
from tests.benchmarks.playground import cpu_milliseconds
from tests.editor.client import Editor
from tests.web.samples import slow_theorem


def measured(editor, title, actions):
    first, *rest = actions
    first()
    server = psutil.Process(editor.server.pid)
    processes, times = [server, *server.children()], []
    before = cpu_milliseconds(processes)
    for action in rest:
        start = perf_counter()
        action()
        times.append(1000 * (perf_counter() - start))
    print(f"| {title} | {median(times):,.0f} | {(cpu_milliseconds(processes) - before) / len(rest):,.0f} |")


def main(editor):
    def typed(text):
        if found := editor.type(text):
            raise SystemExit(f"expected no diagnostic, found {found}")

    print("| Work | Median, ms | CPU of all processes, ms |\n|---|--:|--:|")
    place = {"line": 34, "character": 35}
    for theorems, rounds in ((1, 30), (40, 6)):
        theorem = textbook_proof().partition("\n")[2]
        rest = "".join("\n" + theorem.replace("fifty", f"t{index}") for index in range(theorems - 1))
        texts = [textbook_proof(f"{number}1") + rest for number in range(rounds)]
        size = f"{50 * theorems:,} lines"
        measured(editor, f"keystroke to diagnostics, {size}", [lambda text=text: typed(text) for text in texts])
        last = {"line": texts[0].count("\n") - 1, "character": len(texts[-1].split("\n")[-2])}
        measured(editor, f"completion, {size}", [partial(editor.about, "completion", position=last)] * rounds)
    editor.change(slow_theorem())
    measured(editor, "completion, during an endless check", [lambda: editor.about("completion", position=place)] * 6)
    start = perf_counter()
    typed(textbook_proof())
    print(f"| keystroke that ends such a check | {1000 * (perf_counter() - start):,.0f} | |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, closing(Editor(Path(folder))) as editor:
        main(editor)
