import signal
import subprocess
import sys
from random import Random

import pytest

import cilogic
from cilogic.cli import progress
from cilogic.kernel import Derivation
from cilogic.provers.networks import contraction
from tests.networks.examples import hidden_chain, ladder


@pytest.mark.parametrize("opposite", [True, False])
def test_progress_adds_up_to_the_whole(opposite):
    parts = []
    cilogic.derive(ladder(Random(0), 30, opposite), "P(a3 | b0, ~b29)", progress=parts.append)
    assert sum(parts) == pytest.approx(1, abs=0.05)


def test_the_bar_appears_on_a_terminal_only(command, monkeypatch):
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    monkeypatch.setenv("TERM", "xterm")
    assert command("derive", "asia", "P(lung)").err == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert "deriving" in command("derive", "asia", "P(lung)").err


def test_large_tables_are_freed_after_their_last_use(monkeypatch):
    held = []
    finish = Derivation.finish

    def counting(self, goal):
        held.append(sum(type(fact).__name__ == "Table" for fact in self._facts))
        return finish(self, goal)

    monkeypatch.setattr(contraction, "SMALL_PLAN", 100)
    monkeypatch.setattr(Derivation, "finish", counting)
    result = cilogic.derive(*hidden_chain(Random(0), 100))
    assert cilogic.check(text=result.script()).verdict == "valid"
    assert len(held) == 2 and max(held) < 5


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_stops_cleanly_and_writes_nothing(tmp_path):
    program = f"""
import signal, sys
from cilogic.cli import main
from cilogic.provers.networks import planning
signal.signal(signal.SIGINT, signal.default_int_handler)
planning.contract = lambda *_: signal.raise_signal({signal.SIGINT.value})
sys.exit(main(["derive", "asia", "P(lung)", "-o", sys.argv[1]]))
"""
    command = [sys.executable, "-c", program, tmp_path / "proof.cil"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (result.returncode, result.stderr.strip()) == (130, "error [interrupted]: stopped by Ctrl-C")
    assert not list(tmp_path.iterdir())
