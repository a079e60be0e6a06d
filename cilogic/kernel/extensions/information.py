"""INFO and INT, the rules for independence beyond the semigraphoid. Both hold for all finite domains.

With H for entropy, the mutual information `I(X; Y | Z) = H(XZ) + H(YZ) - H(XYZ) - H(Z)` is at least 0, and is 0
exactly when `I(X, Y | Z)`. Now `I(A; B) + I(A; C | B) = I(A; C) + I(A; B | C)`, since the same entropies are left on
both sides. So if both terms on the left are 0, so are both on the right.
"""

from __future__ import annotations

from collections import defaultdict
from fractions import Fraction

from cilogic.kernel.core.context import Rejection, Step
from cilogic.kernel.core.propositional import instance
from cilogic.kernel.core.rule import View
from cilogic.logic.formulas import ONE, Formula, Implies, Independence, Number, conjuncts
from cilogic.logic.positivity import positive_variables
from cilogic.logic.variables import EMPTY, VariableSet, members


def info(step: Step, cited: list[Formula], view: View) -> None:
    known, new = sides(step, cited)
    facts = [part for part in (*known, *new) if isinstance(part, Independence)]
    if len(facts) != len(known) + len(new):
        raise Rejection("not-independence", "INFO is about formulas `I(X, Y | Z)` only")
    multipliers = (ONE,) * len(facts) if step.multipliers is None else step.multipliers
    if len(multipliers) != len(facts):
        message = f"the step needs {len(facts)} multipliers: one for each independence, cited ones first"
        raise Rejection("multiplier-count", message)
    balance: dict[VariableSet, Fraction] = defaultdict(Fraction)
    for place, (fact, multiplier) in enumerate(zip(facts, multipliers, strict=True)):
        if not isinstance(multiplier, Number) or multiplier.value <= 0:
            raise Rejection("multiplier-sign", "a multiplier of INFO is a number greater than 0")
        left, right = fact.left | fact.given, fact.right | fact.given
        for variables, sign in ((left, 1), (right, 1), (left | right, -1), (fact.given, -1)):
            balance[variables] += multiplier.value * (sign if place < len(known) else -sign)
    if unequal := [variables for variables, excess in balance.items() if excess and variables]:
        names = ", ".join(variable.name for variable in members(unequal[0]))
        message = f"the two sums of mutual informations differ in the entropy of {names}"
        raise Rejection("info-sum", message, hint="state every term of the second sum, joined by `&`")


def intersection(step: Step, cited: list[Formula], view: View) -> None:
    """From `I(X, Y | W ∪ Z)`, `I(X, W | Y ∪ Z)` and `positive(Y, W, Z)`, `I(X, Y ∪ W | Z)`."""
    known, new = sides(step, cited)
    facts = [part for part in known if isinstance(part, Independence)]
    refusal = Rejection("int-premises", "INT cites `I(X, Y | W ∪ Z)` and `I(X, W | Y ∪ Z)`, for disjoint Y, W and Z")
    if len(facts) != 2:
        raise refusal
    first, second = facts
    y, w, z = first.right, second.right, first.given & second.given
    if first.left != second.left or (first.given, second.given) != (w | z, y | z) or (y | w) & z:
        raise refusal
    positive = positive_variables([part for part in known if not isinstance(part, Independence)])
    if not y | w | z <= (positive or EMPTY):
        hint = "without it the step fails where X, Y and W are one coin"
        raise Rejection("int-positive", "INT also cites `positive`, of Y, W and Z at least", hint=hint)
    if new != [expected := Independence(first.left, y | w, z)]:
        raise Rejection("int-conclusion", "INT joins the two second sets under the common condition", expected)


def sides(step: Step, cited: list[Formula]) -> tuple[list[Formula], list[Formula]]:
    """What the step supposes, and what it concludes."""
    claim, known = instance(step, cited), list[Formula]()
    while isinstance(claim, Implies):
        known += conjuncts(claim.antecedent)
        claim = claim.consequent
    return known, list(conjuncts(claim))
