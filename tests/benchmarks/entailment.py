"""Random entailments about nested beliefs, two agents and three letters, beside Z3 searching for a small countermodel.

Z3 gets the structure's size in advance and proves nothing. Times are CPU seconds for the whole of `cilogic.prove`.
"""

import operator
import statistics
import subprocess
import sys
import time
from collections import Counter
from functools import cache
from random import Random

import z3

import cilogic
from cilogic.logic import algebra
from cilogic.logic.formulas import And, Comparison, Constant, Iff, Implies, Is, Not, Or, conjunction
from cilogic.logic.traversal import children
from cilogic.syntax.parser import parse_formula
from tests.benchmarks.timing import timed
from tests.modal.formulas import Formulas

FIRST_SEED, COUNT = 10_000, 40
STATES, Z3_SECONDS = 5, 2
RELATIONS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
CONNECTIVES = {Not: z3.Not, And: z3.And, Or: z3.Or, Implies: z3.Implies, Iff: operator.eq}


def small_countermodel(goal, premises, system):
    """Z3's answer to whether some structure of STATES states refutes the goal."""
    solver, states = z3.Solver(), range(STATES)
    solver.set(timeout=Z3_SECONDS * 1000)
    rows = {agent: [z3.Reals([f"{agent}_{s}_{t}" for t in states]) for s in states] for agent in "12"}
    for matrix in rows.values():
        for row in matrix:
            solver.add(z3.Sum(row) == 1, *[weight >= 0 for weight in row])
            for target in states if system == "knowledge" else ():
                solver.add(z3.Implies(row[target] > 0, z3.And(*map(operator.eq, row, matrix[target]))))

    def likelihood(term, state):
        return z3.Sum([z3.If(holds(term.event, t), rows[term.agent][state][t], 0) for t in states])

    @cache
    def holds(formula, state):
        if isinstance(formula, Comparison):
            form = algebra.linear(formula)
            parts = [z3.RealVal(value) * likelihood(term, state) for term, value in form.coefficients.items()]
            return RELATIONS[form.relation](z3.Sum(z3.RealVal(0), *parts), z3.RealVal(form.bound))
        if isinstance(formula, Is | Constant):
            return z3.Bool(f"{formula.variable.name}{state}") if isinstance(formula, Is) else z3.BoolVal(formula.value)
        return CONNECTIVES[type(formula)](*[holds(part, state) for part in children(formula)])

    solver.add(holds(conjunction([Not(parse_formula(goal)), *map(parse_formula, premises)]), 0))
    return solver.check()


def problem(seed, depth, mixed):
    formulas = Formulas(Random(seed), mixed=mixed)
    if seed % 4:
        return formulas.entailment(depth)
    premise, goal = formulas.monotone(depth)
    return goal, [premise]


def row(system, depth, mixed):
    verdicts, ours, theirs, sizes, undecided = Counter(), [], [], [0], 0
    for seed in range(FIRST_SEED, FIRST_SEED + COUNT):
        goal, premises = problem(seed, depth, mixed)
        seconds, result = timed(cilogic.prove, goal, premises, system=system)
        peer_seconds, answer = timed(small_countermodel, goal, premises, system)
        if answer == z3.sat and result.verdict in ("proved", "inconsistent"):
            raise SystemExit(f"Z3 refutes what was proved: seed {seed}, {system}, depth {depth}")
        verdicts["proved" if result.proof else result.verdict] += 1
        ours.append(seconds)
        theirs.append(peer_seconds)
        sizes += [result.model.size] if result.model else []
        undecided += answer == z3.unknown
    counts = " / ".join(str(verdicts[verdict]) for verdict in ("proved", "refuted", "unknown"))
    times = f"{statistics.median(ours):.2f} | {max(ours):.2f} | {statistics.median(theirs):.2f} | {undecided}"
    ratio = sum(theirs) / sum(ours)
    return f"| {system} | {depth} | {'yes' if mixed else 'no'} | {counts} | {max(sizes)} | {times} | {ratio:.1f} |"


def main():
    cilogic.prove("K1(p) = 1 -> p")  # loads the libraries
    columns = "System | Depth | Agents compared | Proofs / countermodels / unknown | Most states | Median s | Slowest s"
    print(f"| {columns} | Z3 median s | Z3 out of time | Z3's total over ours |\n{'|---' * 10}|")
    for system in ("modal", "knowledge"):
        for depth, mixed in ((2, False), (3, False), (3, True), (4, False)):
            print(row(system, depth, mixed), flush=True)
    goal, (premise,) = problem(FIRST_SEED, 3, False)
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "cilogic", "prove", goal, "-a", premise], check=True, capture_output=True)
    print(f"\nOne whole `cilogic prove` command at depth 3 takes {time.perf_counter() - start:.2f} s of wall time.")


if __name__ == "__main__":
    main()
