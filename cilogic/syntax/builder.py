"""One function for each rule of the grammar, by its name: what the parser builds when it reduces."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple, TypeAlias, TypeVar, cast

from cilogic.logic import formulas
from cilogic.logic.formulas import Comparison, Formula, Number, Relation, Term
from cilogic.logic.scopes import Scope
from cilogic.logic.traversal import depth, is_event
from cilogic.logic.variables import EMPTY, LETTER_VALUES, Assignment, Variable, VariableSet, set_of
from cilogic.syntax import independence as independences
from cilogic.syntax.independence import Part
from cilogic.syntax.printer import event_variable
from cilogic.syntax.statements import Arrows, Assertion, ChainLink, Declaration, Directive, ProofLine, Quantity, Word
from cilogic.syntax.tokens import BuildError, Token

MAX_NESTING = 200
MAX_POWER = 1000

_Value = TypeVar("_Value")
# Of a table: a variable and perhaps its value, or else a run of the evidence and all of the evidence's values.
_Member: TypeAlias = tuple[Variable, int | None] | tuple[VariableSet, Assignment]


class AnnouncedTerm(NamedTuple):
    """The query `[a] [b] term`: the term's value once a and then b have been announced."""

    announcements: tuple[Formula, ...]
    term: Term


class Distribution(NamedTuple):
    """The query `P(X, Y | given)`: one likelihood for each value of X and each of Y."""

    variables: tuple[Variable, ...]
    given: Formula | None


iff, implies, negation, announcement = formulas.Iff, formulas.Implies, formulas.Not, formulas.Announcement


def value(token: Token[_Value]) -> _Value:
    return token.value


def disjunction(*operands: Formula) -> Formula:
    return formulas.disjunction(operands)


def conjunction(*operands: Formula) -> Formula:
    return formulas.conjunction(operands)


def difference(whole: Formula, *removed: Formula) -> Formula:
    return formulas.And(whole, *map(formulas.Not, removed))


def common_belief(agents: Token[tuple[str, ...]], threshold: Term | None, body: Formula) -> Formula:
    if threshold is not None and not (isinstance(threshold, Number) and 0 <= threshold.value <= 1):
        raise BuildError(None, "the threshold of C[...] is a number from 0 to 1")
    return formulas.CommonBelief(Fraction(1) if threshold is None else threshold.value, body, agents.value)


def independence(left: Part, right: Part, given: Part | None) -> Formula:
    return independences.independence(left, right, given or EMPTY)


def braces(listed: Part | None) -> Part:
    return listed or EMPTY


def side(*parts: Part) -> Part:
    return independences.side(parts)


def comparison(*parts: Term | Token[Relation]) -> Formula:
    terms, relations = cast("Sequence[Term]", parts[::2]), cast("Sequence[Token[Relation]]", parts[1::2])
    links = zip(pairwise(terms), relations, strict=True)
    return formulas.conjunction([Comparison(left, relation.value, right) for (left, right), relation in links])


def interval(term: Term, lower: Term, upper: Term) -> Formula:
    return formulas.And(Comparison(term, ">=", lower), Comparison(term, "<=", upper))


def term(first: Term, *rest: Token[str] | Term) -> Term:
    signs, terms = cast("Sequence[Token[str]]", rest[::2]), cast("Sequence[Term]", rest[1::2])
    return formulas.Sum((first, *map(sign, signs, terms)))


def sign(written: Token[str], operand: Term) -> Term:
    return formulas.negative(operand) if written.value == "-" else operand


def product(*parts: Term | Token[str]) -> Term:
    factors: list[Term] = []
    for previous, part in zip([None, *parts], parts, strict=False):
        if isinstance(part, Token):
            operator = part
        elif isinstance(previous, Token) and previous.value == "/":
            if part == formulas.ZERO:
                raise BuildError(operator.offset, "division by zero")
            factors = [formulas.quotient(formulas.product(factors), part)]
        elif not isinstance(previous, Token | Number) and _ends_in_divisor(factors, previous):
            hint = "write `a/(b*c)` or `(a/b)*c`"
            raise BuildError(operator.offset, "it is unclear how far this divisor reaches", hint)
        else:
            factors.append(part)
    return formulas.product(factors)


def power(base: Term, written: Token[Number]) -> Term:
    exponent = written.value.value
    if exponent.denominator != 1 or not 1 <= exponent <= MAX_POWER:
        raise BuildError(written.offset, f"an exponent is a whole number from 1 to {MAX_POWER:,}")
    return formulas.Power(base, int(exponent))


def likelihood(agent: Token[str], event: Formula, given: Formula | None) -> Term:
    return formulas.Likelihood(event, given, agent.value)


def announced_term(announced: Formula, later: Term | AnnouncedTerm) -> AnnouncedTerm:
    announcements, term = later if isinstance(later, AnnouncedTerm) else ((), later)
    return AnnouncedTerm((announced, *announcements), term)


def distribution(agent: Token[str], targets: Token[tuple[Variable, ...]], given: Formula | None) -> Distribution:
    if agent.value != formulas.DEFAULT_AGENT:
        raise BuildError(targets.offset, f"`{targets.value[0].name}` needs a value here")
    if len(set(targets.value)) < len(targets.value):
        raise BuildError(targets.offset, "the table names a variable twice")
    return Distribution(targets.value, given)


