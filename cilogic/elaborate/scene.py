"""What a line's reasons have to work with, and what a reason is."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import IntEnum, auto
from typing import NamedTuple, TypeAlias

from cilogic.elaborate.premises import Justification
from cilogic.elaborate.sight import Fact, Sight
from cilogic.logic.formulas import Formula, Likelihood


class Reach(IntEnum):
    """How many new terms an instance may bring in. A search reaches further only if it must."""

    IN_SIGHT = 0
    ONE_NEW = 1
    TWO_NEW = 2


class Stage(IntEnum):
    """The order in which reasons offer their instances. Later ones see the terms that earlier ones brought in."""

    GIVEN = auto()
    CERTAINTIES = auto()
    LEMMAS = auto()
    PRODUCTS = auto()
    SPLITS = auto()
    SIGNS = auto()


@dataclass(slots=True)
class Scene:
    goal: Formula
    sight: Sight
    facts: list[Fact]  # the cited formulas, then what earlier reasons have supplied
    terms: list[Likelihood]  # in sight, one spelling of each
    reach: Reach
    rules: frozenset[str]  # that may be used
    from_cited: Callable[[Formula], Justification | None]  # proves a lemma's premise, if it follows


Instances: TypeAlias = Callable[[Scene], Iterable[Fact]]  # a rule's or a lemma's instances for the terms in sight


class Reason(NamedTuple):
    """A rule or a lemma that stands after `by`."""

    name: str
    sources: tuple[Instances, ...]  # one for each of its forms
    stage: Stage
    # Whether it is a definition that applies here. Arithmetic never needs a definition, yet it is the line's idea.
    defines: Callable[[Scene], bool] = lambda scene: False
    is_law: bool = True  # its instances follow from the cited lines in every model. Those of Ax do not
