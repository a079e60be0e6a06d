"""One question about premises that amount to an interval network: its proofs, and its models."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from math import prod

from cilogic.elaborate.tactics import Tactics
from cilogic.errors import LimitError
from cilogic.kernel import Context, Proof
from cilogic.logic.formulas import Comparison, Formula, Independence, Term
from cilogic.logic.network import Network, node_from_fractions, table_shape
from cilogic.logic.traversal import variables_of, walk
from cilogic.provers import linear, models
from cilogic.provers.bound import Bound
from cilogic.provers.credal.case_splits import CasePlan, CasePlanner, Choices
from cilogic.provers.credal.forms import Form, normalised
from cilogic.provers.credal.intervals import IntervalNetwork, MixtureRow
from cilogic.provers.credal.mixtures import MixedRows
from cilogic.provers.credal.plan_writer import PlanWriter
from cilogic.provers.credal.points import Point, descents
from cilogic.provers.credal.relaxation import RowRelaxation
from cilogic.provers.models import Model, NetworkDistribution
from cilogic.provers.networks import given_network
from cilogic.provers.networks.recognition import Recognised
from cilogic.provers.networks.worlds import MAX_LISTED_WORLDS, listed
from cilogic.provers.problem import Problem, Prover
from cilogic.solvers.rationals import Rational, fraction

_TERMS_PER_SECOND = 3_000  # of a proof, with time to check it again
_RESTARTS = 3
_NUDGES = (0, Rational(1, 10**3), Rational(1, 10**15))


class IntervalQuestion:
    def __init__(self, problem: Problem, recognised: Recognised, subject: Formula | Term, mixed: MixedRows) -> None:
        self.problem, self.recognised, self.subject = problem, recognised, subject
        self.network = network = IntervalNetwork(recognised.families, variables_of(subject), mixed)
        stated = [row for node, family in enumerate(network.families) for row in network.rows(node, family.bounds)]
        self.empty_rows = [row for row in stated if row.is_empty]
        # The search takes a row that nothing fits as unconstrained, so a model must still be tested against it.
        self._mixtures = [row for row in stated if isinstance(row, MixtureRow)]
        limits = {limit.premise for row in mixed.values() for limit in row.limits}
        self.others = tuple(each for each in recognised.others if each not in limits) + tuple(
            bound.formula
            for row in self.empty_rows
            for bound in network.families[row.node].bounds[network.positions(row.node, row.given)]
        )
        self.relaxation = RowRelaxation(network, problem.deadline)
        self.tactics = Tactics(problem.context)
        self.writer = PlanWriter(self.tactics, recognised, self.relaxation)

    def point(self, choices: Choices | None = None) -> Point:
        return Point(self.network, choices or {}, self.problem.deadline)

    def budget(self, share: float) -> int:
        """The terms of a proof that can be written in this share of the time left."""
        return int(_TERMS_PER_SECOND * max(0.5, share * self.problem.deadline.remaining))

    def plan(self, form: Form, share: float = 0.8) -> CasePlan | Choices:
        """Raises LimitError unless the proof can be written in this share of the time left."""
        budget, deadline = self.budget(share), self.problem.deadline.share(0.7 * share)

        def by_cases(claim: Form) -> CasePlan | Choices:
            return CasePlanner(self.relaxation, budget, deadline).run(claim)

        # Along a path of two-valued nodes, plain cases are as few and their steps are shorter.
        if (max(self.network.sizes) > 2 or self._mixtures) and self.relaxation.cost(normalised(form)[1]) is None:
            from cilogic.provers.credal.paths import PathPlanner, path_of

            if path := path_of(self.network, form):
                return PathPlanner(self.network, path, deadline).run(by_cases)
        return by_cases(form)

    def proof(self, goal: Comparison, form: Form, plan: CasePlan) -> Proof:
        """Written afresh: with lines left from an earlier bound, it would have to be trimmed and checked again."""
        writer = PlanWriter(Tactics(self.problem.context), self.recognised, self.relaxation)
        return writer.tactics.conclude(goal, writer.prove(goal, form, plan))

    def lowest(self, numerator: Form, denominator: Form, start: Choices | None = None) -> tuple[Rational, Point] | None:
        """The least value of a ratio that a local search finds. None if its denominator is 0 at the start."""
        deadline, best = self.problem.deadline.share(0.15), None
        restarts = range(_RESTARTS if start is None else 0)  # the seeds of random starting points
        for seed in [None, *restarts]:
            with suppress(LimitError):
                for value, point in descents(Point(self.network, start or {}, deadline, seed), numerator, denominator):
                    best = (value, point) if best is None or value < best[0] else best
        point = self.point(best[1].choices if best else start)
        least = best[0] if best else point.ratio(numerator, denominator)
        return None if least is None else (least, point)

    def model(self, point: Point, *required: Formula) -> Model | None:
        """The distribution of the point or of one near it, in which these and all the premises hold."""
        # Towards the centre, strict bounds hold and more conditions are possible.
        for share in _NUDGES if self.others else _NUDGES[:1]:
            if (model := self._distribution(point.inwards(share))) and models.satisfies(model, required):
                return model
        return None

    def _distribution(self, point: Point) -> Model | None:
        network = self._bayesian(point)
        weights: dict[str, Fraction] = {}
        for row in self._mixtures:
            weights |= row.stated.parameters(point.at(row), self.problem.deadline)
        if prod(self.network.sizes) > MAX_LISTED_WORLDS:
            model = self._unlisted(network)
            if weights and isinstance(model, NetworkDistribution):
                return replace(model, stand_in=replace(model.stand_in, parameters=model.stand_in.parameters | weights))
            return model
        measure = models.covering(replace(listed(network), parameters=weights), self.subject, *self.others)
        return measure if models.satisfies(measure, self.others) else None

    def _bayesian(self, point: Point) -> Network:
        nodes = []
        for variable, family in self.recognised.families.items():
            table_shape(variable, family.parents)  # refuses a table that is too large to list
            rows = self.network.rows(self.network.node[variable], family.rows())
            entries = [fraction(entry) for row in rows for entry in point.at(row)]
            nodes.append(node_from_fractions(variable, family.parents, entries))
        return Network(nodes)

    def _unlisted(self, network: Network) -> Model | None:
        """The values that the question asks about are derived from the network's tables."""
        if any(isinstance(node, Independence) for node in walk(self.subject, *self.others)):
            return None
        inner = Problem(Context(self.problem.context.system, self.others, network), self.problem.deadline)
        rest = Prover(linear.decide, linear.bound)
        if not all(map(linear.is_linear, self.others)):
            from cilogic.provers import polynomial

            rest = Prover(polynomial.decide, polynomial.bound)
        if isinstance(self.subject, Term):
            end = given_network.bound(inner, self.subject, False, rest)
            return end.model if isinstance(end, Bound) else None
        answer = given_network.decide(inner, self.subject, rest)
        return answer if isinstance(answer, NetworkDistribution) else None
