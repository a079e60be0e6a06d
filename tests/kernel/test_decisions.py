"""Each guard of MEU and MPE, with the false or empty claim that it stops beside a sound twin."""

from fractions import Fraction

import numpy as np
import pytest

import cilogic
from cilogic.kernel import Context, Derivation, Rejection
from cilogic.kernel.decisions import elimination, strategies
from cilogic.kernel.decisions.explanations import likeliest, maximum
from cilogic.logic.formulas import And
from cilogic.logic.influence import InfluenceDiagram, Utility
from cilogic.syntax.vocabulary import Vocabulary
from cilogic.systems import system
from tests.kernel.steps import code_of

# D sees S, which tells something of H. It causes W. Matching H is worth 10, and W costs 1.
DIAGRAM = cilogic.load_diagram(
    text="""network
      P(H) = 0.5
      P(S | H) = 0.8
      P(S | ~H) = 0.2
      P(W | D) = 0.5
      P(W | ~D) = 0
      P(Never) = 0
      decision D knowing S
      utility 10 if D <-> H
      utility -1 if W
    end"""
)
NAMES = DIAGRAM.network.by_name
BEST = ("P(D | S) = 1", "P(~D | ~S) = 1")


def formula(text):
    return cilogic.parse_formula(text, Vocabulary(network=DIAGRAM.network))


def utility(given=""):
    condition = f" | {given}" if given else ""
    return f"10*P(D <-> H{condition}) - P(W{condition})"


def outcome(context, goal, rule, cited):
    derivation = Derivation(context)
    try:
        lines = [derivation.add(each, "Premise" if each in context.premises else "Ax") for each in cited]
        derivation.add(goal, rule, *lines)
    except Rejection as rejection:
        return rejection.code
    proof = derivation.finish(goal)
    assert proof.uses_network and proof.premises_used == context.premises
    return "accepted"


@pytest.mark.parametrize(
    ("claim", "order", "rows", "expected"),
    [
        (f"{utility()} <= 7.75", "H W D S", (), "accepted"),
        (f"{utility()} <= 8", "W H D S Never", (), "accepted"),
        ("-P(W) + 10*P(D <-> H) <= 7.75", "H W D S", (), "accepted"),
        (f"{utility()} <= 7.7", "H W D S", (), "meu-value"),
        (f"{utility()} < 7.75", "H W D S", (), "meu-form"),
        (f"{utility()} >= 7.75", "H W D S", (), "meu-form"),
        (f"{utility()} <= 7.75 & P(H) = 1", "H W D S", (), "meu-form"),
        ("10*P(D <-> H) <= 7.75", "H W D S", (), "meu-term"),
        ("10*K1(D <-> H) - K1(W) <= 7.75", "H W D S", (), "meu-term"),
        # Summing S out first would hide it from D, and give too low a bound.
        (f"{utility()} <= 5", "H W S D", (), "meu-order"),
        # Leaving H in shows it to D. That bound is true, but no strategy attains it.
        (f"{utility()} <= 9.75", "W D H S", (), "accepted"),
        (f"{utility()} = 9.75", "W D H S", BEST, "meu-not-best"),
        (f"{utility()} = 9.75", "W D H S", ("P(D | H) = 1", "P(~D | ~H) = 1"), "meu-row"),
        (f"{utility()} <= 100", "H D W S", (), "meu-effect"),
        (f"{utility()} <= 100", "H W D", (), "order-incomplete"),
        (f"{utility()} <= 100", "H D S", (), "order-incomplete"),
        (f"{utility()} <= 100", "H W H D S", (), "order-citation"),
        (f"{utility()} = 7.75", "H W D S", BEST, "accepted"),
        (f"{utility()} = 8", "H W D S", BEST, "meu-value"),
        (f"{utility()} = 7.75", "H W D S", BEST[:1], "meu-not-best"),
        (f"{utility()} = 7.75", "H W D S", (*BEST, "P(~D | S) = 1"), "meu-rows-clash"),
        (f"{utility()} = 7.75", "H W D S", ("P(D | S) = 0.9", BEST[1]), "meu-row"),
        (f"{utility()} = 7.75", "H W D S", ("P(D | S) <= 1", BEST[1]), "meu-row"),
        (f"{utility()} = 7.75", "H W D S", ("K1(D | S) = 1", BEST[1]), "meu-row"),
        (f"{utility()} = 7.75", "H W D S", ("P(D or H | S) = 1", BEST[1]), "meu-row"),
        (f"{utility()} = 7.75", "H W D S", ("P(P(D) > 0 | S) = 1", BEST[1]), "meu-row"),
        (f"{utility()} = 7.75", "H W D S", ("P(D | ~S & S) = 1", BEST[1]), "not-an-assignment"),
        (f"{utility('S')} = 7.5 & P(S) > 0", "H W D S", ("P(D) = 1",), "accepted"),
        (f"{utility('S')} = 7.5 & P(S) > 0.9", "H W D S", ("P(D) = 1",), "meu-term"),
        (f"{utility('S or H')} <= 100", "H W D S", (), "not-an-assignment"),
        # A strategy can make its own effect, or its own choice, a sign of good news.
        (f"{utility('~W')} <= 100", "H W D S", (), "meu-effect"),
        (f"{utility('D')} <= 4.5", "H W D S", (), "meu-evidence"),
        (f"{utility('Never')} = 0 & P(Never) > 0", "H W D S Never", BEST, "impossible-evidence"),
    ],
)
def test_meu(claim, order, rows, expected):
    premises = tuple(map(formula, rows))
    cited = [*(DIAGRAM.markov_axiom(NAMES[name]) for name in order.split()), *premises]
    assert outcome(Context(system("decision"), premises, diagram=DIAGRAM), formula(claim), "MEU", cited) == expected


