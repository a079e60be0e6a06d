"""Results in Jupyter, and messages in the words of whoever reads them."""

import ast
import json
import re
from base64 import b64decode
from pathlib import Path

import pytest

import cilogic
from cilogic.wording import speaking

CELLS = {
    "network": 'import cilogic\nasia = cilogic.load_network("asia")\nasia',
    "posterior": 'cilogic.derive(asia, "P(lung)", evidence={"xray": "yes"})',
    "marginals": 'cilogic.marginals(asia, {"xray": "yes"})',
    "strategy": 'cilogic.decide("examples/umbrella.cil")',
    "diagram": 'cilogic.load_diagram("wildcatter")',
    "bounds": 'cilogic.bounds("P(lung | xray)", source=asia.widen("0.01"))',
    "long": (
        'tables = {f"X{n}": {True: "2/3", False: "1/7"} if n else 0.3 for n in range(40)}\n'
        'chain = cilogic.build_network(tables, {f"X{n}": f"X{n - 1}" for n in range(1, 40)})\n'
        'cilogic.derive(chain, "P(X0 | X39)")'
    ),
    "error": 'cilogic.prove("K1(p) >= 0", system="meas")',
}


def test_a_real_notebook(tmp_path, monkeypatch):
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    pytest.importorskip("ipykernel")
    monkeypatch.setenv("PYTHONPATH", str(Path(cilogic.__file__).parents[1]))
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code) for code in CELLS.values()])
    nbclient.execute(notebook, cwd=str(tmp_path), allow_errors=True, timeout=120)
    outputs = {name: cell.outputs[-1] for name, cell in zip(CELLS, notebook.cells, strict=True)}
    assert '`system="modal"`' in outputs.pop("error").evalue
    assert all(
        len(nbformat.writes(nbformat.v4.new_notebook(cells=[cell])).encode()) < 100_000 for cell in notebook.cells
    )
    # An untrusted notebook, and GitHub, remove the frame.
    shown = {name: output.data["text/html"].partition("<iframe")[0] for name, output in outputs.items()}
    assert b'data-name="dysp"' in b64decode(re.search(r'base64,([^"]*)', shown["network"])[1])
    assert b'data-name="Drill"' in b64decode(re.search(r'base64,([^"]*)', shown["diagram"])[1])
    assert "0.4887114013…" in shown["posterior"]
    assert shown["marginals"].count('class="bars"') == 7 and "48.9%" in shown["marginals"]
    assert re.search(r"<table>.*Forecast.*Take.*</table>", shown["strategy"], re.S)
    assert shown["bounds"].index("&lt;= P(lung=yes | xray=yes) &lt;=") < shown["bounds"].index("assume")
    assert "shortened" in outputs["long"].data["text/html"]


def test_results_about_alarm_stay_small(shared):
    alarm, evidence = cilogic.load_network(shared / "networks/alarm.bif"), {"BP": "LOW", "HRBP": "HIGH"}
    wide = cilogic.bounds("P(CVP=HIGH)", source=alarm.widen("0.01"), timeout=5)
    for result in (alarm, cilogic.derive(alarm, "P(HYPOVOLEMIA)", evidence), cilogic.marginals(alarm, evidence), wide):
        assert len(json.dumps([result._repr_html_(), repr(result)], ensure_ascii=False).encode()) < 100_000


def test_a_message_names_what_its_reader_can_type(command):
    def hint():
        with pytest.raises(cilogic.InputError) as caught:
            cilogic.prove("K1(p) >= 0", system="meas")
        return caught.value.hint

    assert "`--system modal`" in command("prove", "K1(p) >= 0", "--system", "meas").err
    assert hint().endswith('`system="modal"`')
    with speaking("page"):
        assert hint().endswith("need the system modal")


def test_no_message_spells_an_option_or_a_command_itself():
    """Publishing a site, like the autograder's set-up, is done by the command alone."""
    package, found = Path(cilogic.__file__).parent, []
    for path in package.rglob("*.py"):
        if {"cli", "web", "wording.py", "autograder.py", "published.py"}.isdisjoint(path.relative_to(package).parts):
            nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
            exempt = [node.value for node in nodes if isinstance(node, ast.Expr)]  # docstrings
            exempt += [
                inner
                for node in nodes
                if isinstance(node, ast.keyword) and node.arg == "command"
                for inner in ast.walk(node)
            ]
            texts = [node.value for node in nodes if isinstance(node, ast.Constant) and node not in exempt]
            found += [(path.name, text) for text in texts if re.search(r"[ `]--[a-z]|`cilogic [a-z]", str(text))]
    assert found == []
