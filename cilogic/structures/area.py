"""ARea: inference in the Bayesian network of a sampled expression tree. The result is always an estimate.

If t of M samples are true, a likelihood with a uniform prior is below r with the chance that more than t of
M + 1 trials of chance r succeed: formula (1). With one true sample of three, `K(p) < 1/3` gets 11/27. A sample may
itself be uncertain, so the distribution of t is built from the innermost likelihoods outwards.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate
from math import comb, prod, sqrt
from typing import NamedTuple

import numpy as np

from cilogic.errors import InputError, LimitError
from cilogic.logic.network import Network, node_from_fractions
from cilogic.logic.variables import Variable
from cilogic.structures.integers import Array
from cilogic.structures.sampled_tree import Below, Expression, SampledLikelihood, SampledTree, truth, unknowns_in

FORWARD_RUNS = 10_000
MAX_JOINT_CASES = 2**16  # of the unknowns that are enumerated together
_MAX_RATIONAL_BITS = 12_000  # past this, the same sums are done in floating point
_MAX_STORED_BOOLS = 2**26


class Estimate(NamedTuple):
    probability: Fraction | float  # of the query, given the sampled states
    inference: str  # "exact" or "sampling"
    standard_error: float | None = None  # of forward sampling alone; it says nothing about the tree's own error


def infer(tree: SampledTree, inference: str, seed: int) -> Estimate:
    """`auto` is exact where no two unknowns depend on the same one, and samples otherwise."""
    if inference != "sampling":
        if _is_tractable(tree):
            return Estimate(_dynamic_programming(tree), "exact")
        if inference == "exact":
            message = "exact inference needs a tree whose children share nothing uncertain"
            raise InputError("method-unsuitable", message, hint="use sampling, or derive from the exported network")
    probability = _forward_sampling(tree, seed)
    return Estimate(probability, "sampling", sqrt(probability * (1 - probability) / FORWARD_RUNS))


@lru_cache(maxsize=64)
def chance_below(samples: int, threshold: Fraction | None, rational: bool = True) -> Array:
    """Formula (1), for each number t of true samples. With no threshold, the mean (t + 1)/(M + 2)."""
    trials = samples + 1
    if threshold is None:
        true = np.arange(trials, dtype=object if rational else float)
        return np.asarray((true + 1) / (Fraction(trials + 1) if rational else trials + 1))
    if rational:
        terms = [comb(trials, j) * threshold**j * (1 - threshold) ** (trials - j) for j in range(trials, 0, -1)]
        return np.array(list(accumulate(terms))[::-1])
    from scipy.special import betainc

    counts = np.arange(trials)
    return np.asarray(betainc(counts + 1, trials - counts, float(threshold)))


def _cuts(unknown: SampledLikelihood) -> list[Fraction | None]:
    """The thresholds, which cut the unknown's range into intervals. An interval is its value in the network."""
    return [*sorted(unknown.thresholds)] or [None]


def _interval_chances(tree: SampledTree, unknown: SampledLikelihood, counts: Array, rational: bool) -> Array:
    """For each of some numbers of true samples, the chance of each interval."""
    below = [chance_below(tree.samples, cut, rational)[counts] for cut in _cuts(unknown)]
    return np.diff(np.stack([0 * below[0], *below, 0 * below[0] + 1], axis=-1))


def _cases(tree: SampledTree, unknowns: list[int]) -> int:
    return prod(len(_cuts(tree.unknowns[index])) + 1 for index in unknowns)


def _true_counts(tree: SampledTree, children: Mapping[Expression, int], unknowns: list[int]) -> Array:
    """How many of the children are true in each joint case of their unknowns, the last changing fastest."""
    cuts = {index: _cuts(tree.unknowns[index]) for index in unknowns}
    shape = [len(each) + 1 for each in cuts.values()]
    intervals = dict(zip(unknowns, np.indices(shape, sparse=True), strict=True))

    def below(comparison: Below) -> Array:
        return intervals[comparison.unknown] <= cuts[comparison.unknown].index(comparison.threshold)

    counts = np.zeros(shape, dtype=np.int64)
    for child, times in children.items():
        counts += times * truth(child, below)
    return counts.ravel()


def _groups(children: Mapping[Expression, int]) -> Iterator[tuple[dict[Expression, int], list[int]]]:
    """The children in groups that have no unknown in common, each with its unknowns."""
    group_of: dict[int, tuple[dict[Expression, int], set[int]]] = {}
    yield {child: times for child, times in children.items() if isinstance(child, bool)}, []
    for child, times in children.items():
        members, unknowns = {child: times}, unknowns_in([child])
        for other in [group_of[index] for index in unknowns if index in group_of]:
            members |= other[0]
            unknowns |= other[1]
        group_of.update(dict.fromkeys(unknowns, (members, unknowns)))
    for members, unknowns in {id(group): group for group in group_of.values()}.values():
        yield members, sorted(unknowns)


