"""From decisions and utilities as a file lists them to an influence diagram in which nothing is forgotten."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import pairwise

from cilogic.errors import InputError, LimitError, Place
from cilogic.logic.formulas import TRUE
from cilogic.logic.influence import InfluenceDiagram, Utility
from cilogic.logic.network import Network, Node, node_from_fractions
from cilogic.logic.variables import Variable

EXAMPLES = ("umbrella", "wildcatter")  # shipped as scripts
MAX_DECISIONS = 500
MAX_UTILITIES = 10_000  # that are not 0
_SHOWN_ARCS = 8


def stand_in(decision: Variable, place: Place) -> Node:
    """The node that keeps a decision's place in the diagram's network."""
    return node_from_fractions(decision, (), [Fraction(1, len(decision.values))] * len(decision.values), place)


def require_few_utilities(count: int, place: Place) -> None:
    if count > MAX_UTILITIES:
        raise LimitError(
            "network-too-large", f"the diagram has more than {MAX_UTILITIES:,} utilities other than 0", place
        )


def require_decision(decisions: Collection[Variable], place: Place) -> None:
    if not decisions:
        raise InputError("no-decision", "there is no decision to take", place, "an influence diagram needs one")


def remembering(
    network: Network, knows: Mapping[Variable, Sequence[Variable]], utilities: Iterable[Utility], place: Place
) -> InfluenceDiagram:
    """The diagram in which each decision also knows what the earlier ones knew and chose. A notice lists those arcs."""
    listed = list(utilities)
    if not listed:
        require_decision(knows, place)
        raise InputError("no-utility", "there is no utility, so no strategy is better than another", place)
    listed = [utility for utility in listed if utility.amount] or [Utility(Fraction(0), TRUE)]
    require_few_utilities(len(listed), place)
    if len(knows) > MAX_DECISIONS:
        raise LimitError("network-too-large", f"the diagram has more than {MAX_DECISIONS} decisions", place)
    drawn = InfluenceDiagram(network, knows, listed)
    decisions = [variable for variable in drawn.parents if variable in knows]
    for first, second in pairwise(decisions):
        if second in drawn.non_descendants(first):
            message = f"the decisions {first.name} and {second.name} are in no order: no path joins them"
            hint = "let the later one know the earlier one"
            raise InputError("unordered-decisions", message, network.nodes[second].place, hint)
    full: dict[Variable, tuple[Variable, ...]] = {}
    past: tuple[Variable, ...] = ()
    for decision in decisions:
        full[decision] = tuple(dict.fromkeys([*past, *knows[decision]]))
        past = (*full[decision], decision)
    notices = list(network.notices)
    if arcs := [
        f"{each.name} -> {last.name}"
        for last in full
        for each in full[last]
        if each not in drawn.markov_axiom(last).given
    ]:
        more = f" and {len(arcs) - _SHOWN_ARCS:,} more" if len(arcs) > _SHOWN_ARCS else ""
        added = f"{', '.join(arcs[:_SHOWN_ARCS])}{more}"
        notices.append(f"each decision remembers what the earlier ones knew and chose, which adds {added}")
    return InfluenceDiagram(network, full, listed, notices)
