"""The search for a state at which some formulas hold, by recursion on modal depth.

The Boolean search picks comparisons, and a linear program weighs worlds to satisfy them. Each of those worlds must
then be a state in its turn. If it cannot be, that is a theorem, its probability is 0, and the program tries again.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from cilogic.errors import LimitError
from cilogic.logic import algebra
from cilogic.logic.formulas import (
    TRUE,
    ZERO,
    Comparison,
    Formula,
    Implies,
    Likelihood,
    Not,
    Or,
    Term,
    number,
    scaled,
    total,
)
from cilogic.provers.linear.search import Core, Literals, Search
from cilogic.provers.linear.spaces import Weights
from cilogic.provers.linear.theory import Conflict
from cilogic.provers.modal.language import certain, inner_comparisons, outermost, owners
from cilogic.provers.modal.programs import Demand, Program, linear_form, signed_terms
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


class Refutation(NamedTuple):
    """Comparisons that hold together at no state. The conflict also uses some of the program's exclusions."""

    comparisons: tuple[Comparison, ...]
    program: Program
    conflict: Conflict

    def share(self, agent: str, comparisons: Iterable[Comparison]) -> Term | None:
        """The agent's terms in the conflict's weighted sum of these comparisons, scaled down. None if they cancel."""
        terms: dict[Likelihood, Fraction] = defaultdict(Fraction)
        for comparison in comparisons:
            for term, value in signed_terms(comparison).items():
                terms[term] += self.conflict.multipliers[comparison] * value * (term.agent == agent)
        scale = max(map(abs, terms.values()), default=0)
        return total(scaled(value / scale, term) for term, value in terms.items() if value) if scale else None


Group: TypeAlias = tuple[tuple[str, ...], tuple[Comparison, ...]]  # agents, and comparisons that tie them together


