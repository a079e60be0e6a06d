import pytest

import cilogic

COMPLEMENT = """\
theorem complement
  show P(~A) = 1 - P(A)
proof
  1. P(true) = P(true & A) + P(true & ~A)   by QU3
  2. P(true) = 1                            by QU2
  3. true & A <-> A                         by Prop
  4. P(true & A) = P(A)                     by QUGen 3
  5. true & ~A <-> ~A                       by Prop
  6. P(true & ~A) = P(~A)                   by QUGen 5
  7. P(~A) = 1 - P(A)                       by Ineq 1, 2, 4, 6
qed
"""
SCREENING = """\
theorem screening
  assume indep: I(B, A | C)
  assume row: P(A | C) = 0.3
  show P(A | B & C) = 0.3
proof
  1. I(A, B | C)          by SYM indep
  2. P(A | B & C) = 0.3   by IND 1, row
qed
"""


def theorem(goal, reason, *premises, name="use"):
    assumed = "".join(f"assume h{index}: {premise}\n" for index, premise in enumerate(premises, 1))
    return f"theorem {name}\n{assumed}show {goal}\nproof\n1. {goal} by {reason}\nqed\n"


def errors(text):
    return [(error.place.line, error.code) for error in cilogic.check(text=text, feedback=False).errors]


def codes(text):
    return [code for _, code in errors(text)]


def test_a_valid_script_reports_its_system_and_premises():
    result = cilogic.check(text="assume unused: P(B) = 1\n" + SCREENING + COMPLEMENT)
    found = [(theorem["system"], len(theorem["premises"])) for theorem in result.to_json()["theorems"]]
    assert (result.verdict, found) == ("valid", [("bn", 2), ("meas", 0)])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_proof_as_people_type_it(command, tmp_path, encoding):
    text = COMPLEMENT.replace("true & A <->", "⊤\t∧ A  ⇔").replace("QUGen 3", "qugen(3)  # why").replace("2. ", "2) ")
    text = text.replace("by Ineq 1, 2, 4, 6", "\n\n   by INEQ 6 4,\n 1-2").replace("  ", "\u00a0 ")
    (tmp_path / "a.cil").write_bytes(text.replace("\n", " \r\n").encode(encoding))
    assert command("check", "a.cil").status == 0


def test_every_bad_line_is_reported_in_one_run():
    text = COMPLEMENT.replace("= 1   ", "= 2   ").replace("QUGen 3", "QUGen 5").replace("<-> ~A  ", "<-> A  ")
    expected = [(5, "qu2-form"), (7, "bad-citation"), (8, "prop-not-tautology"), (9, "qugen-conclusion")]
    assert errors(text) == [*expected, (10, "ineq-invalid")]


def test_a_rejection_says_what_the_rule_expected():
    (error,) = cilogic.check(text=SCREENING.replace("SYM indep", "SYM indep\n 1a. I(C, A) by SYM indep")).errors
    assert "expected `I(A, B | C)`" in error.message


def test_a_gap_fails_the_file_but_the_other_lines_are_checked(command, tmp_path):
    (tmp_path / "a.cil").write_text(COMPLEMENT.replace("by QU2", "by ?").replace("QUGen 5", "QUGen 3"))
    result = command("check", "a.cil", "--json")
    assert (result.status, result.json["verdict"]) == (1, "invalid")
    assert [(error["line"], error["code"]) for error in result.json["errors"]] == [(5, "gap"), (9, "qugen-conclusion")]


