"""`--digits`, joint tables, all marginals in two passes, and `--timeout`."""

from fractions import Fraction
from itertools import product
from random import Random

import numpy as np
import pytest

import cilogic
from cilogic.elaborate.strict import strict_proof
from cilogic.kernel import RULES
from cilogic.kernel.tables.rounded import PRECISION, Rounded
from cilogic.logic.formulas import Likelihood, atom, literal
from cilogic.logic.variables import Variable
from cilogic.provers.networks import orders, planning
from cilogic.provers.networks.ancestry import Ancestry
from cilogic.provers.networks.frontier import frontier_plan
from cilogic.solvers.deadline import Deadline
from tests.networks.examples import brute_force, hidden_chain, ladder, random_network, with_random_tables
from tests.networks.test_derive import SYMBOLIC, random_query
from tests.soundness import enclosures

QUERY, VALUE = "P(tub=yes | asia=yes, dysp=yes)", Fraction(3160, 36011)


@pytest.fixture
def by_factors(monkeypatch):
    monkeypatch.setattr(planning, "CLASS_SIZED", 0)
    monkeypatch.setattr(planning, "_EXPANDABLE", 0)


def test_every_enclosure_holds_the_exact_value():
    outcomes = enclosures.run(range(200))
    assert outcomes.keys() <= {"held", "held, without doubles", "undefined"}
    assert outcomes["held"] > 150 and outcomes["undefined"] > 5


@pytest.mark.parametrize("fault", enclosures.FAULTS)
def test_that_fails_without_each_safeguard(fault):
    assert enclosures.run(range(40), fault)["WRONG in a stated enclosure"] > 0


@pytest.mark.parametrize("digits", [1, 9, 13, 40])
def test_the_command(command, digits):
    result = command("derive", "asia", QUERY, "--digits", str(digits), "-o", "p.cil", "--json").json
    lower, upper = Fraction(result["lower"]), Fraction(result["upper"])
    assert lower <= VALUE <= upper and (upper - lower) * 10**digits <= lower
    assert "value" not in result and (result["verdict"], result["cross_check"]) == ("proved", "passed")
    assert result["theorems"][0]["goal"].endswith("& P(asia=yes & dysp=yes) > 0")
    assert command("check", "p.cil").status == command("expand", "p.cil", "-o", "strict.cil").status == 0
    assert command("check", "--strict", "strict.cil").status == 0


def test_in_python():
    result, exact = (cilogic.derive("asia", QUERY, digits=digits) for digits in (9, None))
    assert result.value is None and result.lower < VALUE < result.upper and exact.lower == exact.upper == VALUE
    assert float(result) == pytest.approx(float(exact), rel=1e-9)
    lower, upper = cilogic.marginals("asia", {"smoke": "no"}, digits=9).marginals["bronc"]["yes"]
    assert lower < Fraction(3, 10) < upper
    with pytest.raises(TypeError, match="not one number"):
        float(cilogic.marginals("asia"))
    assert cilogic.derive("asia", "P(smoke | lung=yes, either=no)", digits=9).verdict == "undefined"
    assert cilogic.derive("asia", "P(either | lung or tub)", digits=9).upper == 1
    assert cilogic.derive("asia", QUERY, digits=9, expand=True).proof.context.strict


def test_any_query_is_enclosed_saved_cross_checked_traced_and_expanded(by_factors):
    for seed in range(60):
        random = Random(seed)
        network = random_network(random, random.randint(1, 5), most_parents=2)
        query = random_query(random, network)
        result, value = (
            cilogic.derive(network, cilogic.show(query), digits=9),
            brute_force(network, query.event, query.given),
        )
        assert result.verdict == "undefined" if value is None else result.lower <= value <= result.upper, seed
        assert result.cross_check() == "passed" and cilogic.check(text=result.script()).verdict == "valid", seed
        if seed < 12:
            assert not any(RULES[rule].makes_table for rule in strict_proof(result.proof).rules_used)


@pytest.mark.parametrize("ending", ["html", "tex", "md"])
def test_traces_show_rounded_factors(by_factors, command, tmp_path, ending):
    shown = command("derive", "asia", QUERY, "--digits", "9", "-o", "p.cil", "--trace", "--detail", "rules").out
    assert "table f(" in shown and "Rounded to 6 digits" in shown and "multiply, and sum out" in shown
    assert command("trace", "p.cil", "-o", f"p.{ending}").status == 0
    assert "eliminate" in (tmp_path / f"p.{ending}").read_text()


