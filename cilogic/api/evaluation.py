"""The model checker's results."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from typing import TYPE_CHECKING

from cilogic.api.result import Result
from cilogic.logic.formulas import Formula, Likelihood, Term
from cilogic.logic.numbers import fraction_text, number_text
from cilogic.logic.traversal import Syntax, children
from cilogic.render.document import Block, Detail, Document, Json
from cilogic.render.notation import short_number
from cilogic.render.phrases import decimal_first
from cilogic.syntax.printer import show

if TYPE_CHECKING:
    from pathlib import Path

    from cilogic.logic.network import Network
    from cilogic.structures.area import Estimate
    from cilogic.structures.explanation import Explanation
    from cilogic.structures.integers import Array
    from cilogic.structures.sampled_tree import Expression, SampledTree
    from cilogic.structures.structure import Structure

_METHOD_NAMES = {"todo": "ToDo", "kbu": "KBU", "gbu": "GBU"}
_LINES_SHOWN = 50
_MOST_STATES_TRACED = 64  # the first few states of a larger structure say nothing about a value in it


class Evaluated(Result):
    query: Syntax
    structure: Structure | None = None  # for a trace to draw; None if it is implicit
    announcements: tuple[Formula, ...] = ()  # made before the query, if that is a term

    @property
    def asked(self) -> str:
        return self._announced + show(self.query)

    @property
    def _announced(self) -> str:
        return "".join(f"[{show(announcement)}] " for announcement in self.announcements)

    def document(self) -> Document:
        return replace(super().document(), subject=self.asked)

    def traced(self, detail: Detail) -> Document:
        from cilogic.render.models import with_structure

        document = super().traced(detail)
        if self.structure is None or self.structure.size > _MOST_STATES_TRACED:
            return document
        return with_structure(document, "The structure", self.structure)


class Evaluation(Evaluated):
    """The exact value at one state: a bool for a formula; for a term a Fraction, or None if it is undefined."""

    def __init__(
        self,
        query: Syntax,
        state: str,
        value: bool | Fraction | None,
        method: str,
        notices: tuple[str, ...] = (),
        structure: Structure | None = None,
        announcements: tuple[Formula, ...] = (),
    ) -> None:
        self.query, self.state, self.value, self.method, self.notices = query, state, value, method, notices
        self.structure, self.announcements = structure, announcements
        self.verdict = "value" if isinstance(value, Fraction) else _text(value)
        self.explanation: Explanation | None = None

    def _fields(self) -> Json:
        fields: Json = {"value": _json(self.value), "method": self.method}
        fields |= {"formula": self.asked, "state": self.state}
        return fields | ({"explanation": _explanation_json(self.explanation)} if self.explanation else {})

    def _answer(self) -> list[Block]:
        lines = list(_explanation_lines(self.explanation, "")) if self.explanation else [_claim(self.query, self.value)]
        return [self._announced + lines[0], *lines[1:], f"at state {self.state}, {_checked_by(self.method)}"]


class EvaluationEverywhere(Evaluated):
    """The exact value at each state. A formula's verdict is `true` only if it holds at all of them."""

    structure: Structure

    def __init__(self, query: Syntax, structure: Structure, values: Array, method: str) -> None:
        self.query, self.structure, self.values, self.method = query, structure, values, method
        self.verdict = "value" if isinstance(query, Term) else _text(bool(values.all()))
        self.notices = structure.notices

    def _fields(self) -> Json:
        values = {self.structure.state_name(state): _json(value) for state, value in enumerate(self.values.tolist())}
        value = None if isinstance(self.query, Term) else self.verdict == "true"
        fields: Json = {"value": value, "values": values}
        return fields | {"method": self.method, "formula": self.asked}

    def _answer(self) -> list[Block]:
        size = self.structure.size
        names = [self.structure.state_name(state) for state in range(min(size, _LINES_SHOWN))]
        width = max(map(len, names))
        heading = self.asked
        if not isinstance(self.query, Term):
            heading += f" is true at {int(self.values.sum()):,} of {size:,} states"
        rows = [f"  {name:{width}}  {_text(self.values.item(state))}" for state, name in enumerate(names)]
        rest = [f"  and {size - len(names):,} more states"] if size > len(names) else []
        return [heading, *rows, *rest, _checked_by(self.method)]