def words(*tokens: Token[Word]) -> tuple[Word, ...]:
    return tuple([token.value for token in tokens])


def listed(*parts: _Value) -> tuple[_Value, ...]:
    return parts


def event_member(event: Formula, relation: Token[Relation] | None, truth: Token[Formula] | None) -> Token[_Member]:
    """`[A or B]`, or `[A or B]=true`."""
    if depth(event) > MAX_NESTING:
        raise BuildError(None, f"the event is nested more than {MAX_NESTING} deep", code="nesting-too-deep")
    if not is_event(event):
        raise BuildError(None, "in a table, square brackets hold an event, as in `[A or B]`")
    if relation is None or truth is None:
        return Token("MEMBER", (event_variable(event), None), 0)
    if relation.value != "=" or not isinstance(truth.value, formulas.Constant):
        raise BuildError(relation.offset, "an event is fixed by `=true` or `=false`")
    return Token("MEMBER", (event_variable(event), 0 if truth.value.value else 1), relation.offset)


def scope(head: Token[bool], event: Sequence[Token[_Member]], given: Sequence[Token[_Member]] | None) -> Scope:
    sides = [EMPTY, EMPTY]
    evidence: Assignment = {}
    values: dict[Variable, int | None] = {}
    for side, tokens in enumerate([event, given or ()]):
        for token in tokens:
            named, fixed_to = token.value
            if isinstance(named, Variable):
                values[named], named = cast(int | None, fixed_to), set_of([named])
            else:
                evidence = cast(Assignment, fixed_to)
            if named & sides[0] or named & sides[1]:
                raise BuildError(token.offset or None, "the table names a variable twice")
            sides[side] |= named
    if evidence and all(evidence.get(variable) == value for variable, value in values.items()):
        return Scope(sides[0], sides[1], evidence, head.value)  # shared, since a copy for each line would be quadratic
    fixed = {variable: value for variable, value in {**evidence, **values}.items() if value is not None}
    return Scope(sides[0], sides[1], fixed, head.value)


def directive(keyword: Token[str], words: tuple[Word, ...] = ()) -> Directive:
    return Directive(keyword.value, words)


def variation(keyword: Token[str], name: tuple[Word, ...], values: tuple[Word, ...]) -> Directive:
    _distinct(values)
    return Directive(keyword.value, (*name, *values))


def arrows(_: Token[str], *routes: Sequence[Token[Word] | Token[bool]]) -> Arrows:
    """Between each two words of a route stands whether the arrow points forwards."""
    nodes, edges = list[Word](), list[tuple[str, str]]()
    for route in routes:
        nodes += (named := words(*cast("Sequence[Token[Word]]", route[::2])))
        for (one, other), arrow in zip(pairwise(named), route[1::2], strict=True):
            edges.append((one.text, other.text) if arrow.value else (other.text, one.text))
    return Arrows(tuple(nodes), tuple(edges))


def declaration(_: Token[str], names: tuple[Word, ...], values: tuple[Word, ...] | None) -> Declaration:
    domain = LETTER_VALUES if values is None else _distinct(values)
    return Declaration(tuple(Variable(name, domain) for name in _distinct(names)), names)


def assertion(keyword: Token[str], name: Token[Word] | None, formula: Formula) -> Assertion:
    return Assertion(keyword.value, name.value if name else None, formula)


def quantity(keyword: Token[str], term: Term, second: Term | None = None) -> Quantity:
    return Quantity(keyword.value, term, second)


def proof_line(
    label: Token[Word], statement: Formula | Scope, reason: tuple[Word, ...], weights: tuple[Term, ...] | None
) -> ProofLine:
    return ProofLine(label.value.text, statement, reason[0], reason[1:], weights, label.value.span)


def link(*parts: object) -> tuple[object, ...]:
    return parts


def chain(label: Token[Word], start: Formula, reason: tuple[Word, ...], *later: tuple[object, ...]) -> ProofLine:
    links = [ChainLink(start, reason)]
    for *parts, last_words in later:
        steps = cast("list[Term | Token[Relation]]", parts)
        if not isinstance(above := formulas.conjuncts(links[-1].statement)[-1], Comparison):
            raise BuildError(cast("Token[Relation]", steps[0]).offset, "only a comparison can go on as a chain")
        links.append(ChainLink(comparison(above.right, *steps), cast("tuple[Word, ...]", last_words)))
    whole = formulas.conjunction(each.statement for each in links)
    return proof_line(label, whole, reason, None)._replace(links=tuple(links))


def _ends_in_divisor(factors: list[Term], previous: object) -> bool:
    return bool(factors) and isinstance(factors[-1], formulas.Quotient) and factors[-1].divisor is previous


def _distinct(words: Sequence[Word]) -> tuple[str, ...]:
    seen: dict[str, None] = {}
    for word in words:
        if word.text in seen:
            raise BuildError(word.span.start, f"`{word.text}` is listed twice")
        seen[word.text] = None
    return tuple(seen)
