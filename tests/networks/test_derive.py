import json
import pickle
from fractions import Fraction
from random import Random

import pytest
import sympy

import cilogic
from cilogic.elaborate.strict import strict_proof
from cilogic.kernel import RULES
from cilogic.logic.formulas import Likelihood, atom, literal
from cilogic.logic.network import Network, node_from_fractions
from cilogic.logic.variables import Variable
from cilogic.provers.networks import contraction, planning
from cilogic.provers.networks.clusters import greedy_plan, ordered_plan
from cilogic.syntax.names import quote
from cilogic.systems import system
from tests.networks.examples import brute_force, hidden_chain, ladder, random_event, random_network

TEN_RULES = system("bn").rules
IN_BN = ["asia", "cancer", "earthquake", "survey", "sachs", "child", "alarm", "insurance", "win95pts", "hailfinder"]


@pytest.fixture(params=["frontier", "greedy", "ordered", "tree"])
def method(request, monkeypatch):
    """Force one planner, since small networks would never reach the later ones."""
    if request.param != "frontier":
        monkeypatch.setattr(planning, "_CHEAP_IN_BN", -1)
    if request.param == "greedy":
        monkeypatch.setattr(planning, "_best_clusters", lambda graph, best: greedy_plan(graph))
    if request.param == "ordered":
        monkeypatch.setattr(planning, "_best_clusters", lambda graph, best: ordered_plan(graph))
    if request.param == "tree":
        monkeypatch.setattr(planning, "_better_tree", lambda graph, plan: graph.eliminate(observed_too=True))
    return request.param


def random_query(random, network):
    variables = list(network.variables)
    observed = random.sample(variables, random.randint(0, min(3, len(variables))))
    given = atom({variable: random.randrange(len(variable.values)) for variable in observed}) if observed else None
    if random.random() < 0.5:
        return Likelihood(random_event(random, variables, 0), given)
    return Likelihood(random_event(random, variables), random.choice([given, random_event(random, variables)]))


def test_random_queries_agree_with_brute_force(method):
    verdicts = set()
    for seed in range(120):
        random = Random(seed)
        network = random_network(random, random.randint(1, 7))
        query = random_query(random, network)
        result = cilogic.derive(network, cilogic.show(query))
        assert result.value == brute_force(network, query.event, query.given), seed
        assert result.cross_check() == "passed"
        verdicts.add(result.verdict)
    assert verdicts == {"proved", "undefined"}


def test_every_table_rule_expands_to_a_strict_proof(method):
    used = set()
    for seed in range(14):
        random = Random(seed)
        network = random_network(random, 5, zeros=0.35, most_parents=2)
        result = cilogic.derive(network, cilogic.show(random_query(random, network)))
        assert cilogic.check(text=result.script()).verdict == "valid", seed
        used |= result.proof.rules_used
        result.proof = strict_proof(result.proof)
        assert not any(RULES[rule].tables or RULES[rule].makes_table for rule in result.proof.rules_used)
        assert cilogic.check(text=result.script(), strict=True).verdict == "valid", seed
    assert used >= {"load", "sum", "extend", "chain", "entry"} | (
        {"divide", "fix", "CON"} if method == "tree" else set()
    )


def test_the_fused_step_agrees_with_brute_force_and_expands(method, monkeypatch):
    monkeypatch.setattr(contraction, "CLASS_SIZED", 0)
    used = set()
    for seed in range(40):
        random = Random(seed)
        network = random_network(random, 5, zeros=0.2, most_parents=2)
        query = random_query(random, network)
        result = cilogic.derive(network, cilogic.show(query))
        assert result.value == brute_force(network, query.event, query.given), seed
        used |= result.proof.rules_used
        assert cilogic.check(text=result.script()).verdict == "valid", seed
        assert seed > 5 or "combine" not in strict_proof(result.proof).rules_used
    assert ("combine" in used) == (method != "tree")


