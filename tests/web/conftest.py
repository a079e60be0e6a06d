import http.client
import json
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest

from cilogic.web.server import Playground
from tests.web.hosting import WebSpace, made_site
from tests.web.samples import written_sheet


@pytest.fixture(scope="package")
def playground():
    with Playground(0, 60, 1024) as running:
        yield running


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """A site with one sheet, in a folder of a web space."""
    root = tmp_path_factory.mktemp("space")
    made_site(root / "logic", written_sheet(tmp_path_factory.mktemp("course")))
    with WebSpace(root) as space:
        yield SimpleNamespace(url=f"{space.url}logic/", folder=root / "logic")


@pytest.fixture
def ask(playground):
    """One request to the test's own playground. A `body` that is not bytes is sent as JSON."""

    def send(path, body=None, method=None, **headers):
        headers = {"Content-Type": "application/json"} | {key.replace("_", "-"): text for key, text in headers.items()}
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        connection = http.client.HTTPConnection(urlsplit(playground.url).netloc, timeout=90)
        try:
            connection.request(method or ("GET" if body is None else "POST"), path, data, headers)
            response = connection.getresponse()
            text = response.read().decode()
        finally:
            connection.close()
        fields = json.loads(text) if response.headers.get_content_type() == "application/json" else {}
        code = fields["errors"][0]["code"] if fields.get("errors") else None
        return SimpleNamespace(status=response.status, headers=response.headers, text=text, json=fields, code=code)

    return send
