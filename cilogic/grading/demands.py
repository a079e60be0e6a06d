"""Which lines an exercise refuses. The grader, `check` and the editor all ask here, so that they agree."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from cilogic.errors import CilogicError, InputError
from cilogic.kernel import Rejection
from cilogic.script.allowance import Allowance, forbidden, is_exercise, read_allowance, spelt_out
from cilogic.script.document import Line, Script, Theorem, located


class Demands(NamedTuple):
    """What one question asks of its proof, and of the student's own lemmas that the proof applies."""

    question: str
    allowance: Allowance
    literal: bool
    is_own: Callable[[Theorem], bool]  # the student proved it, so it needs no permission
    is_followed: Callable[[Theorem], bool]  # and its lines are held to these demands, as if they stood in the proof


def refusals(theorem: Theorem, demands: Demands) -> Iterator[tuple[Line, CilogicError]]:
    free = spelt_out(theorem.lines or ())
    for line in theorem.lines or ():
        if "auto" in line.named:
            yield line, InputError("auto-not-allowed", "`auto` earns no points", line.place, "write the steps out")
        elif line.routine and demands.literal:
            message = f"this line leaves steps unsaid, which `{demands.question}` does not allow"
            yield line, InputError("not-allowed", message, line.place, "the exercise says `literal`")
        elif line.label not in free and (error := forbidden(line, demands.allowance, demands.question, demands.is_own)):
            yield line, error


def with_lemmas(theorem: Theorem, demands: Demands) -> Iterator[Theorem]:
    """The theorem, the followed lemmas that it applies, theirs, and so on."""
    seen, pending = {theorem}, deque([theorem])
    while pending:
        yield (current := pending.popleft())
        for lemma in (lemma for line in current.lines or () for lemma in line.lemmas):
            if lemma not in seen and demands.is_followed(lemma):
                seen.add(lemma)
                pending.append(lemma)


def too_long(theorem: Theorem, demands: Demands) -> Rejection | None:
    """Each `by` is a line, in the proof and in the student's lemmas. Steps that a line leaves unsaid are not."""
    if theorem.most_lines is None:
        return None
    parts = list(with_lemmas(theorem, demands))
    count = sum(max(1, len(line.links)) for part in parts for line in part.lines or ())
    if count <= theorem.most_lines:
        return None
    counted = "the proof has" if len(parts) == 1 else "the proof and your lemmas have"
    error = Rejection("too-many-lines", f"{counted} {count:,} lines, and at most {theorem.most_lines:,} are allowed")
    error.place = theorem.source.place()
    return error


def held(theorem: Theorem, demands: Demands) -> Theorem:
    """A checked theorem, with each line rejected that breaks the demands, itself or through a lemma."""
    faults = {line.source: error for line, error in refusals(theorem, demands)}

    def held_line(line: Line) -> Line:
        fault, where = faults.get(line.source), ""
        for lemma in filter(demands.is_followed, line.lemmas):
            errors = (error for each in with_lemmas(lemma, demands) for _, error in refusals(each, demands))
            if fault is None and (fault := next(errors, None)):
                where = f", and `{lemma.name}` uses it"
        if fault is None or line.status == "rejected":
            return line
        rejection = Rejection("not-allowed", fault.message + where, hint=fault.hint)
        return line._replace(status="rejected", error=located(rejection, line.place))

    if error := too_long(theorem, demands):
        theorem = theorem.with_error(error)
    lines = tuple(map(held_line, theorem.lines or ()))
    return replace(theorem, lines=lines, proof=None if any(line.error for line in lines) else theorem.proof)


def held_to_exercise(script: Script) -> Script:
    """A checked script in which each theorem with `points`, `allow` or `at most` is held to what it says."""
    lemmas, own = script.imported_lemmas(), set(script.theorems)
    theorems = []
    for theorem in script.theorems:
        theorems.append(_held(theorem, script, lemmas, own) if theorem.lines and is_exercise(theorem) else theorem)
        lemmas[theorem.name] = theorems[-1]
    return replace(script, theorems=theorems)


def _held(theorem: Theorem, script: Script, lemmas: Mapping[str, Theorem], own: set[Theorem]) -> Theorem:
    try:
        allowance = read_allowance(theorem.allowed, script, lemmas, ())
    except InputError as error:
        return theorem.with_error(error)

    def is_followed(lemma: Theorem) -> bool:
        """An earlier question that may be used is taken as it stands, once it has been earned."""
        may_be_used = is_exercise(lemma) if theorem.allowed is None else lemma.name in theorem.allowed
        return lemma in own and not (may_be_used and lemmas[lemma.name].proof)

    literal = theorem.literal or script.literal
    return held(theorem, Demands(theorem.name, allowance, literal, own.__contains__, is_followed))
