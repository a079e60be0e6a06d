"""`decide` and `mpe` beside pyAgrum: python -m tests.benchmarks.decisions [SEED]

Each figure is CPU time, summed over instances that neither side has seen before. Both start from a loaded model.
Our time includes the kernel's check of the proofs.
"""

import gzip
import sys
import tempfile
from itertools import pairwise
from pathlib import Path
from random import Random
from statistics import median

import pyagrum as gum

import cilogic
from tests.benchmarks.networks import FOLDER
from tests.benchmarks.timing import timed

INSTANCES = 100
DSEP_BAYESBALL_TENSORS, FIND_BARREN_NODES = 2, 1  # aGrUM's constants


def random_diagram(random, values, seen):
    """20 chance nodes with up to three parents, 5 decisions that each see some more of them, and 5 utility nodes."""
    model, names = gum.InfluenceDiagram(), []
    for index in range(25):
        is_decision = index % 5 == 3
        name = f"{'D' if is_decision else 'X'}{index}"
        (model.addDecisionNode if is_decision else model.addChanceNode)(name, values)
        nearby = [each for each in names[-8:] if not (is_decision and each[0] == "D")]
        for parent in random.sample(nearby, min(len(nearby), seen if is_decision else random.randint(1, 3))):
            model.addArc(parent, name)
        names.append(name)
    decisions = [name for name in names if name[0] == "D"]
    for earlier, later in pairwise(decisions):
        model.addArc(earlier, later)
    for name in names:
        if name not in decisions:
            rows = [
                [random.randint(1, 99) for _ in range(values - 1)]
                for _ in range(model.cpt(name).domainSize() // values)
            ]
            scale = 100 * (values - 1)
            model.cpt(name).fillWith([each / scale for row in rows for each in (*row, scale - sum(row))])
    for decision in decisions:
        model.addUtilityNode(name := f"U{decision}")
        at = names.index(decision)
        for parent in (
            decision,
            *random.sample([each for each in names[max(0, at - 3) : at + 5] if each[0] == "X"], 2),
        ):
            model.addArc(parent, name)
        model.utility(name).fillWith([random.randint(-100, 100) for _ in range(values**3)])
    return model, decisions


def peer_decide(model, decisions):
    inference = gum.ShaferShenoyLIMIDInference(model)
    inference.addNoForgettingAssumption(decisions)
    inference.makeInference()
    return inference.MEU()["mean"], [inference.optimalDecision(each) for each in decisions]


def our_decide(diagram):
    result = cilogic.decide(diagram)
    return result.value, result.strategy


def peer_mpe(model, evidence):
    # Its defaults, but for the last: in a binary join tree, its `mpe` stops with "Empty tensor".
    inference = gum.LazyPropagation(model, DSEP_BAYESBALL_TENSORS, FIND_BARREN_NODES, False)
    inference.setEvidence(evidence)
    assignment, logarithm = inference.mpeLog2Posterior()
    return 2**logarithm, assignment.todict(True)


def our_mpe(network, evidence):
    result = cilogic.mpe(network, evidence)
    return result.value, result.assignment


def report(title, times):
    ours, theirs = (1000 * sum(column) / len(times) for column in zip(*times, strict=True))
    ratios = [mine / peer for mine, peer in times]
    print(f"| {title} | {ours:.1f} | {theirs:.1f} | {ours / theirs:.2f} | {median(ratios):.2f} | {max(ratios):.2f} |")


def main(seed=None):
    random = Random(seed)
    gum.initRandom(random.randrange(1, 2**31))
    gum.setNumberOfThreads(1)
    print("| Work | Ours, ms | pyAgrum, ms | Ratio | Median ratio | Worst ratio |\n|---|--:|--:|--:|--:|--:|")
    for values, seen in ((2, 1), (2, 2), (3, 1)):
        times = []
        for _ in range(INSTANCES + 1):
            model, decisions = random_diagram(random, values, seen)
            ours, (value, _) = timed(our_decide, cilogic.load_diagram(model))
            theirs, (expected, _) = timed(peer_decide, model, decisions)
            if abs(value - expected) > 1e-6:
                print(f"pyAgrum has {expected}, and we have {float(value)}")
            times.append((ours, theirs))
        report(
            f"`decide`, {values} values a node, each decision seeing {seen} more", times[1:]
        )  # the first one imports
    for name in ("alarm", "hepar2", "win95pts"):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"{name}.bif")
            path.write_bytes(gzip.decompress((FOLDER / f"{name}.bif.gz").read_bytes()))
            network, model, times = cilogic.load_network(path), gum.loadBN(str(path)), []
        sampler = gum.BNDatabaseGenerator(model)
        sampler.drawSamples(INSTANCES + 1)
        leaves = [each.name for each in network.variables if not network.children[each]]
        for row in range(INSTANCES + 1):
            world = {each: sampler.samplesLabelAt(row, column) for column, each in enumerate(sampler.varOrderNames())}
            evidence = {each: world[each] for each in random.sample(leaves, 4)}
            ours, (value, _) = timed(our_mpe, network, evidence)
            theirs, (expected, _) = timed(peer_mpe, model, evidence)
            if abs(value / expected - 1) > 1e-4:  # it reads BIF in single precision
                print(f"pyAgrum has {expected}, and we have {float(value)}")
            times.append((ours, theirs))
        report(f"`mpe` on {name}", times[1:])


if __name__ == "__main__":
    main(*sys.argv[1:])
