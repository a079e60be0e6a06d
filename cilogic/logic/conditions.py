"""What must hold for a formula's conditional likelihoods and ratios to have values."""

from __future__ import annotations

from cilogic.logic.formulas import TRUE, ZERO, Comparison, Formula, Likelihood, Number, Quotient
from cilogic.logic.traversal import Syntax, children


def guards(*parts: Syntax) -> list[Formula]:
    """`P(b) > 0` for each condition b and `d != 0` for each divisor d, not looking inside likelihoods."""
    found: dict[Formula, None] = {}
    pending = list(reversed(parts))
    while pending:
        node = pending.pop()
        if isinstance(node, Likelihood):
            if node.given is not None and node.given != TRUE:
                found[Comparison(Likelihood(node.given, None, node.agent), ">", ZERO)] = None
            continue
        if isinstance(node, Quotient) and not (isinstance(node.divisor, Number) and node.divisor.value):
            found[Comparison(node.divisor, "!=", ZERO)] = None
        pending.extend(reversed(children(node)))
    return list(found)
