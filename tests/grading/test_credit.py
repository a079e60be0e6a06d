"""Partial credit: what an unfinished proof earns, and what padding does not."""

from fractions import Fraction

import pytest

from tests.grading.classroom import theorem

HEADING = """\
assume sick: P(D) = 0.01
assume hit: P(T | D) = 0.9
assume miss: P(T | ~D) = 0.05
show P(T) = 0.0585"""
SHEET = f'import "basics.cil"\ntheorem t\n{HEADING}\nallow complement, meas\npoints 12 partial\n'
REST = "P(~D) = 1 - P(D) by complement"
SPLIT = "P(T) = P(T & D) + P(T & ~D) by QU3"
GOAL = "P(T) = 0.0585"
FINISH = f"{GOAL} by Ineq 1, 2, sick, hit, miss"
JUNK = ["P(T & D) >= 0 by QU1", "P(D) = P(D & T) + P(D & ~T) by QU3", "P(Z) + P(~Z) = 1 by complement"]


def gap(line):
    return line.rpartition(" by ")[0] + " by ?"


def proof(*lines, name="t", heading=HEADING):
    return theorem(name, heading, *(f"{label}. {line}" for label, line in enumerate(lines, 1)))


WORK = {
    "all of it": ([REST, SPLIT, FINISH], 12),
    "a gap": ([gap(REST), SPLIT, FINISH], 8),
    "a wrong rule": ([REST, SPLIT.replace("QU3", "QU2"), FINISH], 8),
    "auto for one step": ([REST, SPLIT.replace("QU3", "auto"), FINISH], 8),
    "a rule that is not allowed": ([REST, SPLIT.replace("QU3", "Poly"), FINISH], 8),
    "two gaps": ([gap(REST), gap(SPLIT), FINISH], 4),
    "the last step left open": ([REST, SPLIT, gap(FINISH)], 8),
    "the last step left out": ([REST, SPLIT], 8),
    "the split, which a lemma could leave unsaid": ([SPLIT], 6),
    "a split that does not help": ([JUNK[1]], 0),
    "a stray wrong line": ([REST, SPLIT, "P(T) = 2 by QU1", FINISH], 9),
    "a gap and padding": ([gap(REST), SPLIT, *JUNK, FINISH + ", 3, 4, 5"], 8),
    "padding before the last gap": ([REST, SPLIT, *JUNK, gap(FINISH) + " 1-5"], 8),
    "a gap and restating": ([gap(REST), SPLIT, FINISH, "2*P(T) = 0.117 by Ineq 3", f"{GOAL} by Ineq 4"], 8),
    "padding added and taken away": (
        [
            gap(REST),
            SPLIT,
            JUNK[2],
            "P(T) + P(Z) + P(~Z) = 1.0585 by Ineq 1-3, sick, hit, miss",
            f"{GOAL} by Ineq 3, 4",
        ],
        8,
    ),
    "a bare gap": ([gap(FINISH)], 0),
    "auto": ([f"{GOAL} by auto"], 0),
    "a bare gap and padding": ([*JUNK, f"{GOAL} by ? 1, 2, 3"], 0),
    "a bare gap and an axiom": (["P(true) = 1 by QU2", f"{GOAL} by ? 1"], 0),
    "a wrong last line and padding": ([*JUNK, f"{GOAL} by Ineq 1, 2, 3"], 0),
    "premises quoted": (["P(D) = 0.01 by sick", "P(T | D) = 0.9 by Premise", f"{GOAL} by ? 1, 2"], 0),
    "a bare gap restated": (["2*P(T) = 0.117 by ?", "3*P(T) = 0.1755 by Ineq 1", f"{GOAL} by Ineq 2"], 0),
    "padding that implies the goal": ([JUNK[0], f"P(T & D) >= 0 -> {GOAL} by ?", f"{GOAL} by MP 1, 2"], 0),
    "padding added to the goal": ([JUNK[2], "P(T) + P(Z) + P(~Z) = 1.0585 by ?", f"{GOAL} by Ineq 1, 2"], 0),
    "padding about the question added to the goal": (
        ["P(D) + P(~D) = 1 by complement", "P(T) + P(D) + P(~D) = 1.0585 by ?", f"{GOAL} by Ineq 1, 2"],
        6,  # line 1 is a step of the real proof too, and earns what it would before a bare gap
    ),
    "a bare gap with a premise's number taken out": (["P(T) = 5.85*P(D) by ?", f"{GOAL} by Ineq 1, sick"], 0),
    "a gap against a premise": (["P(D) = 0.5 by ?", f"{GOAL} by Ineq 1, sick"], 0),
}


