"""The results of `derive` and `marginals`. Every number in them is read from the checked proof's goal."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from cilogic.api.found import CrossChecked
from cilogic.errors import LimitError
from cilogic.kernel import Proof
from cilogic.logic.formulas import Comparison, Independence, Number, Term, conjuncts
from cilogic.logic.network import Network
from cilogic.logic.numbers import decimal_text, fraction_text
from cilogic.logic.variables import Variable
from cilogic.provers.networks.separation import OpenPath
from cilogic.render.claims import Claim, Conjuncts
from cilogic.render.document import Block, Detail, Document, Json
from cilogic.render.enclosures import Enclosures, enclosures_in
from cilogic.syntax.printer import show

if TYPE_CHECKING:
    from sympy import Expr

EVERY_MARGINAL = "every marginal"
Tables: TypeAlias = tuple[tuple[Variable, ...], ...]
Value: TypeAlias = "Fraction | Expr | tuple[Fraction, Fraction]"  # a pair is a lower and an upper bound


@dataclass(frozen=True, slots=True)
class Query:
    """What was asked of a network."""

    inputs: list[Path]  # the files that the network was read from
    network: Network
    text: str
    tables: Tables = ()  # the variables of each distribution that is wanted


class Derived(CrossChecked):
    """An answer that has no values: a d-separation, `undefined`, `inconsistent` or `unknown`."""

    path: OpenPath | None = None

    def __init__(self, verdict: str, query: Query, proof: Proof | None, reason: str | None = None) -> None:
        self.verdict, self.query, self.proof, self.reason = verdict, query.text, proof, reason
        self.notices, self._query = query.network.notices, query

    @property
    def proofs(self) -> Mapping[str, Proof]:
        return {"derived": self.proof} if self.proof else {}

    @property
    def system(self) -> str | None:
        return self.proof.context.system.name if self.proof else None

    @property
    def value(self) -> Fraction | Expr | None:
        """A Fraction, or with parameters a SymPy expression. None unless one likelihood was proved."""
        values = self._values()
        return _exact(values[0]) if values and not self._query.tables else None

    @property
    def lower(self) -> Fraction | None:
        """The proved lower bound of one likelihood, or its value if that is known exactly."""
        return self._ends()[0]

    @property
    def upper(self) -> Fraction | None:
        return self._ends()[1]

    def __float__(self) -> float:
        lower, upper = self._ends()
        if lower is None or upper is None:
            raise TypeError(f"the answer to {self.query[:80]} is not one number")
        return float((lower + upper) / 2)

    @property
    def marginals(self) -> dict[str, dict[str, Value]]:
        """For `P(X | e)` and for `marginals`: each variable's values and their likelihoods, or pairs of bounds."""
        return self._by_variable(self._entries()) if self.verdict == "proved" else {}

    @property
    def distribution(self) -> dict[str, Any] | None:
        """For `P(X | e)`, the likelihood of each value of X. For `P(X, Y | e)`, it is `distribution[x][y]`."""
        tables = self._query.tables
        return _nested(tables[0], iter(self._entries())) if len(tables) == 1 and self.verdict == "proved" else None

    @property
    def conditions(self) -> list[str]:
        """With parameters: where the tables are probabilities and the evidence is possible."""
        return []

    @property
    def latex(self) -> str | None:
        from cilogic.render.notation import latex

        return None if self.value is None else latex(self._values()[0])

    def inputs(self) -> list[Path]:
        return self._query.inputs

    def document(self) -> Document:
        is_formula = not self.query.startswith(EVERY_MARGINAL)
        subject = self.query if is_formula else ""
        return replace(super().document(), title=self.query, subject=subject, bars=self._bars())

    def _bars(self) -> dict[str, dict[str, Fraction]]:
        """For a pair of bounds, their lower one: a bar and its rounded label are too coarse to tell them apart."""
        if not self._query.tables or self._query.network.parameters:
            return {}
        return {
            name: {value: Fraction(entry[0] if isinstance(entry, tuple) else entry) for value, entry in own.items()}
            for name, own in self.marginals.items()
        }

    def _fields(self) -> Json:
        fields: Json = {"query": self.query, "value": None, **self._findings_json()}
        if self.reason:
            fields["reason"] = self.reason
        return fields | {"system": self.system, "steps": self.steps, "cross_check": self._cross_check[0]}

    def _answer(self) -> list[Block]:
        if self.proof is None:
            return [*self._heading()]
        return [*self._heading(), *self._claim_lines(self.proof), self._cross_check_line()]

    def _heading(self) -> list[str]:
        if self.reason:
            return [f"{self.verdict}: {self.reason}"]
        return [f"undefined: {self.query} has no value, because"] if self.verdict == "undefined" else []

    def _claim_lines(self, proof: Proof) -> list[str]:
        return Claim(proof).lines()

    def _findings_json(self) -> Json:
        return {}

    def _values(self) -> list[Term]:
        return []

    def _entries(self) -> Iterable[Value]:
        return map(_exact, self._values())

    def _ends(self) -> tuple[Fraction, Fraction] | tuple[None, None]:
        return (value, value) if isinstance(value := self.value, Fraction) else (None, None)

    def _by_variable(self, entries: Iterable[object]) -> dict[str, Any]:
        remaining = iter(entries)
        return {table[0].name: _nested(table, remaining) for table in self._query.tables if len(table) == 1}

    def _tables_json(self, entries: Sequence[object]) -> Json:
        tables = self._query.tables
        if len(tables[0]) > 1:
            return {"variables": [each.name for each in tables[0]], "distribution": _nested(tables[0], iter(entries))}
        fields: Json = {"marginals": self._by_variable(entries)}
        return fields | ({"distribution": _nested(tables[0], iter(entries))} if len(tables) == 1 else {})


