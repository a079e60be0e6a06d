"""`decide`: its answers against brute force, its saved proofs, and what it refuses."""

import pickle
from fractions import Fraction
from random import Random

import pytest

import cilogic
from cilogic.kernel.decisions.strategies import induction
from cilogic.provers.networks.optimal import backward_plan, time_limit
from cilogic.script.diagram_changes import with_knowledge
from cilogic.script.loading import library
from tests.decisions import diagrams

UMBRELLA = library()["examples/umbrella.cil"].read_text(encoding="utf-8").partition("\ntheorem")[0]


def random_case(random, size, decisions):
    diagram = diagrams.random_diagram(random, size, decisions)
    first = next(iter(diagram.knows))
    early = [each for each in diagram.network.variables if each in diagram.non_descendants(first)]
    evidence = {each: random.randrange(len(each.values)) for each in early if random.random() < 0.25}
    given = {each.name: each.values[value] for each, value in evidence.items()}
    return diagram, evidence, cilogic.decide(diagram, given)


def test_random_diagrams_agree_with_every_strategy():
    compared = impossible = tied = 0
    for seed in range(150):
        random = Random(seed)
        diagram, evidence, result = random_case(random, random.randint(2, 5), random.randint(1, 2))
        if diagrams.count_strategies(diagram) <= 300:
            worlds = diagrams.outcomes(diagram, evidence)
            values = [diagrams.worth(diagram, worlds, each) for each in diagrams.strategies(diagram)]
            assert result.value == (None if values[0] is None else max(values)), seed
            assert result.verdict == ("undefined" if values[0] is None else "proved")
            compared, impossible = compared + 1, impossible + (values[0] is None)
            tied += any("ties" in row for rows in (result.strategy or {}).values() for row in rows)
    assert compared > 100 and impossible > 1 and tied > 20


def test_larger_diagrams_agree_with_the_whole_tree_and_their_strategies_attain_it():
    for seed in range(40):
        random = Random(seed)
        diagram, evidence, result = random_case(random, 7, random.randint(1, 4))
        worlds = diagrams.outcomes(diagram, evidence)
        assert result.value == diagrams.rolled_back(diagram, worlds), seed
        if seed % 4 == 0:
            assert cilogic.check(text=result.script()).verdict == "valid", seed
        if result:
            assert diagrams.worth(diagram, worlds, diagrams.reported_strategy(result, random.choice)) == result.value
            for name, before, gain in result.information[:2]:
                informed = with_knowledge(diagram, [tuple(map(diagram.network.by_name.get, (name, before)))])
                assert result.value + gain == diagrams.rolled_back(informed, worlds), seed


def test_many_utilities_that_share_a_variable():
    """Their worths have different shapes, and more of them than the kernel keeps apart."""
    rows = [f"P(A{at}) = 0.{at + 1}\nutility {at + 1} if A{at} & (D <-> H)" for at in range(8)]
    text = "\n".join(["network", "P(H) = 0.7", *rows, "decision D knowing A0, A1, A2, A3, A4, A5, A6, A7", "end"])
    assert cilogic.decide(text=text).value == Fraction(7, 10) * sum(Fraction(at * at, 10) for at in range(1, 9))


def test_the_umbrella(command):
    found = command("decide", "umbrella", "--json").json
    assert (found["verdict"], Fraction(found["value"])) == ("proved", Fraction("81.2"))
    rows = [{"given": {"Forecast": True}, "choose": True}, {"given": {"Forecast": False}, "choose": False}]
    assert found["strategy"] == cilogic.decide("umbrella.cil").strategy == {"Take": rows}
    assert found["information"] == [{"variable": "Rain", "before": "Take", "worth": "49/5", "proved": False}]
    assert "  Take if Forecast\n" in command("decide", "umbrella").out
    assert cilogic.decide("umbrella", knowing="Rain").value == 91
    assert cilogic.decide("umbrella", "Forecast").value == Fraction(70 * 24 + 20 * 7, 31)


def test_the_wildcatter():
    assert cilogic.decide("wildcatter").value == Fraction("22.5")
    assert cilogic.decide("wildcatter", "~Test").value == 20
    later = cilogic.decide("wildcatter", {"Test": True, "Result": "diffuse"})
    assert (later.value, later.strategy) == (-10, {"Drill": [{"given": {}, "choose": False}]})
    assert cilogic.check(text=later.script())
    settled = cilogic.decide("wildcatter", "Test, Drill")
    assert settled.value == 10 and cilogic.check(text=settled.script())


