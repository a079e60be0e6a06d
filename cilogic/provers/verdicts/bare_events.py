"""Premises such as `xray`. People write one for "given xray", but it is about the actual world and no probability."""

from __future__ import annotations

from collections.abc import Sequence

from cilogic.elaborate.premises import stated
from cilogic.errors import InputError
from cilogic.kernel import Context, Proof
from cilogic.logic.formulas import (
    DEFAULT_AGENT,
    FALSE,
    ONE,
    Comparison,
    Constant,
    Formula,
    Independence,
    Is,
    Likelihood,
    conjunction,
    conjuncts,
    literal,
)
from cilogic.logic.traversal import Syntax, children, is_event, leaves, rebuild, variables_of, walk
from cilogic.logic.variables import Variable, set_of
from cilogic.provers.problem import GaveUp, Problem
from cilogic.provers.schedule import decide_aside
from cilogic.solvers.graphs import linked
from cilogic.syntax.printer import show

EXPLANATION = "a bare event is about the actual world and constrains no probability"


def idle(context: Context, subject: Syntax) -> list[Formula]:
    """The bare premises that can make no difference to a question about probabilities.

    `A` does make one beside `A -> P(B) = 1`, and so do the bare premises that share a variable with it.
    """
    parts = stated(context.premises)
    bare = [part for part in parts if _is_bare(part)]
    if not bare or (isinstance(subject, Formula) and not all(map(_is_about_probability, leaves(subject)))):
        return []
    others = [
        leaf for leaf in leaves(*[part for part in parts if not _is_bare(part)]) if not isinstance(leaf, Constant)
    ]
    read = variables_of(*[leaf for leaf in others if not _is_about_probability(leaf)])
    reached = linked(read, [set(variables_of(part)) for part in bare])
    return [part for part in bare if reached.isdisjoint(variables_of(part))]


def advice(events: Sequence[Formula], context: Context, subject: Syntax) -> str:
    """What was probably meant. A network fixes its own probabilities, so it takes no `P(event) = 1`."""
    event = conjunction(events)
    offer = f"to condition on it, ask about `{show(_as_typed(_given(subject, event)))}`"
    certain = show(_certain(event, subject, *context.premises))
    return offer if context.network else f"{offer}; to make it certain, assume `{certain}`"


def refuse(events: Sequence[Formula], context: Context, subject: Syntax) -> InputError:
    message = f"the premise `{show(_as_typed(conjunction(events)))}` would be ignored: {EXPLANATION}"
    return InputError("bare-event", message, hint=advice(events, context, subject))


def if_certain(problem: Problem, goal: Formula) -> tuple[str, Proof] | None:
    """If the goal would follow were each bare event certain, and they can be, a note that says so and its proof."""
    parts = [goal, *stated(problem.context.premises)]
    swaps = {part: _certain(part, *parts) for part in parts if _is_bare(part)}
    problem = problem.with_premises(swaps.get(part, part) for part in parts[1:])
    if not swaps or not isinstance(proof := decide_aside(problem, swaps.get(goal, goal)), Proof):
        return None
    if isinstance(decide_aside(problem, FALSE), Proof | GaveUp):
        return None
    used = [part for part, certain in swaps.items() if part is goal or certain in proof.premises_used]
    listed = " and ".join(f"`{show(swaps[part])}` for `{show(part)}`" for part in used)
    return f"{EXPLANATION}; the goal follows with {listed}", proof


def _is_bare(formula: Formula) -> bool:
    return is_event(formula) and bool(variables_of(formula))


def _is_about_probability(leaf: Formula) -> bool:
    return isinstance(leaf, Comparison | Independence)


def _certain(event: Formula, *question: Syntax) -> Formula:
    """That the first agent of the question is certain of the event."""
    agent = next((node.agent for node in walk(*question) if isinstance(node, Likelihood)), DEFAULT_AGENT)
    return Comparison(Likelihood(event, None, agent), "=", ONE)


def _given(node: Syntax, event: Formula) -> Syntax:
    """The same question with the event added to each outermost condition."""
    if isinstance(node, Likelihood):
        conditions = [*(conjuncts(node.given) if node.given else ()), *conjuncts(event)]
        return Likelihood(node.event, conjunction(dict.fromkeys(conditions)), node.agent)
    if isinstance(node, Independence):
        return Independence(node.left, node.right, node.given | set_of(variables_of(event)))
    return rebuild(node, [_given(child, event) for child in children(node)])


def _as_typed(node: Syntax) -> Syntax:
    """For showing only: `xray` in place of `xray=yes`, which reads back the same."""
    if isinstance(node, Is) and node.variable.true_value is not None:
        return literal(Variable(node.variable.name), int(node.value != node.variable.true_value))
    return rebuild(node, [_as_typed(child) for child in children(node)])
