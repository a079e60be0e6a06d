"""What the kernel is given, and what it gives back."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from cilogic.errors import CilogicError
from cilogic.logic.formulas import Formula, Term
from cilogic.logic.scopes import Scope
from cilogic.logic.variables import Variable

if TYPE_CHECKING:
    from cilogic.logic.network import Entries, Network


@dataclass(frozen=True, slots=True)
class System:
    """A selection from the kernel's rules. Every selection is sound for the structures that it is about."""

    name: str
    rules: frozenset[str]
    nested: bool = False  # likelihoods may be any agent's, and of any formula
    implications: bool = False  # an independence rule may be stated as an implication


@dataclass(frozen=True, slots=True)
class Context:
    """What a proof may use. It is passed apart from the steps, so that no proof can choose its own."""

    system: System
    premises: tuple[Formula, ...] = ()
    network: Network | None = None  # its Ax(B) are premises too
    strict: bool = False  # no abbreviations, no tables, and Z3 decides every Ineq
    solver_seconds: float = 20  # for one step

    def require_network(self) -> Network:
        if self.network is None:
            hint = 'add `network "file.bif"` to the script'
            raise Rejection("no-network", "this rule needs a network", hint=hint)
        return self.network


class Step(NamedTuple):
    statement: Formula | Scope
    rule: str
    cited: tuple[int, ...] = ()  # earlier steps, counted from 0
    multipliers: tuple[Term, ...] | None = None
    note: str = ""  # for readers; the kernel ignores it


class Table(NamedTuple):
    """For each assignment in `scope`, `P(event atom | given atom) = entries[its values on axes] / scale`.

    The axes are the event's variables that are not fixed, and those of the condition that matter.
    """

    scope: Scope
    axes: tuple[Variable, ...]
    entries: Entries
    scale: int


@dataclass(frozen=True, slots=True, repr=False)
class Proof:
    """Steps that the kernel has checked, the last of which states the goal."""

    context: Context
    goal: Formula
    steps: tuple[Step, ...]
    rules_used: frozenset[str]
    premises_used: tuple[Formula, ...]
    uses_network: bool

    def __repr__(self) -> str:
        return f"<Proof of {len(self.steps)} steps in {self.context.system.name}>"


class Rejection(CilogicError):
    """A step is not an instance of its rule."""

    exit_status = 1

    def __init__(
        self, code: str, message: str, expected: Formula | Scope | None = None, hint: str | None = None
    ) -> None:
        super().__init__(code, message, hint=hint)
        self.expected = expected
