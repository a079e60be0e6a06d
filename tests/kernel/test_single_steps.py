"""Each side condition of each rule, from both sides."""

from itertools import product

import pytest

from cilogic.kernel import Context, Derivation, Rejection
from cilogic.kernel.core import propositional
from cilogic.kernel.core.abbreviations import same
from cilogic.kernel.core.inequalities import assumptions
from cilogic.kernel.extensions import definition
from cilogic.logic import algebra
from cilogic.systems import system
from tests.kernel.steps import code_of, formula, outcome, term
from tests.polynomial.generate import RELATIONS

CASES = """
MP accepted: A -> B; A; B
MP accepted: A -> B; (A -> B) -> C; C
MP accepted: (A -> B) -> C; A -> B; C
MP accepted: 1 <= P(A); P(A) >= 1 -> ~(P(B) >= 1); P(B) < 1
MP mp-antecedent: P(A) > 1; P(A) >= 1 -> B; B
MP mp-antecedent: A or B; A & B -> C; C
MP mp-antecedent: A & C; A & B -> C; C
MP mp-conclusion: A; A -> B; A
Prop accepted: A; B; A & B
Prop prop-not-tautology: A; B; A & C
Prop accepted: A; B; B & A
Prop prop-not-tautology: A; B
Prop prop-not-tautology: false
QU1 accepted: P(A | B) >= 0
QU1 accepted: K1(K2(A) > 0) + 1 >= 1
QU1 qu1-form: A
QU1 qu1-form: P(A) > 0
QU1 qu1-form: P(A) <= 0
QU1 qu1-form: P(A) - P(B) >= 0
QU1 qu1-form: x*P(A) >= 0
QU1 qu1-form: x >= 0
QU2 accepted: 1 = K1(true)
QU2 qu2-form: P(A) = 1
QU2 qu2-form: P(true) != 1
QU2 qu2-form: P(true | A) = 1
QU3 accepted: P(A) = P(A & Y=no) + P(A & Y=yes)
QU3 accepted: P(A) = P(A & Y!=no) + P(A & Y!=yes)
QU3 accepted: P(A) = P(A & Z=1) + P(A & Z!=1)
QU3 accepted: P(A) = P(A & Z!=1) + P(A & Z=1)
QU3 accepted: P(A) = P(A & U=u) + P(A & U!=u)
QU3 accepted: P(A) - P(A & B) = P(A & ~B)
QU3 accepted: K1(A & B) + K1(A & ~B) = K1(A)
QU3 qu3-form: A
QU3 qu3-form: P(A) = P(A & Y=no) + P(A & Y!=yes)
QU3 qu3-form: P(A) = P(A & Z=0) + P(A & Z=1)
QU3 qu3-form: P(A) = P(A & Y=no) + P(A & ~B)
QU3 qu3-form: P(A) = P(A & B) + P(A & (C or D))
QU3 qu3-form: P(A) = P(A) + P(A & ~true)
QU3 qu3-form: P(A) = P(C & B) + P(A & ~B)
QU3 qu3-form: P(A) = P(A & B) + P(C & ~B)
QU3 qu3-form: K1(A) = P(A & B) + P(A & ~B)
QU3 qu3-form: P(A) = P(A & B)*P(A & ~B)
QU3 qu3-form: P(A | C) = P(A & B) + P(A & ~B)
QU3 qu3-form: P(A) = P(A & B) - P(A & ~B)
QU3 qu3-form: P(A) + P(A & B) + P(A & ~B) = 0
SYM sym-conclusion: I(A, B | C); I(B, A)
DEC accepted: I(A, B | C); I(A, B | C)
DEC dec-conclusion: I(A, B | C); I(D, B | C)
DEC dec-conclusion: I(A, B | C); I(A, {B, D} | C)
DEC dec-conclusion: I(A, B | C); I(A, B)
WU accepted: I(A, {B, C} | D); I(A, B | C, D)
WU accepted: I(A, {B, C} | D); I(A, {B, C} | C, D)
WU wu-conclusion: I(A, {B, C}); I(D, B | C)
WU wu-conclusion: I(A, {B, C}); I(A, B | C, D)
WU wu-conclusion: I(A, {B, C} | D); I(A, B | C)
CON accepted: I(A, C | B, D); I(A, B | D); I(A, {B, C} | D)
CON con-premises: I(A, B | D); I(A, C | B); I(A, {B, C} | D)
CON con-conclusion: I(A, B | D); I(A, C | B, D); I(A, {B, C})
TRIV accepted: I(A, {} | {})
TRIV triv-form: I(A, {B, C} | B)
IND accepted: I({A, Z}, {B, Y} | C, U); P(~A & Z=1 | C & U=u) <= x; P(Z=1 & ~A | Y!=no & C & U=u & ~B) <= x
IND accepted: I(A, B); 1/2 >= P(A); P(A | B) <= 1/2
IND accepted: I(A, B); P(A) <= 1/2; 1/2*P(B) - P(A & B) >= 0
IND accepted: I({A, D}, B | C); P(A & D & C) >= 1/3*P(C); P(A & D & B & C) >= 1/3*P(B & C)
IND accepted: I(A, {B, C} | C); P(A | C) = 1/2; P(A | B & C & true) = 1/2
IND accepted: I(A, {B, C} | C, D); P(A | C & D) = 1/2; P(A | B & ~C & C & D) = 1/2
IND ind-form: I(A, B); I(A, B); P(A | B) = 1/2
IND ind-form: I(A, B); P(A) = 1/2; A
IND ind-form: I(A, B); P(A) >= 1/2; P(A & B) >= 1/2*P(B) + 1
IND ind-form: I(A, B); P(A) >= 1/2; 2*P(A & B) >= 1/2*P(B)
IND ind-form: I(A, B); P(A) >= 1/2; P(A & B) >= 1/2*P(C)
IND ind-form: I(A, B); P(A) >= 1/2; P(A & B) >= 1/2*K1(B)
IND ind-form: I(A, B); P(A) >= 1/2; P(A & B) >= 1/2*P(B) + P(C)
IND ind-form: I(A, B); P(A) >= 1/2; P(A | B) >= 1/2*P(C)
IND ind-form: I(A, B); P(A) >= 1/2; P(C)^2 <= P(A | B)
IND ind-agent: I(A, B); P(A) >= 1/2; K1(A & B) >= 1/2*K1(B)
IND ind-strict: I(A, B); P(A) > 1/2; P(A | B) >= 1/2
IND ind-not-atom: I({A, C}, B); P(A or C) = 1/2; P(A or C | B) = 1/2
IND ind-not-atom: I(A, B); P(A) = 1/2; P(A | B & false) = 1/2
IND ind-not-atom: I(A, U); P(A) = 1/2; P(A | U!=u) = 1/2
IND ind-event-changed: I(A, B); P(A) = 1/2; P(~A | B) = 1/2
IND ind-partial-event: I({A, C}, B); P(A & ~A) = 0; P(A & ~A | B) = 0
IND ind-partial-addition: I(A, {B, C} | D); P(A | D) = 0; P(A | B & D) = 0
IND ind-extra-variable: I(A, B); P(A & C) = 1/2; P(A & C | B) = 1/2
IND ind-bound-changed: I(A, B); P(A) >= 1/2; 1/2 >= P(A | B)
Intro accepted: ~(K1(A | B) >= K1(K2(B) > 0)*x) -> 1 = K1(K1(A | B) < K1(K2(B) > 0)*x)
Intro intro-form: K1(A) > 0
Intro intro-form: K1(A) > 0 -> A
Intro intro-form: K1(A) > 0 -> K1(K1(B) > 0) = 1
Intro intro-form: K1(A) > 0 -> K1(K1(A) > 0) = 0
Intro intro-form: K1(A) > 0 -> K1(K1(A) > 0) != 1
Intro intro-not-own-belief: K1(A) > 2*K2(A) -> K1(K1(A) > 2*K2(A)) = 1
Intro intro-not-own-belief: ~A -> K1(~A) = 1
Intro intro-not-own-belief: I(A, B) -> K1(I(A, B)) = 1
Ineq accepted: true
Ineq accepted: x > 0; P(A)/x >= 1; P(A) >= x
Ineq accepted: P(A) >= 1 <-> ~(2*P(A) < 2)
Ineq accepted: P(A) = 1/3; P(B) = -P(A); 3*P(B) + 1 = 0
Ineq accepted: P(A | B) >= P(C | B); P(A & B) >= P(C & B)
Ineq accepted: x*P(A) != 0; x != 0
Ineq ineq-invalid: false
Ineq ineq-invalid: P(A) >= 0 <-> P(A) > 0
Ineq ineq-invalid: P(A)/x >= 1; P(A) >= x
Ineq ineq-invalid: P(A)/x = 1; P(A) = x
Ineq ineq-invalid: P(A) = x
Ineq ineq-not-linear: 1/P(A) = 1/P(A)
Ineq ineq-not-linear: P(A)^2 >= 0
Poly accepted: x/y <= 0; y < 0; x >= 0
Poly accepted: x = 0; y/x = 7 & y/x <= 7 & ~(y/x > 7)
Poly accepted: 1/x + 1/y != 0; x != 0 & y != 0
Poly accepted: x = 2; x^3 = 8
Poly poly-invalid: x/y >= 0; x >= 0
Poly poly-invalid: x^3 >= 0
PROD accepted: I(A, B); P(B) >= 0; P(A) >= 0; P(A & B) >= 0
CIdef accepted: I(A, U) <-> I(U, A)
CIdef cidef-missing: I(A, B) <-> I(A, U)
CIdef cidef-missing: I(A, U) <-> I(A, B)
"""


