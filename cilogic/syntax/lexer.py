"""Text to the terminals of `grammar.lark`.

Names are resolved here, because spelling alone cannot tell `v` the variable from `v` for "or", `/` for
"given" from division, or `Grade=3` from a comparison.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias

from cilogic.errors import CilogicError, InputError, LimitError, Place
from cilogic.logic.formulas import DEFAULT_AGENT, Formula, Is, Not, Number, Term, disjunction, literal
from cilogic.logic.numbers import read_decimal
from cilogic.logic.positivity import positivity
from cilogic.logic.variables import Variable, set_of
from cilogic.syntax.names import CHANGE, CONSTANTS, NAME, NAME_CHARACTER, QUOTED, change_name, unquote
from cilogic.syntax.source import Source, Span
from cilogic.syntax.terminals import COMPLEMENT, INFIX_WORDS, PIECE, SPACE, SYMBOLS
from cilogic.syntax.tokens import Token
from cilogic.syntax.vocabulary import Use, Vocabulary, unknown_value

MAX_SYMBOLS = 250_000
MAX_NAME_LENGTH = 1000
# A set's members times its variable's values, since each member is told from every other value.
MAX_SET_WORK = 1_000_000

_CLOSER = {"(": ")", "[": "]", "{": "}"}
_NAMED = frozenset({"LETTER", "UNVALUED", "EMPTY", "SET", "VARIABLE", "MEMBER"})
_ENDS_OPERAND = _NAMED | {"PROPOSITION", "NUMBER", "TERM", "_COMPLEMENT", "_CLOSE"}

_AFTER_NAME = re.compile(
    r"\s*(?:(?P<bracket>[(\[])|(?P<equals>==?)\s*|(?P<differs>!=|≠)\s*|(?P<independent>[⊥⫫⟂]|_\|_)"
    r"|(?P<among>in|∈)\s*\{|(?P<outside>not\s+in|∉)\s*\{)?"
)
_SPACE = re.compile(SPACE)
_LIKELIHOOD = re.compile(r"P|Pr|p|l|ℓ|K|K(\d+)|K_(.+)")
_PLAIN = r"[^()\"'#]*"
_FLAT_LIKELIHOOD = re.compile(rf"P\({_PLAIN}(?:\({_PLAIN}\){_PLAIN})*\)")
_FLAT_TERM = rf"(?:{_FLAT_LIKELIHOOD.pattern}|[0-9]+(?:\.[0-9]+)?)"
_FLAT_SUM = rf"{_FLAT_TERM}(?: ?[-+*/] ?{_FLAT_TERM})*"
_FLAT_COMPARISON = re.compile(rf"{_FLAT_SUM} [<>]?= {_FLAT_SUM}(?= +(?:->|by) )")
_RUN = re.compile(r"\[([0-9]{1,9})(?:-([0-9]{1,9}))?\]")
_AGENT = re.compile(rf"({QUOTED})\s*([(\[])")
_MEMBER = rf"{QUOTED}|{NAME_CHARACTER}+"
_GROUP = re.compile(rf"\{{\s*(?:{_MEMBER})\s*(?:,\s*(?:{_MEMBER})\s*)*\}}(?=\s*[(\[])")
_VALUE = re.compile(rf"({QUOTED})|[^\s,|&()\[\]#]{{1,1000}}")
_INSIDE_VALUE = re.compile(rf"{NAME_CHARACTER}|\.[0-9]")
_WORD = re.compile(NAME)
_TARGET = re.compile(f"{NAME}|{QUOTED}")
_NAMES = rf"(?:{_TARGET.pattern})(?:\s*[,&∧]\s*(?:{_TARGET.pattern}))*"
_TARGETS = re.compile(rf"\s*(?:({_NAMES})|\{{\s*({_NAMES})\s*\}})(?=\s*[|∣/)\]])")
_ONE_NAME = re.compile(rf"\s*(?:({CHANGE.pattern}|{NAME})|({QUOTED}))\s*")
_PARENT_SET = re.compile(rf"{_ONE_NAME.pattern}\)")
_LISTED_NAMES = re.compile(rf"{_ONE_NAME.pattern}(?:,{_ONE_NAME.pattern})*\)")
_DIVISOR = re.compile(rf"[\s(]*(?:[-−.0-9]|(?P<name>{NAME})\s*(?P<call>[(\[\"])?)")

_STRAYS = {
    "'’′": "write `~A` or `A^c` for a complement",
    '"': "close the quotes",
    "≈≃": "numbers are exact: write a fraction such as `2/13`, or a range such as `P(A) in [0.15, 0.16]`",
    "⊂⊆": "to say that A is part of B, write `P(A -> B) = 1`",
    "⊕△∆": "write `~(A <-> B)` for exactly one of two events",
    "∑∏": "write out each term",
}

# What stands between two brackets: the events of `P(`, the sets of `I(`, the members of `table P(`, and so on.
Contents: TypeAlias = Literal["events", "sets", "members", "braces", "announcement", "group"]


@dataclass(slots=True)
class _Bracket:
    holds: Contents
    offset: int
    has_bar: bool = False


class Lexer:
    """Reads a formula or term from `position`, to the end of the text or to the word `by`."""

    def __init__(
        self,
        source: Source,
        vocabulary: Vocabulary,
        parse_part: Callable[[list[Token[object]]], Formula | Term | None] | None = None,
    ) -> None:
        self.source, self.text = source, source.text
        self.vocabulary = vocabulary
        self.parse_part = parse_part  # if given, parts of formulas are remembered by their text
        self.remembers_formulas = True
        self.open_target = False  # whether `P(X | e)` may name a variable and no value
        self.position = 0
        self.start = 0  # of the token being read
        self.tokens: list[Token[object]] = []
        self.brackets: list[_Bracket] = []  # those that are open
        self.infix_depth: int | None = None  # after `A ⊥`, how many brackets are open around it

    def place(self, offset: int) -> Place:
        """Of the name, number or symbol that starts there."""
        piece = PIECE.match(self.text, offset)
        return self.source.place(Span(offset, piece.end() if piece and piece.lastgroup else offset))

    def emit(self, kind: str, value: object = None) -> None:
        self.tokens.append(Token(kind, value, self.start))

    def read(self) -> Span:
        first, end = len(self.tokens), self.position
        try:
            while self._read_token():
                end = self.position
                if len(self.tokens) > MAX_SYMBOLS:
                    raise LimitError("formula-too-long", f"the formula has more than {MAX_SYMBOLS:,} symbols")
            if self.brackets:
                self.start = self.brackets[-1].offset
                raise _error("this bracket is never closed", f"add `{_CLOSER[self.text[self.start]]}`")
        except CilogicError as error:
            if error.place.line is None:
                error.place = self.place(self.start)
            raise
        return Span(self.tokens[first].offset if len(self.tokens) > first else end, end)

    def _read_token(self) -> bool:
        match = PIECE.match(self.text, self.position)
        if match is None or (kind := match.lastgroup) is None:
            return False
        self.start, self.position = match.span(kind)
        text = match[kind]
        if len(text) > MAX_NAME_LENGTH and kind != "number":
            raise LimitError("name-too-long", f"a name has more than {MAX_NAME_LENGTH:,} characters")
        if kind == "name" and text[-1] == "_" and self._spelt_out_sign(text):
            return True
        if text[0] == "\u0338":  # a stroke through the symbol before
            raise _error("a crossed-out symbol is not read", "write `~(A ⊥ B)` to deny an independence")
        if kind == "name":
            if text.lower() in INFIX_WORDS and self._after_operand():
                self.emit(INFIX_WORDS[text.lower()])
                return text.lower() != "by"
            self._name(text, bare=True)
        elif kind == "symbol":
            self._symbol(text)
        elif kind == "number":
            value = read_decimal(text.rstrip("%").strip().replace("−", "-"))
            self.emit("NUMBER", Number(value / 100 if text.endswith("%") else value))
        elif kind == "quoted" and not (text[0] == "'" and self._after_operand()):
            self._name(unquote(text), bare=False)
        else:
            raise _stray(text[0])
        return True

    def _spelt_out_sign(self, name: str) -> bool:
        """`_|_`, whose first character has been taken for a name, or for the end of one."""
        if not self.text.startswith("|_", self.position):
            return False
        if name == "_" and self._after_operand():
            self.position += 2
            self._symbol("⫫")
        elif name != "_" and name not in self.vocabulary.variables and self._holds() in (None, "group"):
            self.position -= 1
            self._name(name[:-1], bare=True)
        else:
            return False
        return True

    def _after_operand(self) -> bool:
        last = self.tokens[-1] if self.tokens else None
        return last is not None and last.type in _ENDS_OPERAND and last.value != "announcement"

    def _holds(self) -> Contents | None:
        return self.brackets[-1].holds if self.brackets else None

    def _open(self, holds: Contents) -> None:
        self.brackets.append(_Bracket(holds, self.position - 1))

    def _symbol(self, text: str) -> None:
        kind, value = SYMBOLS[text]
        if kind == "_GIVEN" or (text == "/" and self._takes_bar() and not self._divisor_follows()):
            kind, value = "_GIVEN", None
            self._bar()
        elif kind == "_INDEPENDENT" or (text == "⊥" and self._after_operand()):
            kind, value, self.infix_depth = "_INDEPENDENT", None, len(self.brackets)
        elif text == "^" and (complement := COMPLEMENT.match(self.text, self.start)):
            kind, self.position = "_COMPLEMENT", complement.end()
        elif kind == "RELATION" or (kind in ("_IMPLIES", "_IFF") and self._in_infix()):
            self.infix_depth = None
        elif kind == "_CLOSE":
            if self._in_infix():
                self.infix_depth = None
            if not self.brackets:
                raise _error(f"`{text}` closes no bracket")
            bracket = self.brackets.pop()
            value = bracket.holds
            if (closer := _CLOSER[self.text[bracket.offset]]) != text:
                raise _error(f"expected `{closer}`, found `{text}`")
        elif kind == "_AND" and self._holds() == "members":
            kind = "_COMMA"
        elif text in _CLOSER:
            is_announcement = text == "[" and not (self.tokens and self.tokens[-1].type == "_IN")
            is_announcement &= self._holds() != "members"
            self._open("braces" if text == "{" else "announcement" if is_announcement else "group")
        self.emit(kind, value)

    def _in_infix(self) -> bool:
        return self.infix_depth == len(self.brackets)

    def _takes_bar(self) -> bool:
        return self._holds() in ("events", "sets", "members") or self._in_infix()

    def _bar(self) -> None:
        if self._in_infix():
            return
        if not self._takes_bar() or self.brackets[-1].has_bar:
            hint = "a bar means `given` and stands once, directly inside P(...); for a disjunction write `or`"
            raise InputError("misplaced-bar", "a bar cannot stand here", hint=hint)
        self.brackets[-1].has_bar = True

    def _divisor_follows(self) -> bool:
        match = _DIVISOR.match(self.text, self.position)
        if match is None or (name := match["name"]) is None:
            return match is not None
        return name in self.vocabulary.parameters or bool(match["call"] and _LIKELIHOOD.fullmatch(name))

    def _name(self, name: str, bare: bool) -> None:
        vocabulary, holds = self.vocabulary, self._holds()
        if name in vocabulary.parameters and holds not in ("sets", "braces", "members"):
            return self.emit("TERM", vocabulary.parameters[name])
        if bare and name == "P" and self._remembered():
            return None
        if bare and name == "K_" and (agent := _AGENT.match(self.text, self.position)):
            return self.open_call("LIKELIHOOD", unquote(agent[1]), "events", agent.end())
        if bare and name == "C" and (group := _GROUP.match(self.text, self.position)):
            agents = [unquote(each) if re.fullmatch(QUOTED, each) else each for each in re.findall(_MEMBER, group[0])]
            self.position = group.end()
            return self.emit("COMMON", tuple(sorted(set(agents))))
        if bare and name == "evidence" and holds == "members" and (run := _RUN.match(self.text, self.position)):
            return self._evidence(int(run[1]), int(run[2] or run[1]), run.end())
        if bare and name in ("do", "soft") and (change := CHANGE.match(self.text, self.start)):
            name, bare, self.position = change_name(change[0]), False, change.end()
            if name not in vocabulary.variables:
                hint = f"it can stand in a query that is derived from a network, or in a script after `change {name}`"
                raise InputError("unknown-change", f"no network has been changed by `{name}`", hint=hint)
        after = _AFTER_NAME.match(self.text, self.position)
        follows = after.lastgroup if after else None
        if bare and name.lower() in ("not", "true", "false") and (name.islower() or name not in vocabulary.variables):
            return self.emit(*SYMBOLS[{"not": "~", "true": "⊤", "false": "⊥"}[name.lower()]])
        if bare and name in CONSTANTS and name not in vocabulary.variables:
            return self.emit(*SYMBOLS[CONSTANTS[name]])
        if bare and name in ("and", "or"):
            raise _error(f"`{name}` needs a formula on each side")
        if after and follows == "bracket" and bare:
            return self._function(name, after.end())
        in_set = holds in ("sets", "braces") or follows == "independent" or self.infix_depth is not None
        if not bare:
            vocabulary.vouch_for(name)
        variable = vocabulary.variables.get(name) or vocabulary.variable(
            name, Use(self.source, Span(self.start, self.position), in_set)
        )
        if after and follows in ("among", "outside"):
            among = self._among(variable, after.end())
            return self.emit("PROPOSITION", among if follows == "among" else Not(among))
        return self._proposition(variable, after if follows in ("equals", "differs") else None)

    def _remembered(self) -> bool:
        """Long proofs repeat their likelihoods and comparisons many times, so each text is parsed once."""
        starts_formula = not self.tokens or self.tokens[-1].type in ("LABEL", "_IMPLIES")
        whole = _FLAT_COMPARISON.match(self.text, self.start) if starts_formula and self.remembers_formulas else None
        match = whole or _FLAT_LIKELIHOOD.match(self.text, self.start)
        if match is None or self.parse_part is None or match.end() - self.start > MAX_SYMBOLS:
            return False
        known = self.vocabulary.remembered
        if match[0] not in known:
            inner = Lexer(self.source, self.vocabulary, self.parse_part if whole else None)
            inner.position, inner.remembers_formulas = self.start, False
            try:
                while inner.position < match.end() and inner._read_token():
                    pass
                part = self.parse_part(inner.tokens)
            except CilogicError:
                return False  # the ordinary path reports it
            if part is None:
                return False
            known[match[0]] = part
        self.position = match.end()
        self.emit("PROPOSITION" if whole else "TERM", known[match[0]])
        return True

    def _evidence(self, first: int, last: int, end: int) -> None:
        order = self.vocabulary.evidence_order
        if not 1 <= first <= last <= len(order):
            raise _error(f"the `evidence` above has {len(order)} values, counted from 1")
        self.position = end
        self.emit("MEMBER", (set_of(order[first - 1 : last]), self.vocabulary.evidence))

    def open_call(self, kind: str, value: object, holds: Contents, end: int) -> None:
        self.emit(kind, value)
        self.position = end
        self._open(holds)
        if self.open_target and kind == "LIKELIHOOD" and len(self.tokens) == 1:
            self._targets()

    def _targets(self) -> None:
        """Names with no values ask for a table, unless they are all letters with no braces, which make an event."""
        if match := _TARGETS.match(self.text, self.position):
            names = [name if re.match(NAME, name) else unquote(name) for name in _TARGET.findall(match[0])]
            variables = tuple(filter(None, map(self.vocabulary.variables.get, names)))
            if len(variables) == len(names) and (match[2] or any(each.true_value is None for each in variables)):
                self.start, self.position = match.start(2 if match[2] else 1), match.end()
                self.emit("VARIABLE", variables)

    def _function(self, name: str, end: int) -> None:
        if name in ("ND", "Pa") and (self._holds() in ("sets", "braces") or self.vocabulary.network):
            self._graph_set(name, end)
        elif likelihood := _LIKELIHOOD.fullmatch(name):
            self.open_call("LIKELIHOOD", likelihood[1] or likelihood[2] or DEFAULT_AGENT, "events", end)
        elif name == "I":
            self.open_call("_INDEPENDENCE", None, "sets", end)
        elif name == "C":
            self.emit("COMMON", ())
        elif name == "positive":
            self._positive(end)
        else:
            hint = "write P(...) for a likelihood, K1(...) or K_alice(...) for an agent's, I(...) for independence"
            raise _error(f"`{name}` is not an operator", hint)

    def _positive(self, end: int) -> None:
        if not (listed := _LISTED_NAMES.match(self.text, end)):
            raise _error("`positive` takes variables, as in `positive(A, B, C)`")
        names = [name[1] or unquote(name[2]) for name in _ONE_NAME.finditer(listed[0])]
        self.position = listed.end()
        self.emit("PROPOSITION", positivity(set_of(map(self.vocabulary.variable, names))))

    def _graph_set(self, name: str, end: int) -> None:
        match, network = _PARENT_SET.match(self.text, end), self.vocabulary.network
        variable = match and self.vocabulary.variable(match[1] or unquote(match[2]))
        if not match or not variable or not network or variable not in network.nodes:
            raise _error(f"{name}(...) takes one node of the loaded network")
        self.position = match.end()
        axiom = (self.vocabulary.diagram or network).markov_axiom(variable)
        self.emit("SET", axiom.right if name == "ND" else axiom.given)

    def _proposition(self, variable: Variable, relation: re.Match[str] | None) -> None:
        value = self._value(variable, relation.end()) if relation else None
        differs = value is not None and relation is not None and relation.lastgroup == "differs"
        if self._holds() == "members" and not differs:
            self.emit("MEMBER", (variable, value))
        elif value is not None:
            self.emit("PROPOSITION", Not(literal(variable, value)) if differs else literal(variable, value))
        elif letter := self.vocabulary.remembered.get(variable):
            self.emit("LETTER", letter)
        elif variable.true_value is not None:
            self.emit("LETTER", self.vocabulary.remembered.setdefault(variable, Is(variable, variable.true_value)))
        else:
            self.emit("UNVALUED", variable)

    def _among(self, variable: Variable, offset: int) -> Formula:
        """The values after `Dose in {`."""
        values: dict[int, None] = {}
        self.position = offset
        while self._next_character() != "}":
            if (value := self._value(variable, self.position)) is not None:
                values[value] = None
            if len(values) > (most := max(1, MAX_SET_WORK // len(variable.values))):
                message = f"`{variable.name}` has {len(variable.values):,} values, so a set may list at most {most:,}"
                raise LimitError(
                    "set-too-large", message, hint="merge the values that the question does not tell apart"
                )
            if (mark := self._next_character()) not in (",", "}"):
                self.start = self.position
                raise _error("expected a comma or `}`", "write, say, `Dose in {low, high}`")
            self.position += mark == ","
        self.position += 1
        return disjunction([literal(variable, value) for value in values])

    def _next_character(self) -> str:
        space = _SPACE.match(self.text, self.position)
        self.position = space.end() if space else self.position
        return self.text[self.position : self.position + 1]

    def _value(self, variable: Variable, offset: int) -> int | None:
        value, end = _written_value(variable, self.text, offset)
        value = value.lower() if variable.is_letter and value.lower() in variable.values else value
        if value not in variable.values:
            if self.text.startswith("=>", offset - 1):
                return None
            self.start = offset
            raise unknown_value(variable, value)
        self.position = end
        return variable.values.index(value)


def _written_value(variable: Variable, text: str, offset: int) -> tuple[str, int]:
    """The value at `offset`, and where it ends. A declared one needs no quotes: `Age=0-3_days` is read."""
    match = _VALUE.match(text, offset)
    if match is None:
        return "", offset
    if match[1]:
        return unquote(match[1]), match.end()
    written = match[0]
    if written not in variable.values:
        ends = [len(value) for value in variable.values if written.startswith(value)]
        ends = [end for end in ends if not _INSIDE_VALUE.match(written, end)]
        word = _WORD.match(written)
        written = written[: max(ends)] if ends else word[0] if word and variable.is_letter else written.rstrip("}")
    return written, offset + len(written)


def _error(message: str, hint: str | None = None) -> InputError:
    return InputError("syntax", message, hint=hint)


def _stray(character: str) -> InputError:
    hint = next((hint for characters, hint in _STRAYS.items() if character in characters), None)
    return _error(f"unexpected character {character!r}", hint or "put an unusual name in double quotes")
