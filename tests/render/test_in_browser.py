# ruff: noqa: F811
import pytest

import cilogic
from tests.browser import browser, page  # noqa: F401
from tests.render.samples import AWKWARD, OWN


@pytest.fixture
def show(page, tmp_path):
    def opened(traced):
        traced.save(tmp_path / "trace.html")
        page.goto((tmp_path / "trace.html").as_uri())
        return page

    return opened


def line(page, label):
    return page.locator(f'.row:has(> .label:text-is("{label}"))')


def unfold_line_4(page):
    assert page.locator(".section > summary:visible").count() == 7
    assert not line(page, "4").is_visible()
    page.get_by_text("Sum out asia, after").click()
    entry = page.locator("td:text-is('0.9896'):visible")
    assert line(page, "4").is_visible() and not entry.count()
    line(page, "4").locator(".statement").click()
    assert entry.count() == 1 and not line(page, "4.1").is_visible()
    page.locator("summary.more:visible").click()
    assert "entry 3" in line(page, "4.1").inner_text() and "QU3" in line(page, "4.3").inner_text()


def test_it_unfolds_from_words_to_tables_to_rules(show, asia):
    unfold_line_4(show(asia))


def test_it_unfolds_in_a_frame_that_allows_no_scripts(page, asia):
    page.set_content(asia._repr_html_().replace("allow-scripts", ""))
    unfold_line_4(page.frame_locator("iframe"))


def test_a_line_marks_what_it_cites_and_a_rule_shows_its_statement(show, asia):
    page = show(asia)
    page.get_by_role("button", name="Lines").click()
    line(page, "11").locator(".rule").hover()
    assert page.locator(".cited > .label").all_inner_texts() == ["9", "10"]
    assert "from table P(X | G) and I(X, Y | G)" in page.locator("#tip").inner_text()
    assert page.locator("g.event").get_attribute("data-name") == "lung"
    assert sorted(page.locator("g.given > title").all_text_contents()) == ["smoke", "tub"]
    line(page, "1").locator(".statement").hover()
    assert not page.locator(".cited").count() and not page.locator("#tip").is_visible()


def test_a_citation_opens_the_line_that_it_names(show, asia):
    page = show(asia)
    page.get_by_text("Sum out tub, after").click()
    line(page, "8").locator("a:text-is('4')").click()
    assert line(page, "4").is_visible()


def test_a_lemma_unfolds_and_an_error_is_in_view(show):
    page = show(cilogic.trace(text=OWN.replace("10, 20, forecast", "10, 20")))
    assert page.locator("#verdict").inner_text() == "invalid"
    assert "does not follow" in page.locator(".rejected .error").inner_text()
    line(page, "10").locator(".rule").hover()
    assert "P(~A) = 1 - P(A)" in page.locator("#tip").inner_text()
    line(page, "10").locator(".statement").click()
    assert line(page, "10.4").locator(".statement").inner_text() == "P(true ∧ Rain) = P(Rain)"


def test_awkward_names_stay_text(show, awkward):
    for kind, traced in awkward.items():
        page = show(traced)
        assert not page.locator("img, u, script ~ script").count()
        assert all(name in page.locator("main").text_content() for name in AWKWARD[:4]), kind


def test_alarm_fits_the_window_and_a_cut_number_opens(show, shared):
    result = cilogic.derive(shared / "networks/alarm.bif", "P(HYPOVOLEMIA=TRUE | BP=LOW, HRBP=HIGH, CVP=HIGH)")
    page = show(cilogic.trace(result))
    assert page.locator(".section").count() < 40 and page.locator("g[data-name]").count() == 37
    page.locator(".goal abbr").click()
    assert page.locator(".goal abbr").inner_text() == str(result.value)
    page.get_by_role("button", name="Tables").click()
    for width in (1280, 420):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
