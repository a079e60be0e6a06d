"""The lemmas about common belief that a state's literals call for. They settle many questions, though not all.

Where `C(f)` holds, CFix says what the agents then believe. Where it fails, CInd may contradict that: look among the
literals for an event e such that  e -> Ki(f) >= p & Ki(e) >= p  is a theorem. For `C(p & q) -> C(p)`, e is `C(p & q)`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from itertools import count
from operator import methodcaller
from typing import cast

from cilogic.elaborate.premises import Facts, Justification
from cilogic.elaborate.tactics import Tactics
from cilogic.kernel.extensions.beliefs import belief, mentioned_agents
from cilogic.logic.formulas import TRUE, CommonBelief, Formula, Implies, Not, conjunction
from cilogic.provers.modal.conflicts import theorem
from cilogic.provers.refute import ClauseWriter, Refutation
from cilogic.solvers.boolean import Literals


def unfoldings(literals: Literals, agents: Iterable[str]) -> Facts:
    """What these agents believe, by CFix."""
    lemmas = [
        Implies(common, conjunction(belief(agent, event, common) for event in (common.body, common)))
        for agent in agents
        for common in literals
        if isinstance(common, CommonBelief) and agent in (common.agents or [agent])
    ]
    return {lemma: methodcaller("once", lemma, "CFix") for lemma in lemmas}


def inductions(literals: Literals, find: Callable[[Formula], object]) -> Facts:
    """A lemma `e -> C(f)` by CInd, where the literals deny `C(f)`. `find` looks for a state of a formula."""
    denied = [each.operand for each in literals if isinstance(each, Not) and isinstance(each.operand, CommonBelief)]
    others = [each for each in literals if not (isinstance(each, Not) and each.operand in denied)]
    common_beliefs = [each for each in others if isinstance(each, CommonBelief)]
    candidates = dict.fromkeys([TRUE, *common_beliefs, conjunction(common_beliefs), *others, conjunction(others)])
    for common in denied:
        for evident in candidates:
            agents = common.agents or [_fresh_agent(evident, common)]
            beliefs = [belief(agent, event, common) for agent in agents for event in (common.body, evident)]
            step = Implies(evident, conjunction(beliefs))
            if isinstance(refutation := find(Not(step)), Refutation):
                justification: Justification = partial(_induce, Implies(evident, common), step, refutation)
                return {Implies(evident, common): justification}
    return {}


def _fresh_agent(*formulas: Formula) -> str:
    taken = mentioned_agents(*formulas)
    return next(name for name in (f"any{number or ''}" for number in count()) if name not in taken)


def _induce(conclusion: Formula, step: Formula, refutation: Refutation, writer: Tactics) -> int:
    return writer.once(conclusion, "CInd", theorem(cast(ClauseWriter, writer), step, refutation))
