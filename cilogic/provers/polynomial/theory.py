"""The polynomial theory. Each case gets a model or a conflict, with cheap methods on all before dear ones on any.

The Boolean search sees only comparisons, so it is also given what each independence and each quotient means.
With `I(A, B)` comes `P(A & B) = P(A)*P(B)`, and with `x/y >= 0` that it holds exactly when `x*y >= 0 or y = 0`.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from cilogic.elaborate.premises import Facts, Justification
from cilogic.kernel import Context, Proof
from cilogic.kernel.core.abbreviations import same
from cilogic.kernel.extensions.definition import equations
from cilogic.logic import algebra
from cilogic.logic.formulas import (
    NEGATED,
    ONE,
    WEAK,
    ZERO,
    And,
    Comparison,
    Formula,
    Iff,
    Independence,
    Not,
    Product,
    Term,
    conjunction,
    conjuncts,
    disjunction,
    negation,
    number,
)
from cilogic.logic.measure import Measure
from cilogic.logic.traversal import is_event, leaves
from cilogic.logic.variables import Assignment, Variable
from cilogic.provers.polynomial.cases import Case, reading
from cilogic.provers.polynomial.conflicts import RealConflict, by_identity, by_solver
from cilogic.provers.polynomial.forms import Form, monic
from cilogic.provers.polynomial.identities import find_identity
from cilogic.provers.polynomial.space import Coordinates
from cilogic.provers.problem import Cause, GaveUp
from cilogic.provers.refute import ClauseWriter, Conflict, Refutation, Refuter
from cilogic.solvers.boolean import Literals, comparisons_in
from cilogic.solvers.deadline import Deadline
from cilogic.solvers.diagrams import Events
from cilogic.solvers.rationals import fraction


class Effort(NamedTuple):
    """What is spent on one case."""

    columns: range  # of the linear programs that look for an identity
    reach: int  # how far its degree may be above the case's
    attempts: int  # of the numerical search
    seconds: float  # for Z3


_EFFORTS = (
    Effort(range(8_000), 2, 6, 0.3),
    Effort(range(40_000), 3, 30, 2),
    Effort(range(8_000, 200_000), 4, 100, float("inf")),
)
_FEW_COLUMNS = 600


class PolynomialTheory:
    """For one goal and some of the context's premises."""

    def __init__(self, context: Context, premises: Sequence[Formula], goal: Formula, deadline: Deadline) -> None:
        self._context, self._goal, self._deadline = context, goal, deadline
        self._effort = _EFFORTS[0]
        self._refuter = Refuter(deadline)
        self._facts = _facts_of(premises, goal)
        self._comparisons = [leaf for leaf in leaves(*self._facts, goal) if isinstance(leaf, Comparison)]
        self._equations = {(each.left, each.right) for each in self._comparisons if each.relation in ("=", "!=")}
        self._first_of_kind: dict[Hashable, tuple[Comparison, Form]] = {}

    def decide(self) -> Proof | Measure | GaveUp:
        formulas = [Not(self._goal), *self._facts]
        for effort in _EFFORTS:
            self._effort = effort
            postponed: list[Formula] = []
            while isinstance(found := self._refuter.find(self, [*formulas, *postponed]), Case):
                postponed.append(Not(conjunction(found.comparisons)))
            if isinstance(found, Measure):
                return found
            # What was learnt later may have settled the cases that were put off.
            if isinstance(refutation := self._refuter.branch(formulas) if postponed else found, Refutation):
                return self._prove(refutation)
        return GaveUp(Cause.INCOMPLETE, "no model and no identity was found, and Z3 did not decide the arithmetic")

    def cases(self) -> Iterator[tuple[Case, Assignment]]:
        """The ways in which the goal might fail, each with the values at its actual world."""
        formulas = [Not(self._goal), *self._facts]
        while not isinstance(literals := self._refuter.branch(formulas), Refutation):
            comparisons = self._ordered(literals)
            yield Case(comparisons, self._deadline), self._actual(literals)
            formulas.append(Not(conjunction(comparisons)))

    def settle(self, literals: Literals) -> Measure | Conflict | Case:
        """The case itself comes back if the present effort does not settle it."""
        comparisons = self._with_disequations(self._ordered(literals))
        if isinstance(comparisons, Conflict):
            return comparisons
        case, effort, deadline = Case(comparisons, self._deadline), self._effort, self._deadline
        if identity := find_identity(case, range(_FEW_COLUMNS), effort.reach, deadline.share(0.3)):
            return by_identity(case.comparisons, identity, deadline)

        from cilogic.provers.polynomial.numerical import Numerical
        from cilogic.provers.polynomial.reals import Reals

        actual = self._actual(literals)
        if case.suits_solver and (model := Numerical(case).model(actual, effort.attempts, deadline.share(0.25))):
            return model
        columns = range(max(_FEW_COLUMNS, effort.columns.start), effort.columns.stop)
        if identity := find_identity(case, columns, effort.reach, deadline.share(0.5)):
            return by_identity(case.comparisons, identity, deadline)
        if not case.suits_solver:
            return case
        found = Reals(case).solve(actual, deadline.share(0.8, effort.seconds))
        if isinstance(found, Measure):
            return found
        if found:  # there may be a model
            return case
        return by_solver(case, self._context, deadline.share(0.5)) or case

    def _actual(self, literals: Literals) -> Assignment:
        events = Events(self._deadline)
        values = next(events.cubes(events.of(conjunction(filter(is_event, literals)))))
        letters = enumerate(events.letters)
        return {letter: values.get(at, 0) for at, letter in letters if isinstance(letter, Variable)}

    def _ordered(self, literals: Literals) -> list[Comparison]:
        """What denies the goal goes last, so that a clause about it ends in the goal."""
        return sorted(comparisons_in(literals), key=lambda each: (each.left, each.right) in self._goal_sides)

    @cached_property
    def _goal_sides(self) -> set[tuple[Term, Term]]:
        parts = [equations(leaf) if isinstance(leaf, Independence) else [leaf] for leaf in leaves(self._goal)]
        return {(each.left, each.right) for part in parts for each in part if isinstance(each, Comparison)}

    @cached_property
    def _coordinates(self) -> Coordinates:
        return Coordinates(Case([*self._comparisons, *map(negation, self._comparisons)], self._deadline).space, ())

    def _with_disequations(self, comparisons: list[Comparison]) -> list[Comparison] | Conflict:
        """Put back each `!=` that the search split into `<` and `>`, unless there is something to learn first.

        The equations of an independence repeat each other, and one refutation should serve for all. So each `!=` is
        linked to the first that is a multiple of it, by the conflict of that one's `=` with its own `!=`.
        """
        result = []
        for each in comparisons:
            result.append(each)
            if each.relation in ("<", ">") and (each.left, each.right) in self._equations:
                unequal = first = Comparison(each.left, "!=", each.right)
                form = self._coordinates.form(reading(unequal)[0])
                if form and not algebra.difference(unequal).divisors:
                    first, first_form = self._first_of_kind.setdefault(monic(form), (unequal, form))
                    link = (negation(first), unequal)
                    if not same(first, unequal) and link not in self._refuter.conflicts:
                        factor = fraction(form[max(form)] / first_form[max(form)])
                        return by_identity(link, {link[0]: number(-factor), unequal: ONE}, self._deadline)
                result.append(first)
        return list(dict.fromkeys(result))

    def _prove(self, refutation: Refutation) -> Proof:
        # A proof that is found is worth a moment more to write down.
        context, deadline = self._context, Deadline(self._deadline.remaining + 1)
        if any(isinstance(each, RealConflict) and each.multipliers is None for each in refutation.conflicts):
            context = replace(context, solver_seconds=min(context.solver_seconds, deadline.remaining))
        return ClauseWriter(context, self._goal, deadline).prove(refutation, self._facts)


