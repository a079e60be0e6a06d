"""The fused step, factors and rounded tables: each trap beside its sound twin."""

from dataclasses import replace
from fractions import Fraction
from random import Random

import numpy as np
import pytest
from flint import fmpz

import cilogic
from cilogic.kernel import Derivation
from cilogic.kernel.tables import rounded, table
from cilogic.kernel.tables.exact import Exact
from cilogic.kernel.tables.rounded import Rounded
from cilogic.logic.scopes import Scope
from tests.kernel.steps import code_of
from tests.kernel.test_tables import CONTEXT, MODEL, SYMBOLIC, A, after, steps_of

# A -> Z -> B <- A, and C stands alone.
START = "P(A) by {0}; P(Z | A) by {0}; P(B | Z, A) by {0}; P(C) by {0}; I(C, {{A, B, Z}}) by Ax; "
EITHER_KIND = """
accepted: P(Z) by combine 1 0; P(Z, C) by combine 3 5 4; P(C) by combine 3 5 4
accepted: P(B | A) by combine 2 1; P(B=true | A=true) by combine 2 1; P(B, Z=1 | A) by combine 2 1
accepted: I(Z, {A, C} | A) by Ax; P(Z | C) by combine 1 0 4 5; P(A, Z | C) by combine 1 0 5 4
extend-independence: P(Z | C) by combine 1 0 4
extend-independence: I(Z, {A, C} | A) by Ax; P(Z | C) by combine 1 0 5
extend-independence: P(Z) by combine 1 0; P(A, Z) by combine 0 5 4
table-scope: P(Z) by combine 0 1
table-scope: P(B) by combine 2 1
table-scope: P(B) by combine 2 0
table-scope: P(C, Z) by combine 1 0
table-scope: P(A) by combine 0 0
table-scope: P(Z | A) by combine 1 0
sum-fixed: P(A=true) by fix 0; P(Z) by combine 1 5
sum-fixed: P(Z | A=true) by fix 1; P(Z) by combine 5 0
table-value-changed: P(Z | A=true) by fix 1; P(A, Z) by combine 5 0
accepted: f(A, B | Z) by eliminate 0 2; P(B) by eliminate 5 1; P(B, C) by eliminate 3 6; P(Z, B=true) by eliminate 1 5
eliminate-early: f(B | Z) by eliminate 0 2; P(B) by eliminate 5 1
eliminate-early: P(Z) by eliminate 0 1; P(B) by eliminate 2 5
eliminate-twice: P(A, Z) by eliminate 0 1; P(A, Z) by eliminate 5 1
eliminate-twice: P(A) by eliminate 0 0
eliminate-factor: P(A, Z) by chain 0 1; P(A, Z) by eliminate 5 1
eliminate-factor: P(A, Z) by chain 0 1; P(A, Z) by eliminate 1 5
table-scope: P(A, B | Z) by eliminate 0 2
table-scope: P(A, B) by eliminate 0 2
table-scope: f(A, B | Z, C) by eliminate 0 2
table-scope: f(A, C | Z) by eliminate 0 2
table-scope: f(Z) by eliminate 0 1
sum-fixed: P(B | Z, A=true) by KIND; f(B | Z) by eliminate 0 5
sum-fixed: P(B | Z, A=true) by KIND; f(B | Z) by eliminate 5 0
accepted: f(A | Z) by eliminate 0 2; P(Z) by eliminate 5 1
not-a-likelihood: f(A, B | Z) by eliminate 0 2; P(A | Z) by sum 5
not-a-likelihood: f(A, B | Z) by eliminate 0 2; P(A & B | Z=0) = 1/21 by entry 5
not-a-likelihood: f(Z | A) by KIND
not-a-likelihood: f(A, Z) by chain 0 1
not-a-likelihood: f(A, B | Z) by eliminate 0 2; P(Z) by combine 1 0; P(A, B, Z) by chain 5 6
not-a-likelihood: f(A, B | Z) by eliminate 0 2; P(Z) by combine 1 0; P(A, B, Z) by chain 6 5
"""
BOUNDS = """
accepted: 0.333333333333 <= P(A) <= 0.333333333334 by entry 0; P(A) > 0 by entry 0; P(Z=2 | A) = 0 by entry 1
accepted: P(B | Z=2 & A) <= 1 by entry 2; P(Z=2 | A) >= 0 by entry 1
entry-bound: P(A) >= 0.333333333334 by entry 0
entry-bound: P(A) <= 0.333333333333 by entry 0
entry-bound: 0 <= P(A) <= 0.3 by entry 0
entry-bound: P(Z=0 | A) = 1/2 by entry 1
entry-bound: P(Z=0 | A) >= 1/2 by entry 1
entry-bound: P(Z=0 | A) = 0 by entry 1
entry-bound: P(Z=0 | A) > 0 by entry 1
entry-bound: P(A) < 1 by entry 0
entry-bound: P(Z) by combine 1 0; P(Z=2) > 0 by entry 5
entry-form: P(A) >= 0.3 & P(~A) <= 0.4 by entry 0
entry-form: P(A) >= 0.3 & B by entry 0
entry-form: P(A) >= x by entry 0
entry-scope: P(C) >= 0.3 by entry 0
table-kinds: P(A) by load; P(Z) by combine 1 5
table-kinds: P(A) by load; P(A, Z) by chain 0 1; P(Z | A) by divide 6 5
"""


