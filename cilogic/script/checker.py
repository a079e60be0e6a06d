"""Turning a theorem's lines into kernel steps. Nothing here is trusted: the kernel sees every step."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from cilogic.elaborate.arithmetic import is_arithmetic, is_linear
from cilogic.elaborate.routine import has_routine_steps
from cilogic.elaborate.tactics import Tactics
from cilogic.errors import CilogicError, LimitError, nearest
from cilogic.kernel import RULES, Context, Proof, Rejection
from cilogic.kernel.core.abbreviations import same
from cilogic.logic.formulas import And, Formula, Independence, Term
from cilogic.logic.scopes import Scope
from cilogic.script.cautions import cautions
from cilogic.script.diagnosis import GAPS, explain, import_hint
from cilogic.script.document import Citation, Line, Link, Script, Theorem, located
from cilogic.script.lemmas import Budget
from cilogic.script.questions import check_answer
from cilogic.script.resolver import unnamed_rule
from cilogic.script.textbook import Textbook, ends_of
from cilogic.syntax.printer import show
from cilogic.syntax.statements import ProofLine
from cilogic.wording import how_to_expand, where_rules_are

AUTO_SECONDS = 10.0
MAX_BAD_LINES = 200  # of one theorem
MAX_PREMISES_IN_SCOPE = 1_000_000  # the file's premises times its theorems

# No routine step mends these refusals.
_FINAL = ("rule-not-in-system", "lemma-unproved", "wrong-kind", "outside-language", "qugen-conclusion", "qugen-premise")
_WITH_ARITHMETIC = ("QU1", "QU2", "QU3", "Ax", "Intro")  # as single steps they cite nothing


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
    theorem: Theorem,
    script: Script,
    context: Context,
    lemmas: Mapping[str, Theorem],
    budget: Budget,
    auto: bool = True,
    advise: bool = True,
) -> Theorem:
    """A copy of a resolved theorem in which each line has its status and error, with a proof if it has earned one.

    Without `advise`, a refused line is not searched for the idea that it lacks.
    """
    if theorem.question:
        return check_answer(theorem, context)
    if theorem.lines is None:
        return theorem if theorem.errors else theorem.with_error(Rejection("no-proof", "this theorem has no proof"))
    checker = _Checker(theorem, script.within(theorem), context, lemmas, budget, auto, advise)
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
        advise: bool,
    ) -> None:
        self.theorem, self.script, self.lemmas, self.budget, self.auto = theorem, script, lemmas, budget, auto
        self.tactics = Tactics(context)
        self.advise, self.is_literal = advise, context.strict or theorem.literal or script.literal
        self.textbook = Textbook(self.tactics, theorem, script, lemmas, budget)
        self.premises = {name: formula for name, formula in script.premises_of(theorem) if name}
        self.premise_steps: dict[Formula, int] = {}
        self.labels: dict[str, int | None] = {}  # the step that states each line, if any does

    @cached_property
    def withholds(self) -> bool:
        return self.script.withholds_values(self.theorem)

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
        lemmas = [self.lemmas[name] for name in line.named if self._is_lemma(name, written.statement)]
        self.textbook.routine.clear()
        start = len(self.tactics)
        by_link: list[list[int]] = []
        step: int | None = None
        try:
            if written.label in self.labels or written.label in self.premises:
                error = Rejection("repeated-label", f"the label {written.label} is already in use")
                raise located(error, line.source.place(written.label_span))
            if line.premise and same(self.premises[line.premise], written.statement):
                step = self.tactics.add(written.statement, "Premise", multipliers=written.multipliers)
            else:
                for link in line.links:
                    self._require_known(line, link)
                    by_link.append([self._cite(label, each, line) for each in link.citations for label in each.labels])
                step = self._justify(line, written, by_link)
        except _Unusable:
            pass
        except CilogicError as fault:
            if isinstance(fault, Rejection):
                cited = [self.tactics.step(other).statement for steps in by_link for other in steps]
                fault = explain(fault, written, line.rule if len(line.links) == 1 else None, cited, self.withholds)
            line = line._replace(status="gap" if fault.code in GAPS else "rejected", error=located(fault, line.place))
        status = line.status if step is None else "accepted"
        if step is None and not isinstance(written.statement, Scope):
            step = self.tactics.admit(written.statement)
        self.labels[written.label] = step
        if step is not None and isinstance(written.statement, And):
            names = [name for name in line.named if name != "auto"] + sorted(self.textbook.routine & {"IND"})
            reasons = names, [other for steps in by_link for other in steps]
            self.textbook.chains[step] = reasons if status == "accepted" else None
        steps, routine = range(start, len(self.tactics)), frozenset(self.textbook.routine)
        return line._replace(status=status, steps=steps, lemmas=tuple(lemmas), routine=routine)

    def finish(self, goal: Formula, lines: list[Line]) -> Proof | None:
        if not lines:
            raise Rejection("no-proof", "the proof has no lines")
        last = lines[-1].written
        if last is None or (step := self.labels[last.label]) is None:
            return None
        if not self.is_literal and not isinstance(last.statement, Scope) and not same(last.statement, goal):
            self.textbook.reach(goal, step)
            lines[-1] = lines[-1]._replace(routine=frozenset(self.textbook.routine))
        try:
            return self.tactics.finish(goal)
        except Rejection as error:
            if error.code == "gap":  # its line says so already
                return None
            message = f"the last line is `{show(last.statement)}`, but the goal is `{show(goal)}`"
            ends = None if isinstance(last.statement, Scope) else ends_of(last.statement)
            if ends and same(ends, goal) and not self.is_literal:
                message = "the two ends of this chain do not follow from its links"
                raise Rejection(error.code, message, hint="cite a line that shows each divisor to be above 0") from None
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

    def _justify(self, line: Line, written: ProofLine, cited: list[list[int]]) -> int:
        """`cited` has the steps that each link cites."""
        if any("?" in link.named[:1] for link in line.links):
            raise Rejection("gap", "this line is an open gap")
        if len(line.links) == 1:
            return self._link(line, line.links[0], cited[0], written.multipliers)
        if self.is_literal:
            raise self._unsaid("a line has one `by`", "give each link a line of its own")
        steps = []
        for link, own in zip(line.links, cited, strict=True):
            try:
                steps.append(self._link(line, link, own, None))
            except Rejection as fault:
                raise located(fault, line.source.place(link.span)) from None
        is_sum = all(is_linear(self.tactics.formula(step)) for step in steps)
        rule = "Ineq" if is_sum and "Prop" not in self.textbook.permitted else "Prop"
        if rule not in self.textbook.permitted:
            raise Rejection("not-allowed", "a chain is joined by Prop, which the theorem does not allow")
        self.textbook.routine.add(rule)
        return self.tactics.add(written.statement, rule, *steps)

    def _link(self, line: Line, link: Link, cited: list[int], multipliers: tuple[Term, ...] | None) -> int:
        """One step if the rule accepts the link as it stands, and otherwise the routine steps too."""
        statement, names = link.statement, list(link.named)
        is_premise = not names and len(cited) == 1 and link.citations[0].labels[0] in self.premises
        try:
            if len(names) == 1:
                return self._step(statement, names[0], cited, multipliers)
            if is_premise:
                return self._step(statement, "Premise", cited, multipliers)
            if self.is_literal:
                raise self._unsaid("a line names one rule", "state each axiom or lemma on a line of its own")
            if not names and "Prop" in self.textbook.permitted and unnamed_rule(statement) == "Prop":
                self.textbook.routine.add("Prop")
                with suppress(Rejection):
                    return self._step(statement, "Prop", cited, multipliers)
            sources = " and ".join([*names, *(["the cited lines"] if cited else [])])
            raise Rejection("does-not-follow", f"the formula does not follow from {sources}")
        except Rejection as refusal:
            kinds = {type(self.tactics.step(step).statement) for step in cited}
            is_final = self.is_literal or refusal.code in _FINAL or multipliers or Scope in kinds
            rules = [name for name in names if not self._is_lemma(name, statement)]
            if is_final or isinstance(statement, Scope) or not has_routine_steps(statement, rules):
                raise
            if not names and Independence in kinds and is_arithmetic(statement) and "IND" in self.textbook.permitted:
                names = ["IND"]  # `by independent, 1` names its idea
                self.textbook.routine.add("IND")
            if refusal.code == "citation-count" and cited and names[0] in _WITH_ARITHMETIC:
                refusal = Rejection(
                    "does-not-follow", f"the formula does not follow from {names[0]} and the cited lines"
                )
            elif refusal.code == "qu3-form" and {"Prop", "QUGen", "Ineq"} <= self.textbook.permitted:
                refusal.hint = "the parts must exclude each other, and together make up the whole"
            self.budget.allow_uses(sum(name in self.lemmas for name in names))
            return self.textbook.justify(statement, (names, cited), refusal, self.advise)

    def _unsaid(self, rule: str, hint: str) -> Rejection:
        if self.tactics.context.strict:
            return Rejection("not-strict", f"in a strict proof {rule}", hint=how_to_expand())
        return Rejection("not-literal", f"in a `literal` proof {rule}", hint=hint)

    def _is_lemma(self, name: str, statement: Formula | Scope) -> bool:
        is_rule = name == "auto" or (name in RULES and (isinstance(statement, Scope) or not RULES[name].makes_table))
        return name in self.lemmas and not is_rule

    def _require_known(self, line: Line, link: Link) -> None:
        for position, name in enumerate(link.named):
            if self._is_lemma(name, link.statement) or (position == 0 and (name in RULES or name in ("auto", "?"))):
                continue
            if name in ("auto", "?"):
                error = Rejection("bad-citation", f"`{name}` stands right after `by`, or not at all")
            elif name not in RULES:
                words = line.source.text[link.span.start :].replace(",", " ").split()
                hint = import_hint(words) or nearest(name, [*RULES, "auto", *self.lemmas])
                message = f"there is no rule or earlier theorem `{name}`"
                error = Rejection("unknown-rule", message, hint=hint or f"{where_rules_are()} lists the rules")
            elif not RULES[name].needs <= (system := self.tactics.context.system).rules:
                error = Rejection("rule-not-in-system", f"{name} is not a rule of {system.name}")
            else:
                continue
            raise located(error, line.source.place(link.span))

    def _step(
        self, statement: Formula | Scope, rule: str, cited: list[int], multipliers: tuple[Term, ...] | None
    ) -> int:
        tactics, is_lemma = self.tactics, self._is_lemma(rule, statement)
        if rule == "auto" and not self.auto:
            raise Rejection("auto-skipped", "no prover was run for this line")
        if is_lemma or rule == "auto":
            if tactics.context.strict:
                raise Rejection("not-strict", f"a strict proof cannot use `{rule}`", hint=how_to_expand())
            if isinstance(statement, Scope) or any(isinstance(tactics.step(step).statement, Scope) for step in cited):
                raise Rejection("wrong-kind", f"`{rule}` is about formulas, not tables")
            if multipliers:
                raise Rejection("unexpected-multipliers", f"`{rule}` takes no multipliers")
            if not is_lemma:
                return self._auto(statement, cited)
            self.budget.allow_uses(1)
            return self.textbook.lemma(rule).apply(tactics, statement, cited, self.budget)
        if rule == "Ax" and self.script.interval_axioms and not cited:
            return self._interval_axiom(statement)
        if rule == "Premise" and len(cited) == 1 and tactics.step(cited[0]).rule == "Premise":  # `by Premise name`
            if not same(named := tactics.formula(cited[0]), statement):
                raise Rejection("not-a-premise", "this formula is not the premise that it names", named)
            cited = []
        return tactics.add(statement, rule, *cited, multipliers=multipliers)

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
