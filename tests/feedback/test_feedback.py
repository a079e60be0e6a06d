import random
import re
from fractions import Fraction

import pytest

import cilogic
from cilogic.feedback import advice as feedback
from cilogic.provers.problem import Cause, GaveUp
from cilogic.script.checker import check_script
from cilogic.script.loading import ShippedLoader, library


def script(*lines, assume=(), head="", allow=""):
    """A theorem whose goal is its last line."""
    goal = lines[-1].split(". ", 1)[1].split(" by ")[0]
    heading = [*(f"assume {premise}" for premise in assume), f"show {goal}", f"allow {allow}" if allow else ""]
    return "\n".join([head, "theorem t", *heading, "proof", *lines, "qed"])


def advice(text, **options):
    return list(cilogic.check(text=text, **options).advice.values())


def mended(text, **options):
    """The script with its first piece of advice taken."""
    error, found = next(iter(cilogic.check(text=text, **options).advice.items()))
    lines = text.split("\n")
    line = lines[error.place.line - 1]
    line = line[: line.rindex(" by ") + 1] + found.reason if found.reason else line
    lines[error.place.line - 1] = "\n".join([*found.insert, line])
    return "\n".join(lines)


SPLIT = "1. P(A) = P(A & B) + P(A & ~B) by QU3"
SCREENING = ["indep: I(B, A | C)", "row: P(A | C) = 0.3"]


@pytest.mark.parametrize(
    ("text", "kind", "reason", "insert"),
    [
        (script("1. P(true) = 1 by QU1"), "rule", "by QU2", []),
        (script("1. P(A) >= 0 by Axiom7"), "rule", "by QU1", []),
        (script("1. I(A, B | C) by DEC indep", assume=SCREENING), "rule", "by SYM indep", []),
        (script("1. P(A) > 0.1 by Prop h", assume=["h: P(A) = 0.3"]), "rule", "by Ineq h", []),
        (script("1. P(A) >= 0.1 by Ineq h with 1, 7", assume=["h: P(A) >= 0.3"]), "rule", "by Ineq h", []),
        (script("1. P(A)*P(A) >= 0 by Ineq"), "rule", "by Poly", []),
        (script("1. P(~B) = 1 - P(B) by QU3", head='import "basics.cil"'), "rule", "by complement", []),
        (script(SPLIT, "2. P(A & ~B) >= 0 by QU1", "3. P(A & B) <= P(A) by Ineq 1"), "citation", "by Ineq 1, 2", []),
        (script(SPLIT, "2. P(A & ~B) >= 0 by QU1 1"), "citation", "by QU1", []),
        (script("1. I(A, B | C) by SYM row", assume=SCREENING), "citation", "by SYM indep", []),
        (script("1. I(A, B | C) by SYM 7", assume=SCREENING), "citation", "by SYM indep", []),
        (script("1. B by MP a", assume=["a: A", '"a <b> %_": A -> B']), "citation", 'by MP a, "a <b> %_"', []),
        (
            script(SPLIT, "2. P(A & B) <= P(A) by Ineq 1"),
            "missing-step",
            "by Ineq 1, 2a",
            ["2a. P(A & ~B) >= 0 by QU1"],
        ),
        (script("1. P(~~A) = P(A) by QUGen"), "missing-step", "by QUGen 1a", ["1a. A <-> ~~A by Prop"]),
        (
            script("1. P(A | B & C) = 0.3 by IND indep, row", assume=SCREENING),
            "missing-step",
            "by IND 1a, row",
            ["1a. I(A, B | C) by SYM indep"],
        ),
    ],
)
def test_a_true_line_is_mended_by_its_advice(text, kind, reason, insert):
    text = "literal\n" + text
    (found,) = advice(text)
    assert (found.kind, found.reason, list(found.insert)) == (kind, reason, insert)
    assert cilogic.check(text=mended(text)).verdict == "valid"


def test_a_false_line_gets_a_countermodel():
    text = script("1. P(A & B) = 0.25 by Ineq a, b", assume=["a: P(A) = 0.5", "b: P(B) = 0.5"])
    (error,) = cilogic.check(text=text).to_json()["errors"]
    assert (error["code"], error["feedback"]["kind"]) == ("ineq-invalid", "false")

    def mass(*names):
        return sum(Fraction(row["p"]) for row in error["feedback"]["model"] if all(map(row["world"].get, names)))

    assert (mass(), mass("A"), mass("B")) == (1, Fraction(1, 2), Fraction(1, 2))
    assert mass("A", "B") != Fraction(1, 4)


@pytest.mark.parametrize(
    "text",
    [
        script("1. P(A) = P(B) by QUGen h", assume=["h: A <-> B"]),
        script("1. A <-> B by Premise", "2. P(A) = P(B) by Ineq 1", assume=["A <-> B"]),
        script("1. A <-> B by QU1", "2. P(A) = P(B) by Ineq 1", assume=["A <-> B"]),
        script("1. A <-> B by ?", "2. P(A) = P(B) by QUGen 1", "3. P(B) <= P(A) by QU1", assume=["A <-> B"]),
        script("1. P(A | B) > 1/2 by IND i, p", assume=["i: I(A, B)", "p: P(A) > 1/2"]),
        script("1. I(A, {B, C}) by CON b, c", assume=["b: I(A, B)", "c: I(A, C)"]),
        script("1. P(A) = 2 by QU2", "2. P(A) > 1 by Prop 1"),
        script("1. P(A) = 2 by ?", "2. P(A) >= 2 by Ineq 1", "3. P(A) > 1 by Prop 2"),
        script("1. P(smoke=yes) = 0.9 by Ax", head='network "asia"'),
    ],
)
def test_a_false_line_is_not_mended_even_where_a_bad_line_would_give_it(text):
    for hints in (False, True):
        found = advice(text, hints=hints)[-1]
        assert (found.kind, found.reason, found.insert) == ("false", None, ())


