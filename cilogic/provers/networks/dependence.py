"""An open path allows a dependence without forcing one, so a refutation needs the network's numbers."""

from __future__ import annotations

from random import Random

from cilogic.elaborate.tactics import Tactics
from cilogic.errors import LimitError
from cilogic.kernel import Context, Proof
from cilogic.logic.formulas import Independence, Likelihood, atom, literal
from cilogic.logic.network import Network
from cilogic.logic.variables import Assignment, Variable, members
from cilogic.provers.networks.contraction import Advance
from cilogic.provers.networks.likelihoods import likelihoods
from cilogic.provers.networks.separation import OpenPath, network_of

_CONDITIONS_TRIED = 32


def find_dependence(context: Context, goal: Independence, path: OpenPath, advance: Advance) -> Proof | None:
    """A proof that `P(x | z)` and `P(x | y & z)` differ, and that `y & z` is possible."""
    network = network_of(context)
    first, last = path.nodes[0], path.nodes[-1]
    if network.parameters:
        return None
    try:
        for condition in _possible_atoms(network, [last, *members(goal.given)]):
            tactics, answers = Tactics(context), []
            rest = {variable: value for variable, value in condition.items() if variable is not last}
            for given in (atom(rest) if rest else None, atom(condition)):
                terms = [Likelihood(literal(first, value), given) for value in range(len(first.values))]
                answers.append(likelihoods(tactics, [terms], lambda _: advance(0)))
            for without, within in zip(*answers, strict=True):
                if without.value != within.value and within.possible is not None:
                    return tactics.finish(tactics.formula(tactics.join([without.line, within.line, within.possible])))
    except LimitError:
        pass  # too wide to compute, or out of time, which leaves the question open
    return None


def _possible_atoms(network: Network, variables: list[Variable]) -> list[Assignment]:
    """Assignments of positive probability, with rare ones as likely to be drawn as common ones."""
    random, order = Random(0), network.ancestral(variables)
    found: dict[tuple[int, ...], None] = {}
    for _ in range(4 * _CONDITIONS_TRIED):
        world: dict[Variable, int] = {}
        for variable in order:
            node = network.nodes[variable]
            row = node.entries[tuple([world[parent] for parent in node.parents])]
            world[variable] = random.choice([value for value, entry in enumerate(row) if entry])
        found[tuple([world[variable] for variable in variables])] = None
    return [dict(zip(variables, values, strict=True)) for values in list(found)[:_CONDITIONS_TRIED]]
