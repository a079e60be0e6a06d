"""Networks made for tests, and a brute-force oracle that shares nothing with the provers."""

from fractions import Fraction
from itertools import product
from math import prod

import cilogic
from cilogic.logic.formulas import And, Constant, Iff, Implies, Not, Or, literal
from cilogic.logic.network import Network, node_from_fractions
from cilogic.logic.variables import Variable
from tests.linear.worlds import is_true


def random_row(random, size, zeros):
    weights = [0 if random.random() < zeros else random.randint(1, 9) for _ in range(size)]
    if not any(weights):
        weights[random.randrange(size)] = 1
    return [Fraction(weight, sum(weights)) for weight in weights]


def with_random_tables(random, parents_of, zeros=0.0):
    nodes = []
    for variable, parents in parents_of.items():
        rows = prod(len(parent.values) for parent in parents)
        values = [value for _ in range(rows) for value in random_row(random, len(variable.values), zeros)]
        nodes.append(node_from_fractions(variable, parents, values))
    return Network(nodes)


def random_network(random, size, zeros=0.25, most_parents=3):
    domains = [("true", "false"), ("no", "yes"), ("a", "b", "c"), ("true", "false"), ("lo", "hi"), ("only",)]
    parents_of = {}
    for index in range(size):
        parents = random.sample(list(parents_of), random.randint(0, min(index, most_parents)))
        parents_of[Variable(f"X{index}", random.choices(domains, [3, 3, 3, 3, 3, 1])[0])] = parents
    return with_random_tables(random, parents_of, zeros)


def ladder(random, length, opposite=True):
    """Two chains joined by rungs. With `opposite` false they run the same way, and one leads into the other."""
    upper, lower = ([Variable(f"{row}{index}") for index in range(length)] for row in "ab")
    parents_of = {node: upper[index - 1 : index] for index, node in enumerate(upper)}
    for index, node in enumerate(lower):
        before = lower[index + 1 : index + 2] if opposite else lower[index - 1 : index] or upper[-1:]
        parents_of[node] = list(dict.fromkeys([upper[index], *before]))
    return with_random_tables(random, parents_of)


def hidden_chain(random, nodes):
    """A hidden Markov chain, and a query about its middle that observes every emission."""
    hidden, seen = ([Variable(f"{row}{index}") for index in range(nodes // 2)] for row in "HO")
    parents_of = {node: hidden[index - 1 : index] for index, node in enumerate(hidden)}
    parents_of |= {node: [parent] for node, parent in zip(seen, hidden, strict=True)}
    evidence = ", ".join(random.choice(["", "~"]) + node.name for node in seen)
    return with_random_tables(random, parents_of), f"P({hidden[len(hidden) // 2].name} | {evidence})"


def pairs(count):
    return cilogic.build_network({f"{row}{at}": p for at in range(count) for row, p in (("a", 0.3), ("b", 0.6))})


def any_pair(count):
    return " or ".join(f"a{at} & b{at}" for at in range(count))


def all_differ(count):
    return " & ".join(f"~(a{at} <-> b{at})" for at in range(count))


def random_event(random, variables, depth=2):
    if depth == 0 or random.random() < 0.3:
        variable = random.choice(variables)
        return literal(variable, random.randrange(len(variable.values)))
    kind = random.choice([And, And, And, Or, Not, Implies, Iff, Constant])
    if kind is Constant:
        return Constant(random.random() < 0.7)
    return kind(*[random_event(random, variables, depth - 1) for _ in range(1 if kind is Not else 2)])


def joint(network):
    worlds = []
    for values in product(*[range(len(variable.values)) for variable in network.variables]):
        world = dict(zip(network.variables, values, strict=True))
        factors = [
            Fraction(node.entries[tuple(world[member] for member in (*node.parents, variable))], node.scale)
            for variable, node in network.nodes.items()
        ]
        worlds.append((world, prod(factors)))
    return worlds


def brute_force(network, event, given=None):
    worlds = [(world, weight) for world, weight in joint(network) if given is None or is_true(given, world)]
    mass = sum(weight for _, weight in worlds)
    return sum(weight for world, weight in worlds if is_true(event, world)) / mass if mass else None
