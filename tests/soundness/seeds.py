"""Valid proofs in every system, each with models in which its premises mostly hold."""

from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import count
from math import prod
from typing import NamedTuple
from unittest.mock import patch

import cilogic
from cilogic.elaborate.tactics import needed_steps
from cilogic.kernel import Context, Derivation, Step
from cilogic.logic import formulas as f
from cilogic.logic.announcements import reduced
from cilogic.logic.positivity import positivity
from cilogic.logic.scopes import Scope, scope_of
from cilogic.logic.traversal import variables_of, walk
from cilogic.logic.variables import Variable, members, set_of
from cilogic.provers.networks import contraction, planning
from cilogic.script.loading import library
from cilogic.syntax.parser import parse_formula, parse_term
from cilogic.syntax.printer import show
from cilogic.syntax.vocabulary import Vocabulary
from cilogic.systems import rule_descriptions, system
from tests.networks.examples import random_event
from tests.soundness import decision_seeds
from tests.soundness.judge import AGENTS, Model, measure, random_graph, structure

VARIABLES = [Variable("A"), Variable("B"), Variable("C", ("no", "yes")), Variable("Z", "012"), Variable("U", "u")]
VOCABULARY = Vocabulary(VARIABLES)
VOCABULARY.declare_parameter("x")
LONGEST = 25  # steps


class Seed(NamedTuple):
    context: Context
    steps: list
    models: list
    variables: list


class Writer:
    """Writes a proof whose premises are true in the first of its models."""

    def __init__(self, random, name):
        self.random, self.system, self.steps = random, system(name), []
        self.models = models(random, self.system, VARIABLES)
        self.model = self.models[0]

    def line(self, statement, rule="Premise", *cited, multipliers=None):
        formula = parse_formula(statement, VOCABULARY) if isinstance(statement, str) else statement
        terms = multipliers and tuple(parse_term(text, VOCABULARY) for text in multipliers.split(","))
        self.steps.append(Step(formula, rule, cited, terms))
        return len(self.steps) - 1

    def rule(self, statement, rule, *cited):
        """An independence rule, now and then as an implication where the system allows that."""
        if self.system.implications and self.random.random() < 0.3:
            known = " & ".join(show(self.steps[line].statement) for line in cited)
            self.line(f"{known} -> {statement if isinstance(statement, str) else show(statement)}", rule)
        return self.line(statement, rule, *cited)

    def event(self, variables=VARIABLES):
        if self.system.nested and variables is VARIABLES and self.random.random() < 0.3:
            return f"({self.agent()}({self.event()}) >= 1/2)"
        return f"({show(random_event(self.random, variables, self.random.randint(0, 1)))})"

    def agent(self):
        return self.random.choice(("P", "K1", "K2")) if self.system.nested else "P"

    def atom(self, variables):
        return show(f.atom({each: self.random.randrange(len(each.values)) for each in members(variables)}))

    def bound(self, term, relation):
        """A number that stands in the relation to the term's value."""
        slack = self.random.choice((0, Fraction(1, 8))) * {"=": 0, ">=": -1, "<=": 1}[relation]
        return f"({(self.model.value(parse_term(term, VOCABULARY)) or 0) + slack})"

    def independence(self):
        """A true one, if possible not merely because one side is certain. Its sets may overlap."""
        for attempt in count():
            order = self.random.sample(VARIABLES, 5)
            sets = [order[: self.random.choice((1, 1, 2))], order[2 : self.random.randint(3, 4)]]
            sets.append(order[4 : self.random.randint(4, 5)])
            self.random.choice(sets).extend(self.random.sample(order, self.random.choice((0, 0, 1))))
            if self.model.states(fact := f.independence(*sets)):
                certain = (self.model.states(f.independence(side, side, sets[2])) for side in sets[:2])
                if attempt > 50 or not any(certain):
                    return fact


def models(random, rules, variables):
    if rules.nested:
        return [structure(random, variables, "Intro" in rules.rules) for _ in range(5)]
    graph = random_graph(random, variables)
    return [measure(random, each) for each in (graph, graph, *(random_graph(random, variables) for _ in range(3)))]


def axioms(write):
    p, a, b = write.agent(), write.event(), write.event()
    split = write.line(f"{p}({a}) = {p}({a} & {b}) + {p}({a} & ~{b})", "QU3")
    sign = write.line(f"{p}({a} & ~{b}) >= 0", "QU1")
    write.line(f"{p}({a}) >= {p}({a} & {b})", "Ineq", split, sign, multipliers="1, 1, 1")
    write.line(f"{p}({a} & {b}) = {p}({b} & {a})", "QUGen", write.line(f"{a} & {b} <-> {b} & {a}", "Prop"))
    write.line(f"{p}(true) = 1", "QU2")
    write.line(f"1 - {write.agent()}(true) = 0", "QU2")
    write.line(f"{a} or {b}", "MP", write.line(a), write.line(f"{a} -> {a} or {b}", "Prop"))


