# ruff: noqa: F811
import gzip
import json
import random

import psutil
import pytest

from cilogic.api.playground.jobs import run_job
from cilogic.files import shipped
from cilogic.script.loading import library
from cilogic.systems import rule_descriptions
from tests.web.samples import slow_theorem
from tests.web.using import (  # noqa: F401
    call,
    downloaded,
    expect,
    open_file,
    opened,
    paste,
    press,
    run,
    second_window,
    tab,
    traced,
    window,
    write,
)

START = "theorem t\n  show P(true) = 1\nproof\n"
COUNT_ENDINGS = """() => {
  const { terminate } = Worker.prototype;
  window.endings = 0;
  Worker.prototype.terminate = function () {
    window.endings++;
    terminate.call(this);
  };
}"""
PLACE_CURSOR = """async (anchor) => {
  const { editor } = await import(new URL("documents.js", document.querySelector("script[src]").src));
  editor.view.dispatch({ selection: { anchor } });
}"""
# Both in one turn of the page's loop, so that no answer can come between them.
ASK_AND_EDIT = """async (text) => {
  const { editor } = await import(new URL("documents.js", document.querySelector("script[src]").src));
  document.querySelector("#derive form").requestSubmit();
  editor.replace(text);
}"""
COIN = "network\nP(A) = 0.25\nend\n"
SHOWN_FONT_SIZE = "(text) => parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a"


def on_network(opened, network, query):
    press(tab(opened, "Derive"), "New")
    return run(opened, "Derive", network=network, query=query)


def test_unfinished_is_not_invalid_and_the_trace_follows_the_script(opened):
    panel = tab(opened, "Proof")
    expect(opened.locator("#status")).to_have_text("1 of 2 complete")
    expect(panel.locator(".verdict")).to_have_text("unfinished")
    expect(traced(panel)).to_contain_text("part_and_whole")
    expect(traced(panel).locator(".bad")).to_have_count(0)
    write(opened, START + "1. P(true) = 1 by QU1\nqed")
    expect(panel.locator(".verdict")).to_have_text("invalid")
    write(opened, START + "1. P(true) = 1 by QU2\nqed")
    expect(panel.locator(".verdict")).to_have_text("valid")
    expect(panel.locator(".earlier")).to_have_count(0)


def test_tab_indents_and_enter_keeps_the_name_that_was_typed(opened):
    heading = 'import "basics.cil"\ntheorem t\nassume rain: P(A) = 1\nassume rainfall: P(B) = 1\nshow P(A) = 1\nproof\n'
    write(opened, heading)
    opened.keyboard.press("Tab")
    opened.keyboard.type("1. P(A) = 1 by rain")
    expect(opened.get_by_role("listbox").get_by_role("option").first).to_contain_text("rainP(A) = 1")
    opened.keyboard.press("Enter")
    opened.keyboard.type("2. P(B) = 1 by rainf")
    expect(opened.get_by_role("listbox").get_by_role("option")).to_have_count(1)
    opened.keyboard.press("Tab")
    opened.keyboard.press("Escape")
    opened.keyboard.press("Tab")
    expect(opened.get_by_label("Script", exact=True)).not_to_be_focused()
    assert downloaded(opened) == heading + "  1. P(A) = 1 by rain\n  2. P(B) = 1 by rainfall"


def test_a_slow_empty_completion_does_not_silence_the_next(opened, window):
    if not window.is_served:
        pytest.skip("only a server's answer can be held back")
    held, panel = [], tab(opened, "Proof")
    opened.route("**/api/complete", lambda route: held.append(route), times=1)
    write(opened, "theorem t\nassume rain: P(A) = 1\nshow P(A) = 1\nproof\n1. P(")
    with opened.expect_request("**/api/complete"):
        opened.keyboard.type("A")
    opened.keyboard.type(") = 1 by rai")
    expect(traced(panel)).to_contain_text("rai")  # so nothing else is still to happen
    expect(panel.locator(".earlier")).to_have_count(0)
    held[0].continue_()
    expect(opened.get_by_role("listbox")).to_contain_text("rain")


