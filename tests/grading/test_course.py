"""A course from end to end: variants, a download, and what goes back to the LMS and the students."""

import csv
import html
import json
import re
from fractions import Fraction
from pathlib import Path

import pytest

from cilogic import CilogicError, check, grade
from cilogic.api.grade import autograder
from cilogic.api.variants import variants
from cilogic.grading.handout import choices_for
from cilogic.grading.lms.gradebook import gradebook
from cilogic.grading.lms.roster import read_roster
from cilogic.grading.reports import Mark, Reason, Report
from cilogic.script.loading import library
from tests.grading.classroom import EXERCISE, HALF, PART, SOLUTION, part, rows, theorem, write, zipped

pytestmark = pytest.mark.usefixtures("folder")

SHEET = """\
import "given.cil"
vary prior in {0.1, 0.2,
               1/4}
question q
  assume prior: P(A) = prior
  find P(~A)
  points 2
"""
IDS = [f"s{number}" for number in range(6)]


@pytest.fixture
def handed_out(folder):
    roster = "id,name,email\n" + "".join(f"{each},=Name {each},{each}@example.org\n" for each in IDS)
    write(folder, {"sheet.cil": SHEET, "given.cil": part(name="given"), "class.csv": roster})
    return variants("sheet.cil", "class.csv", "out")


def answered(student):
    text = Path(f"out/{student}.cil").read_text()
    return text + f"answer 1 - {re.search(r'P[(]A[)] = (.*)', text)[1]}\n"


def test_a_students_numbers_never_change():
    varied = {"prior": ("0.1", "0.2", "1/4")}
    assert [choices_for(student, varied)["prior"] for student in IDS] == ["0.2", "1/4", "0.1", "1/4", "0.2", "1/4"]


def test_each_student_is_marked_on_their_own_variant(handed_out, folder):
    assert sorted(path.name for path in Path("out").iterdir()) == ["given.cil", *(f"{each}.cil" for each in IDS)]
    assert handed_out.checked == 3
    friend = next(each for each in IDS if handed_out.numbers[each] != handed_out.numbers["s0"])
    work = {f"{each}.cil": answered(each) for each in IDS[:5]} | {"s0.cil": answered(friend), "x.cil": answered("s5")}
    write(folder, {"all.zip": zipped(work)})
    result = grade("sheet.cil", "all.zip", roster="class.csv", csv="marks.csv", feedback="feedback")
    assert [(each.student, each.score) for each in result.submissions] == [
        *zip([*IDS, "x"], [0, 2, 2, 2, 2, 0, 0], strict=True)
    ]
    assert [notice.removeprefix("all.zip/") for notice in result.notices] == [
        f"s0 handed in the variant for {friend}, and was marked on their own",
        "x.cil could not be matched with one student of the roster",
        "1 student handed in nothing: s5",
    ]
    header, _, second, *_ = rows("marks.csv")
    assert header == ["id", "name", "email", "file", "score", "max_score", "q", "reasons"]
    assert second == ["s1", "'=Name s1", "s1@example.org", "all.zip/s1.cil", "2", "2", "2", ""]
    assert Path("feedback/s1.txt").read_text() == "s1: 2 of 2 points\n\nq: 2 of 2\n"
    assert not Path("feedback/s5.txt").exists()
    for sheet in ({"sheet": "out/s1.cil"}, {"sheet": "sheet.cil", "student": "S1"}):
        assert check(text=answered("s1"), **sheet).to_json()["score"] == 2
    assert check(text=answered(friend), sheet="sheet.cil", student="s0").verdict == "invalid"


@pytest.mark.parametrize(("roster", "code"), [(None, "unknown-variant"), ("other.csv", "other-roster")])
def test_variants_are_not_marked_without_their_roster(handed_out, folder, roster, code):
    write(folder, {"class/1.cil": answered("s0"), "class/2.cil": answered("s1"), "other.csv": "id\n1\n2\n"})
    with pytest.raises(CilogicError) as caught:
        grade("sheet.cil", "class", roster=roster, csv="marks.csv")
    assert caught.value.code == code
    assert not Path("marks.csv").exists()


def test_the_autograder_finds_the_students_variant(handed_out, folder):
    autograder("sheet.cil", "auto", roster="class.csv")
    assert "Name" not in Path("auto/roster.csv").read_text()
    write(folder, {"upload/mine.cil": answered("s3")})
    for address, score in (("S3@example.org", 2), ("stranger@example.org", 0)):
        write(folder, {"metadata.json": json.dumps({"users": [{"email": address, "id": 1}]})})
        grade("sheet.cil", "upload", roster="auto/roster.csv", metadata="metadata.json", gradescope="results.json")
        assert json.loads(Path("results.json").read_text())["score"] == score


