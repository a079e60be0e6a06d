"""The traps of RED, CFix and CInd, each beside a sound twin."""

import pytest

from cilogic.kernel import Context, Step, check
from cilogic.syntax.parser import parse_formula
from cilogic.systems import system
from tests.kernel import steps


def outcome(rule, lines):
    """`lines` is the cited tautologies and then the conclusion, with `;` between them."""
    *cited, goal = map(parse_formula, lines.split(";"))
    proof = [*(Step(each, "Prop") for each in cited), Step(goal, rule, tuple(range(len(cited))))]
    return steps.code_of(check, Context(system("modal")), goal, proof)


@pytest.mark.parametrize(
    ("code", "rule", "lines"),
    [
        ("accepted", "RED", "([p] K1(q) = 1) <-> (p -> K1(q | p) = 1)"),
        ("accepted", "RED", "([p] K1(q | r) = 1) <-> (p -> K1(q | r & p) = 1)"),
        ("accepted", "RED", "([p] I(q, r)) <-> (p -> [p] I(q, r))"),
        ("accepted", "RED", "([p] [K1(q) = 1] r) <-> (p -> K1(q | p) = 1 -> r)"),
        ("accepted", "RED", "([p] [q] K1(r) = 1) <-> (p -> q -> K1(r | p & q) = 1)"),
        ("accepted", "RED", "([p] K1(K2(q) = 1 | K2(r) = 1) = 1) <-> (p -> K1(K2(q | p) = 1 | K2(r | p) = 1 & p) = 1)"),
        ("accepted", "RED", "K1(q) = 1 & C(q) <-> K1(q) = 1 & C(q)"),
        ("red-conclusion", "RED", "([p] C(q)) <-> (p -> C(q))"),
        ("red-conclusion", "RED", "([p] [q] K1(r) = 1) <-> (p -> q -> K1(r | q) = 1)"),
        ("red-conclusion", "RED", "([p] K1(K2(q) = 1) = 1) <-> (p -> K1(K2(q) = 1 | p) = 1)"),
        ("red-conclusion", "RED", "([p] K1(q | K2(r) = 1) = 1) <-> (p -> K1(q | K2(r) = 1 & p) = 1)"),
        ("red-form", "RED", "[p] q"),
        ("red-conclusion", "RED", "([p] K1(q) = 1) <-> (p -> K1(q) = 1)"),
        ("red-conclusion", "RED", "([p] q) <-> p & q"),
        ("red-conclusion", "RED", "([p] I(q, r)) <-> (p -> I(q, r))"),
        ("red-conclusion", "RED", "([p] [K1(q) = 1] r) <-> (p -> K1(q) = 1 -> r)"),
        ("accepted", "CFix", "C(p) -> K1(p) = 1 & K2(C(p)) >= 1"),
        ("accepted", "CFix", "C{1}[0.9](p) -> K1(p) >= 0.9 & K1(C{1}[0.9](p)) >= 0.9"),
        ("cfix-conclusion", "CFix", "C{1}(p) -> K2(p) = 1"),
        ("cfix-conclusion", "CFix", "C(p) -> K1(q) = 1"),
        ("cfix-form", "CFix", "K1(p) = 1 -> C(p)"),
        ("cfix-conclusion", "CFix", "C(p) -> p"),
        ("cfix-conclusion", "CFix", "C[0.9](p) -> K1(p) = 0.9"),
        ("cfix-conclusion", "CFix", "C[0.9](p) -> K1(p) >= 0.9 & K2(p) >= 0.95"),
        ("accepted", "CInd", "false -> K1(p) = 1 & K1(false) = 1; false -> C{1}(p)"),
        ("accepted", "CInd", "false -> K1(p) >= 0.9 & K1(false) >= 0.9; false -> C[0.9](p)"),
        ("accepted", "CInd", "false -> K2(K1(p) = 1) = 1 & K2(false) = 1; false -> C(K1(p) = 1)"),
        ("cind-everyone", "CInd", "false -> K1(K1(p) = 1) = 1 & K1(false) = 1; false -> C(K1(p) = 1)"),
        ("cind-form", "CInd", "false -> K1(p) = 1 & K1(q) = 1; q -> C(p)"),
        ("cind-member", "CInd", "false -> K1(p) = 1 & K1(false) = 1; false -> C{1, 2}(p)"),
        ("cind-member", "CInd", "false -> K1(p) = 1; false -> C{1}(p)"),
        ("cind-member", "CInd", "false -> K1(false) = 1; false -> C{1}(p)"),
        ("cind-member", "CInd", "false -> K1(p) >= 0.8 & K1(false) >= 0.8; false -> C{1}[0.9](p)"),
        ("cind-everyone", "CInd", "false -> K1(p) = 1 & K2(false) = 1; false -> C(p)"),
        ("cind-everyone", "CInd", "false -> P(I(p, q)) = 1 & P(false) = 1; false -> C(I(p, q))"),
        ("cind-everyone", "CInd", "false -> K1(C{1}(p)) = 1 & K1(false) = 1; false -> C(C{1}(p))"),
    ],
)
def test_single_steps(code, rule, lines):
    assert outcome(rule, lines) == code


@pytest.mark.parametrize(("cited", "code"), [("C(A)", "accepted"), ("C(B)", "cfix-conclusion"), ("A", "cfix-form")])
def test_cfix_may_cite_its_antecedent(cited, code):
    assert steps.outcome("CFix", f"{cited}; K1(A) = 1", name="modal") == code
