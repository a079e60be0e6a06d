"""What every reader does alike: declaring variables, and turning numerals into exact tables."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from itertools import product
from math import prod

import numpy as np

from cilogic.errors import InputError, LimitError, Place, nearest
from cilogic.formats.diagrams import remembering, require_few_utilities, stand_in
from cilogic.formats.repair import repaired_network
from cilogic.formats.scanner import shown
from cilogic.logic import network as limits
from cilogic.logic.formulas import TRUE, atom
from cilogic.logic.influence import InfluenceDiagram, Utility
from cilogic.logic.network import Entries, Network, Node, check_digits, check_name, common_scale, table_shape
from cilogic.logic.numbers import read_decimal
from cilogic.logic.variables import Variable
from cilogic.wording import tool

MAX_VALUES = 1_000_000
MAX_NUMERAL_LENGTH = 20_000
MAX_LONG_DIGITS = 2_000_000
_POWERS = [10**power for power in range(40)]
_DECIMAL = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")


def unsupported(name: str, kind: str, place: Place) -> InputError:
    hint = "cilogic reads networks of discrete chance nodes"
    return InputError("unsupported-node", f"{shown(name)} is {kind}", place, hint)


def read_number(numeral: str, place: Place) -> Fraction:
    """A decimal, or a fraction of two."""
    if len(numeral) > MAX_NUMERAL_LENGTH:
        raise LimitError("number-too-large", f"a number has more than {MAX_NUMERAL_LENGTH:,} characters", place)
    parts = numeral.replace("−", "-").split("/", 1)
    if not all(map(_DECIMAL.fullmatch, parts)):
        hint = "write decimals with a point" if "," in numeral else None
        raise InputError("bad-number", f"{shown(numeral)} is not a number", place, hint)
    try:
        value = read_decimal(parts[0])
        return value / read_decimal(parts[1]) if len(parts) == 2 else value
    except ZeroDivisionError:
        raise InputError("bad-number", f"{shown(numeral)} divides by zero", place) from None
    except LimitError as error:
        raise LimitError(error.code, error.message, place) from None


class NetworkBuilder:
    """Collects the variables and the nodes of one network or influence diagram."""

    def __init__(self, file: str, is_diagram: bool = False, may_split: bool = True) -> None:
        self.is_diagram = is_diagram  # whether it takes decisions and utilities
        self.may_split = may_split  # whether a node with many causes may become a chain
        self.knows: dict[Variable, Sequence[Variable]] = {}  # for each decision
        self._utilities: dict[str, list[Utility] | None] = {}  # for each utility node, once its table is read
        self.file = file  # as errors name it
        self.variables: dict[str, Variable] = {}
        self.nodes: dict[Variable, Node] = {}
        self.notices: list[str] = []
        self.holds_weights = False  # whether a row may have any positive sum
        self._places: dict[str, Place] = {}
        self._values = self._entries = self._bits = self._long_digits = self._utility_count = 0

    def declare(self, name: str, values: Sequence[str], place: Place) -> Variable:
        self._claim(name, place)
        self._values += len(values)
        if len(self.variables) >= limits.MAX_NODES or self._values > MAX_VALUES:
            limit = f"{limits.MAX_NODES:,} nodes and {MAX_VALUES:,} values in all"
            raise LimitError("network-too-large", f"the network is past the limit of {limit}", place)
        if not values:
            raise InputError("no-values", f"{shown(name)} has no values", place)
        if len(set(values)) != len(values):
            repeated = Counter(values).most_common(1)[0][0]
            raise InputError("repeated-value", f"{shown(name)} has the value {shown(repeated)} twice", place)
        for text in (name, *values):
            check_name(text, place)
        self.variables[name] = variable = Variable(name, values)
        return variable

    def declare_new(self, name: str, values: Sequence[str], place: Place) -> Variable:
        """A variable that the file does not have. Call this once the file's own are declared."""
        while name in self._places:
            name += "_"
        return self.declare(name, values, place)

    def _claim(self, name: str, place: Place) -> None:
        if name in self._places:
            raise InputError("repeated-variable", f"{shown(name)} is declared twice", place)
        self._places[name] = place

    def require_diagram(self, name: str, kind: str, place: Place) -> None:
        """For a node that is a `decision` or a `utility`."""
        if not self.is_diagram:
            hint = f"this is an influence diagram, which is for {tool('decide')}"
            raise InputError("unsupported-node", f"{shown(name)} is a {kind} node", place, hint)

    def declare_decision(self, name: str, values: Sequence[str], place: Place) -> None:
        decision = self.declare(name, values, place)
        self.knows[decision], self.nodes[decision] = (), stand_in(decision, place)

    def declare_utility(self, name: str, place: Place) -> None:
        self._claim(name, place)
        self._utilities[name] = None

    @property
    def has_diagram_nodes(self) -> bool:
        return bool(self.knows or self._utilities)

    def is_utility(self, name: str) -> bool:
        return name in self._utilities

    def add_knowledge(self, decision: Variable, known: Sequence[Variable], place: Place) -> None:
        if self.knows[decision]:
            raise InputError("repeated-table", f"what {decision.name} knows is given twice", place)
        self.knows[decision] = known

    def add_utilities(
        self, name: str, parents: Sequence[Variable], numerals: Sequence[str], place: Place, weight: Fraction | int = 1
    ) -> None:
        """A utility node's table, whose last parent changes fastest."""
        if self._utilities[name] is not None:
            raise InputError("repeated-table", f"{shown(name)} has two tables", place)
        if len(set(parents)) != len(parents):
            raise InputError("repeated-parent", f"{shown(name)} lists a parent twice", place)
        shape = self.reserve(parents[-1], parents[:-1], place) if parents else ()
        check_count(f"the table of {shown(name)}", len(numerals), prod(shape), place)
        amounts = {numeral: weight * Fraction(*self._ratio(numeral, place)) for numeral in dict.fromkeys(numerals)}
        cells = zip(product(*map(range, shape)), map(amounts.__getitem__, numerals), strict=True)
        self._utilities[name] = found = []
        for values, amount in cells:
            if amount:
                found.append(Utility(amount, atom(dict(zip(parents, values, strict=True)))))
                self._utility_count += 1
                require_few_utilities(self._utility_count, place)

    def variable(self, name: str, place: Place) -> Variable:
        if name in self._utilities:
            raise InputError("utility-parent", f"{shown(name)} is a utility node, so it cannot be a parent", place)
        if name not in self.variables:
            raise InputError("unknown-variable", f"{shown(name)} is not declared", place, nearest(name, self.variables))
        return self.variables[name]

    def reserve(self, variable: Variable, parents: Sequence[Variable], place: Place) -> tuple[int, ...]:
        """The shape of a table that is about to be built. A few bytes can ask for a huge one."""
        shape = table_shape(variable, parents, place)
        self._entries += prod(shape)
        if self._entries > limits.MAX_TABLE_ENTRIES:
            raise LimitError(
                "network-too-large", f"the tables hold more than {limits.MAX_TABLE_ENTRIES:,} entries", place
            )
        return shape

    def charge(self, scale: int, entries: int, place: Place, power: int = 1) -> None:
        """Count entries over `scale ** power` against the memory that a network may take, before building them."""
        bits = scale.bit_length() * power
        self._bits += bits * entries
        check_digits(self._bits, place, longest=bits)

    def scaled(self, numerals: Sequence[str], place: Place, entries: int) -> tuple[Entries, int]:
        """The numerals as whole numbers over one denominator, for a table of so many `entries`."""
        # Tables repeat few numerals, so each is read once.
        ratios = {numeral: self._ratio(numeral, place) for numeral in dict.fromkeys(numerals)}
        scale = common_scale({denominator for _, denominator in ratios.values()}, entries, place)
        whole = {numeral: numerator * (scale // denominator) for numeral, (numerator, denominator) in ratios.items()}
        self.charge(max(scale, max(whole.values())), entries, place)
        return np.fromiter(map(whole.__getitem__, numerals), object, len(numerals)), scale

    def _ratio(self, numeral: str, place: Place) -> tuple[int, int]:
        whole, _, decimals = numeral.partition(".")
        digits = whole + decimals
        if len(digits) < len(_POWERS) and digits.isdigit() and digits.isascii():
            return int(digits), _POWERS[len(decimals)]
        numerator, denominator = read_number(numeral, place).as_integer_ratio()
        # Long numbers are slow to read, and `1e-9999` is a long number.
        self._long_digits += max(0, max(len(numeral), (numerator * denominator).bit_length() // 3) - 400)
        if self._long_digits > MAX_LONG_DIGITS:
            raise LimitError("number-too-large", "the file has too many numbers of over 400 digits", place)
        return numerator, denominator

    def add(self, node: Node) -> None:
        if node.variable in self.nodes:
            raise InputError("repeated-table", f"{node.variable.name} has two tables", node.place)
        self.nodes[node.variable] = node

    def add_flat(
        self,
        variable: Variable,
        parents: Sequence[Variable],
        numerals: Sequence[str],
        place: Place,
        child_first: bool = False,
    ) -> None:
        """A table whose last index changes fastest. The child's index is the last, unless `child_first`."""
        shape = self.reserve(variable, parents, place)
        check_count(f"the table of {variable.name}", len(numerals), prod(shape), place)
        entries, scale = self.scaled(numerals, place, len(numerals))
        rows = entries.reshape(shape[-1], -1).T if child_first else entries
        self.add(Node(variable, tuple(parents), rows.reshape(shape), scale, place))

    def network(self, source: str | None = None) -> Network:
        """With its variables in the order of their declarations."""
        if not self.variables:
            raise InputError("empty-network", "the network has no variables", Place(self.file))
        for name, variable in self.variables.items():
            if variable not in self.nodes:
                raise InputError("missing-table", f"{name} has no table", self._places[name])
        nodes = [self.nodes[variable] for variable in self.variables.values()]
        return repaired_network(nodes, source, self.notices, self.holds_weights)

    def diagram(self, source: str | None = None) -> InfluenceDiagram:
        utilities = [Utility(Fraction(0), TRUE)] if self._utilities else []
        for name, table in self._utilities.items():
            if table is None:
                raise InputError("missing-table", f"{shown(name)} has no table", self._places[name])
            utilities += table
        return remembering(self.network(source), self.knows, utilities, Place(self.file))


def check_count(what: str, found: int, needed: int, place: Place) -> None:
    if found != needed:
        hint = "write decimals with a point, not a comma" if found == 2 * needed else None
        raise InputError("table-size", f"{what} needs {needed:,} numbers, but has {found:,}", place, hint)


def refuse_agrum_order(variable: Variable, parents: Sequence[Variable], mark: str, place: Place) -> None:
    """UAI and XDSL have the last parent change fastest. aGrUM writes the first, and both give valid tables."""
    if sum(len(parent.values) > 1 for parent in parents) > 1:
        message = (
            f"the order of the rows of {variable.name} is ambiguous: "
            f"{mark} is a sign of aGrUM, which orders rows against this format's specification"
        )
        hint = "save the network from aGrUM as BIF; if the file does follow the specification, delete that sign"
        raise InputError("ambiguous-order", message, place, hint)
