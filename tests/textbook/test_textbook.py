"""Proofs as a textbook writes them: what may be left unsaid, and what may not."""

import random
import subprocess
import sys
from pathlib import Path

import pytest

import cilogic
from cilogic.elaborate.strict import strict_proof
from cilogic.script.unsaid import _remembered_steps

HERE = Path(__file__).parent
LIBRARY = 'import "conditional.cil"'
TEST = ["prior: P(D) = 0.01", "sens: P(T | D) = 0.9", "fpr: P(T | ~D) = 0.05"]
PEARL = ["a: I(X, Z | Y)", "b: I({X, Y}, W | Z)"]


def script(lines, premises=(), head="", goal=None, inside=""):
    lines = lines.split("; ")
    goal = goal or lines[-1].partition(" by ")[0]
    numbered = [f"{number}. {line}" for number, line in enumerate(lines, 1)]
    assumed = [f"assume {premise}" for premise in premises]
    return "\n".join([head, "theorem t", inside, *assumed, f"show {goal}", "proof", *numbered, "qed"])


def errors(*parts, strict=False, **options):
    result = cilogic.check(text=script(*parts, **options), feedback=False, strict=strict)
    assert (result.verdict == "valid") == (not result.errors)
    return result.errors


def solutions():
    for file in sorted(HERE.glob("round_*.cil")):
        head, *parts = file.read_text("utf-8").split("\n\n")
        for part in parts:
            yield pytest.param(f"{head}\n{part}", id=f"{file.stem}-{part.partition('theorem ')[2].split()[0]}")


@pytest.mark.parametrize("file", sorted((HERE / "inputs").glob("*.cil")), ids=lambda file: file.stem)
def test_a_textbook_proof_is_valid_and_expands_to_a_strict_one(file):
    assert cilogic.check(text=cilogic.expand(file).text, strict=True).verdict == "valid"
    assert cilogic.check(file, strict=True, feedback=False).verdict == "invalid"
    assert cilogic.check(text="literal\n" + file.read_text("utf-8"), feedback=False).verdict == "invalid"


@pytest.mark.parametrize("text", list(solutions()))
def test_a_solution_from_paper(text):
    result = cilogic.check(text=text, feedback=False)
    assert result.verdict == "valid", result


@pytest.mark.parametrize("file", sorted((HERE / "earlier_answers").glob("*.cil")), ids=lambda file: file.stem)
def test_answers_to_the_first_sheets_keep_their_marks(file):
    answered = [line.split()[1] for line in file.read_text("utf-8").split("\n") if line.startswith(("theo", "quest"))]
    marks = {mark.name: mark for mark in cilogic.check(file, sheet=f"course/{file.name}", feedback=False).report.marks}
    assert len(answered) >= 5
    assert [marks[name].score for name in answered] == [marks[name].max_score for name in answered]


@pytest.mark.parametrize(
    ("line", "premises", "message"),
    [
        ("P(A & B) <= P(A) by Ineq", [], "additivity is missing (QU3), and so is non-negativity (QU1)"),
        ("P(A or B) <= P(A) + P(B) by QU1", [], "additivity is missing (QU3)"),
        ("P(A & B) = P(B & A) by QU1", [], "QU1 does nothing here"),
        (
            "P(D | T) = 2/13 by Ineq prior, sens, fpr",
            TEST,
            "total probability is missing (QU3), and so is normalisation (QU2)",
        ),
        ("I(X, W | Y) by WU a, b", PEARL, "CON is missing"),
        ("P(A) = P(A & B) + P(~B & A) by QU3, QU1", [], "QU1 does nothing here"),
        ("P(D) < 1 by complement prior", TEST, "complement does nothing here"),
        ("P(A & B) = P(B & A) by bayes", [], "bayes does nothing here"),
        ("P(D) < 1 by Prop prior", TEST, "Prop does nothing here"),
        ("I(Z, X | Y) by DEC a", PEARL, None),
        ("I(Z, X | Y) by WU a", PEARL, "WU does nothing here"),
        ("P(A & B) = 1/4 by Ineq i, a, b", ["i: I(A, B)", "a: P(A) = 1/2", "b: P(B) = 1/2"], "independence is missing"),
        ("P(T) = 0.06 by total_probability prior, sens, fpr", TEST, "this does not follow from the cited lines: a num"),
        ("P(A)*P(B) <= 1/4 by Ineq h", ["h: P(A) + P(B) = 1"], "algebra is missing (Poly)"),
    ],
)
def test_the_idea_must_be_on_the_page_and_do_the_work(line, premises, message):
    (error,) = errors(line, premises, LIBRARY)
    assert message is None or error.message.startswith(message)
    assert "/13" not in str(error)


