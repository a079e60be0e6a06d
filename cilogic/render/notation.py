"""Formulas in mathematical notation. The printer decides the brackets; here its text is respelt, token by token."""

from __future__ import annotations

import re
from collections.abc import Iterator
from decimal import ROUND_DOWN, Context, Decimal, Inexact
from fractions import Fraction
from unicodedata import name as character_name

from cilogic.logic.formulas import Comparison, Formula, Quotient, Term
from cilogic.logic.scopes import Scope
from cilogic.render.messages import terminal_safe
from cilogic.syntax.names import NAME_CHARACTER
from cilogic.syntax.printer import show

LONGEST_EXACT_NUMBER = 24  # characters
LONGEST_EXACT_CELL = 14
_DIGITS_SHOWN = 7

_WORD = rf'(?:"(?:[^"]|"")*"|{NAME_CHARACTER}+)'
_TOKEN = re.compile(
    rf"(?P<value>!?={_WORD})"  # a comparison has spaces around its sign
    r"|(?P<power>\^[0-9]+)"
    r"|(?P<number>[0-9]+(?:/[0-9]+|(?:\.[0-9]+)?…?(?:e[-+][0-9]+)?))"
    rf"|(?P<operator>(?:K_{_WORD}|K[0-9]+|[PIC]|ND)(?=[(\[]))"
    rf"|(?P<symbol><->|->|<-(?= )|[<>!]=|(?:or|true|false)(?!{NAME_CHARACTER}))"
    rf"|(?P<name>{_WORD})"
    r"|(?P<other>.)",
    re.DOTALL,
)
_CONNECTIVES = frozenset({"&", "or", "->", "<->"})
_JUDGEMENT = re.compile(r"\w\(")

# For each of the printer's symbols: Unicode that the parser also reads, and LaTeX.
SYMBOLS = {
    "&": ("∧", r"\wedge"),
    "or": ("∨", r"\vee"),
    "~": ("¬", r"\neg "),
    "->": ("→", r"\rightarrow"),
    "<-": ("←", r"\leftarrow"),
    "∑": ("∑", r"\sum"),
    "<->": ("↔", r"\leftrightarrow"),
    "<=": ("≤", r"\leq"),
    ">=": ("≥", r"\geq"),
    "!=": ("≠", r"\neq"),
    "|": ("|", r"\mid"),
    "*": ("·", r" \cdot "),
    "-": ("−", "-"),
    "{": ("{", r"\{"),
    "}": ("}", r"\}"),
    "true": ("true", r"\top"),
    "false": ("false", r"\bot"),
    "…": ("…", r"\dots"),
}
_IN_MATH = {character: "\\" + character for character in "#$%&_{} "} | {
    "\\": r"{\backslash}",
    "~": r"{\sim}",
    "^": r"\hat{\ }",
    '"': r'\texttt{"}',
    "'": r"\text{'}",
    "-": r"\text{-}",
}
_GREEK = re.compile(r"GREEK (SMALL|CAPITAL) LETTER (?!OMICRON)([A-Z]+)")
_GREEK_CAPITALS = "ΓΔΘΛΞΠΣΥΦΨΩ"


def tokens(text: str) -> Iterator[tuple[str, str]]:
    """The kind and the text of each piece of a printed formula. A `major` connective joins whole comparisons."""
    depth, is_event = 0, not _JUDGEMENT.search(text)
    for match in _TOKEN.finditer(text):
        token = match[0]
        depth += (token == "(") - (token == ")")
        yield "major" if token in _CONNECTIVES and not (depth or is_event) else match.lastgroup or "", token


