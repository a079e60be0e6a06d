"""Kernel steps for a search that found no state."""

from __future__ import annotations

from collections.abc import Mapping

from cilogic.elaborate.tactics import Tactics, trimmed
from cilogic.errors import InternalError
from cilogic.kernel import Context, Proof
from cilogic.kernel.core.abbreviations import same
from cilogic.logic.formulas import (
    FALSE,
    ZERO,
    Comparison,
    Formula,
    Iff,
    Likelihood,
    Not,
    conjunction,
    disjunction,
    number,
)
from cilogic.provers.linear.certificates import negation, refute
from cilogic.provers.linear.search import Core, Literals, Search, split_off
from cilogic.provers.modal.programs import Demand
from cilogic.provers.modal.tableau import Refutation, Tableau

_NOWHERE = "this holds at no state, so it has probability 0"


class Writer:
    """Premises enter by `add` and never by `once`, so every line that is remembered is a theorem, fit for QUGen."""

    def __init__(self, tableau: Tableau, context: Context) -> None:
        self._tableau, self._tactics = tableau, Tactics(context)
        self._clauses: dict[Literals, int] = {}
        self._exclusions: dict[Demand, int] = {}

    def prove(self, goal: Formula, core: Core) -> Proof:
        """The proof that `find(Not(goal), *premises)` stands for."""
        tactics = self._tactics
        premises = {each: tactics.add(each, "Premise") for each in core.formulas if each in tactics.context.premises}
        sources = {each: premise for premise in premises for each in split_off(premise)[0]}
        lines = self._introspection(core)
        for literals in core.forbidden:
            known = {
                each: premises[each] if each in premises else tactics.add(each, "Prop", premises[sources[each]])
                for each in literals
                if each in sources and isinstance(each, Comparison)
            }
            lines.append(self._refute(self._tableau.refutations[literals], known, goal))
        cited = [*premises.values(), *lines]
        last = next((line for line in cited if same(tactics.formula(line), goal)), None)
        if last is None:
            # A clause has absorbed the premises that it cites, so Prop may do without them.
            needed = Search(self._tableau.deadline).branch([Not(goal), *map(tactics.formula, cited[::-1])])
            kept = [line for line in cited if not isinstance(needed, Core) or tactics.formula(line) in needed.formulas]
            last = tactics.add(goal, "Prop", *kept)
        return trimmed(tactics.conclude(goal, last))

    def _introspection(self, core: Core) -> list[int]:
        instances = self._tableau.instances
        return [self._tactics.once(instances[each], "Intro") for each in core.formulas if each in instances]

    def _clause(self, refutation: Refutation) -> int:
        if refutation.comparisons not in self._clauses:
            self._clauses[refutation.comparisons] = self._refute(refutation, {})
        return self._clauses[refutation.comparisons]

    def _refute(self, refutation: Refutation, known: Mapping[Comparison, int], goal: Formula | None = None) -> int:
        """The line which says that one of the comparisons fails, other than those on the `known` lines."""
        _, program, conflict = refutation
        if len(program.agents) > 1:
            denied = [negation(each) for each in refutation.comparisons if each not in known]
            return self._tactics.add(disjunction(denied), "Ineq", *known.values(), *self._shares(refutation))
        zeros = {
            each: self._exclusion(program.exclusions[each])
            for each in conflict.multipliers
            if each in program.exclusions
        }
        return refute(self._tactics, program.theory.events, conflict, {**known, **zeros}, program.agents[0], goal)

    def _shares(self, refutation: Refutation) -> list[int]:
        """For each of several agents, the greatest value of its share in the weighted sum of the comparisons."""
        lines = []
        for agent in refutation.program.agents:
            if share := refutation.share(agent, refutation.comparisons):
                greatest = -self._tableau.lowest(((agent,), ()), Comparison(share, "<=", ZERO))
                beyond = self._tableau.solve((agent,), [Comparison(share, ">", number(greatest))])
                if not isinstance(beyond, Refutation):
                    raise InternalError("lost-bound", "the modal prover found a state beyond its own bound")
                lines.append(self._clause(beyond))
        return lines

    def _exclusion(self, demand: Demand) -> int:
        """`K(demand) = 0`: the demand is equivalent to `false`, and QUGen takes that theorem one level up."""
        if demand not in self._exclusions:
            tactics, core, event = (
                self._tactics,
                self._tableau.impossible[demand.formulas],
                conjunction(demand.formulas),
            )
            clauses = [self._clause(self._tableau.refutations[literals]) for literals in core.forbidden]
            reasons = [*self._introspection(core), *clauses]
            term, nothing = (Likelihood(each, None, demand.agent) for each in (event, FALSE))
            equivalence = tactics.add(Iff(event, FALSE), "Prop", *reasons, note=_NOWHERE)
            equation = tactics.add(Comparison(term, "=", nothing), "QUGen", equivalence)
            null = tactics.impossible(FALSE, demand.agent)
            self._exclusions[demand] = tactics.add_up(Comparison(term, "=", ZERO), [(1, equation), (1, null)])
        return self._exclusions[demand]
