"""Tight bounds on interval networks, beside pyAgrum's credal inference, which proves nothing and is approximate."""

from fractions import Fraction
from functools import reduce
from pathlib import Path
from random import Random
from sys import argv
from tempfile import TemporaryDirectory
from time import process_time

import cilogic
from tests.credal.networks import Intervals, Mixtures, chain, cyclic, entangled, random_graph, tree

SAMPLES = 20
PEER_SECONDS = 3
PEER_SAMPLES = 3


def parity_case(parents, seed):
    """Every row straddles 1/2 and the event depends on every node, so hardly any sign is known."""
    network, random = Intervals(parents, seed), Random(seed)
    for rows in network.rows:
        for ends in rows.values():
            ends[0] = Fraction(random.randint(35, 45), 100), Fraction(random.randint(55, 65), 100)
    return network, "P" + reduce("({} <-> {})".format, [f"X{node}" for node in range(len(parents))])


def diagnosis(parents, seed, sizes=None):
    network = Intervals(parents, seed, sizes, width=Random(seed).choice([10, 20]))
    return network, network.term({0: 0}, {len(parents) - 1: 0})


def four_valued(kind, parents, seed, place):
    """The evidence is at the last node, and the query at the root, in the middle or at the deepest other leaf."""
    network, last = kind(parents, seed, [4] * len(parents), width=Random(seed).choice([10, 20])), len(parents) - 1
    leaves = [node for node in range(last) if (node,) not in parents]
    asked = {"root": 0, "middle": last // 2, "leaf": max(leaves, default=0)}[place]
    return network, network.term({asked: 0}, {last: 0})


def solve(network, term):
    if isinstance(network, list):
        return cilogic.bounds(term, network, timeout=20)
    with TemporaryDirectory() as folder:
        (path := Path(folder, "network.cil")).write_text(network.script())
        return cilogic.bounds(term, source=path)


def families():
    """A name, the cases, and whether the peer can state their question."""
    seeds = range(1000, 1000 + SAMPLES)
    yield "6 nodes, two parents", [diagnosis(random_graph(6, seed), seed) for seed in seeds], True
    yield "6 nodes, parity", [parity_case(random_graph(6, seed), seed) for seed in seeds[:5]], False
    for nodes in (10, 30):
        yield f"chain of {nodes}", [diagnosis(chain(nodes), seed) for seed in seeds[:3]], True
    yield "chain of 5, three values", [diagnosis(chain(5), seed, [3] * 5) for seed in seeds[:3]], False
    for kind, rows in ((Intervals, "intervals"), (Mixtures, "mixtures of three")):
        for shape, places in (("chain", ["root", "root", "middle"]), ("tree", ["root", "middle", "leaf"])):
            graphs = [chain(10) if shape == "chain" else tree(10, seed) for seed in seeds]
            cases = [four_valued(kind, *case) for case in zip(graphs, seeds, places, strict=False)]
            yield f"{shape} of 10, four values, {rows}", cases, False
    yield "5 letters, no network", [cyclic(seed)[::-1] for seed in range(5000, 5030)], False
    yield "5 letters, random independences", [entangled(seed)[::-1] for seed in range(5000, 5030)], False
    for nodes, count in ((8, 5), (10, 5), (12, 3), (30, 1)):
        cases = [diagnosis(random_graph(nodes, seed, window=5), seed) for seed in seeds[:count]]
        yield f"{nodes} nodes, two parents", cases, True


def peer(network):
    """The range of P(X0 | the last node) by Monte Carlo sampling of vertices, and the seconds it took."""
    import pyagrum

    start = process_time()
    ends = [pyagrum.BayesNet(), pyagrum.BayesNet()]
    for side, net in enumerate(ends):
        for node, rows in enumerate(network.rows):
            net.add(f"X{node}", 2)
            for parent in network.parents[node]:
                net.addArc(parent, node)
            for given, (interval, _) in rows.items():
                row = {f"X{parent}": value for parent, value in zip(network.parents[node], given, strict=True)}
                net.cpt(node)[row] = [float(interval[side]), float(1 - interval[1 - side])]
    credal = pyagrum.CredalNet(*ends)
    credal.intervalToCredal()
    inference = pyagrum.CNMonteCarloSampling(credal)
    inference.addEvidence(len(network.rows) - 1, 0)
    inference.setMaxTime(PEER_SECONDS)
    inference.makeInference()
    return inference.marginalMin(0)[0], inference.marginalMax(0)[0], process_time() - start


def main():
    cilogic.bounds("P(X0 | X4)", Intervals(chain(5), 0).premises())  # so that imports are not timed
    print("| Network | Tight | Mean s | Slowest s | Most steps | Widest gap | Peer's mean s | Peer's worst miss |")
    print("|---|---|---|---|---|---|---|---|")
    for name, cases, has_peer in families():
        if not all(word in name for word in argv[1:]):  # words on the command line choose rows
            continue
        answers, seconds, theirs = [], [], []
        for network, term in cases:
            start = process_time()
            answers.append(answer := solve(network, term))
            seconds.append(process_time() - start)
            if has_peer and len(theirs) < PEER_SAMPLES:
                lower, upper, taken = peer(network)
                theirs.append((taken, max(lower - answer.ends[0].witnessed, answer.ends[1].witnessed - upper, 0)))
        ends = [end for answer in answers for end in answer.ends]
        cells = [
            name,
            f"{sum(answer.tight for answer in answers)} of {len(cases)}",
            f"{sum(seconds) / len(cases):.2f}",
            f"{max(seconds):.2f}",
            f"{max(len(end.proof.steps) for end in ends):,}",
            f"{float(max(abs(end.value - (end.witnessed or 0)) for end in ends)):.2g}",
            f"{sum(taken for taken, _ in theirs) / len(theirs):.2f}" if theirs else "",
            f"{max(miss for _, miss in theirs):.2g}" if theirs else "",
        ]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
