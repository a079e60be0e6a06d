"""Saying what is wrong with a bad line: it is false, it is true but not by that rule, or it cites the wrong lines.

A step is suggested only after the checker has accepted it, and a line is called false only with a countermodel that
the model checker has confirmed. Where the bounded search finds neither, nothing is said.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from logging import getLogger
from typing import Literal, TypedDict, cast

from cilogic.errors import CilogicError, InputError, LimitError
from cilogic.feedback.hints import direct_route, is_good_enough, named_route, prover_route
from cilogic.feedback.proof_state import Citable, ProofState
from cilogic.feedback.repair import one_step, reworded, within_reach
from cilogic.kernel import Proof, Rejection
from cilogic.logic.formulas import ONE, Comparison, Formula, Likelihood, Not, literal
from cilogic.logic.measure import Measure
from cilogic.logic.scopes import Scope
from cilogic.logic.traversal import likelihoods_in
from cilogic.logic.variables import Variable
from cilogic.provers import models
from cilogic.provers.problem import GaveUp, Problem
from cilogic.provers.schedule import decide
from cilogic.render.models import has_bare_events, model_json, model_lines
from cilogic.render.phrases import readable_text
from cilogic.script.document import Line, Refute, Script, Theorem
from cilogic.solvers.deadline import Deadline
from cilogic.syntax.printer import show
from cilogic.syntax.statements import ProofLine

DEFAULT_SECONDS = 5.0
_LINE_SECONDS = 2.0
_MOST_VALUES_SHOWN = 4
_MOST_GIVEN = 2  # lines or ideas; more would be the solution, not feedback
_SAMPLE_SPACES = ("S", "U", "Omega", "omega", "ω")  # as books name it
_NO_ADVICE = ("repeated-label", "not-strict", "lemma-unproved")

Kind = Literal["false", "rule", "citation", "missing-step", "hint"]


class AdviceData(TypedDict):
    kind: Kind
    text: str
    insert: list[str]
    reason: str | None
    link: int
    model: object


@dataclass(frozen=True, slots=True)
class Advice:
    kind: Kind
    text: str
    insert: tuple[str, ...] = ()  # lines to put before the bad one
    reason: str | None = None  # what to write in place of its `by ...`
    model: models.Model | None = None  # where the premises hold and the line does not
    shows_actual_world: bool = False
    link: int = 0  # which of a chain's reasons is meant

    def __str__(self) -> str:
        return "\n  ".join([self.text, *self.insert, *self.model_lines()])

    def model_lines(self) -> list[str]:
        return list(model_lines(self.model, self.shows_actual_world)) if self.model else []

    def to_json(self) -> AdviceData:
        model = model_json(self.model, self.shows_actual_world) if self.model else None
        return {
            "kind": self.kind,
            "text": self.text,
            "insert": [*self.insert],
            "reason": self.reason,
            "link": self.link,
            "model": model,
        }


def advise(
    script: Script, *, hints: bool = False, strict: bool = False, seconds: float = DEFAULT_SECONDS
) -> dict[CilogicError, Advice]:
    """Advice for the error of each bad line in a checked script.

    With `hints`, each `?` gets its next step. Only what a theorem's `allow` permits is suggested. The earliest lines
    are served first, until `seconds` have passed.
    """
    deadline = Deadline(seconds)
    found: dict[CilogicError, Advice] = {}
    lemmas = script.imported_lemmas()
    for theorem in script.theorems:
        if deadline.remaining and any(_wants_advice(line, hints) for line in theorem.lines or ()):
            with suppress(InputError):  # an `allow` that makes no sense permits no suggestion
                found |= _advise_theorem(theorem, ProofState(script, theorem, lemmas, strict), hints, deadline)
        lemmas[theorem.name] = theorem
    return found


def _wants_advice(line: Line, hints: bool) -> bool:
    if not (line.error and line.written) or isinstance(line.written.statement, Scope) or _refused_link(line) is None:
        return False
    if line.status == "gap":
        return hints
    return isinstance(line.error, Rejection) and line.error.code not in _NO_ADVICE


def _refused_link(line: Line) -> int | None:
    """Which of a chain's reasons its error is about. None if it is about the whole of a chain."""
    for index, link in enumerate(line.links):
        places = map(line.source.place, (link.span, *(citation.span for citation in link.citations)))
        is_at_fault = "?" in link.named if line.status == "gap" else line.error and line.error.place in places
        if is_at_fault or len(line.links) == 1:
            return index
    return None


