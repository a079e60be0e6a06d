"""Taking premises apart, and moving a proof from some premises to others that yield them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import TypeAlias, cast

from cilogic.elaborate.tactics import Tactics
from cilogic.kernel import Context, Proof
from cilogic.logic.formulas import And, Formula, Implies, conjunction, conjuncts

Justification: TypeAlias = Callable[[Tactics], int]  # adds the steps for one formula, and returns its line
Facts: TypeAlias = Mapping[Formula, Justification]


def stated(premises: Iterable[Formula]) -> dict[Formula, Formula]:
    """Each conjunct of a premise, with that premise."""
    found: dict[Formula, Formula] = {}
    for premise in premises:
        for part in conjuncts(premise):
            if part is premise or part not in found:
                found[part] = premise
    return found


def cite(tactics: Tactics, part: Formula, premise: Formula) -> int:
    """The line of a premise, or of one of its conjuncts."""
    line = tactics.once(premise, "Premise")
    return line if part == premise else tactics.once(part, "Prop", line)


def stated_facts(premises: Iterable[Formula]) -> dict[Formula, Justification]:
    return {part: partial(cite, part=part, premise=premise) for part, premise in stated(premises).items()}


def proof_of(goal: Formula, justify: Justification, context: Context) -> Proof:
    tactics = Tactics(context)
    return tactics.conclude(goal, justify(tactics))


def transplant(proof: Proof, context: Context) -> Proof:
    """The proof in another context, of whose premises its own may be conjuncts."""
    if proof.context == context:
        return proof
    tactics = Tactics(context)
    used = {step.statement for step in proof.steps if step.rule == "Premise"}
    lines = {part: cite(tactics, part, premise) for part, premise in stated(context.premises).items() if part in used}
    return tactics.conclude(proof.goal, tactics.include(proof, lines))


def discharge(tactics: Tactics, proof: Proof, hypotheses: tuple[Formula, ...]) -> int:
    """`hypotheses -> goal`, from a proof that takes them as premises. The system must state rules as implications."""
    lines: dict[int, int] = {}  # the steps that rest on no hypothesis
    support: dict[int, None] = {}
    for index, step in enumerate(proof.steps):
        if step.rule == "Premise" and step.statement in hypotheses:
            continue
        if all(line in lines for line in step.cited):
            lines[index] = tactics.repeat(step, [lines[line] for line in step.cited])
            continue
        support.update(dict.fromkeys(lines[line] for line in step.cited if line in lines))
        if step.rule not in ("Prop", "MP"):
            *cited, conclusion = [cast("Formula", proof.steps[line].statement) for line in (*step.cited, index)]
            # A cited conjunction stays whole, so that a `positive(...)` can still be seen to be one.
            is_nested = any(isinstance(part, And) for part in cited)
            implication = conclusion
            for antecedent in reversed(cited) if is_nested else [conjunction(cited)]:
                implication = Implies(antecedent, implication)
            support[tactics.once(implication, step.rule, multipliers=step.multipliers)] = None
    if len(proof.steps) - 1 in lines:
        support[lines[len(proof.steps) - 1]] = None
    return tactics.once(Implies(conjunction(hypotheses), proof.goal), "Prop", *support)
