"""Imports go one way, and what is trusted stays apart from what checks it."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "cilogic"
LAYERS = [
    {"__main__"},
    {"cli"},
    {"web"},
    {"__init__"},
    {"api"},
    {"grading"},
    {"feedback"},
    {"render"},
    {"script"},
    {"provers"},
    {"elaborate"},
    {"solvers"},
    {"structures"},
    {"syntax", "formats", "systems"},
    {"kernel", "files", "workers"},
    {"logic"},
    {"errors"},
]
LEVEL = {name: level for level, names in enumerate(LAYERS) for name in names}
SOURCES = sorted(PACKAGE.rglob("*.py"))


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def imported_by(package):
    return {name for path in (PACKAGE / package).rglob("*.py") for name in imports(path)}


def test_imports_go_down():
    for path in SOURCES:
        own = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for name in imports(path):
            if name.startswith("cilogic.") and (other := name.split(".")[1]) != own:
                assert LEVEL.get(other, LEVEL["__init__"]) > LEVEL[own], f"{path} imports {name}"


def test_the_model_checker_shares_no_logic_with_the_kernel():
    shared = ("cilogic.kernel", "cilogic.systems", "cilogic.logic.algebra", "cilogic.logic.readings")
    assert not [name for name in imported_by("structures") if name.startswith(shared)]


def test_the_kernel_does_no_input_or_output():
    assert not {name.split(".")[0] for name in imported_by("kernel")} & {"os", "sys", "io", "pathlib", "subprocess"}


def test_no_guard_is_an_assertion_and_no_text_is_evaluated():
    for path in SOURCES:
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            assert not isinstance(node, ast.Assert), path
            assert getattr(node, "id", getattr(node, "attr", None)) not in ("exec", "sympify", "parse_expr"), path


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"numpy", "lark", "z3", "sympy", "scipy", "rich"}),
        (["check", "basics.cil"], {"numpy", "sympy", "scipy", "rich"}),
        (["derive", "asia", "P(lung | xray)"], {"z3", "sympy", "scipy", "rich"}),
    ],
)
def test_heavy_libraries_are_imported_only_where_needed(arguments, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "cilogic", *arguments]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert not {line.rpartition("|")[2].strip() for line in report.splitlines()} & unwanted
