"""Ax(B) and the table steps. Every table that is accepted is compared with the network's own distribution."""

import re
from dataclasses import replace
from fractions import Fraction
from random import Random

import numpy as np
import pytest
from flint import fmpq

import cilogic
from cilogic.errors import InputError, Place
from cilogic.kernel import Context, Derivation, Step, check
from cilogic.kernel.tables.exact import Exact
from cilogic.logic.formulas import Parameter
from cilogic.logic.network import Network, Node, node_from_fractions
from cilogic.logic.scopes import Scope, scope_of
from cilogic.logic.variables import Variable
from cilogic.syntax.script import parse_statement
from cilogic.syntax.source import Source
from cilogic.systems import system
from tests.kernel.steps import VOCABULARY, code_of, formula
from tests.networks.examples import joint
from tests.soundness.judge import Model

A, B, C, D, Z = map(VOCABULARY.variable, "ABCDZ")
ROWS = {
    (A,): "1/3 2/3",
    (Z, A): "1/2 1/2 0  1/5 4/5 0",
    (B, Z, A): "1/7 6/7  2/7 5/7  3/7 4/7  4/7 3/7  1 0  0 1",
    (C,): "1/4 3/4",
}
NETWORK = Network(node_from_fractions(key[0], key[1:], [*map(Fraction, row.split())]) for key, row in ROWS.items())
WORLDS, WEIGHTS = zip(*joint(NETWORK), strict=True)
MODEL = Model(Random(0), WORLDS, [(tuple(int(840 * weight) for weight in WEIGHTS),) * 3] * len(WORLDS))
CONTEXT = Context(system("bn"), network=NETWORK)
START = (
    "P(A) by load; P(Z | A) by load; P(B | Z, A) by load; P(A, Z) by chain 0 1; P(Z) by sum 3; I(C, {A, B, Z}) by Ax"
)


def steps_of(text):
    """Lines count from 0. A line that is no comparison or independence is a table."""
    lines = [
        line if line.startswith("I") or re.search(" [<=>]+ ", line) else f"table {line}" for line in text.split("; ")
    ]
    read = [parse_statement(Source(f"1. {line}", None, 1), VOCABULARY) for line in lines]
    return [Step(line.statement, line.rule.text, tuple(int(word.text) for word in line.citations)) for line in read]


FIRST = steps_of(START)


def after(steps, context=CONTEXT):
    derivation = Derivation(context)
    for step in steps:
        derivation.add(step.statement, step.rule, *step.cited)
    return derivation


