"""What the checker records of the steps that a line leaves unsaid, since `allow` and `literal` are judged by it."""

import pytest

from cilogic.script.checker import check_script
from cilogic.script.loading import ShippedLoader
from tests.textbook.test_textbook import LIBRARY, errors, script

CHAIN = "P(A) >= 0 by QU1\n>= -1 by Ineq"


def last_line(*parts, **options):
    (theorem,) = check_script(ShippedLoader().read_text(script(*parts, **options))).theorems
    assert theorem.proof
    return theorem.lines[-1]


@pytest.mark.parametrize(
    ("line", "premises", "options", "routine"),
    [
        ("P(A) >= 0 by QU1", [], {}, ""),
        ("B by a, b", ["a: A", "b: A -> B"], {}, "Prop"),
        ("P(A) >= 0 by a, b", ["a: P(A) >= P(B)", "b: P(B) >= 0"], {}, "Ineq"),
        (CHAIN, [], {"goal": "P(A) >= 0 >= -1"}, "Prop"),
        (CHAIN, [], {"goal": "P(A) >= 0 >= -1", "inside": "allow QU1, Ineq"}, "Ineq"),
        (CHAIN, [], {"goal": "P(A) >= -1"}, "Prop Ineq"),
    ],
)
def test_the_rules_that_were_left_unsaid(line, premises, options, routine):
    assert last_line(line, premises, **options).routine == set(routine.split())


def test_a_cited_independence_names_its_idea_if_that_is_allowed():
    line, premises = "P(A | B) = 0.5 by i, a", ["i: I(A, B)", "a: P(A) = 0.5"]
    assert "IND" in last_line(line, premises).routine
    assert errors(line, premises, inside="allow meas")


def test_a_line_keeps_the_lemmas_that_it_names():
    assert [lemma.name for lemma in last_line("P(~A) = 1 - P(A) by complement", [], LIBRARY).lemmas] == ["complement"]


@pytest.mark.parametrize(
    ("line", "options", "code"),
    [
        (CHAIN, {"inside": "allow QU1", "goal": "P(A) >= 0 >= -1"}, "not-allowed"),
        ("A by h with 2", {}, "unexpected-multipliers"),
        ("A by Prop auto", {}, "bad-citation"),
        ("A by Prop h, ?", {}, "bad-citation"),
    ],
)
def test_refusals(line, options, code):
    assert errors(line, ["h: A"], **options)[0].code == code
