"""Choosing an exact evaluator by its estimated cost."""

from __future__ import annotations

from typing import TypeAlias

from cilogic.errors import InputError
from cilogic.logic.formulas import DEFAULT_AGENT, Announcement, CommonBelief, Independence, Likelihood
from cilogic.logic.traversal import Syntax, children, walk
from cilogic.structures.agents import Knowledge
from cilogic.structures.bottom_up import BottomUp
from cilogic.structures.structure import StateSpace, Structure
from cilogic.structures.top_down import TopDown

Evaluator: TypeAlias = BottomUp | TopDown

# Rough costs in nanoseconds. Only their ratios matter, and they decide the speed alone.
_PYTHON_STEP, _PYTHON_ROW = 200, 5_000
_ARRAY_CALL, _ARRAY_STATE, _ARRAY_EDGE = 10_000, 0.3, 3


def agents_in(space: StateSpace, query: Syntax) -> set[str]:
    """The agents that the query is about. An unknown one is an error, even in a part that would be skipped."""
    agents: set[str] = set()
    for node in walk(query):
        if isinstance(node, Likelihood | Independence):
            agents.add(space.agent_name(_whose(node)))
        elif isinstance(node, CommonBelief):
            agents.update(space.group(node.agents))
    return agents


def choose(structure: Structure, query: Syntax, method: str, everywhere: bool) -> tuple[str, Evaluator]:
    """The method that `method` stands for, and its evaluator. `everywhere` asks for all states, not one."""
    general = sorted(name for name in agents_in(structure, query) if not isinstance(structure.agents[name], Knowledge))
    if method == "auto":
        if everywhere or _bottom_up_cost(structure, query) < _top_down_cost(structure, query, 1):
            # Each agent's weights are summed in the form that they already have.
            return "gbu" if general else "kbu", BottomUp(structure)
        method = "todo"
    if method == "kbu" and general:
        message = f"KBU needs a knowledge structure, and agent `{general[0]}` has no classes"
        raise InputError("method-unsuitable", message, hint="use the method gbu or todo")
    if method == "todo":
        return method, TopDown(structure)
    return method, BottomUp(structure.as_kripke() if method == "gbu" else structure)


def _whose(node: Likelihood | Independence) -> str:
    return node.agent if isinstance(node, Likelihood) else DEFAULT_AGENT


def _top_down_cost(structure: Structure, node: Syntax, visits: float) -> float:
    """The paper's n^m, less what memoisation saves: no row is summed twice."""
    cost = visits * _PYTHON_STEP
    if isinstance(node, CommonBelief):
        return float("inf")
    if isinstance(node, Announcement):  # it is also tested at every state that the body reaches
        reached = _top_down_cost(structure, node.body, visits)
        return reached + _top_down_cost(structure, node.announced, min(reached / _PYTHON_STEP, structure.size))
    if isinstance(node, Likelihood | Independence):
        agent = structure.agent(_whose(node))
        rows = min(visits, agent.rows)
        visits = rows * len(agent.weights) / agent.rows
        cost += rows * _PYTHON_ROW + visits * _PYTHON_STEP
    return cost + sum([_top_down_cost(structure, child, visits) for child in children(node)])


def _bottom_up_cost(structure: Structure, query: Syntax) -> float:
    cost = 0.0
    for node in walk(query):
        cost += _ARRAY_CALL + structure.size * _ARRAY_STATE
        if isinstance(node, Likelihood | Independence):
            agent = structure.agent(_whose(node))
            cost += len(agent.weights) * _ARRAY_EDGE
    return cost
