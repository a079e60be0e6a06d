"""Premises that amount to a network, whose entries are numbers or intervals.

They do if one stated table for each variable gives an acyclic graph, and for some order with parents first they derive
`I(X, the earlier nodes | parents of X)` for every X. So `P(A)`, `P(B | A)` and `P(C | B)` with `I(C, A | B)` are the
chain A → B → C, and a bound on `P(A | C)` beside them is one more premise about that chain.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from graphlib import CycleError, TopologicalSorter
from itertools import islice, product

from cilogic.elaborate.premises import Facts, Justification, stated_facts
from cilogic.elaborate.tactics import Tactics
from cilogic.logic.formulas import WEAK, Formula, Independence
from cilogic.logic.network import Network, node_from_fractions
from cilogic.logic.variables import Variable, members, set_of
from cilogic.provers.independence import graphs
from cilogic.provers.independence.d_separation import open_walk
from cilogic.provers.independence.reasoner import Reasoner
from cilogic.provers.independence.triples import reshape
from cilogic.provers.networks.stated_tables import Family, stated_tables
from cilogic.provers.problem import Problem
from cilogic.solvers.graphs import Graph

_GRAPHS_TRIED = 4  # for each way to rank the tables


@dataclass(frozen=True, slots=True)
class Recognised:
    """The premises hold exactly when the graph's independences, the families' closed intervals and `others` all do."""

    families: dict[Variable, Family]  # parents first
    markov: dict[Variable, Justification]  # of I(node, the earlier nodes but its parents | parents), unless trivial
    others: tuple[Formula, ...]
    facts: Facts  # each conjunct of a premise
    graph: Graph
    reasoner: Reasoner

    def network(self) -> Network | None:
        """The Bayesian network, if every row is one distribution."""
        nodes = []
        for family in self.families.values():
            if not (numbers := family.numbers()):
                return None
            nodes.append(node_from_fractions(family.variable, family.parents, numbers))
        return Network(nodes)

    def separation(self, wanted: Independence) -> Justification | None:
        """A derivation from the premises. From `graphoid` on, there is one for all that the graph separates."""
        if (found := self.reasoner.direct(wanted)) or not self.reasoner.is_semigraphoid:
            return found
        if not _separates(self.graph, wanted):
            return None
        return partial(graphs.derive_separation, graph=self.graph, wanted=wanted, markov=self._local)

    def _local(self, tactics: Tactics, wanted: Independence) -> int:
        if found := self.reasoner.direct(wanted):
            return found(tactics)
        return reshape(tactics, self.markov[members(wanted.left)[0]](tactics), wanted)


def recognise(
    problem: Problem, roots: Iterable[Variable] = (), sharp: bool = False, parametric: bool = False
) -> Recognised | None:
    """None unless the system derives the Markov statements, and with `sharp`, each row is one distribution.

    `roots` are nodes even if no premise bounds them. With `parametric`, a table also has the entries with parameters,
    which the caller must then heed.
    """
    tables = stated_tables(problem.context.premises, parametric)
    if sharp:
        bounded = [variable for variable, own in tables.items() if any(map(_weak_entries, own))]
        tables = {variable: [family for family in tables[variable] if family.numbers()] for variable in bounded}
    roots = list(roots)
    if not (tables or roots) or not all(tables.values()):
        return None
    facts = stated_facts(problem.context.premises)
    for families in _choices(tables):
        for variable in [*roots, *(parent for family in families.values() for parent in family.parents)]:
            families.setdefault(variable, Family(variable))
        if sharp and len(families) > len(tables):
            continue
        nodes = set_of(families)
        reasoner = Reasoner(facts, problem.context.system, (Independence(nodes, nodes),), problem.deadline)
        if (found := _markov_order(families, reasoner)) is not None:
            order, markov = found
            graph = Graph({variable: families[variable].parents for variable in order})
            implied = {fact for fact in facts if isinstance(fact, Independence) and _separates(graph, fact)}
            tabled = {formula for family in families.values() for formula in _weak_entries(family)}
            others = tuple(fact for fact in facts if fact not in tabled and fact not in implied)
            return Recognised({each: families[each] for each in order}, markov, others, facts, graph, reasoner)
    return None


def _weak_entries(family: Family) -> list[Formula]:
    """A strict bound says more than its closed interval does, so it also stays among the other premises."""
    return [entry.formula for row in family.bounds.values() for entry in row if entry.relation in WEAK]


def _separates(graph: Graph, statement: Independence) -> bool:
    is_within = (statement.left | statement.right | statement.given) <= set_of(graph.variables)
    return is_within and not open_walk(graph, statement)


def _choices(tables: dict[Variable, list[Family]]) -> Iterator[dict[Variable, Family]]:
    """Guesses at each variable's own table: the one with the most parents, or else the one with the fewest gaps."""
    tried = set()
    for rank in (lambda family: (len(family.parents), len(family.bounds)), lambda family: family.fullness):
        ranked = {variable: sorted(own, key=rank, reverse=True) for variable, own in tables.items()}
        for choice in islice(_without_cycles(ranked), _GRAPHS_TRIED):
            if choice not in tried:
                tried.add(choice)
                yield {family.variable: family for family in choice}


def _without_cycles(ranked: dict[Variable, list[Family]]) -> Iterator[tuple[Family, ...]]:
    """Each variable's first table. Where those form a cycle, one gives way to the next, the emptiest first."""
    pending, tries = [ranked], sum(map(len, ranked.values())) + 1
    while pending and tries:
        ranked, tries = pending.pop(), tries - 1
        try:
            TopologicalSorter({variable: own[0].parents for variable, own in ranked.items()}).prepare()
        except CycleError as error:
            _, *cycle = error.args[1]
            for own in sorted(map(ranked.__getitem__, cycle), key=lambda own: own[0].fullness, reverse=True):
                if len(own) > 1:
                    pending.append(ranked | {own[0].variable: own[1:]})
        else:
            yield tuple(own[0] for own in ranked.values())


def _markov_order(
    families: dict[Variable, Family], reasoner: Reasoner
) -> tuple[list[Variable], dict[Variable, Justification]] | None:
    """Take away childless nodes that their parents screen off from the rest. Any such node will do."""
    rest = dict.fromkeys(reversed(families))
    children = Counter(parent for family in families.values() for parent in family.parents)
    order, markov = [], {}
    while rest:
        everything = set_of(rest)
        statements = {}
        for variable in rest:
            if not children[variable]:
                node, parents = set_of([variable]), set_of(families[variable].parents)
                statements[variable] = Independence(node, everything - node - parents, parents)
        for derivation, (variable, statement) in product((reasoner.direct, reasoner.derivation), statements.items()):
            if not statement.right:
                break
            if justify := derivation(statement):
                markov[variable] = justify
                break
        else:
            return None
        del rest[variable]
        children.subtract(families[variable].parents)
        order.append(variable)
    return order[::-1], markov
