"""Seeded interval networks as premises, and their bounds by listing every vertex."""

from fractions import Fraction
from itertools import permutations, product
from math import prod
from random import Random


class Intervals:
    """`rows[node][parents' values]` holds the two ends for each value. Node i is named Xi."""

    def __init__(self, parents, seed, sizes=None, width=20, extremes=0.0):
        random = Random(seed)
        self.parents, self.sizes = parents, sizes or [2] * len(parents)
        self.rows = [
            {given: _row(random, size, width, extremes) for given in product(*[range(self.sizes[at]) for at in own])}
            for own, size in zip(parents, self.sizes, strict=True)
        ]

    def literal(self, node, value):
        return f"X{node}=v{value}" if self.sizes[node] > 2 else f"{'~' * value}X{node}"

    def event(self, values):
        return " & ".join(self.literal(node, value) for node, value in values.items())

    def term(self, event, given):
        return f"P({self.event(event)}{' | ' + self.event(given) if given else ''})"

    def variables(self):
        domains = {node: ", ".join(f"v{value}" for value in range(size)) for node, size in enumerate(self.sizes)}
        return [f"X{node} in {{{domain}}}" for node, domain in domains.items() if self.sizes[node] > 2]

    def entries(self):
        for node, rows in enumerate(self.rows):
            for given, ends in rows.items():
                condition = dict(zip(self.parents[node], given, strict=True))
                for value, (low, high) in enumerate(ends[: 1 if len(ends) == 2 else None]):
                    yield self.term({node: value}, condition), low, high

    def table(self):
        return [f"{low} <= {term} <= {high}" for term, low, high in self.entries()]

    def vertices(self, node, row):
        return _vertices(self.rows[node][row])

    def script(self, *declarations):
        names = [f"X{node}" for node, size in enumerate(self.sizes) if size == 2] + self.variables()
        return "\n".join([*declarations, *[f"var {name}" for name in names], "network", *self.table(), "end", ""])

    def premises(self):
        found = list(self.table())
        for node, own in enumerate(self.parents):
            if others := [other for other in range(node) if other not in own]:
                found.append(f"I(X{node}, {_names(others)} | {_names(own)})")
        return found

    def enumerated(self, event, given):
        """The least and greatest value over all vertices, or None if the condition is impossible at each."""
        names = [(node, row) for node, rows in enumerate(self.rows) for row in rows]
        place = {name: position for position, name in enumerate(names)}
        worlds = [
            (
                all(world[node] == value for node, value in event.items()),
                [(place[node, tuple(world[at] for at in own)], world[node]) for node, own in enumerate(self.parents)],
            )
            for world in product(*map(range, self.sizes))
            if all(world[node] == value for node, value in given.items())
        ]
        values = set()
        for choice in product(*[self.vertices(node, row) for node, row in names]):
            masses = [(inside, prod(choice[row][value] for row, value in entries)) for inside, entries in worlds]
            if total := sum(mass for _, mass in masses):
                values.add(Fraction(sum(mass for inside, mass in masses if inside), total))
        return (min(values), max(values)) if values else None


class Mixtures(Intervals):
    """Each row is a mixture of `listed` distributions, with parameters as weights. `rows` holds them in hundredths."""

    def __init__(self, parents, seed, sizes, listed=3, width=20):
        super().__init__(parents, seed, sizes, width)
        random = Random(seed)
        for rows in self.rows:
            for given, ends in rows.items():
                rows[given] = random.choices(sorted(_vertices(ends)), k=listed)

    def vertices(self, node, row):
        return set(self.rows[node][row])

    def weights(self):
        return {
            (node, given): [f"w{node}_{place}_{each}" for each in range(len(listed))]
            for node, rows in enumerate(self.rows)
            for place, (given, listed) in enumerate(rows.items())
        }

    def table(self):
        for (node, given), weights in self.weights().items():
            condition = dict(zip(self.parents[node], given, strict=True))
            for value, column in enumerate(zip(*self.rows[node][given], strict=True)):
                mixed = " + ".join(f"{entry / 100}*{weight}" for entry, weight in zip(column, weights, strict=True))
                yield f"{self.term({node: value}, condition)} = {mixed}"
            yield " & ".join([*[f"{weight} >= 0" for weight in weights], f"{' + '.join(weights)} = 1"])

    def script(self):
        names = ", ".join(weight for weights in self.weights().values() for weight in weights)
        return super().script(f"param {names}")


