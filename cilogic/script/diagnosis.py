"""Naming the well-known mistake behind a rejected step, and saying what the rule expected."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import permutations

from cilogic.files import read_text, shipped
from cilogic.kernel import RULES, Rejection
from cilogic.logic.formulas import Formula, Independence
from cilogic.logic.scopes import Scope
from cilogic.script.resolver import is_spelt_by
from cilogic.syntax.printer import show
from cilogic.syntax.statements import ProofLine
from cilogic.systems import rule_descriptions
from cilogic.wording import tool, worded

GAPS = ("gap", "auto-skipped")  # the codes of lines that are open, rather than wrong
_LONGEST_SHOWN = 400
_SHOW_NO_VALUE = ("Premise", "MP", "QU1", "QU2", "QU3", "QUGen", "SYM", "WU", "CON")  # in what they expected


def explain(
    error: Rejection, written: ProofLine, rule: str | None, cited: list[Formula | Scope], withholds: bool
) -> Rejection:
    """Where it `withholds` values, no number is shown that the kernel or a lemma has worked out."""
    if withholds and error.expected is not None and rule not in _SHOW_NO_VALUE:
        error.expected = None
    if isinstance(written.statement, Independence) and error.code not in (*GAPS, "bad-citation", "repeated-label"):
        known = [formula for formula in cited if isinstance(formula, Independence)]
        error = _independence_mistake(written.statement, rule, known) or error
    if error.code == "bad-citation" and error.hint is None:
        error.hint = "cite lines above as `1, 3` or as a range `1-3`, and premises by their names"
    if error.code == "repeated-label":
        how = worded(python=f"{tool('fix')} does so", command="`--fix` does so", page="the fix does so")
        error.hint = f"give this line a label of its own, and mend the lines that cite it; {how}"
    if error.expected is not None:
        text = show(error.expected)
        error.message += f"; expected `{text[:_LONGEST_SHOWN]}{'...' if len(text) > _LONGEST_SHOWN else ''}`"
    is_named = error.code != "does-not-follow" and not (rule == "Premise" and error.expected)  # or it is no one rule
    if error.hint is None and rule in RULES and (description := rule_descriptions().get(rule or "")):
        if error.code == "rule-not-in-system":
            error.hint = f"it needs `system {description.system}`"
        elif description.statement not in error.message and is_named:
            error.hint = f"{rule}: {description.statement}"
    return error


def import_hint(words: Sequence[str]) -> str | None:
    """Where the words after `by` name a lemma of the library that has not been imported."""
    for path in sorted(shipped("proofs").glob("*.cil")):
        for name in re.findall(r"(?m)^theorem (\w+)$", read_text(path)):
            if is_spelt_by(name, words):
                return f'`{name}` is in the library: write `import "{path.name}"` above the theorem'
    return None


def _independence_mistake(new: Independence, rule: str | None, known: list[Independence]) -> Rejection | None:
    if rule in ("INFO", "INT"):  # these can do what the others cannot
        return None
    shared = (new.left & new.right) - new.given
    if shared and not any(shared & fact.left & fact.right for fact in known):
        hint = "a variable on both sides is claimed to be determined; only those in the condition come for free"
        return Rejection("shared-variable", "no rule puts a variable on both sides of an independence", hint=hint)
    if rule == "DEC" and len(known) == 1:
        (fact,) = known
        straight = new.left <= fact.left and new.right <= fact.right
        crossed = new.left <= fact.right and new.right <= fact.left
        if new.given == fact.given and (straight or crossed) and not (straight and new.left == fact.left):
            hint = "DEC drops variables from the second set only"
            return Rejection("dec-needs-sym", "this is true, but it needs SYM too", hint=hint)
    for first, second in permutations(known if len(known) == 2 else (), 2):
        joined = first.left == second.left == new.left and first.right | second.right == new.right
        if not joined or first.right <= second.right | new.given or second.right <= first.right | new.given:
            continue
        if first.given == second.given == new.given:
            hint = "if C is A xor B, then A is independent of B and of C, but not of both together"
            return Rejection("composition", "composition is not a rule: two independences do not combine", hint=hint)
        if first.given == new.given | second.right and second.given == new.given | first.right:
            hint = "if A, B and C are one coin, each makes the other two independent; with `positive`, use INT"
            return Rejection(
                "intersection", "intersection is not a rule: it fails where an atom is impossible", hint=hint
            )
    return None
