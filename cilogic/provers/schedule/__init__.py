"""One question, put to each prover that may settle it. No answer leaves here unconfirmed."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import TypeVar

from cilogic import systems
from cilogic.elaborate.tactics import trimmed
from cilogic.errors import InternalError
from cilogic.kernel import Proof, Rejection, System, check
from cilogic.kernel.core.abbreviations import same
from cilogic.logic.conditions import guards
from cilogic.logic.formulas import FALSE, Formula, Not, Term
from cilogic.provers import models
from cilogic.provers.bound import Bound
from cilogic.provers.problem import EXHAUSTED, NOT_MINE, OUT_OF_TIME, Answer, Cause, GaveUp, Problem, Prover
from cilogic.provers.schedule.methods import GIVEN_NETWORK_TURN, NESTED_TURNS, PLAIN_TURNS, Method, Turn, load
from cilogic.provers.schedule.shape import Shape
from cilogic.solvers.deadline import Deadline

Outcome = TypeVar("Outcome")

_SHORTEST_TURN = 0.25  # seconds, so that loading a prover's libraries does not use up its share


@contextmanager
def blaming_the_prover() -> Iterator[None]:
    """A step that the kernel rejects here is a prover's, so it says nothing of the user's question."""
    try:
        yield
    except Rejection as error:
        message = f"the kernel rejected a step of the prover's: {error.message}"
        raise InternalError("prover-rejected", message, hint="this is a fault in cilogic") from error


class Search:
    """Proofs are in the problem's system or, with `weakest`, in the weakest one that works. A model refutes in any.

    The exception is Intro: if the system has it, only a knowledge structure is a model.
    """

    def __init__(self, problem: Problem, weakest: bool = False, without: Method | None = Method.GUESS) -> None:
        self._problem, self._context = problem, problem.context
        self._weakest, self._without = weakest, without
        self._gave_up: dict[Turn, GaveUp] = {}
        self._resumed: set[Turn] = set()

    @blaming_the_prover()
    def decide(self, goal: Formula) -> Answer:
        too_strong = None
        for turn, prover, problem in self._turns(goal):
            # Once the goal is known to follow, only a search in the allowed system that ran out of time is resumed.
            if too_strong and not (turn in self._resumed and self._context.system.includes(problem.context.system)):
                continue
            answer = self._attempt(turn, problem.deadline, partial(prover.decide, problem, goal))
            if isinstance(answer, Proof):
                if self._allows(answer):
                    return self._accepted(answer, goal)
                too_strong = self._too_strong("it follows", answer)
            elif answer is not None:
                return models.confirmed(answer, self._context, goal, Not(goal))
        return too_strong or self.gave_up()

    @blaming_the_prover()
    def bounds(self, term: Term, ends: Sequence[bool] = (False, True)) -> list[Bound] | Proof:
        """The best that was found for each end (True is the upper), or a proof that the term has no value."""
        best = {upper: Bound(term, upper) for upper in ends}
        for turn, prover, problem in self._turns(term):
            open_ends = [upper for upper in ends if not (best[upper].tight or best[upper].final)]
            for place, upper in enumerate(open_ends):
                part = replace(problem, deadline=problem.deadline.share(1 / (len(open_ends) - place)))
                answer = self._attempt(turn, part.deadline, partial(prover.bound, part, term, upper))
                if isinstance(answer, Proof):
                    if self._allows(answer):
                        return self._accepted(answer, answer.goal)
                    self._gave_up[turn] = self._too_strong("the term has no value", answer)
                    return list(best.values())
                if answer is not None:
                    best[upper] = best[upper].joined(self._accepted_end(answer, term, upper))
            if all(end.tight or end.final for end in best.values()):
                break
        return list(best.values())

    @property
    def was_cut_short(self) -> bool:
        """Whether more time, more memory or another library might have given more."""
        return any(each.kind in (Cause.TIME, Cause.MEMORY, Cause.LIBRARY) for each in self._gave_up.values())

    def gave_up(self) -> GaveUp:
        """The provers' reasons as one, of the kind that the user can most easily mend."""
        told = [each for each in self._gave_up.values() if each.kind is not Cause.NOT_MINE]
        if not told:
            return GaveUp(Cause.INCOMPLETE, f"no proof was found in {self._context.system.name}")
        return GaveUp(max(each.kind for each in told), "; ".join(dict.fromkeys(each.reason for each in told)))

    def _turns(self, subject: Formula | Term) -> Iterator[tuple[Turn, Prover, Problem]]:
        """Each prover with its system and its time. Second turns share what is left equally."""
        deadline = self._problem.deadline
        queue = deque((turn, system, True) for turn, system in self._plan(subject))
        while queue:
            turn, system, is_first = queue.popleft()
            if not deadline.remaining:
                self._gave_up[turn] = OUT_OF_TIME
                continue
            self._gave_up[turn] = NOT_MINE
            others = Prover(partial(_decide_without, turn.method), partial(_bound_without, turn.method))
            prover = self._attempt(turn, deadline, partial(load, turn.method, others, turn is GIVEN_NETWORK_TURN))
            if prover is None:
                continue
            share = turn.share if is_first and queue else 1 / (len(queue) + 1)
            seconds = min(deadline.remaining, max(_SHORTEST_TURN, deadline.remaining * share))
            yield turn, prover, Problem(replace(self._context, system=system), Deadline(seconds))
            if is_first and self._gave_up[turn] == OUT_OF_TIME:
                queue.append((turn, system, False))
                self._resumed.add(turn)

    def _plan(self, subject: Formula | Term) -> list[tuple[Turn, System]]:
        """The turns that suit the question, each with the system that it is to work in."""
        allowed, shape = self._context.system, Shape.of(self._context.premises, subject)
        if self._context.network is not None and not shape.nested:
            return [(GIVEN_NETWORK_TURN, allowed)]
        turns: dict[tuple[Method, System], Turn] = {}
        for turn in NESTED_TURNS if shape.nested else PLAIN_TURNS:
            if turn.method is self._without or not turn.takes(shape):
                continue
            own = systems.system(turn.system) if turn.system else allowed
            if allowed.includes(own):
                # A nested question's system says which structures count, so it is never weakened.
                turns.setdefault((turn.method, own if self._weakest and not shape.nested else allowed), turn)
            elif isinstance(subject, Formula):
                # A stronger system's prover may still find a countermodel, or tell which system the goal needs.
                turns.setdefault((turn.method, systems.combine([own, allowed]) if shape.nested else own), turn)
        return [(turn, system) for (_, system), turn in turns.items()]

    def _attempt(self, turn: Turn, deadline: Deadline, work: Callable[[], Outcome | GaveUp]) -> Outcome | None:
        """What the work gives, or None if it gave up. The turn's first reason is kept."""
        try:
            found = work()
        except EXHAUSTED as error:
            found = GaveUp.at(error)
        reason = found if isinstance(found, GaveUp) else NOT_MINE
        if reason.kind is Cause.TIME or deadline.is_spent:
            reason = OUT_OF_TIME
        if self._gave_up[turn] == NOT_MINE:
            self._gave_up[turn] = reason
        return None if isinstance(found, GaveUp) else found

    def _allows(self, proof: Proof) -> bool:
        return self._context.system.includes(proof.needs)

    def _too_strong(self, finding: str, proof: Proof) -> GaveUp:
        needed, allowed = systems.weakest(proof).name, self._context.system.name
        reason = f"a proof that {finding} needs system {needed}, and none was found in {allowed}"
        return GaveUp(Cause.INCOMPLETE, reason)

    def _accepted(self, proof: Proof, goal: Formula) -> Proof:
        """The proof, trimmed, of the goal as it was written and from exactly the problem's premises."""
        context = self._context
        if proof.context.premises != context.premises or proof.context.network is not context.network:
            raise InternalError("wrong-premises", "a prover's proof is from other premises than the given ones")
        if not same(goal, proof.goal):
            raise InternalError("wrong-goal", "a prover proved something other than what was asked")
        proof = trimmed(proof)
        if proof.goal != goal or not (self._weakest or proof.context == context):
            proof = check(context, goal, proof.steps)
        if not self._weakest or proof.context.system.name == "meas":
            return proof
        return systems.relabelled(proof, "modal" if systems.is_nested(goal, *proof.premises_used) else "meas")

    def _accepted_end(self, end: Bound, term: Term, upper: bool) -> Bound:
        if (end.term, end.upper) != (term, upper):
            raise InternalError("wrong-goal", "a prover bounded something other than what was asked")
        model = None if end.model is None else models.confirmed(end.model, self._context, term, *guards(term))
        if end.proof and not self._allows(end.proof):
            return Bound(term, upper, model=model)
        return replace(end, proof=end.proof and self._accepted(end.proof, end.proof.goal), model=model)


def decide(problem: Problem, goal: Formula = FALSE, weakest: bool = False) -> Answer:
    """A proof, or a confirmed model of the premises in which the goal is false."""
    return Search(problem, weakest).decide(goal)


def decide_aside(problem: Problem, goal: Formula) -> Answer:
    """For a side question, whose model nobody is shown: it need not be small."""
    return Search(problem, weakest=True, without=None).decide(goal)


def _decide_without(method: Method, problem: Problem, goal: Formula) -> Answer:
    """For a question that a prover has reduced. Were that prover asked again, it might never end."""
    return Search(problem, weakest=True, without=method).decide(goal)


def _bound_without(method: Method, problem: Problem, term: Term, upper: bool) -> Bound | Proof | GaveUp:
    search = Search(problem, weakest=True, without=method)
    answer = search.bounds(term, [upper])
    if isinstance(answer, Proof):
        return answer
    return search.gave_up() if answer[0].is_empty else answer[0]
