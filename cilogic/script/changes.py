"""Interventions and soft evidence, each as a changed network with one new node that is named after the change.

`do(Heat)` is a root that is always true. It replaces the parents of Heat, which it sets. `soft(BP=0.8,0.15,0.05)` is a
child of BP that is true with these likelihoods. A query is given the new node, so its theorem names the change, and is
not even a formula about the original network.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction

from cilogic.errors import CilogicError, InputError, LimitError, Place
from cilogic.logic.formulas import Number, literal
from cilogic.logic.network import Network, Node, node_from_fractions
from cilogic.logic.readings import values_of
from cilogic.logic.traversal import Syntax, likelihoods_in, variables_of
from cilogic.logic.variables import Variable
from cilogic.script.document import Script
from cilogic.syntax.names import CHANGE, QUOTED, QUOTED_OR_COMMENT, change_name, unquote
from cilogic.syntax.parser import parse_event, parse_term
from cilogic.syntax.printer import show
from cilogic.syntax.source import Source, Span
from cilogic.syntax.vocabulary import Vocabulary

MAX_CHANGES = 1000

_CHANGE_OR_NOT = re.compile(rf"{QUOTED_OR_COMMENT}|(?P<change>\b{CHANGE.pattern})")
_LIKELIHOODS = re.compile(rf"(?:(?P<quoted>{QUOTED})|(?P<bare>[^=]+))=(?P<numbers>.+)")
_FORMS = "write, say, `do(Heat)`, `do(CO=LOW)` or `soft(BP=0.8,0.15,0.05)`"


class ChangedNetwork(Network):
    """It has no `source`, so that nothing names it by the original's file."""

    original: Network
    changes: tuple[Variable, ...]  # the new nodes

    def __init__(self, original: Network, changes: Iterable[str]) -> None:
        nodes = {variable: original.nodes[variable] for variable in original.variables}
        notices = list(original.notices)
        for change in changes:
            if len(nodes) >= len(original.nodes) + MAX_CHANGES:
                raise LimitError("too-many-changes", f"a network takes at most {MAX_CHANGES:,} changes")
            notices.append(_apply(change, original, nodes))
        super().__init__(nodes.values(), original.parameters, None, notices)
        vars(self).update(original=original, changes=self.variables[len(original.nodes) :])

    def __reduce__(self) -> tuple[object, ...]:
        return ChangedNetwork, (self.original, [change.name for change in self.changes])


def unchanged(network: Network) -> tuple[Network, tuple[Variable, ...]]:
    """The original network, and the changes that were made to it."""
    return (network.original, network.changes) if isinstance(network, ChangedNetwork) else (network, ())


def changed(network: Network, texts: Iterable[Source]) -> Network:
    """The network with each `do(...)` and `soft(...)` in these texts that is not yet one of its nodes."""
    new = {name: place for source in texts for name, place in _changes_in(source) if name not in network.by_name}
    if not new:
        return network
    original, earlier = unchanged(network)
    try:
        return ChangedNetwork(original, [*[each.name for each in earlier], *new])
    except CilogicError as error:
        error.place = new.get(error.place.text or "", error.place)
        raise


def change_network(script: Script, statement: Source) -> None:
    """The statement `change do(Heat)`."""
    if script.network is None:
        raise InputError("no-network", "`change` belongs below a network with exact tables")
    rest = _CHANGE_OR_NOT.sub(lambda match: "" if match["change"] or match["comment"] else match[0], statement.text)
    if rest.replace(",", " ").lower().split() != ["change"]:
        raise InputError("syntax", "`change` takes interventions and soft evidence", hint=_FORMS)
    script.network = changed(script.network, [statement])
    script.vocabulary.use_network(script.network)


def require_same_interventions(*stated: Syntax) -> None:
    """In a changed network `P(Crack | Heat)` is `P(Crack | do(Heat))`, so side by side they would mislead."""
    likelihoods = likelihoods_in(*stated)
    given = variables_of(*[each.given for each in likelihoods if each.given])
    for change in (each for each in given if each.name.startswith("do(")):
        if other := next((each for each in likelihoods if change not in variables_of(each)), None):
            message = f"`{change.name}` changes the whole network, so it is in force in `{show(other)}` too"
            raise InputError("bad-change", message, hint="to compare seeing with doing, ask for each on its own")


def _changes_in(source: Source) -> Iterator[tuple[str, Place]]:
    for match in _CHANGE_OR_NOT.finditer(source.text):
        if match["change"]:
            yield change_name(match[0]), source.place(Span(*match.span()))


def _apply(change: str, original: Network, nodes: dict[Variable, Node]) -> str:
    """Make the change in `nodes`, and say what it did."""
    kind, _, inside = change.removesuffix(")").partition("(")
    try:
        if not inside:
            raise InputError("bad-change", f"`{change}` names no variable", hint=_FORMS)
        done = (_intervene if kind == "do" else _observe_softly)(Variable(change), inside, original, nodes)
    except CilogicError as error:
        error.place = Source(change).place()
        raise
    return f"the network is changed: the new node {change} {done}"


def _intervene(switch: Variable, setting: str, original: Network, nodes: dict[Variable, Node]) -> str:
    values = values_of(parse_event(setting, Vocabulary(network=original)))
    if not values:
        raise InputError("bad-change", "`do` gives some variables one value each", hint=_FORMS)
    nodes[switch] = node_from_fractions(switch, (), [Fraction(1), Fraction(0)])
    effects = []
    for variable, value in values:
        if nodes[variable] is not original.nodes[variable]:
            raise InputError("bad-change", f"`{variable.name}` is set twice")
        row = [Fraction(position == value) for position in range(len(variable.values))]
        nodes[variable] = node_from_fractions(variable, [switch], row + row)
        parents = ", ".join(parent.name for parent in original.own_parents(variable))
        cut = f" and cuts it off from {parents}" if parents else ""
        effects.append(f"sets {variable.name} to {variable.values[value]}{cut}")
    return ", and ".join(effects)


def _observe_softly(report: Variable, text: str, original: Network, nodes: dict[Variable, Node]) -> str:
    if (match := _LIKELIHOODS.fullmatch(text)) is None:
        raise InputError("bad-change", "soft evidence is a variable, `=`, and a likelihood for each value", hint=_FORMS)
    variable = Vocabulary(network=original).variable(match["bare"] or unquote(match["quoted"]))
    numerals = match["numbers"].split(",")
    if len(numerals) != len(variable.values):
        message = f"`{variable.name}` needs {len(variable.values)} likelihoods, not {len(numerals):,}"
        raise InputError("bad-change", message, hint=f"give one for each of {', '.join(variable.values)}")
    likelihoods = list(map(_likelihood, numerals))
    if not any(likelihoods):
        raise InputError("bad-change", "the likelihoods are all 0, so this report is impossible")
    scale = max(Fraction(1), *likelihoods)  # only their ratios matter
    likelihoods = [likelihood / scale for likelihood in likelihoods]
    nodes[report] = node_from_fractions(report, [variable], [p for each in likelihoods for p in (each, 1 - each)])
    cases = [f"{show(Number(p))} given {show(literal(variable, value))}" for value, p in enumerate(likelihoods)]
    return f"is a report on {variable.name}, with likelihood {', '.join(cases)}"


def _likelihood(numeral: str) -> Fraction:
    with suppress(InputError):
        if isinstance(term := parse_term(numeral), Number) and term.value >= 0:
            return term.value
    hint = "give the numbers alone, in the order of the variable's values"
    raise InputError("bad-change", f"a likelihood is a number that is not negative, not `{numeral[:40]}`", hint=hint)
