"""Which independence statements follow from the stated ones by the rules of a system, and how."""

from __future__ import annotations

from functools import cached_property, partial

from cilogic.elaborate.premises import Facts, Justification, stated_facts
from cilogic.elaborate.tactics import Tactics
from cilogic.kernel import System
from cilogic.logic.formulas import Independence
from cilogic.logic.traversal import Syntax, variables_of
from cilogic.logic.variables import set_of
from cilogic.provers.independence import graphs
from cilogic.provers.independence.closure import Closure
from cilogic.provers.independence.d_separation import open_walk
from cilogic.provers.independence.triples import Triple, reshape, trivial
from cilogic.provers.problem import Problem
from cilogic.solvers.deadline import Deadline
from cilogic.solvers.graphs import Graph

SEMIGRAPHOID = frozenset({"SYM", "DEC", "WU", "CON", "TRIV"})
_SHORT_SEARCH = 60  # statements of the closure to try for a derivation shorter than the graph's


class Reasoner:
    """`mentioned` holds every formula or term about whose variables it will be asked."""

    def __init__(self, facts: Facts, system: System, mentioned: tuple[Syntax, ...], deadline: Deadline) -> None:
        self.premises = {fact: justify for fact, justify in facts.items() if isinstance(fact, Independence)}
        self.is_semigraphoid = system.rules >= SEMIGRAPHOID
        self._has_rules = system.rules >= {"SYM", "DEC"}
        self._triples = {premise: Triple.of(premise) for premise in self.premises}
        self._universe = set_of(variables_of(*mentioned)).mask
        for triple in self._triples.values():
            self._universe |= triple.variables
        self._deadline = deadline

    @staticmethod
    def of(problem: Problem, *mentioned: Syntax) -> Reasoner:
        """From the problem's premises, about their variables and these."""
        premises = problem.context.premises
        return Reasoner(stated_facts(premises), problem.context.system, (*mentioned, *premises), problem.deadline)

    @cached_property
    def graph(self) -> Graph:
        return graphs.described(self._triples.values(), self._universe)

    @cached_property
    def graph_is_complete(self) -> bool:
        """Whether the graph separates all the premises, so that it separates all that follows from them."""
        return not any(map(self.open_in_graph, self._triples))

    @cached_property
    def _closure(self) -> Closure:
        return Closure(self.premises, self._universe)

    @cached_property
    def strongest(self) -> list[Triple]:
        """Derivable statements that yield many others, each both ways round."""
        found = list(self._triples.values())
        if self.is_semigraphoid:
            self._closure.reaches(None, self._deadline, len(found) + _SHORT_SEARCH)
            found = self._closure.triples
        return [way for triple in found for way in (triple, triple.swapped)]

    def open_in_graph(self, statement: Independence) -> bool:
        return bool(open_walk(self.graph, statement))

    def direct(self, wanted: Independence) -> Justification | None:
        """A derivation from one premise or none."""
        if wanted in self.premises:
            return self.premises[wanted]
        if not self._has_rules:
            return None
        sources = [premise for premise in self.premises if _narrows(premise, wanted)]
        if self.is_semigraphoid and not sources:
            if (target := Triple.of(wanted)).is_trivial:
                return partial(trivial, wanted=wanted)
            sources = [premise for premise, triple in self._triples.items() if triple.yields(target)]
        if not sources:
            return None
        source = next((premise for premise in sources if premise.left == wanted.left), sources[0])
        if Triple.of(wanted).is_trivial:
            return lambda tactics: tactics.narrow(self.premises[source](tactics), wanted.left, wanted.right)
        return lambda tactics: reshape(tactics, self.premises[source](tactics), wanted)

    def derivation(self, wanted: Independence) -> Justification | None:
        """None if the rules do not give it. Raises a LimitError if the deadline passes first."""
        if (found := self.direct(wanted)) or not self.is_semigraphoid:
            return found
        target = Triple.of(wanted)
        separated = not self.open_in_graph(wanted)
        if not separated and self.graph_is_complete:
            return None
        if self._closure.reaches(target, self._deadline, _SHORT_SEARCH if separated else None):
            return partial(self._closure.derive, wanted=wanted)
        if separated:
            return partial(graphs.derive_separation, graph=self.graph, wanted=wanted, markov=self.derive)
        return None

    def derive(self, tactics: Tactics, wanted: Independence) -> int:
        """The line of a statement that is known to be derivable."""
        justify = self.derivation(wanted)
        if justify is None:
            raise LookupError("the independence statement is not derivable")
        return justify(tactics)


def _narrows(known: Independence, wanted: Independence) -> bool:
    """Whether SYM and DEC suffice."""
    return known.given == wanted.given and (
        (wanted.left <= known.left and wanted.right <= known.right)
        or (wanted.left <= known.right and wanted.right <= known.left)
    )
