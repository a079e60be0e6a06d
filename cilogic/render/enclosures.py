"""The claim of a goal that bounds some likelihoods from both sides."""

from __future__ import annotations

from fractions import Fraction
from typing import NamedTuple

from cilogic.errors import InternalError
from cilogic.kernel import Proof
from cilogic.logic.formulas import Comparison, Number, Term, conjuncts
from cilogic.render.claims import Claim
from cilogic.render.notation import cut_decimal
from cilogic.syntax.printer import show


class Enclosure(NamedTuple):
    lower: Fraction
    term: Term
    upper: Fraction


def enclosures_in(proof: Proof) -> list[Enclosure]:
    """Each `lo <= term <= hi` of the goal. One conjunct may follow them."""
    parts, found = conjuncts(proof.goal), []
    for pair in zip(parts[::2], parts[1::2], strict=False):
        match pair:
            case Comparison(Number(lower), "<=", term), Comparison(same, "<=", Number(upper)) if same == term:
                found.append(Enclosure(lower, term, upper))
            case _:
                raise InternalError("unproved-claim", f"`{show(pair[0])}` was about to be shown as an enclosure")
    return found


class Enclosures(Claim):
    """One a line, with the ends in full."""

    def statements(self) -> list[str]:
        return [f"{_end(low)} <= {show(term)} <= {_end(high)}" for low, term, high in enclosures_in(self.proofs[0])]


def _end(number: Fraction) -> str:
    return cut_decimal(number, 10_000)
