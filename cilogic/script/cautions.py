"""Where an accepted theorem or answer says less than a reader of the script would suppose."""

from __future__ import annotations

from collections.abc import Iterator

from cilogic.kernel.core.propositional import is_tautology
from cilogic.kernel.core.solver import Solver
from cilogic.logic.assignments import count_assignments
from cilogic.logic.formulas import Not
from cilogic.logic.traversal import is_event, likelihoods_in, variables_of
from cilogic.script.document import Script, Theorem
from cilogic.syntax.printer import show

_MOST_ROWS = 4096  # of a condition's truth table, so that no solver is asked


def cautions(theorem: Theorem, script: Script) -> Iterator[str]:
    if theorem.proof is None and not theorem.confirmed:
        return
    own = {premise.formula for premise in theorem.premises}
    for premise in theorem.proof.premises_used if theorem.proof else script.assumed_at:
        line = script.assumed_at.get(premise, 0)
        if line > theorem.source.line and premise not in own:
            yield f"`{theorem.name}` takes `{show(premise)}` as a premise, from the `assume` below it on line {line}"
    likelihoods = likelihoods_in(theorem.goal) if theorem.goal else []
    for condition in dict.fromkeys(likelihood.given for likelihood in likelihoods):
        if condition and is_event(condition):
            rows = count_assignments(variables_of(condition))
            if rows <= _MOST_ROWS and is_tautology(Not(condition), lambda: Solver(1)):
                yield f"`{theorem.name}` says nothing about any likelihood given `{show(condition)}`: that cannot hold"
