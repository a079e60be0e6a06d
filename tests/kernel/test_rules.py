"""Each step that would prove something false is rejected with its own code, beside a sound twin."""

import subprocess
import sys

import pytest

import cilogic
from cilogic.kernel import RULES
from cilogic.systems import rule_descriptions, system, system_names


def script(line, *premises, head="system graphoid"):
    statement = line.rpartition(" by ")[0]
    assumed = "".join(f"assume h{index}: {premise}\n" for index, premise in enumerate(premises, 1))
    cited = ", ".join(f"h{index}" for index in range(1, len(premises) + 1))
    rule, _, multipliers = line.partition(" with ")
    last = f"{rule} {cited}" + (f" with {multipliers}" if multipliers else "")
    return f"{head}\ntheorem t\nliteral\n{assumed}show {statement}\nproof\n1. {last}\nqed\n"


def codes(text, **options):
    result = cilogic.check(text=text, feedback=False, **options)
    assert (result.verdict == "valid") == (not result.errors)
    return [error.code for error in result.errors]


THREE = "system graphoid\nvar X, Y\nvar Z in {0, 1, 2}"
THIRDS = "var L in {a, b, c}\nnetwork\nP(L=a) = 0.333\nP(L=b) = 0.333\nP(L=c) = 0.333\nend"
FREE_LINE = "theorem t\nshow P(A) = P(~~A)\nproof\n1. A <-> ~~A by Prop\n2. P(A) = P(~~A) by QUGen 1\nqed"

TRAPS = {
    "ind-strict": (
        script("P(A | B) > 1/2 by IND", "I(A, B)", "P(A) > 1/2"),
        script("P(A | B) >= 1/2 by IND", "I(A, B)", "P(A) >= 1/2"),
    ),
    "ind-partial-condition": (
        script("P(A | B) = 1/2 by IND", "I(A, B | C)", "P(A) = 1/2"),
        script("P(A | B & C) = 1/2 by IND", "I(A, B | C)", "P(A | C) = 1/2"),
    ),
    "ind-extra-variable": (
        script("P(A | A & B) = 1/2 by IND", "I(A, B)", "P(A) = 1/2"),
        script("P(A | A & B) = 1/2 by IND", "I(A, {A, B})", "P(A) = 1/2"),
    ),
    "ind-condition-lost": (
        script("P(A | ~B) = 9/10 by IND", "I(A, B | B)", "P(A | B) = 9/10"),
        script("P(A | ~B & B) = 9/10 by IND", "I(A, B | B)", "P(A | B) = 9/10"),
    ),
    "ind-not-atom": (
        script("P(X | Y & Z!=0) = 1/2 by IND", "I(X, Y | Z)", "P(X | Z!=0) = 1/2", head=THREE),
        script("P(X | Y & Z=0) = 1/2 by IND", "I(X, Y | Z)", "P(X | Z=0) = 1/2", head=THREE),
    ),
    "ind-event-changed": (
        script("P(A & B) >= 1/2 by IND", "I(A, B)", "P(A) >= 1/2"),
        script("P(A & B) - 1/2*P(B) >= 0 by IND", "I(A, B)", "P(A | true) >= 1/2"),
    ),
    "shared-variable": (
        script("I({A, B}, {A, C}) by DEC", "I(B, C)"),
        script("I(A, A) by DEC", "I(A, {A, C})"),
    ),
    "composition": (
        script("I(A, {B, C}) by CON", "I(A, B)", "I(A, C)"),
        script("I(A, {B, C}) by CON", "I(A, B)", "I(A, C | B)"),
    ),
    "intersection": (
        script("I(A, {B, C}) by CON", "I(A, B | C)", "I(A, C | B)"),
        script("I(A, {B, C}) by CON", "I(A, B | C)", "I(A, C)"),
    ),
    "qugen-premise": (script("P(A) = P(B) by QUGen", "A <-> B"), FREE_LINE),
    "ax-value": (script("P(L=a) = 0.333 by Ax", head=THIRDS), script("P(L=a) = 1/3 by Ax", head=THIRDS)),
    "ineq-not-inequality": (  # "check the interval's endpoints"
        script("P(A & B) <= 0 by Ineq", "I(A, B)", "P(A) + P(B) = 1"),
        script("P(A) = 1 - P(B) by Ineq", "P(A) + P(B) = 1"),
    ),
    "dec-needs-sym": (
        script("I(B, A | D) by DEC", "I(A, {B, C} | D)"),
        script("I(A, B | D) by DEC", "I(A, {B, C} | D)"),
    ),
}


@pytest.mark.parametrize("code", TRAPS)
def test_traps(code):
    unsound, twin = TRAPS[code]
    assert codes(unsound) == [code]
    assert codes(twin) == []


