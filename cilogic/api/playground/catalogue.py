"""What the page offers: the shipped scripts, networks and structures, a site's own sheets, and the rules."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path, PurePosixPath

from cilogic.api.playground.published import SOLUTIONS
from cilogic.api.playground.summaries import first_belief, first_query
from cilogic.api.structures import example_structures, read_structure
from cilogic.files import read_text
from cilogic.formats import diagrams, example_networks, load_example
from cilogic.render.document import Json
from cilogic.script.loading import library
from cilogic.syntax.terminals import KEYWORDS
from cilogic.systems import rule_descriptions

WELCOME = Path(__file__).with_name("welcome.cil")
_GROUPS = {"course": "Exercises", "examples": "Examples", "": "Library", SOLUTIONS: "Solutions"}
_SUGGESTED = re.compile(r'cilogic eval \S+ "(.+)"')  # a structure's comment may show a command to try


def catalogue(sheets: Mapping[str, str] | None = None, solutions: bool = True) -> Json:
    """`sheets` are a site's own, by their names."""
    own = [_script(name, "Sheets", text) for name, text in (sheets or {}).items()]
    shipped = [script for script in _shipped_scripts() if solutions or script["group"] != _GROUPS[SOLUTIONS]]
    return {"scripts": [_script(WELCOME.name, "Start here", read_text(WELCOME)), *own, *shipped], **_reference()}


@cache
def _reference() -> Json:
    shown = ("name", "title", "statement", "system", "conditions")
    return {
        "networks": {name: {"query": first_query(load_example(name))} for name in example_networks()},
        "diagrams": _examples({name: {} for name in diagrams.EXAMPLES}),
        "structures": {name: _structure(path) for name, path in example_structures().items()},
        "rules": [{field: getattr(rule, field) for field in shown} for rule in rule_descriptions().values()],
        "keywords": KEYWORDS,
    }


@cache
def _shipped_scripts() -> list[dict[str, str]]:
    groups: dict[str, list[str]] = {group: [] for group in _GROUPS.values()}
    for name in library():
        folder = name.rpartition("/")[0]
        groups.setdefault(_GROUPS.get(folder, folder), []).append(name)
    return [_script(name, group, read_text(library()[name])) for group, names in groups.items() for name in names]


def _script(name: str, group: str, text: str) -> dict[str, str]:
    path = PurePosixPath(name).with_suffix("")
    title = "/".join(path.parts[1:]) if group == "Sheets" else path.name
    title = title.replace("_", " ") + (" (solution)" if group == _GROUPS[SOLUTIONS] else "")
    return {"name": name, "group": group, "title": title, "text": text}


def _examples(questions: dict[str, dict[str, str]]) -> dict[str, dict[str, str]]:
    """Those that are scripts, each with its text."""
    return {name: {"text": read_text(library()[f"examples/{name}.cil"]), **asked} for name, asked in questions.items()}


def _structure(path: Path) -> dict[str, str]:
    text = read_text(path)
    suggested = _SUGGESTED.search(text)
    return {"text": text, "formula": suggested[1] if suggested else first_belief(read_structure(text))}
