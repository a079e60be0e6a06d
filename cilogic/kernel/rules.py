"""Every rule that the kernel knows. An axiom system selects from these and can add none."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from cilogic.kernel import tables
from cilogic.kernel.core import independence, inequalities, probability, propositional
from cilogic.kernel.extensions import graphoid, knowledge, polynomial, products
from cilogic.kernel.proof import Context, Step, Table


class Rule(NamedTuple):
    # Given the step and what it cites, tables first: raises a Rejection, or returns the new table if any.
    check: Callable[[Step, list[Any], Context], Table | None]
    needs: frozenset[str]  # what a system must hold: the rule itself, or the rules that it abbreviates
    formulas: int | None = 0  # how many it cites; None: any number, each abbreviating an MP
    tables: int = 0
    makes_table: bool = False
    as_implication: bool = False
    takes_multipliers: bool = False

    def cites(self) -> str:
        if self.formulas is None:
            return "formulas only"
        counts = ((self.tables, "table"), (self.formulas, "formula"))
        return " and ".join(f"{n} {kind}{'s' * (n > 1)}" for n, kind in counts if n) or "nothing"


def _needs(names: str) -> frozenset[str]:
    return frozenset(names.split())


_TABLES = _needs("Prop QU1 QU2 QU3 Ineq MP QUGen")

RULES: dict[str, Rule] = {
    "Premise": Rule(lambda *_: None, _needs("")),  # the derivation looks it up, and records which it is
    "Ax": Rule(tables.network_axiom, _needs("")),
    "Prop": Rule(propositional.prop, _needs("Prop"), None),
    "MP": Rule(propositional.modus_ponens, _needs("MP"), 2),
    "QU1": Rule(probability.qu1, _needs("QU1")),
    "QU2": Rule(probability.qu2, _needs("QU2")),
    "QU3": Rule(probability.qu3, _needs("QU3")),
    "QUGen": Rule(probability.qugen, _needs("QUGen"), 1),
    "Intro": Rule(knowledge.introspection, _needs("Intro")),
    "Ineq": Rule(inequalities.ineq, _needs("Ineq"), None, takes_multipliers=True),
    "SYM": Rule(independence.symmetry, _needs("SYM"), 1, as_implication=True),
    "DEC": Rule(independence.decomposition, _needs("DEC"), 1, as_implication=True),
    "IND": Rule(independence.ind, _needs("IND"), 2, as_implication=True),
    "WU": Rule(graphoid.weak_union, _needs("WU"), 1, as_implication=True),
    "CON": Rule(graphoid.contraction, _needs("CON"), 2, as_implication=True),
    "TRIV": Rule(graphoid.triviality, _needs("TRIV")),
    "PROD": Rule(products.prod, _needs("PROD"), 3, as_implication=True),
    "Poly": Rule(polynomial.poly, _needs("Poly"), None, takes_multipliers=True),
    "CIdef": Rule(polynomial.cidef, _needs("CIdef"), None),
    "load": Rule(tables.load, _TABLES, makes_table=True),
    "fix": Rule(tables.fix, _TABLES, 0, 1, makes_table=True),
    "sum": Rule(tables.sum_out, _TABLES, 0, 1, makes_table=True),
    "extend": Rule(tables.extend, _TABLES | _needs("SYM DEC IND"), 1, 1, makes_table=True),
    "chain": Rule(tables.chain, _TABLES, 0, 2, makes_table=True),
    "divide": Rule(tables.divide, _TABLES, 0, 2, makes_table=True),
    "entry": Rule(tables.entry, _TABLES, 0, 1),
}
