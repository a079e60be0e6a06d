"""The notation of textbooks, and what is said about spellings that are not read."""

import pytest

import cilogic
from cilogic.logic.variables import Variable
from cilogic.syntax.parser import parse_formula
from cilogic.syntax.printer import show
from cilogic.syntax.vocabulary import Vocabulary

VALUED = [Variable("Dose", ["low", "fair", "too high"]), Variable("Sky", ["sunny", "cloudy", "wet"])]


def read(text):
    return parse_formula(text, Vocabulary([*map(Variable, "ABCD"), *VALUED]))


@pytest.mark.parametrize(
    ("printed", "spellings"),
    [
        ("I(A, B | C)", [f"A{gap}{sign}{gap}B | C" for sign in ("⊥", "⫫", "⊥⊥", "_|_") for gap in ("", " ")]),
        ("I(A, {B, C} | {D, Sky})", ["A ⊥ B, C | D, Sky", "(A ⊥ (B, C) / {D, Sky})", "I(A, (B, C) | (D, Sky))"]),
        ("I({Dose, Sky}, A)", ["Dose, Sky ⊥ A", "{Dose, Sky} ⊥ A | ∅", "(Sky, Dose) ⊥ A"]),
        ("I(A, B) & I(A, C | B) -> ~I(A, D)", ["A ⊥ B & A ⊥ C | B -> ~(A ⊥ D)"]),
        ("I(A, B) & P(A | B) = 1 -> false", ["A ⊥ B & P(A | B) = 1 -> ⊥"]),
        ("P(A & (B or C)) = P(A)*P(B or C)", ["I(A, B or C)", "A ⊥ (B ∪ C)"]),
        ("P(~A & ~B) = P(~A)*P(~B)", ["I(~A, ~B)", "A^c ⊥ Bᶜ", "(~A) ⊥ ~B"]),
        ("P(A & B & Sky=wet)*P(Sky=wet) = P(A & Sky=wet)*P(B & Sky=wet)", ["I(A, B | Sky=wet)", "A ⊥ B | Sky=wet"]),
        ("P(A & B & C)*P(C) = P(A & C)*P(B & C)", ["I(A, B | C=true)"]),
        ("P(~A) = 0", ["P(A^c) = 0", "P(Aᶜ) = 0", "P(A^C) = 0", "P(A^{c}) = 0"]),
        ("P(~(A or B) & Sky!=wet) = 0", ["P((A ∪ B)^c ∩ Sky=wet^c) = 0"]),
        ("P(A & ~B & ~(C or D) | C) = 0", [r"P(A \ B \ (C ∪ D) | C) = 0", "P(A∖B∖(C ∪ D) | C) = 0"]),
        ("P(true) = 1 - P(A & false)", ["P(Ω) = 1 - P(A ∩ ∅)", "P(\u2126) = 1 - P(A ∩ Ø)"]),
        (
            'P(Dose=low or Dose="too high") = 1',
            ['P(Dose in {low, "too high"}) = 1', "P(Dose∈{low,'too high',low}) = 1"],
        ),
        ("~(Dose=low or Dose=fair) & Sky=wet", ["Dose not in {low, # why\n fair} & Sky in {wet}"]),
    ],
)
def test_spellings(printed, spellings):
    assert [show(read(spelling)) for spelling in spellings] == [printed] * len(spellings)


@pytest.mark.parametrize(
    ("goal", "premises", "verdict"),
    [
        ("I(A, B or C)", ["A ⊥ B, C"], "proved"),
        ("I(A, B | C=true)", ["I(A, B | C)"], "proved"),
        ("I(A, B | C)", ["I(A, B | C=true)"], "refuted"),
        ("I(A, B | C)", ["I(A, ~B | C)"], "proved"),
    ],
)
def test_independence_of_events_means_its_equations(goal, premises, verdict):
    assert cilogic.prove(goal, premises).verdict == verdict


def test_a_variable_among_events_takes_each_of_its_values():
    assert show(read("I(Sky, ~A)")).count("= P(Sky") == 3
    assert len(read("I({A, B}, ~C | Sky)").operands) == 12
    with pytest.raises(cilogic.InputError, match="256 equations"):
        parse_formula("I({" + ", ".join(f"X{n}" for n in range(99)) + "}, ~A)")


