"""Lemmas, citations and imports: what reaches the kernel, and in which context."""

from pathlib import Path

import pytest

import cilogic
from cilogic.kernel import Context, Derivation, check
from cilogic.script import loading
from cilogic.script.lemmas import Lemma
from cilogic.script.loading import FileLoader, ShippedLoader, find_script, library
from cilogic.script.resolver import rule_named
from cilogic.syntax.printer import show
from tests.script.test_scripts import SCREENING, codes, errors, theorem


def checked(text, **options):
    return cilogic.check(text=text, feedback=False, **options)


def proof(*lines, premises=(), goal=None):
    assumed = "".join(f"assume {premise}\n" for premise in premises)
    body = "".join(f"{label}. {line}\n" for label, line in enumerate(lines, 1))
    return f"theorem t\n{assumed}show {goal or lines[-1].partition(' by ')[0]}\nproof\n{body}qed\n"


def lemma(goal, reason, *premises):
    return theorem(goal, reason, *premises, name="it")


PARAMETERS = "param x, y\n"
SIGN = lemma("P(A) >= 0", "QU1")
YES = "var A in {no, yes}\nvar B in {yes, no}\nvar C\nvar Z, W in {0, 1, 2}\n"
SYMMETRY = lemma("I({B, C}, A)", "SYM h1", "I(A, {B, C})")
SCALED = PARAMETERS + lemma("P(A) = x*y", "Ineq h1, h2", "P(A) = x*P(B)", "P(B) = y")
SUM = lemma("P(A) + 2*P(B) >= 1", "Ineq h1, h2", "P(A) >= 1", "P(B) >= 0")


