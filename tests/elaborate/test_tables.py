"""Table steps become ordinary lines that need no solver."""

from dataclasses import replace
from random import Random

import pytest

import cilogic
from cilogic.elaborate.strict import strict_proof
from cilogic.elaborate.tables import without_tables
from cilogic.kernel import check
from cilogic.provers.networks import planning
from tests.networks.examples import random_network
from tests.networks.test_derive import random_query

SYMBOLIC = """
param p, q
network
  P(A) = p
  P(B | A) = q
  P(B | ~A) = 1 - p*q
  P(C | B) = p
  P(C | ~B) = 1/3
end
"""


@pytest.mark.parametrize("on_tree", [False, True])
def test_random_derivations(on_tree, monkeypatch):
    if on_tree:  # the only method that divides, also by 0
        monkeypatch.setattr(planning, "_CHEAP_IN_BN", -1)
        monkeypatch.setattr(planning, "_better_tree", lambda graph, plan: graph.eliminate(observed_too=True))
    for seed in range(12):
        random = Random(seed)
        network = random_network(random, 5, zeros=0.4, most_parents=2)
        proof = cilogic.derive(network, cilogic.show(random_query(random, network))).proof
        assert not without_tables(proof).used_solver, seed


def test_a_strict_proof_keeps_its_multipliers():
    strict = strict_proof(cilogic.derive("sprinkler", "P(Rain or Sprinkler | WetGrass)").proof)
    assert strict.used_solver
    assert not check(replace(strict.context, strict=False), strict.goal, strict.steps).used_solver


def test_tables_of_polynomials(tmp_path):
    (path := tmp_path / "symbolic.cil").write_text(SYMBOLIC)
    assert not without_tables(cilogic.derive(path, "P(A | C or ~B)").proof).used_solver


@pytest.mark.parametrize(
    "entry",
    [
        "P(lung | smoke) = 0.1",
        "0.1 = P(lung | smoke & true)",
        "P(lung & smoke) - 0.1*P(smoke) = 0",
        "0.1*P(smoke) = P(true & lung & smoke)",
        "P(smoke | true) = 0.5",
        "1/2 = P(smoke)",
    ],
)
def test_an_entry_may_be_written_in_any_form(entry):
    table = "lung | smoke" if "lung" in entry else "smoke"
    text = f'network "asia"\ntheorem t\nshow {entry}\nproof\n1. table P({table}) by load\n2. {entry} by entry 1\nqed\n'
    (proof,) = cilogic.check(text=text).proofs.values()
    assert not without_tables(proof).used_solver
