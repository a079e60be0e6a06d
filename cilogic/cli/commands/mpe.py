"""cilogic mpe"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from cilogic.api.result import Result
from cilogic.cli.trace_options import add_trace, check_trace_file, saved_and_traced


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("network", metavar="NETWORK", help="a file, or an example: asia, burglary, sprinkler")
    parser.add_argument("evidence", metavar="EVIDENCE", nargs="?", help='such as "xray=yes, dysp=yes"')
    parser.add_argument("--over", metavar="X,Y", action="append", help="assign only these, and sum out the rest")
    parser.add_argument("--soft", metavar="X=L1,L2", action="append", help="soft evidence: a likelihood for each value")
    parser.add_argument("--timeout", metavar="SECONDS", type=float, help="by default there is none")
    parser.add_argument("-o", "--output", metavar="PROOF.cil", type=Path, help="save the proof")
    parser.add_argument("--cross-check", action="store_true", help="model-check every line even in a large structure")
    add_trace(parser)


def run(arguments: Namespace) -> Result:
    # Imported here, so that --help does not wait for them.
    from cilogic.api.found import QUICK_STATES
    from cilogic.api.mpe import mpe

    check_trace_file(arguments)
    over = arguments.over and ",".join(arguments.over)
    result = mpe(arguments.network, arguments.evidence, over, soft=arguments.soft, timeout=arguments.timeout)
    result.cross_check(None if arguments.cross_check else QUICK_STATES)
    return saved_and_traced(result, arguments)
