"""What keeps the oldest versions that we claim working. docs/architecture.md says how to test on them."""

import ast
import re
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]
# An escape or a character class is skipped whole. What is left may be `*+`, `++`, `?+`, `{2,5}+` or `(?>`.
POSSESSIVE = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|(?P<found>[*+?]\+|\{\d*,?\d+,?\}\+|\(\?>)")


def possessive_in(source):
    """Patterns are built in pieces, so every raw string counts, and whatever is passed to `re`."""
    lines = source.encode().splitlines()
    tree = ast.parse(source)
    calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)]
    pieces = [call.args[0] for call in calls if getattr(call.func.value, "id", None) == "re" and call.args]
    strings = [node for node in ast.walk(tree) if isinstance(node, ast.Constant | ast.JoinedStr)]
    pieces += [node for node in strings if lines[node.lineno - 1].startswith((b"r", b"fr", b"br"), node.col_offset)]
    parts = [part.value for piece in pieces for part in ast.walk(piece) if isinstance(part, ast.Constant)]
    texts = [str(part) for part in parts if isinstance(part, str | bytes)]
    return {match["found"] for text in texts for match in POSSESSIVE.finditer(text)} - {None}


def test_no_pattern_is_possessive():
    """Python 3.11.2, which Debian 12 ships, matches such patterns wrongly."""
    sample = r"""A = rf"(?:{B}|x)*+[*+]\++"; re.compile("(?>a){2}+"); C = "C++" """
    assert possessive_in(sample) == {"*+", "(?>", "{2}+"}
    for path in (ROOT / "cilogic").rglob("*.py"):
        assert not possessive_in(path.read_text(encoding="utf-8")), path


def test_every_dependency_of_the_tests_has_an_oldest_version():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert [
        line for line in project["dependencies"] + project["optional-dependencies"]["test"] if ">=" not in line
    ] == []
