"""Which variables a formula or a proof ties to their domains.

`I(X, Y)` and `positive(X, Y)` can be read whatever values X has, and `P(X=a) > 0` cannot.
"""

from __future__ import annotations

from collections.abc import Mapping

from cilogic.kernel import Proof
from cilogic.logic.formulas import And, Independence, Is, conjunction
from cilogic.logic.positivity import positivity, with_positives
from cilogic.logic.scopes import Scope
from cilogic.logic.traversal import Syntax, SyntaxT, children, rebuild, variables_of
from cilogic.logic.variables import EMPTY, Variable, VariableSet, set_of, union
from cilogic.provers.independence.purity import outside_positive

# A step by one of these stays an instance of its rule if a variable whose values it does not name gets other values.
_BLIND = frozenset({"Premise", "Prop", "MP", "SYM", "DEC", "WU", "CON", "TRIV", "INFO", "INT"})


def with_named_values(*parts: Syntax) -> VariableSet:
    """The variables that stand anywhere but inside `I` and `positive`."""
    return set_of(node.variable for node in outside_positive(parts) if isinstance(node, Is))


def tied_by(proof: Proof) -> VariableSet:
    """The variables whose domains may matter. The proof stays one whatever finite domains the others are given."""
    network = proof.context.network or proof.context.diagram
    tied = [set_of(network.nodes) if network and proof.uses_network else EMPTY]
    for step in proof.steps:
        if isinstance(step.statement, Scope):
            tied.append(step.statement.variables)
        elif step.rule in _BLIND:
            tied.append(with_named_values(step.statement))
        else:
            read = [step.statement, *(proof.steps[line].statement for line in step.cited)]
            tied.append(set_of(variables_of(*[each for each in read if not isinstance(each, Scope)])))
    return union(tied)


def with_variables(node: SyntaxT, others: Mapping[Variable, Variable]) -> SyntaxT:
    """The same text, read with other variables in place of some whose values it does not name."""

    def replaced(variables: VariableSet) -> VariableSet:
        return set_of(others.get(each, each) for each in variables)

    result: Syntax
    if isinstance(node, Independence):
        result = Independence(replaced(node.left), replaced(node.right), replaced(node.given))
    elif isinstance(node, And):
        result = conjunction(
            positivity(replaced(part)) if isinstance(part, VariableSet) else with_variables(part, others)
            for part in with_positives(node.operands)
        )
    else:
        result = rebuild(node, [with_variables(child, others) for child in children(node)])
    return result  # type: ignore[return-value]
