"""Scripts, theorems and lines. Reading makes them, and checking gives copies that also hold what it found."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from cilogic.errors import CilogicError, Place
from cilogic.kernel import Context, Proof, Step, System
from cilogic.logic.formulas import Formula, Term
from cilogic.logic.scopes import Scope
from cilogic.logic.traversal import variables_of
from cilogic.syntax.source import Source, Span
from cilogic.syntax.statements import ProofLine
from cilogic.syntax.vocabulary import Vocabulary
from cilogic.systems import system

if TYPE_CHECKING:
    from cilogic.logic.network import Network

# Every rule that holds in all structures. Introspection does not, so a script must ask for it.
DEFAULT_SYSTEM = "decision+modal"


class Premise(NamedTuple):
    name: str | None
    formula: Formula


class Citation(NamedTuple):
    text: str  # as written
    span: Span
    labels: tuple[str, ...]  # of lines or premises; a range has several


class Link(NamedTuple):
    """What one `by` is about, and what its words mean. A line has one, unless it is a chain with several reasons."""

    statement: Formula | Scope
    named: tuple[str, ...]  # its rule or lemma, then the axioms and lemmas that it cites by name
    citations: tuple[Citation, ...]  # of lines and premises
    span: Span  # of its first word


class Line(NamedTuple):
    source: Source
    written: ProofLine | None  # None if it could not be read
    # What its words mean.
    rule: str | None = None  # a kernel rule's own spelling, `auto`, `?`, or another name, such as a lemma's
    citations: tuple[Citation, ...] = ()
    premise: str | None = None  # the one that it names in place of a rule
    by_lemma: bool = False
    links: tuple[Link, ...] = ()
    # What checking found. It is `unchecked` if it cites a line that could not be read, or a table with no numbers.
    status: Literal["unchecked", "accepted", "rejected", "gap"] = "unchecked"
    error: CilogicError | None = None
    lemma: Theorem | None = None  # the one in place of a rule
    lemmas: tuple[Theorem, ...] = ()  # all that it names
    routine: frozenset[str] = frozenset()  # the rules of the steps that it left unsaid
    steps: range = range(0)  # the kernel steps that it became; the last one states it

    @property
    def label(self) -> str:
        return self.written.label if self.written else self.source.meant_label

    @property
    def named(self) -> list[str]:
        """Every rule and lemma that stands after a `by`."""
        return list(dict.fromkeys(name for link in self.links for name in link.named))

    @property
    def cited(self) -> list[str]:
        return [label for citation in self.citations for label in citation.labels]

    @property
    def place(self) -> Place:
        """Of its rule."""
        return self.source.place(self.written.rule.span if self.written else None)


@dataclass(frozen=True, slots=True)
class Refute:
    """Asks for a model of the premises in which the claim is false."""

    claim: Formula
    rows: tuple[tuple[Formula, Source], ...] = ()  # its countermodel
    or_prove: bool = False  # it is a `settle`, which becomes a theorem with a goal if a proof follows


class Range(NamedTuple):
    """A single value is both of its ends."""

    lower: Fraction
    upper: Fraction


@dataclass(frozen=True, slots=True)
class Find:
    """Asks for the one value that the premises give the term, or for the range of those that they leave it."""

    term: Term
    tolerance: Fraction
    answer: Range | None = None


class OwnNetwork(NamedTuple):
    """A network that stands inside a theorem, and takes the place of the file's for that one alone."""

    network: Network | None
    interval_axioms: list[Formula]
    vocabulary: Vocabulary


@dataclass(frozen=True, slots=True, eq=False)
class Theorem:
    name: str
    source: Source
    premises: tuple[Premise, ...] = ()  # its own, not the file's
    goal: Formula | None = None
    question: Refute | Find | None = None  # in place of a goal; it never has a proof, so it is never a lemma
    settles: bool = False  # its goal is that of a `settle`, so it may be false
    allowed: tuple[str, ...] | None = None
    literal: bool = False  # no step may be left unsaid
    positive: bool = False  # it says `positive`, which becomes its last premise
    points: Fraction | None = None
    partial: bool = False  # an unfinished proof earns some of them
    most_lines: int | None = None
    own_network: OwnNetwork | None = None
    lines: tuple[Line, ...] | None = None  # None in an exercise
    errors: tuple[CilogicError, ...] = ()  # those that belong to no line
    # What checking found.
    proof: Proof | None = None  # only if all of it was accepted
    steps: tuple[Step, ...] = ()  # all that its lines became, with a gap for each bad one
    confirmed: bool = False  # the question's answer is right

    @property
    def attempted(self) -> bool:
        match self.question:
            case Refute(_, rows):
                return bool(rows)
            case Find(_, _, answer):
                return answer is not None
        return bool(self.lines)

    def with_error(self, error: CilogicError) -> Theorem:
        """An error that has no place of its own stands at the theorem's name."""
        return replace(self, errors=(*self.errors, located(error, self.source.place())), proof=None)

    def all_errors(self) -> list[CilogicError]:
        return [*self.errors, *(line.error for line in self.lines or () if line.error)]


