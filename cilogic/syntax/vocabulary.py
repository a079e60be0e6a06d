"""The names that a text may use."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from copy import copy
from typing import TYPE_CHECKING, NamedTuple
from unicodedata import normalize

from cilogic.errors import InputError, nearest
from cilogic.logic.formulas import TRUE, Formula, Parameter, Term, conjuncts
from cilogic.logic.frozen import Frozen
from cilogic.logic.readings import value_of
from cilogic.logic.traversal import is_event
from cilogic.logic.variables import Variable
from cilogic.syntax.names import name_text, quote, value_text
from cilogic.syntax.printer import event_variable
from cilogic.syntax.source import Source, Span

if TYPE_CHECKING:
    from cilogic.logic.influence import InfluenceDiagram
    from cilogic.logic.network import Network

_MOST_LISTED = 12

_LETTER = re.compile(r"[A-Za-z][0-9]*")  # as names are on a blackboard: A, x, X1
_RUN_OF_LETTERS = re.compile(rf"(?:{_LETTER.pattern}){{2,8}}")
_BARRED = re.compile(r"([A-Z])[\u0304\u0305]")
_JOINED = re.compile(r"([A-Z][0-9]*)(?:(?P<or>[uUvV]|or)|n|and)([A-Z][0-9]*)")


class Use(NamedTuple):
    """Where a name stands."""

    source: Source
    span: Span
    in_set: bool  # inside `I(...)`


class Vocabulary:
    """Until a variable is declared, any name is a letter. After that an unknown name is an error."""

    def __init__(self, variables: Iterable[Variable] = (), network: Network | None = None) -> None:
        self.variables: dict[str, Variable] = {}
        self.parameters: dict[str, Parameter] = {}
        self.closed = False
        self.undeclared: set[Variable] = set()  # letters only because nothing says otherwise
        self.network: Network | None = None
        self.diagram: InfluenceDiagram | None = None  # if there is one, the network only has its names
        self.remembered: dict[str | Variable, Formula | Term] = {}  # what the lexer has read, by its text or letter
        self.evidence: dict[Variable, int] = {}  # what `evidence[1-9]` in a table counts along
        self.evidence_order: list[Variable] = []
        self._doubted: dict[str, Use] = {}  # undeclared names that might be several letters, as first used
        self._vouched: set[str] = set()
        for variable in variables:
            self.declare(variable)
        if network:
            self.use_network(network)

    def copy(self) -> Vocabulary:
        """The same names, to which more can be added."""
        other = copy(self)
        other.variables, other.parameters = dict(self.variables), dict(self.parameters)
        other.undeclared = set(self.undeclared)
        other.remembered, other._doubted, other._vouched = {}, {}, set(self._vouched)
        return other

    def declare(self, variable: Variable) -> None:
        name = variable.name
        if self.variables.get(name, variable) is not variable or name in self.parameters:
            raise InputError("redeclared", f"`{name}` already has another meaning")
        self.remembered.clear()  # `True` may now be a variable
        self.variables[name] = variable
        self._doubted.pop(name, None)
        self.undeclared.discard(variable)
        self.closed = True

    def declare_parameter(self, name: str) -> Parameter:
        if name in self.variables or re.fullmatch(r"P|I|C|K(\d+|_.+)?", name):
            raise InputError("redeclared", f"`{name}` already has another meaning")
        self.remembered.clear()
        return self.parameters.setdefault(name, Parameter(name))

    def use_network(self, network: Network) -> None:
        self.remembered.clear()
        if self.variables or self.parameters:
            for variable in network.variables:
                self.declare(variable)
        else:
            self.variables, self.closed = dict(network.by_name), True
        for parameter in network.parameters:
            self.declare_parameter(parameter.name)
        self.network = network

    def use_evidence(self, formula: Formula) -> None:
        """A conjunct such as `A or B` stands for `[A or B]=true`."""
        values = [value_of(part) or (event_variable(part), 0) for part in conjuncts(formula) if part != TRUE]
        if not is_event(formula) or len(dict(values)) != len(values):
            raise InputError("syntax", "`evidence` takes a conjunction of events, which gives no variable two values")
        self.evidence, self.evidence_order = Frozen(values), [variable for variable, _ in values]

    def variable(self, name: str, use: Use | None = None) -> Variable:
        if name in self.variables:
            return self.variables[name]
        if self.closed or name in self.parameters:
            meant = self._separated(name, bool(use and use.in_set), unused=0)
            hint = f"did you mean `{meant}`?" if meant else self._as_value(name)
            hint = hint or nearest(name, [*self.variables, *self.parameters])
            hint = hint or "the variables are " + _some(map(name_text, self.variables))
            raise InputError("unknown-name", f"`{name}` is not a declared variable", hint=hint)
        if use and (_RUN_OF_LETTERS.fullmatch(name) or _under_bar(name)):
            self._doubted[name] = use
        self.undeclared.add(variable := Variable(name))
        return self.variables.setdefault(name, variable)

    def _as_value(self, name: str) -> str | None:
        owners = [variable for variable in self.variables.values() if name in variable.values]
        return f"did you mean `{name_text(owners[0].name)}={value_text(name)}`?" if len(owners) == 1 else None

    def vouch_for(self, name: str) -> None:
        """Quotes show that a name is one name."""
        self._vouched.add(name)

    def refuse_run_together(self, new_letters: bool = True) -> None:
        """Once all is read, refuse an undeclared `AB` beside `A` and `B`, or beside `BA`: it is meant as both letters.

        With `new_letters` it is also refused beside `A` alone, and `ABC` beside `AB`. `HIV` beside `H` is one name.
        """
        doubted, self._doubted = self._doubted, {}
        runs = Counter(frozenset(_LETTER.findall(name)) for name in doubted if name.isupper())
        for name, use in doubted.items():
            letters = frozenset(_LETTER.findall(name))
            if runs[letters] > 1 or (new_letters and any(letters - {letter} in runs for letter in letters)):
                unused = len(letters)
            elif new_letters:
                unused = len(letters) - 1 if use.in_set else 1
            else:
                unused = 0
            if name not in self._vouched and (meant := self._separated(name, use.in_set, unused)):
                hint = f"write `{meant}`; if it is one variable, write `{quote(name)}` once, or declare it"
                message = f"`{name}` would be a new variable, with no link to its letters"
                raise InputError("run-together", message, use.source.place(use.span), hint)

    def _separated(self, name: str, in_set: bool, unused: int) -> str | None:
        """What the name means as several names, of which only so many capital letters are not in use."""
        if (letter := _under_bar(name)) in self.variables:
            return f"~{letter}"
        parts, connective = [], " & "
        if (joined := _JOINED.fullmatch(name)) and {joined[1], joined[3]} <= self.variables.keys():
            parts, connective = [joined[1], joined[3]], " or " if joined["or"] else " & "
        if _RUN_OF_LETTERS.fullmatch(name):
            letters = _LETTER.findall(name)
            new = sum(letter not in self.variables for letter in letters)
            if not new or (not parts and name.isupper() and new <= unused):
                parts, connective = letters, " & "
        if name not in self.variables and not parts:  # it is refused anyway, so any guess helps
            halves = ([name[:cut], name[cut:]] for cut in range(1, min(len(name), 100)))
            parts = next((pair for pair in halves if set(pair) <= self.variables.keys()), [])
        if not parts or len(set(parts)) < len(parts):
            return None
        return "{" + ", ".join(parts) + "}" if in_set else connective.join(parts)


def _under_bar(name: str) -> str | None:
    """The `A` of `Ā`, which books write for a complement."""
    barred = _BARRED.fullmatch(normalize("NFD", name))
    return barred[1] if barred else None


def position_of(variable: Variable, value: object) -> int:
    """A value is given by its name, never by its position. True and False also stand for yes and no, or 1 and 0."""
    name = normalize("NFC", str(value))
    if name in variable.values:
        return variable.values.index(name)
    if not isinstance(value, str) and name in ("True", "False") and variable.true_value is not None:
        return variable.true_value if value else 1 - variable.true_value
    error = unknown_value(variable, name)
    if variable.is_letter:
        error.hint = "give True or False"
    raise error


def in_order_of_values(variable: Variable, by_value: Mapping[str, object]) -> list[object]:
    by_position = {position_of(variable, value): entry for value, entry in by_value.items()}
    return [by_position[position] for position in sorted(by_position)]


def unknown_value(variable: Variable, value: str) -> InputError:
    name = name_text(variable.name)
    if variable.is_letter and value in ("∅", "Ø", "Ω"):
        hint = "to say that an event is empty or certain, write `P(A & B) = 0` or `P(A or B) = 1`"
    elif variable.is_letter:
        hint = f"write `{name}` or `~{name}`, use `<->` between events, or declare `var {name} in {{...}}`"
    else:
        spellings = [value_text(known) for known in variable.values]
        hint = "its values are " + _some(spellings)
        if guess := nearest(value, spellings):
            hint += f"; {guess}"
    return InputError("unknown-value", f"`{variable.name}` has no value `{value}`", hint=hint)


def _some(names: Iterable[str]) -> str:
    listed = list(names)
    return ", ".join(listed[:_MOST_LISTED]) + (", ..." if len(listed) > _MOST_LISTED else "")
