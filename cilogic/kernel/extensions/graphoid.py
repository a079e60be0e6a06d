"""WU, CON and TRIV, which with SYM and DEC are the semigraphoid rules."""

from __future__ import annotations

from cilogic.kernel.core.context import Rejection, Step
from cilogic.kernel.core.independence import independences
from cilogic.kernel.core.rule import View
from cilogic.logic.formulas import Formula, Independence


def weak_union(step: Step, cited: list[Formula], view: View) -> None:
    known, new = independences(step, cited)
    moved = known.right & new.given
    if not (new.left == known.left and new.given == known.given | moved and new.right | moved == known.right):
        raise Rejection("wu-conclusion", "WU moves variables from the second set into the condition")


def contraction(step: Step, cited: list[Formula], view: View) -> None:
    *known, new = independences(step, cited)
    refusal = "con-premises", "CON cites `I(X, Y | Z)` and `I(X, W | Y ∪ Z)`"
    expected = None
    for first, second in (known, known[::-1]):
        if first.left == second.left and second.given == first.given | first.right:
            expected = Independence(first.left, first.right | second.right, first.given)
            if new == expected:
                return
            refusal = "con-conclusion", "CON joins the two second sets under the smaller condition"
    raise Rejection(*refusal, expected)


def triviality(step: Step, cited: list[Formula], view: View) -> None:
    (new,) = independences(step, cited)
    if new.right != new.given:
        raise Rejection("triv-form", "TRIV states `I(X, Z | Z)`", Independence(new.left, new.given, new.given))
