"""Walking over formulas and terms, and rebuilding them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias, TypeVar

from cilogic.logic.formulas import (
    And,
    Announcement,
    CommonBelief,
    Comparison,
    Constant,
    Formula,
    Iff,
    Implies,
    Independence,
    Is,
    Likelihood,
    Negative,
    Not,
    Or,
    Parameter,
    Power,
    Product,
    Quotient,
    Sum,
    Term,
    negative,
    quotient,
)
from cilogic.logic.variables import Variable, members

Syntax: TypeAlias = Formula | Term
SyntaxT = TypeVar("SyntaxT", bound=Syntax)

CONNECTIVES = (Not, And, Or, Implies, Iff)

# For each kind that has parts: how to list them, and how to build the same kind around other parts.
_SHAPES: dict[type, tuple[Callable[[Any], tuple[Any, ...]], Callable[..., Any]]] = {
    Not: (lambda node: (node.operand,), lambda node, *parts: Not(*parts)),
    And: (lambda node: node.operands, lambda node, *parts: And(*parts)),
    Or: (lambda node: node.operands, lambda node, *parts: Or(*parts)),
    Implies: (lambda node: (node.antecedent, node.consequent), lambda node, *parts: Implies(*parts)),
    Iff: (lambda node: (node.left, node.right), lambda node, *parts: Iff(*parts)),
    Comparison: (
        lambda node: (node.left, node.right),
        lambda node, left, right: Comparison(left, node.relation, right),
    ),
    Announcement: (lambda node: (node.announced, node.body), lambda node, *parts: Announcement(*parts)),
    CommonBelief: (lambda node: (node.body,), lambda node, body: CommonBelief(node.threshold, body, node.agents)),
    Likelihood: (
        lambda node: (node.event,) if node.given is None else (node.event, node.given),
        lambda node, event, given=None: Likelihood(event, given, node.agent),
    ),
    Negative: (lambda node: (node.operand,), lambda node, operand: negative(operand)),
    Sum: (lambda node: node.operands, lambda node, *parts: Sum(parts)),
    Product: (lambda node: node.operands, lambda node, *parts: Product(parts)),
    Quotient: (lambda node: (node.dividend, node.divisor), lambda node, *parts: quotient(*parts)),
    Power: (lambda node: (node.base,), lambda node, base: Power(base, node.exponent)),
}


def children(node: Syntax) -> tuple[Any, ...]:
    shape = _SHAPES.get(type(node))
    return shape[0](node) if shape else ()


def rebuild(node: SyntaxT, parts: list[Any]) -> SyntaxT:
    """The same kind of node around other children."""
    shape = _SHAPES.get(type(node))
    return shape[1](node, *parts) if shape else node


def walk(*roots: Syntax) -> Iterator[Syntax]:
    """Every node, parents first and left to right."""
    pending = list(reversed(roots))
    while pending:
        node = pending.pop()
        yield node
        pending.extend(reversed(children(node)))


def likelihoods_in(*roots: Syntax) -> list[Likelihood]:
    """Each once, at any depth, in the order in which they are written."""
    return list(dict.fromkeys(node for node in walk(*roots) if isinstance(node, Likelihood)))


def outer_likelihoods(node: Syntax) -> list[Likelihood]:
    """Left to right, with repeats, and not looking inside them."""
    if isinstance(node, Likelihood):
        return [node]
    return [term for child in children(node) for term in outer_likelihoods(child)]


def parameters_in(*roots: Syntax) -> list[Parameter]:
    """Each once, in the order in which they are written."""
    return list(dict.fromkeys(node for node in walk(*roots) if isinstance(node, Parameter)))


def leaves(*formulas: Formula) -> list[Formula]:
    """The parts that the connectives join, left to right, with repeats."""
    found: list[Formula] = []
    pending = list(reversed(formulas))
    while pending:
        node = pending.pop()
        if type(node) is Is:  # the commonest kinds first, as the kernel calls this for most steps
            found.append(node)
        elif type(node) is Not:
            pending.append(node.operand)
        elif isinstance(node, CONNECTIVES):
            pending += children(node)[::-1]
        else:
            found.append(node)
    return found


def is_event(formula: Formula) -> bool:
    """Whether the formula is purely propositional."""
    return set(map(type, leaves(formula))) <= {Is, Constant}


def variables_of(*roots: Syntax) -> list[Variable]:
    """Every variable mentioned, in order of first appearance."""
    found: dict[Variable, None] = {}
    for node in walk(*roots):
        if isinstance(node, Is):
            found[node.variable] = None
        elif isinstance(node, Independence):
            found.update(dict.fromkeys(members(node.left) + members(node.right) + members(node.given)))
    return list(found)


def depth(root: Syntax) -> int:
    levels, level = 0, [root]
    while level:
        levels += 1
        level = [child for node in level for child in children(node)]
    return levels
