"""The rows that make a network block an influence diagram. Their first words are keywords only inside such a block."""

from __future__ import annotations

import re
from fractions import Fraction
from typing import NamedTuple

from cilogic.errors import CilogicError, InputError
from cilogic.logic.formulas import TRUE, Formula, Number
from cilogic.logic.influence import Utility
from cilogic.logic.variables import Variable
from cilogic.syntax.names import NAME, QUOTED, name_text, unquote
from cilogic.syntax.parser import parse_event, parse_formula_or_term
from cilogic.syntax.printer import show
from cilogic.syntax.source import Source, Span
from cilogic.syntax.terminals import SPACE
from cilogic.syntax.vocabulary import Vocabulary

_HEAD = re.compile(r"\s*(?:(?P<decision>decision)|utility)\b(?!\s*[=<>*/^])", re.IGNORECASE)
_WORD = re.compile(rf"{SPACE}(?:({NAME})|({QUOTED})|([,{{}}])|(?P<other>.)|\Z)")
_AMOUNT = re.compile(r"(?P<amount>[^#]*?)(?:\b(?P<if>if)\b|#|\Z)", re.IGNORECASE)
_DECISION_FORM = "write `decision Take`, or `decision Take knowing Forecast, Season`"
_UTILITY_FORM = "write `utility 70 if Rain & Take`"


class Decision(NamedTuple):
    variable: Variable
    known: tuple[Variable, ...]


def parse_diagram_row(source: Source, vocabulary: Vocabulary) -> Decision | Utility | None:
    """None if the statement is neither a decision nor a utility."""
    if not (head := _HEAD.match(source.text)):
        return None
    try:
        return (_decision if head["decision"] else _utility)(source, head.end(), vocabulary)
    except CilogicError as error:
        if error.place.line is not None:  # it counts from the start of the statement
            lines = source.text.split("\n")
            start = sum(len(line) + 1 for line in lines[: error.place.line - 1]) + (error.place.column or 1) - 1
            error.place = source.place(Span(start, start + (error.place.length or 0)))
        raise


def _decision(source: Source, start: int, vocabulary: Vocabulary) -> Decision:
    pieces = list(_WORD.finditer(source.text, start))
    names = [piece[1] or unquote(piece[2]) for piece in pieces if piece[1] or piece[2]]
    has_knowing = len(names) > 2 and names[1].lower() == "knowing"
    if any(piece["other"] for piece in pieces) or not (len(names) == 1 or has_knowing):
        raise InputError(
            "syntax", "a decision has a name, and perhaps the variables that it knows", hint=_DECISION_FORM
        )
    return Decision(vocabulary.variable(names[0]), tuple(dict.fromkeys(map(vocabulary.variable, names[2:]))))


def _utility(source: Source, start: int, vocabulary: Vocabulary) -> Utility:
    text, parts = source.text, _AMOUNT.match(source.text, start)
    if parts is None or not parts["amount"].strip() or (parts["if"] and not text[parts.end() :].strip()):
        raise InputError("syntax", "a utility has a number, and perhaps an event", hint=_UTILITY_FORM)
    try:
        amount = parse_formula_or_term(_blanked(text[:start]) + parts["amount"], Vocabulary())
    except InputError:
        amount = TRUE
    if not isinstance(amount, Number):
        raise InputError("syntax", "a utility is one number, and its event follows `if`", hint=_UTILITY_FORM)
    event: Formula = TRUE
    if parts["if"]:
        event = parse_event(_blanked(text[: parts.end()]) + text[parts.end() :], vocabulary)
    return Utility(Fraction(amount.value), event)


def _blanked(text: str) -> str:
    """In place of what went before, so that an error has its own column."""
    return re.sub(r"[^\n]", " ", text)


def decision_text(decision: Variable, known: tuple[Variable, ...]) -> str:
    knowing = f" knowing {', '.join([name_text(variable.name) for variable in known])}" if known else ""
    return f"decision {name_text(decision.name)}{knowing}"


def utility_text(utility: Utility) -> str:
    return f"utility {show(Number(utility.amount))}" + ("" if utility.event == TRUE else f" if {show(utility.event)}")
