from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cilogic import CilogicError, InputError, LimitError
from cilogic.logic import formulas as f
from cilogic.logic.numbers import fraction_text, number_text, read_decimal
from cilogic.logic.variables import Variable
from cilogic.syntax.parser import parse_formula, parse_formula_or_term
from cilogic.syntax.printer import show
from cilogic.syntax.vocabulary import Vocabulary

LETTERS = [Variable(name) for name in ["A", "B", "C", "D", "E", "I", "P", "K", "v", "by", "in", "Gelée", "हिंदी", "雨"]]
ODD = [Variable(name) for name in ["road-ice", 'say "hi"', "or", "True", "a#b", "1st", "K_", "ND"]]
VALUED = [
    Variable("Sky", ["sunny", "cloudy"]),
    Variable("Grade", ["1", "2", "3", "3.5", "-1"]),
    Variable("Age", ["0-3_days", ">=7.5", "Asy/Patchy", "12+", "true", "a b", "v"]),
    Variable("lung", ["no", "YES"]),
]


def vocabulary():
    names = Vocabulary(LETTERS + ODD + VALUED)
    names.declare_parameter("s")
    return names


def read(text):
    return parse_formula_or_term(text, vocabulary())


@pytest.mark.parametrize(
    ("printed", "spellings"),
    [
        ("~A", ["¬A", "!A", "not A", "not(A)", "A=false", "A != true"]),
        ("A & B", ["A ∧ B", r"A /\ B", "A and B", "A ∩ B", "(A, B)"]),
        ("A or B", ["A ∨ B", r"A \/ B", "A v B", "A ∪ B", "A || B"]),
        ("A -> B", ["A=>B", "A → B", "A ⇒ B", "A ⊃ B"]),
        ("A <-> B", ["A<=>B", "A ↔ B", "A ⇔ B", "A ≡ B"]),
        ("true & false", ["⊤ ∧ ⊥"]),
        ("v or v", ["v v v"]),
        ("[A] v or B", ["[A] v v B"]),
        ("P(A)", ["Pr(A)", "p(A)", "l(A)", "ℓ(A)", "P[A]", "K(A)", "P (A)"]),
        ("P(A | B & C)", ["P(A|B,C)", "P(A ∣ B ∧ C)", "ℓ(A/B ∧ C)", "P(A/(B & C))"]),
        ("P(Grade=3 & A | ~B)", ["P(Grade = 3, A / ~B)", 'P(Grade=="3", A | !B)']),
        ("P(K1(A)/K2(B) > 1)", ["P(K_1(A) / K_2(B) > 1)"]),
        ("P(A) != 0.3", ["P(A) ≠ 3/10", "P(A) != .3", "P(A) != 30%", "P(A) != 3e-1"]),
        ("P(A) <= -1/3", ["P(A) ≤ −1/3"]),
        ("0.3 <= P(A) & P(A) <= 1/2", ["0.3 <= P(A) <= 0.5"]),
        ("P(A) >= 0 & P(A) <= 1", ["P(A) in [0, 1]", "P(A) ∈ [0, 1]"]),
        ("2*P(A) - P(B)*P(C)", ["2 P(A) − P(B)P(C)", "2·P(A) - P(B)×P(C)"]),
        ("I({A, B}, C | {D, E})", ["I({B,A}, {C} / {E,D})", "I({A,B}; C | D, E)"]),
        ("I(A, B)", ["I(A, B | ∅)", "I(A, B / {})"]),
        ("I(I, P | {C, E, K})", ["I(I,P|K,C,E)"]),
        ("lung=YES", ["lung"]),
        ('Age="0-3_days" & Age!=">=7.5"', ["Age=0-3_days & Age != >=7.5", "Age='0-3_days' ∧ Age≠“>=7.5”"]),
        ("Gelée", ["Gele\u0301e"]),
        ("~A & B or C -> D -> E <-> A", ["((((~A) & B) or C) -> (D -> E)) <-> A"]),
        ("C[0.9](A) & C(C)", ["C[90%](A) & C[1](C)"]),
    ],
)
def test_spellings(printed, spellings):
    for spelling in spellings:
        assert read(spelling) == read(printed)
        assert show(read(spelling)) == printed