@pytest.mark.parametrize(
    ("code", "head", "goal", "premises"),
    [
        (None, SIGN, "0 <= P(B or C)", []),
        (None, SIGN, "-P(B) <= 0", []),
        (None, SIGN, "K1(B) + 1 >= 1", []),
        ("lemma-mismatch", SIGN, "P(B) > 0", []),
        ("lemma-mismatch", SIGN, "P(B) <= 0", []),
        ("lemma-mismatch", SIGN, "P(B) >= 1", []),
        ("lemma-mismatch", SIGN, "B", []),
        ("lemma-substitution", "system meas\n" + SIGN, "K1(B) >= 0", []),
        (None, SUM, "1 - P(C) <= 2*P(D)", ["P(D) >= 0", "P(C) >= 1"]),
        ("lemma-mismatch", SUM, "P(C) + 2*P(D) >= 1", ["P(C) >= 0", "P(D) >= 1"]),
        (None, lemma("P(A & B & C) >= 0", "QU1"), "P(D & E & F & G & H) >= 0", []),
        (None, lemma("A & B -> B", "Prop"), "C & D & E -> E", []),
        (None, lemma("A & B -> A", "Prop"), "C & D & E -> C", []),
        (None, lemma("A -> A or B", "Prop"), "C or D -> C or D or E", []),
        ("lemma-mismatch", lemma("A & B & C -> A", "Prop"), "D & E -> D", []),
        ("lemma-mismatch", lemma("A & B -> A", "Prop"), "D or E -> D", []),
        (None, lemma("A -> true", "Prop"), "B -> true", []),
        ("lemma-mismatch", lemma("A -> true", "Prop"), "B -> false", []),
        (None, SCALED, "P(C) = 0.06", ["P(C) = 0.2*P(D)", "P(D) = 0.3"]),
        ("lemma-mismatch", SCALED, "P(C) = 0.07", ["P(C) = 0.2*P(D)", "P(D) = 0.3"]),
        (None, PARAMETERS + lemma("P(A) >= -x -> P(A) + x >= 0", "Ineq"), "P(B) >= -2 -> P(B) + 2 >= 0", []),
        (None, PARAMETERS + lemma("2*P(A) = 2*x", "Ineq h1 with 2, -1", "P(A) = x"), "2*P(B) = 2*y", ["P(B) = y"]),
        (None, PARAMETERS + lemma("P(A) >= -x -> P(A) >= -x", "Prop"), "P(B) >= -2 -> P(B) >= -2", []),
        (None, PARAMETERS + lemma("P(A) >= x -> P(A) >= x", "Prop"), "y <= P(B) -> y <= P(B)", []),
        ("lemma-mismatch", lemma("P(A) + P(B) > 0 -> true", "Prop"), "P(A) + P(B) + P(C) > 0 -> true", []),
        (None, SYMMETRY, "I({D, E}, F)", ["I(F, {D, E})"]),
        (None, SYMMETRY, "I({D, E, G}, {F, H})", ["I({F, H}, {D, E, G})"]),
        (None, SYMMETRY, "I(D, F)", ["I(F, D)"]),
        ("lemma-mismatch", SYMMETRY, "I({D, E}, F)", ["I(F, D)"]),
        ("lemma-mismatch", SYMMETRY, "I(D, F)", ["I(F, {D, E})"]),
        ("lemma-mismatch", SYMMETRY, "I(D, F | G)", ["I(F, D | G)"]),
        (None, YES + lemma("A=yes or A=no", "Prop"), "B=yes or B=no", []),
        (None, YES + lemma("A=yes or A=no", "Prop"), "C or ~C", []),
        (None, YES + lemma("A=yes or A=no", "Prop"), "Z=0 or Z!=0", []),
        (None, YES + lemma("A=no -> A=no", "Prop"), "~C -> ~C", []),
        (None, YES + lemma("Z=0 -> Z!=1", "Prop"), "Z=0 -> Z!=1", []),
        ("lemma-mismatch", YES + lemma("Z=0 -> Z!=1", "Prop"), "Z=0 -> Z!=0", []),
        ("lemma-mismatch", lemma("K1(A) >= K1(A)", "Ineq"), "K1(A) >= K2(A)", []),
        (None, lemma("A -> A", "Prop", "B"), "C -> C", []),
        (None, "network\nP(A) = 1\nend\nvar B\n" + lemma("P(A) = 1", "Ax"), "P(A) = 1", []),
        ("lemma-mismatch", "network\nP(A) = 1\nP(B) = 1\nend\n" + lemma("P(A) = 1", "Ax"), "P(B) = 1", []),
        (None, "network\nP(A) = 1\nP(B) = 1\nend\n" + SIGN, "P(B) >= 0", []),
    ],
    ids=lambda value: value[-40:] if isinstance(value, str) else "",
)
def test_what_a_lemma_applies_to(code, head, goal, premises):
    result = checked(head + theorem(goal, "it " + " ".join(f"h{at + 1}" for at in range(len(premises))), *premises))
    assert [error.code for error in result.errors] == [code] * bool(code)
    if not code:
        found, script = result.proofs["use"], result.scripts[0]
        assert found.steps[-1].statement == script.theorems[-1].goal == found.goal
        assert check(script.context(script.theorems[-1]), found.goal, found.steps).goal == found.goal


def test_a_lemma_with_tables_is_about_its_own_network():
    text = "network\nP(A) = 1\nP(B) = 1\nend\n" + proof("table P(A) by load", "P(A) = 1 by entry 1")
    assert [codes(text + theorem(f"P({name}) = 1", "t")) for name in "AB"] == [[], ["lemma-mismatch"]]


