import re
from fractions import Fraction
from html import unescape
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

import cilogic
from cilogic.errors import InputError
from cilogic.files import shipped
from cilogic.kernel import RULES, Rejection
from cilogic.render import parts
from cilogic.render.document import Detail
from cilogic.render.notation import latex, short_number
from cilogic.render.pictures import _overlap, network_picture
from tests.kernel.steps import forge
from tests.render.samples import AWKWARD, OWN, QUERY, quoted

FORMATS = ["text", "html", "latex", "markdown"]


def lines_of(source, part=0):
    sections = source.traced(Detail.RULES).parts[part].sections
    return {row.label: row for section in sections for row in section.rows}


def test_the_outline_is_in_words(asia):
    outline = asia.text("outline")
    assert "Sum out asia, after multiplying the tables for asia and tub" in outline
    assert "by chain" not in outline
    assert "by chain" in asia.text("lines") and "0.9896" not in asia.text("lines")
    assert "0.9896" in asia.text("tables") and "QU3" not in asia.text("tables")
    assert "QU3" in asia.text("rules")


def test_every_table_has_the_numbers_that_a_separate_derivation_gives(asia):
    compared = 0
    for row in lines_of(asia.source).values():
        if row.rule == "sum":
            fixed = re.findall(r"\w+=\w+", row.statement)
            for values, numbers in row.grid.rows:
                for column, number in zip(row.grid.columns, numbers, strict=True):
                    event = [*fixed, *map("{}={}".format, row.grid.variables, values), *[column] * ("=" in column)]
                    assert Fraction(number) == cilogic.derive("asia", f"P({', '.join(event)})").value
                    compared += 1
    assert compared == 9


def test_the_innermost_lines_are_single_rule_applications(asia):
    rows = list(asia.traced(Detail.RULES).rows())
    keys = [row.key for row in rows]
    assert len(set(keys)) == len(keys)
    assert all(citation.key in keys for row in rows for citation in row.cited)
    innermost = [row for row in rows if not row.inner]
    assert {"Ax", "IND", "QU3", "QUGen", "Prop", "Ineq", "MP"} <= {row.rule for row in innermost}
    assert not [row for row in innermost if row.is_table or (row.cited and RULES[row.rule].formulas is None)]


def test_a_result_and_its_saved_script_have_the_same_lines(tmp_path):
    result = cilogic.prove("P(B) >= 0.6", ["P(A) = 0.7", "P(A -> B) = 0.9"])
    result.save(tmp_path / "proof.cil")
    saved = lines_of(cilogic.check(tmp_path / "proof.cil"))
    assert [(row.label, row.statement, row.reason) for row in lines_of(result).values()] == [
        (row.label, row.statement, row.reason) for row in saved.values()
    ]


def test_a_script_keeps_its_labels_and_its_lemmas_unfold():
    rows = lines_of(cilogic.check(text=OWN), 1)
    assert {label: row.reason for label, row in rows.items()} == {
        "10": "flip",
        "20": "auto",
        "30": "Ineq 10, 20, forecast",
    }
    assert [row.rule for row in rows["10"].inner] == ["QU3", "QU2", "Prop", "QUGen", "Prop", "QUGen", "Ineq"]
    assert rows["10"].inner[3].statement == "P(true & Rain) = P(Rain)"
    assert rows["20"].inner[-1].statement == rows["20"].statement
    assert [row.rule for row in rows["30"].inner] == ["Ineq", "MP", "MP", "MP"]


@pytest.mark.parametrize(
    ("old", "new", "verdict", "mark"),
    [
        ("QUGen 3", "QUGen 5", "invalid", "rejected"),
        ("by QU2", "by ?", "invalid", "gap"),
        ("2. P(true) = 1 ", "2. P(true = 1 ", "error", "not checked"),
        ("show P(~A) = 1 - P(A)", "show P(~A) = P(A)", "invalid", "but the goal is"),
    ],
)
@pytest.mark.parametrize("name", FORMATS)
def test_a_faulty_script_is_never_shown_as_proved(old, new, verdict, mark, name):
    traced = cilogic.trace(cilogic.check(text=OWN.replace(old, new), feedback=False))
    text = getattr(traced, name)().replace("\\ ", " ").lower()
    assert traced.verdict == verdict
    assert mark in text
    assert text.count("not proved") == 2  # the second theorem uses the first
    assert "checked by the kernel" not in text
    assert not re.search(r"(?<!not )proved|\bvalid\b(?! linear| poly)", text)


def test_a_fault_is_shown_even_in_the_outline(asia):
    script = asia.source.script().replace("by extend 9, 10", "by extend 9, 6")
    text = cilogic.trace(cilogic.check(text=script, feedback=False)).text("outline")
    assert "These lines have a problem" in text and "REJECTED" in text and "NOT CHECKED" in text


