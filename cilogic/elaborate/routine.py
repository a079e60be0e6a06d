"""A line as a textbook writes it: it names its idea, and the routine steps are supplied here.

For `P(A & B) <= P(B) by QU3, QU1`, each reason offers its instances for the terms in sight. Arithmetic, in which
equivalent events are one unknown, picks `P(B) = P(B & A) + P(B & ~A)` and `P(B & ~A) >= 0`. Only those are written,
with the Prop and QUGen steps for `P(A & B) = P(B & A)` and one Ineq. Nothing here is trusted.

Every search has a limit on its work and none on its time, so a line is accepted on every machine or on none.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache, cached_property, partial
from itertools import combinations, islice
from typing import NamedTuple

from cilogic.elaborate import arithmetic, instances
from cilogic.elaborate.independence import derived
from cilogic.elaborate.premises import Justification
from cilogic.elaborate.scene import Reach, Reason, Scene, Stage
from cilogic.elaborate.sight import Fact, Sight, terms_of
from cilogic.elaborate.tactics import Tactics
from cilogic.errors import LimitError
from cilogic.kernel.extensions.definition import equations
from cilogic.logic.conditions import guards
from cilogic.logic.formulas import (
    ZERO,
    And,
    Comparison,
    Formula,
    Implies,
    Independence,
    Likelihood,
    Not,
    Number,
    conjunction,
    conjuncts,
)
from cilogic.logic.readings import conditional
from cilogic.logic.traversal import is_event
from cilogic.solvers.diagrams import ALWAYS, NEVER

MAX_TERMS = 200  # in sight of one line
MAX_FACTS = 400
MAX_EQUATIONS = 64  # of an independence that a line concludes
_SUBSETS_TRIED = 16  # of the other reasons, to see whether one is idle

_NEVER_UNSAID = frozenset({"WU", "CON", "TRIV"})  # unlike SYM and DEC
_PRODUCT_RULES = frozenset({"CIdef", "IND"})  # on paper, both are "by independence"
_SOMETIMES_UNSAID = {"QU1", "QU2"}  # for the sign of a factor, and the probability of a theorem
_RENAMING = ("Prop", "QUGen")
_BOOKKEEPING = ("Ineq", "Poly", "Premise", "MP", "SYM", "DEC", *_RENAMING)


class Background(NamedTuple):
    rules: frozenset[str]  # those that the theorem permits, and those that the line names
    theorems: frozenset[Formula]  # the cited formulas that rest on no premise
    premises: tuple[Formula, ...]


class _Form(NamedTuple):
    """One source of a reason."""

    reason: Reason
    position: int


def has_routine_steps(statement: Formula, rules: Sequence[str]) -> bool:
    """A line about bare events, or by a rule with a certificate of its own, is taken as it stands."""
    kinds = all(_is_about_independence(part) or arithmetic.is_arithmetic(part) for part in conjuncts(statement))
    return kinds and all(rule in (*_BOOKKEEPING, *_NEVER_UNSAID, "Ax") or rule in instances.SOURCES for rule in rules)


def _is_about_independence(formula: Formula) -> bool:
    return isinstance(formula.operand if isinstance(formula, Not) else formula, Independence)


class Routine:
    """The search for one statement's steps, from what it cites."""

    def __init__(
        self, statement: Formula, cited: Sequence[Fact], background: Background, limit: Reach = Reach.TWO_NEW
    ) -> None:
        self.statement, self.cited, self.background, self.limit = statement, cited, background, limit
        self.needed = Reach.IN_SIGHT  # the furthest that a search has had to reach for what it found
        self.facts = [part for fact in cited for part in _parts(fact, background.rules)]
        terms = [term for formula in (statement, *[fact.formula for fact in cited]) for term in terms_of(formula)]
        if len(set(terms)) > MAX_TERMS:
            message = f"routine steps are supplied only for a line that has at most {MAX_TERMS} likelihoods in sight"
            raise LimitError("line-too-large", message)
        renames = set(_RENAMING) <= background.rules
        theorems = [fact for fact in cited if fact.formula in background.theorems and renames]
        self.sight = Sight(renames, theorems if not all(is_event(term.event) for term in terms) else ())
        self.from_cited = cache(partial(self._from_facts, self.facts))
        # A theorem has probability 1: it is the same event as `true`.
        self.has_certainty = "QU2" in background.rules and any(
            self.sight.worlds(term.event) == self.sight.everything
            and any(self.sight.everything != ALWAYS or self.sight.worlds(each.formula) == ALWAYS for each in theorems)
            for term in terms
        )

    def steps(self, reasons: Sequence[Reason]) -> Justification | None:
        """What writes the statement's steps, if it follows with these reasons."""
        if all(reason.is_law for reason in reasons) and self.is_refuted:
            return None
        return self._conjunction(self.statement, _forms(reasons))

    @cached_property
    def is_refuted(self) -> bool:
        """Whether it fails in a model of the cited lines. Most do while they are typed, and a search fails slowly."""
        known = [fact.formula for fact in (*self.facts, *self._positive(self.statement))]
        return any(arithmetic.has_countermodel(self.sight, part, known) for part in conjuncts(self.statement))

    def idle(self, reasons: Sequence[Reason]) -> Reason | None:
        """A reason that does nothing for a statement which `steps` has found: the others find it as easily."""
        scene = self._scene(self.statement, self.facts)
        for reason in reasons:
            if reason.name in _BOOKKEEPING:
                has_work = len(reasons) > 1 or self._keeps_books(reason.name)
            else:  # what might go without saying may still be said
                judge = self._without({reason.name} & _SOMETIMES_UNSAID)
                has_work = reason.defines(scene) or judge._helps(reason, reasons)
            if not has_work:
                return reason
        return None

    def _without(self, rules: set[str]) -> Routine:
        background = self.background._replace(rules=self.background.rules - rules)
        return Routine(self.statement, self.cited, background, self.needed)

    def _helps(self, reason: Reason, reasons: Sequence[Reason]) -> bool:
        """Whether the statement needs it beside all of the other reasons, or beside some of their forms."""
        own, others = _forms([reason]), _forms([other for other in reasons if other is not reason])
        kept = _forms([instances.reason("Poly")])
        ideas = [form for form in others if form.reason.name not in _BOOKKEEPING]
        subsets = (subset for size in range(len(ideas), -1, -1) for subset in combinations(ideas, size))
        for subset in islice(subsets, _SUBSETS_TRIED):
            if self._conjunction(self.statement, [*kept, *subset]) is None and (
                len(subset) == len(ideas) or self._conjunction(self.statement, [*kept, *subset, *own])
            ):
                return True
        return False

    def _keeps_books(self, rule: str) -> bool:
        """Whether a rule that would be supplied anyway is a fair name for the whole step."""
        parts = conjuncts(self.statement)
        if rule in ("Ineq", "Poly"):
            return any(map(arithmetic.is_arithmetic, parts))
        if rule == "MP":
            return any(isinstance(fact.formula, Implies) for fact in self.facts)
        if rule == "Premise":
            return bool(self.cited)
        if rule == "Prop" and all(self.restates(part, self.facts) for part in parts):
            return True
        is_kind = all(isinstance(part, Independence) == (rule in ("SYM", "DEC")) for part in parts)
        return is_kind and self._without({rule}).steps([instances.reason("Poly")]) is None

    def restates(self, goal: Formula, facts: Sequence[Fact]) -> bool:
        """Whether the goal is one of the facts, but for the spelling of events or the order of sets."""
        if isinstance(goal, Independence):
            return derived(goal, facts, self.background.rules & {"SYM"}) is not None
        return any(fact.formula == goal or self._is_equivalent(goal, fact) for fact in facts)

    def _is_equivalent(self, goal: Formula, fact: Fact) -> bool:
        if not isinstance(goal, Comparison) or not isinstance(fact.formula, Comparison):
            return False
        there = arithmetic.by_sums(self.sight, goal, [fact])
        return bool(there) and arithmetic.by_sums(self.sight, fact.formula, [Fact(goal, fact.write)]) is not None

    def _conjunction(self, goal: Formula, forms: list[_Form]) -> Justification | None:
        writers = []
        for part in conjuncts(goal):
            if (write := self._part(part, forms)) is None:
                return None
            writers.append(write)
        return partial(joined, writers, self.background.rules)

    def _part(self, goal: Formula, forms: list[_Form]) -> Justification | None:
        if stated := _stating(goal, self.facts):
            return stated
        if isinstance(goal, Independence):
            return self._independence(goal, forms)
        if isinstance(goal, Not) and isinstance(goal.operand, Independence):
            return self._dependence(goal.operand, forms)
        if "Ineq" not in self.background.rules:
            return _stating(goal, self._supplied(goal, forms, self.facts))
        return self._arithmetic(goal, forms, self.facts) if arithmetic.is_arithmetic(goal) else None

    def _rules(self, forms: Sequence[_Form]) -> frozenset[str]:
        named = {form.reason.name for form in forms}
        return self.background.rules - (_NEVER_UNSAID - named)

    def _independence(self, goal: Independence, forms: list[_Form]) -> Justification | None:
        if write := derived(goal, self._supplied(goal, forms, self.facts), self._rules(forms)):
            return write
        names = {form.reason.name for form in forms}
        if not names & _PRODUCT_RULES or "CIdef" not in self.background.rules:
            return None
        if len(wanted := list(islice(equations(goal), MAX_EQUATIONS + 1))) > MAX_EQUATIONS:
            return None
        # For two events, one product equation is the textbook's definition. The others follow by additivity.
        forms = [*forms, *_forms([instances.reason(rule) for rule in ("QU2", "QU3") if rule in self.background.rules])]
        proved = list(self.facts)
        for equation in wanted:
            if (write := self._arithmetic(equation, forms, proved, conjunction(wanted))) is None:
                return None
            proved.append(Fact(equation, cache(write)))
        return lambda tactics: tactics.add(goal, "CIdef", *[fact.write(tactics) for fact in proved[-len(wanted) :]])

    def _dependence(self, denied: Independence, forms: list[_Form]) -> Justification | None:
        """One product equation that fails is enough."""
        is_named = any(form.reason.name in _PRODUCT_RULES for form in forms)
        if not is_named or not {"CIdef", "Prop"} <= self.background.rules:
            return None
        for equation in islice(equations(denied), MAX_EQUATIONS):
            if failure := self._arithmetic(Comparison(equation.left, "!=", equation.right), forms, self.facts):
                return partial(_denial, denied, equation, failure)
        return None

    def _arithmetic(
        self, goal: Formula, forms: list[_Form], known: list[Fact], about: Formula | None = None
    ) -> Justification | None:
        multiplies = "Poly" in self.background.rules
        if not arithmetic.is_linear(goal) and not multiplies:
            return None
        before = None
        for reach in islice(Reach, self.limit + 1):
            facts = [
                fact
                for fact in self._supplied(about or goal, forms, known, reach)
                if arithmetic.is_linear(fact.formula) or (multiplies and arithmetic.is_arithmetic(fact.formula))
            ]
            if (formulas := [fact.formula for fact in facts]) == before:
                continue
            before = formulas
            used = arithmetic.by_sums(self.sight, goal, facts)
            if used is None and (positive := self._positive(goal)):
                used = arithmetic.by_sums(self.sight, goal, facts := [*positive, *facts])
            if used is None and (arithmetic.is_linear(goal) or self._may_multiply(goal, forms)):
                used = self._by_solver(goal, facts)
            if used is not None:
                self.needed = max(self.needed, reach)
                return partial(arithmetic.conclude, sight=self.sight, goal=goal, used=used)
        return None

    def _may_multiply(self, goal: Formula, forms: list[_Form]) -> bool:
        """Ineq alone puts equals for equals. An inequality between products of unknowns needs Poly by name."""
        if any(form.reason.name != "Ineq" for form in forms):
            return True
        if guards(goal) or _is_equation(goal):
            return bool(self.facts)
        return any((bound := conditional(fact.formula)) and bound.relation == "=" for fact in self.facts)

    def _conditions(self, goal: Formula) -> list[Likelihood]:
        """The likelihoods by which the goal or a cited line divides."""
        return self.sight.distinct(guards(goal, *[fact.formula for fact in self.facts]))

    def _positive(self, goal: Formula) -> list[Fact]:
        """That a condition is possible goes without saying, where a premise says so."""
        wanted = set(map(self.sight.number, self._conditions(goal)))
        found = []
        for premise in self.background.premises if wanted else ():
            for part in conjuncts(premise):
                bound = conditional(part)
                if not bound or bound.likelihood.given or not isinstance(bound.bound, Number):
                    continue
                least, relation = bound.bound.value, bound.relation
                is_positive = least > 0 if relation in ("=", ">=") else relation == ">" and least >= 0
                if is_positive and arithmetic.is_linear(premise) and self.sight.number(bound.likelihood) in wanted:
                    formula = Comparison(bound.likelihood, ">", ZERO)
                    found.append(Fact(formula, partial(_from_premise, formula, premise)))
                elif relation == "!=" and not least and part is premise:
                    found.append(instances.axiom(premise, "Premise"))
        return found

    def _by_solver(self, goal: Formula, facts: list[Fact]) -> list[Fact] | None:
        """Nor need one say that a divisor is not negative, or a factor by which an inequality is multiplied."""
        sight, stated = self.sight, [goal, *[fact.formula for fact in self.facts]]
        if "QU1" not in self.background.rules or all(map(arithmetic.is_linear, stated)):
            return arithmetic.by_solver(sight, goal, facts)
        bounds = {each for each, _ in facts if isinstance(each, Comparison) and each.relation != "="}
        facts = [*map(instances.sign, self._conditions(goal)), *facts]
        used = arithmetic.by_solver(sight, goal, facts)
        if used is not None or not bounds or arithmetic.is_linear(goal) or _is_equation(goal):
            return used
        used = arithmetic.by_solver(sight, goal, [*map(instances.sign, sight.distinct([goal])), *facts])
        return used if used and any(fact.formula in bounds for fact in used) else None

    def _supplied(
        self, goal: Formula, forms: list[_Form], known: list[Fact], reach: Reach = Reach.IN_SIGHT
    ) -> list[Fact]:
        """The known facts and the reasons' instances. At full reach, lemmas see what the others brought in."""
        facts = {fact.formula: fact for fact in known}
        if self.has_certainty:
            facts |= {fact.formula: fact for fact in instances.normalisation(self._scene(goal, known))}
        stages = sorted({form.reason.stage for form in forms})
        first_pass = [stage for stage in stages if stage < Stage.SPLITS] if reach == Reach.TWO_NEW else []
        from_given = self.from_cited
        for stage in [*first_pass, *stages]:
            scene = self._scene(goal, list(facts.values()), reach, forms)
            scene.from_cited = from_given
            for reason, position in forms:
                for fact in islice(reason.sources[position](scene), MAX_FACTS) if reason.stage == stage else ():
                    for part in _parts(fact, self.background.rules):
                        has_room = len(facts) < MAX_FACTS or reason.name == "QU1"
                        if has_room and (part.formula == goal or not arithmetic.is_identity(self.sight, part.formula)):
                            facts.setdefault(part.formula, part)
            if stage == Stage.GIVEN and len(facts) > len(scene.facts) and from_given is self.from_cited:
                # Ax gives a lemma its premises, as a label would.
                from_given = cache(partial(self._from_facts, list(facts.values())))
        return list(facts.values())

    def _scene(
        self, goal: Formula, facts: list[Fact], reach: Reach = Reach.IN_SIGHT, forms: Sequence[_Form] = ()
    ) -> Scene:
        terms = self.sight.distinct([goal, self.statement, *[fact.formula for fact in facts]])
        return Scene(goal, self.sight, facts, terms, reach, self._rules(forms), self.from_cited)

    def _from_facts(self, facts: list[Fact], premise: Formula) -> Justification | None:
        """A lemma's premise. That a theorem has probability 1, and a contradiction 0, goes without saying."""
        if isinstance(premise, Independence):
            return derived(premise, facts, self._rules([]))
        if not isinstance(premise, Comparison):
            return self._conjunction(premise, [])
        sight, known = self.sight, list(facts)
        for term in terms_of(premise) if sight.renames else ():
            if sight.worlds(term.event) == sight.everything and "QU2" in self.background.rules:
                known += instances.normalisation(self._scene(premise, []))
            elif sight.worlds(term.event) == NEVER and "QU3" in self.background.rules:
                known.append(instances.impossibility(term.agent))
        if stated := _stating(premise, known):
            return stated
        cited = {number for fact in known for number in sight.numbers(fact.formula)}
        if "Ineq" not in self.background.rules or not cited.issuperset(sight.numbers(premise)):
            return None
        usable = [fact for fact in known if "Poly" in self.background.rules or arithmetic.is_linear(fact.formula)]
        used = arithmetic.by_sums(sight, premise, [fact for fact in usable if arithmetic.is_arithmetic(fact.formula)])
        return None if used is None else partial(arithmetic.conclude, sight=sight, goal=premise, used=used)


