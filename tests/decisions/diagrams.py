"""Influence diagrams made for tests, and oracles that share nothing with the kernel's elimination."""

from fractions import Fraction
from itertools import product
from math import prod

from cilogic.errors import Place
from cilogic.formats.diagrams import remembering, stand_in
from cilogic.logic.influence import Utility
from cilogic.logic.network import Network, node_from_fractions
from cilogic.logic.variables import Variable
from cilogic.script.checker import check_script
from cilogic.script.loading import FileLoader
from tests.linear.worlds import is_true
from tests.networks.examples import random_event, with_random_tables

DOMAINS = [("true", "false")] * 3 + [("a", "b", "c"), ("no", "yes"), ("only",)]


def random_diagram(random, size, decisions, zeros=0.25):
    """With negative, fractional and tied utilities of any events, and with arcs that no-forgetting must add."""
    variables = [Variable(f"X{index}", random.choice(DOMAINS)) for index in range(size)]
    parents = {each: random.sample(variables[:at], random.randint(0, min(at, 2))) for at, each in enumerate(variables)}
    chosen = sorted(random.sample(variables, decisions), key=variables.index)
    knows = {each: list(dict.fromkeys([*parents[each][:1], *chosen[at - 1 : at]])) for at, each in enumerate(chosen)}
    nodes = with_random_tables(random, parents, zeros).nodes
    network = Network([stand_in(each, Place()) if each in knows else nodes[each] for each in variables])
    amounts = [Fraction(random.randint(-6, 6), random.choice((1, 1, 3))) for _ in range(random.randint(1, 5))]
    return remembering(network, knows, [Utility(each, random_event(random, variables)) for each in amounts], Place())


def rejections(text):
    """The codes of a script's errors, without the search for advice."""
    return [error.code for error in check_script(FileLoader().read_text(text)).all_errors()]


def situations(variables):
    return list(product(*[range(len(each.values)) for each in variables]))


def count_strategies(diagram):
    return prod(len(each.values) ** len(situations(known)) for each, known in diagram.knows.items())


def strategies(diagram):
    """Each one gives each decision an option for each of its situations."""
    policies = []
    for decision, known in diagram.knows.items():
        cases = situations(known)
        choices = product(range(len(decision.values)), repeat=len(cases))
        policies.append([dict(zip(cases, options, strict=True)) for options in choices])
    return (dict(zip(diagram.knows, each, strict=True)) for each in product(*policies))


def played(diagram, strategy):
    """The network in which the decisions follow the strategy."""
    nodes = dict(diagram.network.nodes)
    for decision, known in diagram.knows.items():
        rows = [at == strategy[decision][case] for case in situations(known) for at in range(len(decision.values))]
        nodes[decision] = node_from_fractions(decision, known, list(map(Fraction, rows)))
    return Network(nodes.values())


def outcomes(diagram, evidence):
    """Each world that agrees with the evidence, the product of its chance nodes' entries, and its utility."""
    found = []
    for values in situations(diagram.network.variables):
        world = dict(zip(diagram.network.variables, values, strict=True))
        chance = [node for each, node in diagram.network.nodes.items() if each not in diagram.knows]
        weight = prod(
            Fraction(node.entries[tuple(world[each] for each in (*node.parents, node.variable))], node.scale)
            for node in chance
        )
        if weight and evidence.items() <= world.items():
            found.append((world, weight, sum(amount for amount, event in diagram.utilities if is_true(event, world))))
    return found


def worth(diagram, worlds, strategy):
    """Its expected utility, or None if the evidence is impossible."""
    kept = [
        (weight, utility)
        for world, weight, utility in worlds
        if all(strategy[each][tuple(map(world.get, known))] == world[each] for each, known in diagram.knows.items())
    ]
    return sum(weight * utility for weight, utility in kept) / sum(weight for weight, _ in kept) if kept else None


def rolled_back(diagram, worlds):
    """The best expected utility by the whole decision tree, for diagrams with too many strategies to list."""

    def split(part, variables):
        groups = {}
        for each in part:
            groups.setdefault(tuple(map(each[0].get, variables)), []).append(each)
        return groups.values()

    def best(part, decisions):
        if not decisions:
            return sum(weight * utility for _, weight, utility in part)
        first, *rest = decisions
        seen = split(part, diagram.knows[first])
        return sum(max(best(branch, rest) for branch in split(case, [first])) for case in seen)

    mass = sum(weight for world, weight, _ in worlds if not any(map(world.get, diagram.knows)))
    return best(worlds, list(diagram.knows)) / mass if mass else None


def reported_strategy(result, pick):
    """The rows of a result as a strategy. `pick` takes one from a row's tied options."""

    def position(variable, value):
        return int(not value) if variable.is_letter else variable.values.index(value)

    strategy, by_name = {}, result.diagram.network.by_name
    for decision, known in result.diagram.knows.items():
        strategy[decision] = {}
        for case in situations(known):
            values = dict(zip(known, case, strict=True))
            (row,) = [
                row
                for row in result.strategy[decision.name]
                if all(values[by_name[name]] == position(by_name[name], value) for name, value in row["given"].items())
            ]
            strategy[decision][case] = position(decision, pick([row["choose"], *row.get("ties", ())]))
    return strategy
