"""Proofs as scripts that check again."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from cilogic.errors import LimitError
from cilogic.files import MAX_FILE_BYTES
from cilogic.kernel import Proof, Step
from cilogic.logic.formulas import Formula, Independence, Is, Parameter, atom
from cilogic.logic.scopes import Scope
from cilogic.logic.traversal import walk
from cilogic.logic.variables import EMPTY, Variable, members, set_of
from cilogic.script.evidence import long_evidence
from cilogic.syntax.names import name_text, quote
from cilogic.syntax.printer import declaration_text, set_text, show
from cilogic.syntax.vocabulary import Vocabulary
from cilogic.systems import combine

_ALIGNED_WIDTH = 72
_READABLE_STEPS = 150  # a proof this short is meant to be read, so Z3 stands in for its multipliers
_LISTED_NON_DESCENDANTS = 8


def script_text(
    proofs: Mapping[str, Proof],
    path: Path | None = None,
    vocabulary: Vocabulary | None = None,
    premise_names: Mapping[Formula, str] | None = None,
) -> str:
    """One theorem for each proof. `path` is where the script will be saved, to name its network from there."""
    lines = list(_header(list(proofs.values()), path, vocabulary))
    size = 0
    for name, proof in proofs.items():
        for line in _theorem(name, proof, premise_names or {}):
            lines.append(line)
            size += len(line) + 1
            if size > MAX_FILE_BYTES:
                raise LimitError("file-too-large", f"as a script, the proof takes more than {MAX_FILE_BYTES >> 20} MiB")
    return "\n".join(lines) + "\n"


def statement_text(step: Step) -> str:
    statement = step.statement
    if step.rule == "Ax" and isinstance(statement, Independence) and len(statement.right) > _LISTED_NON_DESCENDANTS:
        node = set_text(statement.left)
        return f"I({node}, ND({node}){f' | {set_text(statement.given)}' if statement.given else ''})"
    return show(statement)


def _header(proofs: list[Proof], path: Path | None, vocabulary: Vocabulary | None) -> Iterator[str]:
    system = combine(proof.context.system for proof in proofs)
    yield "system " + ", ".join(dict.fromkeys(system.name.split("+")))
    network = next((proof.context.network for proof in proofs if proof.context.network), None)
    variables, parameters = _mentioned(proofs)
    if vocabulary:
        variables = list(dict.fromkeys([*vocabulary.variables.values(), *variables]))
    if network:
        parameters |= set(network.parameters)
        others = [variable for variable in variables if variable not in network.nodes]
        variables = others if network.source else [*network.variables, *others]
    if letters := [declaration_text(variable) for variable in variables if variable.is_letter]:
        yield "var " + ", ".join(letters)
    yield from (f"var {declaration_text(variable)}" for variable in variables if not variable.is_letter)
    if parameters:
        yield "param " + ", ".join(sorted(name_text(parameter.name) for parameter in parameters))
    if network and network.source:
        yield f"network {quote(_network_name(network.source, path))}"
    elif network:
        yield "network"
        yield from (f"  {show(axiom)}" for axiom in network.axioms() if not isinstance(axiom, Independence))
        yield "end"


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


def _theorem(name: str, proof: Proof, premise_names: Mapping[Formula, str]) -> Iterator[str]:
    yield ""
    yield f"theorem {_word(name)}"
    names: dict[Formula, str] = {}
    taken = set(premise_names.values())
    for premise in dict.fromkeys(proof.context.premises):
        label = premise_names.get(premise)
        if label is None or label in names.values() or label[0].isdigit():
            label = f"h{len(names) + 1}"
            while label in taken:
                label += "_"
        names[premise] = label
        yield f"  assume {_word(label)}: {show(premise)}"
    yield f"  show {show(proof.goal)}"
    yield "proof"
    yield from _lines(proof, names)
    yield "qed"


def _word(name: str) -> str:
    return quote(name) if name == "with" else name_text(name)


def _lines(proof: Proof, names: dict[Formula, str]) -> Iterator[str]:
    readable = len(proof.steps) <= _READABLE_STEPS
    width = 0
    if readable:
        widths = [len(statement_text(step)) for step in proof.steps if step.rule != "Premise"]
        width = max((width for width in widths if width <= _ALIGNED_WIDTH), default=0) + 2
    evidence = None if readable or not proof.context.network else long_evidence(proof)
    if evidence:
        yield f"  evidence {show(atom(evidence.values))}"
    labels: list[str] = []
    count, digits = 0, len(str(len(proof.steps)))
    for step in proof.steps:
        statement = step.statement
        if step.rule == "Premise" and len(labels) + 1 < len(proof.steps) and statement in names:
            labels.append(_word(names[statement]))
            continue
        count += 1
        if step.note:
            yield f"  # {' '.join(step.note.split())}"
        reason = f"{step.rule} {', '.join([labels[line] for line in step.cited])}".rstrip()
        if step.multipliers and not (readable and step.rule == "Ineq" and not _has_parameters(proof)):
            reason += " with " + ", ".join(map(show, step.multipliers))
        text = evidence.table_text(statement) if evidence and isinstance(statement, Scope) else statement_text(step)
        yield f"  {count:>{digits}}. {text:<{width}} by {reason}"
        labels.append(str(count))


def _has_parameters(proof: Proof) -> bool:
    return bool(proof.context.network and proof.context.network.parameters)
