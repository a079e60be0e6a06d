"""A document as Jupyter shows it."""

from __future__ import annotations

from dataclasses import replace
from html import escape

from cilogic.render.document import Document
from cilogic.render.drawing import html_text
from cilogic.render.html import html_page
from cilogic.render.text import answer_text

_LONGEST_TEXT = 100_000


def notebook_html(document: Document, untraced: Document) -> str:
    """The answer, and below it the traced document, in a frame so that its styles and the notebook's stay apart."""
    has_frame = bool(document.parts or document.models or document.picture)
    # The answer and its notes stand outside the frame, which an untrusted notebook and GitHub both remove.
    text = untraced.summary if has_frame else answer_text(untraced)
    if len(text) > _LONGEST_TEXT:
        text = text[:_LONGEST_TEXT] + "…"
    text = "\n".join([text, *document.remarks]).strip()
    answer = f'<pre style="white-space: pre-wrap; overflow-wrap: anywhere">{html_text(text)}</pre>'
    if not has_frame:
        return answer
    framed = replace(document, question=[], answer=[], notes=[], notices=[], illustrations=document.models)
    style = f"width: 100%; height: {_height(document)}px; border: 1px solid #dde2ea; resize: vertical"
    page = escape(html_page(framed))
    return f'{answer}<iframe title="Trace" sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'


def _height(document: Document) -> int:
    lines = sum(len(grid.rows) + 4 for _, grid in document.models) + (11 if document.picture else 0)
    for part in document.parts:
        lines += 5 + len(part.premises) + sum(2 if section.title else len(section.rows) for section in part.sections)
    return min(120 + 29 * lines, 720)
