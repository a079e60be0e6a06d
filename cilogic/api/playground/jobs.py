"""The work that the page can ask for. Each job takes texts, and gives what the page shows.

A text may name shipped files by their listed names, and never a path.
"""

from __future__ import annotations

import os
import traceback
from collections.abc import Callable, Mapping
from inspect import signature
from typing import NamedTuple, TypeAlias

from cilogic.api.playground import tools, writing
from cilogic.errors import LimitError, as_cilogic_error
from cilogic.render.messages import error_json
from cilogic.wording import speaking

PageData: TypeAlias = Mapping[str, object]
JobCall: TypeAlias = tuple[str, Mapping[str, str], float]  # the arguments of `run_job`


class Job(NamedTuple):
    lane: str  # jobs in different lanes should not wait for each other
    run: Callable[..., PageData]  # a parameter named `seconds` is told how long the job may take

    @property
    def fields(self) -> tuple[str, ...]:
        return tuple(name for name in signature(self.run).parameters if name != "seconds")


JOBS = {
    "marks": Job("marks", writing.marks),
    "complete": Job("marks", writing.complete),
    "hover": Job("marks", writing.hover),
    "renumber": Job("marks", writing.renumber),
    "decode": Job("marks", writing.decode),
    "advice": Job("advice", writing.advice),
    "grade": Job("advice", writing.grade),
    "describe-network": Job("advice", tools.describe_network),
    "describe-diagram": Job("advice", tools.describe_diagram),
    "describe-structure": Job("advice", tools.describe_structure),
    "trace": Job("tools", tools.trace_script),
    "derive": Job("tools", tools.ask_network),
    "prove": Job("tools", tools.prove_goal),
    "bounds": Job("tools", tools.bound_term),
    "decide": Job("tools", tools.find_strategy),
    "eval": Job("tools", tools.evaluate),
}


def run_job(name: str, fields: Mapping[str, str], seconds: float) -> PageData:
    """Nothing is raised: a failure is an answer too. The caller must stop a job that outlasts its `seconds`."""
    try:
        run, given = JOBS[name].run, {**fields, "seconds": seconds}
        with speaking("page"):
            return run(*(given.get(parameter, "") for parameter in signature(run).parameters))
    except Exception as error:
        return failure(error)


def failure(error: Exception) -> PageData:
    if isinstance(error, ModuleNotFoundError):
        hint = "a full installation of cilogic has it"
        error = LimitError("missing-library", f"this needs the library {error.name}, which is absent here", hint=hint)
    reported = as_cilogic_error(error, "this is a fault in cilogic, and says nothing about your work")
    if reported.code == "internal" and os.environ.get("CILOGIC_TRACEBACK"):
        traceback.print_exception(error)
    verdict = "unknown" if isinstance(reported, LimitError) else "error"
    return {"verdict": verdict, "failed": True, "errors": [{**error_json(reported), "text": reported.place.text}]}


def warmed_up(lane: str) -> Callable[[JobCall], list[PageData]]:
    """A worker's handler, with the libraries loaded that the lane's first job would otherwise wait for."""
    text = "theorem warm\nshow P(A) <= 1\nproof\n1. P(A) <= 1 by Ineq\n2. P(A) <= 0 by Ineq\nqed"
    run_job("marks", {"text": text}, 1)  # if it fails, a real job will report that
    if lane != "marks":
        run_job("advice", {"text": text}, 1)
    if lane == "tools":
        run_job("derive", {"example": "asia", "query": "P(lung=yes)"}, 1)
    return lambda order: [run_job(*order)]
