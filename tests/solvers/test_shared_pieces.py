"""Elimination, minimum fill and events, each against its definition; and programs where HiGHS is absent."""

import subprocess
import sys
from itertools import combinations, product
from math import prod
from random import Random

import pytest

from cilogic.logic.formulas import FALSE, TRUE, And, Iff, Implies, Is, Not, Or
from cilogic.logic.variables import Variable
from cilogic.solvers.deadline import Deadline
from cilogic.solvers.diagrams import Events
from cilogic.solvers.equations import LinearSpan, primal_and_dual, sparse_dot
from cilogic.solvers.events import cubes, knowing, truth
from cilogic.solvers.graphs import junction_tree, minimum_fill
from cilogic.solvers.rationals import Rational, combination


@pytest.mark.parametrize("entries", [3, 20], ids=["sparse", "dense"])
@pytest.mark.parametrize("singular", [False, True])
def test_a_basis_is_solved_both_ways(entries, singular):
    for seed in range(10):
        random, rows = Random(seed), list(range(25))
        columns = {
            label: {row: Rational(random.randint(1, 99), 7) for row in {label, *random.sample(rows, entries)}}
            for label in rows
        }
        if singular:
            columns[0] = columns[1]
        bounds = combination(*[(random.randint(0, 3), column) for column in columns.values()])
        prices = {row: Rational(random.randint(1, 5)) for row in rows}
        costs = {label: sparse_dot(column, prices) for label, column in columns.items()}
        primal, dual = primal_and_dual(columns, rows, bounds, costs, Deadline())
        assert combination(*[(weight, columns[label]) for label, weight in primal.items()]) == bounds
        assert {label: sparse_dot(column, dual) for label, column in columns.items()} == costs


def test_a_span_keeps_only_independent_vectors():
    span = LinearSpan()
    assert span.add({"x": 1, "y": 1}, "a") and span.add({"y": 2}, "b") and not span.add({"x": 5}, "c")
    assert span.express({"x": 3, "y": 4}) == {"a": 3, "b": Rational(1, 2)}
    assert span.express({"z": 1}) is None


@pytest.mark.parametrize("seed", range(40))
def test_the_least_fill_goes_first_and_the_bags_form_a_junction_tree(seed):
    random = Random(seed)
    sizes = [random.randint(1, 4) for _ in range(14)]
    cliques = [set(random.sample(range(14), random.randint(1, 3))) for _ in range(20)]
    last = set(random.sample(range(14), seed % 3))
    edges = {frozenset(pair) for clique in (*cliques, last) for pair in combinations(clique, 2)}
    left = set().union(*cliques, last)

    def around(node):
        return {other for other in left if {node, other} in edges}

    def score(node):
        fill = sum(sizes[a] * sizes[b] for a, b in combinations(around(node), 2) if {a, b} not in edges)
        return fill, prod(sizes[other] for other in around(node)), node

    elimination = dict(minimum_fill(cliques, sizes, last))
    for node, neighbours in elimination.items():
        assert (node, neighbours) == (min(left - last, key=score), around(node))
        edges.update(map(frozenset, combinations(neighbours, 2)))
        left.remove(node)
    assert left == last
    bags = junction_tree(elimination, dict(enumerate(cliques)), last)
    assert sorted(key for bag in bags for key in bag.cliques if cliques[key] <= bag.nodes) == list(range(20))
    assert all(bags[child].shared == bags[child].nodes & bag.nodes for bag in bags for child in bag.children)
    assert sorted(node for bag in bags for node in bag.nodes - bag.shared) == sorted({*elimination, *last})


def random_event(random, variables, depth):
    if not depth:
        variable = random.choice(variables)
        return random.choice([TRUE, FALSE, *[Is(variable, value) for value in range(len(variable.values))] * 3])
    kind = random.choice([Not, And, Or, Implies, Iff])
    return kind(*[random_event(random, variables, depth - 1) for _ in range(1 if kind is Not else 2)])


def test_each_world_of_an_event_is_in_exactly_one_cube():
    variables = [Variable("A"), Variable("B"), Variable("V", "012")]
    for seed in range(200):
        event, events = random_event(Random(seed), variables, 3), Events(Deadline())
        diagram, parts = events.of(event), cubes(event, variables.index if seed % 2 else None)
        for values in product(range(2), range(2), range(3)):
            world = dict(zip(variables, values, strict=True))
            holds = events.holds(diagram, dict(enumerate(map(world.get, events.letters))))
            assert truth(event, knowing(world)) is holds
            assert sum(cube.items() <= world.items() for cube in parts) == holds


def test_programs_of_class_size_need_neither_highs_nor_scipy():
    program = """
import sys
sys.modules.update(highspy=None, scipy=None)
import cilogic
chain = ["P(A0) = 1", *[f"P(A{at} -> A{at + 1}) = 0.99" for at in range(20)]]
print(cilogic.bounds("P(A20)", chain).lower, cilogic.prove("P(A)*P(B) <= P(A)").verdict)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["4/5", "proved"]


def test_a_hopeless_graph_still_gets_a_whole_elimination():
    cliques = [set(range(70)), {69, 70}, {70, 71}]
    elimination = dict(minimum_fill(cliques, [2] * 72, {0}))
    assert sorted(elimination) == list(range(1, 72))
    bags = junction_tree(elimination, dict(enumerate(cliques)), {0})
    assert sorted(key for bag in bags for key in bag.cliques if cliques[key] <= bag.nodes) == [0, 1, 2]
