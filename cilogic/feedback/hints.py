"""The steps that are missing before a formula can be justified.

The main search states instances of the axioms about the events in sight, and keeps the fewest from which Ineq gives
the formula. For P(A & B) <= P(A), those are P(A) = P(A & B) + P(A & ~B) by QU3, and P(A & ~B) >= 0 by QU1.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, islice

from cilogic.feedback.proof_state import Citable, ProofState
from cilogic.feedback.repair import fewest, in_order, is_arithmetic, recited
from cilogic.kernel import Proof
from cilogic.kernel.core.abbreviations import normal_form, same
from cilogic.kernel.core.propositional import is_tautology
from cilogic.kernel.core.solver import Solver
from cilogic.logic import algebra
from cilogic.logic.formulas import (
    ONE,
    TRUE,
    ZERO,
    And,
    Comparison,
    Formula,
    Iff,
    Independence,
    Likelihood,
    Not,
    Sum,
    conjunction,
    conjuncts,
    literal,
)
from cilogic.logic.scopes import Scope
from cilogic.logic.traversal import leaves, variables_of, walk
from cilogic.provers.models import Model
from cilogic.provers.problem import GaveUp, Problem
from cilogic.provers.schedule import decide
from cilogic.script.matching import Matcher, substitute

_LONGEST_ROUTE = 200
_MOST_LIKELIHOODS = 24
_MOST_SPLITS = 40
_MOST_UNSTATED = 60


def route(
    state: ProofState, formula: Formula, cited: Sequence[Citable], facts: list[Citable], proof: Proof | None
) -> list[Citable]:
    """The shortest run of accepted steps that was found, ending in the formula. `proof` is one from the premises."""
    given = facts + _unstated(state)
    found = [_accepted(state, _by_symmetry(state, formula, cited, given) or _by_axioms(state, formula, given))]
    if not 0 < len(found[0]) <= 3:
        found.append(_accepted(state, _from_proof(state, formula, proof, facts)))
        for start in dict.fromkeys((tuple(fact for fact in cited if fact in facts), tuple(given))):
            if start:
                context = replace(state.context, premises=tuple(fact.formula for fact in start), network=None)
                answer = decide(Problem(context, state.deadline.share(0.3)), formula)
                found.append(_accepted(state, _from_proof(state, formula, answer, given)))
    return min(filter(None, found), key=len, default=[])


def _unstated(state: ProofState) -> list[Citable]:
    """What is given but has no name to cite, and so needs a line of its own."""
    network = state.context.network
    axioms = islice(network.axioms(), _MOST_UNSTATED) if network else ()
    premises = [state.step(premise, "Premise") for premise in state.unnamed[:_MOST_UNSTATED]]
    return premises + [state.step(axiom, "Ax") for axiom in axioms]


def _accepted(state: ProofState, last: Citable | None) -> list[Citable]:
    """The new steps that `last` rests on, each after those that it cites, if the checker accepts every one."""
    steps: dict[Citable, None] = {}

    def visit(step: Citable) -> None:
        if not step.label and step not in steps:
            for other in step.cited:
                visit(other)
            steps[step] = None

    if last:
        visit(last)
    return list(steps) if all(map(state.accepts, steps)) else []


def _from_proof(
    state: ProofState, formula: Formula, proof: Proof | Model | GaveUp | None, facts: list[Citable]
) -> Citable | None:
    """A prover's last step, built on the script's own lines wherever they say the same."""
    if not isinstance(proof, Proof) or len(proof.steps) > _LONGEST_ROUTE:
        return None
    known = {normal_form(fact.formula): fact for fact in reversed(facts)}
    built: list[Citable] = []
    for step in proof.steps:
        if isinstance(step.statement, Scope):
            return None
        new = state.step(step.statement, step.rule, *[built[line] for line in step.cited])
        old = known.get(normal_form(step.statement))
        usable = old and (new.rests_on_premise or not old.rests_on_premise or not isinstance(old.formula, Iff))
        built.append(old if old and usable else new)
    # A prover may reach the formula early, and then go on to restate it or to reorder its condition.
    endings = (step for step in built if not step.label and (step.rule == "IND" or same(step.formula, formula)))
    return next(filter(state.accepts, (replace(step, formula=formula) for step in endings)), None)


def _by_symmetry(state: ProofState, formula: Formula, cited: Sequence[Citable], facts: list[Citable]) -> Citable | None:
    """One rule of independence, once a fact has been turned round."""
    turned = [
        state.step(Independence(known.right, known.left, known.given), "SYM", fact)
        for fact in facts
        if isinstance(known := fact.formula, Independence)
    ]
    steps = (recited(state, formula, rule, cited, facts + turned) for rule in ("IND", "DEC", "WU", "CON") if turned)
    return next(filter(None, steps), None)


def _by_axioms(state: ProofState, formula: Formula, facts: list[Citable]) -> Citable | None:
    """Ineq from the facts and a few instances of the axioms, about the events that the proof already mentions."""
    if not is_arithmetic(formula):
        return None
    usable = [fact for fact in facts if is_arithmetic(fact.formula)]
    terms = list(islice(dict.fromkeys(_likelihoods(formula, *[fact.formula for fact in usable])), _MOST_LIKELIHOODS))
    stated = {normal_form(fact.formula) for fact in usable}
    instances: dict[object, Citable] = {}
    for step in _instances(state, terms, facts):
        if step.rule in state.rules or step.rule in state.lemmas:
            instances.setdefault(normal_form(step.formula), step)
    if itself := instances.get(normal_form(formula)):
        return replace(itself, formula=formula)
    usable += [step for form, step in instances.items() if form not in stated]
    needed = fewest(usable, lambda chosen: state.accepts(state.step(formula, "Ineq", *chosen)))
    return None if needed is None else state.step(formula, "Ineq", *in_order(state, needed))


def _likelihoods(*formulas: Formula) -> Iterator[Likelihood]:
    for leaf in leaves(*formulas):
        if isinstance(leaf, Comparison) and (form := algebra.linear(leaf)):
            yield from form.coefficients


def _instances(state: ProofState, terms: list[Likelihood], facts: list[Citable]) -> Iterator[Citable]:
    """Instances of QU1, QU2, QU3, QUGen and the lemmas, with those that bring in no new event first."""
    equivalences = {
        frozenset((fact.formula.left, fact.formula.right)): fact
        for fact in facts
        if isinstance(fact.formula, Iff) and not fact.rests_on_premise
    }
    classes: list[list[Likelihood]] = []

    def introduce(term: Likelihood) -> Iterator[Citable]:
        state.deadline.check()
        for members in classes:
            if members[0].agent == term.agent and is_tautology(Iff(members[0].event, term.event), lambda: Solver(1)):
                break
        else:
            classes.append(members := [])
        if term not in members:
            for other in members[:3]:
                pair = frozenset((term.event, other.event))
                reason = equivalences.get(pair) or state.step(Iff(term.event, other.event), "Prop")
                yield state.step(Comparison(term, "=", other), "QUGen", reason)
            members.append(term)
            yield state.step(Comparison(term, ">=", ZERO), "QU1")

    for term in terms:
        yield from introduce(term)
    certain = [Likelihood(TRUE, None, agent) for agent in dict.fromkeys(term.agent for term in terms)]
    for term in certain:
        yield state.step(Comparison(term, "=", ONE), "QU2")
        yield from introduce(term)
    for step in islice(_lemma_instances(state, terms), _MOST_SPLITS):
        yield step
        for term in _likelihoods(step.formula):
            yield from introduce(term)
    for whole, case in islice(dict.fromkeys(_splits([*terms, *certain])), _MOST_SPLITS):
        parts = tuple(Likelihood(And(whole.event, part), None, whole.agent) for part in (case, Not(case)))
        yield state.step(Comparison(whole, "=", Sum(parts)), "QU3")
        for part in parts:
            yield from introduce(part)


def _lemma_instances(state: ProofState, terms: list[Likelihood]) -> Iterator[Citable]:
    """The lemmas without premises, each about events that make one of its largest likelihoods one of these."""
    seen = set()
    for name, lemma in state.lemmas.items():
        goal = lemma.goal
        if goal is None or lemma.premises or not is_arithmetic(goal):
            continue
        for pattern in sorted(_likelihoods(goal), key=lambda term: -len(list(walk(term))))[:2]:
            if set(variables_of(pattern)) == set(variables_of(goal)):
                for binding in islice(Matcher().match_all([(pattern, terms)], {}), 4):
                    step = state.step(substitute(goal, binding), name)
                    if step.formula not in seen and state.accepts(step):
                        seen.add(step.formula)
                        yield step


def _splits(terms: list[Likelihood]) -> Iterator[tuple[Likelihood, Formula]]:
    """What to split, and by what: first as the conjunctions suggest, then by each variable and by each event."""
    for term in terms:
        if len(parts := conjuncts(term.event)) > 1:
            case = parts[-1].operand if isinstance(parts[-1], Not) else parts[-1]
            yield Likelihood(conjunction(parts[:-1]), None, term.agent), case
    simple = sorted(terms, key=lambda term: len(conjuncts(term.event)))
    variables = variables_of(*terms)
    for term in simple:
        fixed = variables_of(term) if isinstance(term.event, And) or len(variables_of(term)) == 1 else []
        yield from ((term, literal(variable)) for variable in variables if variable not in fixed)
    for first, second in combinations(simple, 2):
        if TRUE not in (first.event, second.event):
            yield from ((first, second.event), (second, first.event))
