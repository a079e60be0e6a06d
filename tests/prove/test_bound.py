"""What is said of an end is read from its proof and its model."""

from dataclasses import replace
from fractions import Fraction

import pytest

import cilogic
from cilogic.errors import InternalError
from cilogic.provers import linear
from cilogic.provers.bound import Bound
from cilogic.syntax.parser import parse_formula, parse_term
from tests.linear.instances import problem

HALF = Fraction(1, 2)
EMPTY = Bound(parse_term("P(A)"), upper=True)


def proof(goal):
    return linear.decide(problem(goal), parse_formula(goal))


def model(value):
    return linear.decide(problem(f"P(A) = {value}"), parse_formula("false"))


def test_a_weak_proof_is_never_printed_as_strict():
    result = cilogic.bounds("P(A)", ["P(A) <= 1/2", "P(A) < 1/2 or P(B)^41 = 0.37^41"], timeout=10)
    assert result.ends[1].proof.goal == parse_formula("P(A) <= 1/2")
    assert result.to_json()["upper_attained"] is not False
    answer = str(result).partition("assume h1")[0]
    assert "P(A) <= 1/2" in answer and "P(A) < " not in answer and "none attains" not in answer


@pytest.mark.parametrize("field", ["value", "strict", "witnessed", "attained", "tight"])
def test_what_is_read_cannot_be_set(field):
    with pytest.raises(TypeError):
        replace(EMPTY, **{field: HALF})
    with pytest.raises(AttributeError):
        setattr(EMPTY, field, HALF)


@pytest.mark.parametrize("goal", ["P(B) <= 1/2", "P(A) >= 1/2", "P(A) = 1/2", "P(A) != 1/2", "P(A) <= P(B)", "A"])
def test_a_proof_of_anything_else_is_refused(goal):
    with pytest.raises(InternalError) as caught:
        EMPTY.with_proof(proof(goal))
    assert caught.value.code == "wrong-goal"


@pytest.mark.parametrize(
    ("goal", "value", "attained"),
    [("P(A) <= 1/2", "1/2", True), ("P(A) <= 1/2", "1/3", None), ("P(A) < 1/2", "1/3", False)],
)
def test_attained_needs_a_model_and_its_denial_a_proof(goal, value, attained):
    bound = EMPTY.with_proof(proof(goal)).with_model(model(value))
    assert (bound.value, bound.witnessed, bound.attained) == (HALF, Fraction(value), attained)
    assert bound.tight == bool(attained)
    said = replace(bound, said_to_approach=HALF)
    assert said.tight and (said.attained, said.strict) == (attained, bound.strict)


@pytest.mark.parametrize(("goal", "value"), [("P(A) <= 1/2", "2/3"), ("P(A) < 1/2", "1/2")])
def test_a_model_beyond_the_proof_is_an_internal_error(goal, value):
    with pytest.raises(InternalError) as caught:
        EMPTY.with_proof(proof(goal)).with_model(model(value))
    assert caught.value.code == "cross-check"


def test_the_best_proof_and_the_best_model_are_kept():
    proofs = [proof(f"P(A) {claim}") for claim in ("< 2/3", "<= 1/2", "< 1/2", "< 1/2", "<= 1/2", "<= 1")]
    bound = EMPTY
    for each, value in zip(proofs, ("0", "1/3", "1/4", "2/5", "0", "1/3"), strict=True):
        bound = bound.with_proof(each).with_model(model(value))
    assert bound.proof is proofs[2] and bound.witnessed == Fraction(2, 5)