@pytest.mark.parametrize("head", ["var Ω, c", "var c, Ω in {yes, no}", 'assume P("Ω") >= 0'])
def test_a_variable_keeps_its_name(head):
    text = "theorem t\nshow P(Ω) = 1\nproof\n1. P(Ω) = 1 by QU2\nqed"
    assert cilogic.check(text=text)
    assert not cilogic.check(text=f"{head}\n{text}", feedback=False)
    assert parse_formula(show(parse_formula('"Ω" & c'))) == parse_formula('"Ω" & c') != parse_formula("Ω & c")
    assert show(parse_formula("P(A_|_B) = 1")) == "P(A_ | _B) = 1"


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("A ⊥ B or C", "`A ⊥ (B & C)`"),
        ("A & B ⊥ C", "`A ⊥ (B & C)`"),
        ("~A ⊥ B", "`~(A ⊥ B)`"),
        ("A ⊥\u0338 B", "`~(A ⊥ B)`"),
        ("A ⊥ B ⊥ C", "`&`"),
        ("P(A) ⊥ P(B)", "`A ⊥ B`"),
        ("I(A, B, C)", "`I(A, B | C)`"),
        ("I(A, {B} ∪ {C})", "one pair of braces"),
        ("I(A, P(B) = 1)", "for events"),
        (r"P(A \ B ∪ C) = 1", "brackets"),
        (r"P(A ∪ B \ C) = 1", "brackets"),
        ("P(A)^c = 1", "`P(A^c)`"),
        ("P(Dose in {low, hi}) = 1", 'low, fair, "too high"'),
        ("P(Dose in {low fair}) = 1", "{low, high}"),
        ("P(Dose=low or fair) = 1", "`Dose=fair`"),
        ("P(Sky=dry) = 1", "sunny, cloudy, wet"),
        ("P(A) ≈ 0.3", "exact"),
        ("P(Ā) = 1", "`~A`"),
        ("P(A given B)² >= ½ ÷ 2", "`P(A | B)^2 >= (1/2) / 2`"),
        ("A is independent of B given C", "`A ⊥ B | C`"),
        ("P(A) => 0 +", "`>=`"),
        ("P(A) => 0 => P(B) >= 0", "`P(A) >= 0 "),
        ("P(A') + P(B') =< 2", "`P(A^c) + P(B^c) <= 2`"),
        ("P(A) <> 0,5", "`P(A) != 0.5`"),
        ("P(A - B) = P(A) - P(B)", r"`P(A \ B) = P(A) - P(B)`"),
        (r"P(A \cap B \mid C) \leq 1", "`P(A ∩ B | C) <= 1`"),
    ],
)
def test_what_is_not_read_gets_the_right_spelling(text, hint):
    with pytest.raises(cilogic.InputError) as caught:
        read(text)
    assert hint in caught.value.hint


@pytest.mark.parametrize("head", ["", "var A"])
@pytest.mark.parametrize(
    "line",
    [
        *[
            f"1. P(A) >= 0{reason}"
            for reason in (" (QU1)", " [QU1]", " QU1", ", QU1", " -- QU1", " (by QU1).", " from QU1")
        ],
        *[f"{label} P(A) >= 0 by QU1" for label in ("1", "[1]", "1,", "1 .", "Step 1:")],
        *["1. P(A) >= 0, by QU1", "1. P(A) => 0 by QU1", "1. P(A) > = 0 by QU1", "1 P(A) => 0 (QU1)"],
    ],
)
def test_a_slip_in_a_line_is_its_only_error(head, line):
    (error,) = cilogic.check(
        text=f"{head}\ntheorem t\nshow P(A) > -1\nproof\n{line}\n2. P(A) > -1 by Ineq 1\nqed"
    ).errors
    assert error.hint.endswith("`1. P(A) >= 0 by QU1`")


@pytest.mark.parametrize(
    ("line", "hint"),
    [
        ("2.0 <= P(A) by QU1", "`2. 0 <= P(A) by QU1`"),
        ("2 -1 < P(A) by Ineq 1", "`2. -1 < P(A) by Ineq 1`"),
        ("2. P(A) > -1 Ineq(1)", "by Ineq(1)`"),
        ("2. P(Ā) >= 0 by QU1", "`~A`"),
        *[(f"2. P(A) > -1 by Ineq {cited}", "`1-3`") for cited in ("1 - 1", "1 to 1", "2-1", "[1]")],
    ],
)
def test_slips_in_labels_and_citations(line, hint):
    text = f"theorem t\nshow P(A) > -1\nproof\n1. P(A) >= 0 by QU1\n{line}\n3. P(A) > -1 by Ineq 1\nqed"
    (error,) = cilogic.check(text=text, feedback=False).errors
    assert hint in error.hint


def test_a_slip_is_not_sought_in_names_or_comments():
    (error, *_) = cilogic.check(text='given P("a=>b") => 0 # it\'s => so').errors
    assert error.corrected == 'assume P("a=>b") >= 0 # it\'s => so'