def short_number(text: str, longest: int = LONGEST_EXACT_NUMBER) -> str:
    """The numeral, or if it is long its first digits and `…`."""
    if len(text) <= longest or "…" in text:
        return text
    top, _, bottom = text.partition("/")
    return _cut(Decimal(top), Decimal(bottom or 1), min(_DIGITS_SHOWN, longest // 3 + 1))


def cut_decimal(number: Fraction | int, digits: int = _DIGITS_SHOWN) -> str:
    """Its first digits, and `…` if more follow. Nothing is rounded, so `=` before it is true."""
    return _cut(Decimal(number.numerator), Decimal(number.denominator), digits)


def _cut(top: Decimal, bottom: Decimal, digits_shown: int) -> str:
    context = Context(prec=digits_shown, rounding=ROUND_DOWN, Emin=-(10**8), Emax=10**8)
    value = context.divide(top, bottom)
    digits, mark, exponent = f"{value:{'f' if -6 <= value.adjusted() < digits_shown else 'e'}}".partition("e")
    return f"{digits}{'…' if context.flags[Inexact] else ''}{mark}{exponent}"


def abridged(text: str, length: int, numbers: int = LONGEST_EXACT_NUMBER) -> str:
    """A printed formula with its long numbers cut short, and itself cut at about `length` characters."""
    if len(text) <= min(length, numbers):
        return text
    pieces = []
    for kind, token in tokens(text):
        pieces.append(short_number(token, numbers) if kind == "number" else token)
        length -= len(pieces[-1])
        if length < 0:
            return "".join(pieces[:-1]).rstrip() + " …"
    return "".join(pieces)


def folded(text: str) -> str:
    """A printed formula, whole but for its long numbers."""
    return abridged(text, len(text))


def cell_text(entry: str) -> str:
    """An entry of a table, which may be a polynomial, cut to fit its column."""
    return abridged(entry, 200, LONGEST_EXACT_CELL)


def latex(node: Formula | Term | Scope) -> str:
    """Exact LaTeX for math mode. It needs only amsmath."""
    if isinstance(node, Quotient):
        return rf"\frac{{{latex(node.dividend)}}}{{{latex(node.divisor)}}}"
    if isinstance(node, Comparison):
        return f"{latex(node.left)} {latex_of(node.relation)} {latex(node.right)}"
    return latex_of(show(node).removeprefix("table ") if isinstance(node, Scope) else show(node))


def latex_of(text: str, in_document: bool = False) -> str:
    """LaTeX for a printed formula. In a document, lines may break at commas."""
    pieces = []
    for kind, token in tokens(text):
        if kind == "name":
            pieces.append(latex_name(token))
        elif kind == "value":
            sign, _, value = token.partition("=")
            pieces.append((r"{\neq}" if sign else "{=}") + latex_name(value, "mathrm"))
        elif kind == "number":
            pieces.append(latex_number(token))
        elif kind == "major":
            pieces.append(rf"\;{SYMBOLS[token][1]}\;")
        elif kind == "power":
            pieces.append(f"^{{{token[1:]}}}")
        elif kind == "operator" and token[0] == "K":
            pieces.append(f"K_{{{latex_name(token[1:].removeprefix('_'), 'mathrm')}}}")
        elif kind == "operator":
            pieces.append(latex_name(token))
        elif token == "," and in_document:
            pieces.append(r",\allowbreak")
        else:
            pieces.append(SYMBOLS[token][1] if token in SYMBOLS else token)
    return "".join(pieces)


def latex_number(text: str) -> str:
    top, _, bottom = text.partition("/")
    if bottom:
        return rf"\frac{{{top}}}{{{bottom}}}"
    digits, _, exponent = text.replace("…", r"{\ldots}").partition("e")
    return digits + (rf" \times 10^{{{int(exponent)}}}" if exponent else "")


def latex_name(name: str, font: str = "mathit") -> str:
    if name.isascii() and (name.isdigit() or (len(name) == 1 and name.isalpha() and font == "mathit")):
        return name
    return rf"\{font}{{{''.join([_math_character(character, font) for character in terminal_safe(name)])}}}"


def greek(character: str) -> str | None:
    """The math-mode command for a Greek letter that has one."""
    letter = _GREEK.fullmatch(character_name(character, "")) if "Α" <= character <= "ω" else None
    if letter is None or (letter[1] == "CAPITAL" and character not in _GREEK_CAPITALS):
        return None
    spelling = letter[2].lower().replace("lamda", "lambda")
    return "\\" + (spelling if letter[1] == "SMALL" else spelling.capitalize())


def _math_character(character: str, font: str) -> str:
    if character.isascii():
        return character if character.isalnum() else _IN_MATH.get(character, f"{{{character}}}")
    command = greek(character)
    return f"{{{command}}}" if command else rf"\text{font[-2:]}{{{character}}}"
