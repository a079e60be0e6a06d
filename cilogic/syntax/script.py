"""Reading one statement of a script. Each is read after the one before has taken effect, as it may declare names."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import cast

from cilogic.errors import InputError, LimitError, nearest
from cilogic.syntax.lexer import MAX_SYMBOLS, Lexer
from cilogic.syntax.names import NAME, QUOTED, unquote
from cilogic.syntax.parser import parse_part, parse_tokens
from cilogic.syntax.slips import minding_slips
from cilogic.syntax.source import Source, Span
from cilogic.syntax.statements import Assertion, ProofLine, Quantity, Statement, Word
from cilogic.syntax.terminals import ASSERTIONS, HEAD, KEYWORDS, QUANTITIES, SPACE, SYMBOLS
from cilogic.syntax.vocabulary import Vocabulary

_ALONE = ("proof", "qed", "end", "countermodel", "literal", "positive")
# What to say, with what hint, when the grammar refuses a statement with this keyword.
_FORMS: dict[str, tuple[str, str | None]] = {
    "find": ("`find` takes a term and perhaps a tolerance, as in `find P(A | B) within 0.001`", None),
    "answer": ("`answer` takes one number, as a decimal or a fraction, or a range `[low, high]`", None),
    "points": ("`points` takes a number, such as 5 or 2.5", None),
    "vary": ("`vary` takes a name and its numbers, as in `vary prior in {0.01, 0.02}`", None),
    "graph": ("`graph` takes arrows and commas, as in `graph A -> B, B -> C, D`", None),
    "import": ("`import` takes a file name", "quote it if it has spaces"),
    "network": (
        "`network` stands alone above its tables, or takes one file name",
        "quote a name that has spaces; if this whole file is a network, it is no script, so derive from it instead",
    ),
    **{keyword: (f"`{keyword}` takes one or more names", None) for keyword in ("system", "param", "allow")},
    **{keyword: (f"nothing follows `{keyword}` on its line", None) for keyword in _ALONE},
}
_PREMISE_NAME = re.compile(rf"\s*(?:(?P<quoted>{QUOTED})|(?P<word>[^\s:()\"=#]+))\s*:")
_COLON = re.compile(r"\s*:")
_EQUALS = re.compile(r"\s*[:=≈]")  # people write `answer: 0.3` and `answer = 0.3`
_NEXT_LINK = re.compile(rf"{SPACE}(?:[=<>≤≥⩽⩾≠]|!=)")
_TABLE = re.compile(r"\s*(table)\s+([Pf])\s*\(")
_WORD = re.compile(rf"{SPACE}(?:(?P<quoted>{QUOTED})|(?P<word>[^\s,;:{{}}()\"#\x00-\x1f\x7f-\x9f]+)|(?P<mark>.)|\Z)")
_IN_GRAPH = re.compile(
    rf"{SPACE}(?:(?P<quoted>{QUOTED})|(?P<word>{NAME})|(?P<backwards><[-−–](?!>)|[←⟵])|(?P<mark>[-−–=]>|.)|\Z)"
)


def parse_statement(source: Source, vocabulary: Vocabulary, in_block: bool = False) -> Statement:
    """In a block, a statement without a keyword is a row."""
    return minding_slips(_parse_in_block if in_block else _parse, source, vocabulary)


def _parse_in_block(source: Source, vocabulary: Vocabulary) -> Statement:
    return _parse(source, vocabulary, in_block=True)


def _parse(source: Source, vocabulary: Vocabulary, in_block: bool = False) -> Statement:
    lexer = _StatementLexer(source, vocabulary, parse_part)
    head = HEAD.match(source.text)
    if head and head["keyword"]:
        span = lexer.read_keyword(head)
    elif in_block:
        lexer.emit("ROW", "row")
        span = lexer.read()
    elif head:
        span = lexer.read_proof_line(head)
    else:
        raise _headless(source)
    statement = cast(Statement, parse_tokens(lexer, "statement", _FORMS.get(lexer.tokens[0].type.lower())))
    if span and isinstance(statement, ProofLine | Assertion | Quantity):
        return statement._replace(span=span)
    return statement


def _headless(source: Source) -> InputError:
    word = source.text.split()[0]
    hint = nearest(word, KEYWORDS) if word.isalpha() and len(word) > 2 else None
    if SYMBOLS.get(word[0], ("",))[0] in ("SIGN", "OPERATOR"):
        hint = f"write `assume` before a premise of its own, or end the line above with `{word[0]}` if it goes on here"
    message = "a statement starts with a keyword or a line number"
    return InputError("syntax", message, source.place(), hint or "write `1. formula by Rule`, or `assume formula`")


class _StatementLexer(Lexer):
    """Adds the terminals that stand around formulas. Its methods return the span of the statement's formula."""

    def read_keyword(self, head: re.Match[str]) -> Span | None:
        keyword = head["keyword"].lower()
        self.start, self.position = head.span("keyword")
        self.emit(keyword.upper(), keyword)
        if keyword in QUANTITIES:
            self._skip(_EQUALS)
        elif keyword == "graph":
            self._read_arrows()
            return None
        elif keyword not in ASSERTIONS:
            self._read_words(keyword)
            return None
        elif name := _PREMISE_NAME.match(self.text, self.position):
            self._emit_word(name)
        else:
            self._skip(_COLON)
        return self.read()

    def read_proof_line(self, head: re.Match[str]) -> Span:
        self.start, self.position = head.start("label"), head.end()
        self.emit("LABEL", Word(head["label"], Span(*head.span("label"))))
        if table := _TABLE.match(self.text, self.position):
            self.start = table.start(1)
            self.open_call("TABLE", table[2] == "f", "members", table.end())
        end = self.read().end
        span = Span(self.tokens[1].offset if len(self.tokens) > 1 else end, end)
        while self.tokens[-1].type == "_BY":
            self._read_words("by")
            if self.tokens[-1].type != "WORD" or not _NEXT_LINK.match(self.text, self.position):
                break
            end = self.read().end
            if self.tokens[-1].type != "_BY":  # a last link that is only arithmetic needs no reason
                self.emit("_BY")
                self.emit("WORD", Word("Ineq", Span(end, end)))
        return span

    def _skip(self, pattern: re.Pattern[str]) -> None:
        if match := pattern.match(self.text, self.position):
            self.position = match.end()

    def _matches(self, pattern: re.Pattern[str]) -> Iterator[tuple[re.Match[str], str]]:
        """What stands next, and its kind, for as long as anything does. The caller moves on."""
        while (match := pattern.match(self.text, self.position)) and (kind := match.lastgroup):
            if len(self.tokens) > MAX_SYMBOLS:
                message = f"the statement has more than {MAX_SYMBOLS:,} symbols"
                raise LimitError("formula-too-long", message, self.place(self.start))
            yield match, kind

    def _emit_word(self, match: re.Match[str]) -> None:
        span = Span(*match.span(match.lastgroup or 0))
        self.start, self.position = span.start, match.end()
        self.emit("WORD", Word(match["word"] or unquote(match["quoted"]), span))

    def _read_arrows(self) -> None:
        self._skip(_COLON)
        for match, kind in self._matches(_IN_GRAPH):
            self.start, self.position = match.span(kind)
            if kind in ("word", "quoted"):
                self._emit_word(match)
            elif kind == "backwards" or SYMBOLS.get(match[kind], ("",))[0] == "_IMPLIES":
                self.emit("ARROW", kind != "backwards")
            else:  # the grammar refuses all but a comma
                self.emit("_COMMA" if match[kind] in ",;" else "_CLOSE")

    def _read_words(self, keyword: str) -> None:
        """Names, labels and file names, which the vocabulary does not resolve."""
        for match, kind in self._matches(_WORD):
            if keyword == "by" and _NEXT_LINK.match(self.text, self.position):
                return
            self.start, self.position = match.span(kind)
            text, after_word = match[kind], self.tokens[-1].type == "WORD"
            if keyword == "by" and text == "with" and after_word:
                self.emit("_WITH")
                self.read()
                return
            if keyword in ("var", "vary") and text in ("in", "∈") and after_word:
                self.emit("_IN")
            elif text == "." and keyword in (*_ALONE, "by"):
                continue
            elif keyword == "by" and text[0].isdigit() and text[-1] == ".":  # a full stop is no part of a label
                self.emit("WORD", Word(text[:-1], Span(self.start, self.position - 1)))
            elif kind != "mark":
                self._emit_word(match)
            elif text in ",;{}":
                self.emit(SYMBOLS[text][0])
            elif text not in (":" if keyword == "var" else "():"):  # people write `by MP(1, 2)` and `theorem name:`
                raise InputError("syntax", f"unexpected character {text!r}", self.place(self.start))
