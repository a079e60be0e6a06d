"""Poly: valid polynomial inequality formulas, in which each likelihood is an opaque real.

Z3 decides a step, unless the step gives multipliers. Suppose the claim false, so that some comparisons `p_i ~ 0`
hold. If each multiplier m_i of an inequality has an evident sign, so has each `m_i * p_i`, and their sum must be an
absurd comparison of numbers.

For `x > 0 -> x^3 > 0`, those comparisons are `x > 0` and `-x^3 >= 0`. The multipliers `x^2` and 1 give `x^3 > 0`
and `-x^3 >= 0`, whose sum is `0 > 0`.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import reduce
from operator import and_, or_

from cilogic.errors import LimitError
from cilogic.kernel.core.context import Rejection, Step
from cilogic.kernel.core.inequalities import assumptions, check_multipliers
from cilogic.kernel.core.propositional import instance
from cilogic.kernel.core.rule import View
from cilogic.logic import algebra
from cilogic.logic.algebra import UNIT, Polynomial
from cilogic.logic.formulas import (
    ONE,
    ZERO,
    Comparison,
    Constant,
    Formula,
    Not,
    Power,
    Product,
    Relation,
    Sum,
    Term,
    conjunction,
)
from cilogic.logic.traversal import leaves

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
