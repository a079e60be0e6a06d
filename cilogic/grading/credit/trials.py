"""An unfinished proof as steps that can be tried again, with other reasons or fewer citations.

The real checker makes every trial, in a fixed order and with no search against the clock, so the result never varies.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from cilogic.elaborate.arithmetic import is_linear
from cilogic.kernel import RULES, Context
from cilogic.logic.formulas import Formula, Iff, Implies, Independence
from cilogic.logic.scopes import Scope
from cilogic.logic.traversal import variables_of
from cilogic.logic.variables import Variable
from cilogic.script.allowance import read_allowance, usable_rules
from cilogic.script.checker import check_theorem
from cilogic.script.document import Line, Script, Theorem
from cilogic.script.lemmas import Budget
from cilogic.script.resolver import Resolver
from cilogic.syntax.printer import show
from cilogic.syntax.statements import ProofLine, Word

_NEAREST = 12  # earlier steps, among which a rule with a fixed number of citations may find them
_SOLVERS = ("Poly", "CIdef")  # they would close most gaps, so they are tried only on products


@dataclass(slots=True, eq=False)
class ProofStep:
    """A premise, a line, or one link of a chain."""

    statement: Formula | Scope
    named: tuple[str, ...]  # its rule or lemma, and any others that it cites by name
    cited: tuple[ProofStep, ...] = ()
    is_right: bool = True  # as the student wrote it
    is_mended: bool = False  # it was wrong, and now has a reason and citations that do
    written: ProofLine | None = None  # of a table, which may have more to it than these

    @property
    def fact(self) -> Formula | str:
        """Equal for two steps that say the same."""
        return show(self.statement) if isinstance(self.statement, Scope) else self.statement


class Trials:
    def __init__(self, theorem: Theorem, script: Script, context: Context, lemmas: Mapping[str, Theorem]) -> None:
        self.theorem, self.script, self.context, self.lemmas = theorem, script, context, lemmas
        stated = [*context.premises, *([theorem.goal] if theorem.goal else [])]
        self.variables = {*variables_of(*stated), *(context.network.variables if context.network else ())}
        self.allowance = read_allowance(theorem.allowed, script, lemmas, ())
        rules = sorted(usable_rules(self.allowance, script), key=lambda name: RULES[name].formulas is None)
        proved = [name for name, lemma in lemmas.items() if lemma.proof and name not in RULES]
        self.reasons = [*rules, *filter(self.allowance.names, proved)]

    def accepts(self, step: ProofStep, named: Sequence[str], cited: Sequence[ProofStep]) -> bool:
        """Whether the step's statement follows in this way, if the cited formulas are taken as they stand."""
        return self._rules_used(step, named, cited) is not None

    def _rules_used(self, step: ProofStep, named: Sequence[str], cited: Sequence[ProofStep]) -> Counter[str] | None:
        """How often the kernel applies each rule for it. None if the step is refused."""
        labels: dict[ProofStep, str] = {}
        lines: list[Line] = []

        def add(step: ProofStep, named: Sequence[str], cited: Sequence[ProofStep]) -> str:
            for other in cited:
                if other not in labels:
                    is_redone = isinstance(other.statement, Scope)  # since no gap can stand in for a table
                    labels[other] = add(other, other.named, other.cited) if is_redone else add(other, ["?"], ())
            rule, *words = map(Word, [*named, *(labels[other] for other in cited)])
            written = step.written or ProofLine("", step.statement, rule)
            written = written._replace(label=f" {len(lines)}", rule=rule, citations=tuple(words))
            lines.append(Line(self.theorem.source, written))
            return written.label

        add(step, named, cited)
        trial = replace(self.theorem, goal=None, lines=tuple(lines), errors=())
        trial = Resolver(self.script, self.lemmas).resolve(trial)
        checked = check_theorem(trial, self.script, self.context, self.lemmas, Budget(), auto=False, advise=False)
        is_accepted = checked.lines and checked.lines[-1].status == "accepted"
        return Counter(each.rule for each in checked.steps) if is_accepted else None

    def fewest(self, step: ProofStep, cited: Sequence[ProofStep]) -> tuple[ProofStep, ...]:
        """Of citations that do, some of which none can be spared. The earlier ones are kept."""
        kept = list(cited)
        for other in reversed(cited):
            without = self._rules_used(step, step.named, fewer := [each for each in kept if each is not other])
            if without is None:
                continue
            # A lemma such as `complement` can split an event unsaid. A line that saves it that work is no padding.
            beside = self._rules_used(step, step.named, kept) if "QU3" in other.named else None
            if beside is None or without["QU3"] <= beside["QU3"]:
                kept = fewer
        return tuple(kept)

    def mend(self, step: ProofStep, earlier: Sequence[ProofStep]) -> None:
        """Give a wrong step the first allowed reason that justifies it from the earlier ones, if any does."""
        is_table = isinstance(step.statement, Scope)
        # An elaborated step can wring a law from almost any line, which would make padding look needed.
        related = [each for each in earlier if _is_about(each.statement, self.variables)]
        reasons = [each for each in self.reasons if (each in RULES and RULES[each].makes_table) == is_table]
        ways: list[tuple[str, ...]] = [(reason,) for reason in reasons]
        if self.context.network and not is_table:  # its axioms are as free as premises
            # Arithmetic comes first, since another rule might only do again what the student's lines have done.
            about_it = [name for name, lemma in self.lemmas.items() if lemma.proof and lemma.proof.uses_network]
            ways += [(each, "Ax") for each in ("Ineq", "IND", "QU3", *about_it) if each in reasons]
        for named in ways:
            for cited in _citations(step, named[0], earlier if named[0] in ("Ineq", "Prop", "MP") else related):
                if self.accepts(step, named, cited):
                    step.named, step.cited, step.is_mended = named, tuple(cited), True
                    return


def _citations(step: ProofStep, reason: str, earlier: Sequence[ProofStep]) -> Iterator[Sequence[ProofStep]]:
    """The sets of citations that are worth trying."""
    formulas = [each for each in earlier if not isinstance(each.statement, Scope)]
    rule = RULES.get(reason)
    if reason in _SOLVERS and all(map(_is_linear, (step, *step.cited))):
        return
    yield ()
    if rule and rule.tables:
        tables = [each for each in earlier if isinstance(each.statement, Scope)][-_NEAREST:]
        facts = [each for each in formulas if isinstance(each.statement, Independence)][-_NEAREST:]
        choices = [facts] if rule.formulas is None else list(combinations(facts, rule.formulas))
        yield from ((*some, *more) for some in combinations(tables, rule.tables) for more in choices)
        return
    if rule and rule.formulas:
        kinds = Independence if rule.as_implication else Implies | Iff
        for key in [each for each in formulas if isinstance(each.statement, kinds)][-_NEAREST:]:
            others = [each for each in formulas if each is not key][-_NEAREST:]
            yield from ((key, *more) for more in combinations(others, rule.formulas - 1))
    if formulas and reason not in ("Premise", "Ax"):
        yield list(filter(_is_linear, formulas)) if reason == "Ineq" else formulas


def _is_about(statement: Formula | Scope, known: set[Variable]) -> bool:
    return isinstance(statement, Scope) or set() < set(variables_of(statement)) <= known


def _is_linear(step: ProofStep) -> bool:
    return not isinstance(step.statement, Scope) and is_linear(step.statement)
