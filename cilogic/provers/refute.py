"""The one search for a model or a proof, over which the linear, polynomial and modal provers are theories.

A Boolean search picks literals that make the formulas true. The theory gives them a model, or names a conflict among
them, and the search picks again without it. When no choice is left, each conflict writes its clause, and then

    facts & clauses -> goal     is a tautology, so one Prop step ends the proof.

To prove `P(A) > 0` from `P(A) = 1/2 or P(A) = 1`, the search picks `P(A) <= 0` with each side in turn. The clauses
are `P(A) != 1/2 or P(A) > 0` and `P(A) != 1 or P(A) > 0`.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from typing import Generic, NamedTuple, Protocol, TypeVar

from cilogic.elaborate.premises import Facts, Justification, cite
from cilogic.elaborate.tactics import Tactics, trimmed
from cilogic.kernel import Context, Proof
from cilogic.kernel.core.abbreviations import same
from cilogic.logic.formulas import Comparison, Formula, Not
from cilogic.provers.models import Model
from cilogic.provers.problem import Problem
from cilogic.solvers.boolean import BooleanSearch, Core, Encoding, Literals, forced_literals
from cilogic.solvers.deadline import Deadline

Settled = TypeVar("Settled", covariant=True)


class Conflict(ABC):
    """Comparisons that hold together in no model."""

    comparisons: tuple[Comparison, ...]

    @abstractmethod
    def write(self, writer: ClauseWriter, known: Mapping[Comparison, int]) -> int:
        """The line which says that one of them fails, other than those on the `known` lines."""


class NewLemmas(NamedTuple):
    """Theorems that the search must take into account before the theory can answer."""

    facts: Facts


class Theory(Protocol[Settled]):
    def settle(self, literals: Literals) -> Settled | Conflict | NewLemmas: ...


class Refutation(NamedTuple):
    """Some of the formulas that were asked for, which cannot all hold given these lemmas and conflicts."""

    formulas: list[Formula]
    lemmas: Facts
    conflicts: list[Conflict]
    encoding: Encoding  # for the search that the proof's last step needs


class Refuter:
    """It keeps its conflicts from one question to the next."""

    def __init__(self, deadline: Deadline, encoding: Encoding | None = None) -> None:
        self.search = BooleanSearch(deadline, encoding)
        self.conflicts: dict[Literals, Conflict] = {}

    def learn(self, conflict: Conflict) -> None:
        self.conflicts[conflict.comparisons] = conflict

    def branch(self, formulas: Sequence[Formula], lemmas: Facts | None = None) -> Literals | Refutation:
        """Literals that imply the formulas and contain no known conflict. No theory is asked."""
        lemmas = lemmas or {}
        found = self.search.branch([*formulas, *lemmas], list(self.conflicts))
        if not isinstance(found, Core):
            return found
        return Refutation(
            [each for each in found.formulas if each not in lemmas],
            {each: lemmas[each] for each in found.formulas if each in lemmas},
            [self.conflicts[literals] for literals in found.forbidden],
            self.search.encoding,
        )

    def find(self, theory: Theory[Settled], formulas: Sequence[Formula]) -> Settled | Refutation:
        """What the theory makes of the first choice of literals that has no conflict, or why there is none."""
        lemmas: dict[Formula, Justification] = {}
        while not isinstance(literals := self.branch(formulas, lemmas), Refutation):
            outcome = theory.settle(literals)
            if isinstance(outcome, Conflict):
                self.learn(outcome)
            elif isinstance(outcome, NewLemmas):
                lemmas.update(outcome.facts)
            else:
                return outcome
        return literals


class ClauseWriter(Tactics):
    """Writes the proof of a goal from a refutation of its negation. A fact is derived only if a step cites it."""

    def __init__(self, context: Context, goal: Formula, deadline: Deadline) -> None:
        super().__init__(context)
        self.goal, self.deadline = goal, deadline
        self._written: dict[Hashable, int] = {}

    def prove(self, refutation: Refutation, given: Facts) -> Proof:
        facts = {each: given[each] for each in refutation.formulas if each in given}
        sources = {literal: fact for fact in facts for literal in forced_literals(fact)[0]}
        sources |= {fact: fact for fact in facts}
        facts |= refutation.lemmas

        def line_of(fact: Formula) -> int:
            return self.remembered(("fact", fact), lambda: facts[fact](self))

        def extracted(literal: Formula) -> int:
            line = line_of(sources[literal])
            return line if self.formula(line) == literal else self.once(literal, "Prop", line)

        clauses: dict[Formula, int] = {}
        for conflict in refutation.conflicts:
            self.deadline.check()
            line = conflict.write(self, {each: extracted(each) for each in conflict.comparisons if each in sources})
            if same(self.formula(line), self.goal):
                return trimmed(self.conclude(self.goal, line))
            clauses[self.formula(line)] = line
        needed = {*clauses, *facts}
        # A clause has absorbed the facts that it cites, but Prop may need them for another reason.
        if clauses and facts:
            core = BooleanSearch(self.deadline, refutation.encoding).branch([Not(self.goal), *clauses, *facts])
            needed = set(core.formulas) if isinstance(core, Core) else needed
        cited = [line_of(fact) for fact in facts if fact in needed and fact not in clauses]
        cited += [line for clause, line in clauses.items() if clause in needed]
        stating = [line for line in cited if self.formula(line) == self.goal]
        return trimmed(self.conclude(self.goal, stating[0] if stating else self.add(self.goal, "Prop", *cited)))

    def remembered(self, key: Hashable, derive: Callable[[], int]) -> int:
        """The line that `derive` gave the first time that this key was asked for."""
        if key not in self._written:
            self._written[key] = derive()
        return self._written[key]


class CaseSearch(ABC, Generic[Settled]):
    """A theory at work on some of a problem's premises, and on lemmas that are derived only if they are used."""

    def __init__(self, problem: Problem, premises: Sequence[Formula], lemmas: Facts | None = None) -> None:
        self.problem, self.premises = problem, premises
        self.facts: dict[Formula, Justification] = {each: partial(cite, part=each, premise=each) for each in premises}
        for lemma, justify in (lemmas or {}).items():
            self.facts.setdefault(lemma, justify)

    @abstractmethod
    def find(self, *extra: Formula) -> Settled | Refutation:
        """A solution of the facts and the extra formulas, or why there is none."""

    @abstractmethod
    def model(self, *extra: Formula) -> Model | None:
        """A model of the same that is fit to be shown, if one is found."""

    def prove(self, goal: Formula, refutation: Refutation) -> Proof:
        """The proof that `find(Not(goal))` stands for."""
        return ClauseWriter(self.problem.context, goal, self.problem.deadline).prove(refutation, self.facts)
