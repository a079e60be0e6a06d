"""MEU: the maximum expected utility of an influence diagram, by backward induction.

A chance node is summed out. A decision goes before anything that it knows. Whatever the strategy, it then averages
the worth of the options, which gives at most the greatest, and exactly that if it chooses only among the greatest.
With a forecast of rain, taking the umbrella is worth 18.2 and leaving it 7, so no strategy gets more than 18.2 there.
"""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from cilogic.kernel.core.abbreviations import same
from cilogic.kernel.core.context import Rejection, Step
from cilogic.kernel.core.rule import View
from cilogic.kernel.decisions.elimination import (
    Factor,
    Values,
    assigned,
    cited_order,
    eliminate,
    entries_within,
    narrowed,
    summed,
)
from cilogic.logic.formulas import (
    DEFAULT_AGENT,
    ONE,
    ZERO,
    And,
    Comparison,
    Formula,
    Independence,
    Is,
    Likelihood,
    Number,
    atom,
)
from cilogic.logic.frozen import Frozen
from cilogic.logic.readings import assignment_of
from cilogic.logic.scopes import Scope
from cilogic.logic.traversal import is_event, variables_of, walk
from cilogic.logic.variables import Variable

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from cilogic.logic.influence import InfluenceDiagram
    from cilogic.logic.network import Entries

MAX_SITUATIONS = 2**24  # times the options, for one decision's rows; and entries, for all the utilities' tables


class Choice(NamedTuple):
    """A decision as backward induction meets it. Its options are on the first axis."""

    axes: tuple[Variable, ...]
    is_best: NDArray[np.bool_]
    mass: Entries  # this and the worth are only for provers and traces
    worth: Entries


class Induction(NamedTuple):
    value: Fraction | None  # None if the evidence is impossible
    choices: Mapping[Variable, Choice]
    unit: int  # a choice's worth over its mass is an expected utility times this


def meu(step: Step, cited: list[Formula], view: View) -> None:
    diagram, statement = view.diagram(), step.statement
    match statement:
        case Comparison(term, "<=" | "=" as relation, Number(value)):
            pass
        case And((Comparison(term, "=" as relation, Number(value)), _)):
            pass
        case _:
            raise Rejection("meu-form", "MEU states that the expected utility is `<=` or `=` a number")
    given = next((node.given for node in walk(term) if isinstance(node, Likelihood)), None)
    evidence = assigned(given)
    expected = valuation(diagram, evidence, relation == "=", value)
    if isinstance(statement, Scope) or not same(statement, expected):
        raise Rejection("meu-term", "this is not the diagram's expected utility", expected)
    if any(variable in diagram.knows for variable, _ in evidence):
        raise Rejection("meu-evidence", "a decision cannot be evidence")
    axioms = [fact for fact in cited if isinstance(fact, Independence)]
    order = cited_order(axioms, diagram, [*diagram.knows, *diagram.valued, *dict(evidence)])
    best = induction(diagram, evidence, order)
    if best.value is None:
        raise Rejection("impossible-evidence", "the evidence has probability 0")
    if relation == "=":
        _require_best_rows(diagram, best, [fact for fact in cited if not isinstance(fact, Independence)])
    if value < best.value or (relation == "=" and value != best.value):
        raise Rejection("meu-value", "backward induction in this order gives another number")


@lru_cache(maxsize=2)  # a prover has just asked for the same
def valuation(diagram: InfluenceDiagram, evidence: Values, is_attained: bool, value: Fraction) -> Formula:
    """The expected utility is at most the value; or it is the value, and the evidence is possible."""
    given = atom(dict(evidence)) if evidence else None
    claim = Comparison(diagram.expected_utility(given), "=" if is_attained else "<=", Number(value))
    return And(claim, Comparison(Likelihood(given), ">", ZERO)) if given is not None and is_attained else claim


@lru_cache(maxsize=1)
def induction(diagram: InfluenceDiagram, evidence: Values, order: tuple[Variable, ...]) -> Induction:
    """A bound in any order that it accepts. Leaving in what a decision does not know only makes the bound higher."""
    fixed, choices = dict(evidence), {}
    free = [variable for variable in order if variable not in fixed]
    for decision, known in diagram.knows.items():
        if not set(known).isdisjoint(free[: free.index(decision)]):
            raise Rejection("meu-order", f"{decision.name} must be cited before all that it knows")

    def remove(product: Factor) -> Factor:
        axes = product.axes
        if axes[0] not in diagram.knows:
            return summed(product).mapped(axes, narrowed)
        choices[axes[0]], rest = _decided(product.mapped(axes, narrowed))
        return rest

    nodes = [diagram.network.nodes[variable] for variable in order if variable not in diagram.knows]
    factors, unit = _utility_factors(diagram)
    mass, worth, _ = eliminate(nodes, fixed, free, remove, factors)
    return Induction(Fraction(worth, mass * unit) if mass else None, Frozen(choices), unit)


