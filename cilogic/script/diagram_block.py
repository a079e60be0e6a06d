"""An influence diagram inside a script: a network block that also has decisions and utilities."""

from __future__ import annotations

from collections.abc import Iterator

from cilogic.errors import InputError, LimitError
from cilogic.formats.diagrams import remembering, stand_in
from cilogic.formats.repair import repaired_network
from cilogic.logic.formulas import Formula
from cilogic.logic.influence import InfluenceDiagram, Utility
from cilogic.logic.traversal import variables_of, walk
from cilogic.logic.variables import Variable
from cilogic.script.document import Script
from cilogic.script.network_block import numeric_nodes
from cilogic.syntax.diagram_rows import Decision, decision_text, utility_text
from cilogic.syntax.lexer import MAX_SYMBOLS
from cilogic.syntax.printer import show
from cilogic.syntax.source import Source

MAX_ENTRIES = 200_000  # each becomes a formula
_SYMBOLS_PER_PART = 3  # of a term, at most


def define_diagram(
    script: Script, rows: list[tuple[Formula, Source]], others: list[tuple[Decision | Utility, Source]], block: Source
) -> None:
    nodes = {node.variable: node for node in numeric_nodes(rows)}
    knows: dict[Variable, tuple[Variable, ...]] = {}
    for row, source in others:
        if isinstance(row, Decision):
            if row.variable in nodes:
                problem = "is a decision twice" if row.variable in knows else "is a decision, so it cannot have a table"
                raise InputError("repeated-table", f"{row.variable.name} {problem}", source.place())
            knows[row.variable], nodes[row.variable] = row.known, stand_in(row.variable, source.place())
    for row, source in others:
        for variable in row.known if isinstance(row, Decision) else variables_of(row.event):
            if variable not in nodes:
                raise InputError("missing-table", f"{variable.name} has no table, and is no decision", source.place())
    utilities = [row for row, _ in others if isinstance(row, Utility)]
    use_diagram(script, remembering(repaired_network(list(nodes.values())), knows, utilities, block.place()))


def use_diagram(script: Script, diagram: InfluenceDiagram) -> None:
    """Its Ax(D) become premises, so that every rule and prover can use them."""
    _require_few_entries(diagram)
    script.interval_axioms = [*diagram.table_axioms(), *map(diagram.markov_axiom, diagram.parents)]
    script.vocabulary.use_network(diagram.network)
    script.vocabulary.diagram = diagram
    script.cautions += diagram.notices


def diagram_lines(diagram: InfluenceDiagram) -> Iterator[str]:
    """The block that defines it, with every arc spelt out."""
    _require_few_entries(diagram)
    if len(list(walk(diagram.expected_utility()))) * _SYMBOLS_PER_PART > MAX_SYMBOLS:
        raise LimitError("file-too-large", f"in a script, an expected utility has at most {MAX_SYMBOLS:,} symbols")
    yield "network"
    yield from (f"  {show(axiom)}" for axiom in diagram.table_axioms())
    yield from (f"  {decision_text(decision, known)}" for decision, known in diagram.knows.items())
    yield from (f"  {utility_text(utility)}" for utility in diagram.utilities)
    yield "end"


def _require_few_entries(diagram: InfluenceDiagram) -> None:
    if sum(node.entries.size for node in diagram.network.nodes.values()) > MAX_ENTRIES:
        raise LimitError("file-too-large", f"in a script, a diagram has at most {MAX_ENTRIES:,} table entries")
