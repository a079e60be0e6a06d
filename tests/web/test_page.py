# ruff: noqa: F811
import random

import psutil

from tests.browser import browser, page  # noqa: F401
from tests.web.samples import pigeonhole
from tests.web.using import downloaded, expect, open_file, opened, press, run, write  # noqa: F401

START = "theorem t\n  show P(true) = 1\nproof\n"
PLACE_CURSOR = (
    "async (anchor) => (await import('/static/documents.js')).editor.view.dispatch({ selection: { anchor } })"
)


def test_type_a_wrong_line_see_why_and_fix_it(opened):
    write(opened, START + "\nqed")
    opened.keyboard.press("ArrowUp")
    opened.keyboard.type("1. P(true) = 1 by QU1")
    note = opened.locator("#editor .note")
    expect(note).to_contain_text("QU1 states P(a) >= 0")
    expect(note).to_contain_text("true, but not by that rule: by QU2 would do")
    expect(opened.locator("#editor .mark.rejected")).to_have_count(1)
    opened.keyboard.press("Backspace")
    opened.keyboard.type("2")
    expect(opened.locator("#status")).to_have_text("Valid: 1 of 1 complete")
    expect(note).to_have_count(0)
    expect(opened.locator("#editor .mark.accepted")).to_have_count(1)
    expect(opened.locator(".tok-keyword").first).to_have_css("color", "rgb(130, 54, 184)")


def test_advice_is_applied_and_keeps_the_comment(opened):
    write(opened, START + "  1. P(true) = 1\n     by Ineq 4  # why\nqed")
    opened.get_by_role("button", name="Apply").click()
    expect(opened.locator("#status")).to_contain_text("Valid")
    assert downloaded(opened) == START + "  1. P(true) = 1\n     by QU2  # why\nqed"


def test_an_exercise_is_started_and_finished_with_a_hint(opened):
    opened.select_option("#documents", "shipped:course/01_axioms.cil")
    opened.get_by_role("button", name="Start the proof").first.click()
    expect(opened.locator("#editor")).to_contain_text("by ?")
    opened.check("#hints")
    opened.get_by_role("button", name="Apply").click()
    expect(opened.locator("#status")).to_contain_text("1 of")


def test_a_derivation_unfolds_and_opens_in_the_editor(opened):
    panel = run(opened, "Derive", query="P(dysp=yes | smoke=yes)")
    section = panel.frame_locator("iframe").locator("details.section").first
    row = section.locator(".row").first
    expect(section).to_be_visible()
    expect(row).to_be_hidden()
    section.locator("summary").first.click()
    expect(row).to_be_visible()
    assert "0.552808" in downloaded(opened, "Download the trace")
    panel.get_by_role("button", name="Open in the editor").click()
    expect(opened.locator("#status")).to_have_text("Valid: 1 of 1 complete")


def test_prove_bounds_and_eval(opened):
    expect(run(opened, "Prove").locator(".verdict")).to_have_text("proved")
    expect(run(opened, "Prove", goal="P(B) >= 0.7").frame_locator("iframe").locator("body")).to_contain_text(
        "countermodel"
    )
    expect(run(opened, "Prove", goal="P(B) >=").locator(".note")).to_contain_text("In the goal")
    expect(run(opened, "Bounds").frame_locator("iframe").locator("body")).to_contain_text("<= P(B) <= ")
    opened.get_by_role("tab", name="Eval").click()
    opened.select_option("#eval [name=example]", label="kuhn")
    panel = run(opened, "Eval")
    expect(panel.locator(".answer")).to_contain_text("K2(card1=J) = 1/4")
    expect(panel.frame_locator("iframe").locator("body")).to_contain_text("JQ-bet")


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


def test_two_tabs_do_not_undo_each_other(opened, playground):
    other = opened.context.new_page()
    other.goto(playground.url)
    write(other, "# from the other tab")
    expect(opened.locator("#editor")).to_contain_text("# from the other tab")


