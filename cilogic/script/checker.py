"""Turning a theorem's lines into kernel steps. Nothing here is trusted: the kernel sees every step."""

from __future__ import annotations

import re
from collections.abc import Mapping

from cilogic.elaborate.tactics import Tactics
from cilogic.errors import CilogicError, LimitError, Place, nearest
from cilogic.kernel import RULES, Context, Proof, Rejection
from cilogic.kernel.core.abbreviations import same
from cilogic.logic.formulas import And, Formula
from cilogic.logic.scopes import Scope
from cilogic.script.diagnosis import explain
from cilogic.script.document import Line, Script, Theorem
from cilogic.script.lemmas import Budget, apply_lemma
from cilogic.script.questions import check_answer
from cilogic.syntax.printer import show
from cilogic.syntax.statements import ProofLine, Word

AUTO_SECONDS = 10.0
MAX_BAD_LINES = 200  # of one theorem
MAX_PREMISES_IN_SCOPE = 1_000_000  # the file's premises times its theorems
MAX_LINES_IN_RANGES = 1_000_000  # cited as in `3-9`, in one script

_RULE_NAMES = {name.casefold(): name for name in (*RULES, "auto", "?")} | {
    "assume": "Premise",
    "assumption": "Premise",
}
RANGE = re.compile(r"([0-9]{1,7})(?:-|–|\.\.)([0-9]{1,7})")


def rule_named(name: str) -> str | None:
    """The rule's own spelling, whatever the case of `name`."""
    return _RULE_NAMES.get(name.casefold())


def check_script(script: Script, strict: bool = False) -> Script:
    if len(script.theorems) * (len(script.premises) + len(script.interval_axioms)) > MAX_PREMISES_IN_SCOPE:
        message = f"the file's premises times its theorems come to more than {MAX_PREMISES_IN_SCOPE:,}"
        hint = "move each premise into the theorems that use it"
        script.errors.append(LimitError("too-many-premises", message, script.theorems[0].source.place(), hint))
        return script
    lemmas = {theorem.name: theorem for other in script.imported() for theorem in other.theorems}
    budget = Budget()
    for theorem in script.theorems:
        check_theorem(theorem, script, script.context(theorem, strict), lemmas, budget)
        lemmas[theorem.name] = theorem
    return script


def check_theorem(
    theorem: Theorem, script: Script, context: Context, lemmas: Mapping[str, Theorem], budget: Budget
) -> None:
    """Give each line its status and error, and the theorem its proof if it has earned one."""
    if theorem.question:
        return check_answer(theorem, context)
    if theorem.lines is None:
        if not theorem.errors:
            theorem.errors.append(_at(Rejection("no-proof", "this theorem has no proof"), theorem.source.place()))
        return
    checker = _Checker(theorem, script, context, lemmas, budget)
    try:
        checker.check_all(theorem.lines)
        if theorem.goal is not None:
            proof = checker.finish(theorem.goal, theorem.lines)
            theorem.proof = None if theorem.all_errors() else proof
    except LimitError as error:
        theorem.errors.append(error.with_traceback(None))
    theorem.steps = tuple(map(checker.tactics.step, range(len(checker.tactics))))


def _at(error: CilogicError, place: Place) -> CilogicError:
    if error.place.line is None:
        error.place = place
    return error.with_traceback(None)


class _Unusable(Exception):
    """A cited line has already been reported, and gives nothing to check against."""


