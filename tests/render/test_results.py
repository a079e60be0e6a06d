"""What every result has, and the defaults that must not leave a false belief."""

import os
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest

import cilogic

ROUNDED = """network n {}
variable "Déšť" { type discrete [2] {yes, no}; }
probability ("Déšť") { table 0.5, 0.509; }
"""
USES_ROUNDED = (
    'network "n.bif"\ntheorem t\n  show P(Déšť=yes) = 500/1009\nproof\n  1. P(Déšť=yes) = 500/1009 by Ax\nqed\n'
)
IMPOSSIBLE = "var A\nparam p\nnetwork\n  P(A) = {}\nend\ntheorem t\n  show {}\nproof\n  1. {} by Ax\nqed\n"
TRANSITIVE = "I(X, Z) or I(Z, Y)", ["I(X, Y)", "I(X, Y | Z)"]


@pytest.fixture
def rounded(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("n.bif").write_text(ROUNDED, "utf-8")
    Path("uses.cil").write_text(USES_ROUNDED, "utf-8")


def everywhere(result):
    traced = cilogic.trace(result)
    texts = [str(result), " ".join(result.to_json()["notes"]), result._repr_html_().partition("<iframe")[0]]
    texts += [traced.text(), traced.html(), traced.markdown(), traced.latex(), " ".join(traced.to_json()["notes"])]
    return [*texts, result.script()] if hasattr(result, "script") and result.proofs else texts


@pytest.mark.parametrize(
    "ask",
    [
        lambda: cilogic.derive("n.bif", "P(Déšť=yes)"),
        lambda: cilogic.marginals("n.bif"),
        lambda: cilogic.prove("P(Déšť=yes) < 0.5", source="n.bif"),
        lambda: cilogic.bounds("P(Déšť=yes)", source="n.bif"),
        lambda: cilogic.sat(source="uses.cil"),
        lambda: cilogic.check("uses.cil"),
        lambda: cilogic.expand("uses.cil"),
        lambda: cilogic.trace("n.bif"),
        lambda: cilogic.evaluate(cilogic.network_structure("n.bif", {1: []}), "K1(Déšť=yes)", 0),
    ],
)
def test_a_rescaled_row_is_told_everywhere(rounded, ask):
    assert all("divided by its sum" in text for text in everywhere(ask()))


def test_a_command_prints_a_notice_once(rounded, command):
    for options in ([], ["--trace"], ["--trace", "t.md"]):
        run = command("derive", "n.bif", "P(Déšť=yes)", *options)
        assert run.err.count("divided by its sum") == 1 and "divided by its sum" not in run.out


def test_a_false_announcement_is_told_everywhere():
    result = cilogic.evaluate("muddy", "[~muddy1] K1(muddy1) = 0.123", "mmm")
    assert all("anything holds after it is announced" in text for text in everywhere(result))


def test_what_rests_on_a_prover_alone_says_so_everywhere():
    approached, conflict = cilogic.bounds("P(A)", ["P(A) > 0.3"]), cilogic.sat(["P(A) = 0.2", "P(A) = 0.3"])
    for result in (approached, conflict, cilogic.bounds("P(A)/P(B)", ["P(A) = 0.5"])):
        assert all("the kernel did not check it" in text for text in everywhere(result))
        assert "tight:" not in str(result)
    assert (approached.lower_attained, approached.upper_attained) == (False, True)
    assert not cilogic.bounds("P(A)", ["P(A) >= 0.3"]).notes


@pytest.mark.parametrize(
    ("arguments", "ask"),
    [
        (["prove", "P(A) > 2"], lambda: cilogic.prove("P(A) > 2")),
        (["prove", "P(A) < 2"], lambda: cilogic.prove("P(A) < 2")),
        (["sat", "-a", "P(A) > 2"], lambda: cilogic.sat(["P(A) > 2"])),
        (["bounds", "P(A | false)"], lambda: cilogic.bounds("P(A | false)")),
        (["derive", "asia", "I(tub, lung | either)"], lambda: cilogic.derive("asia", "I(tub, lung | either)")),
        (["derive", "asia", "P(tub & ~either)"], lambda: cilogic.derive("asia", "P(tub & ~either)")),
        (["check", "absent.cil"], lambda: cilogic.check("absent.cil")),
        (["eval", "muddy", "~muddy1", "--state", "mmm"], lambda: cilogic.evaluate("muddy", "~muddy1", "mmm")),
        (["eval", "muddy", "K1(muddy1)", "--state", "mmm"], lambda: cilogic.evaluate("muddy", "K1(muddy1)", "mmm")),
    ],
)
def test_a_result_is_true_when_its_command_succeeds(command, arguments, ask):
    run = command(*arguments, "--json")
    assert run.json["verdict"] != "unknown"
    assert bool(ask()) == (run.status == 0) and isinstance(run.json["notes"], list)


def test_an_error_and_a_listing_have_notes_too(command):
    assert command("prove", "P(", "--json").json["notes"] == command("rules", "--json").json["notes"] == []


def test_a_model_has_names_and_values():
    assert cilogic.sat(["P(~A & Sky=wet) = 1"], variables=["Sky in {dry, wet}"]).model == [
        {"world": {"Sky": "wet", "A": False}, "p": Fraction(1)}
    ]
    result = cilogic.bounds("P(B)", ["P(A) = 0.7", "P(A -> B) = 0.9"])
    for side, end in zip(("lower", "upper"), result.ends, strict=True):
        assert [{**world, "p": str(world["p"])} for world in end.model] == result.to_json()[f"{side}_model"]
        assert sum(world["p"] for world in end.model if world["world"]["B"]) == end.value


def test_a_proof_that_needs_two_values_says_so():
    result = cilogic.prove(*TRANSITIVE)
    checked = cilogic.check(text=result.script())
    assert result.to_json()["domains"] == checked.to_json()["theorems"][0]["domains"] == "declared"
    for text in (str(result), str(checked), cilogic.trace(result).html(), cilogic.trace(checked).text()):
        assert "for two-valued X, Y and Z" in text
    general = cilogic.prove("I(Y, X)", ["I(X, {Y, Z})"])
    assert general.to_json()["domains"] == "any" and "two-valued" not in str(general)
    assert "domains" not in cilogic.prove("P(A) <= 1").to_json()


def test_check_shows_what_each_theorem_rests_on():
    text = "assume odd: P(A) = 2\nassume P(B) = 0\ntheorem t\n  show false\nproof\n  1. P(A) <= 1 by auto\n"
    result = cilogic.check(text=text + "  2. false by Ineq 1, odd\nqed")
    assert "\n  from odd: P(A) = 2\n" in str(result) and "P(B)" not in str(result)
    (theorem,) = result.to_json()["theorems"]
    assert (theorem["premises"], theorem["network"], theorem["solver"]) == (["P(A) = 2"], False, True)
    saved = cilogic.check(text=cilogic.prove("P(A) <= 1").script())
    assert saved.to_json()["theorems"][0]["solver"] is False


def test_an_interval_network_is_a_network_too():
    text = "network\n  P(A) in [0.2, 0.4]\nend\ntheorem t\n  show P(A) >= 0.2\nproof\n  1. P(A) >= 0.2 by Ax\nqed"
    result = cilogic.check(text=text)
    assert result.to_json()["theorems"][0]["network"] and "from Ax(B)" in str(result)


@pytest.mark.parametrize(("entry", "is_admissible"), [("p^2 + 2", False), ("p", True), ("p - 5", True)])
def test_a_network_with_no_admissible_parameter(tmp_path, entry, is_admissible):
    path = tmp_path / "network.cil"
    path.write_text(IMPOSSIBLE.format(entry, *[f"P(A) = {entry}"] * 2))
    result = cilogic.check(path)
    assert "from Ax(B)" in str(result) and result.to_json()["theorems"][0]["network"]
    assert {"no parameter value is admissible" in text for text in everywhere(result)} == {not is_admissible}
    assert cilogic.derive(path, "P(A)").verdict == ("proved" if is_admissible else "inconsistent")


def test_evidence_that_no_admissible_parameter_allows(tmp_path):
    path = tmp_path / "network.cil"
    path.write_text("var A, B\nparam p\nnetwork\n  P(A) = 0 - p^2\n  P(B | A) = 0.5\n  P(B | ~A) = 0.1\nend\n")
    assert [cilogic.derive(path, query).verdict for query in ("P(B | A)", "P(B | ~A)")] == ["undefined", "proved"]


def test_saving_never_overwrites_the_script_that_has_the_network(tmp_path):
    path = tmp_path / "network.cil"
    path.write_text("network\n  P(A) = 0.3\nend\n")
    with pytest.raises(cilogic.InputError, match="is an input"):
        cilogic.derive(path, "P(A)").save(path)


def run_apart(*arguments, stdout, **environment):
    environment = os.environ | {"PYTHONPATH": str(Path(cilogic.__file__).parents[1])} | environment
    command = [sys.executable, "-m", "cilogic", *arguments]
    return subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, env=environment, check=False)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("arguments", [["rules"], ["rules", "--json"], ["rules", "absent", "--json"], ["--help"]])
def test_output_that_cannot_be_written_gives_no_verdict(arguments):
    reading, writing = os.pipe()
    os.close(reading)
    with Path("/dev/full").open("w") as disk, os.fdopen(writing, "w") as pipe:
        for stream, status in ((disk, 2), (pipe, 141)):
            run = run_apart(*arguments, stdout=stream)
            (line,) = run.stderr.splitlines()
            assert run.returncode == status and b"cannot write the output" in line


def test_a_redirected_script_checks_under_any_code_page(rounded):
    with Path("strict.cil").open("w") as stream:
        assert run_apart("expand", "uses.cil", stdout=stream, PYTHONIOENCODING="cp1252").returncode == 0
    assert "Déšť" in Path("strict.cil").read_text("utf-8") and cilogic.check("strict.cil", strict=True)