@dataclass(slots=True, eq=False)
class Script:
    file: str | None
    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    declared_system: System | None = None
    literal: bool = False  # as if each of its theorems said so
    positive: bool = False  # likewise
    network: Network | None = None
    premises: list[Premise] = field(default_factory=list)
    assumed_at: dict[Formula, int] = field(default_factory=dict)  # the line of each of those
    interval_axioms: list[Formula] = field(default_factory=list)  # Ax(B) of an interval network
    theorems: list[Theorem] = field(default_factory=list)
    imports: list[Script] = field(default_factory=list)
    errors: list[CilogicError] = field(default_factory=list)  # those that belong to no theorem
    inputs: list[Path] = field(default_factory=list)  # every file read, so that none is overwritten
    cautions: list[str] = field(default_factory=list)  # where it says less than it seems to
    varied: dict[str, tuple[str, ...]] = field(default_factory=dict)  # the numbers that each `vary` lists, as written
    text: str = ""  # all of it, for its comments

    @property
    def system(self) -> System:
        return self.declared_system or system(DEFAULT_SYSTEM)

    @property
    def notices(self) -> tuple[str, ...]:
        networks = dict.fromkeys([self.network, *(self.within(theorem).network for theorem in self.theorems)])
        return (*(notice for network in networks if network for notice in network.notices), *self.cautions)

    def within(self, theorem: Theorem | None) -> Script:
        """The script as the theorem sees it: with the theorem's own network and names, if it has any."""
        if theorem is None or (own := theorem.own_network) is None:
            return self
        return replace(self, network=own.network, interval_axioms=own.interval_axioms, vocabulary=own.vocabulary)

    def withholds_values(self, theorem: Theorem) -> bool:
        """Whether a number or a model, in a remark on this theorem, might be the answer to one of the `find`s."""
        terms = [each.question.term for each in self.theorems if isinstance(each.question, Find)]
        if not terms:
            return False
        context = self.context(theorem)
        lines = [line.written.statement for line in theorem.lines or () if line.written]
        named = variables_of(*context.premises, *(line for line in lines if isinstance(line, Formula)))
        return not set(variables_of(*terms)).isdisjoint(
            [*named, *(context.network.variables if context.network else ())]
        )

    def premises_of(self, theorem: Theorem | None) -> list[Premise]:
        return [*self.premises, *(theorem.premises if theorem else ())]

    def context(self, theorem: Theorem | None = None, strict: bool = False) -> Context:
        premises = [premise.formula for premise in self.premises_of(theorem)]
        seen = self.within(theorem)
        return Context(
            self.system, (*premises, *seen.interval_axioms), seen.network, strict, diagram=seen.vocabulary.diagram
        )

    def imported(self) -> list[Script]:
        """Every script that it imports, directly or not, each after those that it imports itself."""
        found: dict[Script, None] = {}

        def visit(script: Script) -> None:
            for other in script.imports:
                if other not in found:
                    visit(other)
                    found[other] = None

        visit(self)
        return list(found)

    def imported_lemmas(self) -> dict[str, Theorem]:
        return {theorem.name: theorem for other in self.imported() for theorem in other.theorems}

    def own_errors(self) -> list[CilogicError]:
        errors = [*self.errors, *(error for theorem in self.theorems for error in theorem.all_errors())]
        return sorted(errors, key=lambda error: (error.place.file != self.file, error.place.line or 0))

    def all_errors(self) -> list[CilogicError]:
        return [error for script in (*self.imported(), self) for error in script.own_errors()]


def located(error: CilogicError, place: Place) -> CilogicError:
    """The error, to be kept: at this place if it has no line yet, and without the frames that raised it."""
    if error.place.line is None:
        error.place = place
    return error.with_traceback(None)
