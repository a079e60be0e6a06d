"""What a step does, and what a run of steps does, in words."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

from cilogic.kernel import RULES
from cilogic.logic.formulas import And, Comparison, Constant, Formula, Implies, Independence, Likelihood, Number, Term
from cilogic.logic.scopes import Scope
from cilogic.logic.variables import EMPTY, Variable, VariableSet, members, union
from cilogic.render.document import Roles
from cilogic.render.notation import abridged
from cilogic.render.phrases import joined
from cilogic.syntax.printer import member_text, show

_NAMES_LISTED = 5
_WORDS_OF_EVENT = 8
_LONGEST_RUN = 60
_LONGEST_PRODUCT = 15  # lines, with no sum
_LONGEST_IN_TITLE = 70
_LOADS = ("load", "round")
_PRODUCTS = ("chain", "combine", "eliminate")

_WORDS = {
    "Premise": "a premise",
    "QU1": "no likelihood is negative",
    "QU2": "what is true has likelihood 1",
    "QU3": "split into two cases",
    "QUGen": "equivalent events",
    "MP": "modus ponens",
    "Ineq": "linear arithmetic",
    "Poly": "polynomial arithmetic",
    "SYM": "swap the two sides",
    "DEC": "drop part of one side",
    "WU": "move part of one side into the condition",
    "CON": "join two independences",
    "INT": "intersection, as every assignment is possible",
    "INFO": "add up mutual informations",
    "TRIV": "what is given is independent of everything",
    "IND": "by independence, add to the condition",
    "PROD": "by independence, multiply two inequalities",
    "CIdef": "the definition of independence",
    "RED": "after an announcement, each likelihood is conditional on it",
    "CFix": "everyone believes a common belief, and that it is common",
    "CInd": "what everyone believes whenever it holds is common belief",
    "Intro": "an agent is certain of its own likelihoods",
    "MEU": "backward induction, in the order cited",
    "MPE": "sums and maxima, in the order cited",
    "entry": "read an entry of the table",
    "fix": "keep the entries with these values",
    "chain": "multiply, by the chain rule",
    "combine": "multiply, by independence and the chain rule",
    "eliminate": "multiply",
    "divide": "divide, to condition",
    "auto": "steps that the prover found",
    "?": "not yet justified",
}
# What the steps of each rule contribute to a run that has no tables.
_MEANS = {
    "Ax": "taking the network's axioms",
    "QU3": "splitting events into cases",
    **dict.fromkeys(["SYM", "DEC", "WU", "CON", "TRIV", "INT"], "rearranging independences"),
    **dict.fromkeys(["IND", "CIdef"], "using an independence"),
    "PROD": "multiplying inequalities",
    "RED": "conditioning on announcements",
    **dict.fromkeys(["CFix", "CInd"], "using common belief"),
    "Intro": "using introspection",
    "MEU": "backward induction",
    "MPE": "taking sums and maxima",
    "entry": "reading a table",
}

Statement: TypeAlias = Formula | Scope


class Move(NamedTuple):
    """A kernel step or a script's line, with the statements that it cites."""

    statement: Statement | None  # None for a line that could not be read
    rule: str
    cited: Sequence[Statement | None]
    note: str = ""

    @property
    def source(self) -> Scope | None:
        return next((statement for statement in self.cited if isinstance(statement, Scope)), None)

    @property
    def is_lemma(self) -> bool:
        return self.rule not in (*RULES, "auto", "?", "")

    @property
    def summed(self) -> VariableSet:
        if self.rule in ("sum", "combine", "eliminate") and isinstance(self.statement, Scope):
            return union(each.event for each in self.cited if isinstance(each, Scope)) - self.statement.event
        return EMPTY


def describe(move: Move) -> str:
    statement, rule = move.statement, move.rule
    if move.note:
        return move.note
    if move.summed:
        return f"{'multiply, and ' if rule in _PRODUCTS else ''}sum out {listed(move.summed)}"
    if isinstance(statement, Scope):
        if rule in _LOADS and statement.has_events:
            return "a truth table: [e] is true where e holds"
        if rule in _LOADS:
            return f"the network's table for {listed(statement.event)}{', rounded' if rule == 'round' else ''}"
        if rule == "extend" and move.source and (added := statement.given - move.source.given):
            return f"by independence, add {listed(added)}"
    if rule == "Ax":
        if isinstance(statement, Independence):
            return f"the Markov condition for {listed(statement.left)}"
        return "an entry of the network's tables"
    if rule == "Prop":
        return "propositional logic" if move.cited else "a tautology"
    return _WORDS.get(rule, "")