@pytest.mark.parametrize(
    ("lines", "premises"),
    [
        ("P(A & B) <= P(B) by QU3, QU1", []),
        ("P(A or B) <= P(A) + P(B) by Ineq QU1, QU3", []),
        ("P(D | T) = 2/13 by QU2, QU3, prior, sens, fpr", TEST),
        ("P(D | T) = 2/13 by total_probability, complement and prior, sens, fpr", TEST),
        ("P(D & T) = 0.009 by prior, sens", TEST),
        ("I(X, W | Y) by WU, CON a, b", PEARL),
        ("I(W, X | Y) by chaining a, b", PEARL),
        ("I(Z, X | Y) & I(W, Y | Z) by DEC a, b", PEARL),
        ("P(A <-> B) = 1 by Premise; P(~B or A & B or ~A & B) = 1 by QU2", ["P(A <-> B) = 1"]),
        ("P(A & B) >= 1/4 by PROD i, a, b", ["i: I(A, B)", "a: P(A) >= 1/2", "b: P(B) >= 1/2"]),
        ("P(A)*P(B) <= P(A) by Poly h", ["h: P(B) <= 1"]),
        ("P(A)*P(B) <= P(A) by Poly h, QU1", ["h: P(B) <= 1"]),
        (
            "P(E) = 0.3 by the law of total probability, d, e, f, g",
            ["d: P(A & B) = 0", "e: P(A or B) = 1", "f: P(E | A) = 0.3", "g: P(E | B) = 0.3"],
        ),
        ("P(A or B) = 1 - P(~A & ~B) by De Morgan's law; P(A or B) + P(~A & ~B) = 1 by arithmetic and line 1", []),
        ("P(A | B)*P(B) = P(A & B) by the chain rule; P(A | B) = P(B | A)*P(A)/P(B) by Bayes' theorem.", []),
        ("P(A or B) + P(A & B) = P(A) + P(B) by Inclusion-Exclusion", []),
        ("I(B, A) by SYM symmetry", ["symmetry: I(A, B)"]),
        ("K1(A) >= 0 by QU1; K2(K1(A) >= 0) = 1 by Ineq 1", []),
    ],
)
def test_routine_steps_unfold_to_the_kernels_rules(lines, premises):
    result = cilogic.check(text=script(lines, premises, LIBRARY + '\nimport "semigraphoid.cil"'), feedback=False)
    assert result.verdict == "valid", result
    assert strict_proof(result.proofs["t"]).context.strict


