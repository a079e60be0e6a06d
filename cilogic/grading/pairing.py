"""Which of a student's theorems answers which question: by its name, or by its statement where that is plain."""

from __future__ import annotations

import re
from collections.abc import Hashable

from cilogic.grading.exercise import Exercise
from cilogic.script.document import Find, Refute, Script, Theorem


def name_key(name: str) -> str:
    """`Total Probability` is `total_probability`."""
    return re.sub(r"[\s_-]+", "", name.casefold())


def answers_by_question(written: Script, exercise: Exercise) -> dict[str, list[Theorem]]:
    """A theorem left as the exercise had it does not count beside one that was attempted."""
    questions = {name: question.theorem for name, question in exercise.questions.items()}
    taken = {theorem.name for theorem in exercise.script.theorems}
    named: dict[str, list[Theorem]] = {}
    for name in questions:
        exact = [each for each in written.theorems if each.name == name]
        alike = [each for each in written.theorems if each.name not in taken and name_key(each.name) == name_key(name)]
        named[name] = _attempted(exact) or _attempted(alike) or [*exact, *alike][:1]

    def states(theorem: Theorem, name: str) -> bool:
        premises, asked = {formula for _, formula in theorem.premises}, questions[name]
        return _subject(theorem) == _subject(asked) and premises <= set(exercise.script.context(asked).premises)

    settled = {name for name in questions if any(states(each, name) for each in _attempted(named[name]))}
    spoken_for = {theorem for name in settled for theorem in named[name]}
    loose = [each for each in _attempted(written.theorems) if each not in spoken_for]
    candidates = {name: [each for each in loose if states(each, name)] for name in questions if name not in settled}
    for name, found in candidates.items():
        if len(found) == 1 and sum(found[0] in others for others in candidates.values()) == 1:
            named = {other: [each for each in theorems if each is not found[0]] for other, theorems in named.items()}
            named[name] = found
    return named


def _attempted(theorems: list[Theorem]) -> list[Theorem]:
    return [theorem for theorem in theorems if theorem.attempted]


def _subject(theorem: Theorem) -> Hashable:
    match theorem.question:
        case Refute(subject) | Find(subject):
            return subject
    return theorem.goal
