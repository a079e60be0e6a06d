"""The semigraphoid prover against brute force, and against d-separation."""

from itertools import combinations, product
from random import Random

import pytest

from cilogic.elaborate.premises import stated_facts
from cilogic.elaborate.tactics import Tactics
from cilogic.kernel import Context, Proof
from cilogic.logic.formulas import independence
from cilogic.logic.variables import Variable
from cilogic.provers.independence import graphs, rules, witnesses
from cilogic.provers.independence.reasoner import Reasoner
from cilogic.provers.problem import GaveUp, Problem
from cilogic.solvers.deadline import Deadline
from cilogic.structures.crosscheck import holds
from cilogic.systems import system

LETTERS = [Variable(name) for name in "ABCDEFGHJKLMNOQRSTUVWXYZ"]


def subsets(items):
    return [frozenset(part) for size in range(len(items) + 1) for part in combinations(items, size)]


def closure(premises, letters, weak):
    """Every statement that the rules give, overlapping sets included, with no cleverness."""
    known = set(premises) | (set() if weak else {(x, z, z) for x, z in product(subsets(letters), repeat=2)})
    pending = list(known)
    by_start = {}
    while pending:
        x, y, z = pending.pop()
        by_start.setdefault((x, z), []).append(y)
        new = [(y, x, z), *[(x, part, z) for part in subsets(y)]]
        if not weak:
            new += [(x, y, z | moved) for moved in subsets(y)]
            new += [(x, y | w, z) for w in by_start.get((x, y | z), [])]
            new += [(x, y | w, less) for less in subsets(z) for w in by_start.get((x, less), []) if w | less == z]
        fresh = set(new) - known
        known |= fresh
        pending += fresh
    return known


def statement(random, letters, overlapping):
    if overlapping:
        return tuple(frozenset(random.sample(letters, random.randint(least, 2))) for least in (1, 1, 0))
    first, second, *rest = random.sample(letters, len(letters))
    sides = [{first}, {second}, set(), set()]
    for letter in rest:
        random.choice(sides).add(letter)
    return tuple(map(frozenset, sides[:3]))


def problem(premises, name="graphoid"):
    return Problem(Context(system(name), tuple(premises)))


@pytest.mark.parametrize("name", ["bn", "graphoid"])
@pytest.mark.parametrize("overlapping", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_derives_exactly_what_the_rules_give(seed, overlapping, name):
    random, letters = Random(seed), LETTERS[:4]
    premises = [statement(random, letters, overlapping) for _ in range(3)]
    expected = closure(premises, letters, weak=name == "bn")
    derivable = sorted(expected, key=lambda triple: [sorted(letter.name for letter in side) for side in triple])
    goals = [statement(random, letters, overlapping) for _ in range(100)] + random.choices(derivable, k=100)
    asked = problem([independence(*premise) for premise in premises], name)
    for goal in goals:
        answer = rules.decide(asked, independence(*goal))
        assert isinstance(answer, Proof if goal in expected else GaveUp), (premises, goal)


def random_graph(random, size):
    letters = random.sample(LETTERS, size)
    return {node: random.sample(letters[:at], min(at, random.randint(0, 2))) for at, node in enumerate(letters)}


def markov(graph):
    order = list(graph)
    statements = [(node, set(order[:at]) - set(graph[node])) for at, node in enumerate(order)]
    return [independence([node], others, graph[node]) for node, others in statements if others]


def separated(graph, x, y, given):
    """In the moral graph of the ancestors."""
    ancestors = {x, y, *given}
    for node in reversed(graph):
        ancestors |= set(graph[node]) if node in ancestors else set()
    reached = {x}
    for _, node in product(ancestors, repeat=2):
        family = {node, *graph[node]} - set(given)
        reached |= family if family & reached else set()
    return y not in reached


@pytest.mark.parametrize("seed", range(12))
def test_markov_premises_settle_every_separation(seed):
    random = Random(seed)
    graph = random_graph(random, random.randint(6, 20))
    asked = problem(markov(graph))
    for _ in range(12):
        x, y, *given = random.sample(list(graph), random.randint(2, 6))
        goal = independence([x], [y], given)
        assert isinstance(rules.decide(asked, goal), Proof) == separated(graph, x, y, given)
        if separated(graph, x, y, given):  # also by the induction, which a short search often forestalls
            reasoner = Reasoner(stated_facts(markov(graph)), system("graphoid"), (goal,), Deadline())
            tactics = Tactics(asked.context)
            assert tactics.formula(graphs.derive_separation(tactics, reasoner.graph, goal, reasoner.derive)) == goal
        else:
            model = witnesses.decide(asked, goal)
            assert not holds(model, goal) and all(holds(model, premise) for premise in asked.context.premises)


@pytest.mark.parametrize("seed", range(4))
def test_small_models_refute_what_is_not_derivable_on_three_letters(seed):
    random = Random(seed)
    for _ in range(25):
        *premises, goal = [independence(*statement(random, LETTERS[:3], seed % 2)) for _ in range(3)]
        if not isinstance(rules.decide(problem(premises), goal), Proof):
            model = witnesses.decide(problem(premises), goal)
            assert len(model.worlds) <= 5 and not holds(model, goal) and all(holds(model, each) for each in premises)
