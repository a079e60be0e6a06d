"""Other libraries' objects, and files as other tools wrote them."""

import warnings
from fractions import Fraction

import numpy as np
import pytest

import cilogic
from cilogic.errors import InputError
from cilogic.files import shipped
from cilogic.formats import load_network, read_network
from cilogic.formats.bif import write_bif
from tests.formats.samples import BIF, TABLES, edited, tables

STATES = {"Frost": ["yes", "no"], "Lane": ["left", "mid", "right"], "Late": ["yes", "no"]}
LATE = np.array(TABLES[2], dtype=float).reshape(2, 3, 2)


def code(source):
    with pytest.raises(InputError) as caught:
        load_network(source)
    return caught.value.code


def test_a_pgmpy_model():
    with warnings.catch_warnings(action="ignore"):
        models = pytest.importorskip("pgmpy.models")
    from pgmpy.factors.discrete import TabularCPD

    model = models.DiscreteBayesianNetwork()
    model.add_nodes_from(STATES)
    model.add_cpds(TabularCPD("Frost", 2, [[0.2], [0.8]], state_names=STATES))
    model.add_cpds(TabularCPD("Lane", 3, [[0.7], [0.2], [0.1]], state_names=STATES))
    assert code(model) == "missing-table"
    # This table lists its parent's states in another order than the parent does.
    names = {**STATES, "Frost": ["no", "yes"]}
    model.add_cpds(TabularCPD("Late", 2, LATE[::-1].reshape(6, 2).T, ["Frost", "Lane"], [2, 3], state_names=names))
    assert code(model) == "parents-differ"
    model.add_edges_from([("Frost", "Late"), ("Lane", "Late")])
    assert tables(load_network(model)) == TABLES
    assert code(models.DynamicBayesianNetwork()) == "unsupported-network"


def test_a_pyagrum_model_and_the_files_it_writes(tmp_path):
    gum = pytest.importorskip("pyagrum")
    model = gum.fastBN("Frost{yes|no};Lane{left|mid|right};Frost->Late{yes|no}<-Lane")
    model.cpt("Frost").fillWith([0.2, 0.8])
    model.cpt("Lane").fillWith([0.7, 0.2, 0.1])
    for frost, lane in np.ndindex(2, 3):
        model.cpt("Late")[{"Frost": frost, "Lane": lane}] = LATE[frost, lane]
    expected = load_network(model)
    assert np.array_equal(table(expected, "Late", ["Frost", "Lane"]), LATE)
    assert tables(expected)[:2] == TABLES[:2]
    for extension in ("bif", "net", "bifxml", "uai", "xdsl"):
        gum.saveBN(model, str(tmp_path / f"x.{extension}"))
    for extension in ("bif", "net", "bifxml"):
        assert difference(load_network(tmp_path / f"x.{extension}"), expected) < 1e-7
    assert tables(load_network(gum.loadBN(str(tmp_path / "x.bif"))))[:2] == TABLES[:2]
    coin = gum.fastBN("A")
    coin.cpt("A").fillWith([2**-12, 1 - 2**-12])
    assert tables(load_network(coin))[0][0] == Fraction(1, 2**12)
    assert code(tmp_path / "x.uai") == code(tmp_path / "x.xdsl") == "ambiguous-order"
    assert code(gum.fastID("A->*D->$U")) == "unsupported-node"


def test_a_pyagrum_node_with_no_stored_table():
    gum = pytest.importorskip("pyagrum")
    model = gum.fastBN("A;B")
    model.addOR(gum.LabelizedVariable("Either", "", 2))
    model.addArc("A", "Either")
    model.addArc("B", "Either")
    assert tables(load_network(model))[2] == [1, 0, 0, 1, 0, 1, 0, 1]


def test_a_network_that_pyagrum_loaded_keeps_its_decimals_when_a_table_or_a_row_is_edited():
    gum = pytest.importorskip("pyagrum")
    model = gum.loadBN(str(shipped("proofs") / "networks" / "asia.bif"))
    model.cpt("smoke").fillWith([0.123456789012, 0.876543210988])
    model.cpt("tub")[{"asia": "no"}] = [0.02, 0.98]
    network = load_network(model)
    queries = {"P(tub=yes | asia=yes)": "0.05", "P(tub=yes | asia=no)": "0.02", "P(smoke=yes)": "0.123456789012"}
    for query, value in queries.items():
        assert cilogic.derive(network, query).value == Fraction(value)
    assert network.notices == ()


