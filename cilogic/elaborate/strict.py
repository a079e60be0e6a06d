"""Strict proofs: each line is a premise, an axiom instance or one application of one rule."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from cilogic.elaborate.tables import without_tables
from cilogic.elaborate.tactics import Tactics, needed_steps
from cilogic.kernel import RULES, Proof, Step
from cilogic.logic.formulas import Implies, conjunction
from cilogic.logic.scopes import Scope

# Each MP repeats the rest of the implication, so more citations than this are first joined into conjunctions.
_LONGEST_CHAIN = 12


def strict_proof(proof: Proof, between_steps: Callable[[], None] = lambda: None) -> Proof:
    """The same theorem without abbreviations or tables, checked strictly. `between_steps` may raise, to stop it."""
    if any(RULES[rule].makes_table for rule in proof.rules_used):
        proof = without_tables(proof, between_steps)
    tactics = Tactics(replace(proof.context, strict=True))
    lines: list[int] = []
    for step in needed_steps(proof.steps):
        between_steps()
        lines.append(unfold(tactics, step, [lines[line] for line in step.cited]))
    return tactics.finish(proof.goal)


def unfold(tactics: Tactics, step: Step, cited: list[int]) -> int:
    """A step such as `g by Ineq f₁, f₂` as the axiom `f₁ -> (f₂ -> g)`, and an MP for each citation."""
    if not RULES[step.rule].abbreviates_mp or isinstance(step.statement, Scope):
        return tactics.repeat(step, cited)
    while len(cited) > _LONGEST_CHAIN:
        groups = [cited[start : start + _LONGEST_CHAIN // 2] for start in range(0, len(cited), _LONGEST_CHAIN // 2)]
        cited = [_join(tactics, group) for group in groups]
    remaining = [step.statement]
    for line in reversed(cited):
        remaining.append(Implies(tactics.formula(line), remaining[-1]))
    major = tactics.repeat(step._replace(statement=remaining.pop()), ())
    for minor in cited:
        major = tactics.add(remaining.pop(), "MP", minor, major)
    return major


def _join(tactics: Tactics, lines: list[int]) -> int:
    if len(lines) == 1:
        return lines[0]
    return unfold(tactics, Step(conjunction(map(tactics.formula, lines)), "Prop"), lines)
