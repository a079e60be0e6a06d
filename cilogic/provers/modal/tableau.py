"""The search for a state at which some formulas hold, by recursion on modal depth.

The Boolean search picks comparisons, and a linear program weighs worlds to satisfy them. Each of those worlds must
then be a state in its turn. If it cannot be, that is a theorem, its probability is 0, and the program tries again.

    not a  is a theorem   =>   Ki(a) = 0

For `K1(K2(p) > 1) > 0`, the program weighs a world with `K2(p) > 1`. No state has that, so `K1(K2(p) > 1) = 0`.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from operator import methodcaller
from typing import NamedTuple, TypeAlias

from cilogic.elaborate.premises import Facts, Justification
from cilogic.elaborate.sums import linear_form, signed_terms
from cilogic.errors import InternalError, LimitError
from cilogic.logic import algebra
from cilogic.logic.formulas import TRUE, ZERO, Comparison, Formula, Implies, Likelihood, Not, Or, Relation, Term, number
from cilogic.logic.traversal import outer_likelihoods
from cilogic.provers.linear.certificates import Farkas
from cilogic.provers.linear.spaces import Weights
from cilogic.provers.modal.common_belief import inductions, unfoldings
from cilogic.provers.modal.conflicts import BeliefConflict
from cilogic.provers.modal.language import certain, inner_comparisons, owners
from cilogic.provers.modal.programs import Demand, Program
from cilogic.provers.refute import Conflict, NewLemmas, Refutation, Refuter
from cilogic.solvers.boolean import Encoding, Literals, comparisons_in
from cilogic.solvers.deadline import Deadline

MAX_GUESSES = 40  # of an agent's own likelihood, inside a comparison with another agent's


@dataclass(slots=True, eq=False)
class Belief:
    """One agent's distribution."""

    support: list[tuple[State, Fraction]] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class State:
    """It leaves open the letters and the agents that do not matter."""

    literals: Literals
    beliefs: dict[str, Belief]
    unguessed: Literals | None = None  # the literals before any value was guessed, if one was


class Solved(NamedTuple):
    program: Program
    weights: Weights
    beliefs: dict[str, Belief]


Group: TypeAlias = tuple[tuple[str, ...], tuple[Comparison, ...]]  # agents, and comparisons that tie them together


