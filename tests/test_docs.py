"""Every page's examples run, top to bottom, in an empty folder, and the manual covers every public name."""

import doctest
import inspect
import re
import shlex
from pathlib import Path

import pytest

import cilogic
from cilogic.cli import COMMANDS

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)(?: file=(\S+))?\n(.*?)^```$", re.MULTILINE | re.DOTALL)
OPTIONS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
INTERNAL_PARAMETERS = {"vocabulary", "at_least"}


def run_console(text, command):
    for line, expected in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
        program, *arguments = shlex.split(line, comments=True)
        assert program == "cilogic", line
        result = command(*arguments)
        found = result.err + result.out
        assert doctest.OutputChecker().check_output(expected, found, OPTIONS), f"$ {line}\n{found}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, command, tmp_path):
    names = {}
    for language, file, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        if file:
            (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / file).write_text(text, encoding="utf-8")
        elif language == "console":
            run_console(text, command)
        elif language == "python":
            examples, report = doctest.DocTestParser().get_doctest(text, names, page.name, None, 0), []
            result = doctest.DocTestRunner(optionflags=OPTIONS).run(examples, out=report.append, clear_globs=False)
            assert result.attempted and not result.failed, "".join(report) or f"no `>>>` in:\n{text}"
            names = examples.globs


def prose(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def links(page):
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", re.sub(r"`[^`]*`", "", prose(page)))
    return [((page.parent / target).resolve() if target else page, anchor) for target, anchor in found]


def anchors(page):
    """The names that GitHub gives to the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in links(page):
        assert target.exists(), target
        assert not anchor or anchor in anchors(target), f"{target.name}#{anchor}"


def test_every_page_and_picture_is_linked():
    linked = {target for page in PAGES for target, _ in links(page) if target != page}
    assert {path for path in (ROOT / "docs").rglob("*") if path.suffix in (".md", ".png", ".svg")} <= linked


def test_the_picture_is_what_the_readme_command_draws(command, tmp_path):
    command("derive", "asia", "P(tub=yes | asia=yes, dysp=yes)", "--trace", "asia.svg")
    assert (tmp_path / "asia.svg").read_text("utf-8") == (ROOT / "docs/figures/asia.svg").read_text("utf-8")


@pytest.mark.parametrize("name", COMMANDS)
def test_the_reference_has_just_the_options_of_a_command(name, command, capsys):
    with pytest.raises(SystemExit):
        command(name, "--help")
    options = re.findall(r"^  (?:-\w[^,\n]*, )?(--[\w-]+)", capsys.readouterr().out, re.MULTILINE)
    reference = (ROOT / "docs/reference.md").read_text("utf-8")
    rows = re.findall(r"^\| (`-.*?) \| (.*?) \|", reference, re.MULTILINE)
    listed = " ".join(written for written, commands in rows if name in commands.split(", "))
    assert re.search(rf"^\| .*`{name}\b", reference, re.MULTILINE)
    assert set(options) == {"--help", "--json", *re.findall(r"--[\w-]+", listed)}


def test_the_manual_has_every_python_name_with_its_parameters():
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    for name in cilogic.__all__:
        value = getattr(cilogic, name)
        if inspect.isclass(value) and issubclass(value, Exception):
            assert f"`{name}`" in manual
            continue
        parameters = [each for each in inspect.signature(value).parameters if each not in INTERNAL_PARAMETERS]
        written = [call.replace("*", "") for call in re.findall(rf"`{name}\((.*?)\)`", manual)]
        assert ", ".join(parameters) in written, name