@pytest.mark.parametrize(("writer", "reader"), [(1, -1), (-1, 1)])
def test_a_saved_proof_checks_on_a_machine_that_rounds_the_other_way(monkeypatch, writer, reader):
    def rounding(direction, real=Rounded.times):
        def times(self, other, shape):
            found = real(self, other, shape)
            found.entries = np.asarray(found.entries * (1 + direction * self.entries.shape[2] / PRECISION))
            return found

        return times

    network, query = hidden_chain(Random(0), 60)
    machines = rounding(writer), rounding(reader)
    monkeypatch.setattr(Rounded, "times", machines[0])
    script = cilogic.derive(network, f"P(H3 or H4 |{query.partition('|')[2]}", digits=9).script()
    monkeypatch.setattr(Rounded, "times", machines[1])
    assert "by round" in script and cilogic.check(text=script).verdict == "valid"


def test_the_cross_check_notices_a_wrong_rounded_table(command, monkeypatch):
    monkeypatch.setattr(Rounded, "roundings", property(lambda _: 0, lambda *_: None))
    result = command("derive", "asia", QUERY, "--digits", "3", "--json")
    assert (result.status, result.json["errors"][0]["code"]) == (4, "cross-check-failed")


@pytest.mark.parametrize("digits", [None, 9])
def test_two_passes_agree_with_brute_force(by_factors, monkeypatch, digits):
    monkeypatch.setattr("cilogic.provers.networks.likelihoods._FEW_GROUPS", 0)
    used = set()
    for seed in range(24):
        random = Random(seed)
        network = random_network(random, 6, zeros=0.1, most_parents=seed % 4)
        observed = random.sample(network.variables, seed % 3)
        given = atom({each: random.randrange(len(each.values)) for each in observed}) if observed else None
        result = cilogic.marginals(network, given and cilogic.show(given), digits=digits)
        assert (result.verdict == "undefined") == (given is not None and brute_force(network, given) == 0)
        used |= result.proof.rules_used
        for name, distribution in result.marginals.items():
            found = next(iter(distribution.values()))
            lower, upper = found if digits else (found, found)
            assert lower <= brute_force(network, literal(network.by_name[name], 0), given) <= upper, seed
        assert result.cross_check() == "passed" and cilogic.check(text=result.script()).verdict == "valid", seed
    assert "eliminate" in used and not used & {"chain", "combine"}


@pytest.mark.parametrize("digits", [None, 9])
def test_the_marginals_of_a_chain_take_linearly_many_steps(digits):
    short, long = (cilogic.marginals(hidden_chain(Random(0), n)[0], "O1, ~O9", digits=digits) for n in (50, 500))
    assert long.steps < 11 * short.steps


def test_the_marginals_of_a_network_too_wide_to_take_whole():
    random, roots = Random(0), [Variable(f"R{index}", "abcd") for index in range(20)]
    pairs = [[one, other] for at, one in enumerate(roots) for other in roots[:at]]
    network = with_random_tables(
        random, dict.fromkeys(roots, ()) | {Variable(f"S{at}"): pair for at, pair in enumerate(pairs)}
    )
    lower, upper = cilogic.marginals(network, "S0", digits=9).marginals["S7"]["true"]
    assert lower <= cilogic.marginals(network, "S0").marginals["S7"]["true"] <= upper
    with pytest.raises(cilogic.LimitError, match="even in floating point"):
        cilogic.derive(network, f"P(R0=a | {', '.join(f'S{at}' for at in range(len(pairs)))})")


@pytest.mark.parametrize("digits", [None, 9])
def test_a_joint_table(digits):
    x, y, a = Variable("X", "abc"), Variable("Y", ["u", "v w"]), Variable("A")
    network = with_random_tables(Random(0), {x: [], y: [x], a: [x, y]})
    table = cilogic.derive(network, "P(Y, X | A)", digits=digits).distribution
    for first, second in product(range(2), range(3)):
        found = table[y.values[first]][x.values[second]]
        lower, upper = found if digits else (found, found)
        assert lower <= brute_force(network, atom({y: first, x: second}), literal(a)) <= upper
    fields = cilogic.derive(network, "P(A, X)", digits=digits).to_json()
    assert fields["variables"] == ["A", "X"] and list(fields["distribution"]["false"]) == ["a", "b", "c"]


def test_letters_make_an_event_unless_they_stand_in_braces():
    event, table = (cilogic.derive("asia", f"P({names} | xray)") for names in ("lung, tub", "{lung, tub}"))
    assert table.distribution["yes"]["yes"] == event.value and table.query == "P({lung, tub} | xray=yes)"


