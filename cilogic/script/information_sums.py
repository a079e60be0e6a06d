"""An INFO step as the equation between mutual informations that the kernel checked."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import repeat

from cilogic.kernel import Step
from cilogic.kernel.extensions.information import sides
from cilogic.logic.formulas import ONE, Formula, Independence, Term
from cilogic.syntax.printer import set_text, show


def sums_text(step: Step, cited: Iterable[object]) -> str:
    weights = iter(step.multipliers or repeat(ONE))
    sums = [
        " + ".join(_term(fact, next(weights)) for fact in side if isinstance(fact, Independence)) or "0"
        for side in sides(step, [each for each in cited if isinstance(each, Formula)])
    ]
    return f"as mutual informations, {' = '.join(sums)}; the left is 0, and no term is negative"


def _term(fact: Independence, weight: Term) -> str:
    condition = f" | {set_text(fact.given)}" if fact.given else ""
    return f"{'' if weight == ONE else show(weight) + ' '}I({set_text(fact.left)}; {set_text(fact.right)}{condition})"