@pytest.mark.parametrize("given", ["~Test, Result=open", "Oil=dry, Oil=wet", "Test, ~Test"])
def test_impossible_evidence_is_undefined_with_a_proof(given):
    result = cilogic.decide("wildcatter", given)
    assert (result.verdict, result.value, bool(result)) == ("undefined", None, False)
    assert cilogic.show(result.proof.goal).endswith(" = 0") and cilogic.check(text=result.script())


@pytest.mark.parametrize(
    ("name", "options", "value", "change"),
    [
        ("umbrella", ["--given", "do(Forecast)"], 70, "do(Forecast)"),  # it no longer tells anything
        ("umbrella", ["--given", "do(Take)"], 35, "do(Take)"),
        ("umbrella", ["--soft", "Rain=7,3"], 74, "soft(Rain=7,3)"),  # as if P(Rain) were 1/2: 28 + 1 + 45
        ("wildcatter", ["--given", "~Test, do(Oil=wet)"], 50, "do(Oil=wet)"),
    ],
)
def test_interventions_and_soft_evidence(command, tmp_path, name, options, value, change):
    said = command("decide", name, *options, "-o", "proof.cil").out
    assert f": {value}\n" in said.partition("this strategy")[0] and f"the diagram as changed by {change}" in said
    assert f"the new node {change}" in (tmp_path / "proof.cil").read_text(encoding="utf-8")
    assert command("check", "proof.cil").status == 0


def test_a_timeout_is_unknown(command, tmp_path):
    late = command("decide", "wildcatter", "--timeout", "1e-9", "-o", "proof.cil", "--json")
    assert (late.status, late.json["verdict"], late.json["value"]) == (3, "unknown", None)
    assert not (tmp_path / "proof.cil").exists()
    assert cilogic.decide("wildcatter", timeout=60).value == Fraction("22.5")


def test_a_timeout_stops_the_arithmetic_too():
    diagram = cilogic.load_diagram("umbrella")
    order = backward_plan(diagram, ()).order
    with time_limit(1e-9), pytest.raises(cilogic.LimitError, match="out of time"):
        induction(diagram, (), order)
    assert induction(diagram, (), order).value == Fraction("81.2")


def test_forgotten_arcs_are_added_and_reported():
    rows = ["P(A) = 0.5", "decision D knowing A", "decision E knowing D", "utility 1 if E <-> A", "utility -5 if D"]
    result = cilogic.decide(text="\n".join(["network", *rows, "end"]))
    assert result.value == 1
    assert "adds A -> E" in str(result) and "adds A -> E" in result.to_json()["notes"][0]
    assert "decision E knowing A, D" in result.script()
    assert not cilogic.decide("wildcatter").notes


def test_a_tie_is_proved_for_both_options():
    result = cilogic.decide(text="network\n P(A) = 0.5\n decision D\n utility 1 if D <-> A\nend")
    assert result.strategy == {"D": [{"given": {}, "choose": True, "ties": [False]}]}
    assert list(map(cilogic.show, result.proofs["attained"].premises_used)) == ["P(D or ~D) = 1"]
    assert "(a tie)" in str(result)


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("P(~Take | ~Forecast) = 1", "P(Take | ~Forecast) = 1", "meu-not-best"),
        ("81.2", "81.1", "meu-value"),
        ("81.2", "81.3", "meu-value"),
        ("utility 100", "utility 101", "meu-term"),
        ("100*P", "99*P", "meu-term"),
        ("P(Take | Forecast) = 1", "P(Take | Rain) = 1", "meu-row"),
        ("knowing Forecast", "knowing Forecast, Rain", "not-a-premise"),
    ],
)
def test_an_edited_proof_is_rejected(command, tmp_path, old, new, code):
    assert command("decide", "umbrella", "-o", "proof.cil").status == 0
    assert command("check", "proof.cil").status == 0
    text = (tmp_path / "proof.cil").read_text(encoding="utf-8")
    assert old in text
    assert code in diagrams.rejections(text.replace(old, new))


def test_a_worse_strategy_is_rejected_even_with_its_own_value():
    text = cilogic.decide("umbrella").script().replace("P(Take | Forecast)", "P(~Take | Forecast)")
    assert diagrams.rejections(text.replace("81.2", "70")) == ["meu-value", "meu-not-best"]


