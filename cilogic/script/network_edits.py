"""Building a network from Python's values, replacing its entries and widening them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import product

from cilogic.errors import InputError, LimitError, Place
from cilogic.files import tidy
from cilogic.logic import algebra
from cilogic.logic.algebra import UNIT, Polynomial
from cilogic.logic.formulas import And, Comparison, Formula, Likelihood, Number, Term, atom, literal
from cilogic.logic.network import Network, Node, check_name, table_shape
from cilogic.logic.readings import is_bound, value_of, values_of
from cilogic.logic.variables import LETTER_VALUES, Assignment, Variable
from cilogic.script.document import Script
from cilogic.script.network_block import define_network, parameters_of_entries, polynomial_node
from cilogic.script.reader import number_of
from cilogic.syntax.builder import Distribution
from cilogic.syntax.parser import parse_query, parse_term
from cilogic.syntax.printer import show
from cilogic.syntax.source import Source
from cilogic.syntax.terminals import PIECE
from cilogic.syntax.vocabulary import Vocabulary, in_order_of_values, position_of

MAX_WIDENED_ENTRIES = 200_000  # each becomes two formulas


def built(tables: Mapping[str, object], parents: Mapping[str, str | Sequence[str]]) -> Network:
    if not isinstance(tables, Mapping) or not isinstance(parents, Mapping):
        raise InputError("usage", "the tables and the parents are dicts, with the variables' names for keys")
    rows = {name: _rows(name, table, bool(parents.get(name))) for name, table in tables.items()}
    vocabulary = Vocabulary(_variable(name, next(iter(own.values()))) for name, own in rows.items())
    above = {_named(name, vocabulary): _several(own, vocabulary) for name, own in parents.items()}
    formulas: list[Formula] = []
    for name, own in rows.items():
        variable = _named(name, vocabulary)
        for key, row in own.items():
            given = _given(variable, above.get(variable, []), key)
            entries = row if isinstance(row, Mapping) else {True: row}
            for value, entry in entries.items():
                likelihood = Likelihood(literal(variable, position_of(variable, value)), atom(given) if given else None)
                formulas.append(Comparison(likelihood, "=", _entry(entry, vocabulary)))
    script = Script(None, vocabulary)
    _define(script, formulas)
    return script.context().require_network()


def replaced(network: Network, entry: str, value: object) -> Network:
    vocabulary = Vocabulary(network=network)
    node, position, start = _located(network, entry, vocabulary)
    entries, width = _polynomials(network, node), len(node.variable.values)
    if isinstance(value, Mapping):
        value = in_order_of_values(node.variable, value)
    if isinstance(value, Iterable) and not isinstance(value, str):
        row = [_polynomial(_entry(each, vocabulary)) for each in value]
    else:
        row = [] if position is None else _covaried(entries[start : start + width], position, _entry(value, vocabulary))
    if len(row) != width:
        hint = f"give a number for each of {', '.join(node.variable.values)}, or name one entry"
        raise InputError("table-size", f"a row of {node.variable.name} has {width} entries", hint=hint)
    entries[start : start + width] = row
    # The polynomials of a network all have the same parameters, so each table that has any is built again.
    tables = {each: _polynomials(network, other) for each, other in network.nodes.items() if _is_symbolic(other)}
    tables[node.variable] = entries
    parameters = parameters_of_entries(entry for table in tables.values() for entry in table)
    nodes = {each: polynomial_node(each, network.nodes[each].parents, tables[each], parameters) for each in tables}
    kept = [nodes.get(variable) or network.nodes[variable] for variable in network.variables]
    return Network(kept, parameters, notices=network.notices)


def widened(network: Network, margin: object, only: str | Iterable[str] | None, script: Script) -> None:
    """Give the script the interval network."""
    if network.parameters:
        raise InputError("symbolic-network", "an interval network cannot have parameters", hint="`replace` them first")
    if sum(node.entries.size for node in network.nodes.values()) > MAX_WIDENED_ENTRIES:
        raise LimitError("network-too-large", f"only a network of up to {MAX_WIDENED_ENTRIES:,} entries can be widened")
    width = number_of(_entry(margin, Vocabulary()))
    if width is None or width < 0:
        raise InputError("usage", f"the margin is a number such as 0.05, not {margin!r}")
    chosen = set(network.variables if only is None else _several(only, script.vocabulary))
    for variable in network.own_variables:
        if variable in chosen and any(network.nodes[each].is_added for each in network.nodes[variable].parents):
            message = f"{variable.name} has too many causes for one table, so there are no entries to widen"
            raise InputError("table-too-large", message, hint="name the other tables with `only`")
    formulas: list[Formula] = []
    for variable in network.variables:
        node, own = network.nodes[variable], width if variable in chosen else 0
        count = len(variable.values)
        # The interval of one of two values is also the other's.
        for row in product(*[range(len(parent.values)) for parent in node.parents], range(1 if count == 2 else count)):
            term = network.table_axiom(variable, dict(zip((*node.parents, variable), row, strict=True))).left
            middle = Fraction(node.entries[row], node.scale)
            lower, upper = Number(max(middle - own, Fraction(0))), Number(min(middle + own, Fraction(1)))
            formulas.append(And(Comparison(term, ">=", lower), Comparison(term, "<=", upper)))
    _define(script, formulas)


def _rows(name: str, table: object, has_parents: bool) -> Mapping[object, object]:
    if not has_parents:
        return {(): table}
    if not isinstance(table, Mapping) or not table:
        raise InputError("missing-row", f"{name} has parents, so its table is a dict from their values to rows")
    return table


def _variable(name: str, row: object) -> Variable:
    values = [tidy(str(value)) for value in row] if isinstance(row, Mapping) else LETTER_VALUES
    if not values or len(set(values)) < len(values):
        raise InputError("no-values", f"the values of {name} must be distinct, and at least one")
    for text in (str(name), *values):
        check_name(text, Place())
    return Variable(tidy(str(name)), LETTER_VALUES if set(values) <= {"True", "False"} else values)


def _named(name: object, vocabulary: Vocabulary) -> Variable:
    return vocabulary.variable(tidy(str(name)))


def _several(names: str | Iterable[str], vocabulary: Vocabulary) -> list[Variable]:
    return [_named(name, vocabulary) for name in ([names] if isinstance(names, str) else names)]


def _given(variable: Variable, parents: list[Variable], key: object) -> Assignment:
    values = key if isinstance(key, tuple) else (key,)
    table_shape(variable, parents)
    if len(values) != len(set(parents)) or len(values) != len(parents):
        names = ", ".join(parent.name for parent in parents)
        raise InputError("row-label", f"the row {key!r} of {variable.name} needs one value for each of {names}")
    return {parent: position_of(parent, value) for parent, value in zip(parents, values, strict=True)}


def _entry(value: object, vocabulary: Vocabulary) -> Term:
    """A float stands for the decimal that it prints as. In text, a name is a parameter."""
    text = str(value)
    names = [piece["name"] for piece in PIECE.finditer(text) if piece["name"]]
    if not isinstance(value, str) and (names or isinstance(value, Iterable)):
        hint = 'give a number, or text such as "1/3" or "p"; a variable with parents needs them listed'
        raise InputError("bad-entry", f"{text[:60]} is not a likelihood", hint=hint)
    for name in names:
        vocabulary.declare_parameter(name)
    term = parse_term(text, vocabulary)
    ratio = algebra.ratio(term)
    if not is_bound(term) or ratio.denominator.keys() != {UNIT} or any(UNIT not in each for each in ratio.divisors):
        raise InputError("bad-entry", f"`{show(term)}` is neither a number nor a polynomial")
    return algebra.term_of(algebra.multiply(ratio.numerator, algebra.constant(1 / Fraction(ratio.denominator[UNIT]))))


def _define(script: Script, formulas: list[Formula]) -> None:
    try:
        define_network(script, [(formula, Source("")) for formula in formulas], Source(""))
    except InputError as error:
        error.place = Place()  # these rows stand on no line
        raise


def _located(network: Network, entry: str, vocabulary: Vocabulary) -> tuple[Node, int | None, int]:
    """The entry's node, the position of its value unless it names none, and where its row starts in the table."""
    asked, position = parse_query(entry, vocabulary), None
    if isinstance(asked, Likelihood) and not asked.agent and (pair := value_of(asked.event)):
        variable, position = pair
    elif isinstance(asked, Distribution) and len(asked.variables) == 1:
        (variable,) = asked.variables
    else:
        raise InputError("not-an-entry", f"`{entry}` is not the likelihood of one value of a node")
    node, given = network.nodes[variable], values_of(asked.given)
    if given is None or len(given) != len(node.parents) or dict(given).keys() != set(node.parents):
        example = network.table_axiom(variable, dict.fromkeys([*node.parents, variable], 0)).left
        message = f"`{entry}` is no entry of the table of {variable.name}"
        raise InputError("not-an-entry", message, hint=f"give each parent one value, as in `{show(example)}`")
    row = 0
    for parent in node.parents:
        row = row * len(parent.values) + dict(given)[parent]
    return node, position, row * len(variable.values)