def test_marginals_agree_with_brute_force(method):
    for seed in range(25):
        random = Random(seed)
        network = random_network(random, 6, zeros=0.1)
        given = random_event(random, list(network.variables), seed % 3) if seed % 4 else None
        result = cilogic.marginals(network, given and cilogic.show(given))
        if result.verdict == "undefined":
            assert brute_force(network, given) == 0
        for name, distribution in result.marginals.items():
            variable = network.by_name[name]
            expected = [brute_force(network, literal(variable, value), given) for value in range(len(variable.values))]
            assert list(distribution.values()) == expected


def test_marginals_share_their_tables():
    network, query = hidden_chain(Random(0), 40)
    evidence = query.partition("|")[2][:-1]
    together = cilogic.marginals(network, evidence)
    apart = sum(cilogic.derive(network, f"P({name} | {evidence})").steps for name in together.marginals)
    assert together.steps < 0.6 * apart


@pytest.mark.parametrize(
    ("network", "query", "digits"),
    [
        ("burglary", "P(Burglary | JohnCalls & MaryCalls)", "0.284"),
        ("burglary", "P(Burglary | JohnCalls)", "0.0163"),
        ("burglary", "P(Burglary | JohnCalls & ~MaryCalls)", "0.00513"),
        ("sprinkler", "P(WetGrass)", "0.6471"),
        ("sprinkler", "P(Sprinkler | WetGrass)", "0.4298"),
        ("sprinkler", "P(Rain | WetGrass)", "0.7079"),
        ("sprinkler", "P(Sprinkler | WetGrass & Rain)", "0.1945"),
        ("asia", "P(asia & dysp)", "0.004501375"),
        ("asia", "P(tub | asia & dysp)", "0.087751"),
        ("asia", "P(lung | asia & dysp)", "0.099525"),
        ("asia", "P(bronc | asia & dysp)", "0.811402"),
    ],
)
def test_textbook_answers(network, query, digits):
    assert round(cilogic.derive(network, query).value, len(digits) - 2) == Fraction(digits)


@pytest.mark.parametrize("name", [*IN_BN, "andes", "water", "pathfinder", "link", "mildew"])
def test_reference_answers(shared, name, tmp_path):
    network = cilogic.load_network(next((shared / "networks").glob(f"{name}.bif*")))
    for number, case in enumerate(json.loads((shared / "networks" / "expected.json").read_text())[name]):
        target, evidence = (
            ", ".join(f"{quote(variable)}={quote(value)}" for variable, value in case[side].items())
            for side in ("target", "evidence")
        )
        for forced in [None, "bn"] if name in IN_BN else [None]:
            result = cilogic.derive(network, f"P({target} | {evidence})", system=forced)
            assert result.to_json()["value"] == case["answer"]
        if number == 0:
            result.save(tmp_path / "proof.cil")
            assert cilogic.check(tmp_path / "proof.cil").verdict == "valid"


def test_the_papers_ten_rules_suffice(command, tmp_path):
    query = "P(tub=yes | asia=yes, dysp=yes)"
    derived = command("derive", "asia", query, "--system", "bn", "--expand", "-o", "p.cil", "--json")
    assert (derived.status, derived.json["value"], derived.json["cross_check"]) == (0, "3160/36011", "passed")
    checked = command("check", "--strict", "p.cil", "--json")
    assert checked.json["verdict"] == "valid"
    assert set(checked.json["theorems"][0]["rules"]) <= TEN_RULES | {"Ax"}
    proof = tmp_path / "p.cil"
    text = proof.read_text()
    for count, code in ((1, "goal-mismatch"), (-1, "ineq-invalid")):
        proof.write_text(text.replace("3160/36011", "3161/36011", count))
        checked = command("check", "--strict", "p.cil", "--json")
        assert (checked.status, [error["code"] for error in checked.json["errors"]]) == (1, [code])


