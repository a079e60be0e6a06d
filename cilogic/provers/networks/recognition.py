"""Premises that amount to a network, whose entries are numbers or intervals."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import product
from typing import NamedTuple, TypeAlias

from cilogic.elaborate.premises import Facts, Justification, stated_facts
from cilogic.elaborate.tactics import Tactics
from cilogic.logic import algebra
from cilogic.logic.formulas import DEFAULT_AGENT, WEAK, Formula, Independence, Relation
from cilogic.logic.network import Network, node_from_fractions
from cilogic.logic.readings import conditional, values_of
from cilogic.logic.variables import Variable, members, set_of
from cilogic.provers.independence import graphs
from cilogic.provers.independence.reasoner import Reasoner
from cilogic.provers.independence.triples import Triple, mask, reshape
from cilogic.provers.problem import Problem

Row: TypeAlias = tuple[int, ...]  # the position of each parent's value


class Bound(NamedTuple):
    """`P(variable = its value at this position | a row)  relation  number`, with `=`, `<=` or `>=`."""

    value: int
    relation: Relation
    number: Fraction
    formula: Formula  # as it was written: a premise or a conjunct of one, and a key of `Recognised.facts`


@dataclass(frozen=True, slots=True)
class Family:
    variable: Variable
    parents: tuple[Variable, ...]
    bounds: dict[Row, list[Bound]]  # a row that is missing is unconstrained

    def rows(self) -> Iterator[Row]:
        return product(*[range(len(parent.values)) for parent in self.parents])

    def intervals(self, row: Row) -> list[tuple[Fraction, Fraction]]:
        """The stated ends for each value, within [0, 1]. The row must also sum to 1, which may be impossible."""
        ends = [[Fraction(0), Fraction(1)] for _ in self.variable.values]
        for value, relation, number, _ in self.bounds.get(row, ()):
            if relation != "<=":
                ends[value][0] = max(ends[value][0], number)
            if relation != ">=":
                ends[value][1] = min(ends[value][1], number)
        return [(lower, upper) for lower, upper in ends]

    def point(self, row: Row) -> list[Fraction] | None:
        """The one distribution that the row allows, if there is exactly one."""
        ends = self.intervals(row)
        least, most = (sum(side) for side in zip(*ends, strict=True))
        if not least <= 1 <= most:
            return None
        reachable = [(max(lower, 1 - (most - upper)), min(upper, 1 - (least - lower))) for lower, upper in ends]
        return [lower for lower, _ in reachable] if all(lower == upper for lower, upper in reachable) else None

    def numbers(self) -> list[Fraction] | None:
        """The rows laid end to end, if each is one distribution."""
        numbers: list[Fraction] = []
        for row in self.rows():
            if row not in self.bounds or (point := self.point(row)) is None:
                return None
            numbers += point
        return numbers


@dataclass(frozen=True, slots=True)
class Recognised:
    """The premises hold exactly when the graph's independences, the families' bounds and `others` all do."""

    families: dict[Variable, Family]  # parents first
    markov: dict[Variable, Justification]  # of I(node, the earlier nodes but its parents | parents), unless trivial
    others: tuple[Formula, ...]
    facts: Facts  # each conjunct of a premise
    graph: graphs.Graph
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


def recognise(problem: Problem, roots: Iterable[Variable] = (), points: bool = False) -> Recognised | None:
    """None unless the system derives the Markov statements, and with `points`, each row is one distribution.

    `roots` are nodes even if no premise bounds them.
    """
    facts = stated_facts(problem.context.premises)
    families = _families(facts)
    for variable in [*roots, *(parent for family in list(families.values()) for parent in family.parents)]:
        families.setdefault(variable, Family(variable, (), {}))
    if not families or (points and not all(family.numbers() for family in families.values())):
        return None
    nodes = set_of(families)
    reasoner = Reasoner(facts, problem.context.system, (Independence(nodes, nodes),), problem.deadline)
    if (found := _markov_order(families, reasoner)) is None:
        return None
    order, markov = found
    graph = {1 << variable.index: mask(set_of(families[variable].parents)) for variable in order}
    tabled = {bound.formula for family in families.values() for row in family.bounds.values() for bound in row}
    others = tuple(
        fact
        for fact in facts
        if fact not in tabled and not (isinstance(fact, Independence) and _separates(graph, fact))
    )
    return Recognised({variable: families[variable] for variable in order}, markov, others, facts, graph, reasoner)


def _separates(graph: graphs.Graph, statement: Independence) -> bool:
    triple = Triple.of(statement)
    return not triple.variables & ~sum(graph) and not graphs.active_walk(graph, triple)


def _families(formulas: Iterable[Formula]) -> dict[Variable, Family]:
    """Where a variable is bounded under several sets of conditions, the largest is taken for its parents."""
    found: dict[Variable, dict[tuple[Variable, ...], dict[Row, list[Bound]]]] = defaultdict(dict)
    for formula in formulas:
        claim = conditional(formula)
        if claim is None or claim.relation not in WEAK or claim.likelihood.agent != DEFAULT_AGENT:
            continue
        event, given = values_of(claim.likelihood.event), values_of(claim.likelihood.given)
        number = algebra.ratio(claim.bound)
        if not event or len(event) > 1 or given is None or number.divisors or number.numerator.keys() - {algebra.UNIT}:
            continue
        ((variable, value),), condition = event, dict(given)
        if len(condition) == len(given) and variable not in condition:
            parents = tuple(members(set_of(condition)))
            row = found[variable].setdefault(parents, {}).setdefault(tuple(map(condition.__getitem__, parents)), [])
            row.append(Bound(value, claim.relation, Fraction(number.numerator.get(algebra.UNIT, 0)), formula))
    return {
        variable: Family(variable, *max(tables.items(), key=lambda table: (len(table[0]), len(table[1]))))
        for variable, tables in found.items()
    }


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
