"""The best strategy of an influence diagram, with proofs that it attains its value and that none does better."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from cilogic.api.diagrams import DiagramSource, Loaded, loaded
from cilogic.api.evidence import Evidence, Soft, read_given
from cilogic.api.found import Found
from cilogic.api.observations import (
    ImpossibleEvidence,
    NoBest,
    OutOfTime,
    observed_values,
    read_names,
)
from cilogic.errors import InputError, LimitError
from cilogic.kernel import Proof
from cilogic.kernel.decisions.elimination import Values
from cilogic.logic.formulas import atom
from cilogic.logic.influence import InfluenceDiagram
from cilogic.logic.network import Network
from cilogic.logic.numbers import decimal_text, fraction_text
from cilogic.logic.traversal import variables_of
from cilogic.logic.variables import Variable
from cilogic.provers.networks.optimal import BestStrategy, best_strategy, best_value, time_limit
from cilogic.render.document import Block, Detail, Document, Json
from cilogic.render.optimal import Valuation, induction_grids, strategy_grids
from cilogic.render.phrases import counted, decimal_first, joined, named_value, named_values
from cilogic.script.changes import unchanged
from cilogic.script.diagram_changes import first_to_learn, with_changes, with_choices, with_knowledge
from cilogic.syntax.names import name_text
from cilogic.syntax.printer import show
from cilogic.wording import in_full, option

# The worth of knowing a variable takes a whole induction. All of them together may take this many table entries.
_INFORMATION_ENTRIES = 3_000_000
_ENTRIES_PER_NODE = 300  # what planning costs
_SHOWN_VARIABLES = 10


class Information(NamedTuple):
    """What the best expected utility would gain if the variable were known from this decision on. It has no proof."""

    variable: str
    before: str
    worth: Fraction | None  # None if it would take too long to compute


class SolvedDiagram(Found):
    verdict = "proved"

    def __init__(self, source: Loaded, evidence: Values, solution: BestStrategy, notes: list[str]) -> None:
        self.diagram, self._inputs, self.notices = source
        self._evidence, self._solution, self._notes = evidence, solution, tuple(notes)

    @property
    def proofs(self) -> Mapping[str, Proof]:
        return {"no_better": self._solution.no_better, "attained": self._solution.attained}

    @cached_property
    def value(self) -> Fraction:
        """The best expected utility."""
        (value,) = {Valuation(proof).value for proof in self.proofs.values()}
        return value

    @property
    def strategy(self) -> dict[str, list[Json]]:
        """For each decision, rows `{"given", "choose"}` of which exactly one fits any situation.

        A row has `"ties"` if other options are as good, and `"impossible"` if its situation cannot arise.
        """
        found: dict[str, list[Json]] = {decision.name: [] for decision in self.diagram.knows}
        for decision, situation, options in self._solution.rows:
            first, *ties = [named_value(decision, each) for each in options or (0,)]
            remarks: Json = {"ties": ties} if ties else {} if options else {"impossible": True}
            found[decision.name].append({"given": named_values(situation), "choose": first, **remarks})
        return found

    @cached_property
    def information(self) -> list[Information]:
        """For each variable that some decision could know and does not, the most valuable first."""
        found, room = [], _INFORMATION_ENTRIES
        for variable in self.diagram.network.variables:
            if variable not in dict(self._evidence) and (decision := first_to_learn(self.diagram, variable)):
                value, room = None, room - _ENTRIES_PER_NODE * len(self.diagram.parents)
                if room > 0:
                    informed = with_knowledge(self.diagram, [(variable, decision)])
                    value, entries = best_value(informed, self._evidence, room)
                    room -= entries
                found.append(Information(variable.name, decision.name, None if value is None else value - self.value))
        return sorted(found, key=lambda each: (each.worth is None, -(each.worth or 0)))

    def __float__(self) -> float:
        return float(self.value)

    def inputs(self) -> list[Path]:
        return self._inputs

    def document(self) -> Document:
        grids = list(strategy_grids(self._solution.rows))
        return replace(super().document(), title="The best strategy", illustrations=grids)

    def traced(self, detail: Detail) -> Document:
        return replace(super().traced(detail), illustrations=list(induction_grids(self._solution)))

    def _fields(self) -> Json:
        information = [
            {**each._asdict(), "worth": None if each.worth is None else fraction_text(each.worth), "proved": False}
            for each in self.information
        ]
        value = {"value": fraction_text(self.value), "decimal": decimal_text(self.value)}
        return {**value, "strategy": self.strategy, "information": information, "steps": self.steps}

    def _answer(self) -> list[Block]:
        no_better, attained = map(Valuation, self.proofs.values())
        given = f" given {show(atom(dict(self._evidence)))}" if self._evidence else ""
        return [
            f"best expected utility{given}: {decimal_first(self.value)}",
            *_indented(attained.strategy()),
            "this strategy attains it:",
            *_indented(attained.lines()),
            "no strategy does better:",
            *_indented(no_better.lines()),
            *self._information_lines(),
        ]

    def _information_lines(self) -> list[str]:
        if not self.information:
            return []
        useful = [(each, each.worth) for each in self.information if each.worth]
        lines = [
            f"{name_text(each.variable)} before {name_text(each.before)}: {decimal_first(worth)}"
            for each, worth in useful[:_SHOWN_VARIABLES]
        ]
        if len(useful) > _SHOWN_VARIABLES:
            lines.append(f"less for {counted(len(useful) - _SHOWN_VARIABLES, 'more variable')}{in_full()}")
        for worth, words in ((0, "nothing for"), (None, "too much work to compute for")):
            if names := [name_text(each.variable) for each in self.information if each.worth == worth]:
                which = joined(names) if len(names) <= _SHOWN_VARIABLES else counted(len(names), "variable")
                lines.append(f"{words} {which}")
        how = option("knowing", self.information[0].variable)
        heading = f"worth of knowing one more variable (exact, not proved; {how} proves the new best):"
        return [heading, *_indented(lines)]


def _indented(lines: Iterable[str]) -> list[str]:
    return [f"  {line}" for line in lines]


def decide(
    diagram: DiagramSource | None = None,
    given: Evidence = None,
    *,
    soft: Soft = None,
    knowing: str | Iterable[str] | None = None,
    text: str | None = None,
    timeout: float | None = None,
) -> SolvedDiagram | NoBest:
    """Prove which strategy has the best expected utility. The diagram may also be a script's `text`.

    `given` is what is known or decided already. It may have `do(...)`, and `soft` is as for `derive`. Each variable of
    `knowing` is observed as early as it can be. After `timeout` seconds the verdict is `unknown`.
    """
    changed, inputs, notices = loaded(diagram, text)
    network, event = read_given(changed.network, given, soft)
    notices, notes = tuple(dict.fromkeys([*notices, *network.notices])), []
    observed = observed_values(event)
    mentioned = [] if event is None else variables_of(event)
    if choices := {each: (observed or {}).get(each, 0) for each in mentioned if each in changed.knows}:
        changed = with_choices(changed, choices)
        notes.append(f"taken as decided already: {joined([each.name for each in choices])}")
    if changes := unchanged(network)[1]:
        changed = with_changes(changed, changes)
    _require_known_at_the_start(changed, mentioned)
    if knowing is not None:
        arcs = [(variable, _learner(changed, variable)) for variable in read_names(knowing, changed.network)]
        changed = with_knowledge(changed, arcs)
        notes += [f"the diagram is changed: {each.name} is known before {decision.name}" for each, decision in arcs]
    try:
        with time_limit(timeout):
            if observed is not None and (solution := best_strategy(changed, evidence := tuple(observed.items()))):
                return SolvedDiagram(Loaded(changed, inputs, notices), evidence, solution, notes)
    except LimitError as error:
        if error.code != "timeout":
            raise
        return OutOfTime(error.message, inputs, notices)
    causes = Network([changed.network.nodes[each] for each in changed.network.ancestral(mentioned)])
    return ImpossibleEvidence(causes, event, inputs, notices)


def _require_known_at_the_start(diagram: InfluenceDiagram, observed: list[Variable]) -> None:
    for decision in diagram.knows:
        for variable in observed:
            if variable not in diagram.non_descendants(decision):
                message = f"{variable.name} depends on {decision.name}, so it cannot be known before that is decided"
                raise InputError("bad-evidence", message, hint=f"give the value of {decision.name} too")


def _learner(diagram: InfluenceDiagram, variable: Variable) -> Variable:
    if decision := first_to_learn(diagram, variable):
        return decision
    message = f"no decision can learn {variable.name}: each either knows it already or has an effect on it"
    raise InputError("bad-knowing", message)
