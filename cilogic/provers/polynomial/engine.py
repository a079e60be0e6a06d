"""The search over cases. Each is given a model or refuted, with cheap methods on all before dear ones on any."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple, TypeAlias

from cilogic.elaborate.tactics import Tactics, needed_steps, trimmed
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
    conjunction,
    conjuncts,
    disjunction,
    number,
)
from cilogic.logic.measure import Measure
from cilogic.logic.traversal import is_event, leaves
from cilogic.logic.variables import Assignment, Variable
from cilogic.provers.linear.certificates import negation
from cilogic.provers.linear.search import Core, Literals, Search, split_off
from cilogic.provers.polynomial.cases import Case, reading
from cilogic.provers.polynomial.forms import Form, monic
from cilogic.provers.polynomial.identities import Identity, find_identity
from cilogic.provers.polynomial.refutations import Refutation, Writer, by_identity, by_solver
from cilogic.provers.polynomial.space import Coordinates
from cilogic.provers.problem import Cause, GaveUp
from cilogic.solvers.deadline import Deadline
from cilogic.solvers.diagrams import Events
from cilogic.solvers.rationals import fraction

Derive: TypeAlias = Callable[[Tactics], int]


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


class Engine:
    def __init__(self, context: Context, premises: Sequence[Formula], goal: Formula, deadline: Deadline) -> None:
        self._context, self._goal, self._deadline = context, goal, deadline
        self._search = Search(deadline)
        self._refutations: dict[Literals, Refutation] = {}
        self._first_of_kind: dict[Hashable, tuple[Comparison, Form]] = {}
        self._facts: dict[Formula, Derive] = {}
        stated = set(context.premises)
        for premise in premises:
            self._assume(premise, partial(_step, premise, "Premise" if premise in stated else "Ax", ()))
        for leaf in leaves(*premises, goal):
            if isinstance(leaf, Independence) and leaf not in self._facts:
                self._define(Iff(leaf, conjunction(equations(leaf))), "CIdef")
            elif isinstance(leaf, Comparison) and algebra.difference(leaf).divisors:
                for definition in _without_divisors(leaf):
                    self._define(definition, "Poly")
        self._comparisons = [leaf for leaf in leaves(*self._facts, goal) if isinstance(leaf, Comparison)]
        self._equations = {(each.left, each.right) for each in self._comparisons if each.relation in ("=", "!=")}

    def _assume(self, fact: Formula, derive: Derive) -> None:
        self._facts.setdefault(fact, derive)
        for part in conjuncts(fact):
            if part is not fact:
                self._assume(part, partial(_step, part, "Prop", (derive,)))
            elif isinstance(part, Independence):
                for equation in equations(part):
                    self._facts.setdefault(equation, partial(_step, equation, "CIdef", (derive,)))

    def _define(self, definition: Formula, rule: str) -> None:
        self._facts.setdefault(definition, partial(_step, definition, rule, ()))

    def run(self) -> Proof | Measure | GaveUp:
        for effort in _EFFORTS:
            postponed: list[Formula] = []
            while not isinstance(literals := self._branch(postponed), Core):
                comparisons = self._with_disequations([each for each in literals if isinstance(each, Comparison)])
                if comparisons is None:
                    continue
                outcome = self._settle(Case(comparisons, self._deadline), self.actual(literals), effort)
                if isinstance(outcome, Measure):
                    return outcome
                if outcome is None:
                    postponed.append(Not(conjunction(comparisons)))
                else:
                    self._learn(outcome)
            if not postponed or isinstance(literals := self._branch([]), Core):
                return self._prove(literals)
        return GaveUp(Cause.INCOMPLETE, "no model and no identity was found, and Z3 did not decide the arithmetic")

    def cases(self) -> Iterator[tuple[Case, Assignment]]:
        """The ways in which the goal might fail, each with the values at its actual world."""
        seen: list[Formula] = []
        while not isinstance(literals := self._branch(seen), Core):
            comparisons = [each for each in literals if isinstance(each, Comparison)]
            yield Case(comparisons, self._deadline), self.actual(literals)
            seen.append(Not(conjunction(comparisons)))

    def actual(self, literals: Literals) -> Assignment:
        events = Events(self._deadline)
        values = next(events.cubes(events.of(conjunction(filter(is_event, literals)))))
        letters = enumerate(events.letters)
        return {letter: values.get(at, 0) for at, letter in letters if isinstance(letter, Variable)}

    def _branch(self, others: list[Formula]) -> Literals | Core:
        found = self._search.branch([Not(self._goal), *self._facts, *others])
        if isinstance(found, Core):
            return found
        # What denies the goal goes last, so that a refutation of it ends in the goal.
        sides = {(leaf.left, leaf.right) for leaf in self._goal_comparisons}
        return tuple(sorted(found, key=lambda each: isinstance(each, Comparison) and (each.left, each.right) in sides))

    @cached_property
    def _goal_comparisons(self) -> list[Comparison]:
        parts = [equations(leaf) if isinstance(leaf, Independence) else [leaf] for leaf in leaves(self._goal)]
        return [each for part in parts for each in part if isinstance(each, Comparison)]

    @cached_property
    def _coordinates(self) -> Coordinates:
        return Coordinates(Case([*self._comparisons, *map(negation, self._comparisons)], self._deadline).space, ())

    def _with_disequations(self, comparisons: list[Comparison]) -> list[Comparison] | None:
        """Put back each `!=` that was split into `<` and `>`. None if instead something was learnt."""
        result = []
        for each in comparisons:
            result.append(each)
            if each.relation in ("<", ">") and (each.left, each.right) in self._equations:
                unequal = first = Comparison(each.left, "!=", each.right)
                # The equations of an independence repeat each other, and one refutation should serve for all.
                form = self._coordinates.form(reading(unequal)[0])
                if form and not algebra.difference(unequal).divisors:
                    first, model = self._first_of_kind.setdefault(monic(form), (unequal, form))
                    if not same(first, unequal) and (link := (negation(first), unequal)) not in self._refutations:
                        identity: Identity = {
                            link[0]: number(-fraction(form[max(form)] / model[max(form)])),
                            unequal: ONE,
                        }
                        self._learn(by_identity(link, identity, self._deadline))
                        return None
                result.append(first)
        return list(dict.fromkeys(result))

    def _learn(self, refutation: Refutation) -> None:
        self._refutations[refutation.comparisons] = refutation
        self._search.forbid(refutation.comparisons)

    def _settle(self, case: Case, actual: Assignment, effort: Effort) -> Measure | Refutation | None:
        deadline = self._deadline
        if identity := find_identity(case, range(_FEW_COLUMNS), effort.reach, deadline.share(0.3)):
            return by_identity(case.comparisons, identity, deadline)

        from cilogic.provers.polynomial.numerical import Numerical
        from cilogic.provers.polynomial.reals import Reals

        if case.suits_solver and (model := Numerical(case).model(actual, effort.attempts, deadline.share(0.25))):
            return model
        columns = range(max(_FEW_COLUMNS, effort.columns.start), effort.columns.stop)
        if identity := find_identity(case, columns, effort.reach, deadline.share(0.5)):
            return by_identity(case.comparisons, identity, deadline)
        if not case.suits_solver:
            return None
        found = Reals(case).solve(actual, Deadline(min(effort.seconds, deadline.remaining * 0.8)))
        if isinstance(found, Measure):
            return found
        return None if found else by_solver(case, self._context, deadline.share(0.5))

    def _prove(self, core: Core) -> Proof:
        # A proof that is found is worth a moment more to write down.
        deadline = Deadline(self._deadline.remaining + 1)
        refutations, context = [self._refutations[literals] for literals in core.forbidden], self._context
        if any(refutation.multipliers is None for refutation in refutations):
            context = replace(context, solver_seconds=min(context.solver_seconds, deadline.remaining))
        tactics, goal = Tactics(context), self._goal
        writer = Writer(tactics, deadline)
        sources = {each: fact for fact in self._facts for each in split_off(fact)[0]}
        sources |= {fact: fact for fact in self._facts}
        clauses: list[int] = []
        for refutation in refutations:
            deadline.check()
            known = {
                each: _step(each, "Prop", (self._facts[sources[each]],), tactics)
                for each in refutation.comparisons
                if each in sources
            }
            clauses.append(writer.state(refutation, known))
        stated = {tactics.formula(line): line for line in clauses}
        last = next((line for formula, line in stated.items() if same(formula, goal)), None)
        if last is None:
            # A clause has absorbed the facts that it cites, but Prop may need them for another reason.
            useful = [*stated, *[formula for formula in core.formulas if formula in self._facts]]
            if isinstance(needed := Search(deadline).branch([Not(goal), *useful]), Core):
                useful = [formula for formula in useful if formula in needed.formulas]
            lines = [stated[formula] if formula in stated else self._facts[formula](tactics) for formula in useful]
            last = tactics.add(goal, "Prop", *lines)
        proof = tactics.conclude(goal, last)
        return proof if len(needed_steps(proof.steps)) == len(proof.steps) else trimmed(proof)


def _step(statement: Formula, rule: str, cited: tuple[Derive, ...], tactics: Tactics) -> int:
    return tactics.once(statement, rule, *[derive(tactics) for derive in cited])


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