def test_a_last_line_that_is_not_the_goal_shows_both():
    (error,) = cilogic.check(text=COMPLEMENT.replace("show P(~A) = 1 - P(A)", "show P(~A) = P(A)")).errors
    assert "`P(~A) = 1 - P(A)`" in error.message and "`P(~A) = P(A)`" in error.message


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", ["no-theorems"]),
        ("# nothing\nvar A\nassume A", ["no-theorems"]),
        ("theorem t\nshow A", ["no-proof"]),
        ("theorem t\nshow A\nproof\nqed", ["no-proof"]),
        (COMPLEMENT.replace("qed", ""), ["syntax"]),
        (COMPLEMENT.replace("  show P(~A) = 1 - P(A)\n", ""), ["syntax"]),
        (COMPLEMENT.replace("P(true) = 1 ", "P(true) =  "), ["syntax"]),
        (COMPLEMENT.replace("  2. ", "  assume false\n  2. "), ["syntax"]),
        (COMPLEMENT.replace("  2. ", "  1. "), ["repeated-label", "bad-citation"]),
        (COMPLEMENT.replace("1, 2, 4, 6", "7"), ["bad-citation"]),
        (COMPLEMENT.replace("QU3", "QU4"), ["unknown-rule"]),
        (COMPLEMENT + COMPLEMENT, ["repeated-name"]),
        ("system meas\n" + SCREENING, ["rule-not-in-system", "rule-not-in-system"]),
        ("system mesa\n" + COMPLEMENT, ["unknown-system"]),
        ("var A\nvar A in {x, y}\n" + COMPLEMENT, ["redeclared"]),
        ("var A in {x, x}\n" + COMPLEMENT, ["syntax"]),
        ('network "nowhere.bif"\n' + COMPLEMENT, ["missing-network"]),
        ('import "nowhere.cil"\n' + COMPLEMENT, ["missing-import"]),
        (SCREENING + theorem("I(A, B | C)", "SYM indep"), ["bad-citation"]),
        (SCREENING + theorem("I(B, A | C)", "Premise"), ["not-a-premise"]),
        (theorem("K1(p) = 1 -> K1(K1(p) = 1) = 1", "Intro"), ["rule-not-in-system"]),
    ],
)
def test_what_is_not_a_pass(text, expected):
    assert codes(text) == expected
    assert cilogic.check(text=text, feedback=False).exit_status in (1, 2)


@pytest.mark.parametrize(
    "use",
    [
        theorem("P(~(B & C)) = 1 - P(B & C)", "complement"),
        theorem("P(B or A) + P(~(B or A)) = 1", "complement"),
        theorem("K1(~(K2(B) > 0)) = 1 - K1(K2(B) > 0)", "complement"),
        theorem("P(C | A & B) = 0.3", "screening h2, h1", "I(A, C | B)", "P(C | B) = 0.3"),
        theorem("P(~C | A & D & B) = 0.3", "screening h1, h2", "I({A, D}, C | B)", "0.3 = P(~C | B)"),
    ],
)
def test_lemmas_apply_under_substitution_and_expand(use):
    expanded = cilogic.expand(text=COMPLEMENT + SCREENING + use)
    assert expanded.verdict == "valid"
    assert cilogic.check(text=COMPLEMENT + SCREENING + use, strict=True).verdict == "invalid"
    assert list(cilogic.check(text=expanded.text, strict=True).proofs) == ["complement", "screening", "use"]


@pytest.mark.parametrize(
    ("use", "code"),
    [
        (theorem("P(~B) = 1 - P(C)", "complement"), "lemma-mismatch"),
        (theorem("P(A | B & C) = 0.3", "screening h1", "I(B, A | C)"), "lemma-mismatch"),
        (theorem("P(A | B & C) = 0.3", "screening", "I(B, A | C)", "P(A | C) = 0.3"), "lemma-mismatch"),
        (
            theorem("P(A | B & (C or D)) = 0.3", "screening h1, h2", "I(B, A | {C, D})", "P(A | C or D) = 0.3"),
            "lemma-substitution",
        ),
        (theorem("P(A | D & C) = 0.3", "screening h1, h2", "I(B, A | C)", "P(A | C) = 0.3"), "lemma-substitution"),
        (theorem("P(~A) = 1 - P(A)", "use"), "unknown-rule"),
    ],
)
def test_unsound_applications(use, code):
    assert codes(COMPLEMENT + SCREENING + use) == [code]


