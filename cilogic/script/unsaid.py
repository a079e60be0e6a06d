"""The steps that a line leaves unsaid, or why it may not leave them unsaid.

They are found in a derivation of their own, in which the cited formulas are taken as given. So the outcome depends only
on the `Request`, and an editor that checks at every keystroke finds each line's steps once.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import TYPE_CHECKING, Literal, NamedTuple, cast

from cilogic.elaborate import instances
from cilogic.elaborate.arithmetic import is_linear
from cilogic.elaborate.premises import Justification
from cilogic.elaborate.routine import Background, Routine
from cilogic.elaborate.scene import Reason
from cilogic.elaborate.sight import Fact
from cilogic.elaborate.tactics import Substitution, Tactics, needed_steps
from cilogic.kernel import Context, Proof, Rejection, Step
from cilogic.logic.assignments import count_assignments
from cilogic.logic.conditions import guards
from cilogic.logic.formulas import Formula, Independence, conjuncts
from cilogic.logic.scopes import Scope
from cilogic.script.lemma_instances import lemma_reason
from cilogic.script.lemmas import Budget, Lemma

if TYPE_CHECKING:
    from cilogic.logic.network import Network

_REMEMBERED_ENTRIES = 200  # of a network's tables

# What a line may be told that it lacks. Of two that would each do, it is told of the later.
_IDEAS = {
    "CIdef": "the definition of independence",
    "TRIV": "TRIV",
    "CON": "CON",
    "WU": "WU",
    "Ax": "an axiom of the network",
    "IND": "independence",
    "QU1": "non-negativity",
    "QU2": "normalisation",
    "QU3": "additivity",
    "Poly": "algebra",
}


class Request(NamedTuple):
    statement: Formula
    named: tuple[str | tuple[Lemma, ...], ...]  # rules, and lemmas with their other forms
    cited: tuple[Formula, ...]
    theorems: frozenset[Formula]  # the cited formulas that rest on no premise
    context: Context
    permitted: frozenset[str]  # the rules that routine steps may use
    axioms: tuple[Formula, ...] = ()  # the members of Ax(B) that stand among the premises
    # A line's reasons must each do something. A chain's ends only have to follow, and a goal to be the same formula.
    kind: Literal["line", "ends", "goal"] = "line"

    @property
    def rules(self) -> frozenset[str]:
        return frozenset([name for name in self.named if isinstance(name, str)])

    @property
    def lemmas(self) -> list[Lemma]:
        return [form for name in self.named if not isinstance(name, str) for form in name]


class Unsaid(NamedTuple):
    steps: tuple[Step, ...]  # the last states the formula. One whose rule is `?` stands for a cited line
    routine: frozenset[str]  # the rules that they use without naming them
    symbols: int  # of the lemmas replayed

    def write(self, tactics: Tactics, cited: Callable[[Formula], int]) -> int:
        lines: list[int] = []
        for step in self.steps:
            if step.rule == "?":
                lines.append(cited(cast(Formula, step.statement)))
            else:
                lines.append(tactics.repeat(step, [lines[line] for line in step.cited]))
        return lines[-1]


def unsaid_steps(request: Request) -> Unsaid | str | None:
    """The steps; or else the name of a reason that does nothing; or None if the statement does not follow."""
    return _remembered_steps(keyed) if (keyed := _keyed(request)) else _steps(request)


def what_is_missing(request: Request) -> str | None:
    """For a statement that does not follow, the ideas that it lacks. It has no number in it."""
    return _remembered_lack(keyed) if (keyed := _keyed(request)) else _lack(request)


@dataclass(frozen=True, slots=True)
class _Keyed:
    """A network is read anew at each keystroke, so requests are compared by what theirs say."""

    key: Hashable
    request: Request = field(compare=False)


def _keyed(request: Request) -> _Keyed | None:
    """None if it would keep a large network in memory, or a lemma has a table, which cannot be a key."""
    context, lemmas = request.context, request.lemmas
    contexts = [context, *[lemma.proof.context for lemma in lemmas]]
    if any(each.diagram or (each.network and _entries(each.network) > _REMEMBERED_ENTRIES) for each in contexts):
        return None
    if any(isinstance(step.statement, Scope) for lemma in lemmas for step in lemma.proof.steps):
        return None
    uses = tuple([(lemma.name, lemma.proof.steps, *lemma[2:]) for lemma in lemmas])
    named = tuple([name if isinstance(name, str) else len(name) for name in request.named])
    rest = request._replace(named=(), context=replace(context, network=None))
    return _Keyed((rest, named, uses, context.network and _axioms(context.network)), request)


def _entries(network: Network) -> int:
    return sum(count_assignments((node.variable, *node.parents)) for node in network.nodes.values())


@lru_cache(maxsize=8)
def _axioms(network: Network) -> tuple[Formula, ...]:
    return tuple(network.axioms())


class _Draft(Tactics):
    """It starts with the cited formulas, and tells a lemma's steps from the line's own."""

    def __init__(self, request: Request) -> None:
        given = [formula for formula in request.cited if formula not in request.theorems]
        super().__init__(replace(request.context, premises=(*request.context.premises, *given)))
        for formula in request.cited:
            self.admit(formula) if formula in request.theorems else self.add(formula, "Premise")
        self.given = len(self)
        self.replayed: set[int] = set()

    def include(
        self,
        proof: Proof,
        premises: Mapping[Formula, int] | None = None,
        instance: Substitution = lambda syntax: syntax,
    ) -> int:
        start, last = len(self), super().include(proof, premises, instance)
        self.replayed.update(range(start, len(self)))
        return last


def _routine(request: Request) -> Routine:
    def given(line: int) -> Justification:
        return lambda _: line

    cited = [Fact(formula, given(line)) for line, formula in enumerate(request.cited)]
    background = Background(request.permitted | request.rules, request.theorems, request.context.premises)
    return Routine(request.statement, cited, background)


def _reasons(request: Request, budget: Budget) -> list[Reason]:
    network, axioms = request.context.network, request.axioms
    return [
        instances.reason(name, network, axioms) if isinstance(name, str) else lemma_reason(name, budget)
        for name in request.named
    ]


def _steps(request: Request) -> Unsaid | str | None:
    budget, routine, statement = Budget(), _routine(request), request.statement
    reasons = _reasons(request, budget)
    if request.kind == "goal" and not all(routine.restates(part, routine.facts) for part in conjuncts(statement)):
        return None
    if (write := routine.steps(reasons)) is None:
        return None
    if request.kind == "line" and (idle := routine.idle(reasons)):
        return idle.name
    draft = _Draft(request)
    try:
        last = write(draft)
        if last < draft.given or draft.formula(last) != statement:
            is_sum = "Prop" not in routine.background.rules and is_linear(statement)
            last = draft.add(statement, "Ineq" if is_sum else "Prop", last)
    except Rejection:  # such as a lemma whose proof does not survive the substitution
        return None
    steps = [draft.step(line) if line >= draft.given else Step(draft.formula(line), "?") for line in range(last + 1)]
    used = {step.rule for line, step in enumerate(steps) if line not in draft.replayed} - {"?", "Premise", "Ax"}
    splits = any(lemma.is_split for lemma in request.lemmas)
    unnamed = frozenset(used - request.rules - ({"QU3"} if splits else set()))
    return Unsaid(tuple(needed_steps(steps)), unnamed, budget.symbols) if unnamed <= request.permitted else None


def _lack(request: Request) -> str | None:
    routine, reasons = _routine(request), _reasons(request, Budget())

    def added(rules: Sequence[str]) -> list[Reason]:
        return [instances.reason(rule, request.context.network, request.axioms) for rule in rules]

    def suffice(rules: Sequence[str]) -> bool:
        return routine.steps([*reasons, *added(rules)]) is not None

    is_independence = any(isinstance(part, Independence) for part in conjuncts(request.statement))
    lacking = [rule for rule in _IDEAS if rule in request.permitted - request.rules]
    lacking = [rule for rule in lacking if is_independence or rule not in ("CIdef", "TRIV", "CON", "WU")]
    if not lacking or not suffice(lacking):
        if request.cited and request.lemmas and routine.is_refuted:
            return "this does not follow from the cited lines: a number is wrong, or a citation is lacking"
        return _not_permitted(request)
    for rule in list(lacking):
        if suffice(rest := [other for other in lacking if other != rule]):
            lacking = rest
    if not lacking or (not request.cited and request.rules - {"Ineq", "Poly"} and routine.steps(added(lacking))):
        return None  # the rule is the wrong one, which its own refusal says better
    conditions = guards(request.statement, *request.cited)
    ideas = _IDEAS | ({"QU3": "total probability"} if conditions else {})
    first, *others = [(ideas[rule], "" if ideas[rule] == rule else f" ({rule})") for rule in reversed(lacking)]
    more = f", and so {'are' if others[1:] else 'is'} {' and '.join(map(''.join, others))}" if others else ""
    return f"{first[0]} is missing{first[1]}{more}"


def _not_permitted(request: Request) -> str | None:
    everything = request.context.system.rules
    found = None if everything <= request.permitted else _steps(request._replace(permitted=everything))
    if not isinstance(found, Unsaid) or not (outside := sorted(found.routine - request.permitted)):
        return None
    return f"this line leaves unsaid steps by {' and '.join(outside)}, which the theorem does not allow"


@lru_cache(maxsize=8192)  # a script with more such lines would push out each just before it is needed again
def _remembered_steps(keyed: _Keyed) -> Unsaid | str | None:
    return _steps(keyed.request)


@lru_cache(maxsize=256)
def _remembered_lack(keyed: _Keyed) -> str | None:
    return _lack(keyed.request)
