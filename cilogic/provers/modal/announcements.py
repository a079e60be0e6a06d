"""A question with announcements is the question that RED reduces it to. The two have the same models."""

from __future__ import annotations

from dataclasses import replace

from cilogic.elaborate.tactics import Tactics
from cilogic.kernel import Context, Proof
from cilogic.logic.announcements import reduced
from cilogic.logic.formulas import Formula, Iff, Term
from cilogic.provers.bound import Bound
from cilogic.provers.problem import Answer, GaveUp, Problem, Prover


def decide(problem: Problem, goal: Formula, others: Prover) -> Answer:
    answer = others.decide(_reduced(problem), reduced(goal))
    return _restored(answer, problem.context, goal) if isinstance(answer, Proof) else answer


def bound(problem: Problem, term: Term, upper: bool, others: Prover) -> Bound | Proof | GaveUp:
    answer = others.bound(_reduced(problem), reduced(term), upper)
    if isinstance(answer, GaveUp):
        return answer
    if isinstance(answer, Proof):
        return _restored(answer, problem.context, answer.goal)
    if answer.proof is None or answer.value is None:
        return replace(answer, term=term)
    claim = Bound(term, upper).claim(answer.value, answer.strict)
    return replace(answer, term=term, proof=_restored(answer.proof, problem.context, claim))


def _reduced(problem: Problem) -> Problem:
    return problem.with_premises(dict.fromkeys(map(reduced, problem.context.premises)))


def _restored(proof: Proof, context: Context, goal: Formula) -> Proof:
    """The proof of the goal from the premises, given one from their reductions."""
    tactics = Tactics(context)

    def across(formula: Formula, line: int, original: Formula) -> int:
        if formula == tactics.formula(line):
            return line
        return tactics.add(formula, "Prop", line, tactics.once(Iff(original, reduced(original)), "RED"))

    originals = {reduced(premise): premise for premise in context.premises}
    lines = {
        each: across(each, tactics.once(originals[each], "Premise"), originals[each])
        for each in originals
        if any(step.rule == "Premise" and step.statement == each for step in proof.steps)
    }
    return tactics.conclude(goal, across(goal, tactics.include(proof, lines), goal))
