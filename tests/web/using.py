"""What a user does on the page."""

from pathlib import Path

import pytest

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=40_000)


@pytest.fixture
def opened(page, playground):
    refused = []
    page.on("console", lambda message: "Content Security Policy" in message.text and refused.append(message.text))
    page.goto(playground.url)
    expect(page.locator("#status")).to_have_text("1 of 2 complete")
    yield page
    assert not refused


def write(opened, text):
    opened.get_by_label("Script", exact=True).focus()
    opened.keyboard.press("ControlOrMeta+a")
    opened.keyboard.insert_text(text)


def open_file(opened, name, data, button="Open…"):
    with opened.expect_file_chooser() as chooser:
        press(opened, button)
    chooser.value.set_files({"name": name, "mimeType": "text/plain", "buffer": data})


def downloaded(opened, button="Download"):
    with opened.expect_download() as download:
        opened.get_by_role("button", name=button, exact=True).click()
    return Path(download.value.path()).read_text(encoding="utf-8")


def press(scope, button):
    scope.get_by_role("button", name=button, exact=True).click()


def run(opened, tab, **fields):
    opened.get_by_role("tab", name=tab).click()
    panel = opened.locator(f"#{tab.lower()}")
    for name, text in fields.items():
        panel.locator(f"[name={name}]").fill(text)
    panel.locator("[type=submit]").click()
    return panel
