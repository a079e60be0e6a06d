"""Deriving likelihoods and independences from a Bayesian network."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from cilogic import systems
from cilogic.api.admissibility import doubt_about
from cilogic.api.evidence import Evidence, Soft, read_given, read_query
from cilogic.api.network_answers import EVERY_MARGINAL, Dependence, Derived, Likelihoods, Query
from cilogic.api.networks import NetworkSource, load_network, load_script, network_in
from cilogic.elaborate.tactics import Tactics
from cilogic.errors import InputError, Place
from cilogic.kernel import Context, Proof
from cilogic.logic.formulas import DEFAULT_AGENT, Formula, Independence, Likelihood, literal
from cilogic.logic.network import Network
from cilogic.logic.traversal import children, is_event
from cilogic.logic.variables import Variable
from cilogic.provers.networks.likelihoods import likelihoods
from cilogic.provers.networks.separation import OpenPath, separation
from cilogic.script.graph_statement import BareGraph
from cilogic.solvers.events import forced_values
from cilogic.syntax.builder import Distribution
from cilogic.syntax.names import name_text
from cilogic.syntax.printer import show
from cilogic.wording import tool

Progress = Callable[[float], None]


def derive(
    network: NetworkSource,
    query: str,
    evidence: Evidence = None,
    *,
    soft: Soft = None,
    system: str | None = None,
    expand: bool = False,
    progress: Progress | None = None,
) -> Derived:
    """Prove `P(event | evidence)`, the distribution `P(X | evidence)`, or `I(X, Y | Z)`, from Ax(B).

    `evidence`, as text or as a dict of values, is added to the query's condition. So is `soft` evidence, such as
    `{"BP": [0.8, 0.15, 0.05]}`. That, and `do(...)` in the condition, make it a query about a changed network.
    The proof is in `bn` while that is cheap and otherwise in `graphoid`, unless `system` names one.
    `expand` makes it strict. `progress` is told what fraction of the work each step was.
    """
    script = load_script(network)
    if isinstance(graph := script.vocabulary.network, BareGraph) and not (evidence or soft):
        from cilogic.api.graphs import derive_from_graph

        return derive_from_graph(network, graph, query, system, expand)
    changed, asked = read_query(network_in(script), query, evidence, soft)
    job = _Job(network, changed, system, expand, progress)
    if isinstance(asked, Independence):
        return job.answer(show(asked), asked)
    if isinstance(asked, Distribution):
        text = f"P({name_text(asked.variable.name)}{'' if asked.given is None else ' | ' + show(asked.given)})"
        return job.answer(text, _each_value([asked.variable], asked.given), (asked.variable,))
    if not isinstance(asked, Likelihood) or asked.agent != DEFAULT_AGENT or not all(map(is_event, children(asked))):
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
    progress: Progress | None = None,
) -> Derived:
    """Prove the distribution of every variable that the evidence leaves open, in one proof."""
    changed, given = read_given(load_network(network), evidence, soft)
    job = _Job(network, changed, system, expand, progress)
    observed = {} if given is None else forced_values(given)
    variables = tuple(each for each in job.network.variables if each not in observed) or tuple(job.network.variables)
    text = EVERY_MARGINAL + ("" if given is None else f" given {show(given)}")
    return job.answer(text, _each_value(variables, given), variables)


def _each_value(variables: Sequence[Variable], given: Formula | None) -> list[list[Likelihood]]:
    return [[Likelihood(literal(each, value), given) for value in range(len(each.values))] for each in variables]


class _Job:
    def __init__(
        self, source: NetworkSource, network: Network, system: str | None, expand: bool, progress: Progress | None
    ) -> None:
        self.source, self.network = source, network
        self.forced, self.expand, self.progress = system is not None, expand, progress
        chosen = systems.system(system or "graphoid")
        if "IND" not in chosen.rules:
            hint = "use `bn` or `graphoid`"
            raise InputError("system-too-weak", f"{chosen.name} has no rules for independence", hint=hint)
        self.tactics = Tactics(Context(chosen, (), self.network))

    def answer(
        self, text: str, asked: Independence | list[list[Likelihood]], variables: tuple[Variable, ...] = ()
    ) -> Derived:
        query = Query(self.source, self.network, text, variables)
        if doubt := doubt_about(self.network, None if isinstance(asked, Independence) else asked[0][0].given):
            return Derived(doubt.verdict, query, doubt.proof, doubt.reason)
        return self._independence(query, asked) if isinstance(asked, Independence) else self._values(query, asked)

    def _values(self, query: Query, groups: list[list[Likelihood]]) -> Derived:
        tactics = self.tactics
        answers = likelihoods(tactics, groups, self.progress)
        lines = [answer.line for answer in answers]
        if answers[0].possible is not None:
            lines.append(answers[0].possible)
        last = tactics.join(lines)
        proof = self._finished(tactics.conclude(tactics.formula(last), last))
        if answers[0].value is None:
            return Derived("undefined", query, proof)
        return Likelihoods(query, proof, len(answers))

    def _independence(self, query: Query, goal: Independence) -> Derived:
        context = self.tactics.context
        found = separation(self.network, goal)
        if isinstance(found, OpenPath):
            from cilogic.provers.networks.dependence import find_dependence

            witness = find_dependence(context, goal, found)
            return Dependence(query, found, self._finished(witness) if witness else None)
        if not context.system.includes(found.needs):
            reason = f"{query.text} is a d-separation, but {context.system.name} lacks rules for it: use graphoid"
            return Derived("unknown", query, None, reason)
        return Derived("proved", query, self._finished(self.tactics.conclude(goal, self.tactics.include(found))))

    def _finished(self, proof: Proof) -> Proof:
        proof = proof if self.forced else systems.relabelled(proof, "bn")
        if self.expand:
            from cilogic.elaborate.strict import strict_proof

            return strict_proof(proof)
        return proof