def test_a_forged_proof_has_no_trace(asia):
    proof = cilogic.prove("P(A) <= 1").proof
    false = cilogic.parse_formula("P(A) <= 0.5")
    for forged, code in [
        (forge(proof.context, false, proof.steps), "goal-mismatch"),
        (forge(proof.context, false, (proof.steps[0]._replace(statement=false, rule="Ineq"),)), "ineq-invalid"),
    ]:
        with pytest.raises(Rejection) as caught:
            cilogic.trace(forged).html()
        assert caught.value.code == code


def test_only_a_success_looks_like_one():
    for result in (
        cilogic.derive("asia", "P(asia=yes | either=no, tub=yes)"),
        cilogic.derive("asia", "I(tub, lung | either)"),
        cilogic.sat(["P(A) = 0.2", "P(A) = 0.3"]),
    ):
        assert result.proofs
        assert f'<span class="badge bad" id="verdict">{result.verdict}</span>' in cilogic.trace(result).html()


def test_a_large_table_shows_a_sample_and_says_so(shared):
    result = cilogic.derive(shared / "networks/alarm.bif", "P(HYPOVOLEMIA=TRUE | BP=LOW, HRBP=HIGH, CVP=HIGH)")
    text = cilogic.trace(result).text("rules")
    assert re.search(r"The first 8 of \d+ rows", text) and re.search(r"for a sample: 1 of the \d+ entries", text)


def test_a_very_long_proof_leaves_out_its_middle_but_never_a_fault(monkeypatch, asia):
    monkeypatch.setattr(parts, "MAX_LINES", 10)
    assert list(lines_of(asia.source)) == [str(line) for line in (*range(1, 6), *range(24, 29))]
    assert "18 lines from here on are not shown" in cilogic.trace(asia.source).html()
    script = asia.source.script().replace("by extend 9, 10", "by extend 9, 6")
    assert lines_of(cilogic.check(text=script, feedback=False))["11"].status == "rejected"


@pytest.mark.parametrize(
    "name", ["basics.cil", "examples/two_parents_symbolic.cil", "course/solutions/05_networks.cil"]
)
def test_shipped_scripts_are_traced(name):
    traced = cilogic.trace(shipped("proofs") / name)
    assert traced.verdict == "valid"
    for text in (getattr(traced, each)("rules") for each in FORMATS):
        assert "checked by the kernel" in text and "not proved" not in text


def test_awkward_names_in_the_terminal(awkward):
    assert all(quoted(name).strip('"') in awkward["network"].text() for name in AWKWARD)
    assert "\x1b" not in cilogic.trace(text="theorem t\n show P(A) >= 0\nproof\n 1. \x1b[2J by QU1\nqed").text()


@pytest.mark.parametrize("kind", ["network", "script", "countermodel", "structure"])
def test_awkward_names_in_markdown(awkward, kind):
    page = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(awkward[kind].markdown())
    tags = {"h1", "h2", "h3", "p", "strong", "code", "pre", "ul", "ol", "li", "details", "summary"}
    assert set(re.findall(r"<(\w+)", page)) <= tags | {"table", "thead", "tbody", "tr", "th", "td"}
    text = unescape(re.sub(r"<[^>]*>", "", page))
    assert all(name in text for name in AWKWARD[: 7 if kind in ("network", "script") else 4])
    # A bar that ended its cell early would push a rule's name out of its column.
    reasons = re.findall(r"<tr>\n<td>[0-9.]+</td>\n<td>(?:table )?<code>.*</code></td>\n<td>(\w+)", page)
    assert set(reasons) <= RULES.keys() and (kind != "network" or len(reasons) == page.count("</code></td>") > 50)


def test_awkward_names_in_pictures(awkward):
    image = ElementTree.fromstring(awkward["network"].svg())
    assert [group.get("data-name") for group in image if group.get("data-name")] == AWKWARD
    labels = re.findall(r'n\d+ \[label="((?:[^"\\]|\\.)*)"[],]', awkward["network"].dot())
    read = [unescape(re.sub(r"\\(.)", lambda match: match[1].replace("n", "\n"), label)) for label in labels]
    assert [label.split("\n")[0] for label in read] == AWKWARD
    texts = list(ElementTree.fromstring(awkward["structure"].svg()).itertext())
    assert AWKWARD[0] in texts and 'K_"<a_1%>": 2/3' in texts


