"""The steps that are missing before a formula can be justified.

The main search takes the candidates about the events in sight, and keeps the fewest from which Ineq gives the formula.
For P(A & B) <= P(A), those are P(A) = P(A & B) + P(A & ~B) by QU3, and P(A & ~B) >= 0 by QU1.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice, permutations, product, takewhile

from cilogic.elaborate.arithmetic import by_sums, is_linear
from cilogic.elaborate.sight import Fact, Sight, terms_of
from cilogic.feedback.candidates import Candidates
from cilogic.feedback.proof_state import Citable, ProofState
from cilogic.feedback.repair import fewest, in_order, recited, reworded
from cilogic.kernel import RULES, Proof
from cilogic.kernel.core.abbreviations import normal_form, same
from cilogic.logic.formulas import Formula, Iff, Independence, conjuncts
from cilogic.logic.scopes import Scope
from cilogic.logic.traversal import variables_of
from cilogic.logic.variables import set_of
from cilogic.provers.models import Model
from cilogic.provers.problem import GaveUp, Problem
from cilogic.provers.schedule import decide
from cilogic.solvers.deadline import Deadline

_LONGEST_ROUTE = 200
_SHORT_ROUTE = 3  # no prover is asked for a shorter one
_MOST_LIKELIHOODS = 24
_MOST_UNSTATED = 60
_MOST_IDEAS = 4
_MOST_ORDERS = 120
_ROUTINE = ("Prop", "QUGen", "SYM", "DEC")  # a textbook leaves these unsaid
_NAMED = ("QU1", "QU2", "QU3", "Ax")  # and may cite these by name


def direct_route(state: ProofState, formula: Formula, cited: Sequence[Citable], facts: list[Citable]) -> list[Citable]:
    """A run of accepted steps that ends in the formula, found without a prover."""
    given = facts + _unstated(state, formula)
    by_rule = _by_independence(state, formula, cited, given) or _by_elimination(state, formula, given)
    return _written(state, by_rule or _by_axioms(state, formula, given))


def is_good_enough(state: ProofState, steps: list[Citable]) -> bool:
    """Whether no prover need be asked for a shorter route. About a network, theirs are tables."""
    return bool(steps) and (len(steps) <= _SHORT_ROUTE or bool(state.context.network))


def prover_route(
    state: ProofState, formula: Formula, cited: Sequence[Citable], facts: list[Citable], proof: Proof | None
) -> list[Citable]:
    """The shortest run that a prover finds. `proof` is one from the premises."""
    given = facts + _unstated(state, formula)
    found = [_written(state, _from_proof(state, formula, proof, facts))]
    for start in dict.fromkeys((tuple(fact for fact in cited if fact in facts), tuple(given))):
        if start:
            context = replace(state.context, premises=tuple(fact.formula for fact in start), network=None)
            answer = decide(Problem(context, state.deadline.share(0.3)), formula)
            found.append(_written(state, _from_proof(state, formula, answer, given)))
    return min(filter(None, found), key=len, default=[])


def named_route(state: ProofState, formula: Formula, facts: list[Citable]) -> list[Citable]:
    """The last resort: one line that names all of its ideas."""
    return _written(state, reworded(state, formula, (), (), facts + _unstated(state, formula), _MOST_IDEAS))


def _unstated(state: ProofState, formula: Formula) -> list[Citable]:
    """What is given but has no name to cite, and so needs a line of its own."""
    network, axioms = state.context.network, state.script.interval_axioms
    given = [(premise, "Ax" if premise in axioms else "Premise") for premise in state.unnamed[:_MOST_UNSTATED]]
    if network:
        nodes = network.ancestral(variable for variable in variables_of(formula) if variable in network.nodes)
        given += [(network.markov_axiom(node), "Ax") for node in nodes[-_MOST_UNSTATED:]]
    return [step for step in (state.stated(*each) for each in given) if not step.label]


def _steps_to(last: Citable) -> list[Citable]:
    """The new steps that `last` rests on, each after those that it cites."""
    steps: dict[Citable, None] = {}

    def visit(step: Citable) -> None:
        if not step.label and step not in steps:
            for other in step.cited:
                visit(other)
            steps[step] = None

    visit(last)
    return list(steps)


def _written(state: ProofState, last: Citable | None) -> list[Citable]:
    """Those steps at the theorem's level, if the checker accepts every one and none gives an answer away."""
    if last is None or not all(map(state.accepts, _steps_to(last))):
        return []
    if not state.is_literal:
        _leave_unsaid(state, last, lambda step: step.rule in _ROUTINE, by_name=False)
        room = (state.theorem.most_lines or _LONGEST_ROUTE) - len(state.theorem.lines or ())
        if len(_steps_to(last)) - 1 > room:
            _leave_unsaid(state, last, lambda step: step.rule in _NAMED or step.rule in state.lemmas, by_name=True)
    *before, _ = steps = _steps_to(last)
    return [] if any(map(state.gives_away, before)) else steps