CASES = """
accepted: P(B | Z=1 & ~A) = 4/7 by Ax
accepted: P(~B & ~A & Z=0) = 5/7*P(~A & Z=0) by Ax
accepted: P(A) = 1/6 + 1/6 by Ax
accepted: I(Z, {A, C} | A) by Ax
ax-markov: I(A, {B, C}) by Ax
ax-not-a-node: I({A, C}, {}) by Ax
ax-not-a-node: P(D) = 1/3 by Ax
ax-not-a-node: P(A & C) = 1/3 by Ax
ax-form: K1(A) = 1/3 by Ax
ax-form: P(A) = P(C) by Ax
ax-form: P(A or C) = 1/3 by Ax
ax-form: P(A | A or C) = 1/3 by Ax
ax-form: P(A & ~A) = 2/3 by Ax
ax-form: P(Z=0 | A & ~A) = 1/5 by Ax
ax-scope: P(A | C) = 1/3 by Ax
ax-scope: P(A | A) = 1/3 by Ax
ax-value: P(A) = 2/3 by Ax
ax-value: P(A) = x/x/3 by Ax
accepted: P(Z=1) = 7/10 by entry 4
entry-value: P(Z=1) = 3/10 by entry 4
entry-form: P(Z!=1) = 3/10 by entry 4
entry-scope: P(A) = 1/3 by entry 4
entry-scope: P(Z=1 & A) = 7/10 by entry 4
entry-scope: P(Z=1) by fix 4; P(Z=0) = 7/10 by entry 6
entry-scope: P(Z | A=true) by load; P(Z=0 | ~A) = 1/2 by entry 6
accepted: P(Z=1 | A=false) by load; P(Z=1 | ~A) = 4/5 by entry 6
table-scope: P(Z) by load
table-scope: P(A) by fix 4
table-scope: P(Z | A) by fix 4
ax-not-a-node: P(A, C) by load
table-value-changed: P(Z=1) by fix 4; P(Z=0) by fix 6
table-value-changed: P(Z | A=true) by fix 1; P(Z | A) by fix 6
accepted: P(A, Z=1) by fix 3; P(A=false, Z=1) by fix 6; P(Z=1) by sum 6; P(Z=1) = 7/10 by entry 8
accepted: P(A, Z) by sum 3; P(Z=0) by sum 3; P(A) by sum 3
accepted: P(B, Z | A) by chain 2 1; P(B | A) by sum 6; P(B, Z, A) by chain 0 6; P(B) by sum 8; P(B, A) by sum 8
sum-fixed: P(A, Z=1) by fix 3; P(A) by sum 6
table-scope: P(B) by sum 3
table-scope: P(Z) by sum 1
table-scope: P(Z | A) by sum 3
accepted: P(C) by load; P(C | A, Z=1) by extend 6 5; P(C, A, Z=1) by chain 7 3
accepted: P(A, Z | C) by extend 3 5; P(Z | C=true) by extend 5 4; P(Z) by extend 4 5
accepted: I(Z, {A, C} | A) by Ax; P(Z | A, C) by extend 1 6; P(Z | A) by extend 1 6
accepted: P(C) by load; P(C | A, B, Z) by extend 6 5
accepted: P(B, A, Z) by chain 2 3; P(B, A, Z | C) by extend 6 5
extend-independence: P(Z | A, C) by extend 1 5
extend-independence: P(Z | B) by extend 4 5
extend-independence: P(C) by load; P(C | D) by extend 6 5
extend-independence: P(A) = 1/3 by Ax; P(Z | C) by extend 4 6
table-scope: P(A | C) by extend 4 5
table-scope: P(Z | C) by extend 1 5
accepted: P(B, A, Z) by chain 2 3; P(B=true, A, Z=1) by chain 3 2; P(B=true, A=true, Z=1) by chain 3 2
table-scope: P(A, Z) by chain 0 4
table-scope: P(Z) by chain 0 1
table-scope: P(B, Z) by chain 2 1
table-scope: P(A, Z | C) by chain 0 1
table-value-changed: P(A=true) by load; P(A, Z) by chain 6 1
accepted: P(A | Z) by divide 3 4; P(A | Z=0) = 5/9 by entry 6; P(A | Z=2) = 0 by entry 6; P(A, Z) by chain 6 4
accepted: P(A=true | Z=1) by divide 4 3; P(A=true | Z=2) by divide 4 3; P(Z | A) by divide 3 0
table-scope: P(Z | A) by divide 3 4
citation-count: P(A, Z) by chain 0
citation-count: P(A) = 1/3 by Prop 0
"""


@pytest.mark.parametrize("case", CASES.strip().splitlines())
def test_a_table_step(case):
    code, text = case.split(": ")
    *before, last = steps = FIRST + steps_of(text)
    derivation = after(before)
    assert code_of(derivation.add, last.statement, last.rule, *last.cited) == code
    for line in range(len(derivation) if code == "accepted" else 0):
        if isinstance(steps[line].statement, Scope):
            table = derivation.table(line)
            assert table.scope == steps[line].statement and MODEL.has_table(table)
            _, entries, _ = table.as_array()
            assert entries.dtype == object and not np.shares_memory(entries, table.as_array()[1])


@pytest.mark.parametrize(
    ("code", "event", "given", "fixed"),
    [
        ("table-scope", [], [], {}),
        ("table-scope", [Z], [Z], {}),
        ("table-value", [Z], [], {Z: -1}),
        ("table-value", [Z], [], {Z: 3}),
        ("table-value", [Z], [], {Z: True}),
    ],
)
def test_scopes_that_no_script_can_write(code, event, given, fixed):
    assert code_of(after(FIRST).add, scope_of(event, given, fixed), "sum", 3) == code