@pytest.mark.parametrize(
    ("network", "query", "options", "code"),
    [
        ("asia", QUERY, ["--digits", "0"], "bad-digits"),
        ("asia", QUERY, ["--digits", "1001"], "bad-digits"),
        ("asia", QUERY, ["--timeout", "0"], "bad-timeout"),
        ("asia", "P({lung, lung})", [], "syntax"),
        ("test.cil", "P(Ill | Test)", ["--digits", "9"], "bad-digits"),
    ],
)
def test_bad_requests(command, tmp_path, network, query, options, code):
    (tmp_path / "test.cil").write_text(SYMBOLIC)
    result = command("derive", network, query, *options, "--json")
    assert (result.status, result.json["errors"][0]["code"]) == (2, code)


@pytest.mark.parametrize("options", [[QUERY], [QUERY, "--digits", "9"], ["--marginals"]])
def test_a_timeout_is_unknown_and_writes_nothing(command, tmp_path, options):
    result = command("derive", "asia", *options, "--timeout", "1e-9", "-o", "p.cil", "--json")
    assert (result.status, result.json["verdict"]) == (3, "unknown") and not (tmp_path / "p.cil").exists()
    assert command("derive", "asia", *options, "--timeout", "600").status == 0


def test_slow_work_is_announced_once_before_it_starts(monkeypatch):
    network, heard = ladder(Random(0), 12, opposite=False), []
    cilogic.derive(network, "P(a3 | b0, ~b11)", notify=heard.append)
    assert heard == []
    monkeypatch.setattr(planning, "_SLOW", 0)
    monkeypatch.setattr(planning, "SMALL_PLAN", 0)
    cilogic.derive(network, "P(a3 or a5 | b0, ~b11)", notify=heard.append, progress=heard.append)
    assert "`digits=9`" in heard[0] and not any(isinstance(each, str) for each in heard[1:])


@pytest.mark.parametrize("digits", [None, 9])
def test_regrouped_orders_agree_with_brute_force(by_factors, monkeypatch, digits):
    monkeypatch.setattr(planning, "_READABLE", 0)
    monkeypatch.setattr(orders, "_WORTH_REGROUPING", 0)
    for seed in range(25):
        random = Random(seed)
        network = random_network(random, 7, zeros=0)
        *_, asked, observed = network.variables
        event, given = literal(asked, 0), literal(observed, 0)
        result = cilogic.derive(network, cilogic.show(Likelihood(event, given)), digits=digits)
        assert result.lower <= brute_force(network, event, given) <= result.upper, seed
        assert "eliminate" in result.proof.rules_used


def test_regrouping_finds_the_cheap_way_to_multiply_matrices(monkeypatch):
    wide = [Variable(f"W{index}", map(str, range(40))) for index in range(3)]
    first, last = Variable("First"), Variable("Last")
    parents = {first: [], wide[0]: [first], wide[1]: wide[:1], wide[2]: wide[1:2], last: wide[2:]}
    graph = Ancestry(with_random_tables(Random(0), parents), {}, [first, last])
    monkeypatch.setattr(Ancestry, "eliminate", lambda *_, **__: dict.fromkeys([2, 1, 3]))  # the middle one first
    assert max(orders.free_plan(graph, [8] * 5, orders.cost_in_doubles).products) == 40**3
    monkeypatch.setattr(orders, "_WORTH_REGROUPING", 0)
    assert max(orders.free_plan(graph, [8] * 5, orders.cost_in_doubles).products) == 2 * 40**2


def test_on_a_grid_a_frontier_beats_an_order_of_elimination(monkeypatch):
    cells = {(row, column): Variable(f"G{row}_{column}") for row in range(20) for column in range(20)}
    parents = {
        cell: [cells[at] for at in ((row - 1, column), (row, column - 1)) if at in cells]
        for (row, column), cell in cells.items()
    }
    graph = Ancestry(with_random_tables(Random(0), parents), {}, [cells[19, 19]])
    monkeypatch.setattr(orders, "_MAX_RESTARTS", 0)
    plan = orders.free_plan(graph, [4] * 400, lambda products, *_: products)
    assert sum(plan.products) <= frontier_plan(graph).entries


def test_the_timeout_covers_expansion(monkeypatch):
    def late(*arguments):
        monkeypatch.setattr(Deadline, "remaining", 0)
        return strict_proof(*arguments)

    monkeypatch.setattr("cilogic.elaborate.strict.strict_proof", late)
    assert cilogic.derive("asia", QUERY, expand=True, timeout=600).verdict == "unknown"


def test_a_long_conjunction_is_enclosed_without_a_table_of_its_variables():
    network, _ = hidden_chain(Random(0), 80)
    query = f"P({' & '.join(f'O{index}' for index in range(1, 40))} | O0)"
    result = cilogic.derive(network, query, digits=9)
    assert result.lower <= cilogic.derive(network, query).value <= result.upper
