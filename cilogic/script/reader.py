"""Putting a script's statements together: declarations, premises and theorems."""

from __future__ import annotations

import re
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING, Protocol

from cilogic.errors import CilogicError, InputError
from cilogic.logic import algebra
from cilogic.logic.formulas import Formula, Likelihood, Parameter, Term
from cilogic.logic.numbers import read_decimal
from cilogic.logic.traversal import walk
from cilogic.script.document import Find, Line, Premise, Refute, Script, Theorem
from cilogic.script.resolver import Resolver
from cilogic.syntax.layout import split_statements
from cilogic.syntax.script import parse_statement
from cilogic.syntax.source import Source
from cilogic.syntax.statements import Assertion, Declaration, Directive, ProofLine, Quantity, Statement
from cilogic.systems import combine, system

if TYPE_CHECKING:
    from cilogic.logic.network import Network

MAX_ERRORS = 200

_POINTS = re.compile(r"[0-9]{1,6}(\.[0-9]{1,6})?")


class Loader(Protocol):
    """How a script reaches other files."""

    def network(self, name: str, script: Script) -> Network: ...

    def imported(self, name: str, script: Script) -> Script: ...


def number_of(term: Term) -> Fraction | None:
    """The value of plain arithmetic. None if it has a likelihood or a parameter, or divides by zero."""
    if any(isinstance(node, Likelihood | Parameter) for node in walk(term)):
        return None
    value = algebra.ratio(term)
    divisor = value.denominator.get(algebra.UNIT)
    return Fraction(value.numerator.get(algebra.UNIT, 0)) / divisor if divisor and all(value.divisors) else None


class _Draft:
    """The theorem that is being read."""

    def __init__(self, name: str, source: Source) -> None:
        self.heading = Theorem(name, source)
        self.premises: list[Premise] = []
        self.lines: list[Line] | None = None  # None before `proof`
        self.errors: list[CilogicError] = []
        self.late_premise: Source | None = None  # after the goal, with nothing yet to show that the theorem goes on

    def finished(self, ended: bool) -> Theorem:
        heading, errors = self.heading, self.errors
        if self.late_premise:
            message = f"it is unclear whether this premise belongs to `{heading.name}` or to the whole file"
            hint = "move it above the goal, or above the first theorem"
            errors.append(InputError("ambiguous-premise", message, self.late_premise.place(), hint))
        if heading.goal is None and heading.question is None and not errors:
            errors.append(InputError("syntax", "this theorem has no `show`", heading.source.place()))
        if self.lines is not None and not ended:
            errors.append(InputError("syntax", "this theorem's proof has no `qed`", heading.source.place()))
        lines = None if self.lines is None else tuple(self.lines)
        return replace(heading, premises=tuple(self.premises), lines=lines, errors=tuple(errors))


