"""Networks and premises, from a network file, an example's name, another library's object or a script."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, TypeGuard

from cilogic.errors import InputError, Place
from cilogic.logic.formulas import Independence
from cilogic.syntax.vocabulary import Vocabulary
from cilogic.wording import tool, worded

if TYPE_CHECKING:
    from cilogic.logic.network import Network
    from cilogic.script.document import Script

NetworkSource: TypeAlias = object  # a path, an example's name, a Network, or a pgmpy or pyAgrum model


def load_network(source: NetworkSource) -> Network:
    """Read a network. `source` is a path, the name of a shipped example, or a pgmpy or pyAgrum model."""
    from cilogic import formats
    from cilogic.api.network_objects import BayesianNetwork
    from cilogic.logic.network import Network
    from cilogic.script.document import Script

    if isinstance(source, Network):
        return source
    if not (isinstance(source, Script) or _is_script(source)):
        network = formats.load_network(source)
        return BayesianNetwork(network, input_files(network))
    from cilogic.script.changes import ChangedNetwork, unchanged

    script = load_script(source)
    original, changes = unchanged(network_in(script))
    network = BayesianNetwork(original, script.inputs)
    return ChangedNetwork(network, [change.name for change in changes]) if changes else network


def network_in(script: Script) -> Network:
    if script.vocabulary.diagram:
        message = f"the script has an influence diagram, which is for {tool('decide')}"
        raise InputError("no-network", message, Place(script.file))
    if script.interval_axioms and all(isinstance(axiom, Independence) for axiom in script.interval_axioms):
        hint = "ask for an independence such as `I(A, B | C)`, or give the tables in a `network`"
        raise InputError("no-numbers", "the script has a graph, which has no numbers", Place(script.file), hint)
    if script.network is None:
        way = how_to_bound() if script.interval_axioms else None
        raise InputError("no-network", "the script has no network with exact tables", Place(script.file), way)
    return script.network


def how_to_bound() -> str:
    asking = worded(
        python="`cilogic.bounds` with `source=`",
        command="`cilogic bounds --from`",
        page="Bounds, once you tick “With the script”,",
    )
    return f"{asking} takes an interval network"


def load_script(source: NetworkSource) -> Script:
    """A script, for its declarations, system, top-level premises and network; or one that has just this network."""
    from cilogic.script.document import Script

    if isinstance(source, Script):
        return source
    if _is_script(source):
        from cilogic.script.loading import FileLoader, find_script

        script = FileLoader().read_file(find_script(source))
        if script.errors:
            raise script.errors[0]
        return script
    network = load_network(source)
    return Script(None, Vocabulary(network=network), network=network, inputs=input_files(network))


def input_files(network: Network) -> list[Path]:
    """The files behind it, which no output may overwrite."""
    original = getattr(network, "original", network)  # of a changed one
    if hasattr(original, "inputs"):  # `load_network` has recorded them
        return list(original.inputs)
    return [Path(original.source)] if original.source else []


def _is_script(source: NetworkSource) -> TypeGuard[str | os.PathLike[str]]:
    return isinstance(source, str | os.PathLike) and Path(source).suffix.lower() == ".cil"
