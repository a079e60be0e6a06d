"""Conditions of probability 0, at which a weak comparison holds whatever it says.

`P(Pos | Ill) = 90` abbreviates `P(Pos & Ill) = 90*P(Ill)`. So it is satisfiable, and all it says is `P(Ill) = 0`:
it rules out its own condition. Beside `P(Ill) = 0` it would be harmless, like a table's row that never applies.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from cilogic.elaborate.premises import stated
from cilogic.errors import InputError
from cilogic.kernel import Proof
from cilogic.logic.conditions import guards
from cilogic.logic.formulas import ZERO, Comparison, Formula, Likelihood, Not, disjunction
from cilogic.logic.traversal import children, leaves, walk
from cilogic.provers import models
from cilogic.provers.models import Model, NetworkDistribution
from cilogic.provers.problem import GaveUp, Problem
from cilogic.provers.schedule import decide_aside

Needs: TypeAlias = tuple[Formula, ...]  # what must hold together for one comparison to have a value


class RuledOut(NamedTuple):
    proof: Proof  # that a condition has probability 0, or that a divisor is 0
    premises: tuple[Formula, ...]  # those that it rests on and that need such a condition


def denial(conditions: Iterable[Formula]) -> Formula:
    """That some condition has probability 0, or some divisor is 0."""
    return disjunction(
        Comparison(each.left, "=", ZERO) if isinstance(each, Comparison) else Not(each) for each in conditions
    )


def needs_of(formula: Formula) -> list[Needs]:
    """Each condition alone, then those of each comparison. Conditions of different ones may exclude each other."""
    together = [tuple(guards(leaf)) for leaf in leaves(formula)]
    alone = [(condition,) for condition in (*guards(formula), *_inner_guards(formula))]
    return [needs for needs in dict.fromkeys([*alone, *together]) if needs]


def _inner_guards(formula: Formula) -> list[Formula]:
    """A condition inside a belief must be possible somewhere in it: `K1(K2(q) > 0) > 0` for `K1(K2(p | q) = 1)`."""
    found: list[Formula] = []
    pending = [leaf for leaf in leaves(formula) if isinstance(leaf, Comparison)]
    while pending:
        if not isinstance(node := pending.pop(), Likelihood):
            pending += children(node)
            continue
        for inner in leaves(*children(node)):
            if isinstance(inner, Comparison):
                conditions = (*guards(inner), *_inner_guards(inner))
                found += [Comparison(Likelihood(each, None, node.agent), ">", ZERO) for each in conditions]
    return found


def ruled_out(problem: Problem, known: Sequence[Model]) -> tuple[list[RuledOut], list[Needs]]:
    """The conditions that premises about them rule out, and those that were not settled. `known` are models."""
    parts = stated(problem.context.premises)
    needed_by: dict[Needs, list[Formula]] = {}
    for part in parts:
        # A row that a network's table meets cannot be at fault: whether its condition is possible is up to others.
        if not any(isinstance(model, NetworkDistribution) and model.has_row(part) for model in known[:1]):
            for needs in taken_for_granted(part):
                needed_by.setdefault(needs, []).append(part)
    answers = dict(unmet(problem, needed_by, known))
    impossible = {needs: answer for needs, answer in answers.items() if isinstance(answer, Proof)}
    unsettled = [needs for needs in answers if needs not in impossible]
    # Excuse each condition that is impossible without the suspects. Its premises may then excuse others.
    while impossible:
        suspects = {part for needs in impossible for part in needed_by[needs]}
        blamed = {parts[part] for part in suspects}
        rest = problem.with_premises(part for part in parts if part not in suspects)
        excused = [needs for needs, proof in impossible.items() if blamed.isdisjoint(proof.premises_used)]
        excused = excused or [needs for needs in impossible if isinstance(decide_aside(rest, denial(needs)), Proof)]
        if not excused:
            # A condition that its own premises rule out comes before one that is impossible as a result.
            causes: list[RuledOut] = []
            results: list[RuledOut] = []
            for needs, proof in impossible.items():
                named = tuple(premise for premise in proof.premises_used if premise in blamed)
                is_cause = any(parts[part] in named for part in needed_by[needs])
                (causes if is_cause else results).append(RuledOut(proof, named))
            return causes + results, unsettled
        for needs in excused:
            del impossible[needs]
    return [], unsettled


def taken_for_granted(premise: Formula) -> list[Needs]:
    """`P(B) > 0 -> P(A | B) = 0.3` allows for B being impossible, so it does not take B for granted."""
    tested = {node.left for node in walk(premise) if isinstance(node, Comparison) and node.right == ZERO}
    return [needs for needs in needs_of(premise) if not any(children(each)[0] in tested for each in needs)]


def unmet(problem: Problem, asked: Iterable[Needs], known: Sequence[Model]) -> Iterator[tuple[Needs, Proof | GaveUp]]:
    """Those for which no model is known or found, each with a proof that it has none, if that was settled."""
    found = list(known)
    impossible: set[Needs] = set()
    for needs in asked:
        if any((each,) in impossible for each in needs) or any(_meets(model, needs) for model in found):
            continue
        answer = decide_aside(problem, denial(needs))
        if isinstance(answer, Proof):
            impossible.add(needs)
        if isinstance(answer, Proof | GaveUp):
            yield needs, answer
        else:
            found.insert(0, answer)


def _meets(model: Model, needs: Needs) -> bool:
    try:
        return models.satisfies(model, needs)
    except InputError:  # a model found for another question may lack an agent or a letter of this one
        return False
