"""Independence statements as bit masks, and the steps from one statement to a weaker one."""

from __future__ import annotations

from typing import NamedTuple

from cilogic.elaborate.tactics import Tactics
from cilogic.logic.formulas import Independence, swapped
from cilogic.logic.variables import VariableSet, set_of, variables_at


def unmask(variables: int) -> VariableSet:
    return set_of(variables_at(variables))


class Triple(NamedTuple):
    """`I(left, right | given)`, where neither side meets `given`. The two sides may meet each other."""

    left: int
    right: int
    given: int

    @staticmethod
    def of(statement: Independence) -> Triple:
        given = statement.given.mask
        return Triple(statement.left.mask & ~given, statement.right.mask & ~given, given)

    @property
    def formula(self) -> Independence:
        return Independence(*map(unmask, self))

    @property
    def swapped(self) -> Triple:
        return Triple(self.right, self.left, self.given)

    @property
    def variables(self) -> int:
        return self.left | self.right | self.given

    @property
    def is_trivial(self) -> bool:
        return not (self.left and self.right)

    def covers(self, other: Triple) -> bool:
        """Whether DEC and WU, on either side, lead from this statement to the other."""
        left, right, given = self
        return not (
            other.left & ~left or other.right & ~right or given & ~other.given or other.given & ~(left | right | given)
        )

    def yields(self, other: Triple) -> bool:
        return self.covers(other) or self.covers(other.swapped)

    def fails_for_copies(self, variables: int) -> bool:
        """Whether it fails where these variables are one coin, and the others are constant."""
        return bool(variables & self.left and variables & self.right and not variables & self.given)

    def fails_for_parity(self, variables: int) -> bool:
        """Whether it fails where all variables are fair coins, but for a bias in the parity of these."""
        return bool(variables & self.left and variables & self.right and not variables & ~self.variables)


def symmetric(tactics: Tactics, line: int) -> int:
    """SYM, or the line that SYM came from."""
    step = tactics.step(line)
    return step.cited[0] if step.rule == "SYM" else tactics.once(swapped(tactics.independence(line)), "SYM", line)


def trivial(tactics: Tactics, wanted: Independence) -> int:
    """A statement with one side inside its condition."""
    if not wanted.right <= wanted.given:
        return symmetric(tactics, trivial(tactics, swapped(wanted)))
    return tactics.weaken(tactics.once(Independence(wanted.left, wanted.given, wanted.given), "TRIV"), wanted.right)


def reshape(tactics: Tactics, line: int, wanted: Independence) -> int:
    """`wanted`, from a line that yields it."""
    known, target = tactics.independence(line), Triple.of(wanted)
    straight, crossed = Triple.of(known).covers(target), Triple.of(known).covers(target.swapped)
    if known.given == wanted.given:  # where the sets overlap, prefer the way that needs SYM and DEC alone
        if wanted.left <= known.left and wanted.right <= known.right:
            straight, crossed = True, False
        elif wanted.left <= known.right and wanted.right <= known.left:
            straight, crossed = False, True
    if crossed and not straight:
        return _reshape(tactics, symmetric(tactics, line), wanted)
    return _reshape(tactics, line, wanted)


def _reshape(tactics: Tactics, line: int, wanted: Independence) -> int:
    known = tactics.independence(line)
    from_right = known.given | (wanted.given & known.right)
    if known.left != wanted.left or from_right != wanted.given:
        if from_right == wanted.given or not wanted.given <= known.given | known.left:
            # The left side goes first if it can, since that saves a SYM when the line has just been swapped.
            from_left = known.given | ((wanted.given - known.right) & known.left)
        else:
            from_left = wanted.given
        line = symmetric(tactics, _right_side(tactics, symmetric(tactics, line), wanted.left, from_left))
    line = _right_side(tactics, line, wanted.right, wanted.given)
    if tactics.independence(line).left != wanted.left:  # it repeats variables that have only now entered the condition
        line = symmetric(tactics, _right_side(tactics, symmetric(tactics, line), wanted.left, wanted.given))
    return line


def _right_side(tactics: Tactics, line: int, right: VariableSet, given: VariableSet) -> int:
    """Move variables from the second set into the condition, and bring that set as near to `right` as it can come."""
    known = tactics.independence(line)
    right &= known.right | given
    line = tactics.weaken(line, right & known.right, given)
    if not right <= known.right:
        padding = tactics.once(Independence(known.left, given, given), "TRIV")
        padded = Independence(known.left, given | tactics.independence(line).right, given)
        line = tactics.weaken(tactics.once(padded, "CON", padding, line), right)
    return line


def contract(tactics: Tactics, first: int, second: int) -> int:
    """From `I(X, Y | Z)` and `I(X, W | Y ∪ Z)`, `I(X, Y ∪ W | Z)`."""
    one, other = tactics.independence(first), tactics.independence(second)
    return tactics.once(Independence(one.left, one.right | other.right, one.given), "CON", first, second)
