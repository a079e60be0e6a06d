"""Proofs from a network's Markov axioms, restated so that they hold whatever its numbers are."""

from __future__ import annotations

from collections.abc import Sequence
from typing import cast

from cilogic.elaborate.tactics import Tactics
from cilogic.kernel import Context, Proof, System
from cilogic.logic.formulas import Formula


def without_network(proofs: Sequence[Proof], system: System) -> Proof:
    """One proof of all their goals, in which the Markov axioms are premises."""
    axioms = {step.statement for proof in proofs for step in proof.steps if step.rule == "Ax"}
    network = proofs[0].context.require_network()
    premises = tuple(axiom for axiom in map(network.markov_axiom, network.variables) if axiom in axioms)
    tactics, goals = Tactics(Context(system, premises)), []
    for proof in proofs:
        lines: list[int] = []
        for step in proof.steps:
            rule = "Premise" if step.rule == "Ax" else step.rule
            lines.append(tactics.once(cast(Formula, step.statement), rule, *[lines[each] for each in step.cited]))
        goals.append(lines[-1])
    last = tactics.join(goals)
    return tactics.conclude(tactics.formula(last), last)
