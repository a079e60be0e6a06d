"""The bookkeeping: citations, premises, gaps, systems and strictness."""

import pickle
import re
from copy import copy
from dataclasses import FrozenInstanceError, fields, replace
from pathlib import Path

import pytest

import cilogic
from cilogic.kernel import RULES, Context, Derivation, Proof, Rejection, Step, System, check
from cilogic.logic.formulas import ONE, number
from cilogic.logic.scopes import scope_of
from cilogic.logic.variables import Variable
from cilogic.systems import system
from tests.kernel.steps import code_of, forge, formula, outcome

MEAS = Context(system("meas"), tuple(map(formula, ["A", "B", "C", "P(A) >= 1/2"])))
SCOPE = scope_of([Variable("A")], [], {})


@pytest.mark.parametrize("line", [-1, 2, 3, True, 0.0, None])
def test_only_earlier_lines_can_be_cited(line):
    derivation = Derivation(MEAS)
    derivation.add(formula("A"), "Premise")
    derivation.add(formula("A"), "Premise")
    assert code_of(derivation.add, formula("A"), "Prop", line) == "bad-citation"
    assert len(derivation) == 2


@pytest.mark.parametrize("texts", [["A"], ["B"], ["A", "C"], ["A", "B", "C"], ["B", "B"], []])
def test_a_proof_lists_the_premises_that_its_goal_rests_on(texts):
    derivation = Derivation(MEAS)
    derivation.add(formula("P(A) >= 1/2"), "Premise")
    lines = [derivation.add(formula(text), "Premise") for text in texts]
    derivation.add(formula("true"), "Prop", *lines, note="why")
    proof = derivation.finish(formula("true"))
    assert proof.premises_used == tuple(map(formula, dict.fromkeys(texts)))
    assert (proof.context, proof.goal, proof.uses_network) == (MEAS, formula("true"), False)
    assert proof.rules_used == {"Premise", "Prop"}
    assert (
        proof.steps[-1] == derivation.step(len(lines) + 1) == Step(formula("true"), "Prop", tuple(lines), None, "why")
    )
    assert proof.steps[0] == Step(formula("P(A) >= 1/2"), "Premise")
    assert check(MEAS, proof.goal, proof.steps) == proof


def test_a_premise_may_be_stated_as_what_it_abbreviates():
    derivation = Derivation(MEAS)
    derivation.add(formula("1/2 <= P(A)"), "Premise")
    assert derivation.finish(formula("P(A) - 1/2 >= 0")).premises_used == (formula("P(A) >= 1/2"),)
    for other in ("P(A) > 1/2", "P(A) <= 1/2", "P(A) < 1/2", "P(A) = 1/2", "~A", "D"):
        assert code_of(derivation.add, formula(other), "Premise") == "not-a-premise"


@pytest.mark.parametrize("premise", ["A", "B", "C"])
def test_a_premise_taints_every_line_that_rests_on_it(premise):
    derivation = Derivation(MEAS)
    clean, assumed = derivation.add(formula("true"), "Prop"), derivation.add(formula(premise), "Premise")
    for cited in ((clean, assumed), (assumed, clean), (assumed, assumed), (clean,)):
        line = derivation.add(formula("A <-> A"), "Prop", derivation.add(formula("true"), "Prop", *cited))
        expected = "qugen-premise" if assumed in cited else "accepted"
        assert code_of(derivation.add, formula("P(A) = P(A)"), "QUGen", line) == expected


def test_a_gap_lets_later_lines_be_checked_and_nothing_finish():
    derivation = Derivation(MEAS)
    gap = derivation.admit(formula("A <-> B"))
    derivation.add(formula("P(A) = P(B)"), "QUGen", gap)
    assert code_of(derivation.finish, formula("P(A) = P(B)")) == "gap"
    steps = [derivation.step(0), derivation.step(1)]
    assert steps[0] == Step(formula("A <-> B"), "?")
    assert code_of(check, MEAS, formula("P(A) = P(B)"), steps) == "unknown-rule"
    assert code_of(derivation.add, formula("true"), "Prop", derivation.admit(SCOPE)) == "table-unavailable"
    assert code_of(derivation.finish, formula("true")) == "goal-mismatch"


