"""cilogic derive"""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from cilogic.api.result import Result
from cilogic.cli.trace_options import add_trace, check_trace_file, saved_and_traced
from cilogic.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("network", metavar="NETWORK", help="a file, or an example: asia, burglary, sprinkler")
    parser.add_argument("query", metavar="QUERY", nargs="?", help='such as "P(lung=yes | xray=yes)" or "I(A, B | C)"')
    parser.add_argument(
        "--marginals",
        metavar="EVIDENCE",
        nargs="?",
        const="",
        help="in place of a query, every variable's distribution",
    )
    parser.add_argument(
        "--independences", action="store_true", help="in place of a query, those that the graph implies"
    )
    explanation = 'soft evidence, such as "BP=0.8,0.15,0.05": a likelihood for each value; it may be repeated'
    parser.add_argument("--soft", metavar="LIKELIHOODS", action="append", help=explanation)
    explanation = "prove a lower and an upper bound that agree to N digits, which is far quicker on a large network"
    parser.add_argument("--digits", metavar="N", type=int, help=explanation)
    parser.add_argument("--timeout", metavar="SECONDS", type=float, help="by default there is none")
    parser.add_argument("-o", "--output", metavar="PROOF.cil", type=Path, help="save the proof")
    parser.add_argument("--expand", action="store_true", help="make the proof strict: no tables, no abbreviations")
    parser.add_argument("--system", metavar="NAME", help="bn or graphoid; by default whichever is cheaper")
    parser.add_argument("--cross-check", action="store_true", help="model-check every line even in a large structure")
    add_trace(parser)


def run(arguments: Namespace) -> Result:
    # Imported here, so that --help does not wait for them.
    from cilogic.api.derive import derive, marginals
    from cilogic.api.found import QUICK_STATES
    from cilogic.cli.progress import progress_bar

    if arguments.independences:
        return _list_independences(arguments)
    if (arguments.query is None) == (arguments.marginals is None):
        hint = 'write, say, cilogic derive asia "P(lung=yes | xray=yes)"'
        raise InputError("usage", "give either a query or --marginals", hint=hint)
    check_trace_file(arguments)
    function, asked = (marginals, arguments.marginals) if arguments.query is None else (derive, arguments.query)
    with progress_bar("deriving") as progress:
        result = function(
            arguments.network,
            asked,
            soft=arguments.soft,
            system=arguments.system,
            expand=arguments.expand,
            digits=arguments.digits,
            timeout=arguments.timeout,
            progress=progress,
            notify=lambda message: print(f"note: {message}", file=sys.stderr, flush=True),
        )
    result.cross_check(None if arguments.cross_check else QUICK_STATES)
    return saved_and_traced(result, arguments)


def _list_independences(arguments: Namespace) -> Result:
    from cilogic.api.graphs import independences

    if any(given is not None for given in (arguments.query, arguments.marginals, arguments.soft, arguments.system)):
        raise InputError("usage", "--independences takes no query, no evidence and no system")
    check_trace_file(arguments)
    result = independences(arguments.network, expand=arguments.expand)
    return saved_and_traced(result, arguments)