class Tableau:
    def __init__(self, agents: Sequence[str], introspective: bool, deadline: Deadline, unfolded: int = 0) -> None:
        """Common belief gets its lemmas at the first `unfolded` levels, since unfolding it need never end."""
        self.agents, self.introspective, self.deadline = agents, introspective, deadline
        self._unfolded = unfolded
        self.conflicts: dict[Literals, BeliefConflict] = {}  # those that a search has been told
        self._refuters: list[Refuter] = []  # one for each level of the recursion, so that each stays small
        self._encoding = Encoding()
        self._level = 0
        self._found: dict[tuple[frozenset[Formula], int], State | Refutation] = {}
        self._solved: dict[tuple[frozenset[Comparison], int], Solved | BeliefConflict] = {}
        self._pins: dict[Formula, Likelihood] = {}
        self._least: dict[tuple[Group, str], Fraction | None] = {}

    @property
    def levels_to_unfold(self) -> int:
        return max(0, self._unfolded - self._level)

    def find(self, *formulas: Formula) -> State | Refutation:
        key = frozenset(formulas), self.levels_to_unfold
        if key not in self._found:
            if self._level == len(self._refuters):
                self._refuters.append(Refuter(self.deadline, self._encoding))
            refuter, theory = self._refuters[self._level], _StateTheory(self)
            self._level += 1
            try:
                self._found[key] = refuter.find(theory, formulas)
            finally:
                self._level -= 1
        return self._found[key]

    def solve(self, agents: tuple[str, ...], comparisons: Sequence[Comparison]) -> Solved | BeliefConflict:
        """A distribution over real states for each of the agents, or why there is none."""
        key = frozenset(comparisons), self.levels_to_unfold
        if key not in self._solved:
            self._solved[key] = self._solve(Program(agents, comparisons, self.introspective, self.deadline))
        return self._solved[key]

    def lowest(self, group: Group, aim: Comparison, condition: Likelihood | None = None) -> Fraction:
        """`Program.lowest` over real states. The group must have a solution in which the condition is possible."""
        program = Program(*group, self.introspective, self.deadline)
        condition = condition or Likelihood(TRUE, None, group[0][0])
        while True:
            value, weights = program.lowest(aim, condition)
            if self._realised(program, program.demands(weights, [*signed_terms(aim), condition])):
                return value

    def groups(self, literals: Iterable[Formula]) -> list[Group]:
        """The linear comparisons, apart for agents that none of them compares."""
        found: list[tuple[set[str], list[Comparison]]] = []
        for literal in literals:
            if isinstance(literal, Comparison) and algebra.linear(literal) is not None:
                agents = owners(literal) or {self.agents[0]}
                tied = [group for group in found if group[0] & agents]
                found = [group for group in found if not group[0] & agents]
                earlier = [comparison for _, comparisons in tied for comparison in comparisons]
                found.append((agents.union(*[others for others, _ in tied]), [*earlier, literal]))
        return [(tuple(sorted(agents)), tuple(comparisons)) for agents, comparisons in found]

    def pinned(self, literals: Literals, values: Mapping[Likelihood, Fraction]) -> State | Refutation:
        """A state with these literals, at which each agent is certain that its terms have these values."""
        pins = {certain(Comparison(term, "=", number(value)), term.agent): term for term, value in values.items()}
        self._pins.update(pins.items())
        return self.find(*literals, *pins)

    def loose_terms(self, literals: Literals) -> list[Likelihood]:
        """Own likelihoods that are compared with another agent's. Their very values must reach the whole class."""
        pinned = {self._pins[literal] for literal in literals if literal in self._pins} if self._pins else set()
        terms = [
            term
            for agent, inner in _nested(literals)
            if len(owners(inner)) > 1 and algebra.linear(inner) is not None
            for term in linear_form(inner).coefficients
            if term.agent == agent and term not in pinned
        ]
        return list(dict.fromkeys(terms))

    def frontiers(self, loose: list[Likelihood]) -> Iterator[tuple[Term, Fraction]]:
        """Where guesses failed: the least value that the rest of a conflict leaves for an agent's share in it."""
        for conflict in [each for each in self.conflicts.values() if len(each.program.agents) > 1]:
            for agent in conflict.program.agents:
                rest = tuple(each for each in conflict.comparisons if owners(each) != {agent})
                factor, share = conflict.share(agent, rest)
                if factor and len(rest) < len(conflict.comparisons) and set(outer_likelihoods(share)).issubset(loose):
                    group = (tuple(conflict.program.agents), rest)
                    if (group, agent) not in self._least:
                        self._least[group, agent] = None  # solving the rest may lead back here
                        if isinstance(self.solve(*group), Solved):
                            self._least[group, agent] = self.lowest(group, Comparison(share, ">=", ZERO))
                    if (least := self._least[group, agent]) is not None:
                        yield share, least

    def _solve(self, program: Program) -> Solved | BeliefConflict:
        while not isinstance(outcome := program.solve(), Farkas):
            if beliefs := self._realised(program, program.demands(outcome)):
                return Solved(program, outcome, beliefs)
        return BeliefConflict(program, outcome, self._beyond)

    def _realised(self, program: Program, demands: list[tuple[Demand, Fraction]]) -> dict[str, Belief] | None:
        """A state for each demand. If one has none, the program learns that."""
        beliefs = {agent: Belief() for agent in program.agents}
        for demand, weight in demands:
            found = self.find(*demand.formulas)
            if isinstance(found, Refutation):
                program.exclude(demand, found)
                return None
            beliefs[demand.agent].support.append((found, weight))
        return beliefs

    def _beyond(self, agent: str, term: Term) -> Conflict:
        greatest = -self.lowest(((agent,), ()), Comparison(term, "<=", ZERO))
        conflict = self.solve((agent,), [Comparison(term, ">", number(greatest))])
        if not isinstance(conflict, Conflict):
            raise InternalError("lost-bound", "the modal prover found a state beyond its own bound")
        return conflict


