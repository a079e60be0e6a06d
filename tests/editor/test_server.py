"""`cilogic lsp`, spoken to as an editor does."""

import asyncio
import json
import os
import subprocess
import sys
import time
from contextlib import closing
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from threading import Thread

import pytest

from cilogic.api.editor import quick_review
from cilogic.editor.lanes import Lane
from cilogic.syntax.terminals import KEYWORDS
from cilogic.workers import Limits

ROOT = Path(__file__).parents[2]
PATIENCE = 120


class Editor:
    def __init__(self, folder):
        command, pipe = [sys.executable, "-m", "cilogic", "lsp"], subprocess.PIPE
        self.server = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=os.environ | {"PYTHONPATH": str(ROOT)})
        self.messages, self.count, self.folder = SimpleQueue(), 0, folder
        self.uri = (folder / "my proof.cil").as_uri()
        Thread(target=self.listen, daemon=True).start()
        self.ask("initialize", capabilities={}, processId=None, rootUri=None)
        self.send("initialized")
        self.send("textDocument/didOpen", textDocument={"uri": self.uri, "languageId": "cil", "version": 0, "text": ""})

    def listen(self):
        while header := self.server.stdout.readline():
            while self.server.stdout.readline().strip():
                pass
            self.messages.put(json.loads(self.server.stdout.read(int(header.split(b":")[1]))))

    def write(self, **message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def send(self, method, **params):
        self.write(method=method, params=params)

    def wait(self, is_awaited):
        while not is_awaited(message := self.messages.get(timeout=PATIENCE)):
            pass
        return message

    def ask(self, method, **params):
        self.count += 1
        self.write(id=self.count, method=method, params=params)
        return self.wait(lambda message: message.get("id") == self.count)["result"]

    def about(self, method, **params):
        return self.ask(f"textDocument/{method}", textDocument={"uri": self.uri}, **params)

    def type(self, text):
        self.count += 1
        self.version = self.count
        document = {"uri": self.uri, "version": self.version}
        self.send("textDocument/didChange", textDocument=document, contentChanges=[{"text": text}])
        return self.diagnostics()

    def diagnostics(self):
        return self.wait(lambda message: message.get("params", {}).get("version") == self.version)["params"][
            "diagnostics"
        ]

    def actions(self, line):
        here = {"line": line, "character": 0}
        return self.about("codeAction", range={"start": here, "end": here}, context={"diagnostics": []})

    def run(self, command):
        self.write(id="command", method="workspace/executeCommand", params=command)


@pytest.fixture(scope="module")
def editor(tmp_path_factory):
    editor = Editor(tmp_path_factory.mktemp("a folder"))
    with editor.server:
        yield editor
        editor.ask("shutdown")
        editor.send("exit")
        assert editor.server.wait(PATIENCE) == 0


def proof(*lines, head="", ending="\n"):
    return ending.join([head, "theorem t", "assume rain: P(A) = 1", "show P(A) > -1", "proof", *lines, "qed"])


def test_advice_becomes_a_quick_fix_and_places_count_utf16(editor):
    line = '1. P("😀e\u0301" & A) >= 0 by QU2  # \x0c mine'
    (found,) = editor.type(proof(line, "2. P(A) > -1 by Ineq rain", ending="\r\n"))
    start = len(line[: line.index("QU2")].encode("utf-16-le")) // 2
    assert found["range"] == {"start": {"line": 5, "character": start}, "end": {"line": 5, "character": start + 3}}
    assert "`by QU1` would do" in editor.diagnostics()[0]["message"]
    (edit,) = editor.actions(5)[0]["edit"]["changes"][editor.uri]
    assert edit["newText"] == '1. P("😀é" & A) >= 0 by QU1  # \x0c mine'
    assert edit["range"]["end"] == {"line": 5, "character": len(line) + 1}
    shown = editor.about("hover", position={"line": 5, "character": start + 2})
    assert shown["contents"]["value"].startswith("QU2") and shown["range"] == found["range"]


def test_completion_knows_premises(editor):
    editor.type(proof("1. P(A) > -1 by Ineq ra"))
    (item,) = editor.about("completion", position={"line": 5, "character": 23})["items"]
    assert (item["label"], item["detail"], item["textEdit"]["range"]["start"]["character"]) == ("rain", "P(A) = 1", 21)


def test_a_gap_is_no_error_and_gets_a_hint_on_request(editor):
    (found,) = editor.type(proof("1. P(A) > -1 by ?"))
    assert found["severity"] == 3 and "would do" not in editor.diagnostics()[0]["message"]
    editor.run(editor.actions(5)[0]["command"])
    editor.diagnostics()
    assert "would do" in editor.diagnostics()[0]["message"]


def test_renumbering(editor):
    editor.type(proof("2a. P(A) >= 0 by QU1", "2. P(A) > -1 by Ineq 2a"))
    editor.run(editor.actions(0)[-1]["command"])
    request = editor.wait(lambda message: message.get("method") == "workspace/applyEdit")
    editor.write(id=request["id"], result={"applied": True})
    edits = request["params"]["edit"]["changes"][editor.uri]
    assert [edit["newText"] for edit in edits] == ["1. P(A) >= 0 by QU1", "2. P(A) > -1 by Ineq 1"]


def test_imports_are_found_beside_the_file_and_followed_when_saved(editor):
    text = proof("1. P(A) > -1 by mine", head='import "lemmas.cil"')
    assert editor.type(text)[0]["code"] == "missing-import"
    for rule, count in (("QU1", 0), ("QU2 ", 2)):
        lemma = f"theorem mine\nshow P(B) > -1\nproof\n1. P(B) >= 0 by {rule}\n2. P(B) > -1 by Ineq 1\nqed"
        (editor.folder / "lemmas.cil").write_text(lemma)
        found = editor.type(text)
        assert len(found) == count
    assert "lemmas.cil:4: " in found[0]["message"]


def endless(loader, file):
    time.sleep(3600)


def test_a_check_that_is_no_longer_wanted_gives_way_to_the_next(monkeypatch):
    async def overtaken(lane):
        asked = iter([True])
        slow = asyncio.create_task(lane.run(partial(endless), None, lambda: next(asked, False)))
        await asyncio.sleep(0)
        review = await lane.run(partial(quick_review, proof("1. P(A) > -1 by Ineq rain")), None, lambda: True)
        return await slow, review["verdict"]

    monkeypatch.syspath_prepend(ROOT)
    with closing(Lane("test", Limits(3000, 1024))) as lane:
        assert asyncio.run(overtaken(lane)) == (None, "valid")


def test_every_keyword_is_highlighted():
    patterns = json.loads((ROOT / "cilogic/editor/vscode/highlighting.json").read_text(encoding="utf-8"))["patterns"]
    words = " ".join(each["match"] for each in patterns[1:3]).replace("|", " ").replace("(", " ").replace(")", " ")
    assert set(KEYWORDS) <= set(words.split())
