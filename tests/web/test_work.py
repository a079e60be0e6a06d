"""The playground loses no work. These tests reload the page, and do not wait for a site's Python to start again."""

# ruff: noqa: F811
import pytest

from tests.web.using import downloaded, expect, open_file, opened, press, second_window, tab, window, write  # noqa: F401

SHEET = "shipped:course/01_axioms.cil"
STORE = """(all) => {
  const prefix = location.pathname === "/" ? "cilogic:" : `cilogic${location.pathname}:`;
  for (const [key, text] of Object.entries(all)) localStorage.setItem(prefix + key, text);
}"""


@pytest.mark.parametrize(
    ("name", "subject", "question", "example"),
    [("Eval", "structure", "formula", "kuhn"), ("Derive", "network", "query", "sprinkler")],
)
def test_ones_own_text_and_question_outlast_examples_and_files(opened, name, subject, question, example):
    panel = tab(opened, name)
    menu, box, asked = (panel.locator(f"[name={each}]") for each in ("example", subject, question))
    press(panel, "New")
    box.fill("mine")
    asked.fill("my question")
    menu.select_option(label=example)
    if name == "Eval":
        box.press_sequentially(" ")
        expect(menu.locator("option:checked")).to_have_text("kuhn (edited)")
    asked.press_sequentially(" ")
    open_file(opened, "other.txt", b"opened", "Open a file…")
    expect(box).to_have_value("opened")
    opened.reload()
    menu.select_option(label=f"my {subject}")
    expect(box).to_have_value("mine")
    expect(asked).to_have_value("my question")


def test_work_survives_a_reload_a_change_of_file_and_a_reset(opened):
    write(opened, "# mine ½")
    opened.select_option("#documents", "shipped:basics.cil")
    opened.get_by_role("tab", name="Prove").click()
    opened.fill("[name=goal]", "P(Mine) >= 0")
    opened.reload()
    expect(opened.locator("[name=goal]")).to_have_value("P(Mine) >= 0")
    expect(opened.locator("#documents")).to_have_value("shipped:basics.cil")
    opened.select_option("#documents", label="welcome (edited)")
    assert downloaded(opened) == "# mine ½"
    press(opened, "Reset")
    expect(opened.locator("#editor")).to_contain_text("screening")
    opened.get_by_label("Script", exact=True).press("ControlOrMeta+z")
    expect(opened.locator("#editor")).to_contain_text("# mine ½")


def test_two_tabs_do_not_undo_each_other(opened):
    other = second_window(opened)
    write(other, "# from the other tab")
    expect(opened.locator("#editor")).to_contain_text("# from the other tab")


def test_what_reset_replaced_comes_back_after_a_reload_and_a_change_of_sheet(opened):
    opened.select_option("#documents", SHEET)
    write(opened, "# first try")
    press(opened, "Reset")
    write(opened, "# second try")
    press(opened, "Reset")
    opened.select_option("#documents", "shipped:basics.cil")
    expect(opened.get_by_role("button", name="Undo reset")).to_have_count(0)
    opened.reload()
    opened.select_option("#documents", SHEET)
    write(opened, "# third try")
    press(opened, "Undo reset")
    assert downloaded(opened) == "# second try"
    for label, text in (
        ("01_axioms (before reset).cil", "# first try"),
        ("01_axioms (after reset).cil", "# third try"),
    ):
        opened.select_option("#documents", label=label)
        assert downloaded(opened) == text


def test_undo_outlasts_a_change_of_sheet(opened):
    write(opened, "# by mistake")
    opened.select_option("#documents", SHEET)
    opened.select_option("#documents", label="welcome (edited)")
    opened.get_by_label("Script", exact=True).press("ControlOrMeta+z")
    expect(opened.locator("#editor")).to_contain_text("screening")


def test_two_windows_keep_their_own_sheets_and_each_others_work(opened):
    other = second_window(opened)
    other.select_option("#documents", SHEET)
    tab(opened, "Prove").locator("[name=premises]").fill("P(Mine) = 1")
    tab(other, "Prove").locator("[name=goal]").fill("P(Theirs) = 1")
    expect(other.locator("#prove [name=premises]")).to_have_value("P(Mine) = 1")
    tab(other, "Rules")
    opened.reload()
    expect(opened.locator("#documents option:checked")).to_have_text("welcome")
    expect(opened.locator("#prove [name=premises]")).to_have_value("P(Mine) = 1")
    expect(opened.locator("#prove [name=goal]")).to_have_value("P(Theirs) = 1")
    expect(opened.locator("#prove")).to_be_visible()
    expect(second_window(opened).locator("#rules")).to_be_hidden()


def test_a_text_that_this_window_has_not_seen_is_not_overwritten(opened):
    opened.get_by_label("Script", exact=True).focus()
    opened.evaluate(STORE, {"shipped:welcome.cil": "# unseen"})  # this raises no event here
    opened.keyboard.type("#")
    opened.select_option("#documents", label="welcome (other window).cil")
    assert downloaded(opened) == "# unseen"


def test_what_the_first_release_stored_is_still_there(opened):
    stored = {"shipped:gone.cil": "# old", "structure": "mine", "eval.example": "", "eval.formula": "p"}
    stored |= {"derive.example": "sprinkler", "derive.network": "pasted", "derive.query": "P(Rain)"}
    opened.evaluate(STORE, stored)
    opened.reload()
    for name, text in (("structure", "mine"), ("formula", "p"), ("query", "P(Rain)")):
        expect(opened.locator(f"[name={name}]")).to_have_value(text)
    tab(opened, "Derive").locator("[name=example]").select_option(label="my network")
    expect(opened.locator("[name=network]")).to_have_value("pasted")
    opened.select_option("#documents", label="gone.cil")
    assert downloaded(opened) == "# old"
