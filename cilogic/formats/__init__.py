"""Networks from files, from text and from other libraries' objects."""

from __future__ import annotations

import os
import re
from pathlib import Path

from cilogic import files
from cilogic.errors import InputError, LimitError, Place, nearest
from cilogic.formats import bif, diagrams, hugin, objects, uai
from cilogic.formats.builder import NetworkBuilder
from cilogic.formats.scanner import MANY, shown
from cilogic.logic.influence import InfluenceDiagram
from cilogic.logic.network import Network
from cilogic.wording import tool

MAX_NETWORK_BYTES = 32 * 2**20
_OPENING = re.compile(
    rf"""\s* (?: (?:[%#]|//) [^\n]* \n \s* ){MANY}
    (?: (?P<xml> < )
      | (?P<bif> (?:network|variable) [^{{\n]* (?:\n\s*)? \{{ )
      | (?P<hugin> net \s* \{{ | (?:class|node|discrete|continuous|decision|utility) \s [^{{\n]* (?:\n\s*)? \{{ )
      | (?P<uai> (?:bayes|markov) \s+ [0-9\#] )
      | (?P<dne> bnet \s+ \w+ \s* \{{ )
      | (?P<dsc> belief \s network \s+ " )
    )""",
    re.VERBOSE | re.IGNORECASE,
)
# Programs declare UTF, ASCII and Latin-1 whatever they write, so those say nothing.
_XML_ENCODING = re.compile(
    rb"""\s*<\?xml[^>]{,99}encoding ?= ?["'](?!utf|(?:us-)?ascii|(?:iso-8859|latin)-?1\b)([\w.-]{1,40})""", re.I
)
EXTENSIONS = {".bif": "bif", ".net": "hugin", ".uai": "uai", ".xml": "xml", ".bifxml": "xml", ".xdsl": "xml"}
_FORMATS = "cilogic reads BIF, XMLBIF, Hugin NET, XDSL and UAI"


def example_networks() -> list[str]:
    return sorted(path.stem for path in (files.shipped("proofs") / "networks").glob("*.bif"))


def load_network(source: object, folder: Path | None = None) -> Network:
    """The network in a file (relative to `folder`), a shipped example, or a pgmpy or pyAgrum object."""
    if isinstance(source, Network):
        return source
    if not isinstance(source, str | os.PathLike):
        builder = NetworkBuilder(f"<{type(source).__name__}>")
        objects.read(source, builder)
        return builder.network()
    name = os.fsdecode(source)
    path = Path(folder or "", name)
    if not os.path.isfile(path) and name in example_networks():
        return load_example(name)
    if not os.path.lexists(path):
        raise InputError("unreadable-file", "there is no such file", Place(str(path)), _missing_file_hint(path))
    return _read_file(path).network(os.path.abspath(path))


def load_example(name: str) -> Network:
    """One of `example_networks()`, whatever the working directory holds."""
    path = files.shipped("proofs") / "networks" / f"{name}.bif"
    return _read(files.read_text(path), str(path)).network(name)


def read_network(text: str, name: str) -> Network:
    """The network in `text`. Errors give `name` as the file."""
    return _read(_tidied(text, name), name).network()


def load_diagram(source: object) -> InfluenceDiagram:
    """The influence diagram in an XDSL, Hugin NET or BIFXML file, or in a pyAgrum object."""
    if not isinstance(source, str | os.PathLike):
        builder = NetworkBuilder(f"<{type(source).__name__}>", is_diagram=True)
        objects.read(source, builder)
        return builder.diagram()
    path = Path(os.fsdecode(source))
    return _read_file(path, is_diagram=True).diagram(os.path.abspath(path))


def load_network_or_diagram(path: Path, may_split: bool = True) -> Network | InfluenceDiagram:
    """Whichever the file holds. Unless it `may_split`, a node with many causes has one table, or is refused."""
    builder = _read_file(path, True, may_split)
    return (builder.diagram if builder.has_diagram_nodes else builder.network)(os.path.abspath(path))


def read_diagram(text: str, name: str) -> InfluenceDiagram:
    """The influence diagram in `text`. Errors give `name` as the file."""
    return _read(_tidied(text, name), name, is_diagram=True).diagram()


def _tidied(text: str, name: str) -> str:
    if len(text) > MAX_NETWORK_BYTES:
        raise LimitError("file-too-large", f"the text holds more than {MAX_NETWORK_BYTES >> 20} MiB", Place(name))
    return files.tidy(text)


def decode_file(data: bytes, file: str | None = None) -> str:
    """The text of a file that may be XML, which names its own encoding."""
    declared = _XML_ENCODING.match(data)
    return files.decode(data, file, [declared[1].decode()]) if declared else files.decode(data, file)


def _read_file(path: Path, is_diagram: bool = False, may_split: bool = True) -> NetworkBuilder:
    return _read(decode_file(files.read_bytes(path, MAX_NETWORK_BYTES), str(path)), str(path), is_diagram, may_split)


def _read(text: str, file: str, is_diagram: bool = False, may_split: bool = True) -> NetworkBuilder:
    """The opening tells the format, since tools disagree on extensions. Failing that, the extension does."""
    opening, builder = _OPENING.match(text), NetworkBuilder(file, is_diagram, may_split)
    kind = opening.lastgroup if opening else EXTENSIONS.get(os.path.splitext(file.lower().removesuffix(".gz"))[1])
    if kind == "xml":
        _read_xml(text, builder)
    elif kind == "hugin":
        hugin.read(text, builder)
    elif kind == "uai":
        uai.read(text, builder)
    elif kind == "bif" or (kind is None and "variable" in text.lower()):
        bif.read(text, builder)
    else:
        found = f"is in the {kind.upper()} format" if kind else "holds no network in a known format"
        raise InputError("unknown-format", f"the file {found}", Place(file), _FORMATS)
    return builder


def _read_xml(text: str, builder: NetworkBuilder) -> None:
    from cilogic.formats import markup, xdsl, xmlbif

    root = markup.parse(text, builder.file)
    if root.tag not in ("bif", "smile"):
        message = f"XML that starts with {shown(f'<{root.tag}>')} is not read"
        raise InputError("unknown-format", message, root.place, _FORMATS)
    (xmlbif.read if root.tag == "bif" else xdsl.read)(root, builder)


def _missing_file_hint(path: Path) -> str:
    examples = example_networks()
    if not path.suffix[1:].isalpha() and any(sign in str(path) for sign in "(="):
        return "the network comes first, and then the query or the evidence"
    if (stem := path.name.partition(".")[0].lower()) in examples:
        return f"for the shipped example, write `{stem}`"
    if stem in diagrams.EXAMPLES:
        return f"the shipped `{stem}` is an influence diagram, which is for {tool('decide')}"
    return nearest(path.name, examples) or f"the shipped examples are {', '.join(examples)}"
