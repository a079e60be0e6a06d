"""What a graph alone implies: `derive` where there are no numbers, and the list of its independences."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from cilogic import systems
from cilogic.api.network_answers import Derived, Query
from cilogic.api.networks import NetworkSource, load_script
from cilogic.elaborate.markov_premises import without_network
from cilogic.elaborate.strict import strict_proof
from cilogic.errors import InputError, LimitError, Place
from cilogic.kernel import Context, Proof
from cilogic.logic.formulas import Independence, Not, conjuncts
from cilogic.logic.measure import Measure
from cilogic.logic.network import Network
from cilogic.provers import models
from cilogic.provers.independence import separators, small_models
from cilogic.provers.independence.dependence import contrast
from cilogic.provers.networks.separation import OpenPath, separation
from cilogic.render.claims import Claim, Conjuncts
from cilogic.render.document import Block, Detail, Document, Json
from cilogic.render.models import World, model_json, model_passage, named_worlds
from cilogic.render.phrases import readable_text
from cilogic.solvers.graphs import Graph
from cilogic.syntax.parser import parse_query
from cilogic.syntax.printer import show
from cilogic.syntax.vocabulary import Vocabulary

MAX_LISTED = 5000
MAX_LISTED_NODES = 200


class FromGraph(Derived):
    """Its proof has the Markov axioms for premises, and so holds whatever the numbers are."""

    def __init__(
        self, verdict: str, query: Query, goal: Independence | None, proof: Proof | None, reason: str | None = None
    ) -> None:
        super().__init__(verdict, query, proof, reason)
        self._goal = goal

    def cross_check(self, max_states: int | None = None) -> str:
        self._cross_check = "skipped", "no numbers were used"
        return self._cross_check[0]

    def traced(self, detail: Detail) -> Document:
        from cilogic.render.paths import with_graph

        return with_graph(super().traced(detail), self._query.network, self._goal)

    def _answer(self) -> list[Block]:
        return [*self._heading(), *(self._claim_lines(self.proof) if self.proof else ())]

    def _claim_lines(self, proof: Proof) -> list[str]:
        return Claim(proof, axioms=proof.context.premises).lines()


class Implied(FromGraph):
    """What `independences` returns."""

    @property
    def independences(self) -> list[str]:
        return list(map(show, conjuncts(self.proof.goal))) if self.proof else []

    def document(self) -> Document:
        return replace(super().document(), subject="")

    def _heading(self) -> list[str]:
        return [] if self.proof else ["the graph implies no independence: an arrow joins every two of its nodes"]

    def _claim_lines(self, proof: Proof) -> list[str]:
        return Conjuncts(proof, len(conjuncts(proof.goal)), axioms=proof.context.premises).lines()

    def _findings_json(self) -> Json:
        return {"independences": self.independences}


class Connected(FromGraph):
    """An independence with an open path. It is refuted by a model of the Markov axioms in which it fails."""

    path: OpenPath
    _goal: Independence

    def __init__(self, query: Query, goal: Independence, path: OpenPath, model: Measure | None) -> None:
        super().__init__("refuted" if model else "unknown", query, goal, None)
        self.path, self._model = path, model

    @property
    def model(self) -> list[World] | None:
        return named_worlds(self._model, False) if self._model else None

    def _answer(self) -> list[Block]:
        lines: list[Block] = [f"{self.verdict}: {self.query} is not a d-separation", f"open path: {self.path}"]
        if (model := self._model) is None:
            cause = f"a node on it has one value, or it has {small_models.MAX_COINS} colliders or more"
            return [*lines, f"there is no countermodel to show: {cause}"]
        values = [f"{show(term)} = {readable_text(models.value(model, term))}" for term in contrast(model, self._goal)]
        sentence = "the graph's Markov axioms hold and it fails"
        return [*lines, model_passage(sentence, "The countermodel", model, False), "where " + " but ".join(values)]

    def _findings_json(self) -> Json:
        return {"path": [variable.name for variable in self.path.nodes], "model": model_json(self._model, False)}


def independences(source: NetworkSource, *, expand: bool = False) -> Implied:
    """Prove `I(X, Y | Z)` for each two nodes of a graph or a network, and each minimal set Z that separates them."""
    script = load_script(source)
    if (network := script.vocabulary.network) is None:
        hint = "add a line such as `graph A -> B, B -> C`"
        raise InputError("no-network", "the script has no graph and no network", Place(script.file), hint)
    found = separators.implied(_graph(network)) if len(network.nodes) <= MAX_LISTED_NODES else None
    if found is None or len(goals := list(islice(found, MAX_LISTED + 1))) > MAX_LISTED:
        message = f"independences are listed up to {MAX_LISTED:,}, and for at most {MAX_LISTED_NODES} nodes"
        raise LimitError("too-many-independences", message, hint="ask for one, such as `I(A, B | C)`")
    proofs = [proof for goal in goals if isinstance(proof := separation(network, goal), Proof)]
    query = Query(script.inputs, network, "the independences that the graph implies")
    return Implied("proved", query, None, _from_axioms(proofs, None, expand) if proofs else None)


def derive_from_graph(inputs: list[Path], graph: Network, text: str, system: str | None, expand: bool) -> Derived:
    goal = parse_query(text, Vocabulary(network=graph))
    if not isinstance(goal, Independence):
        hint = "ask for an independence such as `I(A, B | C)`, or give the tables in a `network`"
        raise InputError("no-numbers", "a graph has no numbers, so only independences follow", Place.at(text, 0), hint)
    query, found = Query(inputs, graph, show(goal)), separation(graph, goal)
    if isinstance(found, OpenPath):
        context = Context(systems.system("bn"), tuple(map(graph.markov_axiom, graph.variables)))
        model = next(small_models.along_walk(_graph(graph), goal, graph.variables), None)
        return Connected(query, goal, found, model and models.confirmed(model, context, goal, Not(goal)))
    if system is not None and not systems.system(system).includes(found.needs):
        reason = f"{query.text} is a d-separation, but {system} lacks rules for it: use graphoid"
        return FromGraph("unknown", query, goal, None, reason)
    return FromGraph("proved", query, goal, _from_axioms([found], system, expand))


def _graph(network: Network) -> Graph:
    return Graph({variable: node.parents for variable, node in network.nodes.items()})


def _from_axioms(proofs: Sequence[Proof], system: str | None, expand: bool) -> Proof:
    whole = without_network(proofs, systems.system(system or "graphoid"))
    whole = whole if system else systems.relabelled(whole, "bn")
    return strict_proof(whole) if expand else whole
