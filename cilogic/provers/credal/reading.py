"""Finding the interval network in premises that say more than its rows."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from math import prod

from cilogic.elaborate.premises import Justification, stated, stated_facts
from cilogic.elaborate.tactics import Tactics
from cilogic.logic.formulas import ONE, ZERO, Comparison, Formula, conjuncts
from cilogic.logic.readings import conditional, values_of
from cilogic.logic.variables import Variable
from cilogic.provers import linear
from cilogic.provers.networks.recognition import Recognised, recognise
from cilogic.provers.problem import Problem


def network_in(problem: Problem, asked: Sequence[Variable]) -> Recognised | None:
    """An open interval is read as the closed one. Its strict premises stay among the others, for models to satisfy."""
    premises = problem.context.premises
    facts = stated_facts(premises)
    for aside in dict.fromkeys([(), _consequences(premises)]):
        kept = [premise for premise in premises if premise not in aside]
        closures = {weak: fact for fact in stated(kept) if (weak := _closure(fact)) and weak not in facts}
        if found := recognise(problem.with_premises([*kept, *closures]), asked):
            derived = {weak: partial(_weaken, weak=weak, strict=facts[fact]) for weak, fact in closures.items()}
            return replace(found, facts={**facts, **derived}, others=(*found.others, *stated(aside)))
    return None


def _consequences(premises: Iterable[Formula]) -> tuple[Formula, ...]:
    """Bounds such as one on `P(cause | effect)`, whose variable has a fuller table under other conditions."""
    tables: dict[Variable, dict[frozenset[Variable], dict[Formula, object]]] = defaultdict(lambda: defaultdict(dict))
    for premise in premises:
        claims = [conditional(part) for part in conjuncts(premise)]
        if (claim := claims[0]) and all(each and each.likelihood == claim.likelihood for each in claims):
            event, given = values_of(claim.likelihood.event), values_of(claim.likelihood.given)
            if event and len(event) == 1 and given is not None:
                tables[event[0][0]][frozenset(dict(given))][premise] = frozenset(given)
    aside: list[Formula] = []
    for own in tables.values():
        fullness = {
            parents: Fraction(len(set(rows.values())), prod(len(parent.values) for parent in parents))
            for parents, rows in own.items()
        }
        fullest = max(fullness, key=fullness.__getitem__)
        aside += [premise for parents, rows in own.items() if parents != fullest for premise in rows]
    return tuple(aside)


def _closure(formula: Formula) -> Formula | None:
    if not isinstance(formula, Comparison) or formula.relation not in ("<", ">") or not linear.is_linear(formula):
        return None
    # `P(b) > 0` only says that a condition is possible, and should not pass for a row of b.
    if not (claim := conditional(formula)) or (claim.likelihood.given is None and claim.bound == ZERO):
        return None
    return Comparison(formula.left, "<=" if formula.relation == "<" else ">=", formula.right)


def _weaken(tactics: Tactics, weak: Formula, strict: Justification) -> int:
    return tactics.once(weak, "Ineq", strict(tactics), multipliers=(ONE, ONE))
