"""Reading a submission in its exercise's terms. It can redefine nothing, and no file that it names is opened."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

from cilogic.errors import InputError
from cilogic.grading.exercise import Exercise
from cilogic.script.allowance import stem
from cilogic.script.document import Script, Theorem
from cilogic.script.loading import ShippedLoader
from cilogic.script.reader import Reader
from cilogic.syntax.source import Source


@dataclass(frozen=True, slots=True)
class Submission:
    script: Script  # as the student wrote it; its own errors are outside every theorem, and cost no points
    attempts: dict[str, list[Theorem]]  # by name; one left as the exercise had it does not count beside another
    ignored_imports: list[str]


def read_submission(text: str, file: str, exercise: Exercise) -> Submission:
    # The exercise's names cannot be declared again with another meaning, but the student may add more.
    vocabulary = exercise.script.vocabulary.copy()
    vocabulary.closed = False
    reader = _SubmissionReader(Script(file, vocabulary), exercise)
    script = reader.read_all(text)
    by_name: dict[str, list[Theorem]] = defaultdict(list)
    for theorem in script.theorems:
        by_name[theorem.name].append(theorem)
    attempts = {name: [each for each in found if each.attempted] or found[:1] for name, found in by_name.items()}
    return Submission(script, attempts, reader.ignored_imports)


class _SubmissionReader(Reader):
    def __init__(self, script: Script, exercise: Exercise) -> None:
        super().__init__(script, ShippedLoader())
        self.exercise = exercise
        self.ignored_imports: list[str] = []

    def read(self, source: Source) -> bool:
        self.names.clear()  # a second theorem of one name is judged when that name is marked
        return super().read(source)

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
        elif keyword != "system":
            super().in_file(keyword, words, source)
