"""Events with too many cases to list, which are derived as circuits."""

from fractions import Fraction
from random import Random

import pytest

import cilogic
from cilogic.logic.formulas import And, Likelihood, Or
from cilogic.logic.variables import Variable
from cilogic.provers.networks import circuits, likelihoods
from cilogic.syntax.printer import show
from tests.networks.examples import (
    all_differ,
    any_pair,
    brute_force,
    pairs,
    random_event,
    random_network,
    with_random_tables,
)


def has_circuit(result):
    return any(getattr(step.statement, "has_events", False) for step in result.proof.steps)


@pytest.fixture
def always(monkeypatch):
    """Every event but an atom is a circuit, with short chains."""
    monkeypatch.setattr(likelihoods, "_FEW_CASES", 0)
    monkeypatch.setattr(likelihoods, "cost_in_cases", lambda network, event: 0)
    monkeypatch.setattr(circuits, "_LONGEST_CHAIN", 2)


def test_forty_conjunctions():
    found = cilogic.derive(pairs(40), f"P({any_pair(40)})")
    assert found.value == 1 - Fraction(82, 100) ** 40 and found.system == "bn" and len(found.proof.steps) < 300
    assert show(found.proof.goal.left) == f"P({any_pair(40)})"


@pytest.mark.parametrize("digits", [None, 9])
def test_a_long_condition_saves_and_rechecks(digits, tmp_path):
    found = cilogic.derive(pairs(26), f"P(a0 | {all_differ(26)})", digits=digits)
    assert found.lower <= Fraction(2, 9) <= found.upper <= found.lower + (Fraction(1, 10**9) if digits else 0)
    assert "[" not in show(found.proof.goal)
    found.save(tmp_path / "proof.cil")
    assert cilogic.check(tmp_path / "proof.cil").verdict == "valid"


def test_marginals_given_a_long_event():
    found, none = cilogic.marginals(pairs(20), any_pair(20)), Fraction(82, 100) ** 19
    expected = Fraction(3, 10) * (1 - Fraction(4, 10) * none) / (1 - Fraction(82, 100) * none)
    assert len(found.marginals) == 40 and {found.marginals[f"a{at}"]["true"] for at in range(20)} == {expected}


def test_the_order_of_the_operands_does_not_matter():
    random, chain = Random(0), [Variable(f"X{at}") for at in range(80)]
    network = with_random_tables(random, {node: chain[at - 1 : at] for at, node in enumerate(chain)})
    names = random.sample([node.name for node in chain], 80)
    none = cilogic.derive(network, f"P({' & '.join('~' + name for name in names)})")
    assert cilogic.derive(network, f"P({' or '.join(names)})").value == 1 - none.value


def test_a_few_cases_need_no_circuit():
    assert not has_circuit(cilogic.derive("asia", "P(tub or lung or bronc | xray or dysp)"))


def test_a_list_of_assignments_is_cheaper_by_cases():
    random = Random(0)
    rows = [" & ".join(random.choice(["", "~"]) + f"a{at}" for at in range(30)) for _ in range(30)]
    found = cilogic.derive(pairs(30), f"P({' or '.join(rows)})")
    assert found.value == sum(Fraction(7 ** row.count("~") * 3 ** (30 - row.count("~")), 10**30) for row in rows)


def test_odd_names_and_long_evidence_are_saved(tmp_path):
    names = ["P", "I", "C", "v", "by", "evidence", "[a0 or a1]", "<b>&_", "or"]
    network = cilogic.build_network(dict.fromkeys([*names, *[f"x{at}" for at in range(150)], "a0", "a1"], 0.5))
    event = " <-> ".join([*[f'"{name}"' for name in names], "(a0 or a1)"])
    found = cilogic.derive(network, f"P({event} | do(x0), {', '.join(f'x{at}' for at in range(1, 150))})")
    found.save(tmp_path / "proof.cil")
    assert found.value == Fraction(1, 2) and has_circuit(found) and "evidence[" in (tmp_path / "proof.cil").read_text()
    assert cilogic.check(tmp_path / "proof.cil").verdict == "valid"


def test_with_parameters_and_in_prove():
    found = cilogic.derive(pairs(6).replace("P(a3)", "p"), f"P({any_pair(6)})")
    assert has_circuit(found) and found.value.subs("p", 1) == 1 - Fraction(4, 10) * Fraction(82, 100) ** 5
    assert cilogic.prove(f"P({any_pair(14)}) > 0.93", source=pairs(14)).verdict == "proved"


def test_the_trace_says_what_a_truth_table_is():
    found = cilogic.derive(pairs(6), f"P({any_pair(6)})")
    assert has_circuit(found) and "a truth table" in str(cilogic.trace(found, detail="rules"))


EITHER = "P([Cloudy or Rain] | Cloudy, Rain) by load"
BOTH = f"{EITHER}; P(Rain | Cloudy) by load; P(Rain, [Cloudy or Rain] | Cloudy) by chain 1, 2"
GIVEN_NOTHING = """P([Rain <-> ~Rain] | Rain) by round; P(Rain | Cloudy) by round; P(Cloudy) by round;
P(Rain) by eliminate 2, 3; P([Rain <-> ~Rain], Rain) by eliminate 1, 4; P([Rain <-> ~Rain]) by sum 5;
P(Rain | [Rain <-> ~Rain]) by divide 5, 6"""