@pytest.mark.parametrize(
    ("text", "code", "column", "hint"),
    [
        ("P(A | B | C)", "misplaced-bar", 9, "`or`"),
        ("P((A | B) & C)", "misplaced-bar", 6, "`or`"),
        ("A | B", "misplaced-bar", 3, "`or`"),
        ("P(AuB)", "unknown-name", 3, "`A or B`"),
        ("P(sky=sunny)", "unknown-name", 3, "`Sky`"),
        ("P(Sky=suny)", "unknown-value", 7, "`sunny`"),
        ("P(Grade=33)", "unknown-value", 9, "`3`"),
        ("A = B", "unknown-value", 5, "<->"),
        ("P(Sky)", "value-needed", 3, "Sky=sunny"),
        ("P(A | B) =", "syntax", 11, "each side"),
        ("P(A) = 0,3", "syntax", 9, "point"),
        ("P(A) = 1/0", "syntax", 9, ""),
        ("P(A", "syntax", 2, "`)`"),
        ("P(A]", "syntax", 4, ""),
        ("A >= 1", "syntax", 3, "P(...)"),
        ("P(A')", "syntax", 4, "complement"),
        ("P(A)/P(B)P(C) = 1", "syntax", 5, "a/(b*c)"),
        ("P(A)^0.5 = 1", "syntax", 6, ""),
        ("Q(A) = 1", "syntax", 1, "P(...)"),
        ("C[2](A)", "syntax", 1, ""),
        ("", "syntax", 1, "P(A | B)"),
    ],
)
def test_errors_have_a_place_and_a_hint(text, code, column, hint):
    with pytest.raises(InputError) as caught:
        read(text)
    assert (caught.value.code, caught.value.place.column) == (code, column)
    assert hint in (caught.value.hint or "")


def test_the_caret_stands_under_the_fault(command):
    lines = command("derive", "asia", "P(lung | xray | dysp)").err.splitlines()
    assert lines[2].index("^") == lines[1].rindex("|")


def test_undeclared_names_are_letters_with_no_other_values():
    assert parse_formula("Rain") == f.Is(Variable("Rain"), 0)
    with pytest.raises(InputError, match="declare"):
        parse_formula("X=0 or X=1")


@pytest.mark.parametrize(
    "text",
    [
        "~" * 201 + "A",
        "A -> " * 5000 + "A",
        "A & " * 130_000 + "A",
        "A" * 1001,
        "P(A) = 1e99999",
        "P(A) = " + "1" * 500_001,
    ],
    ids=len,
)
def test_limits(text):
    with pytest.raises(LimitError):
        read(text)


def test_long_numbers_are_exact_both_ways():
    value = Fraction(7**6000, 10**5200)
    assert read_decimal(number_text(value)) == value
    assert read(fraction_text(value / 3)) == f.Number(value / 3)


variables = st.sampled_from(LETTERS + ODD + VALUED)
sets = st.lists(variables, max_size=3)
numbers = st.fractions(-3, 3, max_denominator=20).map(f.Number)
literals = variables.flatmap(lambda v: st.integers(0, len(v.values) - 1).map(lambda value: f.literal(v, value)))


def terms_over(events):
    agents = st.sampled_from(["", "1", "alice", "a b", "٣"])
    likelihoods = st.builds(f.Likelihood, events, st.none() | events, agents)
    return st.recursive(
        numbers | likelihoods | st.just(f.Parameter("s")),
        lambda terms: st.one_of(
            terms.map(f.negative),
            st.lists(terms, min_size=2, max_size=3).map(f.total),
            st.lists(terms, min_size=2, max_size=3).map(f.product),
            st.builds(f.quotient, terms, terms.filter(lambda term: term != f.ZERO)),
            st.builds(f.Power, terms, st.integers(1, 3)),
        ),
        max_leaves=5,
    )


def compounds(parts):
    terms = terms_over(parts)
    return st.one_of(
        st.builds(f.Not, parts),
        *[st.builds(kind, parts, parts) for kind in (f.And, f.Or, f.Implies, f.Iff, f.Announcement)],
        st.builds(f.CommonBelief, st.fractions(0, 1, max_denominator=9), parts),
        *[st.builds(f.Comparison, terms, st.sampled_from(list(f.NEGATED)), terms)] * 2,
    )


atoms = literals | st.sampled_from([f.TRUE, f.FALSE]) | st.builds(f.independence, sets, sets, sets)


@pytest.mark.filterwarnings("ignore:Generating overly large repr")
@settings(max_examples=200)
@given(st.recursive(atoms, compounds, max_leaves=6) | terms_over(literals))
def test_printing_then_parsing_gives_the_same_formula(formula):
    assert read(show(formula)) == formula


PIECES = """P( I( K1( K_ C [ ] ( ) { } | / , A v Sky= Grade != sunny 3 0.5 % s ^ * - + = <= -> ~ & in by " # ND( \n"""


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES.split(" ")) | st.characters(), max_size=10), st.sampled_from(["", " "]))
def test_any_text_gives_a_formula_or_a_located_error(pieces, space):
    try:
        formula = read(space.join(pieces))
    except CilogicError as error:
        assert error.place.column is not None
    else:
        assert read(show(formula)) == formula
