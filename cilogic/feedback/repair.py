"""Finding one step that justifies a formula from what stands before it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations, islice

from cilogic.elaborate.arithmetic import is_arithmetic, is_linear
from cilogic.feedback.proof_state import Citable, ProofState
from cilogic.kernel import RULES
from cilogic.logic.formulas import Comparison, Formula, Iff, Implies, Independence, conjunction
from cilogic.logic.traversal import leaves
from cilogic.provers.schedule.relevance import linked_groups

_NEAREST_FACTS = 80
_CHOICES_OF_CITATIONS = 300
# These would settle most lines and teach nothing, so they are kept for products.
_SLOW_RULES = ("Poly", "CIdef", "INFO")


def within_reach(state: ProofState, formula: Formula, cited: Sequence[Citable], doubtful: bool) -> list[Citable]:
    """The facts to choose citations from: those cited, then the nearest lines and the premises that bear on it."""
    others = (fact for fact in reversed(state.facts.values()) if doubtful or not fact.doubts)
    premises = (fact for fact in islice(state.facts.values(), _NEAREST_FACTS) if fact.rule == "Premise")
    found = dict.fromkeys([*cited, *islice(others, _NEAREST_FACTS), *premises])
    subject = conjunction([formula, *[fact.formula for fact in cited]])
    formulas = [*[fact.formula for fact in found], *state.unnamed[:_NEAREST_FACTS]]
    related = set(formulas if state.context.network else linked_groups(subject, formulas)[0])
    return [fact for fact in found if fact.formula in related and (doubtful or not fact.doubts)]


def one_step(
    state: ProofState, formula: Formula, names: Sequence[str], cited: Sequence[Citable], facts: list[Citable]
) -> Citable | None:
    """The accepted step that is closest to `by names cited`. These searches are quick."""
    near = _near_step(state, formula, names[0], cited, facts) if len(names) == 1 else None
    return (
        near
        or reworded(state, formula, names, cited, facts, most_ideas=0)
        or _far_step(state, formula, names[0], cited, facts)
    )


def _near_step(
    state: ProofState, formula: Formula, rule: str, cited: Sequence[Citable], facts: list[Citable]
) -> Citable | None:
    """A single step that keeps the rule or the citations, or that needs no citation."""
    others = _other_rules(state, rule)
    if set(cited) <= set(facts):
        for name in [rule, *others] if cited else [rule]:
            if name not in _SLOW_RULES and state.accepts(step := state.step(formula, name, *cited), literally=True):
                # With its citations, Prop or Ineq would also pass for a rule that needs none.
                return step if name == rule or RULES[name].formulas else _axiom(state, formula, others) or step
    return recited(state, formula, rule, cited, facts) or _axiom(state, formula, others)


def _far_step(
    state: ProofState, formula: Formula, rule: str, cited: Sequence[Citable], facts: list[Citable]
) -> Citable | None:
    """Another rule with other citations, or a lemma."""
    others = _other_rules(state, rule)
    for name in others:
        if name not in _SLOW_RULES and (step := recited(state, formula, name, cited, facts)):
            return step
    if not set(cited) <= set(facts):
        return None
    comparisons = [leaf for leaf in leaves(formula, *[fact.formula for fact in cited]) if isinstance(leaf, Comparison)]
    names = [*state.lemmas, *(name for name in others if name in _SLOW_RULES and not all(map(is_linear, comparisons)))]
    return _first_literal(state, (state.step(formula, name, *cited) for name in names))


def reworded(
    state: ProofState,
    formula: Formula,
    names: Sequence[str],
    cited: Sequence[Citable],
    facts: list[Citable],
    most_ideas: int,
) -> Citable | None:
    """A step with routine steps left unsaid: by these names, or without one of them, and with so many ideas more."""
    if state.is_literal:
        return None
    about_independence = any(isinstance(leaf, Independence) for leaf in leaves(formula))
    own = tuple(name for name in names if name in state.rules or name in state.lemmas)
    kept = dict.fromkeys([own, *combinations(own, max(len(own) - 1, 0)), ()])
    plain = ("DEC" if about_independence else "Ineq",)  # for a line with no idea of its own
    ideas = [idea for idea in _ideas(state, about_independence, facts) if idea in state.rules and idea not in own]
    for size in range(most_ideas + 1):
        reasons = dict.fromkeys((*start, *added) or plain for start in kept for added in combinations(ideas, size))
        for rule, *also in reasons if set(cited) <= set(facts) else ():
            if state.accepts(step := state.step(formula, rule, *cited, also=tuple(also))):
                return step
        for rule, *also in reasons if len(facts) > len(cited) else ():
            if found := _from_any(state, formula, rule, tuple(also), facts):
                return found
    return None


def _from_any(
    state: ProofState, formula: Formula, rule: str, also: tuple[str, ...], facts: list[Citable]
) -> Citable | None:
    needed = fewest(facts, lambda chosen: state.accepts(state.step(formula, rule, *chosen, also=also)))
    return None if needed is None else state.step(formula, rule, *in_order(state, needed), also=also)


def _ideas(state: ProofState, about_independence: bool, facts: list[Citable]) -> list[str]:
    """The rules that a line must name if it uses them."""
    has_network = state.context.network or state.script.interval_axioms
    if about_independence:
        return ["WU", "CON", "TRIV", *(["Ax"] if has_network else [])]
    uses_independence = has_network or any(isinstance(fact.formula, Independence) for fact in facts)
    return ["QU3", "QU1", "QU2", *(["IND"] if uses_independence else []), *(["Ax"] if has_network else [])]


def _other_rules(state: ProofState, rule: str) -> list[str]:
    return sorted((name for name in state.rules if name != rule), key=lambda name: RULES[name].formulas is None)


def _first_literal(state: ProofState, steps: Iterable[Citable]) -> Citable | None:
    return next((step for step in steps if state.accepts(step, literally=True)), None)


def _axiom(state: ProofState, formula: Formula, rules: list[str]) -> Citable | None:
    return _first_literal(state, (state.step(formula, rule) for rule in rules if rule not in _SLOW_RULES))


def recited(
    state: ProofState, formula: Formula, rule: str, cited: Sequence[Citable], facts: list[Citable]
) -> Citable | None:
    """The rule's single step from any of the facts."""
    if rule not in state.rules and rule not in state.lemmas:
        return None
    if state.accepts(step := state.step(formula, rule), literally=True):
        return step
    if state.context.strict and rule in RULES and RULES[rule].formulas is None:
        return None
    if rule in state.lemmas or RULES[rule].formulas is None:
        if rule in ("Ineq", "Poly"):
            facts = [fact for fact in facts if (is_linear if rule == "Ineq" else is_arithmetic)(fact.formula)]
        needed = fewest(facts, lambda chosen: state.accepts(state.step(formula, rule, *chosen), literally=True))
        return None if needed is None else state.step(formula, rule, *in_order(state, needed))
    choices = sorted(islice(_choices(formula, rule, facts), 20_000), key=lambda choice: len(set(choice) - set(cited)))
    return _first_literal(state, (state.step(formula, rule, *choice) for choice in choices[:_CHOICES_OF_CITATIONS]))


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
