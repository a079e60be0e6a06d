"""`mpe`: its answers against brute force, and its saved proofs."""

from collections import Counter
from fractions import Fraction
from random import Random

import pytest

import cilogic
from cilogic.errors import InternalError
from cilogic.files import shipped
from cilogic.kernel.rules import RULES
from tests.decisions.diagrams import rejections
from tests.networks.examples import joint, random_network

KILN = shipped("proofs") / "examples/kiln.cil"


def test_random_networks_agree_with_every_assignment():
    seen = Counter()
    for seed in range(200):
        random = Random(seed)
        network = random_network(random, random.randint(2, 6))
        first, *rest = random.sample(network.variables, len(network.variables))
        evidence = {each: random.randrange(len(each.values)) for each in rest if random.random() < 0.3}
        explained = [first, *(each for each in rest if each not in evidence and (seed % 2 or random.random() < 0.5))]
        masses = Counter()
        for world, weight in joint(network):
            if evidence.items() <= world.items():
                names = [
                    (each.name, world[each] == 0 if each.is_letter else each.values[world[each]]) for each in explained
                ]
                masses[frozenset(names)] += weight
        given = {each.name: each.values[value] for each, value in evidence.items()}
        result = cilogic.mpe(network, given, None if seed % 2 else [each.name for each in explained])
        seen[result.verdict] += 1
        if seed % 10 < 2:
            assert cilogic.check(text=result.script()).verdict == "valid", seed
            assert result.cross_check() == "passed", seed
        if not masses.total():
            assert (result.verdict, result.assignment) == ("undefined", None)
            continue
        best = {each for each, mass in masses.items() if mass == max(masses.values())}
        assert result.value == max(masses.values()) / masses.total(), seed
        named = {frozenset(each.items()) for each in (result.assignment, result.tie) if each}
        assert named <= best and len(named) == min(len(best), 2), seed
        seen["tied"] += len(best) > 1
    assert min(seen["undefined"], seen["tied"]) > 3


def test_the_kiln(command):
    found = command("mpe", KILN, "Crack", "--json").json
    assert (found["assignment"], found["value"]) == ({"Cold": True, "Heat": True}, "27/62")
    assert command("mpe", KILN, "Crack", "--over", "Heat", "--json").json["value"] == "16/31"
    assert command("mpe", KILN, "--over", "Heat", "Crack", "--json").json["value"] == "16/31"


def test_under_an_intervention():
    result = cilogic.mpe(KILN, "do(Heat), Crack")
    assert (result.assignment, result.value) == ({"Cold": True, "Heat": True}, Fraction(2, 3))
    assert cilogic.check(text=result.script())


def test_with_soft_evidence(command):
    found = command("mpe", KILN, "--soft", "Crack=1,0", "--over", "Cold,Heat", "--json").json
    assert (found["value"], found["cross_check"]) == ("27/62", "passed")


def test_a_timeout_is_unknown(command):
    late = command("mpe", KILN, "--timeout", "1e-9")
    assert late.status == 3 and late.out.startswith("unknown: the search ran out of time")
    assert cilogic.mpe(KILN, timeout=1e-9).assignment is None and cilogic.mpe(KILN, timeout=60)


def test_the_cross_check_catches_a_kernel_that_accepts_the_second_best(monkeypatch):
    text = cilogic.mpe(KILN, "Crack").script()
    assert cilogic.check(text=text).cross_check() == "passed"
    monkeypatch.setitem(RULES, "MPE", RULES["MPE"]._replace(check=lambda *_: None))
    worse = cilogic.check(text=text.replace("P(Cold & Heat |", "P(~Cold & ~Heat |").replace("27/62", "12/31"))
    with pytest.raises(InternalError, match="CROSS-CHECK FAILED"):
        worse.cross_check()


@pytest.mark.parametrize(
    ("edits", "code"),
    [
        ({"P(Cold & Heat | Crack)": "P(~Cold & ~Heat | Crack)", "27/62": "12/31"}, "mpe-not-likeliest"),
        ({"P(Cold & Heat | Crack)": "P(Cold & ~Heat | Crack)"}, "mpe-not-likeliest"),
        ({"27/62": "1/2"}, "mpe-value"),
        ({"<= 27/62": "<= 12/31"}, "mpe-form"),
        ({"{Cold, Crack, Heat})": "Crack)"}, "mpe-form"),
    ],
)
def test_an_edited_proof_is_rejected(edits, code):
    text = cilogic.mpe(KILN, "Crack").script()
    assert cilogic.check(text=text)
    for old, new in edits.items():
        assert old in text
        text = text.replace(old, new)
    assert rejections(text) == [code]


def test_a_guess_never_takes_the_name_of_a_node(tmp_path):
    (tmp_path / "n.cil").write_text("network\n P(A) = 0.3\n P(guess_A) = 0.6\nend\n", encoding="utf-8")
    result = cilogic.mpe(tmp_path / "n.cil")
    assert result.assignment == {"A": False, "guess_A": True} and "A <-> guess__A" in cilogic.show(result.proof.goal)


@pytest.mark.parametrize(
    ("evidence", "over", "code"),
    [
        ("Cold or Heat", None, "bad-evidence"),
        ("Cold", "Cold", "nothing-to-explain"),
        ("", "Colt", "unknown-name"),
        ("", "", "usage"),
    ],
)
def test_refusals(evidence, over, code):
    with pytest.raises(cilogic.InputError) as refusal:
        cilogic.mpe(KILN, evidence, over)
    assert refusal.value.code == code


def test_alarm_has_the_value_that_derive_gives(shared):
    network = cilogic.load_network(shared / "networks" / "alarm.bif")
    result = cilogic.mpe(network, "BP=LOW, HRBP=HIGH")
    event = " & ".join(f"{name}={value}" for name, value in result.assignment.items())
    assert result.value == cilogic.derive(network, f"P({event} | BP=LOW, HRBP=HIGH)").value
    assert cilogic.check(text=result.script()) and "MPE" in cilogic.trace(result).html()
