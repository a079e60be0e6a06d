"""Reading formulas, terms and queries."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Literal, TypeAlias, cast
from unicodedata import normalize

from lark import Lark, UnexpectedToken
from lark.lexer import Lexer as LarkLexer

from cilogic.errors import InputError, LimitError, Place
from cilogic.logic.formulas import Formula, Term
from cilogic.logic.traversal import depth, is_event
from cilogic.syntax import builder
from cilogic.syntax.builder import BuildError, Distribution
from cilogic.syntax.layout import split_statements
from cilogic.syntax.lexer import Lexer, Token
from cilogic.syntax.source import Source
from cilogic.syntax.statements import Statement
from cilogic.syntax.vocabulary import Vocabulary

MAX_NESTING = 200
_DEEPEST_PART = 45  # that the lexer remembers as one token; such a part may hold another

Start: TypeAlias = Literal["asked", "statement"]
Parsed: TypeAlias = Formula | Term | Distribution | Statement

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
    lexer = _read(text, vocabulary or Vocabulary())
    found = cast(Formula | Term, parse_tokens(lexer, "asked"))
    if "\n" in text.strip():
        _refuse_several(lexer)
    if vocabulary is None:
        lexer.vocabulary.refuse_run_together(new_letters=False)
    return found


def _refuse_several(lexer: Lexer) -> None:
    """`P(A) = 0.5` with `P(B) = 0.3` on the next line would be one chain of comparisons."""
    pieces = list(split_statements(lexer.text))
    try:
        formulas = [parse_formula(piece.text, lexer.vocabulary) for piece in pieces if len(pieces) > 1]
    except InputError:  # a piece that means nothing alone is part of one formula
        return
    if formulas:
        hint = "give each on its own, or end the line above with `&` or with the operator that joins them"
        raise InputError("syntax", "each of these lines is a formula", pieces[1].place(), hint)


def parse_event(text: str, vocabulary: Vocabulary) -> Formula:
    """A propositional formula in which, as inside `P(...)`, a comma means `&`."""
    lexer = _read(text, vocabulary)
    lexer.tokens = [Token("_OPEN", None, 0), *lexer.tokens, Token("_CLOSE", None, len(lexer.text))]
    event = cast(Formula | Term, parse_tokens(lexer, "asked"))
    if isinstance(event, Term) or not is_event(event):
        raise InputError("syntax", "expected an event", Place.at(text, 0), "write, say, `xray=yes, smoke=no`")
    return event


def parse_query(text: str, vocabulary: Vocabulary) -> Formula | Term | Distribution:
    """As `parse_formula_or_term`, and also `P(X | e)` with no value for X."""
    return cast(Formula | Term | Distribution, parse_tokens(_read(text, vocabulary, open_target=True), "asked"))


def _read(text: str, vocabulary: Vocabulary, open_target: bool = False) -> Lexer:
    if not isinstance(text, str):
        raise InputError("syntax", f"expected the text of a formula, found {type(text).__name__}")
    lexer = Lexer(Source(normalize("NFC", text)), vocabulary)
    lexer.open_target = open_target
    lexer.read()
    if not lexer.tokens:
        raise InputError("syntax", "the text is empty", lexer.place(0), "write, say, `P(A | B) >= 0.5`")
    return lexer


def parse_tokens(lexer: Lexer, start: Start, form: tuple[str, str | None] | None = None) -> Parsed:
    """Run the grammar over what the lexer has read. `form` is a message and a hint for text that does not fit it."""
    try:
        found = _run(lexer.tokens, start)
    except UnexpectedToken as unexpected:
        error = _unexpected(lexer, cast(Token[object], unexpected.token), start)
        error.message, error.hint = form or (error.message, error.hint)
        raise error from None
    except BuildError as error:
        place = lexer.place(lexer.tokens[0].offset if error.offset is None else error.offset)
        raise InputError("syntax", error.message, place, error.hint) from None
    may_be_deep = len(lexer.tokens) + 2 * (_DEEPEST_PART + 2) > MAX_NESTING
    if may_be_deep and any(depth(part) > MAX_NESTING for part in _parts(found)):
        message = f"the formula is nested more than {MAX_NESTING} deep"
        raise LimitError("nesting-too-deep", message, lexer.place(lexer.tokens[0].offset))
    return found


def parse_part(tokens: list[Token[object]]) -> Formula | Term | None:
    """None if the part is to be read with its whole statement, which then reports what is wrong."""
    try:
        found = cast(Formula | Term, _run(tokens, "asked"))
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
    grammar = Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", lexer=_Tokens, start=["asked", "statement"], transformer=_Builder())


def _unexpected(lexer: Lexer, token: Token[object], start: Start) -> InputError:
    before = lexer.tokens if token.type == "$END" else lexer.tokens[: lexer.tokens.index(token)]
    acceptable = _acceptable(before, start)
    expected = next((name for kind, name in _EXPECTED if kind in acceptable), "nothing more")
    if token.type == "$END" or token.offset == len(lexer.text):
        offset, found = lexer.position, "the end"
    else:
        offset, found = token.offset, f"`{lexer.text[token.offset :].split()[0][:20]}`"
    hint = _hint(before[-1].type if before else "", token.type, expected)
    return InputError("syntax", f"expected {expected}, found {found}", lexer.place(offset), hint)


def _acceptable(before: list[Token[object]], start: Start) -> set[str]:
    """The terminals that could come next. LALR merges states, so its own error lists some that could not."""
    parser = _lark().parse_interactive(cast(str, []), start=start)
    parser.parser_state.parse_conf.callbacks = {}
    for token in before:
        parser.feed_token(token)  # type: ignore[arg-type]
    parser.parser_state.value_stack = [None] * len(parser.parser_state.value_stack)
    return set(parser.accepts())  # type: ignore[no-untyped-call]


def _hint(previous: str, found: str, expected: str) -> str:
    if previous == "RELATION":
        return "a comparison has a number or a likelihood on each side, as in `P(A | B) = 0.3`"
    if previous == "NUMBER" and found == "_COMMA":
        return "write decimals with a point, as in `0.3`"
    if previous == "PROPOSITION" and found in ("RELATION", "SIGN", "OPERATOR", "_POWER"):
        return "events are joined by `&`, `or` and `->`; write P(...) for the likelihood of one"
    if expected.startswith("`by`"):
        return "a line reads `3. formula by Rule 1, 2`"
    if expected.startswith("a variable or"):
        return "independence is written `I(A, B)` or `I({A, B}, C | {D, E})`"
    return f"add {expected} here" if found == "$END" else f"put {expected} before it, or remove it"
