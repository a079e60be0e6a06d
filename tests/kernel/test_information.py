"""The traps of INFO, INT and CIdef, each beside a sound twin."""

import pytest

from cilogic.kernel import Context, Derivation, Rejection
from cilogic.logic.positivity import with_positives
from cilogic.logic.variables import VariableSet, members
from cilogic.syntax.parser import parse_formula, parse_term
from cilogic.syntax.printer import show
from cilogic.systems import system
from tests.prove.problems import listed

C5 = "I(A, B | C); I(A, C | D); I(A, D | B)"
INTERSECTION = "I(X, Y | Z); I(X, Z | Y)"
WIDE = ", ".join(f"B{at}" for at in range(20))
ATOM = WIDE.replace(",", " &")


def refusal(premises, line):
    """The code with which the kernel refuses a step that cites every premise, or None if it accepts it."""
    goal, _, reason = line.partition(" by ")
    rule, _, weights = reason.partition(" with ")
    known = tuple(map(parse_formula, listed(premises)))
    derivation = Derivation(Context(system("poly+modal"), known))
    cited = [derivation.add(premise, "Premise") for premise in known]
    multipliers = tuple(map(parse_term, weights.split(","))) if weights else None
    try:
        derivation.add(parse_formula(goal), rule, *cited, multipliers=multipliers)
    except Rejection as error:
        return error.code
    return None


@pytest.mark.parametrize(
    ("premises", "line", "code"),
    [
        (C5, "I(A, B | D) & I(A, C | B) & I(A, D | C) by INFO", None),
        (C5, "I(A, B | D) by INFO", "info-sum"),
        (C5, "I(A, B) & I(A, C | B) & I(A, D | C) by INFO", "info-sum"),
        ("I(A, {B, C})", "I(A, B) & I(A, C | B) by INFO with 2, 2, 2", None),
        ("I(A, {B, C})", "I(A, B) & I(A, C | B) by INFO with 2, 2, 1", "info-sum"),
        ("I(A, {B, C})", "I(A, B) & I(A, C | B) by INFO with 1, 1", "multiplier-count"),
        ("I(A, {B, C})", "I(A, B) & I(A, C | B) by INFO with P(A), P(A), P(A)", "multiplier-sign"),
        ("I(A, B)", "I(A, {B, C}) & I(A, C | B) by INFO with 1, 1, -1", "multiplier-sign"),
        ("I(A, B)", "I(A, B) & I(A, C) by INFO with 1, 1, 0", "multiplier-sign"),
        ("I(A, B)", "I(A, B) & P(A) = 1 by INFO", "not-independence"),
        ("I(A, B) or I(A, C)", "I(A, B) by INFO", "not-independence"),
        ("", "I(A, B | A) by INFO", None),
        ("", "I(A, A) by INFO", "info-sum"),
        ("", "I(A, B) -> I(B, A) by INFO", None),
        ("I(A, B)", "I(A, C | B) -> I(A, {B, C}) by INFO", None),
        (f"{INTERSECTION}; positive(Y, Z)", "I(X, {Y, Z}) by INT", None),
        ("I(X, Y | {Z, W}); I(X, Z | {Y, W}); positive(Y, Z, W)", "I(X, {Y, Z} | W) by INT", None),
        ("I(X, Y | {Z, W}); I(X, Z | {Y, W}); positive(Y, Z, W)", "I(X, {Y, Z}) by INT", "int-conclusion"),
        ("I(X, {Y, W} | {Z, W}); I(X, Z | {Y, W}); positive(Y, Z, W)", "I(X, {Y, Z, W} | W) by INT", "int-premises"),
        (f"{INTERSECTION}; positive(X, Y, Z, W)", "I(X, {Y, Z}) by INT", None),
        (INTERSECTION, "I(X, {Y, Z}) by INT", "int-positive"),
        (f"{INTERSECTION}; positive(X, Y)", "I(X, {Y, Z}) by INT", "int-positive"),
        (f"{INTERSECTION}; positive(X, Z)", "I(X, {Y, Z}) by INT", "int-positive"),
        (f"{INTERSECTION}; positive(Y); positive(Z)", "I(X, {Y, Z}) by INT", "int-positive"),
        (f"{INTERSECTION}; positive(Y, Z)", "I(X, {Y, Z, W}) by INT", "int-conclusion"),
        (f"{INTERSECTION}; positive(Y, Z)", "I(X, {Y, Z}) & I(X, W) by INT", "int-conclusion"),
        ("I(X, Y | Z); positive(Y, Z)", "I(X, {Y, Z}) by INT", "int-premises"),
        ("I(X, Y | Z); I(W, Z | Y); positive(Y, Z)", "I(X, {Y, Z}) by INT", "int-premises"),
        ("I(X, Y); I(X, Z); positive(Y, Z)", "I(X, {Y, Z}) by INT", "int-premises"),
        ("I(X, Y | Y); I(X, Y | Y); positive(X, Y)", "I(X, Y | Y) by INT", "int-premises"),
        ("I(X, Y | {Z, W}); I(X, Z | {Y, W}); positive(Y, Z)", "I(X, {Y, Z} | W) by INT", "int-positive"),
    ],
)
def test_single_steps(premises, line, code):
    assert refusal(premises, line) == code


