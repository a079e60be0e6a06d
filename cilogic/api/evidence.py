"""Reading what a network is asked, and the evidence: as text, or as a dict of values."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeAlias
from unicodedata import normalize

from cilogic.errors import InputError
from cilogic.logic.formulas import Formula, Likelihood, Term, conjunction, conjuncts, literal
from cilogic.logic.network import Network
from cilogic.logic.variables import Variable
from cilogic.syntax.builder import Distribution
from cilogic.syntax.parser import parse_event, parse_query
from cilogic.syntax.vocabulary import Vocabulary, unknown_value

Evidence: TypeAlias = str | Mapping[str, object] | None


def read_evidence(evidence: Evidence, vocabulary: Vocabulary) -> Formula | None:
    """`"xray=yes, smoke=no"` or `{"xray": "yes", "smoke": False}`. None if nothing is observed."""
    if evidence is None or isinstance(evidence, str):
        return parse_event(evidence, vocabulary) if evidence else None
    if not hasattr(evidence, "items"):  # a row of a data frame has them too
        hint = 'write, say, {"xray": "yes"} or "xray=yes"'
        raise InputError("bad-evidence", f"the evidence is a dict or text, not a {type(evidence).__name__}", hint=hint)
    observed = [(vocabulary.variable(normalize("NFC", str(name))), value) for name, value in evidence.items()]
    return conjunction([literal(each, position_of(each, value)) for each, value in observed]) if observed else None


def read_query(query: str, evidence: Evidence, network: Network) -> Formula | Term | Distribution:
    """The query, with the evidence added to its condition."""
    vocabulary = Vocabulary(network=network)
    asked, given = parse_query(query, vocabulary), read_evidence(evidence, vocabulary)
    if given is None:
        return asked
    if not isinstance(asked, Likelihood | Distribution):
        hint = "an independence names the variables that are given, as in `I(A, B | C)`"
        raise InputError("bad-query", "evidence goes only with a query such as `P(a | b)`", hint=hint)
    if asked.given is not None:
        given = conjunction(list(dict.fromkeys([*conjuncts(asked.given), *conjuncts(given)])))
    return asked._replace(given=given) if isinstance(asked, Distribution) else replace(asked, given=given)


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
