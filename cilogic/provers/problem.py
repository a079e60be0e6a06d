"""What every prover is asked, and what it may answer.

`decide(problem, goal)` gives a proof, a model of the premises in which the goal fails, or `GaveUp`. The goal `false`
asks for any model. `bound(problem, term, upper)` gives one end of the term's range, a proof that the term has no
value, or `GaveUp`. A prover may also raise one of `EXHAUSTED`, which counts as giving up.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from enum import IntEnum, auto
from typing import NamedTuple, TypeAlias

from cilogic.errors import LimitError
from cilogic.kernel import Context, Proof
from cilogic.logic.formulas import Formula, Term
from cilogic.provers.bound import Bound
from cilogic.provers.models import Model
from cilogic.solvers.deadline import Deadline

EXHAUSTED = (LimitError, MemoryError, RecursionError, ModuleNotFoundError)


@dataclass(frozen=True, slots=True)
class Problem:
    context: Context  # the system and the premises
    deadline: Deadline = field(default_factory=Deadline)

    def with_premises(self, premises: Iterable[Formula]) -> Problem:
        return replace(self, context=replace(self.context, premises=tuple(premises)))

    def assuming(self, *more: Formula) -> Problem:
        return self.with_premises(dict.fromkeys((*self.context.premises, *more)))


class Cause(IntEnum):
    """Why a prover gave up. The later the cause, the more the user can do about it."""

    NOT_MINE = auto()  # the question is not of its kind, which tells the user nothing
    INCOMPLETE = auto()  # its method ended without an answer
    SIZE = auto()  # the question is past a stated limit
    MEMORY = auto()
    LIBRARY = auto()  # it needs one that is not installed
    TIME = auto()


@dataclass(frozen=True, slots=True)
class GaveUp:
    kind: Cause
    reason: str  # for the user

    @staticmethod
    def at(error: BaseException) -> GaveUp:
        """What one of the `EXHAUSTED` errors comes to."""
        if isinstance(error, LimitError):
            return OUT_OF_TIME if error.code == "timeout" else GaveUp(Cause.SIZE, error.message)
        if isinstance(error, ModuleNotFoundError):
            return GaveUp(Cause.LIBRARY, f"a prover needs the library `{error.name}`, which is not installed")
        if isinstance(error, RecursionError):
            return GaveUp(Cause.SIZE, "an event depends on too many letters, or a formula is nested too deeply")
        return GaveUp(Cause.MEMORY, "the search ran out of memory")


NOT_MINE = GaveUp(Cause.NOT_MINE, "no prover takes this kind of question")
OUT_OF_TIME = GaveUp(Cause.TIME, "the search ran out of time")

Answer: TypeAlias = Proof | Model | GaveUp


class Prover(NamedTuple):
    decide: Callable[[Problem, Formula], Answer]
    bound: Callable[[Problem, Term, bool], Bound | Proof | GaveUp] = lambda problem, term, upper: NOT_MINE