@pytest.mark.parametrize(
    ("fourth", "code"),
    [
        ("P(~Z & ~Y) > 0", None),
        ("P(~Y & ~Z) >= 0", "int-positive"),
        ("P(~Y & ~Z) > -1", "int-positive"),
        ("P(~Y & ~Z | W) > 0", "int-positive"),
        ("K1(~Y & ~Z) > 0", "int-positive"),
        ("P(Z & Y) > 0", "int-positive"),
        ("P(~Y) > 0", "int-positive"),
        ("P(Y & ~Y & Z) > 0", "int-positive"),
        ("P(~Y or ~Z) > 0", "int-positive"),
        ("~Y & ~Z", "int-positive"),
    ],
)
def test_every_assignment_must_be_possible(fourth, code):
    premises = f"{INTERSECTION}; {fourth}; P(Y & Z) > 0; P(Y & ~Z) > 0; P(~Y & Z) > 0"
    assert refusal(premises, "I(X, {Y, Z}) by INT") == code


@pytest.mark.parametrize(
    ("equation", "code"),
    [
        (f"P(A & {ATOM}) = P(A)*P({ATOM})", None),
        (f"P(A & {ATOM}) = P(~A)*P({ATOM})", "cidef-equation"),
        (f"P(A & {ATOM} & C) = P(A)*P({ATOM} & C)", "cidef-equation"),
        ("P(B0 & B1) = P(B0)*P(B1)", "cidef-equation"),
    ],
)
def test_one_equation_of_a_wide_independence(equation, code):
    assert refusal(f"I(A, {{{WIDE}}})", f"{equation} by CIdef") == code


@pytest.mark.parametrize(
    ("text", "fewest", "expected"),
    [
        ("A & B & P(X) > 0 & P(~X) > 0 & C", 1, "A; B; {X}; C"),
        ("P(X) > 0 & P(~X) > 0 & A", 2, "P(X) > 0; P(~X) > 0; A"),
        ("P(X & Y) > 0 & P(X & ~Y) > 0 & P(~X & Y) > 0 & P(~X & ~Y) > 0", 2, "{X, Y}"),
        ("P(X & Y) > 0 & P(X & ~Y) > 0 & P(~X & Y) > 0 & A", 2, None),
        ("P(X & Y) > 0 & P(~X & Y) > 0 & P(X & ~Y) > 0 & P(~X & ~Y) > 0", 2, None),
        ("P(X) > 0 & P(~X) >= 0", 1, None),
    ],
)
def test_only_what_positive_abbreviates_is_printed_as_it(text, fewest, expected):
    parts = parse_formula(text).operands
    found = [
        "{" + ", ".join(each.name for each in members(part)) + "}" if isinstance(part, VariableSet) else show(part)
        for part in with_positives(parts, fewest)
    ]
    assert found == (expected.split("; ") if expected else list(map(show, parts)))
