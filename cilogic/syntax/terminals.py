"""How the terminals of `grammar.lark` are spelt."""

from __future__ import annotations

import re

from cilogic.logic.formulas import FALSE, TRUE
from cilogic.syntax.names import NAME, NAME_CHARACTER, QUOTED

# For each terminal and its value, the symbols that spell it.
_SPELLINGS: dict[tuple[str, object], str] = {
    ("_IFF", None): "<-> <=> ↔ ⇔ ≡ ⟷ ⟺",
    ("_IMPLIES", None): "-> => → ⇒ ⊃ ⟶ ⟹ −> –>",
    ("_OR", None): "∨ \\/ ∪ || ∣∣",
    ("_AND", None): "& && ∧ /\\ ∩",
    ("_NOT", None): "~ ¬ ! ∼",
    ("_WITHOUT", None): "\\ ∖",
    ("_COMPLEMENT", None): "ᶜ",
    ("_INDEPENDENT", None): "⫫ ⊥⊥ ⟂ ⟂⟂",  # and after an operand, `⊥` and `_|_`
    ("_GIVEN", None): "| ∣",
    ("_COMMA", None): ", ;",
    ("_POWER", None): "^ **",
    ("_IN", None): "∈",
    ("_OPEN", None): "(",
    ("_OPEN_BRACKET", None): "[",
    ("_OPEN_BRACE", None): "{",
    ("_CLOSE", None): ") ] }",
    ("PROPOSITION", TRUE): "⊤",
    ("PROPOSITION", FALSE): "⊥",
    ("EMPTY", None): "∅",
    ("RELATION", "="): "= ==",
    ("RELATION", "!="): "!= ≠",
    ("RELATION", "<"): "<",
    ("RELATION", ">"): ">",
    ("RELATION", "<="): "<= ≤ ⩽",
    ("RELATION", ">="): ">= ≥ ⩾",
    ("SIGN", "+"): "+",
    ("SIGN", "-"): "- − –",
    ("OPERATOR", "*"): "* · × ⋅",
    ("OPERATOR", "/"): "/",
}
SYMBOLS = {symbol: terminal for terminal, symbols in _SPELLINGS.items() for symbol in symbols.split()}
COMPLEMENT = re.compile(rf"\^\s*(?:[cC∁](?!{NAME_CHARACTER})|\{{[cC]\}})")
INFIX_WORDS = {"and": "_AND", "or": "_OR", "v": "_OR", "in": "_IN", "by": "_BY", "within": "_WITHIN"}

# Each keyword's terminal is the keyword in capitals.
ASSERTIONS = ("assume", "show", "refute", "settle", "evidence")
QUANTITIES = ("find", "answer")
_ABOUT_THE_FILE = ("var", "system", "param", "network", "graph", "change", "end", "import", "vary")
_ABOUT_A_THEOREM = ("theorem", "lemma", "question", "allow", "points", "at", "proof", "qed", "countermodel")
DIRECTIVES = (*_ABOUT_THE_FILE, *_ABOUT_A_THEOREM, "literal", "positive")
KEYWORDS = (*DIRECTIVES, *ASSERTIONS, *QUANTITIES)

SPACE = r"[\s\u200b\ufeff]*(?:#[^\n]*(?:\n[\s\u200b\ufeff]*|\Z))*"  # with comments
_ONLY_BEFORE = {  # elsewhere these may be letters
    "at": r"(?u:(?=\s+most))",
    "graph": r"(?u:(?=:?\s+(?!(?:and|or)\b)[\w\"'“‘]))",
    **dict.fromkeys(["literal", "positive"], r"(?=[ \t.]*(?:[#\r\n]|\Z))"),
}
_KEYWORD = "|".join(keyword + _ONLY_BEFORE.get(keyword, "") for keyword in KEYWORDS)
HEAD = re.compile(  # what a statement starts with
    rf"{SPACE}(?:\(?(?P<label>[0-9]+[a-z]?)(?:[):]|\.(?![0-9]))|(?P<keyword>(?ai:{_KEYWORD}))\b)"
)
PIECE = re.compile(  # of a formula
    SPACE
    + rf"(?:(?P<name>{NAME})"
    + rf"|(?P<symbol>{'|'.join(map(re.escape, sorted(SYMBOLS, key=len, reverse=True)))})"
    + r"|(?P<number>(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+−]?[0-9]+)?(?:\s?%)?)"
    + rf"|(?P<quoted>{QUOTED})|(?P<other>.)|\Z)",
    re.DOTALL,
)
