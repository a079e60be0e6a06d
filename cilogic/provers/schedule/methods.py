"""The provers, in the order in which they are tried. To add one, name it, load it and give it a row."""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum, auto
from functools import partial
from typing import NamedTuple

from cilogic.provers.problem import Prover
from cilogic.provers.schedule.shape import Shape

_FEW, _MANY = 4, 10  # variables


class Method(Enum):
    LINEAR = auto()
    INDEPENDENCE_RULES = auto()
    INDEPENDENCE_WITNESSES = auto()
    INFORMATION = auto()
    FACTORING = auto()
    PARITIES = auto()
    RELEVANCE = auto()  # the premises that share nothing with the question are set apart
    PINNING = auto()
    NETWORK = auto()  # the context's, or else one that the premises amount to
    CREDAL = auto()
    CREDAL_FIRST_TURN = auto()
    MIXTURES = auto()  # an interval network in which some rows are mixtures, with parameters as weights
    SUPPORTS = auto()  # cases on the independences' conditionals and on which atoms are possible, and extreme models
    POLYNOMIAL = auto()
    ANNOUNCEMENTS = auto()
    MODAL = auto()
    COMMON_BELIEF = auto()
    ONE_AGENT = auto()
    UNNESTED = auto()
    RANDOM_STRUCTURES = auto()
    GUESS = auto()  # a few random structures, where any model will do


def load(method: Method, others: Prover, has_network: bool) -> Prover:
    """A prover is imported at its first turn, since loading them all takes longer than most questions.

    One that reduces a question to another hands that to `others`.
    """
    match method:
        case Method.LINEAR:
            from cilogic.provers.linear import part

            return Prover(part.decide, part.bound)
        case Method.INDEPENDENCE_RULES:
            from cilogic.provers.independence import rules

            return Prover(rules.decide, rules.bound)
        case Method.INDEPENDENCE_WITNESSES:
            from cilogic.provers.independence import witnesses

            return Prover(witnesses.decide, witnesses.bound)
        case Method.INFORMATION:
            from cilogic.provers.independence import information

            return Prover(information.decide)
        case Method.FACTORING:
            from cilogic.provers.independence import factoring

            return Prover(factoring.decide)
        case Method.PARITIES:
            from cilogic.provers.independence import witnesses

            return Prover(witnesses.decide_by_parities)
        case Method.RELEVANCE:
            from cilogic.provers.schedule import relevance

            return Prover(partial(relevance.decide, others=others), partial(relevance.bound, others=others))
        case Method.PINNING:
            from cilogic.provers.independence import pinning

            return Prover(pinning.decide, pinning.bound)
        case Method.NETWORK if has_network:
            from cilogic.provers.networks import given_network

            return Prover(partial(given_network.decide, others=others), partial(given_network.bound, others=others))
        case Method.NETWORK:
            from cilogic.provers.networks import stated_network

            return Prover(partial(stated_network.decide, others=others), partial(stated_network.bound, others=others))
        case Method.CREDAL:
            from cilogic.provers import credal

            return Prover(credal.decide, credal.bound)
        case Method.MIXTURES:
            from cilogic.provers import credal

            return Prover(partial(credal.decide, mixtures=True), partial(credal.bound, mixtures=True))
        case Method.CREDAL_FIRST_TURN:
            from cilogic.provers.credal import first_turn

            return Prover(first_turn.decide, first_turn.bound)
        case Method.SUPPORTS:
            from cilogic.provers.polynomial import supports

            return Prover(supports.decide, supports.bound)
        case Method.POLYNOMIAL:
            from cilogic.provers import polynomial

            return Prover(polynomial.decide, polynomial.bound)
        case Method.ANNOUNCEMENTS:
            from cilogic.provers.modal import announcements

            return Prover(partial(announcements.decide, others=others), partial(announcements.bound, others=others))
        case Method.COMMON_BELIEF:
            from cilogic.provers import modal

            return Prover(partial(modal.decide, unfolds=True), partial(modal.bound, unfolds=True))
        case Method.MODAL:
            from cilogic.provers import modal

            return Prover(modal.decide, modal.bound)
        case Method.ONE_AGENT:
            from cilogic.provers.modal import one_agent

            return Prover(one_agent.decide, one_agent.bound)
        case Method.UNNESTED:
            from cilogic.provers.modal import unnested as unnested

            return Prover(partial(unnested.decide, others=others))
        case Method.RANDOM_STRUCTURES | Method.GUESS:
            from cilogic.provers.modal import random_structures

            return Prover(random_structures.guess if method is Method.GUESS else random_structures.decide)


