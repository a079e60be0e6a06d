"""What a student needs to follow a trace: arithmetic, prose, models, paths, and sheets as handouts."""

import re
from fractions import Fraction
from itertools import combinations, pairwise
from random import Random

import pytest

import cilogic
from cilogic.render.arithmetic import working
from cilogic.render.document import Detail
from cilogic.render.pictures import network_picture
from cilogic.script.reader import number_of
from cilogic.syntax.parser import parse_term
from tests.networks.test_changes import random_network

FORMATS = ["text", "html", "latex", "markdown"]
TEST = """# A rare disease.
# Most positives are false.

# Both ways of testing positive.
theorem test
  assume prior: P(D) = 0.02
  assume sens: P(T | D) = 0.95
  assume other: P(T & ~D) = 0.072
  show P(D | T) = 19/91
proof
  1. P(T & D) = 0.019   by Ineq prior, sens   # the product rule
  # Split on the disease.
  2. P(T) = P(T & D) + P(T & ~D)   by QU3
          = 0.091                  by Ineq 1, other
  3. P(D | T) = 19/91   by Ineq 1, 2
qed

question no
  assume P("A#1") = 1/2
  refute P("A#1" & B) >= 1/4
countermodel
  P("A#1" & ~B) = 1/2
  P(~"A#1" & B) = 1/2
end
"""


@pytest.mark.parametrize(
    ("statement", "cited", "expected"),
    [
        ("P(A) = 0.091", ["P(A) = P(B) + P(C)", "P(B) = 0.019", "P(C) = 0.072"], "P(A) = 0.019 + 0.072 = 0.091"),
        (
            "P(B | A) = 455/941",
            ["P(A & B) = 0.091", "P(A) = 0.1882"],
            "P(B | A) = P(A & B)/P(A) = 0.091/0.1882 = 455/941",
        ),
        ("P(A & B) = 1/6", ["P(A | B) = 1/2", "P(B) = 1/3"], "P(A & B) = P(A | B)*P(B) = 0.5*(1/3) = 1/6"),
        ("P(B) <= 0.4", ["P(A) = P(B) + P(C)", "P(A) <= 0.5", "P(C) >= 0.1"], "P(B) = P(A) - P(C) <= 0.5 - 0.1 = 0.4"),
        ("P(A) > 0", ["P(A) = 0.3"], "P(A) = 0.3 > 0"),
        ("P(B) <= 0.4", ["P(A) = P(B) + P(C)", "P(A) <= 0.5", "P(C) <= 0.1"], None),
        ("P(A) = 0.1", ["P(A) = P(B) + P(C)", "P(B) = 0.019", "P(C) = 0.072"], None),
        ("P(B | A) = 1", ["P(A & B) = 0", "P(A) = 0"], None),
    ],
)
def test_the_working_comes_to_the_stated_number_or_is_left_out(statement, cited, expected):
    found = working(cilogic.parse_formula(statement), list(map(cilogic.parse_formula, cited)))
    assert found == ([expected] if expected else [])


def test_a_script_reads_as_its_author_wrote_it():
    traced = cilogic.trace(text=TEST)
    text = " ".join(traced.text("lines").split())
    assert traced.verdict == "valid" and "linear arithmetic" not in text
    pieces = [
        "A rare disease. Most positives are false.",
        "test:",
        "Both ways",
        "the product rule",
        "0.95*0.02 = 0.019",
    ]
    pieces += ["Split on the disease.", "by QU3", "= 0.091 by Ineq", "0.019 + 0.072 = 0.091", "0.019/0.091 = 19/91"]
    assert re.search(".*".join(map(re.escape, [*pieces, "The countermodel", '"A#1" & ~B 1/2'])), text)
    for name in FORMATS:
        text = getattr(traced, name)()
        assert all(words in text for words in ("Most positives", "Split on the", "0.019/0.091", "The countermodel"))


def test_a_wrong_line_has_no_working_and_a_wrong_model_is_no_countermodel():
    text = cilogic.trace(text=TEST.replace("= 0.019 ", "= 0.02 ").replace("& ~B) = 1/2", "& B) = 1/2")).text()
    assert "0.95*0.02" not in text and "The countermodel" not in text and "The model that was offered" in text


@pytest.mark.parametrize("seed", range(6))
def test_every_calculation_in_a_derivation_is_right(seed):
    result = cilogic.derive(random_network(Random(seed)), "P(X1=a | X3=a)")
    document = result.traced(Detail.RULES)
    formulas = [line for row in document.rows() for line in row.working] + [each for _, each in document.parts[0].plan]
    sides = [
        [side for side in formula.split("= ")[1:] if "P(" not in side] for formula in formulas if ">" not in formula
    ]
    values = [[number_of(parse_term(side.replace("…", ""))) for side in own] for own in sides if len(own) > 1]
    assert len(values) > 3 and all(abs(one - other) < Fraction(1, 10**5) for one, other in values)


def test_a_derivation_opens_with_its_sum_of_products():
    traced = cilogic.trace(cilogic.derive("examples/kiln.cil", "P(Cold | Crack)"))
    text = traced.text("outline")
    assert (
        "P(Cold & Crack) = ∑ P(Cold)*P(Heat | Cold)*P(Crack | Cold, Heat)\n  = 0.4*0.9*0.3 + 0.4*0.1*0.8 = 0.14" in text
    )
    assert "= 0.14/0.248 = 35/62" in text and text.index("∑") < text.index("Outline")
    assert "∑" in traced.html() and "∑" in traced.markdown() and r"\sum" in traced.latex()


