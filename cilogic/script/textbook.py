"""The lines of one proof that are not single steps: what their words name, and the two ends of each chain."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import Literal, TypeAlias

from cilogic.elaborate.tactics import Tactics
from cilogic.kernel import RULES, Rejection
from cilogic.logic.formulas import Comparison, Formula, Independence, Relation, conjuncts
from cilogic.logic.traversal import variables_of
from cilogic.logic.variables import VariableSet, set_of
from cilogic.script.document import Script, Theorem
from cilogic.script.lemmas import Budget, Lemma
from cilogic.script.resolver import rule_named
from cilogic.script.unsaid import Request, Unsaid, unsaid_steps, what_is_missing
from cilogic.systems import system, system_names

Reasons: TypeAlias = tuple[Sequence[str], Sequence[int]]  # the names after `by`, and the steps that are cited
Suppliers: TypeAlias = dict[Formula, tuple[int, bool]]  # a cited formula's step, and whether it is that chain's ends


class Textbook:
    def __init__(
        self, tactics: Tactics, theorem: Theorem, script: Script, lemmas: Mapping[str, Theorem], budget: Budget
    ) -> None:
        self.tactics, self.theorem, self.script, self.lemmas, self.budget = tactics, theorem, script, lemmas, budget
        self.routine: set[str] = set()  # the rules of the steps supplied since it was last cleared
        self.chains: dict[int, Reasons | None] = {}  # by step, with all of its reasons; None if it was refused
        self._ends: dict[int, int] = {}
        self._plans: dict[int, tuple[Unsaid, Suppliers] | None] = {}  # for the ends of a chain
        self._lemmas: dict[str, Lemma] = {}

    @cached_property
    def permitted(self) -> frozenset[str]:
        """The rules of the theorem's system that its `allow` names."""
        rules = self.tactics.context.system.rules
        if self.theorem.allowed is not None:
            words = [word for word in self.theorem.allowed if word not in self.lemmas]
            systems = [system(word).rules for word in words if word.lower() in system_names()]
            rules &= frozenset(filter(None, map(rule_named, words))).union(*systems)
        return rules | ({"Ax"} if self.tactics.context.network or self.script.interval_axioms else set())

    @cached_property
    def _premises(self) -> list[tuple[Formula, VariableSet]]:
        return [(premise, set_of(variables_of(premise))) for premise in self.tactics.context.premises]

    def lemma(self, name: str) -> Lemma:
        if name not in self._lemmas:
            self._lemmas[name] = Lemma.of(self.lemmas[name], self.script.vocabulary)
        return self._lemmas[name]

    def justify(self, statement: Formula, reasons: Reasons, refusal: Rejection, advise: bool) -> int:
        """The step that states the formula. `refusal` is raised, or reworded, if it does not follow."""
        request, suppliers = self._request(statement, reasons, "line")
        found = unsaid_steps(request)
        if isinstance(found, Unsaid):
            return self._write(found, suppliers)
        if found is not None:
            hint = "leave it out" if len(reasons[0]) > 1 else "name the rule that does the work; for arithmetic, Ineq"
            if any(isinstance(part, Independence) for part in conjuncts(statement)):
                hint = hint.removesuffix("; for arithmetic, Ineq")
            code = "idle-reason" if refusal.code == "does-not-follow" else refusal.code
            raise Rejection(code, f"{found} does nothing here", hint=hint)
        if advise and (lack := what_is_missing(self._request(statement, reasons, "line", with_network=True)[0])):
            remedy = refusal.hint if refusal.code == "lemma-mismatch" else None
            if " is missing" in lack:
                remedy = "name it after `by`, or cite a line that states it"
            raise Rejection(refusal.code, lack, hint=remedy)
        raise refusal

    def reach(self, goal: Formula, last: int) -> None:
        """Add steps from the last line to the goal, if that is its two ends or differs only in spelling."""
        reasons: Reasons = ["Poly"] if "Poly" in self.permitted else [], [last]
        is_squeezed = last in self.chains and _squeezes(self.tactics.formula(last), goal)
        request, suppliers = self._request(goal, reasons, "ends" if is_squeezed else "goal")
        if isinstance(found := unsaid_steps(request), Unsaid):
            self._write(found, suppliers)

    def _request(
        self, statement: Formula, reasons: Reasons, kind: Literal["line", "ends", "goal"], with_network: bool = False
    ) -> tuple[Request, Suppliers]:
        tactics, (names, cited) = self.tactics, reasons
        suppliers = {tactics.formula(step): (step, False) for step in cited}
        theorems = {formula for formula, (step, _) in suppliers.items() if tactics.is_theorem(step)}
        for step in cited:
            ends = ends_of(tactics.formula(step)) if step in self.chains else None
            if ends and ends not in suppliers and (self.chains[step] is None or self._steps_to_ends(step)):
                suppliers = {ends: (step, True), **suppliers}
        named = tuple([name if name in RULES and not self._is_lemma(name) else self._forms(name) for name in names])
        proofs = [form.proof for name in named if not isinstance(name, str) for form in name]
        axioms = tuple(self.script.interval_axioms) if with_network or "Ax" in names else ()
        # The request has only what it may use, so that its answer is remembered while the rest is edited.
        needed = set(axioms).union(*[proof.premises_used for proof in proofs])
        in_sight = set_of(variables_of(statement, *suppliers))
        premises = tuple([premise for premise, about in self._premises if about & in_sight or premise in needed])
        has_network = with_network or "Ax" in names or any(proof.context.network for proof in proofs)
        context = replace(tactics.context, premises=premises, network=tactics.context.network if has_network else None)
        request = Request(
            statement, named, tuple(suppliers), frozenset(theorems), context, self.permitted, axioms, kind
        )
        return request, suppliers

    def _is_lemma(self, name: str) -> bool:
        return name in self.lemmas and RULES[name].makes_table

    def _forms(self, name: str) -> tuple[Lemma, ...]:
        """An imported file may state a lemma again, as `bayes.expanded` beside `bayes`. The one name cites them all."""
        file = self.lemmas[name].source.file
        others = [
            other
            for other, theorem in self.lemmas.items()
            if other.startswith(f"{name}.") and theorem.proof and theorem.source.file == file != self.script.file
        ]
        forms = [self.lemma(each) for each in (name, *others)]
        usable = [form for form in forms if self.tactics.context.system.includes(form.proof.needs)]
        return tuple([form._replace(name=name) for form in usable or forms])

    def _steps_to_ends(self, step: int) -> tuple[Unsaid, Suppliers] | None:
        """From the links alone if they are enough. Where one divides by a likelihood, their reasons are needed too."""
        if step not in self._plans:
            ends, (names, cited) = ends_of(self.tactics.formula(step)), self.chains[step] or ((), ())
            self._plans[step] = None
            if ends is None:
                return None
            algebra = ["Poly"] if "Poly" in self.permitted else []
            nulls = sorted({"QU1", "QU3"} & self.permitted)  # where a condition has probability 0, so has its event
            ideas = [list(dict.fromkeys([*names, *algebra, *more])) for more in ([], nulls)]
            for reasons in [(algebra, [step]), *[(each, [step, *cited]) for each in ideas]]:
                request, suppliers = self._request(ends, reasons, "ends")
                if isinstance(found := unsaid_steps(request), Unsaid):
                    self._plans[step] = found, suppliers
                    break
        return self._plans[step]

    def _write(self, found: Unsaid, suppliers: Suppliers) -> int:
        def cited(formula: Formula) -> int:
            step, is_ends = suppliers[formula]
            if is_ends and step not in self._ends:
                plan = self._steps_to_ends(step) if self.chains[step] else None
                self._ends[step] = self._write(*plan) if plan else self.tactics.admit(formula)
            return self._ends[step] if is_ends else step

        self.budget.spend(found.symbols)
        self.routine |= found.routine
        return found.write(self.tactics, cited)


