"""Reading resolves each line once, and checking leaves what was read as it was."""

import pytest

import cilogic
from cilogic.script.checker import check_script, check_theorem
from cilogic.script.lemmas import Budget
from cilogic.script.loading import ShippedLoader, WatchingLoader
from tests.script.test_scripts import COMPLEMENT, theorem

read = ShippedLoader().read_text


def test_rules_and_citations_are_resolved_before_checking():
    reasons = ["AUTO.", "qugen 1.", "h.", "complement 1..2, h", "Ineq 1–3, 9-1", "nothing."]
    lines = "".join(f"{label}. A by {reason}\n" for label, reason in enumerate(reasons, 1))
    found = read(f"{COMPLEMENT}theorem t\nassume h: A\nshow A\nproof\n{lines}qed").theorems[-1].lines
    assert [(line.rule, line.cited, line.premise, line.by_lemma) for line in found] == [
        ("auto", [], None, False),
        ("QUGen", ["1"], None, False),
        ("Premise", [], "h", False),
        ("complement", ["1", "2", "h"], None, True),
        ("Ineq", ["1", "2", "3", "9-1"], None, False),
        ("nothing", [], None, False),
    ]
    assert [citation.text for citation in found[3].citations] == ["1..2", "h"]


def test_a_line_past_the_limit_on_ranges_is_rejected_as_it_is_resolved(monkeypatch):
    monkeypatch.setattr("cilogic.script.resolver.MAX_LINES_IN_RANGES", 0)
    script = read(COMPLEMENT.replace("Ineq 1, 2", "ineq 1-2"))
    for line in (script.theorems[0].lines[-1], check_script(script).theorems[0].lines[-1]):
        assert (line.source.line, line.written.label, line.rule) == (10, "7", "Ineq")
        assert (line.status, line.error.code) == ("rejected", "too-many-citations")


def test_a_countermodel_is_read_into_its_question():
    text = "question q\nrefute P(A) = 1\ncountermodel\nP(~A) = 1\nend"
    assert [cilogic.check(text=each).verdict for each in (text, text.replace("~", ""))] == ["valid", "invalid"]


def test_errors_of_reading_are_kept_beside_those_of_checking():
    text = "theorem t\nassume &\nshow A\nproof\n1. A -> A by Prop\nqed"
    assert [error.code for error in check_script(read(text)).all_errors()] == ["syntax", "goal-mismatch"]


def test_a_scripts_notices_include_its_networks():
    (notice,) = read("var S in {a, b}\nnetwork\nP(S=a) = 0.5\nP(S=b) = 0.509\nend").notices
    assert "row" in notice


def test_checking_changes_nothing_that_was_read():
    script = read(COMPLEMENT + "theorem open\nshow A\nquestion q\nassume P(A) = 1\nfind P(A)\nanswer 1")
    before = repr(script.theorems)
    first, strict, again = (check_script(script, strict) for strict in (False, True, False))
    assert repr(script.theorems) == before and not script.all_errors()
    assert [bool(each.theorems[0].proof) for each in (first, strict, again)] == [True, False, True]
    assert [error.code for error in again.all_errors()] == ["no-proof"] and again.theorems[2].confirmed
    assert first.errors is not script.errors


@pytest.mark.parametrize("reason", ["auto", "Auto.", "AUTO h1."])
def test_the_prover_can_be_left_out(reason):
    script = read(theorem("I(A, A)", reason, "P(A) = 1"))
    (checked,) = check_script(script, auto=False).theorems
    assert (checked.proof, checked.lines[0].status, checked.lines[0].error.code) == (None, "gap", "auto-skipped")
    easy = read(theorem("A -> A", reason, "A"))
    assert check_theorem(easy.theorems[0], easy, easy.context(easy.theorems[0]), {}, Budget()).proof


def test_a_repeated_label_is_reported_at_the_label():
    error = cilogic.check(text=COMPLEMENT.replace("  2. ", "  1. "), feedback=False).errors[0]
    assert (error.code, error.place.column, error.place.length) == ("repeated-label", 3, 1)


SURE = theorem("P(A) = 1", "Premise", name="sure")


@pytest.mark.parametrize(
    ("text", "notice"),
    [
        (SURE + "assume P(A) = 1", "`sure` takes `P(A) = 1` as a premise, from the `assume` below it on line 6"),
        ("question q\nfind P(A)\nanswer 1\nqed\nassume P(A) = 1", "`q` takes `P(A) = 1` as a premise"),
        ("assume P(A) = 1\n" + SURE + "assume P(A) = 1", None),
        (theorem("P(A) = 1", "h1", "P(A) = 1") + "assume P(A) = 1", None),
        (COMPLEMENT + "assume P(A) = 1", None),
        (theorem("P(A | B & ~B) = 7", "auto"), "given `B & ~B`: that cannot hold"),
        (theorem("P(A | A) = 1", "auto"), None),
        ("evidence A\n" + COMPLEMENT, "`evidence` on line 1 assumes nothing"),
        (COMPLEMENT.replace("proof", "proof\nevidence A"), None),
    ],
)
def test_a_script_that_says_less_than_it_seems_to_gets_a_notice(text, notice):
    result = cilogic.check(text=text)
    assert result.verdict == "valid"
    assert [notice in found for found in result.notices] == ([True] if notice else [])