NETWORK = "network\nP(A) = 1\nend\n"
NAMED = ["a: A", "b: B"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (proof("B by b", premises=NAMED), []),
        (proof("B by b.", premises=NAMED), []),
        (proof("B by assume b", premises=NAMED), []),
        (proof("B by Assumption.", premises=NAMED), []),
        (proof("B by a", premises=NAMED), ["not-a-premise"]),
        (proof("B by a.", premises=NAMED), ["not-a-premise"]),
        (proof("B by Premise a", premises=NAMED), ["not-a-premise"]),
        (proof("B by Premise b, b", premises=NAMED), ["citation-count"]),
        (proof("B by b a", premises=NAMED), []),
        (proof("C by b a", premises=NAMED), ["does-not-follow"]),
        (proof("A -> A by Prop", "B by Premise 1", premises=NAMED), ["citation-count"]),
        (proof("A -> A by Prop", premises=["Prop: B"]), []),
        (proof("A by Prop 1", premises=["1: A"]), ["repeated-label"]),
        (proof("A by Prop a., a", premises=NAMED), []),
        (proof("A by Prop a.", premises=["a.: A"]), []),
        (proof("A by a", "B by b", "A & B by Prop 1-2", premises=NAMED), []),
        (proof("A by a", "B by b", "A by a", "A & B by Prop 2..3", premises=NAMED), []),
        (proof("A by a", "B by b", "A by a", "A & B by Prop 1-1", premises=NAMED), ["bad-citation"]),
        (proof("A by a", "A by a", "B by b", "A & B by Prop 1-2", premises=NAMED), ["prop-not-tautology"]),
        (proof("A by Prop 2", "A by Prop 1"), ["bad-citation"]),
        (proof("A & by Prop", "A by Prop 1"), ["syntax"]),
        (proof("A by Prop h", premises=["h: A &"]), ["syntax"]),
        ("assume h: A &\n" + proof("A by Prop h"), ["syntax"]),
        (proof("A -> A by Prop", premises=["h: A", "h: B"]), ["repeated-name"]),
        (proof("A -> A by Prop", premises=["A", "B"]), []),
        (proof("A -> A by Prop", "A & by Prop", goal="A -> A"), ["syntax"]),
        (proof("A -> A by Prop", "A by QU1", "A -> A by Prop"), ["qu1-form"]),
        (proof("A -> A by Prop", "B -> B by Prop", goal="A -> A"), ["goal-mismatch"]),
        (NETWORK + proof("A -> A by Prop", "table P(A | A=true) by load", "A -> A by Prop"), ["syntax"]),
        (NETWORK + proof("A -> A by Prop", "table P(A) by sum", goal="A -> A"), ["citation-count"]),
        (NETWORK + proof("table P(A) by sum", "P(A) = 1 by entry 1"), ["citation-count"]),
        (NETWORK + proof("table P(A) by load", "P(A) = 1 by entry 1", "P(A) = 1 by entry 1"), []),
        (NETWORK + proof("table P(A) by load", goal="P(A) = 1"), ["goal-mismatch"]),
        (NETWORK + proof("table P(A) by load", "P(A) = 1 by auto 1"), ["wrong-kind"]),
        (NETWORK + SIGN + proof("table P(A) by it", "A -> A by Prop"), ["wrong-kind"]),
        (NETWORK + SIGN.replace("it", "load") + proof("table P(A) by load", "P(A) >= 0 by load"), []),
        (proof("A by sum", premises=["sum: A"]), []),
        (SIGN + proof("P(B) >= 0 by it with 1"), ["unexpected-multipliers"]),
        (SIGN + proof("P(B) >= 0 by it."), []),
        (proof("P(A) >= 1 -> P(A) >= 0 by Ineq with 0, 0"), ["multiplier-sum"]),
        (proof("A by auto", premises=["A"]), []),
        (proof("A by a", "~~A by Prop 1", "~~A or C by AUTO 2", premises=NAMED), []),
        (proof("P(A) = 1 by Ineq a b", "P(A) > 0 by auto 1", premises=["a: P(A) >= 1", "b: P(A) <= 1"]), []),
        (NETWORK + proof("P(A) > 0 by auto"), []),
        (proof("A by LOAD"), ["wrong-kind"]),
        ("question t\nrefute A\nshow B\n", ["syntax"]),
        (proof("A by a.", premises=["a.: A"]), []),
        (proof("B by a.", premises=["a.: A", "B"]), ["not-a-premise"]),
        (proof("A -> A by Prop", "A -> A by Prop 1-3"), ["bad-citation"]),
        ("show A\n" + proof("A by Prop"), ["syntax", "prop-not-tautology"]),
        ("question q\nrefute A\ncountermodel\n" + proof("A by Prop"), ["syntax", "prop-not-tautology"]),
        (proof("A -> A by Prop").replace("proof", "refute B\nproof"), ["syntax"]),
        (proof("A by auto b", premises=NAMED), ["auto-refuted"]),
        (proof("A -> A by Prop").replace("proof", "assume B\nproof"), []),
        ("theorem t\nshow A\nassume A\n" + SIGN, ["ambiguous-premise"]),
        (proof("A by Premise").replace("1. ", "assume A\n1. "), ["syntax", "not-a-premise"]),
        (proof("A -> A by Prop").replace("proof", "show B\nproof"), ["syntax"]),
        (proof("A -> A by Prop").replace("qed", "show B\nqed"), ["syntax"]),
        (proof("A -> A by Prop").replace("theorem t", "theorem"), ["syntax"]),
        (proof("A -> A by Prop").replace("qed", "") + SIGN, ["syntax"]),
        (proof("A by Premise") + "assume A\n", []),
        (lemma("A", "Premise", "A") + proof("A by Premise"), ["not-a-premise"]),
    ],
    ids=lambda value: value[-60:] if isinstance(value, str) else "",
)
def test_lines_and_premises(text, expected):
    result = checked(text)
    assert [error.code for error in result.errors] == expected
    assert ("t" in result.proofs) == (result.verdict == "valid") == (not expected)
    assert all(error.place.line for error in result.errors)


