"""What `allow` lets stand after `by`."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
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

    def names(self, lemma: str) -> bool:
        return self.written is None or lemma in self.lemmas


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


def is_exercise(theorem: Theorem) -> bool:
    """Whether it says `allow`, `points` or `at most`."""
    return (theorem.allowed, theorem.points, theorem.most_lines) != (None, None, None)


def usable_rules(allowance: Allowance, script: Script) -> list[str]:
    """Those that it permits and the script's system has."""
    return [name for name, rule in RULES.items() if allowance.permits(name) and rule.needs <= script.system.rules]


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
        if line.named == ["MP"] and not line.routine and any(same(major.consequent, statement) for major in majors):
            labels.add(line.label)
        elif line.lemmas or line.rule not in RULES or RULES[line.rule].formulas is not None:
            continue
        if isinstance(statement, Implies):
            open_instances[line.label] = statement
    return labels


def forbidden(line: Line, allowance: Allowance, question: str, is_own: Callable[[Theorem], bool]) -> InputError | None:
    """The error of a checked line that names, or leaves unsaid, a rule or an exercise's lemma that is not allowed."""
    if allowance.written is None:
        return None
    applied = {lemma.name for lemma in line.lemmas}
    rules = [name for name in (*line.named, *sorted(line.routine - {"MP"})) if name in RULES and name not in applied]
    refused = [rule for rule in rules if not allowance.permits(rule)]
    refused += [lemma.name for lemma in line.lemmas if not (is_own(lemma) or allowance.names(lemma.name))]
    if not refused:
        return None
    message = f"`{refused[0]}` is not allowed in `{question}`"
    if refused[0] in TABLE_STEPS - applied:
        message += ": a table step must be named by the exercise"
    return InputError("not-allowed", message, line.place, f"the exercise allows {', '.join(allowance.written)}")
