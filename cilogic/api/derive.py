"""Deriving likelihoods and independences from a Bayesian network."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import product
from math import prod
from pathlib import Path

from cilogic import systems
from cilogic.api.admissibility import doubt_about
from cilogic.api.evidence import Evidence, Soft, read_given, read_query
from cilogic.api.network_answers import EVERY_MARGINAL, Dependence, Derived, Enclosed, Likelihoods, Query, Tables
from cilogic.api.networks import NetworkSource, load_script, network_in
from cilogic.elaborate.tactics import Tactics
from cilogic.errors import InputError, LimitError, Place
from cilogic.kernel import Context, Proof
from cilogic.logic.formulas import Formula, Independence, Likelihood, conjunction, literal
from cilogic.logic.network import Network
from cilogic.logic.variables import Variable
from cilogic.provers.networks.planning import Work
from cilogic.provers.networks.separation import OpenPath, separation
from cilogic.provers.networks.values import USUAL_DIGITS, best_values, enclosed_values, exact_values
from cilogic.script.graph_statement import BareGraph
from cilogic.solvers.deadline import Deadline
from cilogic.solvers.events import forced_values
from cilogic.syntax.builder import Distribution
from cilogic.syntax.names import name_text
from cilogic.syntax.printer import show
from cilogic.wording import option, tool

Progress = Callable[[float], None]

MAX_DIGITS = 1000
MAX_JOINT_ENTRIES = 20_000  # so that a saved theorem is within the limit on one formula


def derive(
    network: NetworkSource,
    query: str,
    evidence: Evidence = None,
    *,
    soft: Soft = None,
    system: str | None = None,
    expand: bool = False,
    digits: int | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
    notify: Callable[[str], None] | None = None,
) -> Derived:
    """Prove `P(event | evidence)`, the distribution `P(X, Y | evidence)`, or `I(X, Y | Z)`, from Ax(B).

    `evidence`, as text or as a dict of values, is added to the query's condition. So is `soft` evidence, such as
    `{"BP": [0.8, 0.15, 0.05]}`. That, and `do(...)` in the condition, make it a query about a changed network.
    The proof is in `bn`, or in `graphoid` where that is cheaper, unless `system` names one.
    `expand` makes it strict. With `digits`, it proves a lower and an upper bound that agree to so many digits, which is
    far quicker on a large network. After `timeout` seconds the verdict is `unknown`.
    `progress` is told what fraction of the work each step was, and `notify` gets a sentence before slow work starts.
    """
    script = load_script(network)
    if isinstance(graph := script.vocabulary.network, BareGraph) and not (evidence or soft):
        from cilogic.api.graphs import derive_from_graph

        return derive_from_graph(script.inputs, graph, query, system, expand)
    changed, asked = read_query(network_in(script), query, evidence, soft)
    job = _Job(script.inputs, changed, system, digits, _work(expand, timeout, progress, notify))
    if isinstance(asked, Independence):
        return job.answer(show(asked), asked)
    if isinstance(asked, Distribution):
        names = ", ".join(name_text(variable.name) for variable in asked.variables)
        if all(variable.true_value is not None for variable in asked.variables):
            names = f"{{{names}}}"  # without braces, letters make an event
        text = f"P({names}{'' if asked.given is None else ' | ' + show(asked.given)})"
        return job.answer(text, [_each_atom(asked.variables, asked.given)], (asked.variables,))
    if not isinstance(asked, Likelihood) or systems.is_nested(asked):
        hint = f"ask for `P(a | b)` or `I(A, B | C)`; {tool('prove')} takes other formulas"
        raise InputError("bad-query", "this is no likelihood of events, nor an independence", Place.at(query, 0), hint)
    return job.answer(show(asked), [[asked]])


def marginals(
    network: NetworkSource,
    evidence: Evidence = None,
    *,
    soft: Soft = None,
    system: str | None = None,
    expand: bool = False,
    digits: int | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
    notify: Callable[[str], None] | None = None,
) -> Derived:
    """Prove the distribution of every variable that the evidence leaves open, in one proof."""
    script = load_script(network)
    changed, given = read_given(network_in(script), evidence, soft)
    job = _Job(script.inputs, changed, system, digits, _work(expand, timeout, progress, notify))
    observed = {} if given is None else forced_values(given)
    variables = tuple(each for each in changed.own_variables if each not in observed) or tuple(changed.own_variables)
    text = EVERY_MARGINAL + ("" if given is None else f" given {show(given)}")
    tables = tuple((variable,) for variable in variables)
    return job.answer(text, [_each_atom(table, given) for table in tables], tables)


def _each_atom(variables: Sequence[Variable], given: Formula | None) -> list[Likelihood]:
    literals = [[literal(variable, value) for value in range(len(variable.values))] for variable in variables]
    if len(variables) > 1 and (size := prod(map(len, literals))) > MAX_JOINT_ENTRIES:
        raise LimitError("table-too-large", f"the table has {size:,} entries, past the limit of {MAX_JOINT_ENTRIES:,}")
    return [Likelihood(conjunction(parts), given) for parts in product(*literals)]


def _work(expand: bool, timeout: float | None, progress: Progress | None, notify: Callable[[str], None] | None) -> Work:
    deadline = None if timeout is None else Deadline.after(timeout)

    def advance(part: float) -> None:
        if progress:
            progress(part)
        if deadline:
            deadline.check()

    def on_slow() -> None:
        nonlocal notify
        if notify:
            notify(f"the exact answer may take a while; {option('digits', USUAL_DIGITS)} proves bounds far sooner")
        notify = None

    return Work(advance, is_stepwise=expand, on_slow=on_slow)


class _Job:
    def __init__(
        self, inputs: list[Path], network: Network, system: str | None, digits: int | None, work: Work
    ) -> None:
        if digits is not None and (type(digits) is not int or not 1 <= digits <= MAX_DIGITS):
            raise InputError("bad-digits", f"the digits are a whole number from 1 to {MAX_DIGITS:,}, not {digits!r}")
        if digits and network.parameters:
            raise InputError("bad-digits", "the network has parameters, so its answers are formulas and have no digits")
        self.inputs, self.network = inputs, network
        self.forced, self.digits, self.work = system is not None, digits, work
        chosen = systems.system(system or "graphoid")
        if "IND" not in chosen.rules:
            hint = "use `bn` or `graphoid`"
            raise InputError("system-too-weak", f"{chosen.name} has no rules for independence", hint=hint)
        self.context = Context(chosen, (), self.network)

    def answer(self, text: str, asked: Independence | list[list[Likelihood]], tables: Tables = ()) -> Derived:
        query = Query(self.inputs, self.network, text, tables)
        if doubt := doubt_about(self.network, None if isinstance(asked, Independence) else asked[0][0].given):
            return Derived(doubt.verdict, query, doubt.proof, doubt.reason)
        try:
            return self._independence(query, asked) if isinstance(asked, Independence) else self._values(query, asked)
        except LimitError as error:
            if error.code != "timeout":
                raise
            return Derived("unknown", query, None, error.message)

    def _values(self, query: Query, groups: list[list[Likelihood]]) -> Derived:
        if self.digits:
            found = enclosed_values(self.context, groups, self.work._replace(on_slow=lambda: None), self.digits)
        else:  # whoever names a system or asks for strict lines wants that proof, and no other in its place
            prove = exact_values if self.forced or self.work.is_stepwise else best_values
            found = prove(self.context, groups, self.work)
        proof = self._finished(found.proof)
        if not found.is_defined:
            return Derived("undefined", query, proof)
        if found.digits:
            return Enclosed(query, proof, found.digits, found.refusal)
        return Likelihoods(query, proof, sum(map(len, groups)))

    def _independence(self, query: Query, goal: Independence) -> Derived:
        context = self.context
        found = separation(self.network, goal)
        if isinstance(found, OpenPath):
            from cilogic.provers.networks.dependence import find_dependence

            witness = find_dependence(context, goal, found, self.work.advance)
            return Dependence(query, goal, found, self._finished(witness) if witness else None)
        if not context.system.includes(found.needs):
            reason = f"{query.text} is a d-separation, but {context.system.name} lacks rules for it: use graphoid"
            return Derived("unknown", query, None, reason)
        tactics = Tactics(context)
        return Derived("proved", query, self._finished(tactics.conclude(goal, tactics.include(found))))

    def _finished(self, proof: Proof) -> Proof:
        proof = proof if self.forced else systems.relabelled(proof, "bn")
        if self.work.is_stepwise:
            from cilogic.elaborate.strict import strict_proof

            return strict_proof(proof, lambda: self.work.advance(0))
        return proof
