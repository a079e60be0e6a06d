"""What independence adds to the linear premises: derived statements, and instances of IND.

    IND: from I(X, Y | Z) and P(x | z) <= c, infer P(x | y & z) <= c, and likewise for `>=` and `=`

With `I(A, B)` and `P(A) <= 0.3`, the linear prover may also use `P(A | B) <= 0.3` and `P(A | ~B) <= 0.3`.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from itertools import combinations, islice

from cilogic.elaborate.premises import Justification, discharge, proof_of, stated_facts
from cilogic.elaborate.tactics import Tactics
from cilogic.logic.assignments import assignments, count_assignments
from cilogic.logic.formulas import (
    DEFAULT_AGENT,
    ONE,
    WEAK,
    Comparison,
    Formula,
    Implies,
    Independence,
    Likelihood,
    atom,
    conjunction,
    conjuncts,
    negation,
)
from cilogic.logic.readings import conditional, values_of
from cilogic.logic.traversal import Syntax, children, likelihoods_in, variables_of
from cilogic.logic.variables import VariableSet, members, set_of
from cilogic.provers.independence.reasoner import Reasoner
from cilogic.provers.independence.triples import unmask
from cilogic.provers.problem import Problem
from cilogic.solvers.boolean import polarities
from cilogic.solvers.graphs import bits

MAX_ATOMS = 64  # of one set of variables
_MAX_CASES = 256  # sets of hypotheses to try for one statement


def atoms(variables: VariableSet) -> list[tuple[Formula, ...]]:
    """The literals of each atom. The empty set has one atom, with no literal."""
    return [conjuncts(atom(values)) if values else () for values in assignments(members(variables))]


def likelihood(event: tuple[Formula, ...], given: tuple[Formula, ...]) -> Likelihood:
    return Likelihood(conjunction(event), conjunction(given) if given else None)


class Lemmas:
    """Derivable formulas, each with the steps to add if a proof comes to use it."""

    def __init__(self, problem: Problem, subject: Syntax, required: list[Formula]) -> None:
        """`required` holds in any model that is sought: the premises, and the negation of a goal."""
        self.found: dict[Formula, Justification] = {}
        self._problem, self._subject = problem, subject
        self._facts = stated_facts(problem.context.premises)
        self._mentioned = (subject, *problem.context.premises)
        self.reasoner = self._supposing(())
        self._parts = list(polarities(required))
        # What a case of the problem may assume. Only a system with implications can reason from these.
        self._hypotheses: list[Formula] = []
        if problem.context.system.implications:
            self._hypotheses = [
                part
                for part, truth in self._parts
                if truth and isinstance(part, Independence) and part not in self._facts
            ]
        terms = likelihoods_in(*self._mentioned)
        self.numerical = set_of(variables_of(*terms)).mask
        # A lemma that orders its conjuncts as the problem does needs no QUGen to meet it.
        self._spellings = {_unordered(term): term for term in reversed(terms)}

    def add_statements(self) -> None:
        """Each statement whose truth would refute a case, if it can be derived, perhaps from what that case assumes."""
        for wanted, truth in self._parts:
            if truth or not isinstance(wanted, Independence) or wanted in self._facts:
                continue
            if justify := self.reasoner.derivation(wanted):
                self.found[wanted] = justify
                continue
            others = tuple(hypothesis for hypothesis in self._hypotheses if hypothesis != wanted)
            if others and self._supposing(others).derivation(wanted):
                sufficient: list[tuple[Formula, ...]] = []
                smaller = (case for size in range(1, len(others)) for case in combinations(others, size))
                for case in [*islice(smaller, _MAX_CASES), others]:
                    if any(set(known) <= set(case) for known in sufficient):
                        continue
                    if justify := self._supposing(case).derivation(wanted):
                        sufficient.append(case)
                        self._add(wanted, justify, case)

    def add_stated_bounds(self, widely: bool) -> None:
        """IND on the comparisons as they stand. Unless `widely`, only the subject's variables join a condition."""
        within = self.numerical if widely else set_of(variables_of(self._subject)).mask & self.numerical
        bounds: dict[Formula, tuple[Formula, ...]] = dict.fromkeys(self._facts, ())
        if self._problem.context.system.implications:
            for part, truth in self._parts:
                if isinstance(part, Comparison):
                    assumed = part if truth else negation(part)
                    bounds.setdefault(assumed, (assumed,))
        cases = [(), *[(hypothesis,) for hypothesis in self._hypotheses], tuple(self._hypotheses)]
        for case in dict.fromkeys(cases):
            reasoner = self._supposing(case) if case else self.reasoner
            for bound, assumed_bound in bounds.items():
                justify = self._facts.get(bound) or stated_facts([bound])[bound]
                self.extend(bound, justify, within, reasoner, case + assumed_bound)

    def extend(
        self,
        bound: Formula,
        justify: Justification,
        within: int | None = None,
        reasoner: Reasoner | None = None,
        hypotheses: tuple[Formula, ...] = (),
    ) -> None:
        """If the formula bounds `P(x | z)` for atoms x and z, carry it to each `P(x | y & z)` that it holds for."""
        self._problem.deadline.check()
        claim, reasoner = conditional(bound), reasoner or self.reasoner
        if claim is None or claim.relation == "!=" or claim.likelihood.agent != DEFAULT_AGENT:
            return
        event, condition = claim.likelihood.event, claim.likelihood.given
        x, z = values_of(event), values_of(condition)
        if not x or z is None or len(dict(x + z)) < len(x + z):
            return
        if claim.relation not in WEAK:
            weak = Comparison(claim.likelihood, "<=" if claim.relation == "<" else ">=", claim.bound)
            if not hypotheses:
                self.extend(
                    weak,
                    lambda tactics: tactics.once(weak, "Ineq", justify(tactics), multipliers=(ONE, ONE)),
                    within,
                    reasoner,
                )
            return
        left, given = set_of(dict(x)), set_of(dict(z))
        for right in self._unrelated(reasoner, left.mask, given.mask, self.numerical if within is None else within):
            statement = Independence(left, right, given)
            if independence := reasoner.derivation(statement):
                for y in atoms(right):
                    term = likelihood((event,), (*(conjuncts(condition) if condition and z else ()), *y))
                    lemma = Comparison(self._spellings.get(_unordered(term), term), claim.relation, claim.bound)
                    if lemma not in self.found:
                        self._add(lemma, partial(_ind, lemma=lemma, cited=(independence, justify)), hypotheses)

    def _unrelated(self, reasoner: Reasoner, left: int, given: int, within: int) -> list[VariableSet]:
        """The largest sets that `left` is known to be independent of, in pieces if they have too many atoms."""
        sides = {
            triple.right & within & ~left & ~given
            for triple in reasoner.strongest
            if not (left & ~triple.left or triple.given & ~given or given & ~triple.variables)
        }
        largest = [side for side in sides if side and not any(side != other and not side & ~other for other in sides)]
        pieces = {
            piece
            for side in largest
            for piece in (
                [side] if count_assignments(unmask(side)) <= MAX_ATOMS else [1 << index for index in bits(side)]
            )
        }
        return sorted(map(unmask, pieces), key=lambda side: [variable.name for variable in members(side)])

    def _add(self, formula: Formula, justify: Justification, hypotheses: tuple[Formula, ...]) -> None:
        def hypothetical(tactics: Tactics) -> int:
            proof = proof_of(formula, justify, self._problem.assuming(*hypotheses).context)
            return discharge(tactics, proof, hypotheses)

        if hypotheses:
            self.found.setdefault(Implies(conjunction(hypotheses), formula), hypothetical)
        else:
            self.found[formula] = justify

    def _supposing(self, hypotheses: Iterable[Formula]) -> Reasoner:
        facts = self._facts | stated_facts(hypotheses)
        return Reasoner(facts, self._problem.context.system, self._mentioned, self._problem.deadline)


def _unordered(term: Likelihood) -> tuple[frozenset[Formula], ...]:
    return tuple(frozenset(conjuncts(part)) for part in children(term))


def _ind(tactics: Tactics, lemma: Formula, cited: tuple[Justification, ...]) -> int:
    return tactics.once(lemma, "IND", *[justify(tactics) for justify in cited])
