"""Fixtures that drive a headless browser. In a test file: `from tests.browser import browser, page  # noqa: F401`."""

import os
import shutil
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest

# The first has no windows of its own to draw, which saves much of the time.
_PROGRAMS = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
_FIREFOXES = ["firefox-esr", "firefox"]
# A test is over before more processes, or optimized WebAssembly, would pay for themselves.
_PREFERENCES = {
    "fission.autostart": False,
    "dom.ipc.processPrelaunch.enabled": False,
    "javascript.options.wasm_optimizingjit": False,
    "ui.prefersReducedMotion": 1,
}


def chromium():
    """The browser named by CILOGIC_CHROMIUM, or else the one on the PATH. Skips the test if there is none."""
    return _launched("chromium", _PROGRAMS, args=_FLAGS)


def firefox():
    """Likewise with CILOGIC_FIREFOX. It is an ordinary Firefox, driven by WebDriver BiDi."""
    return _launched("firefox", _FIREFOXES, channel="moz-firefox", firefox_user_prefs=_PREFERENCES)


@contextmanager
def _launched(kind, programs, **options):
    playwright = pytest.importorskip("playwright.sync_api")
    names = [os.environ.get(f"CILOGIC_{kind.upper()}"), *programs]
    program = next(filter(None, map(shutil.which, filter(None, names))), None)
    if program is None:
        pytest.skip(f"{kind.capitalize()} is not installed")
    with playwright.sync_playwright() as driver:
        launched = getattr(driver, kind).launch(executable_path=program, **options)
        yield launched
        launched.close()


# For one module at a time: Playwright keeps an event loop running, which other tests must not meet.
@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser):
    """A fresh page. The test fails if a script throws, or if the page asks for anything beyond loopback."""
    context = browser.new_context(viewport={"width": 1280, "height": 800})
    context.set_default_timeout(20_000)
    faults = []

    def is_outside(url):
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and parts.hostname not in ("127.0.0.1", "localhost", "::1")

    def refuse(route):
        faults.append(f"the page asked for {route.request.url}")
        route.abort()

    context.route(is_outside, refuse)
    opened = context.new_page()
    opened.on("pageerror", lambda error: faults.append(str(error)))
    yield opened
    context.close()
    assert not faults
