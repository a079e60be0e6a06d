from collections import Counter
from itertools import pairwise
from random import Random

import pytest

import cilogic
from cilogic.logic.formulas import independence
from cilogic.logic.variables import Variable
from tests.networks.examples import random_network, with_random_tables


def is_open(network, path, given):
    edges = zip(pairwise(path.nodes), path.forward, strict=True)
    if not all(
        (one if down else other) in network.nodes[other if down else one].parents for (one, other), down in edges
    ):
        return False
    middles = zip(path.nodes[1:], pairwise(path.forward), strict=False)
    return all(
        node in network.ancestral(given) if turn == (True, False) else node not in given for node, turn in middles
    )


def test_every_statement_is_proved_or_has_an_open_path():
    verdicts = Counter()
    for seed in range(250):
        random = Random(seed)
        network = random_network(random, 7, zeros=0.1, most_parents=2)
        left, right, given = (random.sample(network.variables, random.choice([0, 1, 1, 1, 2, 3])) for _ in range(3))
        result = cilogic.derive(network, cilogic.show(independence(left, right, given)))
        verdicts[result.verdict, result.system] += 1
        if result.verdict != "proved":
            assert result.path.nodes[0] in left and result.path.nodes[-1] in right
            assert is_open(network, result.path, given), seed
        assert result.cross_check() == ("skipped" if result.verdict == "unknown" else "passed")
    assert verdicts["unknown", None] < 30  # an open path, on which these numbers happen to show no dependence
    assert verdicts.keys() >= {("proved", "bn"), ("proved", "graphoid"), ("refuted", "bn"), ("unknown", None)}


@pytest.mark.parametrize(
    ("query", "verdict"),
    [
        ("I(x, y)", "proved"),
        ("I(x, t)", "refuted"),
        ("I(x, y | {r, v})", "proved"),
        ("I(s, y | {r, p})", "refuted"),
        ("I(x, u | {r, p})", "proved"),
        ("I(x, y | p)", "refuted"),
    ],
)
def test_textbook_separations(query, verdict):
    parents = {"x": "", "r": "x", "s": "r", "v": "", "u": "v", "t": "su", "y": "v", "w": "r", "p": "t", "q": "v"}
    graph = {Variable(name): [Variable(parent) for parent in names] for name, names in parents.items()}
    assert cilogic.derive(with_random_tables(Random(1), graph), query).verdict == verdict


def test_a_separation_beyond_bn_is_unknown_there(command):
    result = command("derive", "asia", "I({asia, tub}, {smoke, bronc})", "--system", "bn", "--json")
    assert (result.status, result.json["verdict"]) == (3, "unknown")
    assert "graphoid" in result.json["reason"]
