"""XMLBIF 0.3 and the older 0.2, which has other tags and lays its tables out the other way."""

from __future__ import annotations

from cilogic.formats.builder import NetworkBuilder, unsupported
from cilogic.formats.markup import Element
from cilogic.formats.scanner import shown


def read(root: Element, builder: NetworkBuilder) -> None:
    network = root.one("network")
    for element in network.all("variable"):
        name = element.one("name").text
        kinds = [element.attributes.get("type", "").lower(), element.optional_text("type").lower()]
        for kind in kinds:
            if kind in ("decision", "utility"):
                builder.require_diagram(name, kind, element.place)
            elif kind not in ("", "nature", "chance", "discrete"):
                what = "a continuous node" if kind == "continuous" else f"a node of type {shown(kind)}"
                raise unsupported(name, what, element.place)
        if "utility" in kinds:
            builder.declare_utility(name, element.place)
        else:
            declare = builder.declare_decision if "decision" in kinds else builder.declare
            declare(name, [outcome.text for outcome in element.all("outcome", "value")], element.place)
    for element in network.all("definition", "probability"):
        old = element.tag == "probability"
        if old and root.attributes.get("version") == "0.3":
            raise element.misplaced(network)
        for child in element.children:
            if child.tag not in ("for", "given", "table", "property"):
                raise child.misplaced(element)
        node, parents = element.one("for"), [builder.variable(each.text, each.place) for each in element.all("given")]
        if builder.is_utility(node.text):
            table = element.one("table")
            builder.add_utilities(node.text, parents, table.text.split(), table.place)
        elif (variable := builder.variable(node.text, node.place)) in builder.knows:
            builder.add_knowledge(variable, parents, element.place)
        else:
            table = element.one("table")
            builder.add_flat(variable, parents, table.text.split(), table.place, child_first=old)
