from collections import Counter
from fractions import Fraction
from itertools import product
from random import Random

import pytest

import cilogic
from cilogic.errors import LimitError
from cilogic.kernel import Context, Derivation, Rejection
from cilogic.kernel.extensions.definition import equations
from cilogic.logic.formulas import Iff, Implies, conjunction, independence
from cilogic.logic.variables import Variable
from cilogic.structures.crosscheck import holds
from cilogic.syntax.parser import parse_formula, parse_term
from cilogic.syntax.vocabulary import Vocabulary
from cilogic.systems import system
from tests.polynomial.generate import RELATIONS, random_measure

VARIABLES = [*map(Variable, "ABC"), Variable("Z", "012")]
VOCABULARY = Vocabulary(VARIABLES)
for name in "xy":
    VOCABULARY.declare_parameter(name)


def apply(rule, claim, multipliers=None, strict=True):
    formula = parse_formula(claim, VOCABULARY) if isinstance(claim, str) else claim
    terms = multipliers and tuple(parse_term(text, VOCABULARY) for text in multipliers.split(","))
    derivation = Derivation(Context(system("poly+modal"), strict=strict))
    derivation.add(formula, rule, multipliers=terms)
    return derivation.finish(formula)


def rejection(*arguments):
    with pytest.raises(Rejection) as caught:
        apply(*arguments)
    return caught.value.code


@pytest.mark.parametrize(
    ("claim", "multipliers"),
    [
        ("P(A)*P(A) >= 0", "1, P(A)^2"),
        ("x > 0 -> y > 0 -> x*y > 0", "y, 0, 1"),
        ("x >= 0 & y >= 0 -> x*y + x >= 0", "y + 1, 0, 1"),
        ("x*y = 0 -> x = 0 or y = 0", "-1, y, 0"),
        ("x != 0 -> x*x > 0", "0, 1, x^2"),
        ("x >= 0 & x != 0 & x*y = 0 -> y <= 0", "0, 0, -1, x"),
        ("x > 0 & x*y = x -> y = 1", "0, -1, x"),
        ("P(A | B) > P(A) -> P(A & B) > P(A)*P(B)", "1, 1"),
        ("x/y > 0 -> x*y > 0", "1, 1"),
        ("P(A | B)*P(B) = P(A & B)", "1"),
    ],
)
def test_poly_accepts_by_identity_and_by_solver(claim, multipliers):
    assert apply("Poly", claim, multipliers).rules_used == apply("Poly", claim).rules_used == {"Poly"}


@pytest.mark.parametrize(
    ("code", "claim", "multipliers"),
    [
        ("poly-invalid", "P(A)*P(B) <= P(A)", None),
        ("poly-invalid", "P(A & B)*P(C) = P(B & A)*P(C)", None),
        ("poly-invalid", "x/x > 0", None),
        ("poly-invalid", "x/y = 1 -> x = y", None),
        ("poly-invalid", "x/y >= 1 -> x >= y", None),
        ("poly-invalid", "x*x != 2", None),
        ("poly-invalid", "K1(A)*P(B) = P(A)*P(B)", None),
        ("poly-not-inequality", "A or ~A", None),
        ("poly-not-inequality", "I(A, B) -> I(A, B)", "1"),
        ("multiplier-count", "x > 0 -> x*x > 0", "x"),
        ("multiplier-count", "x > 0 -> x*x > 0", "x, 1, 0, 0"),
        ("multiplier-form", "x = 0 -> 1 = 0", "1/x, -1"),
        ("multiplier-form", "x > 0 -> x > 0", "P(A | B), P(A | B)"),
        ("multiplier-sign", "x > 0 -> x*y > 0", "y, 1"),
        ("multiplier-sign", "x > 0 -> x*y^3 >= 0", "y^3, 1"),
        ("multiplier-sign", "x > 0 & y > 0 -> x*(y - 1) > 0", "y - 1, 0, 1"),
        ("multiplier-sign", "x > 0 & y >= 0 -> x*y + x*x*(-1) >= 0", "y + (-1)*x, 0, 1"),
        ("multiplier-sign", "x*y = 0 -> x = 0", "-1, y"),
        ("multiplier-sign", "x*y = 0 & y >= 0 -> x = 0", "-1, 0, y"),
        ("multiplier-sign", "x*y*y = 0 -> x = 0", "-1, y^2"),
        ("multiplier-sign", "x >= 0 & y != 0 -> x*y >= 0", "y, 0, 1"),
        ("multiplier-sign", "x = 0 & y > 0 -> false", "-y, x"),
        ("multiplier-sign", "x != 0 & y != 0 -> x + y != 0", "0, 0, -1, x + y"),
        ("multiplier-sign", "x > 0", "1, x"),
        ("multiplier-sum", "x*x > 0", "1, x^2"),
        ("multiplier-sum", "x > 0 -> x*y*y > 0", "y^2, 1"),
        ("multiplier-sum", "x > 0 -> x < 0", "1, 1"),
        ("multiplier-sum", "x > 0 & x > 0 -> false", "1, -1"),
        ("multiplier-sum", "x != 0 & y != 0 -> x != y", "1, -1, -1"),
        ("multiplier-sum", "x/y = 1 -> x = y", "1, -1"),
        ("multiplier-sum", "x > 0 or y > 0 -> x > 0", "1"),
        ("multiplier-sum", "x = x", "0"),
        ("multiplier-sum", "false", "-1"),
    ],
)
def test_poly_rejects(code, claim, multipliers):
    assert rejection("Poly", claim, multipliers) == code


