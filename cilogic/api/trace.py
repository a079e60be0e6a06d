"""Traces: a proof for people to read, in the terminal or as HTML, LaTeX or Markdown."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from cilogic.api.check import check
from cilogic.api.checked import Checked
from cilogic.api.found import Found
from cilogic.api.networks import input_files
from cilogic.api.result import Result
from cilogic.errors import InputError, Place
from cilogic.files import write_text
from cilogic.kernel import Proof
from cilogic.render.claims import Claim
from cilogic.render.document import Block, Detail, Document, Json
from cilogic.render.messages import error_json, error_text
from cilogic.render.pictures import MAX_NODES, MAX_STATES, Picture, diagram_picture, network_picture
from cilogic.render.sheets import is_handout
from cilogic.render.terminal import terminal_text
from cilogic.script.document import Script

if TYPE_CHECKING:
    from cilogic.logic.influence import InfluenceDiagram
    from cilogic.logic.network import Network
    from cilogic.structures.structure import Structure

Traceable: TypeAlias = "Result | Proof | Network | InfluenceDiagram | Structure"

_FORMATS = {".html": "html", ".htm": "html", ".tex": "latex", ".md": "markdown", ".txt": "text"}
_PICTURES = {".svg": "svg", ".dot": "dot"}
_TABLES_IN_TERMINAL = 40  # steps; a longer proof's tables would scroll its outline away


class Trace(Result):
    """Its verdict is that of what it traces, or `handout` for a blank sheet.

    `detail` is `outline`, `lines`, `tables` or `rules`.
    """

    def __init__(self, source: Traceable, detail: str | None = None) -> None:
        self.source, self.detail, self._result = source, _detail(detail), _as_result(source)
        self.verdict, self.notices, self._notes = self._result.verdict, self._result.notices, self._result._notes
        self._errors = self._result.errors if isinstance(self._result, Checked) else None
        if isinstance(self._result, Checked) and is_handout(self._result.scripts):
            self.verdict, self._errors = "handout", []
        self.file: Path | None = None
        self._documents: dict[Detail, Document] = {}

    def html(self, detail: str | None = None) -> str:
        """One page that needs no other file. It opens on the outline."""
        from cilogic.render.html import html_page

        return html_page(self.traced(self._level(detail, Detail.RULES)))

    def latex(self, detail: str | None = None) -> str:
        from cilogic.render.latex import latex_text

        level = self._level(detail, Detail.TABLES)
        return latex_text(self.traced(level), level)

    def markdown(self, detail: str | None = None) -> str:
        from cilogic.render.markdown import markdown_text

        level = self._level(detail, Detail.RULES)
        return markdown_text(self.traced(level), level)

    def text(self, detail: str | None = None) -> str:
        level = self._text_level(detail)
        return terminal_text(self.traced(level), level) + "\n"

    def svg(self) -> str:
        """The picture of the network or the structure."""
        from cilogic.render.drawing import svg

        return svg(self._picture()) + "\n"

    def dot(self) -> str:
        from cilogic.render.drawing import dot

        return dot(self._picture())

    def save(self, path: str | PathLike[str], inputs: Iterable[Path] = ()) -> None:
        """Write the format that the file's name asks for, and never over an input."""
        write_text(Path(path), getattr(self, format_of(path))(), [*inputs, *self._result.inputs()])
        self.file = Path(path)

    def traced(self, detail: Detail) -> Document:
        if detail not in self._documents:
            self._documents[detail] = self._result.traced(detail)
        return self._documents[detail]

    def output(self) -> str:
        if self.file:
            return super().output()
        level = self._text_level(None)
        return terminal_text(replace(self.traced(level), notices=()), level)

    def _repr_html_(self) -> str:
        from cilogic.render.notebook import framed_html

        return framed_html(self.traced(self._level(None, Detail.RULES)), self._result.document())

    def _fields(self) -> Json:
        fields: Json = {"trace_file": str(self.file)} if self.file else {"trace": self.text()}
        if self._errors is not None:
            fields["errors"] = list(map(error_json, self._errors))
        return fields

    def _answer(self) -> list[Block]:
        if self.file is None:
            return self._result._answer()
        return [*map(error_text, self._errors or ()), f"{self.verdict}: wrote {self.file}"]

    def _level(self, detail: str | None, default: Detail) -> Detail:
        return next(level for level in (_detail(detail), self.detail, default) if level is not None)

    def _text_level(self, detail: str | None) -> Detail:
        return self._level(detail, Detail.TABLES if self._result.steps <= _TABLES_IN_TERMINAL else Detail.LINES)

    def _picture(self) -> Picture:
        picture = self.traced(Detail.OUTLINE).picture
        if picture is None:
            hint = f"networks are drawn up to {MAX_NODES} nodes, and structures up to {MAX_STATES} states"
            raise InputError("no-picture", "there is no network or structure that is small enough to draw", hint=hint)
        return picture


class AnswerWithTrace(Trace):
    """What `--trace` gives: a result, with its trace either in a file or in place of its text."""

    def to_json(self) -> Json:
        return self._result.to_json() | self._fields()

    def output(self) -> str:
        return self._result.output() if self.file or not self._result.proofs else super().output()

    def messages(self) -> str:
        return (self._result.with_notices(f"the trace is in {self.file}") if self.file else self._result).messages()