def test_only_what_is_allowed_is_suggested():
    line, head = "1. P(~B) = 1 - P(B) by QU3", 'import "basics.cil"'
    assert advice(script(line, head=head, allow="basics"))[0].reason == "by complement"
    assert advice(script(line, head=head, allow="meas"))[0].kind == "missing-step"
    assert advice(script("1. P(true) = 1 by QU1", allow="QU1, Ineq"))[0].reason is None
    assert not any(
        found.reason for found in advice(script("1. I(A, B) by DEC h", assume=["h: I(B, A)"], head="system meas"))
    )


def test_a_strict_proof_gets_no_abbreviation():
    text = script("1. P(A) = 0.3 by Premise", "2. P(A) > 0.1 by MP 1", assume=["P(A) = 0.3"])
    assert advice(text)[0].reason == "by Ineq 1"
    assert not any("Ineq 1" in str(found) for found in advice(text, strict=True))


def test_feedback_does_not_give_away_a_whole_proof():
    (found,) = advice(script("1. P(A or B) = P(A) + P(B) - P(A & B) by Ineq", head="literal"))
    assert (found.kind, len(found.insert), found.reason) == ("missing-step", 1, None)


def test_nothing_is_said_when_the_search_finds_nothing_or_fails(monkeypatch):
    text = script("1. P(A) = 0.3 by QU1")
    monkeypatch.setattr(feedback, "decide", lambda problem, goal: GaveUp(Cause.TIME, "out of time"))
    assert advice(text) == []
    monkeypatch.setattr(feedback, "decide", lambda problem, goal: 1 / 0)
    result = cilogic.check(text=text)
    assert (result.verdict, result.advice) == ("invalid", {})


def test_the_time_limit_is_for_the_whole_script(monkeypatch):
    clock, decide = [0.0], feedback.decide

    def slowly(problem, goal):
        answer = decide(problem, goal)
        clock[0] += 1
        return answer

    monkeypatch.setattr("cilogic.solvers.deadline.monotonic", lambda: clock[0])
    monkeypatch.setattr(feedback, "decide", slowly)
    checked = check_script(ShippedLoader().read_text(script(*[f"{n}. P(A) = {n} by QU1" for n in range(2, 300)])))
    assert list(feedback.advise(checked, seconds=3)) == checked.all_errors()[:3]


def test_a_valid_script_starts_no_search(monkeypatch):
    monkeypatch.setattr(feedback, "advise", None)
    assert cilogic.check("basics.cil").verdict == "valid"


def test_the_command(command, tmp_path):
    (tmp_path / "a.cil").write_text(script("1. P(true) = 1 by QU1", "2. P(A) >= 0 by ?"))
    plain, default, hinted = (
        command("check", "a.cil", "--json", *more) for more in (["--no-feedback"], [], ["--hints"])
    )
    for run, kinds in ((plain, [None, None]), (default, ["rule", None]), (hinted, ["rule", "hint"])):
        assert (run.status, [error["code"] for error in run.json["errors"]]) == (1, ["qu1-form", "gap"])
        assert [error.get("feedback", {}).get("kind") for error in run.json["errors"]] == kinds
    assert "true, but not by that rule: `by QU2` would do" in command("check", "a.cil").out


@pytest.mark.parametrize(
    "text",
    [
        script("1. P(~A) = 1 - P(A) by ?"),
        script("1. P(A or B) = P(A) + P(B) - P(A & B) by ?"),
        script("1. P(B) >= 0.6 by ?", assume=["a: P(A) = 0.7", "P(A -> B) = 0.9"]),
        script("1. P(A | B & C) = 0.3 by ?", assume=SCREENING),
        script("1. P(lung=yes & smoke=yes) = 0.05 by ?", head='network "asia"'),
        script("1. P(smoke=yes | asia=yes) = 0.5 by ?", head='network "asia"'),
        script("1. I(A, B | C) by ?", assume=["h: I({B, C, D}, A)"]),
        script('1. P("=a<b" & "50%_") <= P("=a<b") by ?'),
    ],
)
def test_following_the_hints_finishes_a_proof(text):
    assert advice(text) == []
    for _ in range(25):
        text = mended(text, hints=True)
        result = cilogic.check(text=text)
        assert [error.code for error in result.errors] in ([], ["gap"])
        if not result.errors:
            break
    assert result.verdict == "valid"


@pytest.mark.parametrize("name", ["basics.cil", "inequalities.cil", "semigraphoid.cil"])
def test_slips_in_the_library_are_mended(name):
    lines = library()[name].read_text(encoding="utf-8").split("\n")
    citing = [at for at, line in enumerate(lines) if re.match(r" *[0-9]+\..* by \w+ \w", line)]
    for at in random.Random(0).sample(citing, min(len(citing), 4)):
        start, reason = lines[at].rsplit(" by ", 1)
        rule, cited = reason.split(" ", 1)
        for slip in (f"{rule} 99", f"QU1 {cited}"):
            text = "\n".join([*lines[:at], f"{start} by {slip}", *lines[at + 1 :]])
            fixed = cilogic.fix(text=text)
            assert fixed.verdict == "valid" and (fixed.changes or slip.startswith("QU1"))  # that may be right too
