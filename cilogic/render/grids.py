"""The kernel's tables, as rows of exact numbers."""

from __future__ import annotations

from itertools import islice, product
from math import prod

from cilogic.kernel import Table
from cilogic.logic.formulas import Number, Term, literal
from cilogic.logic.numbers import number_text
from cilogic.logic.variables import set_of
from cilogic.render.document import Grid
from cilogic.render.narration import listed
from cilogic.syntax.printer import show

_LIKELIHOOD = "probability"
_MOST_COLUMNS = 4
_READABLE_DECIMAL = 14  # characters


def table_grid(table: Table, most_rows: int) -> Grid:
    """Laid out as a network's tables are: the condition down the side, and the event's values along the top."""
    scope = table.scope
    axes = sorted(table.axes, key=lambda variable: variable in scope.event)
    across = axes.pop() if axes and axes[-1] in scope.event and len(axes[-1].values) <= _MOST_COLUMNS else None
    columns = [{across: value} for value in range(len(across.values))] if across else [{}]
    rows = []
    for values in islice(product(*[range(len(variable.values)) for variable in axes]), most_rows):
        row = dict(zip(axes, values, strict=True))
        entries = [table.entry(row | column) for column in columns]
        names = [variable.values[value] for variable, value in row.items()]
        rows.append((names, [_entry_text(entry) for entry in entries]))
    notes = []
    if (count := prod(len(variable.values) for variable in axes)) > most_rows:
        notes.append(f"The first {most_rows} of {count:,} rows.")
    if idle := scope.given - set_of(table.axes) - set_of(scope.fixed):
        notes.append(f"The same for all values of {listed(idle)}.")
    headings = [show(literal(across, value)) for value in range(len(columns))] if across else [_LIKELIHOOD]
    return Grid([variable.name for variable in axes], headings, rows, notes)


def _entry_text(term: Term) -> str:
    """Entries are read down a column, so a short decimal beats a shorter fraction."""
    if not isinstance(term, Number):
        return show(term)
    scaled = term.value * 10 ** (_READABLE_DECIMAL - 2)
    if scaled.denominator == 1 and 0 < term.value < 1:
        return f"0.{scaled.numerator:0{_READABLE_DECIMAL - 2}}".rstrip("0")
    return number_text(term.value)
