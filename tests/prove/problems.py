"""Textbook and research problems, and the checks that every answer to one must pass."""

from fractions import Fraction

import cilogic
from cilogic.elaborate.strict import strict_proof
from cilogic.kernel import check
from cilogic.logic.formulas import Not
from cilogic.structures.crosscheck import holds

DOORS = "P(C1) = 1/3; P(C2) = 1/3; P(C3) = 1/3; P(C1 v C2 v C3) = 1"
PARDON = "P(A) = 1/3; P(B) = 1/3; P(C) = 1/3; P(A v B v C) = 1; P(SaysB | B) = 0; P(SaysB | C) = 1"

THEOREMS = {
    "conjunction": "P(Teller & Feminist) <= P(Teller)",
    "boole": "P(A v B v C) <= P(A) + P(B) + P(C)",
    "bonferroni": "P(A v B v C) >= P(A) + P(B) + P(C) - P(A & B) - P(A & C) - P(B & C)",
}
RANGES = {
    "frechet-and": ("P(A & B)", "P(A) = 0.7; P(B) = 0.8", "0.5", "0.7"),
    "frechet-or": ("P(A v B)", "P(A) = 0.7; P(B) = 0.8", "0.8", "1"),
    "ponens-material": ("P(B)", "P(A) = 0.7; P(A -> B) = 0.9", "0.6", "0.9"),
    "ponens-conditional": ("P(B)", "P(A) = 0.7; P(B | A) = 0.9", "0.63", "0.93"),
    "and": ("P(B & C | A)", "P(B | A) = 0.9; P(C | A) = 0.9", "0.8", "0.9"),
    "cautious-monotonicity": ("P(C | A & B)", "P(B | A) = 0.9; P(C | A) = 0.9", "8/9", "1"),
    "cut": ("P(C | A)", "P(B | A) = 0.9; P(C | A & B) = 0.9", "0.81", "0.91"),
    "or": ("P(C | A v B)", "P(C | A) = 0.9; P(C | B) = 0.9", "9/11", "18/19"),
    "transitivity": ("P(C | A)", "P(B | A) = 0.99; P(C | B) = 0.99", "0", "1"),
    "certain-transitivity": ("P(C | A)", "P(B | A) = 1; P(C | B) = 1", "1", "1"),
    "monty-hall": ("P(C2 | O)", f"{DOORS}; P(O | C1) = 1/2; P(O | C2) = 1; P(O | C3) = 0", "2/3", "2/3"),
    "prisoners": ("P(A | SaysB)", f"{PARDON}; P(SaysB | A) = 1/2", "1/3", "1/3"),
    "prisoners-unknown-warden": ("P(A | SaysB)", PARDON, "0", "1/2"),
    "medical-test": ("P(D | T)", "P(D) = 0.005; P(T | D) = 0.95; P(T | ~D) = 0.01", "95/294", "95/294"),
}
CONSISTENT = "P(A -> (B <-> C)) = 1; P(B) = P(~B); P(C) = 2*P(C & A); P(B & C & ~A) = 1/5"


def listed(premises):
    return [premise for premise in premises.split(";") if premise.strip()]


def audited(result):
    """Each proof is from exactly the premises and checks strictly, and a model is one."""
    for proof in result.proofs.values():
        assert proof.context.premises == result.premises
        strict = strict_proof(proof)
        assert strict.context.strict and check(strict.context, proof.goal, strict.steps).goal == proof.goal
    if result.model:
        goal = [Not(result.goal)] if result.goal else []
        assert all(holds(result.finding.model, formula) for formula in [*result.premises, *goal])
    return result


def prove(goal, premises="", **options):
    return audited(cilogic.prove(goal, listed(premises), **options))


def bounds(term, premises="", **options):
    return audited(cilogic.bounds(term, listed(premises), **options))


def sat(premises="", **options):
    return audited(cilogic.sat(listed(premises), **options))


def is_range(result, lower, upper):
    found = result.verdict, result.lower, result.upper, result.tight
    return found == ("proved", Fraction(lower), Fraction(upper), True)
