"""The provers, in the order in which they are tried. To add one, add a row."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from cilogic.logic import algebra
from cilogic.logic.formulas import (
    ZERO,
    Comparison,
    Formula,
    Independence,
    Parameter,
    Term,
)
from cilogic.logic.traversal import variables_of, walk
from cilogic.systems import is_nested

_FEW, _MANY = 4, 10  # variables


class Shape(NamedTuple):
    """What a question is made of."""

    nested: bool  # another agent's likelihood, a likelihood of a likelihood, an announcement or a common belief
    independence: bool
    likelihoods: bool
    linear_subject: bool  # the goal or the term
    linear: bool  # the premises too
    variables: int

    @staticmethod
    def of(premises: tuple[Formula, ...], subject: Formula | Term) -> Shape:
        subject = Comparison(subject, ">=", ZERO) if isinstance(subject, Term) else subject
        nodes = list(walk(subject, *premises))
        linear_subject = all(map(_is_linear, walk(subject)))
        return Shape(
            is_nested(subject, *premises),
            any(isinstance(node, Independence) for node in nodes),
            any(isinstance(node, Comparison) for node in nodes),
            linear_subject,
            linear_subject and all(map(_is_linear, nodes)),
            len(variables_of(subject, *premises)),
        )


def _is_linear(node: object) -> bool:
    return algebra.linear(node) is not None if isinstance(node, Comparison) else not isinstance(node, Parameter)


class Engine(NamedTuple):
    """A module of `cilogic.provers` with `decide(problem, goal)`, `bound(problem, term, upper)` or both."""

    module: str
    system: str  # the weakest in which it works
    share: float  # of the time left, at first. One that runs out gets another turn when the others have had theirs
    takes: Callable[[Shape], bool]
    nested: bool = False  # it is for nested questions, which no other engine takes


def _has_linear_part(shape: Shape) -> bool:
    return shape.linear_subject and (shape.likelihoods or not shape.independence)


def _uses_independence(shape: Shape) -> bool:
    return shape.independence and shape.linear_subject


def _mixes_independence(shape: Shape) -> bool:
    return _uses_independence(shape) and shape.likelihoods


def _may_be_network(shape: Shape) -> bool:
    return shape.independence and shape.likelihoods


# It turns a network in the context into premises, and asks the others.
GIVEN_NETWORK = Engine("networks.given_network", "meas", 1, lambda shape: True)

# Of the rows that take a question with one module and system, only the first counts. The more variables there are,
# the earlier come the provers that use structure; on a few, the general ones give shorter proofs and fail quickly.
ENGINES = (
    Engine("modal", "modal", 0.8, lambda shape: True, nested=True),
    Engine("modal.one_agent", "poly+modal", 0.7, lambda shape: not shape.linear, nested=True),
    Engine("modal.plain_part", "modal", 0.7, lambda shape: True, nested=True),
    Engine("modal.chance", "modal", 0.5, lambda shape: True, nested=True),
    Engine(
        "networks.stated_network", "graphoid", 0.5, lambda shape: _may_be_network(shape) and shape.variables > _MANY
    ),
    Engine("credal", "credal", 0.9, lambda shape: _mixes_independence(shape) and shape.variables > _FEW),
    Engine("credal.beyond_ind", "credal", 0.1, lambda shape: _mixes_independence(shape) and shape.variables <= _FEW),
    Engine("linear.part", "meas", 0.3, _has_linear_part),
    Engine(
        "networks.stated_network", "bn", 0.1, lambda shape: _may_be_network(shape) and _FEW < shape.variables <= _MANY
    ),
    Engine("independence.witnesses", "meas", 0.05, _mixes_independence),
    Engine("independence.rules", "bn", 0.05, _uses_independence),
    Engine("networks.stated_network", "bn", 0.1, lambda shape: _may_be_network(shape) and shape.variables <= _FEW),
    Engine("networks.stated_network", "graphoid", 0.1, _may_be_network),
    Engine("independence.rules", "graphoid", 0.05, _uses_independence),
    Engine("credal", "credal", 0.5, _mixes_independence),
    Engine("independence.witnesses", "meas", 0.1, _uses_independence),
    Engine("independence.pinning", "meas", 0.1, lambda shape: _mixes_independence(shape) and shape.variables > _FEW),
    Engine("polynomial", "poly", 0.7, lambda shape: shape.independence or not shape.linear),
    Engine("independence.pinning", "meas", 0.1, _mixes_independence),
)
