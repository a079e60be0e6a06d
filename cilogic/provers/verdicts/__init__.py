"""From the provers' answers to a verdict: a proof from impossible premises, or about an impossible condition, is
no success, and a countermodel should show what is really wrong."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from cilogic import systems
from cilogic.errors import InternalError
from cilogic.kernel import Context, Proof, check
from cilogic.logic.conditions import guards
from cilogic.logic.formulas import FALSE, ZERO, Comparison, Formula, Iff, Implies, Term, conjunction
from cilogic.logic.measure import Measure
from cilogic.provers import models
from cilogic.provers.bound import Bound
from cilogic.provers.models import Model
from cilogic.provers.problem import Answer, Cause, GaveUp, Problem
from cilogic.provers.schedule import Search, decide, decide_aside
from cilogic.provers.verdicts import bare_events
from cilogic.provers.verdicts.conditions import denial, needs_of, ruled_out, unmet
from cilogic.syntax.printer import show
from cilogic.wording import option

_POLISH_SECONDS = 2.0  # for a side question, once the main one is answered
_MINIMIZING_ATTEMPTS = 8  # the time for a whole conflict, in that of one slow attempt
_DOUBT = "it was not settled whether the premises are consistent"


@dataclass(slots=True)
class Finding:
    verdict: str
    proofs: dict[str, Proof] = field(default_factory=dict)
    model: Model | None = None  # a countermodel, or one that shows the premises and the conditions possible
    notes: list[str] = field(default_factory=list)
    reason: str | None = None  # why the verdict is `unknown`
    minimal: bool = False  # every premise in the proof of `inconsistent` is needed
    ends: tuple[Bound, ...] = ()  # of `bounds`: the lower and the upper
    ruling_out: tuple[Formula, ...] = ()  # of `undefined`: premises that rule out their own condition
    supporting: tuple[Proof, ...] = ()  # what notes say follows from other premises, or in another system

    def add_note(self, note: str, proof: Proof) -> None:
        self.notes.append(note)
        self.supporting += (proof,)


class Judge:
    """With `forced`, what was asked is proved in the problem's system. Side questions may always use any other."""

    def __init__(self, problem: Problem, forced: bool) -> None:
        self._problem, self._context, self._forced = problem, problem.context, forced
        strongest = systems.combine([systems.system("poly"), problem.context.system])
        self._free = replace(problem, context=replace(problem.context, system=strongest))

    def prove(self, goal: Formula) -> Finding:
        idle = bare_events.idle(self._context, goal)
        if idle and self._context.network:  # beside a network, it can only have been meant as evidence
            raise bare_events.refuse(idle, self._context, goal)
        answer = decide(self._problem, goal, weakest=not self._forced)
        if isinstance(answer, GaveUp):
            finding = Finding("unknown", reason=answer.reason)
        elif isinstance(answer, Proof):
            finding = self._inconsistent(answer) if goal == FALSE else self._proved(answer)
        else:
            finding = self._refuted(goal, answer)
        finding = self._unless_ruled_out(finding, goal)
        if finding.verdict == "refuted":
            self._explain(finding, goal)
        elif finding.verdict == "proved" and idle:
            advice = bare_events.advice(idle, self._context, goal)
            finding.notes.append(f"`{show(conjunction(idle))}` played no part: {bare_events.EXPLANATION}; {advice}")
        return finding

    def sat(self) -> Finding:
        answer = decide(self._problem, FALSE, weakest=not self._forced)
        if isinstance(answer, GaveUp):
            return Finding("unknown", reason=answer.reason)
        if isinstance(answer, Proof):
            return self._inconsistent(answer)
        model, failing, proof = self._with_conditions(self._free, FALSE, answer)
        finding = Finding("satisfiable", model=model)
        vacuous = f"some premises hold only vacuously here, as {_denials(failing)}"
        if proof:
            finding.add_note(f"{vacuous}; no model makes every condition possible", proof)
        elif failing:
            finding.notes.append(f"{vacuous}; no better model was found")
        return finding

    def bounds(self, term: Term) -> Finding:
        if idle := bare_events.idle(self._context, term):
            raise bare_events.refuse(idle, self._context, term)
        return self._unless_ruled_out(self._range(term), None)

    def _range(self, term: Term) -> Finding:
        search = Search(self._problem, not self._forced)
        answer = search.bounds(term)
        if isinstance(answer, Proof) and answer.goal == FALSE:
            return self._inconsistent(answer)
        ends = (Bound(term, False), Bound(term, True)) if isinstance(answer, Proof) else tuple(answer)
        known = [end.model for end in ends if end.model]
        possible = self._possibility(self._free, Comparison(term, ">=", ZERO), known)
        if isinstance(possible, Finding):
            return possible
        if isinstance(answer, Proof):
            if not isinstance(possible, GaveUp):
                raise InternalError("cross-check", "a term was proved to have no value, and has one in a model")
            return Finding("unknown", reason=f"the term was not bounded, nor shown undefined: {possible.reason}")
        proofs = {name: end.proof for name, end in zip(("lower", "upper"), ends, strict=True) if end.proof}
        finding = Finding("unknown", proofs, reason=search.gave_up().reason, ends=ends)
        if isinstance(possible, GaveUp):
            if proofs:
                finding.notes.append(
                    "no model was found in which the term has a value, so these bounds may hold vacuously"
                )
            return finding
        finding.model = possible = models.covering(possible, term)
        if isinstance(possible, Measure) and not systems.is_nested(term):
            finding.ends = ends = tuple(end if end.model else end.with_model(possible) for end in ends)
        if all(end.tight or (end.proof and not search.was_cut_short) for end in ends):
            finding.verdict = "proved" if proofs else "unknown"
            finding.reason = None if proofs else "the term seems to have no bound, and no proof can state that"
        if any(end.tight and end.value is None for end in ends):
            finding.notes.append("that an end has no bound is the search's finding; the kernel did not check it")
        return finding

    def _proved(self, proof: Proof) -> Finding:
        """A proof is a success only beside a model: of all the premises or, failing that, of those that it uses."""
        network = self._context.network if proof.uses_network else None
        used = replace(self._free.context, premises=proof.premises_used, network=network)
        is_all = len(used.premises) == len(self._context.premises) and network is self._context.network
        deadline = self._problem.deadline
        possible = self._possibility(Problem(self._free.context, deadline.share(1 if is_all else 0.8)), proof.goal)
        if isinstance(possible, Finding):
            return possible
        if not isinstance(possible, GaveUp):
            return Finding("proved", {"goal": proof}, possible)
        conditions = [condition for needs in needs_of(proof.goal) for condition in needs]
        doubt = f"{_DOUBT} and allow the goal's conditions" if conditions else _DOUBT
        if not is_all and _is_model(decide_aside(Problem(used, deadline), denial(conditions))):
            return Finding("proved", {"goal": proof}, notes=[f"{doubt}, but those that the proof uses have a model"])
        return Finding("unknown", {"goal": proof}, reason=f"the goal may hold vacuously, as {doubt}: {possible.reason}")

    def _possibility(self, problem: Problem, goal: Formula, known: Sequence[Model] = ()) -> Model | Finding | GaveUp:
        """A model in which the goal's comparisons have values, or the verdict that there is none."""
        conditions = guards(goal)
        at_hand = next((model for model in known if models.satisfies(model, conditions)), None)
        answer = at_hand or decide_aside(problem, denial(conditions))
        if isinstance(answer, GaveUp):
            return answer
        consistent: Answer = answer
        if isinstance(answer, Proof) and conditions:
            consistent = known[0] if known else decide_aside(problem, FALSE)
        if isinstance(consistent, Proof):
            return self._inconsistent(consistent)
        seen = [] if isinstance(consistent, GaveUp) else [consistent, *known]
        for _, found in unmet(problem, needs_of(goal), seen):
            if isinstance(found, GaveUp):
                return found
            if isinstance(consistent, GaveUp):
                return Finding("undefined", {"undefined": found}, notes=[_DOUBT])
            return Finding("undefined", {"undefined": found}, consistent)
        return consistent

    def _unless_ruled_out(self, finding: Finding, goal: Formula | None) -> Finding:
        """`undefined` if premises rule out their own condition, unless the goal says just that."""
        if finding.verdict == "inconsistent":
            return finding
        known = [model for model in (finding.model, *(end.model for end in finding.ends)) if model]
        problem = self._polishing(self._free)
        found, unsettled = ruled_out(problem, known)
        if unsettled and finding.verdict == "proved":
            conditions = _denials([condition for needs in unsettled[:3] for condition in needs])
            doubt = f"it was not settled whether the premises rule out their own conditions: {conditions}"
            if finding.model and self._problem.deadline.is_spent:  # more time might make it `undefined`
                finding.verdict, finding.reason = "unknown", f"the search ran out of time, and {doubt}"
            else:
                finding.notes.append(doubt)
        logic_alone = replace(problem, context=Context(problem.context.system))
        if not found or (
            goal and any(isinstance(decide_aside(logic_alone, Iff(goal, each.proof.goal)), Proof) for each in found)
        ):
            return finding
        return Finding("undefined", {"undefined": found[0].proof}, ruling_out=found[0].premises)

    def _inconsistent(self, proof: Proof) -> Finding:
        """Drop one premise after another for as long as the rest still conflict.

        Without one of its rows a network is a far harder question, so no attempt gets much longer than the proof took.
        """
        needed: set[Formula] = set()
        minimal, deadline = True, self._problem.deadline
        patience = max(_POLISH_SECONDS, 2 * (deadline.seconds - deadline.remaining))
        deadline = deadline.share(most_seconds=_MINIMIZING_ATTEMPTS * patience)
        while candidates := [premise for premise in proof.premises_used if premise not in needed]:
            rest = self._free.with_premises(premise for premise in proof.premises_used if premise != candidates[0])
            answer = decide_aside(replace(rest, deadline=deadline.share(0.5, patience)), FALSE)
            if isinstance(answer, Proof):
                proof = answer
            else:
                needed.add(candidates[0])
                minimal &= not isinstance(answer, GaveUp)
                if isinstance(answer, GaveUp) and answer.kind is Cause.TIME:
                    break
        context = self._context
        if not (self._forced and context.system.includes(proof.needs)):
            context = replace(context, system=proof.context.system)
        proof = proof if proof.context == context else check(context, FALSE, proof.steps)
        return Finding("inconsistent", {"inconsistent": proof}, minimal=minimal)

    def _refuted(self, goal: Formula, model: Model) -> Finding:
        """A countermodel should have the goal's conditions possible, if any has."""
        finding = Finding("refuted", model=model)
        if models.satisfies(model, conditions := guards(goal)):
            return finding
        answer = decide(self._free, Implies(conjunction(conditions), goal), weakest=True)
        if not isinstance(answer, Proof | GaveUp):
            return Finding("refuted", model=answer)
        possible = self._possibility(self._free, goal, [model])
        if isinstance(possible, Finding):
            return possible
        if isinstance(answer, Proof) and not isinstance(possible, GaveUp):
            finding.proofs["when_possible"] = answer
            finding.notes.append(f"the goal holds whenever the condition is possible: {show(answer.goal)}")
        else:
            finding.notes.append(f"`{show(conjunction(conditions))}` fails here; the other case was not settled")
        return finding

    def _explain(self, finding: Finding, goal: Formula) -> None:
        """Improve a countermodel, and say so if the goal fails only for a reason that is easily overlooked."""
        if (model := finding.model) is None:
            return
        kept = guards(goal) if models.satisfies(model, guards(goal)) else []
        finding.model, _, proof = self._with_conditions(self._free.assuming(*kept), goal, model)
        if (
            proof
            and not finding.proofs
            and _is_model(decide_aside(self._polishing(self._free.with_premises(proof.context.premises)), FALSE))
        ):
            added = [each for each in proof.premises_used if each not in self._context.premises]
            note = "a premise says nothing where its condition is impossible; the goal follows with"
            finding.add_note(f"{note} `{show(conjunction(added))}`", proof)
        elif hint := self._in_knowledge(goal) or bare_events.if_certain(self._polishing(self._free), goal):
            finding.add_note(*hint)

    def _with_conditions(
        self, problem: Problem, goal: Formula, model: Model
    ) -> tuple[Model, list[Formula], Proof | None]:
        """A countermodel with as many of the premises' conditions possible as can be, and the conditions that are not.

        The proof, if there is one, is of the goal from the premises and all their conditions.
        """
        conditions, problem = guards(*problem.context.premises), self._polishing(problem)
        if isinstance(model, models.NetworkDistribution) or models.satisfies(model, conditions):
            return model, [], None
        if not isinstance(answer := decide(problem.assuming(*conditions), goal, weakest=True), Proof | GaveUp):
            return answer, [], None
        for condition in conditions if len(conditions) > 1 else ():
            if problem.deadline.remaining and not models.holds(model, condition):
                kept = [other for other in conditions if models.holds(model, other)]
                better = decide(problem.assuming(*kept, condition), goal, weakest=True)
                model = model if isinstance(better, Proof | GaveUp) else better
        failing = [each for each in conditions if not models.holds(model, each)]
        return model, failing, answer if isinstance(answer, Proof) else None

    def _in_knowledge(self, goal: Formula) -> tuple[str, Proof] | None:
        """If only a structure without introspection refutes the goal, a note that says so and its proof."""
        context = self._free.context
        if "Intro" in context.system.rules or not systems.is_nested(goal, *context.premises):
            return None
        system = systems.combine([context.system, systems.system("knowledge")])
        problem = self._polishing(Problem(replace(context, system=system)))
        if not isinstance(proof := decide_aside(problem, goal), Proof):
            return None
        note = f"with {option('system', 'knowledge')}, where each agent is certain of its own beliefs,"
        if proof.premises_used and isinstance(clash := decide_aside(problem, FALSE), Proof):
            return f"{note} the premises are inconsistent", clash
        return f"{note} the goal is proved", proof

    def _polishing(self, problem: Problem) -> Problem:
        """A side question gets as long as the main one took, or a moment if that was less."""
        deadline = self._problem.deadline
        seconds = max(_POLISH_SECONDS, deadline.seconds - deadline.remaining)
        return replace(problem, deadline=deadline.share(most_seconds=seconds))


def _is_model(answer: Answer) -> bool:
    return not isinstance(answer, Proof | GaveUp)


def _denials(conditions: Sequence[Formula]) -> str:
    return ", ".join(show(denial([condition])) for condition in conditions)
