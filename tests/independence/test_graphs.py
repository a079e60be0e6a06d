"""`graph` and `positive` in scripts, and what `derive`, `prove`, exercises and pictures make of them."""

from itertools import combinations
from pathlib import Path
from random import Random

import pytest

import cilogic
from cilogic.errors import InputError, LimitError

GRAPH = "graph A -> B, B -> C, D -> C\n"


def saved(folder, text):
    (path := folder / "graph.cil").write_text(text, encoding="utf-8")
    return path


@pytest.mark.parametrize(
    "text",
    [
        GRAPH,
        "graph A->B->C<-D",
        "graph\u00a0A -> B -> C <- D",
        "Graph A → B; B → C; C ← D  # a comment",
        'graph A -> "B",\n  B -> C,\n  D -> C, A -> B',
        "graph A -> B ->\n  C <- D",
    ],
)
def test_spellings(tmp_path, text):
    listed = cilogic.independences(saved(tmp_path, text)).independences
    assert sorted(listed) == ["I(A, C | B)", "I(A, D)", "I(D, B)"]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("graph A -> B, B -> A", "cycle"),
        ("graph A -> A", "cycle"),
        ("graph A ->", "syntax"),
        ("graph A B", "syntax"),
        ("graph A -- B", "syntax"),
        ("graph A <-> B", "syntax"),
        (GRAPH + GRAPH, "syntax"),
        ("network asia\n" + GRAPH, "syntax"),
        (GRAPH + "assume I(A, E)", "unknown-name"),
        ("graph " + ", ".join(f"A{at} -> B" for at in range(20)), "graph-too-large"),
        ("graph " + ", ".join(f"A{at}" for at in range(1001)), "graph-too-large"),
        ("theorem t\nshow I(A, B)\npositive", "syntax"),
    ],
)
def test_refusals(text, code):
    error = cilogic.check(text=text).errors[0]
    assert error.code == code and error.place.line


def test_derive(command, tmp_path):
    saved(tmp_path, GRAPH)
    answer = command("derive", "graph.cil", "I(A, {C, D} | B)", "-o", "proof.cil", "--json")
    assert (answer.status, answer.json["theorems"][0]["domains"]) == (0, "any")
    assert command("check", "proof.cil").status == 0
    answer = command("derive", "graph.cil", "I(A, D | C)", "--json")
    assert (answer.status, answer.json["verdict"], answer.json["path"]) == (1, "refuted", ["A", "B", "C", "D"])
    assert len(answer.json["model"]) == 4
    assert "open path: A -> B -> C <- D" in command("derive", "graph.cil", "I(A, D | C)").out
    assert command("derive", "graph.cil", "--independences", "--json").json["independences"]
    assert command("derive", "graph.cil", "I(A, D)", "--independences").status == 2


@pytest.mark.parametrize("ask", [lambda path: cilogic.derive(path, "P(A)"), cilogic.marginals, cilogic.load_network])
def test_a_graph_has_no_numbers(tmp_path, ask):
    with pytest.raises(InputError):
        ask(saved(tmp_path, GRAPH))
    assert cilogic.prove("P(A) = 1/2", source=tmp_path / "graph.cil").verdict == "refuted"


def random_graph(random, size):
    names = random.sample([f"N{at}" for at in range(size)], size)
    arrows = [f"{one} -> {other}" for one, other in combinations(names, 2) if random.random() < 2.5 / size]
    return names, "graph " + ", ".join(random.sample(names + arrows, size + len(arrows)))


@pytest.mark.parametrize(("seed", "size"), [(0, 5), (1, 8), (2, 12), (3, 25)])
def test_every_statement_is_proved_or_has_a_countermodel(tmp_path, seed, size):
    random, seen = Random(seed), set()
    names, text = random_graph(random, size)
    path = saved(tmp_path, f"var {names[0]} in {{a, b, c}}\n{text}")
    for _ in range(12):
        one, other, *given = random.sample(names, random.randint(2, 5))
        query = f"I({one}, {other} | {{{', '.join(given)}}})"
        verdict = cilogic.derive(path, query).verdict
        assert cilogic.prove(query, source=path).verdict == verdict
        seen.add(verdict)
    assert seen == {"proved", "refuted"}


