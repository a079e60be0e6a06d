"""`cilogic site`: what it publishes, what it leaves alone, and that the folder is all that a browser needs."""

import errno
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

from cilogic.api.playground.jobs import run_job
from cilogic.api.playground.published import publication
from cilogic.files import shipped
from cilogic.web.site import runtime
from cilogic.web.site.archives import files_in
from cilogic.web.site.folder import install, part_name, require_free
from tests.web.hosting import WebSpace, made_site
from tests.web.using import BROWSERS, expect, run, traced, watched, write

LEMMAS = "theorem given_lemma\nshow P(A) >= 0\nproof\n1. P(A) >= 0 by QU1\nqed\n"
SHEET = 'import "../common/lemmas.cil"\nnetwork "lungs.bif"\ntheorem first\nshow P(lung=yes) >= 0\npoints 2\n'
PROOF = "proof\n1. P(lung=yes) >= 0 by given_lemma\nqed\n"
SIGNED = b'<meta name="generator" content="cilogic">'


@pytest.fixture
def sheet(tmp_path):
    for folder in ("week", "common"):
        (tmp_path / folder).mkdir()
    (tmp_path / "common" / "lemmas.cil").write_text(LEMMAS)
    (tmp_path / "week" / "lungs.bif").write_bytes((shipped("proofs") / "networks" / "asia.bif").read_bytes())
    (tmp_path / "week" / "private.cil").write_text("# not for students")
    (tmp_path / "week" / "wëek 1.cil").write_text(f"# </script> ½\r\n{SHEET}", encoding="utf-16")
    return tmp_path / "week" / "wëek 1.cil"


def small_site(text):
    part = {"a.js": text}
    return {f"{part_name('page', part)}/a.js": text, "cilogic-offline.js": text, "index.html": SIGNED + text}


def contents(folder):
    """Of every file of a site, and of every file in its archives."""
    yield from files_in(folder).values()
    for path in folder.glob("cilogic-[ct]*/*.zip"):
        with ZipFile(path) as packed:
            yield from map(packed.read, packed.namelist())


def test_a_sheet_is_published_with_what_it_reads_and_nothing_else(sheet):
    published = publication([sheet, sheet], solutions=False)
    assert published.sheets == {"sheets/wëek 1.cil": f"# </script> ½\n{SHEET}"}
    assert {path.name for path in published.inputs} == {"wëek 1.cil", "lemmas.cil", "lungs.bif"}


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (SHEET + PROOF, "already-answered"),
        (SHEET + "question q\nfind P(lung=yes)\nanswer 0.055", "already-answered"),
        (LEMMAS, "no-questions"),
        ('import "course/solutions/01_axioms.cil"\ntheorem t\nshow P(A) >= 0', "already-answered"),
        ("vary prior in {0.1, 0.2}\ntheorem t\nassume P(A) = prior\nshow P(A) > 0", "varied-sheet"),
        ('import "/lemmas.cil"\ntheorem t\nshow P(A) >= 0', "unportable-path"),
        ("theorem t\nshow P(", "syntax"),
    ],
)
def test_a_sheet_that_students_must_not_get_is_refused(command, sheet, text, code):
    sheet.write_text(text)
    assert command("site", "out", sheet, "--json").json["errors"][0]["code"] == code
    assert not Path("out").exists()
    if code in ("already-answered", "no-questions"):
        assert list(publication([sheet], solutions=True).sheets.values()) == [text]


def test_a_folder_that_is_not_a_site_is_left_alone(command, sheet):
    (sheet.parent / "index.html").write_text("my home page")
    before = files_in(sheet.parent)
    for target in (sheet.parent, sheet):
        assert command("site", target, "--json").json["errors"][0]["code"] == "not-a-site"
    assert files_in(sheet.parent) == before


def test_a_new_site_replaces_the_old_one_and_nothing_else(tmp_path):
    (tmp_path / ".htaccess").write_bytes(b"mine")
    for text in (b"old", b"new", b"new"):
        require_free(tmp_path, [])
        install(tmp_path, small_site(text))
        (tmp_path / "notes.pdf").write_bytes(b"mine")
    assert files_in(tmp_path) == small_site(b"new") | {".htaccess": b"mine", "notes.pdf": b"mine"}