def _advise_theorem(theorem: Theorem, state: ProofState, hints: bool, deadline: Deadline) -> dict[CilogicError, Advice]:
    found = {}
    waiting = sum(_wants_advice(line, hints) for line in theorem.lines or ())
    for line in theorem.lines or ():
        # Below a repeated label, it is not known what a citation means.
        if not (waiting and deadline.remaining) or (line.error and line.error.code == "repeated-label"):
            break
        if line.error and line.written and _wants_advice(line, hints):
            waiting -= 1
            state.deadline = Deadline(min(_LINE_SECONDS, deadline.remaining))
            inquiry = _Inquiry(state, line, line.written)
            try:
                inquiry.run()
            except Exception:  # time ran out, or a search failed: neither may cost the user the verdict
                getLogger(__name__).debug("the search for advice stopped", exc_info=True)
            if advice := inquiry.advice():
                found[line.error] = advice
            is_whole = len(line.links) == 1  # of a chain, only one link has been looked at
            state.pass_over(
                line, inquiry.steps[-1] if is_whole and inquiry.steps else None, is_whole and inquiry.is_true
            )
        else:
            state.pass_over(line)
    return found


class _Inquiry:
    """About one line."""

    def __init__(self, state: ProofState, line: Line, written: ProofLine) -> None:
        self.state, self.line, self.written, self.link = state, line, written, _refused_link(line) or 0
        link = line.links[self.link]
        self.formula, self.cited = cast(Formula, link.statement), state.cited_by(link)
        self.names = link.named or (line.rule if len(line.links) == 1 and line.rule else "Ineq",)
        self.steps: list[Citable] = []
        self.model: models.Model | None = None
        self.is_true = False

    def run(self) -> None:
        """The quicker searches come first. `steps` always holds the best so far, as time may run out."""
        state, formula, cited, is_gap = self.state, self.formula, self.cited, self.line.status == "gap"
        # Trying a lemma with other citations takes longer than finding that a wrong number is false.
        proof = self._decide(0.2) if any(name in state.lemmas for name in self.names) else None
        if self.model is not None:
            return
        sound, every = [within_reach(state, formula, cited, doubtful) for doubtful in (False, True)]
        whole, state.deadline = state.deadline, state.deadline.share(0.6)
        with suppress(LimitError):
            step = one_step(state, formula, self.names, cited, sound)
            self.steps = [step] if step else direct_route(state, formula, cited, sound) if is_gap else []
        state.deadline, self.is_true = whole, bool(self.steps)
        if is_good_enough(state, self.steps):
            return
        proof = proof or self._decide(0.6)
        if self.model is not None:
            return
        self.is_true |= proof is not None
        # A hint gives the next line, and not the whole reason at once.
        step = None if is_gap else reworded(state, formula, self.names, cited, sound, _MOST_GIVEN)
        if step := step or (one_step(state, formula, self.names[:1], cited, every) if every != sound else None):
            self.steps = [step]
        self.steps = self.steps or direct_route(state, formula, cited, sound)
        if not is_good_enough(state, self.steps):
            found = prover_route(state, formula, cited, sound, proof)
            self.steps = min(filter(None, [self.steps, found]), key=len, default=[])
        if is_gap and not self.steps:
            self.steps = named_route(state, formula, sound)

    def _decide(self, share: float) -> Proof | None:
        """A proof of the line from the premises, within a share of the time that is left. A countermodel is kept."""
        answer = decide(Problem(self.state.context, self.state.deadline.share(share)), self.formula)
        if not isinstance(answer, Proof | GaveUp):
            self.model = answer
        return answer if isinstance(answer, Proof) else None

    def advice(self) -> Advice | None:
        found = self._advice()
        return found and replace(found, link=self.link)

    def _advice(self) -> Advice | None:
        if self.model is not None:
            given = self.state.context.premises or self.state.context.network
            where = "the premises hold and it fails" if given else "it fails"
            culprits = frozenset().union(*(fact.doubts for fact in self.cited))
            also = f" (it rests on {_lines(culprits)}, which may be the cause)" if culprits else ""
            # Any model of the premises would show what a `find` asks for.
            if self.state.withholds or _answers_a_question(self.model, self.state):
                return Advice("false", f"this line is false{also}")
            bare = has_bare_events(self.formula, *self.state.context.premises)
            text = f"this line is false{also}: {where} in this model{_values(self.model, self.formula)}"
            if any(
                self.formula == Comparison(Likelihood(literal(Variable(name))), "=", ONE) for name in _SAMPLE_SPACES
            ):
                text += "; the certain event is written `Ω` or `true`"
            return Advice("false", text, model=self.model, shows_actual_world=bare)
        if self.steps and self._label_steps():
            return self._hint() if self.line.status == "gap" else self._correction()
        if self.is_true and self.line.status == "gap" and self.state.unproved:
            return Advice("hint", f"this line is true; prove `{self.state.unproved[0]}` first, which it may cite")
        if self.is_true and self.line.status == "gap":
            return Advice("hint", "this line is true, but no short way to it was found")
        if self.is_true:
            return Advice("rule", "this line is true, but not by that rule, and no short way to it was found")
        return None

    def _label_steps(self) -> bool:
        *before, last = self.steps
        for step, label in zip(before, self.state.new_labels(self.written.label), strict=False):
            step.label = label
        last.label = self.written.label
        return all(map(self.state.reads_back, self.steps))

    def _would_do(self) -> str:
        last = self.steps[-1]
        return f"`{last.reason}` would do" + (f", once {_lines(last.doubts)} can be proved" if last.doubts else "")

    def _hint(self) -> Advice:
        first, *rest = self.steps
        if not rest:
            return Advice("hint", f"one step is left: {self._would_do()}", reason=first.reason)
        return Advice("hint", f"{len(self.steps)} more steps would do, and the next is", (first.text,))

    def _correction(self) -> Advice:
        *before, last = self.steps
        true = "this line is true" if self.is_true or not last.doubts else "this line may be true"
        if len(before) > _MOST_GIVEN:
            text = f"{true}, but not in one step: {len(before)} more lines would do, starting with"
            return Advice("missing-step", text, (before[0].text,))
        if before:
            text = f"{true}, but a step is missing: {self._would_do()}, after"
            return Advice("missing-step", text, tuple(step.text for step in before), last.reason)
        if set(last.names) > set(self.names):
            return Advice("missing-step", f"{true}, but a reason is missing: {self._would_do()}", reason=last.reason)
        if set(last.names) != set(self.names):
            return Advice("rule", f"{true}, but not by that rule: {self._would_do()}", reason=last.reason)
        if self.written.multipliers and set(last.cited) == set(self.cited):
            return Advice("rule", f"{true}, but not with those multipliers: {self._would_do()}", reason=last.reason)
        return Advice("citation", f"a slip in citation: {self._would_do()}", reason=last.reason)


