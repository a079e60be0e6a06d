"""What the page offers: the shipped scripts, networks and structures, and the rules."""

from __future__ import annotations

import re
from functools import cache
from pathlib import Path

from cilogic.api.structures import example_structures, read_structure
from cilogic.files import read_text
from cilogic.formats import example_networks, load_example
from cilogic.logic.formulas import Likelihood, literal
from cilogic.script.loading import library
from cilogic.syntax.printer import declaration_text, show
from cilogic.syntax.terminals import KEYWORDS
from cilogic.systems import rule_descriptions, system_names

WELCOME = Path(__file__).with_name("welcome.cil")
_GROUPS = {"course": "Exercises", "examples": "Examples", "": "Library", "course/solutions": "Solutions"}
_SUGGESTED = re.compile(r'cilogic eval \S+ "(.+)"')  # a structure's comment may show a command to try


@cache
def catalogue() -> dict[str, object]:
    rules = [
        {"name": rule.name, "title": rule.title, "statement": rule.statement, "system": rule.system}
        for rule in rule_descriptions().values()
    ]
    return {
        "scripts": _scripts(),
        "networks": {name: _network(name) for name in example_networks()},
        "structures": {name: _structure(path) for name, path in example_structures().items()},
        "rules": rules,
        "systems": system_names(),
        "keywords": KEYWORDS,
    }


def _scripts() -> list[dict[str, str]]:
    groups: dict[str, dict[str, Path]] = {"Start here": {WELCOME.name: WELCOME}}
    groups |= {group: {} for group in _GROUPS.values()}
    for name, path in library().items():
        folder = name.rpartition("/")[0]
        groups.setdefault(_GROUPS.get(folder, folder), {})[name] = path
    return [
        {"name": name, "group": group, "title": _title(path, group), "text": read_text(path)}
        for group, paths in groups.items()
        for name, path in paths.items()
    ]


def _title(path: Path, group: str) -> str:
    return path.stem.replace("_", " ") + (" (solution)" if group == "Solutions" else "")


def _network(name: str) -> dict[str, str]:
    variables = load_example(name).variables
    query = Likelihood(literal(variables[0]), literal(variables[-1]))
    return {"variables": ";  ".join(map(declaration_text, variables)), "query": show(query)}


def _structure(path: Path) -> dict[str, str]:
    text = read_text(path)
    suggested = _SUGGESTED.search(text)
    structure = read_structure(text)
    belief = Likelihood(literal(structure.variables[0]), None, structure.agent_names[0])
    return {"text": text, "formula": suggested[1] if suggested else show(belief)}
