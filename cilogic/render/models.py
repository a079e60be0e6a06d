"""A model, as one table for people and as JSON. Whatever comes here has been through the model checker."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from itertools import islice
from typing import TYPE_CHECKING, NotRequired, TypedDict

from cilogic.logic.formulas import Formula, Is
from cilogic.logic.measure import Measure
from cilogic.logic.numbers import fraction_text
from cilogic.logic.traversal import leaves
from cilogic.logic.variables import Variable
from cilogic.render.document import Document, Grid, Json, Passage
from cilogic.render.notation import folded, short_number
from cilogic.render.phrases import exact_text, facts_at, joined, named_value, readable_text
from cilogic.render.text import grid_lines
from cilogic.structures.structure import Structure
from cilogic.syntax.names import name_text, value_text
from cilogic.syntax.printer import agent_text, show
from cilogic.wording import in_full

if TYPE_CHECKING:
    from sympy import Expr

    from cilogic.provers.models import Model

_SHOWN_WORLDS = 32  # of more, only the likeliest few are shown
_LIKELIEST_WORLDS = 8
_SIMPLE_DENOMINATOR = 100  # such fractions are easy to add up down a column
_SHOWN_FACTS = 8
_SHOWN_STATES = 64
_SHOWN_TARGETS = 16
_MOST_STATES_WEIGHED = 1000  # each distribution may be over all of them


class World(TypedDict):
    world: dict[str, bool | str]
    p: Fraction | Expr
    actual: NotRequired[bool]


def has_bare_events(*formulas: Formula) -> bool:
    """Whether an event stands outside every likelihood, so that it matters which world is the actual one."""
    return any(isinstance(leaf, Is) for leaf in leaves(*formulas))


def named_worlds(measure: Measure, mark_actual: bool) -> list[World]:
    """The worlds of positive probability, and with `mark_actual` also the one at which bare events are read."""
    worlds = []
    for place in _listed(measure, mark_actual):
        pairs = zip(measure.variables, measure.worlds[place], strict=True)
        values = {each.name: named_value(each, value) for each, value in pairs}
        world = World(world=values, p=measure.weights[place])
        if mark_actual and place == measure.actual:
            world["actual"] = True
        worlds.append(world)
    return worlds


def model_json(model: Model | None, mark_actual: bool = False) -> list[Json] | Json | None:
    """A list of worlds, an object for a structure, or None for a network's distribution that is too large to list."""
    if isinstance(model, Measure):
        return [{**world, "p": exact_text(world["p"])} for world in named_worlds(model, mark_actual)]
    return _structure_json(model) if isinstance(model, Structure) else None


def model_passage(sentence: str, title: str, model: Model, mark_actual: bool) -> Passage:
    """`sentence` says what holds in the model, and `title` stands over its table in a trace."""
    if isinstance(model, Structure):
        kind = "knowledge" if model.classes(model.agent_names[0]) else "Kripke"
        where = f"at the actual state of this {kind} structure"
        return Passage([f"{sentence} {where} (model-checked)"], title=title, grid=structure_grid(model))
    if isinstance(model, Measure):
        grid = _measure_grid(model, mark_actual)
        return Passage([f"{sentence} in this model (model-checked)"], title=title, grid=grid)
    return Passage([f"{sentence} in this model (model-checked)", *[f"  {line}" for line in model_lines(model)]])


def model_lines(model: Model, mark_actual: bool = False) -> list[str]:
    if isinstance(model, Structure):
        return grid_lines(structure_grid(model))
    if isinstance(model, Measure):
        return grid_lines(_measure_grid(model, mark_actual))
    heading = f"the distribution of the network, whose {len(model.network.nodes):,} nodes have too many worlds to list"
    if values := [f"{name_text(name)} = {readable_text(value)}" for name, value in model.stand_in.parameters.items()]:
        return [f"the distribution of the network, with {joined(values)}"]
    return [heading, *[folded(show(fact)) for fact in model.facts[:_SHOWN_FACTS]]]


def _listed(measure: Measure, mark_actual: bool) -> list[int]:
    places = [at for at, weight in enumerate(measure.weights) if weight != 0 or (mark_actual and at == measure.actual)]
    return sorted(places, key=measure.worlds.__getitem__)


