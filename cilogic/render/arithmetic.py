"""The working behind a line that the kernel accepted: `P(A & B) = 0.019 + 0.072 = 0.091`.

Each cited comparison is solved for the wanted likelihood, and the others in it are worked out in turn. The working is
shown only if it comes to the number that the line states, so it explains a line and never adds to it.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple, TypeGuard

from cilogic.logic import algebra
from cilogic.logic.formulas import (
    MIRRORED,
    And,
    Comparison,
    Formula,
    Likelihood,
    Negative,
    Number,
    Parameter,
    Power,
    Product,
    Quotient,
    Relation,
    Sum,
    Term,
    conjuncts,
    scaled,
    total,
)
from cilogic.logic.numbers import bit_length, fraction_text
from cilogic.logic.traversal import children, rebuild
from cilogic.render.notation import cut_decimal
from cilogic.script.reader import number_of
from cilogic.syntax.printer import show

_MOST_FACTS = 16
_MOST_PARTS = 60  # of one fact
_MOST_TRIES = 200
_MOST_BITS = 2**14
_MOST_NAMED = 3  # likelihoods; a longer formula is shown only with its numbers
_EXACT_DIGITS = 10
_PLAIN_DENOMINATOR = 1000
_DIRECTIONS: dict[Relation, int] = {"=": 0, "<=": 1, "<": 1, ">=": -1, ">": -1}  # 1 is a bound from above
_SIGNS = {0: "=", 1: "<=", -1: ">="}


class _Way(NamedTuple):
    """A term's value or a bound on it, and the lines that work it out."""

    value: Fraction
    direction: int
    lines: tuple[str, ...] = ()


def working(statement: object, cited: Sequence[object]) -> list[str]:
    """Formulas that lead from the cited statements to the number in this one. There are none if no way is found."""
    parts = [part for each in cited if isinstance(each, Formula) for part in conjuncts(each)]
    facts = list(filter(_is_plain, parts))
    if not _is_plain(statement):
        return []
    term, relation, stated = statement.left, statement.relation, statement.right
    if isinstance(term, Number):
        term, relation, stated = stated, MIRRORED[relation], term
    if not isinstance(stated, Number) or not 0 < len(facts) <= _MOST_FACTS:
        return []
    search, direction = _Search(facts), _DIRECTIONS[relation]
    facts = [*facts, *_definitions(_likelihoods(statement, *facts))]
    if isinstance(term, Likelihood):
        ways = list(search.ways(term, direction, facts))
    else:
        ways = list(filter(None, [search.put_in(term, Comparison(term, "=", term), direction, facts, False)]))
    for way in ways:
        if way.value == stated.value and way.lines:
            return list(way.lines)
        if not way.direction and direction * (stated.value - way.value) > 0:
            return [*way.lines, f"{show(term)} = {numeral(way.value)} {relation} {show(stated)}"]
    return []


def numeral(value: Fraction) -> str:
    """As one would write it in a calculation: a short decimal, a plain fraction, or else its first digits."""
    if "…" not in (decimal := cut_decimal(value, _EXACT_DIGITS)):
        return decimal
    return fraction_text(value) if value.denominator <= _PLAIN_DENOMINATOR else cut_decimal(value)


def calculation(term: Term, values: Mapping[Likelihood, Fraction]) -> str:
    """The term with numerals for its likelihoods."""
    is_sum = all(isinstance(node, Sum | Negative | Likelihood | Number) for node in _outside_likelihoods(term))
    numerals = [numeral(values[node]) for node in _outside_likelihoods(term) if isinstance(node, Likelihood)]
    texts = [f"({text})" if text[0] == "-" or ("/" in text and not is_sum) else text for text in numerals]
    return show(_replaced(term, dict.fromkeys(values, Parameter("_")))).replace("_", "{}").format(*texts)


class _Search:
    def __init__(self, cited: list[Comparison]) -> None:
        self.cited, self.tries = cited, 0

    def ways(self, wanted: Likelihood, direction: int, facts: list[Comparison]) -> Iterator[_Way]:
        for fact in facts:
            solved = _solved(fact, wanted)
            if solved is None or _DIRECTIONS[solved.relation] not in (0, direction):
                continue
            self.tries += 1
            others = [other for other in facts if other is not fact]
            is_new = solved.right not in (fact.left, fact.right) or fact not in self.cited
            if self.tries < _MOST_TRIES and (way := self.put_in(wanted, solved, direction, others, is_new)):
                yield way

    def put_in(self, term: Term, fact: Comparison, direction: int, facts: list[Comparison], named: bool) -> _Way | None:
        """The right side of the fact, worked out from the other facts. If `named`, it is shown in symbols first."""
        expression, coefficients = fact.right, _coefficients(fact.right) or {}
        ways: dict[Likelihood, _Way] = {}
        for likelihood in _likelihoods(expression):
            needed = 0 if likelihood not in coefficients else direction if coefficients[likelihood] > 0 else -direction
            found = list(self.ways(likelihood, needed, facts))
            if not found:
                return None
            ways[likelihood] = min(found, key=lambda way: (needed * way.value, len(way.lines)))
        values = {likelihood: way.value for likelihood, way in ways.items()}
        value = number_of(_replaced(expression, {likelihood: Number(each) for likelihood, each in values.items()}))
        if value is None:
            return None
        inner = direction if any(way.direction for way in ways.values()) else 0
        outer = _DIRECTIONS[fact.relation]
        lines = [line for way in ways.values() for line in way.lines]
        if isinstance(expression, Likelihood) and lines:
            lines[-1] = f"{show(term)} {_SIGNS[outer]} {lines[-1]}"
        elif not isinstance(expression, Number | Likelihood):
            numbers = calculation(expression, values)
            if named and len(ways) <= _MOST_NAMED:
                line = f"{show(term)} {_SIGNS[outer]} {show(expression)} {_SIGNS[inner]} {numbers}"
            else:
                line = f"{show(term)} {_SIGNS[outer or inner]} {numbers}"
            lines.append(line if numbers == numeral(value) else f"{line} = {numeral(value)}")
        return _Way(value, outer or inner, _each_once(lines))


