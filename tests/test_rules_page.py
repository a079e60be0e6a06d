"""docs/rules.md is written from the files in axioms/: python -m tests.test_rules_page"""

from pathlib import Path

from cilogic.systems import rule_descriptions, summary, system_names

PAGE = Path(__file__).parents[1] / "docs" / "rules.md"
INTRODUCTION = """\
# Rules

A system is a named set of rules, and a proof may use only the rules of its systems. `meas`, `bn`, `graphoid` and
`credal` each extend the one before, `information` extends `graphoid`, and `poly` has them all; `decision` extends
`poly`, `modal` extends `meas`,
and `knowledge` extends `modal`. Lower-case rules are [table steps](networks.md#table-steps), which abbreviate the
others. `cilogic rules NAME` shows a rule with accepted and rejected examples. This page is written from `axioms/` by
`python -m tests.test_rules_page`.
"""


def page():
    lines = [INTRODUCTION]
    for name in system_names():
        lines += [f"## {name}", "", summary(name), ""]
        for rule in rule_descriptions().values():
            if rule.system == name:
                lines += [f"### {rule.name}: {rule.title}", "", "```text", rule.statement, "```", ""]
                lines += [*(f"- {condition}" for condition in rule.conditions), f"- **Sound:** {rule.soundness}", ""]
    return "\n".join(lines)


def test_the_page_is_current():
    assert PAGE.read_text(encoding="utf-8") == page()


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