def _needed(tree: SampledTree) -> Counter[int]:
    """The unknowns that the root depends on, and how many others depend directly on each."""
    users = Counter(unknowns_in([tree.root]))
    for index in reversed(range(len(tree.unknowns))):
        if index in users:
            users.update(unknowns_in(tree.unknowns[index].children))
    return users


def _is_tractable(tree: SampledTree) -> bool:
    users = _needed(tree)
    families = [{tree.root: 1}, *(tree.unknowns[index].children for index in users)]
    return max(users.values(), default=1) == 1 and all(
        _cases(tree, unknowns) <= MAX_JOINT_CASES for family in families for _, unknowns in _groups(family)
    )


def _dynamic_programming(tree: SampledTree) -> Fraction | float:
    needed = sorted(_needed(tree))
    cuts = [cut for index in needed for cut in _cuts(tree.unknowns[index])]
    bits = (tree.samples + 1) * sum(1 if cut is None else cut.denominator.bit_length() for cut in cuts)
    rational = bits <= _MAX_RATIONAL_BITS and tree.samples <= 1000
    one = np.array([Fraction(1) if rational else 1.0])
    chances: dict[int, Array] = {}

    def count_distribution(children: Mapping[Expression, int]) -> dict[int, Fraction | float]:
        distribution = {0: one[0]}
        for members, unknowns in _groups(children):
            joint = one
            for index in unknowns:
                joint = np.multiply.outer(joint, chances[index]).ravel()
            counts = _true_counts(tree, members, unknowns)
            combined: Counter[int] = Counter()
            for count in set(counts.tolist()):
                chance = joint[counts == count].sum()
                for before, so_far in distribution.items():
                    combined[before + count] += so_far * chance
            distribution = dict(combined)
        return distribution

    for index in needed:
        unknown = tree.unknowns[index]
        distribution = count_distribution(unknown.children)
        table = _interval_chances(tree, unknown, np.array(list(distribution)), rational)
        chances[index] = np.array(list(distribution.values())) @ table
    probability = count_distribution({tree.root: 1}).get(1, 0)
    return Fraction(probability) if rational else min(1.0, max(0.0, float(probability)))


def _forward_sampling(tree: SampledTree, seed: int) -> float:
    generator, needed = np.random.default_rng(seed), sorted(_needed(tree))
    batch, successes = max(100, _MAX_STORED_BOOLS // (len(needed) + 1)), 0
    for start in range(0, FORWARD_RUNS, batch):
        runs = min(batch, FORWARD_RUNS - start)
        drawn: dict[Below, Array] = {}
        for index in needed:
            unknown = tree.unknowns[index]
            count = sum(times * truth(child, drawn.__getitem__) for child, times in unknown.children.items())
            quantile = generator.random(runs)  # one for all the thresholds, which keeps them consistent
            for cut in _cuts(unknown):
                drawn[Below(index, cut)] = quantile < chance_below(tree.samples, cut, False)[count]
        successes += int(np.broadcast_to(truth(tree.root, drawn.__getitem__), runs).sum())
    return successes / FORWARD_RUNS


def as_network(tree: SampledTree) -> Network:
    """The tree's Bayesian network, with exact tables. `P(query=true)` in it is the estimate.

    Node `k3` is the fourth unknown. Its value `i0` says that it is below its least threshold, and so on up.
    """
    needed = sorted(_needed(tree))
    parents = {index: sorted(unknowns_in(tree.unknowns[index].children)) for index in needed}
    top = sorted(unknowns_in([tree.root]))
    rows = sum(_cases(tree, each) for each in (top, *parents.values()))
    if rows > MAX_JOINT_CASES or tree.samples > 1000:
        message = f"a network can be exported with at most 1,000 samples and {MAX_JOINT_CASES:,} rows"
        raise LimitError("table-too-large", message, hint="take fewer samples")
    variables = {index: Variable(f"k{index}", [f"i{at}" for at in range(_cases(tree, [index]))]) for index in needed}
    nodes = []
    for index, variable in variables.items():
        unknown = tree.unknowns[index]
        table = _interval_chances(tree, unknown, _true_counts(tree, unknown.children, parents[index]), True)
        nodes.append(node_from_fractions(variable, [variables[each] for each in parents[index]], list(table.flat)))
    answers = [
        Fraction(value) for true in _true_counts(tree, {tree.root: 1}, top).tolist() for value in (true, 1 - true)
    ]
    return Network([*nodes, node_from_fractions(Variable("query"), [variables[each] for each in top], answers)])
