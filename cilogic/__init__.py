"""Exact, kernel-checked proofs in probabilistic logic with conditional independence."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from cilogic.errors import CilogicError, InputError, InternalError, LimitError

if TYPE_CHECKING:
    from cilogic.api.check import check, expand
    from cilogic.api.decide import decide
    from cilogic.api.derive import derive, marginals
    from cilogic.api.diagrams import load_diagram
    from cilogic.api.fixing import fix, renumber
    from cilogic.api.grade import grade
    from cilogic.api.graphs import independences
    from cilogic.api.mpe import mpe
    from cilogic.api.network_objects import build_network
    from cilogic.api.networks import load_network
    from cilogic.api.prove import bounds, prove, sat
    from cilogic.api.structures import (
        announce,
        evaluate,
        holdem,
        implicit_structure,
        knowledge,
        kripke,
        load_structure,
        network_structure,
    )
    from cilogic.api.trace import trace
    from cilogic.api.variants import variants
    from cilogic.syntax.parser import parse_formula
    from cilogic.syntax.printer import show

__version__ = "0.2.0"

__all__ = [
    "CilogicError",
    "InputError",
    "InternalError",
    "LimitError",
    "announce",
    "bounds",
    "build_network",
    "check",
    "decide",
    "derive",
    "evaluate",
    "expand",
    "fix",
    "grade",
    "holdem",
    "implicit_structure",
    "independences",
    "knowledge",
    "kripke",
    "load_diagram",
    "load_network",
    "load_structure",
    "marginals",
    "mpe",
    "network_structure",
    "parse_formula",
    "prove",
    "renumber",
    "sat",
    "show",
    "trace",
    "variants",
]

# Each name is imported on first use, so that a command pays only for the libraries that it needs.
_HOMES = {
    "cilogic.api.check": ("check", "expand"),
    "cilogic.api.decide": ("decide",),
    "cilogic.api.diagrams": ("load_diagram",),
    "cilogic.api.mpe": ("mpe",),
    "cilogic.api.derive": ("derive", "marginals"),
    "cilogic.api.fixing": ("fix", "renumber"),
    "cilogic.api.grade": ("grade",),
    "cilogic.api.graphs": ("independences",),
    "cilogic.api.network_objects": ("build_network",),
    "cilogic.api.networks": ("load_network",),
    "cilogic.api.prove": ("bounds", "prove", "sat"),
    "cilogic.api.structures": (
        "announce",
        "evaluate",
        "holdem",
        "implicit_structure",
        "knowledge",
        "kripke",
        "load_structure",
        "network_structure",
    ),
    "cilogic.api.trace": ("trace",),
    "cilogic.api.variants": ("variants",),
    "cilogic.syntax.parser": ("parse_formula",),
    "cilogic.syntax.printer": ("show",),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            globals()[name] = getattr(import_module(module), name)
            return globals()[name]
    raise AttributeError(f"module 'cilogic' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
