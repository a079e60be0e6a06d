"""Hugin's NET language, also as bnlearn, SamIam, pgmpy and aGrUM write it."""

from __future__ import annotations

import re
from itertools import pairwise

from cilogic.errors import InputError, Place
from cilogic.formats.builder import NetworkBuilder, unsupported
from cilogic.formats.scanner import MANY, Scanner, shown, unquote
from cilogic.logic.network import Network

_STRING = rf'"[^"\\]*(?:\\[\s\S][^"\\]*){MANY}"'  # Descriptions run over several lines.
_TOKEN = re.compile(rf'\s*(?:%[^\n]*|({_STRING}|[^\s(){{}}=;|,"%]+|.?))')
_NAME = re.compile(r'[^(){}=;|,"]+')
_COMMENT = re.compile(r"%[^\n]*")
# A value ends at `;`. aGrUM leaves states unquoted, so an interval such as `[1;2[` does not end it.
_VALUE = re.compile(rf'(?:[^;{{}}"%\[\]]+|{_STRING}|%[^\n]*|[\[\]][-+.\w]+;[-+.\w]+[\[\]]|[\[\]]){MANY}')
_ITEM = re.compile(rf'%[^\n]*|({_STRING}|[^\s(),"%]+)')
_NEXT_ATTRIBUTE = re.compile(r"\n[ \t]*\w+\s*=")
_KINDS = {
    "continuous": "a continuous node",
    "function": "a function node",
    "instance": "an instance of another class",
    "temporal": "a temporal clone",
}


def read(text: str, builder: NetworkBuilder) -> None:
    scanner = Scanner(text, builder.file, _TOKEN)
    builder.holds_weights = True
    potentials = []
    in_class = scanner.accept("class")
    if in_class:
        _name(scanner)
        scanner.expect("{")
    while scanner.token != ("}" if in_class else ""):
        place = scanner.place()
        scanner.accept("discrete")
        if kind := _KINDS.get(scanner.token.lower()):
            scanner.take()
            scanner.accept("node")
            raise unsupported(scanner.token, kind, place)
        if scanner.accept("node"):
            name = _name(scanner)
            builder.declare(name, _states(name, _attributes(scanner), place), place)
        elif scanner.token.lower() in ("decision", "utility"):
            kind = scanner.take().lower()
            scanner.accept("node")
            builder.require_diagram(name := _name(scanner), kind, place)
            attributes = _attributes(scanner)
            if kind == "decision":
                builder.declare_decision(name, _states(name, attributes, place), place)
            else:
                builder.declare_utility(name, place)
        elif scanner.accept("potential"):
            potentials.append((*_family(scanner), _attributes(scanner), place))
        elif scanner.accept("net"):
            _attributes(scanner)
        elif in_class:
            _attribute(scanner)
        else:
            raise scanner.unexpected("`net`, `node` or `potential`")
    scanner.take()
    if scanner.token:
        raise scanner.unexpected("the end of the file", "a file holds one network")
    for name, given, attributes, place in potentials:
        parents = [builder.variable(parent, place) for parent in given]
        if builder.variables.get(name) in builder.knows:  # Its `data` is a policy, which is what we are to find.
            builder.add_knowledge(builder.variables[name], parents, place)
            continue
        if _items(attributes.get("model_data", "")):  # Hugin recomputes the table from it, so `data` may be stale.
            message = f"the table of {shown(name)} is given by a Hugin expression"
            raise InputError("unsupported-node", message, place, "switch the node to a manual table in Hugin")
        if "data" not in attributes:
            raise InputError("missing-table", f"the potential of {shown(name)} has no `data`", place)
        numerals = _COMMENT.sub("", attributes["data"]).replace("(", " ").replace(")", " ").split()
        if builder.is_utility(name):
            builder.add_utilities(name, parents, numerals, place)
        else:
            builder.add_flat(builder.variable(name, place), parents, numerals, place)


def _name(scanner: Scanner) -> str:
    if not _NAME.fullmatch(scanner.token):
        raise scanner.unexpected("a name")
    return scanner.take()


def _family(scanner: Scanner) -> tuple[str, list[str]]:
    scanner.expect("(")
    name, parents = _name(scanner), []
    if scanner.accept("|"):
        while scanner.token != ")":
            parents.append(_name(scanner))
            scanner.accept(",")
    scanner.expect(")")
    return name, parents


def _attributes(scanner: Scanner) -> dict[str, str]:
    scanner.expect("{")
    attributes: dict[str, str] = {}
    while not scanner.accept("}"):
        start = scanner.start
        name, value = _attribute(scanner)
        if name in attributes and name in ("states", "state_values", "data", "model_data"):
            raise InputError("network-syntax", f"`{name}` is given twice", scanner.place(start))
        attributes[name] = value
    return attributes


def _attribute(scanner: Scanner) -> tuple[str, str]:
    name = _name(scanner).lower()
    scanner.expect("=")
    value = ""
    while piece := scanner.span(_VALUE):  # more than one only for a huge table with comments
        value += piece + "\n"
    bare = re.sub(rf"{_STRING}|%[^\n]*", "", value)
    if scanner.token != ";" or bare.count("(") != bare.count(")") or _NEXT_ATTRIBUTE.search(bare):
        raise scanner.unexpected(f"{shown(name)} to end with balanced brackets and one `;`")
    scanner.take()
    return name, value


def _items(value: str) -> list[str]:
    return [unquote(item) for item in _ITEM.findall(value) if item]


def _states(name: str, attributes: dict[str, str], place: Place) -> list[str]:
    """Numbered and interval nodes have blank labels, and Hugin shows their values instead."""
    labels = _items(attributes.get("states", ""))
    if all(labels):
        return labels
    subtype, values = _items(attributes.get("subtype", "")), _items(attributes.get("state_values", ""))
    if subtype == ["boolean"]:
        values = ["false", "true"]
    elif subtype == ["interval"]:
        values = [f"{low} - {high}" for low, high in pairwise(values)]
    elif subtype != ["number"]:
        values = [str(position) for position in range(len(labels))]
    if len(values) != len(labels):
        raise InputError("value-count", f"the `state_values` of {shown(name)} do not fit its `states`", place)
    return [label or value for label, value in zip(labels, values, strict=True)]


def write_net(network: Network) -> str:
    """Text that Hugin, GeNIe and SamIam read, to double precision."""
    lines = ["net", "{", "}"]
    for variable in network.variables:
        if not re.fullmatch("[A-Za-z_][A-Za-z0-9_]*", variable.name) or re.search(r'["\\]', "".join(variable.values)):
            message = f"NET cannot hold the name or the values of {shown(variable.name)}"
            raise InputError("bad-name", message, hint="save the network as BIF")
        states = " ".join(f'"{value}"' for value in variable.values)
        lines += [f"node {variable.name}", "{", f"  states = ({states});", "}"]
    for variable in network.variables:
        node = network.nodes[variable]
        given = " | " + " ".join(parent.name for parent in node.parents) if node.parents else ""
        rows = [repr(entry / node.scale) for entry in node.entries.ravel().tolist()]
        for size in reversed(node.entries.shape):
            rows = [f"({' '.join(rows[start : start + size])})" for start in range(0, len(rows), size)]
        lines += [f"potential ({variable.name}{given})", "{", f"  data = {rows[0]};", "}"]
    return "\n".join(lines) + "\n"
