"""From the provers' answers to a verdict: a proof from impossible premises, or about an impossible condition, is
no success, and a countermodel should show what is really wrong."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from fractions import Fraction

from cilogic import systems
from cilogic.elaborate.premises import stated
from cilogic.errors import InternalError
from cilogic.kernel import Proof, check
from cilogic.logic.conditions import guards
from cilogic.logic.formulas import (
    DEFAULT_AGENT,
    FALSE,
    ONE,
    ZERO,
    Comparison,
    Formula,
    Implies,
    Is,
    Likelihood,
    Not,
    Term,
    conjunction,
    disjunction,
)
from cilogic.logic.measure import Measure
from cilogic.logic.traversal import is_event, leaves, walk
from cilogic.provers import models
from cilogic.provers.bound import Bound
from cilogic.provers.models import Model
from cilogic.provers.problem import GaveUp, Problem
from cilogic.provers.schedule import Search
from cilogic.solvers.deadline import Deadline
from cilogic.syntax.printer import show
from cilogic.systems import is_nested

_POLISH_SECONDS = 2.0  # for a better countermodel or a hint, once the verdict is known


@dataclass(slots=True)
class Finding:
    verdict: str
    proofs: dict[str, Proof] = field(default_factory=dict)
    model: Model | None = None  # a countermodel, or one that shows the premises and the conditions possible
    notes: list[str] = field(default_factory=list)
    reason: str | None = None  # why the verdict is `unknown`
    minimal: bool = False  # every premise in the proof of `inconsistent` is needed
    ends: tuple[Bound, ...] = ()  # of `bounds`: the lower and the upper


class Judge:
    """With `forced`, what was asked is proved in the problem's system. Side questions may always use any other."""

    def __init__(self, problem: Problem, forced: bool) -> None:
        self._problem, self._forced = problem, forced
        strongest = systems.combine([systems.system("poly"), problem.context.system])
        self._free = replace(problem, context=replace(problem.context, system=strongest))

    def prove(self, goal: Formula) -> Finding:
        answer = Search(self._problem, not self._forced).decide(goal)
        if isinstance(answer, GaveUp):
            return Finding("unknown", reason=answer.reason)
        if not isinstance(answer, Proof):
            return self._refuted(goal, answer)
        if goal == FALSE:
            return self._inconsistent(answer)
        possible = self._possibility(goal)
        if isinstance(possible, Finding):
            return possible
        if isinstance(possible, GaveUp):
            doubt = "consistent and allow the goal's conditions" if guards(goal) else "consistent"
            note = f"it was not settled whether the premises are {doubt}, so the goal may hold vacuously"
            return Finding("proved", {"goal": answer}, notes=[f"{note}: {possible.reason}"])
        return Finding("proved", {"goal": answer}, possible)

    def sat(self) -> Finding:
        answer = Search(self._problem, not self._forced).decide(FALSE)
        if isinstance(answer, GaveUp):
            return Finding("unknown", reason=answer.reason)
        if isinstance(answer, Proof):
            return self._inconsistent(answer)
        model, notes = self._with_conditions(self._free, FALSE, answer)
        return Finding("satisfiable", model=model, notes=notes)

    def bounds(self, term: Term) -> Finding:
        search = Search(self._problem, not self._forced)
        answer = search.bounds(term)
        if isinstance(answer, Proof) and answer.goal == FALSE:
            return self._inconsistent(answer)
        lower, upper = (Bound(term, False), Bound(term, True)) if isinstance(answer, Proof) else answer
        possible = lower.model or upper.model or self._possibility(Comparison(term, ">=", ZERO))
        if isinstance(possible, Finding):
            return possible
        if isinstance(answer, Proof):
            if not isinstance(possible, GaveUp):
                raise InternalError("cross-check", "a term was proved to have no value, and has one in a model")
            return Finding("unknown", reason=f"the term has no value, but the cause was not found: {possible.reason}")
        proofs = {name: end.proof for name, end in (("lower", lower), ("upper", upper)) if end.proof}
        if isinstance(possible, GaveUp):
            note = "no model was found in which the term has a value, so these bounds may hold vacuously"
            return Finding("unknown", proofs, None, [note] * bool(proofs), search.gave_up().reason, ends=(lower, upper))
        possible = models.covering(possible, term)
        reached = models.value(possible, term) if isinstance(possible, Measure) and not is_nested(term) else None
        if isinstance(reached, Fraction):
            lower, upper = (end if end.model else end.with_model(possible) for end in (lower, upper))
        finding = Finding("proved", proofs, possible, ends=(lower, upper))
        if any(not end.tight and (search.was_cut_short or not end.proof) for end in finding.ends):
            finding.verdict, finding.reason = "unknown", search.gave_up().reason
        elif not proofs:
            finding.verdict, finding.reason = "unknown", "the term seems to have no bound, and no proof can state that"
        if any(end.tight and end.value is None for end in finding.ends):
            finding.notes.append("that an end has no bound is the search's finding; the kernel did not check it")
        return finding

    def _ask(self, problem: Problem, goal: Formula) -> Proof | Model | GaveUp:
        return Search(problem, weakest=True).decide(goal)

    def _possibility(self, goal: Formula) -> Model | Finding | GaveUp:
        """A model in which the goal's comparisons have values, or the verdict that there is none."""
        if not (conditions := guards(goal)):
            answer = self._ask(self._free, FALSE)
            return self._inconsistent(answer) if isinstance(answer, Proof) else answer
        answer = self._ask(self._free, _denial(conditions))
        if not isinstance(answer, Proof):
            return answer
        consistent = self._ask(self._free, FALSE)
        if isinstance(consistent, Proof):
            return self._inconsistent(consistent)
        # Conditions that exclude each other do no harm unless they stand in one comparison.
        groups = [[condition] for condition in conditions] + [guards(leaf) for leaf in leaves(goal)]
        for group in dict.fromkeys(map(tuple, filter(None, groups))):
            part = answer if list(group) == conditions else self._ask(self._free, _denial(list(group)))
            if isinstance(part, GaveUp):
                return part
            if isinstance(part, Proof):
                doubt = ["it was not settled whether the premises are consistent"] * isinstance(consistent, GaveUp)
                return Finding("undefined", {"undefined": part}, notes=doubt)
        return consistent

    def _inconsistent(self, proof: Proof) -> Finding:
        """Drop one premise after another for as long as the rest still conflict."""
        needed: set[Formula] = set()
        minimal = True
        while candidates := [premise for premise in proof.premises_used if premise not in needed]:
            rest = self._free.with_premises([premise for premise in proof.premises_used if premise != candidates[0]])
            answer = self._ask(replace(rest, deadline=rest.deadline.share(0.5)), FALSE)
            if isinstance(answer, Proof):
                proof = answer
            else:
                needed.add(candidates[0])
                minimal &= not isinstance(answer, GaveUp)
        context = self._problem.context
        if not (self._forced and context.system.includes(proof.needs)):
            context = replace(context, system=proof.context.system)
        proof = proof if proof.context == context else check(context, FALSE, proof.steps)
        return Finding("inconsistent", {"inconsistent": proof}, minimal=minimal)

    def _refuted(self, goal: Formula, model: Model) -> Finding:
        finding, problem = Finding("refuted"), self._free
        if not models.satisfies(model, conditions := guards(goal)):
            guarded = Implies(conjunction(conditions), goal)
            answer = self._ask(problem, guarded)
            if isinstance(answer, Proof | GaveUp):
                possible = self._possibility(goal)
                if isinstance(possible, Finding):
                    return possible
                if isinstance(answer, Proof) and not isinstance(possible, GaveUp):
                    finding.proofs["when_possible"] = answer
                    finding.notes.append(f"the goal holds whenever the condition is possible: {show(guarded)}")
                else:
                    finding.notes.append(f"`{show(guarded.antecedent)}` fails here; the other case was not settled")
            else:
                model, problem = answer, problem.assuming(*conditions)
        finding.model, _ = self._with_conditions(problem, goal, model)
        finding.notes += self._knowledge_hint(goal) or self._bare_event_hint(goal)
        return finding

    def _with_conditions(self, problem: Problem, goal: Formula, model: Model) -> tuple[Model, list[str]]:
        """A model in which as many of the premises' conditions are possible as can be, and a note on the others."""
        conditions = guards(*problem.context.premises)
        problem = replace(problem, deadline=self._polishing())
        if isinstance(model, models.NetworkDistribution) or models.satisfies(model, conditions):
            return model, []
        if not isinstance(answer := self._ask(problem.assuming(*conditions), goal), Proof | GaveUp):
            return answer, []
        for condition in conditions if len(conditions) > 1 else ():
            if problem.deadline.remaining and not models.holds(model, condition):
                kept = [other for other in conditions if models.holds(model, other)]
                better = self._ask(problem.assuming(*kept, condition), goal)
                model = model if isinstance(better, Proof | GaveUp) else better
        failing = ", ".join(show(_denial([each])) for each in conditions if not models.holds(model, each))
        cause = "no model makes every condition possible" if isinstance(answer, Proof) else "no better model was found"
        return model, [f"some premises hold only vacuously here, as {failing}; {cause}"]

    def _knowledge_hint(self, goal: Formula) -> list[str]:
        """If only a structure without introspection refutes the goal, say so."""
        context = self._free.context
        if "Intro" in context.system.rules or not is_nested(goal, *context.premises):
            return []
        system = systems.combine([context.system, systems.system("knowledge")])
        problem = Problem(replace(context, system=system), self._polishing())
        if not isinstance(proof := self._ask(problem, goal), Proof):
            return []
        clashes = proof.premises_used and isinstance(self._ask(problem, FALSE), Proof)
        outcome = "the premises are inconsistent" if clashes else "the goal is proved"
        return [f"with `--system knowledge`, where each agent is certain of its own beliefs, {outcome}"]

    def _bare_event_hint(self, goal: Formula) -> list[str]:
        """If the goal would follow were each bare event taken as certain, say so."""
        nodes = walk(goal, *self._problem.context.premises)
        agent = next((node.agent for node in nodes if isinstance(node, Likelihood)), DEFAULT_AGENT)

        def certain(formula: Formula) -> Formula:
            is_bare = is_event(formula) and any(isinstance(leaf, Is) for leaf in leaves(formula))
            return Comparison(Likelihood(formula, None, agent), "=", ONE) if is_bare else formula

        parts = [goal, *stated(self._problem.context.premises)]
        bare = [part for part in parts if certain(part) is not part]
        problem = replace(self._free.with_premises(map(certain, parts[1:])), deadline=self._polishing())
        if not bare or not isinstance(proof := self._ask(problem, certain(goal)), Proof):
            return []
        used = [part for part in bare if part is goal or certain(part) in proof.premises_used]
        swaps = " and ".join(f"`{show(certain(part))}` for `{show(part)}`" for part in used)
        return [f"a bare event is about the actual world and constrains no probability; the goal follows with {swaps}"]

    def _polishing(self) -> Deadline:
        deadline = self._problem.deadline
        return Deadline(min(deadline.remaining, max(_POLISH_SECONDS, deadline.seconds - deadline.remaining)))


def _denial(conditions: list[Formula]) -> Formula:
    """That some condition has probability 0, or some divisor is 0."""
    return disjunction(
        Comparison(each.left, "=", ZERO) if isinstance(each, Comparison) else Not(each) for each in conditions
    )
