"""Each axiom's instances for the terms in sight."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import combinations, islice, permutations
from typing import TYPE_CHECKING, TypeGuard

from cilogic.elaborate.independence import markov_axioms, narrowed
from cilogic.elaborate.partitions import partition
from cilogic.elaborate.premises import Justification
from cilogic.elaborate.scene import Instances, Reach, Reason, Scene, Stage
from cilogic.elaborate.sight import Fact, Sight, terms_of
from cilogic.elaborate.sums import weighted_events
from cilogic.elaborate.tactics import Tactics
from cilogic.logic import algebra
from cilogic.logic.assignments import assignments
from cilogic.logic.formulas import (
    DEFAULT_AGENT,
    FALSE,
    ONE,
    TRUE,
    WEAK,
    ZERO,
    And,
    Comparison,
    Formula,
    Implies,
    Independence,
    Likelihood,
    Not,
    Term,
    atom,
    conjunction,
    conjuncts,
    opposite,
    product,
    scaled,
    total,
)
from cilogic.logic.readings import assignment_of, conditional, values_of
from cilogic.logic.traversal import is_event, variables_of
from cilogic.logic.variables import Assignment, Variable, VariableSet, members, set_of
from cilogic.solvers.diagrams import NEVER, Event
from cilogic.solvers.events import cubes

if TYPE_CHECKING:
    from cilogic.logic.network import Network


MAX_PAIRED_TERMS = 16  # of which each is split by each other
MAX_PARTITIONS = 8  # of one event
MAX_COVER_STEPS = 2000  # in the search for them
MAX_ATOMS = 200
MAX_ROWS = 8  # of a node's table, that are brought in although its parents are out of sight


def reason(rule: str, network: Network | None = None, given: Sequence[Formula] = ()) -> Reason:
    """A rule as a reason. `given` are the members of Ax(B) that stand among the premises."""
    if rule == "Ax":
        forms = partial(_listed_axioms, network, given), partial(_negated_entries, network)
        return Reason(rule, forms, Stage.GIVEN, is_law=False)
    stage, source = SOURCES.get(rule, (Stage.GIVEN, _none))
    return Reason(rule, (source,), stage)


def axiom(formula: Formula, rule: str) -> Fact:
    return Fact(formula, lambda tactics: tactics.once(formula, rule))


def _none(scene: Scene) -> list[Fact]:
    return []


def sign(term: Likelihood) -> Fact:
    return axiom(Comparison(term, ">=", ZERO), "QU1")


def nonnegativity(scene: Scene) -> list[Fact]:
    return list(map(sign, scene.terms))


def normalisation(scene: Scene) -> list[Fact]:
    agents = dict.fromkeys(term.agent for term in scene.terms)
    return [axiom(Comparison(Likelihood(TRUE, None, agent), "=", ONE), "QU2") for agent in agents]


def impossibility(agent: str) -> Fact:
    return _sum(Likelihood(FALSE, None, agent), [])


def additivity(scene: Scene) -> Iterator[Fact]:
    """The partitions in sight. With more reach, also each event split by each other one."""
    if not scene.sight.renames:
        yield from _written_splits(scene)
        return
    yield from partitions(scene)
    if scene.reach == Reach.IN_SIGHT:
        return
    sight, events = scene.sight, scene.sight.events
    for whole in scene.terms[:MAX_PAIRED_TERMS]:
        inside, rest, seen = [], sight.worlds(whole.event), set()
        for case in scene.terms[:MAX_PAIRED_TERMS]:
            part = sight.worlds(And(whole.event, case.event))
            if case.agent != whole.agent or part in (NEVER, sight.worlds(whole.event)):
                continue
            if part not in seen:
                seen |= {part, events.without(sight.worlds(whole.event), part)}
                yield _split(whole, case.event)
            if part == sight.worlds(case.event) and not events.without(part, rest):
                inside.append(case.event)
                rest = events.without(rest, part)
        if len(inside) > 1 and rest:
            yield _sum(whole, [*inside, And(whole.event, *map(opposite, inside))])


def partitions(scene: Scene) -> Iterator[Fact]:
    """`P(E) = P(E₁) + ... + P(Eₙ)`, wherever all of these are in sight."""
    sight = scene.sight
    for whole in scene.terms:
        worlds = sight.worlds(whole.event)
        others = {sight.worlds(term.event): term.event for term in scene.terms if term.agent == whole.agent}
        inside = [part for part in others if part not in (NEVER, worlds) and not sight.events.without(part, worlds)]
        for parts in islice(_covers(sight, worlds, inside), MAX_PARTITIONS):
            yield _sum(whole, [others[part] for part in inside if part in parts])


def _covers(sight: Sight, whole: Event, parts: list[Event]) -> Iterator[list[Event]]:
    """Disjoint parts that make up the whole. Some one of them must hold the first world that is left."""
    events = sight.events
    pending: list[tuple[Event, list[Event]]] = [(whole, [])]
    for _ in range(MAX_COVER_STEPS):
        if not pending:
            return
        rest, taken = pending.pop()
        if rest == NEVER:
            yield taken
            continue
        world = next(events.cubes(rest))
        fitting = [part for part in parts if events.holds(part, world) and not events.without(part, rest)]
        pending += [(events.without(rest, part), [*taken, part]) for part in reversed(fitting)]


def _sum(whole: Likelihood, parts: list[Formula]) -> Fact:
    formula = Comparison(whole, "=", total(Likelihood(part, None, whole.agent) for part in parts))

    def write(tactics: Tactics) -> int:
        lines = partition(tactics, whole.event, parts, whole.agent)
        is_stated = len(lines) == 1 and tactics.formula(lines[0][1]) == formula
        return lines[0][1] if is_stated else tactics.add_up(formula, lines)

    return Fact(formula, write)


def _split(whole: Likelihood, case: Formula) -> Fact:
    parts = [Likelihood(And(whole.event, part), None, whole.agent) for part in (case, opposite(case))]
    return axiom(Comparison(whole, "=", total(parts)), "QU3")


def _written_splits(scene: Scene) -> Iterator[Fact]:
    """Where events may not be renamed: `a` split by `b`, for each `a & b` in sight."""
    for term in scene.terms:
        parts = conjuncts(term.event)
        for cut in range(1, min(len(parts), MAX_PAIRED_TERMS)):
            yield _split(Likelihood(conjunction(parts[:cut]), None, term.agent), conjunction(parts[cut:]))


def _atoms(scene: Scene) -> list[Assignment]:
    """The conjunctions of values in sight."""
    found: list[Assignment] = []
    for term in scene.terms:
        if term.agent == DEFAULT_AGENT and is_event(term.event) and (values := _atom(scene.sight, term.event)):
            found.append(values)
    return found


def _atom(sight: Sight, event: Formula) -> Assignment | None:
    if (values := assignment_of(event)) is not None:
        return values
    is_cube = len(list(islice(sight.events.cubes(sight.worlds(event)), 2))) == 1
    return pieces[0] if is_cube and len(pieces := cubes(event)) == 1 else None


def _reached(scene: Scene, brings_in: Callable[[Assignment], Iterable[Assignment]]) -> list[Assignment]:
    """The atoms in sight, then those that their instances bring in, and so on."""
    found: list[Assignment] = []
    pending = deque(_atoms(scene))
    while pending and len(found) < MAX_ATOMS:
        if (values := pending.popleft()) not in found:
            found.append(values)
            pending += brings_in(values)
    return found


def _within(values: Assignment, variables: VariableSet) -> Assignment:
    return {variable: value for variable, value in values.items() if variable in variables}


def _listed_axioms(network: Network | None, given: Sequence[Formula], scene: Scene) -> Iterator[Fact]:
    """Ax(B) as a book lists it, with `P(X | parents)` for a letter X but not `P(~X | parents)`."""
    yield from (axiom(formula, "Premise") for formula in given)
    if network is None:
        return
    yield from markov_axioms(network, variables_of(scene.goal, *scene.terms))
    for variable, values in _entries(network, scene):
        listed = {**values, variable: 1 - values[variable]} if _is_negated(variable, values) else values
        yield axiom(network.table_axiom(variable, listed), "Ax")


def _negated_entries(network: Network | None, scene: Scene) -> Iterator[Fact]:
    """The rest of Ax(B). It is a form of its own, so that a line may also get these entries `by complement, Ax`."""
    if network is not None:
        for variable, values in _entries(network, scene):
            if _is_negated(variable, values):
                yield axiom(network.table_axiom(variable, values), "Ax")


def _is_negated(variable: Variable, values: Assignment) -> bool:
    return variable.true_value not in (None, values[variable])


def _entries(network: Network, scene: Scene) -> Iterator[tuple[Variable, Assignment]]:
    """The nodes of each atom that also has their parents."""

    def missing(values: Assignment) -> dict[Variable, list[Variable]]:
        nodes = [network.nodes[variable] for variable in values if variable in network.nodes]
        return {node.variable: [parent for parent in node.parents if parent not in values] for node in nodes}

    def brings_in(values: Assignment) -> Iterator[Assignment]:
        for variable, parents in missing(values).items():
            if not parents and scene.reach >= Reach.ONE_NEW:
                yield _within(values, set_of(network.nodes[variable].parents))
            elif scene.reach >= Reach.ONE_NEW and len(values) == 1 and values in in_sight:
                rows = list(islice(assignments(members(set_of(parents))), MAX_ROWS + 1))
                yield from ({**values, **row} for row in rows if len(rows) <= MAX_ROWS)

    in_sight = _atoms(scene)
    for values in _reached(scene, brings_in):
        yield from ((variable, values) for variable, parents in missing(values).items() if not parents)


def _separations(scene: Scene) -> Iterator[tuple[Assignment, Assignment, Assignment, Fact]]:
    """Each atom in sight as `x & y & z`, with a known independence cut down to `I(X, Y | Z)`."""
    known = [(fact, fact.formula) for fact in scene.facts if isinstance(fact.formula, Independence)]

    def cuts(values: Assignment) -> Iterator[tuple[Assignment, Assignment, Assignment, Fact]]:
        for fact, whole in known:
            z = _within(values, whole.given)
            for left, right in ((whole.left, whole.right), (whole.right, whole.left)):
                x, y = _within(values, left - whole.given), _within(values, right - left - whole.given)
                is_in_reach = scene.reach > Reach.IN_SIGHT or len(x) + len(y) + len(z) == len(values)
                if x and y and is_in_reach and set_of(z) == whole.given:
                    wanted = Independence(set_of(x), set_of(y), whole.given)
                    if write := narrowed(fact, wanted, scene.rules):
                        yield x, y, z, Fact(wanted, write)

    for values in _reached(scene, lambda values: ({**y, **z} for _, y, z, _ in cuts(values))):
        yield from cuts(values)


def _independence(scene: Scene) -> Iterator[Fact]:
    """IND carries each known bound over. With more reach it stands for the product rule too, which CIdef gives."""
    bounds = [(bound, fact) for fact in scene.facts if (bound := conditional(fact.formula)) and bound.relation in WEAK]
    for x, y, z, separation in _separations(scene):
        for bound, fact in bounds:
            event, given = values_of(bound.likelihood.event), values_of(bound.likelihood.given)
            is_about = event is not None and given is not None and bound.likelihood.agent == DEFAULT_AGENT
            if is_about and (set(event or ()), set(given or ())) == (set(x.items()), set(z.items())):
                new = Comparison(Likelihood(atom(x), atom({**y, **z})), bound.relation, bound.bound)
                yield Fact(new, _by_rule(new, "IND", separation, fact))
    if {"CIdef", "Poly"} <= scene.rules and (scene.reach > Reach.IN_SIGHT or _needs_algebra(scene.goal)):
        yield from _product_rules(scene)


def _needs_algebra(goal: Formula) -> bool:
    return not isinstance(goal, Comparison) or algebra.linear(goal) is None


def _product_rules(scene: Scene) -> Iterator[Fact]:
    seen = set()
    for x, y, z, separation in _separations(scene):
        sides = [({**x, **y, **z}, z), ({**x, **z}, {**y, **z})]
        left, right = [product(Likelihood(atom(values)) for values in side if values) for side in sides]
        if (key := frozenset(frozenset(values.items()) for values in (x, y, z))) not in seen:
            seen.add(key)
            yield Fact(new := Comparison(left, "=", right), _by_rule(new, "CIdef", separation))


def _products(scene: Scene) -> Iterator[Fact]:
    """PROD, for each two inequalities that are about the two sets of an independence without a condition."""
    forms = [(weighted_events(fact.formula), fact) for fact in scene.facts if _is_weak_inequality(fact.formula)]
    for known in scene.facts:
        if not isinstance(whole := known.formula, Independence) or whole.given:
            continue
        for pair in combinations(forms[:MAX_PAIRED_TERMS], 2):
            for (first, one), (second, other) in permutations(pair):
                if set_of(variables_of(*first)) <= whole.left and set_of(variables_of(*second)) <= whole.right:
                    terms = [_times(a * b, f, g) for f, a in first.items() for g, b in second.items()]
                    new = Comparison(total(terms), ">=", ZERO)
                    yield Fact(new, _by_rule(new, "PROD", known, one, other))


def _is_weak_inequality(formula: Formula) -> TypeGuard[Comparison]:
    """A linear one, about `P`."""
    form = algebra.linear(formula) if isinstance(formula, Comparison) and formula.relation in ("<=", ">=") else None
    return form is not None and all(term.agent == DEFAULT_AGENT for term in form.coefficients)


def _times(coefficient: algebra.Coefficient, *events: Formula) -> Term:
    parts = [event for event in events if event != TRUE]
    return scaled(coefficient, *([Likelihood(conjunction(parts))] if parts else []))


def _introspection(scene: Scene) -> Iterator[Fact]:
    for term in scene.terms:
        comparison = term.event.operand if isinstance(term.event, Not) else term.event
        if isinstance(comparison, Comparison) and all(each.agent == term.agent for each in terms_of(comparison)):
            for belief in (comparison, Not(comparison)):
                yield axiom(Implies(belief, Comparison(Likelihood(belief, None, term.agent), "=", ONE)), "Intro")


def _by_rule(formula: Formula, rule: str, *cited: Fact) -> Justification:
    return lambda tactics: tactics.once(formula, rule, *[fact.write(tactics) for fact in cited])


SOURCES: dict[str, tuple[Stage, Instances]] = {
    "Intro": (Stage.CERTAINTIES, _introspection),
    "QU2": (Stage.CERTAINTIES, normalisation),
    "IND": (Stage.PRODUCTS, _independence),
    "CIdef": (Stage.PRODUCTS, _product_rules),
    "PROD": (Stage.PRODUCTS, _products),
    "QU3": (Stage.SPLITS, additivity),
    "QU1": (Stage.SIGNS, nonnegativity),
}
