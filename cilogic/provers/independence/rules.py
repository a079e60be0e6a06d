"""The prover of `bn` and `graphoid`: the linear prover, with more and more of what independence adds."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from cilogic.elaborate.premises import Facts, proof_of
from cilogic.elaborate.tactics import Tactics
from cilogic.errors import LimitError
from cilogic.kernel import Proof
from cilogic.logic.assignments import count_assignments
from cilogic.logic.formulas import ONE, Comparison, Formula, Independence, Likelihood, Not, Term, number
from cilogic.logic.measure import Measure
from cilogic.logic.traversal import Syntax
from cilogic.provers import models
from cilogic.provers.bound import Bound
from cilogic.provers.independence.lemmas import MAX_ATOMS, Lemmas, atoms, likelihood
from cilogic.provers.independence.reasoner import Reasoner
from cilogic.provers.independence.triples import Triple, unmask
from cilogic.provers.problem import NOT_MINE, Cause, GaveUp, Problem
from cilogic.solvers.graphs import bits

_ROUNDS = 2  # of IND on derived bounds; their ends may go on narrowing for ever
_UNDERIVED = GaveUp(Cause.INCOMPLETE, "the semigraphoid rules do not derive it")


def decide(problem: Problem, goal: Formula, more: Facts | None = None) -> Proof | Measure | GaveUp:
    """`more` holds further linear lemmas."""
    premises = problem.context.premises
    failure = _UNDERIVED if "CON" in problem.context.system.rules else NOT_MINE
    if isinstance(goal, Independence) and (justify := Reasoner.of(problem, goal).derivation(goal)):
        return proof_of(goal, justify, problem.context)
    if all(isinstance(formula, Independence) for formula in (goal, *premises)):
        return failure
    stages = _Stages(problem, goal, more)
    lemmas = stages.lemmas([Not(goal)])
    for _ in stages.run(lemmas):
        answer = stages.linear_part.decide(goal, lemmas.found)
        if isinstance(answer, Proof):
            return stages.linear_part.restored(answer)
        if isinstance(answer, GaveUp) or stages.linear_part.is_model(answer, Not(goal)):
            return answer
        stages.model = answer
    return failure


def bound(
    problem: Problem, term: Term, upper: bool, more: Facts | None = None, known: Bound | None = None
) -> Bound | Proof | GaveUp:
    stages = _Stages(problem, term, more)
    lemmas = stages.lemmas([])
    best = known or Bound(term, upper)
    try:
        for _ in stages.run(lemmas):
            end = stages.linear_part.bound(term, upper, lemmas.found)
            if isinstance(end, Proof):
                return stages.linear_part.restored(end)
            if isinstance(end, GaveUp) or end.value is None:
                break
            best, stages.model = best.joined(stages.linear_part.verified(end)), end.model
            if best.tight:
                break
    except LimitError:
        if best.is_empty:
            raise
    return best


class _Stages:
    def __init__(self, problem: Problem, subject: Syntax, more: Facts | None) -> None:
        from cilogic.provers.linear.part import LinearPart  # a bare independence goal needs no linear prover

        self.linear_part, self._subject, self._more = LinearPart(problem), subject, more or {}
        self.model: models.Model | None = None  # the latest of the linear part

    def lemmas(self, required: list[Formula]) -> Lemmas:
        return Lemmas(self.linear_part.problem, self._subject, [*required, *self.linear_part.problem.context.premises])

    def run(self, lemmas: Lemmas) -> Iterator[None]:
        """Pause whenever there are new lemmas. Those that make for short proofs come first."""
        lemmas.found |= self._more
        lemmas.add_statements()
        lemmas.add_stated_bounds(widely=False)
        yield
        for stage in range(1 + _ROUNDS):
            before = len(lemmas.found)
            if stage == 0:
                lemmas.add_stated_bounds(widely=True)
            else:
                self._add_derived_bounds(lemmas)
            if len(lemmas.found) > before:
                yield

    def _add_derived_bounds(self, lemmas: Lemmas) -> None:
        """IND on the best linear bounds of each `P(x | z)` whose independence the latest model breaks."""
        terms: dict[Likelihood, None] = {}
        for triple in lemmas.reasoner.strongest:
            triple = Triple(triple.left & lemmas.numerical, triple.right & lemmas.numerical, triple.given)
            for left in dict.fromkeys([*[1 << index for index in bits(triple.left)], triple.left]):
                statement = triple._replace(left=left).formula
                if count_assignments(unmask(left | triple.given)) <= MAX_ATOMS // 4 and self._breaks(statement):
                    xs, zs = atoms(statement.left), atoms(statement.given)
                    terms |= {likelihood(x, z): None for x in (xs[:1] if len(xs) == 2 else xs) for z in zs}
        known = dict(lemmas.found)
        for term in list(terms)[:MAX_ATOMS]:
            for upper in (False, True):
                end = self.linear_part.bound(term, upper, known)
                if isinstance(end, Bound) and end.proof and end.value is not None and end.value != int(upper):
                    weak = Comparison(term, "<=" if upper else ">=", number(end.value))
                    lemmas.extend(weak, partial(_weakened, proof=end.proof, weak=weak))

    def _breaks(self, statement: Independence) -> bool:
        return self.model is not None and not models.holds(self.model, statement)


def _weakened(tactics: Tactics, proof: Proof, weak: Formula) -> int:
    line = tactics.include(proof)
    return line if proof.goal == weak else tactics.once(weak, "Ineq", line, multipliers=(ONE, ONE))
