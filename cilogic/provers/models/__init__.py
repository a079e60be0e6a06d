"""Models of any kind, and their confirmation by the model checker."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, TypeAlias, TypeVar

from cilogic.errors import InternalError
from cilogic.kernel import Context
from cilogic.logic.formulas import Formula, Term
from cilogic.logic.measure import Measure
from cilogic.logic.traversal import Syntax, parameters_in, variables_of
from cilogic.logic.variables import Variable
from cilogic.provers.models.unlisted import NetworkDistribution as NetworkDistribution
from cilogic.structures import crosscheck
from cilogic.structures.bottom_up import BottomUp
from cilogic.structures.structure import Structure
from cilogic.syntax.printer import show

Model: TypeAlias = Measure | NetworkDistribution | Structure  # a structure is read at its actual state
ModelT = TypeVar("ModelT", bound=Model)
MaybeModel = TypeVar("MaybeModel", bound=Model | None)


def holds(model: Model, formula: Formula) -> bool:
    if isinstance(model, NetworkDistribution):
        return model.holds(formula)
    if isinstance(model, Structure):
        return BottomUp(model).holds_at(formula, model.actual)
    return crosscheck.holds(model, formula)


def value(model: Model, term: Term) -> Any:
    """A Fraction or SymPy's exact irrational number. None where the term is undefined, or cannot be confirmed."""
    if isinstance(model, NetworkDistribution):
        return crosscheck.value(model.stand_in, term) if model.settles(term) else None
    if isinstance(model, Structure):
        return BottomUp(model).value_at(term, model.actual)
    return crosscheck.value(model, term)


def satisfies(model: Model, formulas: Iterable[Formula]) -> bool:
    return all(holds(model, formula) for formula in formulas)


def satisfying(candidates: Iterable[ModelT], formulas: Sequence[Formula]) -> Iterator[ModelT]:
    """The candidates in which the model checker finds the formulas true. A generator of models need only guess."""
    for candidate in candidates:
        if satisfies(model := covering(candidate, *formulas), formulas):
            yield model


def confirmed(model: ModelT, context: Context, subject: Syntax, *required: Formula) -> ModelT:
    """A prover's model, once it is seen to be one of the context and of these formulas. Any other is a loud failure."""
    model, network = covering(model, *context.premises, subject), context.network
    if isinstance(model, Measure) and network:
        required += tuple(network.axioms())
    elif network and not (isinstance(model, NetworkDistribution) and model.network is network):
        raise InternalError("model-rejected", "a prover's model is not the network's distribution")
    # Intro is about knowledge structures only. A measure is one, with a single class.
    if (
        isinstance(model, Structure)
        and "Intro" in context.system.rules
        and not all(map(model.classes, model.agent_names))
    ):
        raise InternalError("model-rejected", "a prover's model is not a knowledge structure")
    for formula in (*required, *context.premises):
        if not holds(model, formula):
            raise InternalError("model-rejected", f"a prover's model fails `{show(formula)}` in the model checker")
    return model


def arranged(model: MaybeModel, order: Iterable[Variable]) -> MaybeModel:
    """The model with these variables first, in this order. Those that it lacks are constant."""
    if not isinstance(model, Measure):
        return model
    places = {variable: place for place, variable in enumerate(model.variables)}
    variables = tuple(dict.fromkeys([*order, *model.variables]))
    worlds = tuple(tuple(world[places[each]] if each in places else 0 for each in variables) for world in model.worlds)
    return replace(model, variables=variables, worlds=worlds)


def covering(model: ModelT, *parts: Syntax) -> ModelT:
    """The model, with a constant value for each variable and parameter of these formulas that it lacks."""
    if not isinstance(model, Measure):
        return model
    known = set(model.variables)
    added = tuple(variable for variable in variables_of(*parts) if variable not in known)
    numbers = {parameter.name: Fraction(0) for parameter in parameters_in(*parts)}
    if not added and numbers.keys() <= model.parameters.keys():
        return model
    worlds = tuple(world + (0,) * len(added) for world in model.worlds)
    return replace(model, variables=model.variables + added, worlds=worlds, parameters=numbers | model.parameters)
