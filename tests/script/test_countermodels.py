"""Countermodels with conditions, and with several agents."""

import pytest

from cilogic import check


def codes(heading, *rows):
    return [error.code for error in check(text="\n".join([heading, "countermodel", *rows, "end"])).errors]


def test_an_impossible_condition_refutes_nothing():
    question = "question q\nassume P(B | A) >= 0.4\nrefute P(B | A) > 0.5"
    assert codes(question, "P(~A & ~B) = 1") == ["model-vacuous"]
    assert codes(question, "P(A & B) = 0.5", "P(A & ~B) = 0.5") == []
    assert codes("question q\nassume P(B | A) = 1\nrefute P(B) > 0", "P(~A & ~B) = 1") == ["model-vacuous"]
    assert codes("question q\nrefute P(B)/P(A) > 0", "P(~A & B) = 1") == ["model-vacuous"]


def test_a_premise_may_allow_for_an_impossible_condition():
    assert codes("question q\nassume P(A) > 0 -> P(B | A) = 1\nrefute P(B) > 0", "P(~A & ~B) = 1") == []


SECOND_HAND = "question q\nassume K1(K2(A) = 1) = 1\nrefute K1(A) = 1"
KNOWING = "system knowledge\n" + SECOND_HAND
SELF = "question q\nassume K1(A) = 1\nrefute K1(K1(A) = 1) = 1"


@pytest.mark.parametrize(
    ("question", "rows", "found"),
    [
        (SECOND_HAND, ["K1(~A) = 1", "K2(A) = 1"], []),
        (KNOWING, ["K1(~A) = 1", "K2(A) = 1"], []),
        (SECOND_HAND, ["K1(~A) = 1", "A -> K2(A) = 1", "~A -> K2(~A) = 1"], ["model-premise"]),
        (SECOND_HAND, ["K1(A) = 1", "K2(A) = 1"], ["model-claim"]),
        (SECOND_HAND, ["K1(~A) = 1"], ["model-row"]),
        (SECOND_HAND, ["K1(~A) = 1", "A -> K2(A) = 1"], ["model-row"]),
        (SECOND_HAND, ["K1(~A) = 1", "K2(A) = 1", "A -> K2(A) = 1"], ["model-row"]),
        (SECOND_HAND, ["K1(~A) = 1", "K2(A) = 1", "K3(A) = 1"], ["model-row"]),
        (SECOND_HAND, ["K1(~A) = 1", "K2(A) = 1/2"], ["model-sum"]),
        (SELF, ["~A -> K1(A) = 1", "A -> K1(~A) = 1"], []),
        ("system knowledge\n" + SELF, ["~A -> K1(A) = 1", "A -> K1(~A) = 1"], ["model-introspection"]),
        (
            "question q\nassume K1(K2(B | A) = 1) = 1\nrefute K2(B) > 0",
            ["K1(A, B) = 1", "K2(~A, ~B) = 1"],
            ["model-vacuous"],
        ),
    ],
)
def test_several_agents(question, rows, found):
    assert codes(question, *rows) == found
