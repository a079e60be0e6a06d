"""What must hold for a formula's conditional likelihoods and ratios to have values."""

from __future__ import annotations

from cilogic.logic.announcements import reduced
from cilogic.logic.formulas import TRUE, ZERO, Announcement, Comparison, Formula, Likelihood, Number, Quotient
from cilogic.logic.traversal import Syntax, children, walk


def guards(*parts: Syntax) -> list[Formula]:
    """`P(b) > 0` for each condition b and `d != 0` for each divisor d, not looking inside likelihoods.

    An announcement is a condition of the likelihoods after it.
    """
    found: dict[Formula, None] = {}
    pending = [reduced(part) if Announcement in map(type, walk(part)) else part for part in reversed(parts)]
    while pending:
        node = pending.pop()
        if isinstance(node, Announcement):  # of `C` or `I`
            continue
        if isinstance(node, Likelihood):
            if node.given is not None and node.given != TRUE:
                found[Comparison(Likelihood(node.given, None, node.agent), ">", ZERO)] = None
            continue
        if isinstance(node, Quotient) and not (isinstance(node.divisor, Number) and node.divisor.value):
            found[Comparison(node.divisor, "!=", ZERO)] = None
        pending.extend(reversed(children(node)))
    return list(found)
