"""Corrupt valid proofs. What the kernel still accepts must be true: python -m tests.soundness.corruption [CASES]"""

import sys
from collections import Counter, defaultdict
from dataclasses import replace
from fractions import Fraction
from random import Random

from cilogic.errors import LimitError
from cilogic.kernel import RULES, Derivation, Rejection, Step
from cilogic.logic import formulas as f
from cilogic.logic.scopes import Scope
from cilogic.logic.traversal import children, rebuild, walk
from cilogic.logic.variables import members, set_of
from cilogic.syntax.printer import show
from tests.networks.examples import random_event
from tests.soundness.judge import AGENTS
from tests.soundness.seeds import FAMILIES
from tests.structures.reference import RELATIONS

CASES_PER_SEED = 50
CASES_PER_JUDGEMENT = 1000  # each rule must be judged once in so many
COLUMNS = ("cases", "changed lines refused", "changed lines accepted", "of those, judged", "false")


def changed_node(random, node, variables):
    """Something of the same sort as the node, and near to it."""
    event, choose = random_event(random, variables, 0), random.choice
    match node:
        case f.Number(value):
            return f.number(choose([0, 1, -value, 1 - value, 2 * value, value + Fraction(choose((-1, 1)), 8)]))
        case f.Comparison(left, relation, right):
            return choose([f.Comparison(right, relation, left), f.Not(node), f.Comparison(left, relation, f.ZERO)])
        case f.Independence():
            sets = _changed_sets(random, [node.left, node.right, node.given], variables)
            return f.Independence(*sets)
        case f.Likelihood(inner, given, agent):
            longer = event if given is None else f.And(given, event)
            others = [(inner, None), (inner, longer), (given or event, inner), (f.And(inner, longer), None)]
            return choose([f.Negative(node), replace(node, agent=choose(AGENTS)), f.Likelihood(*choose(others), agent)])
        case f.CommonBelief(_, body) if random.random() < 0.7:
            threshold, agents = choose((Fraction(1, 2), Fraction(1))), choose(((), ("1",), ("2",), ("1", "2")))
            return f.CommonBelief(threshold, body, agents)
        case f.Power(base, exponent):
            return f.Power(base, exponent + 1)
        case f.Sum(parts) | f.Product(parts):
            return choose([f.Sum(parts), f.Product(parts), f.Quotient(*parts[:2]), f.Negative(node), choose(parts)])
        case f.Negative() | f.Quotient() | f.Parameter():
            return choose([f.Negative(node), *children(node)])
    parts = children(node)
    others = [f.Not(node), event, f.And(node, event), *parts]
    if len(parts) > 1:
        others += [choose([f.And, f.Or, f.Implies, f.Iff])(*random.sample(parts, 2)), f.conjunction(parts[1:])]
    return choose(others)


def _changed_sets(random, sets, variables):
    moved, (first, second) = set_of([random.choice(variables)]), random.sample(range(len(sets)), 2)
    match random.randrange(6):
        case 0:
            sets[first], sets[second] = sets[second], sets[first]
        case 1:
            sets[first], sets[second] = sets[first] - moved, sets[second] | moved
        case _:
            sets[first] = (sets[first] | moved) - (sets[first] & moved)
    return sets


def _rewritten(step, change):
    def rewrite(node):
        return change(node) or rebuild(node, [rewrite(child) for child in children(node)])

    if isinstance(step.statement, Scope):
        return step
    multipliers = step.multipliers and tuple(map(rewrite, step.multipliers))
    return step._replace(statement=rewrite(step.statement), multipliers=multipliers)


