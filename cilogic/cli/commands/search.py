"""cilogic prove, bounds and sat, which differ only in what they ask about."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from cilogic.api.answers import Answered, Decided, model_path
from cilogic.api.exports import DEFAULT_SECONDS, export_problem
from cilogic.api.prove import bounds, prove, sat
from cilogic.api.result import Result
from cilogic.cli.trace_options import add_trace, check_trace_file, wants_trace, with_trace
from cilogic.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    add, command = parser.add_argument, parser.get_default("command")
    parser.set_defaults(goal=None, term=None, model=None, any_domain=False)
    if command == "prove":
        add("goal", metavar="GOAL", help='such as "P(B) >= 0.6" or "I(A, B | C)"')
    elif command == "bounds":
        add("term", metavar="TERM", help='such as "P(B | A)" or "P(A) - P(B)"')
    add("-a", "--assume", metavar="PREMISE", action="append", default=[], help="a premise; give one -a for each")
    add("--var", metavar="DECLARATION", action="append", default=[], help='such as "Sky in {sunny, cloudy}" or "A, B"')
    add("--from", metavar="FILE", dest="source", action="append", help="a script's premises, or a network's Ax(B)")
    add("--system", metavar="NAME", help="prove in this system; by default, in the weakest that works")
    add("--timeout", metavar="SECONDS", type=float, default=DEFAULT_SECONDS, help="%(default)g by default")
    add("--positive", action="store_true", help="assume that every assignment has a probability above 0")
    if command == "prove":
        add("--any-domain", action="store_true", help="undeclared names inside I(...) may have any number of values")
    if command != "bounds":
        add("--model", metavar="MODEL.toml", type=Path, help="save the model that is found, for `cilogic eval`")
    outputs = parser.add_mutually_exclusive_group()
    outputs.add_argument("-o", "--output", metavar="PROOF.cil", type=Path, help="save the proofs")
    outputs.add_argument(
        "--smtlib", metavar="FILE", type=Path, help="write the problem as SMT-LIB, and do not solve it"
    )
    add_trace(parser)


def run(arguments: Namespace) -> Result:
    source, *more = arguments.source or [None]
    if more:
        raise InputError("usage", "--from takes one file", hint="put all the premises in one script")
    if arguments.model:
        model_path(arguments.model)
    given = {"premises": arguments.assume, "variables": arguments.var, "source": source, "system": arguments.system}
    given["positive"] = arguments.positive
    if arguments.smtlib:
        if arguments.any_domain:
            raise InputError("usage", "--smtlib lists the worlds, so it cannot go with --any-domain")
        if arguments.model:
            raise InputError("usage", "--smtlib does not solve the problem, so there is no model for --model")
        if wants_trace(arguments):
            raise InputError("usage", "--smtlib does not solve the problem, so there is nothing to trace")
        return export_problem(arguments.smtlib, arguments.goal, arguments.term, **given)
    check_trace_file(arguments)
    given["timeout"] = arguments.timeout
    result: Answered
    if arguments.command == "bounds":
        result = bounds(arguments.term, **given)
    elif arguments.command == "prove":
        result = prove(arguments.goal, any_domain=arguments.any_domain, **given)
    else:
        result = sat(**given)
    if arguments.output:
        result = result.save_if_proved(arguments.output)
    if arguments.model and isinstance(result, Decided):
        result = _save_model(result, arguments.model)
    return with_trace(result, arguments)


def _save_model(result: Decided, path: Path) -> Decided:
    try:
        result.save_model(path)
    except InputError as error:
        if error.code != "no-model":
            raise
        return result.with_notices(f"{error.message}, so {path} was not written")
    return result