@pytest.mark.parametrize("seed", range(4))
def test_the_list_has_every_minimal_separator(tmp_path, seed):
    from cilogic.api.networks import load_script
    from cilogic.logic.formulas import conjuncts, independence
    from cilogic.provers.networks.separation import OpenPath, separation

    path = saved(tmp_path, random_graph(Random(seed), 6)[1])
    graph, expected = load_script(path).vocabulary.network, set()
    for pair in combinations(graph.nodes, 2):
        rest = [node for node in graph.nodes if node not in pair]
        sets = [frozenset(some) for count in range(5) for some in combinations(rest, count)]
        sets = [
            each for each in sets if not isinstance(separation(graph, independence(pair[:1], pair[1:], each)), OpenPath)
        ]
        expected |= {independence(pair[:1], pair[1:], each) for each in sets if not any(other < each for other in sets)}
    assert set(conjuncts(cilogic.independences(path).proof.goal)) == expected


def test_the_list_of_a_network_a_complete_graph_and_one_too_large(tmp_path):
    assert "I(asia, smoke)" in cilogic.independences("asia").independences
    assert "no independence" in str(cilogic.independences(saved(tmp_path, "graph A -> B")))
    with pytest.raises(LimitError):
        cilogic.independences(saved(tmp_path, "graph " + ", ".join(f"A{at}" for at in range(120))))


def test_pictures(tmp_path):
    path = saved(tmp_path, GRAPH)
    stored = Path(__file__).parents[1] / "stored" / "0.2.0" / "graph.cil"
    results = [cilogic.derive(path, "I(A, D)"), cilogic.derive(path, "I(A, C)"), cilogic.prove("I(A, D)", source=path)]
    for source in (path, stored, *results):
        assert cilogic.trace(source).dot().count("->") == 3


SHEET = """
question chain
  graph A -> B -> C
  settle I(C, A | B)
{}
question both_ways
  positive
  assume a: I(X, Y | Z)
  assume b: I(X, Z | Y)
  show I(X, {{Y, Z}})
{}
question collider
  graph A -> C <- B
  refute I(A, B | C)
{}
"""
ANSWERS = (
    "proof\n1. I(C, ND(C) | Pa(C)) by Ax\n2. I(C, A | B) by DEC 1\nqed",
    "proof\n1. I(X, {Y, Z}) by INT a, b, positive\nqed",
    "countermodel\nP(A & B & C) = 1/4\nP(A & ~B & ~C) = 1/4\nP(~A & B & ~C) = 1/4\nP(~A & ~B & C) = 1/4\nend",
)


def test_exercises():
    assert cilogic.check(text=SHEET.format(*ANSWERS)).verdict == "valid"
    copies = "countermodel\nP(A & B & C) = 1/2\nP(~A & ~B & C) = 1/2\nend"
    assert [error.code for error in cilogic.check(text=SHEET.format(*ANSWERS[:2], copies)).errors] == ["model-premise"]
    assert cilogic.check(text=SHEET.replace("  positive\n", "").format(*ANSWERS)).verdict == "invalid"


def test_a_sheet_is_handed_out_and_graded(tmp_path):
    (sheet := tmp_path / "sheet.cil").write_text(SHEET.format("", "", ""))
    assert "The graph is A -> C, B -> C." in cilogic.trace(sheet).text()
    (answer := tmp_path / "answer.cil").write_text(SHEET.format(*ANSWERS))
    (marked,) = cilogic.grade(sheet, answer).to_json()["submissions"]
    assert marked["score"] == marked["max_score"] > 0


def test_a_lemma_with_positive_serves_other_variables():
    lemma = "theorem both\npositive\nassume a: I(X, Y | Z)\nassume b: I(X, Z | Y)\nshow I(X, {Y, Z})\n" + ANSWERS[1]
    use = "theorem use\npositive\nassume a: I(A, B | C)\nassume b: I(A, C | B)\nshow I(A, {B, C})\n"
    assert cilogic.check(text=f"{lemma}\n{use}proof\n1. I(A, {{B, C}}) by both a, b, positive\nqed").verdict == "valid"


def test_positive_in_a_file_reaches_every_question(tmp_path):
    path = saved(tmp_path, "positive\nassume I(X, Y | Z)\nassume I(X, Z | Y)\n")
    assert cilogic.prove("I(X, Y)", source=path).verdict == "proved"
    assert cilogic.prove("P(X & W) > 0", source=path).verdict == "proved"


def test_names_in_any_script(tmp_path):
    assert cilogic.derive(saved(tmp_path, "graph Дождь -> 道 <- Déšť"), "I(Дождь, Déšť)").verdict == "proved"


def test_variables_may_keep_these_names():
    text = "theorem t\nassume h: P(graph &\n positive) = 1\nshow P(\ngraph & positive) = 1\nproof\n"
    assert cilogic.check(text=text + "1. P(graph & positive) = 1 by h\nqed").verdict == "valid"
