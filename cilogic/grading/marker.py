"""Marking one submission. The kernel's context and each goal come from the exercise; the student gives only lines."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from math import inf
from typing import NamedTuple

from cilogic.errors import CilogicError, InputError, Place
from cilogic.grading.answers import Submission
from cilogic.grading.demands import Demands, held, refusals, too_long, with_lemmas
from cilogic.grading.exercise import Exercise, ExerciseQuestion
from cilogic.grading.reports import Mark, Reason
from cilogic.kernel import Context
from cilogic.logic.numbers import number_text
from cilogic.script.checker import check_theorem
from cilogic.script.document import Find, Refute, Script, Theorem
from cilogic.script.lemmas import Budget
from cilogic.script.questions import check_answer
from cilogic.script.resolver import Resolver
from cilogic.syntax.printer import show
from cilogic.syntax.source import Source

MAX_REASONS = 10  # for one question


class _Judged(NamedTuple):
    theorem: Theorem  # the answer under the question's name, with a proof only if it met every demand
    lemmas: list[Theorem]  # the student's own, that it applies
    mark: Mark


class Marker:
    def __init__(self, exercise: Exercise, submission: Submission, is_limited: bool = False) -> None:
        """If the process `is_limited` from outside, Z3 is given no limit by the clock."""
        self.exercise, self.submission = exercise, submission
        self.solver_seconds = inf if is_limited else Context(exercise.script.system).solver_seconds
        self.script = replace(exercise.script, file=submission.script.file, vocabulary=submission.script.vocabulary)
        self.question_of = {each: name for name, found in submission.answers.items() for each in found}
        # An answer goes by its question's name as well as its own. The student's copy of a lemma that the exercise
        # proves is not needed, and so cannot stand in for it.
        worked = {theorem.name for theorem in exercise.script.theorems} - exercise.questions.keys()
        written = sorted(submission.script.theorems, key=lambda theorem: (theorem.attempted, -theorem.source.line))
        self.own = {name: found[0] for name, found in submission.answers.items() if found}
        self.own |= {each.name: each for each in written if each.attempted or each.name not in self.own}
        self.own = {name: theorem for name, theorem in self.own.items() if name not in worked}
        self._judged: dict[str, _Judged] = {}

    def mark(self, name: str) -> Mark:
        return self._judge(name).mark

    def checked_script(self) -> Script:
        """The questions as they were marked, for whatever shows a checked script or gives advice on one."""
        theorems: dict[str, Theorem] = {}
        for name in self.exercise.questions:
            judged = self._judge(name)
            for lemma in judged.lemmas:
                if lemma.name not in self.exercise.questions and (lemma.name not in theorems or not lemma.proof):
                    theorems[lemma.name] = lemma
            theorems[name] = judged.theorem
        given = Script(self.exercise.script.file, theorems=list(self.exercise.lemmas.values()))
        return replace(self.script, theorems=list(theorems.values()), imports=[*self.script.imports, given])

    def advised(self, seconds: float) -> Iterator[Mark]:
        """The marks that were lost, with the advice that `check` gives: which lines are false, and what would do."""
        from cilogic.feedback.advice import advise

        advice = advise(self.checked_script(), seconds=seconds)
        for theorem, lemmas, mark in self._judged.values():
            errors = [error for each in (*lemmas, theorem) for error in each.all_errors() if error in advice]
            if errors:
                yield replace(mark, advice=tuple(f"about line {each.place.line}: {advice[each]}" for each in errors))

    def _judge(self, name: str) -> _Judged:
        if name not in self._judged:
            question, answers = self.exercise.questions[name], self.submission.answers[name]
            if len(answers) != 1:
                self._judged[name] = self._unanswered(question, answers)
            elif question.theorem.question and not (question.goal and answers[0].lines is not None):
                self._judged[name] = self._answered_without_proof(question, answers[0])
            else:
                self._judged[name] = self._answered_by_proof(question, answers[0])
        return self._judged[name]

    def _unanswered(self, question: ExerciseQuestion, answers: list[Theorem]) -> _Judged:
        name, file = question.theorem.name, self.script.file
        if answers:
            message = f"`{name}` is answered {len(answers)} times"
            error = InputError("repeated-name", message, answers[1].source.place(), "keep one answer")
        else:
            has_others = any(theorem not in self.question_of for theorem in self.own.values())
            hint = "keep the exercise's name for it" if has_others else None
            error = InputError("missing", f"the file has no theorem or question named `{name}`", Place(file), hint)
        theorem = replace(question.theorem, source=Source("", file), lines=None, errors=(error,))
        return _Judged(theorem, [], Mark(name, question.points, (Reason.of(error),), bool(answers)))

    def _answered_without_proof(self, question: ExerciseQuestion, written: Theorem) -> _Judged:
        asked = question.theorem.question
        match asked, written.question:
            case Refute(), Refute(_, rows):
                asked = replace(asked, rows=rows)
            case Find(), Find(_, _, answer):
                asked = replace(asked, answer=answer)
        theorem = replace(question.theorem, source=written.source, errors=written.errors, question=asked)
        theorem = check_answer(theorem, self.script.context(theorem), question.value)
        return self._with_reasons(question, written, theorem, [], list(theorem.errors))

    def _answered_by_proof(self, question: ExerciseQuestion, written: Theorem) -> _Judged:
        checked, usable, demands = self._checked_with_lemmas(question, written)
        errors: list[CilogicError] = []
        parts = list(with_lemmas(checked, demands))
        for part in parts:
            found = [error for error in part.all_errors() if error.code != "auto-skipped"]
            found += [error for _, error in refusals(part, demands)]
            errors += sorted(found, key=lambda error: error.place.line or 0)
        if excess := too_long(checked, demands):
            errors.insert(0, excess)
        if not errors and checked.proof is None:
            errors.append(InputError("no-proof", "the proof could not be checked", written.source.place()))
        theorem = held(checked, demands) if checked.lines else checked
        judged = self._with_reasons(question, written, theorem, [*reversed(parts[1:])], errors)
        if not (errors and question.theorem.partial and theorem.lines) or excess:
            return judged
        share, note = self._share(question, theorem, usable)
        earned = Fraction(int(question.points * share * 100), 100) if share < 1 else question.points
        return judged._replace(mark=replace(judged.mark, earned=earned, note=note))

    def _share(self, question: ExerciseQuestion, theorem: Theorem, lemmas: dict[str, Theorem]) -> tuple[Fraction, str]:
        """Of a skeleton, only what the student has added counts."""
        from cilogic.grading.credit.share import NOTHING_PROVED, partial_credit

        if question.is_false:
            return Fraction(0), NOTHING_PROVED
        context = self._context(theorem)
        earlier = [self.exercise.questions[name].theorem for name in question.earlier]
        share, note = partial_credit(theorem, self.script, context, lemmas, earlier)
        if not (question.theorem.lines and 0 < share < 1):
            return share, note
        lemmas = self._given(question)
        skeleton = check_theorem(question.theorem, self.script, context, lemmas, Budget(), auto=False)
        given, _ = partial_credit(skeleton, self.script, context, lemmas, earlier)
        if share <= given:
            return Fraction(0), "no partial credit: the proof is no further than the sheet's own outline"
        return (share - given) / (1 - given), note + (", less those that the sheet gave" if given else "")

    def _given(self, question: ExerciseQuestion) -> dict[str, Theorem]:
        """The exercise's lemmas, and its earlier questions by name, with no proof."""
        return self.exercise.lemmas | {name: self.exercise.questions[name].theorem for name in question.earlier}

    def _with_reasons(
        self,
        question: ExerciseQuestion,
        written: Theorem,
        theorem: Theorem,
        lemmas: list[Theorem],
        errors: list[CilogicError],
    ) -> _Judged:
        if errors:
            changes = tuple(self._changes(question, written))
            errors = list(dict.fromkeys([*errors, *changes]))
            theorem = replace(theorem, errors=(*theorem.errors, *changes), proof=None)
        reasons = tuple(map(Reason.of, errors[:MAX_REASONS]))
        return _Judged(theorem, lemmas, Mark(theorem.name, question.points, reasons, written.attempted))

    def _checked_with_lemmas(
        self, question: ExerciseQuestion, answer: Theorem
    ) -> tuple[Theorem, dict[str, Theorem], Demands]:
        """The answer, checked after the student's lemmas that it needs, and the lemmas that it could name."""
        budget, allowance, given = Budget(), question.allowance, self._given(question)
        checked: dict[Theorem, Theorem] = {}
        followed: set[Theorem] = set()

        def earned(written: Theorem) -> Theorem | None:
            """An earlier question that may be used is taken as it stands."""
            name = self.question_of.get(written, "")
            if name not in question.earlier or not allowance.names(name):
                return None
            return theorem if (theorem := self._judge(name).theorem).proof else None

        needed, pending = {answer}, [answer]
        while pending:
            for other in self._uses(pending.pop()).values():
                if other not in needed:
                    needed.add(other)
                    pending += [] if earned(other) else [other]
        for written in sorted(needed, key=lambda theorem: theorem.source.line):
            if theorem := earned(written):
                checked[written] = theorem
                continue
            lemmas = given | {name: checked[other] for name, other in self._uses(written).items()}
            checked[written] = theorem = self._checked(question, written, lemmas, budget)
            # Another question that has no proof gives its own reasons. The line that applies it is refused.
            if theorem.proof or written not in self.question_of:
                followed.add(theorem)
        literal, own = question.theorem.literal or self.script.literal, set(checked.values())
        demands = Demands(question.theorem.name, allowance, literal, own.__contains__, followed.__contains__)
        return checked[answer], lemmas, demands

    def _uses(self, theorem: Theorem) -> dict[str, Theorem]:
        """The student's earlier theorems that this one may be naming. One that no question needs costs no time."""
        written = [line.written for line in theorem.lines or () if line.written]
        words = [word.text for line in written for word in (line.rule, *line.citations)]
        words += [word.text for line in written for _, reason in line.links for word in reason]
        names = (name for word in words for name in (word, word.removesuffix(".")) if name in self.own)
        return {name: self.own[name] for name in names if self.own[name].source.line < theorem.source.line}

    def _checked(
        self, question: ExerciseQuestion, written: Theorem, lemmas: dict[str, Theorem], budget: Budget
    ) -> Theorem:
        """Under the question's `allow` and `literal`. A lemma that answers no question also has its network."""
        if answered := self.exercise.questions.get(self.question_of.get(written, "")):
            stated = replace(
                answered.theorem, goal=answered.goal, question=None, settles=bool(answered.theorem.question)
            )
        else:
            stated = Theorem(written.name, written.source, written.premises, written.goal)
            stated = replace(stated, own_network=question.theorem.own_network)
        context, asking = self._context(stated), question.theorem
        # The student's names for premises are kept. Their formulas count only if the context has them too.
        names = (*self.submission.script.premises, *stated.premises, *written.premises)
        theorem = replace(stated, source=written.source, premises=names, lines=written.lines, errors=written.errors)
        theorem = replace(theorem, allowed=asking.allowed, literal=asking.literal)
        theorem = Resolver(self.script, lemmas).resolve(theorem)  # among the exercise's names, too
        theorem = check_theorem(theorem, self.script, context, lemmas, budget, auto=False)
        for error in theorem.all_errors():
            if error.code == "not-a-premise" and not {formula for _, formula in names} <= set(context.premises):
                error.message = "this line rests on a premise that the exercise does not give"
                error.hint = "added and edited premises earn no points"
            elif error.code == "unknown-rule" and (ignored := self.submission.ignored_imports):
                error.hint = f"the exercise does not import `{ignored[0]}`, so its lemmas cannot be used"
        renamed = [premise for premise in names if premise.name and premise.formula in context.premises]
        renamed = [premise for premise in renamed if premise not in self.script.premises]
        return replace(theorem, premises=tuple(dict.fromkeys([*stated.premises, *renamed])))

    def _context(self, theorem: Theorem) -> Context:
        return replace(self.script.context(theorem), solver_seconds=self.solver_seconds)

    def _changes(self, question: ExerciseQuestion, written: Theorem) -> Iterator[CilogicError]:
        """Why a file that is valid by itself may still have lost the points."""
        if written.errors:
            return
        stated, place = question.theorem, written.source.place()
        given = self.script.context(stated).premises
        for _, formula in (*self.submission.script.premises, *written.premises):
            if formula not in given:
                yield InputError("changed-premise", f"`{show(formula)}` is not a premise of the exercise", place)
        is_settled = stated.question and question.goal and _asked(written).partition(" ")[2] == show(question.goal)
        if _asked(written) != _asked(stated) and not is_settled:
            yield InputError("changed-goal", f"the exercise asks `{_asked(stated)}`, and that was marked", place)


def _asked(theorem: Theorem) -> str:
    match theorem.question:
        case Refute(claim, _, or_prove):
            return f"{'settle' if or_prove else 'refute'} {show(claim)}"
        case Find(term, tolerance):
            return f"find {show(term)}" + (f" within {number_text(tolerance)}" if tolerance else "")
    return f"show {show(theorem.goal)}" if theorem.goal else ""
