"""A linear comparison as a weighted sum that it says is 0, at least 0 or above 0.

`P(A) <= 2*P(B) + 0.1` has the terms `2*P(B) - P(A)`. With `0.1*P(true)` they make its weighted events.
"""

from __future__ import annotations

from cilogic.errors import InternalError
from cilogic.logic import algebra
from cilogic.logic.algebra import Coefficient
from cilogic.logic.formulas import TRUE, Comparison, Formula, Likelihood, orientation


def linear_form(comparison: Comparison) -> algebra.Linear:
    form = algebra.linear(comparison)
    if form is None:
        raise InternalError("not-linear", "a comparison that is not linear was taken for a weighted sum")
    return form


def signed_terms(comparison: Comparison) -> dict[Likelihood, Coefficient]:
    sign = orientation(comparison)
    return {term: sign * value for term, value in linear_form(comparison).coefficients.items()}


def weighted_events(comparison: Comparison) -> dict[Formula, Coefficient]:
    """For a comparison of one agent's likelihoods."""
    form, sign = linear_form(comparison), orientation(comparison)
    amounts = {term.event: sign * value for term, value in form.coefficients.items()}
    amounts[TRUE] = amounts.get(TRUE, 0) - sign * form.bound
    return amounts
