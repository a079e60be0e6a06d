"""The prover of `information`: intersection where variables are positive, and then Shannon's inequalities.

It reads every comparison other than `positive` as an opaque proposition, so its proofs hold for any finite domains.
"""

from __future__ import annotations

from functools import partial

from cilogic.elaborate.premises import Facts, Justification, cite, discharge, proof_of, stated_facts
from cilogic.kernel import Proof
from cilogic.logic.formulas import Formula, Implies, Independence, Not, conjunction, conjuncts
from cilogic.logic.positivity import positivity, with_positives
from cilogic.logic.traversal import leaves, variables_of
from cilogic.logic.variables import VariableSet, set_of
from cilogic.provers.independence.closure import Closure
from cilogic.provers.independence.purity import Positive, asserted_positive, other_premises
from cilogic.provers.independence.reasoner import Reasoner
from cilogic.provers.independence.shannon import MAX_VARIABLES, find_identity
from cilogic.provers.independence.triples import Triple
from cilogic.provers.problem import NOT_MINE, Cause, GaveUp, Problem
from cilogic.provers.refute import ClauseWriter, NewLemmas, Refutation, Refuter
from cilogic.solvers.boolean import Literals, comparisons_in

_UNDERIVED = GaveUp(Cause.INCOMPLETE, f"Shannon's inequalities, on up to {MAX_VARIABLES} variables, do not give it")
_SHORT_SEARCH = 60  # statements of the closure to try before the first linear program


def decide(problem: Problem, goal: Formula) -> Proof | GaveUp:
    context = problem.context
    positive = asserted_positive(context.premises)
    facts = _facts(other_premises(context.premises, positive))
    undecided = [goal, *[fact for fact in facts if not isinstance(fact, Independence)]]
    if not any(isinstance(leaf, Independence) for leaf in leaves(*undecided)):
        return NOT_MINE
    if isinstance(goal, Independence) and all(isinstance(fact, Independence) for fact in facts):
        justify = _derivation(problem, facts, positive, goal)
        return proof_of(goal, justify, context) if justify else _UNDERIVED
    found = Refuter(problem.deadline).find(_Theory(problem, positive), [Not(goal), *facts])
    if isinstance(found, Refutation):
        return ClauseWriter(context, goal, problem.deadline).prove(found, facts)
    return found


def _facts(premises: list[Formula]) -> Facts:
    """Their conjuncts. A `positive` stays whole, since each of its own would name values."""
    facts: dict[Formula, Justification] = {}
    for premise in premises:
        for part in with_positives(conjuncts(premise), fewest=2):
            fact = positivity(part) if isinstance(part, VariableSet) else part
            if fact == premise or fact not in facts:
                facts[fact] = partial(cite, part=fact, premise=premise)
    return facts


class _Theory:
    """Its lemmas say that some independences and `positive`s imply one that the Boolean search has made false."""

    def __init__(self, problem: Problem, positive: list[Positive]) -> None:
        self._problem, self._positive = problem, positive

    def settle(self, literals: Literals) -> NewLemmas | GaveUp:
        held = [each for each in literals if isinstance(each, Independence)]
        denied = [each.operand for each in literals if isinstance(each, Not) and isinstance(each.operand, Independence)]
        supposed = [conjunction(each.premises) for each in asserted_positive(comparisons_in(literals))]
        positive, hypotheses = self._positive + asserted_positive(supposed), [*supposed, *held]
        for wanted in denied:
            if justify := _derivation(self._problem, stated_facts(held), positive, wanted):
                proof = proof_of(wanted, justify, self._problem.assuming(*hypotheses).context)
                used = tuple(each for each in proof.premises_used if each in hypotheses)
                lemma = Implies(conjunction(used), wanted)
                return NewLemmas({lemma: partial(discharge, proof=proof, hypotheses=used)})
        return _UNDERIVED if denied else NOT_MINE


def _derivation(problem: Problem, facts: Facts, positive: list[Positive], wanted: Independence) -> Justification | None:
    deadline = problem.deadline
    reasoner = Reasoner(facts, problem.context.system, (wanted,), deadline)
    if not reasoner.open_in_graph(wanted):
        return reasoner.derivation(wanted)
    if reasoner.graph_is_complete:
        return None
    known = dict(reasoner.premises)
    universe, short = set_of(variables_of(wanted, *known)).mask, len(known) + _SHORT_SEARCH
    # Without intersection, a closure has nothing that the linear program would miss, but its proof is plainer.
    searches: list[tuple[Closure, int | None]] = [(Closure(reasoner.premises, universe), short)]
    if positive:
        intersecting = Closure(reasoner.premises, universe, positive)
        searches += [(intersecting, short), (intersecting, None)]
    for closure, size in searches:
        if closure.reaches(Triple.of(wanted), deadline, size):
            return partial(closure.derive, wanted=wanted)
        for triple in closure.intersections:
            known.setdefault(triple.formula, partial(closure.derive, wanted=triple.formula))
        if identity := find_identity(list(known), wanted, deadline):
            return partial(identity.write, facts=dict(known.items()))
    return None
