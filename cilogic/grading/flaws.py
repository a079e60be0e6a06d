"""Questions that nobody can answer, or that are empty because their premises clash."""

from __future__ import annotations

from collections.abc import Iterator

from cilogic.errors import CilogicError, InputError, LimitError
from cilogic.grading.exercise import Exercise, ExerciseQuestion
from cilogic.kernel import Context, Proof
from cilogic.logic.formulas import FALSE, Formula
from cilogic.provers.problem import Answer, GaveUp, Problem
from cilogic.provers.schedule import decide
from cilogic.script.countermodels import conditions_of
from cilogic.script.document import Refute
from cilogic.solvers.deadline import Deadline
from cilogic.wording import tool

BRIEF_SECONDS = 2.0


def flaws(exercise: Exercise) -> Iterator[CilogicError]:
    """Those that a brief search shows."""
    for question in exercise.questions.values():
        if isinstance(error := flaw(exercise, question, BRIEF_SECONDS), InputError):
            yield error


def flaw(exercise: Exercise, question: ExerciseQuestion, seconds: float) -> CilogicError | None:
    """None if the question has an answer, and a LimitError if the search did not tell."""
    theorem, name = question.theorem, question.theorem.name
    claim = theorem.question.claim if isinstance(theorem.question, Refute) else theorem.goal
    if claim is None:  # its value was derived when the exercise was read
        return None
    context, place = exercise.script.context(theorem), theorem.source.place()
    answer = _decided(context, claim, seconds)
    if isinstance(answer, Proof):
        if not question.goal:
            return InputError("true-claim", f"nobody can refute `{name}`: it follows from its premises", place)
        if claim != FALSE and context.premises and isinstance(_decided(context, FALSE, seconds), Proof):
            return InputError("clashing-premises", f"the premises of `{name}` contradict each other", place)
    elif not theorem.question and not isinstance(answer, GaveUp):
        message = f"nobody can prove `{name}`: its goal does not follow from its premises"
        return InputError("false-goal", message, place, f"{tool('prove')} shows a countermodel")
    elif theorem.question and (conditions := conditions_of(claim, context)):
        answer = _decided(context, claim, seconds, *conditions)
        if isinstance(answer, Proof):
            message = f"`{name}` has no answer: every countermodel makes a condition impossible, and so earns nothing"
            return InputError("vacuous-claim", message, place, "assume that its conditions have positive probability")
    if isinstance(answer, GaveUp):
        return LimitError("undecided", f"no answer to `{name}` was found: {answer.reason}", place)
    return None


def _decided(context: Context, claim: Formula, seconds: float, *more: Formula) -> Answer:
    return decide(Problem(context, Deadline(seconds)).assuming(*more), claim)
