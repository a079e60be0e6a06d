import base64
import http.client
import json
import os
import re
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, Request, build_opener

import psutil
import pytest

from cilogic.api.playground.catalogue import catalogue
from cilogic.api.playground.jobs import warmed_up
from cilogic.errors import LimitError
from cilogic.files import shipped
from cilogic.web.app import MAX_REQUEST_BYTES
from cilogic.workers import Lane, Limits
from tests.web.samples import fifty_lines, slow_theorem

VALID = {"text": "theorem t\nshow P(A) >= 0\nproof\n1. P(A) >= 0 by QU1\nqed"}


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("it never happened")


def statuses(answer):
    return {mark["first"]: mark["status"] for mark in answer["marks"]}


def test_each_line_is_marked(ask):
    text = "theorem t\nshow A\nproof\n1. P(A) >= 0 by QU1\n2. P(A) = 2\n by QU2\n"
    text += "3. P(( by QU1\n4. A by MP 3\n5. A by ?\nqed"
    answer = ask("/api/marks", {"text": text}).json
    assert {"first": 5, "last": 6, "status": "rejected"} in answer["marks"]
    assert (answer["notes"][0]["line"], answer["notes"][0]["column"], answer["notes"][0]["length"]) == (6, 5, 3)
    assert statuses(answer) == {4: "accepted", 5: "rejected", 7: "rejected", 8: "unchecked", 9: "gap"}
    assert [(note["first"], note["last"], note["open"]) for note in answer["notes"]] == [
        (5, 6, False),
        (7, 7, False),
        (9, 9, True),
    ]
    assert ask("/api/marks", {"text": fifty_lines()}).json["verdict"] == "valid"


def test_auto_waits_for_the_slower_pass(ask):
    text = "theorem t\nshow P(A) <= {0}\nproof\n1. P(A) <= {0} by auto\nqed"
    for bound, verdict in (("1", "valid"), ("0.5", "invalid")):
        quick = ask("/api/marks", {"text": text.format(bound)}).json
        assert (statuses(quick), quick["theorems"][0]["status"]) == ({4: "pending"}, "gap")
        assert quick["verdict"] != "valid"
        assert ask("/api/advice", {"text": text.format(bound)}).json["verdict"] == verdict


@pytest.mark.parametrize("reason", ["QU1", "mine", "auto"])
def test_what_allow_forbids_is_marked(ask, reason):
    lemma = VALID["text"].replace("theorem t", "theorem mine")
    text = f"{lemma}\ntheorem t\nshow P(B) >= 0\nallow QU3\nproof\n1. P(B) >= 0 by {reason}\nqed"
    answer = ask("/api/advice", {"text": text}).json
    assert (answer["verdict"], [note["code"] for note in answer["notes"]]) == ("invalid", ["not-allowed"])
    assert (ask("/api/advice", {"text": text.replace("QU3", "QU1")}).json["verdict"] == "valid") == (reason != "auto")


def test_everything_in_the_menus_works(ask):
    for script in catalogue()["scripts"]:
        answer = ask("/api/marks", {"text": script["text"]}).json
        assert all(note["open"] for note in answer["notes"]), script["name"]
        assert (
            answer["verdict"] == "valid"
            or "pending" in statuses(answer).values()
            or script["group"] in ("Exercises", "Start here")
        )
    for name, network in catalogue()["networks"].items():
        source = {"network": network["text"]} if "text" in network else {"example": name}
        assert ask("/api/derive", {**source, "query": network["query"]}).json["verdict"] == "proved"
    for diagram in catalogue()["diagrams"].values():
        assert ask("/api/decide", {"diagram": diagram["text"]}).json["verdict"] == "proved"
    for structure in catalogue()["structures"].values():
        answer = ask("/api/eval", {"structure": structure["text"], "formula": structure["formula"]}).json
        assert answer["verdict"] in ("true", "false", "value")


def test_a_pasted_network_and_declared_variables(ask):
    network = (shipped("proofs") / "networks" / "asia.bif").read_text()
    answer = ask("/api/derive", {"network": "\ufeff" + network.replace("\n", "\r\n"), "query": "P(lung=yes)"}).json
    assert "11/200" in answer["trace"]
    assert ask("/api/marks", {"text": answer["script"]}).json["verdict"] == "valid"
    premises = "var Sky in {sun, rain}\n\n# a remark\nP(Sky=sun) = 0.3\n"
    assert ask("/api/prove", {"premises": premises, "goal": "P(Sky=rain) = 0.7"}).json["verdict"] == "proved"
    assert ask("/api/prove", {"premises": premises, "goal": "P(Sky=rain) = 0.6"}).json["verdict"] == "refuted"


