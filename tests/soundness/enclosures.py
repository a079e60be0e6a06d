"""Enclosures on random networks against exact sums: python -m tests.soundness.enclosures [NETWORKS] [FAULT]

The networks have zeros, entries near 10^-300, and evidence that first makes one value less likely than any double and
then swings back to it. A FAULT, `error-count` or `underflow-guard`, is first taken out of the kernel.
"""

import sys
from collections import Counter
from contextlib import ExitStack
from fractions import Fraction
from itertools import product
from math import prod
from random import Random
from unittest.mock import patch

import numpy as np

import cilogic
from cilogic.kernel import Derivation
from cilogic.kernel.tables import rounded
from cilogic.logic.formulas import And, Likelihood, atom, conjuncts, literal
from cilogic.logic.network import Network, node_from_fractions
from cilogic.logic.readings import conditional, values_of
from cilogic.logic.variables import Variable
from cilogic.provers.networks import planning
from cilogic.render.enclosures import enclosures_in
from tests.linear.worlds import is_true
from tests.networks.examples import random_event

FAULTS = {
    "error-count": lambda: patch.object(rounded.Rounded, "roundings", property(lambda _: 0, lambda *_: None)),
    "underflow-guard": lambda: patch.object(rounded, "SAFE_SPREAD", 10**9),
}


def tiny(random):
    return Fraction(random.randint(1, 9), 10 ** random.randint(290, 303))


def row(random, size):
    kinds = random.choices(["zero", "tiny", "plain"], [2, 2, 5], k=size)
    kinds[random.randrange(size)] = "plain"
    small = [tiny(random) if kind == "tiny" else 0 for kind in kinds]
    weights = [random.randint(1, 9) if kind == "plain" else 0 for kind in kinds]
    return [
        part + (1 - sum(small)) * Fraction(weight, sum(weights)) for part, weight in zip(small, weights, strict=True)
    ]


def draw(random):
    """A network, the nodes that are not witnesses, and evidence."""
    hidden, nodes, evidence = [], [], {}
    for index in range(random.randint(2, 5)):
        variable = Variable(f"X{index}", "abc"[: random.randint(2, 3)])
        parents = random.sample(hidden, random.randint(0, min(index, 2)))
        rows = [row(random, len(variable.values)) for _ in range(prod(len(parent.values) for parent in parents))]
        nodes.append(node_from_fractions(variable, parents, [entry for each in rows for entry in each]))
        hidden.append(variable)
    hub, count = random.choice(hidden), random.randint(0, 4)
    for index, favoured in enumerate([0] * count + [1] * (count + random.randint(0, 1))):
        chances = [
            Fraction(random.randint(1, 6), 7) if at == favoured else tiny(random) for at in range(len(hub.values))
        ]
        witness = Variable(f"W{index}")
        nodes.append(node_from_fractions(witness, [hub], [part for each in chances for part in (each, 1 - each)]))
        evidence[witness] = 0
    evidence |= {each: random.randrange(2) for each in random.sample(hidden, random.randint(0, len(hidden) // 2))}
    return Network(nodes), hidden, evidence


class Oracle:
    """Sums over the worlds in which every witness says yes, in whole numbers."""

    def __init__(self, network, hidden):
        self.scale, self.worlds = prod(node.scale for node in network.nodes.values()), []
        for values in product(*[range(len(variable.values)) for variable in hidden]):
            world = dict.fromkeys(network.nodes, 0) | dict(zip(hidden, values, strict=True))
            cells = [node.entries[tuple(map(world.get, (*node.parents, each)))] for each, node in network.nodes.items()]
            self.worlds.append((world, prod(cells)))

    def mass(self, event):
        return sum(weight for world, weight in self.worlds if is_true(event, world))

    def is_within(self, low, term, high):
        if term.given is None:
            return low * self.scale <= self.mass(term.event) <= high * self.scale
        return low * (whole := self.mass(term.given)) <= self.mass(And(term.event, term.given)) <= high * whole


def tightest(proof):
    """The closest bounds that the kernel would have accepted for each entry. The stated ones are rounded outwards."""
    replay = Derivation(proof.context)
    for step in proof.steps:
        replay.add(step.statement, step.rule, *step.cited, multipliers=step.multipliers)
        if step.rule == "entry" and (table := replay.table(step.cited[0])).is_rounded:
            term = conditional(conjuncts(step.statement)[0]).likelihood
            low, high = table.bounds(dict(values_of(term.event) + values_of(term.given)))
            yield low, term, high


def trial(seed):
    """`held`, `undefined`, or what went wrong."""
    random = Random(seed)
    network, hidden, evidence = draw(random)
    given, digits = atom(evidence) if evidence else None, random.choice([3, 9, 12])
    with patch.object(planning, "CLASS_SIZED", random.choice([0, 20])):  # by factors, or step by step
        if seed % 4 == 0:
            result = cilogic.marginals(network, given and cilogic.show(given), digits=digits)
        else:
            event = random_event(random, hidden) if seed % 4 == 1 else literal(random.choice(hidden), 1)
            result = cilogic.derive(network, cilogic.show(Likelihood(event, given)), digits=digits)
    oracle = Oracle(network, hidden)
    if (result.verdict == "undefined") != (given is not None and oracle.mass(given) == 0):
        return "WRONG about whether the evidence is possible"
    if result.verdict == "undefined":
        return "undefined"
    stated = enclosures_in(result.proof)
    if not all(oracle.is_within(*each) for each in stated):
        return "WRONG in a stated enclosure"
    if not all(oracle.is_within(*each) for each in tightest(result.proof)):
        return "WRONG in the kernel's closest bounds"
    if not all((high - low) * 10**digits <= low for low, _, high in stated):
        return "WRONG: too few digits"
    return "held" if "round" in result.proof.rules_used else "held, without doubles"


def run(seeds, fault=None):
    with ExitStack() as stack:
        # If nothing ever underflows, flush-to-zero cannot change a result.
        stack.enter_context(np.errstate(all="ignore" if fault else "raise"))
        if fault:
            stack.enter_context(FAULTS[fault]())
        return Counter(map(trial, seeds))


if __name__ == "__main__":
    outcomes = run(range(int(sys.argv[1]) if sys.argv[1:] else 10_000), *sys.argv[2:])
    print("\n".join(f"{count:>7,} {outcome}" for outcome, count in outcomes.most_common()))
    sys.exit(any(outcome.startswith("WRONG") for outcome in outcomes))
