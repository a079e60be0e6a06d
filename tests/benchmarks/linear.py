"""The linear prover beside Z3 with one real for each world: python -m tests.benchmarks.linear [SEED]

Both times are of the whole job from parsed formulas. Ours includes the kernel's check of every proof.
"""

import subprocess
import sys
from multiprocessing import Pool
from multiprocessing import TimeoutError as PoolTimeout
from time import perf_counter, process_time

from cilogic.logic.formulas import FALSE, Likelihood, literal, total
from cilogic.logic.measure import Measure
from cilogic.provers.bound import Bound
from cilogic.provers.linear import bound, decide
from cilogic.structures.crosscheck import holds
from tests.linear.instances import chain, clauses, letters, problem
from tests.linear.worlds import satisfiable

SECONDS = 60
MAX_Z3_LETTERS = 18  # past this, the text alone is too large to write down

COMMANDS = {
    "Bonferroni": ["prove", "P(A or B or C) >= P(A) + P(B) + P(C) - P(A & B) - P(A & C) - P(B & C)"],
    "the rule Or": ["bounds", "P(C | A or B)", "-a", "P(C | A) = 0.9", "-a", "P(C | B) = 0.9"],
    "Monty Hall": [
        *["bounds", "P(C2 | O)", "-a", "P(C1) = 1/3", "-a", "P(C2) = 1/3", "-a", "P(C3) = 1/3"],
        *["-a", "P(C1 or C2 or C3) = 1", "-a", "P(O | C1) = 1/2", "-a", "P(O | C2) = 1", "-a", "P(O | C3) = 0"],
    ],
}


def timed(function, *arguments):
    start, processor = perf_counter(), process_time()
    result = function(*arguments)
    return perf_counter() - start, process_time() - processor, result


def row(*cells):
    print("|", " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)


def z3_seconds(count, seed):
    seconds, _, answer = timed(satisfiable, clauses(count, 2 * count, seed)[0], SECONDS)
    return seconds if answer else None


def run_z3(count, seed):
    """In a process of its own, because Z3's timeout does not cover reading the problem."""
    with Pool(1) as pool:
        try:
            return pool.apply_async(z3_seconds, (count, seed)).get(SECONDS)
        except PoolTimeout:
            return None


def satisfiability(seed):
    row("sat: letters", "clauses", "worlds in the model", "seconds", "CPU seconds", "Z3 seconds", "Z3 / ours")
    row(*["---"] * 7)
    peer_lasts = True
    for count in (10, 14, 16, 18, 25, 50, 100, 150):
        premises, _ = clauses(count, 2 * count, seed)
        seconds, processor, model = timed(decide, problem(premises, SECONDS), FALSE)
        found = isinstance(model, Measure)
        if found and not all(holds(model, premise) for premise in premises):
            raise SystemExit("the model checker rejects a model")
        peer = ["not run", ""]
        if peer_lasts and count <= MAX_Z3_LETTERS:
            peer_lasts = theirs = run_z3(count, seed)
            peer = [theirs, theirs / seconds] if theirs else [f"over {SECONDS}", ""]
        row(count, 2 * count, len(model.worlds) if found else "unknown", seconds, processor, *peer)


def both_ends(premises, term):
    shared = problem(premises, SECONDS)
    return [bound(shared, term, upper) for upper in (False, True)]


def bounds(seed):
    premises, clause = clauses(25, 50, seed)
    events = [literal(variable) for variable in letters(25)]
    works = {
        "25 letters, 50 clauses: another clause": (premises, clause),
        "the same: a conditional": (premises, Likelihood(events[0], events[1])),
        "the same: the sum of all letters": (premises, total(map(Likelihood, events))),
        "100 letters, 200 clauses: another clause": clauses(100, 200, seed),
        "a chain of 200 implications": chain(200),
        "a chain of 200 conditionals": chain(200, conditional=True),
    }
    row("bounds, both ends", "tight", "proof steps", "seconds", "CPU seconds")
    row(*["---"] * 5)
    for name, work in works.items():
        seconds, processor, ends = timed(both_ends, *work)
        proved = [end for end in ends if isinstance(end, Bound)]
        steps = " + ".join(str(len(end.proof.steps)) for end in proved)
        row(name, f"{sum(end.tight for end in proved)} of 2", steps, seconds, processor)


def commands():
    row("whole process", "seconds, best of 3")
    row("---", "---")
    for name, arguments in COMMANDS.items():
        command = [sys.executable, "-m", "cilogic", *arguments]
        row(name, min(timed(subprocess.check_output, command)[0] for _ in range(3)))


if __name__ == "__main__":
    chosen = int(sys.argv[1]) if sys.argv[1:] else 1
    decide(problem(clauses(25, 50, 0)[0]), FALSE)  # so that no row pays for the imports
    satisfiability(chosen)
    print()
    bounds(chosen)
    print()
    commands()
