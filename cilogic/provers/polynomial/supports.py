"""Linear lemmas that independence gives once it is known which atoms are possible. The linear prover picks the cases.

    zeros:          I(X, Y | Z)   gives   P(x & y & z) > 0,  or  P(x & z) = 0,  or  P(y & z) = 0
    intersection:   I(X, R | Y, Z) and I(Y, R | X, Z)   give   I({X, Y}, R)  within an atom z,  unless X and Y are tied

Two letters are tied within z if they always agree there, or always differ. Otherwise any two possible values of the
pair are joined by changing one letter at a time, and no such change moves P(r). So `P(x | z) <= 0.6` gives
`P(x | r & z) <= 0.6` or a tie, and the zeros carry a tie to where the other premises may rule it out.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import combinations, product

from cilogic.elaborate.premises import Facts, Justification, stated_facts
from cilogic.elaborate.tactics import Tactics
from cilogic.errors import LimitError
from cilogic.kernel import Proof
from cilogic.logic.formulas import (
    WEAK,
    ZERO,
    And,
    Comparison,
    Formula,
    Implies,
    Independence,
    Likelihood,
    Or,
    Product,
    Term,
    conjunction,
    independence,
    literal,
)
from cilogic.logic.readings import conditional, values_of
from cilogic.logic.traversal import variables_of
from cilogic.logic.variables import Variable, members, set_of
from cilogic.provers.bound import Bound
from cilogic.provers.independence import rules
from cilogic.provers.independence.lemmas import atoms
from cilogic.provers.independence.reasoner import Reasoner
from cilogic.provers.polynomial import deciding
from cilogic.provers.problem import NOT_MINE, Answer, GaveUp, Problem

Atom = tuple[Formula, ...]  # its literals


def decide(problem: Problem, goal: Formula) -> Answer:
    lemmas = _Supports(problem).lemmas()
    return rules.decide(problem, goal, lemmas) if lemmas else NOT_MINE


def bound(problem: Problem, term: Term, upper: bool) -> Bound | Proof | GaveUp:
    """A good model comes first, since the search for a proof can stop once it has reached that."""
    from cilogic.provers.polynomial import summits

    known = summits.bound(problem, term, upper)
    lemmas = _Supports(problem).lemmas()
    return rules.bound(problem, term, upper, lemmas, known) if lemmas else known


class _Supports:
    def __init__(self, problem: Problem) -> None:
        self._problem, self._facts = problem, stated_facts(problem.context.premises)
        self._variables = variables_of(*self._facts)
        self._reasoner = Reasoner(self._facts, problem.context.system, tuple(self._facts), problem.deadline)

    def lemmas(self) -> Facts:
        """There are none unless intersection carries some stated bound to a longer condition."""
        found: dict[Formula, Justification] = {}
        for fact in self._facts:
            claim = conditional(fact)
            if claim is None or claim.relation not in WEAK or (values := values_of(claim.likelihood.given)) is None:
                continue
            event, given = claim.likelihood.event, dict(values)
            z = tuple(literal(*pair) for pair in given.items())
            for pair, other, both in self._intersections(set(variables_of(event)), list(given)):
                for r in atoms(set_of([other])):
                    carried = Comparison(Likelihood(event, conjunction((*z, *r))), claim.relation, claim.bound)
                    ties = _ties(pair, z)
                    found[Or(carried, *ties)] = partial(self._carry, fact, event, carried, ties, both, r, z)
                    found |= self._zeros(pair, z)
        return found

    def _intersections(
        self, named: set[Variable], given: list[Variable]
    ) -> Iterator[tuple[list[Variable], Variable, list[Independence]]]:
        """Two letters that include the named ones, a variable R, and the two independences."""
        free = [each for each in self._variables if each not in given]
        letters = [each for each in free if len(each.values) == 2]
        for (x, y), other in product(combinations(letters, 2), free):
            if named and named <= {x, y} and other not in (x, y):
                both = [independence([x], [other], [y, *given]), independence([y], [other], [x, *given])]
                is_plain = partial(self._reasoner.derivation, independence(named, [other], given))
                if all(map(self._reasoner.derivation, both)) and not is_plain():
                    yield [x, y], other, both

    def _carry(
        self,
        fact: Formula,
        event: Formula,
        carried: Comparison,
        ties: list[Formula],
        both: list[Independence],
        r: Atom,
        z: Atom,
        tactics: Tactics,
    ) -> int:
        cited = []
        for each in both:
            line, (one,) = self._reasoner.derive(tactics, each), members(each.left)
            (another,) = [variable for variable in members(each.given) if variable not in variables_of(*z)]
            for y in atoms(set_of([another])):
                cited.append(tactics.once(_factored((literal(one, 0),), r, (*y, *z)), "CIdef", line))
        equation = _factored((event,), r, z)
        either = self._by_polynomials(tactics, Or(equation, *ties), cited)
        step = self._by_polynomials(tactics, Implies(equation, carried), [self._facts[fact](tactics)])
        return tactics.add(Or(carried, *ties), "Prop", either, step)

    def _zeros(self, pair: list[Variable], z: Atom) -> dict[Formula, Justification]:
        """For each way in which the atoms of the pair within z are made of two independent parts."""
        found: dict[Formula, Justification] = {}
        whole = set_of([*pair, *variables_of(*z)])
        for triple in self._reasoner.strongest:
            fact = triple.formula
            fact = Independence(fact.left & whole, fact.right & whole, fact.given)
            if not fact.left or not fact.right or fact.left | fact.right | fact.given != whole:
                continue
            for own in atoms(set_of(pair)):
                x, y, given = (
                    tuple(each for each in (*own, *z) if set_of(variables_of(each)) <= part)
                    for part in (fact.left, fact.right, fact.given)
                )
                x, y = sorted([x, y], key=repr)
                lemma = Or(Comparison(_mass(x, y, given), ">", ZERO), _never(x, given), _never(y, given))
                found[lemma] = partial(self._zero, lemma, fact, x, y, given)
        return found

    def _zero(self, lemma: Formula, fact: Independence, x: Atom, y: Atom, z: Atom, tactics: Tactics) -> int:
        equation = tactics.once(_factored(x, y, z), "CIdef", self._reasoner.derive(tactics, fact))
        return self._by_polynomials(tactics, lemma, [equation])

    def _by_polynomials(self, tactics: Tactics, goal: Formula, cited: list[int]) -> int:
        """On these few lines alone, the polynomial prover is quick."""
        lines = {tactics.formula(line): line for line in cited}
        proof = deciding.decide(self._problem.with_premises(lines), goal)
        if not isinstance(proof, Proof):
            raise LimitError("timeout", "a lemma about possible atoms was not proved in time")
        return tactics.include(proof, lines)


def _mass(*parts: Atom) -> Likelihood:
    return Likelihood(conjunction(each for part in parts for each in part))


def _never(*parts: Atom) -> Comparison:
    return Comparison(_mass(*parts), "<=", ZERO)


def _factored(x: Atom, y: Atom, z: Atom) -> Comparison:
    joint = Product((_mass(x, y, z), _mass(z))) if z else _mass(x, y)
    return Comparison(joint, "=", Product((_mass(x, z), _mass(y, z))))


def _ties(pair: list[Variable], z: Atom) -> list[Formula]:
    """That the two letters never agree within z, and that they never differ."""
    both, first, second, neither = (_never(each, z) for each in atoms(set_of(pair)))
    return [And(both, neither), And(first, second)]
