"""One end of the range of a term: optimize within a branch, then ask for a branch that does better."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from cilogic.errors import InternalError
from cilogic.kernel import Proof
from cilogic.logic import algebra
from cilogic.logic.formulas import FALSE, TRUE, ZERO, Comparison, Formula, Likelihood, Not, Relation, Term, number
from cilogic.provers.bound import Bound
from cilogic.provers.linear.certificates import negation
from cilogic.provers.linear.engine import EXHAUSTED, Engine, Found, Lemmas, possible
from cilogic.provers.linear.nearby import SHARE, nearby
from cilogic.provers.linear.search import Core
from cilogic.provers.linear.theory import Conflict
from cilogic.provers.problem import Problem
from cilogic.solvers.deadline import Deadline

_TRIVIAL_SECONDS = 1.0  # for the bound that needs no premise, however little time is left


class Bounder:
    """`best` is what has been established so far, for when `run` is cut short."""

    def __init__(self, problem: Problem, lemmas: Lemmas | None, term: Term, upper: bool) -> None:
        self.problem, self.lemmas, self.term, self.upper = problem, lemmas, term, upper
        self.sign = -1 if upper else 1
        conditions = algebra.ratio(term).conditions
        self.condition = conditions[0].event if conditions else TRUE
        self.defined = [possible(self.condition)] if conditions else []
        self.best = Bound(term, upper)

    def run(self) -> Bound | Proof:
        premises = self.problem.context.premises
        try:
            if near := nearby(self.term, premises):
                self._estimate(near)
            return self._tight(Engine(self.problem, self.lemmas, premises))
        except EXHAUSTED:
            if self.best.proof is None:
                self._trivial()
            raise

    def _estimate(self, premises: list[Formula]) -> None:
        """Prove a bound from a few of the premises, to fall back on."""
        engine = Engine(replace(self.problem, deadline=self.problem.deadline.share(SHARE)), None, premises)
        with suppress(*EXHAUSTED):
            found, value = engine.find(*self.defined), None
            while isinstance(found, Found):
                value, _ = self._optimize(engine, found)
                found = engine.find(Not(self._claim(value)))
            if value is not None:
                self.best = self.best.with_proof(engine.prove(self._claim(value), found))

    def _claim(self, value: Fraction, strict: bool = False) -> Comparison:
        relation: Relation = ("<" if strict else "<=") if self.upper else (">" if strict else ">=")
        return Comparison(self.term, relation, number(value))

    def _tight(self, engine: Engine) -> Bound | Proof:
        found = engine.find(*self.defined)
        if isinstance(found, Core):
            if isinstance(core := engine.find(), Core):
                return engine.prove(FALSE, core)
            return self._prove(engine, Comparison(Likelihood(self.condition), "=", ZERO))
        while isinstance(found, Found):
            self._witness(engine, found)
            value, extreme = self._optimize(engine, found)
            if extreme:
                self._witness(engine, extreme)
            found = engine.find(Not(self._claim(value)))
        claim, attaining = self._claim(value), [*self.defined, Comparison(self.term, "=", number(value))]
        outcome = extreme if extreme and not engine.theory.is_small else engine.find(*attaining)
        if isinstance(outcome, Found):
            self._witness(engine, engine.polish(outcome, *attaining))
        elif isinstance(engine.find(Not(self._claim(value, strict=True))), Core):
            claim = self._claim(value, strict=True)
        return replace(self.best, proof=self._prove(engine, claim), said_to_approach=value)

    def _optimize(self, engine: Engine, found: Found) -> tuple[Fraction, Found | None]:
        """The extreme value in the branch of a model, and a model with that value if the optimum is one."""
        theory, comparisons = engine.theory, found.comparisons
        numerator = theory.terms(self._claim(Fraction(0)))
        weights, lowest, dual = theory.lowest(comparisons, numerator, {theory.events.of(self.condition): 1})
        value = self.sign * lowest
        multipliers = {each: multiplier for each, multiplier in zip(comparisons, dual, strict=True) if multiplier}
        beyond = negation(self._claim(value))
        conflict = Conflict({**multipliers, beyond: multipliers.get(beyond, 0) + Fraction(1)}, Fraction(0))
        engine.learn(theory.minimal(conflict))
        strict = [each for each in comparisons if each.relation in ("<", ">")]
        if weights and all(theory.satisfies(weights, each) for each in strict):
            return value, Found(found.literals, weights)
        return value, None

    def _witness(self, engine: Engine, found: Found) -> None:
        self.best = replace(self.best, model=engine.measure(found, self._claim(Fraction(0))))

    def _trivial(self) -> None:
        """Each likelihood lies between 0 and 1."""
        engine = Engine(Problem(self.problem.context, Deadline(_TRIVIAL_SECONDS)), None, ())
        terms = dict(engine.theory.terms(self._claim(Fraction(0))))
        constant = terms.pop(engine.theory.events.of(self.condition), 0)
        value = self.sign * Fraction(constant + sum(min(0, coefficient) for coefficient in terms.values()))
        engine.learn(Conflict({negation(self._claim(value)): Fraction(1)}, Fraction(0)))
        self.best = self.best.with_proof(self._prove(engine, self._claim(value)))

    def _prove(self, engine: Engine, goal: Comparison) -> Proof:
        core = engine.find(Not(goal))
        if isinstance(core, Found):
            raise InternalError("lost-bound", "the linear prover found a model beyond its own bound")
        return engine.prove(goal, core)