def test_a_citation_says_what_it_cites_and_lines_are_renumbered(opened):
    write(opened, START + "5. P(true) = 1 by QU2\n7. P(true) = 1 by Ineq 5\nqed")
    expect(opened.locator("#status")).to_contain_text("Valid")
    opened.locator(".tok-labelName").last.hover()
    expect(opened.locator(".rule-tip")).to_contain_text("P(true) = 1")
    press(opened, "Renumber")
    expect(opened.locator("#editor")).to_contain_text("2. P(true) = 1 by Ineq 1")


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


def test_a_started_proof_has_the_cursor_on_its_gap(opened):
    write(opened, "theorem t\n  show P(true) = 1")
    expect(opened.locator("#work")).to_have_attribute("aria-busy", "false")
    press(opened, "Start the proof")
    opened.keyboard.type("QU2")
    expect(opened.locator("#status")).to_have_text("Valid: 1 of 1 complete")


def test_an_opened_network_lists_its_variables_and_values(opened):
    panel, packed = tab(opened, "Derive"), gzip.compress((shipped("proofs") / "networks" / "asia.bif").read_bytes())
    open_file(opened, "lungs.bif.gz", packed, "Open a file…")
    expect(panel.locator("[name=example]")).to_have_value("own:lungs.bif")
    expect(panel.locator("[data-role=names]")).to_contain_text("8 variablesasiayes, no")
    expect(traced(run(opened, "Derive", query="P(lung=yes)"))).to_contain_text("cross-check passed")
    open_file(opened, "cut.bif.gz", packed[:99], "Open a file…")
    expect(opened.get_by_role("alert")).to_contain_text("cut.bif.gz was not opened")


def test_a_value_that_is_not_there_is_answered_with_those_that_are(opened):
    network = "var Liver in {decompensate, compensate, absent}\ngraph Drink -> Liver"
    note = on_network(opened, network, "P(Liver=present)").locator("output .note")
    expect(note).to_contain_text("decompensate, compensate, absent")


def test_a_large_picture_stays_readable_and_beside_the_lines(opened):
    rows = [f"P(Measurement{n} | {sign}Cause) = 0.{digit}" for n in range(12) for sign, digit in (("", 7), ("~", 2))]
    network = "\n".join(["network", "P(Cause) = 0.5", *rows, "end"])
    trace = traced(on_network(opened, network, "P(Cause | Measurement0 & Measurement11)"))
    assert trace.locator("g[data-name] text").first.evaluate(SHOWN_FONT_SIZE) >= 10
    trace.get_by_role("button", name="Lines").click()
    trace.locator(".row:visible").last.scroll_into_view_if_needed()
    assert trace.evaluate("scrollY") > 300
    expect(trace.locator("figure")).to_be_in_viewport(ratio=0.9)


def test_an_independence_is_drawn_with_its_reason(opened):
    trace = traced(run(opened, "Derive", query="I(tub, smoke)"))
    expect(trace).to_contain_text("Blocked at either")
    expect(trace.locator("svg path[stroke-dasharray]")).to_have_count(6)
    run(opened, "Derive", query="I(tub, smoke | dysp)")
    expect(trace).to_contain_text("open path: tub -> either <- lung <- smoke")
    expect(trace.locator("figure")).to_contain_text("The thick path is open")
    expect(trace.locator("svg path[stroke-dasharray]")).to_have_count(0)


def test_interventions_reports_and_digits(opened):
    expect(traced(run(opened, "Derive", query="P(dysp=yes | do(lung=yes))"))).to_contain_text("(79/100)")
    trace = traced(run(opened, "Derive", query="P(lung=yes | soft(xray=0.8,0.2))"))
    expect(trace).to_contain_text("(5417500/33271753)")
    run(opened, "Derive", query="P(lung=yes | xray=yes)", digits="9")
    expect(trace).to_contain_text("<= P(lung=yes | xray=yes) <= 0.488711401")