def test_a_fixed_variable_outside_the_scope_means_nothing():
    derivation = after(FIRST)
    lines = [derivation.add(scope_of([Z], [], {A: 0, C: 1}), "sum", 3)]
    lines.append(derivation.add(scope_of([Z], [C], {A: 1}), "extend", lines[0], 5))
    shared = scope_of([A, Z], [], {A: 0})
    assert (
        code_of(derivation.add, scope_of([Z], [], shared.fixed), "sum", derivation.add(shared, "fix", 3)) == "sum-fixed"
    )
    assert all(MODEL.has_table(derivation.table(line)) for line in lines)


def test_only_an_equation_is_an_entry():
    assert code_of(Derivation(CONTEXT).add, formula("P(A) > 1/3"), "Ax") == "ax-form"


@pytest.mark.parametrize("text", ["P(A) = 1/3 by Ax", "P(A) by load; P(A) = 1/3 by entry 0"])
def test_the_network_is_a_premise(text):
    derivation = after(steps := steps_of(text), replace(CONTEXT, premises=(formula("A"),)))
    proof = derivation.finish(steps[-1].statement)
    assert (proof.uses_network, proof.premises_used) == (True, ())
    line = derivation.add(formula("A <-> A"), "Prop", len(steps) - 1)
    assert code_of(derivation.add, formula("P(A) = P(A)"), "QUGen", line) == "qugen-premise"


def test_a_strict_proof_has_no_tables():
    assert code_of(after, FIRST[:1], replace(CONTEXT, strict=True)) == "not-strict"


def test_replay_frees_a_table_after_its_last_use(monkeypatch):
    steps, freed = steps_of("P(A) by load; P(A) = 1/3 by entry 0; P(A) = 1/3 by entry 0"), []
    derivation = after(steps)
    derivation.release(0)
    derivation.release(1)
    assert code_of(derivation.add, formula("P(A) = 1/3"), "entry", 0) == "table-unavailable"
    assert code_of(derivation.add, formula("P(A) = 1/3"), "Prop", 1) == "accepted"
    monkeypatch.setattr(Derivation, "release", lambda self, line: freed.append((line, len(self))))
    check(CONTEXT, formula("P(A) = 1/3"), steps)
    assert freed == [(0, 3)]


@pytest.mark.parametrize(("limit", "size"), [("MAX_TABLE_BYTES", 12 * 41), ("MAX_AXES", 3)])
def test_limits(limit, size, monkeypatch):
    for allowed, expected in ((size, "accepted"), (size - 1, "table-too-large")):
        monkeypatch.setattr(f"cilogic.kernel.tables.table.{limit}", allowed)
        assert code_of(after, FIRST + steps_of("P(B, A, Z) by chain 2 3")) == expected


SYMBOLIC = "param x, y\nnetwork\nP(A) = x\nP(B | A) = y/2\nP(B | ~A) = 0\nend\n"


def test_tables_with_parameters():
    network = cilogic.check(text=SYMBOLIC).scripts[0].network
    context, start = replace(CONTEXT, network=network), "P(A) by load; P(B | A) by load; P(A, B) by chain 0 1; "
    for code, text in [
        ("accepted", "P(B=true) by sum 2; P(B) = x*y/2 by entry 3"),
        ("entry-value", "P(B) by sum 2; P(B) = x*y by entry 3"),
        ("divide-symbolic", "P(B | A) by divide 2 0"),
    ]:
        assert code_of(after, steps_of(start + text), context) == code
    assert [after(FIRST[:1], each).table(0)._numbers.is_whole for each in (CONTEXT, context)] == [True, False]
    with pytest.raises(ValueError, match="in their order"):
        Network(network.nodes.values(), [Parameter("y"), Parameter("x")])


def test_large_tables_of_long_numbers_stay_exact():
    wide, tiny = Variable("Wide", map(str, range(260))), Fraction(1, 3**200)
    prior = node_from_fractions(wide, [], [tiny] * 259 + [1 - 259 * tiny])
    network = Network([prior, node_from_fractions(A, [wide], [tiny, 1 - tiny, 1 - tiny, tiny] * 130)])
    derivation, both = Derivation(replace(CONTEXT, network=network)), scope_of([A, wide], [], {})
    lines = [derivation.add(scope, "load") for scope in network.scopes.values()]
    line = derivation.add(both, "chain", *lines)
    divided = derivation.add(network.scopes[A], "divide", line, lines[0])
    again = derivation.add(both, "chain", divided, lines[0])
    for table in map(derivation.table, (line, again)):
        assert table.entry(dict.fromkeys(table.axes, 0)).value == tiny * tiny


