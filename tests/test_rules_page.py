"""docs/rules.md is written from axioms/ and the lemma library: python -m tests.test_rules_page"""

import re
from pathlib import Path

from cilogic.script.loading import library
from cilogic.systems import rule_descriptions, summary, system_names

PAGE = Path(__file__).parents[1] / "docs" / "rules.md"
INTRODUCTION = """\
# Rules

A *system* is a named set of rules, and a proof may use only the rules of its systems. Each section below lists the
rules that one system adds. [The lemma library](#the-lemma-library) comes last.

| System | Has all the rules of |
|---|---|
| `bn`, `modal` | `meas` |
| `graphoid` | `bn` |
| `credal`, `information` | `graphoid` |
| `poly` | `credal` and `information` |
| `decision` | `poly` |
| `knowledge` | `modal` |

Under each rule stand its conditions, and why it is *sound*: why it never leads from true lines to a false one. A
*substitution instance* of a formula has other formulas or terms in place of its letters. Rules in lower case are
[table steps](language.md#table-steps). `cilogic rules NAME` shows a rule with accepted and rejected examples.

<!-- Written from axioms/ and proofs/ by `python -m tests.test_rules_page`. -->
"""
LIBRARY = """\
## The lemma library

After `import "inequalities.cil"`, you may write `P(Disk or Fan) <= P(Disk) + P(Fan) by boole`. A lemma's letters stand
for any events, or inside `I` for any sets of variables, and x, y and z for any numbers. Cite a line or a premise for
each formula under "From". A name such as `bayes.odds` is another form of `bayes`, and `by bayes` cites them all.
`additivity` and `total_probability` also work for any partition, and for two or three cases that your premises make
one. `inclusion_exclusion` also works for three events, and `chain_rule` for two.
"""
LEMMA_FILES = {
    "basics.cil": "The everyday laws, in `meas`.",
    "inequalities.cil": "The classical bounds, in `meas`. It also imports `basics.cil`.",
    "conditional.cil": "It needs `system poly`, or no `system` line. It also imports `basics.cil`.",
    "semigraphoid.cil": "It needs `system graphoid` or a stronger one, or no `system` line.",
}


def system_lines(name):
    lines = [f"## {name}", "", summary(name), ""]
    for rule in rule_descriptions().values():
        if rule.system == name:
            lines += [f"### {rule.name}: {rule.title}", "", "```text", rule.statement, "```", ""]
            lines += [*(f"- {condition}" for condition in rule.conditions), f"- **Sound:** {rule.soundness}", ""]
    return lines


def cell(formulas):
    return ", ".join(f"`{' '.join(formula.split())}`" for formula in formulas).replace("|", r"\|")


def lemma_lines(file):
    """The lemmas as their file spells them, which is as a textbook does."""
    lines = [f"### {file}", "", LEMMA_FILES[file], "", "| Lemma | From | Infer |", "|---|---|---|"]
    script = library()[file].read_text(encoding="utf-8")
    for name, head, goal in re.findall(r"(?ms)^theorem (\S+)\n(.*?)^  show (.*?)^proof", script):
        if name.endswith((".cases", ".two", ".three")):  # the introduction sums these up
            continue
        premises = re.findall(r"assume (?:\w+: )?(.*)", head)
        lines.append(f"| `{name}` | {cell(premises)} | {cell([goal])} |")
    return [*lines, ""]


def page():
    systems = [line for name in system_names() for line in system_lines(name)]
    lemmas = [line for file in LEMMA_FILES for line in lemma_lines(file)]
    return "\n".join([INTRODUCTION, *systems, LIBRARY, *lemmas])


def test_the_page_is_current():
    assert set(LEMMA_FILES) == {name for name in library() if "/" not in name}
    assert PAGE.read_text(encoding="utf-8") == page()


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
