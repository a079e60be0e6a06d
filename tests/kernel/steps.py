"""Giving the kernel a few lines directly, with no script in between."""

from functools import cache

from cilogic.errors import CilogicError
from cilogic.kernel import Context, Derivation, Step
from cilogic.logic.variables import Variable
from cilogic.syntax.parser import parse_formula, parse_term
from cilogic.syntax.vocabulary import Vocabulary
from cilogic.systems import system

VOCABULARY = Vocabulary(
    [*map(Variable, "ABCD"), Variable("Y", ("no", "yes")), Variable("Z", "012"), Variable("U", "u")]
)
for name in "xy":
    VOCABULARY.declare_parameter(name)


@cache
def formula(text):
    return parse_formula(text, VOCABULARY)


@cache
def term(text):
    return parse_term(text, VOCABULARY)


def code_of(action, *arguments, **options):
    try:
        action(*arguments, **options)
    except CilogicError as error:
        return error.code
    return "accepted"


def outcome(rule, text, multipliers=None, name="poly+knowledge", strict=False):
    """`text` is the cited formulas and then the conclusion, with `;` between them."""
    *cited, conclusion = map(formula, text.split(";"))
    derivation = Derivation(Context(system(name), tuple(cited), strict=strict))
    lines = [derivation.add(premise, "Premise") for premise in cited]
    terms = multipliers and tuple(map(term, multipliers.split(",")))
    return code_of(derivation.add, conclusion, rule, *lines, multipliers=terms)


def forge(context, goal, steps):
    """A proof that no rule has checked, as a faulty kernel might give one."""
    derivation = Derivation(context)
    for step in (*steps, Step(goal, "Prop")):
        derivation._record(step, None, -2)
    proof = derivation.finish(goal)
    object.__setattr__(proof, "steps", tuple(steps))
    return proof