@pytest.mark.parametrize(("lines", "score"), WORK.values(), ids=WORK)
def test_the_share_of_the_path_that_stands(marks, lines, score):
    assert marks(SHEET, proof(*lines))["t"].score == score


def test_a_gap_of_several_steps_halves_the_share(marks):
    mark = marks(SHEET.replace("complement, meas", "QU3, Ineq"), proof(gap(REST), SPLIT, FINISH))["t"]
    assert mark.score == 4
    assert mark.note == "partial credit: 2 of the 3 steps to the goal, halved for 1 gap of more than one step"


def test_a_proof_that_stops_far_from_its_goal_is_told_how_to_earn_some(marks):
    mark = marks(SHEET.replace("complement, meas", "QU3, Ineq"), proof(SPLIT))["t"]
    assert mark.score == 0 and "write those that are left, with `by ?`" in mark.note


@pytest.mark.parametrize(
    ("lines", "score"),
    [([gap(REST), gap(SPLIT), FINISH], 0), ([gap(REST), SPLIT, FINISH], 6), ([REST, SPLIT, FINISH], 12)],
    ids=["untouched", "one of its two gaps", "both"],
)
def test_the_lines_that_a_skeleton_gives_earn_nothing(marks, lines, score):
    skeleton = proof(gap(REST), gap(SPLIT), FINISH, heading=f"{HEADING}\npoints 12 partial")
    assert marks(f'import "basics.cil"\n{skeleton}', proof(*lines))["t"].score == score


def test_a_line_that_needs_the_networks_numbers_too_is_one_step(marks):
    heading = "show P(B) = 0.25"
    network = "network\nP(A) = 0.5\nP(B | A) = 0.2\nP(B | ~A) = 0.3\nend"
    lines = ["P(B) = P(B & A) + P(B & ~A) by QU3", "P(B) = 0.25 by ?"]
    sheet = f"{network}\ntheorem t\n{heading}\nallow QU3, Ineq, Prop, QUGen\npoints 4 partial"
    assert marks(sheet, proof(*lines, heading=heading))["t"].score == 2


def test_an_attempt_to_prove_a_false_claim_earns_nothing(marks):
    lines = ["I(A, C | B) by Ax", "I(A, B) by ?", "I(A, {B, C}) by CON 2, 1", "I(A, C) by DEC 3"]
    sheet = "question t\ngraph {}\nsettle I(A, C)\npoints 4 partial"
    text = proof(*lines, heading="show I(A, C)")
    assert marks(sheet.format("A -> B, B -> C"), text)["t"].score == 0
    assert marks(sheet.format("A, B -> C"), text)["t"].score > 0


def test_there_is_none_unless_the_sheet_says_so(marks):
    text = proof(gap(REST), SPLIT, FINISH, heading=HEADING + "\npoints 12 partial")
    assert marks(SHEET.replace(" partial", ""), text)["t"].score == 0


def test_there_is_none_for_a_proof_that_is_too_long(marks):
    assert marks(SHEET + "at most 2 lines", proof(gap(REST), SPLIT, FINISH))["t"].score == 0


def test_the_score_is_rounded_down_to_hundredths(marks):
    assert marks(SHEET.replace("12", "1"), proof(gap(REST), SPLIT, FINISH))["t"].score == Fraction("0.66")