@pytest.mark.parametrize(
    ("lines", "premises", "goal"),
    [
        ("P(A) = P(B) by Ineq h", ["h: A <-> B"], None),
        ("P(A) <= P(B) by monotonicity h", ["h: A -> B"], None),
        ("K2(K1(A) >= 1/2) = 1 by QU2 h", ["h: K1(A) >= 1/2"], None),
        ("K1(A & B) = K2(B & A) by QUGen", [], None),
        ("P(A | B) > 1/2 by IND i, a", ["i: I(A, B)", "a: P(A) > 1/2"], None),
        ("P(A | B) = 1/2 by IND i, a", ["i: I(A, B | C)", "a: P(A) = 1/2"], None),
        ("I(A, {B, C}) by CON, WU a, b", ["a: I(A, B)", "b: I(A, C)"], None),
        ("I(A, {B, C}) by CON, WU a, b", ["a: I(A, B | C)", "b: I(A, C | B)"], None),
        ("P(A) = P(A & B) + P(A & C) by QU3", [], None),
        ("P(A) = P(B)/P(B) = 1 by Poly h", ["h: P(B) = 0"], "P(A) = 1"),
        ("P(A) >= P(A & B) <= P(B) by monotonicity", [], "P(A) <= P(B)"),
        ("P(A)*P(B) >= 0 by at_most_one", [], None),
        ("P(A)*P(B) >= 0 by Poly h", ["h: P(C) <= 1"], None),
        ("P(A) <= P(B) <= P(C) by h, g", ["h: P(A) <= P(B)", "g: P(B) <= P(C)"], "P(A) = P(B)"),
        ("P(A) <= P(B) >= P(A) by h", ["h: P(A) <= P(B)"], "P(A) = P(B)"),
        (
            "P(E) = 0.3 by total_probability d, f, g",
            ["d: P(A & B) = 0", "f: P(E | A) = 0.3", "g: P(E | B) = 0.3"],
            None,
        ),
        ("P(A) = 0.3 by h", ["h: P(A) = 0.3"], "P(A) >= 0.2"),
    ],
)
def test_what_does_not_follow_is_still_refused(lines, premises, goal):
    assert errors(lines, premises, LIBRARY, goal)


def test_a_routine_applies_only_where_its_rules_are_permitted():
    line, narrow = "P(A) = P(B & A) + P(A & ~B) by QU3", "I(A, C) by DEC h"
    assert not errors(line, inside="allow QU3, Ineq, Prop, QUGen") and not errors(line, inside="allow meas")
    (error,) = errors(line, inside="allow QU3, Ineq")
    assert "Prop and QUGen, which the theorem does not allow" in error.message
    assert not errors("P(A & ~B) = P(A) - 0.1 by QU3 h", ["h: P(A & B) = 0.1"], inside="allow QU3, Ineq")
    assert errors(narrow, ["h: I({A, B}, C)"], inside="allow DEC")
    assert errors("I(A, B | C) by weak union h", ["h: I(A, {B, C})"], inside="allow DEC")
    assert errors("B by a, b", ["a: A", "b: A -> B"], inside="allow Ineq")
    assert not errors(narrow, ["h: I({A, B}, C)"], inside="allow DEC, SYM")
    product = "P(T | D)*P(D) = 0.009 by Ineq prior, sens"
    assert not errors(product, TEST, "system poly")
    assert errors("P(T | D)*P(~D) = 0.9*P(~D) by Ineq sens", TEST, "system meas")
    assert [error.code for error in errors("I(X, W | Y) by DEC a, b, CON", PEARL, "system bn")] == [
        "rule-not-in-system"
    ]


@pytest.mark.parametrize("line", ["P(A) >= 0 by Ineq QU1", "P(A) >= 0 by QU1\n>= -1 by Ineq"])
def test_literal_and_strict_proofs_take_one_step_at_a_time(line):
    goal = "P(A) >= -1" if "\n" in line else None
    assert not errors(line, goal=goal)
    assert errors(line, goal=goal, inside="literal")[-1].code == "not-literal"
    assert errors(line, goal=goal, head="literal")[-1].code == "not-literal"
    assert errors(line, goal=goal, strict=True)[-1].code == "not-strict"


def test_a_bad_link_is_reported_at_its_reason_and_spoils_no_later_line():
    chain = "P(A & ~B) = P(A) - P(A & B) by QU3\n= 0.25 by Ineq h, g; P(A & ~B) > 0 by 1"
    (error,) = errors(chain, ["h: P(A) = 0.3", "g: P(A & B) = 0.1"])
    assert error.place.text.startswith("= 0.25") and error.place.column == 11
    assert [error.code for error in errors(chain.replace("Ineq h, g", "?"))] == ["gap"]
    assert errors("A by Prop\n= 1 by Ineq", goal="A")[0].message == "only a comparison can go on as a chain"


