"""Reading a countermodel's rows as a structure, and asking the model checker whether it refutes the claim.

`P(A & ~B) = 1/4` gives a world its probability. `A -> K1(A & ~B) = 1/2` gives agent 1's, at the worlds where A holds.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate
from typing import NamedTuple, TypeAlias

import numpy as np

from cilogic.errors import InputError, LimitError
from cilogic.kernel import Context, Rejection
from cilogic.logic.formulas import (
    DEFAULT_AGENT,
    TRUE,
    Comparison,
    Formula,
    Implies,
    Independence,
    Likelihood,
    Parameter,
    atom,
)
from cilogic.logic.numbers import number_text
from cilogic.logic.readings import assignment_of
from cilogic.logic.traversal import is_event, variables_of, walk
from cilogic.logic.variables import Variable
from cilogic.provers.verdicts.conditions import taken_for_granted
from cilogic.script.document import Refute
from cilogic.script.reader import number_of
from cilogic.solvers.events import knowing, truth
from cilogic.structures.agents import Beliefs
from cilogic.structures.bottom_up import BottomUp
from cilogic.structures.integers import narrowed
from cilogic.structures.structure import Structure
from cilogic.structures.weights import in_proportion
from cilogic.syntax.printer import agent_text, show
from cilogic.syntax.source import Source

MAX_WORLDS = 4096
MAX_DISTRIBUTIONS = 64  # of one agent
_ROW = "write one line for each world, as in `P(A & ~B) = 1/4`"

Weights: TypeAlias = dict[int, Fraction]  # over the worlds, by their numbers


class _Row(NamedTuple):
    agent: str
    where: Formula  # the worlds at which the agent gives this probability
    values: dict[Variable, int]
    weight: Fraction
    source: Source


def require_refutable_by_rows(claim: Formula, context: Context) -> None:
    """Rows say nothing of parameters, and a network with numbers leaves them nothing to choose."""
    if context.network or any(isinstance(node, Parameter) for node in walk(claim, *context.premises)):
        message = "a countermodel cannot be asked for beside a network, or about parameters"
        raise InputError("refute-unsupported", message, hint="state the premises with `assume`, or give a `graph`")


def conditions_of(claim: Formula, context: Context) -> list[Formula]:
    """That each condition is possible. Where one is not, a comparison holds or fails whatever its numbers are."""
    needs = (needs for formula in (*context.premises, claim) for needs in taken_for_granted(formula))
    return list(dict.fromkeys(condition for conditions in needs for condition in conditions))


def check_countermodel(question: Refute, context: Context) -> None:
    """The actual world may be any of those listed."""
    claim = question.claim
    require_refutable_by_rows(claim, context)
    if not question.rows:
        hint = f"between `countermodel` and `end`, {_ROW}"
        raise Rejection("no-answer", "this question has no countermodel", hint=hint)
    if len(question.rows) > MAX_WORLDS:
        raise LimitError("model-too-large", f"a countermodel has at most {MAX_WORLDS:,} lines")
    structure = _structure([_row(*row) for row in question.rows], [claim, *context.premises], context)
    evaluator, candidates = BottomUp(structure), np.ones(structure.size, dtype=bool)
    for premise in context.premises:
        if not (candidates := candidates & evaluator.truth(premise)).any():
            raise Rejection("model-premise", f"the premise `{show(premise)}` is false in this model")
    if not (candidates := candidates & ~evaluator.truth(claim)).any():
        raise Rejection("model-claim", f"`{show(claim)}` is true in this model, so it is not refuted")
    for condition in conditions_of(claim, context):
        if not (candidates := candidates & evaluator.truth(condition)).any():
            message = f"this model makes a condition impossible: it needs `{show(condition)}`"
            raise Rejection("model-vacuous", message, hint="a likelihood has no value where its condition cannot hold")


def _row(formula: Formula, source: Source) -> _Row:
    where, stated = (formula.antecedent, formula.consequent) if isinstance(formula, Implies) else (TRUE, formula)
    match stated:
        case Comparison(Likelihood(event, None, agent), "=", right) if is_event(where):
            values, weight = assignment_of(event), number_of(right)
            if values is not None and weight is not None:
                if weight < 0:
                    raise InputError("model-row", "a probability cannot be negative", source.place())
                return _Row(agent, where, values, weight, source)
    raise InputError("model-row", "a world gives each variable one value, and has a number", source.place(), _ROW)


def _structure(rows: Sequence[_Row], formulas: Sequence[Formula], context: Context) -> Structure:
    named = variables_of(*formulas, *(row.where for row in rows))
    variables = list(dict.fromkeys([*named, *(variable for row in rows for variable in row.values)]))
    # Only the question's agents may be given: another would change what common belief means.
    nodes = [node for node in walk(*formulas) if isinstance(node, Likelihood | Independence)]
    agents = [node.agent if isinstance(node, Likelihood) else DEFAULT_AGENT for node in nodes]
    distributions: dict[str, dict[Formula, Weights]] = {agent: {} for agent in agents or [rows[0].agent]}
    worlds: dict[tuple[int, ...], int] = {}
    for row in rows:
        place = row.source.place()
        if row.agent not in distributions:
            hint = f"it is about {', '.join(map(agent_text, distributions))}"
            raise InputError("model-row", f"the question is not about {agent_text(row.agent)}", place, hint)
        if missing := [variable.name for variable in variables if variable not in row.values]:
            raise InputError("model-row", f"this world gives no value to {', '.join(missing)}", place, _ROW)
        world = worlds.setdefault(tuple(row.values[variable] for variable in variables), len(worlds))
        distribution = distributions[row.agent].setdefault(row.where, {})
        if world in distribution:
            raise InputError("model-row", "this world has already been listed", place)
        distribution[world] = row.weight
    valuations = [dict(zip(variables, world, strict=True)) for world in worlds]
    columns = {variable: np.array([values[variable] for values in valuations]) for variable in variables}
    introspects = "Intro" in context.system.rules
    beliefs = {agent: _beliefs(agent, given, valuations, introspects) for agent, given in distributions.items()}
    return Structure(len(worlds), columns, beliefs)


def _beliefs(
    agent: str, given: dict[Formula, Weights], worlds: Sequence[dict[Variable, int]], introspects: bool
) -> Beliefs:
    name = agent_text(agent)
    if len(given) > MAX_DISTRIBUTIONS:
        raise LimitError("model-too-large", f"an agent has at most {MAX_DISTRIBUTIONS} distributions")
    chosen = []  # at each world, which distribution is the agent's
    for values in worlds:
        found = [index for index, where in enumerate(given) if truth(where, knowing(values))]
        if len(found) != 1:
            message = f"{name} needs one distribution at `{show(atom(values))}`, and has {len(found)}"
            hint = f"`{name}(A & B) = 1/2` holds at every world, and `A -> {name}(A & B) = 1/2` where A is true"
            raise InputError("model-row", message, hint=hint)
        chosen += found
    for index, (where, weights) in enumerate(given.items()):
        whose = "" if (agent, where) == (DEFAULT_AGENT, TRUE) else f" for {name}"
        whose += "" if where == TRUE else f" where `{show(where)}` holds"
        if (total := sum(weights.values())) != 1:
            hint = "write thirds and the like as fractions; a world that is not listed has probability 0"
            message = f"the worlds' probabilities{whose} sum to {number_text(total)}, not 1"
            raise Rejection("model-sum", message, hint=hint)
        if introspects and any(weight and chosen[world] != index for world, weight in weights.items()):
            message = f"the probabilities{whose} reach a world where it does not"
            raise Rejection("model-introspection", message, hint="in this system an agent knows its own probabilities")
    starts = np.array([0, *accumulate(map(len, given.values()))])
    targets = np.array([world for weights in given.values() for world in weights])
    whole = [weight for weights in given.values() for weight in in_proportion(weights.values())]
    return Beliefs(len(worlds), starts, targets, narrowed(np.array(whole, dtype=object)), np.array(chosen))
