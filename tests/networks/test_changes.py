"""Interventions and soft evidence, against sums over every assignment of the original network."""

import pickle
import random
from fractions import Fraction
from itertools import product
from math import prod

import pytest

import cilogic
from cilogic.cli import main
from cilogic.logic.network import Network, node_from_fractions
from cilogic.logic.variables import Variable

KILN = """var Cold, Heat, Crack
network
  P(Cold) = 0.4
  P(Heat | Cold) = 0.9
  P(Heat | ~Cold) = 0.2
  P(Crack | Cold & Heat) = 0.3
  P(Crack | Cold & ~Heat) = 0.8
  P(Crack | ~Cold & Heat) = 0.1
  P(Crack | ~Cold & ~Heat) = 0.2
end
"""


@pytest.fixture
def kiln(tmp_path):
    (tmp_path / "kiln.cil").write_text(KILN)
    return tmp_path / "kiln.cil"


def random_network(rng):
    variables, nodes = [Variable(f"X{n}", "abc"[: rng.randint(2, 3)]) for n in range(5)], []
    for position, variable in enumerate(variables):
        parents = rng.sample(variables[:position], min(position, rng.randint(0, 3)))
        rows = [
            [rng.randint(0, 4) + (v == "a") for v in variable.values] for _ in product(*[p.values for p in parents])
        ]
        nodes.append(node_from_fractions(variable, parents, [Fraction(n, sum(row)) for row in rows for n in row]))
    return Network(nodes)


def mass(network, observed, done, soft):
    """The truncated product, weighted by the soft evidence."""
    total = Fraction(0)
    for values in product(*[range(len(each.values)) for each in network.variables]):
        world = dict(zip(network.variables, values, strict=True))
        if all(world[each] == value for each, value in [*observed, *done.items()]):
            nodes = [node for each, node in network.nodes.items() if each not in done]
            entries = [Fraction(n.entries[tuple(world[v] for v in (*n.parents, n.variable))], n.scale) for n in nodes]
            total += prod(entries) * prod(weights[world[each]] for each, weights in soft.items())
    return total


@pytest.mark.parametrize("seed", range(40))
def test_random_queries_agree_with_brute_force(seed):
    rng = random.Random(seed)
    network = random_network(rng)
    target, seen = rng.choices(network.variables, k=2)
    done = {each: rng.randrange(2) for each in rng.sample(network.variables, rng.randint(0, 2))}
    soft = {each: rng.sample(range(9), len(each.values)) for each in rng.sample(network.variables, rng.randint(0, 2))}
    given = [f"{seen.name}=b", *[f"do({each.name} = {each.values[value]})" for each, value in done.items()]]
    query = f"P({target.name}=a | {', '.join(given)})"
    result = cilogic.derive(network, query, soft={each.name: weights for each, weights in soft.items()})
    evidence = mass(network, [(seen, 1)], done, soft)
    assert result.value == (mass(network, [(seen, 1), (target, 0)], done, soft) / evidence if evidence else None)
    assert result.verdict == ("proved" if evidence else "undefined")
    assert cilogic.check(text=result.script()).verdict == "valid"


def test_the_answer_the_trace_and_the_saved_proof_name_the_change(kiln, tmp_path):
    result = cilogic.derive(kiln, "P(Crack | do(Heat))")
    assert result.value == Fraction(18, 100) != cilogic.derive(kiln, "P(Crack | Heat)").value
    assert result.cross_check() == "passed"
    assert result.to_json()["theorems"][0]["changes"] == ["do(Heat)"]
    result.save(tmp_path / "proof.cil")
    saved = (tmp_path / "proof.cil").read_text()
    assert "\nchange do(Heat)\n" in saved
    checked = cilogic.check(tmp_path / "proof.cil")
    assert checked.verdict == "valid"
    for text in (str(result), str(checked), cilogic.trace(result).text(), cilogic.trace(checked).markdown()):
        assert "P(Crack | do(Heat)) = 0.18" in text
        assert "the network as changed by do(Heat)" in text
        assert "cuts it off from Cold" in text
    assert cilogic.expand(tmp_path / "proof.cil", tmp_path / "strict.cil")
    assert cilogic.check(tmp_path / "strict.cil", strict=True)
    assert not cilogic.check(text=saved.replace("\nchange do(Heat)\n", "\n"))
    assert not cilogic.check(text=saved.replace("do(Heat)", "do(~Heat)"))
    assert pickle.loads(pickle.dumps(result.proof.context.network)).changes[0].name == "do(Heat)"


def test_soft_evidence_from_the_command(tmp_path, capsys):
    proof = str(tmp_path / "proof.cil")
    assert main(["derive", "asia", "P(lung)", "--soft", "xray=0.8, 0.2", "--soft", "dysp=1,0", "-o", proof]) == 0
    assert "of the network asia as changed by soft(xray=0.8,0.2) and soft(dysp=1,0)" in capsys.readouterr().out
    assert cilogic.check(proof)
    hard = cilogic.marginals("asia", "dysp, do(smoke)").marginals
    soft = cilogic.marginals("asia", "do(smoke)", soft={"dysp": {"no": 0, "yes": 0.25}}).marginals
    assert (soft["lung"], soft["smoke"]["yes"]) == (hard["lung"], 1)


