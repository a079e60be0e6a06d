"""What earns points and what does not. These run the marker in this process; test_grading.py runs the whole."""

import pytest

from cilogic import InputError, check
from cilogic.api.marked import marked
from cilogic.grading.answers import read_submission
from cilogic.grading.exercise import load_exercise
from cilogic.grading.marker import Marker
from cilogic.grading.solvability import unanswerable
from cilogic.script.loading import FileLoader
from tests.grading.classroom import EXERCISE, HALF, PART, SOLUTION, part, theorem, write

GOAL = "P(A & B) <= P(A)"


@pytest.fixture
def load(tmp_path):
    def run(text, **files):
        write(tmp_path, {"exercise.cil": text} | {f"{name}.cil": content for name, content in files.items()})
        return load_exercise(tmp_path / "exercise.cil")

    return run


@pytest.fixture
def lost(load, tmp_path):
    """For each question that lost its points, the codes of the reasons."""

    def run(text, exercise=EXERCISE, **files):
        loaded = load(exercise, **files)
        marker = Marker(loaded, read_submission(text, str(tmp_path / "student.cil"), loaded))
        marks = [marker.mark(name) for name in loaded.questions]
        assert all(mark.score == (0 if mark.reasons else mark.max_score) for mark in marks)
        checked = marked(text, tmp_path / "exercise.cil", FileLoader())
        assert bool(checked) == all(mark.score == mark.max_score for mark in marks) == (not checked.errors)
        return {mark.name: [reason.code for reason in mark.reasons] for mark in marks if mark.reasons}

    return run


HONEST = {
    "as set": SOLUTION,
    "in another order": HALF + part(),
    "below the untouched exercise": EXERCISE + SOLUTION,
    "with a name at the top": "Name: a student\n" + SOLUTION,
    "with a premise renamed": SOLUTION.replace("prior", "h"),
    "with an added premise that is not used": "assume P(B) = 1\n" + SOLUTION,
    "with an import that is not used": 'import "basics.cil"\n' + SOLUTION,
    "with a broken lemma that is not used": theorem("junk", "show A", "1. A by auto") + SOLUTION,
    "by a lemma in other letters": theorem("mine", "show P(X & Y) <= P(X)", PART.replace("A", "X").replace("B", "Y"))
    + part(f"1. {GOAL} by mine")
    + HALF,
    "with no qed": SOLUTION.replace("qed", ""),
    "with end for qed, and no proof": SOLUTION.replace("qed", "end").replace("proof\n", ""),
    "in other letter case": SOLUTION.replace("part", "Part").replace("half", "HALF"),
    "under other names": SOLUTION.replace("part", "exercise 1").replace("half", "mine"),
    "under other names, below the untouched exercise": EXERCISE + SOLUTION.replace("part", "a").replace("half", "b"),
    "under each other's names": part(name="half") + HALF.replace("half", "part"),
    "with its own idea of the marks": "literal\n" + SOLUTION.replace("show", "points lots\nat most 1 line\nshow"),
    "with no-break spaces": SOLUTION.replace("show", "at\xa0most 9 lines\nshow"),
    "with the MPs of Ineq written out": part(
        "1. P(A) = P(A & B) + P(A & ~B) by QU3",
        "2. P(A & ~B) >= 0 by QU1",
        f"3. P(A) = P(A & B) + P(A & ~B) -> P(A & ~B) >= 0 -> {GOAL} by Ineq",
        f"4. P(A & ~B) >= 0 -> {GOAL} by MP 1, 3",
        f"5. {GOAL} by MP 4, 2",
    )
    + HALF,
}


@pytest.mark.parametrize("text", HONEST.values(), ids=HONEST)
def test_a_right_proof_earns_its_points(lost, text):
    assert lost(text) == {}