def joined(writers: Sequence[Justification], rules: frozenset[str], tactics: Tactics) -> int:
    """The conjunction of what they write."""
    lines = [write(tactics) for write in writers]
    if len(lines) == 1 or "Prop" in rules:
        return tactics.join(lines)
    return tactics.add(conjunction(map(tactics.formula, lines)), "Ineq", *lines)


def _is_equation(formula: Formula) -> bool:
    return isinstance(formula, Comparison) and formula.relation == "="


def _stating(formula: Formula, facts: Sequence[Fact]) -> Justification | None:
    return next((fact.write for fact in facts if fact.formula == formula), None)


def _forms(reasons: Sequence[Reason]) -> list[_Form]:
    return [_Form(reason, index) for reason in reasons for index in range(len(reason.sources))]


def _parts(fact: Fact, rules: frozenset[str]) -> Iterator[Fact]:
    """Each conjunct, since one may be a product or an independence that arithmetic on the others must not cite."""
    if not isinstance(fact.formula, And):
        yield fact
        return
    whole = cache(fact.write)
    for part in fact.formula.operands:
        if "Prop" in rules or arithmetic.is_linear(fact.formula):
            yield Fact(part, partial(_taken, part, "Prop" if "Prop" in rules else "Ineq", whole))


def _denial(denied: Independence, equation: Formula, failure: Justification, tactics: Tactics) -> int:
    return tactics.add(Not(denied), "Prop", failure(tactics), tactics.add(Implies(denied, equation), "CIdef"))


def _taken(part: Formula, rule: str, whole: Justification, tactics: Tactics) -> int:
    return tactics.add(part, rule, whole(tactics))


def _from_premise(formula: Formula, premise: Formula, tactics: Tactics) -> int:
    line = tactics.once(premise, "Premise")
    return line if formula == premise else tactics.add(formula, "Ineq", line)
