"""The model checker: building structures, and evaluating formulas in them."""

from __future__ import annotations

import os
import warnings
from collections.abc import Container, Iterable, Mapping, Sequence, Sized
from pathlib import Path
from typing import Any, cast

import numpy as np

from cilogic.api.evaluation import Estimation, Evaluation, EvaluationEverywhere, unused_notices, vacuity_notices
from cilogic.errors import InputError, LimitError, Place, nearest
from cilogic.files import read_text, shipped
from cilogic.logic.formulas import ZERO, Announcement, CommonBelief, Comparison, Formula, Term
from cilogic.logic.network import Network
from cilogic.logic.traversal import Syntax, variables_of, walk
from cilogic.structures import explanation
from cilogic.structures.area import infer
from cilogic.structures.bottom_up import BottomUp
from cilogic.structures.from_arrays import knowledge, kripke
from cilogic.structures.implicit import MAX_SUCCESSORS, SAMPLING_HINT, ImplicitStructure, reachable
from cilogic.structures.methods import Evaluator, agents_in, choose
from cilogic.structures.names import Key
from cilogic.structures.sampled_tree import DEFAULT_SAMPLES, SampledTree
from cilogic.structures.structure import State, StateSpace, Structure
from cilogic.structures.toml_reading import MAX_TOML_BYTES, read_structure
from cilogic.structures.toml_writing import structure_text
from cilogic.structures.top_down import TopDown, modal_depth
from cilogic.structures.updating import updated
from cilogic.structures.vacuity import vacuous_parts
from cilogic.syntax.builder import AnnouncedTerm
from cilogic.syntax.parser import parse_evaluable, parse_formula
from cilogic.syntax.printer import show

__all__ = [
    "DEFAULT_SAMPLES",
    "announce",
    "evaluate",
    "evaluate_everywhere",
    "example_structures",
    "holdem",
    "holdem_structure",
    "implicit_structure",
    "knowledge",
    "kripke",
    "load_structure",
    "network_structure",
    "read_structure",
    "structure_text",
]

METHODS = ("auto", "todo", "kbu", "gbu", "area")
INFERENCES = ("auto", "exact", "sampling")

implicit_structure = ImplicitStructure


def example_structures() -> dict[str, Path]:
    return {path.stem: path for path in sorted((shipped("proofs") / "structures").glob("*.toml"))}


def load_structure(source: str | os.PathLike[str]) -> Structure:
    """The structure in a TOML file, or the shipped example of that name."""
    path, examples = Path(source), example_structures()
    if not os.path.isfile(path) and str(source) in examples:
        path = examples[str(source)]
    elif not os.path.exists(path):
        hint = nearest(str(source), examples) or "the shipped examples are " + ", ".join(examples)
        raise InputError("unreadable-file", "there is no such file or example", Place(str(source)), hint)
    return read_structure(read_text(path, MAX_TOML_BYTES), str(path))


def network_structure(
    network: Network | str | os.PathLike[str],
    observes: Mapping[Key, Iterable[str]],
    about: Iterable[str] | None = None,
    parameters: Mapping[str, object] | None = None,
) -> Structure:
    """The knowledge structure in which a network is the common prior, and each agent observes some variables."""
    from cilogic.formats import load_network
    from cilogic.structures.observers import ObservedNetwork

    return ObservedNetwork(load_network(network), observes, about, parameters)