@pytest.mark.parametrize(
    ("goal", "tables"),
    [
        ("P(~Cloudy & Rain) - P((Cloudy or Rain) & ~Cloudy & Rain) = 0", EITHER),
        ("0.9 <= P(Cloudy or Rain | ~Cloudy & Rain) <= 1", EITHER.replace("load", "round")),
        ("P(true or false) = 1", "P([true or false]) by load"),
        ("P(Rain | Cloudy) = 0.8", f"{BOTH}; P(Rain | Cloudy) by sum 3"),
        ("0.2 = P(Cloudy or Rain | ~Cloudy)", f"{BOTH}; P([Cloudy or Rain] | Cloudy) by sum 3"),
        ("0 <= P(Rain | Rain <-> ~Rain) <= 0.1", GIVEN_NOTHING),
    ],
)
def test_truth_tables_written_by_hand_expand(goal, tables):
    lines = [f"table {line.strip()}" for line in tables.split(";")]
    proof = "".join(f"{at}. {line}\n" for at, line in enumerate([*lines, f"{goal} by entry {len(lines)}"], 1))
    strict = cilogic.expand(text=f'network "sprinkler"\ntheorem t\nshow {goal}\nproof\n{proof}qed\n').text
    assert " table " not in strict and cilogic.check(text=strict).verdict == "valid"


def long_event(random, variables):
    return random.choice([And, Or, Or])(*[random_event(random, variables, 2) for _ in range(random.randint(2, 5))])


def test_against_brute_force(always, seeds=range(40)):
    outcomes = set()
    for seed in seeds:
        random = Random(seed)
        network, digits = random_network(random, random.randint(1, 6)), random.choice([None, 9])
        event, given = (long_event(random, network.variables) for _ in range(2))
        given = given if seed % 4 else None
        found = cilogic.derive(network, show(Likelihood(event, given)), digits=digits)
        outcomes.add((found.verdict, has_circuit(found)))
        if (value := brute_force(network, event, given)) is None:
            assert found.verdict == "undefined"
            continue
        assert found.lower <= value <= found.upper <= value * (1 + (Fraction(1, 10**9) if digits else 0))
        assert "passed" in found.cross_check()
    assert outcomes >= {("proved", True), ("undefined", True)}


@pytest.mark.parametrize("digits", [None, 9])
def test_marginals_against_brute_force(always, digits, monkeypatch, seeds=range(6)):
    monkeypatch.setattr(likelihoods, "_FEW_GROUPS", 0)
    for random in map(Random, seeds):
        network = random_network(random, 5)
        given = long_event(random, network.variables)
        found, total = cilogic.marginals(network, show(given), digits=digits), brute_force(network, given)
        assert found.verdict == ("proved" if total else "undefined")
        assert "passed" in found.cross_check()  # the model checker evaluates the theorem in the joint distribution


@pytest.mark.parametrize("digits", [None, 9])
def test_a_saved_circuit_expands_to_strict_lines(always, digits, tmp_path, seeds=range(1, 4)):
    expanded = 0
    for random in map(Random, seeds):
        network = random_network(random, 3)
        term = Likelihood(*[long_event(random, network.variables) for _ in range(random.randint(1, 2))])
        found = cilogic.derive(network, show(term), digits=digits)
        found.save(tmp_path / "proof.cil")
        strict = cilogic.expand(tmp_path / "proof.cil").text
        assert " table " not in strict and f"show {show(found.proof.goal)}" in strict
        assert cilogic.check(text=strict).verdict == "valid"
        expanded += has_circuit(found)
    assert expanded


def test_a_dense_event_is_refused_with_a_hint_about_events():
    random, network = Random(1), cilogic.build_network({f"a{number}": 0.3 for number in range(60)})
    terms = [" & ".join(f"a{number}" for number in random.sample(range(60), 4)) for _ in range(60)]
    with pytest.raises(cilogic.LimitError) as refusal:
        cilogic.derive(network, f"P({' or '.join(terms)})", digits=6)
    assert "fewer parts" in refusal.value.hint


def test_a_saved_proof_writes_a_condition_of_many_events_once(tmp_path):
    network = cilogic.build_network({f"a{number}": 0.5 for number in range(61)})
    parts = [f"(a{number} {'or' if number % 3 else '->'} a{number + 1})" for number in range(1, 60)]
    cilogic.derive(network, f"P(a1 | ~a0 & {' & '.join(parts)} & ~(a7 & a9))").save(path := tmp_path / "proof.cil")
    assert cilogic.check(path).verdict == "valid"
    text = path.read_text()
    assert max(text.count(part[1:-1]) for part in parts) < 20  # and not once for each later part
    changed = "\n".join(line.replace(" or ", " <-> ") if "  evidence " in line else line for line in text.split("\n"))
    assert cilogic.check(text=changed).verdict == "invalid"