def corrupt(random, steps, variables):
    """The steps with one thing changed: in one line or, so that premises change with their conclusions, in all."""
    at = random.randrange(len(steps))
    step, kind, everywhere = steps[at], random.random(), random.random() < 0.5
    if kind < 0.1:
        step = step._replace(rule=random.choice([name for name in RULES if name != "Premise"]))
    elif kind < 0.2:
        cited = random.sample(step.cited, max(0, len(step.cited) - random.choice((0, 1, 1))))
        step = step._replace(cited=(*cited, *[random.randint(-1, at)] * random.choice((0, 1, 1))))
    elif kind < 0.4 and step.multipliers:
        weights, place = list(step.multipliers), random.randrange(len(step.multipliers))
        weights[place] = changed_node(random, weights[place], variables)
        step = step._replace(multipliers=tuple(weights))
    elif kind < 0.3 and isinstance(step.statement, Scope):
        step = _multiplying_others(random, steps[:at]) or step
    elif kind < 0.25:
        change = _throughout(random, variables)
        return [_rewritten(other, change) for other in steps]
    elif isinstance(scope := step.statement, Scope):
        return _corrupt_tables(random, steps, at, variables, everywhere, scope)
    else:
        nodes, sought = list(walk(step.statement)), f.Comparison if kind > 0.8 else f.Independence
        old = random.choice([node for node in nodes if kind > 0.6 and isinstance(node, sought)] or nodes)
        if kind > 0.8 and isinstance(old, f.Comparison):
            relation, alike = random.choice(list(RELATIONS)), random.random() < 0.5

            def change(node):
                if node == old or (alike and getattr(node, "relation", None) == old.relation):
                    return replace(node, relation=relation)
        else:
            change = {old: changed_node(random, old, variables)}.get
        if everywhere:
            return [_rewritten(other, change) for other in steps]
        step = _rewritten(step, change)
    return [*steps[:at], step, *steps[at + 1 :]]


def _throughout(random, variables):
    """A change to every independence or to every agent, after which many steps are still instances of their rules."""
    added, agent = set_of([random.choice(variables)]), random.choice(AGENTS)
    parts = random.sample(("left", "right", "given"), random.randrange(3))

    def change(node):
        if not parts:
            return isinstance(node, f.Likelihood) and replace(node, agent=agent)
        return isinstance(node, f.Independence) and replace(
            node, **{part: getattr(node, part) | added for part in parts}
        )

    return change


def _multiplying_others(random, earlier):
    """A product of any two earlier tables, with the scope that it would have if it were allowed."""
    if not (tables := [at for at, step in enumerate(earlier) if isinstance(step.statement, Scope)]):
        return None
    cited = random.choices(tables, k=2)
    first, second = (earlier[at].statement for at in cited)
    event, rule = first.event | second.event, random.choice(("eliminate", "eliminate", "combine", "chain"))
    given, kept = (first.given | second.given) - event, set_of(each for each in members(event) if random.random() < 0.8)
    scope = Scope(
        kept, given, {**first.fixed, **second.fixed}, rule == "eliminate" and bool(given) and random.random() < 0.5
    )
    return Step(scope, rule, tuple(cited))


def _corrupt_tables(random, steps, at, variables, everywhere, scope):
    if random.random() < 0.5:
        event, given = _changed_sets(random, [scope.event, scope.given], variables)
        new = Scope(event, given, scope.fixed, scope.is_factor and bool(given) and random.random() < 0.7)
        return [*steps[:at], steps[at]._replace(statement=new), *steps[at + 1 :]]
    variable = random.choice(members(scope.variables) or variables)
    fixed = {other: value for other, value in scope.fixed.items() if other is not variable}
    fixed |= {variable: random.randrange(len(variable.values))} if random.random() < 0.7 else {}
    shared = replace(scope, fixed=fixed).fixed
    return [
        step._replace(statement=replace(step.statement, fixed=shared))
        if isinstance(step.statement, Scope) and (line == at or (everywhere and line > at))
        else step
        for line, step in enumerate(steps)
    ]


