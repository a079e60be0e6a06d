"""With one unknown, a term's range often ends where a premise turns from true to false: at a root.

Floats cannot guess 615941/1169631, which is the root of a premise that is linear in p.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from flint import fmpq_poly

from cilogic.logic import algebra
from cilogic.logic.formulas import Comparison, Formula, Negative, Sum, Term
from cilogic.logic.traversal import leaves
from cilogic.solvers.rationals import fraction, rational

_MOST_DEGREE = 50


def values_at_roots(term: Term, premises: Sequence[Formula]) -> list[Fraction]:
    """The term's values at the rational roots of the premises. There are none unless all have the same one unknown."""
    ratio = algebra.ratio(term)
    differences = [Sum((leaf.left, Negative(leaf.right))) for leaf in leaves(*premises) if isinstance(leaf, Comparison)]
    polynomials = [ratio.numerator, ratio.denominator, *(algebra.ratio(each).numerator for each in differences)]
    powers = {pair for polynomial in polynomials for monomial in polynomial for pair in monomial}
    if len({symbol for symbol, _ in powers}) != 1 or max(power for _, power in powers) > _MOST_DEGREE:
        return []

    def in_flint(polynomial: algebra.Polynomial) -> fmpq_poly:
        by_degree = {sum(power for _, power in monomial): each for monomial, each in polynomial.items()}
        return fmpq_poly([rational(by_degree.get(degree, 0)) for degree in range(_MOST_DEGREE + 1)])

    top, bottom, *conditions = map(in_flint, polynomials)
    roots = [root for condition in conditions if condition.degree() > 0 for root, _ in condition.roots()]
    return [fraction(top(root) / bottom(root)) for root in roots if bottom(root)]
