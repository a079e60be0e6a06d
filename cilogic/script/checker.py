"""Turning a theorem's lines into kernel steps. Nothing here is trusted: the kernel sees every step."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from cilogic.elaborate.tactics import Tactics
from cilogic.errors import CilogicError, LimitError, nearest
from cilogic.kernel import RULES, Context, Proof, Rejection
from cilogic.kernel.core.abbreviations import same
from cilogic.logic.formulas import And, Formula
from cilogic.logic.scopes import Scope
from cilogic.script.cautions import cautions
from cilogic.script.diagnosis import GAPS, explain
from cilogic.script.document import Citation, Line, Script, Theorem, located
from cilogic.script.lemmas import Budget, apply_lemma
from cilogic.script.questions import check_answer
from cilogic.syntax.printer import show
from cilogic.syntax.statements import ProofLine

AUTO_SECONDS = 10.0
MAX_BAD_LINES = 200  # of one theorem
MAX_PREMISES_IN_SCOPE = 1_000_000  # the file's premises times its theorems


def check_script(script: Script, strict: bool = False, auto: bool = True) -> Script:
    """A copy with each theorem checked. Without `auto` no prover is run for a line: it is a gap, `auto-skipped`."""
    if len(script.theorems) * (len(script.premises) + len(script.interval_axioms)) > MAX_PREMISES_IN_SCOPE:
        message = f"the file's premises times its theorems come to more than {MAX_PREMISES_IN_SCOPE:,}"
        hint = "move each premise into the theorems that use it"
        error = LimitError("too-many-premises", message, script.theorems[0].source.place(), hint)
        return replace(script, errors=[*script.errors, error])
    lemmas, budget = script.imported_lemmas(), Budget()
    theorems, found = [], list(script.cautions)
    for theorem in script.theorems:
        checked = check_theorem(theorem, script, script.context(theorem, strict), lemmas, budget, auto)
        lemmas[theorem.name] = checked
        theorems.append(checked)
        found += cautions(checked, script)
    return replace(script, theorems=theorems, errors=list(script.errors), cautions=found)


def check_theorem(
    theorem: Theorem, script: Script, context: Context, lemmas: Mapping[str, Theorem], budget: Budget, auto: bool = True
) -> Theorem:
    """A copy of a resolved theorem in which each line has its status and error, with a proof if it has earned one."""
    if theorem.question:
        return check_answer(theorem, context)
    if theorem.lines is None:
        return theorem if theorem.errors else theorem.with_error(Rejection("no-proof", "this theorem has no proof"))
    checker = _Checker(theorem, script.within(theorem), context, lemmas, budget, auto)
    lines, errors, proof = list(theorem.lines), theorem.errors, None
    try:
        checker.check_all(lines)
        proof = None if theorem.goal is None else checker.finish(theorem.goal, lines)
    except CilogicError as error:
        errors += (located(error, (lines[-1] if lines else theorem).source.place()),)
    if errors or any(line.error for line in lines):
        proof = None
    steps = tuple(map(checker.tactics.step, range(len(checker.tactics))))
    return replace(theorem, lines=tuple(lines), errors=errors, proof=proof, steps=steps)


class _Unusable(Exception):
    """A cited line has already been reported, and gives nothing to check against."""


class _Checker:
    def __init__(
        self,
        theorem: Theorem,
        script: Script,
        context: Context,
        lemmas: Mapping[str, Theorem],
        budget: Budget,
        auto: bool,
    ) -> None:
        self.theorem, self.script, self.lemmas, self.budget, self.auto = theorem, script, lemmas, budget, auto
        self.tactics = Tactics(context)
        self.premises = {name: formula for name, formula in script.premises_of(theorem) if name}
        self.premise_steps: dict[Formula, int] = {}
        self.labels: dict[str, int | None] = {}  # the step that states each line, if any does

    def check_all(self, lines: list[Line]) -> None:
        """Put each line's checked copy in its place, and free each table after its last use."""
        last_use = {label: index for index, line in enumerate(lines) for label in line.cited}
        bad = 0
        for index, line in enumerate(lines):
            if bad == MAX_BAD_LINES:
                raise LimitError("too-many-errors", f"checking stopped after {bad} bad lines", line.source.place())
            if line.written is None or line.error:
                self.labels[line.label] = None
            else:
                lines[index] = self._checked(line, line.written)
            if lines[index].status == "rejected":
                bad += 1
            for label in line.cited:
                if last_use[label] == index and (step := self.labels.get(label)) is not None:
                    self.tactics.release(step)

    def _checked(self, line: Line, written: ProofLine) -> Line:
        if line.by_lemma:
            line = line._replace(lemma=self.lemmas.get(line.rule or ""))
        start = len(self.tactics)
        cited: list[int] = []
        step: int | None = None
        try:
            if written.label in self.labels or written.label in self.premises:
                error = Rejection("repeated-label", f"the label {written.label} is already in use")
                raise located(error, line.source.place(written.label_span))
            cited = [self._cite(label, citation, line) for citation in line.citations for label in citation.labels]
            step = self._justify(line, written, cited)
        except _Unusable:
            pass
        except CilogicError as fault:
            if isinstance(fault, Rejection):
                fault = explain(fault, written, line.rule, [self.tactics.step(other).statement for other in cited])
            line = line._replace(status="gap" if fault.code in GAPS else "rejected", error=located(fault, line.place))
        status = line.status if step is None else "accepted"
        if step is None and not isinstance(written.statement, Scope):
            step = self.tactics.admit(written.statement)
        self.labels[written.label] = step
        return line._replace(status=status, steps=range(start, len(self.tactics)))

    def finish(self, goal: Formula, lines: Sequence[Line]) -> Proof | None:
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

    def _cite(self, label: str, citation: Citation, line: Line) -> int:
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
        if any(other.written and other.label == label for other in (self.theorem.lines or ())[:10_000]):
            error = Rejection("bad-citation", f"line {label} does not come before this one")
        else:
            hint = nearest(label, self.premises)
            error = Rejection("bad-citation", f"there is no line or premise `{label}`", hint=hint)
        raise located(error, line.source.place(citation.span))

    def _justify(self, line: Line, written: ProofLine, cited: list[int]) -> int:
        tactics, statement, rule = self.tactics, written.statement, line.rule or ""
        if rule != "?" and (len(line.links) > 1 or len(line.named) > 1):
            raise Rejection("bad-citation", "a line has one rule")
        if rule == "?":
            raise Rejection("gap", "this line is an open gap")
        if rule == "auto" and not self.auto:
            raise Rejection("auto-skipped", "no prover was run for this line")
        if line.lemma or rule == "auto":
            if tactics.context.strict:
                raise Rejection("not-strict", f"a strict proof cannot use `{rule}`", hint="run `cilogic expand`")
            if any(isinstance(part, Scope) for part in (statement, *(tactics.step(step).statement for step in cited))):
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
        named = self.premises[line.premise] if line.premise else None
        if rule == "Premise" and len(cited) == 1 and tactics.step(cited[0]).rule == "Premise":
            named, cited = tactics.formula(cited[0]), []  # `by Premise name`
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
