"""`check --fix` and `renumber`."""

import random
import re

import pytest

import cilogic
from cilogic.api import fixing
from cilogic.api.editor import quick_review
from cilogic.feedback.fixes import applied
from cilogic.script.loading import library

HEAD = "theorem t\nassume h: P(B) = 1\nshow P(A & B) <= P(A)\nproof\n"
SLIPS = HEAD + "  1 P(A) = P(A & B) + P(A & ~B) (QU3)  # split\n  1. P(A & ~B) => 0 by QU2 # déjà\n"
SLIPS += "  2. P(A & B) <= P(A) by Prop 1, # both\n 7 # of them\nqed\n"


def test_fix_mends_each_slip_and_keeps_each_comment():
    fixed = cilogic.fix(text=SLIPS)
    assert fixed.verdict == cilogic.check(text=fixed.text).verdict == "valid"
    assert re.findall("#.*", fixed.text) == re.findall("#.*", SLIPS)
    assert cilogic.fix(text=fixed.text).changes == []


def test_fix_leaves_false_lines_and_gaps_and_writes_no_solution():
    for line in ("1. P(A) <= P(A & ~B) by QU1", "1. P(A & B) <= P(A) by ?"):
        fixed = cilogic.fix(text=f"{HEAD}{line}\nqed")
        assert (fixed.text, fixed.verdict) == (f"{HEAD}{line}\nqed", "invalid")


def test_what_is_left_wrong_is_placed_in_the_new_file(tmp_path):
    (tmp_path / "a.cil").write_text("theorem t\nshow P(A) > 1\nproof\n1. P(A) > 1 by QU1\nqed")
    result = cilogic.fix(tmp_path / "a.cil", tmp_path / "b.cil")
    assert [error["file"] for error in result.to_json()["errors"]] == [str(tmp_path / "b.cil")]


def test_the_input_is_overwritten_only_on_request(command, tmp_path):
    file, saved = tmp_path / "a.cil", SLIPS.replace("\n", "\r\n").encode("cp1252")
    file.write_bytes(saved)
    printed = command("check", "a.cil", "--fix")
    assert (printed.status, printed.out) == (0, cilogic.fix(text=SLIPS).text) and "valid" in printed.err
    for more in (["--fix", "-o", "a.cil"], ["--in-place"], ["a.cil", "--fix"], ["--fix", "-o", "no/b.cil"]):
        assert command("check", "a.cil", *more).status == 2
    assert command("check", "a.cil", "--fix", "-o", "b.cil", "--json").json["changes"]
    assert file.read_bytes() == saved
    assert command("check", "a.cil", "--fix", "--in-place").status == 0
    assert file.read_bytes() == (tmp_path / "b.cil").read_bytes() == printed.out.replace("\n", "\r\n").encode()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.cil", "b.cil"]
    assert command("renumber", "basics.cil", "--in-place").status == 2  # the shipped one is not the user's


def test_what_is_saved_during_a_fix_is_not_lost(tmp_path, monkeypatch):
    file = tmp_path / "a.cil"
    file.write_text(SLIPS, encoding="utf-8")
    monkeypatch.setattr(fixing, "applied", lambda *change: (file.write_text("newer"), applied(*change))[1])
    with pytest.raises(cilogic.InputError, match="meanwhile"):
        cilogic.fix(file, in_place=True)
    assert file.read_text() == "newer"


@pytest.mark.parametrize(
    ("cited", "mended"),
    [("P(true) > 0 by Ineq 2", "2"), ("P(A) > -1 by Ineq 2", "2a"), ("P(A) + P(true) > 0 by Ineq 2", "2, 2a")],
)
def test_a_repeated_label_is_mended_with_the_lines_that_cite_it(cited, mended):
    text = (
        f"theorem t\nshow {cited.split(' by')[0]}\nproof\n2. P(true) = 1 by QU2\n2. P(A) >= 0 by QU1\n3. {cited}\nqed"
    )
    note = quick_review(text)["notes"][0]
    assert (note["code"], note["line"], note["column"], note["fix"]["label"]) == (
        "repeated-label",
        5,
        1,
        "Call this line 2a",
    )
    text = applied(text, [note["fix"]])
    assert cilogic.check(text=text) and text.endswith(f"Ineq {mended}\nqed")


def test_renumbering_keeps_comments_and_columns():
    before = """theorem t  # 5. stays
  assume 2: P(B) = 1
  show P(A) > -1
proof
  5a. P(A) >= 0      by QU1  # see 5a
  # 7 is next
  7. P(true) = 1     by QU2
  (8) P(B) > 0       by Ineq(2, 7).
  10. P(A) > -1
        by Ineq 5a, 7-8.
qed
"""
    after = before.replace("5a. P(A) >= 0 ", "1. P(A) >= 0  ").replace("7. P", "3. P").replace("(8)", "(4)")
    after = after.replace("2, 7)", "2, 3)").replace("10.", "5.").replace("5a, 7-8", "1, 3-4")
    assert cilogic.renumber(text=before).text == after


@pytest.mark.parametrize("line", ["5. P(A) > -1 by Ineq 1", "5. P(A) > by Ineq 4"])
def test_renumbering_does_not_guess(line):
    with pytest.raises(cilogic.InputError) as caught:
        cilogic.renumber(text=f"{HEAD}4. P(A) >= 0 by QU1\n{line}\nqed")
    assert (caught.value.code, caught.value.place.line) == ("cannot-renumber", 6)


@pytest.mark.parametrize("name", ["basics.cil", "course/solutions/05_networks.cil"])
def test_renumbering_a_proof_with_new_lines_keeps_it_valid(name):
    chance = random.Random(1)
    text = re.sub(
        r"(?m)^ *([0-9]+)\. ",
        lambda line: f"{line[1]}z. true by Prop\n" * chance.randrange(2) + line[0],
        library()[name].read_text(encoding="utf-8"),
    )
    new = cilogic.renumber(text=text).text
    assert "z. " in text and "z. " not in new and cilogic.check(text=new, feedback=False)
    assert cilogic.renumber(text=new).changes == []
