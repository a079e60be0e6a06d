"""An answer and its trace as plain data, which each format lays out. Formulas are in the printer's text."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

if TYPE_CHECKING:
    from cilogic.render.pictures import Picture

Json: TypeAlias = dict[str, Any]

UNFINISHED = ("gap", "no-proof", "no-answer", "no-theorems", "goal-mismatch")  # errors of work that is not wrong

_LONGEST_SUMMARY = 200  # lines
_LONGEST_LINE = 2000  # characters


class Detail(IntEnum):
    """How far a trace is unfolded. Each level adds to the one before."""

    OUTLINE = 0
    LINES = 1
    TABLES = 2
    RULES = 3


class Reference(NamedTuple):
    label: str
    key: str  # of the row that it points to, or empty


@dataclass(slots=True)
class Grid:
    """Exact numbers, with a row for each combination of values."""

    variables: list[str]
    columns: list[str]  # formulas
    rows: list[tuple[list[str], list[str]]]  # the variables' values, and the numbers
    notes: Sequence[str] = ()


class Passage(NamedTuple):
    """Some lines of an answer, and below them a model's table or a proof's listing, which a trace shows its own way."""

    lines: list[str]
    listing: Sequence[str] = ()
    grid: Grid | None = None
    title: str = ""  # of the grid, in a trace


Block: TypeAlias = str | Passage


class Remark(NamedTuple):
    """A paragraph of a trace, and a formula that is displayed below it."""

    words: str
    formula: str = ""


@dataclass(slots=True)
class Roles:
    """The names of the variables that a row is about, for the picture."""

    event: list[str] = field(default_factory=list)
    given: list[str] = field(default_factory=list)
    other: list[str] = field(default_factory=list)  # summed out, or on the right of an independence


@dataclass(slots=True)
class TraceRow:
    key: str  # unique in the trace
    label: str
    statement: str
    rule: str = ""
    cited: list[Reference] = field(default_factory=list)
    words: str = ""
    prose: Sequence[str] = ()  # its author's comments, which stand above it
    working: Sequence[str] = ()  # formulas that show its arithmetic
    status: str = "accepted"  # or rejected, gap, unchecked
    error: str = ""
    unread: str = ""  # the text of a line that has no statement, because it could not be read
    is_table: bool = False
    roles: Roles = field(default_factory=Roles)
    grid: Grid | None = None
    heading: str = ""  # a formula, which this row and the next few derive
    inner: list[TraceRow] = field(default_factory=list)  # what it abbreviates
    inner_note: str = ""  # what the inner rows are, or why there are none

    @property
    def reason(self) -> str:
        return f"{self.rule} {', '.join([citation.label for citation in self.cited])}".strip()

    @property
    def mark(self) -> str:
        return {"accepted": "", "unchecked": "not checked"}.get(self.status, self.status)


@dataclass(slots=True)
class Section:
    """A few rows, and one item of the outline. Without a title, its rows are short enough to be their own outline."""

    title: str
    rows: list[TraceRow]
    roles: Roles = field(default_factory=Roles)
    subject: str = ""  # a formula that ends the title
    how: str = ""

    def phrase(self, text: Callable[[str], str] = str, formula: Callable[[str], str] = str, how: bool = True) -> str:
        """The title, in a format that sets text and formulas with these functions."""
        subject = f" {formula(self.subject)}" if self.subject else ""
        return text(self.title) + subject + (f", {text(self.how)}" if how and self.how else "")

    @property
    def result(self) -> str:
        """What it comes to, with the arithmetic if it has any."""
        last = self.rows[-1]
        return last.working[-1] if last.working and not last.is_table else last.statement

    @property
    def is_faulty(self) -> bool:
        return any(row.mark for row in self.rows)

    def shows_rows(self, detail: Detail) -> bool:
        return detail > Detail.OUTLINE or not self.title or self.is_faulty

    @property
    def span(self) -> str:
        labels = [row.label for row in self.rows if row.label]
        return f"lines {labels[0]}-{labels[-1]}" if len(labels) > 1 else "".join(f"line {label}" for label in labels)


@dataclass(slots=True)
class Part:
    """One theorem."""

    name: str
    goal: str
    status: str  # proved, not proved, unfinished, exercise, or for a question: confirmed, not confirmed
    summary: str
    premises: list[TraceRow] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)  # those that belong to no row
    verb: str = "show"  # what is to be done with the goal
    introduction: list[Remark] = field(default_factory=list)  # above the premises
    plan: list[Remark] = field(default_factory=list)  # between the goal and the proof
    models: list[tuple[str, Grid]] = field(default_factory=list)

    @property
    def outcome(self) -> str:
        return f"{self.status}{'' if self.status == 'proved' else ':'} {self.summary}".rstrip(": ")

    @property
    def outline(self) -> list[Section]:
        return [section for section in self.sections if section.title]


@dataclass(frozen=True, slots=True)
class Document:
    """All that is shown of a result: in a terminal, a trace, a notebook or the playground."""

    verdict: str
    answer: Sequence[Block] = ()
    question: Sequence[str] = ()  # as it was read
    notes: Sequence[str] = ()  # about the answer
    notices: Sequence[str] = ()  # about the input
    # The rest is for traces.
    title: str = "A trace"
    subject: str = ""  # the formula or the term that was asked about, which stands for the title
    introduction: Sequence[Remark] = ()
    bars: Mapping[str, Mapping[str, Fraction]] = field(default_factory=dict)  # each variable's distribution
    parts: Sequence[Part] = ()
    errors: Sequence[str] = ()  # those that belong to no theorem
    picture: Picture | None = None
    illustrations: Sequence[tuple[str, Grid]] = ()  # titled tables that the answer itself does not have
    lemmas: dict[str, str] = field(default_factory=dict)  # what each one that is used states

    @property
    def summary(self) -> str:
        """The answer and the question as a trace opens with them: short, and without listings and tables."""
        lines = self._answer_lines()
        lines += ["", *self.question] if self.question else []
        shown = [clipped(line, _LONGEST_LINE) for line in lines[:_LONGEST_SUMMARY]]
        if len(lines) > len(shown):
            shown.append(f"and {len(lines) - len(shown):,} more lines")
        return "\n".join(shown)

    @property
    def grounds(self) -> str:
        """The summary without its statements about single values."""
        lines = self._answer_lines()
        return "\n".join([self.title, *lines[sum(map(len, self.bars.values())) :]])

    def _answer_lines(self) -> list[str]:
        return [line for block in self.answer for line in (block.lines if isinstance(block, Passage) else [block])]

    @property
    def remarks(self) -> list[str]:
        return [*(f"note: {note}" for note in self.notes), *(f"notice: {notice}" for notice in self.notices)]

    @property
    def models(self) -> list[tuple[str, Grid]]:
        own = [(block.title, block.grid) for block in self.answer if isinstance(block, Passage) and block.grid]
        return [*own, *self.illustrations]

    def rows(self) -> Iterator[TraceRow]:
        """Every row, at every depth."""
        pending = [row for part in self.parts for section in part.sections for row in section.rows]
        while pending:
            yield (row := pending.pop())
            pending += row.inner


def clipped(text: str, longest: int) -> str:
    return text[:longest] + "…" if len(text) > longest else text


def tone(verdict: str) -> str:
    """Only a plain success is `good`."""
    if verdict in ("proved", "valid", "confirmed", "satisfiable", "true"):
        return "good"
    return "neutral" if verdict in ("unknown", "value", "estimate", "unfinished", "exercise", "handout") else "bad"
