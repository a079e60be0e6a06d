"""The playground's addresses, and who may call them."""

from __future__ import annotations

import re
from collections.abc import Mapping

from flask import Flask, Response, abort, g, jsonify, request
from werkzeug.exceptions import HTTPException

from cilogic.api.playground.catalogue import catalogue
from cilogic.api.playground.jobs import JOBS, JobCall, PageData, failure
from cilogic.errors import CilogicError, InputError, LimitError
from cilogic.web.page import MEDIA_TYPES, NOTHING, assets, page
from cilogic.workers import Lane, never

MAX_REQUEST_BYTES = 4 * 2**20
_LOOPBACK = re.compile(r"(?:127\.0\.0\.1|localhost)(?::[0-9]{1,5})?")
_HINTS = {
    "timeout": "`cilogic serve --timeout SECONDS` allows longer",
    "out-of-memory": "`cilogic serve --memory MIB` allows more",
}


def create_app(lanes: Mapping[str, Lane[JobCall, PageData]]) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
    app.before_request(_admit)
    app.after_request(_protect)
    app.register_error_handler(Exception, _refuse)
    files = assets()

    @app.get("/")
    def index() -> str:
        html, g.policy = page(catalogue(), "static")
        return html

    @app.get("/static/<name>")
    def asset(name: str) -> Response:
        path = files.get(name) or abort(404)
        return Response(path.read_bytes(), mimetype=MEDIA_TYPES[path.suffix])

    @app.post("/api/<name>")
    def job(name: str) -> Response:
        if name not in JOBS:
            abort(404)
        abandoned = request.environ.get("waitress.client_disconnected", never)
        lane, fields = lanes[JOBS[name].lane], _fields(JOBS[name].fields)
        try:
            return jsonify(lane.run((name, fields, lane.seconds), abandoned))
        except LimitError as error:
            error.hint = _HINTS.get(error.code)
            raise

    return app


def _admit() -> None:
    host = request.headers.get("Host", "")
    if not _LOOPBACK.fullmatch(host):  # another site's name can be pointed at this machine
        abort(403, "the playground answers to 127.0.0.1 and localhost only")
    foreign = request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
    follows_link = request.path == "/" and request.headers.get("Sec-Fetch-Dest") == "document"
    if request.headers.get("Origin", f"http://{host}") != f"http://{host}" or (foreign and not follows_link):
        abort(403, "the playground answers its own page only")
    # No form can send this type, and a script elsewhere must first ask for a permission that is never given.
    if request.method == "POST" and request.mimetype != "application/json":
        abort(415, "a request's type must be application/json")


def _fields(names: tuple[str, ...]) -> dict[str, str]:
    try:
        given = request.get_json(silent=True)
    except RecursionError:
        given = None
    if not isinstance(given, dict) or not all(name in names and isinstance(given[name], str) for name in given):
        raise InputError("bad-request", f"the request must be a JSON object of these texts: {', '.join(names)}")
    return given


def _protect(response: Response) -> Response:
    response.headers["Content-Security-Policy"] = g.get("policy", NOTHING) + "; frame-ancestors 'none'"
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Cross-Origin-Resource-Policy"] = "same-origin"
    response.headers["Cache-Control"] = "no-store"
    return response


def _refuse(error: Exception) -> tuple[Response, int]:
    status = {InputError: 400, LimitError: 200}.get(type(error), 500) if isinstance(error, CilogicError) else 500
    if isinstance(error, HTTPException):
        status = error.code or 500
        if status == 413:
            message = f"the playground takes up to {MAX_REQUEST_BYTES >> 20} MiB at a time"
            error = LimitError("request-too-large", message, hint="the `cilogic` command takes larger files")
        else:
            error = InputError("bad-request", error.description or error.name)
    return jsonify(failure(error)), status