class _Checker:
    def __init__(
        self, theorem: Theorem, script: Script, context: Context, lemmas: Mapping[str, Theorem], budget: Budget
    ) -> None:
        self.theorem, self.script, self.lemmas, self.budget = theorem, script, lemmas, budget
        self.tactics = Tactics(context)
        self.premises = {name: formula for name, formula in script.premises + theorem.premises if name}
        self.premise_steps: dict[Formula, int] = {}
        self.labels: dict[str, int | None] = {}
        self.last_use: dict[str, int] = {}

    def check_all(self, lines: list[Line]) -> None:
        for index, line in enumerate(lines):
            for word in line.written.citations if line.written else ():
                labels = self._labels_in(word)
                self.budget.lines_in_ranges += len(labels) - 1
                if self.budget.lines_in_ranges > MAX_LINES_IN_RANGES:
                    message = f"the script's ranges cite more than {MAX_LINES_IN_RANGES:,} lines"
                    raise LimitError("too-many-citations", message, line.source.place(word.offset))
                self.last_use.update(dict.fromkeys(labels, index))
        bad = 0
        for index, line in enumerate(lines):
            if bad == MAX_BAD_LINES:
                raise LimitError("too-many-errors", f"checking stopped after {bad} bad lines", line.source.place())
            self.check(line, index)
            bad += line.status == "rejected"

    def check(self, line: Line, index: int) -> None:
        written, start = line.written, len(self.tactics)
        if written is None:
            self.labels[line.source.label or ""] = None
            return
        cited: list[int] = []
        step: int | None = None
        try:
            if written.label in self.labels or written.label in self.premises:
                raise Rejection("repeated-label", f"the label {written.label} is already in use")
            self._name_rule(line, written)
            cited = [self._cite(label, word, line) for word in written.citations for label in self._labels_in(word)]
            step = self._justify(line, written, cited)
            line.status = "accepted"
        except _Unusable:
            pass
        except CilogicError as error:
            if isinstance(error, Rejection):
                error = explain(error, written, line.rule, [self.tactics.formula(other) for other in cited])
            line.status = "gap" if error.code == "gap" else "rejected"
            line.error = _at(error, line.source.place(written.rule.offset))
        if step is None and not isinstance(written.statement, Scope):
            step = self.tactics.admit(written.statement)
        line.steps = range(start, len(self.tactics))
        self.labels[written.label] = step
        for word in written.citations:
            if self.last_use.get(word.text) == index and (finished := self.labels.get(word.text)) is not None:
                self.tactics.release(finished)

    def finish(self, goal: Formula, lines: list[Line]) -> Proof | None:
        try:
            if not lines:
                raise Rejection("no-proof", "the proof has no lines")
            last = lines[-1].written
            if last is None or self.labels[last.label] is None:
                return None
            try:
                return self.tactics.finish(goal)
            except Rejection as error:
                if error.code == "gap":  # its line says so already
                    return None
                message = f"the last line is `{show(last.statement)}`, but the goal is `{show(goal)}`"
                raise Rejection(error.code, message, goal) from None
        except CilogicError as error:
            self.theorem.errors.append(_at(error, (lines[-1] if lines else self.theorem).source.place()))
            return None

    def _labels_in(self, word: Word) -> list[str]:
        span = RANGE.fullmatch(word.text)
        if span and 0 < int(span[2]) - int(span[1]) < len(self.theorem.lines or ()):
            return [str(label) for label in range(int(span[1]), int(span[2]) + 1)]
        return [self._spelling(word)]

    def _spelling(self, word: Word) -> str:
        """The word without a full stop, unless that is part of a name."""
        return word.text if word.text in self.lemmas or word.text in self.premises else word.text.removesuffix(".")

    def _name_rule(self, line: Line, written: ProofLine) -> None:
        name = self._spelling(written.rule)
        rule = rule_named(name)
        # A theorem may be called `chain` or `sum`, since those rules never state a formula.
        if rule in RULES and RULES[rule].makes_table and not isinstance(written.statement, Scope):
            rule = None if name in self.lemmas or name in self.premises else rule
        if rule is None and name in self.premises and not written.citations:
            rule = "Premise"
        line.rule, line.lemma = rule or name, None if rule else self.lemmas.get(name)

    def _cite(self, label: str, word: Word, line: Line) -> int:
        if label in self.labels:
            step = self.labels[label]
            if step is None:
                raise _Unusable
            return step
        if label in self.premises:
            formula = self.premises[label]
            if formula not in self.premise_steps:
                self.premise_steps[formula] = self.tactics.add(formula, "Premise")
            return self.premise_steps[formula]
        if self.theorem.errors or self.script.errors:  # it may be a premise that could not be read
            raise _Unusable
        if any(other.written and other.written.label == label for other in (self.theorem.lines or ())[:10_000]):
            error = Rejection("bad-citation", f"line {label} does not come before this one")
        else:
            hint = nearest(label, self.premises)
            error = Rejection("bad-citation", f"there is no line or premise `{label}`", hint=hint)
        raise _at(error, line.source.place(word.offset))

    def _justify(self, line: Line, written: ProofLine, cited: list[int]) -> int:
        tactics, statement, rule = self.tactics, written.statement, line.rule or ""
        if rule == "?":
            raise Rejection("gap", "this line is an open gap")
        if line.lemma or rule == "auto":
            if tactics.context.strict:
                raise Rejection("not-strict", f"a strict proof cannot use `{rule}`", hint="run `cilogic expand`")
            if any(isinstance(part, Scope) for part in (statement, *map(tactics.formula, cited))):
                raise Rejection("wrong-kind", f"`{rule}` is about formulas, not tables")
            if written.multipliers:
                raise Rejection("unexpected-multipliers", f"`{rule}` takes no multipliers")
        if line.lemma and not isinstance(statement, Scope):
            return apply_lemma(tactics, line.lemma, statement, cited, self.script.vocabulary, self.budget)
        if rule == "auto" and not isinstance(statement, Scope):
            return self._auto(statement, cited)
        if rule not in RULES:
            hint = nearest(rule, [*RULES, "auto", *self.lemmas]) or "`cilogic rules` lists the rules"
            raise Rejection("unknown-rule", f"there is no rule or earlier theorem `{rule}`", hint=hint)
        if rule == "Ax" and self.script.interval_axioms and not cited:
            return self._interval_axiom(statement)
        if rule == "Premise" and len(cited) == 1 and tactics.step(cited[0]).rule == "Premise":
            named, cited = tactics.formula(cited[0]), []  # `by Premise name`
        else:
            named = self.premises.get(self._spelling(written.rule)) if rule == "Premise" else None
        if named and not same(named, statement):
            raise Rejection("not-a-premise", "this formula is not the premise that it names", named)
        return tactics.add(statement, rule, *cited, multipliers=written.multipliers)

    def _interval_axiom(self, statement: Formula | Scope) -> int:
        """The members of an interval network's Ax(B) are ordinary premises, one for each end."""
        if isinstance(statement, And) and not self.tactics.context.strict:
            ends = [self.tactics.add(end, "Premise") for end in statement.operands]
            return self.tactics.add(statement, "Prop", *ends)
        return self.tactics.add(statement, "Premise")

    def _auto(self, statement: Formula, cited: list[int]) -> int:
        from cilogic.provers.problem import GaveUp, Problem
        from cilogic.provers.schedule import decide
        from cilogic.solvers.deadline import Deadline

        context = self.tactics.context
        known = {self.tactics.formula(step): step for step in cited}
        usable = Context(context.system, tuple(known) or context.premises, context.network)
        answer = decide(Problem(usable, Deadline(AUTO_SECONDS)), statement)
        if isinstance(answer, GaveUp):
            raise LimitError("auto-unknown", f"the prover found neither a proof nor a countermodel: {answer.reason}")
        if not isinstance(answer, Proof):
            message = f"the formula does not follow from {'the cited lines' if cited else 'the premises'}"
            raise Rejection("auto-refuted", message)
        return self.tactics.restate(statement, self.tactics.include(answer, known))