def evaluate(
    model: StateSpace | str | os.PathLike[str],
    formula: str | Formula | Term,
    state: State = None,
    *,
    method: str = "auto",
    samples: int | None = None,
    seed: int | None = None,
    inference: str | None = None,
    explain: bool = False,
) -> Any:
    """Evaluate a formula or a term.

    At a state, the answer is an `Evaluation`, or from the method `area` an `Estimation`. With no state it is an
    array over all the states: of bools for a formula, and of Fractions (None where undefined) for a term.
    """
    space, asked = _prepare(model, formula, method)
    query = _as_one(asked)
    if method != "area" and inference is not None:
        raise InputError("usage", "an inference is for the method area alone")
    if state is None:
        if explain:
            raise InputError("missing-state", "an explanation is of the value at one state", hint="name the state")
        everywhere = evaluate_everywhere(space, formula, method=method)
        for notice in everywhere.notices:  # which a bare array cannot carry
            warnings.warn(f"notice: {notice}", stacklevel=2)
        return everywhere.values
    state = space.state(state)
    structure = space if isinstance(space, Structure) else None
    if method == "area":
        return _estimate(space, query, state, samples, seed, inference or "auto", explain)
    evaluator: Evaluator
    if isinstance(space, Structure):
        method, evaluator = choose(space, query, method, everywhere=False)
    elif method in ("kbu", "gbu") or any(isinstance(node, CommonBelief) for node in walk(query)):
        space, state = reachable(space, state), 0
        method, evaluator = choose(space, query, method, everywhere=False)
    else:
        method, evaluator = "todo", TopDown(space)
    announcements, query = asked if isinstance(asked, AnnouncedTerm) else ((), query)
    for announcement in announcements:
        if not evaluator.holds_at(announcement, state):
            notice = f"`{show(announcement)}` is false at this state, so it cannot be announced"
            return Evaluation(query, space.state_name(state), None, method, (notice,), structure, announcements)
        evaluator = evaluator.after(announcement)
    value = evaluator.value_at(query, state) if isinstance(query, Term) else evaluator.holds_at(query, state)
    result = Evaluation(query, space.state_name(state), value, method, space.notices, structure, announcements)
    result.notices += _vacuity_notices(evaluator, query, state) + unused_notices(samples, seed)
    if explain:
        result.explanation = explanation.explain(space, evaluator, query, state)
    return result


def evaluate_everywhere(
    model: StateSpace | str | os.PathLike[str], formula: str | Formula | Term, *, method: str = "auto"
) -> EvaluationEverywhere:
    """As `evaluate` with no state, but a result that also names the method and prints as a table."""
    space, asked = _prepare(model, formula, method)
    query = _as_one(asked)
    if method == "area" or not isinstance(space, Structure):
        subject = "ARea" if method == "area" else "an implicit structure"
        raise InputError("missing-state", f"{subject} needs a state to start from", hint="name the state")
    method, evaluator = choose(space, query, method, everywhere=True)
    states = range(space.size)
    announcements, query = asked if isinstance(asked, AnnouncedTerm) else ((), query)
    for announcement in announcements:
        evaluator = evaluator.after(announcement)
    if isinstance(evaluator, BottomUp):
        values = evaluator.value(query).at_each(space.size) if isinstance(query, Term) else evaluator.truth(query)
    elif isinstance(query, Term):
        values = np.array([evaluator.value_at(query, state) for state in states], dtype=object)
    else:
        values = np.fromiter(map(evaluator.predicate(query), states), dtype=bool)
    if announcements:  # a term has no value where they could not be made
        values = np.where(list(map(evaluator.remains, states)), values, np.array(None))
    result = EvaluationEverywhere(query, space, values, method)
    result.announcements = announcements
    result.notices += _vacuity_notices(evaluator, query)
    return result


def announce(model: Structure | str | os.PathLike[str], *announcements: str | Formula) -> Structure:
    """The structure after these public announcements, in order: the states left, with conditioned beliefs."""
    structure = load_structure(model) if isinstance(model, str | os.PathLike) else model
    if not isinstance(structure, Structure):
        raise InputError("usage", "only a structure whose states are all listed can be updated")
    for given in announcements:
        formula = given if isinstance(given, Formula) else parse_formula(given, structure.vocabulary())
        kept = evaluate_everywhere(structure, formula).values
        if structure.actual is not None and not kept[structure.actual]:
            raise InputError("false-announcement", f"`{show(formula)}` is false at the actual state")
        structure = updated(structure, kept)
    return structure


