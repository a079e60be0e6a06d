"""Reading structures from TOML text."""

from __future__ import annotations

import re
import sys
import tomllib
import unicodedata
from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import lru_cache

import numpy as np

from cilogic.errors import CilogicError, InputError, LimitError, Place, nearest
from cilogic.logic.formulas import Number
from cilogic.logic.numbers import number_text, read_decimal
from cilogic.logic.variables import LETTER_VALUES, Variable
from cilogic.structures.agents import Agent
from cilogic.structures.integers import Array, type_for
from cilogic.structures.names import by_name, checked_name, value_name
from cilogic.structures.structure import Structure
from cilogic.structures.weights import beliefs_agent, knowledge_agent

MAX_VALUATION_ENTRIES = 2**30  # states times variables
MAX_TOML_BYTES = 100 * 2**20  # reading takes about 30 times as much memory
_MAX_KEY_PARTS = 100  # tomllib's time and memory are quadratic in them
_KEY_PART = r"""[\w-]+|"[^"\\\n]*(?:\\.[^"\\\n]*){0,1000}"|'[^'\n]*[']"""
_LONG_KEY = re.compile(rf"(?:\.[ \t]*(?:{_KEY_PART})[ \t]*){{{_MAX_KEY_PARTS}}}")
_POSITION = re.compile(r"(.*) \(at (?:line (\d+), column (\d+)|end of document)\)", re.DOTALL)
_ODD_CHARACTER = re.compile(r"[^\x00-\x7f]|`")
_NOT_ONE_LETTER = re.compile(r"^[\s~!¬]|[,&]|\s$")


def read_structure(text: str, file: str | None = None) -> Structure:
    """The structure that a TOML text describes. `file` is only for messages."""
    try:
        return _structure(_document(text))
    except CilogicError as error:
        place = error.place
        error.place = Place(file, place.line, place.column, place.text)
        raise


def _document(text: str) -> dict[str, object]:
    if found := _LONG_KEY.search(text):
        message = f"a dotted key has more than {_MAX_KEY_PARTS} parts"
        raise LimitError("nesting-too-deep", message, Place.at(text, found.start()))
    try:
        return tomllib.loads(text, parse_float=_float)
    except tomllib.TOMLDecodeError as error:
        found = _POSITION.fullmatch(str(error))
        place = Place()
        if found and found[2]:
            place = Place(None, int(found[2]), int(found[3]), text.split("\n")[int(found[2]) - 1])
        hint = 'in TOML, names in a list and fractions go in straight quotes, as in ["p"] and "1/3"'
        if place.text is not None and (odd := _ODD_CHARACTER.match(place.text, int(place.column or 1) - 1)):
            hint = f"outside straight quotes, TOML does not allow this {unicodedata.name(odd[0], 'character').lower()}"
        raise InputError("syntax", f"this is not TOML: {found[1] if found else error}", place, hint) from None
    except ValueError:
        digits = re.search(rf"(?<![\w.\"'])[0-9_]{{{sys.get_int_max_str_digits()},}}", text)
        place = Place.at(text, digits.start()) if digits else Place()
        raise LimitError("number-too-large", "a whole number is too long for TOML", place, "put it in quotes") from None
    except RecursionError:
        raise LimitError("nesting-too-deep", "the TOML is nested too deeply to be a structure") from None


@lru_cache(maxsize=4096)
def _float(text: str) -> Fraction | float | LimitError:
    """An error is kept as the value, to be raised where its agent and state are known."""
    try:
        return float(text) if text.endswith(("inf", "nan")) else read_decimal(text.replace("_", ""))
    except LimitError as error:
        return error


def _structure(document: dict[str, object]) -> Structure:
    _only_keys(document, ("actual", "letters", "variables", "states", "agents"), "the file")
    states = by_name(_table(document.get("states", {}), "`states`"), "states")
    agents = by_name(_table(document.get("agents", {}), "`agents`"), "agents")
    if not states:
        raise _malformed("the structure has no states", 'list them under [states], as in `a = ["p"]`')
    if not agents:
        raise _malformed("the structure has no agents", hint="add [agents.1] with `classes = [...]`")
    names = list(map(checked_name, states))
    numbers = {name: number for number, name in enumerate(names)}
    built = {name: _agent(name, agent, names, numbers) for name, agent in agents.items()}
    structure = Structure(len(names), _columns(document, states), built, names)
    if "actual" in document:
        structure.actual = _state(document["actual"], numbers, "`actual`")
    return structure


