"""Nine proved digits beside pyAgrum's floats: python -m tests.benchmarks.enclosures [SEED] [NETWORK...]"""

import resource
import sys
from random import Random
from statistics import geometric_mean

import cilogic
from cilogic.logic.formulas import Likelihood, atom, literal
from cilogic.logic.variables import Variable
from tests.benchmarks.networks import FOLDER, draw_query, pyagrum_answer, pyagrum_model
from tests.benchmarks.timing import timed
from tests.networks.examples import all_differ, any_pair, pairs, with_random_tables

NAMES = ["andes", "pathfinder", "water", "mildew", "barley", "pigs", "diabetes", "munin1", "munin2", "munin3", "munin4"]
QUERIES = 3


def our_answer(network, target, value, evidence):
    text = cilogic.show(Likelihood(literal(target, value), atom(evidence)))
    return timed(cilogic.derive, network, text, digits=9)


def every_leaf(random, network, model):
    query = draw_query(random, network, all_leaves=True)
    (ours, result), (theirs, answer) = our_answer(network, *query), timed(pyagrum_answer, model, *query)
    if abs(float(result) - answer) > 1e-8:
        raise SystemExit(f"pyAgrum says {answer} for {result}")
    return ours, theirs


def pyagrum_marginals(model, evidence):
    import pyagrum

    engine = pyagrum.LazyPropagation(model)
    engine.setEvidence(evidence)
    engine.makeInference()
    return {name: engine.posterior(name) for name in model.names() - evidence.keys()}


def all_marginals(random, network, model):
    evidence = {}
    while len(evidence) != 4:
        evidence = draw_query(random, network, all_leaves=False)[2]
    ours, result = timed(cilogic.marginals, network, cilogic.show(atom(evidence)), digits=9)
    theirs, answers = timed(pyagrum_marginals, model, {variable.name: value for variable, value in evidence.items()})
    for name, ends in result.marginals.items():
        if any(
            abs(low - answer) > 1e-8 for (low, _), answer in zip(ends.values(), answers[name].tolist(), strict=True)
        ):
            raise SystemExit(f"pyAgrum disagrees about {name}")
    return ours, theirs


def link(random):
    """First, so that the peak of memory is its own. pyAgrum runs out of memory here."""
    network = cilogic.load_network(FOLDER / "link.bif.gz")
    seconds = [our_answer(network, *draw_query(random, network, all_leaves=True))[0] for _ in range(QUERIES)]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"link, every leaf observed: at most {max(seconds):.2f} s, and {peak:.2f} GB for the whole process\n")


def compare(random, names):
    print(
        "\n| Network | Every leaf, ms | pyAgrum | × | All marginals, ms | pyAgrum | × |\n|---|--:|--:|--:|--:|--:|--:|"
    )
    rows = {}
    for name in names:
        network = cilogic.load_network(FOLDER / f"{name}.bif.gz")
        model = pyagrum_model(network)
        if not rows:
            every_leaf(random, network, model)  # warms up imports
        runs = [every_leaf(random, network, model) + all_marginals(random, network, model) for _ in range(QUERIES)]
        rows[name] = [geometric_mean(column) for column in zip(*runs, strict=True)]
    rows["**geometric mean**"] = [geometric_mean(column) for column in zip(*rows.values(), strict=True)]
    for name, times in rows.items():
        cells = [
            f"{ours * 1000:.0f} | {theirs * 1000:.0f} | {ours / theirs:.2f}" for ours, theirs in (times[:2], times[2:])
        ]
        print(f"| {name} | {' | '.join(cells)} |")


def chains(random):
    print("\n| All marginals of a chain, four observations | 9 digits, s | Exact, s |\n|---|--:|--:|")
    for length in (500, 2000, 8000):
        nodes = [Variable(f"X{index}") for index in range(length)]
        network = with_random_tables(random, {node: nodes[at - 1 : at] for at, node in enumerate(nodes)})
        evidence = ", ".join(node.name for node in random.sample(nodes, 4))
        exact = f"{timed(cilogic.marginals, network, evidence)[0]:.2f}" if length <= 2000 else "not run"
        print(f"| {length:,} nodes | {timed(cilogic.marginals, network, evidence, digits=9)[0]:.2f} | {exact} |")


def events():
    print("\n| Event, on independent roots | Exact, s | 9 digits, s |\n|---|--:|--:|")
    for count in (40, 200):
        network, either, differ = pairs(count), any_pair(count), all_differ(count)
        for name, function, text in (
            (f"A disjunction of {count} conjunctions", cilogic.derive, f"P({either})"),
            (f"One letter, given that {count} pairs differ", cilogic.derive, f"P(a0 | {differ})"),
            ("All marginals, given that disjunction", cilogic.marginals, either),
        ):
            seconds = [timed(function, network, text, digits=digits)[0] for digits in (None, 9)]
            print(f"| {name} | {seconds[0]:.2f} | {seconds[1]:.2f} |")


if __name__ == "__main__":
    generator = Random(int(sys.argv[1]) if len(sys.argv) > 1 else None)
    if len(sys.argv) < 3:
        link(generator)
        chains(generator)
        events()
    compare(generator, sys.argv[2:] or NAMES)