def test_each_line_records_what_became_of_it():
    text = SIGN + proof(
        "P(B) >= 0 by it", "A by ?", "B by qu1", "& by Prop", "B by Prop 4", "A by PROP a, a", premises=NAMED
    )
    found = checked(text).scripts[0].theorems[-1]
    assert [(line.status, line.rule, line.lemma and line.lemma.name, list(line.steps)) for line in found.lines] == [
        ("accepted", "it", "it", [0]),
        ("gap", "?", None, [1]),
        ("rejected", "QU1", None, [2]),
        ("rejected", None, None, []),
        ("unchecked", "Prop", None, [3]),
        ("accepted", "Prop", None, [4, 5]),
    ]
    assert [rule_named(name) for name in ("?", "qugen", "it")] == ["?", "QUGen", None]
    assert [step.rule for step in found.steps] == ["QU1", "?", "?", "?", "Premise", "Prop"]


def test_the_context_is_the_scripts_and_no_more():
    text = "system bn\nassume A\nnetwork\nP(A) in [0, 1]\nend\n" + proof("A by Premise", premises=["~~A"])
    for strict in (False, True):
        context = checked(text, strict=strict).proofs["t"].context
        assert [*map(show, context.premises)] == ["A", "~~A", "P(A) >= 0", "P(A) <= 1", "I(A, {})"]
        assert context == Context(cilogic.systems.system("bn"), context.premises, None, strict)
    script = FileLoader().read_text(text)
    assert not script.context().strict and len(script.context().premises) == 4


@pytest.mark.parametrize("line", ["A -> A by auto", "P(A) >= 0 by it", "P(A) in [0, 1] by Ax"])
def test_a_strict_proof_has_no_abbreviation(line):
    text = "network\nP(A) in [0, 1]\nend\n" + SIGN + proof(line)
    assert [checked(text, strict=strict).verdict for strict in (False, True)] == ["valid", "invalid"]