def test_changing_the_fixed_values_afterwards_changes_no_table():
    derivation, evidence = Derivation(CONTEXT), {A: 0}
    line = derivation.add(scope_of([Z], [A], evidence), "load")
    evidence[A] = 1
    assert code_of(derivation.add, formula("P(Z=0 | ~A) = 1/2"), "entry", line) == "entry-scope"


def test_a_scope_lists_only_what_agrees_with_its_fixed_values():
    assert list(scope_of([Z], [A], {Z: 1, C: 0}).assignments()) == [{Z: 1, A: 0}, {Z: 1, A: 1}]


@pytest.mark.parametrize(
    ("top", "bottom", "expected"),
    [
        (([1, 2], 10, True), ([4], 10, True), "1/4 1/2"),
        (([1, 2], 10, True), ([4], 5, True), "1/8 1/4"),
        (([1, 2], 10, True), ([0], 10, True), "0 0"),
        (([1, 2], 10, True), ([4, 0], 10, True), "1/4 0"),
        (([1, 2], 1, True), ([fmpq(5, 2)], 1, False), "2/5 4/5"),
        (([fmpq(1, 2), 2], 1, False), ([4], 1, True), "1/8 1/2"),
    ],
)
def test_a_quotient_of_exact_numbers(top, bottom, expected):
    top, bottom = (Exact(np.array(entries, object), *rest) for entries, *rest in (top, bottom))
    found = top.over(bottom)
    assert [str(NETWORK.term(entry, found.scale).value) for entry in found.entries] == expected.split()
    assert not found.is_whole or all(type(entry) is int for entry in found.entries)


def test_a_quotient_has_the_axes_of_both_tables():
    """The divisor has an axis for C, and the dividend has none."""
    divisor = "P(C) by load; P(A | C) by extend 0 5; P(A, C) by chain 7 6; P(A | C) by divide 8 6; "
    derivation = after(FIRST + steps_of(divisor + "P(A, Z | C) by extend 3 5; P(Z | A, C) by divide 10 9"))
    assert set(derivation.table(11).axes) == {A, C, Z} and MODEL.has_table(derivation.table(11))


def test_a_fixed_variable_has_no_axis():
    assert after(steps_of("P(Z | A=true) by load")).table(0).axes == (Z,)


@pytest.mark.parametrize(
    ("rows", "kind", "scale", "problem"),
    [
        ([[1, 0], [0, 1]], object, 1, None),
        ([[1, 1], [3, -1]], object, 2, r"\(C=false\) of A has a negative entry"),
        ([[1, 1], [1, 2]], object, 2, r"\(C=false\) of A does not sum to 1$"),
        ([[0, 0], [0, 0]], object, 0, "must hold Python objects"),
        ([[1, 1], [1, 1]], object, 2.0, "must hold Python objects"),
        ([[1, 1], [1, 1]], np.int64, 2, "must hold Python objects"),
        ([1, 1], object, 2, "must hold Python objects"),
        ([[0.5, 0.5], [1, 0]], object, 1, "holds ints"),
    ],
)
def test_a_network_keeps_a_checked_copy_of_each_table(rows, kind, scale, problem):
    given = Node(A, (C,), np.array(rows, kind), scale, Place("file", 3), is_added=True)
    if problem:
        with pytest.raises((ValueError, InputError), match=problem):
            Network([NETWORK.nodes[C], given])
    else:
        kept = Network([NETWORK.nodes[C], given]).nodes[A]
        assert not kept.entries.flags.writeable and not np.shares_memory(kept.entries, given.entries)
        assert (kept.place, kept.is_added) == (given.place, True)


def test_what_a_network_says_of_its_graph():
    assert NETWORK.ancestral([B]) == [A, Z, B]
    assert [NETWORK.markov_axiom(each) for each in (A, B)] == [formula("I(A, C)"), formula("I(B, {A, C, Z} | {A, Z})")]
    assert NETWORK.table_axiom(A, {A: 0}) == formula("P(A) = 1/3")
    assert NETWORK.table_axiom(Z, {A: 1, Z: 0}) == formula("P(Z=0 | ~A) = 1/5")
