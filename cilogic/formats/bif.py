"""BIF 0.15, Cozman's interchange format, as JavaBayes, bnlearn, pgmpy and aGrUM write it."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import product
from math import prod

import numpy as np

from cilogic.errors import InputError, Place, nearest
from cilogic.formats.builder import NetworkBuilder, check_count, read_number, unsupported
from cilogic.formats.scanner import MANY, STRING, Scanner, shown, unquote
from cilogic.logic.network import Network, Node, row_name
from cilogic.logic.numbers import fraction_text
from cilogic.logic.variables import Variable

# Commas and bars are blanks in this format. Real values look like `>=7.5`, `Asy/Patch` and `_35_45]`.
_WORD = rf'(?:[^\s,|;(){{}}"/]|/(?![/*]))(?:[^\s,|;(){{}}"/]+|/(?![/*])){MANY}'
_TOKEN = re.compile(rf"[\s,|]*(?://[^\n]*|/\*[\s\S]*?\*/|({STRING}|{_WORD}|/\*|.?))")
_NOT_WORDS = frozenset(["", ";", "(", ")", "{", "}", '"', "/*"])
_BIN = re.compile(r"[(\[][-+.\w]+, ?[-+.\w]+[)\]]")  # pgmpy writes pandas' bins, such as `(0, 5]`, without quotes
# A run of words with no comment or bin in it is taken whole, which is much quicker than token by token.
_PLAIN = re.compile(rf'[^;(){{}}"/|\[]*(?:(?:{STRING}|/(?![/*]))[^;(){{}}"/|\[]*){MANY}')
_PLAIN_ROW = re.compile(rf"\s*(?://[^\n]*\n\s*)?\(({_PLAIN.pattern})\)({_PLAIN.pattern});")
_SIZE = re.compile(r"discrete\s*(?:\[\s*([0-9]{1,18})\s*\])?", re.IGNORECASE)
# A property also ends with its line, so that a forgotten semicolon cannot swallow a row.
_PROPERTY = re.compile(rf'(?:{STRING}|"[^"{{}}\n]*\n[^"{{}}]*"(?=\s*;)|"[^\n]*|[^;"\n]+){MANY};?')
_FUNCTION = re.compile(r'[\s"]*function[\s=]+(\w+)')
_REMARK = re.compile(rf"(?!/\*|\Z)[^{{}};\n/]*(?:/(?![/*])[^{{}};\n/]*){MANY}(?=\n|/[/*]|\Z)")
_ROUNDED = re.compile(r" ([0-9][-0-9.e]{1,24}) /\* = ([0-9]+/[1-9][0-9]*) \*/")  # as `write_bif` writes it


@dataclass(slots=True)
class _ProbabilityBlock:
    """It is resolved at the end, since variables may be declared after it."""

    place: Place
    names: str
    rows: list[tuple[int, str, str]] = field(default_factory=list)  # an offset, parents' values, numerals
    lists: dict[str, str] = field(default_factory=dict)  # the numerals after `table` and `default`


def read(text: str, builder: NetworkBuilder) -> None:
    if "/* = " in text:
        text = _ROUNDED.sub(lambda rounded: _unrounded(rounded, builder.file), text)
    scanner, blocks = Scanner(text, builder.file, _TOKEN), []
    while scanner.token:
        place = scanner.place()
        if scanner.accept("variable"):
            _variable(scanner, builder, place)
        elif scanner.accept("probability"):
            blocks.append(_probability(scanner, place))
        elif scanner.accept("network"):
            _run(scanner, "{")
            while not scanner.accept("}"):
                _property(scanner, "`property` or `}`")
        elif remark := _REMARK.match(text, scanner.start):
            scanner.move(remark.end())  # The format allows prose between blocks.
        elif not scanner.accept(";"):
            keywords = ("network", "variable", "probability")
            raise scanner.unexpected("`network`, `variable` or `probability`", nearest(scanner.token, keywords))
    for block in blocks:
        _add_table(block, builder, scanner)


def _unrounded(rounded: re.Match[str], file: str) -> str:
    """The fraction in the comment, unless somebody has changed the decimal since it was written."""
    exact = read_number(rounded[2], Place(file))
    return f" {rounded[2]}" if exact <= 1 and repr(float(exact)) == rounded[1] else rounded[0]


def _run(scanner: Scanner, closer: str) -> str:
    """The words and strings up to `closer`, without comments."""
    plain = _PLAIN.match(scanner.text, scanner.start)
    if plain and scanner.text.startswith(closer, plain.end()):
        scanner.move(plain.end() + 1)
        return plain[0]
    words = []
    while not scanner.accept(closer):
        if closer != ";" and (found := _BIN.match(scanner.text, scanner.start)):
            word, end = f'"{found[0]}"', found.end()
        elif scanner.token in _NOT_WORDS:
            raise scanner.unexpected(f"`{closer}`")
        else:
            word, end = scanner.token, scanner.end
        words.append(word + ("," if scanner.text.startswith((",", "|", " |"), end) else ""))
        scanner.move(end)
    return " ".join(words)


def _names(run: str, count: int | None = None) -> list[str]:
    """Unquoted names may hold spaces where commas alone give the right count."""
    names = list(map(unquote, re.findall(rf"{STRING}|{_WORD}", run))) if '"' in run else run.replace(",", " ").split()
    if count is None or len(names) == count:
        return names
    fields = re.findall(rf'(?:^|,)(?:\s*({STRING})\s*|([^,"]*))(?=,|\Z)', run)
    return [unquote(quoted) or " ".join(bare.split()) for quoted, bare in fields] if len(fields) == count else names


def _property(scanner: Scanner, expected: str) -> str:
    match = _PROPERTY.match(scanner.text, scanner.end)
    if scanner.token.lower() not in ("property", ";") or match is None:
        raise scanner.unexpected(expected)
    if scanner.token == ";":
        return scanner.take()
    scanner.move(match.end())
    return match[0]


def _variable(scanner: Scanner, builder: NetworkBuilder, place: Place) -> None:
    names = _names(_run(scanner, "{"), 1)
    if len(names) != 1:
        raise InputError("network-syntax", "a variable needs one name", place)
    name = names[0]
    while not scanner.accept("}"):
        if not scanner.accept("type"):
            _property(scanner, "`type`, `property` or `}`")
            continue
        if scanner.token.lower().startswith("continuous"):
            raise unsupported(name, "a continuous node", place)
        if not (size := _SIZE.match(scanner.text, scanner.start)):
            raise scanner.unexpected("`discrete`")
        scanner.move(size.end())
        scanner.expect("{")
        count = int(size[1]) if size[1] else None
        values = _names(_run(scanner, "}"), count)
        if count not in (None, len(values)):
            raise InputError("value-count", f"{shown(name)} declares {count} values, but lists {len(values)}", place)
        builder.declare(name, values, place)
    if name not in builder.variables:
        raise InputError("no-values", f"{shown(name)} has no `type discrete` line", place)


def _probability(scanner: Scanner, place: Place) -> _ProbabilityBlock:
    scanner.expect("(")
    block = _ProbabilityBlock(place, _run(scanner, ")"))
    scanner.expect("{")
    while not scanner.accept("}"):
        start = position = scanner.start
        while row := _PLAIN_ROW.match(scanner.text, position):
            block.rows.append((row.start(1) - 1, row[1], row[2]))
            position = row.end()
        if position > start:
            scanner.move(position)
        elif scanner.accept("("):
            block.rows.append((start, _run(scanner, ")"), _run(scanner, ";")))
        elif (keyword := scanner.token.lower()) in ("table", "default"):
            if keyword in block.lists:
                raise InputError("repeated-row", f"the block has a second `{keyword}`", scanner.place())
            scanner.take()
            block.lists[keyword] = _run(scanner, ";")
        elif function := _FUNCTION.match(_property(scanner, "a row, `table`, `default` or `}`")):
            kind = "noisy-max" if function[1] == "max" else "function"
            name = "".join(_names(block.names)[:1])
            message = f"{shown(name)} is a {kind} node, and BIF does not define what its rows mean"
            raise InputError("unsupported-node", message, place, "save the network with full tables, or as XDSL")
    return block


def _add_table(block: _ProbabilityBlock, builder: NetworkBuilder, scanner: Scanner) -> None:
    place = block.place
    names = _names(block.names)
    if not all(name in builder.variables for name in names):
        spaced = _names(block.names, block.names.count(",") + 1)
        names = spaced if spaced[0] in builder.variables else names
    if not names:
        raise InputError("network-syntax", "the block names no variable", place)
    variable, *parents = (builder.variable(name, place) for name in names)
    if "table" not in block.lists:
        builder.add(_from_rows(block, variable, parents, builder, scanner))
    elif block.rows:
        message = f"{variable.name} has both a whole `table` and a row of its own"
        raise InputError("repeated-row", message, scanner.place(block.rows[0][0]))
    else:
        builder.add_flat(variable, parents, _names(block.lists["table"]), place, child_first=True)


def _from_rows(
    block: _ProbabilityBlock, variable: Variable, parents: list[Variable], builder: NetworkBuilder, scanner: Scanner
) -> Node:
    shape = builder.reserve(variable, parents, block.place)
    width, at = shape[-1], scanner.place
    positions = [{value: position for position, value in enumerate(parent.values)} for parent in parents]
    distinct: dict[str, int] = {}  # Large tables repeat their rows, so each run of numerals is read once.
    listed: dict[int, int] = {}  # a row of the table, and the position of its run among those
    numerals: list[str] = []
    for offset, label, run in block.rows:
        values = _names(label, len(parents))
        if len(values) != len(parents):
            message = f"a row of {variable.name} needs a value for each of its {len(parents)} parents"
            raise InputError("row-label", f"{message}, but has {len(values)}", at(offset))
        row = 0
        for parent, position, value in zip(parents, positions, values, strict=True):
            if value not in position:
                message = f"{shown(value)} is not a value of {parent.name}"
                raise InputError("unknown-value", message, at(offset), nearest(value, position))
            row = row * len(position) + position[value]
        if row in listed:
            raise InputError("repeated-row", f"{variable.name} has the row ({', '.join(values)}) twice", at(offset))
        if run not in distinct:
            distinct[run] = len(distinct)
            if len(found := run.replace(",", " ").split()) != width:
                check_count(f"the row ({', '.join(values)}) of {variable.name}", len(found), width, at(offset))
            numerals += found
        listed[row] = distinct[run]
    order = np.full(prod(shape[:-1]), len(distinct))
    order[list(listed)] = list(listed.values())
    if "default" in block.lists:
        default = _names(block.lists["default"])
        check_count(f"the default row of {variable.name}", len(default), width, block.place)
        numerals += default
    elif len(listed) < len(order):
        raise InputError("missing-row", f"{row_name(variable, parents, int(order.argmax()))} is missing", block.place)
    entries, scale = builder.scaled(numerals, block.place, prod(shape))
    return Node(variable, tuple(parents), entries.reshape(-1, width)[order].reshape(shape), scale, block.place)


def write_bif(network: Network) -> str:
    """Text that other tools read to double precision, and that `read` reads back exactly."""
    if network.parameters:
        raise InputError("symbolic-network", "BIF cannot hold a network with parameters")
    lines = ["network unknown {", "}"]
    for variable in network.variables:
        values = ", ".join(map(_quoted, variable.values))
        lines.append(f"variable {_quoted(variable.name)} {{")
        lines += [f"  type discrete [ {len(variable.values)} ] {{ {values} }};", "}"]
    for variable in network.variables:
        node = network.nodes[variable]
        given = " | " + ", ".join(_quoted(parent.name) for parent in node.parents) if node.parents else ""
        lines.append(f"probability ( {_quoted(variable.name)}{given} ) {{")
        numerals = {entry: _numeral(Fraction(entry, node.scale)) for entry in set(node.entries.ravel().tolist())}
        labels = product(*(map(_quoted, parent.values) for parent in node.parents))
        for label, row in zip(labels, node.rows.tolist(), strict=True):
            start = f"({', '.join(label)})" if label else "table"
            lines.append(f"  {start} {', '.join(map(numerals.__getitem__, row))};")
        lines.append("}")
    return "\n".join(lines) + "\n"


def _quoted(name: str) -> str:
    return name if re.fullmatch(r"[\w.+-]+", name) else '"' + re.sub(r'(["\\])', r"\\\1", name) + '"'


def _numeral(value: Fraction) -> str:
    """Other tools read no fractions, so the exact value follows in a comment."""
    decimal = repr(float(value))
    return decimal if Fraction(decimal) == value else f"{decimal} /* = {fraction_text(value)} */"
