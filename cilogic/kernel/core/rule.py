"""What a rule declares, and all that it is shown."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from cilogic.errors import InternalError
from cilogic.kernel.core.context import Context, Rejection, Step
from cilogic.kernel.core.solver import Solver

if TYPE_CHECKING:
    from cilogic.logic.influence import InfluenceDiagram
    from cilogic.logic.network import Network


class Rule(NamedTuple):
    # Given the step and what it cites, tables first: raises a Rejection, or returns the new table if any.
    check: Callable[[Step, list[Any], View], object]
    needs: frozenset[str]  # what a system must hold: the rule itself, or the rules that it abbreviates
    formulas: int | None = 0  # how many it cites; None: any number. For a formula, each abbreviates an MP
    tables: int = 0
    makes_table: bool = False
    as_implication: bool = False
    takes_multipliers: bool = False
    reads: Literal["premise", "network"] | None = None  # what its line rests on, besides the cited lines
    cites_only_theorems: bool = False  # lines that rest on no premise and no network
    takes_factors: bool = False  # no other rule may state or cite one
    cites_in_order: bool = False  # its citations say how to compute, so they abbreviate no MP

    @property
    def abbreviates_mp(self) -> bool:
        return self.formulas is None and not self.cites_in_order

    def cites(self) -> str:
        if self.formulas is None:
            return f"{self.tables} tables and any formulas" if self.tables else "formulas only"
        counts = ((self.tables, "table"), (self.formulas, "formula"))
        parts = [f"{count} {kind}s" if count > 1 else f"1 {kind}" for count, kind in counts if count]
        return " and ".join(parts) or "nothing"


class View:
    """The context as a rule sees it. It keeps what its last step used, and hides what the rule did not declare."""

    __slots__ = ("_context", "_rule", "used_nesting", "used_solver")

    def __init__(self, context: Context, rule: Rule) -> None:
        self._context, self._rule = context, rule
        self.used_nesting = self.used_solver = False

    @property
    def strict(self) -> bool:
        return self._context.strict

    def network(self) -> Network:
        return self._declared().require_network()

    def diagram(self) -> InfluenceDiagram:
        if (diagram := self._declared().diagram) is None:
            raise Rejection("no-diagram", "this rule needs a network with decisions and utilities")
        return diagram

    def graph(self) -> Network | InfluenceDiagram:
        """Whichever has the Markov axioms."""
        return self._declared().diagram or self.network()

    def _declared(self) -> Context:
        if self._rule.reads != "network":
            raise InternalError("undeclared-network", "a rule read the network without declaring it")
        return self._context

    def solver(self) -> Solver:
        self.used_solver = True
        return Solver(self._context.solver_seconds)

    def require_nesting(self) -> None:
        """The step is about an agent's likelihood, or the likelihood of more than an event."""
        if not self._context.system.nested:
            message = f"in {self._context.system.name}, a likelihood is P of a propositional formula"
            raise Rejection("outside-language", message, hint="agents and nesting need `system modal`")
        self.used_nesting = True
