"""Formulas, terms and table scopes as text that parses back to the same thing."""

from __future__ import annotations

from cilogic.logic.formulas import (
    DEFAULT_AGENT,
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
    Number,
    Or,
    Parameter,
    Power,
    Product,
    Quotient,
    Sum,
    Term,
    negative,
)
from cilogic.logic.numbers import number_text
from cilogic.logic.positivity import with_positives
from cilogic.logic.scopes import Scope
from cilogic.logic.variables import Variable, VariableSet, members
from cilogic.syntax.names import name_text, value_text, variable_text

# How tightly a piece of text binds.
IFF, IMPLIES, OR, AND, COMPARISON, UNARY = range(6)
SUM, PRODUCT, SIGNED, POWER, PRIMARY = range(6, 11)


def show(node: Formula | Term | Scope, at_least: int = IFF) -> str:
    """The text of `node`, in brackets if it binds more loosely than `at_least`."""
    match node:
        case Is(variable, value):
            return variable_text(variable.name) if variable.is_letter and not value else _equation(variable, value)
        case Likelihood(event, given, agent):
            condition = "" if given is None else f" | {show(given)}"
            return f"{agent_text(agent)}({show(event)}{condition})"
        case And(operands) if Comparison in map(type, operands):
            parts = list(map(_conjunct, with_positives(operands, fewest=2)))  # that of one is as short spelt out
            text, level = " & ".join(parts), AND if len(parts) > 1 else UNARY
        case And(operands):
            text, level = " & ".join([show(operand, COMPARISON) for operand in operands]), AND
        case Number(value):
            text = number_text(value)
            level = PRODUCT if "/" in text else SIGNED if value < 0 else PRIMARY
        case Comparison(left, relation, right):
            text, level = f"{show(left)} {relation} {show(right)}", COMPARISON
        case Not(Is(variable, value)) if not variable.is_letter:
            return _equation(variable, value, "!=")
        case Not(operand):
            return "~" + show(operand, UNARY)
        case Implies(antecedent, consequent):
            text, level = f"{show(antecedent, OR)} -> {show(consequent, IMPLIES)}", IMPLIES
        case Iff(left, right):
            text, level = f"{show(left, IMPLIES)} <-> {show(right, IMPLIES)}", IFF
        case Or(operands):
            text, level = " or ".join([show(operand, AND) for operand in operands]), OR
        case Sum((first, *rest)):
            text, level = show(first, PRODUCT) + "".join([_summand(term) for term in rest]), SUM
        case Product((first, *rest)):
            head = show(first, SIGNED if isinstance(first, Product) else PRODUCT)
            text, level = "*".join([head, *[show(factor, POWER) for factor in rest]]), PRODUCT
        case Quotient(dividend, divisor):
            text, level = f"{show(dividend, PRODUCT)}/{show(divisor, POWER)}", PRODUCT
        case Negative(term):
            text, level = "-" + show(term, POWER), SIGNED
        case Power(base, exponent):
            text, level = f"{show(base, PRIMARY)}^{exponent}", POWER
        case Independence(first_set, second_set, given_set):
            condition = f" | {set_text(given_set)}" if given_set else ""
            return f"I({set_text(first_set)}, {set_text(second_set)}{condition})"
        case Constant(truth):
            return "true" if truth else "false"
        case Parameter(name):
            return name_text(name)
        case Announcement(announced, body):
            return f"[{show(announced)}] {show(body, UNARY)}"
        case CommonBelief(threshold, body, agents):
            group = "{" + ", ".join(map(value_text, agents)) + "}" if agents else ""
            return f"C{group}({show(body)})" if threshold == 1 else f"C{group}[{number_text(threshold)}]({show(body)})"
        case Scope():
            condition = f" | {members_text(node, node.given)}" if node.given else ""
            return f"{scope_head(node)}({members_text(node, node.event)}{condition})"
        case _:
            raise TypeError(f"not a formula or a term: {node!r}")
    return f"({text})" if level < at_least else text


def _conjunct(part: Formula | VariableSet) -> str:
    return f"positive({set_text(part)[1:-1]})" if isinstance(part, VariableSet) else show(part, COMPARISON)


def agent_text(agent: str) -> str:
    if agent == DEFAULT_AGENT:
        return "P"
    return f"K{agent}" if agent.isascii() and agent.isdigit() else f"K_{value_text(agent)}"


def set_text(variables: VariableSet) -> str:
    names = [variable_text(variable.name) for variable in members(variables)]
    return names[0] if len(names) == 1 else "{" + ", ".join(names) + "}"


def declaration_text(variable: Variable) -> str:
    """What follows `var` in the variable's declaration."""
    name = '"in"' if variable.name == "in" else name_text(variable.name)
    return name if variable.is_letter else f"{name} in {{{', '.join(map(value_text, variable.values))}}}"


def event_variable(event: Formula) -> Variable:
    """The variable `[event]` of a table. Its name is its text."""
    return Variable(f"[{show(event)}]", event=event)


def member_text(variable: Variable) -> str:
    return variable.name if variable.event else variable_text(variable.name)


def _equation(variable: Variable, value: int, sign: str = "=") -> str:
    return f"{member_text(variable)}{sign}{value_text(variable.values[value])}"


def _summand(term: Term) -> str:
    match term:
        case Negative(operand):
            return f" - {show(operand, PRODUCT)}"
        case Number(value) | Product((Number(value), *_)) if value < 0:
            return f" - {show(negative(term), PRODUCT)}"
    return f" + {show(term, PRODUCT)}"


def scope_head(scope: Scope) -> str:
    return "table f" if scope.is_factor else "table P"


def members_text(scope: Scope, variables: VariableSet) -> str:
    """The variables that range over their values, then the fixed ones."""
    listed = members(variables)
    free = [member_text(variable) for variable in listed if variable not in scope.fixed]
    fixed = [_equation(variable, scope.fixed[variable]) for variable in listed if variable in scope.fixed]
    return ", ".join(free + fixed)
