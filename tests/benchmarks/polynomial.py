"""The classic polynomial problems, through Python and the command, beside Z3 with one real for each world."""

import os
import subprocess
import sys
import time
from itertools import product

import numpy as np
import z3

import cilogic
from cilogic.kernel.core.solver import SmtText
from cilogic.kernel.extensions.definition import equations
from cilogic.logic.formulas import Independence, Not, conjunction
from cilogic.logic.traversal import variables_of
from cilogic.logic.variables import Variable
from cilogic.provers.polynomial.space import truth
from cilogic.syntax.parser import parse_formula
from cilogic.syntax.vocabulary import Vocabulary
from tests.polynomial.problems import PROBLEMS

SECONDS = 8
THREE_VALUES = "V in {0, 1, 2}"


class OverWorlds(SmtText):
    """Writes each likelihood as the sum of its worlds' weights."""

    def __init__(self, variables):
        super().__init__()
        domains = [range(len(variable.values)) for variable in variables]
        self.worlds = [dict(zip(variables, values, strict=True)) for values in product(*domains)]

    def constant(self, key, sort):
        inside = [truth(key.event, lambda part, w=w: np.bool_(w[part.variable] == part.value)) for w in self.worlds]
        return f"(+ 0.0 0.0 {' '.join(f'w{index}' for index, holds in enumerate(inside) if holds)})"

    def leaf(self, part):
        if isinstance(part, Independence):
            return self.formula(conjunction(equations(part)), self.comparison)
        return self.comparison(part)


def peer(premises, goal):
    vocabulary = Vocabulary([Variable("V", "012")])
    vocabulary.closed = False
    *formulas, claim = [parse_formula(text, vocabulary) for text in (*premises, goal)]
    question = OverWorlds(variables_of(*formulas, claim))
    names = [f"w{index}" for index in range(len(question.worlds))]
    text = "".join(f"(declare-const {name} Real)(assert (>= {name} 0.0))" for name in names)
    text += f"(assert (= (+ {' '.join(names)}) 1.0))"
    text += "".join(f"(assert {question.formula(each, question.leaf)})" for each in (*formulas, Not(claim)))
    solver = z3.SolverFor("QF_NRA", ctx=z3.Context())
    solver.set(timeout=SECONDS * 1000)
    start = time.process_time()
    solver.from_string(text)
    return solver.check() != z3.unknown, time.process_time() - start


def command(arguments):
    before = sum(os.times()[2:4]), time.perf_counter()
    subprocess.run([sys.executable, "-m", "cilogic", *arguments], capture_output=True, check=False)
    return sum(os.times()[2:4]) - before[0], time.perf_counter() - before[1]


def main():
    print("| Problem | Verdict | Python, CPU s | Command, CPU s | Command, wall s | Z3 alone, CPU s | Z3 / Python |")
    print("|---|---|---|---|---|---|---|")
    cilogic.sat(["P(A)*P(A) = 1/3", "P(B | A) = 0.123"])  # loads the libraries
    cilogic.prove("P(A)*P(B) <= 1")
    for name, (text, goal, _) in PROBLEMS.items():
        premises = [part.strip() for part in text.split(";") if part]
        declarations = [THREE_VALUES, "X, Y"] if "V" in goal else []
        start = time.process_time()
        verdict = cilogic.prove(goal, premises, variables=declarations).verdict
        own = time.process_time() - start
        options = [
            part for flag, texts in (("-a", premises), ("--var", declarations)) for t in texts for part in (flag, t)
        ]
        cpu, wall = command(["prove", goal, *options])
        decided, other = peer(premises, goal)
        versus = f"{other:.3f} | {other / own:.2g}" if decided else f"{other:.3f}, gave up | > {other / own:.0f}"
        print(f"| {name} | {verdict} | {own:.3f} | {cpu:.2f} | {wall:.2f} | {versus} |")


if __name__ == "__main__":
    main()
