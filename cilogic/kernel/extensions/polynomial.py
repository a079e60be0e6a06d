"""Poly, in which each likelihood is an opaque real, and CIdef, which reads an independence as its equations."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache, reduce
from itertools import product
from math import prod
from operator import and_, or_

from cilogic.errors import LimitError
from cilogic.kernel.core.context import Rejection, Step
from cilogic.kernel.core.inequalities import assumptions, check_multipliers
from cilogic.kernel.core.propositional import instance
from cilogic.kernel.core.rule import View
from cilogic.logic import algebra, formulas
from cilogic.logic.algebra import UNIT, Polynomial
from cilogic.logic.formulas import (
    DEFAULT_AGENT,
    ONE,
    ZERO,
    Comparison,
    Constant,
    Formula,
    Iff,
    Implies,
    Independence,
    Likelihood,
    Not,
    Power,
    Product,
    Relation,
    Sum,
    Term,
    conjunction,
    conjuncts,
    literal,
)
from cilogic.logic.readings import values_of
from cilogic.logic.traversal import leaves
from cilogic.logic.variables import members

MAX_EQUATIONS = 4096  # of one independence
MAX_SOLVER_POWER, MAX_SOLVER_BITS = 40, 2000  # far past these, Z3 does not stop when its time is up

# A sign is a set of these two facts, one bit each. A product has the facts that all its factors have.
_NONNEGATIVE, _NONZERO = 1, 2
_POSITIVE = _NONNEGATIVE | _NONZERO
_SIGNS: dict[Relation, int] = {">=": _NONNEGATIVE, "!=": _NONZERO, ">": _POSITIVE}
_RELATIONS = {sign: relation for relation, sign in _SIGNS.items()}


def poly(step: Step, cited: list[Formula], view: View) -> None:
    claim = instance(step, cited)
    if not all(isinstance(leaf, Comparison | Constant) for leaf in leaves(claim)):
        message = "Poly is about comparisons only, and here an event or an independence stands alone"
        raise Rejection("poly-not-inequality", message, hint="CIdef gives the equations of an independence")
    if step.multipliers is not None:  # in a strict proof too: Z3 may be unable to decide what an identity shows
        _check_identity(claim, step.multipliers)
    elif not all(suits_solver(leaf) for leaf in leaves(claim) if isinstance(leaf, Comparison)):
        message = f"Z3 is given no power above {MAX_SOLVER_POWER} and no number of more than {MAX_SOLVER_BITS} bits"
        raise LimitError("solver-too-large", message, hint="give an identity after `with`")
    elif not view.solver().is_valid(claim):
        problem = "does not follow from the cited lines" if cited else "does not hold"
        hint = "Poly treats each likelihood as an unknown number; it knows nothing of probability"
        raise Rejection("poly-invalid", f"the formula {problem} by the arithmetic of real numbers", hint=hint)


def suits_solver(comparison: Comparison) -> bool:
    part = algebra.difference(comparison)
    return all(
        max(abs(value.numerator), value.denominator).bit_length() <= MAX_SOLVER_BITS
        and all(power <= MAX_SOLVER_POWER for _, power in monomial)
        for polynomial in (part.numerator, part.denominator)
        for monomial, value in polynomial.items()
    )


def _check_identity(claim: Formula, multipliers: Sequence[Term]) -> None:
    """Suppose the claim false. Each thing that then holds, times its multiplier, has a sign; their sum is absurd."""
    assumed = list(assumptions(claim, False))
    if len(multipliers) == len(assumed) + 1:  # a last multiplier is added as it is
        assumed.append((algebra.constant(1), ">"))
    if len(multipliers) != len(assumed):
        message = f"the step needs {len(assumed)} multipliers: one for each comparison, cited ones first"
        raise Rejection("multiplier-count", message)
    known: dict[Hashable, int] = defaultdict(int)
    for value, relation in assumed:
        known[frozenset(value.items())] |= _SIGNS.get(relation, 0)
    products: list[Formula] = []
    for (value, relation), multiplier in zip(assumed, multipliers, strict=True):
        if _polynomial(multiplier):
            result = relation if relation == "=" else _RELATIONS.get(_SIGNS[relation] & _sign(multiplier, known))
            if result is None:
                hint = "build it with `+` and `*` from positive numbers, squares and the step's own inequalities"
                raise Rejection("multiplier-sign", "the multiplier of an inequality needs an evident sign", hint=hint)
            products.append(Comparison(Product((multiplier, algebra.term_of(value))), result, ZERO))
    check_multipliers(Not(conjunction(products)), [ONE] * len(products))


def _polynomial(term: Term) -> Polynomial:
    value, _, conditions, divisors = algebra.ratio(term)
    if conditions or divisors:
        raise Rejection("multiplier-form", "a multiplier is a polynomial, with no condition or divisor")
    return value


def _sign(term: Term, known: dict[Hashable, int]) -> int:
    """What is known of the term, and what its shape shows."""
    value = _polynomial(term)
    if value.keys() == {UNIT}:
        return _POSITIVE if value[UNIT] > 0 else _NONZERO
    sign = 0
    match term:
        case Power(base, exponent):
            sign = _sign(base, known) | (0 if exponent % 2 else _NONNEGATIVE)
        case Product(operands):
            sign = reduce(and_, [_sign(operand, known) for operand in operands], _POSITIVE)
        case Sum(operands):
            signs = [_sign(operand, known) for operand in operands]
            sign = reduce(or_, signs, 0) if all(part & _NONNEGATIVE for part in signs) else 0
    return sign | known.get(frozenset(value.items()), 0)


def cidef(step: Step, cited: list[Formula], view: View) -> None:
    """An independence gives any of its equations, and all of them give it."""
    claim = instance(step, cited)
    if isinstance(claim, Iff):
        _check_definition(Implies(claim.right, claim.left))
        claim = Implies(claim.left, claim.right)
    _check_definition(claim)


def _check_definition(claim: Formula) -> None:
    known = set[Hashable]()
    while isinstance(claim, Implies):
        known.update(*map(_equations, conjuncts(claim.antecedent)))
        claim = claim.consequent
    for part in conjuncts(claim):
        if isinstance(part, Independence) and not _equations(part) <= known:
            missing = next(equation for equation in equations(part) if not _equations(equation) <= known)
            raise Rejection("cidef-missing", "an independence needs every one of its equations", missing)
        if not _equations(part) <= known:
            raise Rejection(
                "cidef-equation", "this is no equation `P(x & y & z)*P(z) = P(x & z)*P(y & z)` of a cited I"
            )


def equations(fact: Independence) -> Iterator[Comparison]:
    """`P(x & y & z)*P(z) = P(x & z)*P(y & z)` for all atoms x, y and z of the three sets."""
    sets = [members(variables) for variables in (fact.left, fact.right, fact.given)]
    if prod(len(variable.values) for variables in sets for variable in variables) > MAX_EQUATIONS:
        message = f"the independence has more than {MAX_EQUATIONS:,} equations"
        raise LimitError("too-many-equations", message, hint="shrink its sets by DEC first")
    atoms = [product(*[[literal(v, value) for value in range(len(v.values))] for v in variables]) for variables in sets]
    for x, y, z in product(*atoms):
        sides = [
            formulas.product(Likelihood(conjunction(dict.fromkeys(event))) for event in events if event)
            for events in ((x + y + z, z), (x + z, y + z))
        ]
        yield Comparison(sides[0], "=", sides[1])


@lru_cache(maxsize=4096)
def _equations(formula: Formula) -> frozenset[Hashable]:
    """What the formula says, as polynomials that are 0. Signs and the order of conjuncts make no difference."""
    if isinstance(formula, Independence):
        return frozenset().union(*map(_equations, equations(formula)))
    if not isinstance(formula, Comparison) or formula.relation != "=" or algebra.difference(formula).divisors:
        raise Rejection("cidef-form", "CIdef goes between an independence and equations without a divisor")
    terms = [
        reduce(algebra.multiply, [_atom(symbol) for symbol, n in monomial for _ in range(n)], algebra.constant(factor))
        for monomial, factor in algebra.difference(formula).numerator.items()
    ]
    value = algebra.add(*terms)
    return frozenset(frozenset(side.items()) for side in (value, algebra.negate(value)) if side)


def _atom(symbol: algebra.Unknown) -> Polynomial:
    """The likelihood of an atom, in one spelling. It is 1 for no values, and 0 for values that clash."""
    pairs = values_of(symbol.event) if isinstance(symbol, Likelihood) and symbol.agent == DEFAULT_AGENT else None
    if pairs is None:
        raise Rejection("cidef-not-atom", "CIdef needs P of atoms: conjunctions that give each variable one value")
    values = dict(sorted(pairs, key=lambda pair: pair[0].index))
    if len(values) != len(set(pairs)):
        return {}
    return algebra.unknown(Likelihood(formulas.atom(values))) if values else algebra.constant(1)
