"""Finding what to substitute for a lemma's letters, and substituting it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import permutations, product
from typing import Any, TypeAlias

from cilogic.errors import LimitError
from cilogic.logic import algebra
from cilogic.logic.formulas import (
    MIRRORED,
    And,
    Comparison,
    Formula,
    Independence,
    Is,
    Likelihood,
    Negative,
    Not,
    Number,
    Or,
    Parameter,
    Power,
    Product,
    Quotient,
    Sum,
    literal,
)
from cilogic.logic.readings import is_bound
from cilogic.logic.traversal import children, rebuild, variables_of
from cilogic.logic.variables import EMPTY, Variable, VariableSet, members, set_of, union

# Keys: a letter's `Is` (to an event), a Variable (to a set), a Parameter (to a term), an agent (to an agent).
Binding: TypeAlias = dict[Any, Any]

MAX_ATTEMPTS = 100_000


class Matcher:
    def __init__(self) -> None:
        self.attempts = 0

    def match_all(self, pairs: Sequence[tuple[Any, Sequence[Any]]], binding: Binding) -> Iterator[Binding]:
        """Every way to match each pattern with one of its candidates."""
        choices = [iter([binding])]
        while choices:
            found = next(choices[-1], None)
            if found is None:
                choices.pop()
            elif len(choices) > len(pairs):
                yield found
            else:
                choices.append(self._match_one(*pairs[len(choices) - 1], found))

    def _match_one(self, pattern: Any, candidates: Sequence[Any], binding: Binding) -> Iterator[Binding]:
        for candidate in candidates:
            yield from self.match(pattern, candidate, binding)

    def _attempt(self) -> None:
        self.attempts += 1
        if self.attempts > MAX_ATTEMPTS:
            raise LimitError("lemma-too-ambiguous", f"no way to apply the lemma was found in {MAX_ATTEMPTS:,} tries")

    def match(self, pattern: Any, target: Any, binding: Binding) -> Iterator[Binding]:
        self._attempt()
        # `0.09` may stand for `x*y`: the premises bind x and y, and the kernel does the arithmetic.
        is_arithmetic = isinstance(pattern, Negative | Sum | Product | Quotient | Power) and is_bound(pattern)
        yield from self._same_shape(pattern, target, binding)
        if is_arithmetic and is_bound(target):
            yield binding

    def _same_shape(self, pattern: Any, target: Any, binding: Binding) -> Iterator[Binding]:
        if isinstance(pattern, Parameter) or (isinstance(pattern, Is) and pattern.variable.true_value == pattern.value):
            yield from _bind(pattern, target, binding)
        elif isinstance(pattern, Is) and pattern.variable.true_value is not None:  # `A=no` is the opposite of `A=yes`
            yield from _bind(_opposite(pattern), target.operand if type(target) is Not else _opposite(target), binding)
        elif isinstance(pattern, Negative) and isinstance(target, Number):
            yield from self.match(pattern.operand, Number(-target.value), binding)
        elif type(pattern) is not type(target):
            return
        elif isinstance(pattern, VariableSet):
            yield from self._sets(pattern, target, binding)
        elif isinstance(pattern, Independence):
            sets = [(pattern.given, [target.given]), (pattern.left, [target.left]), (pattern.right, [target.right])]
            yield from self.match_all(sets, binding)
        elif isinstance(pattern, Comparison):
            yield from self._comparisons(pattern, target, binding)
        elif isinstance(pattern, And | Or):
            yield from self._runs(type(pattern), pattern.operands, target.operands, binding)
        elif isinstance(pattern, Likelihood):
            for bound in _bind(pattern.agent, target.agent, binding):
                yield from self._in_order(children(pattern), children(target), bound)
        elif children(pattern) or pattern == target:
            # What else differs, such as an exponent, the kernel will notice.
            yield from self._in_order(children(pattern), children(target), binding)

    def _in_order(self, patterns: Sequence[Any], targets: Sequence[Any], binding: Binding) -> Iterator[Binding]:
        if len(patterns) == len(targets):
            yield from self.match_all([(one, [other]) for one, other in zip(patterns, targets, strict=True)], binding)

    def _runs(
        self, kind: Any, patterns: Sequence[Formula], targets: Sequence[Formula], binding: Binding
    ) -> Iterator[Binding]:
        """Conjunctions are flat, so one letter may stand for a run of conjuncts."""
        if len(patterns) == len(targets):
            yield from self._in_order(patterns, targets, binding)
        elif patterns and len(patterns) <= 100:
            for length in range(1, len(targets) - len(patterns) + 2):
                run = kind(*targets[:length]) if length > 1 else targets[0]
                for bound in self.match(patterns[0], run, binding):
                    yield from self._runs(kind, patterns[1:], targets[length:], bound)

    def _comparisons(self, pattern: Comparison, target: Comparison, binding: Binding) -> Iterator[Binding]:
        if pattern.relation == target.relation:
            yield from self._in_order(children(pattern), (target.left, target.right), binding)
        if pattern.relation == MIRRORED[target.relation]:
            yield from self._in_order(children(pattern), (target.right, target.left), binding)
        # The same linear formula with its terms moved about.
        wanted, found = algebra.linear(pattern), algebra.linear(target)
        if wanted and found and len(wanted.coefficients) == len(found.coefficients):
            for sign, relation in ((1, found.relation), (-1, MIRRORED[found.relation])):
                if (relation, sign * found.bound) == (wanted.relation, wanted.bound):
                    pairs = [
                        (term, [other for other, value in found.coefficients.items() if sign * value == coefficient])
                        for term, coefficient in wanted.coefficients.items()
                    ]
                    for bound in self.match_all(pairs, binding):
                        if len({substitute(term, bound) for term, _ in pairs}) == len(pairs):
                            yield bound

    def _sets(self, pattern: VariableSet, target: VariableSet, binding: Binding) -> Iterator[Binding]:
        """A letter inside `I` may stand for a set of variables."""
        letters = members(pattern)
        free = [letter for letter in letters if letter not in binding]
        taken = union(binding[letter] for letter in letters if letter in binding)
        rest = members(target - taken)
        if not taken <= target or (rest and not free):
            return
        positions = range(len(free))
        for owners in permutations(positions) if len(free) == len(rest) else product(positions, repeat=len(rest)):
            self._attempt()
            shares = [
                [variable for variable, owner in zip(rest, owners, strict=True) if owner == at] for at in positions
            ]
            yield binding | dict(zip(free, map(set_of, shares), strict=True))


def _bind(key: Any, value: Any, binding: Binding) -> Iterator[Binding]:
    if key not in binding:
        yield binding | {key: value}
    elif binding[key] == value:
        yield binding


def fixed(variable: Variable) -> Binding:
    """The binding that leaves a variable as it is."""
    return renamed(variable, variable)


def renamed(variable: Variable, other: Variable) -> Binding:
    values = range(1 if variable.is_letter else len(variable.values))
    return {variable: set_of([other])} | {Is(variable, value): literal(other, value) for value in values}


def substitute(node: Any, binding: Binding) -> Any:
    match node:
        case Is(variable, value):
            if node in binding:
                return binding[node]
            if variable.true_value is not None and (true := Is(variable, variable.true_value)) in binding:
                return _opposite(binding[true])
            alone = members(binding.get(variable, EMPTY))
            return literal(alone[0], value) if len(alone) == 1 and value < len(alone[0].values) else node
        case Parameter():
            return binding.get(node, node)
        case Independence(left, right, given):
            return Independence(*[_substitute_set(variables, binding) for variables in (left, right, given)])
    result = rebuild(node, [substitute(child, binding) for child in children(node)])
    if isinstance(result, Likelihood):
        return Likelihood(result.event, result.given, binding.get(result.agent, result.agent))
    return result


def _opposite(event: Formula) -> Formula:
    if isinstance(event, Is) and len(event.variable.values) == 2:
        return literal(event.variable, 1 - event.value)
    return Not(event)


def _substitute_set(variables: VariableSet, binding: Binding) -> VariableSet:
    parts = []
    for variable in members(variables):
        letter = Is(variable, variable.true_value or 0)
        parts.append(binding[variable] if variable in binding else set_of(variables_of(binding.get(letter, letter))))
    return union(parts)
