"""Explaining the axiom systems and their rules."""

from __future__ import annotations

from dataclasses import asdict
from textwrap import indent

from cilogic.api.result import Result
from cilogic.errors import InputError, nearest
from cilogic.kernel import RULES
from cilogic.render.document import Block, Json
from cilogic.systems import RuleDescription, rule_descriptions, summary, system, system_names
from cilogic.wording import where_rules_are


class Rules(Result):
    """All the systems, one system, or one rule."""

    verdict = "listed"

    def __init__(self, name: str | None = None) -> None:
        described = rule_descriptions()
        self.rule = next((rule for rule in described.values() if rule.name.casefold() == (name or "").casefold()), None)
        self.systems: dict[str, list[RuleDescription]] = {}
        if name is None:
            self.systems = {
                each: [rule for rule in described.values() if rule.system == each] for each in system_names()
            }
        elif name.lower() in system_names():
            held = system(name).rules
            self.systems = {name.lower(): [rule for rule in described.values() if RULES[rule.name].needs <= held]}
        elif self.rule is None:
            hint = nearest(name, [*described, *system_names()]) or f"{where_rules_are()} lists them"
            raise InputError("unknown-rule", f"there is no rule or system `{name}`", hint=hint)

    def _fields(self) -> Json:
        listed = [self.rule] if self.rule else [rule for rules in self.systems.values() for rule in rules]
        systems = {name: summary(name) for name in self.systems}
        return {"systems": systems, "rules": [asdict(rule) for rule in listed]}

    def _answer(self) -> list[Block]:
        if self.rule:
            return [_rule_text(self.rule)]
        lines: list[Block] = []
        for name, rules in self.systems.items():
            lines += [f"{name}: {summary(name)}", *(f"  {rule.name:<8}{rule.statement}" for rule in rules), ""]
        return lines[:-1]


def _rule_text(rule: RuleDescription) -> str:
    lines = [f"{rule.name}: {rule.title} (in {rule.system})", "", f"  {rule.statement}", ""]
    lines += [f"- {condition}" for condition in rule.conditions]
    lines += [f"Why it is sound: {rule.soundness}"]
    for script in rule.accepted:
        lines += ["", "Accepted:", indent(script.rstrip(), "  ")]
    for code, script in rule.rejected:
        lines += ["", f"Rejected ({code}):", indent(script.rstrip(), "  ")]
    return "\n".join(lines)