@pytest.mark.parametrize("name", ["asia", "alarm.bif", "andes.bif"])
def test_boxes_do_not_overlap_and_arrows_point_down(name, request):
    network = cilogic.load_network(request.getfixturevalue("shared") / "networks" / name if "." in name else name)
    picture = network_picture(network)
    boxes = picture.boxes
    assert not any(_overlap(one, other) for at, one in enumerate(boxes) for other in boxes[:at])
    assert all(boxes[edge.source].y < boxes[edge.target].y for edge in picture.edges)
    assert {(boxes[edge.source].name, boxes[edge.target].name) for edge in picture.edges} == {
        (parent.name, child.name) for child, node in network.nodes.items() for parent in node.parents
    }


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("P(A | ~B or C) >= 1/3", r"P(A \mid \neg B \vee C) \geq \frac{1}{3}"),
        ("P(A)/P(B) != 2*P(A)^2", r"\frac{P(A)}{P(B)} \neq 2 \cdot P(A)^{2}"),
        ("I({A, B}, a_b | C)", r"I(\{A, B\}, \mathit{a\_b} \mid C)"),
        ("K_al(true) = 1", r"K_{\mathrm{al}}(\top) = 1"),
        ('"5%" -> α', r'\mathit{\texttt{"}5\%\texttt{"}} \rightarrow \mathit{{\alpha}}'),
    ],
)
def test_notation(text, expected):
    assert latex(cilogic.parse_formula(text)) == expected


def test_a_long_number_is_cut_and_never_rounded_up():
    assert short_number("122500/860941") == "122500/860941"
    assert short_number("9" * 5000 + "/1" + "0" * 5000) == "0.9999999…"
    assert short_number("1/3" + "0" * 5000) == "3.333333…e-5001"


def test_jupyter_shows_a_trace_a_model_or_the_text(asia, awkward):
    assert (
        "Sum out asia" in asia.source._repr_html_() and "122500/860941" in asia.source._repr_html_().split("<iframe")[0]
    )
    assert "The countermodel" in cilogic.prove("P(A) > 0")._repr_html_()
    assert "&lt;svg" in awkward["structure"]._repr_html_()
    assert "<iframe" not in cilogic.holdem("K1(w1)", board="Ks Kh Qd 3c 2s", hands=["As Kd", "Kc 3h"])._repr_html_()
    for traced in awkward.values():
        assert set(re.findall(r"<(\w+)", traced._repr_html_())) == {"pre", "iframe"}


@pytest.mark.parametrize(
    ("arguments", "options", "code"),
    [
        ((), {}, "usage"),
        ((3,), {}, "usage"),
        (("basics.cil",), {"detail": "all"}, "usage"),
        (("absent.cil",), {}, "unreadable-file"),
        (("basics.cil", "out.pdf"), {}, "trace-format"),
        (("basics.cil", "out.svg"), {}, "no-picture"),
        ((), {"text": ""}, "no-theorems"),
    ],
)
def test_refusals(arguments, options, code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError) as caught:
        cilogic.trace(*arguments, **options)
    assert caught.value.code == code and not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "arguments",
    [
        ("derive", "asia", QUERY),
        ("prove", "P(A) <= 1"),
        ("bounds", "P(A & B)", "-a", "P(A) = 0.5"),
        ("sat", "-a", "P(A) > 1"),
    ],
)
def test_the_option_changes_no_answer(command, tmp_path, arguments):
    plain, printed = command(*arguments, "--json"), command(*arguments, "--trace", "--json")
    assert " by " in printed.json.pop("trace") and (printed.json, printed.status) == (plain.json, plain.status)
    written = command(*arguments, "--trace", "out.HTML", "--json")
    assert written.json == plain.json | {"trace_file": "out.HTML"}
    assert (tmp_path / "out.HTML").read_text(encoding="utf-8").startswith("<!DOCTYPE html>")


def test_no_input_is_overwritten(command, tmp_path):
    network = (shipped("proofs") / "networks/asia.bif").read_text()
    files = {
        "net.txt": network,
        "own.md": OWN,
        "uses.cil": 'network "net.txt"\nimport "own.md"\n' + OWN.replace("flip", "f").replace("dry", "d"),
    }
    files["net.cil"] = 'network "net.txt"\n'
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    for arguments, code in [
        (("trace", "own.md", "-o", "own.md"), "overwrites-input"),
        (("trace", "uses.cil", "-o", "net.txt"), "overwrites-input"),
        (("trace", "uses.cil", "-o", "own.md"), "overwrites-input"),
        (("trace", "uses.cil", "-o", "uses.cil"), "trace-format"),
        (("derive", "net.txt", QUERY, "--trace", "net.txt"), "overwrites-input"),
        (("prove", "P(asia) > 0.5", "--from", "net.cil", "--trace", "net.txt"), "overwrites-input"),
        (("derive", "asia", QUERY, "-o", "both.md", "--trace", "both.md"), "usage"),
    ]:
        result = command(*arguments, "--json")
        assert (result.status, result.json["errors"][0]["code"]) == (2, code)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files


def test_the_command_fails_as_check_does(command, tmp_path):
    (tmp_path / "own.cil").write_text(OWN.replace("by QU2", "by ?"))
    result = command("trace", "own.cil", "-o", "own.md")
    assert result.status == 1 and "error [gap]" in result.out and "not proved" in (tmp_path / "own.md").read_text()


def test_a_model_that_is_a_kripke_structure_is_drawn():
    result = cilogic.prove("K1(p) = 1 -> p")
    page = cilogic.trace(result).html()
    assert "The countermodel" in page and page.count("<g data-name=") == 2
