"""The names that a question about a network or a structure may use."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING

from cilogic.logic.formulas import Likelihood, literal
from cilogic.logic.network import Network
from cilogic.logic.variables import Variable
from cilogic.render.document import Json
from cilogic.render.phrases import counted
from cilogic.syntax.names import name_text, value_text
from cilogic.syntax.printer import agent_text, show

if TYPE_CHECKING:
    from cilogic.structures.structure import Structure

_MOST_ROWS = 2000
_MOST_STATES = 64


def network_summary(network: Network) -> Json:
    return _summary(
        counted(len(network.own_variables), "variable"), _values(network.own_variables), first_query(network)
    )


def structure_summary(structure: Structure) -> Json:
    states = [structure.state_name(state) for state in range(min(structure.size, _MOST_STATES))]
    states = [f"{name} (actual)" if state == structure.actual else name for state, name in enumerate(states)]
    letters = [name_text(each.name) for each in structure.variables if each.is_letter]
    rows = [
        ("Agents", ", ".join(map(agent_text, structure.agent_names))),
        ("States", ", ".join(states) + (", ..." if structure.size > len(states) else "")),
        *([("Letters", ", ".join(letters))] if letters else []),
        *_values(each for each in structure.variables if not each.is_letter),
    ]
    title = f"{counted(len(structure.agent_names), 'agent')} and {counted(structure.size, 'state')}"
    return _summary(title, rows, first_belief(structure))


def first_query(network: Network) -> str:
    first, last = literal(network.variables[0]), literal(network.own_variables[-1])
    return show(Likelihood(first, None if first == last else last))


def first_belief(structure: Structure) -> str:
    if not (structure.variables and structure.agent_names):
        return ""
    return show(Likelihood(literal(structure.variables[0]), None, structure.agent_names[0]))


def _values(variables: Iterable[Variable]) -> Iterator[tuple[str, str]]:
    for each in variables:
        name = name_text(each.name)
        yield name, f"{name}, ~{name}" if each.is_letter else ", ".join(map(value_text, each.values))


def _summary(title: str, rows: Iterable[tuple[str, str]], example: str) -> Json:
    return {"title": title, "rows": [list(row) for row in islice(rows, _MOST_ROWS)], "example": example}
