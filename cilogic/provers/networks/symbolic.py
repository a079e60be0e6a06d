"""Rational functions of a network's parameters, in SymPy. No text is ever handed to it."""

from __future__ import annotations

from fractions import Fraction

import sympy

from cilogic.logic import algebra
from cilogic.logic.formulas import ONE, Parameter, Term
from cilogic.logic.network import Network


def expression(term: Term) -> sympy.Expr:
    """A term with no likelihood in it, as a SymPy expression."""
    part = algebra.ratio(term)
    return _polynomial(part.numerator) / _polynomial(part.denominator)


def cancel(top: Term, bottom: Term) -> tuple[Term, Term]:
    numerator, denominator = sympy.fraction(sympy.cancel(expression(top) / expression(bottom)))
    if denominator.is_number:
        return _term(numerator / denominator), ONE
    return _term(numerator), _term(denominator)


def nonnegative_entries(network: Network) -> list[Term]:
    """What must be at least 0 for the tables to hold probabilities."""
    entries = [network.term(entry, node.scale) for node in network.nodes.values() for entry in node.entries.flat]
    return [term for term in dict.fromkeys(entries) if algebra.ratio(term).numerator.keys() - {algebra.UNIT}]


def _polynomial(polynomial: algebra.Polynomial) -> sympy.Expr:
    summands = []
    for monomial, coefficient in polynomial.items():
        powers = [sympy.Symbol(symbol.name) ** power for symbol, power in monomial if isinstance(symbol, Parameter)]
        summands.append(sympy.Mul(sympy.Rational(coefficient.numerator, coefficient.denominator), *powers))
    return sympy.Add(*summands)


def _term(polynomial: sympy.Expr) -> Term:
    symbols = sorted(polynomial.free_symbols, key=lambda symbol: symbol.name)
    terms = sympy.Poly(polynomial, *symbols).terms() if symbols else [((), polynomial)]
    parameters = [Parameter(symbol.name) for symbol in symbols]
    return algebra.term_of(
        {
            frozenset(pair for pair in zip(parameters, powers, strict=True) if pair[1]): Fraction(value.p, value.q)
            for powers, value in reversed(terms)
            if value
        }
    )
