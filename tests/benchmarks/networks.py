"""Proved exact answers beside pgmpy's and pyAgrum's floats: python -m tests.benchmarks.networks [SEED] [NETWORK...]"""

import gzip
import logging
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path
from random import Random
from statistics import geometric_mean, median

import numpy as np

import cilogic
from cilogic.logic.formulas import Likelihood, atom, literal
from tests.benchmarks.timing import children_time, timed
from tests.networks.examples import hidden_chain, ladder

WITH_ALL_LEAVES = ["asia", "cancer", "earthquake", "survey", "sachs", "child", "alarm", "insurance", "win95pts"]
WITH_ALL_LEAVES += ["hailfinder", "hepar2", "andes", "pathfinder", "water", "mildew"]
# With every leaf observed, the others are too wide for one tool or the other to run several times.
NAMES = [*WITH_ALL_LEAVES, "barley", "pigs", "link", "diabetes", "munin", "munin1", "munin2", "munin3", "munin4"]
QUERIES = 12
FOLDER = Path(find_spec("pgmpy").origin).parent / "utils" / "example_models"

# Each is given the file, the target, and one observed node with its value.
PGMPY_SCRIPT = """
import sys
from pgmpy.inference import VariableElimination
from pgmpy.readwrite import BIFReader
model = BIFReader(sys.argv[1]).get_model()
print(VariableElimination(model).query([sys.argv[2]], {sys.argv[3]: sys.argv[4]}, show_progress=False))
"""
PYAGRUM_SCRIPT = """
import sys, pyagrum
engine = pyagrum.LazyPropagation(pyagrum.loadBN(sys.argv[1]))
engine.setEvidence({sys.argv[3]: sys.argv[4]})
engine.addTarget(sys.argv[2])
print(engine.posterior(sys.argv[2]))
"""
COMMANDS = {
    "alarm": (["HYPOVOLEMIA", "BP", "LOW"], []),
    "munin2": (["R_MEDD2_AMPR_EW", "R_MED_CV_EW", "M_S60"], ["--digits", "9"]),
}


def draw_query(random, network, all_leaves):
    """Observations are taken from a sampled world, so that they are possible."""
    world = {}
    for variable, node in network.nodes.items():
        row = node.entries[tuple(world[parent] for parent in node.parents)]
        world[variable] = random.choices(range(len(row)), [entry / node.scale for entry in row])[0]
    if all_leaves:
        observed = [variable for variable in network.variables if not network.children[variable]]
    else:
        observed = random.sample(network.variables, min(random.randint(3, 5), len(network.variables) - 1))
    target = random.choice([variable for variable in network.variables if variable not in observed])
    return target, world[target], {variable: world[variable] for variable in observed}


def pgmpy_answer(model, target, value, evidence):
    from pgmpy.inference import VariableElimination

    named = {variable.name: variable.values[value] for variable, value in evidence.items()}
    factor = VariableElimination(model).query([target.name], named, show_progress=False)
    return factor.get_value(**{target.name: target.values[value]})


def pyagrum_answer(model, target, value, evidence):
    import pyagrum

    engine = pyagrum.LazyPropagation(model)
    engine.setEvidence({variable.name: value for variable, value in evidence.items()})
    engine.addTarget(target.name)
    return engine.posterior(target.name)[value]


def pyagrum_model(network):
    """Built from the tables, since pyAgrum's BIF reader refuses some of these files."""
    import pyagrum

    pyagrum.setNumberOfThreads(1)
    model = pyagrum.BayesNet()
    for variable, node in network.nodes.items():
        model.add(variable.name, len(variable.values))
        for parent in reversed(node.parents):
            model.addArc(parent.name, variable.name)
        model.cpt(variable.name).fillWith([entry / node.scale for entry in node.entries.flat])
    return model


def pgmpy_model(network):
    """Built from the tables, since pgmpy takes minutes to read these files."""
    from pgmpy.factors.discrete import TabularCPD
    from pgmpy.models import DiscreteBayesianNetwork

    model = DiscreteBayesianNetwork()
    for variable, node in network.nodes.items():
        parents, sizes = [each.name for each in node.parents], [len(each.values) for each in node.parents]
        names = {each.name: list(each.values) for each in (variable, *node.parents)}
        model.add_node(variable.name)
        model.add_edges_from((parent, variable.name) for parent in parents)
        table = np.array(node.rows.T / node.scale, dtype=float)
        model.add_cpds(TabularCPD(variable.name, len(variable.values), table, parents, sizes, names))
    return model


