"""Finding one step that justifies a formula from what stands before it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, islice

from cilogic.feedback.proof_state import Citable, ProofState
from cilogic.kernel import RULES
from cilogic.logic import algebra
from cilogic.logic.formulas import Comparison, Constant, Formula, Iff, Implies, Independence
from cilogic.logic.traversal import leaves

_NEAREST_FACTS = 80
_CHOICES_OF_CITATIONS = 300
_SLOW_RULES = ("Poly", "CIdef")  # they would settle most lines and teach nothing, so they are kept for products


def within_reach(state: ProofState, cited: Sequence[Citable], doubtful: bool) -> list[Citable]:
    """The facts to choose citations from: those cited, then the nearest lines, then the premises."""
    others = (fact for fact in reversed(state.facts.values()) if doubtful or not fact.doubts)
    premises = (fact for fact in islice(state.facts.values(), _NEAREST_FACTS) if fact.rule == "Premise")
    found = dict.fromkeys([*cited, *islice(others, _NEAREST_FACTS), *premises])
    return [fact for fact in found if doubtful or not fact.doubts]


def one_step(
    state: ProofState, formula: Formula, rule: str, cited: Sequence[Citable], facts: list[Citable]
) -> Citable | None:
    """The accepted step that is closest to `by rule cited`."""
    others = sorted((name for name in state.rules if name != rule), key=lambda name: RULES[name].formulas is None)
    if set(cited) <= set(facts):
        for name in [rule, *others] if cited else [rule]:
            if name not in _SLOW_RULES and state.accepts(step := state.step(formula, name, *cited)):
                # With its citations, Prop or Ineq would also pass for a rule that needs none.
                return step if name == rule or RULES[name].formulas else _axiom(state, formula, others) or step
    if step_found := recited(state, formula, rule, cited, facts) or _axiom(state, formula, others):
        return step_found
    for name in others:
        if name not in _SLOW_RULES and (step_found := recited(state, formula, name, cited, facts)):
            return step_found
    if not set(cited) <= set(facts):
        return None
    comparisons = [leaf for leaf in leaves(formula, *[fact.formula for fact in cited]) if isinstance(leaf, Comparison)]
    linear = all(map(is_arithmetic, comparisons))
    names = [*state.lemmas, *(name for name in others if name in _SLOW_RULES and not linear)]
    return next(filter(state.accepts, (state.step(formula, name, *cited) for name in names)), None)


def _axiom(state: ProofState, formula: Formula, rules: list[str]) -> Citable | None:
    steps = (state.step(formula, rule) for rule in rules if rule not in _SLOW_RULES)
    return next(filter(state.accepts, steps), None)


def recited(
    state: ProofState, formula: Formula, rule: str, cited: Sequence[Citable], facts: list[Citable]
) -> Citable | None:
    """The rule's step from any of the facts."""
    if rule not in state.rules and rule not in state.lemmas:
        return None
    if state.accepts(step := state.step(formula, rule)):
        return step
    if state.context.strict and rule in RULES and RULES[rule].formulas is None:
        return None
    if rule in state.lemmas or RULES[rule].formulas is None:
        if rule in ("Ineq", "Poly"):
            facts = [fact for fact in facts if is_arithmetic(fact.formula, linear=rule == "Ineq")]
        needed = fewest(facts, lambda chosen: state.accepts(state.step(formula, rule, *chosen)))
        return None if needed is None else state.step(formula, rule, *in_order(state, needed))
    choices = sorted(islice(_choices(formula, rule, facts), 20_000), key=lambda choice: len(set(choice) - set(cited)))
    steps = (state.step(formula, rule, *choice) for choice in choices[:_CHOICES_OF_CITATIONS])
    return next(filter(state.accepts, steps), None)


def _choices(formula: Formula, rule: str, facts: list[Citable]) -> Iterator[tuple[Citable, ...]]:
    """Citations of the right number and kinds."""

    def of(kind: type) -> list[Citable]:
        return [fact for fact in facts if isinstance(fact.formula, kind)]

    number = RULES[rule].formulas or 0
    if rule == "MP":
        yield from ((minor, major) for major in of(Implies) for minor in facts if minor is not major)
    elif rule == "QUGen":
        yield from combinations(of(Iff), 1)
    elif rule in ("IND", "PROD"):
        for fact in of(Independence) if isinstance(formula, Comparison) else ():
            yield from ((fact, *bounds) for bounds in combinations(of(Comparison), number - 1))
    elif number and isinstance(formula, Independence):
        yield from combinations(of(Independence), number)


def is_arithmetic(formula: Formula, linear: bool = True) -> bool:
    return all(
        not linear or algebra.is_linear(algebra.difference(leaf))
        if isinstance(leaf, Comparison)
        else isinstance(leaf, Constant)
        for leaf in leaves(formula)
    )


def in_order(state: ProofState, facts: Sequence[Citable]) -> list[Citable]:
    position = {label: index for index, label in enumerate(state.facts)}
    return sorted(facts, key=lambda fact: position.get(fact.label, len(position)))


def fewest(facts: list[Citable], suffice: Callable[[list[Citable]], bool]) -> list[Citable] | None:
    """Facts that suffice and of which none can be spared, the earlier preferred (Junker's QuickXplain)."""

    def needed(kept: list[Citable], rest: list[Citable], kept_grew: bool) -> list[Citable]:
        if kept_grew and suffice(kept):
            return []
        if len(rest) <= 1:
            return rest
        early, late = rest[: len(rest) // 2], rest[len(rest) // 2 :]
        late = needed(kept + early, late, True)
        return needed(kept + late, early, bool(late)) + late

    if not suffice(facts):
        return None
    chosen = needed([], facts, True)
    return chosen if suffice(chosen) else None
