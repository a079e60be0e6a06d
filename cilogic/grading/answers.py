"""A student's script, read as answers to an exercise. It redefines nothing, and no file that it names is opened."""

from __future__ import annotations

import re
from collections.abc import Hashable
from dataclasses import dataclass

from cilogic.errors import InputError
from cilogic.grading.exercise import Exercise
from cilogic.script.allowance import stem
from cilogic.script.document import Find, OwnNetwork, Refute, Script, Theorem
from cilogic.script.loading import ShippedLoader
from cilogic.script.reader import Reader
from cilogic.syntax.source import Source
from cilogic.syntax.vocabulary import Vocabulary
from cilogic.wording import option

_THE_EXERCISES_ALONE = ("system", "literal", "allow", "points", "at", "change", "graph")


@dataclass(frozen=True, slots=True)
class Submission:
    script: Script  # as the student wrote it; its own errors are outside every theorem, and cost no points
    answers: dict[str, list[Theorem]]  # by question
    ignored_imports: list[str]


def read_submission(text: str, file: str | None, exercise: Exercise) -> Submission:
    reader = _SubmissionReader(Script(file, _opened(exercise.script.vocabulary, exercise)), exercise)
    script = reader.read_all(text)
    if exercise.script.varied and not script.varied and any(theorem.attempted for theorem in script.theorems):
        message = "the sheet has a variant for each student, and it is not known whose work this is"
        hint = f"give {option('roster', 'CLASS.csv')} or {option('student', 'ID')}, or give the variant as the sheet"
        raise InputError("unknown-variant", message, hint=hint)
    return Submission(script, _by_question(script, exercise), reader.ignored_imports)


def _opened(vocabulary: Vocabulary, exercise: Exercise) -> Vocabulary:
    """The exercise's names cannot be declared again with another meaning, but the student may add more."""
    vocabulary = vocabulary.copy()
    vocabulary.closed = False
    for theorem in exercise.script.theorems:  # a lemma of the student's may be about any question's network
        if own := theorem.own_network:
            vocabulary.variables = own.vocabulary.variables | vocabulary.variables
            vocabulary.network = vocabulary.network or own.vocabulary.network
    return vocabulary


class _SubmissionReader(Reader):
    """It passes over what only the exercise may say, and forgives a missing `proof` or `qed`."""

    def __init__(self, script: Script, exercise: Exercise) -> None:
        super().__init__(script, ShippedLoader(), exercise.choices)
        self.exercise = exercise
        self.networks = {_name_key(theorem.name): theorem.own_network for theorem in exercise.script.theorems}
        self.ignored_imports: list[str] = []

    def read(self, source: Source) -> bool:
        self.names.clear()  # a second theorem of one name is judged when that name is marked
        draft = self.draft
        if draft and not self.block:
            if source.label and draft.lines is None and (draft.heading.goal or draft.heading.question):
                super().read(source._replace(text="proof"))
            elif source.keyword == "end" and draft.lines is not None:
                source = source._replace(text="qed")
        return self._is_passed_over(source) or super().read(source)

    def _is_passed_over(self, source: Source) -> bool:
        if source.keyword == "positive":  # a lemma of the student's own may assume it, like anything else
            return not self.draft or _name_key(self.draft.heading.name) in self.networks
        is_in_network = self.block is not None and self.block.keyword == "network"
        return source.keyword in _THE_EXERCISES_ALONE or (is_in_network and source.keyword is None)

    def in_file(self, keyword: str, words: list[str], source: Source) -> None:
        if keyword == "import":
            if stem(words[0]) not in (stem(other.file or "") for other in self.exercise.script.imported()):
                self.ignored_imports.append(words[0])
                message = f"the exercise does not import `{words[0]}`, so it was not read"
                self.script.errors.append(InputError("import-not-allowed", message, source.place()))
        elif keyword == "network":
            self.block, self.rows = None if words else source, []
        elif keyword == "end" and self.block:
            self.block = None
        else:
            super().in_file(keyword, words, source)

    def _set_network_aside(self) -> None:
        """A question has its network's names already."""

    def _open_theorem(self, name: str, source: Source) -> None:
        super()._open_theorem(name, source)
        if self.draft and (own := self.networks.get(_name_key(name))):
            self.draft.outer = OwnNetwork(None, [], self.script.vocabulary)
            self.script.vocabulary = _opened(own.vocabulary, self.exercise)

    def _close_theorem(self, ended: bool = False) -> None:
        super()._close_theorem(ended or bool(self.draft and self.draft.lines))


def _name_key(name: str) -> str:
    """`Total Probability` is `total_probability`."""
    return re.sub(r"[\s_-]+", "", name.casefold())


def _by_question(written: Script, exercise: Exercise) -> dict[str, list[Theorem]]:
    """A theorem answers the question of its name or, if only one fits, that of its statement.

    One that was left as the exercise had it does not count beside one that was attempted.
    """
    questions = {name: question.theorem for name, question in exercise.questions.items()}
    taken = {theorem.name for theorem in exercise.script.theorems}
    misnamed = [each for each in written.theorems if each.name not in taken]
    named: dict[str, list[Theorem]] = {}
    for name in questions:
        exact = [each for each in written.theorems if each.name == name]
        alike = [each for each in misnamed if _name_key(each.name) == _name_key(name)]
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
