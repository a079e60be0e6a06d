"""One question, put to each prover that may settle it. No answer leaves here unconfirmed."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from importlib import import_module
from types import ModuleType
from typing import Any

from cilogic import systems
from cilogic.elaborate.tactics import needed_steps
from cilogic.errors import InternalError
from cilogic.kernel import Context, Proof, System, check
from cilogic.kernel.core.abbreviations import same
from cilogic.logic.conditions import guards
from cilogic.logic.formulas import FALSE, Formula, Not, Parameter, Term
from cilogic.logic.measure import Measure
from cilogic.logic.variables import Variable
from cilogic.provers import models
from cilogic.provers.bound import Bound
from cilogic.provers.engines import ENGINES, GIVEN_NETWORK, Engine, Shape
from cilogic.provers.models import Model
from cilogic.provers.problem import EXHAUSTED, NOT_MINE, OUT_OF_TIME, Cause, GaveUp, Problem
from cilogic.solvers.deadline import Deadline
from cilogic.systems import is_nested

_SHORTEST_TURN = 0.25  # seconds, so that loading an engine's libraries does not use up its share


class Search:
    """Proofs are in the problem's system or, with `weakest`, in the weakest one that works. A model refutes in any.

    The exception is Intro: if the system has it, only a knowledge structure is a model.
    """

    def __init__(self, problem: Problem, weakest: bool = False, engines: Sequence[Engine] = ENGINES) -> None:
        self.problem, self.weakest, self.engines = problem, weakest, engines
        self._reasons: dict[Engine, GaveUp] = {}  # why each gave up

    def decide(self, goal: Formula) -> Proof | Model | GaveUp:
        for engine, turn in self._turns(goal, "decide"):
            answer = self._call(engine, turn, "decide", goal)
            if isinstance(answer, Proof):
                if not self._allows(answer):
                    return GaveUp(Cause.INCOMPLETE, f"it follows, but {self._needs(answer)}")
                return self._accepted(answer, [goal])
            if answer is not None:
                return self._confirmed(answer, goal, Not(goal))
        return self.unknown()

    def bounds(self, term: Term, ends: Sequence[bool] = (False, True)) -> list[Bound] | Proof:
        """The best that was found for each end (True is the upper), or a proof that the term has no value."""
        best = {upper: Bound(term, upper) for upper in ends}
        for engine, turn in self._turns(term, "bound"):
            open_ends = [upper for upper in ends if not (best[upper].tight or best[upper].final)]
            for place, upper in enumerate(open_ends):
                part = replace(turn, deadline=turn.deadline.share(1 / (len(open_ends) - place)))
                answer = self._call(engine, part, "bound", term, upper)
                if isinstance(answer, Proof) and self._allows(answer):
                    return self._accepted(answer, None)
                if isinstance(answer, Proof):
                    self._reasons[engine] = GaveUp(Cause.INCOMPLETE, f"it has no value, but {self._needs(answer)}")
                    return list(best.values())
                if answer is not None:
                    best[upper] = best[upper].joined(self._accepted_end(answer, term, upper))
            if all(end.tight or end.final for end in best.values()):
                break
        return list(best.values())

    @property
    def was_cut_short(self) -> bool:
        """Whether more time or memory might have given more."""
        return any(reason.kind in (Cause.TIME, Cause.MEMORY) for reason in self._reasons.values())

    def unknown(self) -> GaveUp:
        reasons = dict.fromkeys(each.reason for each in self._reasons.values() if each != NOT_MINE)
        kind = Cause.TIME if OUT_OF_TIME in self._reasons.values() else Cause.INCOMPLETE
        return GaveUp(kind, "; ".join(reasons) or f"no proof was found in {self.problem.context.system.name}")

    def _turns(self, subject: Formula | Term, job: str) -> Iterator[tuple[Engine, Problem]]:
        context, deadline = self.problem.context, self.problem.deadline
        shape = Shape.of(context.premises, subject)
        if context.network is not None and not shape.nested:
            yield GIVEN_NETWORK, self.problem
            return
        rows: dict[tuple[str, System], Engine] = {}
        for engine in self.engines:
            allowed = within(own := systems.system(engine.system), context.system)
            # A stronger system's prover may still find a countermodel, or tell which system the goal needs.
            if engine.nested == shape.nested and engine.takes(shape) and (allowed or job == "decide"):
                if engine.nested:  # the system says which structures count, so this one is never weakened
                    own = context.system if allowed else systems.combine([own, context.system])
                rows.setdefault((engine.module, context.system if allowed and not self.weakest else own), engine)
        pending = [(engine, rules) for (_, rules), engine in rows.items()]
        for place, (engine, rules) in enumerate(pending):
            if not deadline.remaining:
                self._reasons[engine] = OUT_OF_TIME
            elif hasattr(_module(engine), job):
                share = engine.share if place < min(len(rows), len(pending) - 1) else 1 / (len(pending) - place)
                turn = Deadline(min(deadline.remaining, max(_SHORTEST_TURN, deadline.remaining * share)))
                self._reasons[engine] = NOT_MINE
                yield engine, Problem(replace(context, system=rules), turn)
                if self._reasons[engine] == OUT_OF_TIME and place < len(rows):
                    pending.append((engine, rules))

    def _call(self, engine: Engine, turn: Problem, job: str, *arguments: Any) -> Any:
        """The engine's answer, or None if it has none."""
        try:
            answer = getattr(_module(engine), job)(turn, *arguments)
        except EXHAUSTED as error:
            answer = GaveUp.at(error)
        reason = answer if isinstance(answer, GaveUp) else NOT_MINE
        # A solver that is given the time left tends to stop a moment early.
        if reason.kind is Cause.TIME or turn.deadline.remaining <= 0.02 * turn.deadline.seconds:
            reason = OUT_OF_TIME
        if self._reasons.get(engine, NOT_MINE) == NOT_MINE:
            self._reasons[engine] = reason
        return None if isinstance(answer, GaveUp) else answer

    def _allows(self, proof: Proof) -> bool:
        allowed = self.problem.context.system
        return within(proof.context.system, allowed) or within(systems.weakest(proof), allowed)

    def _needs(self, proof: Proof) -> str:
        found, allowed = systems.weakest(proof).name, self.problem.context.system.name
        return f"the proof that was found needs system {found}, and none was found in {allowed}"

    def _accepted(self, proof: Proof, goals: list[Formula] | None) -> Proof:
        """The proof, trimmed, from exactly the problem's premises. Without `goals`, the caller reads its goal."""
        context = self.problem.context
        if proof.context.premises != context.premises or proof.context.network is not context.network:
            raise InternalError("wrong-premises", "a prover's proof is from other premises than the given ones")
        goal = proof.goal if goals is None else next((goal for goal in goals if same(goal, proof.goal)), None)
        if goal is None:
            raise InternalError("wrong-goal", "a prover proved something other than what was asked")
        if len(steps := needed_steps(proof.steps)) < len(proof.steps):
            proof = check(proof.context, goal, steps)
        if proof.goal != goal or not (self.weakest or proof.context == context):
            proof = check(context, goal, steps)
        if not self.weakest or proof.context.system.name == "meas":
            return proof
        return systems.relabelled(proof, "modal" if is_nested(goal, *proof.premises_used) else "meas")

    def _confirmed(self, model: Any, subject: Formula | Term, *required: Formula) -> Model:
        premises = self.problem.context.premises
        covered: Model = models.covering(model, *premises, subject)
        models.confirm(covered, (*required, *premises))
        models.confirm_class(covered, self.problem.context.system)
        return covered

    def _accepted_end(self, end: Bound, term: Term, upper: bool) -> Bound:
        if (end.term, end.upper) != (term, upper):
            raise InternalError("wrong-goal", "a prover bounded something other than what was asked")
        model = None if end.model is None else self._confirmed(end.model, term, *guards(term))
        if end.proof and not self._allows(end.proof):
            return Bound(term, upper, model=model)
        return replace(end, proof=end.proof and self._accepted(end.proof, None), model=model)


def decide(problem: Problem, goal: Formula = FALSE) -> Proof | Model | GaveUp:
    """A proof in the problem's system, or a confirmed model of the premises in which the goal is false."""
    return Search(problem).decide(goal)


def sample_models(
    context: Context, count: int, seed: int, variables: Iterable[Variable | Parameter] = ()
) -> list[Measure]:
    """Up to `count` varied and confirmed models of the premises, some with zeros, that also assign `variables`."""
    from cilogic.provers.sampling import Sampler

    return Sampler(context, seed, variables, decide).models(count)


def _module(engine: Engine) -> ModuleType:
    return import_module(f"cilogic.provers.{engine.module}")


def within(weaker: System, stronger: System) -> bool:
    extras = weaker.nested <= stronger.nested and weaker.implications <= stronger.implications
    return extras and weaker.rules <= stronger.rules