@pytest.mark.parametrize(
    ("library_text", "text", "expected"),
    [
        (
            "system knowledge\n" + lemma("K1(A) = 1 -> K1(K1(A) = 1) = 1", "Intro"),
            theorem("K1(A) = 1 -> K1(K1(A) = 1) = 1", "it"),
            ["rule-not-in-system"],
        ),
        (
            SCREENING,
            "system meas\n" + theorem("P(A | B & C) = 0.3", "screening h1 h2", "I(B, A | C)", "P(A | C) = 0.3"),
            ["rule-not-in-system"],
        ),
        (NETWORK + lemma("P(A) = 1", "Ax"), theorem("P(A) = 1", "it"), ["lemma-premise"]),
        (NETWORK + lemma("P(A) = 1", "Ax"), NETWORK.replace("1", "0") + theorem("P(A) = 1", "it"), ["lemma-premise"]),
        (NETWORK + lemma("P(A) = 1", "Ax"), NETWORK + theorem("P(A) = 1", "it"), []),
        ("assume h: A\n" + lemma("A", "h"), "assume A\n" + theorem("A", "it"), []),
        ("assume h: A\n" + SIGN, theorem("A", "Prop h"), ["bad-citation"]),
        (SIGN + "what\n", theorem("P(B) >= 0", "it"), ["syntax"]),
        (lemma("A", "?"), theorem("A -> A", "Prop"), ["gap"]),
        ('import "main"\n' + SIGN, theorem("A -> A", "Prop"), ["import-cycle"]),
    ],
    ids=lambda value: value[-30:] if isinstance(value, str) else "",
)
def test_an_import_brings_only_proofs(library_text, text, expected, tmp_path):
    (tmp_path / "lib.cil").write_text(library_text)
    (tmp_path / "main.cil").write_text('import "lib"\n' + text)
    result = cilogic.check(tmp_path / "main.cil", feedback=False)
    assert [error.code for error in result.errors] == expected
    assert set(result.scripts[0].inputs) == {tmp_path / "lib.cil", tmp_path / "main.cil"}


@pytest.mark.parametrize("declaration", ["var B in {a, b, c}\nvar B_ in {a, b}", "param B"])
def test_a_lemmas_private_letter_takes_no_name_that_is_in_use(declaration, tmp_path):
    (tmp_path / "lib.cil").write_text(proof("B -> B by Prop", "A -> A by Prop 1"))
    (tmp_path / "main.cil").write_text(f'import "lib"\nvar C\n{declaration}\n' + theorem("C -> C", "t"))
    assert cilogic.check(text=cilogic.expand(tmp_path / "main.cil").text).verdict == "valid"


def test_imports_of_imports_are_checked_once_and_their_errors_count(tmp_path):
    files = {
        "base": SIGN + lemma("A", "?").replace("it", "wish"),
        "left": "import base\n",
        "right": 'import "base.cil"\n',
    }
    for name, text in {**files, "main": "import left\nimport right\n" + theorem("P(B) >= 0", "it")}.items():
        (tmp_path / f"{name}.cil").write_text(text)
    result = cilogic.check(tmp_path / "main.cil", feedback=False)
    assert [Path(script.file).stem for script in result.scripts[0].imported()] == ["base", "left", "right"]
    assert (result.verdict, [error.code for error in result.errors]) == ("invalid", ["gap"])


def test_a_file_beside_the_script_comes_before_a_shipped_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert find_script("semigraphoid.cil") == library()["semigraphoid.cil"]
    Path("semigraphoid.cil").write_text("import semigraphoid\n" + SIGN)
    Path("alone.cil").write_text("import alone\n" + SIGN)
    assert find_script("semigraphoid.cil") == Path("semigraphoid.cil")
    assert ShippedLoader().read_text('import "semigraphoid.cil"').imports[0].theorems
    own, shipped = (loader().read_text("import semigraphoid\r\n").imported() for loader in (FileLoader, ShippedLoader))
    assert own[:-1] == shipped and own[-1].file == "semigraphoid.cil" and not own[-1].all_errors()
    assert [error.code for error in cilogic.check("alone.cil").errors] == ["import-cycle"]


def test_a_network_is_read_from_beside_the_script(tmp_path):
    table = "variable A { type discrete [2] { yes, no }; }\nprobability (A) { table 0.25, 0.75; }\n"
    (tmp_path / "own.bif").write_text("network n { }\n" + table)
    (tmp_path / "a.cil").write_text('network "own.bif"\n' + theorem("P(A) = 1/4", "Ax"))
    result = cilogic.check(tmp_path / "a.cil")
    assert (result.verdict, result.scripts[0].inputs[-1]) == ("valid", tmp_path / "own.bif")
    assert checked('network "sprinkler"\n').scripts[0].network.source == "sprinkler"


