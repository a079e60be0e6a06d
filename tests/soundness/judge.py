"""The semantics, transcribed. It shares the types of formulas with the kernel, and nothing else."""

from fractions import Fraction
from functools import cache
from itertools import groupby, product
from math import lcm, prod

from cilogic.logic import formulas as f
from cilogic.logic.variables import members
from tests.networks.examples import joint, with_random_tables
from tests.structures.reference import RELATIONS

AGENTS = ("", "1", "2")


class Model:
    """A probabilistic Kripke structure. `rows[s][agent][t]` is in proportion to the agent's P(t | s)."""

    def __init__(self, random, worlds, rows, network=None):
        self.random, self.worlds, self.rows, self.network = random, worlds, rows, network
        self.everywhere = frozenset(range(len(worlds)))
        self.views = {}  # the states at which all agents have the same beliefs
        for row, states in groupby(range(len(rows)), rows.__getitem__):
            self.views.setdefault(row, set()).update(states)
        self.views = [(dict(zip(AGENTS, row, strict=True)), states) for row, states in self.views.items()]
        self.parameter = cache(lambda name: Fraction(random.randint(-2, 4), 2))
        self.states = cache(self.states)

    def states(self, formula):
        """The states at which it is true."""
        match formula:
            case f.Constant(value):
                return self.everywhere if value else frozenset()
            case f.Is(variable, value):
                return frozenset(state for state in self.everywhere if self.worlds[state][variable] == value)
            case f.Not(operand):
                return self.everywhere - self.states(operand)
            case f.And(operands):
                return frozenset.intersection(*map(self.states, operands))
            case f.Or(operands):
                return frozenset.union(*map(self.states, operands))
            case f.Implies(antecedent, consequent):
                return (self.everywhere - self.states(antecedent)) | self.states(consequent)
            case f.Iff(left, right):
                return self.everywhere - (self.states(left) ^ self.states(right))
            case f.Announcement(announced, body):
                return (self.everywhere - self.states(announced)) | self._after(self.states(announced)).states(body)
            case f.CommonBelief():
                return self._commonly_believed(formula)
        holds = self._compares if isinstance(formula, f.Comparison) else self._is_independent
        return frozenset().union(*(states for view, states in self.views if holds(view, formula)))

    def _after(self, kept):
        def conditioned(weights):
            return tuple(weight * (at in kept) for at, weight in enumerate(weights))

        later = Model(self.random, self.worlds, [tuple(map(conditioned, row)) for row in self.rows])
        later.parameter = self.parameter
        return later

    def _commonly_believed(self, formula):
        def believing(event):
            def believes(row):
                return sum(row[at] for at in event) >= formula.threshold * sum(row)

            agents = formula.agents or AGENTS
            return frozenset().union(*(at for view, at in self.views if all(believes(view[each]) for each in agents)))

        evident = believing(self.states(formula.body))
        for _ in self.everywhere:
            evident &= believing(evident)
        return evident

    def _compares(self, view, formula):
        sides = self.value(formula.left, view), self.value(formula.right, view)
        return formula.relation in ("=", "<=", ">=") if None in sides else RELATIONS[formula.relation](*sides)

    def _is_independent(self, view, formula):
        def mass(states):
            return sum(view[""][state] for state in states)

        cases = product(*(self._atoms(part, {}).values() for part in (formula.left, formula.right, formula.given)))
        return all(mass(x & y & z) * mass(z) == mass(x & z) * mass(y & z) for x, y, z in cases)

    def _atoms(self, variables, fixed):
        """The states of each assignment that agrees with `fixed`."""
        choices = [
            [(each, value) for value in range(len(each.values)) if fixed.get(each, value) == value]
            for each in members(variables)
        ]
        return {
            pairs: self.everywhere.intersection(*(self.states(f.literal(*pair)) for pair in pairs))
            for pairs in product(*choices)
        }

    def value_at(self, term, state):
        return self.value(term, dict(zip(AGENTS, self.rows[state], strict=True)))

    def value(self, term, view=None):
        """None where a condition or a divisor is 0."""
        view = view or self.views[0][0]
        match term:
            case f.Number(value):
                return value
            case f.Parameter(name):
                return self.parameter(name)
            case f.Likelihood(event, given, agent):
                given = self.everywhere if given is None else self.states(given)
                both, total = (sum(view[agent][at] for at in states) for states in (given & self.states(event), given))
                return Fraction(both, total) if total else None
            case f.Negative(operand):
                parts, combine = [operand], lambda values: -values[0]
            case f.Sum(parts):
                combine = sum
            case f.Product(parts):
                combine = prod
            case f.Quotient(dividend, divisor):
                parts, combine = [dividend, divisor], lambda values: values[0] / values[1] if values[1] else None
            case f.Power(base, exponent):
                parts, combine = [base] * exponent, prod
        values = [self.value(part, view) for part in parts]
        return None if None in values else combine(values)

    def has_table(self, table):
        """Whether `P(x & g) = entry * P(g)` for each member of the table's family. A factor claims nothing."""
        scope, row = table.scope, self.views[0][0][""]
        events, conditions = (self._atoms(part, scope.fixed).items() for part in (scope.event, scope.given))
        for (x, event), (g, given) in () if scope.is_factor else product(events, conditions):
            low, high = table.bounds(dict(x + g)) if table.is_rounded else [table.entry(dict(x + g)).value] * 2
            whole = sum(row[at] for at in given)
            if not low * whole <= sum(row[at] for at in event & given) <= high * whole:
                return False
        return True


def random_graph(random, variables):
    order = random.sample(variables, len(variables))
    # Two roots and many edges below them make independences that a condition destroys.
    chances = random.choice(([0.4] * 3, [0, 0, 0.7]))
    return {
        each: [other for other in order[:at] if random.random() < chances[min(at, 2)]] for at, each in enumerate(order)
    }


def measure(random, graph, zeros=None):
    """The distribution of a random network on the graph, so that independences hold. Many entries are 0."""
    return of_network(with_random_tables(random, graph, random.choice((0.1, 0.4)) if zeros is None else zeros), random)


def of_network(network, random=None):
    return weighted(joint(network), random, network)


def weighted(pairs, random=None, network=None):
    """All agents give each world its weight. `random` draws the values of parameters."""
    worlds, weights = zip(*pairs, strict=True)
    scale = lcm(*(weight.denominator for weight in weights))
    row = tuple(int(weight * scale) for weight in weights)
    return Model(random, worlds, [(row,) * len(AGENTS)] * len(worlds), network)


def structure(random, variables, knowledge):
    """A few states, some of weight 0. With `knowledge`, each agent's beliefs come from a partition."""
    states = range(random.randint(2, 5))

    def row(support):
        weights = [random.choice((0, 1, 1, 2)) * (state in support) for state in states]
        return tuple(weights) if any(weights) else row(support)

    def beliefs():
        labels = [random.randrange(2) if knowledge else state for state in states]
        rows = {label: row([at for at in states if labels[at] == label or not knowledge]) for label in labels}
        return [rows[label] for label in labels]

    worlds = [{each: random.randrange(len(each.values)) for each in variables} for _ in states]
    return Model(random, worlds, list(zip(*[beliefs() for _ in AGENTS], strict=True)))
