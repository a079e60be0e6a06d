"""`positive`: the premise that every assignment to a theorem's variables has a probability above 0."""

from __future__ import annotations

from dataclasses import replace

from cilogic.errors import LimitError
from cilogic.logic.positivity import positivity
from cilogic.logic.traversal import Syntax, variables_of
from cilogic.logic.variables import set_of
from cilogic.script.document import Find, Premise, Refute, Script, Theorem


def with_positivity(theorem: Theorem, script: Script) -> Theorem:
    """It is about the variables of the premises and the goal, so that no proof can change what it says."""
    if not (theorem.positive or script.positive):
        return theorem
    stated: list[Syntax] = [*script.context(theorem).premises, *([theorem.goal] if theorem.goal else [])]
    if isinstance(question := theorem.question, Refute | Find):
        stated.append(question.claim if isinstance(question, Refute) else question.term)
    try:
        premise = Premise("positive", positivity(set_of(variables_of(*stated))))
    except LimitError as error:
        return theorem.with_error(error)
    return replace(theorem, premises=(*theorem.premises, premise))
