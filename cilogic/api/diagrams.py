"""Influence diagrams from a script, another tool's file, an example's name or a pyAgrum object."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from cilogic import formats
from cilogic.api.networks import input_files
from cilogic.errors import InputError, Place
from cilogic.formats.diagrams import EXAMPLES, require_decision
from cilogic.logic.influence import InfluenceDiagram
from cilogic.logic.network import Network

if TYPE_CHECKING:
    from cilogic.script.document import Script

DiagramSource: TypeAlias = object  # a path, an example's name, an InfluenceDiagram, or pyAgrum's

_HOW_TO_WRITE = "a diagram is a `network` block with rows such as `decision Take` and `utility 70 if Rain & Take`"


class Loaded(NamedTuple):
    diagram: InfluenceDiagram
    inputs: list[Path]  # the files behind it
    notices: tuple[str, ...]


class DrawnDiagram(InfluenceDiagram):
    """What `load_diagram` gives. A notebook shows its picture."""

    inputs: tuple[Path, ...]  # the files that it came from, which no output may overwrite

    def __init__(self, diagram: InfluenceDiagram, inputs: Iterable[Path]) -> None:
        vars(self).update(vars(diagram), inputs=tuple(path.absolute() for path in inputs))

    def _repr_html_(self) -> str:
        from cilogic.render.notebook import picture_html
        from cilogic.render.pictures import diagram_picture

        return picture_html(diagram_picture(self), repr(self), self.notices)


def load_diagram(source: DiagramSource | None = None, *, text: str | None = None) -> InfluenceDiagram:
    """Read an influence diagram: a path, the name of a shipped example, a pyAgrum object, or a script's `text`."""
    diagram, inputs, _ = loaded(source, text)
    return DrawnDiagram(diagram, inputs)


def loaded(source: DiagramSource | None, text: str | None) -> Loaded:
    if (source is None) == (text is None):
        raise InputError("usage", "give either an influence diagram, or a script as `text=`")
    if text is not None or isinstance(source, str | os.PathLike):
        from cilogic.script.loading import FileLoader, find_script, library

        if not isinstance(source, str | os.PathLike):
            return of_script(FileLoader().read_text(str(text)))
        path = find_script(source)
        if not path.is_file() and (name := path.as_posix().removesuffix(".cil")) in EXAMPLES:
            path = library()[f"examples/{name}.cil"]
        if not os.path.lexists(path) and str(source) in formats.example_networks():
            raise _only_a_network()
        if not os.path.lexists(path):
            hint = f"the shipped examples are {' and '.join(EXAMPLES)}"
            raise InputError("unreadable-file", "there is no such file", Place(str(path)), hint)
        if path.suffix.lower() == ".cil":
            return of_script(FileLoader().read_file(path))
    if isinstance(source, Network):
        raise _only_a_network()
    diagram = source if isinstance(source, InfluenceDiagram) else formats.load_diagram(source)
    return _with_a_decision(diagram, diagram_files(diagram), diagram.notices)


def diagram_files(diagram: InfluenceDiagram) -> list[Path]:
    return list(diagram.inputs) if isinstance(diagram, DrawnDiagram) else input_files(diagram.network)


def _only_a_network() -> InputError:
    return InputError("no-decision", "this is a network, which has no decision to take", hint=_HOW_TO_WRITE)


def of_script(script: Script) -> Loaded:
    if script.errors:
        raise script.errors[0]
    if (diagram := script.vocabulary.diagram) is None:
        raise InputError("no-decision", "the script has no influence diagram", Place(script.file), _HOW_TO_WRITE)
    unused = (
        ["the script's `assume` lines play no part: the strategy is best for the diagram"] if script.premises else []
    )
    return _with_a_decision(diagram, script.inputs, (*diagram.notices, *unused))


def _with_a_decision(diagram: InfluenceDiagram, inputs: list[Path], notices: tuple[str, ...]) -> Loaded:
    """Readers let a diagram have none, as it does in a saved proof if every decision was given."""
    require_decision(diagram.knows, diagram.network.nodes[diagram.network.variables[0]].place)
    return Loaded(diagram, inputs, notices)
