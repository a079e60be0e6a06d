"""What `allow` lets stand after `by`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from cilogic.errors import InputError, nearest
from cilogic.kernel import RULES
from cilogic.kernel.core.abbreviations import same
from cilogic.logic.formulas import Implies
from cilogic.logic.scopes import Scope
from cilogic.script.document import Line, Script, Theorem
from cilogic.script.resolver import rule_named
from cilogic.systems import system, system_names

TABLE_STEPS = frozenset(name for name, rule in RULES.items() if rule.makes_table or rule.tables)


@dataclass(frozen=True, slots=True)
class Allowance:
    rules: frozenset[str]
    lemmas: frozenset[str]  # the exercise's lemmas and earlier questions, whatever their own proofs use
    written: tuple[str, ...] | None

    def permits(self, rule: str) -> bool:
        """Premises and Ax need no permission. A table step must be named, or no proof could be asked for by hand."""
        return rule in self.rules or not RULES[rule].needs


def read_allowance(
    written: tuple[str, ...] | None, script: Script, lemmas: Mapping[str, Theorem], earlier: Sequence[str]
) -> Allowance:
    if written is None:
        return Allowance(frozenset(RULES), frozenset(lemmas), None)
    files = {stem(other.file or ""): other for other in script.imported()}
    rules: set[str] = set()
    named: set[str] = set()
    for word in written:
        rule = rule_named(word)
        if word in lemmas or word in earlier:
            named.add(word)
        elif rule in RULES:
            rules.add(rule)
        elif word.lower() == "tables":
            rules |= {name for name in TABLE_STEPS if RULES[name].needs <= script.system.rules}
        elif word.lower() in system_names():
            rules |= system(word).rules - TABLE_STEPS
        elif stem(word) in files:
            named.update(theorem.name for theorem in files[stem(word)].theorems)
        elif rule:
            raise InputError("bad-allow", f"`{word}` never earns points, so it cannot be allowed")
        else:
            hint = (
                nearest(word, [*RULES, "tables", *lemmas, *earlier])
                or "a lemma's file must be imported by the exercise"
            )
            raise InputError("bad-allow", f"`{word}` is no rule, system, imported file or earlier theorem", hint=hint)
    if outside := sorted(rule for rule in rules if not RULES[rule].needs <= script.system.rules):
        raise InputError("bad-allow", f"{outside[0]} is allowed, but is not a rule of {script.system.name}")
    return Allowance(frozenset(rules), frozenset(named), written)


def stem(file: str) -> str:
    return file.replace("\\", "/").rpartition("/")[2].removesuffix(".cil")


def spelt_out(lines: Sequence[Line]) -> set[str]:
    """The labels of the MP lines that only write out what `Ineq 1, 2` or `Prop 1, 2` abbreviates."""
    open_instances: dict[str, Implies] = {}
    labels = set()
    for line in lines:
        if line.written is None or isinstance(statement := line.written.statement, Scope):
            continue
        majors = [open_instances[label] for label in line.cited if label in open_instances]
        if line.rule == "MP" and any(same(major.consequent, statement) for major in majors):
            labels.add(line.label)
        elif line.lemma or line.rule not in RULES or RULES[line.rule].formulas is not None:
            continue
        if isinstance(statement, Implies):
            open_instances[line.label] = statement
    return labels


def forbidden(line: Line, allowance: Allowance, question: str) -> InputError | None:
    """The error of a checked line whose rule, or whose lemma from the exercise, is not allowed."""
    if line.rule is None or allowance.written is None:
        return None
    message = f"`{line.rule}` is not allowed in `{question}`"
    if line.lemma:
        if line.lemma.name in allowance.lemmas:
            return None
    elif line.rule not in RULES or allowance.permits(line.rule):
        return None
    elif line.rule in TABLE_STEPS:
        message += ": it is a table step, and this one is to be derived by hand"
    hint = f"the exercise allows {', '.join(allowance.written)}"
    return InputError("not-allowed", message, line.place, hint)
