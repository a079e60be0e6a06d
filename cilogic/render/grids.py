"""The kernel's tables, as rows of numbers."""

from __future__ import annotations

from itertools import islice

from cilogic.kernel import Table
from cilogic.logic.assignments import assignments, count_assignments
from cilogic.logic.formulas import Number, Term, literal
from cilogic.logic.numbers import decimal_text, number_text
from cilogic.logic.variables import Assignment, set_of
from cilogic.render.document import Grid
from cilogic.render.narration import listed
from cilogic.render.notation import abridged
from cilogic.syntax.printer import show

_LIKELIHOOD = "probability"
_MOST_COLUMNS = 4
_LONGEST_EVENT = 30  # characters
_ROUNDED_DIGITS = 6
_READABLE_DECIMAL = 14  # characters


def table_grid(table: Table, most_rows: int) -> Grid:
    """Laid out as a network's tables are: the condition down the side, and the event's values along the top."""
    scope = table.scope
    axes = sorted(table.axes, key=lambda variable: variable in scope.event)
    across = axes.pop() if axes and axes[-1] in scope.event and len(axes[-1].values) <= _MOST_COLUMNS else None
    columns = [{across: value} for value in range(len(across.values))] if across else [{}]
    rows = []
    for row in islice(assignments(axes), most_rows):
        names = [variable.values[value] for variable, value in row.items()]
        rows.append((names, [_cell(table, row | column) for column in columns]))
    notes = []
    if (count := count_assignments(axes)) > most_rows:
        notes.append(f"The first {most_rows} of {count:,} rows.")
    if idle := scope.given - set_of(table.axes) - set_of(scope.fixed):
        notes.append(f"The same for all values of {listed(idle)}.")
    if table.is_rounded:
        notes.append(f"Rounded to {_ROUNDED_DIGITS} digits here. The kernel holds doubles, and a bound on their error.")
    if scope.is_factor:
        notes.append("A factor: a product of the network's tables, which is not yet a likelihood.")
    alone = "factor" if scope.is_factor else _LIKELIHOOD
    headings = [show(literal(across, value)) for value in range(len(columns))] if across else [alone]
    if across and across.event:
        headings = [abridged(heading, _LONGEST_EVENT) for heading in headings]
    return Grid([listed(set_of([each])) if each.event else each.name for each in axes], headings, rows, notes)


def _cell(table: Table, values: Assignment) -> str:
    if table.is_rounded:
        digits, mark, exponent = decimal_text(table.bounds(values)[1], _ROUNDED_DIGITS).partition("e")
        return (digits.rstrip("0").rstrip(".") if "." in digits else digits) + mark + exponent
    return _entry_text(table.entry(values))


def _entry_text(term: Term) -> str:
    """Entries are read down a column, so a short decimal beats a shorter fraction."""
    if not isinstance(term, Number):
        return show(term)
    scaled = term.value * 10 ** (_READABLE_DECIMAL - 2)
    if scaled.denominator == 1 and 0 < term.value < 1:
        return f"0.{scaled.numerator:0{_READABLE_DECIMAL - 2}}".rstrip("0")
    return number_text(term.value)
