"""Announcements and common belief: the rules against the model checker, the prover, and updated structures."""

from fractions import Fraction
from itertools import islice
from random import Random

import pytest

import cilogic
from cilogic.api.structures import evaluate_everywhere
from cilogic.elaborate.strict import strict_proof
from cilogic.files import shipped
from cilogic.logic.announcements import reduced
from cilogic.logic.formulas import Iff
from cilogic.provers.modal.random_structures import random_sketches
from cilogic.provers.modal.sketches import Signature, structure_of
from cilogic.script.loading import FileLoader
from tests.modal.formulas import Formulas

SOME = "muddy1 or muddy2 or muddy3"
NOBODY = "0 < K1(muddy1) < 1 & 0 < K2(muddy2) < 1 & 0 < K3(muddy3) < 1"


def structures(count, introspective=False):
    signature = Signature.of([cilogic.parse_formula("K1(p) + K2(q) + K3(r) > 0")], introspective)
    return [structure_of(*each) for each in islice(random_sketches(signature), count)]


def announced(random, depth, mixed=False, wrappers=("[{}] ({})", "K1([{}] ({})) >= 1/2", "({}) -> ({})")):
    if not depth:
        return Formulas(random, mixed=mixed).formula(random.randint(0, 1), random.randint(1, 2))
    parts = [announced(random, each, mixed, wrappers) for each in (random.randrange(depth), depth - 1)]
    return random.choice(wrappers).format(*parts)


def test_a_reduction_means_the_same_at_every_state():
    random, models, changed = Random(0), structures(12), 0
    wrappers = ("[{}] ({})", "[{}] ({})", "K2({} | {}) > 1/3", "C[1/2](({}) or ({}))", "C{{1, 3}}(({}) -> ({}))")
    for _ in range(80):
        formula = cilogic.parse_formula(announced(random, 3, True, wrappers))
        changed += reduced(formula) != formula
        for model in models:
            assert evaluate_everywhere(model, Iff(formula, reduced(formula))).values.all()
    assert changed > 50


@pytest.mark.parametrize("name", ["modal", "knowledge"])
def test_linear_formulas_with_announcements_are_decided(name):
    random, models, verdicts = Random(1), structures(10, name == "knowledge"), set()
    for _ in range(25):
        goal = f"[{announced(random, 1)}] ({announced(random, 1)})"
        result = cilogic.prove(goal, system=name)
        verdicts.add(result.verdict)
        if result:
            assert all(evaluate_everywhere(model, goal) for model in models)
    assert {"proved", "refuted"} <= verdicts <= {"proved", "refuted", "undefined"}


@pytest.mark.parametrize(
    "goal",
    [
        "[p] K1(p) = 1",
        "([p] [q] r) <-> [p & q] r",
        "C(p) -> K1(p) = 1",
        "C(p) -> K1(K2(K1(p) = 1) = 1) = 1",
        "C(p) & C(q) <-> C(p & q)",
        "C[0.9](p) -> C[0.8](p or q)",
        "C(p) -> C{1, 2}(C(p))",
        "K1(p & C{1, 2}(p)) = 1 & K2(p & C{1, 2}(p)) = 1 <-> C{1, 2}(p)",
        "~C(false)",
    ],
)
def test_theorems(goal, command):
    result = cilogic.prove(goal)
    assert result.verdict == "proved" and strict_proof(result.proof).goal == result.goal
    result.save("proof.cil")
    assert "cross-check passed" in command("check", "proof.cil", "--cross-check").out
    assert all(evaluate_everywhere(model, goal) for model in structures(40))


@pytest.mark.parametrize(
    "goal", ["C(p) -> p", "[p & K1(p) < 1] K1(p & K1(p) < 1) = 1", "C{1}(p) -> K2(p) = 1", "C[0.8](p) -> C[0.9](p)"]
)
def test_their_false_twins(goal):
    assert cilogic.prove(goal).verdict == "refuted"


def test_what_holds_of_the_agents_named_is_not_proved_of_all():
    """A third agent may doubt p."""
    assert cilogic.prove("K1(p) = 1 -> C{1}(p)", system="knowledge").verdict == "proved"
    assert cilogic.prove("K1(p) = 1 -> C(p)", system="knowledge").verdict == "refuted"
    assert not all(evaluate_everywhere(each, "K1(p) = 1 -> C(p)") for each in structures(40, True))


def test_an_announcement_that_an_agent_rules_out_leaves_its_beliefs_undefined():
    assert cilogic.prove("[p] K1(q) = 0.7", ["K1(p) = 0"]).verdict == "undefined"


def test_bounds():
    result = cilogic.bounds("K1([p] K2(q) = 1)", ["K1(K2(q) = 1) >= 0.7"])
    assert (result.lower, result.upper, result.tight) == (Fraction(7, 10), 1, True)
    assert cilogic.bounds("K1(p)", ["C[0.9](p)"]).lower == Fraction(9, 10)


@pytest.mark.parametrize("method", ["todo", "kbu", "gbu"])
def test_a_term_after_announcements(method):
    values = [
        cilogic.evaluate("muddy", f"[{SOME}] {f'[{NOBODY}] ' * n} K1(muddy1)", "mmm", method=method) for n in range(3)
    ]
    assert [each.value for each in values] == [Fraction(1, 2), Fraction(1, 2), 1]
    assert values[0].to_json()["formula"] == f"[{SOME}] K1(muddy1)"
    unmade = cilogic.evaluate("muddy", f"[{SOME}] K1(muddy1)", "ccc", method=method)
    assert unmade.verdict == "undefined" and "cannot be announced" in str(unmade)
    assert list(cilogic.evaluate("muddy", "[muddy2] K1(muddy2)", method=method)) == [1, 1, None, None] * 2


def test_only_a_structure_gives_such_a_term_a_value(command):
    assert command("eval", "muddy", "[muddy1] K1(muddy1)", "--json").json["value"] == "1"
    assert "a formula must follow the announcement" in command("bounds", "[p] K1(q)").err


def test_the_updated_structure():
    after = cilogic.announce("muddy", SOME, NOBODY)
    assert (after.names, after.state_name(after.actual)) == (["mmm", "mmc", "mcm", "cmm"], "mmm")
    compared = 0
    for model in (*structures(40), *structures(40, True)):
        model.actual = None
        try:
            after = cilogic.announce(model, "p or K2(q) > 0")
        except cilogic.InputError as error:
            assert error.code in ("impossible-announcement", "false-announcement")
            continue
        compared += 1
        expected = cilogic.evaluate(model, "[p or K2(q) > 0] K1(K3(r) >= 1/2)")
        assert list(cilogic.evaluate(after, "K1(K3(r) >= 1/2)")) == [each for each in expected if each is not None]
    assert compared > 20
    with pytest.raises(cilogic.InputError, match="false at the actual state"):
        cilogic.announce("muddy", "~muddy1")


def test_the_muddy_children_have_the_premises_of_their_theorem():
    path = shipped("proofs") / "examples" / "muddy_children.cil"
    assert cilogic.check(path).verdict == "valid"
    theorem = FileLoader().read_file(path).theorems[-1]
    for formula in (theorem.goal, *(premise.formula for premise in theorem.premises)):
        result = cilogic.evaluate("muddy", cilogic.show(formula).replace("m", "muddy"), "mmm")
        assert result.value is True and not [note for note in result.notes if "this state" in note]