def test_graphs_positivity_and_any_domain(opened):
    expect(on_network(opened, "graph A -> B -> C", "I(A, C | B)").locator(".verdict")).to_have_text("proved")
    expect(opened.locator("#derive [data-role=names]")).to_contain_text("3 variables")
    for label, premises, goal, without, ticked in (
        ("Positive", "I(A, B | C)\nI(A, C | B)", "I(A, {B, C})", "refuted", "proved"),
        ("Any domain", "I(A, B | C)\nI(A, B)", "I(A, C) or I(B, C)", "proved", "refuted"),
    ):
        panel = run(opened, "Prove", premises=premises, goal=goal)
        expect(panel.locator(".verdict")).to_have_text(without)
        panel.get_by_label(label).check()
        expect(run(opened, "Prove").locator(".verdict")).to_have_text(ticked)
        panel.get_by_label(label).uncheck()


def test_bounds_and_prove_take_the_scripts_network_or_graph(opened):
    write(opened, "network\nP(A) in [0.2, 0.3]\nP(B | A) = 0.5\nP(B | ~A) = 0.1\nend")
    tab(opened, "Bounds").get_by_label("With the script").check()
    panel = run(opened, "Bounds", premises="")
    expect(traced(panel)).to_contain_text("0.18 <= P(B) <= 0.22")
    write(opened, "graph A -> B -> C")
    expect(panel.locator(".earlier")).to_be_visible()
    expect(run(opened, "Prove", premises="", goal="I(A, C | B)").locator(".verdict")).to_have_text("refuted")
    opened.locator("#prove").get_by_label("With the script").check()
    expect(run(opened, "Prove").locator(".verdict")).to_have_text("proved")


def test_a_message_names_no_option_of_the_command(opened):
    tab(opened, "Prove").locator("[name=system]").select_option("meas")
    answer = run(opened, "Prove", goal="K1(p) >= 0").locator("output .note")
    expect(answer).to_contain_text("the system modal")
    expect(answer).not_to_contain_text("--")


def test_eval_names_what_it_has_and_answers_at_all_states(opened):
    panel = tab(opened, "Eval")
    panel.locator("[name=example]").select_option(label="muddy")
    expect(panel.locator("[data-role=names]")).to_contain_text("AgentsK1, K2, K3Statesmmm (actual), mmc")
    expect(panel.locator("[data-role=names]")).to_contain_text("Lettersmuddy1, muddy2, muddy3")
    expect(panel.locator("[data-role=notation]")).to_contain_text("announced to everyone")
    expect(traced(run(opened, "Eval", formula="C(muddy1 or muddy2 or muddy3)"))).to_contain_text("down at level 3")
    panel.get_by_label("At all states").check()
    expect(traced(run(opened, "Eval", formula="K1(muddy2) = 1"))).to_contain_text("is true at 4 of 8 states")
    assert "is true at 4 of 8 states" in downloaded(opened, "Download the trace")


def test_decisions_and_likeliest_assignments(opened):
    expect(traced(run(opened, "Decide"))).to_contain_text("expected utility")
    panel = tab(opened, "Derive")
    panel.locator("[name=task]").select_option("mpe")
    expect(panel.locator("[name=query]")).to_be_hidden()
    expect(traced(run(opened, "Derive", evidence="xray & dysp"))).to_contain_text("likeliest")
    expect(panel.locator(".verdict")).to_have_text("proved")


def test_the_grader_is_asked_about_a_sheet(opened):
    expect(opened.locator("#grade")).to_be_hidden()
    opened.select_option("#documents", "shipped:course/01_axioms.cil")
    expect(opened.locator("#grade")).to_contain_text("The grader gives 0 of")
    write(opened, "theorem nonnegative\nshow P(Rain & Wind) >= 0\nproof\n1. P(Rain & Wind) >= 0 by QU1\nqed")
    expect(opened.locator("#grade")).to_contain_text("The grader gives 1 of")
    write(opened, "theorem nonnegative\nshow P(Rain) >= 0\nproof\n1. P(Rain) >= 0 by QU1\nqed")
    expect(opened.locator("#grade")).to_contain_text("The grader gives 0 of")
    expect(opened.locator("#grade")).to_contain_text("nonnegative earns 0 of 1")