class _LoneProof(Found):
    verdict = "proved"

    def __init__(self, proof: Proof) -> None:
        self._proof, self._network = proof, proof.context.network
        self.notices = self._network.notices if self._network else ()

    @property
    def proofs(self) -> Mapping[str, Proof]:
        return {"theorem": self._proof}

    def inputs(self) -> list[Path]:
        return input_files(self._network) if self._network else []

    def traced(self, detail: Detail) -> Document:
        return replace(super().traced(detail), title="A proof", answer=[])

    def _fields(self) -> Json:
        return {}

    def _answer(self) -> list[Block]:
        return [*Claim(self._proof).lines(spelt_out=True)]


class _Drawing(Result):
    verdict = "drawn"

    def __init__(self, drawn: Network | InfluenceDiagram | Structure) -> None:
        self._drawn, self.notices = drawn, drawn.notices

    def inputs(self) -> list[Path]:
        from cilogic.api.diagrams import diagram_files
        from cilogic.logic.influence import InfluenceDiagram
        from cilogic.logic.network import Network

        if isinstance(self._drawn, InfluenceDiagram):
            return diagram_files(self._drawn)
        return input_files(self._drawn) if isinstance(self._drawn, Network) else []

    def traced(self, detail: Detail) -> Document:
        from cilogic.logic.influence import InfluenceDiagram
        from cilogic.logic.network import Network

        document = Document("", title="A structure", notices=self.notices)
        if isinstance(self._drawn, Network):
            return replace(document, title="A network", answer=self._answer(), picture=network_picture(self._drawn))
        if isinstance(self._drawn, InfluenceDiagram):
            return replace(document, title="A diagram", answer=self._answer(), picture=diagram_picture(self._drawn))
        from cilogic.render.models import with_structure

        return with_structure(document, "Its states", self._drawn)

    def _fields(self) -> Json:
        return {}

    def _answer(self) -> list[Block]:
        return [repr(self._drawn).strip("<>")]


def trace(
    source: Traceable | Script | str | PathLike[str] | None = None,
    output: str | PathLike[str] | None = None,
    *,
    text: str | None = None,
    detail: str | None = None,
) -> Trace:
    """Trace a script's file or `text`, a Proof, or a result; or draw a network, a diagram or a structure.

    `output` ends in .html, .tex, .md or .txt, or for the picture alone in .svg or .dot.
    """
    if (source is None) == (text is None):
        raise InputError("usage", "give either something to trace, or a script as `text=`")
    _detail(detail)
    if output is not None:
        format_of(output)
    inputs = []
    if source is None:
        source = _with_theorems(check(text=text))
    elif isinstance(source, str | PathLike):
        inputs.append(Path(source))
        source = _loaded(source)
    elif isinstance(source, Script):
        source = Checked([source])
    elif isinstance(source, Trace):
        source = source.source
    result = Trace(source, detail)
    if output is not None:
        result.save(output, inputs)
    return result


def format_of(path: str | PathLike[str]) -> str:
    formats = _FORMATS | _PICTURES
    if (suffix := Path(path).suffix.lower()) not in formats:
        hint = "end it in .html, .tex, .md or .txt, or for the picture alone in .svg or .dot"
        raise InputError("trace-format", "this name does not say which format to write", Place(str(path)), hint)
    return formats[suffix]


def _detail(name: str | None) -> Detail | None:
    if name is not None and str(name).upper() not in Detail.__members__:
        raise InputError("usage", f"there is no detail `{name}`", hint="use outline, lines, tables or rules")
    return None if name is None else Detail[name.upper()]


def _as_result(source: Traceable) -> Result:
    if isinstance(source, Result):
        return source
    if isinstance(source, Proof):
        return _LoneProof(source)
    from cilogic.logic.influence import InfluenceDiagram
    from cilogic.logic.network import Network
    from cilogic.structures.structure import Structure

    if isinstance(source, Network | InfluenceDiagram | Structure):
        return _Drawing(source)
    hint = "give a script's file, a proof, a result, a network, a diagram or a structure"
    raise InputError("usage", f"a {type(source).__name__} has no trace", hint=hint)


def _with_theorems(checked: Checked) -> Traceable:
    """A script with nothing but a graph or a network is drawn."""
    (script,) = checked.scripts
    if script.theorems:
        return checked
    if script.errors or script.vocabulary.network is None:
        raise checked.errors[0]
    return script.vocabulary.network


def _loaded(name: str | PathLike[str]) -> Traceable:
    """The structure, the network or else the checked script of this name."""
    suffix = Path(name).suffix.lower()
    is_name = not suffix and not Path(name).exists()
    if suffix == ".toml" or is_name:
        from cilogic.api.structures import example_structures, load_structure

        if suffix or name in example_structures():
            return load_structure(name)
    if suffix != ".cil":
        from cilogic.formats import EXTENSIONS, example_networks, load_network, load_network_or_diagram

        if suffix in (*EXTENSIONS, ".gz") or (is_name and name in example_networks()):
            return load_network_or_diagram(Path(name)) if Path(name).is_file() else load_network(name)
    return _with_theorems(check(name))
