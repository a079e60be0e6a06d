"""Imports go one way, and what is trusted stays apart from what checks it."""

import ast
import fnmatch
import re
import subprocess
import sys
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "cilogic"
LAYERS = [
    {"__main__"},
    {"cli"},
    {"web", "editor"},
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
    {"errors", "wording"},
]
LEVEL = {name: level for level, names in enumerate(LAYERS) for name in names}
SOURCES = sorted(PACKAGE.rglob("*.py"))
MODULES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): path for path in SOURCES
}
FRONT_ENDS = ("cli", "web", "editor")


def imports(source, modules=MODULES):
    """The modules that a source imports: at its top, inside a function, for its types, or by name in a string."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "imports are absolute"
            for name in (f"{node.module}.{alias.name}" for alias in node.names):
                yield name if name in modules else node.module
        elif isinstance(node, ast.Constant | ast.JoinedStr):
            parts = node.values if isinstance(node, ast.JoinedStr) else [node]
            pattern = "".join(str(part.value) if isinstance(part, ast.Constant) else "*" for part in parts)
            for name in re.findall(r"\bcilogic\.[\w.*]+", pattern):
                yield from fnmatch.filter(modules, name) if pattern == name or "import" in pattern else ()


def cycle(graph):
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return error.args[1]


IMPORTS = {name: set(imports(path.read_text(encoding="utf-8"))) - {name} for name, path in MODULES.items()}


def layer(module):
    return [*module.split("."), "__init__"][1]


def imported_by(package):
    return {name for module, names in IMPORTS.items() if layer(module) == package for name in names}


def test_imports_go_down():
    upward = [
        (module, name)
        for module, names in IMPORTS.items()
        for name in names & MODULES.keys()
        if layer(name) != layer(module) and LEVEL[layer(name)] <= LEVEL[layer(module)]
    ]
    assert upward == []


def test_there_is_no_import_cycle():
    assert cycle(IMPORTS) is None


@pytest.mark.parametrize(
    "source",
    [
        "import cilogic.a",
        "def later():\n    from cilogic import a",
        "if TYPE_CHECKING:\n    from cilogic.a import Thing",
        "import_module('cilogic.a')",
        "importlib.import_module(f'cilogic.{name}')",
        "HOMES = ['cilogic.a']",
        "run([python, '-c', 'from cilogic.a import main'])",
    ],
)
def test_a_cycle_is_found_however_it_is_written(source):
    assert cycle({"cilogic.a": {"cilogic.b"}, "cilogic.b": set(imports(source, ["cilogic.a"]))})


@pytest.mark.parametrize("front_end", FRONT_ENDS)
def test_front_ends_use_the_api_alone(front_end):
    allowed = {*FRONT_ENDS, "__init__", "api", "errors", "wording", "workers"}
    assert {name for name in imported_by(front_end) & MODULES.keys() if layer(name) not in allowed} == set()


def test_solvers_know_nothing_of_proofs():
    """They share only the kernel's way of asking Z3, and of telling which comparisons are the same."""
    assert {name for name in imported_by("solvers") if name.startswith("cilogic.kernel")} <= {
        "cilogic.kernel.core.solver",
        "cilogic.kernel.core.abbreviations",
    }


def test_the_core_rules_use_no_table_and_no_extension():
    for module, names in IMPORTS.items():
        if module.startswith("cilogic.kernel.core.") and module != "cilogic.kernel.core.derivation":
            assert not [name for name in names if re.match(r"cilogic\.kernel\.(?!core)", name)], module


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
