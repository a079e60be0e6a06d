"""`cilogic lsp`, spoken to as an editor does."""

import asyncio
import json
import signal
import sys
import time
from contextlib import closing
from functools import partial

import pytest

from cilogic.api.editor import quick_review
from cilogic.editor.background import AsyncLane
from cilogic.syntax.terminals import KEYWORDS
from cilogic.workers import Limits
from tests.editor.client import ROOT, Editor


@pytest.fixture(scope="module")
def editor(tmp_path_factory):
    editor = Editor(tmp_path_factory.mktemp("a folder"))
    with editor.server:
        yield editor
        assert editor.close() == 0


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
        asked = iter([False])
        slow = asyncio.create_task(lane.run(partial(endless), None, lambda: next(asked, True)))
        await asyncio.sleep(0)
        review = await lane.run(partial(quick_review, proof("1. P(A) > -1 by Ineq rain")), None, bool)
        return await slow, review["verdict"]

    monkeypatch.syspath_prepend(ROOT)
    with closing(AsyncLane("test", Limits(3000, 1024))) as lane:
        assert asyncio.run(overtaken(lane)) == (None, "valid")


def test_every_keyword_is_highlighted():
    patterns = json.loads((ROOT / "cilogic/editor/vscode/highlighting.json").read_text(encoding="utf-8"))["patterns"]
    words = " ".join(each["match"] for each in patterns[1:3]).replace("|", " ").replace("(", " ").replace(")", " ")
    assert set(KEYWORDS) <= set(words.split())


@pytest.mark.skipif(sys.platform == "win32", reason="a signal cannot be sent to one process there")
def test_ctrl_c_stops_it_while_it_waits_for_input(tmp_path):
    editor = Editor(tmp_path)
    with editor.server:
        editor.server.send_signal(signal.SIGINT)
        assert editor.server.wait(20) == -signal.SIGINT