def _each_once(lines: list[str]) -> tuple[str, ...]:
    """`P(A & B) = P(B & A) = 0.5*0.2` takes the place of `P(B & A) = 0.5*0.2`."""
    longest = (max((other for other in lines if f"= {other}".endswith(f"= {line}")), key=len) for line in lines)
    return tuple(dict.fromkeys(longest))


def _definitions(likelihoods: list[Likelihood]) -> Iterator[Comparison]:
    """What the conditional likelihoods abbreviate. No line states that, so the working does."""
    plain = {(frozenset(conjuncts(each.event)), each.agent): each for each in likelihoods if each.given is None}
    for each in likelihoods:
        if each.given is not None:
            joint = plain.get((frozenset(conjuncts(And(each.event, each.given))), each.agent))
            condition = plain.get((frozenset(conjuncts(each.given)), each.agent))
            if joint and condition:
                yield Comparison(each, "=", Quotient(joint, condition))
                yield Comparison(joint, "=", Product((each, condition)))


def _solved(fact: Comparison, wanted: Likelihood) -> Comparison | None:
    """The fact with the wanted likelihood alone on its left, if it can be had so."""
    if wanted not in _likelihoods(fact):
        return None
    for side in (fact, Comparison(fact.right, MIRRORED[fact.relation], fact.left)):
        if side.left == wanted and wanted not in _likelihoods(side.right):
            return side
    coefficients = _coefficients(Sum((fact.left, Negative(fact.right))))
    if not coefficients or wanted not in coefficients:
        return None
    own = coefficients.pop(wanted)
    rest = sorted(coefficients.items(), key=lambda pair: pair[1] / own > 0)  # what is taken away comes last
    summands = [scaled(-coefficient / own, *filter(None, [likelihood])) for likelihood, coefficient in rest]
    return Comparison(wanted, fact.relation if own > 0 else MIRRORED[fact.relation], total(summands))


def _coefficients(term: Term) -> dict[Likelihood | None, Fraction] | None:
    """Of each likelihood, conditional or not, in a linear term. The constant's key is None."""
    unknowns = {likelihood: Parameter(str(place)) for place, likelihood in enumerate(_likelihoods(term))}
    ratio = algebra.ratio(_replaced(term, unknowns))
    keys: dict[algebra.Monomial, Likelihood | None] = {frozenset([(name, 1)]): each for each, name in unknowns.items()}
    keys[algebra.UNIT] = None
    if ratio.denominator.keys() != {algebra.UNIT} or not ratio.numerator.keys() <= keys.keys():
        return None
    divisor = ratio.denominator[algebra.UNIT]
    return {keys[monomial]: Fraction(coefficient) / divisor for monomial, coefficient in ratio.numerator.items()}


def _replaced(term: Term, replacements: Mapping[Likelihood, Term]) -> Term:
    if isinstance(term, Likelihood):
        return replacements[term]
    return rebuild(term, [_replaced(child, replacements) for child in children(term)])


def _outside_likelihoods(root: Term | Comparison) -> Iterator[Term | Comparison]:
    yield root
    if not isinstance(root, Likelihood):
        for child in children(root):
            yield from _outside_likelihoods(child)


def _likelihoods(*roots: Term | Comparison) -> list[Likelihood]:
    nodes = (node for root in roots for node in _outside_likelihoods(root))
    return list(dict.fromkeys(node for node in nodes if isinstance(node, Likelihood)))


def _is_plain(fact: object) -> TypeGuard[Comparison]:
    """Whether it is arithmetic that one could follow by hand."""
    if not isinstance(fact, Comparison) or fact.relation not in _DIRECTIONS:
        return False
    nodes = list(_outside_likelihoods(fact))
    if len(nodes) > _MOST_PARTS or any(isinstance(node, Parameter | Power) for node in nodes):
        return False
    return all(bit_length(node.value) <= _MOST_BITS for node in nodes if isinstance(node, Number))
