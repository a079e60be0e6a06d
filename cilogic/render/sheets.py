"""What a trace says of questions: what each asks, its countermodel, and a blank sheet as a handout."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from cilogic.kernel import Context, Derivation
from cilogic.logic.formulas import Comparison, Formula, Implies, Likelihood
from cilogic.logic.numbers import number_text
from cilogic.render.claims import network_text
from cilogic.render.document import Grid, Remark
from cilogic.render.grids import table_grid
from cilogic.render.notation import abridged
from cilogic.render.phrases import counted, joined
from cilogic.script.allowance import is_exercise
from cilogic.script.changes import ChangedNetwork
from cilogic.script.document import Find, Refute, Script, Theorem
from cilogic.script.graph_statement import BareGraph
from cilogic.syntax.names import variable_text
from cilogic.syntax.printer import show
from cilogic.systems import system

if TYPE_CHECKING:
    from cilogic.logic.network import Network

_BLANK = ("no-proof", "no-answer")
_MOST_TABLES = 12
_MOST_ROWS = 64
_LONGEST_TERM = 1500  # characters
_MOST_AXIOMS = 100


def is_handout(scripts: Sequence[Script]) -> bool:
    """Whether there are questions and none has been attempted. A sheet may also prove lemmas for them to use."""
    errors = [error for script in scripts for error in script.all_errors()]
    attempted = [theorem for script in scripts for theorem in script.theorems if theorem.attempted]
    are_lemmas = all(each.proof and not is_exercise(each) for each in attempted)
    return bool(errors) and are_lemmas and all(error.code in _BLANK for error in errors)


def asked(theorem: Theorem) -> tuple[str, str]:
    """The verb and the formula."""
    match theorem.question:
        case Refute() as question:
            return "prove or refute" if question.or_prove else "refute", show(question.claim)
        case Find(term):
            return "find", show(term)
    return "show", "" if theorem.goal is None else show(theorem.goal)


def points_and_limits(theorem: Theorem) -> str:
    """What an exercise is worth, and what its answer must keep to."""
    terms = []
    if theorem.points is not None:
        terms.append(f"{float(theorem.points):g} point{'' if theorem.points == 1 else 's'}")
    if theorem.allowed:
        terms.append(f"you may use {joined(theorem.allowed)}")
    if theorem.most_lines:
        terms.append(f"at most {counted(theorem.most_lines, 'line')}")
    if isinstance(theorem.question, Find) and theorem.question.tolerance:
        terms.append(f"to within {number_text(theorem.question.tolerance)}")
    return "; ".join(terms)


def countermodel(theorem: Theorem) -> list[tuple[str, Grid]]:
    """The rows that its author wrote, as a table."""
    if not isinstance(theorem.question, Refute) or not (rows := theorem.question.rows):
        return []
    notes = [f"The first {_MOST_ROWS} of {len(rows):,} rows."] if len(rows) > _MOST_ROWS else []
    grid = Grid(["world"], ["probability"], [_world(row) for row, _ in rows[:_MOST_ROWS]], notes)
    return [("The countermodel" if theorem.confirmed else "The model that was offered", grid)]


def _world(row: Formula) -> tuple[list[str], list[str]]:
    match row:
        case Comparison(Likelihood(event, None, ""), "=", weight):
            return [show(event)], [show(weight)]
        case Comparison(term, "=", weight):
            return [show(term)], [show(weight)]
        case Implies(where, Comparison(term, "=", weight)):
            return [f"{show(term)}, where {show(where)}"], [show(weight)]
    return [show(row)], [""]


def network_tables(network: Network | None) -> list[tuple[str, Grid]]:
    if network is None or len(network.nodes) > _MOST_TABLES:
        return []
    derivation = Derivation(Context(system("bn"), (), network))
    tables = {each: derivation.table(derivation.add(network.scopes[each], "load")) for each in network.variables}
    return [(f"The table of {variable_text(each.name)}", table_grid(tables[each], _MOST_ROWS)) for each in tables]


def setting(script: Script) -> list[Remark]:
    """What a question may take for granted, beside its premises and the tables that are shown."""
    remarks = [Remark("", show(axiom)) for axiom in script.interval_axioms[:_MOST_AXIOMS]]
    if script.network and (script.network.source or isinstance(script.network, ChangedNetwork)):
        return [Remark(f"This is about {network_text(script.network)}.")]
    if len(script.interval_axioms) > len(remarks):
        remarks.append(Remark(f"and {counted(len(script.interval_axioms) - len(remarks), 'more axiom')}"))
    if diagram := script.vocabulary.diagram:
        remarks.append(Remark("Its expected utility is:", abridged(show(diagram.expected_utility()), _LONGEST_TERM)))
    if isinstance(graph := script.vocabulary.network, BareGraph):
        return [
            Remark(f"The graph is {abridged(graph.arrows_text(), _LONGEST_TERM)}. Its Markov axioms are:"),
            *remarks,
        ]
    return [Remark("The network's axioms are:"), *remarks] if remarks else []
