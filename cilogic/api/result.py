"""What all results have in common. A result is data, and says what it has to say once, as a Document."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING, Self

from cilogic.errors import CilogicError
from cilogic.render.document import Block, Detail, Document, Json
from cilogic.render.messages import error_json, error_text, terminal_safe
from cilogic.render.text import answer_text

if TYPE_CHECKING:
    from pathlib import Path

    from cilogic.kernel import Proof

_EXIT_STATUS = {"invalid": 1, "refuted": 1, "false": 1, "undefined": 1, "inconsistent": 1, "error": 2, "unknown": 3}
_LONGEST_REPR = 12_000  # characters; a notebook keeps this too


class Result(ABC):
    """A new kind of result gives `verdict`, `_fields` and `_answer`."""

    verdict: str
    notices: tuple[str, ...] = ()  # about the input and the files; the commands print these on standard error
    _notes: tuple[str, ...] = ()  # about the answer

    @abstractmethod
    def _fields(self) -> Json:
        """Its own fields in the JSON. Exact numbers are strings."""

    @abstractmethod
    def _answer(self) -> list[Block]:
        """What it says. Whatever is proved comes from a Claim."""

    @property
    def proofs(self) -> Mapping[str, Proof]:
        return {}

    @property
    def steps(self) -> int:
        return sum(len(proof.steps) for proof in self.proofs.values())

    @property
    def notes(self) -> tuple[str, ...]:
        """Every note and notice."""
        return (*self._notes, *self.notices)

    @property
    def exit_status(self) -> int:
        return _EXIT_STATUS.get(self.verdict, 0)

    def inputs(self) -> list[Path]:
        """The files that it was read from, which no output may overwrite."""
        return []

    def with_notices(self, *notices: str) -> Self:
        changed = copy(self)
        changed.notices = (*self.notices, *notices)
        return changed

    def document(self) -> Document:
        return Document(self.verdict, self._answer(), notes=self._notes, notices=self.notices)

    def traced(self, detail: Detail) -> Document:
        """The document, with the proofs unfolded this far."""
        from cilogic.render.parts import with_proofs

        return with_proofs(self.document(), self.proofs, detail)

    def to_json(self) -> Json:
        """What `--json` prints."""
        return {"verdict": self.verdict, **self._fields(), "notes": list(self.notes)}

    def output(self) -> str:
        """What the command prints on standard output."""
        document = self.document()
        return _text(answer_text(document), *replace(document, notices=()).remarks)

    def messages(self) -> str:
        """What the command prints on standard error."""
        return _text(*Document(self.verdict, notices=self.notices).remarks)

    def __str__(self) -> str:
        return _text(self.output(), self.messages())

    def __repr__(self) -> str:
        text = str(self)
        if len(text) <= _LONGEST_REPR:
            return text
        return _text(text[:_LONGEST_REPR] + "…", "`print` shows all of it", *self.document().remarks)

    def __bool__(self) -> bool:
        return self.exit_status == 0

    def _repr_html_(self) -> str:
        """What Jupyter shows."""
        from cilogic.render.notebook import notebook_html

        return notebook_html(self.document(), self.traced, self.steps)


class Done(Result):
    """The result of a command that answers no question, such as one that only writes a file."""

    def __init__(self, verdict: str, message: str = "", **fields: str) -> None:
        self.verdict, self._message, self._own_fields = verdict, message, fields

    def _fields(self) -> Json:
        return dict(self._own_fields)

    def _answer(self) -> list[Block]:
        return [self._message]


class Failed(Result):
    """An error that stopped the work, for a front end to show."""

    def __init__(self, error: CilogicError) -> None:
        self.error = error
        self.verdict = "unknown" if error.code == "timeout" else "error"

    @property
    def exit_status(self) -> int:
        return self.error.exit_status

    def _fields(self) -> Json:
        return {"errors": [error_json(self.error)]}

    def _answer(self) -> list[Block]:
        return [error_text(self.error)]


def _text(*pieces: str) -> str:
    return terminal_safe("\n".join(filter(None, pieces)))
