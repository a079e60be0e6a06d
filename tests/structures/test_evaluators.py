"""ToDo, KBU and GBU against Definition 2.2, and the places where the paper needs mending."""

from fractions import Fraction
from random import Random

import numpy as np
import pytest
from scipy import sparse

from cilogic import InputError, LimitError, evaluate, kripke, load_structure
from cilogic.api.structures import evaluate_everywhere, implicit_structure, knowledge, read_structure, structure_text
from cilogic.structures import agents, implicit
from tests.structures.reference import random_formula, random_structure, random_term


@pytest.mark.parametrize("partitions", [False, True])
@pytest.mark.parametrize("names", [("1",), ("1", "bob")])
def test_every_method_agrees_with_the_definition(partitions, names):
    random = Random(len(names) + 2 * partitions)
    for _ in range(150):
        reference, structure = random_structure(random, names, partitions)
        formula, term = random_formula(random, names, 3), random_term(random, names, 2)
        truths = [reference.val(state, formula) for state in reference.states]
        values = [reference.value(state, term) for state in reference.states]
        state = random.choice(reference.states)
        for method in ["auto", "todo", "gbu"] + ["kbu"] * partitions:
            assert evaluate(structure, formula, method=method).tolist() == truths
            assert evaluate(structure, term, method=method).tolist() == values
            assert evaluate(structure, formula, state, method=method, explain=True).explanation.value is truths[state]
            assert evaluate(structure, term, state, method=method).value == values[state]
        # ToDo notes what it meets, and GBU also what ToDo may skip.
        met, found = (evaluate(structure, formula, state, method=method).notices for method in ("todo", "gbu"))
        assert {notice.split(" at ")[0] for notice in met} <= {notice.split(" at ")[0] for notice in found}
        for method in ("auto", "gbu"):
            assert evaluate(reference.implicit(), formula, state, method=method).value is truths[state]
        assert evaluate(read_structure(structure_text(structure)), formula).tolist() == truths
        assert evaluate(read_structure(structure_text(structure.as_kripke())), term).tolist() == values


