"""What the kernel is given: a context and steps. It answers a bad step with a Rejection."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from cilogic.errors import CilogicError
from cilogic.logic.formulas import Formula, Term
from cilogic.logic.scopes import Scope

if TYPE_CHECKING:
    from cilogic.logic.influence import InfluenceDiagram
    from cilogic.logic.network import Network


@dataclass(frozen=True, slots=True)
class System:
    """A selection from the kernel's rules. Every selection is sound for the structures that it is about."""

    name: str
    rules: frozenset[str]
    nested: bool = False  # likelihoods may be any agent's, and of any formula
    implications: bool = False  # an independence rule may be stated as an implication

    def includes(self, other: System) -> bool:
        return other.rules <= self.rules and other.nested <= self.nested and other.implications <= self.implications


@dataclass(frozen=True, slots=True)
class Context:
    """What a proof may use. It is passed apart from the steps, so that no proof can choose its own."""

    system: System
    premises: tuple[Formula, ...] = ()
    network: Network | None = None  # its Ax(B) are premises too
    strict: bool = False  # no abbreviations, no tables, and Z3 decides every Ineq
    solver_seconds: float = 20  # for one step
    diagram: InfluenceDiagram | None = None  # its Ax(D) are premises too

    def __post_init__(self) -> None:
        if type(self.premises) is not tuple:
            raise TypeError("premises are a tuple, so that they cannot change under a proof")

    def require_network(self) -> Network:
        if self.network is None:
            raise Rejection("no-network", "this rule needs a network", hint='add `network "file.bif"` to the script')
        return self.network


class Step(NamedTuple):
    statement: Formula | Scope
    rule: str
    cited: tuple[int, ...] = ()  # earlier steps, counted from 0
    multipliers: tuple[Term, ...] | None = None
    note: str = ""  # for readers; the kernel ignores it


class Rejection(CilogicError):
    """A step is not an instance of its rule."""

    exit_status = 1

    def __init__(
        self, code: str, message: str, expected: Formula | Scope | None = None, hint: str | None = None
    ) -> None:
        super().__init__(code, message, hint=hint)
        self.expected = expected
