"""MPE: an assignment is the likeliest.

"No assignment is likelier" would be one comparison for each of them, which is far too many. So the logic says that
no guess is right more often. Each variable X has a twin `guess_X`, and a guess is independent of the network:

    P(Cold & Heat | Crack) = m  &  P(Crack) > 0  &
    (I({guess_Cold, guess_Heat}, {Cold, Heat, Crack}) -> P((Cold <-> guess_Cold) & (Heat <-> guess_Heat) | Crack) <= m)

Always guessing x is such a guess, and it is right with probability P(x | Crack).
"""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from cilogic.kernel.core.abbreviations import same
from cilogic.kernel.core.context import Rejection, Step
from cilogic.kernel.core.rule import View
from cilogic.kernel.decisions.elimination import Factor, Values, assigned, cited_order, eliminate, summed
from cilogic.logic.formulas import (
    ZERO,
    And,
    Comparison,
    Formula,
    Iff,
    Implies,
    Is,
    Likelihood,
    Number,
    atom,
    conjunction,
    independence,
)
from cilogic.logic.variables import Variable

if TYPE_CHECKING:
    from cilogic.logic.network import Network


class Maximum(NamedTuple):
    joint: Fraction  # no assignment has a greater `P(x & e)`
    evidence: Fraction  # `P(e)`
    products: Mapping[Variable, Factor]  # from which each greatest value was taken; only provers read these


def mpe(step: Step, cited: list[Formula], view: View) -> None:
    match step.statement:
        case And((Comparison(Likelihood(event, given), "=", Number(value)), *_)):
            assignment, evidence = assigned(event), assigned(given)
        case _:
            raise Rejection("mpe-form", "MPE states `P(x | e) = m`, and that no guess is right more often")
    network, values = view.network(), dict(assignment + evidence)
    if network.parameters or len(values) != len(assignment + evidence):
        raise Rejection("mpe-form", "MPE needs tables of numbers, and explains only variables that are not observed")
    order = cited_order(cited, network, values)
    best = maximum(network, evidence, frozenset(dict(assignment)), order)
    if not best.evidence:
        raise Rejection("impossible-evidence", "the evidence has probability 0")
    if _probability(network, values, order) != best.joint:
        raise Rejection("mpe-not-likeliest", "the assignment falls short of the greatest probability in this order")
    if value != best.joint / best.evidence:
        raise Rejection("mpe-value", "the assignment has another probability")
    if not same(step.statement, expected := likeliest(network, assignment, evidence, value)):
        raise Rejection("mpe-form", "MPE states `P(x | e) = m`, and that no guess is right more often", expected)


@lru_cache(maxsize=1)  # a prover has just asked for the same
def likeliest(network: Network, assignment: Values, evidence: Values, value: Fraction) -> Formula:
    """The formula which says that the assignment has this probability, and that none has more."""
    prefix = "guess_"
    while any(name.startswith(prefix) for name in network.by_name):
        prefix += "_"
    guesses = {variable: Variable(prefix + variable.name, variable.values) for variable, _ in assignment}
    # Two variables that agree about all values but the last agree about that too.
    right = [Iff(Is(each, at), Is(guess, at)) for each, guess in guesses.items() for at in range(len(each.values) - 1)]
    given, bound = atom(dict(evidence)) if evidence else None, Number(value)
    return And(
        Comparison(Likelihood(atom(dict(assignment)), given), "=", bound),
        *([] if given is None else [Comparison(Likelihood(given), ">", ZERO)]),
        Implies(
            independence(guesses.values(), network.nodes),
            Comparison(Likelihood(conjunction(right), given), "<=", bound),
        ),
    )


@lru_cache(maxsize=1)
def maximum(network: Network, evidence: Values, explained: frozenset[Variable], order: tuple[Variable, ...]) -> Maximum:
    """A bound in any order, since a sum of maxima is at least the maximum of the sums."""
    fixed, products = dict(evidence), {}

    def remove(product: Factor) -> Factor:
        if product.axes[0] not in explained:
            return summed(product)
        products[product.axes[0]] = product
        return Factor(product.axes, product.mass.max(0, keepdims=True))

    nodes = [network.nodes[variable] for variable in order]
    mass, _, scale = eliminate(nodes, fixed, [variable for variable in order if variable not in fixed], remove)
    return Maximum(Fraction(mass, scale), _probability(network, fixed, order), products)


def _probability(network: Network, fixed: dict[Variable, int], order: tuple[Variable, ...]) -> Fraction:
    nodes = {variable: network.nodes[variable] for variable in network.ancestral(fixed)}
    mass, _, scale = eliminate(nodes.values(), fixed, [each for each in order if each in nodes and each not in fixed])
    return Fraction(mass, scale)