@pytest.mark.parametrize(
    ("code", "line", "premises"),
    [
        ("ind-strict", "P(A | B) != 1/2 by IND", ["I(A, B)", "P(A) != 1/2"]),
        ("ind-strict", "P(A | B) < 1/2 by IND", ["I(A, B)", "P(A) <= 1/2"]),
        ("ind-bound-changed", "P(A | B) = 1/2 by IND", ["I(A, B)", "P(A) <= 1/2"]),
        ("ind-bound-changed", "P(A | B) <= 1/3 by IND", ["I(A, B)", "P(A) <= 1/2"]),
        ("ind-partial-event", "P(A | B) = 1/2 by IND", ["I({A, C}, B)", "P(A) = 1/2"]),
        ("ind-partial-addition", "P(A | B) = 1/2 by IND", ["I(A, {B, C})", "P(A) = 1/2"]),
        ("ind-partial-condition", "P(A | B & C & ~C) = 1 by IND", ["I(A, B | C)", "P(A | C & ~C) = 1"]),
        ("ind-agent", "K1(A | B) = 1/2 by IND", ["I(A, B)", "K1(A) = 1/2"]),
        ("ind-form", "P(A | B) = P(C) by IND", ["I(A, B)", "P(A) = P(C)"]),
        ("ind-form", "P(A | B) = 1 by IND", ["P(A) = 1", "P(B) = 1"]),
        ("citation-count", "I(A, B) by SYM", []),
        ("citation-count", "P(A) >= 0 by QU1", ["A"]),
        ("not-independence", "I(A, B) by SYM", ["A"]),
        ("wu-conclusion", "I(A, {B, D} | C) by WU", ["I(A, {B, C})"]),
        ("wu-conclusion", "I(A, B) by WU", ["I(A, B | C)"]),
        ("con-conclusion", "I(A, {B, C} | B) by CON", ["I(A, B)", "I(A, C | B)"]),
        ("con-premises", "I(A, {B, C}) by CON", ["I(A, B)", "I(D, C | B)"]),
        ("mp-conclusion", "C by MP", ["A", "A -> B"]),
        ("mp-no-implication", "B by MP", ["A", "A <-> B"]),
        ("qu1-form", "P(A) >= 1/2 by QU1", []),
        ("qu1-form", "-P(A) >= 0 by QU1", []),
        ("qu1-form", "P(A) = 0 by QU1", []),
        ("qu2-form", "P(true) = 2 by QU2", []),
        ("qu3-form", "P(A) = P(A & B) + P(A & B) by QU3", []),
        ("qu3-form", "P(A) = P(A & B) + P(A & ~C) by QU3", []),
        ("qu3-form", "P(A) = P(A & B) + P(A & ~B) + 1 by QU3", []),
        ("qu3-form", "P(A) = P(A & B) + 2*P(A & ~B) by QU3", []),
        ("qu3-form", "P(A) = P(A & B & C) + P(A & ~B & C) by QU3", []),
        ("qu3-form", "P(A) < P(A & B) + P(A & ~B) by QU3", []),
        ("qu3-form", "P(A) = P(A & B) + K1(A & ~B) by QU3", []),
        ("qu3-form", "P(A) = P(A & B | C) + P(A & ~B) by QU3", []),
        ("prop-not-tautology", "P(A) >= 0 by Prop", []),
        ("prop-not-tautology", "P(A) > 0 or P(A) < 0 by Prop", []),
        ("prop-not-tautology", "I(A, B) -> I(B, A) by Prop", []),
        ("ineq-invalid", "P(A) >= 0 by Ineq", []),
        ("ineq-invalid", "P(A & B) = P(B & A) by Ineq", []),
        ("ineq-invalid", "false by Ineq", ["P(A | B) = 0.3", "P(A | B) = 0.7"]),
        ("ineq-invalid", "P(A | B) > 0.2 by Ineq", ["P(A | B) = 0.3"]),
        ("ineq-invalid", "P(A) = 0.3333333333333333333333 by Ineq", ["3*P(A) = 1"]),
        ("ineq-not-linear", "P(A | B) >= P(A) by Ineq", []),
        ("multiplier-count", "P(A) >= 0 by Ineq with 1", ["P(A) >= 1"]),
        ("multiplier-sign", "P(A) <= 1 by Ineq with -1, 1", ["P(A) >= 1"]),
        ("multiplier-sign", "P(A) <= 1 by Ineq with P(A), 1", ["P(A) >= 1"]),
        ("multiplier-sum", "P(A) = 1 by Ineq with 1, -1", ["P(A) >= 1"]),
        ("multiplier-sum", "P(A) = 2 by Ineq with 1, -1", ["P(A) = 1"]),
        ("multiplier-sum", "P(A) = 1 by Ineq with 0, 0", ["P(A) = 1"]),
        ("multiplier-sum", "P(A) = 1 by Ineq with 1, -1", ["P(A) != 1"]),
        ("multiplier-sum", "P(A) >= 1 & P(B) >= 1 by Ineq with 1", ["P(A) >= 1"]),
        ("multiplier-form", "P(A) = 1 by Ineq with P(A | B), 1", ["P(A) = 1"]),
        ("unexpected-multipliers", "A by Prop with 1", ["A"]),
        ("no-network", "P(A) = 1 by Ax", []),
        ("wrong-kind", "P(A) = 1 by load", []),
    ],
)
def test_rejected(code, line, premises):
    text = script(line, *premises)
    assert codes(text) == [code]


