"""A trace as one HTML page that needs nothing else. It unfolds without scripts; they add the highlighting."""

from __future__ import annotations

import json
from functools import cache, lru_cache

from jinja2 import Environment, FunctionLoader, StrictUndefined, Template
from markupsafe import Markup

from cilogic.logic.numbers import decimal_text
from cilogic.render import template
from cilogic.render.document import Document, Roles, tone
from cilogic.render.drawing import html_text, svg
from cilogic.render.messages import terminal_safe
from cilogic.render.notation import (
    LONGEST_EXACT_CELL,
    LONGEST_EXACT_NUMBER,
    SYMBOLS,
    abridged,
    short_number,
    tokens,
)
from cilogic.render.unfolding import printed
from cilogic.systems import rule_descriptions


def html_page(document: Document) -> str:
    used = {row.rule for row in document.rows()}
    rules = {
        name: {"title": rule.title, "statement": rule.statement, "conditions": rule.conditions}
        for name, rule in rule_descriptions().items()
        if name in used
    }
    rules |= {
        name: {"title": "A theorem", "statement": text, "conditions": ()} for name, text in document.lemmas.items()
    }
    picture = document.picture
    # Variables are numbered by their boxes, since a long proof repeats their names thousands of times.
    boxes = {box.name: index for index, box in enumerate(picture.boxes if picture else ())}

    def marks(roles: Roles) -> str:
        lists = [[boxes[name] for name in names if name in boxes] for names in (roles.event, roles.given, roles.other)]
        return json.dumps(lists, separators=(",", ":")) if any(lists) else ""

    return _template("trace.html").render(
        document=document,
        rules=rules,
        marks=marks,
        has_outline=any(part.outline for part in document.parts),
        has_tables=any(row.grid for row in document.rows()),
        drawing=Markup(svg(picture)) if picture else None,
        style=Markup(template("trace.css")),
        script=Markup(template("trace.js")),
    )


def html_figures(document: Document) -> str:
    """Its bars and its tables alone, to stand in another's page."""
    return _template("figures.html").render(document=document).strip()


@lru_cache(maxsize=4096)
def formula_html(text: str, longest_number: int = LONGEST_EXACT_NUMBER) -> Markup:
    """In symbols that the parser reads too. A long number shows its first digits, and holds its exact value."""
    pieces = []
    for kind, token in tokens(text):
        if kind == "name":
            pieces.append(f"<i>{html_text(token)}</i>")
        elif kind == "number" and (short := short_number(token, longest_number)) != token:
            pieces.append(f'<abbr title="{token}">{short}</abbr>')
        elif kind == "major":
            pieces.append(f'<span class="major">{SYMBOLS[token][0]}</span>')
        elif kind == "power":
            pieces.append(f"<sup>{token[1:]}</sup>")
        elif kind == "operator" and token[0] == "K":
            pieces.append(f"K<sub>{html_text(token[1:].removeprefix('_'))}</sub>")
        elif kind == "value":
            pieces.append(html_text("≠" + token[2:] if token[0] == "!" else token))
        else:
            pieces.append(SYMBOLS[token][0] if token in SYMBOLS else token if token in " ()," else html_text(token))
    return Markup("".join(pieces))


@cache
def _template(name: str) -> Template:
    environment = Environment(
        loader=FunctionLoader(template),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: terminal_safe(value) if type(value) is str else value,
    )
    environment.filters |= {
        "formula": formula_html,
        "brief": lambda text: abridged(text, 150),
        "cell": lambda text: formula_html(printed(text), LONGEST_EXACT_CELL),
        "tone": tone,
        "percent": lambda likelihood: f"{float(likelihood):.1%}",
        "decimal": lambda likelihood: decimal_text(likelihood, 4),
    }
    return environment.get_template(name)
