"""What may be used at a line of a proof, and trying other steps there with the real checker."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain, count, takewhile
from string import ascii_lowercase

from cilogic.elaborate.sight import Sight
from cilogic.errors import CilogicError
from cilogic.kernel import RULES
from cilogic.logic.formulas import ONE, ZERO, Comparison, Formula, Number
from cilogic.logic.scopes import Scope
from cilogic.logic.traversal import walk
from cilogic.script.allowance import TABLE_STEPS, Allowance, read_allowance, usable_rules
from cilogic.script.checker import check_theorem
from cilogic.script.document import Find, Line, Link, Premise, Script, Theorem
from cilogic.script.lemmas import Budget, is_self_contained
from cilogic.script.resolver import Resolver
from cilogic.script.textbook import ends_of
from cilogic.solvers.deadline import Deadline
from cilogic.syntax.names import word_text
from cilogic.syntax.printer import show
from cilogic.syntax.script import parse_statement
from cilogic.syntax.source import Source
from cilogic.syntax.statements import ProofLine, Word

_STEP_SECONDS = 1.0
_GIVEN = ("Premise", "Ax")  # these rules only restate what is given


@dataclass(slots=True, eq=False)
class Citable:
    """A named premise, an earlier line, or a line to suggest."""

    formula: Formula
    rule: str
    cited: tuple[Citable, ...] = ()
    label: str = ""  # a suggested line has none until it is shown
    rests_on_premise: bool = True  # it does or it may, so QUGen must not cite it
    doubts: frozenset[str] = frozenset()  # the lines that it rests on which are not known to be true
    rests_on_bad_line: bool = False
    also: tuple[str, ...] = ()  # the axioms and lemmas that it cites by name

    @property
    def names(self) -> tuple[str, ...]:
        return self.rule, *self.also

    @property
    def citation(self) -> str:
        return self.label if self.label[0].isdigit() and self.label.isalnum() else word_text(self.label)

    @property
    def reason(self) -> str:
        cited = [*(fact.citation for fact in self.cited), *map(word_text, self.also)]
        return f"by {word_text(self.rule)}{',' if self.also and not self.cited else ''} {', '.join(cited)}".rstrip()

    @property
    def text(self) -> str:
        return f"{self.label}. {show(self.formula)} {self.reason}"


class ProofState:
    def __init__(self, script: Script, theorem: Theorem, lemmas: Mapping[str, Theorem], strict: bool) -> None:
        script = script.within(theorem)
        self.script, self.theorem, self.context = script, theorem, script.context(theorem, strict)
        self.deadline = Deadline(0)
        self.is_literal = strict or theorem.literal or script.literal
        self.withholds = script.withholds_values(theorem)
        allowance = read_allowance(theorem.allowed, script, lemmas, ())
        self.rules = [name for name in usable_rules(allowance, script) if name not in TABLE_STEPS]
        self.lemmas = {name: lemma for name, lemma in lemmas.items() if lemma.proof and is_offered(name, allowance)}
        self.unproved = [name for name in theorem.allowed or () if name in lemmas and not lemmas[name].proof]
        self.renames = not self.is_literal and {"Prop", "QUGen"} <= set(self.rules)  # `A & B` to `B & A`, unsaid
        self._proved = lemmas
        premises = script.premises_of(theorem)
        self.facts = {name: Citable(formula, "Premise", label=name) for name, formula in premises if name}
        self.unnamed = [*(formula for name, formula in premises if not name), *self.script.interval_axioms]
        self._taken = labels_in_use(script, theorem)
        self._all_accepted = True

    def step(self, formula: Formula, rule: str, *cited: Citable, also: tuple[str, ...] = ()) -> Citable:
        """A step that has not been tried yet."""
        rests = any(fact.rests_on_premise for fact in cited) or any(map(self._may_use_premises, (rule, *also)))
        doubts = frozenset().union(*(fact.doubts for fact in cited))
        return Citable(formula, rule, cited, "", rests, doubts, any(fact.rests_on_bad_line for fact in cited), also)

    def _may_use_premises(self, name: str) -> bool:
        if name in RULES:
            return RULES[name].reads is not None or name == "entry"
        lemma = self._proved.get(name)
        return bool(self.context.premises or self.context.network) and not (lemma and is_self_contained(lemma))

    def stated(self, formula: Formula, rule: str, *cited: Citable) -> Citable:
        """The line or premise that says so already, or else a new step."""
        known = (fact for fact in self.facts.values() if fact.formula == formula and not fact.doubts)
        return next(known, None) or self.step(formula, rule, *cited)

    def cited_by(self, line: Line | Link) -> tuple[Citable, ...]:
        """Those of its citations that name a formula."""
        labels = (label for citation in line.citations for label in citation.labels)
        return tuple(dict.fromkeys(self.facts[label] for label in labels if label in self.facts))

    def permits(self, step: Citable) -> bool:
        """Whether the theorem may use its rules, and those of the new steps that it cites."""
        named = all(name in self.rules or name in self.lemmas for name in step.names)
        return named and all(fact.label or self.permits(fact) for fact in step.cited)

    def gives_away(self, step: Citable) -> bool:
        """Whether a new line might show the answer to a `find`: it has a computed number, or is about that term."""
        if not self.withholds or not any(
            isinstance(each, Number) and each not in (ZERO, ONE) for each in walk(step.formula)
        ):
            return False
        sight = Sight(renames=True)
        asked = [each.question.term for each in self.script.theorems if isinstance(each.question, Find)]
        about = [set(sight.numbers(Comparison(term, "=", ZERO))) for term in asked]
        is_copied = step.rule in (*_GIVEN, "IND") or (step.rule in self.lemmas and not step.cited)
        return not is_copied or set(sight.numbers(step.formula)) in about

    def pass_over(self, line: Line, repair: Citable | None = None, is_true: bool = False) -> None:
        """Make a line available to the later ones. A bad one is in doubt, unless it was repaired or found true."""
        written, accepted = line.written, line.status == "accepted"
        self._all_accepted &= accepted
        if written is None or isinstance(written.statement, Scope) or written.label in self.facts:
            return
        rule = (line.rule or "?") if accepted else "?"
        also = tuple(line.named) if accepted else ()
        fact = replace(repair) if repair else self.step(written.statement, rule, *self.cited_by(line), also=also)
        # The kernel takes a bad line to rest on no premise, so QUGen may have made something false of a true one.
        generalised = not RULES.keys() >= {rule, *also} or "QUGen" in (rule, *line.routine)
        unsure = generalised and any(other.rests_on_bad_line and other.rests_on_premise for other in fact.cited)
        if not repair and (not accepted or unsure or (rule == "entry" and not self._all_accepted)):
            fact.doubts = frozenset() if is_true else frozenset([written.label])
        fact.label, fact.rests_on_bad_line = written.label, fact.rests_on_bad_line or not accepted
        self.facts[written.label] = fact

    def new_labels(self, label: str) -> Iterator[str]:
        """Labels for lines that go before this one. None is given twice."""
        for new in unused_labels(label, self._taken):
            self._taken.add(new)
            yield new

    def accepts(self, step: Citable, literally: bool = False) -> bool:
        """Whether the checker accepts the step, given the facts that it cites. `literally`, it must be a single one."""
        self.deadline.check()
        if not self.permits(step) or (step.rule == "Premise" and step.cited):
            return False
        # A cited fact is stood in for by a premise if it rests on one, and otherwise by a gap.
        source, premises, lines = self.theorem.source, [], []
        names = [f" {index}" for index in range(len(step.cited))]
        for name, fact in zip(names, step.cited, strict=True):
            if fact.rests_on_premise:
                premises.append(Premise(name, fact.formula))
            else:
                lines.append(Line(source, ProofLine(name, fact.formula, Word("?"))))
        is_literal = literally or self.is_literal
        for fact in () if is_literal else step.cited:
            if fact.rests_on_premise and fact.rule != "Premise" and (ends := ends_of(fact.formula)):
                premises.append(Premise(f" {len(names)}", ends))  # a line that is a chain gives them too
                names.append(f" {len(names)}")
        citations = tuple(map(Word, (*names, *step.also)))
        lines.append(Line(source, ProofLine(" ", step.formula, Word(step.rule), citations)))
        stated = (*self.context.premises, *(premise.formula for premise in premises))
        context = replace(self.context, premises=stated, solver_seconds=_STEP_SECONDS)
        trial = Theorem(
            "", source, tuple(premises), allowed=self.theorem.allowed, literal=is_literal, lines=tuple(lines)
        )
        trial = Resolver(self.script, self.lemmas).resolve(trial)
        *_, last = check_theorem(trial, self.script, context, self._proved, Budget(), advise=False).lines or ()
        return last.status == "accepted"

    def reads_back(self, step: Citable) -> bool:
        """Whether the step's text, in this script, means the step that was tried."""
        try:
            read = parse_statement(Source(step.text, None, 1), self.script.vocabulary)
        except CilogicError:
            return False
        if not isinstance(read, ProofLine) or (read.statement, read.rule.text) != (step.formula, step.rule):
            return False
        return [word.text for word in read.citations] == [*(fact.label for fact in step.cited), *step.also]


def is_offered(lemma: str, allowance: Allowance) -> bool:
    """Another form of a lemma, such as `bayes.printed`, is cited by the plain name."""
    return lemma in allowance.lemmas and lemma.rpartition(".")[0] not in allowance.lemmas


def lemmas_before(script: Script, theorem: Theorem | None) -> dict[str, Theorem]:
    earlier = takewhile(lambda other: other is not theorem, script.theorems)
    return script.imported_lemmas() | {other.name: other for other in earlier}


def premise_names(script: Script, theorem: Theorem) -> set[str]:
    return {name for name, _ in script.premises_of(theorem) if name}


def unused_labels(label: str, taken: set[str]) -> Iterator[str]:
    """For lines beside line 4: 4a, 4b and so on."""
    number = label.rstrip(ascii_lowercase)
    labels = chain((number + letter for letter in ascii_lowercase), map(str, count(1)))
    return (label for label in labels if label not in taken)


def labels_in_use(script: Script, theorem: Theorem) -> set[str]:
    """With those that are only cited, which a new line must not take."""
    lines = theorem.lines or ()
    return {*premise_names(script, theorem), *(label for line in lines for label in (line.label, *line.cited))}
