"""Linear premises beside independences that form no network.

`splitting` is tried first. It takes from here the equations that intersection gives. For what it leaves open or is
unfit for, these lemmas hold once it is known which atoms are possible, and the linear prover picks the cases.

    zeros:          I(X, Y | Z)   gives   P(x & y & z) > 0,  or  P(x & z) = 0,  or  P(y & z) = 0
    intersection:   I(X, R | Y, Z) and I(Y, R | X, Z)   give   I({X, Y}, R)  within an atom z,  unless X and Y are tied

Two letters are tied within z if they always agree there, or always differ. Otherwise any two possible values of the
pair are joined by changing one letter at a time, and no such change moves P(r). So `P(x | z) <= 0.6` gives
`P(x | r & z) <= 0.6` or a tie, and the zeros carry a tie to where the other premises may rule it out.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from importlib.util import find_spec
from itertools import combinations, islice, permutations, product

from cilogic.elaborate.premises import Facts, Justification, stated_facts
from cilogic.elaborate.tactics import Tactics
from cilogic.errors import LimitError
from cilogic.kernel import Proof
from cilogic.logic import algebra
from cilogic.logic.assignments import count_assignments
from cilogic.logic.formulas import (
    FALSE,
    ONE,
    TRUE,
    WEAK,
    ZERO,
    Comparison,
    Formula,
    Implies,
    Independence,
    Likelihood,
    Number,
    Or,
    Term,
    conjunction,
    independence,
    literal,
    negation,
)
from cilogic.logic.readings import conditional, values_of
from cilogic.logic.traversal import variables_of
from cilogic.logic.variables import Variable, members, set_of
from cilogic.provers import linear, models
from cilogic.provers.bound import Bound
from cilogic.provers.independence import rules
from cilogic.provers.independence.lemmas import atoms
from cilogic.provers.independence.reasoner import Reasoner
from cilogic.provers.polynomial import deciding
from cilogic.provers.polynomial.cases import MAX_CELLS
from cilogic.provers.polynomial.products import (
    Atom,
    Factoring,
    Tie,
    by_definition,
    equation,
    factorings,
    free_atoms,
    mass,
    never,
    subsets,
)
from cilogic.provers.problem import NOT_MINE, Answer, GaveUp, Problem
from cilogic.solvers.boolean import polarities
from cilogic.solvers.deadline import Deadline

_MAX_FACTORINGS = 1000


def decide(problem: Problem, goal: Formula) -> Answer:
    """Each comparison in the goal is tried by itself, and is a lemma if it is proved."""
    supports, proved = _Supports(problem), dict[Formula, Justification]()
    for term, upper, wanted in _bounds_in(goal):
        end = supports.split(term, upper, problem.deadline.share(0.8), wanted)
        if end.model and not models.holds(model := models.covering(end.model, goal), goal):
            return model
        if end.proof and end.proof.goal == goal:
            return end.proof
        proved |= _lemma(end)
        if end.proof and isinstance(answer := rules.decide(problem, goal, proved), Proof):
            return answer
    lemmas = {**proved, **supports.lemmas()}
    return rules.decide(problem, goal, lemmas) if lemmas else NOT_MINE


def bound(problem: Problem, term: Term, upper: bool) -> Bound | Proof | GaveUp:
    supports = _Supports(problem)
    known = supports.split(term, upper, problem.deadline)
    if known.tight or known.final:
        return known
    # Where there is no model, the bound may be absurd, and the linear prover will say so.
    lemmas = {**supports.lemmas(), **({} if known.model else _lemma(known))}
    return rules.bound(problem, term, upper, lemmas, known) if lemmas else known


def _lemma(end: Bound) -> Facts:
    return {end.proof.goal: partial(Tactics.include, proof=end.proof)} if end.proof else {}


def _bounds_in(goal: Formula) -> Iterator[tuple[Term, bool, Fraction | None]]:
    """A term, an end, and the bound that would make a part of the goal true. A strict one needs the best there is."""
    if goal == FALSE:
        yield Likelihood(TRUE), True, Fraction(0)
    for part, truth in polarities([goal]):
        if not isinstance(part, Comparison):
            continue
        part = part if truth else negation(part)
        term, relation, value = algebra.term_of(algebra.difference(part).numerator), part.relation, Fraction(0)
        if (claim := conditional(part)) and isinstance(claim.bound, Number):
            term, relation, value = claim.likelihood, claim.relation, claim.bound.value
        for upper in (False, True) if relation in ("=", "!=") else (relation in ("<", "<="),):
            yield term, upper, value if relation in WEAK else None


class _Supports:
    def __init__(self, problem: Problem) -> None:
        self._problem, self._facts = problem, stated_facts(problem.context.premises)
        self._variables = variables_of(*self._facts)
        self._reasoner = Reasoner.of(problem)

    def split(self, term: Term, upper: bool, deadline: Deadline, wanted: Fraction | None = None) -> Bound:
        """What cases on the conditionals give. It is empty for a question that does not suit them."""
        worlds = count_assignments(variables_of(term, *self._facts))
        is_linear = all(map(linear.is_linear, [Comparison(term, ">=", ONE), *self._facts]))
        if worlds > MAX_CELLS or not is_linear or not find_spec("highspy"):
            return Bound(term, upper)
        if not (found := list(islice(self._factorings(), _MAX_FACTORINGS))):
            return Bound(term, upper)
        from cilogic.provers.polynomial.splitting import Splitting

        (search := Splitting(Problem(self._problem.context, deadline), term, upper, found, wanted)).run()
        return search.best

    def lemmas(self) -> Facts:
        """There are none unless intersection carries some stated bound to a longer condition."""
        found: dict[Formula, Justification] = {}
        for fact in self._facts:
            claim = conditional(fact)
            if claim is None or claim.relation not in WEAK or (values := values_of(claim.likelihood.given)) is None:
                continue
            event, given = claim.likelihood.event, dict(values)
            z = tuple(literal(*pair) for pair in given.items())
            for pair, other in self._intersections(list(given)):
                named, ties = set_of(variables_of(event)), _ties(pair, z)
                if not named <= set_of(pair) or self._is_plain(named, other, given):
                    continue
                for r in atoms(set_of([other])):
                    carried = Comparison(Likelihood(event, conjunction((*z, *r))), claim.relation, claim.bound)
                    factoring = Factoring((event,), r, z, ties, partial(self._unless_tied, (event,), r, z, pair, other))
                    found[Or(carried, *map(conjunction, ties))] = partial(self._carry, fact, carried, factoring)
                    found |= self._zeros(pair, z)
        return found

    def _factorings(self) -> Iterator[Factoring]:
        """Those that the semigraphoid rules give, and then those that need intersection."""
        yield from factorings(self._reasoner)
        for given in subsets(set_of(self._variables)):
            for pair, other in self._intersections(members(given)):
                sides = [side for side in subsets(set_of(pair)) if not self._is_plain(side, other, given)]
                xs = [x for side in sides for x in free_atoms(side)]
                for x, r, z in product(xs, free_atoms(set_of([other])), atoms(given)):
                    yield Factoring(x, r, z, _ties(pair, z), partial(self._unless_tied, x, r, z, pair, other))

    def _intersections(self, given: Sequence[Variable]) -> Iterator[tuple[list[Variable], Variable]]:
        """The letters X and Y, and the variable R."""
        free = [each for each in self._variables if each not in given]
        letters = [each for each in free if len(each.values) == 2]
        for (x, y), other in product(combinations(letters, 2), free):
            if other not in (x, y):
                both = [independence([x], [other], [y, *given]), independence([y], [other], [x, *given])]
                if all(map(self._reasoner.derivation, both)):
                    yield [x, y], other

    def _is_plain(self, side: Iterable[Variable], other: Variable, given: Iterable[Variable]) -> bool:
        return not side or self._reasoner.derivation(independence(side, [other], given)) is not None

    def _unless_tied(self, x: Atom, r: Atom, z: Atom, pair: list[Variable], other: Variable, tactics: Tactics) -> int:
        """The line which says that x, an event of the pair, is independent of r within z, or the pair is tied."""
        cited = []
        for one, another in permutations(pair):
            fact = independence([one], [other], [another, *variables_of(*z)])
            for y in atoms(set_of([another])):
                cited.append(by_definition(self._reasoner, fact, (literal(one, 0),), r, (*y, *z), tactics))
        return self._by_polynomials(tactics, Or(equation(x, r, z), *map(conjunction, _ties(pair, z))), cited)

    def _carry(self, fact: Formula, carried: Comparison, factoring: Factoring, tactics: Tactics) -> int:
        x, r, z, ties, justify = factoring
        step = self._by_polynomials(tactics, Implies(equation(x, r, z), carried), [self._facts[fact](tactics)])
        return tactics.add(Or(carried, *map(conjunction, ties)), "Prop", justify(tactics), step)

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
                lemma = Or(Comparison(mass(x, y, given), ">", ZERO), never(x, given), never(y, given))
                found[lemma] = partial(self._zero, lemma, fact, x, y, given)
        return found

    def _zero(self, lemma: Formula, fact: Independence, x: Atom, y: Atom, z: Atom, tactics: Tactics) -> int:
        return self._by_polynomials(tactics, lemma, [by_definition(self._reasoner, fact, x, y, z, tactics)])

    def _by_polynomials(self, tactics: Tactics, goal: Formula, cited: list[int]) -> int:
        """On these few lines alone, the polynomial prover is quick."""
        lines = {tactics.formula(line): line for line in cited}
        proof = deciding.decide(self._problem.with_premises(lines), goal)
        if not isinstance(proof, Proof):
            raise LimitError("timeout", "a lemma about possible atoms was not proved in time")
        return tactics.include(proof, lines)


def _ties(pair: list[Variable], z: Atom) -> tuple[Tie, Tie]:
    """That the two letters never agree within z, and that they never differ."""
    both, first, second, neither = (never(each, z) for each in atoms(set_of(pair)))
    return (both, neither), (first, second)
