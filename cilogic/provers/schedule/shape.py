"""What a question is made of, which decides the provers that are asked."""

from __future__ import annotations

from typing import NamedTuple

from cilogic.logic import algebra
from cilogic.logic.formulas import (
    TRUE,
    ZERO,
    Announcement,
    CommonBelief,
    Comparison,
    Formula,
    Independence,
    Parameter,
    Term,
    conjuncts,
)
from cilogic.logic.traversal import Syntax, variables_of, walk
from cilogic.provers.independence.purity import asserted_positive, is_pure, is_pure_or_positive, other_premises
from cilogic.systems import is_nested


class Shape(NamedTuple):
    nested: bool  # another agent's likelihood, a likelihood of a likelihood, an announcement or a common belief
    announcements: bool
    common_belief: bool
    independence: bool
    likelihoods: bool
    linear_subject: bool  # the goal or the term
    linear: bool  # the premises too
    variables: int
    pure_subject: bool  # it is a Boolean combination of independences and `positive(...)`, or `false`
    positive: bool  # some premise is a `positive(...)`, and all else speaks of independence alone

    @staticmethod
    def of(premises: tuple[Formula, ...], subject: Formula | Term | None) -> Shape:
        subject = Comparison(subject, ">=", ZERO) if isinstance(subject, Term) else subject or TRUE
        positive = asserted_positive(premises)
        others = other_premises(premises, positive)
        premises = (*others, *[conjuncts(each.premises[0])[0] for each in positive])  # its many conjuncts are all alike
        nodes = list(walk(subject, *premises))
        linear_subject = all(map(_is_linear, walk(subject)))
        return Shape(
            is_nested(subject, *premises),
            any(isinstance(node, Announcement) for node in nodes),
            any(isinstance(node, CommonBelief) for node in nodes),
            any(isinstance(node, Independence) for node in nodes),
            any(isinstance(node, Comparison) for node in nodes),
            linear_subject,
            linear_subject and all(map(_is_linear, nodes)),
            len(variables_of(subject, *premises)),
            is_pure_or_positive(subject),
            bool(positive) and is_pure(subject, *others),
        )


def _is_linear(node: Syntax) -> bool:
    return algebra.linear(node) is not None if isinstance(node, Comparison) else not isinstance(node, Parameter)
