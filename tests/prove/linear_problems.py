"""Seeded random formulas over A, B and C as text, and when a linear question is vacuous, by Z3 over all worlds."""

from cilogic.logic.formulas import ZERO, Comparison, Iff
from cilogic.logic.traversal import walk
from cilogic.syntax.parser import parse_formula
from cilogic.syntax.printer import show
from tests.linear.worlds import satisfiable


def event(random):
    literals = [random.choice(["", "~"]) + letter for letter in random.sample("ABC", random.choice([1, 1, 2]))]
    return random.choice([" & ", " or "]).join(literals)


def term(random):
    one, other = event(random), event(random)
    return random.choice([f"P({one})", f"P({one} | {other})", f"P({one} | {other})", f"P({one}) - P({other})"])


def comparison(random):
    return (
        f"{term(random)} {random.choice(['=', '=', '<=', '>=', '<', '>', '!='])} {random.choice([0, 0, 1, 2, 3, 4])}/4"
    )


def formula(random):
    return comparison(random) if random.random() < 0.8 else f"{comparison(random)} or {comparison(random)}"


def independence(random):
    x, y, z = random.sample("ABC", 3)
    return random.choice([f"I({x}, {y})", f"I({x}, {y} | {z})", f"I({x}, {{{y}, {z}}})"])


def possible(subject):
    return [parse_formula(f"P({show(node.given)}) > 0") for node in walk(subject) if getattr(node, "given", None)]


def rules_out_its_own(premises, goal):
    """Set aside the premises with an impossible condition, and take back those for which the rest make it so."""
    impossible = {each for premise in premises for each in possible(premise) if not satisfiable([*premises, each])}
    while impossible:
        rest = [premise for premise in premises if impossible.isdisjoint(presupposed(premise))]
        if not (excused := {each for each in impossible if not satisfiable([*rest, each])}):
            break
        impossible -= excused
    return impossible and not any(goal and not satisfiable([Iff(goal, each)]) for each in impossible)


def presupposed(premise):
    tested = [node.left for node in walk(premise) if isinstance(node, Comparison) and node.right == ZERO]
    return [each for each in possible(premise) if each.left not in tested]


def vacuity(result, subject):
    if not satisfiable(result.premises):
        return "inconsistent"
    if rules_out_its_own(result.premises, getattr(result, "goal", None)):
        return "undefined"
    return None if all(satisfiable([*result.premises, each]) for each in possible(subject)) else "undefined"
