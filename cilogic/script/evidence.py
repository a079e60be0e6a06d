"""Writing long evidence once, so that a saved proof does not repeat it in every table."""

from __future__ import annotations

from cilogic.kernel import Proof
from cilogic.logic.formulas import And, Constant
from cilogic.logic.readings import value_of
from cilogic.logic.scopes import Scope
from cilogic.logic.variables import Assignment, Variable, VariableSet, members, set_of
from cilogic.syntax.printer import members_text, scope_head, show

_LONGEST_REPEATED = 24


class LongEvidence:
    def __init__(self, fixed: Assignment, values: Assignment) -> None:
        import numpy as np

        self.fixed = fixed  # as the tables hold it
        self.values = values  # the same, in the order in which the proof meets them, so that runs are long
        self.variables = set_of(values)
        self._indices = np.array([variable.index for variable in values])

    def table_text(self, scope: Scope) -> str:
        if scope.fixed is not self.fixed:
            return show(scope)
        sides = [self._side(scope, side) for side in (scope.event, scope.given) if side]
        return f"{scope_head(scope)}({' | '.join(sides)})"

    def _side(self, scope: Scope, variables: VariableSet) -> str:
        import numpy as np

        observed = variables & self.variables
        if len(observed) < 4:
            return members_text(scope, variables)
        bits = np.frombuffer(observed.mask.to_bytes(self.variables.mask.bit_length() // 8 + 1, "little"), np.uint8)
        positions = np.flatnonzero(np.unpackbits(bits, bitorder="little")[self._indices]) + 1
        runs = np.split(positions, np.flatnonzero(np.diff(positions) > 1) + 1)
        texts = [f"evidence[{run[0]}-{run[-1]}]" if len(run) > 1 else f"evidence[{run[0]}]" for run in runs]
        return ", ".join(filter(None, [members_text(scope, variables - observed), *texts]))


def long_evidence(proof: Proof) -> LongEvidence | None:
    loaded = [step.statement for step in proof.steps if not step.cited and isinstance(step.statement, Scope)]
    last = next((step.statement for step in reversed(proof.steps) if isinstance(step.statement, Scope)), None)
    if last is None or len(last.fixed) <= _LONGEST_REPEATED:
        return None
    order = [variable for scope in loaded for variable in members(scope.event) if variable in last.fixed]
    values = {
        variable: last.fixed[variable] for variable in (*order, *last.fixed) if _is_conjunct(variable, last.fixed)
    }
    return LongEvidence(last.fixed, values) if len(values) > _LONGEST_REPEATED else None


def _is_conjunct(variable: Variable, fixed: Assignment) -> bool:
    """Whether `evidence` reads it back as this variable. It takes `A or B` for `[A or B]=true`."""
    event = variable.event
    return not event or (fixed[variable] == 0 and not isinstance(event, And | Constant) and not value_of(event))