def replay(seed, steps):
    """For each line, its formula or table and whether its rule accepted it. A refused formula becomes a premise."""
    premises = tuple(step.statement for step in steps if not isinstance(step.statement, Scope))
    derivation = Derivation(replace(seed.context, premises=premises, solver_seconds=1))
    for step in steps:
        is_table = isinstance(step.statement, Scope)
        try:
            line = derivation.add(step.statement, step.rule, *step.cited, multipliers=step.multipliers)
            yield derivation.table(line) if is_table else step.statement, True
        except (Rejection, LimitError):
            yield None if is_table else step.statement, False
            if is_table:
                derivation.admit(step.statement)
            else:
                derivation.add(step.statement, "Premise")


def judge(seed, steps):
    """For each line: whether it was accepted, whether what it rests on is true anywhere, and whether it fails there."""
    warranted = [[] for _ in seed.models]  # in each model, the states at which all that a line rests on is true
    for step, (fact, accepted) in zip(steps, replay(seed, steps), strict=True):
        is_judged = is_false = False
        for model, earlier in zip(seed.models, warranted, strict=True):
            if isinstance(step.statement, Scope):
                true = model.everywhere if accepted and model.has_table(fact) else frozenset()
            else:
                true = model.states(fact)
            derived = accepted and step.rule != "Premise"
            claimed = model.everywhere.intersection(*(earlier[line] for line in step.cited)) if derived else true
            is_judged, is_false = is_judged or bool(claimed), is_false or not claimed <= true
            earlier.append(claimed & true)
        yield accepted, is_judged, is_false


def run(cases, families=tuple(FAMILIES), start=0):
    """Counts by family and by rule, and the corrupted proofs in which a false line was accepted."""
    counts, faults = defaultdict(Counter), []
    for number in range(start, start + cases // CASES_PER_SEED):
        random, family = Random(number), families[number % len(families)]
        seed = FAMILIES[family](random)
        if not all(accepted for _, accepted in replay(seed, seed.steps)):
            raise RuntimeError(f"seed {number} is no proof:\n{text(seed.steps)}")
        for _ in range(CASES_PER_SEED):
            steps = seed.steps
            while steps == seed.steps or random.random() < 0.25:
                steps = corrupt(random, steps, seed.variables)
            counts[family]["cases"] += 1
            for step, old, (accepted, is_judged, is_false) in zip(steps, seed.steps, judge(seed, steps), strict=True):
                changed = step != old or any(steps[line] != seed.steps[line] for line in old.cited)
                if changed and step.rule != "Premise":
                    counts[family][COLUMNS[2] if accepted else COLUMNS[1]] += 1
                    counts[family][COLUMNS[3]] += accepted and is_judged
                    counts["rules"][step.rule] += accepted and is_judged
                if is_false:
                    counts[family]["false"] += 1
                    faults.append(f"seed {number}: `{show(step.statement)}` is false in\n{text(steps)}")
    return counts, faults


def seldom_judged(by_rule, least):
    return [rule for rule in RULES if rule != "Premise" and by_rule[rule] < least]


def text(steps):
    return "\n".join(f"{at}. {show(step.statement)} by {step.rule} {step.cited}" for at, step in enumerate(steps))


def main(cases=100_000):
    counts, faults = run(int(cases))
    rules = counts.pop("rules")
    print(*faults[:10], f"| Proofs | {' | '.join(COLUMNS)} |", "|---|" + "--:|" * len(COLUMNS), sep="\n")
    for family, row in [*counts.items(), ("all", sum(counts.values(), Counter()))]:
        print(f"| {family} | {' | '.join(f'{row[column]:,}' for column in COLUMNS)} |")
    print("\nJudged, by rule:", ", ".join(f"{rule} {rules[rule]:,}" for rule in RULES if rule != "Premise"))
    if seldom := seldom_judged(rules, int(cases) // CASES_PER_JUDGEMENT):
        print("\nJudged too seldom:", ", ".join(seldom))
    return bool(faults or seldom)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
