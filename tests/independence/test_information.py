"""INFO and INT: the prover on named and on random implications."""

import sys
from itertools import combinations, permutations, product
from random import Random

import pytest

import cilogic
from cilogic.errors import LimitError
from cilogic.logic.traversal import variables_of
from cilogic.provers.independence.shannon import find_identity
from cilogic.solvers import lp
from cilogic.solvers.deadline import Deadline
from cilogic.syntax.parser import parse_formula
from cilogic.syntax.vocabulary import Vocabulary
from tests.independence.instances import beyond_semigraphoid, elementary, statement
from tests.kernel.test_information import C5, INTERSECTION
from tests.prove.problems import prove, sat

THREE_VALUED = [f"{name} in {{a, b, c}}" for name in "XYZ"]


def test_studenys_rule_is_proved_saved_and_traced():
    result = prove("I(A, B | D)", C5)
    assert (result.verdict, result.system, result.domains) == ("proved", "information", "any")
    assert cilogic.check(text=result.script()).verdict == "valid"
    sums = "I(A; B | C) + I(A; C | D) + I(A; D | B) = I(A; B | D) + I(A; C | B) + I(A; D | C)"
    assert sums in str(result) and sums in " ".join(cilogic.trace(result).text().split())
    weaker = prove("I(A, B | D)", C5, system="graphoid")
    assert weaker.verdict == "unknown" and "needs system information" in weaker.reason


@pytest.mark.parametrize(
    ("goal", "premises"),
    [
        (C5.replace(";", " &") + " -> I(A, B | D) & I(C, A | B)", ""),
        ("I(A, B | D)", "I(A, B | C); I(A, C | D); I(A, D | B) or I(A, {B, C, D})"),
        ("I(A, B | D)", f"{C5}; P(E) = 0.3"),
        ("I(X, Y | Z) & I(X, Z | Y) -> I(X, Y)", "positive(X, Y, Z)"),
        ("positive(Y, Z) & I(X, Y | Z) & I(X, Z | Y) -> I(X, {Y, Z})", ""),
        ("I(X, Y | Z) & I(X, Z | Y) -> (positive(Y, Z) -> I(X, Y))", ""),
        ("I(X, {Y, Z})", "I(X, Y | Z) & positive(X, Y, Z) & I(X, Z | Y)"),
        ("I(A, B | D)", "I(A, B | C); I(A, C | D); I(A, D | {B, E}); I(A, E | {B, D}); positive(A, B, C, D, E)"),
    ],
)
def test_boolean_combinations_and_both_rules_together(goal, premises):
    result = prove(goal, premises, any_domain=True)
    assert (result.verdict, result.domains) == ("proved", "any")


def test_a_written_step_is_traced_with_its_weights():
    goal = "I(A, B) & I(A, C | B)"
    text = f"theorem t\nassume h: I(A, {{B, C}})\nshow {goal}\nproof\n1. {goal} by INFO h with 2, 2, 2\nqed"
    assert "2 I(A; {B, C}) = 2 I(A; B) + 2 I(A; C | B)" in " ".join(cilogic.trace(text=text).text().split())


@pytest.mark.parametrize("second", ["I(A, C | D)", "I(A, B | C)"])
def test_what_shannon_does_not_give(second):
    premises = list(map(parse_formula, ["I(A, B)", second, "I(C, D | A)", "I(C, D | B)"]))
    assert find_identity(premises, parse_formula("I(C, D)"), Deadline()) is None


@pytest.mark.parametrize("joint", ["; ", " & "])
def test_positivity_may_be_spelt_out(joint):
    atoms = joint.join(f"P(Z={z} & Y={y} & X={x}) > 0" for x, y, z in product("abc", repeat=3))
    result = prove("I(X, {Y, Z})", f"{INTERSECTION}; {atoms}", variables=THREE_VALUED)
    assert (result.verdict, result.system, result.domains) == ("proved", "information", "declared")
    assert [parse_formula(cilogic.show(each), Vocabulary(variables_of(each))) for each in result.premises] == list(
        result.premises
    )


def test_a_conflict_among_independences():
    assert sat(f"{C5}; ~I(A, B | D)").verdict == "inconsistent"


@pytest.mark.parametrize(("size", "seed"), [(5, 0), (6, 1), (7, 2), (8, 3)])
def test_random_implications(size, seed):
    goal, premises = beyond_semigraphoid(Random(seed), size)
    result = prove(goal, ";".join(premises))
    assert (result.verdict, result.domains) == ("proved", "any")
    assert cilogic.check(text=result.script()).verdict == "valid"


def test_a_class_sized_implication_needs_no_highs(monkeypatch):
    monkeypatch.setattr(lp, "find_spec", lambda name: None)
    monkeypatch.setitem(sys.modules, "cilogic.solvers.lp.refinement", None)
    goal, premises = beyond_semigraphoid(Random(4), 6)
    assert prove(goal, ";".join(premises)).system == "information"


def test_intersection_needs_positivity(command):
    assert prove("I(X, {Y, Z})", INTERSECTION, variables=THREE_VALUED).verdict == "refuted"
    result = prove("I(X, {Y, Z})", INTERSECTION, variables=THREE_VALUED, positive=True)
    assert (result.verdict, result.domains, result.proof.rules_used) == ("proved", "any", {"Premise", "INT"})
    assert "positive(X, Y, Z)" in result.script() and cilogic.check(text=result.script()).verdict == "valid"
    answer = command(
        "prove", "I(X, Y)", "-a", "I(X, Y | Z)", "-a", "I(X, Z | Y)", "--positive", "--any-domain", "--json"
    )
    assert (answer.status, answer.json["domains"]) == (0, "any")