def tree(length, seed):
    """Each node's parent is one of the two nodes before it, so that the tree is deep."""
    random = Random(seed)
    return [(random.randrange(max(0, node - 2), node),) if node else () for node in range(length)]


def chain(length):
    return [(node - 1,) if node else () for node in range(length)]


def random_graph(length, seed, window=None):
    """Each node has two parents if it can, among the `window` nodes before it."""
    random = Random(seed)
    earlier = [range(max(0, node - (window or length)), node) for node in range(length)]
    return [tuple(sorted(random.sample(nodes, min(2, len(nodes))))) for nodes in earlier]


def _names(nodes):
    return "{" + ", ".join(f"X{node}" for node in nodes) + "}"


def _row(random, size, width, extremes):
    cuts = sorted(
        random.choice((0, 100)) if random.random() < extremes else random.randint(5, 95) for _ in range(size - 1)
    )
    centre = [high - low for low, high in zip([0, *cuts], [*cuts, 100], strict=True)]
    reach = 0 if random.random() < extremes else width // 2
    ends = [(max(0, at - random.randint(0, reach)), min(100, at + random.randint(0, reach))) for at in centre]
    ends = [ends[0], (0, 100)] if size == 2 else ends
    return [(Fraction(low, 100), Fraction(high, 100)) for low, high in ends]


def _vertices(ends):
    """In hundredths."""
    found = set()
    for order in permutations(range(len(ends))):
        entries = [low for low, _ in ends]
        for value in order:
            entries[value] = min(ends[value][1], entries[value] + 1 - sum(entries))
        found.add(tuple(int(100 * entry) for entry in entries))
    return found


def cyclic(seed):
    """Five letters, two of which condition each other, with random intervals; and a random atom to bound."""
    random = Random(seed)
    terms = ["P(A)", "P(B)", "P(A or C | B)", "P(D | A & C)", "P(D <-> E | C)"]
    while True:
        lows = [random.randint(1, 7) for _ in terms]
        if lows[0] <= lows[2]:  # so that the premises have a model
            break
    premises = [
        f"{low / 10} <= {term} <= {(low + random.randint(1, 2)) / 10}" for term, low in zip(terms, lows, strict=True)
    ]
    atom = " & ".join(random.choice(["", "", "~"]) + letter for letter in "ABCDE")
    return f"P({atom})", [*premises, "I(D, B | {A, C, E})", "I(E, {A, B} | {C, D})"]


def entangled(seed, letters="ABCDE"):
    """Random independences, intervals on seven random conditionals, and a random term to bound.

    The premises have a model, in which all the letters are independent.
    """
    random = Random(seed)
    chances = {letter: Fraction(random.randint(20, 80), 100) for letter in letters}

    def likelihood(sizes, given_sizes):
        """Its text, and its value in that model."""
        size, chosen = random.choice(sizes), random.sample(letters, len(letters))
        literals = [random.choice(["", "", "~"]) + letter for letter in chosen]
        values = [1 - chances[each[1]] if "~" in each else chances[each] for each in literals[:size]]
        joint = random.choice(["&", "or", "<->"]) if size == 2 else "&"
        both, neither = prod(values), prod(1 - each for each in values)
        given = " & ".join(literals[size : size + random.choice(given_sizes)])
        text = " | ".join(filter(None, [f" {joint} ".join(literals[:size]), given]))
        return f"P({text})", {"&": both, "or": 1 - neither, "<->": both + neither}[joint]

    premises = []
    for _ in range(7):
        term, value = likelihood([1, 1, 2], [0, 1, 1, 2])
        low = int(10 * value)
        premises.append(f"{low / 10} <= {term} <= {min(10, low + random.randint(1, 2)) / 10}")
    for _ in range(random.randint(2, 3)):
        first, *others = random.sample(letters, len(letters))
        size = random.randint(1, 2)
        given = ", ".join(others[size : size + random.randint(0, 3)])
        premises.append(f"I({first}, {{{', '.join(others[:size])}}}{given and f' | {{{given}}}'})")
    return likelihood([1, 2, 3, 5], [0, 1, 2])[0], premises