def _decided(product: Factor) -> tuple[Choice, Factor]:
    """Take the best options. A term that is the same for every option has no say in that, and stays as it is."""
    import numpy as np

    axes, mass, terms = product
    if len(mass) > 1:
        message = f"{axes[0].name} has an effect on the evidence, or on a node that is cited after it"
        raise Rejection("meu-effect", message)
    nothing = np.zeros((len(axes[0].values), *mass.shape[1:]), dtype=object)
    worth = sum([term for term in terms if len(term) > 1], nothing)
    greatest = worth.max(0, keepdims=True)
    idle = tuple([at for at, length in enumerate(worth.shape) if at and length == 1])
    kept = tuple([axis for at, axis in enumerate(axes) if at not in idle])
    weights = np.broadcast_to(mass, worth.shape)
    choice = Choice(kept, (worth == greatest).squeeze(idle), weights.squeeze(idle), worth.squeeze(idle))
    choice.is_best.flags.writeable = False
    return choice, Factor(axes, mass, [greatest, *[term for term in terms if len(term) == 1]])


def _utility_factors(diagram: InfluenceDiagram) -> tuple[list[Factor], int]:
    """A factor for each set of variables that utilities mention, and their denominator. Every decision is in one."""
    import numpy as np

    from cilogic.kernel.tables.events import truth_values
    from cilogic.logic.network import common_scale

    unit = common_scale({amount.denominator for amount, _ in diagram.utilities}, 1)
    tables: dict[frozenset[Variable], tuple[list[Variable], Entries]] = {}
    room = MAX_SITUATIONS
    unvalued = [(Fraction(0), Is(decision, 0)) for decision in diagram.knows if decision not in diagram.valued]
    for amount, event in (*diagram.utilities, *unvalued):
        values = assignment_of(event)
        variables = variables_of(event) if values is None else list(values)
        if (key := frozenset(variables)) not in tables:
            room -= entries_within(variables, room)
            tables[key] = variables, np.zeros([len(each.values) for each in variables], dtype=object)
        axes, table = tables[key]
        where = truth_values(event, axes) if values is None else tuple([int(values[axis]) for axis in axes])
        table[where] += int(amount.numerator) * (unit // int(amount.denominator))
    ones = np.ones((), dtype=object)
    return [Factor(axes, np.broadcast_to(ones, table.shape), [table]) for axes, table in tables.values()], unit


def _require_best_rows(diagram: InfluenceDiagram, best: Induction, rows: list[Formula]) -> None:
    """In every situation, the rows must leave each decision some option, and none but the best."""
    import numpy as np

    from cilogic.kernel.tables.events import truth_values

    stated: dict[Variable, list[tuple[Formula, dict[Variable, int]]]] = {decision: [] for decision in diagram.knows}
    for row in rows:
        decision, options, situation = _read_row(diagram, row)
        stated[decision].append((options, situation))
    for decision, (own, is_best, _, _) in best.choices.items():
        axes = list(dict.fromkeys([*own, *[variable for _, situation in stated[decision] for variable in situation]]))
        entries_within(axes, MAX_SITUATIONS)
        allowed = np.ones([len(axis.values) for axis in axes], dtype=bool)
        barred = {each: ~truth_values(each, [decision]) for each in {options for options, _ in stated[decision]}}
        for options, situation in stated[decision]:
            allowed[(barred[options], *[situation.get(axis, slice(None)) for axis in axes[1:]])] = False
        if not allowed.any(0).all():
            raise Rejection("meu-rows-clash", f"in some situation, the rows leave {decision.name} no option")
        if (allowed & ~is_best[(..., *[None] * (len(axes) - len(own)))]).any():
            raise Rejection("meu-not-best", f"in some situation, the rows let {decision.name} take a worse option")


def _read_row(diagram: InfluenceDiagram, row: Formula) -> tuple[Variable, Formula, dict[Variable, int]]:
    match row:
        case Comparison(Likelihood(options, given, agent), "=", one) if agent == DEFAULT_AGENT and one == ONE:
            decisions, situation = variables_of(options), dict(assigned(given))
            known = diagram.knows.get(decisions[0]) if len(decisions) == 1 else None
            if known is not None and is_event(options) and all(variable in known for variable in situation):
                return decisions[0], options, situation
    raise Rejection("meu-row", "a strategy's row is `P(options of one decision | values that it knows) = 1`")
