"""Noisy-max nodes with too many causes for one table."""

from fractions import Fraction
from random import Random

import pytest

import cilogic
from cilogic.errors import CilogicError
from cilogic.formats import noisy, read_network
from cilogic.render.pictures import network_picture
from tests.networks.examples import joint, random_row


def xdsl(causes, states, parameters, names=None):
    """`causes` has each root's row. The last state of each has no effect."""

    def listed(count):
        return "".join(f'<state id="{name}"/>' for name in ("yes", "no", "maybe")[:count])

    names = names or [f"F{index}" for index in range(len(causes))]
    roots = [
        f'<cpt id="{name}">{listed(len(row.split()))}<probabilities>{row}</probabilities></cpt>'
        for name, row in zip(names, causes, strict=True)
    ]
    node = f"{listed(states)}<parents>{' '.join(names)}</parents><parameters>{parameters}</parameters>"
    return f'<smile><nodes>{"".join(roots)}<noisymax id="Alarm">{node}</noisymax></nodes></smile>'


def noisy_or(count, names=None):
    return xdsl(["0.1 0.9"] * count, 2, "0.5 0.5 0 1 " * count + "0.01 0.99", names)


@pytest.fixture
def alarm(tmp_path):
    (tmp_path / "alarm.xdsl").write_text(noisy_or(40))
    return tmp_path / "alarm.xdsl"


QUIET = Fraction(99, 100) * Fraction(95, 100) ** 40


def test_many_causes_are_answered_exactly_and_the_proof_rechecks(alarm, tmp_path):
    found = cilogic.derive(alarm, "P(Alarm)")
    assert found.value == 1 - QUIET and "Alarm_after_F0 (39 in all)" in found.notices[0]
    found.save(tmp_path / "proof.cil")
    assert cilogic.check(tmp_path / "proof.cil").verdict == "valid"
    cilogic.load_network(alarm).save(tmp_path / "alarm.bif")
    assert cilogic.derive(tmp_path / "alarm.bif", "P(Alarm)").value == 1 - QUIET


def test_a_proof_from_the_whole_table_and_one_from_the_chain_both_check(tmp_path, monkeypatch):
    (file := tmp_path / "alarm.xdsl").write_text(noisy_or(6))
    cilogic.derive(file, "P(Alarm)").save(tmp_path / "whole.cil")
    monkeypatch.setattr(noisy, "LARGEST_WHOLE_TABLE", 0)
    cilogic.derive(file, "P(Alarm)").save(tmp_path / "chain.cil")
    assert ["_after_" in (tmp_path / name).read_text() for name in ("whole.cil", "chain.cil")] == [False, True]
    assert cilogic.check(tmp_path / "whole.cil") and cilogic.check(tmp_path / "chain.cil")


def test_a_script_gets_a_chain_where_the_table_is_past_the_limit(alarm):
    (script := alarm.with_suffix(".cil")).write_text('network "alarm.xdsl"')
    assert cilogic.derive(script, "P(Alarm)").value == 1 - QUIET


def test_added_nodes_stay_out_of_sight(alarm):
    network, own = cilogic.load_network(alarm), {"Alarm", *[f"F{index}" for index in range(40)]}
    assert cilogic.marginals(network, "F0").marginals.keys() == own - {"F0"}
    picture = network_picture(network.replace("P(F0)", 0.2))
    assert {box.name for box in picture.boxes} == own and len(picture.edges) == 40
    with pytest.raises(CilogicError, match="no entries to widen"):
        network.widen(0.01)


def test_an_explanation_sums_over_the_added_nodes(monkeypatch):
    whole = cilogic.mpe(read_network(noisy_or(6), "x"), "Alarm")
    monkeypatch.setattr(noisy, "LARGEST_WHOLE_TABLE", 0)
    chain = cilogic.mpe(read_network(noisy_or(6), "x"), "Alarm")
    assert chain.notices and chain.value == whole.value and chain.assignment.keys() == whole.assignment.keys()


def test_an_added_node_takes_no_name_of_the_file():
    network = read_network(noisy_or(16, ["F", "Alarm_after_F", *"GHJLMNOQRSTUVW"]), "x")
    assert cilogic.derive(network, "P(Alarm_after_F)").value == Fraction(1, 10)
    assert cilogic.derive(network, "P(~Alarm)").value == Fraction(99, 100) * Fraction(95, 100) ** 16
    with pytest.raises(CilogicError, match="lists a parent twice"):
        read_network(noisy_or(20).replace("F18 F19<", "F18 F0<"), "x")


@pytest.mark.parametrize("seed", range(6))
def test_a_chain_has_the_distribution_of_the_whole_table(seed, monkeypatch):
    random = Random(seed)
    states, sizes = 2 + seed % 2, [3, 3, 2, 2]

    def row(size):
        return " ".join(map(str, random_row(random, size, 0.2)))

    effects = [" ".join([*[row(states) for _ in range(size - 1)], "0 " * (states - 1) + "1"]) for size in sizes]
    text = xdsl([*map(row, sizes)], states, " ".join([*effects, row(states)]))
    whole = read_network(text, "x")
    monkeypatch.setattr(noisy, "LARGEST_WHOLE_TABLE", 0)
    chain, masses = read_network(text, "x"), {}
    assert len(chain.variables) == 8 and chain.own_variables == list(whole.variables)
    for world, weight in joint(chain):
        key = tuple(world[variable] for variable in whole.variables)
        masses[key] = masses.get(key, 0) + weight
    assert masses == {tuple(world.values()): weight for world, weight in joint(whole)}
