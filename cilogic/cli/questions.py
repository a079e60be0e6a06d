"""The options that `prove`, `bounds` and `sat` share."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

from cilogic.api.answers import Answered, Decided, Exported, model_path
from cilogic.api.question import read_question
from cilogic.api.result import Result
from cilogic.errors import InputError
from cilogic.files import write_text
from cilogic.solvers.deadline import DEFAULT_SECONDS


def add_options(parser: ArgumentParser, has_model: bool = True) -> None:
    add = parser.add_argument
    add("-a", "--assume", metavar="PREMISE", action="append", default=[], help="a premise; give one -a for each")
    add("--var", metavar="DECLARATION", action="append", default=[], help='such as "Sky in {sunny, cloudy}" or "A, B"')
    add("--from", metavar="FILE", dest="source", action="append", help="a script's premises, or a network's Ax(B)")
    add("--system", metavar="NAME", help="prove in this system; by default, in the weakest that works")
    add("--timeout", metavar="SECONDS", type=float, default=DEFAULT_SECONDS, help="%(default)g by default")
    if has_model:
        add("--model", metavar="MODEL.toml", type=Path, help="save the model that is found, for `cilogic eval`")
    outputs = parser.add_mutually_exclusive_group()
    outputs.add_argument("-o", "--output", metavar="PROOF.cil", type=Path, help="save the proofs")
    outputs.add_argument(
        "--smtlib", metavar="FILE", type=Path, help="write the problem as SMT-LIB, and do not solve it"
    )


def answer(
    arguments: Namespace, function: Callable[..., Answered], subject: str | None = None, parse: Any = None
) -> Result:
    source, *more = arguments.source or [None]
    if more:
        raise InputError("usage", "--from takes one file", hint="put all the premises in one script")
    if model := getattr(arguments, "model", None):
        model_path(model)
        if arguments.smtlib:
            raise InputError("usage", "--smtlib does not solve the problem, so there is no model for --model")
    if arguments.smtlib:
        from cilogic.render.smtlib import export

        question = read_question(subject, parse, arguments.assume, arguments.var, source, arguments.system)
        write_text(arguments.smtlib, export(question.context, question.subject), question.inputs())
        return Exported(arguments.smtlib)
    asked = (arguments.assume,) if subject is None else (subject, arguments.assume)
    result = function(
        *asked, variables=arguments.var, source=source, system=arguments.system, timeout=arguments.timeout
    )
    if arguments.output and result.proofs:
        result.save(arguments.output)
    elif arguments.output:
        result.notices += (f"there is no proof, so {arguments.output} was not written",)
    if model and isinstance(result, Decided):
        try:
            result.save_model(model)
        except InputError as error:
            if error.code != "no-model":
                raise
            result.notices += (f"{error.message}, so {model} was not written",)
    return result
