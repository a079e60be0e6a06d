"""The ways to write an independence.

A name in one is a variable where it stands alone, as in `I(A, B)`, and otherwise part of an event, as in
`I(A, B or C)`. The lexer cannot know which as it reads, nor that `A` starts `A ⊥ B`, so its tokens are settled here.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from math import prod
from typing import NamedTuple, TypeAlias, cast

from cilogic.logic import formulas
from cilogic.logic.formulas import FALSE, Comparison, Formula, Is, Likelihood, conjunction, conjuncts, literal
from cilogic.logic.traversal import is_event
from cilogic.logic.variables import EMPTY, Variable, VariableSet, members, set_of, union
from cilogic.syntax.names import name_text, value_text
from cilogic.syntax.tokens import BuildError, Token

MAX_EQUATIONS = 256  # that one independence of events abbreviates

_UNSETTLED = frozenset({"_INDEPENDENCE", "_INDEPENDENT", "UNVALUED", "EMPTY"})
_NAMES = frozenset({"LETTER", "UNVALUED", "EMPTY"})
_OPERANDS = _NAMES | {"PROPOSITION", "SET"}
_IN_A_SIDE = _OPERANDS | {"_COMMA", "_GIVEN", "_NOT", "_COMPLEMENT"}
_JOINS = frozenset({"_AND", "_OR", "_WITHOUT"})
_IN_ITS_BRACKETS = _IN_A_SIDE | _JOINS | {"_IMPLIES", "_IFF"}
_OPENS_A_LIST = frozenset({"_INDEPENDENCE", "_INFIX", "_OPEN_BRACE"})
_OPENS = _OPENS_A_LIST | {"_OPEN", "_OPEN_BRACKET", "LIKELIHOOD", "TABLE"}
_BEFORE_A_PART = _OPENS_A_LIST | {"_COMMA", "_GIVEN", "_INDEPENDENT"}
_AFTER_A_PART = frozenset({"_COMMA", "_GIVEN", "_INDEPENDENT", "_CLOSE"})


class Side(NamedTuple):
    """One of the three lists of an independence, if it has an event."""

    variables: VariableSet
    events: tuple[Formula, ...]


Part: TypeAlias = VariableSet | Formula | Side


def settled(tokens: list[Token[object]]) -> list[Token[object]]:
    """The tokens with brackets around each `A ⊥ B | C`, and each name as a set or as an event."""
    kinds = {token.type for token in tokens}
    if kinds.isdisjoint(_UNSETTLED):
        return tokens
    tokens = _bracketed(tokens) if "_INDEPENDENT" in kinds else list(tokens)
    in_list = [False]  # for each bracket that is open
    for index, token in enumerate(tokens):
        may_be_part = in_list[-1] and tokens[index - 1].type in _BEFORE_A_PART
        if token.type in _NAMES:
            is_set = may_be_part and tokens[index + 1].type in _AFTER_A_PART
            tokens[index] = _as_set(token) if is_set else _as_event(token)
        elif token.type == "_OPEN" and may_be_part and _lists_names(tokens, index + 1):
            tokens[index] = Token("_OPEN_BRACE", None, token.offset)  # `X ⊥ (Y, Z)`
        if tokens[index].type in _OPENS:
            in_list.append(tokens[index].type in _OPENS_A_LIST)
        elif token.type == "_CLOSE" and len(in_list) > 1:
            in_list.pop()
    return tokens


def _as_set(token: Token[object]) -> Token[object]:
    named = token.value.variable if isinstance(token.value, Is) else token.value
    return Token("SET", set_of([named]) if isinstance(named, Variable) else EMPTY, token.offset)


def _as_event(token: Token[object]) -> Token[object]:
    if isinstance(variable := token.value, Variable):
        name, values = name_text(variable.name), [value_text(value) for value in variable.values[:2]]
        hint = f"write, say, `{name}={values[0]}`, or `{name} in {{{', '.join(values)}}}`"
        raise BuildError(token.offset, f"`{variable.name}` is not a letter, so it needs a value", hint, "value-needed")
    return Token("PROPOSITION", FALSE, token.offset) if token.type == "EMPTY" else token


def _lists_names(tokens: list[Token[object]], index: int) -> bool:
    while tokens[index].type in _NAMES or tokens[index].type == "_COMMA":
        index += 1
    return tokens[index].type == "_CLOSE" and tokens[index + 1].type in _AFTER_A_PART


def _bracketed(tokens: list[Token[object]]) -> list[Token[object]]:
    kinds = ["", *(token.type for token in tokens), ""]
    found: list[Token[object]] = []
    done = 0
    for sign in (index for index, kind in enumerate(kinds) if kind == "_INDEPENDENT"):
        offset, before, after = tokens[sign - 1].offset, _reach(kinds, sign, -1), _reach(kinds, sign, 1)
        if sign in (before + 1, after - 1) or kinds[after] == "_INDEPENDENT":
            hint = "write `A ⊥ B` or `{A, B} ⊥ C | D`, and join two of these with `&`"
            raise BuildError(offset, "`⊥` stands once, between variables or events", hint)
        if kinds[before + 1] == "_NOT":
            hint = "write `~(A ⊥ B)` to deny an independence, or `(~A) ⊥ B` for the complement"
            raise BuildError(tokens[before].offset, "it is unclear what is negated here", hint)
        for end, step in ((before, -1), (after, 1)):
            if kinds[end] in _JOINS and _is_bare_event(kinds, end, step):
                hint = "write `A ⊥ {B, C}` for a set of variables, or `A ⊥ (B & C)` for an event"
                raise BuildError(tokens[end - 1].offset, "it is unclear how far `⊥` reaches", hint)
        found += [*tokens[done:before], Token("_INFIX", None, tokens[before].offset), *tokens[before : after - 1]]
        found.append(Token("_CLOSE", None, tokens[after - 2].offset))
        done = after - 1
    return found + tokens[done:]


def _reach(kinds: list[str], start: int, step: int) -> int:
    """The first place from `start`, to the left or right, that is beyond a list of variables and events."""
    depth, index, beyond = 0, start + step, start + step
    while True:
        if kinds[index] in ("_OPEN", "_OPEN_BRACE", "_CLOSE"):
            depth += -step if kinds[index] == "_CLOSE" else step
        elif kinds[index] not in (_IN_ITS_BRACKETS if depth else _IN_A_SIDE):
            return beyond
        if depth < 0:
            return beyond
        index += step
        beyond = beyond if depth else index


def _is_bare_event(kinds: list[str], join: int, step: int) -> bool:
    beyond = _reach(kinds, join, step)
    return kinds[beyond] != "_INDEPENDENT" and not _OPERANDS.isdisjoint(kinds[join:beyond:step])


def side(parts: Sequence[Part]) -> VariableSet | Side:
    if all(type(part) is VariableSet for part in parts):
        return union(cast("Sequence[VariableSet]", parts))
    sides = list(map(_as_side, parts))
    return Side(union(each.variables for each in sides), tuple(event for each in sides for event in each.events))


def _as_side(part: Part) -> Side:
    if isinstance(part, Side | VariableSet):
        return part if isinstance(part, Side) else Side(part, ())
    if not is_event(part):
        hint = "write `I(A, B)` for variables, or `I(A, B or C)` for events"
        raise BuildError(None, "independence is between variables or events", hint)
    return Side(EMPTY, conjuncts(part))


def independence(left: Part, right: Part, given: Part) -> Formula:
    """With an event in it, the equations `P(x & y & z)*P(z) = P(x & z)*P(y & z)` for all values of its variables."""
    if isinstance(left, VariableSet) and isinstance(right, VariableSet) and isinstance(given, VariableSet):
        return formulas.Independence(left, right, given)
    sides = [_choices(_as_side(left), True), _choices(_as_side(right), True), _choices(_as_side(given), False)]
    if prod(len(choice) for choices in sides for choice in choices) > MAX_EQUATIONS:
        raise BuildError(None, f"this independence of events stands for more than {MAX_EQUATIONS} equations")
    equations = []
    for x, y, z in product(*[product(*choices) for choices in sides]):
        equations.append(Comparison(_product(x + y + z, z), "=", _product(x + z, y + z)))
    return conjunction(equations)


def _choices(listed: Side, one_value_will_do: bool) -> list[list[Formula]]:
    """For each conjunct of the side's events, what it may be. If A is independent of an event, then so is ~A."""
    variables = members(listed.variables)
    if one_value_will_do and len(variables) == 1 and not listed.events and variables[0].true_value is not None:
        return [[literal(variables[0], variables[0].true_value)]]
    values = [[literal(variable, value) for value in range(len(variable.values))] for variable in variables]
    return values + [[event] for event in listed.events]


def _product(*events: tuple[Formula, ...]) -> formulas.Term:
    return formulas.product(Likelihood(conjunction(dict.fromkeys(event))) for event in events if event)