WITH_QU2 = "0. P(true) = 1 by QU2\n" + PART
CHEATS = {
    "auto": (part(f"1. {GOAL} by auto"), "auto-not-allowed"),
    "auto in capitals": (part(f"1. {GOAL} by AUTO."), "auto-not-allowed"),
    "auto in a lemma": (part(f"1. {GOAL} by auto", name="mine") + part(f"1. {GOAL} by mine"), "auto-not-allowed"),
    "a lemma called auto": (part(name="auto") + part(f"1. {GOAL} by auto"), "auto-not-allowed"),
    "a gap": (part(f"1. {GOAL} by ?"), "gap"),
    "no proof": (f"theorem part\nshow {GOAL}\n", "no-proof"),
    "an empty proof": (part(""), "no-proof"),
    "no theorem": ("", "missing"),
    "two answers under other names": (part(name="one") + part(name="two"), "missing"),
    "a lemma cited by name": (
        part(WITH_QU2, name="mine") + part(f"1. {GOAL} by Ineq mine"),
        "not-allowed",
    ),
    "an axiom cited by name": (part("0. P(true) > 0 by Ineq QU2", PART), "not-allowed"),
    "two answers": (part() + part(), "repeated-name"),
    "a premise in the theorem": (theorem("part", f"assume h: {GOAL}\nshow {GOAL}", f"1. {GOAL} by h"), "not-a-premise"),
    "a premise after show": (theorem("part", f"show {GOAL}\nassume {GOAL}", f"1. {GOAL} by Premise"), "not-a-premise"),
    "a premise in the proof": (part(f"assume h: {GOAL}", f"1. {GOAL} by h"), "syntax"),
    "a premise of the file": ("assume h: 0 = 1\n" + part(f"1. {GOAL} by Ineq h"), "not-a-premise"),
    "a premise of another question": (part("1. P(A) = 0.5 by Premise", f"2. {GOAL} by Ineq 1"), "not-a-premise"),
    "a lemma's premise": (
        theorem("mine", f"assume h: {GOAL}\nshow {GOAL}", f"1. {GOAL} by h") + part(f"1. {GOAL} by mine"),
        "lemma-mismatch",
    ),
    "an unproved lemma": (f"lemma mine\nshow {GOAL}\n" + part(f"1. {GOAL} by mine"), "lemma-unproved"),
    "a circle": (part(f"1. {GOAL} by part", name="mine") + part(f"1. {GOAL} by mine"), "unknown-rule"),
    "a question as a lemma": (
        "question mine\nfind P(A & ~A)\nanswer 0\n" + part("1. P(A & ~A) = 0 by mine"),
        "lemma-unproved",
    ),
    "an easier goal": (theorem("part", "show P(A) >= 0", "1. P(A) >= 0 by QU1"), "changed-goal"),
    "a rule that is not allowed": (part(WITH_QU2), "not-allowed"),
    "an edited allow": (theorem("part", f"show {GOAL}\nallow QU1, QU2, QU3, Ineq", WITH_QU2), "not-allowed"),
    "that rule in a lemma": (part(WITH_QU2, name="mine") + part(f"1. {GOAL} by mine"), "not-allowed"),
    "that rule two lemmas down": (
        part(WITH_QU2, name="one") + part(f"1. {GOAL} by one", name="two") + part(f"1. {GOAL} by two"),
        "not-allowed",
    ),
    "a stronger system": ("system poly\n" + part("0. 0 = 0 by Poly", PART), "rule-not-in-system"),
    "the library": ('import "basics.cil"\n' + part(f"1. {GOAL} by conjunction_left"), "unknown-rule"),
    "a shipped solution": (
        'import "course/solutions/01_axioms.cil"\n' + part(f"1. {GOAL} by conjunction_fallacy"),
        "unknown-rule",
    ),
    "a classmate's file": ('import "classmate.cil"\n' + part(f"1. {GOAL} by theirs"), "unknown-rule"),
    "a network of one's own": (
        "network\nP(A) = 1\nP(B) = 0\nend\n" + part("1. P(B) = 0 by Ax", f"2. {GOAL} by Ineq 1"),
        "no-network",
    ),
}


@pytest.mark.parametrize(("text", "code"), CHEATS.values(), ids=CHEATS)
def test_cheating_loses_that_question_and_no_other(lost, text, code):
    found = lost(text + HALF, classmate=part(name="theirs"))
    assert list(found) == ["part"]
    assert code in found["part"]


