"""Replaying a proof in the kernel, and unfolding its steps to tables and to single rule applications."""

from __future__ import annotations

from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import count

from cilogic.elaborate.strict import unfold
from cilogic.elaborate.tables import Expander
from cilogic.elaborate.tactics import Tactics
from cilogic.errors import CilogicError
from cilogic.kernel import RULES, Context, Derivation, Step
from cilogic.logic.assignments import count_assignments
from cilogic.logic.scopes import Scope
from cilogic.logic.variables import Assignment, members
from cilogic.render.arithmetic import working
from cilogic.render.document import Detail, Reference, TraceRow
from cilogic.render.grids import table_grid
from cilogic.render.narration import Move, Statement, describe, roles
from cilogic.render.notation import abridged
from cilogic.render.phrases import counted
from cilogic.render.products import table_working, telling_entry
from cilogic.script.information_sums import sums_text
from cilogic.script.listing import statement_text
from cilogic.wording import how_to_expand

LONGEST_STATEMENT = 3000  # characters
_LONGEST_NUMBER = 400
_SHORT_PROOF = 60  # steps: such a proof has room for more of each table
_LONG_PROOF = 300  # steps: in a longer one, the lines of a table step do not unfold in turn
_SMALL_TABLE = 8  # entries
_MOST_SUMMANDS = 32
_MOST_CITATIONS = 12
_MOST_INNER_STEPS = 400
_MOST_WORKINGS = 600
_NO_ARITHMETIC = ("MP", "Prop", "entry", "IND")


class Room:
    """The characters left for a trace's inner rows, so that a page stays quick however long its proofs are."""

    def __init__(self) -> None:
        self.left = 1_000_000
        self.keys = map("r{}".format, count())
        self._workings = _MOST_WORKINGS

    def show_working(self, row: TraceRow, step: Step, cited: Sequence[Statement | None]) -> None:
        """Give a line its arithmetic, which then speaks for it."""
        if step.rule == "INFO":
            row.words = sums_text(step, cited)
        elif cited and self._workings > 0 and step.rule not in _NO_ARITHMETIC:
            self._workings -= 1
            row.working = [printed(line) for line in working(step.statement, cited)]
            if row.working and row.rule in ("Ineq", "Poly") and not step.note:
                row.words = ""


def make_row(
    key: str, label: str, step: Step, cited: list[Reference], statements: Sequence[Statement | None]
) -> TraceRow:
    move = Move(step.statement, step.rule, statements, step.note)
    row = TraceRow(key, label, printed(statement_text(step)), step.rule, cited, describe(move), roles=roles(move))
    if isinstance(step.statement, Scope):
        row.is_table, row.statement = True, row.statement.removeprefix("table ")
    return row


def printed(text: str) -> str:
    return abridged(text, LONGEST_STATEMENT, _LONGEST_NUMBER)


