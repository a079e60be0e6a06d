"""Whether a network's parameters have admissible values. If not, anything follows from Ax(B)."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from cilogic.kernel import Proof
from cilogic.logic.formulas import TRUE, ZERO, Comparison, Formula, Likelihood

if TYPE_CHECKING:
    from cilogic.logic.network import Network

_SECONDS = 5
_REASONS = {
    "inconsistent": "no parameter value is admissible: none makes the tables probabilities, so anything follows",
    "undefined": "no admissible parameter value makes the evidence possible",
    "unknown": "it was not settled whether any parameter value is admissible and allows the evidence",
}


class Inadmissible(NamedTuple):
    verdict: str
    reason: str
    proof: Proof | None  # of `false`, or that the evidence is impossible


def doubt_about(network: Network, evidence: Formula | None = None) -> Inadmissible | None:
    """None unless the parameters may have no admissible value, or none at which the evidence is possible."""
    if not network.parameters:
        return None
    from cilogic.provers.crosscheck import admissible_parameters

    if admissible_parameters(network) is not None:  # at random values, a probability is 0 only if it always is
        return None
    from cilogic.api.prove import prove

    found = prove(Comparison(Likelihood(evidence or TRUE), "=", ZERO), source=network, timeout=_SECONDS)
    verdict = "undefined" if found.verdict == "proved" else found.verdict
    return Inadmissible(verdict, _REASONS[verdict], found.proof) if verdict in _REASONS else None
