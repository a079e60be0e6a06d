"""Writing a problem out for other tools."""

from __future__ import annotations

from pathlib import Path

from cilogic.api.networks import NetworkSource
from cilogic.api.question import Premises, Variables, read_question
from cilogic.api.result import Done, Result
from cilogic.files import write_text
from cilogic.solvers.deadline import DEFAULT_SECONDS
from cilogic.syntax.parser import parse_formula, parse_term

__all__ = ["DEFAULT_SECONDS", "export_problem"]


def export_problem(
    path: Path,
    goal: str | None,
    term: str | None,
    premises: Premises,
    variables: Variables,
    source: NetworkSource | None,
    system: str | None,
    positive: bool,
) -> Result:
    """Write as SMT-LIB the problem of `prove` for a goal, of `bounds` for a term, or with neither, of `sat`."""
    from cilogic.render.smtlib import export

    subject, parse = (goal, parse_formula) if term is None else (term, parse_term)
    question = read_question(subject, None if subject is None else parse, premises, variables, source, system, positive)
    write_text(path, export(question.context, question.subject), question.inputs)
    notices = question.context.network.notices if question.context.network else ()
    return Done("exported", file=str(path)).with_notices(*notices)
