"""Finding the questions that nobody can answer, or that are empty because their premises clash."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from pathlib import Path

from cilogic.errors import CilogicError, InputError, LimitError, Place
from cilogic.files import read_text
from cilogic.grading.answers import read_submission
from cilogic.grading.exercise import Exercise, ExerciseQuestion, in_variant
from cilogic.grading.marker import Marker
from cilogic.grading.variants import Variants
from cilogic.kernel import Context, Proof
from cilogic.logic.formulas import FALSE, Formula
from cilogic.provers.problem import Answer, GaveUp, Problem
from cilogic.provers.schedule import decide
from cilogic.script.countermodels import conditions_of
from cilogic.script.document import Refute
from cilogic.solvers.deadline import DEFAULT_SECONDS, Deadline
from cilogic.wording import option, tool

_BRIEF_SECONDS = 2.0
_FEW_VARIANTS = 64


def unanswerable(exercise: Exercise) -> Iterator[CilogicError]:
    """An error for each such question that a brief search shows."""
    for question in exercise.questions.values():
        if isinstance(error := _why_unanswerable(exercise, question, _BRIEF_SECONDS), InputError):
            yield error


def require_solvable(variants: Variants, students: Sequence[str], solution: Path | None = None) -> int:
    """Check these students' variants and, if there are few, all the others. Returns how many were checked."""
    exercises = list(map(variants.of, students))
    if variants.count <= max(_FEW_VARIANTS, len(students)):
        exercises += variants
    distinct = {id(exercise): exercise for exercise in exercises}.values()
    answers = read_text(solution) if solution else ""
    seen: set[Hashable] = set()
    for exercise in distinct:
        if solution:
            _require_full_marks(exercise, answers, str(solution))
        for question in exercise.questions.values():
            if (key := _as_asked(exercise, question)) not in seen:
                seen.add(key)
                _require_answer(exercise, question, is_solved=solution is not None)
    return len(distinct)


def _as_asked(exercise: Exercise, question: ExerciseQuestion) -> Hashable:
    """Equal for a question that two variants ask alike."""
    theorem, context = question.theorem, exercise.script.context(question.theorem)
    return theorem.name, theorem.goal, theorem.question, context.premises, context.network


def _require_answer(exercise: Exercise, question: ExerciseQuestion, is_solved: bool) -> None:
    error = _why_unanswerable(exercise, question, _BRIEF_SECONDS if is_solved else DEFAULT_SECONDS)
    if isinstance(error, LimitError):
        error.hint = f"show that it has one with {option('solution', 'SOLUTION.cil')}"
    if error and not (is_solved and isinstance(error, LimitError)):
        raise in_variant(error, exercise.choices)


def _require_full_marks(exercise: Exercise, text: str, file: str) -> None:
    marker = Marker(exercise, read_submission(text, file, exercise))
    for mark in map(marker.mark, exercise.questions):
        for reason in mark.reasons:
            message = f"the solution loses `{mark.name}`: {reason.message}"
            raise in_variant(
                InputError("wrong-solution", message, Place(file, reason.line), reason.hint), exercise.choices
            )


def _why_unanswerable(exercise: Exercise, question: ExerciseQuestion, seconds: float) -> CilogicError | None:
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
