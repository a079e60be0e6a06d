"""Whose beliefs a formula is about, and which of its parts the prover sees into."""

from __future__ import annotations

from cilogic.kernel import System
from cilogic.kernel.extensions.beliefs import mentioned_agents
from cilogic.logic import algebra
from cilogic.logic.formulas import (
    DEFAULT_AGENT,
    ONE,
    Announcement,
    CommonBelief,
    Comparison,
    Formula,
    Independence,
    Likelihood,
    Parameter,
)
from cilogic.logic.traversal import Syntax, children, leaves, outer_likelihoods, parameters_in, walk

_OPAQUE = {
    Announcement: "announcements before `C` or `I`",
    CommonBelief: "every fact of common belief",
    Independence: "`I`",
    Parameter: "parameters",
}


def is_introspective(system: System) -> bool:
    """Whether the system is about knowledge structures only."""
    return "Intro" in system.rules


def certain(event: Formula, agent: str) -> Comparison:
    return Comparison(Likelihood(event, None, agent), "=", ONE)


def owners(comparison: Comparison) -> set[str]:
    return {term.agent for term in outer_likelihoods(comparison)}


def inner_comparisons(term: Likelihood) -> list[Comparison]:
    """The comparisons that the likelihood's event and condition join."""
    return [leaf for leaf in leaves(*children(term)) if isinstance(leaf, Comparison)]


def agents_of(*parts: Syntax) -> list[str]:
    """Every agent that is mentioned, and at least one."""
    found = mentioned_agents(*parts)
    return sorted(found, key=lambda name: (name.rstrip("0123456789"), len(name), name)) or [DEFAULT_AGENT]


def opaque_kinds(*parts: Syntax) -> list[str]:
    """In words, what the prover treats as mere letters."""
    kinds = []
    for node in walk(*parts):
        if type(node) in _OPAQUE:
            kinds.append(_OPAQUE[type(node)])
        elif isinstance(node, Comparison) and algebra.linear(node) is None and not parameters_in(node):
            kinds.append("products, ratios and comparisons of different conditionals")
    return list(dict.fromkeys(kinds))
