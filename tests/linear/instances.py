"""Seeded problems for the linear prover, and strict replay of its proofs."""

from fractions import Fraction
from random import Random

from cilogic.kernel import Context, check
from cilogic.logic.formulas import (
    FALSE,
    TRUE,
    And,
    Comparison,
    Iff,
    Implies,
    Likelihood,
    Not,
    Or,
    literal,
    number,
    scaled,
    total,
)
from cilogic.logic.variables import Variable
from cilogic.provers.problem import Problem
from cilogic.solvers.deadline import Deadline
from cilogic.syntax.parser import parse_formula
from cilogic.systems import system


def problem(premises, seconds=60):
    if isinstance(premises, str):
        premises = [parse_formula(text) for text in premises.split(";") if text]
    return Problem(Context(system("meas"), tuple(premises)), Deadline(seconds))


def letters(count):
    return [Variable(f"X{index}") for index in range(count)]


def clauses(count, size, seed, hidden=200):
    """The probabilities of `size` three-literal clauses under a hidden distribution, and one more clause."""
    random, variables = Random(seed), letters(count)
    worlds = [([random.randrange(2) for _ in variables], random.randint(1, 20)) for _ in range(hidden)]
    total = sum(weight for _, weight in worlds)
    premises = []
    for _ in range(size + 1):
        chosen = [(index, random.randrange(2)) for index in random.sample(range(count), 3)]
        mass = sum(weight for world, weight in worlds if any(world[index] == value for index, value in chosen))
        clause = Or(*[literal(variables[index], value) for index, value in chosen])
        premises.append(Comparison(Likelihood(clause), "=", number(Fraction(mass, total))))
    return premises[:-1], premises[-1].left


def chain(length, conditional=False):
    """Uncertain implications from the first letter to the last, and the likelihood of the last."""
    events = [literal(variable) for variable in letters(length + 1)]
    premises = [Comparison(Likelihood(events[0]), "=", number(Fraction(99, 100)))]
    for index in range(length):
        cause, effect = events[index : index + 2]
        link = Likelihood(effect, cause) if conditional else Likelihood(Implies(cause, effect))
        premises.append(Comparison(link, "=", number(1 - Fraction(1 + index % 3, 1000))))
    return premises, Likelihood(events[-1])


def check_by_z3(proof):
    """Replay the proof without its multipliers, so that Z3 decides every Ineq step."""
    return check(proof.context, proof.goal, [step._replace(multipliers=None) for step in proof.steps])


class Generator:
    """Small formulas of every kind, with numbers that often coincide."""

    def __init__(self, seed):
        self.random = Random(seed)
        self.variables = letters(self.random.randint(1, 5)) + [Variable("Sky", "abc")] * self.random.randrange(2)

    def connect(self, part, depth):
        kind = self.random.choice([Not, And, And, Or, Or, Implies, Iff])
        return kind(*[part(depth - 1) for _ in range(1 if kind is Not else 2)])

    def event(self, depth=2):
        if depth and self.random.random() < 0.5:
            return self.connect(self.event, depth)
        if self.random.random() < 0.04:
            return self.random.choice([TRUE, FALSE])
        variable = self.random.choice(self.variables)
        return literal(variable, self.random.randrange(len(variable.values)))

    def term(self):
        given = self.event(1) if self.random.random() < 0.4 else None
        weights = [1] if self.random.random() < 0.6 else self.random.choices([1, 1, -1, 2, Fraction(-1, 2)], k=3)
        return total(scaled(weight, Likelihood(self.event(), given)) for weight in weights)

    def formula(self, depth=2):
        if depth and self.random.random() < 0.25:
            return self.connect(self.formula, depth)
        if self.random.random() < 0.08:
            return self.event(1)
        value = number(Fraction(self.random.choice([0, 0, 2, 3, 4, 6, 6, 8, 9, 12]), 12))
        return Comparison(self.term(), self.random.choice(["=", "=", "<=", ">=", "<", ">", "!="]), value)

    def premises(self):
        return [self.formula() for _ in range(self.random.randint(0, 5))]
