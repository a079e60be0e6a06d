"""A sample of the corruption test, and the faults that it must be able to find."""

import pytest

from cilogic.kernel.core import derivation, independence, inequalities
from cilogic.kernel.decisions import explanations, strategies
from cilogic.kernel.extensions import beliefs, definition, graphoid, information, knowledge, polynomial, products
from cilogic.kernel.tables import events, factors, rounded, steps
from cilogic.logic import announcements
from tests.soundness import corruption
from tests.soundness.corruption import CASES_PER_SEED, run, seldom_judged
from tests.soundness.planting import plant
from tests.soundness.seeds import FAMILIES

PLANTED = {
    "a bound below the best": ("strategies", strategies.meu, "value < best.value or ", ""),
    "a worse option": ("strategies", strategies._require_best_rows, "allowed & ~is_best", "allowed & False & is_best"),
    "a less likely assignment": ("explanations", explanations.mpe, "!= best.joint:", "> best.joint:"),
    "strict IND": ("independence", independence.ind, "known.relation not in WEAK or new.relation not in WEAK", "False"),
    "IND on part of a set": (
        "independence",
        independence._require_atom,
        "assigned != variables or len(values) != len(variables)",
        "False",
    ),
    "WU on any variable": ("semigraphoid", graphoid.weak_union, "new.given == known.given", "new.given >= known.given"),
    "QUGen on a premise": (
        "axioms",
        derivation.Derivation.add,
        "cites_only_theorems and rests_on",
        "cites_only_theorems and False",
    ),
    "a strict sum of weak parts": ("arithmetic", inequalities._is_absurd, '">" in used', "True"),
    "INFO with unequal sums": (
        "information",
        information.info,
        "excess and variables",
        "excess > 0 and len(variables) > 3",
    ),
    "INT without positivity": (
        "information",
        information.intersection,
        "not y | w | z <= (positive or EMPTY)",
        "False",
    ),
    "PROD on any variables": (
        "products",
        products.prod,
        "_variables(first), _variables(second)",
        "fact.given, fact.given",
    ),
    "a multiplier of any sign": ("polynomials", polynomial._check_identity, "_sign(multiplier, known)", "_POSITIVE"),
    "Intro on another's belief": (
        "introspection",
        knowledge.introspection,
        "_agents(comparison) <= {term.agent}",
        "True",
    ),
    "RED to any formula": (
        "announcements",
        beliefs.reduction,
        "not same(expected := reduced(original), written)",
        "False",
    ),
    "CFix for an outsider": ("common belief", beliefs.fixed_point, "common.agents or ", ""),
    "CInd for some members": ("common belief", beliefs.induction, "common.agents and not all(", "False and not all("),
    "a sum over one value": ("tables", steps.summed_out, "variable in each.fixed and", "False and"),
    "extend with any independence": ("tables", steps.covers, "return (table.event", "return True or (table.event"),
    "combine without independence": ("fused", steps.combine, "table.given != given", "False"),
    "a factor taken for a likelihood": (
        "truth tables",
        factors.eliminate,
        "scope.is_factor == bool(scope.given)",
        "True",
    ),
    "a bound on the wrong side": ("factors", steps.entry, "bound <= low)", "True)"),
    "a table used twice": ("factors", factors.eliminate, "one.nodes & other.nodes", "False"),
    "roundings not counted": ("truth tables", rounded.Rounded.of, "0, bits, 3)", "0, bits, 0)"),
    "a wrong truth table": ("truth tables", events.truth_values, "~part(antecedent)", "part(antecedent)"),
    "CIdef for any equation": (
        "polynomials",
        definition._check_definition,
        "if not _equations(part) <= known",
        "if False",
    ),
    "a condition that forgets an announcement": (
        "announcements",
        announcements._reduced,
        "And(reduced(given, announced), announced)",
        "given",
    ),
    "CInd from a premise": ("common belief", derivation.Derivation.add, "and rests_on:", "and False:"),
    "CInd for all from one": ("common belief", beliefs.induction, " - mentioned_agents(*events)", ""),
    "MPE with any value": ("explanations", explanations.mpe, "value != best.joint / best.evidence", "False"),
}


def test_what_is_still_accepted_is_true():
    counts, faults = run(200 * len(FAMILIES))
    assert faults == []
    assert seldom_judged(counts["rules"], least=1) == []


def test_a_rule_that_is_never_judged_fails_the_run(monkeypatch, capsys):
    monkeypatch.setattr(corruption, "run", lambda cases: run(CASES_PER_SEED, ["axioms"]))
    assert corruption.main(1000) and "Judged too seldom: Ax, SYM" in capsys.readouterr().out


@pytest.mark.parametrize("fault", PLANTED)
def test_a_planted_fault_is_found(fault, monkeypatch):
    family, *change = PLANTED[fault]
    plant(monkeypatch, *change)
    assert any(run(CASES_PER_SEED, [family], number)[1] for number in range(200))