def test_a_full_disk_leaves_the_folder_as_it_was(tmp_path, monkeypatch):
    install(tmp_path / "old", small_site(b"old"))

    def write_bytes(path, content, write=Path.write_bytes):
        if path.name == "index.html":
            raise OSError(errno.ENOSPC, "No space left on device")
        write(path, content)

    monkeypatch.setattr(Path, "write_bytes", write_bytes)
    for name in ("old", "new"):
        with pytest.raises(OSError, match="No space"):
            install(tmp_path / name, small_site(b"new"))
    assert files_in(tmp_path / "old") == small_site(b"old")
    assert not (tmp_path / "new").exists()


def test_a_client_that_is_missing_or_fails_is_named(command, tmp_path, monkeypatch):
    monkeypatch.setattr(runtime, "user_cache_path", lambda name: tmp_path / "cache")
    monkeypatch.setattr(runtime.shutil, "which", {"node": sys.executable}.get)
    assert "needs `npm`, which is not on the PATH" in command("site", "out").err
    monkeypatch.setattr(runtime.shutil, "which", lambda name: sys.executable)  # which has no script `pack`
    failed = command("site", "out")
    assert failed.status == 2 and "could not fetch Pyodide with npm" in failed.err and "pack" in failed.err
    assert [path.name for path in tmp_path.rglob("*")] == ["cache"]


def test_a_library_that_is_absent_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "charset_normalizer", None)
    answer = run_job("decode", {"data": ""}, 1)
    assert answer["verdict"] == "unknown" and "needs the library charset_normalizer" in answer["errors"][0]["message"]


@pytest.mark.matrix
def test_solutions_are_published_only_when_asked_for(site, tmp_path):
    solutions = [path.read_bytes() for path in (shipped("proofs") / "course" / "solutions").iterdir()]
    assert not set(solutions) & set(contents(site.folder))
    assert "(solution)" not in (site.folder / "index.html").read_text(encoding="utf-8")
    assert sum(map(len, files_in(site.folder).values())) <= 40_000_000
    made_site(tmp_path, solutions=True)
    assert set(solutions) <= set(contents(tmp_path))
    assert "(solution)" in (tmp_path / "index.html").read_text(encoding="utf-8")


def test_a_student_earns_a_sheets_points_on_a_site(sheet, tmp_path):
    made_site(tmp_path / "space" / "logic", sheet)
    assert not any(b"not for students" in content for content in contents(tmp_path / "space" / "logic"))
    with WebSpace(tmp_path / "space") as space, BROWSERS["chromium"]() as browser:
        page, faults = watched(browser)
        page.goto(f"{space.url}logic/#wëek 1.cil")
        expect(page.locator("#editor")).to_contain_text("# </script> ½")
        expect(page.locator("#grade")).to_have_text("The grader gives 0 of 2 points")
        write(page, SHEET + PROOF)
        expect(page.locator("#grade")).to_have_text("The grader gives 2 of 2 points")
        expect(traced(run(page, "Derive", query="P(lung=yes)"))).to_contain_text("0.055")
        expect(traced(run(page, "Bounds"))).to_contain_text("0.6 <= P(B) <= 0.9")
        assert not faults


@pytest.mark.matrix
@pytest.mark.parametrize("name", BROWSERS)
def test_a_site_works_offline_after_one_visit_and_is_updated_when_it_is_back(sheet, tmp_path, name):
    made_site(tmp_path / "space")
    with WebSpace(tmp_path / "space") as space, BROWSERS[name]() as browser:
        page, faults = watched(browser)
        page.goto(space.url)
        expect(page.locator("#offline")).to_be_visible()
        space.is_down = True
        page.reload()
        # This needs SymPy, which only the service worker has fetched.
        write(page, "param p\nnetwork\nP(A) = p\nend\ntheorem t\nshow P(A) = p\nproof\n1. P(A) = p by Ax\nqed")
        expect(page.locator("#proof .verdict")).to_have_text("valid")
        made_site(tmp_path / "space", sheet)
        space.is_down, space.asked = False, []
        page.reload()
        expect(page.locator("#documents")).to_contain_text("wëek 1")
        expect(page.locator("#offline")).to_be_visible()
        assert not [path for path in space.asked if "cilogic-python" in path]
        space.is_down = True
        page.goto(f"{space.url}index.html#wëek 1.cil")
        expect(page.locator("#grade")).to_have_text("The grader gives 0 of 2 points")
        assert not faults
