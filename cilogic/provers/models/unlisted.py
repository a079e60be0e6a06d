"""The distribution of a network with too many worlds to list, and what can be confirmed of it.

The kernel derives some of the network's values, such as `P(X15) = 0.33`. The model checker confirms a small measure
that has those values too. A formula that reads nothing else of the network is then as true in the one as in the other.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from cilogic.errors import InternalError
from cilogic.kernel import Proof
from cilogic.logic.assignments import count_assignments
from cilogic.logic.formulas import (
    TRUE,
    WEAK,
    ZERO,
    And,
    Comparison,
    Formula,
    Independence,
    Likelihood,
    Number,
    Quotient,
    Term,
    conjuncts,
)
from cilogic.logic.measure import Measure
from cilogic.logic.readings import assignment_of
from cilogic.logic.traversal import Syntax, children, variables_of, walk
from cilogic.logic.variables import Variable
from cilogic.structures import crosscheck

if TYPE_CHECKING:
    from cilogic.logic.network import Network


@dataclass(frozen=True)
class NetworkDistribution:
    """Variables outside the network depend on its nodes as they do in `stand_in`, which also has its parameters."""

    values: Proof  # of a conjunction of facts, from the network alone
    stand_in: Measure

    def __post_init__(self) -> None:
        required = [self.values.goal]
        if self.network.parameters:  # where no entry is negative, the network has a distribution
            from cilogic.provers.networks.symbolic import nonnegative_entries

            required += [Comparison(entry, ">=", ZERO) for entry in nonnegative_entries(self.network)]
        if self.values.premises_used or not all(crosscheck.holds(self.stand_in, each) for each in required):
            raise InternalError("model-rejected", "a prover's model does not have the network's own values")

    @property
    def network(self) -> Network:
        return self.values.context.require_network()

    @cached_property
    def facts(self) -> tuple[Formula, ...]:
        return () if self.values.goal == TRUE else tuple(conjuncts(self.values.goal))

    def holds(self, formula: Formula) -> bool:
        """Whether the formula is confirmed. One that the facts leave open is not, and nor is its negation."""
        return all(
            crosscheck.holds(self.stand_in, part) if self.settles(part) else self.has_row(part) or self._separates(part)
            for part in conjuncts(formula)
        )

    def settles(self, node: Syntax) -> bool:
        """Whether the stand-in must give this formula or term the same value as the network does."""
        if node in self._fixed:
            return True
        if isinstance(node, Likelihood) and Comparison(Likelihood(node.given or TRUE), "=", ZERO) in self._fixed:
            return True
        if isinstance(node, Likelihood) and node.given is not None:
            masses = {Likelihood(event, None, node.agent) for event in (And(node.event, node.given), node.given)}
            if masses <= self._fixed:
                return True
        if isinstance(node, Likelihood | Independence):
            return all(each in self._joint or each not in self.network.nodes for each in variables_of(node))
        return all(map(self.settles, children(node)))

    def has_row(self, formula: Formula) -> bool:
        """Whether the formula bounds `P(node | its parents)` by `=`, `<=` or `>=`, and the table's entry meets it."""
        from cilogic.provers.networks.stated_tables import read_entry

        entry = read_entry(formula)
        node = entry and self.network.nodes.get(entry.variable)
        if not entry or not node or entry.relation not in WEAK or entry.given.keys() != set(node.parents):
            return False
        tabled = self.network.table_axiom(entry.variable, {**entry.given, entry.variable: entry.value}).right
        return crosscheck.holds(self.stand_in, Comparison(tabled, entry.relation, entry.bound))

    def _separates(self, formula: Formula) -> bool:
        """Whether the formula is an independence that the kernel derives from the graph."""
        from cilogic.provers.networks.separation import separation

        if not isinstance(formula, Independence) or not self.network.nodes.keys() >= set(variables_of(formula)):
            return False
        return isinstance(proof := separation(self.network, formula), Proof) and proof.goal == formula

    @cached_property
    def _fixed(self) -> set[Syntax]:
        """The facts, and each likelihood that they give a value. `P(a | b) = c` gives one only beside `P(b) > 0`."""
        fixed: set[Syntax] = set(self.facts)
        for fact in self.facts:
            match fact:
                case Comparison(Likelihood(_, given) as term, "=", Number()):
                    if given is None or Comparison(Likelihood(given), ">", ZERO) in fixed:
                        fixed.add(term)
                case Comparison(Likelihood(_, None) as term, "=", value) if _is_polynomial(value):
                    fixed.add(term)
        return fixed

    @cached_property
    def _joint(self) -> frozenset[Variable]:
        """The largest set of nodes for which every assignment's probability is fixed."""
        atoms: dict[frozenset[Variable], set[frozenset[tuple[Variable, int]]]] = {}
        for term in self._fixed:
            values = assignment_of(term.event) if isinstance(term, Likelihood) and term.given is None else None
            if values:
                atoms.setdefault(frozenset(values), set()).add(frozenset(values.items()))
        whole = [nodes for nodes, found in atoms.items() if len(found) == count_assignments(nodes)]
        return max(whole, key=len, default=frozenset())


def _is_polynomial(term: Term) -> bool:
    return not any(isinstance(node, Likelihood | Quotient) for node in walk(term))