def _facts_of(premises: Sequence[Formula], goal: Formula) -> Facts:
    """The premises and their conjuncts, and what the independences and quotients in them and in the goal mean."""
    facts: dict[Formula, Justification] = {}

    def add(fact: Formula, rule: str, *cited: Formula) -> None:
        facts.setdefault(fact, lambda tactics: tactics.once(fact, rule, *[facts[each](tactics) for each in cited]))

    for premise in premises:
        add(premise, "Premise")
        for part in conjuncts(premise):
            add(part, "Prop", premise)
            if isinstance(part, Independence):
                for equation in equations(part):
                    add(equation, "CIdef", part)
    for leaf in leaves(*premises, goal):
        if isinstance(leaf, Independence) and leaf not in facts:
            add(Iff(leaf, conjunction(equations(leaf))), "CIdef")
        elif isinstance(leaf, Comparison) and algebra.difference(leaf).divisors:
            for definition in _without_divisors(leaf):
                add(definition, "Poly")
    return facts


def _without_divisors(comparison: Comparison) -> Iterator[Formula]:
    """What a comparison of quotients means, in comparisons of polynomials."""
    left, right, part = comparison.left, comparison.right, algebra.difference(comparison)
    weak = comparison.relation if comparison.relation in WEAK else NEGATED[comparison.relation]
    value = algebra.term_of(part.numerator)
    if weak == "=":  # the search splits `!=`, and Prop does not know that it may
        parts = And(Comparison(left, "<=", right), Comparison(left, ">=", right))
        yield Iff(Comparison(left, "=", right), parts)
    else:
        value = Product((value, algebra.term_of(part.denominator)))
    undefined = [Comparison(algebra.term_of(divisor), "=", ZERO) for divisor in part.divisors]
    yield Iff(Comparison(left, weak, right), disjunction(dict.fromkeys([Comparison(value, weak, ZERO), *undefined])))