def test_single_precision_that_happens_to_sum_to_1():
    gum = pytest.importorskip("pyagrum")
    coin = gum.fastBN("A")
    coin.cpt("A").fillWith(np.float32([0.3, 0.7]).tolist())
    assert tables(load_network(coin)) == [[Fraction(3, 10), Fraction(7, 10)]]


AWKWARD = edited(BIF, "0.7, 0.2, 0.1", "1/3, 1/7, 11/21").replace("0.25, 0.75", f"1e-60, 0.{'9' * 60}")


def test_pyagrum_reads_written_bif(tmp_path):
    gum = pytest.importorskip("pyagrum")
    network = read_network(AWKWARD, "x")
    (tmp_path / "x.bif").write_text(write_bif(network))
    assert difference(load_network(gum.loadBN(str(tmp_path / "x.bif"))), network) < 1e-7


def test_pgmpy_reads_written_bif_and_its_uai_is_read_back():
    with warnings.catch_warnings(action="ignore"):
        readwrite = pytest.importorskip("pgmpy.readwrite")
    network = read_network(AWKWARD, "x")
    model = readwrite.BIFReader(string=write_bif(network)).get_model()
    assert difference(load_network(model), network) < 1e-15
    nameless = read_network(str(readwrite.UAIWriter(model)), "x")  # pgmpy numbers them Frost, Late, Lane
    assert cilogic.derive(nameless, "P(X1=0 | X0=0, X2=1)").value == Fraction(8, 10)


def table(network, name, parents):
    node = network.nodes[network.by_name[name]]
    own = [parent.name for parent in node.parents]
    return (node.entries / node.scale).astype(float).transpose([*map(own.index, parents), len(own)])


def difference(network, reference):
    families = {variable.name: [p.name for p in node.parents] for variable, node in reference.nodes.items()}
    assert set(network.by_name) == set(families)
    return max(abs(table(network, *family) - table(reference, *family)).max() for family in families.items())


def test_every_real_file_is_read_or_refused_for_its_cause(shared):
    refused = {}
    for path in (shared / "formats").glob("*/*"):
        try:
            load_network(path)
        except InputError as error:
            refused[path.name] = error.code
    assert refused == {
        "carpo.bif": "unsupported-node",
        "carpo.bifxml": "row-sum",
        "dog.uai": "ambiguous-order",
    }


@pytest.mark.parametrize(
    ("pattern", "reference"),
    [
        ("written_*/alarm.*", "networks/alarm.bif"),
        ("written_*/asia.*", "networks/asia.bif"),
        *((f"hugin/{name}.net", f"networks/{name}.bif") for name in ("alarm", "asia", "child")),
        *((f"xdsl/{name}.xdsl", f"networks/{name}.bif") for name in ("hailfinder", "win95pts")),
        ("bif_*/hailfinder*.bif", "networks/hailfinder.bif"),
        ("bif_other/insurance.bif", "networks/insurance.bif"),
        ("xmlbif_javabayes/alarm.*", "formats/bif_javabayes/ALARM.BIF"),
        ("xmlbif_javabayes/asia.*", "formats/bif_javabayes/ASIA.BIF"),
        ("xmlbif_javabayes/dog*", "formats/bif_javabayes/dog-problem.bif"),
    ],
)
def test_one_network_in_two_formats(shared, pattern, reference):
    expected = load_network(shared / reference)
    assert max(difference(load_network(path), expected) for path in (shared / "formats").glob(pattern)) < 1e-7


def test_asia_in_uai(shared):
    assert sorted(tables(load_network(shared / "formats/uai_bayes/asia.uai"))) == sorted(tables(load_network("asia")))


@pytest.mark.parametrize(
    ("name", "parent", "value", "notices"),
    [
        ("quoted-flat-table", "road-ice", "0.22", 0),
        ("rounded-thirds", "Lane", "0.3", 1),
        ("windows-1252", "Gelée", "0.22", 0),
        ("byte-order-mark", "Gelée", "0.22", 0),
    ],
)
def test_files_that_broke_other_tools(shared, name, parent, value, notices):
    network = load_network(shared / "inputs" / f"{name}.bif")
    prior, rows = tables(network)
    assert sum(p * q for p, q in zip(prior, rows[::2], strict=True)) == Fraction(value)
    assert (network.variables[0].name, len(network.notices)) == (parent, notices)


def test_exact_sums_and_negative_entries(shared):
    assert load_network(shared / "inputs/float-sum.bif").notices == ()
    assert code(shared / "inputs/negative.bif") == "negative-entry"
