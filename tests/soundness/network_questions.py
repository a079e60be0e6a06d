"""Random questions for `derive`, `mpe` and `decide`, each judged by a sum over every world."""

import re
from fractions import Fraction
from math import prod
from types import SimpleNamespace

from cilogic.logic import formulas as f
from cilogic.logic.traversal import walk
from cilogic.syntax.printer import show
from tests.decisions import diagrams
from tests.networks.examples import random_event, random_network
from tests.soundness.judge import of_network, weighted
from tests.soundness.printed import last_place, position

_CHANGE = re.compile(r"\b(do|soft)\([^()]*\)")


def worlds_of(variables):
    return [dict(zip(variables, values, strict=True)) for values in diagrams.situations(variables)]


def entry(node, world):
    return Fraction(node.entries[tuple(world[each] for each in (*node.parents, node.variable))], node.scale)


def script(network, decisions=(), last_rows=()):
    lines = [f"var {each.name} in {{{', '.join(each.values)}}}" for each in network.variables]
    lines.append("network")
    for variable, node in network.nodes.items():
        for world in () if variable in decisions else worlds_of([*node.parents, variable]):
            given = f.atom({each: world[each] for each in node.parents}) if node.parents else None
            lines.append(f"{show(f.Likelihood(f.literal(variable, world[variable]), given))} = {entry(node, world)}")
    return [*lines, *last_rows, "end"]


def some_values(random, variables, chance=0.3):
    return {each: random.randrange(len(each.values)) for each in variables if random.random() < chance}


class Case:
    """A network in a file, and its distribution once some variables are set and others are seen softly."""

    def __init__(self, random, ask, is_changed=False):
        # Past ten nodes the proofs take other steps.
        network = random_network(random, random.choice((2, 3, 4, 5, 6) * 6 + (11,)), random.choice((0.05, 0.3)))
        self.variables, self.file = list(network.variables), ask.file("network.cil", script(network))
        done = some_values(random, self.variables[:-1], 0.4 * is_changed)
        seen = random.sample(self.variables, is_changed * random.randint(not done, 2))
        seen = {each: [random.randint(at == 0, 4) for at in range(len(each.values))] for each in seen}
        self.changes = [f"do({show(f.literal(*pair))})" for pair in done.items()]
        self.changes += [f"soft({each.name}={','.join(map(str, weights))})" for each, weights in seen.items()]

        def weight(world):  # Pearl's truncated product
            factors = [
                world[each] == done[each] if each in done else entry(network.nodes[each], world) for each in world
            ]
            return prod(factors) * prod(weights[world[each]] for each, weights in seen.items())

        self.model = weighted([(world, weight(world)) for world in worlds_of(self.variables)])

    def given(self, event):
        return ", ".join([*([] if event == f.TRUE else [f"({show(event)})"]), *self.changes])

    def value(self, event, given):
        return self.model.value(f.Likelihood(event, given))

    def stated(self, text):
        """What the text says of each event, all of which must be true. The changes are in the model already."""
        claims = text._replace(lines=[_CHANGE.sub("true", line) for line in text.lines]).claims(self.variables)
        assert all(self.model.states(claim) for claim in claims), claims
        return claims

    def judge_values(self, text, fields, events, given, digits):
        """`events` pairs each one with what the JSON has for it, if that is `proved`."""
        verdict = "undefined" if self.value(f.TRUE, given) is None else "proved"
        assert {text.verdict, fields["verdict"]} <= {verdict, "unknown"}
        likelihoods = [node for node in walk(*self.stated(text)) if isinstance(node, f.Likelihood)]
        shown = {(self.model.states(each.event), self.model.states(each.given or f.TRUE)) for each in likelihoods}
        for event, printed in events:
            value = self.value(event, given)
            assert text.verdict != "proved" or (self.model.states(event), self.model.states(given)) in shown
            if fields["verdict"] == "proved" and digits:
                lower, upper = map(Fraction, printed(fields))
                assert lower <= value <= upper and upper - lower <= upper / 10**digits
            elif fields["verdict"] == "proved":
                assert Fraction(printed(fields)) == value
        if fields.get("decimal"):
            assert abs(Fraction(fields["decimal"]) - value) <= last_place(fields["decimal"])


def _digits(random, chance):
    digits = random.choice((1, 3, 6, 9, 12, 20)) if random.random() < chance else None
    return digits, ("--digits", digits) if digits else ()