class Unfolder:
    """Every number and every inner row comes from a step that the kernel accepted here."""

    def __init__(self, context: Context, steps: Sequence[Step], detail: Detail, room: Room) -> None:
        self.context, self.steps, self.detail, self.room = context, steps, detail, room
        self.derivation = Derivation(context)
        self.is_short = len(steps) <= _SHORT_PROOF
        self._later: list[Callable[[], None]] = []

    def replay(
        self, rows: Mapping[int, TraceRow], names: Mapping[int, Reference], checked: Container[int] = ()
    ) -> None:
        """Fill in the rows of these steps. The formulas of `checked` steps have just been through the kernel."""
        last_use = {line: index for index, step in enumerate(self.steps) for line in step.cited}
        for index, step in enumerate(self.steps):
            if index in checked and not isinstance(step.statement, Scope):
                self.derivation.admit(step.statement)
            else:
                self.derivation.add(step.statement, step.rule, *step.cited, multipliers=step.multipliers)
            if row := rows.get(index):
                self._fill(row, index, names)
            for line in (*step.cited, index):
                if last_use.get(line, index) == index:
                    self.derivation.release(line)

    def unfold_inner_rows(self) -> None:
        """These come last, so that they never use up what the proof's own lines need."""
        for fill in self._later:
            fill()

    def _fill(self, row: TraceRow, index: int, names: Mapping[int, Reference]) -> None:
        step = self.steps[index]
        if row.is_table and self.context.network and self.detail >= Detail.TABLES:
            row.grid = table_grid(self.derivation.table(index), 16 if self.is_short else 8)
            tables = [self.derivation.table(at) for at in step.cited if isinstance(self.steps[at].statement, Scope)]
            if tables and len(self.steps) <= _LONG_PROOF:
                row.working = table_working(self.derivation.table(index), tables, step.rule == "divide")
        if self.detail < Detail.RULES:
            return
        if row.is_table or step.rule == "entry":
            self._unfold_table(row, index, names)
        else:
            self._unfold_citations(row, step, [(self.steps[line].statement, names[line]) for line in step.cited])

    def _unfold_table(self, row: TraceRow, index: int, names: Mapping[int, Reference]) -> None:
        step = self.steps[index]
        move = Move(step.statement, step.rule, [self.steps[line].statement for line in step.cited])
        summands = count_assignments(move.summed)
        table = self.derivation.table(index if row.is_table else step.cited[0])
        if table.is_rounded or step.rule == "eliminate":
            if not row.is_table:
                row.inner_note = f"The bounds follow from an exact derivation of this table; {how_to_expand()}."
            return
        if any(isinstance(each, Scope) and each.has_events for each in (step.statement, *move.cited)):
            if not row.is_table:
                row.inner_note = f"This follows from splitting the event into cases; {how_to_expand()}."
            return
        if self.room.left < 0 or summands > _MOST_SUMMANDS:
            row.inner_note = f"Its rule applications are too many to show here; {how_to_expand()}."
            return
        entries, size = self._sample(index) if row.is_table else ([], 0)
        expander = Expander(self.derivation)
        ends = expander.expand(step, index, entries)
        steps = [expander.tactics.step(line) for line in range(len(expander.tactics))]
        known: dict[int, Reference] = {}
        for line, source in expander.sources.items():
            if isinstance(self.steps[source].statement, Scope):  # the cited entry gets a line, to show its number
                steps[line] = Step(steps[line].statement, "entry", (len(steps),))
                steps.append(self.steps[source])
                line = len(steps) - 1
            known[line] = names[source]
        if step.rule == "entry" and len(expander.tactics) == 1:
            return
        inner = self._inner_rows(row, steps, known, nested=True)
        starts = [0, *(end + 1 for end in ends)]
        for start, end in zip(starts, ends, strict=False):
            if row.is_table and start < end and end in inner:
                next(inner[line] for line in inner if line >= start).heading = inner[end].statement
        row.inner_note = counted(len(inner), "rule application")
        if size > len(entries):
            row.inner_note += f" for a sample: {len(entries)} of the {size:,} entries"
        elif size > 1:
            row.inner_note += " for both entries" if size == 2 else f" for all {size} entries"

    def _sample(self, index: int) -> tuple[list[Assignment], int]:
        table = self.derivation.table(index)
        free = [variable for variable in members(table.scope.variables) if variable not in table.scope.fixed]
        size = count_assignments(free)
        if self.is_short and size <= _SMALL_TABLE:
            return list(table.scope.assignments()), size
        return [telling_entry(table)], size

    def _unfold_citations(self, row: TraceRow, step: Step, cited: list[tuple[Statement, Reference]]) -> None:
        """`Prop` or `Ineq` with citations is one instance of the axiom, and an MP for each citation."""
        if (
            isinstance(step.statement, Scope)
            or not cited
            or step.rule not in RULES
            or not RULES[step.rule].abbreviates_mp
        ):
            return
        summary = f"One instance of {step.rule} and {counted(len(cited), 'MP')}"
        row.inner_note = f"{summary}, not shown here; {how_to_expand()}."
        if self.room.left < 0 or len(cited) > _MOST_CITATIONS:
            return
        derivation = Tactics(replace(self.context, solver_seconds=1))
        known = {derivation.admit(statement): name for statement, name in cited}
        try:
            unfold(derivation, step._replace(note=""), list(known))
        except CilogicError:  # the solver ran out of time
            return
        self._inner_rows(row, [derivation.step(line) for line in range(len(derivation))], known)
        row.inner_note = summary

    def unfold_lemma(self, row: TraceRow, lines: range, names: Mapping[int, Reference]) -> dict[int, TraceRow]:
        """Show the steps that one line of a script became, other than those that have names already."""
        own = [line for line in lines if line not in names]
        if self.room.left < 0 or len(own) > _MOST_INNER_STEPS:
            row.inner_note = f"Its {counted(len(own), 'step')} are not shown here; {how_to_expand()}."
            return {}
        row.inner_note = f"The {counted(len(own), 'step')} that it stands for"
        return self._inner_rows(row, self.steps, names, own)

    def _inner_rows(
        self,
        parent: TraceRow,
        steps: Sequence[Step],
        known: Mapping[int, Reference],
        lines: Sequence[int] | None = None,
        nested: bool = False,
    ) -> dict[int, TraceRow]:
        rows: dict[int, TraceRow] = {}
        names: dict[int, Reference] = {}
        for line in [line for line in range(len(steps)) if line not in known] if lines is None else lines:
            step = steps[line]
            cited = [(steps[other].statement, names.get(other) or known[other]) for other in step.cited]
            label = f"{parent.label}.{len(rows) + 1}"
            row = make_row(next(self.room.keys), label, step, [name for _, name in cited], [fact for fact, _ in cited])
            self.room.show_working(row, step, [fact for fact, _ in cited])
            rows[line], names[line] = row, Reference(label, row.key)
            self.room.left -= len(row.statement) + 100
            if nested and len(self.steps) <= _LONG_PROOF:
                self._later.append(partial(self._unfold_citations, row, step, cited))
        parent.inner = list(rows.values())
        return rows