class Reader:
    """Fills a script from its text, and then resolves its lines. Errors are collected in the script, not raised."""

    def __init__(self, script: Script, loader: Loader) -> None:
        self.script = script
        self.loader = loader
        self.draft: _Draft | None = None
        self.names: set[str] = set()
        self.premise_names: set[tuple[_Draft | Script, str | None]] = set()
        self.block: Source | None = None  # the `network` or `countermodel` that opened a block of rows
        self.rows: list[tuple[Formula, Source]] = []
        self.error_count = 0

    def read_all(self, text: str) -> Script:
        script = self.script
        is_whole = all(map(self.read, split_statements(text, script.file)))
        if is_whole and self.block and self.block.keyword == "network":
            script.errors.append(InputError("syntax", "this network has no `end`", self.block.place()))
        self._close_theorem(ended=not is_whole)
        try:
            script.vocabulary.refuse_run_together(new_letters=False)
        except InputError as error:
            script.errors.append(error.with_traceback(None))
        script.vocabulary.remembered.clear()
        script.theorems = list(map(Resolver(script, script.imported_lemmas()).resolve, script.theorems))
        return script

    def read(self, source: Source) -> bool:
        """Take one statement, and say whether it is worth reading on."""
        try:
            self._take(parse_statement(source, self.script.vocabulary, self.block is not None), source)
        except CilogicError as error:
            if error.place.line is None and error.place.file is None:
                error.place = source.place()
            self._record(error.with_traceback(None), source)
            # Without its network, every later name would be an error too.
            return source.keyword != "network" and self.error_count <= MAX_ERRORS
        return True

    def _record(self, error: CilogicError, source: Source) -> None:
        self.error_count += 1
        if self.draft and self.draft.lines is not None and source.keyword is None:
            self.draft.lines.append(Line(source, None, status="rejected", error=error))
        else:
            (self.draft or self.script).errors.append(error)
        if self.error_count > MAX_ERRORS:
            message = f"reading stopped after {MAX_ERRORS} errors"
            self.script.errors.append(InputError("too-many-errors", message, source.place()))

    def _take(self, statement: Statement, source: Source) -> None:
        if self.block and (keyword := source.keyword):
            if self.block.keyword == "countermodel":
                self._close_theorem(ended=keyword in ("end", "qed"))
                if keyword in ("end", "qed"):
                    return
            elif keyword not in ("end", "var", "param"):
                raise InputError("syntax", "the network above has no `end`")
        match statement:
            case ProofLine():
                if self.draft is None or self.draft.lines is None:
                    raise InputError("syntax", "a numbered line belongs between `proof` and `qed`")
                self.draft.lines.append(Line(source, statement))
            case Assertion("row", _, formula):
                self.rows.append((formula, source))
            case Assertion("evidence", _, formula):
                self._evidence(formula, source)
            case Assertion("assume", name, formula):
                self._assume(Premise(name.text if name else None, formula), source)
            case Assertion("show", _, formula):
                self._ask("show", formula, None)
            case Assertion("refute", _, formula):
                self._ask("refute", None, Refute(formula))
            case Quantity("find", term, tolerance):
                margin = Fraction(0) if tolerance is None else number_of(tolerance)
                if margin is None or margin < 0:
                    raise InputError("syntax", "`within` takes a number, such as 0.001")
                self._ask("find", None, Find(term, margin))
            case Quantity("answer", term):
                self._answer(term)
            case Declaration(variables):
                for variable in variables:
                    self.script.vocabulary.declare(variable)
            case Directive(keyword, words):
                self._directive(keyword, [word.text for word in words], source)

    def _evidence(self, formula: Formula, source: Source) -> None:
        self.script.vocabulary.use_evidence(formula)
        if self.draft is None or self.draft.lines is None:
            caution = f"`evidence` on line {source.line} assumes nothing; to condition on it, write it after the bar"
            self.script.cautions.append(caution)

    def _assume(self, premise: Premise, source: Source) -> None:
        draft = self.draft
        if draft and draft.lines is not None:
            raise InputError("syntax", "a premise cannot be added inside a proof", hint="move it above `show`")
        owner = draft or self.script
        if premise.name is not None and (owner, premise.name) in self.premise_names:
            raise InputError("repeated-name", f"there is already a premise named `{premise.name}`")
        self.premise_names.add((owner, premise.name))
        owner.premises.append(premise)
        if draft is None:
            self.script.assumed_at.setdefault(premise.formula, source.line)
        elif draft.heading.goal or draft.heading.question:
            draft.late_premise = source

    def _ask(self, keyword: str, goal: Formula | None, question: Refute | Find | None) -> None:
        draft = self._before_proof(keyword)
        if goal and draft.heading.goal:
            raise InputError("syntax", "a theorem has one `show`", hint="join the goals with `&`")
        if draft.heading.goal or draft.heading.question:
            raise InputError("syntax", "a question has one `show`, `refute` or `find`")
        draft.heading = replace(draft.heading, goal=goal, question=question)

    def _answer(self, term: Term) -> None:
        draft = self._before_proof("answer")
        question = draft.heading.question
        if not isinstance(question, Find):
            raise InputError("syntax", "`answer` belongs after `find`")
        if question.answer is not None:
            raise InputError("syntax", "a question has one `answer`")
        if (answer := number_of(term)) is None:
            raise InputError("syntax", "`answer` takes one number, such as 0.25 or 3/7")
        draft.heading = replace(draft.heading, question=replace(question, answer=answer))

    def _before_proof(self, keyword: str) -> _Draft:
        if self.draft is None or self.draft.lines is not None:
            raise InputError("syntax", f"`{keyword}` belongs after `theorem` and before the proof's lines")
        self.draft.late_premise = None
        return self.draft

    def _directive(self, keyword: str, words: list[str], source: Source) -> None:
        if keyword in ("theorem", "lemma", "question"):
            self._open_theorem(" ".join(words), source)
        elif keyword == "qed":
            if self.draft is None or (self.draft.lines is None and not self.draft.heading.attempted):
                raise InputError("syntax", "this `qed` ends no proof")
            self._close_theorem(ended=True)
        elif keyword in ("proof", "countermodel", "allow", "points"):
            self._in_theorem(self._before_proof(keyword), keyword, words, source)
        else:
            self.in_file(keyword, words, source)

    def _in_theorem(self, draft: _Draft, keyword: str, words: list[str], source: Source) -> None:
        heading = draft.heading
        if keyword == "proof":
            draft.lines = []
            if heading.question:
                wanted = "a `countermodel`" if isinstance(heading.question, Refute) else "an `answer`"
                raise InputError("syntax", f"this question takes {wanted}, not a proof")
        elif keyword == "countermodel":
            if not isinstance(heading.question, Refute):
                raise InputError("syntax", "`countermodel` belongs after `refute`")
            self.block, self.rows = source, []
        elif keyword == "allow":
            draft.heading = replace(heading, allowed=(*(heading.allowed or ()), *words))
        elif _POINTS.fullmatch(words[0]):
            draft.heading = replace(heading, points=read_decimal(words[0]))
        else:
            raise InputError("syntax", "`points` takes a number, such as 5 or 2.5")

    def in_file(self, keyword: str, words: list[str], source: Source) -> None:
        """A directive about the whole file."""
        script = self.script
        if keyword == "system":
            earlier = [script.declared_system] if script.declared_system else []
            script.declared_system = combine([*earlier, *map(system, words)])
        elif keyword == "param":
            for name in words:
                script.vocabulary.declare_parameter(name)
        elif keyword == "import":
            script.imports.append(self.loader.imported(words[0], script))
        elif keyword == "end":
            self._close_network()
        elif script.network or script.interval_axioms:
            raise InputError("syntax", "a script has one network")
        elif words:
            script.network = self.loader.network(words[0], script)
            script.vocabulary.use_network(script.network)
        else:
            self.block, self.rows = source, []

    def _close_network(self) -> None:
        from cilogic.script.network_block import define_network

        block, self.block = self.block, None
        if block is None:
            raise InputError("syntax", "this `end` closes no network", hint="a proof ends with `qed`")
        define_network(self.script, self.rows, block)

    def _open_theorem(self, name: str, source: Source) -> None:
        self._close_theorem()
        self.draft = _Draft(name, source)
        if not name:
            raise InputError("syntax", "a theorem needs a name")
        if name in self.names:
            raise InputError("repeated-name", f"there is already a theorem named `{name}`")
        self.names.add(name)

    def _close_theorem(self, ended: bool = False) -> None:
        draft, self.draft = self.draft, None
        if draft is None:
            return
        question = draft.heading.question
        if self.block and self.block.keyword == "countermodel" and isinstance(question, Refute):
            if not ended:
                draft.errors.append(InputError("syntax", "this countermodel has no `end`", self.block.place()))
            draft.heading, self.block = replace(draft.heading, question=Refute(question.claim, tuple(self.rows))), None
        self.script.theorems.append(draft.finished(ended))
