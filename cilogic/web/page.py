"""The one page, as the server gives it and as a site holds it."""

from __future__ import annotations

import secrets
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template

from cilogic.api.playground.forms import forms

# Named here, since on Windows the registry may call a script plain text.
MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml", ".txt": "text/plain"}
NOTHING = "default-src 'none'; base-uri 'none'; form-action 'none'"
# A trace's frame is a sandbox, from which it can call nothing. It inherits this policy, so its script gets the nonce.
_POLICY = (
    NOTHING + "; script-src 'self' 'nonce-{}'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "font-src data:; connect-src 'self'; worker-src 'self'; frame-src blob:"
)
_FOLDER = Path(__file__).parent


class Page(NamedTuple):
    html: str
    policy: str  # what the page may load and run; it says so itself too, so that it needs no header


def page(catalogue: Mapping[str, object], static: str, site: Mapping[str, object] | None = None) -> Page:
    """`static` is where its assets are. `site` tells it how to run Python itself, in place of calling a server."""
    nonce = secrets.token_urlsafe()
    policy = _POLICY.format(nonce)
    data = {**catalogue, "site": site, "nonce": nonce}
    return Page(_template().render(catalogue=data, forms=forms(), static=static, policy=policy), policy)


def assets() -> dict[str, Path]:
    return {path.name: path for path in sorted((_FOLDER / "static").iterdir()) if path.suffix in MEDIA_TYPES}


@cache
def _template() -> Template:
    environment = Environment(
        loader=FileSystemLoader(_FOLDER / "templates"), autoescape=True, undefined=StrictUndefined
    )
    environment.policies["json.dumps_kwargs"] = {}  # menus keep their order
    return environment.get_template("playground.html")
