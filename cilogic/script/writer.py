"""Proofs as scripts that check again, from their own multipliers."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from cilogic.errors import LimitError
from cilogic.files import MAX_FILE_BYTES
from cilogic.kernel import Proof
from cilogic.logic.formulas import Formula, Independence, Is, Parameter
from cilogic.logic.scopes import Scope
from cilogic.logic.traversal import walk
from cilogic.logic.variables import EMPTY, Variable, members, set_of
from cilogic.script.changes import unchanged
from cilogic.script.listing import Listing, comment
from cilogic.syntax.names import name_text, quote, word_text
from cilogic.syntax.printer import declaration_text, show
from cilogic.syntax.vocabulary import Vocabulary
from cilogic.systems import combine

if TYPE_CHECKING:
    from cilogic.logic.network import Network


def script_text(
    proofs: Mapping[str, Proof],
    path: Path | None = None,
    vocabulary: Vocabulary | None = None,
    premise_names: Mapping[Formula, str] | None = None,
    notices: Iterable[str] = (),
) -> str:
    """One theorem for each proof. `path` is where the script will be saved, to name its network from there."""
    networks = [proof.context.network for proof in proofs.values() if proof.context.network]
    comments = map(comment, dict.fromkeys([*(networks[0].notices if networks else ()), *notices]))
    is_shared = len({proof.context.network for proof in proofs.values()}) <= 1  # or each theorem states its own
    lines = [*comments, *_header(list(proofs.values()), path, vocabulary, is_shared)]
    size = 0
    for name, proof in proofs.items():
        own = [] if is_shared or not proof.context.network else _own_network(proof.context.network, path)
        for line in _theorem(name, proof, premise_names or {}, own):
            lines.append(line)
            size += len(line) + 1
            if size > MAX_FILE_BYTES:
                raise LimitError("file-too-large", f"as a script, the proof takes more than {MAX_FILE_BYTES >> 20} MiB")
    return "\n".join(lines) + "\n"


def _header(proofs: list[Proof], path: Path | None, vocabulary: Vocabulary | None, is_shared: bool) -> Iterator[str]:
    system = combine(proof.context.system for proof in proofs)
    yield "system " + ", ".join(dict.fromkeys(system.name.split("+")))
    network = next((proof.context.network for proof in proofs if proof.context.network), None)
    variables, parameters = _mentioned(proofs)
    if vocabulary:
        variables = list(dict.fromkeys([*vocabulary.variables.values(), *variables]))
    if not is_shared:
        nodes = [proof.context.network.nodes if proof.context.network else {} for proof in proofs]
        mentioned = zip((_mentioned([proof])[0] for proof in proofs), nodes, strict=True)
        variables = list(dict.fromkeys(each for found, own in mentioned for each in found if each not in own))
        network = None
    if network:
        parameters |= set(network.parameters)
        others = [variable for variable in variables if variable not in network.nodes]
        original, _ = unchanged(network)
        variables = others if _source(original) else [*original.variables, *others]
    if diagram := proofs[0].context.diagram:
        variables = list(dict.fromkeys([*diagram.network.variables, *variables]))
    yield from declarations(variables, parameters)
    if diagram:
        from cilogic.script.diagram_block import diagram_lines

        yield from diagram_lines(diagram)
    if network:
        yield from _network(network, path)


def _own_network(network: Network, path: Path | None) -> list[str]:
    """Its names are declared inside the block, where they hold for one theorem alone."""
    opening, *rows = _network(network, path)
    original, _ = unchanged(network)
    declared = () if _source(original) else declarations(original.variables, set(network.parameters))
    return [f"  {line}" for line in (opening, *(f"  {line}" for line in declared), *rows)]


def declarations(variables: Sequence[Variable], parameters: set[Parameter]) -> Iterator[str]:
    if letters := [declaration_text(variable) for variable in variables if variable.is_letter]:
        yield "var " + ", ".join(letters)
    yield from (f"var {declaration_text(variable)}" for variable in variables if not variable.is_letter)
    if parameters:
        yield "param " + ", ".join(sorted(name_text(parameter.name) for parameter in parameters))


def _network(network: Network, path: Path | None) -> Iterator[str]:
    network, changes = unchanged(network)
    if source := _source(network):
        yield f"network {quote(_network_name(source, path))}"
    else:
        yield from _block(network)
    yield from (f"change {change.name}" for change in changes)


def _source(network: Network) -> str | None:
    """The file that a script can name for it. One with added nodes is written out, since the file has none."""
    return network.source if len(network.own_variables) == len(network.variables) else None


def _block(network: Network) -> list[str]:
    rows = [f"  {show(axiom)}" for axiom in network.axioms() if not isinstance(axiom, Independence)]
    return ["network", *rows, "end"]


def network_script(network: Network) -> str:
    """A script that has the network's tables, and nothing else."""
    return "\n".join([*declarations(network.variables, set(network.parameters)), *_block(network), ""])


def _network_name(source: str, script: Path | None) -> str:
    """Relative if the network is in or below the script's folder, so that the two can move together."""
    network = Path(source)
    if script and network.is_absolute() and network.is_relative_to(folder := script.resolve().parent):
        network = network.relative_to(folder)
    return network.as_posix()


def _mentioned(proofs: Iterable[Proof]) -> tuple[list[Variable], set[Parameter]]:
    in_sets, alone, parameters = EMPTY, set(), set()
    for proof in proofs:
        formulas = [step.statement for step in proof.steps if step.rule != "MP" and step.rule != "Ax"]
        weights = [weight for step in proof.steps for weight in step.multipliers or ()]
        roots = [formula for formula in formulas if not isinstance(formula, Scope)]
        for node in walk(proof.goal, *proof.context.premises, *roots, *weights):
            if isinstance(node, Is):
                alone.add(node.variable)
            elif isinstance(node, Independence):
                in_sets |= node.left | node.right | node.given
            elif isinstance(node, Parameter):
                parameters.add(node)
    return members(in_sets | set_of(alone)), parameters


def _theorem(name: str, proof: Proof, premise_names: Mapping[Formula, str], network: list[str]) -> Iterator[str]:
    listing = Listing(proof, premise_names, folds=True)
    yield ""
    yield f"theorem {word_text(name)}"
    yield from network
    yield from (f"  assume {label}: {show(premise)}" for premise, label in listing.premises.items())
    yield f"  show {show(proof.goal)}"
    yield "proof"
    yield from listing.text(certificates=True)
    yield "qed"