class Likelihoods(Derived):
    """The goal is `count` equations, and then that the evidence is possible."""

    def __init__(self, query: Query, proof: Proof, count: int) -> None:
        super().__init__("proved", query, proof)
        sides = [part.right for part in conjuncts(proof.goal) if isinstance(part, Comparison)]
        self._right_sides, self._evidence = sides[:count], sides[count:]

    @property
    def conditions(self) -> list[str]:
        if not self._query.network.parameters:
            return []
        from cilogic.provers.networks.symbolic import nonnegative_entries

        entries = [f"{show(entry)} >= 0" for entry in nonnegative_entries(self._query.network)]
        return entries + [f"{show(mass)} > 0" for mass in self._evidence if not isinstance(mass, Number)]

    def _values(self) -> list[Term]:
        return self._right_sides

    def _claim_lines(self, proof: Proof) -> list[str]:
        lines, conditions = Conjuncts(proof, len(self._right_sides)).lines(), self.conditions
        if conditions:
            lines.insert(len(self._right_sides), "where " + ", ".join(conditions))
        return lines

    def _findings_json(self) -> Json:
        texts = [fraction_text(term.value) if isinstance(term, Number) else show(term) for term in self._right_sides]
        fields: Json = {}
        if self._query.tables:
            fields = self._tables_json(texts)
        else:
            fields["value"] = texts[0]
            if isinstance(value := self.value, Fraction):
                fields["decimal"] = decimal_text(value)
        if conditions := self.conditions:
            fields |= {"conditions": conditions, "latex": self.latex}
        return fields


class Enclosed(Derived):
    """The goal bounds each likelihood from both sides, and then says that the evidence is possible."""

    def __init__(self, query: Query, proof: Proof, digits: int, refusal: LimitError | None) -> None:
        super().__init__("proved", query, proof)
        self.digits, self._pairs = digits, [(lower, upper) for lower, _, upper in enclosures_in(proof)]
        if refusal:
            self._notes = (f"these bounds agree to {digits} digits. The exact answer is too large: {refusal.message}",)

    def _entries(self) -> Iterable[Value]:
        return self._pairs

    def _ends(self) -> tuple[Fraction, Fraction] | tuple[None, None]:
        return (None, None) if self._query.tables else self._pairs[0]

    def _claim_lines(self, proof: Proof) -> list[str]:
        return Enclosures(proof).lines()

    def _findings_json(self) -> Json:
        texts = [list(map(fraction_text, pair)) for pair in self._pairs]
        if self._query.tables:
            return self._tables_json(texts) | {"digits": self.digits}
        decimal = decimal_text(sum(self._pairs[0], Fraction(0)) / 2, self.digits)
        return {"lower": texts[0][0], "upper": texts[0][1], "decimal": decimal, "digits": self.digits}

    def _fields(self) -> Json:
        return {name: field for name, field in super()._fields().items() if name != "value"}


class Dependence(Derived):
    """An independence with an open path. It is refuted only by a proof that two likelihoods differ."""

    path: OpenPath

    def __init__(self, query: Query, goal: Independence, path: OpenPath, proof: Proof | None) -> None:
        super().__init__("refuted" if proof else "unknown", query, proof)
        self.path, self._goal = path, goal

    def traced(self, detail: Detail) -> Document:
        from cilogic.render.paths import with_paths

        return with_paths(super().traced(detail), self._query.network, self._goal)

    def _heading(self) -> list[str]:
        lines = [f"{self.verdict}: {self.query} is not a d-separation", f"open path: {self.path}"]
        if self.proof is None:
            lines.append("the graph does not imply it, and no dependence was found in the tables")
        return lines

    def _claim_lines(self, proof: Proof) -> list[str]:
        return Conjuncts(proof, 2).lines()

    def _findings_json(self) -> Json:
        return {"path": [variable.name for variable in self.path.nodes]}


def _nested(variables: Sequence[Variable], entries: Iterator[object]) -> dict[str, Any]:
    """The next entries, by the value of each variable in turn."""
    return {value: _nested(variables[1:], entries) if variables[1:] else next(entries) for value in variables[0].values}


def _exact(term: Term) -> Fraction | Expr:
    if isinstance(term, Number):
        return term.value
    from cilogic.provers.networks.symbolic import expression

    return expression(term)