def test_no_identity_proves_a_claim_that_fails_somewhere():
    """Each identity is a true one, so only the signs decide whether it is accepted."""
    random, counts = Random(2), Counter()
    grid = [Fraction(n, 2) for n in range(-3, 4)]
    compare = {"=": "__eq__", "!=": "__ne__", "<": "__lt__", "<=": "__le__", ">": "__gt__", ">=": "__ge__"}
    shapes = {
        "y": lambda x, y: y,
        "-y": lambda x, y: -y,
        "y^2": lambda x, y: y * y,
        "y^3": lambda x, y: y**3,
        "x*y": lambda x, y: x * y,
        "x + y": lambda x, y: x + y,
        "y^2 + x^2": lambda x, y: x * x + y * y,
        "1 + y": lambda x, y: 1 + y,
        "-2": lambda x, y: Fraction(-2),
    }
    for (text, weight), relations in product(shapes.items(), product(RELATIONS, repeat=3)):
        first, second, third = relations
        claim = f"x {first} 0 & y {second} 0 -> x*({text}) {third} 0"
        try:
            apply("Poly", claim, f"{text}, 0, {random.choice(('1', '1', '-1'))}")
        except Rejection:
            counts["rejected"] += 1
            continue
        counts["accepted"] += 1
        for x, y in product(grid, grid):
            values = zip((x, y, x * weight(x, y)), relations, strict=True)
            assert [getattr(value, compare[relation])(0) for value, relation in values] != [True, True, False], claim
    assert counts["accepted"] > 60 and counts["rejected"] > 1000


def test_an_identity_is_checked_without_the_solver_even_when_strict(monkeypatch):
    monkeypatch.setattr("cilogic.kernel.core.solver.Solver.is_valid", None)
    assert apply("Poly", "x > 0 -> x^100 > 0", "x^99, 1").context.strict


@pytest.mark.parametrize("claim", ["x > 0 -> x^100 > 0", "x*x >= -1e1000"])
def test_the_solver_is_not_given_what_it_cannot_be_stopped_on(claim):
    with pytest.raises(LimitError) as caught:
        apply("Poly", claim)
    assert caught.value.code == "solver-too-large"


def test_expanding_keeps_an_identity(tmp_path, command):
    (tmp_path / "power.cil").write_text(
        "system poly\ntheorem power\n assume a: P(A) > 0\n assume b: P(B) >= 1\n show P(A)^50*P(B) > 0\nproof\n"
        " 1. P(A)^50*P(B) > 0 by Poly b, a with P(A)^50, P(A)^49, 1\nqed\n"
    )
    assert command("expand", "power.cil", "-o", "strict.cil").status == 0
    assert cilogic.check(tmp_path / "strict.cil", strict=True).verdict == "valid"