def run(kind, case):
    code, text = case.replace("KIND", kind).split(": ")
    *before, last = steps_of(START.format(kind) + text)
    derivation = after(before)
    assert code_of(derivation.add, last.statement, last.rule, *last.cited) == code
    for line in range(len(derivation)):
        if isinstance(statement := derivation.step(line).statement, Scope):
            assert MODEL.has_table(derivation.table(line))
        else:
            assert MODEL.states(statement) == MODEL.everywhere


@pytest.mark.parametrize("kind", ["load", "round"])
@pytest.mark.parametrize("case", EITHER_KIND.strip().splitlines())
def test_a_step_on_either_kind(kind, case):
    run(kind, case)


@pytest.mark.parametrize("case", BOUNDS.strip().splitlines())
def test_reading_bounds(case):
    run("round", case)


def test_a_prover_may_ask_for_wider_bounds():
    rounded_table = after(steps_of("P(A) by round")).table(0)
    assert rounded_table.bounds({A: 0}, 2)[0] < rounded_table.bounds({A: 0})[0] < Fraction(1, 3)


def test_doubles_are_never_taken_for_exact_numbers():
    assert code_of(after(steps_of("P(A) by round")).table(0).entry, {A: 0}) == "table-rounded"
    context = replace(CONTEXT, network=cilogic.check(text=SYMBOLIC).scripts[0].network)
    assert code_of(Derivation(context).add, context.network.scopes[A], "round") == "round-symbolic"


def of(values):
    scale = np.lcm.reduce(np.array([value.denominator for value in values], dtype=object))
    return Rounded.of(Exact(np.array([int(value * scale) for value in values], dtype=object), scale, True))


def product(left, right, shape):
    return left.arranged([0], shape).times(right.arranged([0], (shape[0], shape[2], 1)), [shape[0]])


def holds(numbers, values):
    ends = [numbers.bounds((index,)) for index in range(len(values))]
    return all(
        low <= value <= high <= low * (1 + Fraction(1, 10**9)) for (low, high), value in zip(ends, values, strict=True)
    )


@pytest.mark.parametrize("bits", [10, 400, 990, 1100, 5000])
def test_each_operation_keeps_entries_of_any_span(bits):
    values = [Fraction(1, 3), Fraction(1, 3 * 2**bits), Fraction(0)]
    with np.errstate(all="raise"):
        power, powers = of(values), values
        for _ in range(6):
            power, powers = product(power, of(values), (3, 1, 1)), [a * b for a, b in zip(powers, values, strict=True)]
            assert holds(power, powers)
        assert holds(power.arranged([0], (1, 3)).summed(1), [sum(powers)])
        assert holds(product(power, of(values[1:] + values[:1]), (1, 1, 3)), [powers[0] * values[1]])
        assert holds(power.over(of(values)), [powers[0] / values[0], powers[1] / values[1], 0])
        for _ in range(7):  # back again
            power = product(power, of([values[1], values[0], values[0]]), (3, 1, 1))
        assert holds(power, [(values[0] * values[1]) ** 7] * 2 + [0]) and isinstance(power.exponent, int)


def drawn_table(random, spread):
    """Doubles at the ends of their spread, or with an exponent each if it is None; and their exact values."""
    ends = [2.0 ** -(spread or 1), 0.75 * 2.0 ** (spread or 1), 0]
    entries = np.array(random.choices(ends, random.choice([(1, 1, 1), (1, 0, 0), (0, 1, 0), (0, 0, 1)]), k=18))
    exponents = np.array(random.choices([-1500, -3, 1, 900], k=18)).reshape(2, 3, 3)
    numbers = Rounded(entries.reshape(2, 3, 3), random.randint(-9, 9) if spread else exponents, spread or 1, 0)
    exactly = np.frompyfunc(lambda entry, exponent: Fraction(entry) * Fraction(2) ** exponent, 2, 1)
    return numbers, exactly(numbers.entries, numbers.exponent)