def arithmetic(write):
    p, a, b = write.agent(), write.event(), write.event()
    relation = write.random.choice((">=", "<=", "="))
    c, d = write.bound(f"{p}({a} | {b})", relation), write.bound(f"{p}({b})", "=")
    cited = write.line(f"{p}({a} | {b}) {relation} {c}"), write.line(f"{p}({b}) = {d}")
    write.line(f"{p}({a} & {b}) {relation} {c}*{d}", "Ineq", *cited)
    c, d = write.bound(f"{p}({a})", ">="), write.bound(f"{p}({b})", "<=")
    cited = write.line(f"{p}({a}) >= {c}"), write.line(f"{p}({b}) <= {d}")
    write.line(f"2*{p}({a}) - {p}({b}) >= 2*{c} - {d}", "Ineq", *cited, multipliers="2, 1, 1")
    write.line(f"~({p}({a}) < {c} or {p}({b}) > {d})", "Prop", *cited)


def independence(write):
    fact = write.independence()
    line = write.rule(fact, "SYM", write.line(f.Independence(fact.right, fact.left, fact.given)))
    x, y, z = map(write.atom, (fact.left, fact.right, fact.given))
    relation = write.random.choice((">=", "<=", "="))
    c = write.bound(f"P({x} | {z})", relation)
    write.rule(f"P({x} | {y} & {z}) {relation} {c}", "IND", line, write.line(f"P({x} | {z}) {relation} {c}"))
    first, *rest = members(fact.right)
    left, given = members(fact.left), members(fact.given)
    part = write.rule(f.independence(left, [first], given), "DEC", line)
    if "WU" in write.system.rules:
        write.rule(fact, "CON", part, write.rule(f.independence(left, rest, [first, *given]), "WU", line))
        write.rule(fact, "WU", line)
        write.line(f.independence(left, given, given), "TRIV")


def information(write):
    """The chain rule for mutual information, and intersection. A few models have no zeros."""
    fact = write.independence()
    (first, *rest), left, given = map(members, (fact.right, fact.left, fact.given))
    parts = f.And(f.independence(left, [first], given), f.independence(left, rest, [first, *given]))
    weights = write.random.choice((None, "1, 1, 1", "1/2, 1/2, 1/2"))
    write.line(parts, "INFO", write.line(fact), multipliers=weights)
    write.line(f.independence(left, rest, rest), "TRIV")
    other = f.independence(*(write.random.sample(VARIABLES, 1) for _ in range(2)))
    write.line(f"{show(other)} -> {show(f.Independence(other.right, other.left))}", "INFO")
    x, y, w, *others = write.random.sample(VARIABLES[:4], 4)
    z = write.random.sample(others, write.random.randrange(2))
    write.models += [measure(write.random, {each: [] for each in VARIABLES}, zeros=0), copies(write.random, [x, y, w])]
    cited = [write.line(f.independence([x], [one], [two, *z])) for one, two in ((y, w), (w, y))]
    cited.append(write.line(positivity(set_of([y, w, *z]))))
    write.line(f.independence([x], [y, w], z), "INT", *cited)


def copies(random, variables):
    """These variables are one coin, and the others are constant."""
    worlds = [{each: value * (each in variables) for each in VARIABLES} for value in range(2)]
    return Model(random, worlds, [((1, 1),) * len(AGENTS)] * 2)


def products(write):
    fact = write.independence()
    a, b, z = write.event(members(fact.left)), write.event(members(fact.right)), write.atom(fact.given)
    c, d = write.bound(f"P({a} | {z})", ">="), write.bound(f"P({b} | {z})", "<=")
    cited = write.line(fact), write.line(f"P({a} | {z}) >= {c}"), write.line(f"P({b} | {z}) <= {d}")
    write.rule(f"{d}*P({a} & {z}) + {c}*P({b} & {z}) >= P({a} & {b} & {z}) + {c}*{d}*P({z})", "PROD", *cited)


