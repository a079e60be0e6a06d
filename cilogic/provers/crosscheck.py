"""Evaluating every line of a checked proof with the model checker. A disagreement is a loud failure."""

from __future__ import annotations

from fractions import Fraction
from functools import reduce
from math import prod
from operator import and_
from random import Random
from typing import TYPE_CHECKING, Any

from cilogic.errors import InternalError
from cilogic.kernel import Derivation, Proof, Step, Table
from cilogic.logic.assignments import count_assignments, value_tuples
from cilogic.logic.formulas import TRUE, Comparison, Formula, Independence, Likelihood, Number, Parameter, conjuncts
from cilogic.logic.readings import assignment_of
from cilogic.logic.scopes import Scope
from cilogic.logic.traversal import variables_of, walk
from cilogic.logic.variables import Variable, VariableSet, members, set_of, union
from cilogic.syntax.printer import show
from cilogic.systems import is_nested

if TYPE_CHECKING:
    from cilogic.logic.network import Network
    from cilogic.structures.crosscheck import NetworkModel
    from cilogic.structures.integers import Array

MAX_STATES = 2**20
SAMPLED_MODELS = 8
SAMPLED_STRUCTURES = 20


def cross_check(proof: Proof, max_states: int = MAX_STATES) -> str | None:
    """Evaluate the lines in models of the premises. Returns None, or the reason that it was skipped."""
    network = proof.context.network
    formulas = [step.statement for step in proof.steps if not isinstance(step.statement, Scope)]
    if is_nested(*formulas, *proof.context.premises):
        is_plain = len(formulas) == len(proof.steps) and "Ax" not in proof.rules_used
        return _in_structures(proof, formulas) if is_plain else "it uses both a network's axioms and agents or nesting"
    if network and (not proof.context.premises or proof.rules_used & {"Ax", "load", "round"}):
        return _in_network(proof, network, max_states)
    return _in_sampled_models(proof, formulas)


def _in_network(proof: Proof, network: Network, max_states: int) -> str | None:
    used = _used_variables(proof)
    if not all(variable in network.nodes for variable in used):
        return "the proof mentions variables outside the network"
    nodes = network.ancestral(used)
    if count_assignments(nodes) > max_states:
        return f"the nodes that the proof uses have more than {max_states:,} states"
    parameters = admissible_parameters(network)
    if parameters is None:
        return "no values of the parameters were found that make the tables probabilities"
    from cilogic.structures.crosscheck import NetworkModel

    model, within = NetworkModel(network, nodes, parameters), set_of(nodes)
    premises = [step.statement for step in proof.steps if step.rule == "Premise"]
    if not all(model.holds(premise) for premise in premises if isinstance(premise, Formula)):
        return "the network's distribution is not a model of the other premises"
    replay, exact = Derivation(proof.context), Derivation(proof.context)
    for number, step in enumerate(proof.steps):
        statement = step.statement
        # Only tables need the kernel again, for their numbers. A rounded one must enclose its exact twin.
        if isinstance(statement, Scope):
            table = exact.table(exact.add(statement, "load" if step.rule == "round" else step.rule, *step.cited))
            agrees = statement.is_factor or model.table_holds(statement, *table.as_array())
            if "round" in proof.rules_used:
                agrees &= _encloses(replay.table(replay.add(statement, step.rule, *step.cited)), table)
        else:
            replay.admit(statement)
            exact.admit(statement)
            if isinstance(statement, Independence):
                statement = _restricted(statement, within)
            agrees = _is_likeliest(statement, model) if step.rule == "MPE" else model.holds(statement)
        if not agrees:
            raise _disagreement(number, step)
    return None


def _is_likeliest(statement: Formula, model: NetworkModel) -> bool:
    """The guesses of MPE are no nodes. What it says of them holds just if no assignment is likelier, so try each."""
    *facts, _ = conjuncts(statement)
    match facts[0]:
        case Comparison(Likelihood(event, given), "=", Number(value)) if all(map(model.holds, facts)):
            return model.greatest_likelihood(variables_of(event), assignment_of(given) or {}) == value
    return False