class Tableau:
    def __init__(self, agents: Sequence[str], introspective: bool, deadline: Deadline) -> None:
        self.agents, self.introspective, self.deadline = agents, introspective, deadline
        self.refutations: dict[Literals, Refutation] = {}
        self.impossible: dict[tuple[Formula, ...], Core] = {}  # why no state meets a demand
        self.instances: dict[Formula, Implies] = {}  # of Intro, by the formula that the search was given for each
        self._searches: list[Search] = []  # one for each level of the recursion, so that each stays small
        self._level = 0
        self._found: dict[frozenset[Formula], State | Core] = {}
        self._solved: dict[frozenset[Comparison], Solved | Refutation] = {}
        self._pins: dict[Formula, Likelihood] = {}
        self._least: dict[tuple[Group, str], Fraction | None] = {}

    def find(self, *formulas: Formula) -> State | Core:
        key = frozenset(formulas)
        if key not in self._found:
            if self._level == len(self._searches):
                self._searches.append(Search(self.deadline))
            self._level += 1
            try:
                self._found[key] = self._find(formulas, self._searches[self._level - 1])
            finally:
                self._level -= 1
        return self._found[key]

    def solve(self, agents: tuple[str, ...], comparisons: Sequence[Comparison]) -> Solved | Refutation:
        """A distribution over real states for each of the agents, or why there is none."""
        key = frozenset(comparisons)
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

    def _find(self, formulas: Sequence[Formula], search: Search) -> State | Core:
        cases: dict[Formula, None] = {}
        guesses = 0
        while True:
            literals = search.branch([*formulas, *cases])
            if isinstance(literals, Core):
                return literals
            if undecided := [case for case in self._own_cases(literals) if case not in cases]:
                cases |= dict.fromkeys(undecided)
                continue
            solutions: dict[str, Solved] = {}
            for agents, comparisons in self.groups(literals):
                outcome = self.solve(agents, comparisons)
                if isinstance(outcome, Refutation):
                    self.refutations.setdefault(outcome.comparisons, outcome)
                    search.forbid(outcome.comparisons)
                    break
                solutions |= dict.fromkeys(agents, outcome)
            else:
                if not (loose := self._loose_terms(literals)):
                    return State(literals, {agent: solved.beliefs[agent] for agent, solved in solutions.items()})
                guess = {term: _guess(solutions.get(term.agent), term) for term in loose}
                if isinstance(pinned := self.find(*literals, *map(self._pin, guess, guess.values())), State):
                    return State(pinned.literals, pinned.beliefs, literals)
                if (guesses := guesses + 1) > MAX_GUESSES:
                    message = "an agent reasons about a comparison of its own likelihood with another agent's"
                    raise LimitError("modal-incomplete", f"{message}, where the prover is not complete")
                for cuts in (self._frontiers(loose), guess.items()):
                    if fresh := [case for cut in cuts for case in self._sides(*cut) if case not in cases]:
                        cases |= dict.fromkeys(fresh)
                        break

    def _solve(self, program: Program) -> Solved | Refutation:
        while True:
            outcome = program.solve()
            if isinstance(outcome, Conflict):
                stated = tuple(each for each in outcome.multipliers if each not in program.exclusions)
                return Refutation(stated, program, outcome)
            if beliefs := self._realised(program, program.demands(outcome)):
                return Solved(program, outcome, beliefs)

    def _realised(self, program: Program, demands: list[tuple[Demand, Fraction]]) -> dict[str, Belief] | None:
        """A state for each demand. If one has none, the program learns that."""
        beliefs = {agent: Belief() for agent in program.agents}
        for demand, weight in demands:
            found = self.find(*demand.formulas)
            if isinstance(found, Core):
                needed = tuple(each for each in demand.formulas if each in found.formulas)
                self.impossible.setdefault(needed, found)
                program.exclude(Demand(demand.agent, needed))
                return None
            beliefs[demand.agent].support.append((found, weight))
        return beliefs

    def _nested(self, literals: Literals) -> list[tuple[str, Comparison]]:
        """Each comparison directly inside a likelihood, with that likelihood's agent."""
        comparisons = [each for each in literals if self.introspective and isinstance(each, Comparison)]
        terms = [term for comparison in comparisons for term in outermost(comparison)]
        return [(term.agent, inner) for term in terms for inner in inner_comparisons(term)]

    def _own_cases(self, literals: Literals) -> list[Formula]:
        """An agent's own comparisons are the same throughout its class, so they must be settled at this state."""
        own = [(agent, inner) for agent, inner in self._nested(literals) if owners(inner) == {agent}]
        return [case for agent, inner in dict.fromkeys(own) for case in self._cases(inner, agent)]

    def _cases(self, comparison: Comparison, agent: str) -> list[Formula]:
        """Both instances of Intro, worded so that the search settles the comparison and asserts one certainty."""
        cases: list[Formula] = []
        for belief, otherwise in ((comparison, Not(comparison)), (Not(comparison), comparison)):
            cases.append(Or(otherwise, certain(belief, agent)))
            self.instances[cases[-1]] = Implies(belief, certain(belief, agent))
        return cases

    def _loose_terms(self, literals: Literals) -> list[Likelihood]:
        """Own likelihoods that are compared with another agent's. Their very values must reach the whole class."""
        pinned = {self._pins[literal] for literal in literals if literal in self._pins} if self._pins else set()
        terms = [
            term
            for agent, inner in self._nested(literals)
            if len(owners(inner)) > 1 and algebra.linear(inner) is not None
            for term in linear_form(inner).coefficients
            if term.agent == agent and term not in pinned
        ]
        return list(dict.fromkeys(terms))

    def _frontiers(self, loose: list[Likelihood]) -> Iterator[tuple[Term, Fraction]]:
        """Where guesses failed: the least value that the rest of a conflict leaves for an agent's share in it."""
        for refutation in list(self.refutations.values()):
            for agent in refutation.program.agents if len(refutation.program.agents) > 1 else ():
                rest = tuple(each for each in refutation.comparisons if owners(each) != {agent})
                share = refutation.share(agent, rest)
                if share and len(rest) < len(refutation.comparisons) and set(outermost(share)).issubset(loose):
                    group = (tuple(refutation.program.agents), rest)
                    if (group, agent) not in self._least:
                        self._least[group, agent] = None  # solving the rest may lead back here
                        if isinstance(self.solve(*group), Solved):
                            self._least[group, agent] = self.lowest(group, Comparison(share, ">=", ZERO))
                    if (least := self._least[group, agent]) is not None:
                        yield share, least

    def _sides(self, term: Term, value: Fraction) -> list[Formula]:
        """Cases that settle whether an agent's own term is below the value, at it or above it."""
        cuts = (Comparison(term, "<=", number(value)), Comparison(term, ">=", number(value)))
        return [case for cut in cuts for case in self._cases(cut, *owners(cut))]

    def _pin(self, term: Likelihood, value: Fraction) -> Formula:
        pin = certain(Comparison(term, "=", number(value)), term.agent)
        self._pins[pin] = term
        return pin


def _guess(solved: Solved | None, term: Likelihood) -> Fraction:
    return solved.program.value(term, solved.weights) if solved else Fraction(0)
