"""The sampled expression tree of ARea (Definition 4.4), with equal subtrees shared.

Each likelihood that the tree meets is one unknown: a number with a uniform prior, of which M sampled states
are the evidence. There is one for each agent, view and formula up to negation, however many thresholds it is
compared with, and a child that is drawn twice is one child that counts twice. Otherwise contradictions would
get positive probability.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import reduce
from math import ceil
from operator import and_
from random import Random
from typing import Any, Literal, NamedTuple, TypeAlias

from cilogic.errors import InputError, LimitError
from cilogic.logic.formulas import MIRRORED, And, Comparison, Constant, Iff, Implies, Is, Likelihood, Not, Or
from cilogic.logic.numbers import number_text
from cilogic.logic.traversal import Syntax, outer_likelihoods
from cilogic.structures.integers import Array
from cilogic.structures.ratios import term_value
from cilogic.structures.structure import State, StateSpace
from cilogic.syntax.printer import show

DEFAULT_SAMPLES = 100
MAX_DRAWS = 2_000_000
MAX_UNKNOWNS = 100_000
_ENOUGH = 10  # samples of the rarer outcome that the default aims at
_MOST_UNASKED = 100_000  # samples for a bare likelihood, which may well be exactly 0 or 1
_EXACT_HINT = "use an exact method: auto, todo, kbu or gbu"


class Below(NamedTuple):
    """An unknown is below a threshold. With no threshold: the next sample would be true, its posterior mean."""

    unknown: int
    threshold: Fraction | None


@dataclass(frozen=True, slots=True)
class Gate:
    operator: Literal["not", "and", "iff"]
    inputs: tuple[Expression, ...]


Expression: TypeAlias = bool | Below | Gate


@dataclass(slots=True)
class SampledLikelihood:
    likelihood: Likelihood
    state: State  # the first at which it was needed
    children: Counter[Expression]  # what the formula came to at each sampled state
    thresholds: set[Fraction] = field(default_factory=set)


def truth(expression: Expression, below: Callable[[Below], Array]) -> Any:
    """The value of an expression, given a NumPy array of bools for each comparison."""
    if not isinstance(expression, Gate):
        return below(expression) if isinstance(expression, Below) else expression
    inputs = [truth(part, below) for part in expression.inputs]
    if expression.operator == "and":
        return reduce(and_, inputs)
    return ~inputs[0] if expression.operator == "not" else inputs[0] == inputs[1]


def unknowns_in(expressions: Iterable[Expression]) -> set[int]:
    found: set[int] = set()
    for expression in expressions:
        if isinstance(expression, Below):
            found.add(expression.unknown)
        elif isinstance(expression, Gate):
            found |= unknowns_in(expression.inputs)
    return found


class _Compiled(NamedTuple):
    key: int  # equal for formulas that are plainly equivalent, or plainly each other's negation
    negated: bool  # whether the formula is the negation of what the key stands for
    at: Callable[[State], Expression]  # what the key stands for, at a state

    def signed_at(self, state: State) -> Expression:
        return _negation(self.at(state)) if self.negated else self.at(state)

    def __invert__(self) -> _Compiled:
        return _Compiled(self.key, not self.negated, self.at)


class SampledTree:
    def __init__(self, space: StateSpace, query: Syntax, state: State, samples: int | None, seed: int) -> None:
        self.space = space
        self.unknowns: list[SampledLikelihood] = []  # each after those that it depends on
        self._random = Random(seed)
        self._keys: dict[Hashable, int] = {}
        self._known: dict[Hashable, int] = {}
        self._draws = 0
        self._thresholds = {Fraction(1, 2)}
        compiled = self._likelihood(query, None) if isinstance(query, Likelihood) else self._compile(query)
        self.samples = _sample_count(samples, min(self._thresholds, key=lambda each: min(each, 1 - each)))
        self.root = compiled.signed_at(state)
        while samples is None and isinstance(query, Likelihood) and self._is_lopsided():
            self.samples, self.unknowns, self._known, self._draws = 10 * self.samples, [], {}, 0
            self.root = compiled.signed_at(state)

    def _is_lopsided(self) -> bool:
        """Whether a lone likelihood has so few true or false samples that the prior would decide its mean."""
        drawn = self.unknowns[0].children
        return len(self.unknowns) == 1 and min(drawn[True], drawn[False]) < _ENOUGH and self.samples < _MOST_UNASKED

    def _key(self, *description: Hashable) -> int:
        return self._keys.setdefault(description, len(self._keys))

    def _compile(self, formula: Syntax) -> _Compiled:
        match formula:
            case Constant(value):
                return _Compiled(self._key(True), not value, lambda state: True)
            case Is(variable, value):
                flip = value == 1 and len(variable.values) == 2
                position, value_at = 0 if flip else value, self.space.value_at
                return _Compiled(
                    self._key(variable, position), flip, lambda state: value_at(state, variable) == position
                )
            case Not(operand):
                return ~self._compile(operand)
            case And(operands=operands):
                return self._all(list(map(self._compile, operands)))
            case Or(operands=operands):
                return ~self._all([~part for part in map(self._compile, operands)])
            case Implies(antecedent, consequent):
                return ~self._all([self._compile(antecedent), ~self._compile(consequent)])
            case Iff(left, right):
                first, second = self._compile(left), self._compile(right)
                key = self._key("iff", frozenset((first.key, second.key)))
                return _Compiled(
                    key, first.negated != second.negated, lambda state: _iff(first.at(state), second.at(state))
                )
            case Comparison():
                return self._comparison(formula)
        raise _unsuitable(formula, "it handles only connectives and comparisons of one likelihood with a number")

    def _all(self, parts: list[_Compiled]) -> _Compiled:
        def at(state: State) -> Expression:
            inputs: dict[Expression, None] = {}
            for part in parts:
                if (value := part.signed_at(state)) is False:
                    return False
                if value is not True:
                    inputs[value] = None
            return Gate("and", tuple(inputs)) if len(inputs) > 1 else next(iter(inputs), True)

        return _Compiled(self._key("and", frozenset(part[:2] for part in parts)), False, at)

    def _comparison(self, formula: Comparison) -> _Compiled:
        term, relation, bound = formula.left, formula.relation, formula.right
        if not isinstance(term, Likelihood):
            term, relation, bound = bound, MIRRORED[relation], term
        if not isinstance(term, Likelihood) or outer_likelihoods(bound):
            raise _unsuitable(formula, "it compares only one likelihood with a number")
        threshold = term_value(bound, NotImplemented, self.space.parameters).at()
        if relation in ("=", "!=") or threshold is None or not 0 < threshold < 1:
            raise _unsuitable(formula, "samples cannot show an equality, or a comparison with 0 or 1")
        self._thresholds.add(threshold)
        below = self._likelihood(term, threshold)
        return below if relation in ("<", "<=") else ~below

    def _likelihood(self, term: Likelihood, threshold: Fraction | None) -> _Compiled:
        if term.given is not None:
            raise _unsuitable(term, "it does not sample conditionals")
        agent, event = self.space.agent_name(term.agent), self._compile(term.event)
        if event.negated:  # K(~x) < r is K(x) > 1 - r
            threshold = None if threshold is None else 1 - threshold
            term = Likelihood(term.event.operand if isinstance(term.event, Not) else Not(term.event), None, term.agent)

        def at(state: State) -> Expression:
            key = (agent, event.key, self.space.view(agent, state))
            if key not in self._known:
                self._draws += self.samples
                if self._draws > min(MAX_DRAWS, MAX_UNKNOWNS * self.samples):
                    message = f"the sampled tree needs more than {MAX_DRAWS:,} draws or {MAX_UNKNOWNS:,} likelihoods"
                    raise LimitError("tree-too-large", message, hint=f"take fewer samples, or {_EXACT_HINT}")
                children = Counter(map(event.at, self.space.sample(agent, state, self.samples, self._random)))
                self._known[key] = len(self.unknowns)
                self.unknowns.append(SampledLikelihood(term, state, children))
            if threshold is not None:
                self.unknowns[self._known[key]].thresholds.add(threshold)
            return Below(self._known[key], threshold)

        return _Compiled(self._key(agent, event.key, threshold), event.negated, at)


def _sample_count(asked: int | None, threshold: Fraction) -> int:
    """If none of M samples is true, the prior still puts (1 - r)^(M + 1) above r: 0.9 for r = 0.001 and M = 100.

    That is about 0.05 for M = 3/r. A tree to study by hand may stop at 1/r - 1, where it is below a half.
    """
    rarer = min(threshold, 1 - threshold)
    least = ceil(3 / rarer) if rarer < Fraction(1, 10) else ceil(1 / rarer) - 1
    default = max(DEFAULT_SAMPLES, ceil(_ENOUGH / rarer))
    subject = f"the threshold {number_text(threshold)} needs at least"
    if least > MAX_DRAWS:
        message = f"{subject} {number_text(least)} samples, and the limit is {MAX_DRAWS:,} draws"
        raise LimitError("tree-too-large", message, hint=_EXACT_HINT)
    if asked is not None and asked < least:
        message = f"{subject} {least} samples; with {asked}, the prior would decide the estimate"
        raise InputError("too-few-samples", message, hint="leave the number out, and enough are taken")
    return asked or min(default, MAX_DRAWS)


def _negation(expression: Expression) -> Expression:
    if isinstance(expression, bool):
        return not expression
    if isinstance(expression, Gate) and expression.operator == "not":
        return expression.inputs[0]
    return Gate("not", (expression,))


def _iff(first: Expression, second: Expression) -> Expression:
    for constant, other in ((first, second), (second, first)):
        if isinstance(constant, bool):
            return other if constant else _negation(other)
    return Gate("iff", (first, second))


def _unsuitable(part: Syntax, reason: str) -> InputError:
    message = f"ARea cannot estimate `{show(part)}`: {reason}"
    return InputError("method-unsuitable", message, hint=_EXACT_HINT)