@pytest.mark.parametrize("spreads", [(1, 2), (400, 300), (499, 500), (700, 600), (999, 1), (None, 5), (5, None)])
def test_each_operation_encloses_its_result_and_knows_its_spread(spreads):
    """A spread that is too small would let a later product underflow."""
    random, quotient = Random(0), np.frompyfunc(lambda top, bottom: top / bottom if bottom else 0, 2, 1)
    for _ in range(6):
        (one, first), (other, second) = (drawn_table(random, spread) for spread in spreads)
        for found, exact in (
            (one.part((1, slice(None), 2, ...)), first[1, :, 2]),
            (one.arranged([1, 0, 2], (6, 3)), first.transpose(1, 0, 2).reshape(6, 3)),
            (one.summed(1), first.sum(1)),
            (one.times(other, [2, 3, 3]), first @ second),
            (one.over(other), quotient(first, second)),
        ):
            assert found.entries.shape == exact.shape and 0 <= found.spread <= rounded.SAFE_SPREAD
            for index in np.ndindex(exact.shape):
                low, high = found.bounds(index)
                assert low <= exact[index] <= high
                assert not high or 2.0**-found.spread <= found.entries[index] <= 2.0**found.spread


def test_a_table_of_long_numbers_keeps_its_shape():
    numbers = Rounded.of(Exact(np.array([[1, 2], [3, 2**1500]], object), 2**1501, True))
    low, high = numbers.bounds((1, 0))
    assert low < Fraction(3, 2**1501) < high


def test_each_operation_counts_its_roundings():
    """A sum of k terms may be rounded k - 1 times, in whatever order this machine happens to do better."""
    hundred = of([Fraction(1, 100)] * 100)
    assert hundred.roundings == of([Fraction(1, 2**2000)]).roundings == 3
    assert hundred.summed(0).roundings == 3 + 100
    assert product(hundred, hundred, (1, 1, 100)).roundings == 3 + 3 + 100 + 1
    assert hundred.over(hundred).roundings == 3 + 3 + 1
    assert Rounded(np.ones(()), 0, 0, 5).bounds(()) == (1 - Fraction(5, 2**52), 1 / (1 - Fraction(5, 2**52)))
    assert (
        code_of(Rounded, np.ones(()), 0, 0, rounded.PRECISION) == "too-many-roundings"
    )  # the bounds would divide by 0


def test_a_long_sum_is_done_in_stages(monkeypatch):
    monkeypatch.setattr(table, "_LONGEST_SUM", 2)
    for kind in ("load", "round"):
        run(kind, "accepted: P(A, Z) by chain 0 1; P(B) by combine 2 5")


@pytest.mark.parametrize("density", [0, 0.1, 1])
@pytest.mark.parametrize("shape", [(1, 1, 40, 30), (3, 30, 9, 2), (700, 1, 1, 1), (2, 25, 20, 30), (2, 30, 20, 25)])
def test_every_way_to_multiply_exact_tables_gives_the_same_numbers(shape, density):
    random, (depth, rows, terms, columns) = Random(0), shape

    def drawn(*sizes):
        entries = [random.getrandbits(200) if random.random() < density else 0 for _ in range(np.prod(sizes))]
        return np.array([1, *entries[1:]] if density else entries, object).reshape(sizes)

    left, right = drawn(depth, rows, terms), drawn(depth, terms, columns)
    for kind in (int, fmpz):
        found = Exact(np.frompyfunc(kind, 1, 1)(left), 2**200, True).times(Exact(right, 2**200, True), [-1])
        assert found.entries.tolist() == (left @ right).ravel().tolist()


def test_fractions_are_never_taken_for_whole_numbers():
    """The quick ways to multiply and divide would cut them short."""
    ones = Exact(np.ones((1, 30, 30), object), 1, True)
    halves = ones.over(Exact(np.full(30, 2, object), 1, True))
    for product in (ones.times(halves, [900]), halves.times(ones, [900])):
        assert set(product.entries) == {15} and not product.is_whole
    whole = ones.times(ones, [30, 30]).summed(0).arranged([0], [1, 1, 30]).part((..., slice(1)))
    assert whole.times(whole, [1]).over(whole).is_whole


@pytest.mark.parametrize("kind", ["load", "round"])
def test_what_one_table_alone_depends_on_is_summed_before_the_product(kind, monkeypatch):
    joint = f"P(A) by {kind}; P(Z | A) by {kind}; P(C) by {kind}; P(A, Z) by eliminate 0 1; "
    sizes, require_room = [], table._require_room
    monkeypatch.setattr(table, "_require_room", lambda *parts: (sizes.append(parts[2]), require_room(*parts)))
    after(steps_of(joint + "P(C) by eliminate 3 2; P(C) by eliminate 2 3"))
    assert sizes[1:] == [[2], [2]]
