"""What a user does on the page."""

from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest

from tests.browser import chromium, firefox

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=60_000)

BROWSERS = {"chromium": chromium, "firefox": firefox}
_WAYS = ["serve-chromium"] + [
    pytest.param(way, marks=[pytest.mark.matrix, pytest.mark.xdist_group(way)])
    for way in ("site-chromium", "serve-firefox", "site-firefox")
]
# The page follows its storage, as it does when another window has changed that.
_FORGET = """() => {
  localStorage.clear();
  sessionStorage.clear();
  dispatchEvent(new Event("storage"));
  for (const menu of document.querySelectorAll("[data-role=menu]")) {
    menu.value = menu.querySelector("[value^='shipped:']").value;
    menu.dispatchEvent(new Event("input"));
  }
  document.getElementById("hints").checked = false;
  document.getElementById("tab-rules").click();
}"""
_CATCH_DOWNLOAD = """() => ({ text: new Promise((resolve) => {
  const [{ createObjectURL }, blobs] = [URL, new Map()];
  URL.createObjectURL = (blob) => [...blobs.set(createObjectURL(blob), blob).keys()].pop();
  HTMLAnchorElement.prototype.click = function () {
    URL.createObjectURL = createObjectURL;
    resolve(blobs.get(this.href).text());
  };
}) })"""
_CATCH_DIALOG = """() => {
  const dialog = { isOpen: false };
  document.getElementById("file").onclick = (event) => {
    event.preventDefault();
    dialog.isOpen = true;
  };
  return dialog;
}"""
_PASTE = """async (text) => {
  const { editor: { view } } = await import(new URL("documents.js", document.querySelector("script[src]").src));
  view.dispatch(view.state.replaceSelection(text), { userEvent: "input.paste" });
}"""
_CALL = """async (question) => {
  const { call } = await import(new URL("requests.js", document.querySelector("script[src]").src));
  return call(...question);
}"""


def watched(browser):
    """A new page, and the list of what it does wrong: throwing, breaking its policy, or calling another host."""
    context, faults = browser.new_context(viewport={"width": 1280, "height": 800}), []
    context.set_default_timeout(60_000)
    page = context.new_page()
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda said: "Security Policy" in said.text.replace("-", " ") and faults.append(said.text))
    context.on("request", lambda sent: urlsplit(sent.url).hostname in (None, "127.0.0.1") or faults.append(sent.url))
    return page, faults


@pytest.fixture(scope="module", params=_WAYS)
def window(request):
    """One page for all of a module's tests, since a site's Python takes seconds to start."""
    way, name = request.param.split("-")
    url = request.getfixturevalue("playground" if way == "serve" else "site").url
    with BROWSERS[name]() as browser:
        page, faults = watched(browser)
        page.goto(url)
        yield SimpleNamespace(page=page, faults=faults, is_served=way == "serve", url=url)


@pytest.fixture
def opened(window):
    """The page as a new user finds it. The Rules tab is open, so that no trace is made for nothing."""
    page = window.page
    expect(page.locator("#unstarted")).to_have_count(0)
    page.evaluate(_FORGET)
    window.faults.clear()
    yield page
    page.unroute_all(behavior="ignoreErrors")
    for other in page.context.pages[1:]:
        other.close()
    assert not window.faults


def second_window(opened):
    other = opened.context.new_page()
    other.goto(opened.url)
    expect(other.locator("#unstarted")).to_have_count(0)
    return other


def tab(opened, name):
    opened.get_by_role("tab", name=name).click()
    return opened.locator(f"#{name.lower()}")


def traced(panel):
    return panel.frame_locator("iframe").locator("body")


def write(opened, text):
    opened.get_by_label("Script", exact=True).focus()
    opened.keyboard.press("ControlOrMeta+a")
    paste(opened, text)


def paste(opened, text):
    """Playwright's own `insert_text` adds a line in Firefox."""
    opened.evaluate(_PASTE, text)


def open_file(opened, name, data, button="Open…"):
    dialog = opened.evaluate_handle(_CATCH_DIALOG)  # in Firefox, Playwright can answer only a page's first
    press(opened, button)
    assert dialog.evaluate("({ isOpen }) => isOpen")
    opened.set_input_files("#file", {"name": name, "mimeType": "text/plain", "buffer": data})


def downloaded(opened, button="Download"):
    if opened.context.browser.browser_type.name == "firefox":  # it tells Playwright of no download
        offer = opened.evaluate_handle(_CATCH_DOWNLOAD)
        press(opened, button)
        return offer.evaluate("({ text }) => text")
    with opened.expect_download() as download:
        press(opened, button)
    return Path(download.value.path()).read_text(encoding="utf-8")


def press(scope, button):
    scope.get_by_role("button", name=button, exact=True).click()


def call(opened, job, **fields):
    """A job's answer, reached as the page reaches it."""
    return opened.evaluate(_CALL, [job, fields])


def run(opened, name, **fields):
    """The Proof tab needs no asking."""
    panel = tab(opened, name)
    for field, text in fields.items():
        panel.locator(f"[name={field}]").fill(text)
    if name != "Proof":
        panel.locator("[type=submit]").click()
    return panel
