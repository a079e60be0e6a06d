"""An exercise: the file that alone fixes the premises, goals, rules and points."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from cilogic.errors import CilogicError, InputError, Place
from cilogic.kernel import Proof
from cilogic.logic.formulas import FALSE
from cilogic.script.allowance import Allowance, read_allowance
from cilogic.script.checker import check_theorem
from cilogic.script.countermodels import require_refutable_by_rows
from cilogic.script.document import Find, Range, Refute, Script, Theorem
from cilogic.script.lemmas import Budget
from cilogic.script.loading import FileLoader
from cilogic.script.questions import proved_value

DEFAULT_POINTS = Fraction(1)
_SEARCH_SECONDS = 2.0


@dataclass(frozen=True, slots=True)
class ExerciseQuestion:
    theorem: Theorem
    points: Fraction
    allowance: Allowance
    value: Range | None = None  # of a `find`


@dataclass(frozen=True, slots=True)
class Exercise:
    script: Script
    questions: dict[str, ExerciseQuestion]
    lemmas: dict[str, Theorem]  # those that it imports or proves itself

    @property
    def points(self) -> dict[str, Fraction]:
        return {name: question.points for name, question in self.questions.items()}


def load_exercise(path: Path, values: Mapping[str, Range] | None = None) -> Exercise:
    """Read an exercise, or raise its first mistake. `values` saves deriving those of its `find` questions again."""
    script = FileLoader().read_file(path)
    for error in script.all_errors():
        raise _mistake(error)
    lemmas = script.imported_lemmas()
    questions: dict[str, ExerciseQuestion] = {}
    for theorem in script.theorems:
        try:
            if worked := _worked(theorem, script, lemmas):
                lemmas[theorem.name] = worked
            else:
                questions[theorem.name] = _question(theorem, script, lemmas, list(questions), values or {})
        except CilogicError as error:
            error.place = error.place if error.place.line else theorem.source.place()
            raise _mistake(error) from None
    if not questions:
        hint = "the first file is the exercise, whose theorems have no proof"
        raise InputError("no-questions", "there is nothing to grade in this file", Place(script.file), hint)
    return Exercise(script, questions, {name: lemma for name, lemma in lemmas.items() if name not in questions})


def _mistake(error: CilogicError) -> InputError:
    return InputError(error.code, f"in the exercise, {error.message}", error.place, error.hint)


def _worked(theorem: Theorem, script: Script, lemmas: Mapping[str, Theorem]) -> Theorem | None:
    """The theorem, checked, if it is proved already for students to use. A proof with `?` in it is theirs to finish."""
    if theorem.lines and not any(line.rule == "?" for line in theorem.lines):
        if theorem.points is None and theorem.allowed is None:
            checked = check_theorem(theorem, script, script.context(theorem), lemmas, Budget())
            for error in checked.all_errors():
                raise error
            return checked
    elif not (theorem.question and theorem.attempted):
        return None
    hint = "the first file is the exercise, without its solutions"
    raise InputError("already-answered", f"`{theorem.name}` has its answer already", hint=hint)


def _question(
    theorem: Theorem, script: Script, lemmas: Mapping[str, Theorem], earlier: list[str], values: Mapping[str, Range]
) -> ExerciseQuestion:
    context, value = script.context(theorem), values.get(theorem.name)
    if theorem.question and theorem.allowed is not None:
        raise InputError("needless-allow", f"`{theorem.name}` takes no proof, so `allow` means nothing for it")
    if isinstance(theorem.question, Refute):
        require_refutable_by_rows(theorem.question.claim, context)
    elif isinstance(theorem.question, Find) and value is None:
        value = proved_value(theorem.question.term, context)
    points = DEFAULT_POINTS if theorem.points is None else theorem.points
    return ExerciseQuestion(theorem, points, read_allowance(theorem.allowed, script, lemmas, earlier), value)


def flaws(exercise: Exercise) -> Iterator[InputError]:
    """The questions that a brief search shows to be impossible, or to be empty because their premises clash."""
    from cilogic.provers.problem import GaveUp, Problem
    from cilogic.provers.schedule import decide
    from cilogic.solvers.deadline import Deadline

    for name, question in exercise.questions.items():
        theorem = question.theorem
        claim = theorem.question.claim if isinstance(theorem.question, Refute) else theorem.goal
        if claim is None:
            continue
        context, place = exercise.script.context(theorem), theorem.source.place()
        answer = decide(Problem(context, Deadline(_SEARCH_SECONDS)), claim)
        if not isinstance(answer, Proof):
            if theorem.goal and not isinstance(answer, GaveUp):
                message = f"nobody can prove `{name}`: its goal does not follow from its premises"
                yield InputError("false-goal", message, place, "`cilogic prove` shows a countermodel")
        elif not theorem.goal:
            yield InputError("true-claim", f"nobody can refute `{name}`: it follows from its premises", place)
        elif claim != FALSE and isinstance(decide(Problem(context, Deadline(_SEARCH_SECONDS)), FALSE), Proof):
            yield InputError("clashing-premises", f"the premises of `{name}` contradict each other", place)
