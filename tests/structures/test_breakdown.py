from fractions import Fraction
from random import Random

import pytest

import cilogic
from cilogic.structures.toml_reading import read_structure

# Each message may be lost, and the sender cannot tell. The plan is on everywhere but at s0.
MESSAGES = """
[states]
s0 = []
s1 = ["plan"]
s2 = ["plan"]
s3 = ["plan"]
[agents.1]
classes = [["s0"], ["s1", "s2"], ["s3"]]
[agents.2]
classes = [["s0", "s1"], ["s2", "s3"]]
"""


def test_the_doubts_lead_to_a_state_where_the_body_fails():
    result = cilogic.evaluate(read_structure(MESSAGES), "C[0.9](plan)", "s3", explain=True)
    assert [line.strip() for line in str(result).splitlines()[2:5]] == [
        "at s3, agent 2 gives only 1/2 to level 2, which fails at s2",
        "at s2, agent 1 gives only 1/2 to level 1, which fails at s1",
        "at s1, agent 2 gives only 1/2 to plan, which fails at s0",
    ]
    assert "breaks down at level 3" in str(result)
    last = {"state": "s1", "agent": "2", "level": 0, "probability": "1/2", "because": "s0"}
    assert result.to_json()["explanation"]["doubts"][-1] == last


@pytest.mark.parametrize("seed", range(20))
def test_each_doubt_is_what_the_evaluator_finds(seed):
    random = Random(seed)
    states = [f"s{number}" for number in range(7)]
    text = "[states]\ns7 = ['a', 'b']\n"
    text += "".join(f"{state} = {[x for x in 'ab' if random.random() < 0.85]}\n" for state in states)
    for agent in "12":
        order = random.sample([*states, "s7"], 8)
        text += f"[agents.{agent}]\nclasses = {[order[:3], order[3:5], order[5:]]}\n"
    structure, levels = read_structure(text), ["a", "K1(a) >= 0.6 & K2(a) >= 0.6"]
    for _ in range(4):
        levels.append(f"{levels[-1]} & K1({levels[-1]}) >= 0.6 & K2({levels[-1]}) >= 0.6")
    for start in states:
        result = cilogic.evaluate(structure, "[b] C[0.6](a)", start, explain=True)
        doubts = result.explanation.parts[-1].doubts
        assert bool(doubts) != result.value
        for state, agent, level, probability, because in doubts:
            assert probability < Fraction("0.6")
            assert not cilogic.evaluate(structure, f"[b] ({levels[level]})", because)
            assert not cilogic.evaluate(structure, f"[b] K{agent}({levels[level]}) != {probability}", state)
