"""What a request may refer to: its own text, and shipped files by their listed names. Never a path."""

from __future__ import annotations

from cilogic.errors import InputError
from cilogic.files import tidy
from cilogic.formats import read_network
from cilogic.logic.network import Network
from cilogic.script.document import Script
from cilogic.script.loading import ShippedLoader


def premises_of(box: str) -> tuple[list[str], list[str]]:
    """The declarations and the premises. Each line is one: unlike in a script, none goes on in the next."""
    declarations, premises = [], []
    for line in filter(None, map(str.strip, tidy(box).split("\n"))):
        first = line.split()[0]
        if first.lower() == "var":
            declarations.append(line.removeprefix(first))
        elif not first.startswith("#"):
            premises.append(line)
    return declarations, premises


def network_of(example: str, script_text: str, network_text: str) -> Network:
    if example:
        return ShippedLoader().network(example, Script(None))
    if network_text.strip():
        return read_network(network_text, "the network")
    script = ShippedLoader().read_text(script_text)
    if script.errors:
        raise script.errors[0]
    if script.network is None:
        hint = "choose an example, paste a network, or define one in the script between `network` and `end`"
        raise InputError("no-network", "there is no network with exact tables to derive from", hint=hint)
    return script.network
