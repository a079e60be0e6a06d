"""Two ways in which a checked theorem can say nothing, although no premise of it shows that."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from cilogic import systems
from cilogic.kernel import Context, Derivation, Proof, Rejection
from cilogic.logic.formulas import Formula, Likelihood, Not
from cilogic.logic.readings import values_of
from cilogic.logic.traversal import is_event, variables_of, walk
from cilogic.syntax.printer import show

if TYPE_CHECKING:
    from cilogic.logic.network import Network

_SECONDS = 5
_MOST_VARIABLES = 10  # in a condition, so that its truth table takes no time to speak of


class Doubt(NamedTuple):
    note: str
    proof: Proof | None  # of `false`, from Ax(B)


def doubt_about(network: Network) -> Doubt | None:
    """None if some values of the parameters make the tables probabilities."""
    if not network.parameters:
        return None
    from cilogic.api.crosscheck import admissible_parameters

    if admissible_parameters(network) is not None:
        return None
    from cilogic.api.prove import sat

    found = sat(source=network, timeout=_SECONDS)
    if found.verdict == "inconsistent":
        cause = "none makes the network's tables probabilities, so anything follows from Ax(B)"
        return Doubt(f"no parameter value is admissible: {cause}", found.proof)
    if found.verdict == "unknown":
        return Doubt("it was not settled whether any parameter value is admissible, so Ax(B) may be inconsistent", None)
    return None


def impossible_conditions(name: str, goal: Formula) -> list[str]:
    """A note for each condition in the goal that is false in every world, as that of `P(A | B & ~B)` is."""
    conditions = {node.given: None for node in walk(goal) if isinstance(node, Likelihood) and node.given is not None}
    effect = "any comparison by `=`, `<=` or `>=` holds of a likelihood given it"
    return [
        f"in {name}, the condition `{show(each)}` can never hold: {effect}" for each in conditions if _is_absurd(each)
    ]


def _is_absurd(event: Formula) -> bool:
    if (pairs := values_of(event)) is not None:
        return len(dict(pairs)) < len(set(pairs))
    if not is_event(event) or len(variables_of(event)) > _MOST_VARIABLES:
        return False
    try:
        Derivation(Context(systems.system("meas"))).add(Not(event), "Prop")
    except Rejection:
        return False
    return True