def test_a_lemma_with_a_gap_proves_nothing():
    text = theorem("P(A) = 1", "?", name="wish") + theorem("P(B) = 1", "wish")
    assert codes(text) == ["gap", "lemma-unproved"]
    assert not cilogic.check(text=text).proofs


def test_the_files_premises_are_not_substituted():
    text = "assume known: P(A) = 1\n" + theorem("P(A) >= 1", "Ineq known", name="sure")
    assert codes(text + theorem("P(A) >= 1", "sure")) == []
    assert codes(text + theorem("P(B) >= 1", "sure")) == ["lemma-mismatch"]


def test_a_lemma_does_not_launder_a_premise_for_qugen():
    text = theorem("B <-> A", "Prop h1", "A <-> B", name="swap")
    text += (
        "theorem t\nassume h: C <-> D\nshow P(D) = P(C)\nproof\n1. D <-> C by swap h\n2. P(D) = P(C) by QUGen 1\nqed"
    )
    assert codes(text) == ["qugen-premise"]


def test_parameters_of_a_lemma_take_numbers():
    text = "param a\n" + theorem("2*P(A) >= 2*a", "Ineq h1", "P(A) >= a", name="double")
    assert codes(text + theorem("2*P(B) >= 2*0.3", "double h1", "P(B) >= 0.3")) == []


def test_lemmas_that_double_are_refused():
    text = theorem("A -> A", "Prop", name="l0")
    for level in range(1, 60):
        text += f"theorem l{level}\nshow A -> A\nproof\n1. A -> A by l{level - 1}\n2. A -> A by l{level - 1}\nqed\n"
    assert "lemmas-too-large" in codes(text)


def test_imports_are_found_beside_the_file_and_rechecked(command, tmp_path):
    folder = tmp_path / "work"
    folder.mkdir()
    (folder / "mine.cil").write_text(COMPLEMENT)
    (folder / "main.cil").write_text('import "mine.cil"\n' + theorem("P(~B) = 1 - P(B)", "complement"))
    assert command("check", "work/main.cil").status == 0
    (folder / "mine.cil").write_text(COMPLEMENT.replace("by QU2", "by QU1"))
    found = [
        (error["file"][-8:], error["code"]) for error in command("check", "work/main.cil", "--json").json["errors"]
    ]
    assert found == [("mine.cil", "qu1-form"), ("main.cil", "lemma-unproved")]


def test_an_imported_files_premises_do_not_come_with_it(command, tmp_path):
    (tmp_path / "lib.cil").write_text("assume wish: P(A) = 1\n" + theorem("P(A) >= 1", "Ineq wish", name="sure"))
    (tmp_path / "main.cil").write_text('import "lib.cil"\n' + theorem("P(A) >= 1", "sure"))
    assert [error["code"] for error in command("check", "main.cil", "--json").json["errors"]] == ["lemma-premise"]


@pytest.mark.parametrize(("length", "code"), [(3, "import-cycle"), (50, "imports-too-deep")])
def test_imports_end(command, tmp_path, length, code):
    for index in range(length):
        (tmp_path / f"f{index}.cil").write_text(f'import "f{(index + 1) % length}.cil"\n' + theorem("A -> A", "Prop"))
    assert [error["code"] for error in command("check", "f0.cil", "--json").json["errors"]] == [code]


def test_auto_is_checked_and_expands():
    text = theorem("P(B) >= 0.6", "auto h1, h2", "P(A) = 0.7", "P(A -> B) = 0.9")
    assert cilogic.check(text=cilogic.expand(text=text).text, strict=True).verdict == "valid"
    assert codes(text.replace("0.6", "0.61")) == ["auto-refuted"]
    assert codes(text.replace("h1, h2", "h1")) == ["auto-refuted"]


