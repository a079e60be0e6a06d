"""The statements that sheets are set with: `settle`, ranges, `vary`, limits and a theorem's own network."""

import pytest

from cilogic import check, expand
from cilogic.script.loading import ShippedLoader
from cilogic.script.variation import with_numbers
from cilogic.syntax.source import Source


def codes(text):
    return [error.code for error in check(text=text, feedback=False).errors]


def test_points_and_a_limit_are_read():
    (theorem,) = ShippedLoader().read_text("theorem t\nshow At\npoints 2.5 Partial\nAt most 15 lines\n").theorems
    assert (theorem.points, theorem.partial, theorem.most_lines, theorem.errors) == (2.5, True, 15, ())


@pytest.mark.parametrize(
    "statement",
    [
        "points 3 partly",
        "at most 0 lines",
        "at most many lines",
        "vary x in {a}",
        "vary x in {}",
        "vary x in {0,1, 0,2}",
    ],
)
def test_a_malformed_statement_is_refused(statement):
    assert codes(f"theorem t\nshow A\n{statement}\n") == ["syntax"]


def test_settle_takes_a_proof_or_a_countermodel():
    proof, model = "proof\n1. P(A) >= 0 by QU1\nqed", "countermodel\nP(A) = 1\nend"
    assert list(check(text=f"question q\nsettle P(A) >= 0\n{proof}").proofs) == ["q"]
    assert codes(f"question q\nsettle P(A) = 0\n{model}") == []
    assert codes(f"question q\nsettle P(A) >= 0\n{model}") == ["model-claim"]
    assert codes(f"question q\nsettle P(A) = 0\n{proof}") == ["goal-mismatch"]


@pytest.mark.parametrize(
    ("answer", "found"),
    [
        ("[0.3, 3/5]", []),
        ("[0.305, 0.6]", []),
        ("[0.2, 0.6]", ["wrong-value"]),
        ("[0.3, 0.5]", ["wrong-value"]),
        ("0.3", ["wrong-value"]),
        ("[0.6, 0.3]", ["syntax"]),
    ],
)
def test_a_range_is_right_only_if_both_ends_are(answer, found):
    question = "question r\nassume P(A) = 0.7\nassume P(B) = 0.6\nfind P(A & B) within 0.01\n"
    assert codes(f"{question}answer {answer}") == found


@pytest.mark.parametrize(
    ("text", "result"),
    [
        ("assume x: P(A) = x  # x", "assume x: P(A) = 0.1  # x"),
        ("1. P(A) = 2 x + y by Ineq x, y", "1. P(A) = 2 (0.1) + (1/3) by Ineq x, y"),
        ("show y <= P(A)/y^2 - y P(B) + x y", "show 1/3 <= P(A)/(1/3)^2 - (1/3) P(B) + 0.1 (1/3)"),
        ('show P("x" & xy) = y', 'show P("x" & xy) = 1/3'),
        ("theorem x", "theorem x"),
    ],
)
def test_a_number_takes_the_place_of_its_name(text, result):
    assert with_numbers(Source(text), {"x": "0.1", "y": "1/3"}).text == result


def test_a_sheet_that_varies_is_read_with_its_first_numbers():
    assert codes("vary x in {1/4, 0.5}\nquestion q\nassume P(A) = x\nfind P(~A)\nanswer 1 - x") == []
    assert codes("var x\nvary x in {1}\ntheorem t\nshow x\n")[0] == "redeclared"


def own(name, network, goal):
    return f"theorem {name}\n{network}\nshow {goal}\nproof\n1. {goal} by Ax\nqed\n"


NETWORKS = (
    own("one", "network\nP(A) = 0.1\nend", "P(A) = 0.1")
    + own("two", "network\nvar A in {x, y, z}\nP(A=x) = 0.2\nP(A=y) = 0.2\nend", "P(A=x) = 0.2")
    + own("three", 'network "sprinkler"', "P(Cloudy) = 0.5")
)


def test_a_theorems_network_is_for_it_alone():
    assert codes(NETWORKS + own("four", "", "P(A) = 0.1")) == ["no-network"]
    assert codes("network\nP(A) = 0.3\nend\n" + NETWORKS + own("four", "", "P(A) = 0.3")) == []
    borrowed = "theorem t\nnetwork\nP(A) = 0.5\nend\nshow P(A) = 0.1\nproof\n1. P(A) = 0.1 by one\nqed"
    assert codes(NETWORKS + borrowed) == ["lemma-premise"]


def test_theorems_keep_their_networks_when_expanded():
    assert list(check(text=expand(text=NETWORKS).text, strict=True).proofs) == ["one", "two", "three"]


@pytest.mark.parametrize(
    ("goal", "found"),
    [("0.1 <= P(A) <= 0.2", []), ("P(A) <= 0.2", []), ("0.15 <= P(A) <= 0.2", ["not-a-premise"])],
)
def test_a_theorems_own_intervals_are_its_axioms(goal, found):
    text = own("t", "network\nP(A) in [0.1, 0.2]\nend", goal)
    assert codes(text) == found
