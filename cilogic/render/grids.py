"""The kernel's tables, and models, as rows of exact numbers."""

from __future__ import annotations

from itertools import islice, product
from math import prod
from typing import TYPE_CHECKING

from cilogic.kernel import Table
from cilogic.logic.formulas import Is, Number, Term, literal
from cilogic.logic.measure import Measure
from cilogic.logic.numbers import fraction_text, number_text
from cilogic.logic.variables import set_of
from cilogic.render.document import Grid
from cilogic.render.words import listed
from cilogic.syntax.names import name_text
from cilogic.syntax.printer import agent_text, show

if TYPE_CHECKING:
    from cilogic.structures.structure import Structure

_LIKELIHOOD = "probability"
_MOST_COLUMNS = 4
_MOST_WORLDS = 64
_MOST_TARGETS = 8
_MOST_STATES_WEIGHED = 1000  # each distribution may be over all of them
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
    return Grid([variable.name for variable in axes], headings, rows, " ".join(notes))


def _entry_text(term: Term) -> str:
    """Entries are read down a column, so a short decimal beats a shorter fraction."""
    if not isinstance(term, Number):
        return show(term)
    scaled = term.value * 10 ** (_READABLE_DECIMAL - 2)
    if scaled.denominator == 1 and 0 < term.value < 1:
        return f"0.{scaled.numerator:0{_READABLE_DECIMAL - 2}}".rstrip("0")
    return number_text(term.value)


def measure_grid(measure: Measure, mark_actual: bool) -> Grid:
    from cilogic.render.measures import exact_text, model_json

    worlds = model_json(measure, mark_actual) or []
    shown = sorted(worlds, key=lambda row: "actual" not in row)[:_MOST_WORLDS]
    rows = [
        ([{True: "true", False: "false"}.get(value, value) for value in row["world"].values()], [row["p"]])
        for row in shown
    ]
    notes = ["The actual world is the first."] * mark_actual
    if len(worlds) > len(rows):
        notes.append(f"The first {len(rows)} of {len(worlds):,} worlds.")
    elif len(worlds) < prod(len(variable.values) for variable in measure.variables):
        notes.append("Every other world has probability 0.")
    notes += [f"{name} = {exact_text(value)}." for name, value in measure.parameters.items()]
    rows = [(values, [number.replace("**", "^")]) for values, (number,) in rows]
    return Grid([variable.name for variable in measure.variables], [_LIKELIHOOD], rows, " ".join(notes))


def structure_grid(structure: Structure) -> Grid:
    """What holds at each state, and unless there are very many states, each agent's distribution there."""
    rows: list[tuple[list[str], list[str]]] = []
    agents = structure.agent_names if structure.size <= _MOST_STATES_WEIGHED else ()
    for state in range(min(structure.size, _MOST_WORLDS)):
        cells = [structure.state_name(state), ", ".join(facts_at(structure, state))]
        for agent in agents:
            masses = structure.distribution(agent, state)
            shown = [
                f"{structure.state_name(at)}: {fraction_text(mass)}"
                for at, mass in islice(masses.items(), _MOST_TARGETS)
            ]
            cells.append(", ".join(shown + ["…"] * (len(masses) > _MOST_TARGETS)))
        rows.append((cells, []))
    notes = [] if structure.actual is None else [f"The actual state is {structure.state_name(structure.actual)}."]
    if structure.size > len(rows):
        notes.append(f"The first {len(rows)} of {structure.size:,} states.")
    return Grid(["state", "true there", *map(agent_text, agents)], [], rows, " ".join(notes))


def facts_at(structure: Structure, state: int) -> list[str]:
    values = {variable: structure.value_at(state, variable) for variable in structure.variables}
    return [
        name_text(variable.name) if variable.is_letter else show(Is(variable, value))
        for variable, value in values.items()
        if not (variable.is_letter and value)
    ]