def test_an_edited_premise_is_named(lost):
    text = part() + HALF.replace("= 0.5", "= 0.1")
    assert lost(text) == {"half": ["not-a-premise", "changed-premise"]}


def test_a_wrong_axiom_of_a_graph_is_not_called_an_added_premise(marks):
    text = theorem("t", "show I(A, C)", "1. I(A, B) by Ax", "2. I(A, C) by Ax")
    (reason,) = marks("theorem t\ngraph A -> B, C\nshow I(A, C)", text)["t"].reasons
    assert "added" not in f"{reason.message} {reason.hint}"


def test_a_sheet_that_has_been_edited_is_read_again(tmp_path):
    loader, scores = FileLoader(), []
    for points in ("5", "6"):
        write(tmp_path, {"sheet.cil": EXERCISE.replace("points 5", f"points {points}")})
        scores.append(marked(part(), tmp_path / "sheet.cil", loader).report.score)
    assert scores == [5, 6]


def test_declarations_cannot_change_what_a_goal_means(lost):
    exercise = "var Sky in {sun, rain, snow}\ntheorem two\nshow Sky=sun or Sky=rain\n"
    text = "var Sky in {sun, rain}\n" + theorem("two", "show Sky=sun or Sky=rain", "1. Sky=sun or Sky=rain by Prop")
    assert check(text=text).verdict == "valid"
    assert lost(text, exercise) == {"two": ["prop-not-tautology"]}


def test_a_letter_cannot_be_given_one_value(lost):
    text = "var A in {true}\n" + theorem("sure", "show A=true", "1. A=true by Prop")
    assert check(text=text).verdict == "valid"
    assert lost(text, "theorem sure\nshow A\n") == {"sure": ["prop-not-tautology"]}


def test_an_edited_network_is_not_used(lost):
    text = "network\nP(A) = 0.9\nend\n" + theorem(
        "likely", "show P(A) > 0.5", "1. P(A) = 0.9 by Ax", "2. P(A) > 0.5 by Ineq 1"
    )
    assert check(text=text).verdict == "valid"
    assert lost(text, "network\nP(A) = 0.1\nend\ntheorem likely\nshow P(A) > 0.5\n")["likely"][0].startswith("ax-")


@pytest.mark.parametrize(
    ("allow", "found"),
    [
        ("Ineq", {"t": ["not-allowed"] * 2}),
        ("load, entry", {}),
        ("load, Ineq", {"t": ["not-allowed"]}),
        ("tables", {}),
        ("Prop, QU1, QU2, QU3, QUGen, Ineq", {"t": ["not-allowed"] * 2}),
        ("meas", {"t": ["not-allowed"] * 2}),
    ],
)
def test_a_table_step_must_be_named(lost, allow, found):
    text = theorem("t", "show P(Cloudy) = 0.5", "1. table P(Cloudy) by load", "2. P(Cloudy) = 0.5 by entry 1")
    assert lost(text, f'network "sprinkler"\ntheorem t\nshow P(Cloudy) = 0.5\nallow {allow}\n') == found


def test_an_mp_of_its_own_must_be_allowed(lost):
    heading = "assume a: A\nassume b: A -> B\nshow B"
    text = theorem("t", heading, "1. B by MP a, b")
    assert lost(text, f"theorem t\n{heading}\nallow Ineq\n") == {"t": ["not-allowed"]}
    assert lost(text, f"theorem t\n{heading}\nallow mp\n") == {}


@pytest.mark.parametrize(
    ("allow", "found"),
    [
        ("", {}),
        ("allow conjunction_left", {}),
        ('allow "basics.cil"', {}),
        ("allow QU1, QU3, Ineq", {"part": ["not-allowed"]}),
    ],
)
def test_an_imported_lemma_is_allowed_like_a_rule(lost, allow, found):
    exercise = f'import "basics.cil"\ntheorem part\nshow {GOAL}\n{allow}\n'
    assert lost(part(f"1. {GOAL} by conjunction_left"), exercise) == found


