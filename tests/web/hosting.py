"""Making a site, and serving it as the plainest web space would."""

from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest

from cilogic.errors import InputError
from cilogic.web.site.build import write_site

_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def made_site(folder, *sheets, solutions=False):
    """Skips the test where npm and pip are absent, or cannot fetch."""
    try:
        return write_site(folder, sheets, solutions, print)
    except InputError as error:
        if error.code in ("missing-program", "fetch-failed"):
            pytest.skip(error.message)
        raise


class WebSpace(ThreadingHTTPServer):
    """It serves on the loopback interface, and while it `is_down` it hangs up on everyone."""

    def __init__(self, root):
        super().__init__(("127.0.0.1", 0), partial(_Handler, directory=root))
        self.url, self.is_down, self.asked = f"http://127.0.0.1:{self.server_port}/", False, []
        Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def verify_request(self, request, address):
        return not self.is_down

    def handle_error(self, request, address):
        """A page that is closed hangs up in the middle of a file."""

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


class _Handler(SimpleHTTPRequestHandler):
    def guess_type(self, path):
        return _TYPES.get(Path(path).suffix, "application/octet-stream")

    def log_message(self, *parts):
        self.server.asked.append(self.path)
