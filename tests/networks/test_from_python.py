"""Networks from Python: evidence as a dict, and networks built, edited and saved."""

import pickle
import warnings
from fractions import Fraction

import numpy as np
import pytest

import cilogic


def test_evidence_as_a_dict_is_evidence_as_text():
    expected = cilogic.derive("asia", "P(lung | xray=yes, smoke=no)")
    for query, evidence in [
        ("P(lung)", {"xray": "yes", "smoke": "no"}),
        ("P(lung)", {"xray": True, "smoke": np.False_}),
        ("P(lung | xray)", {"smoke": "no", "xray": "yes"}),
        ("P(lung | xray)", "smoke=no"),
    ]:
        result = cilogic.derive("asia", query, evidence=evidence)
        assert (result.query, result.value) == (expected.query, expected.value)
    assert cilogic.marginals("asia", {"xray": "yes", "smoke": "no"}).marginals["lung"]["yes"] == expected.value
    assert cilogic.derive("asia", "P(lung)", {}).value == cilogic.derive("asia", "P(lung)").value
    assert cilogic.derive("asia", "P(lung | xray)", {"xray": "no"}).verdict == "undefined"


@pytest.mark.parametrize(
    ("query", "evidence", "code"),
    [
        ("P(lung)", {"xrya": "yes"}, "unknown-name"),
        ("P(lung)", {"xray": 0}, "unknown-value"),
        ("P(lung)", {"xray": None}, "unknown-value"),
        ("P(lung)", ["xray"], "bad-evidence"),
        ("I(lung, tub)", {"xray": "yes"}, "bad-query"),
    ],
)
def test_bad_evidence_is_refused(query, evidence, code):
    with pytest.raises(cilogic.InputError) as caught:
        cilogic.derive("asia", query, evidence)
    assert caught.value.code == code


TABLES = {
    "Rain": 0.2,
    "Sky": {"clear": "1/3", "grey": Fraction(1, 2), "black": "1/6"},
    "Wet": {
        (True, "clear"): 0.9,
        (True, "grey"): 0.8,
        (True, "black"): np.float32(0.7),
        (False, "clear"): 0,
        (False, "grey"): 0.1,
        (False, "black"): {True: 0.25, False: 0.75},
    },
}
PARENTS = {"Wet": ["Rain", "Sky"]}


@pytest.fixture
def weather():
    return cilogic.build_network(TABLES, PARENTS)


def value(network, query):
    return cilogic.derive(network, query).value


def test_a_network_is_built_from_dicts(weather):
    assert value(weather, "P(Wet | Rain)") == Fraction(9, 30) + Fraction(8, 20) + Fraction(7, 60)
    assert value(weather, "P(Wet | ~Rain, Sky=black)") == Fraction(1, 4)
    symbolic = cilogic.build_network({"A": "p", "B": {True: "1 - p/2", False: 0.5}}, {"B": "A"})
    assert str(value(symbolic, "P(A & B)")) == "-p**2/2 + p"
    assert value(pickle.loads(pickle.dumps(weather)).replace("P(Rain)", 1), "P(Rain)") == 1


@pytest.mark.parametrize(
    ("tables", "parents", "code"),
    [
        ({}, {}, "empty-network"),
        ({"A": 1.5}, {}, "negative-entry"),
        ({"A": float("nan")}, {}, "bad-entry"),
        ({"A": True}, {}, "bad-entry"),
        ({"A": [0.2, 0.8]}, {}, "bad-entry"),
        ({"A": "1/p"}, {}, "bad-entry"),
        ({"A": {"x": 0.2, "y": 0.2}}, {}, "row-sum"),
        ({"A": 0.5, "B": {True: 0.5}}, {"B": "A"}, "missing-row"),
        ({"A": 0.5, "B": 0.5}, {"B": "A"}, "missing-row"),
        ({"A": 0.5, "B": {(True, True): 0.5}}, {"B": "A"}, "row-label"),
        ({"A": 0.5, "B": {True: 0.5, False: 0.5}}, {"B": "C"}, "unknown-name"),
        ({"A": 0.5, "B": {True: 0.9, False: 0.1}}, {"b": "A"}, "unknown-name"),
        ({"A": {True: 0, False: 1}, "B": {True: 0, False: 1}}, {"A": "B", "B": "A"}, "cycle"),
    ],
)
def test_a_bad_network_is_not_built(tables, parents, code):
    with pytest.raises(cilogic.InputError) as caught:
        cilogic.build_network(tables, parents)
    assert caught.value.code == code


def test_a_replaced_entry_leaves_its_row_in_proportion_and_the_original_alone(weather):
    def sky(network):
        return list(cilogic.derive(network, "P(Sky)").distribution.values())

    assert sky(weather.replace("P(Sky=grey)", 0.7)) == [Fraction(1, 5), Fraction(7, 10), Fraction(1, 10)]
    assert sky(weather.replace("P(Sky)", [0, 0.4, 0.6])) == [0, Fraction(2, 5), Fraction(3, 5)]
    assert sky(weather)[1] == Fraction(1, 2)
    both = weather.replace("P(Wet | Sky=grey, ~Rain)", "q").replace("P(Rain)", "p")
    assert str(value(both, "P(Wet & ~Rain | Sky=grey)")) == "-p*q + q"
    back = both.replace("P(~Rain)", 0.8).replace("P(Wet | Sky=grey, ~Rain)", 0.1)
    assert not back.parameters and value(back, "P(Wet)") == value(weather, "P(Wet)")


