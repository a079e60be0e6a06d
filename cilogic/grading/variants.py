"""Making sure that every variant of a sheet can be answered, before any is handed out."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from itertools import product
from math import prod
from pathlib import Path

from cilogic.errors import InputError, LimitError, Place
from cilogic.files import read_text
from cilogic.grading.exercise import Exercise, ExerciseQuestion, in_variant, load_exercise
from cilogic.grading.flaws import flaw
from cilogic.grading.handout import choices_for
from cilogic.grading.marking import Marker
from cilogic.grading.roster import id_key
from cilogic.grading.submission import read_submission
from cilogic.script.loading import FileLoader
from cilogic.solvers.deadline import DEFAULT_SECONDS
from cilogic.wording import option

_FEW_VARIANTS = 64


class Variants:
    """A sheet's variants. Each is read once."""

    def __init__(self, sheet: Exercise) -> None:
        self.sheet = sheet
        self._loader = FileLoader()
        self._read: dict[tuple[str, ...], Exercise] = {}

    def of(self, student: str) -> Exercise:
        return self._with(choices_for(id_key(student), self.sheet.script.varied))

    def _with(self, choices: Mapping[str, str]) -> Exercise:
        if not choices:
            return self.sheet
        if (key := tuple(choices.values())) not in self._read:
            self._read[key] = load_exercise(self.sheet.script.inputs[0], None, choices, self._loader)
        return self._read[key]

    def require_solvable(self, students: Iterable[str], solution: Path | None = None) -> int:
        """Check these students' variants and, if there are few, all the others. Returns how many were checked."""
        varied, ids = self.sheet.script.varied, list(students)
        exercises = list(map(self.of, ids))
        if prod(map(len, varied.values())) <= max(_FEW_VARIANTS, len(ids)):
            exercises += [self._with(dict(zip(varied, each, strict=True))) for each in product(*varied.values())]
        distinct = {id(exercise): exercise for exercise in exercises}.values()
        answers, seen = solution and read_text(solution), set()
        for exercise in distinct:
            if solution:
                _require_full_marks(exercise, answers or "", str(solution))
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
    error = flaw(exercise, question, 2 if is_solved else DEFAULT_SECONDS)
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
