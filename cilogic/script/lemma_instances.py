"""A lemma's instances for the terms in sight.

With `P(B or A)`, `P(A)` and `P(B)` in sight, inclusion-exclusion has an instance that brings in one new term,
`P(A & B)`. Events are compared by their worlds, so their spelling does not matter.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from operator import itemgetter
from typing import NamedTuple, cast

from cilogic.elaborate.arithmetic import is_identity
from cilogic.elaborate.instances import partitions
from cilogic.elaborate.scene import Instances, Reason, Scene, Stage
from cilogic.elaborate.sight import Fact, Sight, terms_of
from cilogic.elaborate.tactics import Tactics
from cilogic.errors import LimitError
from cilogic.logic.formulas import (
    DEFAULT_AGENT,
    And,
    Formula,
    Independence,
    Is,
    Likelihood,
    Not,
    Or,
    Parameter,
    Term,
    conjunction,
    conjuncts,
    disjunction,
    opposite,
)
from cilogic.logic.readings import conditional
from cilogic.logic.traversal import CONNECTIVES, children, is_event, leaves, walk
from cilogic.script.lemmas import MATCHES_TRIED, Budget, Lemma
from cilogic.script.matching import Binding, Matcher, Part, substitute
from cilogic.solvers.diagrams import Event

MAX_CANDIDATES = 40  # events that a letter may stand for
MAX_TRIES = 6000  # of an event for a letter
MAX_BINDINGS = 400  # whose premises are sought
MAX_INSTANCES = 48


def lemma_reason(forms: Sequence[Lemma], budget: Budget) -> Reason:
    """A lemma and its other forms. One that is an instance of QU3 covers any partition, as QU3 does."""
    sources: list[Instances] = [partial(_instances, form, budget) for form in forms]
    if any(form.is_split for form in forms):
        sources.append(lambda scene: partitions(scene) if scene.sight.renames else ())

    def defines(scene: Scene) -> bool:
        definitions = [form for form in forms if not form.premises and is_identity(Sight(True), form.proof.goal)]
        return any(next(_by_meaning(form, scene), None) is not None for form in definitions)

    return Reason(forms[0].name, tuple(sources), Stage.LEMMAS, defines, all(form.is_self_contained for form in forms))


def _instances(lemma: Lemma, budget: Budget, scene: Scene) -> Iterator[Fact]:
    def premises(binding: Binding) -> Iterator[Formula]:
        return (substitute(premise, binding) for premise in lemma.premises)

    def write(binding: Binding, tactics: Tactics) -> int:
        known = {each: writer(tactics) for each in premises(binding) if (writer := scene.from_cited(each))}
        return lemma.replay(tactics, binding, known, budget)

    for bindings in (_by_shape(lemma, scene), _by_meaning(lemma, scene)):
        usable = (each for each in islice(bindings, MAX_BINDINGS) if all(map(scene.from_cited, premises(each))))
        for binding in islice(usable, MAX_INSTANCES):
            yield Fact(substitute(lemma.proof.goal, binding), partial(write, binding))


def _by_shape(lemma: Lemma, scene: Scene) -> Iterator[Binding]:
    """Where the statement, or the cited lines, are written as the lemma has them, up to symmetry."""
    goals, cited = _either_way([scene.goal]), _either_way([fact.formula for fact in scene.facts])
    premises: list[tuple[Part, Sequence[Part]]] = [(premise, cited) for premise in lemma.premises]
    conclusions: list[tuple[Part, Sequence[Part]]] = [(part, goals) for part in conjuncts(lemma.proof.goal)]
    patterns = [[conclusion, *premises] for conclusion in conclusions] + [[each] for each in conclusions]
    for pairs in [*patterns, premises]:
        with suppress(LimitError):  # other ways to apply it remain
            yield from islice(Matcher().match_all(pairs, lemma.unbound()), MATCHES_TRIED)
    yield lemma.unbound()  # an earlier theorem about these very events


def _either_way(formulas: list[Formula]) -> list[Formula]:
    independences = [each for each in formulas if isinstance(each, Independence)]
    return [*formulas, *[Independence(each.right, each.left, each.given) for each in independences]]


def _by_meaning(lemma: Lemma, scene: Scene) -> Iterator[Binding]:
    """Bindings under which all of the lemma's terms are in sight, but for as many as the scene's reach."""
    statement = conjunction([*lemma.premises, lemma.proof.goal])
    patterns = list(terms_of(statement))
    if not all(term.agent == DEFAULT_AGENT and is_event(term.event) for term in patterns):
        return
    unbound = lemma.unbound()
    letters = [
        leaf
        for leaf in dict.fromkeys(leaves(*[term.event for term in patterns]))
        if isinstance(leaf, Is) and leaf.variable.true_value == leaf.value and leaf not in unbound
    ]
    wanted = [(premise, bound.bound) for premise in lemma.premises if (bound := conditional(premise))]
    numbers = [(premise, bound) for premise, bound in wanted if isinstance(bound, Parameter)]
    stated = _stated_numbers(scene) if numbers else {}
    for agent in dict.fromkeys(term.agent for term in scene.terms):
        events = [term.event for term in scene.terms if term.agent == agent]
        for chosen in _Placement(scene.sight, letters, patterns, events, scene.reach).all():
            binding: Binding = {**unbound, **dict(zip(letters, chosen, strict=True)), DEFAULT_AGENT: agent}
            for premise, parameter in numbers:  # `P(A | B) = x` takes its x from what is known of that likelihood
                if (number := stated.get(tuple(scene.sight.numbers(substitute(premise, binding))))) is None:
                    break
                binding.setdefault(parameter, number)
            else:
                yield binding


def _stated_numbers(scene: Scene) -> dict[tuple[int, ...], Term]:
    """The first number with which a fact compares each likelihood, by that likelihood's unknowns."""
    bounds = [(fact.formula, conditional(fact.formula)) for fact in reversed(scene.facts)]
    return {tuple(scene.sight.numbers(formula)): bound.bound for formula, bound in bounds if bound}