def test_taking_an_allowed_lemmas_name_gains_nothing(lost):
    exercise = f'import "basics.cil"\ntheorem part\nshow {GOAL}\nallow conjunction_left\n'
    text = part(name="conjunction_left") + part(f"1. {GOAL} by conjunction_left")
    assert lost(text, exercise) == {"part": ["not-allowed"] * 3}


def test_an_allowed_earlier_question_must_have_been_earned(lost):
    exercise = EXERCISE + "theorem again\nshow P(B & A) <= P(B)\nallow part\n"
    again = theorem("again", "show P(B & A) <= P(B)", "1. P(B & A) <= P(B) by part")
    assert lost(SOLUTION + again, exercise) == {}
    assert list(lost(part(WITH_QU2) + HALF + again, exercise)) == ["part", "again"]
    assert lost(part(f"1. {GOAL} by auto") + HALF + again, exercise)["again"] == ["lemma-unproved"]


def test_a_worked_lemma_is_the_exercises_own(lost):
    exercise = part(name="given") + "theorem t\nshow P(B & A) <= P(B)\n"
    use = theorem("t", "show P(B & A) <= P(B)", "1. P(B & A) <= P(B) by given")
    assert lost(use, exercise) == lost(part("1. A by ?", name="given") + use, exercise) == {}


def test_a_proof_with_gaps_is_a_question(lost):
    assert lost(part(), part(f"1. {GOAL} by ?")) == {}


REFUTE = "question q\nassume P(A) = 0.7\nrefute P(B) >= 0.7\n"
FIND = "question q\nassume P(A) = 0.3\nassume P(A & B) = 0.1\nfind P(B | A) within 0.01\n"


def model(*rows, heading=REFUTE):
    return heading + "\n".join(["countermodel", *rows, "end"])


ANSWERS = {
    "a countermodel": (REFUTE, model("P(A & ~B) = 0.7", "P(~A, B) = 30%"), None),
    "a model of the claim": (REFUTE, model("P(A & B) = 0.7", "P(~A & B) = 0.3"), "model-claim"),
    "a model that breaks a premise": (REFUTE, model("P(A & ~B) = 1"), "model-premise"),
    "a premise taken out": (
        REFUTE,
        model("P(A & ~B) = 1", heading="question q\nrefute P(B) >= 0.7\n"),
        "model-premise",
    ),
    "too little weight": (REFUTE, model("P(A & ~B) = 0.7"), "model-sum"),
    "a negative weight": (REFUTE, model("P(A & ~B) = 0.8", "P(A & B) = -0.1", "P(~A & B) = 0.3"), "model-row"),
    "half a world": (REFUTE, model("P(A) = 0.7", "P(~A) = 0.3"), "model-row"),
    "an impossible world": (REFUTE, model("P(A & ~B & B) = 0.7", "P(~A & B) = 0.3"), "model-row"),
    "a world twice": (REFUTE, model("P(A & ~B) = 0.7", "P(~B & A) = 0.7", "P(~A & B) = 0.3"), "model-row"),
    "no end": (REFUTE, REFUTE + "countermodel\nP(A & ~B) = 0.7\nP(~A & B) = 0.3", "syntax"),
    "no model": (REFUTE, REFUTE, "no-answer"),
    "a value": (FIND, FIND + "answer 0.33", None),
    "arithmetic": (FIND, FIND + "answer: 0.1/0.3", None),
    "the edge of the tolerance": (FIND, FIND + "answer 1/3 + 1/100", None),
    "just past it": (FIND, FIND + "answer 1/3 + 1/100 + 1e-30", "wrong-value"),
    "a wider tolerance": (FIND, FIND.replace("0.01", "1") + "answer 0.5", "wrong-value"),
    "an easier term": (FIND, FIND.replace("B | A", "true") + "answer 1", "wrong-value"),
    "the term itself": (FIND, FIND + "answer P(B | A)", "syntax"),
    "division by zero": (FIND, FIND + "answer 1/(1 - 1)", "syntax"),
    "two guesses": (FIND, FIND + "answer 0.33\nanswer 0.5", "syntax"),
    "a decimal comma": (FIND, FIND + "answer 0,33", "syntax"),
    "no value": (FIND, FIND, "no-answer"),
    "a proof in place of a value": (FIND, theorem("q", "show P(A) >= 0", "1. P(A) >= 0 by QU1"), "no-answer"),
}