def _covaried(row: list[Polynomial], position: int, value: Term) -> list[Polynomial]:
    """The row with this entry, and the others in their old proportions."""
    new = _polynomial(value)
    if isinstance(value, Number) and not 0 <= value.value <= 1:
        raise InputError("bad-entry", f"{show(value)} is not between 0 and 1")
    others = [each for place, each in enumerate(row) if place != position]
    weights = [Fraction(1)] if len(others) == 1 else [Fraction(each.get(UNIT, 0)) for each in others]
    if len(others) > 1 and (not any(weights) or any(each.keys() - {UNIT} for each in others)):
        message = "the other entries of this row have no fixed proportions to keep"
        raise InputError("bad-entry", message, hint="give the whole row, as a list")
    rest = algebra.add(algebra.constant(1), algebra.negate(new))
    shares = [algebra.multiply(rest, algebra.constant(weight / sum(weights))) for weight in weights]
    return [*shares[:position], new, *shares[position:]]


def _is_symbolic(node: Node) -> bool:
    return not isinstance(node.entries.flat[0], int)


def _polynomial(term: Term) -> Polynomial:
    return algebra.ratio(term).numerator


def _polynomials(network: Network, node: Node) -> list[Polynomial]:
    return [_polynomial(network.term(entry, node.scale)) for entry in node.entries.flat]