def test_an_underscore_can_be_seen_in_a_box(opened):
    box, pictures = tab(opened, "Prove").locator("[name=goal]"), set()
    for text in ("a_b", "a b"):
        box.fill(text)
        box.blur()
        pictures.add(box.screenshot())
    assert len(pictures) == 2


def test_a_bound_on_a_product_is_tight(opened):
    panel = run(opened, "Bounds", premises="I(A, B)\nP(A) + P(B) = 1", term="P(A & B)")
    expect(traced(panel)).to_contain_text("0 <= P(A & B) <= 1/4")
    expect(panel.locator(".verdict")).to_have_text("proved")


def test_a_rule_has_its_side_conditions(opened):
    rule = tab(opened, "Rules").locator("dt:text-is('IND') + dd")
    expect(rule.locator("li")).to_have_text([each.replace("`", "") for each in rule_descriptions()["IND"].conditions])


def test_a_double_click_asks_once_and_a_trace_fills_the_page(opened):
    panel = tab(opened, "Bounds")
    panel.locator("[name=term]").fill("P(A & B)")
    panel.locator("[type=submit]").dblclick()
    expect(traced(panel)).to_contain_text("P(A & B) = 0.6")
    press(panel, "Full page")
    assert panel.locator("iframe").bounding_box()["width"] > 1200
    press(panel, "Back to the editor")
    assert panel.locator("iframe").bounding_box()["width"] < 640


def test_a_derivation_unfolds_and_opens_in_the_editor(opened):
    panel = run(opened, "Derive", query="P(dysp=yes | smoke=yes)")
    section = panel.frame_locator("iframe").locator("details.section").first
    row = section.locator(".row").first
    expect(section).to_be_visible()
    expect(panel.locator("iframe")).to_have_attribute("sandbox", "allow-scripts")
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
    expect(traced(panel)).to_contain_text("K2(card1=J) = 0.25 (1/4)")
    expect(panel.frame_locator("iframe").locator("body")).to_contain_text("JQ-bet")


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
    for form, fields in (("Proof", {}), ("Prove", {"goal": f'P("{name}") <= 1'})):
        body = run(opened, form, **fields).frame_locator("iframe").locator("body")
        expect(body).to_contain_text(name)
        expect(body.locator("img")).to_have_count(0)
    expect(run(opened, "Derive", query=f'P("{name}")').locator(".note")).to_contain_text(name)
    expect(opened.locator("img[src=x], i")).to_have_count(0)


def test_without_the_server_no_mark_is_left_standing_and_its_return_is_noticed(opened, window):
    if not window.is_served:
        pytest.skip("a site has no server to lose")
    trace = traced(run(opened, "Bounds"))
    expect(trace).to_contain_text("0.6 <= P(B)")
    opened.route("**/api/*", lambda route: route.abort())
    assert "0.6 &lt;= P(B)" in downloaded(opened, "Download the trace")  # it is the page's own, so it cannot expire
    write(opened, START + "1. P(true) = 1 by QU2\nqed")
    expect(opened.get_by_role("alert")).to_contain_text("The server does not answer")
    expect(opened.locator(".mark")).to_have_count(0)
    opened.unroute_all()
    expect(opened.locator("#status")).to_contain_text("Valid")
    expect(opened.get_by_role("alert")).to_be_hidden()


def test_typing_beside_notes_and_underlines_loses_no_text(opened):
    text, chance = "# a\ntheorem t\nshow A\nproof\n1. A by QU1\n2. A by MP 7\n\n3. (\nqed\nx", random.Random(0)
    write(opened, text)
    for _ in range(15):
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
            paste(opened, "\nx\n")
            text = text[:cursor] + "\nx\n" + text[cursor:]
    assert downloaded(opened) == text


def test_a_theorem_from_an_impossible_network_says_so(opened):
    steps = "1. P(A) = p^2 + 2 by Ax\n2. P(A) <= 1 by auto\n3. false by Poly 1, 2"
    write(opened, f"param p\nnetwork\nP(A) = p^2 + 2\nend\ntheorem t\nshow false\nproof\n{steps}\nqed")
    expect(opened.locator("#theorems")).to_contain_text("from Ax(B)")
    expect(opened.locator("#notices")).to_contain_text("No parameter value is admissible")


