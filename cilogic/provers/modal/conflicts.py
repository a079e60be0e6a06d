"""The conflicts of the modal theory, and the kernel steps for them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

from cilogic.elaborate.sums import signed_terms
from cilogic.logic.formulas import (
    FALSE,
    ZERO,
    Comparison,
    Formula,
    Iff,
    Likelihood,
    Term,
    disjunction,
    negation,
    scaled,
    total,
)
from cilogic.provers.linear.certificates import Farkas, write_clause
from cilogic.provers.modal.programs import Exclusion, Program
from cilogic.provers.refute import ClauseWriter, Conflict, Refutation

_NOWHERE = "this holds at no state, so it has probability 0"


@dataclass(eq=False)
class BeliefConflict(Conflict):
    """Comparisons that hold together at no state. The multipliers also use some of the program's exclusions."""

    program: Program
    farkas: Farkas
    beyond: Callable[[str, Term], Conflict]  # refutes `term > c` for the least c that it can, in one agent's terms

    def __post_init__(self) -> None:
        self.comparisons = tuple(each for each in self.farkas.multipliers if each not in self.program.exclusions)

    def share(self, agent: str, comparisons: Iterable[Comparison]) -> tuple[Fraction, Term]:
        """The agent's terms in the weighted sum of these comparisons, as a factor times a term. 0 if they cancel."""
        terms: dict[Likelihood, Fraction] = defaultdict(Fraction)
        for comparison in comparisons:
            for term, value in signed_terms(comparison).items():
                if term.agent == agent:
                    terms[term] += self.farkas.multipliers[comparison] * value
        factor = max(map(abs, terms.values()), default=Fraction(0))
        return factor, total(scaled(value / factor, term) for term, value in terms.items() if value)

    def write(self, writer: ClauseWriter, known: Mapping[Comparison, int]) -> int:
        program, multipliers = self.program, self.farkas.multipliers
        if len(program.agents) == 1:
            zeros = {
                each: writer.remembered(each, partial(_null, writer, program.exclusions[each]))
                for each in multipliers
                if each in program.exclusions
            }
            events, (agent,) = program.theory.events, program.agents
            return write_clause(writer, events, self.farkas, {**known, **zeros}, agent, writer.goal)
        # The weighted sum is the sum of the agents' shares, and each share has a greatest value of its own.
        lines = [(multipliers[each], line) for each, line in known.items()]
        for agent in program.agents:
            factor, share = self.share(agent, self.comparisons)
            if factor:
                line = _clause(writer, self.beyond(agent, share))  # `share <= c`, or the goal if that is `share = c`
                lines.append((-factor if writer.comparison(line).relation == "=" else factor, line))
        denied = [each for each in self.comparisons if each not in known]
        return writer.add_up(disjunction(map(negation, denied)), lines, [multipliers[each] for each in denied])


def _clause(writer: ClauseWriter, conflict: Conflict) -> int:
    """It rests on no premise, so it holds at every state."""
    return writer.remembered(conflict.comparisons, partial(conflict.write, writer, {}))


def theorem(writer: ClauseWriter, statement: Formula, refutation: Refutation, note: str = "") -> int:
    """The statement, from a refutation of its denial that uses no premise."""
    reasons = [justify(writer) for justify in refutation.lemmas.values()]
    reasons += [_clause(writer, conflict) for conflict in refutation.conflicts]
    return writer.add(statement, "Prop", *reasons, note=note)


def _null(writer: ClauseWriter, exclusion: Exclusion) -> int:
    """`K(event) = 0`: the event is equivalent to `false`, and QUGen takes that theorem one level up."""
    term, refutation = exclusion
    equivalence = theorem(writer, Iff(term.event, FALSE), refutation, _NOWHERE)
    equation = writer.add(Comparison(term, "=", Likelihood(FALSE, None, term.agent)), "QUGen", equivalence)
    return writer.add_up(Comparison(term, "=", ZERO), [(1, equation), (1, writer.impossible(FALSE, term.agent))])
