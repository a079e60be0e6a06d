"""Every rule that the kernel knows. An axiom system selects from these and can add none."""

from __future__ import annotations

from cilogic.kernel.core import independence, inequalities, premises, probability, propositional
from cilogic.kernel.core.rule import Rule
from cilogic.kernel.decisions import explanations, strategies
from cilogic.kernel.extensions import beliefs, definition, graphoid, information, knowledge, polynomial, products
from cilogic.kernel.tables import factors, steps


def _needs(names: str) -> frozenset[str]:
    return frozenset(names.split())


_CORE = {
    "Premise": Rule(premises.premise, _needs(""), reads="premise"),
    "Ax": Rule(premises.network_axiom, _needs(""), reads="network"),
    "Prop": Rule(propositional.prop, _needs("Prop"), formulas=None),
    "MP": Rule(propositional.modus_ponens, _needs("MP"), formulas=2),
    "QU1": Rule(probability.qu1, _needs("QU1")),
    "QU2": Rule(probability.qu2, _needs("QU2")),
    "QU3": Rule(probability.qu3, _needs("QU3")),
    "QUGen": Rule(probability.qugen, _needs("QUGen"), formulas=1, cites_only_theorems=True),
    "Ineq": Rule(inequalities.ineq, _needs("Ineq"), formulas=None, takes_multipliers=True),
    "SYM": Rule(independence.symmetry, _needs("SYM"), formulas=1, as_implication=True),
    "DEC": Rule(independence.decomposition, _needs("DEC"), formulas=1, as_implication=True),
    "IND": Rule(independence.ind, _needs("IND"), formulas=2, as_implication=True),
}

_EXTENSIONS = {
    "WU": Rule(graphoid.weak_union, _needs("WU"), formulas=1, as_implication=True),
    "CON": Rule(graphoid.contraction, _needs("CON"), formulas=2, as_implication=True),
    "TRIV": Rule(graphoid.triviality, _needs("TRIV")),
    "INFO": Rule(information.info, _needs("INFO"), formulas=None, takes_multipliers=True),
    "INT": Rule(information.intersection, _needs("INT"), formulas=None),
    "PROD": Rule(products.prod, _needs("PROD"), formulas=3, as_implication=True),
    "Poly": Rule(polynomial.poly, _needs("Poly"), formulas=None, takes_multipliers=True),
    "CIdef": Rule(definition.cidef, _needs("CIdef"), formulas=None),
    "RED": Rule(beliefs.reduction, _needs("RED")),
    "CFix": Rule(beliefs.fixed_point, _needs("CFix"), formulas=None),
    "CInd": Rule(beliefs.induction, _needs("CInd"), formulas=1, cites_only_theorems=True),
    "Intro": Rule(knowledge.introspection, _needs("Intro")),
    "MEU": Rule(strategies.meu, _needs("MEU"), formulas=None, reads="network", cites_in_order=True),
    "MPE": Rule(explanations.mpe, _needs("MPE"), formulas=None, reads="network", cites_in_order=True),
}

_MEAS = _needs("Prop QU1 QU2 QU3 Ineq MP QUGen")
_BN = _MEAS | _needs("SYM DEC IND")
_TABLES = {
    "load": Rule(steps.load, _MEAS, makes_table=True, reads="network"),
    "round": Rule(steps.load_rounded, _MEAS, makes_table=True, reads="network"),
    "fix": Rule(steps.fix, _MEAS, tables=1, makes_table=True),
    "sum": Rule(steps.sum_out, _MEAS, tables=1, makes_table=True),
    "extend": Rule(steps.extend, _BN, formulas=1, tables=1, makes_table=True),
    "chain": Rule(steps.chain, _MEAS, tables=2, makes_table=True),
    "combine": Rule(steps.combine, _BN, formulas=None, tables=2, makes_table=True),
    "eliminate": Rule(factors.eliminate, _BN, tables=2, makes_table=True, takes_factors=True),
    "divide": Rule(steps.divide, _MEAS, tables=2, makes_table=True),
    "entry": Rule(steps.entry, _MEAS, tables=1),
}

RULES: dict[str, Rule] = _CORE | _EXTENSIONS | _TABLES
