import pytest

import cilogic


def codes(text):
    return [error.code for error in cilogic.check(text=text).errors]


def test_a_declaration_changes_the_reading_of_text_already_seen():
    theorem = "theorem t\nshow P(True) = 1\nproof\n1. P(True) = 1 by QU2\nqed"
    assert codes("assume P(True) >= 0\n" + theorem) == []
    assert codes("assume P(True) >= 0\nvar True\n" + theorem) == ["qu2-form"]


def test_a_network_cannot_take_a_parameters_name():
    assert codes('param Rain\nnetwork "sprinkler"') == ["redeclared"]


@pytest.mark.parametrize(
    ("goal", "premises", "offer"),
    [
        ("P(A ∪ B) = P(A) + P(B) - P(AB)", [], "A & B"),
        ("I(X, Y)", ["I(X, YW)", "I(Y, W)"], "{Y, W}"),
        ("I(X, Y)", ["I(X, YZW)"], "{Y, Z, W}"),
        ("P(AB) <= P(A)", [], "A & B"),
        ("P(ABC) <= P(AB)", [], "A & B & C"),
        ("P(AB) = P(BA)", [], "A & B"),
        ("P(A1A2A3) <= P(A1 & A2)", [], "A1 & A2 & A3"),
        ("P(xy) <= P(x) + P(y)", [], "x & y"),
        ("P(AUB) <= P(A) + P(B)", [], "A or B"),
        ("P(AnB) <= P(A) + P(B)", [], "A & B"),
    ],
)
def test_letters_that_run_together_are_refused(goal, premises, offer):
    with pytest.raises(cilogic.InputError) as caught:
        cilogic.prove(goal, premises)
    place = caught.value.place
    assert caught.value.code == "run-together" and f"write `{offer}`" in caught.value.hint
    assert f"`{place.text[place.column - 1 :][: place.length]}` would be" in caught.value.message


@pytest.mark.parametrize(
    "names", ["HIV & H", "TB & Cough", "at & a", "X12 & X1", "AA & A", "Rain & R", '"AB" & AB & A & B']
)
def test_a_name_of_its_own_is_a_new_letter(names):
    assert cilogic.prove(f"P({names}) >= 0").verdict == "proved"


def test_a_declared_name_is_one_name():
    assert cilogic.prove("P(AB) <= P(A)", variables=["A, AB"]).verdict == "refuted"
    with pytest.raises(cilogic.InputError, match=r"did you mean `\{Y, W\}`"):
        cilogic.prove("I(X, YW)", variables=["X, Y, W"])


def test_a_script_refuses_a_name_only_beside_all_of_its_letters():
    text = "assume P(AB) = 0\n" + "theorem t\nshow {0}\nproof\n1. {0} by QU1\nqed\n"
    assert codes(text.format("P(A & B) >= 0")) == ["run-together"]
    assert codes(text.format("P(A) >= 0")) == codes(text.format("P(A & B) >= 0") + "var AB") == []
    with pytest.raises(cilogic.InputError, match="A & B"):
        cilogic.parse_formula("P(AB) <= P(A) + P(B)")
