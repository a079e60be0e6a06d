"""Best strategies and likeliest assignments, in words and tables. The claims are laid out from their proofs."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import islice
from math import prod
from typing import TYPE_CHECKING

from cilogic.errors import InternalError
from cilogic.kernel import Proof
from cilogic.logic.assignments import value_tuples
from cilogic.logic.formulas import And, Comparison, Likelihood, Number, Or, literal
from cilogic.logic.readings import values_of
from cilogic.logic.variables import Variable
from cilogic.render.claims import Claim, network_text
from cilogic.render.document import Grid
from cilogic.render.notation import abridged
from cilogic.render.phrases import counted, readable_text
from cilogic.syntax.names import name_text, value_text
from cilogic.syntax.printer import show
from cilogic.wording import in_full

if TYPE_CHECKING:
    from cilogic.provers.networks.optimal import BestStrategy, StrategyRow

_SHOWN_ROWS = 100
_LONGEST_TERM = 160  # characters


class Valuation(Claim):
    """A goal of MEU. Its premises, if it has any, are a strategy's rows."""

    def __init__(self, proof: Proof) -> None:
        super().__init__(proof)
        self._comparison, self.value = _first_comparison(proof)

    def statements(self) -> list[str]:
        term = abridged(show(self._comparison.left), _LONGEST_TERM)
        return [f"{term} {self._comparison.relation} {readable_text(self.value)}"]

    def strategy(self) -> list[str]:
        """`Take if Forecast`, for the premise `P(Take | Forecast) = 1`."""
        lines = []
        for row in self.premises[:_SHOWN_ROWS]:
            if isinstance(row, Comparison) and isinstance(term := row.left, Likelihood):
                condition = "" if term.given is None else f" if {show(term.given)}"
                lines.append(show(term.event) + condition + (" (a tie)" if isinstance(term.event, Or) else ""))
        if len(self.premises) > _SHOWN_ROWS:
            lines.append(f"and {counted(len(self.premises) - _SHOWN_ROWS, 'more row')}{in_full()}")
        return lines

    def _grounds(self, spelt_out: bool) -> list[str]:
        rows = f" and the strategy's {counted(len(self.premises), 'row')}" if self.premises else ""
        diagram = self._context.diagram
        return [f"  from Ax(D) of {network_text(diagram.network if diagram else None, 'diagram')}{rows}"]


class Likeliest(Claim):
    """Goals of MPE with one value: an assignment's probability, and that no other has more."""

    def __init__(self, *proofs: Proof) -> None:
        super().__init__(*proofs)
        equations = [_first_comparison(proof) for proof in proofs]
        (self.value,) = {value for _, value in equations}
        self._terms = [each.left for each, _ in equations if isinstance(each.left, Likelihood)]
        self.assignments = [dict(values_of(term.event) or ()) for term in self._terms]

    def statements(self) -> list[str]:
        first, *ties = [f"{show(term)} = {readable_text(self.value)}" for term in self._terms]
        return [first, *(f"a tie: {tie}" for tie in ties), "no assignment to these variables is likelier"]


def _first_comparison(proof: Proof) -> tuple[Comparison, Fraction]:
    first = proof.goal.operands[0] if isinstance(proof.goal, And) else proof.goal
    if proof.steps[-1].rule in ("MEU", "MPE") and isinstance(first, Comparison) and isinstance(first.right, Number):
        return first, first.right.value
    raise InternalError("unproved-claim", f"`{show(first)}` was about to be shown as the best")


def strategy_grids(rows: Sequence[StrategyRow]) -> Iterator[tuple[str, Grid]]:
    """For each decision, what to choose in each situation."""
    for decision in dict.fromkeys(row.decision for row in rows):
        own = [row for row in rows if row.decision is decision and row.options]
        asked = list(dict.fromkeys(variable for row in own for variable in row.situation))
        cells = [
            (
                [_cell(each, row.situation[each]) if each in row.situation else "any" for each in asked],
                [" or ".join([_cell(decision, option) for option in row.options])],
            )
            for row in own[:_SHOWN_ROWS]
        ]
        grid = Grid([name_text(each.name) for each in asked], [name_text(decision.name)], cells, _left_out(len(own)))
        yield f"The best choice of {decision.name}", grid


def induction_grids(solution: BestStrategy) -> Iterator[tuple[str, Grid]]:
    """From the last decision to the first, the numbers that the kernel compared."""
    for decision, (axes, _, mass, worth) in solution.induction.choices.items():
        options, asked, rows = range(len(decision.values)), axes[:0:-1], []
        for values in islice(value_tuples(asked), _SHOWN_ROWS):
            at = values[::-1]
            if weight := mass[(0, *at)] * solution.induction.unit:
                amounts = [readable_text(Fraction(worth[(option, *at)], weight)) for option in options]
                rows.append((list(map(_cell, asked, values)), amounts))
        notes = [
            "Later decisions are at their best. A utility that is the same for every option may be left out.",
            *_left_out(prod(mass.shape[1:])),
        ]
        columns = [show(literal(decision, option)) for option in options]
        title = f"Backward induction: the expected utility of each option of {decision.name}"
        yield title, Grid([name_text(each.name) for each in asked], columns, rows, notes)


def retracing_grid(weights: Mapping[Variable, Sequence[int]], value: Fraction) -> tuple[str, Grid]:
    """How the likeliest assignment is read back from the maxima that the kernel took."""
    cases = [(each, at, value * weight / max(own)) for each, own in weights.items() for at, weight in enumerate(own)]
    rows = [([name_text(each.name), _cell(each, at)], [readable_text(most)]) for each, at, most in cases[:_SHOWN_ROWS]]
    how = "Each number is the probability of the likeliest assignment with that value, and with the best values above."
    grid = Grid(["variable", "value"], ["probability"], rows, [how, *_left_out(len(cases))])
    return "Choosing the values one at a time", grid


def _cell(variable: Variable, value: int) -> str:
    return value_text(variable.values[value])


def _left_out(count: int) -> list[str]:
    return [f"Only the first {_SHOWN_ROWS} of {count:,} rows are shown."] if count > _SHOWN_ROWS else []