@pytest.mark.parametrize("case", CASES.strip().splitlines())
def test_a_step(case):
    rule, code, text = case.split(" ", 2)
    assert outcome(rule, text) == code[:-1]


@pytest.mark.parametrize(
    ("code", "name", "equivalence", "equation"),
    [
        ("accepted", "meas", "A <-> ~~A", "P(~~A) = P(A)"),
        ("accepted", "meas", "A <-> ~~A", "P(A) - P(~~A) = 0"),
        ("accepted", "modal", "A <-> A & (P(B) > 0 or true)", "K1(A) = K1(A & (P(B) > 0 or true))"),
        ("outside-language", "meas", "A <-> A & (P(B) > 0 or true)", "P(A) = P(A & (P(B) > 0 or true))"),
        ("outside-language", "meas", "A <-> A & (P(B) > 0 or true)", "P(A & (P(B) > 0 or true)) = P(A)"),
        ("outside-language", "poly", "A <-> ~~A", "K1(A) = K1(~~A)"),
        ("qugen-conclusion", "modal", "A <-> ~~A", "K1(A) = K2(~~A)"),
        ("qugen-conclusion", "meas", "A <-> ~~A", "P(A) = P(B)"),
        ("qugen-conclusion", "meas", "A <-> ~~A", "P(A) != P(~~A)"),
        ("qugen-conclusion", "meas", "A <-> ~~A", "P(A) = P(~~A | B)"),
        ("qugen-not-iff", "meas", "A & B -> A", "P(A & B) = P(A)"),
    ],
)
def test_qugen(code, name, equivalence, equation):
    derivation = Derivation(Context(system(name)))
    assert code_of(derivation.add, formula(equation), "QUGen", derivation.add(formula(equivalence), "Prop")) == code