BOUND = "vary x in {0.1, 0.6}\ntheorem t\nassume a: P(A) = x\nshow P(A) < 0.5\n"


@pytest.mark.parametrize(
    ("sheet", "roster", "solution", "cause"),
    [
        (BOUND, "s1", None, "nobody can prove `t`.*where x is 0.6"),
        (BOUND.replace("show", "refute"), "s1", None, "nobody can refute `t`.*where x is 0.1"),
        ("vary x in {0.5, 0}\nquestion q\nassume P(A) = x\nfind P(A | A)", "s1", None, "no value.*where x is 0"),
        ("vary x in {0.5, 1.5}\ntheorem t\nassume P(A) = x\nshow P(A) > 0", "s1", None, "contradict.*x is 1.5"),
        (BOUND.replace("0.6", "0.2") + "allow QU1\n", "s1", "proof\n1. P(A) < 0.5 by Ineq a\nqed", "solution loses"),
        (EXERCISE, "../s1", None, "cannot be a file's name"),
    ],
)
def test_nothing_is_handed_out_unless_all_is_well(folder, sheet, roster, solution, cause):
    write(folder, {"sheet.cil": sheet, "class.csv": f"id\n{roster}\n", "solution.cil": f"{sheet}{solution}"})
    before = set(folder.iterdir())
    with pytest.raises(CilogicError, match=cause):
        variants("sheet.cil", "class.csv", "out", solution=solution and "solution.cil")
    assert set(folder.iterdir()) == before


def test_no_output_replaces_what_is_there(handed_out, folder):
    write(folder, {"all.zip": zipped({"s1.cil": answered("s1")})})
    before = {path: path.read_bytes() for path in folder.rglob("*.*")}
    with pytest.raises(CilogicError, match="not overwritten"):
        variants("sheet.cil", "class.csv", "out")
    for output in ({"feedback": "out"}, {"csv": "class.csv", "feedback": "new"}, {"csv": "all.zip"}):
        with pytest.raises(CilogicError, match="not overwritten"):
            grade("sheet.cil", "all.zip", roster="class.csv", **output)
    assert {path: path.read_bytes() for path in folder.rglob("*.*")} == before


WRONG = part(PART.replace("by QU1", "by QU3")) + HALF


def test_the_round_trip_with_moodle(folder):
    worksheet = (
        '\ufeffIdentifier,"Full name",Grade,"Maximum Grade","Last modified (grade)","Feedback comments"\n'
        + "".join(f'"Participant {number}","A B",,100.00,-,\n' for number in (11, 12, 13))
        + '"Participant 14","C D",40.00,100.00,-,"by hand"\n'
    )
    download = {
        "A B_12_assignsubmission_file/work.zip": zipped({"answers.cil": WRONG, "scratch.cil": ""}),
        "A B_11_assignsubmission_file/answers.cil": SOLUTION,
        "A B_11_assignsubmission_file/answers (1).cil": SOLUTION,
        "A B_11_assignsubmission_onlinetext/onlinetext.html": "",
        "A B_13_assignsubmission_file/answers.pdf": "",
    }
    write(folder, {"all.zip": zipped(download), "grades.csv": worksheet})
    result = grade("exercise.cil", "all.zip", roster="grades.csv", csv="marks.csv", feedback="feedback")
    header, *body = rows("marks.csv")
    assert header == ["Identifier", "Full name", "Grade", "Maximum Grade", "Last modified (grade)", "Feedback comments"]
    assert [(row[0], row[2]) for row in body] == [
        ("Participant 11", "100"),
        ("Participant 12", "33.33"),
        ("Participant 13", "0"),
        ("Participant 14", "40.00"),
    ]
    assert body[1][5].startswith("2.5 of 7.5 points<br>part: line 5") and body[3][5] == "by hand"
    (advice,) = check(text=WRONG, sheet="exercise.cil").advice.values()
    assert f"about line 5: {advice}" in Path("feedback/12.txt").read_text()
    hardest = result.to_json()["summary"][0]
    assert [hardest[key] for key in ("name", "mean", "full", "none")] == ["part", 1.67, 1, 2]
    assert {(each["code"], each["students"]) for each in hardest["mistakes"]} == {("qu3-form", 1), ("one-file", 1)}