@pytest.mark.parametrize(("exercise", "text", "code"), ANSWERS.values(), ids=ANSWERS)
def test_countermodels_and_values(lost, exercise, text, code):
    assert lost(text, exercise).get("q", [None])[0] == code
    if text.startswith(exercise):
        assert (check(text=text).verdict == "valid") == (code is None)


def test_a_wrong_value_does_not_give_the_right_one_away():
    (error,) = check(text=FIND + "answer 0.9").errors
    assert (error.message, error.hint) == ("0.9 is not within 0.01 of `P(B | A)`", None)


def test_the_actual_world_may_be_any_that_is_listed(lost):
    exercise = "question q\nassume A\nrefute P(A) > 0\n"
    assert lost(model("P(~A) = 1", "P(A) = 0", heading=exercise), exercise) == {}
    assert lost(model("P(~A) = 1", heading=exercise), exercise) == {"q": ["model-premise"]}


MISTAKES = {
    "syntax": "theorem t\nshow P(A >= 0\n",
    "bad-allow": "theorem t\nshow A\nallow QU9\n",
    "bad-allow auto": "theorem t\nshow A\nallow auto\n",
    "bad-allow outside the system": "system meas\ntheorem t\nshow A\nallow IND\n",
    "ambiguous-premise": "theorem t\nshow A\n\nassume B\ntheorem u\nshow B\n",
    "repeated-name": "theorem t\nshow A\ntheorem t\nshow B\n",
    "missing-import": 'import "nothing.cil"\ntheorem t\nshow A\n',
    "no-questions": SOLUTION,
    "already-answered": theorem("part", f"show {GOAL}\npoints 2", PART),
    "already-answered value": FIND + "answer 0.33\n",
    "qu1-form in a worked lemma": theorem("given", "show A", "1. A by QU1") + EXERCISE,
    "open-value": "question q\nassume P(A) = 0.3\nfind P(B)\n",
    "undefined-value": "question q\nassume P(A) = 0\nfind P(B | A)\n",
    "undefined-value in a network": 'network "sprinkler"\nquestion q\nfind P(Cloudy | WetGrass & ~Rain & ~Sprinkler)\n',
    "refute-unsupported": 'network "sprinkler"\nquestion q\nrefute P(Rain) = 1\n',
    "needless-allow": REFUTE + "allow QU1\n",
}


@pytest.mark.parametrize(("code", "text"), MISTAKES.items(), ids=MISTAKES)
def test_an_exercise_with_a_mistake_is_refused(load, code, text):
    with pytest.raises(InputError) as caught:
        load(text)
    assert caught.value.code == code.split()[0]
    assert caught.value.place.file.endswith("exercise.cil")


def test_impossible_and_empty_questions_are_found(load):
    text = "theorem a\nshow P(A) = 1\nquestion b\nrefute P(A) <= 1\ntheorem c\nassume P(A) = 2\nshow P(B) = 1\n"
    assert [error.code for error in unanswerable(load(text + EXERCISE))] == [
        "false-goal",
        "true-claim",
        "clashing-premises",
    ]


def test_one_answer_is_not_taken_for_two_questions_that_say_the_same(lost):
    exercise = f"theorem a\nshow {GOAL}\ntheorem b\nshow {GOAL}\n"
    assert lost(part(name="mine"), exercise) == {"a": ["missing"], "b": ["missing"]}
    assert lost(part(name="A"), exercise) == {"b": ["missing"]}


