"""Reading what a network is asked, and what it is given: evidence, interventions and soft evidence."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import TypeAlias
from unicodedata import normalize

from cilogic.errors import InputError
from cilogic.files import tidy
from cilogic.logic.formulas import Formula, Is, Likelihood, Term, conjunction, conjuncts, literal
from cilogic.logic.network import Network
from cilogic.logic.numbers import fraction_text
from cilogic.logic.traversal import variables_of
from cilogic.logic.variables import Variable
from cilogic.script.changes import changed, unchanged
from cilogic.syntax.builder import Distribution
from cilogic.syntax.names import CHANGE, change_name, name_text
from cilogic.syntax.parser import parse_event, parse_query
from cilogic.syntax.source import Source
from cilogic.syntax.vocabulary import Vocabulary, in_order_of_values, position_of

Evidence: TypeAlias = str | Mapping[str, object] | None
Soft: TypeAlias = str | Iterable[str] | Mapping[str, Iterable[object] | Mapping[str, object]] | None


def read_evidence(evidence: Evidence, vocabulary: Vocabulary) -> Formula | None:
    """`"xray=yes, smoke=no"` or `{"xray": "yes", "smoke": False}`. None if nothing is observed."""
    if evidence is None or isinstance(evidence, str):
        return parse_event(evidence, vocabulary) if evidence else None
    if not hasattr(evidence, "items"):  # a row of a data frame has them too
        hint = 'write, say, {"xray": "yes"} or "xray=yes"'
        raise InputError("bad-evidence", f"the evidence is a dict or text, not a {type(evidence).__name__}", hint=hint)
    observed = [(vocabulary.variable(normalize("NFC", str(name))), value) for name, value in evidence.items()]
    return conjunction([literal(each, position_of(each, value)) for each, value in observed]) if observed else None


def read_given(network: Network, evidence: Evidence, soft: Soft = None) -> tuple[Network, Formula | None]:
    """The network as `do(...)` and soft evidence change it, and all that is given."""
    reports = _reports(soft, network)
    network = changed(network, [Source(tidy(text)) for text in (evidence, *reports) if isinstance(text, str)])
    vocabulary = Vocabulary(network=network)
    given = _together([read_evidence(each, vocabulary) for each in (evidence, *reports)])
    _require_given(network, given)
    return network, given


def read_query(
    network: Network, query: str, evidence: Evidence = None, soft: Soft = None
) -> tuple[Network, Formula | Term | Distribution]:
    """The network that the query is about, and the query with the evidence added to its condition."""
    network, given = read_given(changed(network, [Source(tidy(str(query)))]), evidence, soft)
    asked = parse_query(query, Vocabulary(network=network))
    if isinstance(asked, Likelihood | Distribution):
        events = [asked.event] if isinstance(asked, Likelihood) else map(literal, asked.variables)
        _require_given(network, asked.given, *events)
    if given is None:
        return network, asked
    if not isinstance(asked, Likelihood | Distribution):
        hint = "an independence names the variables that are given, as in `I(A, B | C)`"
        raise InputError("bad-query", "evidence goes only with a query such as `P(a | b)`", hint=hint)
    given = _together([asked.given, given])
    return network, asked._replace(given=given) if isinstance(asked, Distribution) else replace(asked, given=given)


def _together(events: Iterable[Formula | None]) -> Formula | None:
    stated = [event for event in events if event is not None]
    if len(stated) < 2:
        return next(iter(stated), None)
    return conjunction(dict.fromkeys(part for event in stated for part in conjuncts(event)))


def _reports(soft: Soft, network: Network) -> list[str]:
    """Each piece of soft evidence, as it is written in a query."""
    hint = 'write, say, "BP=0.8,0.15,0.05": a likelihood for each value, in the order of the values'
    if not isinstance(soft, Iterable | None):
        raise InputError("bad-change", f"soft evidence is a dict or text, not a {type(soft).__name__}", hint=hint)
    if isinstance(soft, Mapping):
        vocabulary = Vocabulary(network=network)
        soft = [_report(vocabulary.variable(tidy(str(name))), likelihoods) for name, likelihoods in soft.items()]
    reports = [f"soft({text})" for text in ([soft] if isinstance(soft, str) else soft or ())]
    if not all(map(CHANGE.fullmatch, reports)):
        raise InputError("bad-change", "this soft evidence cannot be read", hint=hint)
    if len(set(map(change_name, reports))) < len(reports):  # they would be one node, and count once
        hint = "for two reports, multiply their likelihoods: `0.8,0.2` twice is `0.64,0.04`"
        raise InputError("bad-change", "the same soft evidence is given twice", hint=hint)
    return reports


def _report(variable: Variable, likelihoods: Iterable[object] | Mapping[str, object]) -> str:
    if isinstance(likelihoods, Mapping):
        likelihoods = in_order_of_values(variable, likelihoods)
    is_list = isinstance(likelihoods, Iterable) and not isinstance(likelihoods, str)
    return f"{name_text(variable.name)}={','.join(map(_numeral, likelihoods)) if is_list else likelihoods}"


def _numeral(likelihood: object) -> str:
    """An exact answer may have more digits than `str` will print."""
    return fraction_text(Fraction(likelihood)) if isinstance(likelihood, Fraction | int) else str(likelihood)


def _require_given(network: Network, given: Formula | None, *others: Formula) -> None:
    """`P(do(A))` and `P(B | ~do(A))` would have values in the changed network, and they would mean nothing."""
    if changes := unchanged(network)[1]:
        parts = [part for part in conjuncts(given) if not isinstance(part, Is)] if given else []
        for variable in variables_of(*parts, *others):
            if variable in changes:
                message = f"`{variable.name}` can only be given, as in `P(A | {variable.name}, B)`"
                raise InputError("bad-change", message)