def test_the_round_trip_with_canvas(folder):
    export = (
        "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (901),Current Score\n    Points Possible,,,,,10,(read only)\n"
        '"Ng, Zoë",11,u1,zng,A,9,90\n"Li, Bo",12,u2,bli,A,8,80\n"Student, Test",13,,,A,,\n'
    )
    download = {"ngzoë_LATE_11_700_answers-1.cil": SOLUTION, "libo_12_701_a.cil": WRONG, "libo_12_702_notes.pdf": ""}
    download["libo_12_99_a-1.cil"] = SOLUTION  # from an earlier download
    write(folder, {f"all/{name}": text for name, text in download.items()} | {"grades.csv": export})
    result = grade("exercise.cil", "all", roster="grades.csv", csv="marks.csv")
    assert result.notices[0].endswith("libo_12_99_a-1.cil was not graded: its student uploaded a later one")
    assert rows("marks.csv") == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "exercise"],
        ["Points Possible", "", "", "", "", "7.5"],
        ["Ng, Zoë", "11", "u1", "zng", "A", "7.5"],
        ["Li, Bo", "12", "u2", "bli", "A", "2.5"],
        ["Student, Test", "13", "", "", "A", ""],
    ]


def written(folder, roster, *reports):
    write(folder, {"grades.csv": roster})
    return list(csv.reader(gradebook(reports, read_roster(folder / "grades.csv"), "week2", True).splitlines()))


def test_canvas_with_names_in_two_columns_and_the_assignment_there_already(folder):
    header = "LastName,FirstName,ID,SIS Login ID,Section,week2 (901)"
    roster = f"{header},Quiz (902)\n,,,,,Manual Posting,\nPoints Possible,,,,,2,9\n=Ng,Zoë,1,z,A,,9\nLi,Bo,2,b,A,EX,8\n"
    assert written(folder, roster, Report("a.cil", [Mark("q", Fraction(2), ())]), Report("")) == [
        header.split(","),
        ["Points Possible", "", "", "", "", "2"],
        ["'=Ng", "Zoë", "1", "z", "A", "2"],
        ["Li", "Bo", "2", "b", "A", "EX"],
    ]


def test_a_moodle_comment_shows_its_formulas_as_they_are(folder):
    message = "<b>P(A) <= 1; =2+2 > -1"
    report = Report("a.cil", [Mark("q", Fraction(2), (Reason("wrong", message),))])
    comment = written(folder, "Identifier,Grade\nParticipant 1,\n", report)[1][2]
    assert html.unescape(comment) == f"0 of 2 points<br>q: {message}"
    assert "<b>" not in comment and not re.search("; *[=-]", comment)


PROBES = [
    "1. P(Rain | Wet & Sprinkler) = 0 by Ineq",
    "1. P(Rain & Wet & Sprinkler) = 0.5 by QU3",
    "1. P(Rain | Wet & Sprinkler) > 0 by ?",
    "1. P(Rain | Wet & Sprinkler) < 0.9 by QU1",
    "1. table P(Rain) by load\n2. I(Rain, Sprinkler) by Ax\n3. table P(Rain | Sprinkler) by extend 1, 2\n"
    "4. table P(Wet | Rain, Sprinkler) by load\n5. table P(Wet, Rain | Sprinkler) by chain 4, 3\n"
    "6. table P(Wet | Sprinkler) by sum 5\n7. table P(Rain | Wet, Sprinkler) by divide 5, 6\n"
    "8. P(Rain | Wet & Sprinkler) = 0 by entry 7",
]


@pytest.mark.parametrize("probe", PROBES, ids=range(len(PROBES)))
def test_no_feedback_gives_away_the_value_to_be_found(probe):
    sheet = library()["course/05_networks.cil"]
    answer = theorem("wet", "show P(Wet) = 0.428", probe)
    blank = sheet.read_text("utf-8")
    filled = blank[: blank.index("\ntheorem")] + "\n" + answer + blank[blank.index("\nquestion explaining_away") :]
    for result in (check(text=answer, sheet=sheet, hints=True), check(text=filled, hints=True)):
        assert any(error.place.line for error in result.errors)
        # The answer is 0.08/0.32.
        assert not re.search(r"0\.25\b|\b1/4\b|0\.32\b|\b8/25\b|0\.24\b", f"{result}{result.to_json()}"), result


CLAIM = "P(A) >= 0.5"


@pytest.mark.parametrize(
    ("sheet", "is_shown"),
    [
        (f"question t\nsettle {CLAIM}", False),
        (f"theorem t\nshow P(A) >= 0\nquestion q\nrefute {CLAIM}", False),
        (f"theorem t\nshow P(A) >= 0\nquestion q\nassume P(B) = 0.3\nrefute {CLAIM}", True),
    ],
    ids=["its own", "another question's", "no question's"],
)
def test_no_advice_gives_away_a_countermodel_to_be_found(folder, sheet, is_shown):
    write(folder, {"sheet.cil": sheet})
    text = theorem("t", "show P(A) >= 0", f"1. {CLAIM} by QU1", "2. P(A) >= 0 by QU1")
    (advice,) = check(text=text, sheet="sheet.cil").advice.values()
    assert (advice.kind, advice.model is not None) == ("false", is_shown)