def _columns(document: dict[str, object], states: dict[str, object]) -> dict[Variable, Array]:
    declared = dict.fromkeys(_names(document.get("letters", []), "`letters`"), LETTER_VALUES)
    domains: dict[str, tuple[str, ...]] = dict(declared)
    for name, values in _table(document.get("variables", {}), "`variables`").items():
        domain = tuple(_names(values, f"the values of `{name}`"))
        if checked_name(name) in domains or not domain or len(set(domain)) < len(domain):
            raise _malformed(f"`{name}` must be declared once, with one or more different values")
        domains[name] = domain
    given: dict[str, dict[int, str]] = {name: {} for name in domains}
    for state, (state_name, facts) in enumerate(states.items()):
        for name, value in _facts(facts, state_name, domains):
            if "letters" in document and name not in domains:
                message = f"state `{state_name}` mentions `{name}`, which is not declared"
                raise InputError("unknown-name", message, hint=nearest(name, domains))
            if given.setdefault(name, {}).setdefault(state, value) != value:
                raise _malformed(f"state `{state_name}` gives `{name}` two values")
    if len(given) * len(states) > MAX_VALUATION_ENTRIES:
        raise LimitError("structure-too-large", f"states times variables is more than {MAX_VALUATION_ENTRIES:,}")
    names = list(states)
    return dict(_column(name, domains.get(name), values, names) for name, values in given.items())


def _facts(facts: object, state: str, domains: Mapping[str, object]) -> Iterable[tuple[str, str]]:
    if isinstance(facts, dict):
        values = _names(list(facts.values()), f"the values at state `{state}`")
        yield from zip(map(checked_name, facts), values, strict=True)
        return
    for fact in _names(facts, f"the letters true at state `{state}`"):
        name, equals, value = (fact, "", "") if fact in domains else fact.partition("=")
        if fact not in domains and (_NOT_ONE_LETTER.search(fact) or name.endswith("!")):
            message = f"state `{state}` lists {fact!r}, which is not one letter or one value"
            raise _malformed(message, 'list only what is true, each in its own quotes: ["p", "q"]')
        yield (checked_name(name.strip()), checked_name(value.strip())) if equals else (fact, "true")


def _column(
    name: str, domain: tuple[str, ...] | None, values: dict[int, str], states: list[str]
) -> tuple[Variable, Array]:
    occurring = dict.fromkeys(values.values())
    variable = Variable(name, domain or (LETTER_VALUES if occurring.keys() <= set(LETTER_VALUES) else occurring))
    positions = {value: position for position, value in enumerate(variable.values)}
    for state, value in values.items():
        if value not in positions:
            message = f"state `{states[state]}` gives `{name}` the value `{value}`, which it does not have"
            raise InputError("unknown-value", message, hint=nearest(value, variable.values))
    if not variable.is_letter and len(values) < len(states):
        missing = next(state_name for state, state_name in enumerate(states) if state not in values)
        raise InputError("missing-value", f"state `{missing}` gives no value to `{name}`")
    column = np.ones(len(states), dtype=type_for(len(positions)))  # a letter that is not listed is false
    column[list(values)] = [positions[value] for value in values.values()]
    return variable, column