@pytest.mark.parametrize("supposed", ["positive(X, Y)", "(positive(Y, Z) or I(X, W))", "~positive(Y, Z)"])
def test_intersection_is_refuted_where_positivity_is_not_supposed(supposed):
    assert prove(f"{supposed} & I(X, Y | Z) & I(X, Z | Y) -> I(X, {{Y, Z}})", "", any_domain=True).verdict == "refuted"


def test_positivity_may_be_supposed_in_ones_own_words():
    cases = " & ".join(f"P({z} & {y}) > 0" for y in ("~Y", "Y") for z in ("Z", "~Z"))
    result = prove("I(X, {Y, Z})", f"{cases} & I(X, Y | Z) & I(X, Z | Y)")
    assert (result.verdict, result.system) == ("proved", "information")


def graphoid_closure(known, names):
    """By the rules for single variables, in which contraction and intersection are one line each."""
    known, size = set(known), 0
    while size != len(known):
        size = len(known)
        for x, y, z in permutations(names, 3):
            rest = sorted(set(names) - {x, y, z})
            for given in (set(some) for count in range(len(rest) + 1) for some in combinations(rest, count)):
                first, second = elementary(x, y, given), elementary(x, z, given | {y})
                if second in known and (first in known or elementary(x, y, given | {z}) in known):
                    known |= {first, elementary(x, z, given), elementary(x, y, given | {z})}
    return known


@pytest.mark.parametrize("seed", range(3))
def test_all_that_the_graphoid_rules_give_is_proved(seed):
    random, names = Random(seed), "ABCDE"
    pairs = [random.sample(names, 2) for _ in range(5)]
    stated = {elementary(x, y, set(names) - {x, y}) for x, y in pairs}
    derived = sorted(map(statement, graphoid_closure(stated, names) - stated))
    assert derived
    for goal in derived:
        assert prove(goal, ";".join(sorted(map(statement, stated))), positive=True).verdict == "proved"


@pytest.mark.parametrize(
    ("goal", "premises", "variables"),
    [
        ("I(X, {Y, Z})", "I(X, Y); I(X, Z)", []),
        ("I(X, {Y, Z})", "I(X, Y); I(X, Z)", THREE_VALUED),
        ("I(X, Z)", "I(X, Z | Y)", THREE_VALUED),
        ("I(A, E)", "I(C, A | B); I(D, {A, B} | C); I(E, {A, B, C} | D)", []),
    ],
)
def test_countermodels_are_positive_too(goal, premises, variables):
    result = prove(goal, premises, variables=variables, positive=True)
    assert result.verdict == "refuted" and all(row["p"] > 0 for row in result.model)


def test_positivity_has_a_limit():
    with pytest.raises(LimitError, match="8,192"):
        prove(f"I(A, {{{', '.join(f'B{at}' for at in range(13))}}})", positive=True)


def test_weak_transitivity_fails_for_more_values(command, tmp_path):
    goal, premises = "I(X, Z) or I(Z, Y)", "I(X, Y); I(X, Y | Z)"
    assert prove(goal, premises).domains == "declared"
    result = prove(goal, premises, any_domain=True)
    assert result.verdict == "refuted" and len({row["world"]["Z"] for row in result.model}) == 3
    result.save_model(tmp_path / "model.toml")
    assert cilogic.evaluate(tmp_path / "model.toml", f"I(X, Y) & I(X, Y | Z) & ~({goal})", "0").verdict == "true"
    # Z is a letter if it is declared, or if a formula names its values.
    declared = prove(goal, premises, variables="X, Y, Z", any_domain=True)
    assert (declared.verdict, declared.domains) == ("proved", "declared")


def test_a_proof_for_two_values_is_not_one_for_any(monkeypatch):
    from cilogic.provers.verdicts import any_domain

    monkeypatch.setattr(any_domain, "_DOMAINS", ())
    result = prove("I(X, Z) or I(Z, Y)", "I(X, Y); I(X, Y | Z)", any_domain=True)
    assert (result.verdict, result.proofs) == ("unknown", {}) and "for two values" in result.reason


def test_a_variable_that_is_only_dropped_may_have_any_domain():
    result = prove("P(A | B) = 0.3", "I(A, {B, Z}); P(A) = 0.3", any_domain=True)
    assert result.verdict == "proved" and "two-valued" not in str(result)


def test_positive_beside_other_conjuncts_names_no_values():
    known = "positive(X, Y, Z) & I(X, Y) & I(X, Y | Z)"
    result = cilogic.prove(f"{known} -> I(X, Z) or I(Z, Y)", any_domain=True)
    assert result.verdict == "refuted" and len({row["world"]["Z"] for row in result.model}) == 3
    assert cilogic.show(result.goal).startswith(known)
    assert prove("I(Y, X)", "positive(X) & I(X, Y) & P(Y) > 0", any_domain=True).domains == "declared"


def test_premises_far_from_the_goal_do_not_hide_an_identity():
    far = [f"I(E{number}, A | {{B, E{number + 1}}})" for number in range(15)]
    result = cilogic.prove("I(A, B | D)", [*far, "I(A, B | C)", "I(A, C | D)", "I(A, D | B)"], any_domain=True)
    assert result.verdict == "proved" and "INFO" in result.proof.rules_used
