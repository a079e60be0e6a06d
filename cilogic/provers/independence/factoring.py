"""Equations that hold because likelihoods factor, such as `P(A or B) = 1 - (1 - P(A))*(1 - P(B))` given `I(A, B)`.

Each likelihood gets an equation in simpler ones: an event is a sum of atoms, an atom is a product of independent
parts, and one value of each variable is what the others leave. Dividing the goal by these equations, most complex
first, leaves no remainder exactly when they imply it. The quotients are the multipliers of one Poly step.
"""

from __future__ import annotations

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from flint import fmpq_mpoly, fmpq_mpoly_ctx

from cilogic.elaborate.partitions import partition
from cilogic.elaborate.premises import Justification, stated_facts
from cilogic.elaborate.tactics import Tactics
from cilogic.kernel import Proof
from cilogic.logic import algebra, formulas
from cilogic.logic.algebra import Polynomial, Unknown
from cilogic.logic.formulas import ONE, TRUE, Comparison, Formula, Independence, Likelihood, Not, Term, atom, conjuncts
from cilogic.logic.readings import assignment_of, values_of
from cilogic.logic.traversal import likelihoods_in, variables_of, walk
from cilogic.logic.variables import Variable, set_of
from cilogic.provers.independence.reasoner import Reasoner
from cilogic.provers.problem import NOT_MINE, GaveUp, Problem
from cilogic.solvers.events import cubes
from cilogic.solvers.rationals import fraction, rational

_MAX_ATOMS = 300  # of one event

Values = dict[Variable, int]


class _Equation(NamedTuple):
    statement: Comparison  # the likelihood that it is for is the first factor on its left
    justify: Justification


def decide(problem: Problem, goal: Formula) -> Proof | GaveUp:
    if not isinstance(goal, Comparison) or goal.relation != "=" or algebra.difference(goal).divisors:
        return NOT_MINE
    for condition in _conditions(goal):
        if proof := _Factoring(problem, goal, condition).proof():
            return proof
    return NOT_MINE


def _conditions(goal: Comparison) -> Iterator[Values]:
    """What the factors may be independent given: the values in every condition of the goal, or nothing."""
    given = [set(values_of(node.given) or ()) for node in likelihoods_in(goal)]
    if given and (common := set.intersection(*given)):
        yield dict(sorted(common, key=lambda pair: (pair[0].name, pair[1])))
    yield {}


def _unknowns(polynomial: Polynomial) -> list[Unknown]:
    found = (symbol for monomial in polynomial for symbol, _ in monomial)
    return list(dict.fromkeys(found))


