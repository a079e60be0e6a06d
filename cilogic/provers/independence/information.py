"""The prover of `information`: intersection where variables are positive, and then Shannon's inequalities.

It reads every comparison other than `positive` as an opaque proposition, so its proofs hold for any finite domains.
"""

from __future__ import annotations

from functools import partial

from cilogic.elaborate.premises import Facts, Justification, discharge, stated_facts
from cilogic.elaborate.tactics import Tactics
from cilogic.kernel import Proof
from cilogic.logic.formulas import Formula, Implies, Independence, Not, conjunction
from cilogic.logic.traversal import leaves, variables_of
from cilogic.logic.variables import set_of
from cilogic.provers.independence.closure import Closure
from cilogic.provers.independence.purity import Positive, asserted_positive, other_premises
from cilogic.provers.independence.reasoner import Reasoner
from cilogic.provers.independence.shannon import MAX_VARIABLES, find_identity
from cilogic.provers.independence.triples import Triple
from cilogic.provers.problem import NOT_MINE, Cause, GaveUp, Problem
from cilogic.provers.refute import ClauseWriter, NewLemmas, Refutation, Refuter
from cilogic.solvers.boolean import Literals

_UNDERIVED = GaveUp(Cause.INCOMPLETE, f"Shannon's inequalities, on up to {MAX_VARIABLES} variables, do not give it")
_SHORT_SEARCH = 60  # statements of the closure to try before the first linear program


def decide(problem: Problem, goal: Formula) -> Proof | GaveUp:
    context = problem.context
    positive = asserted_positive(context.premises)
    facts = stated_facts(other_premises(context.premises, positive))
    undecided = [goal, *[fact for fact in facts if not isinstance(fact, Independence)]]
    if not any(isinstance(leaf, Independence) for leaf in leaves(*undecided)):
        return NOT_MINE
    theory = _Theory(problem, positive)
    if isinstance(goal, Independence) and all(isinstance(fact, Independence) for fact in facts):
        if not (justify := theory.derivation(facts, goal)):
            return _UNDERIVED
        tactics = Tactics(context)
        return tactics.conclude(goal, justify(tactics))
    found = Refuter(problem.deadline).find(theory, [Not(goal), *facts])
    if isinstance(found, Refutation):
        return ClauseWriter(context, goal, problem.deadline).prove(found, facts)
    return found


class _Theory:
    """Its lemmas say that some independences imply one that the Boolean search has made false."""

    def __init__(self, problem: Problem, positive: list[Positive]) -> None:
        self._problem, self._positive = problem, positive

    def settle(self, literals: Literals) -> NewLemmas | GaveUp:
        held = [each for each in literals if isinstance(each, Independence)]
        denied = [each.operand for each in literals if isinstance(each, Not) and isinstance(each.operand, Independence)]
        for wanted in denied:
            if justify := self.derivation(stated_facts(held), wanted):
                supposing = Tactics(self._problem.assuming(*held).context)
                proof = supposing.conclude(wanted, justify(supposing))
                used = tuple(each for each in proof.premises_used if each in held)
                lemma = Implies(conjunction(used), wanted)
                return NewLemmas({lemma: partial(discharge, proof=proof, hypotheses=used)})
        return _UNDERIVED if denied else NOT_MINE

    def derivation(self, facts: Facts, wanted: Independence) -> Justification | None:
        deadline = self._problem.deadline
        reasoner = Reasoner(facts, self._problem.context.system, (wanted,), deadline)
        if not reasoner.open_in_graph(wanted):
            return reasoner.derivation(wanted)
        if reasoner.graph_is_complete:
            return None
        known = dict(reasoner.premises)
        universe, short = set_of(variables_of(wanted, *known)).mask, len(known) + _SHORT_SEARCH
        # Without intersection, a closure has nothing that the linear program would miss, but its proof is plainer.
        searches: list[tuple[Closure, int | None]] = [(Closure(reasoner.premises, universe), short)]
        if self._positive:
            intersecting = Closure(reasoner.premises, universe, self._positive)
            searches += [(intersecting, short), (intersecting, None)]
        for closure, size in searches:
            if closure.reaches(Triple.of(wanted), deadline, size):
                return partial(closure.derive, wanted=wanted)
            for triple in closure.intersections:
                known.setdefault(triple.formula, partial(closure.derive, wanted=triple.formula))
            if identity := find_identity(list(known), wanted, deadline):
                return partial(identity.write, facts=dict(known.items()))
        return None
