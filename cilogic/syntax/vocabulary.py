"""The names that a text may use."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from cilogic.errors import InputError, nearest
from cilogic.logic.formulas import Formula, Parameter, Term
from cilogic.logic.frozen import Frozen
from cilogic.logic.readings import values_of
from cilogic.logic.variables import Variable
from cilogic.syntax.names import name_text, value_text

if TYPE_CHECKING:
    from cilogic.logic.network import Network


class Vocabulary:
    """Until a variable is declared, any name is a letter. After that an unknown name is an error."""

    def __init__(self, variables: Iterable[Variable] = (), network: Network | None = None) -> None:
        self.variables: dict[str, Variable] = {}
        self.parameters: dict[str, Parameter] = {}
        self.closed = False
        self.network: Network | None = None
        self.remembered: dict[str, Formula | Term] = {}  # what the lexer has already read, by its text
        self.evidence: dict[Variable, int] = {}  # what `evidence[1-9]` in a table counts along
        self.evidence_order: list[Variable] = []
        for variable in variables:
            self.declare(variable)
        if network:
            self.use_network(network)

    def declare(self, variable: Variable) -> None:
        name = variable.name
        if self.variables.get(name, variable) is not variable or name in self.parameters:
            raise InputError("redeclared", f"`{name}` already has another meaning")
        self.remembered.clear()  # `True` may now be a variable
        self.variables[name] = variable
        self.closed = True

    def declare_parameter(self, name: str) -> Parameter:
        if name in self.variables or re.fullmatch(r"P|I|C|K(\d+|_.+)?", name):
            raise InputError("redeclared", f"`{name}` already has another meaning")
        self.remembered.clear()
        return self.parameters.setdefault(name, Parameter(name))

    def use_network(self, network: Network) -> None:
        self.remembered.clear()
        if self.variables or self.parameters:
            for variable in network.variables:
                self.declare(variable)
        else:
            self.variables, self.closed = dict(network.by_name), True
        for parameter in network.parameters:
            self.declare_parameter(parameter.name)
        self.network = network

    def use_evidence(self, formula: Formula) -> None:
        values = values_of(formula)
        if values is None or len(dict(values)) != len(values):
            raise InputError("syntax", "`evidence` takes a conjunction that gives some variables one value each")
        self.evidence, self.evidence_order = Frozen(values), [variable for variable, _ in values]

    def variable(self, name: str) -> Variable:
        if name not in self.variables:
            if self.closed or name in self.parameters:
                raise InputError("unknown-name", f"`{name}` is not a declared variable", hint=self._hint(name))
            self.variables[name] = Variable(name)
        return self.variables[name]

    def _hint(self, name: str) -> str:
        for cut in range(1, min(len(name), 100)):
            for joint, connective in (("u", "or"), ("v", "or"), ("n", "&"), ("", "&")):
                first, second = name[:cut], name[cut + len(joint) :]
                if name[cut:].lower().startswith(joint) and {first, second} <= self.variables.keys():
                    return f"did you mean `{first} {connective} {second}`?"
        known = [*self.variables, *self.parameters]
        return nearest(name, known) or "the variables are " + _some(map(name_text, self.variables))


def unknown_value(variable: Variable, value: str) -> InputError:
    name = name_text(variable.name)
    if variable.is_letter:
        hint = f"write `{name}` or `~{name}`, use `<->` between events, or declare `var {name} in {{...}}`"
    else:
        spellings = [value_text(known) for known in variable.values]
        hint = nearest(value, spellings) or "its values are " + _some(spellings)
    return InputError("unknown-value", f"`{variable.name}` has no value `{value}`", hint=hint)


def _some(names: Iterable[str]) -> str:
    listed = list(names)
    return ", ".join(listed[:12]) + (", ..." if len(listed) > 12 else "")
