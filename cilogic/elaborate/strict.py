"""Strict proofs: each line is a premise, an axiom instance or one application of one rule."""

from __future__ import annotations

from dataclasses import replace

from cilogic.elaborate.tactics import needed_steps
from cilogic.kernel import RULES, Derivation, Proof, Step
from cilogic.logic.formulas import Formula, Implies, Term, conjunction

# Each MP repeats the rest of the implication, so more citations than this are first joined into conjunctions.
_LONGEST_CHAIN = 12


def strict_proof(proof: Proof) -> Proof:
    """The same theorem without abbreviations or tables, checked strictly."""
    if any(RULES[rule].makes_table for rule in proof.rules_used):
        from cilogic.elaborate.tables import without_tables

        proof = without_tables(proof)
    derivation = Derivation(replace(proof.context, strict=True))
    lines: list[int] = []
    for step in needed_steps(proof.steps):
        lines.append(_unfold(derivation, step, [lines[line] for line in step.cited]))
    return derivation.finish(proof.goal)


def _unfold(derivation: Derivation, step: Step, cited: list[int]) -> int:
    # A strict Ineq goes to Z3, so its multipliers would only be noise.
    multipliers = None if step.rule == "Ineq" else step.multipliers
    if RULES[step.rule].formulas is not None:
        return derivation.add(step.statement, step.rule, *cited, multipliers=multipliers, note=step.note)
    while len(cited) > _LONGEST_CHAIN:
        groups = [cited[start : start + _LONGEST_CHAIN // 2] for start in range(0, len(cited), _LONGEST_CHAIN // 2)]
        cited = [_join(derivation, group) for group in groups]
    return by_axiom(derivation, step.statement, step.rule, cited, multipliers, step.note)  # type: ignore[arg-type]


def _join(derivation: Derivation, lines: list[int]) -> int:
    if len(lines) == 1:
        return lines[0]
    return by_axiom(derivation, conjunction(_formula(derivation, line) for line in lines), "Prop", lines)


def by_axiom(
    derivation: Derivation,
    statement: Formula,
    rule: str,
    cited: list[int],
    multipliers: tuple[Term, ...] | None = None,
    note: str = "",
) -> int:
    remaining = [statement]
    for line in reversed(cited):
        remaining.append(Implies(_formula(derivation, line), remaining[-1]))
    major = derivation.add(remaining.pop(), rule, multipliers=multipliers, note=note)
    for minor in cited:
        major = derivation.add(remaining.pop(), "MP", minor, major)
    return major


def _formula(derivation: Derivation, line: int) -> Formula:
    return derivation.step(line).statement  # type: ignore[return-value]
