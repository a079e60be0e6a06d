"""Nested questions from the command line and in scripts."""

from pathlib import Path

import pytest

import cilogic
from cilogic import systems
from cilogic.errors import InternalError
from cilogic.kernel import Context, Step
from cilogic.provers.crosscheck import cross_check
from cilogic.syntax.parser import parse_formula
from tests.kernel.steps import forge

INTRO = "K1(p) >= 1/2 -> K1(K1(p) >= 1/2) = 1"
NESTED = ["K1(K2(p or q) >= 1/2) >= 0.9", "-a", "K1(K2(p) >= 3/4) = 0.9"]


def test_the_default_is_modal_and_it_says_when_knowledge_differs(command):
    result = command("prove", INTRO, "--json")
    assert (result.status, result.json["verdict"], result.json["system"]) == (1, "refuted", "modal")
    assert "--system knowledge" in result.json["notes"][0] and "is proved" in result.json["notes"][0]
    assert command("prove", "K1(p) = 1 -> p", "--json").json["notes"] == []
    assert "inconsistent" in command("prove", "p", "-a", "K1(K1(p) > 0) = 1/2", "--json").json["notes"][0]
    assert command("prove", "K1(p) > 0", "-a", "K1(p) = 1", "--json").json["system"] == "modal"
    assert command("prove", INTRO, "--system", "bn", "--json").json["errors"][0]["code"] == "outside-language"


def test_a_script_can_choose_knowledge(command):
    Path("beliefs.cil").write_text("system knowledge\nassume K1(p) >= 1/2\n")
    result = command("prove", "K1(K1(p) >= 1/2) = 1", "--from", "beliefs.cil", "--json").json
    assert (result["verdict"], result["system"]) == ("proved", "knowledge")
    result = command("prove", "p", "--from", "beliefs.cil", "-a", "K1(p) = 1", "--json").json
    assert (result["verdict"], result["system"]) == ("refuted", "knowledge")
    assert result["model"] == {
        "actual": "s0",
        "states": {"s0": {"p": False}, "s1": {"p": True}},
        "agents": {"1": {"classes": [["s0", "s1"]], "beliefs": {"s0": {"s1": "1"}, "s1": {"s1": "1"}}}},
    }


@pytest.mark.parametrize("system", ["modal", "knowledge"])
@pytest.mark.parametrize("goal", ["K1(K2(p) = 1) = 1 -> K1(p) = 1", "P(K_ann(p) > 0) = 1 -> p", "P(A) > 1/2"])
def test_a_saved_countermodel_refutes_the_goal_in_eval(command, goal, system):
    assert command("prove", goal, "--system", system, "--model", "found.toml").status == 1
    assert command("eval", "found.toml", goal, "--json").json["verdict"] == "false"


def test_no_file_is_lost_to_a_model(command):
    Path("kept.cil").write_text("mine")
    Path("kept.toml").write_text("mine")
    assert command("prove", INTRO, "--model", "kept.cil", "--json").json["errors"][0]["code"] == "model-format"
    assert "there is no model" in command("prove", "K1(p) >= 0", "--model", "kept.toml").err
    assert "irrational" in command("sat", "-a", "P(A)*P(A) = 1/2", "--model", "kept.toml").err
    assert command("sat", "--model", "kept.toml", "--smtlib", "x", "--json").json["errors"][0]["code"] == "usage"
    assert Path("kept.cil").read_text() == Path("kept.toml").read_text() == "mine"


def test_a_saved_proof_checks_expands_and_traces(command):
    assert command("prove", *NESTED, "-o", "proof.cil").status == 0
    assert command("expand", "proof.cil", "-o", "strict.cil").status == 0
    result = command("check", "strict.cil", "--strict", "--cross-check", "--json").json
    assert (result["verdict"], result["cross_check"]) == ("valid", "passed")
    assert "QUGen" in command("trace", "proof.cil").out


def test_a_trace_draws_the_countermodel(command):
    assert command("prove", INTRO, "--trace", "trace.html").status == 1
    page = Path("trace.html").read_text(encoding="utf-8")
    assert "<svg" in page and "The countermodel" in page and "s1" in page


@pytest.mark.parametrize(
    ("head", "codes"),
    [("system knowledge", []), ("system modal", ["auto-refuted"]), ("", ["auto-refuted"])],
)
def test_auto_keeps_to_the_system(head, codes):
    result = cilogic.check(text=f"{head}\ntheorem t\nshow {INTRO}\nproof\n1. {INTRO} by auto\nqed")
    assert [error.code for error in result.errors] == codes
    assert ("K1 gives" in str(result)) == bool(codes)


def test_auto_does_not_nest_in_meas():
    text = "system meas\ntheorem t\nshow K1(p) <= 1\nproof\n1. K1(p) <= 1 by auto\nqed"
    (error,) = cilogic.check(text=text).errors
    assert error.code == "auto-unknown" and "modal" in error.message


@pytest.mark.parametrize("name", ["nested_beliefs", "introspection", "holdem_beliefs"])
def test_the_examples_pass_the_cross_check(command, name):
    assert command("check", f"examples/{name}.cil", "--cross-check", "--json").json["cross_check"] == "passed"


def forged(system, *lines):
    """What a faulty kernel might accept. Each line is a formula, a rule and what it cites."""
    steps = tuple(Step(parse_formula(text), rule, tuple(cited)) for text, rule, *cited in lines)
    premises = tuple(step.statement for step in steps if step.rule == "Premise")
    return forge(Context(systems.system(system), premises), steps[-1].statement, steps)


@pytest.mark.parametrize(
    "proof",
    [
        forged("modal", (INTRO, "Intro")),
        forged("knowledge", ("K1(p) = 1 -> p", "Intro")),
        forged("knowledge", ("K2(p) > 0 -> K1(K2(p) > 0) = 1", "Intro")),
        forged("knowledge", ("K2(p) = 17/101", "Premise"), ("K1(K2(p) = 17/101) = 1", "QUGen", 0)),
    ],
)
def test_the_cross_check_catches_a_false_line(proof):
    with pytest.raises(InternalError) as caught:
        cross_check(proof)
    assert caught.value.code == "cross-check-failed"


def test_the_cross_check_keeps_to_the_class_and_needs_a_model():
    assert cross_check(forged("knowledge", (INTRO, "Intro"))) is None
    assert "no model" in cross_check(forged("modal", ("K1(K2(p) > 1) > 0", "Premise")))


@pytest.mark.parametrize("term", ["P(A)", "K1(K2(A) > x)"])
def test_the_cross_check_assigns_a_parameter_that_no_premise_mentions(command, term):
    line = f"{term} + x >= x"
    Path("x.cil").write_text(f"param x\ntheorem t\nshow {line}\nproof\n1. {term} >= 0 by QU1\n2. {line} by Ineq 1\nqed")
    assert command("check", "x.cil", "--cross-check", "--json").json["cross_check"] == "passed"


def test_unknown_names_the_system_that_was_searched():
    result = cilogic.prove("I(C, D)", ["I(A, B)", "I(A, C | D)", "I(C, D | A)", "I(C, D | B)"], timeout=0.01)
    assert (result.verdict, result.system) == ("unknown", "poly")