def test_a_heading_says_what_is_proved():
    assert cilogic.trace(cilogic.bounds("P(A)", ["P(A & B) > 0.2"])).markdown().startswith("# `0.2 < P(A) <= 1`\n")
    assert cilogic.trace(cilogic.derive("asia", "P(tub)")).markdown().startswith("# `P(tub=yes) = 0.0104`\n")


def test_a_long_fraction_is_folded_except_in_json():
    network = cilogic.build_network({"A": Fraction(3**400, 2**634 + 1)})
    derived = cilogic.derive(network, "P(A)")
    assert Fraction(derived.to_json()["value"]) == derived.value
    for result in (derived, cilogic.bounds("P(A)", source=network), cilogic.check(text=derived.script())):
        for text in (str(result), cilogic.trace(result).text("rules"), cilogic.trace(result).markdown()):
            assert "P(A) = 0.98965" in text and not re.search("[0-9]{30}", text)


def test_a_blank_sheet_is_a_handout(command, tmp_path):
    run = command("trace", "course/07_interventions.cil")
    assert run.status == 0 and not re.search("invalid|error|not proved|0.58", run.out)
    assert "doing: find P(Recover | do(Drug))\n  exercise: 3 points" in run.out and "The table of Recover" in run.out
    assert command("trace", "course/07_interventions.cil", "-o", "sheet.tex").out == "handout: wrote sheet.tex\n"
    (tmp_path / "begun.cil").write_text("question a\nfind P(true)\nanswer 1\nquestion b\nfind P(false)\n")
    run = command("trace", "begun.cil")
    assert run.status == 1 and "unfinished: not answered yet" in run.out


def test_paths_are_the_reason_for_an_independence():
    document = cilogic.derive("asia", "I(tub, bronc | smoke)").traced(Detail.OUTLINE)
    assert [formula for _, formula in document.introduction[1:]] == [
        "tub -> either -> dysp <- bronc",
        "tub -> either <- lung <- smoke -> bronc",
    ]
    assert {box.name for box in document.picture.boxes if box.blocks} == {"dysp", "either"}
    for refuted in (
        cilogic.derive("asia", "I(tub, smoke | xray)"),
        cilogic.prove("I(tub, smoke | xray)", source="asia"),
    ):
        document = refuted.traced(Detail.OUTLINE)
        assert "arrows meet at either, which has a descendant that is given" in document.introduction[0].words
        assert [edge.kind for edge in document.picture.edges if edge.kind] == ["open"] * 3


def test_each_separation_in_asia_has_its_paths_blocked():
    asia, verdicts = cilogic.load_network("asia"), set()
    for one, other, given in list(combinations(asia.by_name, 3))[::3]:
        result = cilogic.derive(asia, f"I({one}, {other} | {given})")
        kinds = {edge.kind for edge in result.traced(Detail.OUTLINE).picture.edges} - {""}
        assert kinds == {"blocked" if result.verdict == "proved" else "open"}
        verdicts.add(result.verdict)
    assert {"proved", "refuted"} <= verdicts


def test_alarm_is_narrow_enough_to_stand_beside_its_proof(shared):
    assert network_picture(cilogic.load_network(shared / "networks/alarm.bif")).bounds[2] < 760


def holds(chain, values):
    """Whether each link of a printed chain is true of these likelihoods. A decimal may have been cut short."""
    sides = re.split(r" (<=|>=|<|>|=) ", re.sub(r"P\([^)]*\)", lambda term: f"({values[term[0]]})", chain))
    numbers = [number_of(parse_term(side.replace("…", ""))) for side in sides[::2]]
    slack = Fraction(1, 10**5) if "…" in chain else 0
    tests = {"=": lambda gap: abs(gap) <= slack, "<=": lambda gap: gap <= slack, ">=": lambda gap: gap >= -slack}
    tests |= {"<": lambda gap: gap < slack, ">": lambda gap: gap > -slack}
    return all(tests[sign](left - right) for sign, (left, right) in zip(sides[1::2], pairwise(numbers), strict=True))


def test_whatever_is_worked_out_from_true_lines_is_true():
    chance, shown = Random(13), 0
    for _ in range(100):
        weights = [Fraction(chance.randint(1, 9)) for _ in range(3)]
        both, only, rest = [weight / sum(weights) for weight in weights]
        values = {"P(A & B)": both, "P(B)": both + only, "P(A | B)": both / (both + only), "P(C)": rest, "P(D)": only}
        wanted, *others = chance.sample(sorted(values), 4)

        def true_line(left, right="0", values=values):
            terms = f"{left} - ({right})"
            gap = number_of(parse_term(re.sub(r"P\([^)]*\)", lambda term: f"({values[term[0]]})", terms)))
            sign, slack = chance.choice([("=", 0), ("=", 0), ("<=", Fraction(1, 10)), (">=", Fraction(-1, 10))])
            return f"{left} {sign} {gap + slack}" + ("" if right == "0" else f" + {right}")

        shape = chance.choice(["{} + {}", "{} - {}", "{}*{}", "{}/{}", "(1 - {})*{}", "1/3*{} - 2*{}", "{}/(2 - {})"])
        sides = [chance.choice(["{}", "-2*{}", "1 - {}"]).format(wanted), shape.format(*others)]
        chance.shuffle(sides)
        cited = [cilogic.parse_formula(line) for line in (true_line(*sides), *map(true_line, others))]
        for claim in (f"= {values[wanted]}", "<= 9", "> -9", f"<= {values[wanted] + Fraction(1, 10)}"):
            lines = working(cilogic.parse_formula(f"{wanted} {claim}"), cited)
            assert all(holds(line, values) for line in lines), (cited, lines)
            shown += len(lines)
    assert shown > 60
