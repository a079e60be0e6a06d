"""Fresh implications and products, in CPU seconds. The peer for Shannon's inequalities is one program in floats."""

from itertools import combinations
from random import Random, randrange
from statistics import median
from time import process_time

from scipy.optimize import linprog
from scipy.sparse import dok_array

import cilogic
from cilogic.logic.traversal import variables_of
from tests.independence.instances import at_least_one, beyond_semigraphoid, independent_events, product_rule

REPEATS = 10


def timed(function, *arguments):
    started = process_time()
    if not function(*arguments):
        raise RuntimeError(f"not proved: {arguments}")
    return process_time() - started


def in_floats(goal, premises):
    """Whether the goal's mutual information is bounded over Shannon's cone, where those of the premises are 0."""
    goal, *premises = facts = [cilogic.parse_formula(text) for text in (goal, *premises)]
    bits = {variable: 1 << place for place, variable in enumerate(variables_of(*facts))}
    everything = sum(bits.values())

    def matrix(triples):
        rows = dok_array((len(triples), everything + 1))
        for row, (x, y, z) in enumerate(triples):
            for column, sign in ((x | z, -1), (y | z, -1), (x | y | z, 1), (z, 1)):
                rows[row, column] += sign
        return rows.tocsr()[:, 1:]

    stated = [[sum(map(bits.get, side)) for side in (fact.left, fact.right, fact.given)] for fact in facts]
    cone = [(x, y, z) for x, y in combinations(bits.values(), 2) for z in range(everything) if not z & (x | y)]
    rows = matrix([*cone, *[(x, x, everything - x) for x in bits.values()]])
    objective, zero = matrix(stated[:1]).toarray()[0], matrix(stated[1:])
    return linprog(objective, rows, [0] * rows.shape[0], zero, [0] * len(premises)).status == 0


def row(name, questions, peer=None):
    ours = [timed(cilogic.prove, *question) for question in questions]
    theirs = f"{median(timed(peer, *question) for question in questions):.3f}" if peer else ""
    print(f"| {name} | {median(ours):.3f} | {max(ours):.3f} | {theirs} |")


def main():
    random = Random(seed := randrange(10**6))
    warming = beyond_semigraphoid(random, 8)
    cilogic.prove(*warming), in_floats(*warming)
    print(f"seed {seed}\n| Proved | Median, s | Slowest, s | SciPy in floats, median |\n|---|--:|--:|--:|")
    for size in (6, 8, 10):
        row(
            f"An implication on {size} variables",
            [beyond_semigraphoid(random, size) for _ in range(REPEATS)],
            in_floats,
        )
    for name, claim in (("The product rule", product_rule), ('"At least one"', at_least_one)):
        instances = [independent_events(random, 10) for _ in range(REPEATS)]
        row(f"{name} for 10 events", [(claim(events), premises) for events, premises in instances])


if __name__ == "__main__":
    main()
