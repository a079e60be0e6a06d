"""A found proof's folded lines as a checked theorem, in which each line has the literal steps that it unfolds to."""

from __future__ import annotations

from cilogic.script.checker import check_theorem
from cilogic.script.document import Line, Premise, Script, Theorem
from cilogic.script.lemmas import Budget
from cilogic.script.listing import Listing
from cilogic.script.resolver import Resolver
from cilogic.syntax.source import Source
from cilogic.syntax.statements import ProofLine, Word


def found_theorem(name: str, listing: Listing) -> tuple[Theorem, Script]:
    """With the script that it would stand in. The kernel checks it again."""
    proof, source, lines = listing.proof, Source(""), []
    for index in listing.lines:
        step, cited = listing.steps[index], tuple(map(Word, listing.cited(index)))
        written = ProofLine(listing.labels[index], step.statement, Word(step.rule), cited, step.multipliers)
        lines.append(Line(source, written))
    premises = tuple([Premise(label, formula) for formula, label in listing.premises.items()])
    script = Script(None, declared_system=proof.context.system, network=proof.context.network)
    theorem = Resolver(script, ()).resolve(Theorem(name, source, premises, proof.goal, lines=tuple(lines)))
    return check_theorem(theorem, script, proof.context, {}, Budget(), auto=False, advise=False), script
