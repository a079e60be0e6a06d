"""What an announcement comes to: after `[a]`, each likelihood is conditional on a.

    [a] b   is   a -> b',   where b' has Ki(f' | g' & a) for each Ki(f | g) in b

So `[p] K1(q) = 1` is `p -> K1(q | p) = 1`. Announcing a and then c is announcing `a & c'`.
"""

from __future__ import annotations

from typing import cast

from cilogic.logic.formulas import And, Announcement, CommonBelief, Formula, Implies, Independence, Likelihood
from cilogic.logic.traversal import Syntax, SyntaxT, children, rebuild


def reduced(syntax: SyntaxT, announced: Formula | None = None) -> SyntaxT:
    """Without announcements, but for those before `C` or `I`, which cannot be made conditional.

    At each state where `announced` holds, it means what the original means once that has been announced.
    """
    return cast(SyntaxT, _reduced(syntax, announced))


def _reduced(syntax: Syntax, announced: Formula | None) -> Syntax:
    match syntax:
        case Announcement(said, body):
            said = reduced(said, announced)
            return Implies(said, reduced(body, said if announced is None else And(announced, said)))
        case Likelihood(event, given, agent) if announced is not None:
            condition = announced if given is None else And(reduced(given, announced), announced)
            return Likelihood(reduced(event, announced), condition, agent)
        case CommonBelief() | Independence() if announced is not None:
            return Announcement(announced, syntax)
    return rebuild(syntax, [_reduced(child, announced) for child in children(syntax)])
