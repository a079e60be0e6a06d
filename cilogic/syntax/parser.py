"""Reading formulas, terms and queries."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from importlib.util import cache_from_source
from pathlib import Path
from typing import Literal, TypeAlias, cast
from unicodedata import normalize
from zlib import crc32

import lark
from lark import Lark, UnexpectedToken
from lark.lexer import Lexer as LarkLexer

from cilogic.errors import InputError, LimitError, Place
from cilogic.logic.formulas import Formula, Term
from cilogic.logic.traversal import depth, is_event
from cilogic.syntax import builder
from cilogic.syntax.builder import MAX_NESTING, AnnouncedTerm, Distribution
from cilogic.syntax.independence import settled
from cilogic.syntax.layout import split_statements
from cilogic.syntax.lexer import Lexer
from cilogic.syntax.slips import minding_slips
from cilogic.syntax.source import Source
from cilogic.syntax.statements import Statement
from cilogic.syntax.tokens import BuildError, Token
from cilogic.syntax.vocabulary import Vocabulary

_DEEPEST_PART = 45  # that the lexer remembers as one token; such a part may hold another

Start: TypeAlias = Literal["asked", "statement"]
Parsed: TypeAlias = Formula | Term | AnnouncedTerm | Distribution | Statement

# What to call the terminals that could have come next, most telling first.
_EXPECTED = (
    ("WORD", "a name"),
    ("MEMBER", "a variable"),
    ("SET", "a variable or a set of variables"),
    ("PROPOSITION", "a formula"),
    ("NUMBER", "a number or a likelihood"),
    ("_BY", "`by` and a rule"),
    ("_AND", "a connective such as `&`"),
    ("RELATION", "a comparison such as `>= 0.5`"),
    ("_COMMA", "a comma"),
    ("_OPEN_BRACE", "`{`"),
    ("_OPEN_BRACKET", "`[`"),
    ("_OPEN", "`(`"),
    ("_CLOSE", "a closing bracket"),
    ("SIGN", "an arithmetic operator"),
)


def parse_formula(text: str, vocabulary: Vocabulary | None = None) -> Formula:
    found = parse_formula_or_term(text, vocabulary)
    if isinstance(found, Term):
        end = Place.at(text, len(text.rstrip()))
        raise InputError("syntax", "this is a number, not a formula", end, "compare it, as in `P(A) >= 0.5`")
    return found


def parse_term(text: str, vocabulary: Vocabulary | None = None) -> Term:
    found = parse_formula_or_term(text, vocabulary)
    if not isinstance(found, Term):
        hint = "write a term such as `P(A | B)`"
        raise InputError("syntax", "this is a formula, not a number", Source(text).place(), hint)
    return found


def parse_formula_or_term(text: str, vocabulary: Vocabulary | None = None) -> Formula | Term:
    return _plain(parse_evaluable(text, vocabulary), text)


def _plain(found: Formula | Term | AnnouncedTerm, text: str) -> Formula | Term:
    if isinstance(found, AnnouncedTerm):
        end, hint = Place.at(text, len(text.rstrip())), "compare the term, or make it conditional, as in `K1(b | a)`"
        raise InputError("syntax", "a formula must follow the announcement", end, hint)
    return found


def parse_evaluable(text: str, vocabulary: Vocabulary | None = None) -> Formula | Term | AnnouncedTerm:
    """What a structure gives a value: also a term after announcements."""
    names = vocabulary or Vocabulary()
    source, found = _source(text), cast(Formula | Term | AnnouncedTerm, _asked(text, names))
    if "\n" in text.strip():
        _refuse_several(source.text, names)
    if vocabulary is None:
        names.refuse_run_together(new_letters=False)
    return found


def _refuse_several(text: str, vocabulary: Vocabulary) -> None:
    """`P(A) = 0.5` with `P(B) = 0.3` on the next line would be one chain of comparisons."""
    pieces = list(split_statements(text))
    try:
        formulas = [parse_formula(piece.text, vocabulary) for piece in pieces if len(pieces) > 1]
    except InputError:  # a piece that means nothing alone is part of one formula
        return
    if formulas:
        hint = "give each on its own, or end the line above with `&` or with the operator that joins them"
        raise InputError("syntax", "each of these lines is a formula", pieces[1].place(), hint)


def parse_event(text: str, vocabulary: Vocabulary) -> Formula:
    """A propositional formula in which, as inside `P(...)`, a comma means `&`."""
    event = _plain(cast(Formula | Term | AnnouncedTerm, _asked(text, vocabulary, in_brackets=True)), text)
    if isinstance(event, Term) or not is_event(event):
        raise InputError("syntax", "expected an event", Place.at(text, 0), "write, say, `xray=yes, smoke=no`")
    return event


def parse_query(text: str, vocabulary: Vocabulary) -> Formula | Term | Distribution:
    """As `parse_formula_or_term`, and also `P(X | e)` with no value for X."""
    found = cast(Formula | Term | AnnouncedTerm | Distribution, _asked(text, vocabulary, open_target=True))
    return found if isinstance(found, Distribution) else _plain(found, text)


def _source(text: str) -> Source:
    if not isinstance(text, str):
        raise InputError("syntax", f"expected the text of a formula, found {type(text).__name__}")
    return Source(normalize("NFC", text))


def _asked(text: str, vocabulary: Vocabulary, open_target: bool = False, in_brackets: bool = False) -> Parsed:
    def read(source: Source, vocabulary: Vocabulary) -> Parsed:
        lexer = Lexer(source, vocabulary)
        lexer.open_target = open_target
        lexer.read()
        if not lexer.tokens:
            raise InputError("syntax", "the text is empty", lexer.place(0), "write, say, `P(A | B) >= 0.5`")
        if in_brackets:
            lexer.tokens = [Token("_OPEN", None, 0), *lexer.tokens, Token("_CLOSE", None, len(lexer.text))]
        return parse_tokens(lexer, "asked")

    return minding_slips(read, _source(text), vocabulary)


def parse_tokens(lexer: Lexer, start: Start, form: tuple[str, str | None] | None = None) -> Parsed:
    """Run the grammar over what the lexer has read. `form` is a message and a hint for text that does not fit it."""
    try:
        lexer.tokens = settled(lexer.tokens)
        found = _run(lexer.tokens, start)
    except UnexpectedToken as unexpected:
        error = _unexpected(lexer, cast(Token[object], unexpected.token), start)
        error.message, error.hint = form or (error.message, error.hint)
        raise error from None
    except BuildError as error:
        place = lexer.place(lexer.tokens[0].offset if error.offset is None else error.offset)
        raise InputError(error.code, error.message, place, error.hint) from None
    may_be_deep = len(lexer.tokens) + 2 * (_DEEPEST_PART + 2) > MAX_NESTING
    if may_be_deep and any(depth(part) > MAX_NESTING for part in _parts(found)):
        message = f"the formula is nested more than {MAX_NESTING} deep"
        raise LimitError("nesting-too-deep", message, lexer.place(lexer.tokens[0].offset))
    return found


def parse_part(tokens: list[Token[object]]) -> Formula | Term | None:
    """None if the part is to be read with its whole statement, which then reports what is wrong."""
    try:
        found = cast(Formula | Term, _run(settled(tokens), "asked"))
    except (UnexpectedToken, BuildError):
        return None
    return found if len(tokens) <= _DEEPEST_PART or depth(found) <= _DEEPEST_PART else None


def _run(tokens: list[Token[object]], start: Start) -> Parsed:
    # Lark's types suppose that it is given text, and returns a tree.
    return cast(Parsed, _lark().parse(cast(str, tokens), start=start))


def _parts(found: object) -> list[Formula | Term]:
    """The formulas and terms of a statement or a query, all of which are tuples."""
    if isinstance(found, tuple):
        return [part for field in found for part in _parts(field)]
    return [found] if isinstance(found, Formula | Term) else []


class _Tokens(LarkLexer):
    """Hands Lark the tokens that our lexer has read."""

    def __init__(self, _configuration: object) -> None:
        pass

    def lex(self, tokens: list[Token[object]]) -> Iterator[Token[object]]:  # type: ignore[override]
        return iter(tokens)


class _Builder:
    """Hands each rule's parts to its function. Lark's own `v_args` does the same, a tenth slower overall."""

    def __getattr__(self, rule: str) -> Callable[[list[object]], object]:
        build = getattr(builder, rule)
        return lambda parts: build(*parts)


@cache
def _lark() -> Lark:
    """Its tables take a quarter of a short command's time to work out, so they are kept beside Python's bytecode."""
    path = Path(__file__).with_name("grammar.lark")
    grammar = path.read_text(encoding="utf-8")
    build = partial(Lark, grammar, parser="lalr", lexer=_Tokens, start=["asked", "statement"], transformer=_Builder())
    kept = Path(cache_from_source(path)).with_suffix(f".{lark.__version__}-{crc32(grammar.encode()):x}.tables")
    if os.path.isfile(kept):
        return build(cache=str(kept))
    if sys.dont_write_bytecode or not os.access(kept.parent, os.W_OK):
        return build()
    draft = kept.with_suffix(f".{os.urandom(4).hex()}.partial")  # so that no other process reads half a file
    parser = build(cache=str(draft))
    with suppress(OSError):
        draft.replace(kept)
    return parser


def _unexpected(lexer: Lexer, token: Token[object], start: Start) -> InputError:
    before = lexer.tokens if token.type == "$END" else lexer.tokens[: lexer.tokens.index(token)]
    acceptable = _acceptable(before, start)
    expected = next((name for kind, name in _EXPECTED if kind in acceptable), "nothing more")
    if token.type == "$END" or token.offset == len(lexer.text):
        offset, found = lexer.position, "the end"
    else:
        offset, found = token.offset, f"`{lexer.text[token.offset :].split()[0][:20]}`"
    hint = _hint([token.type for token in before], token.type, expected)
    return InputError("syntax", f"expected {expected}, found {found}", lexer.place(offset), hint)


def _acceptable(before: list[Token[object]], start: Start) -> set[str]:
    """The terminals that could come next. LALR merges states, so its own error lists some that could not."""
    parser = _lark().parse_interactive(cast(str, []), start=start)
    parser.parser_state.parse_conf.callbacks = {}
    for token in before:
        parser.feed_token(token)  # type: ignore[arg-type]
    parser.parser_state.value_stack = [None] * len(parser.parser_state.value_stack)
    return set(parser.accepts())  # type: ignore[no-untyped-call]


def _hint(before: list[str], found: str, expected: str) -> str:
    previous = before[-1] if before else ""
    if previous == "RELATION":
        return "a comparison has a number or a likelihood on each side, as in `P(A | B) = 0.3`"
    if previous == "NUMBER" and found == "_COMMA":
        return "write decimals with a point, as in `0.3`"
    if previous in ("PROPOSITION", "LETTER") and found in ("RELATION", "SIGN", "OPERATOR", "_POWER"):
        return "events are joined by `&`, `or`, `\\` and `->`; write P(...) for the likelihood of one"
    if found == "_IMPLIES" and expected.startswith("a comparison"):
        return "`at least` is `>=`; `=>` and `->` mean `implies`, and stand between formulas"
    if found == "_COMPLEMENT":
        return "a complement is taken of an event, as in `P(A^c)`"
    if found in ("_AND", "_OR", "_WITHOUT") and previous in ("LETTER", "PROPOSITION", "_CLOSE", "_COMPLEMENT"):
        if "_WITHOUT" in (found, *before):
            return "put brackets around a difference or beside it, as in `(A \\ B) or C` and `(A or B) \\ C`"
        if "_OPEN_BRACE" in before:
            return "list the variables of a set in one pair of braces, as in `{A, B, C}`"
    if found == "_OPEN_BRACE":
        return "a set of values is written `Dose in {low, high}`, and the empty event `∅`"
    if found in ("_COMMA", "_INDEPENDENT", "_CLOSE") and "_INDEPENDENCE" in before:
        return "independence is written `I(A, B | C)`, `I({A, B}, C)` or `A ⊥ B | C`"
    if expected.startswith("`by`"):
        return "a line reads `3. formula by Rule 1, 2`"
    if expected.startswith("a variable or"):
        return "independence is written `I(A, B)` or `I({A, B}, C | {D, E})`"
    return f"add {expected} here" if found == "$END" else f"put {expected} before it, or remove it"
