"""The work that the page can ask for. Each job takes texts, and gives what the page shows.

A text may name shipped files by their listed names, and never a path.
"""

from __future__ import annotations

import os
import traceback
from base64 import b64decode
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import NamedTuple, TypeAlias

from cilogic.api.check import Checked
from cilogic.api.derive import derive
from cilogic.api.editor import checked, full_review, quick_review
from cilogic.api.found import Found
from cilogic.api.prove import bounds, prove
from cilogic.api.result import Result
from cilogic.api.structures import evaluate, evaluate_everywhere, read_structure
from cilogic.api.trace import trace
from cilogic.errors import CilogicError, InputError, InternalError, LimitError
from cilogic.files import tidy
from cilogic.formats import decode_file, read_network
from cilogic.logic.network import Network
from cilogic.render.messages import error_json
from cilogic.script.document import Script
from cilogic.script.loading import ShippedLoader

PageData: TypeAlias = Mapping[str, object]

_LONGEST_TEXT = 200_000
_MOST_STEPS_TO_EDIT = 5000


def _decode(data: str) -> PageData:
    try:
        return {"text": decode_file(b64decode(data, validate=True))}
    except ValueError:
        raise InputError("bad-request", "the file's content must be in base64") from None


def _trace(text: str) -> PageData:
    result = Checked([checked(text)])
    return {"verdict": result.verdict, "trace": trace(result).html()}


def _derive(example: str, text: str, network: str, query: str) -> PageData:
    return _traced(derive(_network(example, text, network), tidy(query)))


def _search(ask: Callable[..., Found], subject: str, premises: str, system: str, seconds: float) -> PageData:
    variables, formulas = _premises(premises)
    # It stops a little before it would be cut off, so as to report what it has by then.
    return _traced(ask(tidy(subject), formulas, variables=variables, system=system or None, timeout=0.8 * seconds))


def _eval(structure: str, formula: str, state: str) -> PageData:
    model, formula = read_structure(tidy(structure), "the structure"), tidy(formula)
    state = tidy(state).strip() or ("" if model.actual is None else model.state_name(model.actual))
    result = evaluate(model, formula, state, explain=True) if state else evaluate_everywhere(model, formula)
    return {**_shown(result), "trace": trace(model).html()}


def _premises(box: str) -> tuple[list[str], list[str]]:
    """The declarations and the premises. Each line is one: unlike in a script, none goes on in the next."""
    declarations, premises = [], []
    for line in filter(None, map(str.strip, tidy(box).split("\n"))):
        first = line.split()[0]
        if first.lower() == "var":
            declarations.append(line.removeprefix(first))
        elif not first.startswith("#"):
            premises.append(line)
    return declarations, premises


def _network(example: str, script_text: str, network_text: str) -> Network:
    if example:
        return ShippedLoader().network(example, Script(None))
    if network_text.strip():
        return read_network(network_text, "the network")
    script = ShippedLoader().read_text(script_text)
    if script.errors:
        raise script.errors[0]
    if script.network is None:
        hint = "choose an example, paste a network, or define one in the script between `network` and `end`"
        raise InputError("no-network", "there is no network with exact tables to derive from", hint=hint)
    return script.network


def _shown(result: Result) -> PageData:
    text = str(result)
    if len(text) > _LONGEST_TEXT:
        text = "\n".join([text[:_LONGEST_TEXT], "... (cut short; the command prints it all)", *result.notes])
    return {"verdict": result.verdict, "text": text}


def _traced(result: Found) -> PageData:
    """A trace opens with the question, the answer and the notes, so they are not sent beside it."""
    script = result.script() if 0 < result.steps <= _MOST_STEPS_TO_EDIT else None
    return {"verdict": result.verdict, "trace": trace(result).html(), "script": script}


class Job(NamedTuple):
    lane: str  # jobs in different lanes should not wait for each other
    fields: tuple[str, ...]
    run: Callable[..., PageData]
    searches: bool = False  # it is also told how many seconds it has


JOBS = {
    "marks": Job("marks", ("text",), quick_review),
    "decode": Job("marks", ("data",), _decode),
    "advice": Job("advice", ("text", "hints"), lambda text, hints: full_review(text, bool(hints))),
    "trace": Job("tools", ("text",), _trace),
    "derive": Job("tools", ("example", "text", "network", "query"), _derive),
    "prove": Job("tools", ("goal", "premises", "system"), partial(_search, prove), searches=True),
    "bounds": Job("tools", ("term", "premises", "system"), partial(_search, bounds), searches=True),
    "eval": Job("tools", ("structure", "formula", "state"), _eval),
}


def run_job(name: str, fields: Mapping[str, str], seconds: float) -> PageData:
    """Nothing is raised: a failure is an answer too. The caller must stop a job that outlasts its `seconds`."""
    try:
        job = JOBS[name]
        texts = [fields.get(field, "") for field in job.fields]
        return job.run(*texts, seconds) if job.searches else job.run(*texts)
    except Exception as error:
        return failure(error)


def failure(error: Exception) -> PageData:
    if isinstance(error, MemoryError):
        error = LimitError("out-of-memory", "the work ran out of memory")
    if not isinstance(error, CilogicError):
        if os.environ.get("CILOGIC_TRACEBACK"):
            traceback.print_exception(error)
        hint = "this is a fault in cilogic; run the server with CILOGIC_TRACEBACK=1 to see where"
        error = InternalError("internal", f"{type(error).__name__}: {error}", hint=hint)
    verdict = "unknown" if isinstance(error, LimitError) else "error"
    return {"verdict": verdict, "failed": True, "errors": [{**error_json(error), "text": error.place.text}]}


def warm_up(lane: str) -> None:
    """Load the libraries that the lane's first job would otherwise wait for."""
    text = "theorem warm\nshow P(A) <= 1\nproof\n1. P(A) <= 1 by Ineq\n2. P(A) <= 0 by Ineq\nqed"
    with suppress(Exception):  # a real job will report it
        quick_review(text)
        if lane != "marks":
            full_review(text, hints=False)
        if lane == "tools":
            _derive("asia", "", "", "P(lung=yes)")
