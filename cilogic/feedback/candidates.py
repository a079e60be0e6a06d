"""Lines that a hint may offer: instances of the axioms and lemmas, about the events that a proof already mentions."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import combinations, islice
from typing import TYPE_CHECKING

from cilogic.elaborate.arithmetic import is_linear
from cilogic.elaborate.sight import Sight, terms_of
from cilogic.feedback.proof_state import Citable, ProofState
from cilogic.logic.formulas import (
    ONE,
    TRUE,
    ZERO,
    And,
    Comparison,
    Formula,
    Iff,
    Independence,
    Likelihood,
    Not,
    atom,
    conjunction,
    conjuncts,
    literal,
    total,
)
from cilogic.logic.readings import values_of
from cilogic.logic.traversal import variables_of, walk
from cilogic.logic.variables import Variable, set_of
from cilogic.script.lemmas import is_self_contained
from cilogic.script.matching import Matcher, substitute

if TYPE_CHECKING:
    from cilogic.logic.network import Network

_MOST_OF_A_KIND = 40
_MOST_ATOMS = 64  # on the way from an event to a network's tables


class Candidates:
    def __init__(self, state: ProofState, facts: list[Citable]) -> None:
        self.state, self.sight = state, Sight(renames=True)
        self.spellings: dict[int, list[Likelihood]] = {}  # of each likelihood that has come up
        self.equivalences = {
            frozenset((fact.formula.left, fact.formula.right)): fact
            for fact in facts
            if isinstance(fact.formula, Iff) and not fact.rests_on_premise
        }

    def about(self, goal: Formula, terms: list[Likelihood]) -> Iterator[Citable]:
        """Those that bring in no new event come first."""
        state = self.state
        certain = [Likelihood(TRUE, None, agent) for agent in dict.fromkeys(term.agent for term in terms)]
        for term in terms:
            yield from self._introduce(term)
        yield from self._with_terms(state.step(Comparison(term, "=", ONE), "QU2") for term in certain)
        yield from self._with_terms(self._earlier_results())
        if network := state.context.network:
            from_tables = list(self._by_tables(network, terms_of(goal)))
            yield from self._with_terms(from_tables)
            terms = list(dict.fromkeys([*terms, *(term for step in from_tables for term in terms_of(step.formula))]))
        splits = islice(dict.fromkeys(_splits([*terms, *certain])), _MOST_OF_A_KIND)
        yield from self._with_terms(self._split(whole, [case, Not(case)]) for whole, case in splits)
        instances = list(islice(self._lemma_instances(terms), _MOST_OF_A_KIND))
        yield from self._with_terms(instances)
        brought_in = dict.fromkeys(term for step in instances for term in terms_of(step.formula) if term not in terms)
        yield from self._with_terms(islice(self._lemma_instances(list(brought_in)), _MOST_OF_A_KIND))

    def _with_terms(self, steps: Iterable[Citable]) -> Iterator[Citable]:
        for step in steps:
            if self.state.permits(step):
                yield step
                for term in terms_of(step.formula):
                    yield from self._introduce(term)

    def _introduce(self, term: Likelihood) -> Iterator[Citable]:
        """That it is not negative and, where this needs saying, that it equals its other spellings."""
        state = self.state
        state.deadline.check()
        others = self.spellings.setdefault(self.sight.number(term), [])
        if term in others or (others and state.renames):
            return
        for other in others[:3]:
            pair = frozenset((term.event, other.event))
            reason = self.equivalences.get(pair) or state.step(Iff(term.event, other.event), "Prop")
            yield state.step(Comparison(term, "=", other), "QUGen", reason)
        others.append(term)
        yield state.step(Comparison(term, ">=", ZERO), "QU1")

    def _split(self, whole: Likelihood, cases: list[Formula]) -> Citable:
        parts = total(Likelihood(And(whole.event, case), None, whole.agent) for case in cases)
        return self.state.step(Comparison(whole, "=", parts), "QU3")

    def _earlier_results(self) -> Iterator[Citable]:
        """Theorems about this file's network or premises, in which nothing can be replaced."""
        for name, lemma in self.state.lemmas.items():
            if lemma.goal and is_linear(lemma.goal) and not lemma.premises and not is_self_contained(lemma):
                yield self.state.step(lemma.goal, name)

    def _lemma_instances(self, terms: list[Likelihood]) -> Iterator[Citable]:
        """The lemmas without premises, each about events that make one of its largest likelihoods one of these."""
        seen = set()
        for name, lemma in self.state.lemmas.items():
            goal = lemma.goal
            if goal is None or lemma.premises or not is_linear(goal) or not is_self_contained(lemma):
                continue
            for pattern in sorted(terms_of(goal), key=lambda term: -len(list(walk(term))))[:2]:
                if set(variables_of(pattern)) == set(variables_of(goal)):
                    for binding in islice(Matcher().match_all([(pattern, terms)], {}), 4):
                        if (instance := substitute(goal, binding)) not in seen:
                            seen.add(instance)
                            yield self.state.step(instance, name)

    def _by_tables(self, network: Network, terms: Iterable[Likelihood]) -> Iterator[Citable]:
        """The chain rule: `P(x & rest)` comes from `P(x | rest)` and `P(rest)`, once `rest` has x's parents."""
        pending, seen = deque(terms), set[int]()
        while pending and len(seen) < _MOST_ATOMS:
            term = pending.popleft()
            values = dict(values_of(term.event) or ())
            if not values or not values.keys() <= network.nodes.keys() or self.sight.number(term) in seen:
                continue
            seen.add(self.sight.number(term))
            lowest = [node for node in values if set_of(values) - set_of([node]) <= network.non_descendants(node)]
            missing = {node: [each for each in network.nodes[node].parents if each not in values] for node in lowest}
            node = min(lowest, key=lambda node: len(missing[node]))
            if not missing[node]:
                yield self.state.stated(network.table_axiom(node, values), "Ax")
                step = self._factor(network, node, values)
            elif (parent := missing[node][0]).is_letter or self.state.renames:
                step = self._split(term, [literal(parent, value) for value in range(len(parent.values))])
            else:
                step = self._split(term, [literal(parent), Not(literal(parent))])
            yield step
            pending += terms_of(step.formula)

    def _factor(self, network: Network, node: Variable, values: dict[Variable, int]) -> Citable:
        """`P(x | rest)`, which is the entry of x's table."""
        state, entry, markov = self.state, network.table_axiom(node, values), network.markov_axiom(node)
        rest = {variable: value for variable, value in values.items() if variable is not node}
        stated = state.stated(entry, "Ax")
        if not (others := set_of(rest) - markov.given):
            return stated
        separation = state.stated(markov, "Ax")
        if others != markov.right:
            separation = state.stated(Independence(markov.left, others, markov.given), "DEC", separation)
        factor = Comparison(Likelihood(literal(node, values[node]), atom(rest)), "=", entry.right)
        return state.step(factor, "IND", separation, stated)


def _splits(terms: list[Likelihood]) -> Iterator[tuple[Likelihood, Formula]]:
    """What to split, and by what: first as the conjunctions suggest, then by each variable and by each event."""
    for term in terms:
        if len(parts := conjuncts(term.event)) > 1:
            case = parts[-1].operand if isinstance(parts[-1], Not) else parts[-1]
            yield Likelihood(conjunction(parts[:-1]), None, term.agent), case
    simple = sorted(terms, key=lambda term: len(conjuncts(term.event)))
    variables = variables_of(*terms)
    for term in simple:
        fixed = variables_of(term) if isinstance(term.event, And) or len(variables_of(term)) == 1 else []
        yield from ((term, literal(variable)) for variable in variables if variable not in fixed)
    for first, second in combinations(simple, 2):
        if TRUE not in (first.event, second.event):
            yield from ((first, second.event), (second, first.event))