def holdem(formula: str | Formula | Term, board: str, hands: Sequence[str], **options: Any) -> Evaluation | Estimation:
    """Evaluate a formula about a deal of Texas Hold'em. The options are those of `evaluate`."""
    from cilogic.structures import poker

    if isinstance(hands, str) or not isinstance(hands, Sized) or not 2 <= len(hands) <= poker.MAX_PLAYERS:
        raise InputError("bad-deal", f"Hold'em needs one hand for each of 2 to {poker.MAX_PLAYERS} players")
    shown, held = poker.read_table(board, hands)
    if len(shown) == 5 and len(held) == 2:
        return cast(Evaluation | Estimation, evaluate(poker.Showdown(shown), formula, tuple(hands), **options))
    method = options.get("method", "auto")
    table = poker.OpenTable(shown, len(held))
    query = _as_one(_prepare(table, formula, method)[1])
    shallow = modal_depth(query) <= 1 and not any(isinstance(node, CommonBelief) for node in walk(query))
    if method != "area" and not (shallow and table.class_size <= MAX_SUCCESSORS):
        nesting = "" if shallow else " at each level of nesting"
        message = f"each player thinks {table.class_size:,} deals possible{nesting}, too many to answer this exactly"
        raise LimitError("structure-too-large", message, hint=SAMPLING_HINT)
    if method in ("kbu", "gbu"):
        message = f"{method.upper()} needs all the states, which are stored only for two players and a full board"
        raise InputError("method-unsuitable", message, hint="use the method auto or todo")
    return cast(Evaluation | Estimation, evaluate(table, formula, ((), *held), **options))


def holdem_structure(board: str) -> Structure:
    """The two-player structure of a full board, to ask many questions of. A state is named `"As Kd / Kc 3h"`."""
    from cilogic.structures import poker

    shown, _ = poker.read_table(board, ())
    if len(shown) != 5:
        raise InputError("bad-deal", f"the board has {len(shown)} cards, and only a full board's states can be stored")
    return poker.Showdown(shown)


def _prepare(
    model: StateSpace | str | os.PathLike[str], formula: str | Formula | Term, method: str
) -> tuple[StateSpace, Syntax | AnnouncedTerm]:
    _one_of(method, METHODS, "method")
    space = load_structure(model) if isinstance(model, str | os.PathLike) else model
    if not isinstance(space, StateSpace):
        raise InputError("usage", f"expected a structure or the name of one, found {type(space).__name__}")
    asked = formula if isinstance(formula, Formula | Term) else parse_evaluable(formula, space.vocabulary())
    query = _as_one(asked)
    if unknown := [variable.name for variable in variables_of(query) if variable not in space.variables]:
        raise InputError("unknown-name", f"the structure has no variable `{unknown[0]}` with these values")
    agents_in(space, query)
    return space, asked


def _as_one(asked: Syntax | AnnouncedTerm) -> Syntax:
    """For a term after announcements, a formula that reads the same parts of a structure."""
    if not isinstance(asked, AnnouncedTerm):
        return asked
    formula: Formula = Comparison(asked.term, "=", ZERO)
    for announcement in reversed(asked.announcements):
        formula = Announcement(announcement, formula)
    return formula


def _estimate(
    space: StateSpace, query: Syntax, state: State, samples: int | None, seed: int | None, inference: str, explain: bool
) -> Estimation:
    _one_of(inference, INFERENCES, "inference")
    seed = _at_least(seed or 0, 0, "seed")
    tree = SampledTree(space, query, state, None if samples is None else _at_least(samples, 1, "samples"), seed)
    result = Estimation(query, space.state_name(state), tree, infer(tree, inference, seed), seed, explain)
    if isinstance(query, Term) and min(result.value, 1 - result.value) * (tree.samples + 2) < 1.5:
        end = round(result.value)
        result.notices += (f"{tree.samples:,} samples give no estimate nearer to {end}; the value may be far nearer",)
    return result


def _vacuity_notices(evaluator: Evaluator, query: Syntax, state: State = None) -> tuple[str, ...]:
    """For a query that has just been evaluated at the state, or with none, at all states."""
    parts: Iterable[tuple[Syntax, Container[State]]]
    if isinstance(evaluator, TopDown):
        parts = evaluator.vacuous.items()
    else:
        asked = np.zeros(evaluator.structure.size, dtype=bool)
        asked[slice(None) if state is None else state] = True
        parts = vacuous_parts(evaluator, query, lambda: asked)
    places = {part: "this state" if state is not None and state in states else "some states" for part, states in parts}
    return tuple(notice for part, place in places.items() for notice in vacuity_notices([part], place))


def _one_of(given: str, choices: tuple[str, ...], what: str) -> None:
    if given not in choices:
        raise InputError("usage", f"there is no {what} `{given}`", hint="choose from " + ", ".join(choices))


def _at_least(given: object, least: int, what: str) -> int:
    if isinstance(given, bool) or not isinstance(given, int | np.integer) or given < least:
        raise InputError("usage", f"`{what}` must be a whole number, at least {least}")
    return int(given)
