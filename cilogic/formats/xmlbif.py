"""XMLBIF 0.3 and the older 0.2, which has other tags and lays its tables out the other way."""

from __future__ import annotations

from cilogic.formats.builder import NetworkBuilder, unsupported
from cilogic.formats.markup import Element
from cilogic.formats.scanner import shown


def read(root: Element, builder: NetworkBuilder) -> None:
    network = root.one("network")
    for element in network.all("variable"):
        name = element.one("name").text
        for kind in (element.attributes.get("type", ""), element.optional_text("type")):
            if kind.lower() in ("decision", "utility", "continuous"):
                raise unsupported(name, f"a {kind.lower()} node", element.place)
            if kind.lower() not in ("", "nature", "chance", "discrete"):
                raise unsupported(name, f"a node of type {shown(kind)}", element.place)
        builder.declare(name, [outcome.text for outcome in element.all("outcome", "value")], element.place)
    for element in network.all("definition", "probability"):
        old = element.tag == "probability"
        if old and root.attributes.get("version") == "0.3":
            raise element.misplaced(network)
        for child in element.children:
            if child.tag not in ("for", "given", "table", "property"):
                raise child.misplaced(element)
        variable, *parents = (builder.variable(e.text, e.place) for e in (element.one("for"), *element.all("given")))
        table = element.one("table")
        builder.add_flat(variable, parents, table.text.split(), table.place, child_first=old)