def test_a_decision_has_a_markov_axiom_and_no_table():
    context = Context(system("decision"), diagram=DIAGRAM)
    assert outcome(context, formula("I(D, {H, S, Never} | S)"), "Ax", []) == "accepted"
    assert outcome(context, formula("I(D, {H, S, Never})"), "Ax", []) == "ax-markov"
    assert outcome(context, formula("I(D, {H, S, Never, W} | S)"), "Ax", []) == "ax-markov"
    assert outcome(context, formula("P(D) = 0.5"), "Ax", []) == "no-network"
    assert outcome(Context(system("decision")), formula(f"{utility()} <= 8"), "MEU", []) == "no-diagram"
    axioms = list(DIAGRAM.table_axioms())
    assert len(axioms) == 12 and formula("P(W | D) = 0.5") in axioms and formula("P(D) = 0.5") not in axioms


def test_only_whole_markov_axioms_are_cited():
    cited = [formula("I(H, S)"), *(DIAGRAM.markov_axiom(NAMES[name]) for name in "WDS")]
    context = Context(system("decision"), (cited[0],), diagram=DIAGRAM)
    assert outcome(context, formula(f"{utility()} <= 8"), "MEU", cited) == "order-citation"


def test_a_diagram_has_utilities_of_events_over_its_own_nodes():
    for event, code in ((formula("P(H) > 0"), "no-utility"), (cilogic.parse_formula("Other"), "missing-table")):
        with pytest.raises(cilogic.InputError) as refusal:
            InfluenceDiagram(DIAGRAM.network, DIAGRAM.knows, [Utility(Fraction(1), event)])
        assert refusal.value.code == code


def explained(assignment, evidence, value, order):
    network = DIAGRAM.network
    pairs = [tuple((NAMES[name], at) for name, at in values.items()) for values in (assignment, evidence)]
    cited = [network.markov_axiom(NAMES[name]) for name in order.split()]
    return outcome(Context(system("decision"), (), network), likeliest(network, *pairs, Fraction(value)), "MPE", cited)


@pytest.mark.parametrize(
    ("assignment", "evidence", "value", "order", "expected"),
    [
        ({"H": 0}, {"S": 0}, "0.8", "S H", "accepted"),
        ({"H": 1}, {"S": 0}, "0.2", "S H", "mpe-not-likeliest"),
        ({"H": 1}, {"S": 0}, "0.8", "S H", "mpe-not-likeliest"),
        ({"H": 0}, {"S": 0}, "0.4", "S H", "mpe-value"),
        ({"S": 0}, {}, "0.5", "H S", "accepted"),
        # A maximum inside a sum is only a bound.
        ({"S": 0}, {}, "0.8", "S H", "mpe-not-likeliest"),
        ({"S": 0}, {}, "0.8", "S", "order-incomplete"),
        ({"S": 0}, {"S": 1}, "1", "H S", "mpe-form"),
        ({"H": 0}, {"Never": 0}, "0", "H Never", "impossible-evidence"),
    ],
)
def test_mpe(assignment, evidence, value, order, expected):
    assert explained(assignment, evidence, value, order) == expected


