"""Marking the lines that a theorem's `allow` forbids, so that a student does not first learn of them from a grade."""

from __future__ import annotations

from collections.abc import Iterator

from cilogic.errors import CilogicError, InputError
from cilogic.kernel import Rejection
from cilogic.script.allowance import Allowance, forbidden, read_allowance, spelt_out
from cilogic.script.checker import rule_named
from cilogic.script.document import Line, Script, Theorem


def hold_to_allow(script: Script) -> Script:
    lemmas = {theorem.name: theorem for other in script.imported() for theorem in other.theorems}
    for theorem in script.theorems:
        if theorem.allowed is not None and theorem.lines:
            try:
                allowance = read_allowance(theorem.allowed, script, lemmas, ())
            except InputError as error:
                error.place = theorem.source.place()
                theorem.errors.append(error)
                theorem.proof = None
            else:
                for line, fault in _faults(theorem, script, allowance, theorem.name, set()):
                    if line.written and line.status != "rejected":
                        line.status, theorem.proof = "rejected", None
                        line.error = Rejection("not-allowed", fault.message, hint=fault.hint)
                        line.error.place = line.source.place(line.written.rule.offset)
        lemmas[theorem.name] = theorem
    return script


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
        elif rule_named(line.written.rule.text) == "auto":
            yield line, Rejection("not-allowed", f"`auto` is not allowed in `{name}`", hint="write the steps out")
        elif error := forbidden(line, allowance, name):
            yield line, error