def links_of(formula: Formula) -> list[Comparison]:
    """Those of a chain such as `a = b < c`. Any other formula has none."""
    links = [part for part in conjuncts(formula) if isinstance(part, Comparison)]
    is_joined = all(one.right == other.left for one, other in pairwise(links))
    return links if is_joined and 1 < len(links) == len(conjuncts(formula)) else []


def _squeezes(chain: Formula, goal: Formula) -> bool:
    """Whether the chain comes back to its start, as `a <= b <= a` does, and the goal equates two of its terms."""
    links = links_of(chain)
    if not links or links[0].left != links[-1].right or not isinstance(goal, Comparison):
        return False
    return goal.relation == "=" and {goal.left, goal.right} <= {link.left for link in links}


def ends_of(formula: Formula) -> Comparison | None:
    """What a chain says of its two ends: `a = b < c` gives `a < c`."""
    if not (links := links_of(formula)):
        return None
    relations = {link.relation for link in links} - {"="}
    families: list[tuple[Relation, Relation]] = [("<", "<="), (">", ">=")]
    for strict, weak in families:
        if relations and relations <= {strict, weak}:
            return Comparison(links[0].left, strict if strict in relations else weak, links[-1].right)
    if not relations or [link.relation for link in links if link.relation != "="] == ["!="]:
        return Comparison(links[0].left, "!=" if relations else "=", links[-1].right)
    return None