class _StateTheory:
    """The theory for one state. In `knowledge` it gives the search the instances of Intro that the literals need."""

    def __init__(self, tableau: Tableau) -> None:
        self._tableau = tableau
        self._introspected: set[Comparison] = set()
        self._guesses = 0
        self._unfolds = tableau.levels_to_unfold > 0
        self._given: set[Formula] = set()

    def settle(self, literals: Literals) -> State | Conflict | NewLemmas:
        tableau = self._tableau
        # At a state whose literals compare no beliefs, those of any one agent may still be absurd.
        believers = sorted({agent for each in comparisons_in(literals) for agent in owners(each)}) or tableau.agents
        if self._unfolds and (instances := self._new(unfoldings(literals, believers))):
            return NewLemmas(instances)
        # An agent's own comparisons are the same throughout its class, so they must be settled at this state.
        nested = _nested(literals) if tableau.introspective else []
        if instances := self._intro(inner for agent, inner in nested if owners(inner) == {agent}):
            return NewLemmas(instances)
        solutions: dict[str, Solved] = {}
        for agents, comparisons in tableau.groups(literals):
            outcome = tableau.solve(agents, comparisons)
            if isinstance(outcome, BeliefConflict):
                return tableau.conflicts.setdefault(outcome.comparisons, outcome)
            solutions |= dict.fromkeys(agents, outcome)
        if self._unfolds and (instances := self._new(inductions(literals, tableau.find))):
            return NewLemmas(instances)
        if nested and (loose := tableau.loose_terms(literals)):
            return self._guessed(literals, {term: _guess(solutions.get(term.agent), term) for term in loose})
        return State(literals, {agent: solved.beliefs[agent] for agent, solved in solutions.items()})

    def _new(self, lemmas: Facts) -> Facts:
        new = {lemma: justification for lemma, justification in lemmas.items() if lemma not in self._given}
        self._given.update(new)
        return new

    def _guessed(self, literals: Literals, values: dict[Likelihood, Fraction]) -> State | NewLemmas:
        """If the guess fails, the search must next settle on which side of some value a loose term is."""
        if isinstance(pinned := self._tableau.pinned(literals, values), State):
            return State(pinned.literals, pinned.beliefs, literals)
        self._guesses += 1
        if self._guesses > MAX_GUESSES:
            message = "an agent reasons about a comparison of its own likelihood with another agent's"
            raise LimitError("modal-incomplete", f"{message}, where the prover is not complete")
        return NewLemmas(self._sides(self._tableau.frontiers(list(values))) or self._sides(values.items()))

    def _sides(self, cuts: Iterable[tuple[Term, Fraction]]) -> Facts:
        relations: tuple[Relation, ...] = ("<=", ">=")
        return self._intro(Comparison(term, relation, number(value)) for term, value in cuts for relation in relations)

    def _intro(self, comparisons: Iterable[Comparison]) -> Facts:
        """Both instances for each new comparison, worded so that the search settles it and asserts one certainty."""
        instances: dict[Formula, Justification] = {}
        for comparison in comparisons:
            if comparison not in self._introspected:
                self._introspected.add(comparison)
                for belief, otherwise in ((comparison, Not(comparison)), (Not(comparison), comparison)):
                    certainty = certain(belief, *owners(comparison))
                    instances[Or(otherwise, certainty)] = methodcaller("once", Implies(belief, certainty), "Intro")
        return instances


def _nested(literals: Literals) -> list[tuple[str, Comparison]]:
    """Each comparison directly inside a likelihood, with that likelihood's agent."""
    terms = [term for comparison in comparisons_in(literals) for term in outer_likelihoods(comparison)]
    return [(term.agent, inner) for term in terms for inner in inner_comparisons(term)]


def _guess(solved: Solved | None, term: Likelihood) -> Fraction:
    return solved.program.value(term, solved.weights) if solved else Fraction(0)
