"""XML as a small tree that knows its lines. Entities are refused, so nothing is fetched and nothing expands."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from xml.parsers import expat

from cilogic.errors import InputError, LimitError, Place
from cilogic.formats.scanner import shown

MAX_ELEMENTS = 1_000_000
MAX_DEPTH = 100
# The text is decoded already, and JavaBayes writes a declaration that XML forbids: `<?XML VERSION="1.0"?>`.
_DECLARATION = re.compile(r"\s*<\?xml\s[^>]*>", re.IGNORECASE)


@dataclass(slots=True)
class Element:
    """Tags and attributes' names are in lower case."""

    tag: str
    attributes: dict[str, str]
    place: Place
    children: list[Element] = field(default_factory=list)
    pieces: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        if self.children:
            raise self.children[0].misplaced(self)
        return "".join(self.pieces).strip()

    def all(self, *tags: str) -> list[Element]:
        return [child for child in self.children if child.tag in tags]

    def one(self, tag: str) -> Element:
        found = self.all(tag)
        if len(found) != 1:
            message = f"{shown(f'<{self.tag}>')} needs one `<{tag}>`, but has {len(found)}"
            raise InputError("network-syntax", message, found[1].place if found else self.place)
        return found[0]

    def optional_text(self, tag: str) -> str:
        return self.one(tag).text if self.all(tag) else ""

    def attribute(self, name: str) -> str:
        if name not in self.attributes:
            raise InputError("network-syntax", f"{shown(f'<{self.tag}>')} has no `{name}`", self.place)
        return self.attributes[name]

    def misplaced(self, parent: Element) -> InputError:
        message = f"cilogic does not read {shown(f'<{self.tag}>')} inside {shown(f'<{parent.tag}>')}"
        return InputError("network-syntax", message, self.place)


def parse(text: str, file: str) -> Element:
    """The root element."""
    if declaration := _DECLARATION.match(text):
        text = "\n" * declaration[0].count("\n") + text[declaration.end() :]
    parser = expat.ParserCreate("utf-8")
    parser.buffer_text = parser.specified_attributes = True
    stack = [Element("", {}, Place(file))]
    count = 0

    def here() -> Place:
        return Place(file, parser.CurrentLineNumber, parser.CurrentColumnNumber + 1)

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal count
        count += 1
        if count > MAX_ELEMENTS or len(stack) > MAX_DEPTH:
            limit = f"{MAX_ELEMENTS:,} elements, nested {MAX_DEPTH} deep"
            raise LimitError("network-too-large", f"the XML is past the limit of {limit}", here())
        element = Element(tag.lower(), {name.lower(): value for name, value in attributes.items()}, here())
        stack[-1].children.append(element)
        stack.append(element)

    def entity(name: str, *_: object) -> None:
        raise InputError("xml-entity", f"the XML entity {shown(name)} is not read", here(), "write its text in place")

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: stack.pop()
    parser.CharacterDataHandler = lambda piece: stack[-1].pieces.append(piece)
    parser.EntityDeclHandler = parser.SkippedEntityHandler = entity
    try:
        parser.Parse(text.encode(errors="surrogatepass"), True)
    except expat.ExpatError as error:
        place = Place(file, error.lineno, error.offset + 1)
        raise InputError("network-syntax", f"the XML is broken: {expat.ErrorString(error.code)}", place) from None
    return stack[0].children[0]
