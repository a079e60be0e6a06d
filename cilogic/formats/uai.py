"""The format of the UAI inference competitions. It has no names: variables are X0, X1, ... with values 0, 1, ..."""

from __future__ import annotations

import re
from dataclasses import replace
from math import prod

from cilogic.errors import InputError, LimitError
from cilogic.formats.builder import MAX_VALUES, NetworkBuilder, check_count, refuse_agrum_order
from cilogic.formats.repair import first_stray_sum
from cilogic.formats.scanner import Scanner
from cilogic.logic.network import MAX_NODES, MAX_TABLE_VARIABLES, Node, table_shape
from cilogic.logic.variables import Variable

_TOKEN = re.compile(r"\s*(?:#[^\n]*|([^\s#]*))")
_NAME_COMMENT = re.compile(r"[0-9 \t]+# \S")
_WORDS_AT_ONCE = 500


def read(text: str, builder: NetworkBuilder) -> None:
    scanner = Scanner(text, builder.file, _TOKEN)
    if scanner.token.upper() == "MARKOV":
        message = "this is a Markov network, whose factors are not conditional probabilities"
        raise InputError("unsupported-network", message, scanner.place(), "cilogic reads UAI files of type BAYES")
    if not scanner.accept("bayes"):
        raise scanner.unexpected("`BAYES`")
    variables = []
    for position in range(_whole(scanner, "the number of variables", MAX_NODES)):
        place = scanner.place()
        size = _whole(scanner, "a number of values", MAX_VALUES)
        variables.append(builder.declare(f"X{position}", [str(value) for value in range(size)], place))
    scopes, named = [], True
    for _ in range(_whole(scanner, "the number of tables", MAX_NODES)):
        named = named and bool(_NAME_COMMENT.match(text, scanner.start))
        scopes.append((scanner.place(), _scope(scanner, variables)))
    for place, (*parents, variable) in scopes:
        if named:
            refuse_agrum_order(variable, parents, "the `# name` after each scope", place)
        table = scanner.place()
        size = _whole(scanner, f"the size of the table of {variable.name}", 10**18)
        check_count(f"the table of {variable.name}", size, prod(table_shape(variable, parents, place)), table)
        numerals: list[str] = []
        while scanner.token and (count := min(size - len(numerals), _WORDS_AT_ONCE)):
            numerals += scanner.span(re.compile(rf"(?:[^\s#]+\s*){{1,{count}}}")).split()
        builder.add_flat(variable, parents, numerals, table)
    if scanner.token:
        raise scanner.unexpected("the end of the file")
    _settle_order(builder)


def _settle_order(builder: NetworkBuilder) -> None:
    """The last variable of a scope changes fastest. pgmpy writes the first fastest, and only the sums show it."""
    specified = builder.nodes
    turned = {
        key: replace(node, entries=node.entries.reshape(node.entries.shape[::-1]).T) for key, node in specified.items()
    }
    if not all(map(_sums_to_one, turned.values())):
        return
    if not all(map(_sums_to_one, specified.values())):
        builder.nodes = turned
        builder.notices.append("the tables were read in pgmpy's order, since in UAI's their rows do not sum to 1")
    elif any((turned[variable].entries != node.entries).any() for variable, node in specified.items()):
        builder.notices.append(
            "the tables were read in the order of UAI's specification, but are also valid in pgmpy's order, "
            "which gives other answers; if pgmpy wrote the file, save it as BIF instead"
        )


def _sums_to_one(node: Node) -> bool:
    return first_stray_sum(node.rows.sum(axis=1).tolist(), node.scale) is None


def _whole(scanner: Scanner, what: str, limit: int) -> int:
    token = scanner.token
    if not (token.isascii() and token.isdigit()):
        raise scanner.unexpected(what)
    if len(token) > 20 or int(token) > limit:
        raise LimitError("network-too-large", f"{what} is past the limit of {limit:,}", scanner.place())
    return int(scanner.take())


def _scope(scanner: Scanner, variables: list[Variable]) -> list[Variable]:
    """The parents, and then the child."""
    if not scanner.token.strip("0"):
        raise scanner.unexpected("a table's number of variables")
    scope = []
    for _ in range(_whole(scanner, "a table's number of variables", MAX_TABLE_VARIABLES)):
        start = scanner.start
        position = _whole(scanner, "the position of a variable", 10**18)
        if position >= len(variables):
            hint = f"the {len(variables)} variables count from 0"
            raise InputError("unknown-variable", f"there is no variable {position}", scanner.place(start), hint)
        scope.append(variables[position])
    return scope