def likelihood(random, ask, rounded=0, is_changed=False):
    case, (digits, options) = Case(random, ask, is_changed), _digits(random, rounded)
    event, given = random_event(random, case.variables), random_event(random, case.variables)
    if len(case.variables) < 5 and random.random() < 0.3:
        options += random.choice((("--system", "bn"), ("--system", "graphoid"), ("--expand",)))
    query = f"P(({show(event)}) | {case.given(given) or 'true'})"
    text, fields = ask("derive", case.file, query, *options, *ask.timeout())
    printed = (lambda fields: (fields["lower"], fields["upper"])) if digits else lambda fields: fields["value"]
    case.judge_values(text, fields, [(event, printed)], given, digits)


def marginals(random, ask):
    case, (digits, options) = Case(random, ask, random.random() < 0.2), _digits(random, 0.3)
    seen = some_values(random, case.variables[1:])
    text, fields = ask("derive", case.file, *options, *ask.timeout(), "--marginals", case.given(f.atom(seen)))
    events = [
        (f.literal(each, at), lambda fields, name=each.name, value=value: fields["marginals"][name][value])
        for each in case.variables
        for at, value in enumerate(each.values)
        if each not in seen
    ]
    case.judge_values(text, fields, events, f.atom(seen), digits)


def independence(random, ask):
    case = Case(random, ask)
    first, second, *others = random.sample(case.variables, len(case.variables))
    goal = f.independence([first], [second], others[: random.randrange(3)])
    text, fields = ask("derive", case.file, show(goal), *ask.timeout())
    case.stated(text)
    assert {text.verdict, fields["verdict"]} <= {"proved" if case.model.states(goal) else "refuted", "unknown"}


def mpe(random, ask):
    case = Case(random, ask, random.random() < 0.2)
    seen = some_values(random, case.variables[1:])
    over, given = [each for each in case.variables if each not in seen], f.atom(seen)
    options = ()
    if len(over) > 5 or random.random() < 0.5:
        over = random.sample(over, random.randint(1, min(3, len(over))))
        options = "--over", ",".join(each.name for each in over)
    text, fields = ask("mpe", case.file, case.given(given), *options)
    claims, values = case.stated(text), [case.value(f.atom(world), given) for world in worlds_of(over)]
    assert text.verdict == fields["verdict"] == ("undefined" if None in values else "proved")
    if text.verdict == "proved":
        assert Fraction(fields["value"]) == max(values) == case.model.value(claims[0].left)
        assert (fields["tie"] is not None) == (values.count(max(values)) > 1) and fields["tie"] != fields["assignment"]
        for named in filter(None, (fields["assignment"], fields["tie"])):
            assert case.value(f.atom({each: position(each, named[each.name]) for each in over}), given) == max(values)


def decide(random, ask):
    diagram = diagrams.random_diagram(random, random.randint(3, 5), random.randint(1, 2))
    rows = [
        f"decision {each.name}{' knowing ' * bool(known)}{', '.join(other.name for other in known)}"
        for each, known in diagram.knows.items()
    ]
    rows += [f"utility {amount} if {show(event)}" for amount, event in diagram.utilities]
    early = diagram.non_descendants(next(iter(diagram.knows)))
    seen = some_values(random, [each for each in diagram.nodes if each in early], 0.2)
    options = ("--given", show(f.atom(seen))) if seen else ()
    text, fields = ask("decide", ask.file("diagram.cil", script(diagram.network, diagram.knows, rows)), *options)
    worlds = diagrams.outcomes(diagram, seen)
    best = diagrams.rolled_back(diagram, worlds)
    assert text.verdict == fields["verdict"] == ("undefined" if best is None else "proved")
    if best is None:
        return
    assert Fraction(fields["value"]) == best == Fraction(text.lines[0].split()[-1])
    for pick in (min, max):  # among tied options
        strategy = diagrams.reported_strategy(SimpleNamespace(diagram=diagram, strategy=fields["strategy"]), pick)
        assert diagrams.worth(diagram, worlds, strategy) == best
    model, claims = of_network(diagrams.played(diagram, strategy)), text.claims(diagram.network.variables)
    compared = [claim for claim in claims if isinstance(claim, f.Comparison)]
    assert all(map(model.states, compared))
    assert len(compared) >= 2 or any(" … " in line for line in text.lines)  # a long sum is cut
    names = diagram.network.by_name
    for row in fields["information"]:
        later = list(diagram.knows)[list(diagram.knows).index(names[row["before"]]) :]
        knows = {each: (*known, *[names[row["variable"]]] * (each in later)) for each, known in diagram.knows.items()}
        assert Fraction(row["worth"]) == diagrams.rolled_back(SimpleNamespace(knows=knows), worlds) - best


KINDS = {
    "derive": lambda random, ask: (likelihood if random.random() < 0.85 else independence)(random, ask),
    "digits": lambda random, ask: likelihood(random, ask, 1),
    "marginals": marginals,
    "do": lambda random, ask: likelihood(random, ask, 0.2, is_changed=True),
    "mpe": mpe,
    "decide": decide,
}