@pytest.mark.parametrize(
    "claim",
    [
        "I(A, B) -> P(~B)*P(A) = P(~B & A)",
        "I(A, B) -> P(A | B) = P(A | true)",
        "I(A, B | Z) -> P(A & B | Z=2) = P(A | Z=2)*P(B | Z=2)",
        "I(A, {B, C}) -> P(B & ~C | A) = P(~C & B)",
        "I(A, A) -> P(A) = P(A)^2 & P(A)*P(~A) = 0",
        "P(A) = P(A)^2 -> P(~A) = P(~A)^2 -> P(A)*P(~A) = 0 -> I(A, A)",
        "I(A, B | B)",
        "I({}, A)",
    ],
)
def test_cidef_accepts(claim):
    assert apply("CIdef", claim).rules_used == {"CIdef"}


@pytest.mark.parametrize(
    ("code", "claim"),
    [
        ("cidef-missing", "I(A, B)"),
        ("cidef-missing", "I(A, A)"),
        ("cidef-missing", "I(A, B) -> I(A, B | C)"),
        ("cidef-missing", "I(A, B) <-> P(A & B) = P(A)*P(B)"),
        ("cidef-missing", "I(A, B) & I(A, C) -> I(A, {B, C})"),
        ("cidef-equation", "P(A & B) = P(A)*P(B)"),
        ("cidef-equation", "I(A, B | C) -> P(A | B) = P(A)"),
        ("cidef-equation", "I(A, B) -> P(A | B & C) = P(A | C)"),
        ("cidef-equation", "I(A, B | C) -> P(A | B & C) = P(A | ~C)"),
        ("cidef-equation", "I(A, B) -> P(A | A & B) = P(A)"),
        ("cidef-equation", "I(A, B | B) -> P(A | B) = P(A | ~B)"),
        ("cidef-equation", "I(A, B) -> P(A & B) = -P(A)*P(B)"),
        ("cidef-equation", "I(A, B) -> 1 = 0"),
        ("cidef-not-atom", "I(A, B | Z) -> P(A | B & Z!=0) = P(A | Z!=0)"),
        ("cidef-not-atom", "I(A, B) -> K1(A & B) = K1(A)*K1(B)"),
        ("cidef-not-atom", "I(A, B) -> P(A & B) = x*P(B)"),
        ("cidef-form", "I(A, B) -> P(A & B) != P(A)*P(B)"),
        ("cidef-form", "~I(A, B) -> P(A & B) = P(A)*P(B)"),
        ("cidef-form", "I(A, B) or I(A, C) -> P(A & B) = P(A)*P(B)"),
        ("cidef-form", "(I(A, C) -> I(A, B)) -> P(A & B) = P(A)*P(B)"),
        ("cidef-form", "P(A & B)/P(B) = P(A) -> I(A, B)"),
        ("cidef-form", "I(A, B) -> false"),
    ],
)
def test_cidef_rejects(code, claim):
    assert rejection("CIdef", claim) == code


def test_cidef_refuses_too_many_equations():
    letters = [Variable(f"X{index}") for index in range(60)]
    with pytest.raises(LimitError) as caught:
        apply("CIdef", independence(letters[:1], letters[1:]))
    assert caught.value.code == "too-many-equations"


def test_accepted_instances_of_cidef_hold_in_random_models():
    random, counts = Random(3), Counter()
    measures = [random_measure(random, VARIABLES) for _ in range(12)]
    claims = []
    for _ in range(60):
        first, second = [
            independence(
                *[random.sample(VARIABLES, random.randint(low, high)) for low, high in ((1, 1), (1, 2), (0, 1))]
            )
            for _ in range(2)
        ]
        own = list(equations(first))
        claims.append(apply("CIdef", Iff(first, conjunction(own))).goal)
        some = conjunction(random.sample(own, random.randint(1, len(own))))
        for claim in (Implies(some, first), Implies(second, random.choice(own)), Implies(second, first)):
            try:
                claims.append(apply("CIdef", claim).goal)
            except Rejection:
                counts["rejected"] += 1
    for measure in measures:
        assert [claim for claim in claims if not holds(measure, claim)] == []
    assert len(claims) > 100 and counts["rejected"] > 50