def test_a_name_is_read_afresh_after_a_declaration():
    assert errors("assume P(True) >= 0\nvar True\n" + theorem("P(True) = 1", "QU2")) == [(6, "qu2-form")]


@pytest.mark.parametrize(
    ("inner", "replayed"),
    [
        ("A -> A by Prop", "C -> C"),
        ("Z=2 -> Z=2 by Prop", "W=2 -> W=2"),
        ("K1(D) >= x -> K1(D) >= x by Prop", "K1(D) >= x -> K1(D) >= x"),
        ("I(B, D | D) by TRIV", "I({D, Z}, D | D)"),
        ("I(Y, {} | {}) by TRIV", "I(B, {})"),
    ],
)
def test_the_inner_lines_of_a_lemma_are_substituted_too(inner, replayed):
    head = "param x\nvar A, B, C, D\nvar Y in {no, yes}\nvar Z, W in {0, 1, 2}\n"
    text = proof(inner, "I(A, Z) by h", "B & Y -> I(A, Z) or B by Prop", premises=["h: I(A, Z)"])
    use = theorem("(D or Z=0) & B -> I(C, W) or D or Z=0", "t h1", "I(C, W)")
    assert show(checked(head + text + use).proofs["use"].steps[1].statement) == replayed


def test_errors_are_located_and_in_order():
    text = "assume &\n" + proof("A -> A by Prop 2", "A -> A by Prop 7", "A by   QU1", goal="B") + "assume &\n"
    result = checked(text.replace("assume &", ""))
    found = {(error.place.line, error.place.column, error.message[:16]) for error in result.errors}
    assert found == {
        (5, 19, "line 2 does not "),
        (6, 19, "there is no line"),
        (7, 11, "QU1 states `P(a)"),
        (7, 1, "the last line is"),
    }
    assert result.errors[-1].place.line == 7 and [line for line, _ in errors(text)] == [1, 7, 7, 9]


def test_a_table_is_freed_after_its_last_use(monkeypatch):
    freed = []
    monkeypatch.setattr(Derivation, "release", lambda self, line: freed.append((line, len(self))))
    assert codes(NETWORK + proof("table P(A) by load", "P(A) = 1 by entry 1", "P(A) = 1 by entry 1")) == []
    assert freed == [(0, 3)]


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_text_with_other_line_endings(ending):
    assert errors(proof("A by Prop").replace("\n", ending)) == [(4, "prop-not-tautology")]
    assert FileLoader().read_text("", "named.cil").file == "named.cil"
    assert find_script("nowhere.cil") == Path("nowhere.cil")


def test_a_shipped_script_is_loaded_with_its_proofs():
    assert library.__wrapped__() == library()
    assert all(each.proof for each in loading._shipped_script.__wrapped__("basics.cil").theorems)


@pytest.mark.parametrize(
    ("text", "is_split", "is_self_contained"),
    [
        (lemma("P(A & B) + P(A & ~B) = P(A)", "QU3"), True, True),
        (SIGN, False, True),
        (SUM, False, True),
        ("assume h: P(A) = 1\n" + lemma("P(A) > 0", "Ineq h"), False, False),
        ("network\nP(A) = 0.5\nend\n" + lemma("P(A) = 0.5", "Ax"), False, False),
    ],
)
def test_what_is_known_of_a_lemma(text, is_split, is_self_contained):
    (script,) = checked(text).scripts
    found = Lemma.of(script.theorems[0], script.vocabulary)
    assert (found.name, found.is_split, found.is_self_contained) == ("it", is_split, is_self_contained)


def test_a_lemmas_premise_may_be_a_line_that_is_no_premise():
    lines = "P(D) >= 0 by QU1", "P(C) + 2*P(D) >= 1 by it h, 1"
    assert not checked("literal\n" + SUM + proof(*lines, premises=["h: P(C) >= 1"])).errors
