"""Advice is at the level of the proof, leads somewhere, and gives no answer away."""

import random
import re

import pytest

import cilogic
from cilogic.api import fixing
from cilogic.api.editor import checked, full_review
from cilogic.feedback import advice
from cilogic.feedback.fixes import applied
from cilogic.script.loading import library
from tests.feedback.test_feedback import SPLIT, script

SHEETS = [name for name in library() if re.fullmatch(r"course/[^/]+", name)]
SCREENING = ["prior: P(D) = 0.01", "sens: P(T | D) = 0.9", "fpr: P(T | ~D) = 0.05"]


@pytest.fixture(autouse=True)
def _on_any_machine(monkeypatch):
    for module, name in ((advice, "DEFAULT_SECONDS"), (advice, "_LINE_SECONDS"), (fixing, "FIX_SECONDS")):
        monkeypatch.setattr(module, name, 600)
    monkeypatch.setitem(advice.advise.__kwdefaults__, "seconds", 600)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (script(SPLIT, "2. P(B & A) <= P(A) by Ineq 1"), "Ineq 1, QU1"),
        (script("1. P(B & A) <= P(A) by Ineq"), "Ineq, QU3, QU1"),
        (script("1. P(B & A) = 0.1 by Ineq g", assume=["g: P(B) = 1", "h: P(A & B) = 0.1"]), "Ineq h"),
        (script("1. P(B & A) = 0.1 by QU1 h", assume=["h: P(A & B) = 0.1"]), "Ineq h"),
        (script("1. P(D | T) = 2/13 by Ineq prior, sens, fpr", assume=SCREENING), "Ineq prior, sens, fpr, QU3, QU2"),
        (script("1. I(X, W | Y) by WU a, b", assume=["a: I({X, Y}, W | Z)", "b: I(X, Z | Y)"]), "WU a, b, CON"),
    ],
)
def test_a_repair_leaves_routine_steps_unsaid(text, reason):
    fixed = cilogic.fix(text=text)
    assert fixed and fixed.text == f"{text.rpartition(' by ')[0]} by {reason}\nqed"


def test_each_link_of_a_chain_is_mended_where_it_stands():
    chain = "1. P(A & ~B) = P(A) - P(A & B)  by {}  # split\n  = 0.3 - P(A & B)  by {}\n  = 0.2{}\n"
    head = "theorem t\nassume h: P(A) = 0.3\nassume g: P(A & B) = 0.1\nshow P(A & ~B) = 0.2\nproof\n"
    fixed = cilogic.fix(text=head + chain.format("QU2", "Ineq 7", "") + "qed")
    assert fixed and fixed.text == head + chain.format("QU3", "Ineq h", "  by Ineq g") + "qed"


def test_hints_spell_out_routine_steps_only_in_a_literal_proof():
    for head, spelt_out in (("", False), ("literal", True)):
        fixed = cilogic.fix(text=script("1. P(~A) = 1 - P(A) by ?", head=head), hints=True)
        assert fixed and ("QUGen" in fixed.text) == spelt_out


def test_hints_keep_to_a_limit_on_lines():
    assert cilogic.fix(text="theorem t\nshow P(A & B) <= P(B)\nat most 1 lines", hints=True)


@pytest.mark.parametrize("name", SHEETS)
def test_hints_lead_to_the_end_of_every_exercise(name):
    fixed = cilogic.fix(name, hints=True)
    theorems = fixed.checked.scripts[0].theorems
    assert [theorem.name for theorem in theorems if not (theorem.proof or theorem.question)] == []
    assert "by auto" not in fixed.text


def damaged(text, chance):
    rows = text.split("\n")
    for _ in range(chance.randint(1, 3)):
        at = chance.choice([at for at, row in enumerate(rows) if " by " in row and not row.startswith("#")] or [0])
        row, rule = rows[at], chance.choice(["QU1", "QU3", "Ineq", "Prop", "SYM", "MP", "?", "Bayes"])
        rows[at : at + 1] = chance.choice(
            [
                [],
                [row, row],
                [re.sub(r"^( *[0-9]+\.).*", r"\1 P(true) = 1 by QU2", row), row],
                [re.sub(r" by \w+", f" by {rule}", row)],
                [re.sub(r" by .*", f" by {rule}", row)],
                [re.sub(r",? \w+$", "", row)],
                [row + ", 77"],
                [re.sub(r" by (.*)", r" (\1)", row)],
                [row.replace(".", "", 1).replace(">=", "=>")],
                [row.replace(" = ", " < ", 1)],
            ]
        )
    return "\n".join(rows)


def standing(text):
    """What is wrong with its form, and its lines that are accepted."""
    script = checked(text)
    codes = [error.code for error in script.all_errors()]
    lines = [(theorem.name, line) for theorem in script.theorems for line in theorem.lines or ()]
    unread = sum(line.written is None for _, line in lines)
    accepted = {(name, line.label) for name, line in lines if line.status == "accepted"}
    return (unread, sum(map(codes.count, ["repeated-label", "no-proof", "goal-mismatch"]))), accepted


@pytest.mark.parametrize("seed", range(24))
def test_every_fix_makes_progress_and_they_come_to_an_end(seed):
    chance = random.Random(seed)
    sheet = library()[chance.choice(SHEETS[:5]).replace("/", "/solutions/")].read_text(encoding="utf-8")
    text = damaged(sheet, chance)
    for _ in range(40):
        notes = [note for note in full_review(text, hints=True)["notes"] if "fix" in note]
        if not notes:
            return
        faults, accepted = standing(text)
        for note in reversed(notes):  # the first is kept
            new = applied(text, [note["fix"]])
            new_faults, new_accepted = standing(new)
            if "feedback" not in note:
                assert new_faults < faults, (text, note)
            elif new_accepted == accepted:  # of a chain, one link was mended
                assert [each for each in full_review(new)["notes"] if each["first"] == note["first"]] != [note]
                assert note["last"] > note["first"], (text, note)
            else:
                assert new_faults <= faults and new_accepted > accepted, (text, note)
        text = new
    pytest.fail(f"the fixes never end:\n{text}")


@pytest.mark.parametrize(
    "lines",
    [
        "1. P(Rain | Wet & Sprinkler) = 0 by Ineq",
        "1. P(Rain | Wet & Sprinkler) = 0 by ?",
        "1. P(Rain | Wet & Sprinkler) > 0 by ?",
        "1. table P(Rain) by load\n2. P(Rain) = 0 by entry 1",
    ],
)
def test_nothing_shows_what_a_question_asks_for(lines):
    text = library()["course/05_networks.cil"].read_text(encoding="utf-8")
    text += f"\ntheorem probe\nshow P(Rain | Wet & Sprinkler) > 0\nproof\n{lines}\nqed"
    result = cilogic.check(text=text, hints=True)
    assert result.advice and not any(found.model for found in result.advice.values())
    for said in (
        str(result),
        cilogic.fix(
            text=text[text.index("system") : text.index("theorem")] + text[text.index("question explaining") :],
            hints=True,
        ).text,
    ):
        assert not re.search(r"0\.25|1/4|0\.32|expected `P\(Rain\)", said)