def polynomials(write):
    fact = write.independence()
    x, y, z = map(write.atom, (fact.left, fact.right, fact.given))
    write.line(f"P({x} & {y} & {z})*P({z}) = P({x} & {z})*P({y} & {z})", "CIdef", write.line(fact))
    write.line(f"P({x} | {y} & {z}) = P({x} | {z})", "CIdef", 0)
    a, b = f"{write.agent()}({write.event()})", write.random.choice(("x", f"P({write.event()})"))
    c, d = write.bound(a, ">="), write.bound(b, ">=")
    cited = write.line(f"{a} >= {c}"), write.line(f"{b} >= {d}")
    write.line(f"({a} - {c})*({b} - {d}) >= 0", "Poly", *cited, multipliers=f"{b} - {d}, 0, 1")
    write.line(f"{a}^2 + {b}^2 >= 2*{a}*{b}", "Poly", multipliers=f"1, ({a} - {b})^2")
    write.line(f"{b} > 0 & {a}/{b} >= 1/2 -> 2*{a} >= {b}", "Poly")


def introspection(write):
    p = write.agent()
    belief = f"{p}({write.event()}) {write.random.choice(('>=', '<', '='))} {write.random.choice(('1/2', '0', '1'))}"
    write.line(f"{p}({belief}) = 1", "MP", write.line(belief), write.line(f"{belief} -> {p}({belief}) = 1", "Intro"))


def announcements(write):
    def belief():
        return f"{write.agent()}({write.event()}{write.random.choice(('', ' | ' + write.event()))}) >= 1/2"

    body = write.random.choice((belief(), f"[{belief()}] {belief()}", f"C[1/2]({write.event()})"))
    formula = parse_formula(f"[{write.event()}] ({body})", VOCABULARY)
    write.line(f.Iff(formula, reduced(formula)), "RED")


def common_belief(write):
    group, threshold = write.random.choice(("", "{1}", "{1, 2}")), write.random.choice(("1", "1/2"))
    event, operator = write.event(), f"C{group}[{threshold}]"
    common, body = f"{operator}({event})", write.random.choice((event, f"{operator}({event})"))
    agents = {"": ["2"], "{1}": ["1"], "{1, 2}": ["1", "2"]}[group]
    beliefs = " & ".join(f"K{agent}({each}) >= {threshold}" for agent in agents for each in (event, common))
    line = write.line(f"{common} -> {beliefs}", "CFix")
    if group or "K2" not in event:
        write.line(f"{common} -> {operator}({body})", "CInd", line)


def written(random, name, template):
    template(write := Writer(random, name))
    return Seed(Context(write.system), write.steps, write.models, VARIABLES)


def derived(random, name, expand):
    """What `derive` finds, in tables or in strict lines."""
    model = measure(random, random_graph(random, VARIABLES))
    event, given = random_event(random, VARIABLES, 1), random_event(random, VARIABLES, 1)
    proof = cilogic.derive(model.network, show(f.Likelihood(event, given)), system=name, expand=expand).proof
    return Seed(proof.context, excerpt(random, proof.steps, not expand), [model], VARIABLES)


def every_table_step(random):
    """The joint table of a network, and a conditional from it."""
    model = measure(random, random_graph(random, random.sample(VARIABLES, 5)))
    network, derivation = model.network, Derivation(Context(system("bn"), network=model.network))
    add, order = derivation.add, list(network.nodes)[: random.randint(3, 4)]
    values = {each: random.randrange(len(each.values)) for each in order}
    for at, node in enumerate(order):
        line = add(network.scopes[node], "load")
        line = add(scope_of([node], order[:at], {}), "extend", line, add(network.markov_axiom(node), "Ax"))
        if at:
            add(scope_of(order[: at + 1], [], {}), "chain", line, line - 3)
    x, y = random.sample(order, 2)
    fixed = {each: values[each] for each in (x, y) if random.random() < 0.4}
    both = add(scope_of([x, y], [], {}), "sum", len(derivation) - 1)
    line = add(
        scope_of([x], [y], fixed),
        "divide",
        add(scope_of([x, y], [], fixed), "fix", both),
        add(scope_of([y], [], {}), "sum", both),
    )
    term = f.Likelihood(f.literal(x, values[x]), f.literal(y, values[y]))
    add(f.Comparison(term, "=", f.number(model.value(term) or 0)), "entry", line)
    for node in order:
        add(network.table_axiom(node, values), "Ax")
    return Seed(derivation.context, list(map(derivation.step, range(len(derivation)))), [model], VARIABLES)


def at_scale(random, digits, by_factors):
    """What `derive` finds in a network too large to read: fused steps or factors, exact or rounded."""
    model = measure(random, random_graph(random, VARIABLES))
    query = show(f.Likelihood(random_event(random, VARIABLES, 0), random_event(random, VARIABLES, 1)))
    with patch.object(contraction, "CLASS_SIZED", 0), patch.object(planning, "CLASS_SIZED", 0 if by_factors else 10):
        proof = cilogic.derive(model.network, query, digits=digits).proof
    return Seed(proof.context, excerpt(random, proof.steps, True), [model], VARIABLES)