def test_no_request_reads_a_file(ask, tmp_path):
    (tmp_path / "mine.cil").write_text(VALID["text"])
    (tmp_path / "mine.bif").write_bytes((shipped("proofs") / "networks" / "asia.bif").read_bytes())
    (tmp_path / "mine.toml").write_bytes((shipped("proofs") / "structures" / "aumann.toml").read_bytes())
    climbing = "../" * 20 + tmp_path.as_posix().lstrip("/")
    for folder in (tmp_path.as_posix(), climbing):
        for keyword, name in (("import", "mine.cil"), ("network", "mine.bif")):
            for job in ("marks", "advice"):
                (note,) = ask(f"/api/{job}", {"text": f'{keyword} "{folder}/{name}"'}).json["notes"]
                assert note["code"] == f"missing-{keyword}"
        for fields, code in (
            ({"example": f"{folder}/mine.bif"}, "missing-network"),
            ({"example": f"{folder}/mine"}, "missing-network"),
            ({"text": f'network "{folder}/mine.bif"'}, "missing-network"),
            ({"network": f"{folder}/mine.bif"}, "unknown-format"),
        ):
            assert ask("/api/derive", fields | {"query": "P(lung=yes)"}).code == code
        assert ask("/api/eval", {"structure": f"{folder}/mine.toml", "formula": "A"}).json["verdict"] == "error"
        assert ask("/api/prove", {"goal": "A", "source": f"{folder}/mine.cil"}).code == "bad-request"
        assert ask("/api/prove", {"goal": "A", "system": f"{folder}/mine"}).code == "unknown-system"
        assert ask(f"/static/{folder}/mine.cil").status == 404
    assert ask("/static/..%2Fapp.py").status == ask("/trace/none").status == 404


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "other.example"}, 403),
        ({"Host": "localhost.other.example"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec_Fetch_Site": "same-site"}, 403),
        ({"Content_Type": "text/plain"}, 415),
        ({"Content_Type": "application/x-www-form-urlencoded"}, 415),
        ({"Host": "localhost:8000", "Origin": "http://localhost:8000", "Sec_Fetch_Site": "same-origin"}, 200),
    ],
)
def test_only_its_own_page_may_call(ask, headers, status):
    assert ask("/api/marks", VALID, **headers).status == status


def test_no_permission_is_given_to_other_sites(ask):
    preflight = ask("/api/marks", method="OPTIONS", Origin="http://other.example", Access_Control_Request_Method="POST")
    assert (preflight.status, preflight.headers["Access-Control-Allow-Origin"]) == (403, None)
    assert ask("/", Host="other.example").status == 403
    assert ask("/", Sec_Fetch_Site="cross-site", Sec_Fetch_Dest="iframe").status == 403
    linked = ask("/", Sec_Fetch_Site="cross-site", Sec_Fetch_Dest="document")
    assert linked.status == 200
    assert re.search("script-src 'self' 'nonce-[^']+';", linked.headers["Content-Security-Policy"])


@pytest.mark.parametrize("body", [b"", b"{", b"[]", b'{"text": 1}', b"\xff", pytest.param(b"[" * 100_000, id="deep")])
def test_a_malformed_request_is_refused(ask, body):
    answer = ask("/api/marks", body)
    assert (answer.status, answer.code) == (400, "bad-request")


def test_odd_input_gets_a_clear_error(ask):
    assert ask("/api/marks", {"text": "#" * MAX_REQUEST_BYTES}).code == "request-too-large"
    assert ask("/api/marks", {"text": "assume \ud800\0"}).json["notes"][0]["code"] == "syntax"
    assert ask("/api/decode", {"data": "?"}).code == "bad-request"
    assert ask("/api/decode", {"data": base64.b64encode(bytes(99)).decode()}).code == "not-text"
    assert ask("/api/derive", {"query": "P(A)"}).code == "no-network"
    assert ask("/api/prove", {"goal": ""}).code == "syntax"


def test_slow_work_is_cut_off_while_lines_are_still_checked(ask, playground, monkeypatch):
    lane = playground.lanes["tools"]
    ask("/api/trace", VALID)
    worker = psutil.Process(lane.worker.pid)
    before = worker.cpu_times().user
    monkeypatch.setattr(lane, "seconds", 3)
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(ask, "/api/trace", {"text": slow_theorem()})
        wait_until(lambda: worker.cpu_times().user > before + 0.05)
        assert ask("/api/marks", VALID).json["verdict"] == "valid"
        assert not slow.done()
        assert (slow.result().json["verdict"], slow.result().code) == ("unknown", "timeout")
    assert not worker.is_running()
    monkeypatch.undo()
    assert ask("/api/trace", VALID).json["verdict"] == "valid"