def test_mpe_states_no_more_than_its_bound():
    network, (hidden, seen) = DIAGRAM.network, (NAMES["H"], NAMES["S"])
    goal = likeliest(network, ((hidden, 0),), ((seen, 0),), Fraction("0.8"))
    context, cited = Context(system("decision"), (), network), list(map(network.markov_axiom, (seen, hidden)))
    assert outcome(context, goal, "MPE", cited) == "accepted"
    assert outcome(context, And(goal, formula("P(H) = 1")), "MPE", cited) == "mpe-form"
    assert outcome(context, formula("P(H | S) = 0.8"), "MPE", cited) == "mpe-form"
    assert outcome(context, goal, "MPE", [*cited, formula("P(H) = 0.5")]) == "order-citation"
    assert maximum(network, ((seen, 0),), frozenset([hidden]), (seen, hidden))[:2] == (Fraction("0.4"), Fraction("0.5"))


def test_a_guess_is_no_node():
    """Or it could not be independent of the network, and the bound would say nothing."""
    network = cilogic.check(text="network\nP(A) = 0.3\nP(guess_A) = 0.6\nend\n").scripts[0].network
    goal = likeliest(network, ((network.by_name["A"], 1),), (), Fraction("0.7"))
    assert goal == cilogic.parse_formula("P(~A) = 0.7 & (I(guess__A, {A, guess_A}) -> P(A <-> guess__A) <= 0.7)")


def test_tables_with_parameters_cannot_be_compared(tmp_path):
    (tmp_path / "p.cil").write_text("param p\nnetwork\n P(H) = p\nend\n", encoding="utf-8")
    network, hidden = cilogic.load_network(tmp_path / "p.cil"), NAMES["H"]
    goal = likeliest(network, ((hidden, 0),), (), Fraction(1))
    assert outcome(Context(system("decision"), (), network), goal, "MPE", [network.markov_axiom(hidden)]) == "mpe-form"
    with pytest.raises(cilogic.InputError, match="not parameters"):
        InfluenceDiagram(network, {}, [Utility(Fraction(1), formula("H"))])


@pytest.mark.parametrize(("limit", "size"), [("MAX_BYTES", 4 * 80 + 2 * 81), ("MAX_AXES", 2)])
def test_the_limits_of_one_elimination(limit, size, monkeypatch):
    """The products have 4 entries of 3 bits, and then 2 entries of 5 bits."""
    order = [NAMES["S"], NAMES["H"]]
    for allowed, expected in ((size, "accepted"), (size - 1, "proof-too-large")):
        monkeypatch.setattr(elimination, limit, allowed)
        assert code_of(elimination.eliminate, [DIAGRAM.network.nodes[each] for each in order], {}, order) == expected


def test_all_the_utilities_share_one_limit(monkeypatch):
    for allowed, expected in ((4 + 2, "accepted"), (5, "proof-too-large")):
        monkeypatch.setattr(strategies, "MAX_SITUATIONS", allowed)
        assert code_of(strategies.induction.__wrapped__, DIAGRAM, (), tuple(map(NAMES.get, "HWDS"))) == expected


def test_what_a_prover_reads_of_backward_induction():
    best = strategies.induction(DIAGRAM, (), tuple(map(NAMES.get, "HWDS")))
    axes, is_best, mass, worth = best.choices[NAMES["D"]]
    assert axes == (NAMES["D"], NAMES["S"]) and is_best.tolist() == [[True, False], [False, True]]
    assert (worth * Fraction(1, best.unit) / mass).tolist() == [[7.5, 1.5], [2, 8]]
    with pytest.raises(ValueError, match="read-only"):  # the kernel reads the same array later
        is_best[0, 1] = True


def test_an_array_is_narrowed_only_where_all_its_layers_agree():
    assert elimination.narrowed(np.array([[1, 2], [1, 2]], object)).tolist() == [[1, 2]]
    assert elimination.narrowed(np.array([[1, 2], [1, 3]], object)).tolist() == [[1, 2], [1, 3]]