def _measure_grid(measure: Measure, mark_actual: bool) -> Grid:
    places, notes = _listed(measure, mark_actual), []
    if len(places) > _SHOWN_WORLDS:
        places.sort(key=lambda place: (not (mark_actual and place == measure.actual), -measure.weights[place]))
        notes.append(f"and {len(places) - _LIKELIEST_WORLDS:,} less likely worlds{in_full()}")
        del places[_LIKELIEST_WORLDS:]
    if mark_actual:
        notes.append(f"the actual world is that of row {places.index(measure.actual) + 1}")
    notes += [f"{name_text(name)} = {readable_text(value)}" for name, value in measure.parameters.items()]
    rows = []
    for place in places:
        weight = measure.weights[place]
        is_simple = isinstance(weight, Fraction) and weight.denominator <= _SIMPLE_DENOMINATOR
        number = exact_text(weight) if is_simple else readable_text(weight).replace("**", "^")
        rows.append((list(map(_value_cell, measure.variables, measure.worlds[place])), [number]))
    return Grid([name_text(variable.name) for variable in measure.variables], ["probability"], rows, notes)


def _value_cell(variable: Variable, value: int) -> str:
    return "TF"[value] if variable.is_letter else value_text(variable.values[value])


def structure_grid(structure: Structure) -> Grid:
    """What holds at each state, and unless there are very many states, each agent's distribution there."""
    rows: list[tuple[list[str], list[str]]] = []
    agents = structure.agent_names if structure.size <= _MOST_STATES_WEIGHED else ()
    for state in range(min(structure.size, _SHOWN_STATES)):
        name = structure.state_name(state) + (" (actual)" if state == structure.actual else "")
        beliefs = [_beliefs_cell(_beliefs(structure, agent, state)) for agent in agents]
        rows.append(([name, ", ".join(facts_at(structure, state)) or "-", *beliefs], []))
    notes = []
    if structure.size > _SHOWN_STATES:
        notes.append(f"and {structure.size - _SHOWN_STATES:,} more states")
    else:
        for agent in agents:
            if classes := _classes(structure, agent):
                listed = " ".join("{" + ", ".join(names) + "}" for names in classes)
                notes.append(f"the classes of {agent_text(agent)}: {listed}")
    notes += [f"{name_text(name)} = {value}" for name, value in _parameters(structure).items()]
    return Grid(["state", "true there", *[f"{agent_text(agent)} gives" for agent in agents]], [], rows, notes)


def with_structure(document: Document, title: str, structure: Structure) -> Document:
    """The document, illustrated by a structure's table and picture."""
    from cilogic.render.pictures import structure_picture

    return replace(document, illustrations=[(title, structure_grid(structure))], picture=structure_picture(structure))


def _structure_json(structure: Structure) -> Json:
    """Each agent has a distribution for each state and, in a knowledge structure, its classes."""
    names = [structure.state_name(state) for state in range(structure.size)]
    agents: dict[str, Json] = {}
    for agent in structure.agent_names:
        classes = _classes(structure, agent)
        agents[agent] = {"classes": classes} if classes else {}
        agents[agent]["beliefs"] = {name: _beliefs(structure, agent, state) for state, name in enumerate(names)}
    states = {name: structure.valuation(state) for state, name in enumerate(names)}
    fields: Json = {"actual": names[structure.actual], "states": states, "agents": agents}
    return fields | ({"parameters": _parameters(structure)} if structure.parameters else {})


def _classes(structure: Structure, agent: str) -> list[list[str]]:
    return [list(map(structure.state_name, members)) for members in structure.classes(agent) or ()]


def _beliefs(structure: Structure, agent: str, state: int) -> dict[str, str]:
    masses = sorted(structure.distribution(agent, state).items())
    return {structure.state_name(target): fraction_text(mass) for target, mass in masses}


def _beliefs_cell(beliefs: dict[str, str]) -> str:
    shown = ", ".join(f"{name}: {short_number(mass)}" for name, mass in islice(beliefs.items(), _SHOWN_TARGETS))
    return f"{shown}, …" if len(beliefs) > _SHOWN_TARGETS else shown


def _parameters(structure: Structure) -> dict[str, str]:
    values = structure.parameters.items()
    return {name: fraction_text(Fraction(int(ratio.numerator), int(ratio.denominator))) for name, ratio in values}
