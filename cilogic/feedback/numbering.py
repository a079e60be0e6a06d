"""Giving the lines of a proof new labels, so that each citation still means the line that it meant."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count, islice
from typing import Literal

from cilogic.errors import CilogicError, InputError
from cilogic.feedback.proof_state import lemmas_before, premise_names
from cilogic.script.checker import check_theorem
from cilogic.script.document import Citation, Line, Script, Theorem
from cilogic.script.lemmas import Budget
from cilogic.script.resolver import Resolver
from cilogic.syntax.script import parse_statement
from cilogic.syntax.source import Source, Span
from cilogic.syntax.statements import ProofLine

_Choice = Literal["last", "first", "all"]  # of the lines that share a label
_CHOICES: tuple[_Choice, ...] = ("last", "first", "all")
_GAP_BEFORE_BY = re.compile(r"(?<=\S) {2,}(?=by\b)")
_NEXT_LINK = re.compile(r" +(?=[=<>≤≥])")


def renumbered(script: Script, theorem: Theorem) -> dict[Source, str]:
    """The new text of each line, once they are numbered from 1."""
    lines, premises = theorem.lines or (), premise_names(script, theorem)
    labels = list(islice((label for label in map(str, count(1)) if label not in premises), len(lines)))
    if labels == [line.label for line in lines]:
        return {}
    known = premises | {line.label for line in lines}
    for line in lines:
        if line.error and not line.links:
            raise InputError("cannot-renumber", "this line must be mended first", line.error.place, line.error.message)
        for citation in line.citations:
            if lost := [label for label in citation.labels if label not in known and label[:1].isdigit()]:
                message = f"there is no line {lost[0]} now, so this might come to cite one by chance"
                raise InputError("cannot-renumber", message, line.source.place(citation.span), "mend it first")
    return relabelled(script, theorem, labels)


def relabelled(script: Script, theorem: Theorem, labels: Sequence[str]) -> dict[Source, str]:
    """The new text of each line that changes. Where two lines had one label, the checker says which is cited."""
    lines = theorem.lines or ()
    versions = [list(_rewritten(script, theorem, labels, choice)) for choice in _CHOICES]
    texts = versions[0]
    if texts != versions[1]:
        accepted = [_accepted(script, theorem, version) for version in versions]
        for index in range(len(lines)):
            texts[index] = next(
                (each[index] for each, ok in zip(versions, accepted, strict=True) if ok[index]), texts[index]
            )
    return {line.source: text for line, text in zip(lines, texts, strict=True) if text != line.source.text}


def _rewritten(script: Script, theorem: Theorem, labels: Sequence[str], choice: _Choice) -> Iterator[str]:
    lines = theorem.lines or ()
    earlier = {name: [name] for name in premise_names(script, theorem)}  # for each old label, the new ones
    anywhere = {line.label: [label] for line, label in zip(lines, labels, strict=True)}
    spans = [line.written.label_span for line in lines if line.written]
    is_flush_right = len({span.end for span in spans}) == 1 < len({span.start for span in spans})
    for line, label in zip(lines, labels, strict=True):
        text = line.source.text
        if line.written:
            for citation in reversed(line.citations):
                text = _replaced(text, citation.span, _cited(citation, earlier, anywhere, choice))
            text = _labelled(text, line.written.label_span, label, is_flush_right)
        earlier.setdefault(line.label, []).append(label)
        yield text


def _cited(
    citation: Citation, earlier: Mapping[str, list[str]], anywhere: Mapping[str, list[str]], choice: _Choice
) -> str | None:
    """None if it stays as it is."""
    labels: list[str] = []
    for old in citation.labels:
        meant = earlier.get(old) or anywhere.get(old, [old])
        labels += {"last": meant[-1:], "first": meant[:1], "all": meant}[choice]
    if len(citation.labels) > 1 and labels[0].isdigit():
        first = int(labels[0])
        if labels == list(map(str, range(first, first + len(labels)))):
            return None if tuple(labels) == citation.labels else f"{first}-{labels[-1]}"
    # A range with letters takes in whatever lies between its ends, so only a plain one can be left alone.
    return None if len(labels) == 1 and tuple(labels) == citation.labels else ", ".join(labels)


def _replaced(text: str, span: Span, new: str | None) -> str:
    return text if new is None else text[: span.start] + new + text[span.end :]


def _labelled(text: str, span: Span, label: str, is_flush_right: bool) -> str:
    """With the label, and with its reasons still in their column."""
    growth = len(label) - (span.end - span.start)
    text = _replaced(text, span, label)
    if is_flush_right and text.startswith(" " * growth):
        return text[growth:] if growth > 0 else " " * -growth + text
    rows = text.split("\n")
    for index, row in enumerate(rows):
        if index and (indent := _NEXT_LINK.match(row)):  # it stands under the chain's first sign
            row = " " * max(1, indent.end() + growth) + row[indent.end() :]
        elif index:
            continue
        gap = _GAP_BEFORE_BY.search(row)
        if gap and not set("\"“'‘#") & set(row[: gap.start()]):  # or it might be within a name or a comment
            row = _replaced(row, Span(*gap.span()), " " * max(1, len(gap[0]) - growth))
        rows[index] = row
    return "\n".join(rows)


def _accepted(script: Script, theorem: Theorem, texts: Sequence[str]) -> list[bool]:
    """For each line, whether the checker accepts it when the lines read so."""
    lemmas = lemmas_before(script, theorem)
    vocabulary = script.within(theorem).vocabulary.copy()
    lines = []
    for line, text in zip(theorem.lines or (), texts, strict=True):
        source = line.source._replace(text=text)
        try:
            written = parse_statement(source, vocabulary)
        except CilogicError:
            written = None
        lines.append(Line(source, written if isinstance(written, ProofLine) else None))
    trial = Resolver(script, lemmas).resolve(replace(theorem, lines=tuple(lines)))
    checked = check_theorem(trial, script, script.context(theorem), lemmas, Budget(), auto=False)
    return [line.status == "accepted" for line in checked.lines or ()]