class Estimation(Evaluated):
    """ARea's answer: the probability of a formula, or the mean of a likelihood, given the sampled states."""

    verdict = "estimate"
    method = "area"

    def __init__(
        self, query: Syntax, state: str, tree: SampledTree, estimate: Estimate, seed: int, explain: bool
    ) -> None:
        self.query, self.state, self.tree, self.samples, self.seed = query, state, tree, tree.samples, seed
        self.value, self.inference, self.standard_error = estimate
        self.notices = tree.space.notices
        self._explain = explain

    def network(self) -> Network:
        """The sampled Bayesian network, in which `P(query=true)` is the estimate."""
        from cilogic.structures.area import as_network

        return as_network(self.tree)

    def save_network(self, path: Path, inputs: Iterable[Path] = ()) -> None:
        """Write the sampled network as BIF."""
        from cilogic.files import write_text
        from cilogic.formats.bif import write_bif

        write_text(path, write_bif(self.network()), inputs)

    def __bool__(self) -> bool:
        raise TypeError("an estimate is neither true nor false: use `.value`")

    def _fields(self) -> Json:
        value = fraction_text(self.value) if isinstance(self.value, Fraction) else repr(self.value)
        fields: Json = {"value": value, "method": self.method}
        fields |= {"formula": self.asked, "state": self.state, "samples": self.samples, "seed": self.seed}
        fields |= {"inference": self.inference, "standard_error": self.standard_error}
        return fields | ({"tree": list(self._tree_lines())} if self._explain else {})

    def _answer(self) -> list[Block]:
        claim = "is about" if isinstance(self.query, Likelihood) else "has probability"
        lines = [f"estimate: {show(self.query)} {claim} {float(self.value):.4g}, given the sampled states"]
        if self._explain:
            lines += islice(self._tree_lines(), _LINES_SHOWN)
            if (hidden := len(self.tree.unknowns) - _LINES_SHOWN) > 0:
                lines.append(f"  and {hidden:,} more")
        inference = "exact inference"
        if self.standard_error is not None:
            inference = f"inference by forward sampling (standard error {self.standard_error:.2g})"
        how = f"estimated by ARea with {self.samples:,} samples a likelihood, seed {self.seed} and {inference}"
        return [*lines, f"at state {self.state}, {how}"]

    def _tree_lines(self) -> Iterator[str]:
        for index, unknown in reversed(list(enumerate(self.tree.unknowns))):
            drawn = ", ".join(f"{times} × {_expression(child)}" for child, times in unknown.children.most_common())
            yield f"  k{index} = {show(unknown.likelihood)} at {self.tree.space.state_name(unknown.state)}: {drawn}"


def vacuity_notices(parts: Iterable[Syntax], where: str) -> tuple[str, ...]:
    """A truth that comes from an undefined term or a false announcement must not pass for a plain one."""
    undefined = f"is undefined at {where}, where `=`, `<=` and `>=` hold of it and the other comparisons fail"
    false = f"is false at {where}, where anything holds after it is announced"
    return tuple(f"`{show(part)}` {undefined if isinstance(part, Term) else false}" for part in dict.fromkeys(parts))


def unused_notices(samples: int | None, seed: int | None) -> tuple[str, ...]:
    unused = "the answer is exact, so no samples or seed were used: they are for the method area"
    return () if samples is None and seed is None else (unused,)


def _expression(expression: Expression) -> str:
    from cilogic.structures.sampled_tree import Below

    if isinstance(expression, bool):
        return _text(expression)
    if isinstance(expression, Below):
        return f"(k{expression.unknown} < {number_text(expression.threshold or 0)})"
    inputs = list(map(_expression, expression.inputs))
    if expression.operator == "not":
        return f"~{inputs[0]}"
    return f"({(' & ' if expression.operator == 'and' else ' <-> ').join(inputs)})"


def _checked_by(method: str) -> str:
    return f"model-checked exactly by {_METHOD_NAMES[method]}"


def _text(value: bool | Fraction | None) -> str:
    if isinstance(value, Fraction):
        return short_number(fraction_text(value))
    return "undefined" if value is None else str(value).lower()


def _json(value: bool | Fraction | None) -> bool | str | None:
    return fraction_text(value) if isinstance(value, Fraction) else value


def _claim(part: Syntax, value: bool | Fraction | None) -> str:
    if not isinstance(value, Fraction):
        return f"{show(part)} is {_text(value)}"
    return f"{show(part)} = {decimal_first(value, 6)}"


def _explanation_lines(explanation: Explanation, indent: str) -> Iterator[str]:
    yield indent + _claim(explanation.part, explanation.value)
    if explanation.carriers:
        carriers = ", ".join(f"{name} ({_text(mass)})" for name, mass in explanation.carriers)
        hidden = explanation.carrier_count - len(explanation.carriers)
        yield f"{indent}  carried by {carriers}" + (f" and {hidden:,} more" if hidden else "")
    if doubts := explanation.doubts:
        meaning = "level 1 is that everyone believes it, level 2 that everyone believes level 1, and so on"
        yield f"{indent}  it breaks down at level {doubts[0].level + 1} ({meaning})"
        for state, agent, level, probability, because in doubts:
            doubted = f"level {level}" if level else show(children(explanation.part)[0])
            gives = f"agent {agent} gives only {_text(probability)} to {doubted}"
            yield f"{indent}    at {state}, {gives}, which fails at {because}"
    for part in explanation.parts:
        yield from _explanation_lines(part, indent + "  ")


def _explanation_json(explanation: Explanation) -> Json:
    fields: Json = {"formula": show(explanation.part), "value": _json(explanation.value)}
    if isinstance(explanation.part, Likelihood):
        fields["carriers"] = [{"state": name, "p": fraction_text(mass)} for name, mass in explanation.carriers]
        fields["carrier_count"] = explanation.carrier_count
    if explanation.doubts:
        fields["doubts"] = [doubt._asdict() | {"probability": _text(doubt.probability)} for doubt in explanation.doubts]
    return fields | {"parts": list(map(_explanation_json, explanation.parts))}
