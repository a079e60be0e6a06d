"""Finding what to substitute for a lemma's letters, and substituting it.

The pattern `P(~A) = 1 - P(A)` matches `P(~(B & C)) = 1 - P(B & C)` with the binding {A: B & C}. A match is only a
guess, tried depth first: the kernel replays the lemma's proof under it.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import permutations, product
from typing import TypeAlias, cast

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
    Term,
    literal,
)
from cilogic.logic.readings import is_bound
from cilogic.logic.traversal import Syntax, SyntaxT, children, rebuild, variables_of
from cilogic.logic.variables import EMPTY, Variable, VariableSet, members, set_of, union

Part: TypeAlias = Syntax | VariableSet | str  # a string is an agent
# A letter's `Is` to an event, a Variable to a set, a Parameter to a term, and an agent to an agent.
Binding: TypeAlias = dict[Part | Variable, Part]

MAX_ATTEMPTS = 100_000


class Matcher:
    def __init__(self) -> None:
        self.attempts = 0

    def match_all(self, pairs: Sequence[tuple[Part, Sequence[Part]]], binding: Binding) -> Iterator[Binding]:
        """Every way to match each pattern with one of its candidates."""
        choices = [iter([binding])]
        while choices:
            found = next(choices[-1], None)
            if found is None:
                choices.pop()
            elif len(choices) > len(pairs):
                yield found
            else:
                choices.append(self.match(*pairs[len(choices) - 1], found))

    def _attempt(self) -> None:
        self.attempts += 1
        if self.attempts > MAX_ATTEMPTS:
            raise LimitError("lemma-too-ambiguous", f"no way to apply the lemma was found in {MAX_ATTEMPTS:,} tries")

    def match(self, pattern: Part, targets: Sequence[Part], binding: Binding) -> Iterator[Binding]:
        for target in targets:
            self._attempt()
            yield from self._same_shape(pattern, target, binding)
            # `0.09` may stand for `x*y`: the premises bind x and y, and the kernel does the arithmetic.
            is_arithmetic = isinstance(pattern, Negative | Sum | Product | Quotient | Power) and is_bound(pattern)
            if is_arithmetic and isinstance(target, Term) and is_bound(target):
                yield binding

    def _same_shape(self, pattern: Part, target: Part, binding: Binding) -> Iterable[Binding]:
        if isinstance(pattern, Parameter) or (isinstance(pattern, Is) and pattern.variable.true_value == pattern.value):
            return _bind(pattern, target, binding)
        match pattern, target:
            case Is(variable) as false, event if variable.true_value is not None:  # `A=no` is the opposite of `A=yes`
                opposite = event.operand if isinstance(event, Not) else _opposite(cast(Formula, event))
                return _bind(_opposite(false), opposite, binding)
            case Negative(operand), Number(value):
                return self.match(operand, [Number(-value)], binding)
            case VariableSet() as letters, VariableSet() as variables:
                return self._sets(letters, variables, binding)
            case Independence(left, right, given), Independence() as other:
                return self._in_order([given, left, right], [other.given, other.left, other.right], binding)
            case Comparison() as one, Comparison() as another:
                return self._comparisons(one, another, binding)
            case (And(patterns) as junction, And(targets)) | (Or(patterns) as junction, Or(targets)):
                return self._runs(type(junction), patterns, targets, binding)
            case Likelihood() as wanted, Likelihood() as found:
                bindings = _bind(wanted.agent, found.agent, binding)
                return self._in_order(children(wanted), children(found), bindings[0]) if bindings else []
        # What else differs, such as an exponent, the kernel will notice.
        parts, others = children(cast(Syntax, pattern)), children(cast(Syntax, target))
        is_alike = type(pattern) is type(target) and (parts or pattern == target)
        return self._in_order(parts, others, binding) if is_alike else []

    def _in_order(self, patterns: Sequence[Part], targets: Sequence[Part], binding: Binding) -> Iterator[Binding]:
        if len(patterns) == len(targets):
            yield from self.match_all([(one, [other]) for one, other in zip(patterns, targets, strict=True)], binding)

    def _runs(
        self, kind: type[And | Or], patterns: Sequence[Formula], targets: Sequence[Formula], binding: Binding
    ) -> Iterator[Binding]:
        """Conjunctions are flat, so one letter may stand for a run of conjuncts."""
        if len(patterns) == len(targets):
            yield from self._in_order(patterns, targets, binding)
        elif patterns and len(patterns) <= 100:
            for length in range(1, len(targets) - len(patterns) + 2):
                run = kind(*targets[:length]) if length > 1 else targets[0]
                for bound in self.match(patterns[0], [run], binding):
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
        taken = union(_set_for(letter, binding) for letter in letters)
        rest = members(target - taken)
        if not taken <= target or (rest and not free):
            return
        positions = range(len(free))
        for owners in permutations(positions) if len(free) == len(rest) else product(positions, repeat=len(rest)):
            self._attempt()
            owned = list(zip(rest, owners, strict=True))
            shares = [[variable for variable, owner in owned if owner == at] for at in positions]
            yield binding | dict(zip(free, map(set_of, shares), strict=True))


def _bind(key: Part, value: Part, binding: Binding) -> list[Binding]:
    return [binding | {key: value}] if binding.get(key, value) == value else []


def _set_for(variable: Variable, binding: Binding) -> VariableSet:
    return cast(VariableSet, binding.get(variable, EMPTY))


def renamed(variable: Variable, other: Variable) -> Binding:
    values = range(1 if variable.is_letter else len(variable.values))
    return {variable: set_of([other]), **{Is(variable, value): literal(other, value) for value in values}}


def substitute(node: SyntaxT, binding: Binding) -> SyntaxT:
    return cast(SyntaxT, _substituted(node, binding))


def _substituted(node: Syntax, binding: Binding) -> Part:
    match node:
        case Is(variable, value):
            if node in binding:
                return binding[node]
            if variable.true_value is not None and (true := Is(variable, variable.true_value)) in binding:
                return _opposite(cast(Formula, binding[true]))
            alone = members(_set_for(variable, binding))
            return literal(alone[0], value) if len(alone) == 1 and value < len(alone[0].values) else node
        case Parameter():
            return binding.get(node, node)
        case Independence(left, right, given):
            return Independence(*[_substitute_set(variables, binding) for variables in (left, right, given)])
    result = rebuild(node, [_substituted(child, binding) for child in children(node)])
    if isinstance(result, Likelihood):
        return Likelihood(result.event, result.given, cast(str, binding.get(result.agent, result.agent)))
    return result


def _opposite(event: Formula) -> Formula:
    if isinstance(event, Is) and len(event.variable.values) == 2:
        return literal(event.variable, 1 - event.value)
    return Not(event)


def _substitute_set(variables: VariableSet, binding: Binding) -> VariableSet:
    parts = []
    for variable in members(variables):
        letter = Is(variable, variable.true_value or 0)
        event = cast(Formula, binding.get(letter, letter))
        parts.append(_set_for(variable, binding) if variable in binding else set_of(variables_of(event)))
    return union(parts)
