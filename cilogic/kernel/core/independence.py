"""SYM, DEC and IND."""

from __future__ import annotations

from cilogic.kernel.core.context import Rejection, Step
from cilogic.kernel.core.rule import View
from cilogic.logic.formulas import DEFAULT_AGENT, WEAK, Comparison, Formula, Independence
from cilogic.logic.readings import Conditional, conditional, values_of
from cilogic.logic.variables import Variable, VariableSet, set_of


def independences(step: Step, cited: list[Formula]) -> list[Independence]:
    """The cited lines, then the conclusion."""
    found = [part for part in (*cited, step.statement) if isinstance(part, Independence)]
    if len(found) != len(cited) + 1:
        raise Rejection("not-independence", f"{step.rule} is about formulas `I(X, Y | Z)` only")
    return found


def symmetry(step: Step, cited: list[Formula], view: View) -> None:
    known, new = independences(step, cited)
    if (new.left, new.right, new.given) != (known.right, known.left, known.given):
        raise Rejection("sym-conclusion", "SYM swaps the two sets", Independence(known.right, known.left, known.given))


def decomposition(step: Step, cited: list[Formula], view: View) -> None:
    known, new = independences(step, cited)
    if not (new.left == known.left and new.right <= known.right and new.given == known.given):
        raise Rejection("dec-conclusion", "DEC drops variables from the second set, and changes nothing else")


def ind(step: Step, cited: list[Formula], view: View) -> None:
    """From `I(X, Y | Z)` and a weak bound on `P(x | z)`, the same bound on `P(x | y & z)`."""
    fact, bound = cited if isinstance(cited[0], Independence) else cited[::-1]
    known, new = conditional(bound), conditional(step.statement)
    if not isinstance(fact, Independence) or known is None or new is None:
        raise Rejection("ind-form", "IND goes from `I(X, Y | Z)` and a bound on `P(x | z)` to one on `P(x | y & z)`")
    if known.relation not in WEAK or new.relation not in WEAK:
        hint = "a strict comparison fails where its condition has probability 0"
        raise Rejection("ind-strict", "IND applies to `<=`, `>=` and `=` only", hint=hint)
    (x, z), (new_x, condition) = _atoms(known), _atoms(new)
    _require_atom(x, fact.left, "ind-partial-event", "the event must assign exactly the first set")
    _require_atom(z, fact.given, "ind-partial-condition", "the cited condition must assign exactly the given set")
    if new_x != x:
        hint = "`P(a) >= c` is `P(a | true) >= c`, and IND adds to the condition"
        raise Rejection("ind-event-changed", "IND keeps the event as it is", hint=hint)
    if not z <= condition:
        hint = "where the sets overlap, keep both values, as in `B & ~B`"
        raise Rejection("ind-condition-lost", "the new condition must keep all of the old one", hint=hint)
    # Where Y overlaps Z, a value of z may serve in y too.
    added = {variable for variable, _ in condition - z}
    y = (condition - z) | {pair for pair in z if pair[0] in fact.right and pair[0] not in added}
    _require_atom(y, fact.right, "ind-partial-addition", "the condition must gain exactly the second set")
    if (new.relation, new.bound) != (known.relation, known.bound):
        expected = Comparison(new.likelihood, known.relation, known.bound)
        raise Rejection("ind-bound-changed", "IND keeps the comparison and the number", expected)


def _atoms(bound: Conditional) -> tuple[set[tuple[Variable, int]], set[tuple[Variable, int]]]:
    if bound.likelihood.agent != DEFAULT_AGENT:
        raise Rejection("ind-agent", "independence is about P, not about an agent's likelihoods")
    event, condition = values_of(bound.likelihood.event), values_of(bound.likelihood.given)
    if event is None or condition is None:
        raise Rejection("ind-not-atom", "IND needs atoms: conjunctions that give each variable one value")
    return set(event), set(condition)


def _require_atom(values: set[tuple[Variable, int]], variables: VariableSet, code: str, message: str) -> None:
    assigned = set_of(variable for variable, _ in values)
    if not assigned <= variables:
        raise Rejection("ind-extra-variable", f"{message}, and it has a variable outside it")
    if assigned != variables or len(values) != len(variables):
        raise Rejection(code, f"{message}, one value for each variable")
