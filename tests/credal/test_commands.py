"""Interval networks through `bounds`, `prove` and `sat`."""

from fractions import Fraction
from pathlib import Path

import pytest

import cilogic
from tests.credal.networks import Intervals, chain, random_graph

EXAMPLE = Path(__file__).parents[2] / "proofs" / "examples" / "interval_chain.cil"
LINEAR = (
    "0.05 <= P(B) <= 0.1; 0.3 <= P(S) <= 0.4; 0.1 <= P(B v C | S) <= 0.2; 0.6 <= P(D | B & C) <= 0.7; "
    "0.7 <= P(X <-> D | C) <= 0.8"
)
SCREENED = LINEAR + "; I(D, S | {B, C, X}); I(X, {B, S} | {C, D})"
CHAIN = (
    "0.4 <= P(A) <= 0.6; 0.7 <= P(B | A) <= 0.9; 0.1 <= P(B | ~A) <= 0.3; 0.7 <= P(C | B) <= 0.9; "
    "0.1 <= P(C | ~B) <= 0.3; I(C, A | B)"
)
MIXED = "P(X) = 0.3; 0.2 <= P(Y | X) <= 0.6; 0.4 <= P(Y | ~X) <= 0.7; P(E | Y) = 0.7; P(E | ~Y) = 0.4; I(E, X | Y)"
WEATHER = """\
system credal
var Sky in {sunny, cloudy, stormy}
var Windy, Ferry
network
  P(Windy) in [0.2, 0.4]
  P(Sky=sunny | Windy) in [0, 0.3]
  P(Sky=cloudy | Windy) in [0.3, 0.6]
  P(Sky=stormy | Windy) in [0.2, 0.5]
  P(Sky=sunny | ~Windy) in [0.5, 0.8]
  P(Sky=cloudy | ~Windy) in [0.2, 0.5]
  P(Sky=stormy | ~Windy) = 0
  P(Ferry | Sky=sunny) = 1
  P(Ferry | Sky=cloudy) in [0.8, 1]
  P(Ferry | Sky=stormy) in [0, 0.5]
end
"""


def assuming(premises):
    return [word for premise in premises.split("; ") for word in ("-a", premise)]


def checks_again(command, path):
    assert command("check", path, "--json").json["verdict"] == "valid"
    assert command("expand", path, "-o", "strict.cil").status == 0
    assert command("check", "strict.cil", "--strict", "--json").json["verdict"] == "valid"


@pytest.mark.parametrize(
    ("premises", "term", "lower", "upper"),
    [
        ("I(A, B); 0.4 <= P(A) <= 0.5; 0.4 <= P(B) <= 0.5", "P(A <-> B)", "1/2", "13/25"),
        (CHAIN, "P(A | C)", "58/121", "41/47"),
        (LINEAR, "P(B & ~C)", "0", "1/10"),
        (LINEAR, "P(C)", "0", "19/25"),
        (SCREENED, "P(B & ~C)", "0", "1/10"),
        (SCREENED, "P(C)", "0", "19/25"),
        (MIXED, "P(X | E)", "138/565", "87/269"),
        ("I(X, Y); 0.3 <= P(X) <= 0.7; 0.3 <= P(Y) <= 0.7", "P(~(X <-> Y))", "21/50", "29/50"),
    ],
)
def test_known_bounds(command, premises, term, lower, upper):
    answer = command("bounds", term, *assuming(premises), "-o", "proof.cil", "--json").json
    assert (answer["verdict"], answer["lower"], answer["upper"], answer["tight"]) == ("proved", lower, upper, True)
    assert answer["lower_attained"] and answer["upper_attained"]
    checks_again(command, "proof.cil")


def test_the_shipped_example(command):
    answer = command("bounds", "P(Rain | Delay)", "--from", EXAMPLE, "--json").json
    assert (answer["lower"], answer["upper"], answer["system"]) == ("58/121", "41/47", "credal")
    assert command("check", EXAMPLE).status == 0
    assert command("sat", "--from", EXAMPLE, "--json").json["verdict"] == "satisfiable"


def test_a_bound_on_a_cause_given_its_effect_is_not_taken_for_a_row():
    premises = Intervals(chain(6), 1).premises()
    free = cilogic.bounds("P(X0 | X5)", premises)
    narrowed = cilogic.bounds("P(X0 | X5)", [*premises, f"P(X0 | X5) >= {free.lower}"])
    assert (narrowed.lower, narrowed.upper, narrowed.tight) == (free.lower, free.upper, True)


def test_a_network_block_with_three_values(command, tmp_path):
    (tmp_path / "weather.cil").write_text(WEATHER)
    answer = command("bounds", "P(Windy | Ferry)", "--from", "weather.cil", "-o", "proof.cil", "--json").json
    # Least: windy days are half stormy and half cloudy, and calm days are as sunny as can be.
    windy = Fraction("0.2") * Fraction("0.5") * Fraction("0.8")
    calm = Fraction("0.8") * (Fraction("0.8") + Fraction("0.2") * Fraction("0.8"))
    assert (answer["lower"], answer["tight"]) == (str(windy / (windy + calm)), True)
    checks_again(command, "proof.cil")
    for shift, verdict in ((0, "proved"), (Fraction(1, 10**9), "refuted")):
        goal = f"P(Windy | Ferry) <= {Fraction(answer['upper']) - shift}"
        assert command("prove", goal, "--from", "weather.cil", "--json").json["verdict"] == verdict
    impossible = command("bounds", "P(Ferry | Sky=stormy & ~Windy)", "--from", "weather.cil", "--json")
    assert (impossible.status, impossible.json["verdict"]) == (1, "undefined")


@pytest.mark.parametrize(("term", "lower", "upper"), [("P(A & B)", "4/25", "1/4"), ("P(A | B)", "2/5", "1/2")])
def test_what_ind_proves_is_not_called_credal(term, lower, upper):
    answer = cilogic.bounds(term, ["I(A, B)", "0.4 <= P(A) <= 0.5", "0.4 <= P(B) <= 0.5"])
    assert (str(answer.lower), str(answer.upper), answer.tight, answer.system) == (lower, upper, True, "bn")


def test_bn_does_not_prove_the_tight_bound():
    answer = cilogic.prove("P(A | C) >= 58/121", CHAIN.split("; "), system="bn")
    assert answer.verdict == "unknown"
    assert "credal" in answer.reason


def test_a_chain_with_too_many_worlds_to_list():
    premises = Intervals(chain(14), 2).premises()
    answer = cilogic.bounds("P(X0 | X13)", premises)
    assert answer.tight
    assert [end.witnessed for end in answer.ends] == [answer.lower, answer.upper]
    assert cilogic.prove(f"P(X0 | X13) >= {answer.lower + Fraction(1, 10**9)}", premises).verdict == "refuted"
    assert cilogic.sat(premises).verdict == "satisfiable"


def test_thirty_nodes_get_outer_and_inner_bounds(monkeypatch):
    monkeypatch.setattr("cilogic.provers.credal.interval_question._TERMS_PER_SECOND", 0)
    answer = cilogic.bounds("P(X29)", Intervals(random_graph(30, 1, window=3), 1).premises())
    lower, upper = answer.ends
    assert not answer.tight
    assert 0 < lower.value <= lower.witnessed < upper.witnessed <= upper.value < 1
