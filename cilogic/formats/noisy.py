"""Noisy-max nodes, of which noisy-OR is the two-valued case, as ordinary nodes.

Each cause, and the leak, draws a state on its own, and the node takes the earliest one drawn. So P(state k or later)
is the product, over the draws, of P(the draw is k or later). With states (on, off), two causes of 0.8 and 0.5 and a
leak of 0.1, P(off) is 0.2 * 0.5 * 0.9.

Where one table would be huge, the causes are taken one at a time. The added node `Alarm_after_F1` is the earliest state
drawn so far. Its parents are `Alarm_after_F0` and F1, and the last node of this chain is Alarm itself.
"""

from __future__ import annotations

from collections.abc import Mapping
from math import prod

import numpy as np

from cilogic.errors import Place
from cilogic.formats.builder import NetworkBuilder
from cilogic.logic.network import Entries, Node
from cilogic.logic.variables import Variable

LARGEST_WHOLE_TABLE = 2**16  # entries: 15 causes, if all have two values


def add_noisy_max(
    builder: NetworkBuilder,
    variable: Variable,
    causes: Mapping[Variable, Entries],
    leak: Entries,
    scale: int,
    place: Place,
) -> None:
    """For each cause there is a distribution for each of its values. All are whole numbers over `scale`."""
    width, sizes = len(variable.values), [len(cause.values) for cause in causes]
    is_whole = not builder.may_split or prod(sizes) * width <= max(LARGEST_WHOLE_TABLE, sum(sizes) * width**2)
    links = [list(causes)] if is_whole else [[cause] for cause in causes]
    earlier: list[Variable] = []
    for link in links:
        is_added = link is not links[-1]
        own = (
            builder.declare_new(f"{variable.name}_after_{link[0].name}", variable.values, place)
            if is_added
            else variable
        )
        draws = len(link) + (not earlier)
        builder.charge(scale, prod(builder.reserve(own, [*earlier, *link], place)), place, power=draws)
        table = np.tri(width, dtype=int).astype(object) if earlier else _or_later(leak)
        for cause in link:
            table = table[..., None, :] * _or_later(causes[cause])
        entries = table.copy()
        entries[..., :-1] -= table[..., 1:]
        builder.add(Node(own, (*earlier, *link), entries, scale**draws, place, is_added))
        earlier = [own]


def _or_later(distributions: Entries) -> Entries:
    return distributions[..., ::-1].cumsum(axis=-1)[..., ::-1]


def split_notices(nodes: Mapping[Variable, Node]) -> list[str]:
    """One notice for all the nodes that became chains."""
    added = [variable for variable, node in nodes.items() if node.is_added]
    links = set(added)
    split = [variable for variable, node in nodes.items() if not node.is_added and links.intersection(node.parents)]
    if not split:
        return []
    subject = f"{split[0].name} has" if len(split) == 1 else f"{split[0].name} and {len(split) - 1:,} more nodes have"
    return [
        f"{subject} too many causes for one table, so they are taken one at a time, through added nodes such as "
        f"{added[0].name} ({len(added):,} in all); no answer changes, but proofs, paths and saved files name them"
    ]
