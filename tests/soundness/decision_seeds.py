"""Proofs by MEU and MPE, with models for every strategy and every guess."""

import cilogic
from cilogic.kernel import Step
from cilogic.logic.network import Network, node_from_fractions
from cilogic.logic.traversal import variables_of
from tests.decisions import diagrams
from tests.networks.examples import random_network, random_row
from tests.soundness.judge import of_network


def _evidence(random, variables):
    return {each.name: random.choice(each.values) for each in variables if random.random() < 0.2}


def strategy(random):
    """The context, steps, models and variables of a proof that a strategy is best."""
    diagram = diagrams.random_diagram(random, 3, random.randint(1, 2))
    early = diagram.non_descendants(next(iter(diagram.knows)))
    result = cilogic.decide(diagram, _evidence(random, [each for each in diagram.nodes if each in early]))
    if not result or diagrams.count_strategies(diagram) > 16:
        return strategy(random)
    no_better, attained = result.proofs.values()
    axioms = tuple(at for at, step in enumerate(attained.steps) if step.rule == "Ax")
    models = [of_network(diagrams.played(diagram, each), random) for each in diagrams.strategies(diagram)]
    return attained.context, [*attained.steps, Step(no_better.goal, "MEU", axioms)], models, list(diagram.nodes)


def explanation(random):
    """Likewise for a likeliest assignment. One model always guesses it, and others guess at random."""
    network = random_network(random, 3)
    first, *rest = random.sample(network.variables, 3)
    result = cilogic.mpe(
        network, _evidence(random, rest), [each.name for each in (first, *rest[: random.randrange(2)])]
    )
    if not result:
        return explanation(random)
    guesses = [each for each in variables_of(result.proof.goal) if each not in network.nodes]
    best = {f"guess_{name}": str(value).lower() for name, value in result.assignment.items()}
    rows = [[[int(value == best[each.name]) for value in each.values] for each in guesses]]
    rows += [[random_row(random, len(each.values), 0.6) for each in guesses] for _ in range(2)]
    models = [
        of_network(Network([*network.nodes.values(), *map(node_from_fractions, guesses, [()] * len(row), row)]), random)
        for row in rows
    ]
    return result.proof.context, list(result.proof.steps), models, [*network.variables, *guesses]