def test_files_are_opened_as_people_save_them_and_none_is_overwritten(opened):
    open_file(opened, "a.cil", "# é ≤\r\n".encode("utf-16"))
    expect(opened.locator("#documents")).to_have_value("own:a.cil")
    assert downloaded(opened) == "# é ≤\n"
    open_file(opened, "a.cil", "# café".encode("cp1252"))
    expect(opened.locator("#documents")).to_have_value("own:a 2.cil")
    assert downloaded(opened) == "# café"
    open_file(opened, "a.png", bytes(range(256)))
    expect(opened.get_by_role("alert")).to_contain_text("a.png was not opened: the file is not text")


def test_odd_names_stay_text(opened):
    name = "=<img src=x>50%_</script>"
    text = f'theorem "{name}"\nshow P("{name}") = 1\nproof\n1. P("{name}") = 1 by QU2\nqed'
    open_file(opened, "=<i>%_.cil", text.encode())
    expect(opened.locator("#documents option:checked")).to_have_text("=<i>%_.cil")
    expect(opened.locator("#editor .note pre")).to_contain_text(name)
    expect(opened.locator("#theorems button")).to_have_text(name)
    for tab, fields in (("Proof", {}), ("Prove", {"goal": f'P("{name}") <= 1'})):
        body = run(opened, tab, **fields).frame_locator("iframe").locator("body")
        expect(body).to_contain_text(name)
        expect(body.locator("img")).to_have_count(0)
    expect(run(opened, "Derive", query=f'P("{name}")').locator(".note")).to_contain_text(name)
    expect(opened.locator("img[src=x], i")).to_have_count(0)


def test_slow_work_is_cancelled_and_lines_are_checked_meanwhile(opened, playground):
    expect(opened.locator("#proof iframe")).to_be_visible()
    worker = psutil.Process(playground.lanes["tools"].worker.pid)
    write(opened, pigeonhole())
    expect(opened.locator("#status")).to_have_text("Checking…")
    expect(opened.locator(".mark")).to_have_count(0)
    panel = run(opened, "Proof")
    write(opened, START + "1. P(true) = 1 by QU2\nqed")
    expect(opened.locator("#status")).to_contain_text("Valid")
    assert worker.is_running()
    panel.get_by_role("button", name="Cancel").click()
    expect(panel.locator(".verdict")).to_have_text("cancelled")
    expect(run(opened, "Proof").locator(".verdict")).to_have_text("valid")
    assert not worker.is_running()


def test_without_the_server_no_mark_is_left_standing(opened):
    opened.route("**/api/*", lambda route: route.abort())
    write(opened, START)
    expect(opened.get_by_role("alert")).to_contain_text("The server does not answer")
    expect(opened.locator(".mark")).to_have_count(0)


def test_typing_beside_notes_and_underlines_loses_no_text(opened):
    text, chance = "# a\ntheorem t\nshow A\nproof\n1. A by QU1\n2. A by MP 7\n\n3. (\nqed\nx", random.Random(0)
    write(opened, text)
    for _ in range(40):
        expect(opened.locator("#editor .note").first).to_be_attached()
        ends = [at for at, character in enumerate(text) if character == "\n" and at > 3]
        cursor = chance.choice(ends) + chance.choice([0, 1])
        opened.evaluate(PLACE_CURSOR, cursor)
        for key in chance.choices(["x", "7", "x", "Backspace", "Delete"], k=3):
            opened.keyboard.press(key)
            start, end = cursor - (key == "Backspace"), cursor + (key == "Delete")
            typed = key if len(key) == 1 else ""
            text, cursor = text[:start] + typed + text[end:], start + len(typed)
        if len(ends) < 5:
            opened.keyboard.insert_text("\nx\n")
            text = text[:cursor] + "\nx\n" + text[cursor:]
    assert downloaded(opened) == text


def test_a_theorem_from_an_impossible_network_says_so(opened):
    steps = "1. P(A) = p^2 + 2 by Ax\n2. P(A) <= 1 by auto\n3. false by Poly 1, 2"
    write(opened, f"param p\nnetwork\nP(A) = p^2 + 2\nend\ntheorem t\nshow false\nproof\n{steps}\nqed")
    expect(opened.locator("#theorems")).to_contain_text("from Ax(B)")
    expect(opened.locator("#notices")).to_contain_text("No parameter value is admissible")