def _agent(name: str, given: object, names: list[str], numbers: dict[str, int]) -> Agent:
    subject = f"agent `{name}`"
    table = _table(given, subject)
    _only_keys(table, ("classes", "weights", "beliefs"), subject)
    if table.keys() == {"beliefs"}:
        return _beliefs(name, _each_state(table["beliefs"], numbers, f"the beliefs of {subject}"), names, numbers)
    if "beliefs" in table or not isinstance(partition := table.get("classes"), list):
        message = f"{subject} needs either a list of `classes`, with optional `weights`, or `beliefs`"
        raise _malformed(message)
    classes: list[int | None] = [None] * len(names)
    for number, members in enumerate(partition):
        if not isinstance(members, list) or not members:
            message = f"each class of {subject} must be a list of one or more states"
            raise _malformed(message, hint='write `classes = [["a", "b"], ["c"]]`')
        for member in members:
            if classes[state := _state(member, numbers, f"a class of {subject}")] is not None:
                raise InputError("repeated-state", f"the classes of {subject} list state `{member}` twice")
            classes[state] = number
    if None in classes:
        raise InputError("missing-state", f"state `{names[classes.index(None)]}` is in no class of {subject}")
    weights = np.ones(len(names), dtype=np.int8)
    if "weights" in table:
        listed = zip(names, _each_state(table["weights"], numbers, f"the weights of {subject}"), strict=True)
        weights = np.array(
            [_number(weight, f"the weight of state `{state}` for {subject}") for state, weight in listed], dtype=object
        )
    return knowledge_agent(name, np.array(classes), weights, names)


def _beliefs(name: str, rows: list[object], names: list[str], numbers: dict[str, int]) -> Agent:
    starts, targets, weights = [0], [], []
    for state, row in zip(names, rows, strict=True):
        subject = f"the beliefs of agent `{name}` at state `{state}`"
        listed = _table(row, subject)
        probabilities = [_number(value, f"a probability in {subject}") for value in listed.values()]
        targets += [_state(target, numbers, subject) for target in listed]
        if (total := sum(probabilities)) != 1 and total and min(probabilities) >= 0:
            hint = 'write exact probabilities, such as "1/3", that sum to 1'
            raise InputError("row-sum", f"{subject} sum to {_briefly(total)}, not 1", hint=hint)
        weights += probabilities
        starts.append(len(targets))
    return beliefs_agent(name, np.array(starts), np.array(targets, np.intp), np.array(weights, dtype=object), names)


def _briefly(number: Fraction | int) -> str:
    text = number_text(number)
    return text if len(text) <= 60 else f"{text[:60]}..."


def _each_state(given: object, numbers: dict[str, int], subject: str) -> list[object]:
    found = {_state(key, numbers, subject): value for key, value in _table(given, subject).items()}
    for name, state in numbers.items():
        if state not in found:
            raise InputError("missing-state", f"state `{name}` is missing from {subject}")
    return [found[state] for state in numbers.values()]


def _state(name: object, numbers: dict[str, int], subject: str) -> int:
    if type(name) is str and name in numbers:
        return numbers[name]
    (text,) = _names([name], subject)
    if text not in numbers:
        hint = nearest(text, list(numbers)[:2000]) or "every state must be listed under [states]"
        raise InputError("unknown-state", f"`{text}` in {subject} is not a state", hint=hint)
    return numbers[text]


def _number(given: object, subject: str) -> Fraction | int:
    number = _numeral(given) if isinstance(given, str) else given
    if type(number) is int or type(number) is Fraction:
        return number
    if isinstance(number, LimitError):
        raise LimitError(number.code, f"{subject} is past a limit: {number.message}")
    raise InputError("bad-number", f"{subject} is not a number", hint='write it as 2, 0.25 or "1/3"')


@lru_cache(maxsize=4096)
def _numeral(text: str) -> Fraction | LimitError | None:
    from cilogic.syntax.parser import parse_term

    try:
        term = parse_term(text)
    except InputError:
        return None
    except LimitError as error:
        return error
    return term.value if isinstance(term, Number) else None


def _table(given: object, subject: str) -> dict[str, object]:
    if not isinstance(given, dict):
        raise _malformed(f"{subject} must be a table of `name = value` pairs")
    return given


def _names(given: object, subject: str) -> list[str]:
    if not isinstance(given, list) or not all(isinstance(name, str | int) for name in given):
        raise _malformed(f"expected names in quotes for {subject}", 'a list of them reads ["a", "b"]')
    return list(map(value_name, given))


def _only_keys(table: dict[str, object], known: tuple[str, ...], subject: str) -> None:
    for key in table:
        if key not in known:
            hint = nearest(key, known) or "its keys are " + ", ".join(known)
            raise InputError("unknown-key", f"{subject} has the unknown key `{key[:60]}`", hint=hint)


def _malformed(message: str, hint: str | None = None) -> InputError:
    return InputError("bad-structure", message, hint=hint)
