"""Past each limit on a script's work, checking ends in a located error."""

import pytest

import cilogic
from tests.script.test_scripts import errors, theorem

PROOF = "theorem {}\nshow A -> A\nproof\n{}qed\n"
FIRST = "1. A -> A by Prop\n2. A -> A by Prop\n3. A -> A by Prop\n"


def lines(count, reason):
    return "".join(f"{label}. A -> A by {reason}\n" for label in range(10, 10 + count))


@pytest.mark.parametrize(
    ("limit", "size", "text", "error"),
    [
        ("checker.MAX_BAD_LINES", 3, PROOF.format("t", FIRST + lines(3, "QU1")), (9, "too-many-errors")),
        (
            "resolver.MAX_LINES_IN_RANGES",
            4,
            "".join(PROOF.format(name, FIRST + lines(1, "Prop 1-3")) for name in "st"),
            (15, "too-many-citations"),
        ),
        (
            "checker.MAX_PREMISES_IN_SCOPE",
            12,
            "assume B\nnetwork\nP(A) in [0, 1]\nend\n" + "".join(PROOF.format(name, FIRST) for name in "stu"),
            (5, "too-many-premises"),
        ),
    ],
    ids=["bad lines", "ranges", "premises"],
)
def test_limits(limit, size, text, error, monkeypatch):
    monkeypatch.setattr(f"cilogic.script.{limit}", size)
    assert error not in errors(text)
    monkeypatch.setattr(f"cilogic.script.{limit}", size - 1)
    assert error in errors(text)
    assert "t" not in cilogic.check(text=text, feedback=False).proofs


@pytest.mark.parametrize(
    ("goal", "code"),
    [
        ("P(A) <= (((9^1000)^1000)^1000)^1000", "polynomial-too-large"),
        ("P(A) <= " + "9" * 60_000, "solver-too-large"),
        ("P(A) <= 1/" + "/".join(["1e9999"] * 100), "number-too-large"),
    ],
    ids=["power", "numeral", "quotient"],
)
def test_huge_numbers(goal, code):
    result = cilogic.check(text=theorem(goal, "Ineq"), feedback=False)
    assert (result.verdict, result.errors[-1].code, result.errors[-1].place.line) == ("unknown", code, 4)


SIGN = theorem("P(A) >= 0", "QU1", name="it")


@pytest.mark.parametrize(
    ("limit", "size", "code"),
    [
        ("lemmas.REPLAYED_SYMBOLS", 2 * (1 + 4 * 3) - 2 * 5, "lemmas-too-large"),
        ("lemmas.MAX_NESTING", 4, "nesting-too-deep"),
        ("matching.MAX_ATTEMPTS", 4, "lemma-too-ambiguous"),
    ],
)
def test_limits_on_lemmas(limit, size, code, monkeypatch):
    monkeypatch.setattr("cilogic.script.lemmas.REPLAYED_SYMBOLS_PER_USE", 5)
    text = SIGN + theorem("P(B & C) >= 0", "it") + theorem("P(B or C) >= 0", "it", name="again")
    for allowed, expected in ((size, set()), (size - 1, {code})):
        monkeypatch.setattr(f"cilogic.script.{limit}", allowed)
        assert {found for _, found in errors(text)} == expected


def test_a_spent_budget_stays_spent(monkeypatch):
    monkeypatch.setattr("cilogic.script.lemmas.REPLAYED_SYMBOLS", 0)
    monkeypatch.setattr("cilogic.script.lemmas.REPLAYED_SYMBOLS_PER_USE", 0)
    text = SIGN + theorem("P(B) >= 0", "it") + theorem("P(C) >= 0", "it", name="again")
    assert [code for _, code in errors(text)] == ["lemmas-too-large"] * 2


def test_reading_stops_after_too_many_errors(monkeypatch):
    monkeypatch.setattr("cilogic.script.reader.MAX_ERRORS", 2)
    assert errors("what\n" * 9) == [(1, "syntax"), (2, "syntax"), (3, "syntax"), (3, "too-many-errors")]
