"""`cilogic eval`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from cilogic.api.evaluation import Estimation, unused_notices
from cilogic.api.result import Result
from cilogic.api.structures import DEFAULT_SAMPLES, INFERENCES, METHODS, evaluate, evaluate_everywhere, load_structure
from cilogic.errors import InputError, Place


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a .toml file, or the name of a shipped example")
    parser.add_argument("formula", metavar="FORMULA", help="a formula, or a term such as K1(p)")
    parser.add_argument(
        "--state", metavar="NAME", help="where to evaluate (default: the file's actual state, else all)"
    )
    add_method_arguments(parser)


def add_method_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--method", choices=METHODS, type=str.lower, default="auto", help="auto is always exact")
    parser.add_argument("--explain", action="store_true", help="show each part's value and the states behind it")
    area = parser.add_argument_group("with --method area")
    samples = f"for each likelihood (default: at least {DEFAULT_SAMPLES}, more for a threshold near 0 or 1)"
    area.add_argument("--samples", type=int, metavar="M", help=samples)
    area.add_argument("--seed", type=int, metavar="N", help="default 0")
    area.add_argument("--inference", choices=INFERENCES, help="in the sampled network (default auto)")
    area.add_argument("--export", type=Path, metavar="FILE.bif", help="save the sampled network")


def method_options(arguments: Namespace) -> dict[str, Any]:
    for name in ("inference", "export"):
        if arguments.method != "area" and getattr(arguments, name) is not None:
            raise InputError("usage", f"--{name} is for ARea alone", hint="add --method area")
    if arguments.export and arguments.export.suffix.lower() != ".bif":
        place = Place(str(arguments.export))
        raise InputError("usage", "the sampled network is saved as BIF", place, "end the name in .bif")
    return {name: getattr(arguments, name) for name in ("method", "explain", "samples", "seed", "inference")}


def exported(result: Result, arguments: Namespace, inputs: Iterable[Path] = ()) -> Result:
    if arguments.export and isinstance(result, Estimation):
        result.save_network(arguments.export, inputs)
    return result


def run(arguments: Namespace) -> Result:
    options = method_options(arguments)
    structure, state = load_structure(arguments.model), arguments.state
    if state is None and structure.actual is not None:
        state = structure.state_name(structure.actual)
    if state is None and not arguments.explain:
        result = evaluate_everywhere(structure, arguments.formula, method=arguments.method)
        return result.with_notices(*unused_notices(arguments.samples, arguments.seed))
    return exported(evaluate(structure, arguments.formula, state, **options), arguments, [Path(arguments.model)])