def test_a_saved_proof_checks_from_anywhere_and_never_replaces_its_network(command, tmp_path, monkeypatch):
    from cilogic.files import shipped

    original = (shipped("proofs") / "networks" / "asia.bif").read_text()
    (tmp_path / "my net.bif").write_text(original)
    (tmp_path / "out").mkdir()
    assert command("derive", "my net.bif", "P(lung)", "-o", "my net.bif").status == 2
    assert (tmp_path / "my net.bif").read_text() == original
    for output in ("beside.cil", "out/apart.cil"):
        command("derive", "my net.bif", "P(lung | xray)", "-o", output)
    monkeypatch.chdir(tmp_path / "out")
    assert command("check", "../beside.cil", "apart.cil").status == 0


def test_impossible_evidence_is_undefined(command):
    result = command("derive", "asia", "P(smoke | lung=yes, either=no)", "--json")
    assert (result.status, result.json["verdict"], result.json["value"]) == (1, "undefined", None)


def test_a_distribution():
    network = random_network(Random(3), 6, zeros=0)
    variable = next(variable for variable in network.variables if len(variable.values) == 3)
    result = cilogic.derive(network, f"P({variable.name})")
    assert result.distribution == {name: brute_force(network, literal(variable, at)) for at, name in enumerate("abc")}


def test_a_long_disjunction_is_not_enumerated():
    network, _ = hidden_chain(Random(1), 60)
    result = cilogic.derive(network, f"P({' or '.join(f'O{index}' for index in range(30))})")
    assert result.value == 1 - cilogic.derive(network, f"P({', '.join(f'~O{index}' for index in range(30))})").value


@pytest.mark.parametrize("opposite", [True, False])
def test_ladders_need_graphoid_or_factors(opposite):
    network, query = ladder(Random(0), 40, opposite), "P(a3 | b0, ~b39)"
    result = cilogic.derive(network, query)
    assert (result.verdict, result.system) == ("proved", "graphoid")
    assert (sum(step.rule == "divide" for step in result.proof.steps) > 1) != opposite  # a tree, or clusters
    with pytest.raises(cilogic.LimitError, match=r"needs about [\d,]+ table entries"):
        cilogic.derive(network, query, system="bn", expand=True)
    by_factors = cilogic.derive(network, query, system="bn")
    assert by_factors.value == result.value and "eliminate" in by_factors.proof.rules_used


def test_long_numbers_count_towards_the_estimate():
    tiny = Fraction(1, 2**200_000)
    roots = [Variable(f"R{index}", map(str, range(160))) for index in range(2)]
    nodes = [node_from_fractions(root, [], [tiny] * 159 + [1 - 159 * tiny]) for root in roots]
    nodes.append(node_from_fractions(Variable("S", "abcd"), roots, [Fraction(1, 4)] * (4 * 160**2)))
    with pytest.raises(cilogic.LimitError, match=r"102,400 exact numbers, about \d\.\d GiB"):
        cilogic.derive(Network(nodes), "P(S=a)", system="graphoid")
    result = cilogic.derive(Network(nodes), "P(S=a)")
    assert result.value is None and result.lower <= Fraction(1, 4) <= result.upper
    assert "agree to 9 digits" in str(result) and "102,400 exact numbers" in result.to_json()["notes"][0]


def test_a_chain_takes_steps_linear_in_its_length():
    short, long = (cilogic.derive(*hidden_chain(Random(0), nodes)) for nodes in (100, 3000))
    assert long.system == "bn"
    assert long.steps < 31 * short.steps
    network, query = hidden_chain(Random(0), 6000)
    assert len(cilogic.derive(network, "P(" + query.partition("|")[2]).to_json()["value"]) > 2 * 4300