def compare(random, network, models, all_leaves):
    times = []
    for _ in range(1 + (3 if all_leaves else QUERIES)):  # the first warms up imports
        target, value, evidence = query = draw_query(random, network, all_leaves)
        text = cilogic.show(Likelihood(literal(target, value), atom(evidence)))
        ours, result = timed(cilogic.derive, network, text)
        if result.value is None:
            print(f"Too large to be exact, and left out: {text[:60]}")
            continue
        first, float_answer = timed(pgmpy_answer, models[0], *query)
        second, _ = timed(pyagrum_answer, models[1], *query)
        if abs(float_answer - result.value) > 1e-5:
            raise SystemExit(f"pgmpy says {float_answer} for {result}")
        times.append((ours, first, second))
    return [geometric_mean(column) for column in zip(*times[1:], strict=True)]


def queries(random, names):
    rows = {False: {}, True: {}}
    for name in names:
        network = cilogic.load_network(FOLDER / f"{name}.bif.gz")
        models = pgmpy_model(network), pyagrum_model(network)
        for all_leaves in (False, True)[: 2 if name in WITH_ALL_LEAVES else 1]:
            rows[all_leaves][name] = compare(random, network, models, all_leaves)
    for all_leaves, table in rows.items():
        table["**geometric mean**"] = [geometric_mean(column) for column in zip(*table.values(), strict=True)]
        print(f"\n| {'Every leaf observed' if all_leaves else '3 to 5 observations'} ", end="")
        print("| cilogic, ms | pgmpy, ms | pyAgrum, ms | × pgmpy | × pyAgrum |\n|---|--:|--:|--:|--:|--:|")
        for name, (ours, first, second) in table.items():
            cells = [f"{seconds * 1000:.1f}" for seconds in (ours, first, second)]
            print(f"| {name} | {' | '.join(cells)} | {ours / first:.2f} | {ours / second:.1f} |")


def process_seconds(*arguments):
    command = [sys.executable, *arguments]
    return timed(subprocess.run, command, clock=children_time, capture_output=True, check=True)[0]


def processes():
    print("\n| Whole command | cilogic, s | pgmpy, s | pyAgrum, s |\n|---|--:|--:|--:|")
    for name, (names, options) in COMMANDS.items():
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / f"{name}.bif"
            path.write_bytes(gzip.decompress((FOLDER / f"{name}.bif.gz").read_bytes()))
            ours = ["-m", "cilogic", "derive", path, "P({} | {}={})".format(*names), *options]
            runs = [(process_seconds(*ours), process_seconds("-c", PYAGRUM_SCRIPT, path, *names)) for _ in range(7)]
            first, second = map(median, zip(*runs, strict=True))
            slow = process_seconds("-c", PGMPY_SCRIPT, path, *names)
        print(f"| {' '.join([name, *options])} | {first:.2f} | {slow:.1f} | {second:.2f} |")


def shapes(random):
    cases = {f"Hidden chain of {nodes:,} nodes": hidden_chain(random, nodes) for nodes in (100, 1000, 10_000)}
    cases["Two opposed chains of 40, as a ladder"] = ladder(random, 40), "P(a3 | b0, ~b39)"
    cases["A ladder whose first chain leads into the second"] = ladder(random, 40, False), "P(a3 | b0, ~b39)"
    print("\n| Network | System | Steps | Seconds |\n|---|---|--:|--:|")
    for name, case in cases.items():
        seconds, result = timed(cilogic.derive, *case)
        print(f"| {name} | {result.system} | {result.steps:,} | {seconds:.2f} |")


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    generator = Random(int(sys.argv[1]) if len(sys.argv) > 1 else None)
    queries(generator, sys.argv[2:] or NAMES)
    if len(sys.argv) < 3:
        processes()
        shapes(generator)