def test_an_intervention_separates_and_keeps_parameters(kiln):
    assert cilogic.derive(kiln, "I(Cold, Heat | do(Heat))").verdict == "proved"
    kiln.write_text("param p\n" + KILN.replace("P(Cold) = 0.4", "P(Cold) = p"))
    assert str(cilogic.derive(kiln, "P(Crack | do(Heat))").value) == "p/5 + 1/10"


@pytest.mark.parametrize(
    ("query", "soft", "code"),
    [
        ("P(lung | do(smkoe))", None, "unknown-name"),
        ("P(lung | do(smoke or tub))", None, "bad-change"),
        ("P(lung | do())", None, "bad-change"),
        ("P(lung | do(smoke), do(~smoke))", None, "bad-change"),
        ("P(lung | ~do(smoke))", None, "bad-change"),
        ("P(lung | do(smoke) or tub)", None, "bad-change"),
        ("P(do(smoke))", None, "bad-change"),
        ("P(lung)", "xray=0.8", "bad-change"),
        ("P(lung)", "xray=0,0", "bad-change"),
        ("P(lung)", "xray=-1,2", "bad-change"),
        ("P(lung)", "xray", "bad-change"),
        ("P(lung)", "xray=1,0) or (tub", "bad-change"),
        ("P(lung)", {"xray": 0.8}, "bad-change"),
        ("P(lung)", 0.8, "bad-change"),
        ("P(lung)", "xray=yes:0.8,no:0.2", "bad-change"),
        ("P(lung)", {"xray": [float("nan"), 1]}, "bad-change"),
        ("P(lung)", ["xray=0.8,0.2", "xray = 0.8, 0.2"], "bad-change"),
    ],
)
def test_bad_changes_are_refused(query, soft, code):
    with pytest.raises(cilogic.InputError) as caught:
        cilogic.derive("asia", query, soft=soft)
    assert caught.value.code == code


def test_a_change_is_not_read_into_an_unchanged_network():
    with pytest.raises(cilogic.InputError, match="no network has been changed"):
        cilogic.bounds("P(lung | do(smoke))", source="asia")


@pytest.mark.parametrize("name", ['"a#b"', "“a#b”"])
def test_a_quoted_name_hides_no_change(name):
    network = cilogic.build_network({"Cause": 0.5, "a#b": {True: 0.25, False: 0.5}}, {"a#b": "Cause"})
    assert cilogic.derive(network, f"P({name} | do(Cause))").value == Fraction(1, 4)


def test_the_script_of_a_loaded_changed_network_is_not_overwritten(tmp_path):
    (script := tmp_path / "heated.cil").write_text(text := KILN + "change do(Heat)\n")
    result = cilogic.derive(cilogic.load_network(script), "P(Crack | do(Heat))")
    with pytest.raises(cilogic.InputError, match="is an input"):
        result.save(script)
    assert result.value == Fraction(18, 100) and script.read_text() == text


def test_a_change_inside_a_question_is_its_own():
    doing = "question doing\nchange do(Heat)\nfind P(Crack | do(Heat))\nanswer 0.18\n"
    assert cilogic.check(text=KILN + doing + "question seeing\nfind P(Crack | Heat)\nanswer 0.25\n")
    late = cilogic.check(text=KILN + "question seeing\nfind P(Crack)\nchange do(Heat)\nanswer 0.18\n")
    assert "`change` belongs" in late.errors[0].message


def test_a_change_that_two_questions_make_is_noticed_once(tmp_path):
    questions = [f"question {name}\nchange do(Heat)\nfind P(Crack | do(Heat))\n" for name in "ab"]
    sheet, answers = tmp_path / "sheet.cil", tmp_path / "answers.cil"
    sheet.write_text(KILN + "".join(questions))
    answers.write_text(KILN + "".join(question + "answer 0.18\n" for question in questions))
    for result in (cilogic.check(answers), cilogic.grade(sheet, answers)):
        (notice,) = result.notices
        assert "the new node do(Heat)" in notice


@pytest.mark.parametrize("other", ["P(Crack | Heat)", "P(Crack)"])
def test_seeing_is_not_proved_equal_to_doing(other, tmp_path):
    goal, source = f"P(Crack | do(Heat)) = {other}", tmp_path / "heated.cil"
    source.write_text(KILN + "change do(Heat)\n")
    with pytest.raises(cilogic.InputError, match="changes the whole network"):
        cilogic.prove(goal, source=source)
    checked = cilogic.check(text=f"{source.read_text()}theorem t\nshow {goal}\nproof\n1. {goal} by auto\nqed")
    assert [error.code for error in checked.errors] == ["bad-change"]


def test_a_likelihood_may_have_more_digits_than_python_prints():
    tiny = Fraction(1, 10**5000)
    assert cilogic.derive("sprinkler", "P(Cloudy)", soft={"Cloudy": [tiny, 3 * tiny]}).value == Fraction(1, 4)


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        (["derive", "P(lung | xray=yes)", "asia"], "the network comes first"),
        (["mpe", "xray=yes", "asia.bif"], "the network comes first"),
        (["mpe", "asia", "xray=yes", "dysp=yes"], "one argument in quotes"),
    ],
)
def test_a_slip_in_the_arguments_is_named(command, arguments, hint):
    assert hint in command(*arguments).err
