"""Which lines an exercise refuses. The grader and the editor both ask here, so that they agree."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

from cilogic.errors import CilogicError, InputError
from cilogic.kernel import Rejection
from cilogic.script.allowance import Allowance, forbidden, read_allowance, spelt_out
from cilogic.script.document import Line, Script, Theorem, located


def refusals(
    theorem: Theorem, allowance: Allowance, question: str, is_own: Callable[[Theorem], bool]
) -> Iterator[tuple[Line, CilogicError]]:
    """A line may apply a lemma of the student's own. It is that lemma's lines which are held to the allowance."""
    free = spelt_out(theorem.lines or ())
    for line in theorem.lines or ():
        if line.rule == "auto":
            yield line, InputError("auto-not-allowed", "`auto` earns no points", line.place, "write the steps out")
        elif line.label in free or (line.lemma and is_own(line.lemma)):
            continue
        elif error := forbidden(line, allowance, question):
            yield line, error


def with_lemmas(theorem: Theorem, is_followed: Callable[[Theorem], bool]) -> Iterator[Theorem]:
    """The theorem, the lemmas that it applies, theirs, and so on."""
    seen, pending = {theorem}, deque([theorem])
    while pending:
        yield (current := pending.popleft())
        for line in current.lines or ():
            if line.lemma and line.lemma not in seen and is_followed(line.lemma):
                seen.add(line.lemma)
                pending.append(line.lemma)


def held_to_exercise(script: Script) -> Script:
    """A checked script, with the lines rejected that would cost a theorem with `points` or `allow` its mark."""
    lemmas, own = script.imported_lemmas(), set(script.theorems)
    theorems = []
    for theorem in script.theorems:
        is_exercise = theorem.lines and (theorem.allowed is not None or theorem.points is not None)
        theorems.append(_held(theorem, script, lemmas, own) if is_exercise else theorem)
        lemmas[theorem.name] = theorems[-1]
    return replace(script, theorems=theorems)


def _held(theorem: Theorem, script: Script, lemmas: Mapping[str, Theorem], own: set[Theorem]) -> Theorem:
    try:
        allowance = read_allowance(theorem.allowed, script, lemmas, ())
    except InputError as error:
        return theorem.with_error(error)

    def is_followed(lemma: Theorem) -> bool:
        """A theorem that `allow` names is taken as it stands, once it has been earned."""
        return lemma in own and not (lemma.name in (theorem.allowed or ()) and lemmas[lemma.name].proof)

    faults = {line.source: error for line, error in refusals(theorem, allowance, theorem.name, own.__contains__)}

    def held(line: Line) -> Line:
        fault, where = faults.get(line.source), ""
        if line.lemma and is_followed(line.lemma):
            used = with_lemmas(line.lemma, is_followed)
            errors = (error for each in used for _, error in refusals(each, allowance, theorem.name, own.__contains__))
            fault, where = next(errors, None), f", and `{line.lemma.name}` uses it"
        if fault is None or line.status == "rejected":
            return line
        rejection = Rejection("not-allowed", fault.message + where, hint=fault.hint)
        return line._replace(status="rejected", error=located(rejection, line.place))

    lines = tuple(map(held, theorem.lines or ()))
    return replace(theorem, lines=lines, proof=None if any(line.error for line in lines) else theorem.proof)