def test_a_saved_chain_grows_linearly_and_checks():
    short, long = (cilogic.derive(*hidden_chain(Random(0), nodes)).script() for nodes in (200, 1000))
    assert len(long) < 6 * len(short)
    assert cilogic.check(text=short).verdict == "valid"
    for old, new, code in [
        ("evidence[1-50]", "evidence[1-49]", "sum-fixed"),
        ("evidence[1-50]", "evidence[1-101]", "syntax"),
        ("evidence[1-50]", "evidence[1-50], evidence[7]", "syntax"),
        ("  evidence ", "  evidence ~", "table-value-changed"),
    ]:
        assert cilogic.check(text=short.replace(old, new, 1)).errors[0].code == code


def test_proofs_survive_pickling():
    proof = cilogic.derive("sprinkler", "P(Rain | WetGrass)").proof
    assert pickle.loads(pickle.dumps(proof)).steps == proof.steps


def test_the_cross_check_is_loud_when_the_kernel_is_wrong(command, monkeypatch):
    def doubled(step, cited, context, real=RULES["load"].check):
        table = real(step, cited, context)
        table._numbers.scale *= 2
        return table

    monkeypatch.setitem(RULES, "load", RULES["load"]._replace(check=doubled))
    result = command("derive", "asia", "P(lung | smoke)", "-o", "p.cil", "--json")
    assert (result.status, result.json["errors"][0]["code"]) == (4, "cross-check-failed")
    assert command("check", "p.cil").status == 2


def test_the_cross_check_says_when_it_skips(command, tmp_path):
    network, query = hidden_chain(Random(0), 16)
    cilogic.derive(network, query).save(tmp_path / "chain.cil")
    assert command("derive", "chain.cil", query, "--json").json["cross_check"] == "skipped"
    assert command("derive", "chain.cil", query, "--json", "--cross-check").json["cross_check"] == "passed"


@pytest.mark.parametrize(
    ("query", "options", "code"),
    [
        ("P(lung) > 0", [], "bad-query"),
        ("K1(lung)", [], "bad-query"),
        ("P(P(lung) > 0)", [], "bad-query"),
        ("P(lnug)", [], "unknown-name"),
        ("P(lung)", ["--system", "meas"], "system-too-weak"),
        ("P(lung)", ["--system", "graphiod"], "unknown-system"),
        ("P(lung)", ["--marginals"], "usage"),
    ],
)
def test_bad_requests(command, query, options, code):
    result = command("derive", "asia", query, *options, "--json")
    assert (result.status, result.json["errors"][0]["code"]) == (2, code)


SYMBOLIC = """
var Ill, Test, Retest
param p, s, f
network
  P(Ill) = p
  P(Test | Ill) = s
  P(Test | ~Ill) = f
  P(Retest | Ill) = s
  P(Retest | ~Ill) = 1/10
end
"""


@pytest.mark.parametrize("expand", [False, True])
def test_symbolic_tables(tmp_path, expand):
    (tmp_path / "test.cil").write_text(SYMBOLIC)
    p, s, f = sympy.symbols("p s f")
    result = cilogic.derive(tmp_path / "test.cil", "P(Ill | Test & Retest)", expand=expand)
    assert sympy.cancel(result.value - p * s**2 / (p * s**2 + (1 - p) * f / 10)) == 0
    assert {"p >= 0", "1 - p >= 0"} < set(result.conditions)
    assert result.conditions[-1].endswith("> 0")
    assert r"\frac" in result.latex
    assert result.cross_check() == "passed"
    assert cilogic.check(text=result.script(), strict=expand).verdict == "valid"
    assert cilogic.check(text=result.script().replace("s^2", "s^3", 1)).verdict == "invalid"


def test_a_symbolic_answer_is_in_lowest_terms(tmp_path):
    (tmp_path / "test.cil").write_text(SYMBOLIC)
    result = cilogic.derive(tmp_path / "test.cil", "P(Test | Ill & Retest)")
    assert (result.value, result.conditions[-1]) == (sympy.Symbol("s"), "p*s > 0")