class Turn(NamedTuple):
    method: Method
    system: str | None  # the weakest in which it works; None if it only passes questions on
    share: float  # of the time left. One that runs out gets a second turn when the others have had theirs
    takes: Callable[[Shape], bool] = lambda shape: True


def _has_linear_part(shape: Shape) -> bool:
    return shape.linear_subject and (shape.likelihoods or not shape.independence)


def _uses_independence(shape: Shape) -> bool:
    return shape.independence and shape.linear_subject


def _mixes_independence(shape: Shape) -> bool:
    return _uses_independence(shape) and shape.likelihoods


def _asks_independence(shape: Shape) -> bool:
    return shape.independence and shape.pure_subject


def _may_factor(shape: Shape) -> bool:
    return shape.independence and not shape.linear_subject


def _may_split(shape: Shape) -> bool:
    """The linear prover splits its own questions."""
    return shape.variables > _FEW and (shape.independence or not shape.linear)


def _may_be_network(shape: Shape) -> bool:
    return shape.independence and shape.likelihoods


GIVEN_NETWORK_TURN = Turn(Method.NETWORK, "meas", 1)

NESTED_TURNS = (
    Turn(Method.GUESS, "modal", 0.1),
    Turn(Method.ANNOUNCEMENTS, "modal", 0.9, lambda shape: shape.announcements),
    Turn(Method.MODAL, "modal", 0.8),
    Turn(Method.COMMON_BELIEF, "modal", 0.8, lambda shape: shape.common_belief),
    Turn(Method.ONE_AGENT, "poly+modal", 0.7, lambda shape: not shape.linear),
    Turn(Method.UNNESTED, "modal", 0.7),
    Turn(Method.RANDOM_STRUCTURES, "modal", 0.5),
)

# Of the rows that take a question with one method and system, only the first counts. The more variables there are,
# the earlier come the provers that use structure; on a few, the general ones give shorter proofs and fail quickly.
PLAIN_TURNS = (
    Turn(Method.RELEVANCE, None, 0.9, _may_split),
    Turn(Method.INDEPENDENCE_WITNESSES, "meas", 0.1, lambda shape: shape.positive),
    Turn(Method.INFORMATION, "information", 0.5, lambda shape: shape.positive),
    Turn(Method.FACTORING, "poly", 0.1, _may_factor),
    Turn(Method.PARITIES, "meas", 0.05, lambda shape: _may_factor(shape) and shape.variables > _FEW),
    Turn(Method.MIXTURES, "poly", 0.9, lambda shape: _mixes_independence(shape) and not shape.linear),
    Turn(Method.NETWORK, "graphoid", 0.5, lambda shape: _may_be_network(shape) and shape.variables > _MANY),
    Turn(Method.CREDAL, "credal", 0.9, lambda shape: _mixes_independence(shape) and shape.variables > _FEW),
    Turn(Method.CREDAL_FIRST_TURN, "credal", 0.1, lambda shape: _mixes_independence(shape) and shape.variables <= _FEW),
    Turn(Method.LINEAR, "meas", 0.3, _has_linear_part),
    Turn(Method.NETWORK, "bn", 0.1, lambda shape: _may_be_network(shape) and _FEW < shape.variables <= _MANY),
    Turn(Method.INDEPENDENCE_WITNESSES, "meas", 0.05, _mixes_independence),
    Turn(Method.INDEPENDENCE_RULES, "bn", 0.05, _uses_independence),
    Turn(Method.NETWORK, "bn", 0.1, lambda shape: _may_be_network(shape) and shape.variables <= _FEW),
    Turn(Method.NETWORK, "graphoid", 0.1, _may_be_network),
    Turn(Method.INDEPENDENCE_RULES, "graphoid", 0.015, lambda shape: shape.independence and not shape.likelihoods),
    Turn(Method.INDEPENDENCE_RULES, "graphoid", 0.05, _uses_independence),
    Turn(Method.INFORMATION, "information", 0.5, _asks_independence),
    Turn(Method.CREDAL, "credal", 0.5, _mixes_independence),
    Turn(Method.SUPPORTS, "poly", 0.1, lambda shape: _mixes_independence(shape) and shape.variables < _FEW),
    Turn(Method.SUPPORTS, "poly", 0.8, lambda shape: _mixes_independence(shape) and shape.variables <= _MANY),
    Turn(Method.INDEPENDENCE_WITNESSES, "meas", 0.1, _uses_independence),
    Turn(Method.PINNING, "meas", 0.1, lambda shape: _mixes_independence(shape) and shape.variables > _FEW),
    Turn(Method.POLYNOMIAL, "poly", 0.7, lambda shape: shape.independence or not shape.linear),
    Turn(Method.PINNING, "meas", 0.1, _mixes_independence),
)
