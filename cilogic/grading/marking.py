"""Marking one submission. The kernel's context and each goal come from the exercise; the student gives only lines."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from cilogic.errors import CilogicError, InputError
from cilogic.grading.allowed import refusals, with_lemmas
from cilogic.grading.exercise import Exercise, ExerciseQuestion
from cilogic.grading.marks import Mark, Reason
from cilogic.grading.submission import Submission
from cilogic.logic.numbers import number_text
from cilogic.script.allowance import Allowance
from cilogic.script.checker import check_theorem
from cilogic.script.document import Find, Refute, Theorem
from cilogic.script.lemmas import Budget
from cilogic.script.questions import check_answer
from cilogic.script.resolver import Resolver
from cilogic.syntax.printer import show

MAX_REASONS = 10  # for one question


class Marker:
    def __init__(self, exercise: Exercise, submission: Submission) -> None:
        self.exercise, self.submission = exercise, submission
        vocabulary = submission.script.vocabulary
        self.script = replace(exercise.script, file=submission.script.file, vocabulary=vocabulary, theorems=[])
        # The student's copy of a lemma that the exercise proves is not needed, and so cannot stand in for it.
        worked = {theorem.name for theorem in exercise.script.theorems} - exercise.questions.keys()
        self.own = {name: found[0] for name, found in submission.attempts.items() if name not in worked}
        self.checked: dict[str, Theorem] = {}
        self.earned: dict[str, bool] = {}

    def mark(self, name: str) -> Mark:
        question = self.exercise.questions[name]
        errors = self._errors(name, question)
        if errors and name in self.own:
            errors += self._changes(question.theorem, self.own[name])
        errors = list(dict.fromkeys(errors))
        reasons = tuple(map(Reason.of, errors[:MAX_REASONS]))
        return Mark(name, question.points, reasons, name in self.own and self.own[name].attempted)

    def advice(self, name: str, seconds: float) -> tuple[str, ...]:
        """For a question that has been marked: which bad lines are false, and what would mend the others."""
        from cilogic.feedback.advice import advise

        allowance = self.exercise.questions[name].allowance
        own = [self.checked[other] for other in self._needed(name)] if name in self.checked else []
        others = self.exercise.questions.keys() - {name}  # they get their own advice
        own = [replace(theorem, lines=None) if theorem.name in others else theorem for theorem in own]
        usable = [lemma for lemma in self.exercise.lemmas.values() if lemma.name in allowance.lemmas]
        for index, theorem in enumerate(own):
            lemmas = [lemma.name for lemma in (*usable, *own[:index])]
            own[index] = replace(theorem, allowed=None if allowance.written is None else (*allowance.rules, *lemmas))
        found = advise(replace(self.script, imports=[], theorems=[*usable, *own]), seconds=seconds)
        return tuple(f"about line {error.place.line}: {advice}" for error, advice in found.items())

    def _errors(self, name: str, question: ExerciseQuestion) -> list[CilogicError]:
        attempts = self.submission.attempts.get(name)
        if not attempts:
            others = [other for other in self.own if other not in self.exercise.questions]
            hint = "keep the exercise's name for it" if others else None
            return [InputError("missing", f"the file has no theorem or question named `{name}`", hint=hint)]
        if len(attempts) > 1:
            message = f"`{name}` is answered {len(attempts)} times"
            return [InputError("repeated-name", message, attempts[1].source.place(), "keep one answer")]
        if question.theorem.question:
            return self._answer(question, attempts[0])
        theorem = self._check(name)
        errors = list(self._faults(name, question.allowance))
        if not errors and theorem.proof is None:
            errors.append(InputError("no-proof", "the proof could not be checked", theorem.source.place()))
        return errors

    def _answer(self, question: ExerciseQuestion, written: Theorem) -> list[CilogicError]:
        asked = question.theorem.question
        match asked, written.question:
            case Refute(claim), Refute(_, rows):
                asked = Refute(claim, rows)
            case Find(term, tolerance), Find(_, _, answer):
                asked = Find(term, tolerance, answer)
        theorem = Theorem(written.name, written.source, errors=written.errors, question=asked)
        return list(check_answer(theorem, self.exercise.script.context(question.theorem), question.value).errors)

    def _uses(self, theorem: Theorem) -> list[str]:
        """The student's earlier theorems that this one applies."""
        names = dict.fromkeys(line.rule for line in theorem.lines or () if line.by_lemma and line.rule)
        return [name for name in names if name in self.own and self.own[name].source.line < theorem.source.line]

    def _needed(self, name: str) -> list[str]:
        """The theorem, after the student's lemmas that it needs. One that no question needs costs no time."""
        needed, pending = set(), [name]
        while pending:
            if (other := pending.pop()) not in needed:
                needed.add(other)
                pending += self._uses(self.own[other])
        return sorted(needed, key=lambda other: self.own[other].source.line)

    def _check(self, name: str) -> Theorem:
        budget = Budget()
        for other in self._needed(name):
            if other not in self.checked:
                self.checked[other] = self._checked(self.own[other], budget)
        return self.checked[name]

    def _checked(self, written: Theorem, budget: Budget) -> Theorem:
        question = self.exercise.questions.get(written.name)
        stated = question.theorem if question else written
        # The student's names for premises are kept. Their formulas count only if the context has them too.
        names = (*self.submission.script.premises, *stated.premises, *written.premises)
        theorem = Theorem(written.name, written.source, names, stated.goal, lines=written.lines, errors=written.errors)
        lemmas = self.exercise.lemmas | {name: self.checked[name] for name in self._uses(written)}
        theorem = Resolver(self.script, lemmas).resolve(theorem)  # among the exercise's names, too
        theorem = check_theorem(theorem, self.script, self.exercise.script.context(stated), lemmas, budget, auto=False)
        for error in theorem.all_errors():
            if error.code == "not-a-premise":
                error.message = "this line rests on a premise that the exercise does not give"
                error.hint = "added and edited premises earn no points"
            elif error.code == "unknown-rule" and (ignored := self.submission.ignored_imports):
                error.hint = f"the exercise does not import `{ignored[0]}`, so its lemmas cannot be used"
        return replace(theorem, premises=stated.premises)

    def _faults(self, name: str, allowance: Allowance) -> Iterator[CilogicError]:
        """What is wrong with the theorem, and with the student's lemmas under the same allowance."""

        def is_own(lemma: Theorem) -> bool:
            return lemma is self.checked.get(lemma.name)

        def is_followed(lemma: Theorem) -> bool:
            return is_own(lemma) and not self._is_judged_alone(lemma, allowance)

        for theorem in with_lemmas(self.checked[name], is_followed):
            errors = [error for error in theorem.all_errors() if error.code != "auto-skipped"]
            errors += [error for _, error in refusals(theorem, allowance, name, is_own)]
            yield from sorted(errors, key=lambda error: error.place.line or 0)

    def _is_judged_alone(self, lemma: Theorem, allowance: Allowance) -> bool:
        """Whether it is another question: one with no proof to use, or one that `allow` names and that was earned."""
        name, question = lemma.name, self.exercise.questions.get(lemma.name)
        if question and lemma.proof and name in allowance.lemmas:
            if name not in self.earned:
                self.earned[name] = not self._errors(name, question)
            return self.earned[name]
        return bool(question and not lemma.proof)

    def _changes(self, stated: Theorem, written: Theorem) -> Iterator[CilogicError]:
        """Why a file that `cilogic check` accepts may still have lost the points."""
        if written.errors:
            return
        place, given = written.source.place(), self.exercise.script.context(stated).premises
        for _, formula in (*self.submission.script.premises, *written.premises):
            if formula not in given:
                yield InputError("changed-premise", f"`{show(formula)}` is not a premise of the exercise", place)
        if _asked(written) != _asked(stated):
            yield InputError("changed-goal", f"the exercise asks `{_asked(stated)}`, and that was marked", place)


def _asked(theorem: Theorem) -> str:
    match theorem.question:
        case Refute(claim):
            return f"refute {show(claim)}"
        case Find(term, tolerance):
            return f"find {show(term)}" + (f" within {number_text(tolerance)}" if tolerance else "")
    return f"show {show(theorem.goal)}" if theorem.goal else ""