def _answers_a_question(model: models.Model, state: ProofState) -> bool:
    """Whether it could be handed in as the countermodel that a `refute` or `settle` asks for."""
    for theorem in state.script.theorems:
        claim = theorem.question.claim if isinstance(theorem.question, Refute) else theorem.settles and theorem.goal
        if claim:
            premises = state.script.context(theorem).premises
            with suppress(CilogicError):  # the model lacks one of its variables or agents
                if models.satisfies(model, [*premises, Not(claim)]):
                    return True
    return False


def _lines(labels: frozenset[str]) -> str:
    shown = sorted(labels, key=lambda label: (len(label), label))
    listed = ", ".join(shown[:5]) + (" and others" if len(shown) > 5 else "")
    return f"lines {listed}" if len(shown) > 1 else f"line {listed}"


def _values(model: models.Model, formula: Formula) -> str:
    """What a short line's likelihoods come to in its countermodel."""
    terms = likelihoods_in(formula)
    if not isinstance(model, Measure) or not 0 < len(terms) <= _MOST_VALUES_SHOWN:
        return ""
    values = {show(term): models.value(model, term) for term in terms}
    facts = [
        f"`{term}` has no value" if value is None else f"`{term} = {readable_text(value)}`"
        for term, value in values.items()
    ]
    return ", where " + ", ".join(facts)
