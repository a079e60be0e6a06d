"""Spellings that are not read, with the ones that are. One is offered only if the whole text then reads."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from itertools import chain, combinations, islice, pairwise, product
from typing import NamedTuple, TypeVar

from cilogic.errors import CilogicError, InputError
from cilogic.syntax.names import NAME, QUOTED_OR_COMMENT
from cilogic.syntax.source import Source, Span
from cilogic.syntax.vocabulary import Vocabulary

_LONGEST_TEXT = 2000
_MOST_TRIALS = 60
_LONGEST_SHOWN = 120

_Read = TypeVar("_Read")

_LATEX = {
    "cap": "∩", "cup": "∪", "land": "∧", "wedge": "∧", "lor": "∨", "vee": "∨", "neg": "¬", "lnot": "¬", "mid": "|",
    "le": "<=", "leq": "<=", "ge": ">=", "geq": ">=", "ne": "!=", "neq": "!=", "to": "->", "implies": "->",
    "rightarrow": "->", "Rightarrow": "->", "iff": "<->", "leftrightarrow": "<->", "cdot": "*", "times": "*",
    "perp": "⊥", "indep": "⊥", "setminus": "\\", "Omega": "Ω", "emptyset": "∅", "varnothing": "∅", "in": "in",
    "Pr": "P", "left": "", "right": "",
}  # fmt: skip
_SIGNS = {"÷": "/", "²": "^2", "³": "^3", "½": "(1/2)", "⅓": "(1/3)", "⅔": "(2/3)", "¼": "(1/4)", "¾": "(3/4)"}
_LEADS = r"(?i:by|from|because(?: of)?|since|using|via)\b"
_CITED = rf"(?:{NAME}|[0-9]+[a-z]?(?:[-–][0-9]+[a-z]?)?)"
_REASON = rf"(?P<reason>(?:{NAME}|\?)(?:[ ,]+{_CITED})*(?: ?\({_CITED}(?:[ ,]+{_CITED})*\))?)"


class Misspelt(InputError):
    source: Source  # the whole statement or formula
    corrected: str


class _Slip(NamedTuple):
    pattern: str
    spelling: str | Callable[[re.Match[str]], str]
    message: str
    advice: str
    needs_label: bool = False


class _Edit(NamedTuple):
    span: Span
    spelling: str
    slip: _Slip


def _reason(pattern: str) -> _Slip:
    return _Slip(
        pattern + r"\.?(?=[\s\0]*\Z)", r" by \g<reason>", "this line has no `by`", "give its reason after `by`", True
    )


def _keyword(others: str, keyword: str, job: str) -> _Slip:
    return _Slip(rf"^\s*(?P<at>(?i:{others})):?(?!\S)", keyword, "this is not a keyword", f"`{keyword}` {job}")


def _slips() -> list[_Slip]:
    from cilogic.kernel import RULES

    relation = "this is not a comparison"
    return [
        _Slip(
            r"^\s*(?P<at>(?i:step |line )?[(\[]?(?P<label>[0-9]+[a-z]?)"
            r"(?:\]\.?| ?[.):,]|(?= +[-−]?[^-+−*/=<>≤≥ ])))(?= )",
            r"\g<label>.",
            "a line's number ends with a full stop",
            "write",
        ),
        _Slip(r"^\s*[0-9]+\.(?=[0-9])", r"\g<0> ", "this reads as a decimal, not as a line's number", "leave a space"),
        _keyword("prove|goal|claim|conclude|then", "show", "states the goal"),
        _keyword("given|premise|suppose|assumption|let", "assume", "states a premise"),
        _keyword(r"q\.e\.d\.?|∎|□|■|done", "qed", "ends a proof"),
        _Slip(r"(?<!<)= ?>|> =|≧", ">=", relation, "`at least` is `>=`, and `=>` means `implies`"),
        _Slip(r"= ?<|< =|≦", "<=", relation, "`at most` is `<=`"),
        _Slip(r"<>|=?/=|~=|=!|! =", "!=", relation, "`is not` is `!=`"),
        _Slip(r"(?<=[0-9]),(?=[0-9])", ".", "a comma cannot stand in a number", "write decimals with a point"),
        _Slip(r"(?<=[\w)])['’′]", "^c", "a prime is not read", "a complement is `~A` or `A^c`"),
        _Slip(
            rf"\\({'|'.join(_LATEX)})(?![A-Za-z])|\$",
            lambda match: _LATEX.get(match[1], ""),
            "LaTeX is not read",
            "write the symbol itself",
        ),
        _Slip(f"[{''.join(_SIGNS)}]", lambda match: _SIGNS[match[0]], "this sign is not read", "write"),
        _Slip(r"(?<= )given(?= )", "|", "this word is not read", "`given` is a bar"),
        _Slip(r"(?<= )(?:is )?indep(?:endent)?(?: of)?(?= )", "⊥", "this word is not read", "write"),
        _Slip(r"(?<=[\w)] )[-−](?= \(?[^\W\d](?!\())", r"\\", "events are not subtracted", "their difference is `\\`"),
        _Slip(r"[,;.:](?=\s+by\b)", "", "nothing stands between a formula and `by`", "write"),
        _reason(rf"\s*[(\[]\s*(?:{_LEADS}\s*)?{_REASON}\s*[)\]]"),
        _reason(rf"(?:\s*(?:[,;:—]|//|\s[-–]+\s)\s*(?:{_LEADS}\s*)?|\s+{_LEADS}\s*|\s\s+|\t){_REASON}"),
        _reason(rf" (?=(?i:{'|'.join(RULES)}|auto)\b|\?){_REASON}"),
    ]


@cache
def _compiled() -> list[tuple[re.Pattern[str], _Slip]]:
    return [(re.compile(slip.pattern), slip) for slip in _slips()]


def minding_slips(read: Callable[[Source, Vocabulary], _Read], source: Source, vocabulary: Vocabulary) -> _Read:
    """What `read` gives. Where it fails because of a known slip, the error names that."""
    try:
        return read(source, vocabulary)
    except InputError:
        text, names = source.text, vocabulary.copy()
        for edits in islice(_ways(source), _MOST_TRIALS) if len(text) <= _LONGEST_TEXT else ():
            corrected = text
            for span, spelling, _ in reversed(edits):
                corrected = corrected[: span.start] + spelling + corrected[span.end :]
            with suppress(CilogicError):
                read(source._replace(text=corrected), names)
                slip = _misspelt(source, edits[0], corrected)
                break
        else:
            raise
        raise slip from None


def _misspelt(source: Source, first: _Edit, corrected: str) -> Misspelt:
    (start, end), spelling, slip = first
    shown = " ".join(corrected.split())
    shown = shown if len(shown) <= _LONGEST_SHOWN else spelling.strip()
    hint = f"{slip.advice}{'' if slip.advice == 'write' else ':'} `{shown}`" if shown else "remove it"
    place = source.place(Span(end - len(source.text[start:end].lstrip()), end))
    error = Misspelt("syntax", slip.message, place, hint)
    error.source, error.corrected = source, corrected
    return error


def _ways(source: Source) -> Iterator[list[_Edit]]:
    """Sets of edits that do not overlap, those for the fewest kinds of slip first. Quotes and comments stay."""
    bare = re.sub(QUOTED_OR_COMMENT, lambda match: "\0" * len(match[0]), source.text)
    kinds: list[list[list[_Edit]]] = []
    for pattern, slip in _compiled():
        edits = [_edit(match, slip) for match in pattern.finditer(bare)]
        if edits and (source.meant_label or not slip.needs_label):
            kinds.append([edits, *([edit] for edit in edits[:4] if len(edits) > 1)])  # everywhere, or in one place
    for chosen in chain.from_iterable(combinations(kinds, count) for count in range(1, 4)):
        for groups in product(*chosen):
            edits = sorted(chain(*groups), key=lambda edit: edit.span)
            if all(first.span.end <= second.span.start for first, second in pairwise(edits)):
                yield edits


def _edit(match: re.Match[str], slip: _Slip) -> _Edit:
    spelling = match.expand(slip.spelling) if isinstance(slip.spelling, str) else slip.spelling(match)
    start = match.start("at") if "at" in match.re.groupindex else match.start()
    return _Edit(Span(start, match.end()), spelling, slip)
