"""Questions in which some variables may have any finite domain. They are first read as letters.

A countermodel with any number of values refutes the goal. A proof counts only if it does not depend on those domains:
`I(X, Y) & I(X, Y | Z) -> I(X, Z) or I(Y, Z)` has one for two values, and a countermodel in which Z has three.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from cilogic.errors import LimitError
from cilogic.kernel import Proof
from cilogic.logic.formulas import Formula
from cilogic.logic.variables import Variable, VariableSet, members, union
from cilogic.provers.independence.domains import tied_by, with_variables
from cilogic.provers.problem import GaveUp, Problem
from cilogic.provers.schedule import decide
from cilogic.provers.verdicts import Finding, Judge

_DOMAINS = ("012", "0123")
_FIRST_SHARE, _WIDER_SHARE = 0.2, 0.25  # of the time left


class Reading(NamedTuple):
    finding: Finding
    wider: dict[Variable, Variable]  # what its countermodel has in place of each letter


def prove(problem: Problem, goal: Formula, forced: bool, free: VariableSet) -> Reading:
    def is_general(proofs: Iterable[Proof]) -> bool:
        return not union(map(tied_by, proofs)) & free

    finding = Judge(replace(problem, deadline=problem.deadline.share(_FIRST_SHARE)), forced).prove(goal)
    if finding.verdict == "unknown" or not (finding.verdict == "refuted" or is_general(finding.proofs.values())):
        if reading := _with_more_values(problem, goal, free):
            return reading
        if finding.verdict == "unknown":
            finding = Judge(problem, forced).prove(goal)
    if is_general([*finding.proofs.values(), *finding.supporting]):
        return Reading(finding, {})
    if finding.verdict == "refuted":
        return Reading(Finding("refuted", model=finding.model), {})
    reason = f"for two values the verdict is `{finding.verdict}`, but for more there is no proof and no countermodel"
    return Reading(Finding("unknown", reason=reason), {})


def _with_more_values(problem: Problem, goal: Formula, free: VariableSet) -> Reading | None:
    for values in _DOMAINS:
        wider = {letter: Variable(letter.name, values) for letter in members(free)}
        try:
            claim, *premises = [with_variables(each, wider) for each in (goal, *problem.context.premises)]
        except LimitError:  # `positive` has too many assignments
            break
        part = replace(problem.with_premises(premises), deadline=problem.deadline.share(_WIDER_SHARE))
        if not isinstance(answer := decide(part, claim, weakest=True), Proof | GaveUp):
            note = f"here each variable of any domain has the values {', '.join(values)}"
            return Reading(Finding("refuted", model=answer, notes=[note]), wider)
    return None