def roles(move: Move) -> Roles:
    statement = move.statement
    if isinstance(statement, Scope):
        return Roles(*map(_names, (statement.event, statement.given, move.summed)))
    if isinstance(statement, Independence):
        return Roles(*map(_names, (statement.left, statement.given, statement.right - statement.given)))
    return Roles(_names(move.source.event), _names(move.source.given)) if move.source else Roles()


def runs(moves: Sequence[Move]) -> Iterator[range]:
    """Split the moves after each one that reaches something: a summed table, or the end of a calculation."""
    start = 0
    for index, move in enumerate(moves):
        following = moves[index + 1] if index + 1 < len(moves) else None
        if following is None or _ends_run(move, following, index + 1 - start):
            yield range(start, index + 1)
            start = index + 1


def _ends_run(move: Move, following: Move, length: int) -> bool:
    if move.rule == "sum" or move.summed:
        return True
    if isinstance(move.statement, Scope):
        return following.rule == "entry" or (
            move.rule in _PRODUCTS and length > _LONGEST_PRODUCT and following.rule != "sum"
        )
    if following.note or move.is_lemma:
        return True  # a lemma is one idea
    if move.rule in ("Ineq", "Poly", "MP", "auto"):
        is_axiom = move.rule != "auto" and not move.cited
        return not is_axiom and not isinstance(move.statement, Implies) and following.rule != "MP"
    return move.rule in ("CON", "entry") and length > _LONGEST_RUN


def title(moves: Sequence[Move]) -> tuple[str, str, str]:
    """What the run does, the formula that ends this phrase if one does, and how it does it."""
    tables = [move for move in moves if isinstance(move.statement, Scope)]
    main, subject, how = _table_phrases(tables) if tables else _formula_phrases(moves)
    if moves[0].note:
        main, subject = moves[0].note, None
    return main[0].upper() + main[1:], "" if subject is None else abridged(show(subject), _LONGEST_IN_TITLE), how


def _table_phrases(tables: Sequence[Move]) -> tuple[str, None, str]:
    chains = sum(move.rule in _PRODUCTS for move in tables)
    loaded = union(each.event for each, rule, _, _ in tables if rule in _LOADS and isinstance(each, Scope))
    what = f"the table{'s' if len(loaded) > 1 else ''} for {listed(loaded)}" if loaded else "earlier tables"
    what = f"in {what}" if 0 < len(loaded) <= chains else what
    last = tables[-1]
    if last.summed or last.rule in ("sum", "divide"):
        return (
            f"sum out {listed(last.summed)}" if last.summed else describe(last),
            None,
            f"after multiplying {what}" if chains else "",
        )
    return f"multiply {what}" if chains else f"take {what}" if loaded else describe(last) or "make a table", None, ""


def _formula_phrases(moves: Sequence[Move]) -> tuple[str, Statement | Term | None, str]:
    last = moves[-1]
    means = list(dict.fromkeys(_MEANS[move.rule] for move in moves if move.rule in _MEANS))
    if last.is_lemma:
        means.append(f"applying {last.rule}")
    main = "show that"
    subject: Statement | Term | None = last.statement
    match last.statement:
        case Comparison(Likelihood() as term, "=", Number()):
            main, subject = "calculate", term
            if term.given is not None and last.rule == "Ineq" and _are_masses(last.cited):
                means.append("dividing")
        case And() if len(moves) == 1 and last.rule == "Prop" and len(last.cited) > 1:
            main, subject = "put the results together", None
        case And((Comparison(Likelihood() as term, "=", Number()), Comparison(relation=">"))):  # and its condition
            main, subject = "calculate", term
        case Constant(False):
            main, subject = "reach a contradiction", None
    return main, subject, f"by {joined(means)}" if means else ""


def _are_masses(cited: Sequence[Statement | None]) -> bool:
    values = [each for each in cited if isinstance(each, Comparison) and each.relation == "="]
    return len(cited) == sum(isinstance(each.left, Likelihood) and each.left.given is None for each in values) == 2


def listed(variables: VariableSet) -> str:
    names = [_short_text(variable) for variable in members(variables)] or ["nothing"]
    if len(names) > _NAMES_LISTED:
        names[_NAMES_LISTED - 1 :] = [f"{len(names) - _NAMES_LISTED + 1} more"]
    return joined(names)


def _short_text(variable: Variable) -> str:
    """A long event goes by its first and last words."""
    words = member_text(variable).split()
    is_long = variable.event and len(words) > _WORDS_OF_EVENT + 2
    return (
        " ".join([*words[: _WORDS_OF_EVENT // 2], "...", *words[-_WORDS_OF_EVENT // 2 :]])
        if is_long
        else member_text(variable)
    )


def _names(variables: VariableSet) -> list[str]:
    return [variable.name for variable in members(variables)]