@pytest.mark.parametrize(
    ("entry", "new", "code"),
    [
        ("P(Wet | Rain)", 0.5, "not-an-entry"),
        ("P(Rain & Wet)", 0.5, "not-an-entry"),
        ("P(Rain)", 1.5, "bad-entry"),
        ("P(Rain)", "Wet", "redeclared"),
        ("P(Sky)", 0.5, "table-size"),
        ("P(Sky)", [0.5, 0.5, 0.5], "row-sum"),
    ],
)
def test_a_bad_replacement_is_refused(weather, entry, new, code):
    with pytest.raises(cilogic.InputError) as caught:
        weather.replace(entry, new)
    assert caught.value.code == code


def test_a_proof_about_an_edited_network_does_not_name_the_file(tmp_path):
    edited = cilogic.load_network("asia").replace("P(smoke=yes)", 0.1)
    result = cilogic.derive(edited, "P(lung)")
    assert result.value == Fraction(19, 1000) and "network asia" not in str(result)
    assert cilogic.check(text=result.script())


@pytest.mark.parametrize("premise", ["P(lung | xray) >= 1/2", "P(lung | xray, dysp) >= 3*P(tub | xray, dysp)"])
def test_bounds_finds_where_a_diagnosis_flips(premise):
    asia = cilogic.load_network("asia")
    result = cilogic.bounds("p", [premise], source=asia.replace("P(smoke=yes)", "p"))
    assert (result.verdict, result.upper, result.lower_attained, result.upper_attained) == ("proved", 1, True, True)
    assert cilogic.prove(premise.replace(">=", "="), source=asia.replace("P(smoke=yes)", result.lower))
    assert cilogic.check(text=result.script())


def test_questions_about_a_parameter(weather):
    network = cilogic.load_network("asia").replace("P(lung=yes | smoke=yes)", "p")
    assert [cilogic.bounds("P(lung)", source=network).lower, cilogic.bounds("p", source=network).upper] == [
        Fraction(1, 200),
        1,
    ]
    assert cilogic.prove("P(lung | smoke) > P(lung)", ["p > 0.01"], source=network)
    assert cilogic.prove("P(lung | smoke) > P(lung)", source=network).verdict == "refuted"
    assert cilogic.sat(["P(lung) > 0.6"], source=network).verdict == "inconsistent"
    # An entry that is given the impossible is not held between 0 and 1.
    idle = weather.replace("P(Rain)", 0).replace("P(Wet | Rain, Sky=grey)", "p")
    assert cilogic.prove("p <= 1", ["p = 2"], source=idle).verdict == "refuted"


def test_a_widened_network_has_bounds_and_is_saved(weather, tmp_path):
    wide = weather.widen("0.05")
    wide.save(tmp_path / "wide.cil")
    for source in (wide, tmp_path / "wide.cil"):
        result = cilogic.bounds("P(Wet & ~Rain & Sky=clear)", source=source)
        assert (result.lower, result.upper) == (0, Fraction(85, 100) * Fraction(23, 60) * Fraction(5, 100))
        assert str(result).splitlines()[1] == "  from Ax(B) of the interval network"
    result = cilogic.bounds("P(Rain & Sky=grey)", source=weather.widen(0.1, only="Rain"))
    assert (result.lower, result.upper) == (Fraction(1, 20), Fraction(3, 20))
    with pytest.raises(cilogic.InputError, match=r"`cilogic\.bounds` with `source=`"):
        cilogic.derive(wide, "P(Rain)")


@pytest.mark.parametrize("suffix", [".bif", ".net", ".cil"])
def test_a_saved_network_is_read_back_and_never_overwritten(weather, tmp_path, suffix):
    weather.save(path := tmp_path / f"weather{suffix}")
    copy = cilogic.load_network(path)
    assert abs(value(copy, "P(Sky=grey | Wet)") - value(weather, "P(Sky=grey | Wet)")) <= (suffix == ".net") * 1e-15
    for save in (
        copy.save,
        copy.replace("P(Rain)", 0.3).save,
        cilogic.derive(copy.replace("P(Rain)", 0), "P(Wet)").save,
    ):
        with pytest.raises(cilogic.InputError, match="is an input"):
            save(path)


def test_only_a_script_holds_parameters(weather, tmp_path):
    symbolic = weather.replace("P(Rain)", "p")
    symbolic.save(tmp_path / "p.cil")
    assert value(tmp_path / "p.cil", "P(Wet)") == value(symbolic, "P(Wet)")
    with pytest.raises(cilogic.InputError, match=r"end the name in \.cil"):
        symbolic.save(tmp_path / "p.bif")


@pytest.mark.parametrize("suffix", [".bif", ".net"])
def test_other_tools_read_a_saved_network(weather, tmp_path, suffix):
    gum = pytest.importorskip("pyagrum")
    with warnings.catch_warnings(action="ignore"):
        readers = pytest.importorskip("pgmpy.readwrite")
        weather.save(path := str(tmp_path / f"weather{suffix}"))
        models = [gum.loadBN(path), {".bif": readers.BIFReader, ".net": readers.NETReader}[suffix](path).get_model()]
    for model in models:
        assert abs(value(model, "P(Sky=grey | Wet)") - value(weather, "P(Sky=grey | Wet)")) < 1e-6


def test_too_large_a_network_is_not_widened(monkeypatch):
    monkeypatch.setattr("cilogic.script.network_edits.MAX_WIDENED_ENTRIES", 35)
    with pytest.raises(cilogic.LimitError, match="up to 35 entries"):
        cilogic.load_network("asia").widen("0.01")