@pytest.mark.parametrize(
    ("name", "field", "recalled"),
    [
        ("Prove", "premises", "P(A) = 0.7"),
        ("Bounds", "term", "P(A) = 0.7"),
        ("Derive", "query", "asia"),
        ("Eval", "state", "aumann"),
    ],
)
def test_an_answer_stands_only_for_the_inputs_on_show(opened, name, field, recalled):
    panel = run(opened, name)
    verdict, warning, control = (panel.locator(each) for each in (".verdict", ".earlier", f"[name={field}]"))
    expect(verdict).to_be_visible()
    expect(warning).to_be_hidden()
    before = control.input_value()
    control.fill("P(C) = 1")
    expect(verdict).to_be_hidden()
    expect(warning).to_be_visible()
    expect(warning).to_contain_text(recalled)
    control.fill(before)
    expect(verdict).to_be_visible()
    if name in ("Derive", "Eval"):
        panel.locator("[name=example]").select_option(index=1)
    else:
        tab(second_window(opened), name).locator("[name=system]").select_option("meas")
    expect(verdict).to_be_hidden()


def test_an_answer_about_the_scripts_network_is_withdrawn_even_while_it_is_on_its_way(opened):
    write(opened, COIN)
    tab(opened, "Derive").locator("[name=example]").select_option(label="the script's own")
    panel = opened.locator("#derive")
    panel.locator("[name=query]").fill("P(A)")
    opened.evaluate(ASK_AND_EDIT, COIN.replace("0.25", "0.5"))
    expect(opened.locator("#status")).to_have_text("No theorem yet")
    expect(panel.locator(".earlier")).to_be_visible()
    write(opened, COIN)
    expect(panel.locator(".verdict")).to_be_visible()
    expect(panel.locator(".verdict")).to_have_text("proved")


def test_two_lines_of_premises_are_never_joined(opened):
    panel = run(opened, "Bounds", premises="P(A) = 0.5\n-0.2 <= P(B) - P(A)", term="P(B)")
    expect(panel.frame_locator("iframe").locator("body")).to_contain_text("0.3 <= P(B) <= 1")
    run(opened, "Bounds", premises="P(A) = 0.5 -\n0.2")
    expect(panel.locator(".note")).to_contain_text("In premise 1")


def test_each_solution_is_marked_as_it_is_outside_the_browser(opened, window):
    if window.is_served:
        pytest.skip("the server runs this very Python")
    for name in sorted(name for name in library() if name.startswith("course/solutions/")):
        text = library()[name].read_text(encoding="utf-8")
        assert call(opened, "advice", text=text) == json.loads(json.dumps(run_job("advice", {"text": text}, 30))), name


# It comes last, since a site's Python then has to start again.
def test_slow_work_is_cancelled_and_lines_are_checked_meanwhile(opened, window, request):
    panel = tab(opened, "Proof")
    expect(panel.locator("iframe")).to_be_visible()
    if window.is_served:
        is_running = psutil.Process(request.getfixturevalue("playground").lanes["tools"].worker.pid).is_running
    else:
        opened.evaluate(COUNT_ENDINGS)

        def is_running():
            return opened.evaluate("endings") < 2  # the marks' worker has been stopped by then

    write(opened, slow_theorem())
    expect(opened.locator("#status")).to_have_text("Checking…")
    expect(opened.locator(".mark")).to_have_count(0)
    panel.locator("form").evaluate("form => form.requestSubmit()")
    tab(opened, "Rules")  # or the trace would follow the script
    write(opened, START + "1. P(true) = 1 by QU2\nqed")
    expect(opened.locator("#status")).to_contain_text("Valid")
    assert is_running()
    panel.get_by_text("Cancel").dispatch_event("click", {"detail": 1})
    expect(panel.locator(".verdict")).to_have_text("cancelled")
    expect(run(opened, "Proof").locator(".verdict")).to_have_text("valid")
    assert not is_running()
