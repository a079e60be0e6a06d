"""What every prover is asked, and what it may answer.

A prover is a function `decide(problem, goal) -> Proof | model | Unknown`. The goal `false` asks for any model.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from cilogic.kernel import Context, Proof
from cilogic.solvers.deadline import Deadline


@dataclass(frozen=True, slots=True)
class Problem:
    context: Context  # the system and the premises
    deadline: Deadline = field(default_factory=Deadline)


@dataclass(frozen=True, slots=True)
class Unknown:
    reason: str


@dataclass(frozen=True, slots=True)
class End:
    """One end of the range of a term, over the models in which its condition is possible."""

    value: Fraction | None = None  # proved; None if there is no bound, or none was found in time
    proof: Proof | None = None  # of `term >= value` or `term <= value`, strict if the value is only approached
    model: Any = None  # the most extreme model found
    witnessed: Fraction | None = None  # the term's value in that model
    tight: bool = False  # the model attains the value, or models come arbitrarily close to it
    final: bool = False  # no other prover is likely to do better, so none is asked