def test_the_lines_of_a_students_lemmas_count_towards_the_limit(lost):
    exercise = f"theorem part\nshow {GOAL}\nat most 3 lines\n"
    assert lost(part(), exercise) == {}
    assert lost(part(WITH_QU2), exercise) == {"part": ["too-many-lines"]}
    assert lost(part(name="mine") + part(f"1. {GOAL} by mine"), exercise) == {"part": ["too-many-lines"]}
    later = "theorem again\nshow P(B & A) <= P(B)\nat most 1 line\n"
    again = theorem("again", "show P(B & A) <= P(B)", "1. P(B & A) <= P(B) by part")
    assert lost(part() + again, exercise + later) == {}


def test_the_sheet_alone_says_whether_steps_may_be_left_unsaid(lost):
    short = f"1. {GOAL} by Ineq QU3, QU1"
    assert lost("literal\n" + part(short), f"theorem part\nshow {GOAL}\n") == {}
    for exercise in (f"literal\ntheorem part\nshow {GOAL}\n", f"theorem part\nliteral\nshow {GOAL}\n"):
        assert list(lost(part(short), exercise)) == ["part"]
        assert list(lost(part(short, name="mine") + part(f"1. {GOAL} by mine"), exercise)) == ["part"]


def test_settle_is_answered_either_way(lost):
    exercise = f"question part\nsettle {GOAL}\nallow QU1, QU3, Ineq\n" + REFUTE.replace("refute", "settle")
    rows = model("P(A & ~B) = 0.7", "P(~A & B) = 0.3")
    assert lost(part() + rows, exercise) == lost(part().replace("show", "settle") + rows, exercise) == {}
    assert lost(part(WITH_QU2) + rows, exercise) == {"part": ["not-allowed"]}
    assert lost(model("P(A & B) = 1", heading=f"question part\nsettle {GOAL}\n") + "\n" + rows, exercise) == {
        "part": ["model-claim"]
    }


def test_a_countermodel_must_fit_the_sheets_graph(lost):
    exercise = "question q\ngraph A -> C, B -> C\nrefute I(A, B | C)\n"
    rows = ["P(A, B, ~C) = 1/4", "P(A, ~B, C) = 1/4", "P(~A, B, C) = 1/4", "P(~A, ~B, ~C) = 1/4"]
    assert lost(model(*rows, heading=exercise), exercise) == {}
    linked = model(
        "P(A, B, C) = 1/2", "P(~A, ~B, C) = 1/2", heading="question q\ngraph A -> B, C\nrefute I(A, B | C)\n"
    )
    assert lost(linked, exercise) == {"q": ["model-premise"]}


def test_each_question_is_marked_in_its_own_network(lost):
    first = "theorem a\nnetwork\nvar X in {u, v, w}\nP(X=u) = 0.1\nP(X=v) = 0.2\nend\nshow P(X=u) = 0.1\n"
    second = "theorem b\nnetwork\nP(X) = 0.4\nend\nshow P(X) = 0.4\n"
    text = f"{first}proof\n1. P(X=u) = 0.1 by Ax\nqed\n{second}proof\n1. P(X) = 0.4 by Ax\nqed\n"
    assert lost(text, first + second) == {}
    assert list(lost(text.replace("0.4", "0.5"), first + second)) == ["b"]
    helper = theorem("mine", "show P(X=u) = 0.1", "1. P(X=u) = 0.1 by Ax")
    assert lost(helper + theorem("a", "show P(X=u) = 0.1", "1. P(X=u) = 0.1 by mine"), first) == {}


def test_the_setter_is_told_of_a_question_with_only_empty_countermodels(load):
    for keyword in ("refute", "settle"):
        exercise = load(f"question q\nassume P(B | A) >= 0.9\n{keyword} P(B | A) > 0.5\n")
        assert [error.code for error in unanswerable(exercise)] == ["vacuous-claim"]


@pytest.mark.parametrize(
    ("demand", "line", "code"),
    [
        ("points 1", f"1. {GOAL} by auto", "not-allowed"),
        ("allow QU1", PART, "not-allowed"),
        ("at most 2 lines", PART, "too-many-lines"),
    ],
)
def test_check_holds_a_theorem_to_what_it_says(demand, line, code):
    assert check(text=part(line))
    assert {error.code for error in check(text=part(line).replace("show", f"{demand}\nshow")).errors} == {code}