class _Term(NamedTuple):
    """A term of the lemma. It has few of the letters, so most placements give it worlds that it has had before."""

    event: Formula
    own_letters: Callable[[list[Event]], Hashable]
    known: dict[Hashable, Event]


class _Placement:
    """Tries events for the letters in turn, and gives up once too many of the lemma's terms are out of sight."""

    def __init__(
        self, sight: Sight, letters: list[Is], patterns: list[Likelihood], events: list[Formula], reach: int
    ) -> None:
        self.sight, self.letters = sight, letters
        self.in_sight = set(map(sight.worlds, events))
        self.candidates = _candidates(sight, events)
        self.slack = min(reach, len(patterns) // 2)
        self.due: list[list[_Term]] = [[] for _ in letters]  # for each letter, the terms whose last letter it is
        for term in sorted(patterns, key=lambda term: len(set(leaves(term.event)))):
            if positions := [letters.index(leaf) for leaf in leaves(term.event) if leaf in letters]:
                self.due[max(positions)].append(_Term(term.event, itemgetter(*positions), {}))
        self.tries = 0

    def all(self) -> list[list[Formula]]:
        """Those with the fewest new terms first; then those whose terms do not coincide; then the shortest to write."""
        sizes = {worlds: len(list(walk(event))) for worlds, event in self.candidates.items()}

        def rank(placement: tuple[frozenset[Event], list[Event]]) -> tuple[int, int, int]:
            terms, chosen = placement
            return len(terms - self.in_sight), -len(terms), sum(sizes[worlds] for worlds in chosen)

        found = sorted(self._extend([], frozenset()), key=rank)
        return [[self.candidates[worlds] for worlds in chosen] for _, chosen in found]

    def _extend(self, chosen: list[Event], terms: frozenset[Event]) -> Iterator[tuple[frozenset[Event], list[Event]]]:
        if len(chosen) == len(self.letters):
            yield terms, chosen
            return
        for worlds in self.candidates:
            if worlds not in chosen and self.tries < MAX_TRIES:
                self.tries += 1
                if (more := self._with_due_terms(longer := [*chosen, worlds], terms)) is not None:
                    yield from self._extend(longer, more)

    def _with_due_terms(self, chosen: list[Event], terms: frozenset[Event]) -> frozenset[Event] | None:
        """None if too many are out of sight, as they are for most choices after the first term or two."""
        for term in self.due[len(chosen) - 1]:
            key = term.own_letters(chosen)
            if (worlds := term.known.get(key)) is None:
                worlds = term.known[key] = self.sight.worlds(term.event, dict(zip(self.letters, chosen, strict=False)))
            terms |= {worlds}
            if worlds not in self.in_sight and len(terms - self.in_sight) > self.slack:
                return None
        return terms


def _candidates(sight: Sight, events: list[Formula]) -> dict[Event, Formula]:
    """The events in sight, then their parts, then the opposites of all these."""
    found: dict[Event, Formula] = {}
    level = events
    while level and len(found) < MAX_CANDIDATES:
        for event in level:
            found.setdefault(sight.worlds(event), event)
        level = list(dict.fromkeys(part for event in level[:MAX_CANDIDATES] for part in _pieces(event)))
    for event in list(found.values()):
        found.setdefault(sight.worlds(Not(event)), opposite(event))
    return dict(islice(found.items(), MAX_CANDIDATES))


def _pieces(event: Formula) -> list[Formula]:
    """Its operands, and for a long conjunction or disjunction, all of them but one."""
    parts = cast("list[Formula]", list(children(event))) if isinstance(event, CONNECTIVES) else []
    if isinstance(event, And | Or) and 2 < len(parts) <= MAX_CANDIDATES:
        join = conjunction if isinstance(event, And) else disjunction
        return parts + [join(parts[:at] + parts[at + 1 :]) for at in reversed(range(len(parts)))]
    return parts
