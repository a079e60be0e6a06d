"""One influence diagram as each tool writes it."""

from fractions import Fraction
from random import Random

import pytest

import cilogic
from cilogic.formats import read_diagram

XDSL = """<?xml version="1.0" encoding="UTF-8"?>
<smile version="1.0" id="Umbrella"><nodes>
<cpt id="Rain"><state id="wet"/><state id="dry"/><probabilities>0.3 0.7</probabilities></cpt>
<cpt id="Forecast"><state id="bad"/><state id="good"/><parents>Rain</parents>
  <probabilities>0.8 0.2 0.1 0.9</probabilities></cpt>
<decision id="Take"><state id="yes"/><state id="no"/><parents>Forecast</parents></decision>
<utility id="Comfort"><parents>Rain Take</parents><utilities>80 0 30 100</utilities></utility>
<utility id="Burden"><parents>Take</parents><utilities>4 0</utilities></utility>
<mau id="Total"><parents>Comfort Burden</parents><weights>1 -2.5</weights></mau>
</nodes></smile>
"""
HUGIN = """net { }
node Rain { states = ("wet" "dry"); }
node Forecast { states = ("bad" "good"); }
discrete decision Take { states = ("yes" "no"); }
utility Comfort { label = "How it feels"; }
utility Burden { }
potential (Rain) { data = (0.3 0.7); }
potential (Forecast | Rain) { data = ((0.8 0.2) (0.1 0.9)); }
potential (Take | Forecast) { data = ((1 1) (1 1)); }
potential (Comfort | Rain Take) { data = ((80 0) % wet
  (30 100)); }
potential (Burden | Take) { data = (-10 0); }
"""
BIFXML = """<BIF VERSION="0.3"><NETWORK>
<VARIABLE TYPE="nature"><NAME>Rain</NAME><OUTCOME>wet</OUTCOME><OUTCOME>dry</OUTCOME></VARIABLE>
<VARIABLE TYPE="nature"><NAME>Forecast</NAME><OUTCOME>bad</OUTCOME><OUTCOME>good</OUTCOME></VARIABLE>
<VARIABLE TYPE="decision"><NAME>Take</NAME><OUTCOME>yes</OUTCOME><OUTCOME>no</OUTCOME></VARIABLE>
<VARIABLE TYPE="utility"><NAME>Comfort</NAME><OUTCOME>0</OUTCOME></VARIABLE>
<DEFINITION><FOR>Rain</FOR><TABLE>0.3 0.7</TABLE></DEFINITION>
<DEFINITION><FOR>Forecast</FOR><GIVEN>Rain</GIVEN><TABLE>0.8 0.2 0.1 0.9</TABLE></DEFINITION>
<DEFINITION><FOR>Take</FOR><GIVEN>Forecast</GIVEN></DEFINITION>
<DEFINITION><FOR>Comfort</FOR><GIVEN>Rain</GIVEN><GIVEN>Take</GIVEN><TABLE>70 0 20 100</TABLE></DEFINITION>
</NETWORK></BIF>
"""


