"""Putting a script's statements together: declarations, premises and theorems."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING, Protocol

from cilogic.errors import CilogicError, InputError
from cilogic.logic import algebra
from cilogic.logic.formulas import Formula, Likelihood, Parameter, Term
from cilogic.logic.numbers import read_decimal
from cilogic.logic.traversal import variables_of, walk
from cilogic.logic.variables import Variable
from cilogic.script.document import Find, Line, OwnNetwork, Premise, Range, Refute, Script, Theorem
from cilogic.script.positive_statement import with_positivity
from cilogic.script.resolver import Resolver
from cilogic.script.variation import with_numbers
from cilogic.syntax.layout import split_statements
from cilogic.syntax.names import NAME
from cilogic.syntax.parser import parse_term
from cilogic.syntax.script import parse_statement
from cilogic.syntax.source import Source
from cilogic.syntax.statements import Arrows, Assertion, Declaration, Directive, ProofLine, Quantity, Statement
from cilogic.syntax.vocabulary import Vocabulary
from cilogic.systems import combine, system

if TYPE_CHECKING:
    from cilogic.logic.influence import InfluenceDiagram, Utility
    from cilogic.logic.network import Network
    from cilogic.syntax.diagram_rows import Decision

MAX_ERRORS = 200

_POINTS = re.compile(r"(?P<points>[0-9]{1,6}(\.[0-9]{1,6})?)(?P<partial> partial)?")
_MOST_LINES = re.compile(r"most (?P<lines>[1-9][0-9]{0,8}) lines?")


class Loader(Protocol):
    """How a script reaches other files."""

    def network(self, name: str, script: Script) -> Network | InfluenceDiagram: ...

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
        self.outer: OwnNetwork | None = None  # the file's network, set aside while the theorem's own is in force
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

    def __init__(self, script: Script, loader: Loader, choices: Mapping[str, str] | None = None) -> None:
        """`choices` are the numbers for the names that vary. A name that is not among them takes its first."""
        self.choices = choices or {}
        self.numbers: dict[str, str] = {}  # for the names whose `vary` has been read
        self.declared: list[Variable] = []
        self.script = script
        self.loader = loader
        self.draft: _Draft | None = None
        self.names: set[str] = set()
        self.premise_names: set[tuple[_Draft | Script, str | None]] = set()
        self.block: Source | None = None  # the `network` or `countermodel` that opened a block of rows
        self.rows: list[tuple[Formula, Source]] = []
        self.diagram_rows: list[tuple[Decision | Utility, Source]] = []
        self.error_count = 0

    def read_all(self, text: str) -> Script:
        script = self.script
        script.text = text
        is_whole = all(map(self.read, split_statements(text, script.file)))
        if is_whole and self.block and self.block.keyword == "network":
            script.errors.append(InputError("syntax", "this network has no `end`", self.block.place()))
        self._close_theorem(ended=not is_whole)
        try:
            script.vocabulary.refuse_run_together(new_letters=False)
        except InputError as error:
            script.errors.append(error.with_traceback(None))
        script.vocabulary.remembered.clear()
        theorems = [with_positivity(theorem, script) for theorem in script.theorems]
        script.theorems = list(map(Resolver(script, script.imported_lemmas()).resolve, theorems))
        return script

    def read(self, source: Source) -> bool:
        """Take one statement, and say whether it is worth reading on."""
        source = with_numbers(source, self.numbers)
        try:
            if not self._take_diagram_row(source):
                self._take(parse_statement(source, self.script.vocabulary, self.block is not None), source)
        except CilogicError as error:
            if error.place.line is None and error.place.file is None:
                error.place = source.place()
            self._record(error.with_traceback(None), source)
            # Without its network, every later name would be an error too.
            return source.keyword not in ("network", "graph") and self.error_count <= MAX_ERRORS
        return True

    def _take_diagram_row(self, source: Source) -> bool:
        if not self.block or self.block.keyword != "network":
            return False
        from cilogic.syntax.diagram_rows import parse_diagram_row

        if row := parse_diagram_row(source, self.script.vocabulary):
            self.diagram_rows.append((row, source))
        return row is not None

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
        if self.script.network and isinstance(statement, Assertion | Quantity):
            from cilogic.script.changes import require_same_interventions

            require_same_interventions(statement.formula if isinstance(statement, Assertion) else statement.term)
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
            case Assertion("refute" | "settle" as keyword, _, formula):
                self._ask(keyword, None, Refute(formula, or_prove=keyword == "settle"))
            case Quantity("find", term, tolerance):
                margin = Fraction(0) if tolerance is None else number_of(tolerance)
                if margin is None or margin < 0:
                    raise InputError("syntax", "`within` takes a number, such as 0.001")
                self._ask("find", None, Find(term, margin))
            case Quantity("answer", lower, upper):
                self._answer(lower, upper or lower)
            case Declaration(variables):
                for variable in variables:
                    self.script.vocabulary.declare(variable)
                if not (self.draft and self.draft.outer):
                    self.declared += variables
            case Arrows():
                from cilogic.script.graph_statement import define_graph

                self._set_network_aside()
                define_graph(self.script, statement, source)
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
            raise InputError("syntax", "a question has one `show`, `refute`, `settle` or `find`")
        draft.heading = replace(draft.heading, goal=goal, question=question)

    def _answer(self, lower: Term, upper: Term) -> None:
        draft = self._before_proof("answer")
        question = draft.heading.question
        if not isinstance(question, Find):
            raise InputError("syntax", "`answer` belongs after `find`")
        if question.answer is not None:
            raise InputError("syntax", "a question has one `answer`")
        least, most = number_of(lower), number_of(upper)
        if least is None or most is None:
            raise InputError("syntax", "`answer` takes one number, as a decimal or a fraction, or a range of two")
        if least > most:
            raise InputError("syntax", "a range starts with its lower end, as in [0.3, 0.6]")
        draft.heading = replace(draft.heading, question=replace(question, answer=Range(least, most)))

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
        elif keyword in ("proof", "countermodel", "allow", "points", "at"):
            self._in_theorem(self._before_proof("at most" if keyword == "at" else keyword), keyword, words, source)
        elif keyword == "positive":
            self._assume_positive()
        elif keyword == "literal" and self.draft:
            self.draft.heading = replace(self.draft.heading, literal=True)
        elif keyword == "literal":
            self.script.literal = True
        elif keyword == "change":
            self._change_network(source)
        elif keyword == "vary":
            self._vary(words[0], words[1:])
        else:
            if keyword == "network":
                self._set_network_aside()
            self.in_file(keyword, words, source)

    def _in_theorem(self, draft: _Draft, keyword: str, words: list[str], source: Source) -> None:
        heading = draft.heading
        if keyword == "proof":
            draft.lines = []
            if isinstance(heading.question, Refute) and heading.question.or_prove:
                draft.heading = replace(heading, goal=heading.question.claim, question=None, settles=True)
            elif heading.question:
                wanted = "a `countermodel`" if isinstance(heading.question, Refute) else "an `answer`"
                raise InputError("syntax", f"this question takes {wanted}, not a proof")
        elif keyword == "countermodel":
            if not isinstance(heading.question, Refute):
                raise InputError("syntax", "`countermodel` belongs after `refute` or `settle`")
            self.block, self.rows = source, []
        elif keyword == "allow":
            draft.heading = replace(heading, allowed=(*(heading.allowed or ()), *words))
        elif keyword == "at":
            if not (limit := _MOST_LINES.fullmatch(" ".join(words).lower())):
                raise InputError("syntax", "`at most` takes a number of lines, as in `at most 15 lines`")
            draft.heading = replace(heading, most_lines=int(limit["lines"]))
        elif worth := _POINTS.fullmatch(" ".join(words).lower()):
            draft.heading = replace(heading, points=read_decimal(worth["points"]), partial=bool(worth["partial"]))
        else:
            raise InputError("syntax", "`points` takes a number, such as 5 or 2.5, and perhaps the word `partial`")

    def _assume_positive(self) -> None:
        draft = self.draft
        if (draft.heading.goal or draft.heading.question) if draft else self.script.theorems:
            raise InputError(
                "syntax", "`positive` belongs above the first theorem, or between a theorem's name and goal"
            )
        if draft:
            draft.heading = replace(draft.heading, positive=True)
        else:
            self.script.positive = True

    def _vary(self, name: str, numbers: list[str]) -> None:
        vocabulary = self.script.vocabulary
        if not re.fullmatch(NAME, name) or name in ("P", "I", "C", "K"):
            raise InputError("syntax", f"`{name}` cannot be the name of a number")
        if name in self.numbers or name in vocabulary.variables or name in vocabulary.parameters:
            raise InputError("redeclared", f"`{name}` already has another meaning")
        for text in numbers:
            try:
                number = number_of(parse_term(text))
            except InputError:
                number = None
            if number is None:
                raise InputError("syntax", f"`{text}` is not a number", hint="write 0.25 or 1/4, with no spaces")
        self.script.varied[name] = tuple(numbers)
        self.numbers[name] = self.choices.get(name, numbers[0])

    def _change_network(self, source: Source) -> None:
        """Between `theorem` and its goal, a change is that theorem's own."""
        from cilogic.script.changes import change_network

        draft, script = self.draft, self.script
        if (draft.heading.goal or draft.heading.question) if draft else script.theorems:
            raise InputError("syntax", "`change` belongs above the first theorem, or between a theorem's name and goal")
        if draft and not draft.outer:
            draft.outer = OwnNetwork(script.network, script.interval_axioms, script.vocabulary)
            script.vocabulary = script.vocabulary.copy()
        change_network(script, source)

    def _set_network_aside(self) -> None:
        """A network between `theorem` and its goal is that theorem's own, and so are the names that it brings."""
        draft, script = self.draft, self.script
        if draft is None or draft.outer or draft.heading.goal or draft.heading.question:
            return
        draft.outer = OwnNetwork(script.network, script.interval_axioms, script.vocabulary)
        premises = [formula for _, formula in (*script.premises, *draft.premises)]
        vocabulary = Vocabulary([*self.declared, *variables_of(*premises)])
        vocabulary.parameters, vocabulary.closed = dict(script.vocabulary.parameters), False
        script.network, script.interval_axioms, script.vocabulary = None, [], vocabulary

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
            hint = "a network that is for one theorem alone goes between its name and its goal"
            raise InputError("syntax", "a script has one network", hint=hint)
        elif words:
            self._load_network(words[0])
        else:
            self.block, self.rows = source, []

    def _load_network(self, name: str) -> None:
        from cilogic.logic.network import Network

        script = self.script
        if isinstance(loaded := self.loader.network(name, script), Network):
            script.network = loaded
            script.vocabulary.use_network(loaded)
        else:
            from cilogic.script.diagram_block import use_diagram

            use_diagram(script, loaded)

    def _close_network(self) -> None:
        from cilogic.script.diagram_block import define_diagram
        from cilogic.script.network_block import define_network

        block, self.block = self.block, None
        if block is None:
            raise InputError("syntax", "this `end` closes no network", hint="a proof ends with `qed`")
        others, self.diagram_rows = self.diagram_rows, []
        if others:
            define_diagram(self.script, self.rows, others, block)
        else:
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
            draft.heading, self.block = replace(draft.heading, question=replace(question, rows=tuple(self.rows))), None
        if draft.outer:
            script = self.script
            own = OwnNetwork(script.network, script.interval_axioms, script.vocabulary)
            draft.heading = replace(draft.heading, own_network=own)
            script.network, script.interval_axioms, script.vocabulary = draft.outer
        self.script.theorems.append(draft.finished(ended))
