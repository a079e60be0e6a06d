"""Samples of the corrupted scripts and of the random questions, and faults that they must find."""

import pytest

from cilogic.kernel import Derivation
from cilogic.render import notation, phrases
from cilogic.script import changes
from tests.soundness import commands, scripts
from tests.soundness.planting import plant


def test_what_check_accepts_of_a_corrupted_script_is_true():
    counts, faults = scripts.run(100, with_imports=False)  # refusing a line that names a lemma is slow
    assert faults == [] and not scripts.is_seldom_judged(counts)


def test_a_script_that_proves_another_goal_is_found(monkeypatch):
    plant(monkeypatch, Derivation.finish, " or not same(self._steps[-1].statement, goal)", "")
    assert any(scripts.run(scripts.CASES_PER_SEED, number, with_imports=False)[1] for number in range(40))


def test_the_commands_agree_with_brute_force():
    counts, faults = commands.run(5 * len(commands.KINDS))
    assert faults == [] and commands.seldom_decided(counts, least=0.6) == []
    assert all(row["decided"] >= 2 for row in counts.values())


@pytest.mark.parametrize(
    ("kind", "function", "old", "new"),
    [
        ("do", changes._observe_softly, "(each, 1 - each)", "(1 - each, each)"),
        ("mpe", phrases.named_value, "value == 0 if", "value == 1 if"),
        ("derive", notation._cut, "rounding=ROUND_DOWN, ", ""),
    ],
)
def test_a_wrong_answer_is_found(kind, function, old, new, monkeypatch):
    plant(monkeypatch, function, old, new)
    assert any(commands.run(1, number, [kind])[1] for number in range(30))
