"""The statements of a script, as written. A statement's `span` is that of its formula or term."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

from cilogic.logic.formulas import Formula, Term
from cilogic.logic.scopes import Scope
from cilogic.logic.variables import Variable
from cilogic.syntax.source import NOWHERE, Span


class Word(NamedTuple):
    text: str
    span: Span = NOWHERE


class Directive(NamedTuple):
    """A keyword and its words: `system bn`, `theorem complement`, `qed`."""

    keyword: str
    words: tuple[Word, ...]


class Declaration(NamedTuple):
    variables: tuple[Variable, ...]
    names: tuple[Word, ...]


class Arrows(NamedTuple):
    """`graph A -> B -> C, D`."""

    nodes: tuple[Word, ...]  # as they are written, with repeats
    edges: tuple[tuple[str, str], ...]  # a parent and its child


class Assertion(NamedTuple):
    """`assume name: formula`, `show`, `refute` or `settle`; with the keyword `row`, a line of a block."""

    keyword: str
    name: Word | None
    formula: Formula
    span: Span = NOWHERE


class Quantity(NamedTuple):
    """`find term within tolerance`, `answer term` or `answer [term, upper]`."""

    keyword: str
    term: Term
    second: Term | None  # the tolerance, or the upper end
    span: Span = NOWHERE


class ChainLink(NamedTuple):
    """The part of a chain that one `by` is about. The link `= c` after `a = b` states `b = c`."""

    statement: Formula
    words: tuple[Word, ...]


class ProofLine(NamedTuple):
    """`label. statement by rule citations with multipliers`."""

    label: str
    statement: Formula | Scope
    rule: Word
    citations: tuple[Word, ...] = ()
    multipliers: tuple[Term, ...] | None = None
    label_span: Span = NOWHERE
    span: Span = NOWHERE
    links: tuple[ChainLink, ...] = ()  # of a chain with several reasons. `rule` and `citations` are then the first's


Statement: TypeAlias = Directive | Declaration | Arrows | Assertion | Quantity | ProofLine
