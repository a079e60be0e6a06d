"""Marking the lines that a theorem's `allow` forbids, so that a student does not first learn of them from a grade."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from cilogic.errors import CilogicError, InputError
from cilogic.kernel import Rejection
from cilogic.script.allowance import Allowance, forbidden, read_allowance, spelt_out
from cilogic.script.document import Line, Script, Theorem, located


def hold_to_allow(script: Script) -> Script:
    lemmas, theorems = script.imported_lemmas(), []
    for theorem in script.theorems:
        theorems.append(_held(theorem, script, lemmas))
        lemmas[theorem.name] = theorem
    return replace(script, theorems=theorems)


def _held(theorem: Theorem, script: Script, lemmas: dict[str, Theorem]) -> Theorem:
    if theorem.allowed is None or not theorem.lines:
        return theorem
    try:
        allowance = read_allowance(theorem.allowed, script, lemmas, ())
    except InputError as error:
        return theorem.with_error(error)
    refused = {}
    for line, fault in _faults(theorem, script, allowance, theorem.name, set()):
        if line.status != "rejected":
            rejection = Rejection("not-allowed", fault.message, hint=fault.hint)
            refused[line.source] = line._replace(status="rejected", error=located(rejection, line.place))
    lines = tuple(refused.get(line.source, line) for line in theorem.lines)
    return replace(theorem, lines=lines, proof=None) if refused else theorem


def _faults(
    theorem: Theorem, script: Script, allowance: Allowance, name: str, clean: set[Theorem]
) -> Iterator[tuple[Line, CilogicError]]:
    """One's own lemma is allowed if its lines are. `clean` holds those already found to be."""
    free = spelt_out(theorem.lines or ())
    for line in theorem.lines or ():
        if line.written is None or line.written.label in free or line.lemma in clean:
            continue
        if line.lemma and line.lemma in script.theorems and line.lemma.name not in allowance.lemmas:
            for _, fault in _faults(line.lemma, script, allowance, name, clean):
                yield line, Rejection(fault.code, f"{fault.message}, and `{line.lemma.name}` uses it", hint=fault.hint)
                break
            else:
                clean.add(line.lemma)
        elif line.rule == "auto":
            yield line, Rejection("not-allowed", f"`auto` is not allowed in `{name}`", hint="write the steps out")
        elif error := forbidden(line, allowance, name):
            yield line, error