@pytest.mark.parametrize(
    ("line", "premises"),
    [
        ("P(A) >= 1/2 or P(A) < 1/2 by Prop", []),
        ("P(A | B) = 0.3 <-> P(A & B) >= 0.3*P(B) & P(A & B) <= 0.3*P(B) by Prop", []),
        ("0 <= P(A) by QU1", []),
        ("P(A & ~(B or C)) + P(A & (B or C)) = P(A) by QU3", []),
        ("P(A & B) = P(A & B & C & D) + P(A & B & ~(C & D)) by QU3", []),
        ("P(B) = 0 by Ineq", ["P(A | B) = 0.3", "P(A | B) = 0.7"]),
        ("P(A) = 1 by Ineq with 2, -1", ["1/2*P(A) = 1/2"]),
        ("P(A) > 0 by Ineq with 1, 1", ["~(P(A) <= 0)"]),
        ("I(A, B) & P(A) = 1 -> P(A | B) = 1 by IND", []),
        ("I(A, B) -> I(A, C | B) -> I(A, {B, C}) by CON", []),
        ("P(A | B & C) = 1/2 by IND", ["P(A | B & C) = 1/2", "I(A, {B, C} | {B, C})"]),
    ],
)
def test_accepted(line, premises):
    assert codes(script(line, *premises)) == []


@pytest.mark.parametrize("rule", RULES)
def test_the_examples_in_the_axiom_files(rule):
    description = rule_descriptions()[rule]
    assert description.accepted and description.rejected
    for text in description.accepted:
        assert rule in cilogic.check(text=text).proofs["example"].rules_used
    for code, text in description.rejected:
        assert codes(text) == [code]


def test_bn_is_exactly_the_papers_ten_rules():
    assert system("bn").rules == {"Prop", "QU1", "QU2", "QU3", "Ineq", "MP", "QUGen", "SYM", "DEC", "IND"}
    plain = ["meas", "bn", "graphoid", "credal", "information", "poly", "decision"]
    assert system_names() == [*plain, "modal", "knowledge"]


def test_the_rules_command(command):
    assert "I(X, Y ∪ W | Z)" in command("rules").out
    assert "ind-strict" in command("rules", "ind").out
    assert {rule["name"] for rule in command("rules", "meas", "--json").json["rules"]}.isdisjoint({"IND", "extend"})
    assert "QUGen" in command("rules", "QUGem").err


def test_prop_copes_with_a_hundred_letters():
    links = " & ".join(f"(A{index} -> A{index + 1})" for index in range(99))
    assert codes(script(f"{links} -> A0 -> A99 by Prop")) == []
    assert codes(script(f"{links} -> A99 -> A0 by Prop")) == ["prop-not-tautology"]


@pytest.mark.parametrize("padding", ["true", "(" + " or ".join(f"A{index}" for index in range(20)) + ")"])
def test_each_variable_takes_exactly_one_value(padding):
    head = THREE + "\nvar " + ", ".join(f"A{index}" for index in range(20))
    for claim, valid in [("Z=0 or Z=1 or Z=2", True), ("Z=0 or Z=1", False), ("~(Z=0 & Z=2)", True), ("Z!=2", False)]:
        assert (codes(script(f"{padding} -> {claim} by Prop", head=head)) == []) == valid


def test_strict_sends_ineq_to_z3_whatever_its_multipliers():
    wrong_multipliers = script("P(A) >= 1 -> P(A) >= 0 by Ineq with 0, 0")
    assert codes(wrong_multipliers) == ["multiplier-sum"]
    assert codes(wrong_multipliers, strict=True) == []
    assert codes(script("P(A) >= 0 by Ineq", "P(A) >= 1"), strict=True) == ["not-strict"]


def test_bad_proofs_are_rejected_without_assertions(tmp_path):
    for code, (unsound, _) in TRAPS.items():
        (tmp_path / f"{code}.cil").write_text(unsound, encoding="utf-8")
    command = [sys.executable, "-O", "-m", "cilogic", "check", *tmp_path.glob("*.cil")]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 1
    assert all(f"[{code}]" in result.stdout for code in TRAPS)
