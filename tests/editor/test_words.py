"""Completion and hover. A `§` marks the cursor."""

import pytest

from cilogic.api.editor import completions, hover

HEAD = """system bn
import "basics.cil"
var A, Sky in {sunny, "very wet"}
theorem t
assume rain: P(Sky=sunny) = 1
assume rainy: P(Sky=sunny) >= 0
show P(Sky=sunny) > 0
"""
PROOF = "proof\n1. P(Sky=sunny)  >= 0 by QU1\n2. P(true) = 1 by QU2\n"


def at(function, ending):
    before, after = (HEAD + ending).split("§")
    return function(before + after, before.count("\n") + 1, len(before.rpartition("\n")[2]) + 1)


@pytest.mark.parametrize(
    ("ending", "labels"),
    [
        (PROOF + "3. P(Sky=sunny) = 1 by rain§", ["rain", "rainy"]),
        (PROOF + "3. P(Sky=sunny) = 1\n by qu§\nqed", ["QU1", "QU2", "QU3", "QUGen"]),
        (PROOF + "3. P(Sky=sunny) = 1 by Ineq 1, compleme§", ["complement"]),
        ("allow QU1\n" + PROOF + "3. P(Sky=sunny) = 1 by Ineq §", ["rain", "rainy", "2", "1", "Premise", "QU1", "Ax"]),
        (PROOF + "3. P(Sky=sunny) = 1 by Pol§", []),
        (PROOF + "3. P(S§", ["Sky"]),
        (PROOF + "3. P(Sky=§", ["sunny", '"very wet"']),
        (PROOF + '3. P(Sky in {sunny, "ve§', ['"very wet"']),
        (PROOF + "3. P(Sky=sunny) = 1 # by qu§", []),
        (PROOF + "qe§", ["qed"]),
    ],
)
def test_completion(ending, labels):
    found = [option["label"] for option in at(completions, ending)["options"]]
    assert found == labels


@pytest.mark.parametrize(
    ("line", "text"),
    [
        ("3. P(true) > 0 by Ineq 1§-2", "1. P(Sky=sunny) >= 0\n2. P(true) = 1"),
        ("3. P(true) > 0\n  by Ineq 1, §2", "2. P(true) = 1"),
        ("3. P(Sky=sunny) = 1 by ra§in", "rain: P(Sky=sunny) = 1"),
        ("3. P(true) > 0 by q§u2.", "P(true) = 1"),
        ("3. P(true) > 0 by §complement", "theorem complement\n  show P(~A) = 1 - P(A)"),
        ("3. P(S§ky=sunny) > 0 by ?", 'var Sky in {sunny, "very wet"}'),
        ("3. P(true) = §1 by QU2", None),
        ("3. P(true) = 1 by QU2 # Q§U1", None),
    ],
)
def test_hover(line, text):
    found = at(hover, f"{PROOF}{line}\nqed")
    assert text in found["text"] if text else found is None


@pytest.mark.parametrize("place", [(0, 0), (1, 99), (99, 1)])
def test_a_place_beyond_the_text(place):
    assert hover("", *place) is None and completions("qed # ", *place)["start"] >= 1


def test_a_proof_among_others_is_offered_its_own_lines_and_the_earlier_lemmas():
    other = "qed\ntheorem tu\nshow P(A) <= 1\nproof\n7. P(A)\n  <= 1 by Ineq\n8. P(A) <= 1 by Ineq §\nqed\n"
    options = at(completions, PROOF + other + "theorem tv\nshow P(A) <= 1\n" + PROOF + "qed")["options"]
    assert [each["label"] for each in options if each["kind"] == "line"] == ["7"]
    assert {"t", "tu", "tv"} & {each["label"] for each in options} == {"t"}
