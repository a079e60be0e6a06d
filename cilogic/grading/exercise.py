"""An exercise: the file that alone fixes the premises, goals, rules and points."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path

from cilogic.errors import CilogicError, InputError, LimitError, Place
from cilogic.files import read_text
from cilogic.grading.handout import variant_text
from cilogic.kernel import Context, Proof
from cilogic.logic.formulas import Formula
from cilogic.script.allowance import Allowance, is_exercise, read_allowance
from cilogic.script.checker import check_theorem
from cilogic.script.document import Find, Range, Refute, Script, Theorem
from cilogic.script.lemmas import Budget
from cilogic.script.loading import FileLoader
from cilogic.script.questions import proved_value

DEFAULT_POINTS = Fraction(1)


@dataclass(frozen=True, slots=True)
class ExerciseQuestion:
    theorem: Theorem
    points: Fraction
    allowance: Allowance
    earlier: tuple[str, ...]  # the questions above it that ask for a proof, or may have one
    value: Range | None = None  # of a `find`
    is_false: bool = False  # it is a `settle` with partial credit, which no attempt at a proof may earn

    @property
    def goal(self) -> Formula | None:
        """What a proof must show. None if no proof is an answer."""
        asked = self.theorem.question
        return asked.claim if isinstance(asked, Refute) and asked.or_prove else self.theorem.goal


@dataclass(frozen=True, slots=True)
class Exercise:
    script: Script
    questions: dict[str, ExerciseQuestion]
    lemmas: dict[str, Theorem]  # those that it imports or proves itself
    choices: Mapping[str, str]  # the numbers of this variant, if it is one

    @property
    def points(self) -> dict[str, Fraction]:
        return {name: question.points for name, question in self.questions.items()}

    @property
    def values(self) -> dict[str, Range]:
        return {name: question.value for name, question in self.questions.items() if question.value is not None}


def load_exercise(
    path: Path,
    values: Mapping[str, Range] | None = None,
    choices: Mapping[str, str] | None = None,
    loader: FileLoader | None = None,
) -> Exercise:
    """Read an exercise or, with `choices`, the very text that was handed out as that variant of it."""
    loader = loader or FileLoader()
    if not choices:
        return exercise_of(loader.read_file(path), values)
    script = loader.read_text(variant_text(read_text(path), choices), str(path))
    script.inputs.insert(0, path)
    try:
        return replace(exercise_of(script, values), choices=choices)
    except InputError as error:
        raise in_variant(error, choices) from None


def in_variant(error: CilogicError, choices: Mapping[str, str]) -> CilogicError:
    if choices:
        error.message += f", where {', '.join(f'{name} is {number}' for name, number in choices.items())}"
    return error


def exercise_of(script: Script, values: Mapping[str, Range] | None = None) -> Exercise:
    """Raises the script's first mistake. `values` saves deriving those of its `find` questions again."""
    for error in script.all_errors():
        raise _mistake(error)
    lemmas = script.imported_lemmas()
    questions: dict[str, ExerciseQuestion] = {}
    for theorem in script.theorems:
        try:
            if worked := _worked(theorem, script, lemmas):
                lemmas[theorem.name] = worked
            else:
                earlier = tuple(name for name, question in questions.items() if question.goal)
                questions[theorem.name] = _question(theorem, script, lemmas, earlier, values or {})
        except CilogicError as error:
            error.place = error.place if error.place.line else theorem.source.place()
            raise _mistake(error) from None
    if not questions:
        hint = "the first file is the exercise, whose theorems have no proof"
        raise InputError("no-questions", "there is nothing to grade in this file", Place(script.file), hint)
    return Exercise(script, questions, {name: lemma for name, lemma in lemmas.items() if name not in questions}, {})


def _mistake(error: CilogicError) -> InputError:
    return InputError(error.code, f"in the exercise, {error.message}", error.place, error.hint)


def _worked(theorem: Theorem, script: Script, lemmas: Mapping[str, Theorem]) -> Theorem | None:
    """The theorem, checked, if it is proved already for students to use. A proof with `?` in it is theirs to finish."""
    if theorem.lines and not any(line.rule == "?" for line in theorem.lines):
        if not is_exercise(theorem):
            checked = check_theorem(theorem, script, script.context(theorem), lemmas, Budget())
            for error in checked.all_errors():
                raise error
            return checked
    elif not (theorem.question and theorem.attempted):
        return None
    hint = "the first file is the exercise, without its solutions"
    raise InputError("already-answered", f"`{theorem.name}` has its answer already", hint=hint)


def _question(
    theorem: Theorem,
    script: Script,
    lemmas: Mapping[str, Theorem],
    earlier: tuple[str, ...],
    values: Mapping[str, Range],
) -> ExerciseQuestion:
    context, value = script.context(theorem), values.get(theorem.name)
    asked = theorem.question
    if asked and not (isinstance(asked, Refute) and asked.or_prove):
        for word, said in (("allow", theorem.allowed), ("at most", theorem.most_lines), ("partial", theorem.partial)):
            if said:
                raise InputError("needless-allow", f"`{theorem.name}` takes no proof, so `{word}` means nothing for it")
    if isinstance(asked, Refute):
        from cilogic.script.countermodels import require_refutable_by_rows

        require_refutable_by_rows(asked.claim, context)
    elif isinstance(asked, Find) and value is None:
        value = proved_value(asked.term, context)
    points = DEFAULT_POINTS if theorem.points is None else theorem.points
    allowance = read_allowance(theorem.allowed, script, lemmas, earlier)
    is_false = isinstance(asked, Refute) and theorem.partial and _has_countermodel(asked.claim, context)
    return ExerciseQuestion(theorem, points, allowance, earlier, value, is_false)


def _has_countermodel(claim: Formula, context: Context) -> bool:
    from cilogic.provers.problem import GaveUp, Problem
    from cilogic.provers.schedule import decide

    if isinstance(answer := decide(Problem(context), claim), GaveUp):
        message = f"partial credit depends on whether this claim follows, which was not found: {answer.reason}"
        raise LimitError("undecided", message, hint="remove `partial`, or ask with `show`")
    return not isinstance(answer, Proof)