def test_work_that_takes_too_much_memory_is_cut_off():
    lane = Lane("marks", partial(warmed_up, "marks"), Limits(60, 2))
    try:
        worker = psutil.Process(lane.worker.pid)
        with pytest.raises(LimitError) as caught:
            lane.run(("trace", {"text": slow_theorem()}, 60), bool)
        assert caught.value.code == "out-of-memory" and not worker.is_running()
    finally:
        lane.close()


def test_a_worker_that_dies_is_replaced(ask, playground):
    ask("/api/advice", VALID)
    worker = psutil.Process(playground.lanes["advice"].worker.pid)
    before = worker.cpu_times().user
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(ask, "/api/advice", {"text": slow_theorem()})
        wait_until(lambda: worker.cpu_times().user > before + 0.1)
        worker.kill()
        assert slow.result().code == "worker-died"
    assert ask("/api/advice", VALID).json["verdict"] == "valid"


def test_bad_options(command, playground):
    for options, code in (
        (["--port", urlsplit(playground.url).port], "port-unavailable"),
        (["--port", 70_000], "usage"),
        (["--timeout", "nan"], "usage"),
    ):
        run = command("serve", "--no-browser", "--json", *options)
        assert (run.status, run.json["errors"][0]["code"]) == (2, code)


@pytest.mark.skipif(os.name == "nt", reason="it sends POSIX signals")
@pytest.mark.parametrize("ending", ["SIGINT", "SIGKILL"])
def test_no_worker_outlives_the_command(tmp_path, ending):
    (tmp_path / "lark.py").write_text("raise SystemExit('a file in the working directory was imported')")
    arguments = [sys.executable, "-P", "-m", "cilogic", "serve", "--port", "0", "--no-browser"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    # A shell's background job ignores Ctrl-C, and its children would inherit that.
    terminal = {"start_new_session": True, "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen(arguments, cwd=tmp_path, **pipes, **terminal) as server:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
            headers, process = {"Content-Type": "application/json"}, psutil.Process(server.pid)
            assert {each.laddr.ip for each in process.net_connections()} == {"127.0.0.1"}
            with build_opener(ProxyHandler({})).open(
                Request(url + "api/marks", json.dumps(VALID).encode(), headers)
            ) as reply:
                assert json.load(reply)["verdict"] == "valid"
            workers = process.children(recursive=True)
            busy = next(worker for worker in workers if worker.cmdline()[-1] == "marks")
            before, connection = busy.cpu_times().user, http.client.HTTPConnection(urlsplit(url).netloc)
            connection.request("POST", "/api/marks", json.dumps({"text": slow_theorem()}), headers)
            wait_until(lambda: busy.cpu_times().user > before + 0.3)
            os.killpg(server.pid, getattr(signal, ending))
            out, err = server.communicate(timeout=10)  # the workers hold its standard error open until they end
            connection.close()
        finally:
            server.kill()
    if ending == "SIGINT":
        assert (server.returncode, out, err) == (0, "The playground has stopped.\n", "")
        assert not any(worker.is_running() for worker in workers)
    assert (len(workers), err) == (3, "")


ROUNDED = "network\nP(A) = 0.5\nP(~A) = 0.509\nend\n"


@pytest.mark.parametrize(
    ("job", "fields", "verdict", "said"),
    [
        (
            "bounds",
            {"term": "P(Ill | Pos)", "premises": "P(Pos | Ill) = 90\nP(Pos | ~Ill) = 0.05"},
            "undefined",
            "= 90",
        ),
        ("prove", {"goal": "P(A ∪ B) = P(A) + P(B) - P(AB)"}, "error", "A & B"),
        ("prove", {"goal": "I(X, Z) or I(Z, Y)", "premises": "I(X, Y)\nI(X, Y | Z)"}, "proved", "for two-valued"),
        ("derive", {"text": ROUNDED, "query": "P(A)"}, "proved", "sum to 1"),
    ],
)
def test_an_answer_comes_with_what_qualifies_it(ask, job, fields, verdict, said):
    answer = ask(f"/api/{job}", fields)
    assert answer.json["verdict"] == verdict
    assert said in answer.json.get("trace", answer.text)


def test_an_uploaded_file_is_read_in_the_encoding_that_it_declares(ask):
    text = '<?xml version="1.0" encoding="windows-1251"?><NAME>Дождь</NAME>'
    assert ask("/api/decode", {"data": base64.b64encode(text.encode("cp1251")).decode()}).json["text"] == text