class _Factoring:
    def __init__(self, problem: Problem, goal: Comparison, condition: Values) -> None:
        self._problem, self._goal, self._condition = problem, goal, condition
        self._facts = stated_facts(problem.context.premises)
        self._reasoner = Reasoner(self._facts, problem.context.system, (goal,), problem.deadline)
        self._order = {variable: place for place, variable in enumerate(variables_of(goal, *self._facts))}
        self._stated: dict[frozenset[tuple[Variable, int]], Comparison] = {}  # premises that give an atom's likelihood
        for fact in self._facts:
            if isinstance(fact, Comparison) and fact.relation == "=" and not algebra.difference(fact).divisors:
                if not (term := next((side for side in (fact.left, fact.right) if isinstance(side, Likelihood)), None)):
                    continue
                event, given = values_of(term.event), values_of(term.given)
                if event and given is not None and set(given) == set(condition.items()):
                    self._stated.setdefault(frozenset(event + given), fact)
        self._named = {frozenset(values_of(node.event) or ()) for node in likelihoods_in(goal)}

    def proof(self) -> Proof | None:
        wanted = algebra.difference(self._goal).numerator
        equations: dict[Unknown, _Equation] = {}
        simpler: dict[Unknown, list[Unknown]] = {}
        pending = _in_order(self._goal)
        while pending:
            self._problem.deadline.check()
            if (symbol := pending.pop()) not in simpler:
                simpler[symbol] = []
                if isinstance(symbol, Likelihood) and (equation := self._equation(symbol)):
                    equations[symbol] = equation
                    simpler[symbol] = [each for each in _in_order(equation.statement) if each != symbol]
                    pending += simpler[symbol]
        try:
            ring = _Ring(list(TopologicalSorter(simpler).static_order())[::-1])
        except CycleError:  # premises give likelihoods in terms of each other
            return None
        rest, used = ring.element(wanted), list[tuple[_Equation, Term]]()
        for symbol in ring.unknowns:
            if symbol in equations:
                self._problem.deadline.check()
                divisor = ring.element(algebra.difference(equations[symbol].statement).numerator)
                quotient, rest = divmod(rest, divisor)
                if quotient:
                    used.append((equations[symbol], ring.factored(quotient)))
        if rest:
            return None
        tactics, used = Tactics(self._problem.context), used[::-1]
        lines = [equation.justify(tactics) for equation, _ in used]
        multipliers = (*[multiplier for _, multiplier in used], formulas.number(-1))
        tactics.add(self._goal, "Poly", *lines, multipliers=multipliers)
        return tactics.finish(self._goal)

    def _likelihood(self, values: Values) -> Likelihood:
        """One spelling for each atom."""
        own = sorted(values.keys() - self._condition.keys(), key=self._order.__getitem__)
        return Likelihood(atom({each: values[each] for each in [*own, *self._condition] if each in values}))

    def _equation(self, symbol: Likelihood) -> _Equation | None:
        """None if nothing simpler is known for it."""
        values = assignment_of(symbol.event)
        if values is None or symbol != self._likelihood(values):
            return self._as_sum(symbol)
        if not values:
            return _Equation(Comparison(symbol, "=", ONE), Tactics.certain)
        own = {variable: value for variable, value in values.items() if variable not in self._condition}
        if not own or not self._condition.items() <= values.items():
            return None
        if (fact := self._stated.get(frozenset(values.items()))) and symbol in _in_order(fact):
            return _Equation(fact, self._facts[fact])
        return self._as_product(own) if len(own) > 1 else self._as_rest(*own.popitem())

    def _as_sum(self, symbol: Likelihood) -> _Equation | None:
        """The event's atoms or, if they are fewer, those of its complement within the condition."""
        event, whole = symbol.event, self._likelihood(self._condition)
        rank = self._order.__getitem__
        inside = [self._likelihood(values) for values in cubes(event, rank)]
        if len(inside) > 2 and set(conjuncts(whole.event)) <= {TRUE, *conjuncts(event)}:
            complement = formulas.conjunction([Not(event), *(conjuncts(whole.event) if self._condition else ())])
            outside = [self._likelihood(values) for values in cubes(complement, rank)]
            if len(outside) < min(len(inside), _MAX_ATOMS):
                return self._as_difference(symbol, outside)
        if len(inside) > _MAX_ATOMS:
            return None
        statement = Comparison(symbol, "=", formulas.total(inside))
        parts = [each.event for each in inside]
        return _Equation(statement, lambda tactics: tactics.add_up(statement, partition(tactics, event, parts)))

    def _as_difference(self, symbol: Likelihood, others: list[Likelihood]) -> _Equation:
        whole = self._likelihood(self._condition)
        right = formulas.total([whole if self._condition else ONE, *map(formulas.negative, others)])
        statement = Comparison(symbol, "=", right)

        def justify(tactics: Tactics) -> int:
            lines = partition(tactics, whole.event, [each.event for each in (*others, symbol)])
            certain = [] if self._condition else [(1, tactics.certain())]
            return tactics.add_up(statement, [*[(-weight, line) for weight, line in lines], *certain])

        return _Equation(statement, justify)

    def _as_rest(self, variable: Variable, value: int) -> _Equation | None:
        """The value that is left over is one that no premise gives and, if possible, the goal does not name."""

        def use(other: int) -> tuple[bool, bool]:
            stated = frozenset((self._condition | {variable: other}).items()) in self._stated
            return stated, frozenset([(variable, other)]) in self._named

        values = range(len(variable.values))
        if value != min(reversed(values), key=use):
            return None
        terms = [self._likelihood(self._condition | {variable: other}) for other in values]
        return self._as_difference(terms.pop(value), terms)

    def _as_product(self, own: Values) -> _Equation | None:
        if not (split := next(self._splits(own), None)):
            return None
        fact, justify = split
        parts = [self._condition | {each: own[each] for each in side} for side in (fact.right, fact.left)]
        joint = [self._condition | own, self._condition] if self._condition else [own]
        left, right = (formulas.product(map(self._likelihood, side)) for side in (joint, parts))
        statement = Comparison(left, "=", right)
        return _Equation(statement, lambda tactics: tactics.once(statement, "CIdef", justify(tactics)))

    def _splits(self, own: Values) -> Iterator[tuple[Independence, Justification]]:
        """Derivable independences between two parts of the variables. Those that one premise gives come first."""
        whole, given = set_of(own), set_of(self._condition)
        sides = [set_of([variable]) for variable in reversed(own)]
        sides += [side & whole for premise in self._reasoner.premises for side in (premise.left, premise.right)]
        facts = [Independence(side, whole - side, given) for side in dict.fromkeys(sides) if side and side != whole]
        for search in (self._reasoner.direct, self._reasoner.derivation):
            for fact in facts:
                if justify := search(fact):
                    yield fact, justify


def _in_order(comparison: Comparison) -> list[Unknown]:
    """The unknowns of what it abbreviates, as they are written."""
    terms = [node for node in walk(comparison) if isinstance(node, Likelihood | formulas.Parameter)]
    parts = map(algebra.ratio, terms)
    return list(dict.fromkeys(each for part in parts for each in (*_unknowns(part.numerator), *part.conditions)))


class _Ring:
    """FLINT's polynomials in these unknowns. Division removes the earlier ones first."""

    def __init__(self, unknowns: list[Unknown]) -> None:
        self.unknowns = unknowns
        self._ring = fmpq_mpoly_ctx.get(("x", max(1, len(unknowns))), "lex")
        self._places = {symbol: place for place, symbol in enumerate(unknowns)}

    def element(self, polynomial: Polynomial) -> fmpq_mpoly:
        terms = {}
        for monomial, coefficient in polynomial.items():
            powers = [0] * self._ring.nvars()
            for symbol, power in monomial:
                powers[self._places[symbol]] = power
            terms[tuple(powers)] = rational(coefficient)
        return self._ring.from_dict(terms)

    def factored(self, element: fmpq_mpoly) -> Term:
        content, factors = element.factor()
        terms = [self._term(factor) for factor, power in factors for _ in range(power)]
        return formulas.scaled(fraction(content), *terms)

    def _term(self, element: fmpq_mpoly) -> Term:
        return formulas.total(
            formulas.scaled(
                fraction(coefficient),
                *[symbol for symbol, power in zip(self.unknowns, powers, strict=True) for _ in range(power)],
            )
            for powers, coefficient in element.terms()
        )
