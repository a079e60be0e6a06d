"""The rules, and the checker that replays a proof. No search and no I/O: this is what "proved" rests on.

`core/` is the logic of the paper and can be read alone. `tables/` does the arithmetic of networks in bulk,
`extensions/` has the rules of stronger systems, and `decisions/` those that say what is best.
`rules.py` lists them all.
"""

from cilogic.kernel.core.context import Context, Rejection, Step, System
from cilogic.kernel.core.derivation import Derivation, Proof, check
from cilogic.kernel.rules import RULES
from cilogic.kernel.tables.table import Table

__all__ = ["RULES", "Context", "Derivation", "Proof", "Rejection", "Step", "System", "Table", "check"]
