"""A document as Jupyter shows it. A notebook stores every output, so a result shows as much as fits in 80 kB."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from html import escape
from itertools import accumulate, islice

from cilogic.render.document import Detail, Document, Section, clipped
from cilogic.render.drawing import html_text, svg
from cilogic.render.html import html_figures, html_page
from cilogic.render.pictures import Picture
from cilogic.render.text import answer_text

MOST_BYTES = 80_000
_LONGEST_TEXT = 8000  # characters
_MOST_BARS = 200
_MOST_FIGURE_BYTES = 48_000
_MOST_STEPS = {Detail.RULES: 40, Detail.TABLES: 100, Detail.LINES: 2000}  # a longer proof would not fit anyway
_MORE = "<p><small>{} <code>cilogic.trace</code> shows all of it.</small></p>"


def notebook_html(document: Document, traced: Callable[[Detail], Document], steps: int) -> str:
    """The answer, its bars and tables, and below them the trace, unfolded as far as there is room for."""
    bars = dict(islice(document.bars.items(), _bars_that_fit(document)))
    figures = html_figures(replace(document, bars=bars)) if bars or document.models else ""
    if _size(figures) > _MOST_FIGURE_BYTES:
        figures = _MORE.format("A table is too large to keep in a notebook.")
    elif len(bars) < len(document.bars):
        figures += _MORE.format(f"These are {len(bars):,} of the {len(document.bars):,} distributions.")
    # Where each number has its bar, the text keeps only what they rest on.
    text = document.grounds if len(bars) > 1 else document.summary if figures or steps else answer_text(document)
    answer = _answer(text, document) + figures
    for trace, is_whole in _ever_shorter(traced, steps):
        shown = (
            _frame(replace(trace, answer=[], bars={})) if trace.parts or trace.illustrations or trace.picture else ""
        )
        if _size(answer + shown) <= MOST_BYTES:
            return answer + shown + ("" if is_whole else _MORE.format("The trace is shortened here."))
    return answer + _MORE.format("The trace is too long to keep in a notebook.")


def framed_html(trace: Document, untraced: Document) -> str:
    """The answer, and below it a whole trace that was asked for."""
    if not (trace.parts or trace.models or trace.picture):
        return _answer(answer_text(untraced), trace)
    return _answer(untraced.summary, trace) + _frame(replace(trace, answer=[], illustrations=trace.models))


def picture_html(picture: Picture | None, description: str, notices: Sequence[str]) -> str:
    """A network or a diagram as an image, which a notebook shows even if it is not trusted."""
    text = _answer(description.strip("<>"), Document("", notices=notices))
    if picture is None:
        return text
    drawing = b64encode(svg(picture).encode()).decode()
    image = f'<img alt="{picture.title}" style="background: #fff" src="data:image/svg+xml;base64,{drawing}">'
    return text + (image if _size(image) <= MOST_BYTES else _MORE.format("Its picture is too large to keep here."))


def _ever_shorter(traced: Callable[[Detail], Document], steps: int) -> Iterator[tuple[Document, bool]]:
    trace = None
    for detail, most in _MOST_STEPS.items():
        if steps <= most:
            yield (trace := traced(detail)), detail == Detail.RULES
    if trace:
        outlined = [
            replace(part, sections=[Section(each.phrase(), []) for each in part.outline]) for part in trace.parts
        ]
        for parts in (outlined, [replace(part, sections=[]) for part in trace.parts], []):
            yield replace(trace, parts=parts), False
        if trace.illustrations:
            yield replace(trace, parts=[], picture=None), False


def _bars_that_fit(document: Document) -> int:
    totals = accumulate(map(len, document.bars.values()))
    return sum(total <= _MOST_BARS for total in totals)


def _answer(text: str, document: Document) -> str:
    """The answer and its notes stand outside the frame, which an untrusted notebook and GitHub both remove."""
    pieces = [text, "\n".join(document.remarks)]
    shown = "\n".join(clipped(piece, _LONGEST_TEXT) for piece in pieces)
    return f'<pre style="white-space: pre-wrap; overflow-wrap: anywhere">{html_text(shown.strip())}</pre>'


def _frame(trace: Document) -> str:
    """In a frame, its styles and the notebook's stay apart."""
    page = escape(html_page(replace(trace, question=[], notes=[], notices=[])), quote=False).replace("'", "&#39;")
    style = f"width: 100%; height: {_height(trace)}px; border: 1px solid #dde2ea; resize: vertical"
    return f"""<iframe title="Trace" sandbox="allow-scripts" style="{style}" srcdoc='{page}'></iframe>"""


def _height(document: Document) -> int:
    lines = sum(len(grid.rows) + 4 for _, grid in document.models) + (11 if document.picture else 0)
    lines += 2 * len(document.introduction)
    for part in document.parts:
        lines += 5 + len(part.premises) + 2 * len(part.plan)
        lines += sum(2 if section.title else len(section.rows) for section in part.sections)
    return min(120 + 29 * lines, 720)


def _size(html: str) -> int:
    """In a notebook's JSON, where each line is a string of its own."""
    return len(html.encode()) + html.count('"') + 14 * html.count("\n")