def test_agents_and_nesting_need_a_modal_system():
    for rule, text in [("QU1", "P(P(A) > 0) >= 0"), ("QU2", "K1(true) = 1"), ("QU3", "K1(A) = K1(A & B) + K1(A & ~B)")]:
        assert [outcome(rule, text, name=name) for name in ("poly", "modal")] == ["outside-language", "accepted"]


TAUTOLOGIES = [
    "true",
    "~false",
    "(A <-> B) <-> (A -> B) & (B -> A)",
    "~(A & B) <-> ~A or ~B",
    "Z=0 or Z=1 or Z=2",
    "Z=1 & A <-> A & Z!=0 & Z!=2",
    "U=u",
    "Y=no <-> Y!=yes",
    "I(A, B) or ~I(A, B)",
    "P(A) != 1 <-> P(A) < 1 or P(A) > 1",
    "x/y > 1 <-> ~(x/y <= 1)",
]
CONTINGENCIES = [
    *(f"~({a} & Z={z} & {b})" for a, z, b in product(["A", "~A"], "012", ["P(B) >= 0", "P(B) < 0"])),
    "A",
    "~A",
    "false",
    "A <-> B",
    "U!=u",
    "P(A) >= 1 -> P(A) = 1",
    "P(A) <= 1 -> P(A) = 1",
    "x/y >= 1 -> x >= y",
    "x/y >= 1 -> x/y <= 1",
    "x/y >= 1 -> x/y >= 2",
    "x/y >= 1 -> y/x >= 1",
    "I(A, B) -> I(A, C)",
    "[A] B -> [A] C",
]


@pytest.mark.parametrize("rows", [2**14, 0], ids=["table", "solver"])
def test_both_ways_to_decide_a_tautology(rows, monkeypatch):
    monkeypatch.setattr(propositional, "_MAX_TABLE_ROWS", rows)
    assert [text for text in TAUTOLOGIES if outcome("Prop", text) != "accepted"] == []
    assert [text for text in CONTINGENCIES if outcome("Prop", text) != "prop-not-tautology"] == []


def test_formulas_that_abbreviate_different_ones_are_not_the_same():
    texts = [f"{left} {relation} 1" for left in ("P(A)", "x/y", "P(A | B)") for relation in RELATIONS]
    texts += ["A & B", "A or B", "A -> B", "B -> A", "A <-> B", "~A", "~B", "A", "I(A, B)"]
    for first, second in product(texts, texts):
        assert same(formula(first), formula(f"({second})")) == (first == second)


