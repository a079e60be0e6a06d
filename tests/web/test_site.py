"""`cilogic site`: what it publishes, what it leaves alone, and that the folder is all that a browser needs."""

import errno
import shutil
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
from tests.web.samples import LEMMAS, PROOF, SHEET, written_sheet
from tests.web.using import BROWSERS, expect, watched, write

SIGNED = b'<meta name="generator" content="cilogic">'


@pytest.fixture
def sheet(tmp_path):
    return written_sheet(tmp_path)


def small_site(text):
    part = {"a.js": text}
    return {f"{part_name('page', part)}/a.js": text, "cilogic-offline.js": text, "index.html": SIGNED + text}


def contents(folder):
    """Of every file of a site, and of every file in its archives."""
    yield from files_in(folder).values()
    for path in folder.glob("*/*.zip"):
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


@pytest.mark.parametrize("demand", ["points 2", "allow QU1", "at most 3 lines"])
def test_a_sheet_that_imports_a_solved_exercise_is_refused(command, sheet, demand):
    sheet.with_name("solved.cil").write_text(LEMMAS.replace("proof", f"{demand}\nproof"))
    sheet.write_text('import "solved.cil"\ntheorem t\nshow P(B) >= 0')
    assert command("site", "out", sheet, "--json").json["errors"][0]["code"] == "already-answered"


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


@pytest.fixture(scope="module")
def with_solutions(tmp_path_factory):
    folder = tmp_path_factory.mktemp("solutions")
    made_site(folder, solutions=True)
    return folder


@pytest.mark.matrix
@pytest.mark.xdist_group("site-chromium")
def test_a_site_holds_no_solution_unless_asked_and_nothing_of_this_machine(site, with_solutions):
    solutions = [path.read_bytes() for path in (shipped("proofs") / "course" / "solutions").iterdir()]
    published = set(contents(site.folder))
    assert not set(solutions) & published
    assert "(solution)" not in (site.folder / "index.html").read_text(encoding="utf-8")
    assert set(solutions) <= set(contents(with_solutions))
    places = [site.folder.parents[1], shipped("proofs").parent, runtime.user_cache_path("cilogic")]
    for private in (b"not for students", *map(bytes, places)):
        assert not any(private in content for content in published)
    assert sum(map(len, files_in(site.folder).values())) <= 40_000_000


@pytest.mark.matrix
@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=pytest.mark.xdist_group(f"site-{name}")) for name in BROWSERS]
)
def test_a_sheet_is_done_offline_after_one_visit_and_a_new_site_is_picked_up(site, with_solutions, tmp_path, name):
    shutil.copytree(site.folder, tmp_path / "logic")
    with WebSpace(tmp_path) as space, BROWSERS[name]() as browser:
        page, faults = watched(browser)
        page.goto(f"{space.url}logic/#wëek 1.cil")
        expect(page.locator("#editor")).to_contain_text("# </script> ½")
        expect(page.locator("#offline")).to_be_visible()
        space.is_down = True
        page.reload()
        write(page, SHEET + PROOF)
        expect(page.locator("#grade")).to_have_text("The grader gives 2 of 2 points")
        install(tmp_path / "logic", files_in(with_solutions))
        space.is_down, space.asked = False, []
        page.reload()
        expect(page.locator("#documents")).to_contain_text("(solution)")
        expect(page.locator("#offline")).to_be_visible()
        # Only the service worker fetches SymPy. The page's own fetches may pass it by while it is being replaced.
        fetched = {path.rpartition("/")[2] for path in space.asked}
        assert "texts.zip" in fetched and "sympy.zip" not in fetched
        space.is_down = True
        page.goto(f"{space.url}logic/index.html#course/solutions/01_axioms.cil")
        expect(page.locator("#status")).to_contain_text("Valid")
        assert not faults