@pytest.mark.parametrize(
    ("old", "new", "code", "words"),
    [
        ("P(Rain) = 0.3", "P(Rain | Take) = 0.3\nP(Rain | ~Take) = 0.3", "cycle", "Take"),
        ("knowing Forecast", "knowing Take", "cycle", "Take -> Take"),
        ("end", "decision Walk\nend", "unordered-decisions", "in no order"),
        ("end", "decision Take\nend", "repeated-table", "twice"),
        ("end", "P(Take) = 0.5\nend", "repeated-table", "cannot have a table"),
        ("knowing Forecast", "knowing Season", "missing-table", "Season"),
        ("if Rain & Take", "if Snow", "missing-table", "Snow"),
        ("knowing Forecast", "given Forecast", "syntax", "a decision has a name"),
        ("utility 70 if", "utility 70 when", "syntax", "one number"),
        ("utility 70 if", "utility if", "syntax", "has a number"),
        ("if Rain & Take", "if P(Rain) > 0", "syntax", "an event"),
        ("P(Rain) = 0.3", "P(Rain) in [0.2, 0.3]", "network-row", "no interval"),
        ("decision Take knowing Forecast", "P(Take) = 0.5", "no-decision", "no decision"),
    ],
)
def test_an_impossible_diagram_is_refused_with_its_cause(old, new, code, words):
    head, _, tail = UMBRELLA.rpartition(old)
    with pytest.raises(cilogic.InputError) as refusal:
        cilogic.decide(text=head + new + tail)
    assert refusal.value.code == code and words in refusal.value.message and refusal.value.place.line


def test_an_error_in_a_utility_has_its_place():
    with pytest.raises(cilogic.InputError) as refusal:
        cilogic.decide(text="var A, D\nnetwork\n P(A) = 0.5\n decision D\n utility 1 if D & Snow\nend")
    assert (refusal.value.place.line, refusal.value.place.column) == (5, 19)
    with pytest.raises(cilogic.LimitError) as limit:
        cilogic.decide(text="network\n decision D\n utility 1e999999 if D\nend")
    assert (limit.value.place.line, limit.value.place.column) == (3, 10)


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"given": "Result=open"}, "bad-evidence"),
        ({"given": "Oil!=dry"}, "bad-evidence"),
        ({"knowing": "Result"}, "bad-knowing"),
    ],
)
def test_what_cannot_be_known_yet_is_refused(options, code):
    with pytest.raises(cilogic.InputError) as refusal:
        cilogic.decide("wildcatter", **options)
    assert refusal.value.code == code


def test_too_large_a_diagram_is_refused_before_any_arithmetic():
    rows = [f"P(S{at} | H) = 0.{at + 10}\nP(S{at} | ~H) = 0.5" for at in range(40)]
    known = ", ".join(f"S{at}" for at in range(40))
    text = "\n".join(["network", "P(H) = 0.5", *rows, f"decision D knowing {known}", "utility 1 if D <-> H", "end"])
    with pytest.raises(cilogic.LimitError, match="table entries"):
        cilogic.decide(text=text)


def test_the_other_provers_take_a_diagram_as_its_axioms():
    assert cilogic.prove("P(Take) >= 0.1", source="examples/umbrella.cil").verdict == "refuted"
    assert cilogic.prove("P(Rain & Forecast) = 0.24", source="examples/umbrella.cil").verdict == "proved"


def test_a_proof_is_not_written_over_its_diagram(command, tmp_path):
    (tmp_path / "mine.cil").write_text(UMBRELLA, encoding="utf-8")
    assert command("decide", "mine.cil", "-o", "mine.cil").status == 2
    assert (tmp_path / "mine.cil").read_text(encoding="utf-8") == UMBRELLA


def test_traces_show_the_induction_and_copies_are_checked_again():
    result = cilogic.decide("wildcatter")
    trace = cilogic.trace(result)
    for text in (trace.text(), trace.markdown(), trace.html(), trace.latex()):
        assert "Backward induction" in text
    assert "Drill" in trace.svg() and "<table" in result._repr_html_()
    assert pickle.loads(pickle.dumps(result.proofs["attained"])).goal == result.proofs["attained"].goal


def test_meu_is_one_rule_of_a_strict_proof(command):
    command("decide", "umbrella", "-o", "proof.cil")
    assert command("expand", "proof.cil", "-o", "strict.cil").status == 0
    assert command("check", "strict.cil", "--strict").status == 0