def test_only_the_last_line_is_proved():
    steps = [Step(formula("A"), "Premise"), Step(formula("B"), "Premise"), Step(formula("C"), "Premise")]
    found = [code_of(check, MEAS, formula(goal), steps) for goal in "ABC"]
    assert found == ["goal-mismatch", "goal-mismatch", "accepted"]
    assert code_of(check, MEAS, formula("true"), []) == "goal-mismatch"


def test_replay_checks_the_multipliers_that_a_step_has():
    step = Step(formula("P(A) >= 1 -> P(A) >= 0"), "Ineq", (), (ONE,))
    assert code_of(check, MEAS, step.statement, [step]) == "multiplier-count"


MEASURE = "Prop QU1 QU2 QU3 Ineq MP QUGen"
# How many formulas (None: any number) and tables each rule cites, and what else it may do.
SHAPES = {
    **dict.fromkeys(["Premise", "Ax", "QU1", "QU2", "QU3", "Intro", "TRIV", "RED"], (0, 0, "")),
    **dict.fromkeys(["Prop", "CIdef", "INT", "CFix", "MEU", "MPE"], (None, 0, "")),
    **dict.fromkeys(["Ineq", "Poly", "INFO"], (None, 0, "multipliers")),
    **dict.fromkeys(["SYM", "DEC", "WU"], (1, 0, "implication")),
    **dict.fromkeys(["IND", "CON"], (2, 0, "implication")),
    **dict.fromkeys(["fix", "sum"], (0, 1, "table")),
    **dict.fromkeys(["chain", "divide", "eliminate"], (0, 2, "table")),
    "MP": (2, 0, ""),
    **dict.fromkeys(["QUGen", "CInd"], (1, 0, "")),
    "PROD": (3, 0, "implication"),
    **dict.fromkeys(["load", "round"], (0, 0, "table")),
    "combine": (None, 2, "table"),
    "extend": (1, 1, "table"),
    "entry": (0, 1, ""),
}


def test_what_each_rule_cites_and_needs():
    """QUGen as an implication would be unsound, and a table step needs all that it expands to."""
    assert RULES.keys() == SHAPES.keys()
    for name, (formulas, tables, extra) in SHAPES.items():
        needs = "" if name in ("Premise", "Ax") else MEASURE if name.islower() else name
        needs = frozenset((needs + " SYM DEC IND" * (name in ("extend", "combine", "eliminate"))).split())
        flags = (extra == "table", extra == "implication", extra == "multipliers")
        reads = {"Premise": "premise", **dict.fromkeys(["Ax", "load", "round", "MEU", "MPE"], "network")}.get(name)
        special = name in ("QUGen", "CInd"), name == "eliminate", name in ("MEU", "MPE")
        assert RULES[name][1:] == (needs, formulas, tables, *flags, reads, *special)
        statement = SCOPE if extra == "table" else formula("true")
        for missing in needs:
            derivation = Derivation(Context(System("less", needs - {missing})))
            assert code_of(derivation.add, statement, name) == "rule-not-in-system"


@pytest.mark.parametrize(
    ("code", "rule", "text", "options"),
    [
        ("accepted", "SYM", "I(A, B) -> I(B, A)", {"name": "graphoid", "strict": True}),
        ("rule-as-implication", "SYM", "I(A, B) -> I(B, A)", {"name": "bn+knowledge"}),
        ("not-independence", "SYM", "I(A, B); I(A, B) -> I(B, A)", {}),
        ("not-independence", "SYM", "I(A, B) or A -> I(B, A)", {}),
        ("citation-count", "SYM", "I(A, B) & A -> I(B, A)", {}),
        ("citation-count", "QUGen", "(A <-> B) -> P(A) = P(B)", {}),
        ("citation-count", "Premise", "A; A", {}),
        ("accepted", "MP", "A; A -> B; B", {"strict": True}),
        ("accepted", "Prop", "A -> A", {"strict": True}),
        ("not-strict", "Prop", "A; A", {"strict": True}),
        ("not-strict", "Poly", "x > 0; x > 0", {"strict": True}),
        ("not-strict", "CIdef", "I(A, B); I(A, B)", {"strict": True}),
        ("unknown-rule", "?", "A", {}),
        ("rule-not-in-system", "Intro", "K1(A) > 0 -> K1(K1(A) > 0) = 1", {"name": "poly+modal"}),
    ],
)
def test_systems_and_strictness(code, rule, text, options):
    assert outcome(rule, text, **options) == code


