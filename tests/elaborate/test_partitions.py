"""Splitting an event and adding the lines up, with no solver."""

from itertools import product
from random import Random

import pytest

from cilogic.elaborate.partitions import partition
from cilogic.elaborate.tactics import Tactics
from cilogic.kernel import Context, Rejection
from cilogic.logic.formulas import And, Comparison, Likelihood, Not, atom, total
from cilogic.logic.variables import Variable
from cilogic.syntax.parser import parse_formula
from cilogic.systems import system
from tests.linear.worlds import is_true
from tests.networks.examples import random_event

VARIABLES = [Variable("A"), Variable("B", ["no", "yes"]), Variable("Car", "123"), Variable("D", ["only"])]


def proved(whole, parts, agent=""):
    tactics = Tactics(Context(system("modal" if agent else "meas")))
    goal = Comparison(Likelihood(whole, None, agent), "=", total(Likelihood(part, None, agent) for part in parts))
    proof = tactics.conclude(goal, tactics.add_up(goal, partition(tactics, whole, parts, agent)))
    assert not proof.used_solver
    return proof


def test_an_event_is_the_sum_of_its_worlds_in_any_order():
    worlds = [dict(zip(VARIABLES, values, strict=True)) for values in product(range(2), range(2), range(3), [0])]
    sizes = set()
    for seed in range(60):
        random = Random(seed)
        event = random_event(random, VARIABLES, 3)
        parts = [atom(dict(random.sample([*world.items()], 4))) for world in worlds if is_true(event, world)]
        random.shuffle(parts)
        sizes.add(len(parts))
        proved(event, parts, "1" if seed % 2 else "")
    assert {0, 12} < sizes


def test_the_parts_may_be_any_events():
    for seed in range(30):
        whole, first, second = (random_event(Random(3 * seed + part), VARIABLES) for part in range(3))
        proved(whole, [And(first, whole), And(whole, second, Not(first)), And(Not(second), Not(first), whole)])


@pytest.mark.parametrize(
    ("whole", "parts", "rules"),
    [
        ("E", "E & A; E & ~A", "QU3 Ineq"),
        ("A & B", "B & A", "Prop QUGen Ineq"),
        ("A or B", "A; ~A & B", "QU3 Prop QUGen Prop QUGen Ineq"),
    ],
)
def test_no_line_is_idle(whole, parts, rules):
    proof = proved(parse_formula(whole), list(map(parse_formula, parts.split(";"))))
    assert [step.rule for step in proof.steps] == rules.split()


@pytest.mark.parametrize(("whole", "parts"), [("A or B", "A; B"), ("A or B", "A & B; A & ~B"), ("A", "")])
def test_parts_that_overlap_or_fall_short_are_rejected(whole, parts):
    with pytest.raises(Rejection) as refusal:
        proved(parse_formula(whole), [parse_formula(part) for part in parts.split(";") if part])
    assert refusal.value.code == "prop-not-tautology"