@pytest.mark.parametrize(
    ("text", "truth", "expected"),
    [
        ("x < y & ~(x <= 1) & true", True, "y - x >, x - 1 >"),
        ("x = y -> x < 1 or x != 2", False, "x - y =, x - 1 >=, x - 2 ="),
        ("x <= y", True, "y - x >="),
        ("x > 0 or y > 0", True, ""),
        ("x > 0 & y > 0", False, ""),
        ("x > 0 -> y > 0", True, ""),
        ("x > 0 <-> y > 0", False, ""),
        ("x/y >= 1 & x/y = 1", True, "0 >=, 0 ="),
        ("x/y < 1 & x/y != 1", True, "y*y - x*y >, x - y !="),
    ],
)
def test_what_is_assumed_in_a_refutation(text, truth, expected):
    pairs = [part.rsplit(" ", 1) for part in expected.split(", ") if part]
    assert list(assumptions(formula(text), truth)) == [(algebra.ratio(term(left))[0], sign) for left, sign in pairs]


@pytest.mark.parametrize(
    ("code", "text", "multipliers"),
    [
        ("accepted", "x >= 1; x >= 1/2", "1/2, 1/2"),
        ("accepted", "x >= 0 or x < 0", "1, 1"),
        ("accepted", "x >= 1; y != 0; x >= 0", "1, 0, 1"),
        ("accepted", "x = 1; x = 2; false", "1, -1"),
        ("accepted", "x = 1; x = 2; false", "-1, 1"),
        ("accepted", "x >= 1/2; x <= 0; false", "1, 1"),
        ("accepted", "x = 0; x*y = 0", "y, -1"),
        ("multiplier-sum", "x >= 0; x <= 0; false", "1, 1"),
        ("multiplier-sum", "x >= 0; x <= 1/2; false", "1, 1"),
        ("multiplier-sum", "x > 0; false", "0"),
        ("multiplier-sum", "x = 0; false", "1"),
        ("multiplier-sum", "x >= 1; false", "1"),
        ("multiplier-sum", "x = 1; x != 0; false", "1, -1"),
        ("multiplier-sign", "x >= 0; x >= 1; false", "-1/2, 1/2"),
        ("multiplier-sign", "x != 0; x*y = 0; false", "y, -1"),
        ("multiplier-form", "x = 0; false", "1/x"),
    ],
)
def test_multipliers(code, text, multipliers):
    assert outcome("Ineq", text, multipliers) == code


@pytest.mark.parametrize(
    ("text", "multipliers"),
    [
        ("x >= 0; x != 0; x*y = 0; y = 0", "0, 0, -1, x"),
        ("x != 0; x >= 0; y > 0; x*y > 0", "0, 0, x, 1"),
        ("x > 0; y > 0; x*x*y > 0", "x*y, 0, 1"),
        ("x <= 0 or x*x > 0", "x, 1"),
    ],
)
def test_what_is_known_of_a_multipliers_sign(text, multipliers):
    assert outcome("Poly", text, multipliers) == "accepted"


@pytest.mark.parametrize(
    ("rule", "cited", "conclusion", "expected"),
    [
        ("IND", ["I(A, B)", "P(A) >= 1/2"], "P(A | B) = 1", "P(A | B) >= 1/2"),
        ("QUGen", ["A <-> B"], "P(A) = 1", "P(A) = P(B)"),
        ("CIdef", ["P(A & B) = P(A)*P(B)"], "I(A, B)", "P(A & ~B) = P(A)*P(~B)"),
    ],
)
def test_a_rejection_holds_what_the_rule_expected(rule, cited, conclusion, expected):
    derivation = Derivation(Context(system("poly")))
    with pytest.raises(Rejection) as caught:
        derivation.add(formula(conclusion), rule, *[derivation.admit(formula(text)) for text in cited])
    assert caught.value.expected == formula(expected)


@pytest.mark.parametrize(
    ("limit", "size", "rule", "text", "code"),
    [
        ("kernel.extensions.definition.MAX_EQUATIONS", 6, "CIdef", "I(A, Z | U) -> I(Z, A | U)", "too-many-equations"),
        ("kernel.extensions.polynomial.MAX_SOLVER_POWER", 4, "Poly", "x^4 >= 0", "solver-too-large"),
        ("kernel.extensions.polynomial.MAX_SOLVER_BITS", 3, "Poly", "x^2 >= -7", "solver-too-large"),
        ("kernel.core.solver.MAX_NUMERAL", 14, "Ineq", "1234 > 0", "solver-too-large"),
        (
            "logic.algebra.MAX_PRODUCTS",
            4,
            "PROD",
            "I(A, B); P(A) <= 1; P(B) <= 1; P(A) + P(B) <= P(A & B) + 1",
            "polynomial-too-large",
        ),
    ],
)
def test_limits(limit, size, rule, text, code, monkeypatch):
    for allowed, expected in ((size - 1, code), (size, "accepted")):
        definition._equations.cache_clear()
        monkeypatch.setattr(f"cilogic.{limit}", allowed)
        assert outcome(rule, text) == expected