def test_a_range_with_letters_is_the_lines_as_they_stand():
    lines = "P(A) >= 0 by QU1\n1a. P(B) >= 0 by QU1; P(A) + P(B) >= 0 by Ineq 1-1a"
    assert not errors(lines, inside="literal")


def test_a_line_that_its_rule_accepts_is_not_searched():
    before = _remembered_steps.cache_info()
    assert not errors("P(X) = P(X & Y) + P(X & ~Y) by QU3; P(X & ~Y) >= 0 by QU1; P(X & Y) <= P(X) by Ineq 1, 2")
    assert _remembered_steps.cache_info() == before


def test_a_line_is_not_searched_again_when_another_premise_is_edited():
    line = "P(Y & X) <= 0.3 by QU3, QU1, h"
    assert not errors(line, ["h: P(X) = 0.3", "other: P(Z) = 0.1"])
    before = _remembered_steps.cache_info().misses
    assert not errors(line, ["h: P(X) = 0.3", "other: P(Z) = 0.2"])
    assert _remembered_steps.cache_info().misses == before


def test_a_lemma_that_is_not_imported_is_told_where_it_is():
    for reason, file in (("complement", "basics"), ("the law of total probability", "conditional")):
        (error,) = errors(f"P(~A) = 1 - P(A) by {reason}")
        assert error.code == "unknown-rule" and f'import "{file}.cil"' in error.hint


def test_a_line_with_too_much_in_sight_is_refused_at_once():
    total = " + ".join(f"P(A{index})" for index in range(201))
    assert [error.code for error in errors(f"{total} >= 0 by QU1")] == ["line-too-large"]


def test_the_steps_do_not_depend_on_hashing(monkeypatch):
    program = "import cilogic, sys; print(*[cilogic.expand(file).text for file in sys.argv[1:]])"
    files = [HERE / "inputs" / name for name in ("base_rate.cil", "monty_hall.cil")]
    monkeypatch.setenv("PYTHONHASHSEED", "random")
    other = subprocess.run([sys.executable, "-c", program, *files], capture_output=True, check=True, text=True)
    assert other.stdout == " ".join(cilogic.expand(file).text for file in files) + "\n"


def test_a_found_proof_is_short_and_checks_as_it_is_shown():
    result = cilogic.prove("P(D | T) = 2/13", [premise.partition(": ")[2] for premise in TEST])
    shown = [line.strip() for line in str(result).split("\n") if " by " in line and line.strip()[0].isdigit()]
    assert len(shown) == 3 < len(result.proofs["goal"].steps)
    premises = [f"h{at}: {premise.partition(': ')[2]}" for at, premise in enumerate(TEST, 1)]
    assert not errors("; ".join(line.partition(". ")[2] for line in shown), premises, "system meas")


def test_saved_bounds_check_as_they_are_written():
    generator, folded = random.Random(13), 0

    def event():
        first, second = generator.sample(["A", "~A", "B", "~B", "C", "(A or C)", "(B & C)"], 2)
        return generator.choice([first, f"{first} & {second}", f"{first} or {second}", f"{first} -> {second}"])

    for _ in range(15):
        premises = [f"P({event()}) {generator.choice(['=', '>=', '<='])} 0.{generator.randint(3, 7)}" for _ in "12"]
        result = cilogic.bounds(f"P({event()})", premises)
        again = cilogic.check(text=result.script(), feedback=False)
        assert {name: proof.goal for name, proof in again.proofs.items()} == {
            name: proof.goal for name, proof in result.proofs.items()
        }
        folded += "by Prop" not in result.script() and any(
            "QUGen" in each.rules_used for each in result.proofs.values()
        )
    assert folded >= 8