def test_each_link_of_a_chain_is_a_step(marks):
    heading = "assume a: P(A) = 0.5\nassume b: P(A & B) = 0.3\nshow P(A & ~B) = 0.2"
    sheet = f"theorem t\n{heading}\nallow QU3, Ineq\npoints 2 partial"
    chain = "P(A & ~B) = P(A) - P(A & B) by QU3\n = 0.2 by "
    assert [marks(sheet, proof(chain + end, heading=heading))["t"].score for end in ("Ineq a, b", "?")] == [2, 1]


def test_the_path_goes_through_a_table_that_slipped(marks):
    heading = "show P(B) = 0.5"
    sheet = f"network\nP(A) = 0.5\nP(B | A) = 0.9\nP(B | ~A) = 0.1\nend\ntheorem t\n{heading}\npoints 5 partial"
    lines = ["table P(A) by load", "table P(B | A) by load", "table P(A, B) by ?", "table P(B) by sum 3"]
    assert marks(sheet, proof(*lines, "P(B) = 0.5 by entry 4", heading=heading))["t"].score == 4


FIRST = "assume a: P(A) = 0.3\nshow P(~A) = 0.7"
LATER = "assume a: P(A) = 0.3\nshow P(~A) > 0.5"
TWO = f"theorem first\n{FIRST}\npoints 1\ntheorem t\n{LATER}\nallow first, Ineq\npoints 4 partial\n"
USE = proof("P(~A) = 0.7 by first a", "P(~A) > 0.5 by Ineq 1", heading=LATER)


@pytest.mark.parametrize("first", ["", proof("P(~A) = 0.7 by ?", name="first", heading=FIRST)], ids=["none", "gap"])
def test_an_earlier_question_may_be_used_though_it_was_not_proved(marks, first):
    found = marks(TWO, first + USE)
    assert (found["first"].score, found["t"].score) == (0, 4)
    assert found["t"].note == "full credit, taking `first` as proved"
    assert marks(TWO, first + proof("P(~A) > 0.5 by first a", heading=LATER))["t"].score == 4


@pytest.mark.parametrize(
    ("sheet", "text"),
    [
        (TWO.replace(" partial", ""), USE),
        (TWO.replace("first, Ineq", "Ineq"), USE),
        (TWO.replace("show P(~A) = 0.7", "settle P(~A) = 0.7"), USE),
        (TWO, USE.replace("= 0.7", "= 0.9")),
        (TWO.replace("a: P(A) = 0.3\nshow P(~A) =", "a: P(A) = 0.3\nassume P(B) = 1\nshow P(~A) ="), USE),
    ],
    ids=["not partial", "not allowed", "a claim that may be false", "not what it says", "without its premises"],
)
def test_what_does_not_follow_through(marks, sheet, text):
    assert marks(sheet, text)["t"].score == 0


def test_a_line_may_leave_steps_unsaid_after_a_lemma_that_was_proved_by_tables(marks):
    first, later = "show P(B) = 0.5", "show P(B & Z) <= 0.5"
    sheet = f"network\nP(B) = 0.5\nP(Z) = 0.5\nend\ntheorem first\n{first}\ntheorem t\n{later}\npoints 4 partial"
    by_tables = proof("table P(B=true) by load", "P(B) = 0.5 by entry 1", name="first", heading=first)
    lines = ["2*P(B) = 1 by first", "P(B) = P(B & Z) + P(B & ~Z) by QU3", "P(B & ~Z) >= 0 by ?"]
    assert marks(sheet, by_tables + proof(*lines, "P(B & Z) <= 0.5 by Ineq 1-3", heading=later))["t"].score == 3


def test_the_lines_after_a_gap_that_says_the_goal_may_still_lead_to_it(marks):
    lines = ["P(T & D) + P(T & ~D) = 0.0585 by ?", SPLIT, f"{GOAL} by Ineq 1, 2"]
    assert 0 < marks(SHEET, proof(*lines))["t"].score < 12
