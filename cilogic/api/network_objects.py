"""Networks as Python users hold them. Each method gives a new network, whose tables `Network` checks afresh."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path

from cilogic.errors import InputError, Place
from cilogic.files import write_text
from cilogic.logic.network import Network
from cilogic.script.document import Script
from cilogic.syntax.printer import show
from cilogic.syntax.vocabulary import Vocabulary


class BayesianNetwork(Network):
    """What `load_network` and `build_network` give. It adds conveniences, and nothing that the kernel reads."""

    inputs: tuple[Path, ...]  # the files that it came from, which no output may overwrite

    def __init__(self, network: Network, inputs: Iterable[Path] = ()) -> None:
        vars(self).update(vars(network), inputs=tuple(path.absolute() for path in inputs))

    def __reduce__(self) -> tuple[object, ...]:
        nodes = [self.nodes[variable] for variable in self.variables]
        return BayesianNetwork, (Network(nodes, self.parameters, self.source, self.notices), self.inputs)

    def replace(self, entry: str, value: object) -> BayesianNetwork:
        """With a number, a parameter such as `"p"` or a polynomial for an entry such as `"P(lung=yes | smoke=no)"`.

        The rest of the row keeps its proportions. A list or a dict of values replaces the whole row.
        """
        from cilogic.script.network_edits import replaced

        return BayesianNetwork(replaced(self, entry, value), self.inputs)

    def widen(self, margin: object, only: str | Iterable[str] | None = None) -> WidenedNetwork:
        """With each entry anywhere within `margin` of its value: in every table, or `only` in those named."""
        from cilogic.script.network_edits import widened

        script = WidenedNetwork(None, Vocabulary(self.variables), inputs=[*self.inputs], cautions=[*self.notices])
        widened(self, margin, only, script)
        return script

    def save(self, path: str | PathLike[str]) -> None:
        """Write `.bif` or Hugin's `.net`, which other tools read, or a `.cil` script, which can hold parameters."""
        from cilogic.formats.bif import write_bif
        from cilogic.formats.hugin import write_net
        from cilogic.script.writer import network_script

        writers = {".bif": write_bif, ".net": write_net, ".cil": network_script}
        if self.parameters:
            _suffix(path, [".cil"], "a network with parameters")
        suffix = _suffix(path, list(writers), "a network")
        write_text(Path(path), writers[suffix](self), self.inputs)

    def _repr_html_(self) -> str:
        return _html(self, repr(self), self.notices)


class WidenedNetwork(Script):
    """A script with just an interval network. `bounds`, `prove` and `sat` take it as their `source`."""

    def save(self, path: str | PathLike[str]) -> None:
        """Write it as a `.cil` script."""
        from cilogic.logic.formulas import Comparison
        from cilogic.script.writer import declarations

        _suffix(path, [".cil"], "a network with intervals")
        bounds = [axiom for axiom in self.interval_axioms if isinstance(axiom, Comparison)]
        pairs = zip(bounds[::2], bounds[1::2], strict=True)
        rows = [f"  {show(low.left)} in [{show(low.right)}, {show(high.right)}]" for low, high in pairs]
        lines = [*declarations(list(self.vocabulary.variables.values()), set()), "network", *rows, "end", ""]
        write_text(Path(path), "\n".join(lines), self.inputs)

    def __repr__(self) -> str:
        return f"<Interval network of {len(self.vocabulary.variables)} nodes>"

    def _repr_html_(self) -> str:
        return _html(self.vocabulary.network, repr(self), self.notices)


def build_network(
    tables: Mapping[str, object], parents: Mapping[str, str | Sequence[str]] | None = None
) -> BayesianNetwork:
    """A network from each variable's table: `{"Rain": 0.2, "Wet": {True: 0.9, False: 0.1}}, {"Wet": ["Rain"]}`.

    A row is a dict from the variable's values to their likelihoods, or for a letter the likelihood that it is true.
    The table of a variable with parents is a dict from their values, as a tuple if there are several, to rows.
    """
    from cilogic.script.network_edits import built

    return BayesianNetwork(built(tables, parents or {}))


def _html(network: Network | None, description: str, notices: Sequence[str]) -> str:
    from cilogic.render.notebook import picture_html
    from cilogic.render.pictures import network_picture

    return picture_html(network_picture(network) if network else None, description, notices)


def _suffix(path: str | PathLike[str], known: list[str], kind: str) -> str:
    if (suffix := Path(path).suffix.lower()) not in known:
        message = f"{kind} is not saved in this format"
        raise InputError("network-format", message, Place(str(path)), f"end the name in {' or '.join(known)}")
    return suffix