@pytest.mark.parametrize(
    ("reason", "rule", "named", "cited"),
    [
        ("nonnegativity, normalisation, normalization, additivity", "QU1", "QU1 QU2 QU3", ""),
        ("arithmetic, algebra, modus ponens, independence, symmetry", "Ineq", "Ineq Poly MP IND SYM", ""),
        ("decomposition, weak union, contraction, intersection, introspection", "DEC", "DEC WU CON INT Intro", ""),
        ("the law of Complement and the rule, theorem, inequality, line h, lines 1", "complement", "complement", "h 1"),
        ("assume", "Premise", "Premise", ""),
        ("assumption", "Premise", "Premise", ""),
        ("the", "the", "the", ""),
        ("1, h", "Prop", "", "1 h"),
        ("Ineq nothing", "Ineq", "Ineq", "nothing"),
        ("Ineq 1-9a", "Ineq", "Ineq", "1-9a"),
    ],
)
def test_what_the_words_of_a_reason_mean(reason, rule, named, cited):
    text = f"{COMPLEMENT}theorem t\nassume h: A\nshow A\nproof\n1. A by h\n2. A by {reason}\nqed"
    line = read(text).theorems[-1].lines[-1]
    assert (line.rule, line.named, line.cited) == (rule, named.split(), cited.split())


@pytest.mark.parametrize(
    ("premise", "line", "named", "cited"),
    [
        ("sym", "A by sym", "", ["sym"]),
        ("SYM", "A by SYM", "SYM", []),
        ("qu1", "A by qu1", "QU1", []),
        ("qu1", "A by Prop qu1", "Prop", ["qu1"]),
        ("sym", "A by sym 1", "SYM", ["1"]),
    ],
)
def test_a_premise_may_have_the_name_of_a_rule(premise, line, named, cited):
    found = read(f"theorem t\nassume {premise}: A\nshow A\nproof\n1. {line}\nqed").theorems[0].lines[0]
    assert (found.named, found.cited) == (named.split(), cited)


def test_a_comparison_that_names_no_rule_is_by_arithmetic():
    assert read(theorem("P(A) >= 0", "h1, h2", "A", "B")).theorems[0].lines[-1].rule == "Ineq"


def test_an_editor_reads_a_file_again_only_when_it_has_changed(tmp_path):
    """Or a line would stay accepted on the strength of a table that is no longer there."""
    loader, file = WatchingLoader(), str(tmp_path / "main.cil")
    text = 'import "other"\nnetwork "n.bif"\n' + theorem("P(A) = 0.25", "Ax")

    def write(prior, name):
        table = f"probability (A) {{ table {prior}, {1 - prior}; }}"
        (tmp_path / "n.bif").write_text(f"network n {{}} variable A {{ type discrete [2] {{true, false}}; }} {table}")
        (tmp_path / "other.cil").write_text(theorem("P(B) >= 0", "QU1", name=name))

    assert loader.read_text(text, file).errors
    write(0.25, "one")
    first, again = loader.read_text(text, file), loader.read_text(text, file)
    assert first.network is again.network and first.imports == again.imports and not check_script(again).all_errors()
    write(0.5, "another")
    changed = check_script(loader.read_text(text, file))
    assert [error.code for error in changed.all_errors()] == ["ax-value"] and "another" in changed.imported_lemmas()
    assert len(loader.read_text('network "sprinkler"', file).network.nodes) == 4


@pytest.mark.parametrize(
    ("asked", "head", "line", "expected"),
    [
        ("", "", "P(A) >= 0", False),
        ("P(A)", "", "P(A) >= 0", True),
        ("P(A)", "", "P(B) >= 0", False),
        ("P(A)", "assume P(A) = 0.5", "P(B) >= 0", True),
        ("P(Rain)", 'network "sprinkler"', "P(Cloudy) >= 0", True),
    ],
)
def test_a_value_is_withheld_if_a_question_asks_about_it(asked, head, line, expected):
    script = read(f"{head}\n{theorem(line, 'QU1')}" + (f"question q\nfind {asked}\n" if asked else ""))
    assert not script.errors and script.withholds_values(script.theorems[0]) is expected


@pytest.mark.parametrize(
    ("statements", "letters"),
    [
        ("theorem t\nassume A\npositive\nshow B", "A, B"),
        ("positive\nassume A\nquestion t\nrefute B", "A, B"),
        ("positive\nquestion t\nfind P(B)", "B"),
        ("positive\ntheorem t\nshow A\nproof\n1. B by Prop\nqed", "A"),
        ("theorem t\nshow A", None),
    ],
)
def test_positive_is_about_the_variables_of_the_statement_alone(statements, letters):
    premises = dict(read(statements).theorems[0].premises)
    assert premises.get("positive") == (letters and cilogic.parse_formula(f"positive({letters})"))


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("theorem t\nshow A\npositive", "syntax"),
        ("question t\nrefute A\npositive", "syntax"),
        ("theorem t\npositive\nshow " + " & ".join(f"A{at}" for at in range(14)), "too-many-assignments"),
    ],
)
def test_positive_is_refused(text, code):
    assert [error.code for error in read(text).all_errors()] == [code]


def test_a_statement_is_a_theorems_own_only_above_its_goal():
    network = "network\nP(A) = 0.5\nend\n"
    script = read(f"theorem s\nshow A\ntheorem t\npositive\n{network}show A\ntheorem u\nshow A\n{network}")
    assert [(each.positive, bool(each.own_network)) for each in script.theorems] == [(0, 0), (1, 1), (0, 0)]
    assert script.network and not script.positive and not script.all_errors()
    assert [error.code for error in read(f"theorem t\n{network}{network}show A").all_errors()][:1] == ["syntax"]


def test_a_theorem_is_checked_against_its_own_diagram():
    script = read("theorem t\nnetwork\nP(A) = 0.5\ndecision D\nutility 1 if D\nend\nshow P(D) <= 1\ntheorem u\nshow B")
    assert not script.all_errors()
    assert [script.context(each).diagram is None for each in script.theorems] == [False, True]
