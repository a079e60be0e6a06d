"""What is done to rows that do not sum to 1, and that the network itself does none of it."""

import pickle
from dataclasses import FrozenInstanceError
from fractions import Fraction
from random import Random

import numpy as np
import pytest

import cilogic
from cilogic.errors import InputError
from cilogic.formats import read_network
from cilogic.logic.network import Network, Node
from cilogic.logic.variables import Variable
from tests.formats.samples import BIF, HUGIN, SAMPLES, TABLES, edited, tables


@pytest.mark.parametrize("weights", ["20 80", "1 4", "0.1 0.4"])
def test_hugin_rescales_weights_and_percentages(weights):
    network = read_network(edited(HUGIN, "0.2 0.8", weights), "x")
    assert tables(network) == TABLES
    assert len(network.notices) == 1 and "1 row does not sum to 1, which Hugin takes for weights" in network.notices[0]


@pytest.mark.parametrize("name", ["commute.bif", "commute.net", "commute.bifxml", "commute.xdsl", "commute.uai"])
def test_noise_below_zero_is_zero(name):
    text = SAMPLES[name].replace("0.0, 1.0", "0 1").replace("0.75 0 1", "0.75 -1.1920929E-7 1")
    network = read_network(text.replace(") 0 1;", ") -1e-16 1;").replace("(0 1)", "(-1e-6 1.000001)"), name)
    assert tables(network) == TABLES
    assert network.notices[0].startswith("1 entry is below 0")


def test_a_scripts_rows_are_repaired_like_a_files(tmp_path):
    (path := tmp_path / "x.cil").write_text("network\nP(A) = 1.0000001\nP(B) = 0.5\nP(~B) = 0.509\nend\n")
    network = cilogic.load_network(path)
    assert tables(network) == [[1, 0], [Fraction(500, 1009), Fraction(509, 1009)]]
    assert [notice[:7] for notice in network.notices] == ["1 entry", "2 rows "]


def test_thousands_of_different_sums_are_rounded_far_past_the_digits_given():
    random = Random(0)
    rows = [list(map(repr, np.float32([p, 0, 1 - p]).tolist())) for p in (random.random() ** 4 for _ in range(8000))]
    rows[:2] = [["1/3", "1/3", "1/3"], ["1e-40", "0.5", "0.5000001"]]
    labelled = "".join(f"({position}) {' '.join(row)};" for position, row in enumerate(rows))
    text = f"""variable A {{ type discrete {{ {" ".join(map(str, range(len(rows))))} }}; }}
        variable B {{ type discrete {{ a b c }}; }} probability (B | A) {{ {labelled} }}
        probability (A) {{ table {f"1/{len(rows)} " * len(rows)}; }}"""
    network = read_network(text, "x.bif")
    exact = [entry / sum(row) for row in ([*map(Fraction, row)] for row in rows) for entry in row]
    read = tables(network)[1]
    assert read[:3] == exact[:3]
    assert all(abs(found - wanted) <= wanted / 10**17 for found, wanted in zip(read, exact, strict=True))
    assert "rounded to 17 digits or more" in network.notices[0]
    assert cilogic.derive(network, "P(B=a)").value == sum(read[::3]) / len(rows)


def coin(*entries):
    return Node(Variable("A"), (), np.array(entries, dtype=object), 10**30)


@pytest.mark.parametrize(
    ("entries", "code"), [((1, 10**30), "row-sum"), ((0, 10**30 - 1), "row-sum"), ((-1, 10**30 + 1), "negative-entry")]
)
def test_a_network_repairs_nothing(entries, code):
    with pytest.raises(InputError) as caught:
        Network([coin(*entries)])
    assert caught.value.code == code


def test_a_network_cannot_change():
    given = coin(0, 10**30)
    network = Network([given])
    given.entries[0] = 5
    assert tables(network) == [[0, 1]]
    with pytest.raises(FrozenInstanceError):
        network.source = "asia"
    with pytest.raises(ValueError, match="read-only"):
        network.nodes[given.variable].entries[0] = 5
    for mapping in (network.nodes, network.scopes, network.children, network.rank, network.by_name):
        with pytest.raises(TypeError):
            mapping[given.variable] = given


def test_notices_survive_pickling():
    network = read_network(edited(BIF, "0.75", "0.76"), "x")
    assert pickle.loads(pickle.dumps(network)).notices == network.notices != ()