def test_a_rule_says_what_it_cites():
    found = [RULES[name].cites() for name in ("QU1", "MP", "Prop", "extend", "chain")]
    assert found == ["nothing", "2 formulas", "formulas only", "1 table and 1 formula", "2 tables"]
    assert Rejection("code", "message", hint="try this").hint == "try this"


def test_a_table_is_no_formula():
    assert code_of(Derivation(replace(MEAS, premises=())).add, SCOPE, "Prop") == "wrong-kind"


def test_only_the_kernel_makes_proofs():
    proof = cilogic.prove("P(A) <= 1").proof
    parts = {field.name: getattr(proof, field.name) for field in fields(proof)}
    false = formula("P(A) = 2")
    for forgery in (lambda: Proof(**parts | {"goal": false}), lambda: replace(proof, goal=false)):
        with pytest.raises(TypeError, match="only the kernel"):
            forgery()
    with pytest.raises(FrozenInstanceError):
        proof.goal = false
    for copied in (copy, lambda original: pickle.loads(pickle.dumps(original))):
        assert copied(proof) == proof
        assert code_of(copied, forge(proof.context, false, proof.steps)) == "goal-mismatch"
    sources = Path(cilogic.__file__).parent.rglob("*.py")
    makers = [path.name for path in sources if re.search(r"\bProof\(|_sealed|__new__\(Proof", path.read_text("utf-8"))]
    assert makers == ["derivation.py"]


@pytest.mark.parametrize(
    ("rule", "text", "weaker", "weakest"),
    [
        ("QU1", "P(A) >= 0", System("less", frozenset(["QU2", "Prop"])), "meas"),
        ("QU1", "K1(A) >= 0", system("poly"), "modal"),
        ("SYM", "I(A, B) -> I(B, A)", system("bn"), "graphoid"),
        ("Intro", "K1(A) > 0 -> K1(K1(A) > 0) = 1", system("poly+modal"), "knowledge"),
    ],
)
def test_a_proof_moves_only_to_a_system_that_has_what_it_uses(rule, text, weaker, weakest):
    steps = [Step(formula(text), rule), Step(formula(text), "Prop", (0,))]
    proof = check(Context(system("poly+knowledge")), formula(text), steps)
    moved = proof.in_system(system(weakest))
    assert (moved.context.system.name, moved.goal, moved.steps) == (weakest, proof.goal, proof.steps)
    assert code_of(proof.in_system, weaker) == "rule-not-in-system"


def test_a_rule_sees_the_network_only_if_it_says_so(monkeypatch):
    """Otherwise its line would count as a theorem, and QUGen could cite it."""
    network = cilogic.load_network("asia")
    axiom, derivation = next(network.axioms()), Derivation(Context(system("bn"), network=network))
    assert not derivation.is_theorem(derivation.add(axiom, "Ax"))
    assert derivation.is_theorem(derivation.add(formula("true"), "Prop"))
    monkeypatch.setitem(RULES, "Ax", RULES["Ax"]._replace(reads=None))
    with pytest.raises(cilogic.InternalError, match="without declaring"):
        Derivation(derivation.context).add(axiom, "Ax")


def test_a_proof_says_whether_z3_decided_a_step():
    claim, weights = formula("P(A) > 1 -> P(A) > 0"), (number(1), number(1))
    wide = cilogic.parse_formula(" & ".join(f"A{index}" for index in range(15)) + " -> A0")
    for step, strict, used in [
        (Step(claim, "Ineq", multipliers=weights), False, False),
        (Step(claim, "Ineq", multipliers=weights), True, True),
        (Step(claim, "Ineq"), False, True),
        (Step(claim, "Poly"), False, True),
        (Step(formula("A -> A"), "Prop"), False, False),
        (Step(wide, "Prop"), False, True),
    ]:
        derivation = Derivation(Context(system("poly"), strict=strict))
        assert code_of(derivation.add, formula("P(A) > 0"), "Ineq") == "ineq-invalid"  # a refusal does not count
        derivation.add(step.statement, step.rule, multipliers=step.multipliers)
        derivation.add(formula("true"), "Prop")
        assert derivation.finish(formula("true")).used_solver is used


def test_premises_cannot_change_under_a_proof():
    with pytest.raises(TypeError, match="tuple"):
        Context(system("meas"), [formula("A")])