@pytest.mark.parametrize(("name", "text"), [("u.xdsl", XDSL), ("u.net", HUGIN), ("u.bifxml", BIFXML)])
def test_the_umbrella(command, tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8")
    found = command("decide", name, "--json", "-o", "proof.cil").json
    assert Fraction(found["value"]) == Fraction("81.2")
    assert [(row["given"]["Forecast"], row["choose"]) for row in found["strategy"]["Take"]] == [
        ("bad", "yes"),
        ("good", "no"),
    ]
    assert command("check", "proof.cil").status == 0
    assert command("decide", name, "-o", name).status == 2
    assert command("trace", name, "-o", "picture.svg").status == 0
    assert 'data-name="Take"' in (tmp_path / "picture.svg").read_text(encoding="utf-8")
    assert "`cilogic decide`" in command("derive", name, "P(Rain)").err


@pytest.mark.parametrize(("name", "text"), [("u.xdsl", XDSL), ("u.net", HUGIN), ("u.bifxml", BIFXML)])
def test_a_script_names_the_file_of_its_diagram(command, tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8")
    theorems = cilogic.decide(tmp_path / name).script().partition("\nend\n")[2]
    (tmp_path / "mine.cil").write_text(f'network "{name}"\n{theorems}', encoding="utf-8")
    assert cilogic.decide(tmp_path / "mine.cil").value == Fraction("81.2")
    assert "2 theorems" in command("check", "mine.cil").out
    assert command("decide", "mine.cil", "-o", name).status == 2
    (tmp_path / name).write_text(text.replace("0.3 0.7", "0.4 0.6"), encoding="utf-8")
    assert command("check", "mine.cil").status == 1


@pytest.mark.parametrize(
    ("text", "old", "new", "code"),
    [
        (XDSL, "<weights>1 -2.5</weights>", "<expressions>Comfort*Burden</expressions>", "unsupported-node"),
        (XDSL, "Comfort Burden", "Comfort Total", "unsupported-node"),
        (XDSL, "1 -2.5", "1", "table-size"),
        (XDSL, "80 0 30 100", "80 0 30", "table-size"),
        (XDSL, "80 0 30 100", "80 0 30 nan", "bad-number"),
        (XDSL, "Rain Take", "Rain Rain", "repeated-parent"),
        (XDSL, "<parents>Forecast", "<parents>Comfort", "utility-parent"),
        (XDSL, 'id="Burden"', 'id="Rain"', "repeated-variable"),
        (HUGIN, "potential (Burden | Take) { data = (-10 0); }", "", "missing-table"),
        (HUGIN, "(Burden | Take)", "(Comfort | Take)", "repeated-table"),
        (HUGIN, "(Burden | Take)", "(Take | Rain)", "repeated-table"),
        (HUGIN, "(Forecast | Rain)", "(Forecast | Take)", "cycle"),
        (HUGIN, "net { }", 'decision Walk { states = ("a" "b"); }', "unordered-decisions"),
        (BIFXML, "<TABLE>70 0 20 100</TABLE>", "", "network-syntax"),
    ],
)
def test_refusals(text, old, new, code):
    assert old in text
    with pytest.raises(cilogic.InputError) as refusal:
        read_diagram(text.replace(old, new), "file")
    assert refusal.value.code == code and refusal.value.place.line


def test_a_plain_network_has_no_decision(command):
    assert "`cilogic decide`" in command("mpe", "umbrella").err
    for network in ("asia", cilogic.load_network("asia")):
        with pytest.raises(cilogic.InputError, match="no decision"):
            cilogic.decide(network)
    with pytest.raises(cilogic.InputError, match="no decision"):
        read_diagram('node A { states = ("a"); } potential (A) { data = (1); }', "file.net")


def test_pyagrum_objects_and_the_files_that_it_saves(tmp_path):
    gum = pytest.importorskip("pyagrum")
    gum.initRandom(1)
    model = gum.fastID("B->A{x|y|z}->*D{p|q}->$U<-A;B->C<-D;C->U;C->*E[3]->$V<-B;A->E;D->E")
    random = Random(0)
    for name in "UV":
        model.utility(name).fillWith([random.randint(-50, 50) / 10 for _ in range(model.utility(name).domainSize())])
    peer = gum.ShaferShenoyLIMIDInference(model)
    peer.makeInference()
    assert float(cilogic.decide(model)) == pytest.approx(peer.MEU()["mean"], abs=1e-9)
    model.saveBIFXML(str(tmp_path / "saved.bifxml"))
    assert float(cilogic.decide(tmp_path / "saved.bifxml")) == pytest.approx(peer.MEU()["mean"], abs=1e-4)


def test_the_script_of_a_loaded_diagram_is_not_overwritten(tmp_path):
    text = "var Rain, Take\nnetwork\nP(Rain) = 0.3\ndecision Take\nutility 1 if Rain & Take\nend\n"
    (script := tmp_path / "umbrella.cil").write_text(text)
    with pytest.raises(cilogic.InputError, match="is an input"):
        cilogic.decide(cilogic.load_diagram(script)).save(script)
    assert script.read_text() == text