def truth_tables(random):
    """An event's likelihood, by elimination from its truth table and that of a part."""
    model = measure(random, random_graph(random, VARIABLES[:4]))
    network, derivation = model.network, Derivation(Context(system("bn"), network=model.network))
    first, second, last = [f.literal(each, random.randrange(2)) for each in random.sample(VARIABLES[:4], 3)]
    inner = random.choice((f.Or, f.Implies, f.Iff))(first, second)
    outer = random.choice((f.Or, f.Implies, f.Iff))(inner, last)
    part, whole = [Variable(f"[{show(each)}]", event=each) for each in (inner, outer)]
    scopes = [scope_of([part], variables_of(inner), {}), *reversed(network.scopes.values())]
    rule = random.choice(("load", "round"))
    line = derivation.add(held := scope_of([whole], [part, *variables_of(last)], {}), rule)
    for scope in scopes:
        given = (held.given | scope.given) - scope.event
        held = Scope(held.event, given, {}, bool(given))
        line = derivation.add(held, "eliminate", line, derivation.add(scope, rule))
    table, true = derivation.table(line), {whole: 0}
    relation, number = (">=", f.number(table.bounds(true)[0])) if table.is_rounded else ("=", table.entry(true))
    derivation.add(f.Comparison(f.Likelihood(outer), relation, number), "entry", line)
    steps = list(map(derivation.step, range(len(derivation))))
    return Seed(derivation.context, steps, [model], [*VARIABLES[:4], part, whole])


def excerpt(random, steps, tables=False):
    """The steps that lead to one line. In a long proof, the earliest of them are assumed."""
    ends = [at for at, step in enumerate(steps) if tables and step.rule == "entry"] or range(len(steps))
    steps = needed_steps(steps[: max(random.choices(ends, k=2)) + 1])
    early, theorems = set(range(0 if tables else len(steps) - LONGEST)), set()
    for at, step in reversed(list(enumerate(steps))):
        if step.rule == "QUGen" or at in theorems:  # what it cites must rest on no premise
            theorems.update(step.cited)
    early -= theorems
    return needed_steps([Step(step.statement, "Premise") if at in early else step for at, step in enumerate(steps)])


@cache
def _shipped():
    texts = [text for rule in rule_descriptions().values() for text in rule.accepted]
    results = [cilogic.check(text=text) for text in texts]
    results += [cilogic.check(path) for name, path in library().items() if "course" not in name or "solutions" in name]
    found = []
    for proof in (proof for result in results for proof in result.proofs.values()):
        formulas = [step.statement for step in proof.steps]
        if not proof.uses_network and not any(isinstance(formula, Scope) for formula in formulas):
            variables = variables_of(*formulas) or VARIABLES[:1]
            if prod(len(each.values) for each in variables) <= 32 and all(map(_is_judged, walk(*formulas))):
                found.append((proof, variables))
    return found


def _is_judged(node):
    return getattr(node, "agent", "") in AGENTS


def shipped(random):
    """From the lemma library, the course and the examples of the rules."""
    proof, variables = random.choice(_shipped())
    context = replace(proof.context, network=None)
    return Seed(context, excerpt(random, proof.steps), models(random, context.system, variables), variables)


def _written(template, *names):
    return lambda random: written(random, random.choice(names), template)


FAMILIES = {
    "axioms": _written(axioms, "meas", "modal", "knowledge"),
    "arithmetic": _written(arithmetic, "meas", "modal"),
    "independence": _written(independence, "bn", "bn+knowledge"),
    "semigraphoid": _written(independence, "graphoid"),
    "information": _written(information, "information"),
    "products": _written(products, "credal"),
    "polynomials": _written(polynomials, "poly", "poly+modal"),
    "announcements": _written(announcements, "modal", "knowledge"),
    "common belief": _written(common_belief, "modal", "knowledge"),
    "introspection": _written(introspection, "knowledge", "bn+knowledge"),
    "tables": every_table_step,
    "fused": lambda random: at_scale(random, random.choice((None, 6)), False),
    "factors": lambda random: at_scale(random, 6, True),
    "truth tables": truth_tables,
    "derived": lambda random: derived(random, random.choice(("bn", "graphoid")), False),
    "strict": lambda random: derived(random, "bn", True),
    "shipped": shipped,
    "strategies": lambda random: Seed(*decision_seeds.strategy(random)),
    "explanations": lambda random: Seed(*decision_seeds.explanation(random)),
}