def _encloses(table: Table, exact: Table) -> bool:
    axes, entries, scale = exact.as_array()
    for values in value_tuples(axes) if table.is_rounded else ():
        low, high = table.bounds(dict(zip(axes, values, strict=True)))
        entry = entries[values]
        if not low <= min(Fraction(int(entry.numerator), int(entry.denominator) * scale), Fraction(1)) <= high:
            return False
    return True


def _used_variables(proof: Proof) -> list[Variable]:
    """A Markov axiom names all the non-descendants, but uses only those that later lines mention."""
    sets = []
    formulas = [] if proof.steps[-1].rule == "MPE" else [proof.goal]
    for step in proof.steps:
        if isinstance(step.statement, Scope):
            sets.append(step.statement.variables)
        elif isinstance(step.statement, Independence):
            fact = step.statement
            sets.append(fact.left | fact.given if step.rule == "Ax" else fact.left | fact.right | fact.given)
        elif step.rule != "MPE":  # which cites the Markov axiom of each node that it is about
            formulas.append(step.statement)
    in_sets = members(union(sets))
    formulas += [variable.event for variable in in_sets if variable.event]
    return members(set_of([*variables_of(*formulas), *[variable for variable in in_sets if not variable.event]]))


def _restricted(fact: Independence, within: VariableSet) -> Independence:
    return Independence(fact.left, fact.right & within, fact.given)


def admissible_parameters(network: Network) -> dict[str, Fraction] | None:
    """Values that make the tables probabilities, if some random ones do."""
    if not network.parameters:
        return {}
    entries = {entry for node in network.nodes.values() for entry in node.entries.flat}
    random = Random(0)
    for attempt in range(200):
        values = [Fraction(random.randint(1, 96), 97 * (1 + attempt // 10)) for _ in network.parameters]
        if all(_evaluate(entry, values) >= 0 for entry in entries):
            return {parameter.name: value for parameter, value in zip(network.parameters, values, strict=True)}
    return None


def _evaluate(entry: Any, values: list[Fraction]) -> Any:
    terms = entry.terms() if hasattr(entry, "terms") else [((), entry)]
    return sum(int(coefficient) * prod(map(pow, values, powers)) for powers, coefficient in terms)


def _in_sampled_models(proof: Proof, formulas: list[Formula]) -> str | None:
    from cilogic.provers.models.sampled_measures import sample_models
    from cilogic.structures.crosscheck import holds

    parameters = [node for node in walk(*formulas) if isinstance(node, Parameter)]
    models = sample_models(proof.context, SAMPLED_MODELS, 0, [*variables_of(*formulas), *dict.fromkeys(parameters)])
    for model in models:
        for number, step in enumerate(proof.steps):
            if not holds(model, formulas[number]):
                raise _disagreement(number, step)
    return None if models else "no model of the premises was found"


def _in_structures(proof: Proof, formulas: list[Formula]) -> str | None:
    """Each line must hold at every state at which the premises that it rests on hold. So a theorem holds at all."""
    from cilogic.provers.models.sampled_structures import sample_structures
    from cilogic.structures.bottom_up import BottomUp

    premises = [formula for formula, step in zip(formulas, proof.steps, strict=True) if step.rule == "Premise"]
    has_model = False
    for structure in sample_structures(proof.context.system, premises, formulas, SAMPLED_STRUCTURES):
        evaluator = BottomUp(structure)
        everywhere = evaluator.truth(TRUE)
        applies: list[Array] = []
        for number, step in enumerate(proof.steps):
            truth = evaluator.truth(formulas[number])
            cited = [applies[line] for line in step.cited]
            applies.append(truth if step.rule == "Premise" else reduce(and_, cited, everywhere))
            if (applies[-1] & ~truth).any():
                raise _disagreement(number, step)
        has_model |= bool(reduce(and_, applies).any())
    return None if has_model else "no model of the premises was found"


def _disagreement(number: int, step: Step) -> InternalError:
    message = f"CROSS-CHECK FAILED: the kernel accepted step {number + 1}, `{show(step.statement)[:300]}`, "
    hint = "do not trust this result; it is a fault in cilogic"
    return InternalError("cross-check-failed", message + "but the model checker finds it false", hint=hint)
