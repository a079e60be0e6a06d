"""A proof's steps as numbered lines, the same in a saved script, on a terminal and in a trace."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from cilogic.kernel import Proof, Step
from cilogic.logic.formulas import Formula, Independence, atom
from cilogic.logic.scopes import Scope
from cilogic.script.evidence import long_evidence
from cilogic.script.folding import folded, unfolded
from cilogic.script.information_sums import sums_text
from cilogic.syntax.names import word_text
from cilogic.syntax.printer import set_text, show

_ALIGNED_STEPS = 150  # a proof this short is meant to be read
_ALIGNED_WIDTH = 72
_LISTED_NON_DESCENDANTS = 8


class Listing:
    """A step that only states a premise gets no line, unless it is the last: the premise's name is cited instead."""

    def __init__(self, proof: Proof, premise_names: Mapping[Formula, str] | None = None, folds: bool = False) -> None:
        """With `folds`, routine steps are left unsaid, and `steps` are no longer the kernel's."""
        self.proof = proof
        self._folded = folded(proof) if folds else unfolded(proof)
        self.steps = [line.step for line in self._folded]
        self.premises = _named(proof.context.premises, premise_names or {})
        self.labels: list[str] = []  # for each step, what cites it
        self.lines: list[int] = []  # the steps that have a line
        for index, step in enumerate(self.steps):
            statement = step.statement
            is_premise = step.rule == "Premise" and index + 1 < len(self.steps)
            if is_premise and not isinstance(statement, Scope) and statement in self.premises:
                self.labels.append(self.premises[statement])
            else:
                self.lines.append(index)
                self.labels.append(str(len(self.lines)))

    def cited(self, index: int) -> list[str]:
        """What stands after a step's rule: labels, then the axioms that it cites by name."""
        return [*[self.labels[line] for line in self.steps[index].cited], *self._folded[index].named]

    def text(self, certificates: bool = False) -> Iterator[str]:
        """The lines, indented. Without `certificates`, Ineq does not show the multipliers that spare a checker Z3."""
        steps, width, evidence = self.steps, 0, None
        if len(steps) <= _ALIGNED_STEPS:
            widths = [len(statement_text(step)) for step in steps if step.rule != "Premise"]
            width = max((width for width in widths if width <= _ALIGNED_WIDTH), default=0) + 2
        elif self.proof.context.network and (evidence := long_evidence(self.proof)):
            yield f"  evidence {show(atom(evidence.values))}"
        digits = len(str(len(steps)))
        for index in self.lines:
            step = steps[index]
            if step.rule == "INFO":
                yield "  " + comment(sums_text(step, [steps[line].statement for line in step.cited]))
            if step.note:
                yield "  " + comment(step.note)
            reason = f"{step.rule} {', '.join(self.cited(index))}".rstrip()
            if certificates and self._folded[index].only_renames:
                reason += ", QUGen"  # or a checker would ask Z3 whether Ineq alone will do
            if step.multipliers and (certificates or step.rule != "Ineq"):
                reason += " with " + ", ".join(map(show, step.multipliers))
            statement = step.statement
            text = evidence.table_text(statement) if evidence and isinstance(statement, Scope) else statement_text(step)
            yield f"  {self.labels[index]:>{digits}}. {text:<{width}} by {reason}"


def comment(text: str) -> str:
    return "# " + " ".join(text.split())


def statement_text(step: Step) -> str:
    statement = step.statement
    if step.rule == "Ax" and isinstance(statement, Independence) and len(statement.right) > _LISTED_NON_DESCENDANTS:
        node = set_text(statement.left)
        return f"I({node}, ND({node}){f' | {set_text(statement.given)}' if statement.given else ''})"
    return show(statement)


def _named(premises: tuple[Formula, ...], wanted: Mapping[Formula, str]) -> dict[Formula, str]:
    """Each premise's name as a script spells it: the wanted one if it is free, or else h1, h2 and so on."""
    names: dict[Formula, str] = {}
    reserved, used = set(wanted.values()), set()
    for premise in dict.fromkeys(premises):
        name = wanted.get(premise)
        if name is None or name in used or name[0].isdigit():
            name = f"h{len(names) + 1}"
            while name in reserved:
                name += "_"
        used.add(name)
        names[premise] = word_text(name)
    return names
