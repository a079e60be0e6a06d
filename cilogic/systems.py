"""The axiom systems, read from the files in `axioms/`."""

from __future__ import annotations

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any

from cilogic.errors import InputError, nearest
from cilogic.files import shipped
from cilogic.kernel import RULES, Proof, System
from cilogic.logic.formulas import DEFAULT_AGENT, Announcement, CommonBelief, Formula, Likelihood, Term
from cilogic.logic.traversal import children, is_event, walk


@dataclass(frozen=True, slots=True)
class RuleDescription:
    name: str
    system: str  # the weakest one that has it
    title: str
    statement: str
    latex: str
    conditions: tuple[str, ...]
    soundness: str
    accepted: tuple[str, ...]  # scripts
    rejected: tuple[tuple[str, str], ...]  # an error code and a script


@cache
def system_names() -> list[str]:
    """Each system comes after the one that it extends."""
    names = [path.stem for path in shipped("axioms").glob("*.toml")]
    return sorted(names, key=lambda name: (system(name).nested, len(system(name).rules)))


@cache
def _file(name: str) -> dict[str, Any]:
    paths = {path.stem: path for path in shipped("axioms").glob("*.toml")}
    if name not in paths:
        hint = nearest(name, paths) or f"the systems are {', '.join(sorted(paths))}"
        raise InputError("unknown-system", f"there is no system `{name}`", hint=hint)
    return tomllib.loads(paths[name].read_text(encoding="utf-8"))


@cache
def system(name: str) -> System:
    """The system of this name. `bn+modal` has the rules of both."""
    if "+" in name:
        return combine(map(system, name.split("+")))
    data = _file(name.lower())
    base = system(data["extends"]) if "extends" in data else System("", frozenset())
    own = {rule for rule in data.get("rules", ()) if RULES[rule].needs == {rule}}
    nested, implications = data.get("nested", base.nested), data.get("implications", base.implications)
    return System(name.lower(), base.rules | own, nested, implications)


def combine(systems: Iterable[System]) -> System:
    parts = list(dict.fromkeys(systems))
    name = "+".join(part.name for part in parts)
    rules = frozenset().union(*(part.rules for part in parts))
    return System(name, rules, any(part.nested for part in parts), any(part.implications for part in parts))


def weakest(proof: Proof) -> System:
    """The first system that has all that the proof uses."""
    return _first_including(proof.needs)


@cache
def _first_including(needs: System) -> System:
    plain = [name for name in system_names() if not system(name).nested]
    modal = [name for name in system_names() if system(name).nested]
    names = [*modal, *(f"{first}+{second}" for first in plain for second in modal)] if needs.nested else plain
    return next(found for found in map(system, names) if found.includes(needs))


def is_nested(*parts: Formula | Term) -> bool:
    return any(map(_is_nested, walk(*parts)))


def _is_nested(node: object) -> bool:
    if isinstance(node, Likelihood):
        return node.agent != DEFAULT_AGENT or not all(map(is_event, children(node)))
    return isinstance(node, Announcement | CommonBelief)


def summary(name: str) -> str:
    return str(_file(name)["summary"])


@cache
def rule_descriptions() -> dict[str, RuleDescription]:
    return {
        rule: RuleDescription(
            rule,
            name,
            data["title"],
            data["statement"],
            data["latex"],
            tuple(data.get("conditions", ())),
            data["soundness"],
            tuple(data["accepted"]),
            tuple((example["code"], example["script"]) for example in data["rejected"]),
        )
        for name in system_names()
        for rule, data in _file(name).get("rules", {}).items()
    }


def relabelled(proof: Proof, at_least: str = "meas") -> Proof:
    """The proof, named after the weakest system that has the rules which the kernel saw it use."""
    return proof.in_system(system(at_least) if system(at_least).includes(proof.needs) else weakest(proof))