@pytest.mark.parametrize("bits", [3, 6, 7, 14, 15, 30, 31, 53, 60, 63, 64, 200, 1000])
@pytest.mark.parametrize("through_scipy", [False, True])
def test_arrays_stay_exact_at_every_width(bits, through_scipy, monkeypatch):
    monkeypatch.setattr(agents, "_SCIPY_PAYS_FROM", 0 if through_scipy else 10**9)
    random, size = Random(bits), 300
    weights = [2**bits - 1 - random.randrange(2) for _ in range(size)]  # nearly tied, so the last bit decides
    letters = {name: [random.random() < 0.5 for _ in range(size)] for name in "pq"}
    model = knowledge({1: np.arange(size) // 4, 2: np.arange(size) % 50, 3: [0] * size}, letters, weights=weights)
    for query in ("K1(p) > 1/2", "K2(K1(p) = 1/2) - 3*K1(q | p)", "K3(K2(q) < K1(p))"):
        expected = evaluate(model, query, method="todo").tolist()
        assert evaluate(model, query, method="kbu").tolist() == expected
        assert evaluate(model, query, method="gbu").tolist() == expected


@pytest.fixture
def two_classes():
    return knowledge({1: list("xxxyy")}, {"p": [1, 0, 0, 1, 0]}, names="abcde", weights=[2, 1, 1, 5, 0])


@pytest.mark.parametrize("method", ["todo", "kbu", "gbu"])
class TestTraps:
    def test_no_mass_lies_outside_the_class(self, two_classes, method):
        assert set(evaluate(two_classes.as_kripke() if method != "kbu" else two_classes, "K(true)", method=method)) == {
            1
        }

    def test_a_likelihood_is_divided_by_the_mass_of_its_class(self, two_classes, method):
        assert evaluate(two_classes, "K(p)", "b", method=method).value == Fraction(1, 2)

    def test_certainty_can_be_wrong_at_a_state_of_weight_0(self, two_classes, method):
        assert evaluate(two_classes, "K(p) = 1 -> p", method=method).tolist() == [True] * 4 + [False]

    def test_six_comparators_at_a_tie_and_any_threshold(self, two_classes, method):
        holding = [
            sign
            for sign in ("=", "!=", "<", "<=", ">", ">=")
            if evaluate(two_classes, f"K(p) {sign} 0.5", "a", method=method)
        ]
        assert holding == ["=", "<=", ">="]
        assert evaluate(two_classes, "K(p) > 0 & K(p) > -1 & K(p) < 7 & 2*K(p) - K(~p) = 1/2", "a", method=method)

    def test_deep_nesting_does_not_double_the_work(self, two_classes, method):
        assert evaluate(two_classes, "K(" * 99 + "p" + ") > 1/2" * 99, method=method).tolist() == [0, 0, 0, 1, 1]
        announced = "[" * 60 + "p" + "] K(p) = 1" * 60
        assert evaluate(two_classes, announced, method=method).tolist() == [0, 0, 0, 1, 1]

    def test_sums_that_floats_get_wrong(self, method):
        model = knowledge({1: [0] * 10}, {"p": np.arange(10) < 3})
        assert evaluate(model, "K(p) = 0.3 & K(true) = 1", method=method).all()
        close = knowledge({1: [0, 0]}, {"p": [True, False]}, weights=[2**63 + 1, 2**63])
        assert evaluate(close, "K(p) > 1/2", method=method).all()

    def test_an_undefined_term_is_never_a_plain_success(self, two_classes, method):
        assert evaluate(two_classes, "K(p | ~p)", "d", method=method).verdict == "undefined"
        for formula in ("K(p | ~p) = 3", "[~p] K(p) = 3"):
            result = evaluate(two_classes, formula, "e", method=method)
            assert result.verdict == "true" and "undefined" in result.notices[0]
        assert "is false at this state" in evaluate(two_classes, "[p] false", "b", method=method).notices[0]
        assert evaluate(two_classes, "K(p | ~p) = 0", "a", method=method).notices == ()

    def test_nor_is_one_at_a_state_that_an_agent_considers(self, method):
        # Agent 2 rules out q at state 1 alone. Agent 1 considers that state at 0, but not at 2 or 3.
        model = knowledge({1: [0, 0, 1, 1], 2: [0, 1, 0, 0]}, {"p": [1, 0, 1, 1], "q": [1, 0, 1, 1]})
        for formula in ("K1(K2(p | q) >= 0.9) = 1", "K1(1/K2(q) = 1)", "K1([q] p) = 1"):
            result = evaluate(model, formula, 0, method=method)
            assert result.value == 1 and len(result.notices) == 1 and "at some states" in result.notices[0]
            assert evaluate(model, formula, 2, method=method).notices == ()
        assert "undefined" in evaluate(model, "C(K2(p | q) = 1)", 0, method=method).notices[0]
        assert "`q` is false" in evaluate_everywhere(model, "[q] p", method=method).notices[0]
        with pytest.warns(UserWarning, match="`q` is false"):
            assert evaluate(model, "[q] p", method=method).all()


def test_auto_goes_by_cost_and_says_which():
    size = 200_000
    ring = sparse.diags_array([1, 1, 1], offsets=[0, 1, 1 - size], shape=(size, size), dtype=int)
    letters = {"p": np.arange(size) % 3 == 0}
    assert evaluate(kripke({1: ring}, letters), "K(K(p) > 0) > 0", 0).method == "todo"
    grid = knowledge({1: np.arange(size) // 500, 2: np.arange(size) % 500}, letters)
    assert evaluate(grid, "K1(p) > 0", 0).method == "todo"
    assert evaluate(grid, "K1(K2(K1(p) > 0) > 0) > 0", 0).method == "kbu"
    assert evaluate(grid.as_kripke(), "K1(K2(K1(p) > 0) > 0) > 0", 0).method == "gbu"


@pytest.fixture
def walk():
    """A fair walk on all the integers, which records where its successors were asked for."""

    def successors(position):
        model.asked.append(position)
        return [position - 1, position + 1]

    model = implicit_structure({"right": lambda position: position > 0}, successors={1: successors})
    model.asked = []
    return model


def test_top_down_remembers(walk):
    result = evaluate(walk, "K(" * 30 + "right" + ") >= 1/2" * 30, 0)
    assert (result.value, result.method, len(walk.asked)) == (True, "todo", 30 * 31 // 2)


def test_top_down_takes_the_cheaper_conjunct_first(walk):
    assert not evaluate(walk, "K(K(right) > 0) > 0 & right", 0)
    assert evaluate(walk, "K(K(right) > 0) > 0 or K(right) = 1/2", 0)
    assert walk.asked == [0]


def test_an_infinite_structure_meets_a_limit(walk, monkeypatch):
    monkeypatch.setattr(implicit, "MAX_REACHABLE_STATES", 100)
    with pytest.raises(LimitError, match="100 states"):
        evaluate(walk, "C(right)", 0)


def test_an_explanation_names_the_states_that_carry_the_mass(two_classes):
    likelihood, *_ = evaluate(two_classes, "K(true) > 1/2", "a", explain=True).explanation.parts
    assert likelihood.carriers == (("a", Fraction(1, 2)), ("b", Fraction(1, 4)), ("c", Fraction(1, 4)))
    _, body = evaluate(two_classes, "[~p] K(~p) = 1", "b", explain=True).explanation.parts
    assert body.parts[0].carriers == (("b", Fraction(1, 2)), ("c", Fraction(1, 2)))


def test_aumann():
    posteriors = "K1(A) = 1/2 & K2(A) = 1/3"
    assert evaluate("aumann", f"{posteriors} & K1({posteriors}) = 1 & K2({posteriors}) = 1", "a")
    assert not evaluate("aumann", f"C({posteriors})", "a")
    assert evaluate("aumann", f"C[1/2]({posteriors})", "a")


def test_muddy_children():
    someone = "[muddy1 or muddy2 or muddy3]"
    nobody = "[0 < K1(muddy1) < 1 & 0 < K2(muddy2) < 1 & 0 < K3(muddy3) < 1]"
    for rounds, belief in enumerate(["1/2", "1/2", "1"]):
        result = evaluate("muddy", f"{someone}{nobody * rounds} K1(muddy1) = {belief}", "mmm")
        assert result and not result.notices


def test_kuhn_poker():
    assert evaluate(load_structure("kuhn"), "K2(card1=J)", "KQ-bet").value == Fraction(1, 4)


@pytest.mark.parametrize(
    ("formula", "state", "options", "code"),
    [
        ("K3(A) = 1", "a", {}, "unknown-agent"),
        ("true or K3(A) = 1", "a", {"method": "todo"}, "unknown-agent"),
        ("P(A) = 1", "a", {}, "unknown-agent"),
        ("I(A, A)", "a", {}, "unknown-agent"),
        ("B", "a", {}, "unknown-name"),
        ("A", "z", {}, "unknown-state"),
        ("A", 4, {}, "unknown-state"),
        ("A", -1, {}, "unknown-state"),
        ("A", "a", {"method": "best"}, "usage"),
        ("A", "a", {"inference": "exact"}, "usage"),
        ("A", "a", {"method": "area", "samples": 0}, "usage"),
        ("A", "a", {"method": "area", "seed": -1}, "usage"),
        ("A", None, {"method": "area"}, "missing-state"),
    ],
)
def test_bad_questions(formula, state, options, code):
    with pytest.raises(InputError) as raised:
        evaluate("aumann", formula, state, **options)
    assert raised.value.code == code


def test_kbu_needs_classes(two_classes):
    with pytest.raises(InputError, match="agent `1` has no classes"):
        evaluate(two_classes.as_kripke(), "K(p) = 1", method="kbu")


def test_a_tower_of_powers_is_refused(two_classes):
    with pytest.raises(LimitError, match="too many digits"):
        evaluate(two_classes, "((K(p)^1000)^1000)^1000 > 0")