def _leave_unsaid(state: ProofState, last: Citable, is_meant: Callable[[Citable], bool], by_name: bool) -> None:
    """Drop each such step, if the steps that cite it are accepted when they cite its reasons instead."""
    for step in filter(is_meant, reversed(_steps_to(last)[:-1])):
        users = [user for user in _steps_to(last) if step in user.cited]
        changed = [_absorbing(user, step, by_name) for user in users]
        if all(map(state.accepts, changed)):
            for user, new in zip(users, changed, strict=True):
                user.cited, user.also = new.cited, new.also


def _absorbing(user: Citable, step: Citable, by_name: bool) -> Citable:
    cited = (fact for old in user.cited for fact in (step.cited if old is step else (old,)))
    names = dict.fromkeys([*user.names, *(step.names if by_name else ())])
    return replace(user, cited=tuple(dict.fromkeys(cited)), also=tuple(names)[1:])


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


def _by_independence(
    state: ProofState, formula: Formula, cited: Sequence[Citable], facts: list[Citable]
) -> Citable | None:
    """One rule of independence, once a fact has been turned round, or cut down to the formula's variables."""
    turned = [
        state.stated(Independence(known.right, known.left, known.given), "SYM", fact)
        for fact in facts
        if isinstance(known := fact.formula, Independence) and "SYM" in state.rules
    ]
    named = set_of(variables_of(formula))
    cut = [
        state.stated(replace(known, right=(known.right & named) - known.given), "DEC", fact)
        for fact in facts + turned
        if isinstance(known := fact.formula, Independence) and "DEC" in state.rules
    ]
    usable = list(dict.fromkeys(facts + turned + cut))
    steps = (recited(state, formula, rule, cited, usable) for rule in ("IND", "DEC", "WU", "CON"))
    return next(filter(None, steps), None)


def _by_elimination(state: ProofState, formula: Formula, facts: list[Citable]) -> Citable | None:
    """A rule such as MEU, which cites Markov axioms in the order in which it removes their nodes."""
    is_about_a_choice = state.context.diagram or not is_linear(formula)
    rules = [name for name in state.rules if RULES[name].cites_in_order and is_about_a_choice]
    axioms = [fact for fact in facts if fact.rule == "Ax" and isinstance(fact.formula, Independence)]
    premises = [fact for fact in facts if fact.rule == "Premise"]
    orders = (order for size in range(len(axioms), 0, -1) for order in permutations(reversed(axioms), size))
    trials = product(islice(orders, _MOST_ORDERS), dict.fromkeys([(), tuple(premises)]), rules)
    return next(filter(state.accepts, (state.step(formula, rule, *order, *more) for order, more, rule in trials)), None)


def _by_axioms(state: ProofState, formula: Formula, facts: list[Citable]) -> Citable | None:
    """Ineq from the facts and a few candidates."""
    if not is_linear(formula):
        return None
    usable = {normal_form(fact.formula): fact for fact in reversed(facts) if is_linear(fact.formula)}
    usable = dict(reversed(usable.items()))
    terms = dict.fromkeys(
        term for each in (formula, *[fact.formula for fact in usable.values()]) for term in terms_of(each)
    )
    for step in Candidates(state, facts).about(formula, list(islice(terms, _MOST_LIKELIHOODS))):
        if state.permits(step) and not state.gives_away(step):
            usable.setdefault(normal_form(step.formula), step)
    if (itself := usable.get(normal_form(formula))) and not itself.label:
        return replace(itself, formula=formula)
    sight = Sight(state.renames)

    def add_up(chosen: list[Citable]) -> bool:
        state.deadline.check()
        known = [Fact(part, lambda tactics: 0) for fact in chosen for part in conjuncts(fact.formula)]
        return all(by_sums(sight, part, known) is not None for part in conjuncts(formula))

    # Sums are quicker than the checker, but know nothing of cases.
    pool = list(usable.values())
    if (needed := fewest(pool, add_up)) is not None:
        needed = _shortened(needed, pool, formula, sight, add_up, state.deadline.share(0.4))
    else:
        needed = fewest(pool, lambda chosen: state.accepts(state.step(formula, "Ineq", *chosen)))
    return None if needed is None else state.step(formula, "Ineq", *in_order(state, needed))


def _shortened(
    needed: list[Citable],
    pool: list[Citable],
    goal: Formula,
    sight: Sight,
    suffice: Callable[[list[Citable]], bool],
    deadline: Deadline,
) -> list[Citable]:
    """Wherever one line does the work of several, as a lemma may, that one is taken."""
    stated = [fact for fact in pool if fact.label]

    def new_lines(chosen: list[Citable]) -> int:
        return len({step for last in chosen for step in _steps_to(last)})

    for other in takewhile(lambda _: deadline.remaining, pool):
        in_use = {number for formula in (goal, *(fact.formula for fact in needed)) for number in sight.numbers(formula)}
        if new_lines(needed) > 1 and not other.label and in_use.issuperset(sight.numbers(other.formula)):
            changed = fewest(list(dict.fromkeys([*stated, other, *needed])), suffice)
            needed = min(needed, changed or needed, key=new_lines)
    return needed
