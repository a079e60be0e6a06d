"""Random implications between independences, and products of independent events."""

from itertools import pairwise


def elementary(one, other, given):
    return frozenset([one, other]), frozenset(given)


def statement(fact):
    pair, given = map(sorted, fact)
    return f"I({pair[0]}, {pair[1]} | {{{', '.join(given)}}})"


def beyond_semigraphoid(random, size):
    """A goal and its premises. Round a ring, Σ I(A; Bᵢ | Bᵢ₊₁, Z) = Σ I(A; Bᵢ₊₁ | Bᵢ, Z). Other premises are noise."""
    names = random.sample([f"X{at}" for at in range(size)], size)
    length = random.randint(3, size - 1)
    centre, ring, given = names[0], names[1 : 1 + length], names[1 + length :]
    links = list(pairwise([*ring, ring[0]]))
    premises = [elementary(centre, one, [other, *given]) for one, other in links]
    for _ in range(random.randint(2, 2 * size)):
        one, other, *rest = random.sample(names[1:], size - 1)
        premises.append(elementary(one, other, random.sample([centre, *rest], random.randint(0, size - 2))))
    random.shuffle(premises)
    one, other = random.choice(links)
    return statement(elementary(centre, other, [one, *given])), list(dict.fromkeys(map(statement, premises)))


def independent_events(random, size):
    """Literals in one order, and premises that make their letters independent in another."""
    names = random.sample([f"A{at}" for at in range(size)], size)
    everything = random.random() < 0.5
    premises = [
        f"I({name}, {{{', '.join(names[:at] + names[at + 1 :] if everything else names[:at])}}})"
        for at, name in enumerate(names)
        if at
    ]
    random.shuffle(premises)
    return [random.choice(["", "", "~"]) + name for name in random.sample(names, size)], premises


def product_rule(events):
    return f"P({' & '.join(events)}) = " + "*".join(f"P({event})" for event in events)


def at_least_one(events):
    return f"P({' or '.join(events)}) = 1 - " + "*".join(f"(1 - P({event}))" for event in events)
