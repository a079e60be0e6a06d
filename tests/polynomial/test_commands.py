import re

import pytest

import cilogic
from tests.polynomial.problems import PROBLEMS


def options(premises):
    return [part for premise in premises.split(";") if premise for part in ("-a", premise.strip())]


@pytest.mark.parametrize("name", ["bayes", "screened chain", "weak transitivity", "positive intersection"])
def test_a_saved_proof_checks(command, name):
    premises, goal, _ = PROBLEMS[name]
    result = command("prove", goal, *options(premises), "-o", "found.cil", "--json")
    assert (result.json["verdict"], result.json["system"]) == (
        "proved",
        "information" if "positive" in name else "poly",
    )
    assert command("check", "found.cil", "--json").json["verdict"] == "valid"


def test_an_irrational_model_is_shown_exactly(command):
    result = command("sat", *options(PROBLEMS["irrational model"][0]), "--json")
    assert result.json["verdict"] == "satisfiable" and any("sqrt(17)" in row["p"] for row in result.json["model"])


def test_the_shared_problems(command, shared):
    text = (shared / "problems.md").read_text(encoding="utf-8")
    found = re.findall(r"## N\d+\..*\n- Statement: (?:Given (.*)\. )?Does (.*) follow\?\n- Answer: (Yes|No)", text)
    assert len(found) == 8
    for premises, goal, answer in found:
        verdict = command("prove", goal, *options(premises), "--json").json["verdict"]
        assert verdict == {"Yes": "proved", "No": "refuted"}[answer], goal


def test_an_unbounded_ratio_has_one_end(command):
    result = command("bounds", "P(A)/P(B)", "-a", "P(A) = .5", "--json")
    fields = [result.json[name] for name in ("verdict", "lower", "upper", "tight")]
    assert (result.status, fields) == (0, ["proved", "1/2", None, True])


def test_a_large_end_is_not_taken_for_none(command):
    result = command("bounds", "P(A)/P(B)", "-a", "P(B) >= 1e-9", "--json")
    assert [result.json[name] for name in ("verdict", "upper", "tight")] == ["proved", "1000000000", True]


def test_variables_with_one_value_do_not_overflow_the_weights():
    ones = [f"V{at}" for at in range(70)]
    goal = f"P(A & B & {' & '.join(f'{name}=x' for name in ones)}) != P(A)*P(B)"
    premises = ["P(A) = 1/4", "P(B) = 1/4"]
    assert cilogic.prove(goal, premises, variables=[f"{name} in {{x}}" for name in ones]).verdict == "refuted"


def test_a_term_with_no_bound_at_all_is_not_called_proved(command):
    result = command("bounds", "P(A)/P(B) - P(C)/P(D)", "--json")
    assert (result.status, result.json["verdict"]) == (3, "unknown")
    assert "the kernel did not check it" in result.json["notes"][0]
