"""cilogic decide"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from cilogic.api.result import Result
from cilogic.cli.trace_options import add_trace, check_trace_file, saved_and_traced


def add_arguments(parser: ArgumentParser) -> None:
    explanation = "a script, an XDSL, NET or BIFXML file, or an example: umbrella, wildcatter"
    parser.add_argument("diagram", metavar="DIAGRAM", help=explanation)
    parser.add_argument("--given", metavar="EVIDENCE", action="append", help="what is known or decided already")
    parser.add_argument("--soft", metavar="X=L1,L2", action="append", help="soft evidence: a likelihood for each value")
    parser.add_argument("--knowing", metavar="X,Y", action="append", help="observe these as early as they can be")
    parser.add_argument("--timeout", metavar="SECONDS", type=float, help="by default there is none")
    parser.add_argument("-o", "--output", metavar="PROOF.cil", type=Path, help="save the proofs")
    add_trace(parser)


def run(arguments: Namespace) -> Result:
    from cilogic.api.decide import decide  # here, so that --help does not wait for it

    check_trace_file(arguments)
    given, knowing = (each and ", ".join(each) for each in (arguments.given, arguments.knowing))
    result = decide(arguments.diagram, given, soft=arguments.soft, knowing=knowing, timeout=arguments.timeout)
    return saved_and_traced(result, arguments)