def test_many_citations_expand():
    text = theorem(
        " + ".join(f"P(A{n})" for n in range(300)) + " = 0",
        "Ineq " + " ".join(f"h{n + 1}" for n in range(300)),
        *[f"P(A{n}) = 0" for n in range(300)],
    )
    assert cilogic.check(text=cilogic.expand(text=text).text, strict=True).verdict == "valid"


def test_expand_writes_nothing_for_a_bad_script_and_spares_its_input(command, tmp_path):
    (tmp_path / "good.cil").write_text(COMPLEMENT)
    (tmp_path / "bad.cil").write_text(COMPLEMENT.replace("QU2", "?"))
    assert command("expand", "bad.cil", "-o", "out.cil").status == 1
    assert command("expand", "good.cil", "-o", "good.cil").status == 2
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bad.cil", "good.cil"]
    assert (tmp_path / "good.cil").read_text() == COMPLEMENT


def test_check_can_cross_check(command, tmp_path):
    (tmp_path / "a.cil").write_text(COMPLEMENT + SCREENING)
    assert command("check", "a.cil", "--cross-check", "--json").json["cross_check"] == "passed"


NETWORK = "var Rain\nvar Sky in {sun, cloud, fog}\nnetwork\nP(Rain) = 0.2\n{rows}\nend\n".replace("{rows}", "ROWS")
ROWS = "P(Sky=sun | Rain) = 0.1\nP(Sky=fog | Rain) = 0.2\nP(Sky=sun | ~Rain) = 0.6\nP(Sky=cloud | ~Rain) = 0.4"


def test_a_script_defines_a_network(tmp_path):
    (tmp_path / "sky.cil").write_text(NETWORK.replace("ROWS", ROWS))
    assert str(cilogic.derive(tmp_path / "sky.cil", "P(Rain | Sky=cloud)").value) == "7/23"


@pytest.mark.parametrize(
    ("rows", "code"),
    [
        (ROWS.rpartition("\n")[0], "missing-row"),
        ("P(Sky=sun | Rain) = 0.1\nP(Sky=fog | Rain) = 0.2", "missing-row"),
        (ROWS + "\nP(Rain) = 0.2", "repeated-row"),
        (ROWS + "\nP(Sky=cloud | Rain) = 0.2", "row-sum"),
        (ROWS.replace("0.6", "0.7"), "negative-entry"),
        (ROWS + "\nP(Sky=fog) = 0", "network-row"),
        (ROWS + "\nP(Sky!=fog | Rain) = 0", "network-row"),
        (ROWS.replace("= 0.1", "< 0.1"), "network-row"),
        (ROWS.replace("= 0.6", "in [0.7, 0.8]"), "row-sum"),
    ],
)
def test_bad_networks(rows, code):
    assert codes(NETWORK.replace("ROWS", rows))[0] == code


def test_an_interval_networks_axioms():
    head = "network\nP(A) in [0.4, 0.6]\nP(B | A) in [0.7, 0.9]\nP(B | ~A) = 0.1\nend\n"
    for axiom in ("P(A) in [0.4, 0.6]", "P(B | A) <= 0.9", "I(B, ND(B) | Pa(B))"):
        assert codes(head + theorem(axiom, "Ax")) == []
    assert codes(head + theorem("P(A) = 0.6", "Ax")) == ["not-a-premise"]


def test_names_cannot_drive_the_terminal(command, tmp_path):
    (tmp_path / "a.cil").write_text("theorem t\nshow \x1b[2JA\n")
    result = command("check", "a.cil")
    assert "\x1b" not in result.out + result.err and result.status == 2


def test_theorems_of_one_name_in_two_files_both_keep_their_proofs(tmp_path):
    files = [tmp_path / "A.cil", tmp_path / "B.cil"]
    for file in files:
        file.write_text(f"theorem t\nshow P({file.stem}) >= 0\nproof\n1. P({file.stem}) >= 0 by QU1\nqed")
    goals = {name: cilogic.show(proof.goal) for name, proof in cilogic.check(*files).proofs.items()}
    assert goals == {f"{file}: t": f"P({file.stem}) >= 0" for file in files}
