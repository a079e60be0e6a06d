"""`prove`, `bounds` and `sat` as people type them."""

from pathlib import Path

import pytest

import cilogic
from cilogic.errors import InputError
from tests.prove.problems import RANGES, listed

PONENS = ("-a", "P(A) = 0.7", "-a", "P(A -> B) = 0.9")
SCRIPT = """var Rain
var Sky in {sunny, cloudy, "thick fog"}
assume P(Sky=sunny) = 0.5
assume dry: P(Rain | Sky=sunny) = 0
theorem unrelated
  assume P(Rain) = 0
  show P(Rain) <= 0
"""


def test_verdicts_and_exit_statuses(command):
    proved = command("prove", "P(B) >= 0.6", *PONENS, "--json")
    assert (proved.status, proved.json["verdict"], proved.json["system"]) == (0, "proved", "meas")
    refuted = command("prove", "P(B) >= 0.7", *PONENS, "--json")
    assert (refuted.status, refuted.json["verdict"], refuted.json["system"]) == (1, "refuted", "meas")
    assert {"world": {"A": True, "B": True}, "p": "3/5"} in refuted.json["model"]
    found = command("bounds", "P(B)", *PONENS, "--json").json
    assert (found["verdict"], found["lower"], found["upper"], found["tight"]) == ("proved", "3/5", "9/10", True)
    model = command("sat", "--var", "Sky in {sunny, cloudy}", "-a", "P(Sky=cloudy & Wet) = 1", "--json")
    assert (model.status, model.json["model"]) == (0, [{"world": {"Sky": "cloudy", "Wet": True}, "p": "1"}])
    assert command("sat").status == 0
    assert list(command("sat", "--var", "B, A", "-a", "A", "--json").json["model"][0]["world"]) == ["B", "A"]


def test_formulas_are_echoed_as_they_were_read(command):
    assert command("prove", "ℓ(A/B ∧ C) ≥ 0%", "-a", "Pr(¬A, B) ≠ .25").out.endswith(
        "assume h1: P(~A & B) != 1/4\nshow P(A | B & C) >= 0\n"
    )


@pytest.mark.parametrize(
    "arguments",
    [
        ("prove", "P(B) >= 0.6", *PONENS),
        ("prove", "P(A | B) > 0.5", "-a", "P(A | B) >= 0.6"),
        ("prove", "P(A | B) = 1", "-a", "P(B) = 0"),
        ("prove", "I({W, X}, Y | Z)", "-a", "I(X, {W, Y} | Z)", "-a", "I(Y, W | Z)"),
        ("bounds", "P(C2 | O)", *[part for each in listed(RANGES["monty-hall"][1]) for part in ("-a", each)]),
        ("bounds", "P(Rain)", "--from", "weather.cil"),
        ("bounds", "P(lung | xray)", "--from", "asia"),
        ("sat", *PONENS, "-a", "P(B) = 1"),
    ],
)
def test_saved_proofs_check_and_expand(command, arguments):
    Path("weather.cil").write_text(SCRIPT, encoding="utf-8")
    command(*arguments, "-o", "proof.cil")
    assert command("check", "proof.cil", "--cross-check").status == 0
    assert command("expand", "proof.cil", "-o", "strict.cil").status == 0
    assert command("check", "strict.cil", "--strict").status == 0


def test_from_takes_declarations_and_top_level_premises_only(command):
    Path("weather.cil").write_text(SCRIPT, encoding="utf-8")
    found = command(
        "bounds", "P(Rain)", "--from", "weather.cil", "-a", 'P(Sky="thick fog" & Rain) = 0.1', "--json"
    ).json
    assert (found["lower"], found["upper"]) == ("1/10", "1/2")
    assert "did you mean `Rain`" in command("bounds", "P(Rian)", "--from", "weather.cil").err


@pytest.mark.parametrize("option", ["-o", "--smtlib"])
def test_no_output_replaces_the_input(command, option):
    Path("weather.cil").write_text(SCRIPT, encoding="utf-8")
    run = command("bounds", "P(Rain)", "--from", "weather.cil", option, "weather.cil", "--json")
    assert run.json["errors"][0]["code"] == "overwrites-input" and Path("weather.cil").read_text("utf-8") == SCRIPT


def test_without_a_proof_nothing_is_written(command):
    Path("old.cil").write_text("kept", encoding="utf-8")
    run = command("prove", "P(A) = 1", "-o", "old.cil")
    assert run.status == 1 and "was not written" in run.err and Path("old.cil").read_text("utf-8") == "kept"


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (("prove", "P(A | B | C) = 1"), "misplaced-bar", "in the goal"),
        (("prove", "P(A) = 1", "-a", "P(A) = 1", "-a", "P(A | B) ="), "syntax", "in premise 2"),
        (("prove", "P(A)"), "syntax", "not a formula"),
        (("prove", ""), "syntax", "empty"),
        (("bounds", "P(A) = 1"), "syntax", "not a number"),
        (("prove", "P(AuB) = 1", "--var", "A, B"), "unknown-name", "AuB"),
        (("sat", "--var", "Sky in {sunny, cloudy}", "-a", "Sky=suny"), "unknown-value", "suny"),
        (("sat", "--var", "Sky in {a, b}", "--var", "Sky in {a, c}"), "redeclared", "Sky"),
        (("sat", "--var", "Sky in {a, b"), "syntax", "expected"),
        (("sat", "--var", ""), "syntax", "expected"),
        (("sat", "--from", "absent.cil"), "unreadable-file", ""),
        (("sat", "--from", "asia", "--from", "burglary"), "usage", "one file"),
        (("sat", "--system", "graphiod"), "unknown-system", "graphiod"),
        (("sat", "--timeout", "0"), "bad-timeout", "positive"),
        (("sat", "--timeout", "nan"), "bad-timeout", "positive"),
        (("prove", "K1(p) >= 0", "--system", "bn"), "outside-language", "propositional"),
        (("prove", "K1(p) >= 0", "--smtlib", "out.smt2"), "outside-language", "one agent"),
        (("sat", "-o", "a.cil", "--smtlib", "a.smt2"), "usage", "not allowed"),
    ],
)
def test_bad_input(command, arguments, code, words):
    run = command(*arguments, "--json")
    assert (run.status, run.json["errors"][0]["code"]) == (2, code) and words in run.json["errors"][0]["message"]


def test_a_timeout_is_unknown(command):
    premises = [part for at in range(150) for part in ("-a", f"P(X{at} -> X{at + 1}) >= 0.999")]
    run = command("prove", "P(X0 -> X150) >= 0.85", *premises, "--timeout", "0.001", "--json")
    assert (run.status, run.json["verdict"]) == (3, "unknown") and "out of time" in run.json["reason"]


def test_python_takes_one_premise_or_formulas_and_refuses_other_things():
    assert cilogic.prove("P(A) > 0", "P(A) = 1").verdict == "proved"
    assert cilogic.prove(cilogic.parse_formula("P(A) > 0"), iter([cilogic.parse_formula("P(A) = 1")])).proof
    for goal, premises in ((3, []), ("P(A) > 0", [0.5]), ("P(A) > 0", None), (None, [])):
        with pytest.raises(InputError) as caught:
            cilogic.prove(goal, premises)
        assert caught.value.code == "syntax"
