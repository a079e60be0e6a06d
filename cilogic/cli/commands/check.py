"""cilogic check"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from cilogic.api.check import check
from cilogic.api.result import Result
from cilogic.cli.commands.renumber import add_destination
from cilogic.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", metavar="FILE", nargs="+", help="a script, or the name of a shipped one")
    parser.add_argument("--strict", action="store_true", help="allow no abbreviations, and send every Ineq to Z3")
    parser.add_argument("--cross-check", action="store_true", help="evaluate each line in models of its premises")
    parser.add_argument("--sheet", metavar="SHEET", help="say what the grader will say about answers to this sheet")
    parser.add_argument("--student", metavar="ID", help="whose variant of the sheet it is")
    advice = parser.add_mutually_exclusive_group()
    advice.add_argument("--hints", action="store_true", help="suggest the next step at each `?`")
    advice.add_argument("--no-feedback", action="store_true", help="do not search for what is wrong with a bad line")
    parser.add_argument("--fix", action="store_true", help="write the script anew, with the advice taken")
    add_destination(parser)


def run(arguments: Namespace) -> Result:
    if arguments.fix or arguments.output or arguments.in_place:
        return _fix(arguments)
    options = {"strict": arguments.strict, "feedback": not arguments.no_feedback, "hints": arguments.hints}
    result = check(*arguments.files, sheet=arguments.sheet, student=arguments.student, **options)
    if arguments.cross_check:
        result.cross_check()
    return result


def _fix(arguments: Namespace) -> Result:
    from cilogic.api.fixing import fix

    if not arguments.fix:
        raise InputError("usage", "`-o` and `--in-place` say where `--fix` saves the new script", hint="add `--fix`")
    file, *others = arguments.files
    if others or arguments.no_feedback or arguments.cross_check or arguments.sheet or arguments.student:
        raise InputError("usage", "`--fix` takes one script, and of the other options only `--strict` and `--hints`")
    return fix(file, arguments.output, in_place=arguments.in_place, strict=arguments.strict, hints=arguments.hints)
