"""A saved proof carries all that checking it needs, and all that its reader must know."""

import subprocess
import sys

import cilogic
from cilogic.script.listing import Listing
from cilogic.script.writer import script_text
from tests.script.test_scripts import theorem

CHECK = "import cilogic, sys; print(cilogic.check(*sys.argv[1:]).verdict, 'z3' in sys.modules)"


def test_checking_a_saved_proof_does_not_load_z3(tmp_path):
    results = [
        cilogic.prove("P(A or B) = P(A) + P(B) - P(A & B)"),
        cilogic.prove("P(A) >= 0.5", ["P(A) > 0.6 or P(A & B) > 0.7"]),
        cilogic.bounds("P(A | B)", ["P(A) = 0.7", "P(B) = 0.6"]),
        cilogic.derive("asia", "P(lung or tub | xray)"),
    ]
    files = [tmp_path / f"{index}.cil" for index in range(len(results))]
    for result, file in zip(results, files, strict=True):
        result.save(file)
    run = subprocess.run([sys.executable, "-c", CHECK, *files], capture_output=True, text=True, check=True)
    assert run.stdout.split() == ["valid", "False"]


def test_a_lemma_is_replayed_from_its_multipliers():
    text = cilogic.prove("P(A & B) <= P(A)").script()
    name = next(iter(cilogic.check(text=text).proofs))
    result = cilogic.check(text=text + theorem("P(~B & (A or B)) <= P(~B)", name))
    assert not result.proofs["use"].used_solver
    assert not cilogic.check(text=script_text(result.proofs)).proofs["use"].used_solver


def test_a_listing_for_readers_leaves_the_multipliers_out():
    text = theorem("2*P(A) >= 1", "Ineq h1 with 2, 1", "P(A) >= 1/2")
    listing = Listing(cilogic.check(text=text).proofs["use"])
    assert (listing.labels, listing.lines) == (["h1", "1"], [1])
    assert [" ".join(line.split()) for line in listing.text()] == ["1. 2*P(A) >= 1 by Ineq h1"]
    assert "".join(listing.text(certificates=True)).endswith("by Ineq h1 with 2, 1")


def test_notices_are_saved_as_comments(tmp_path):
    (tmp_path / "a.cil").write_text("var S in {a, b}\nnetwork\nP(S=a) = 0.5\nP(S=b) = 0.509\nend")
    result = cilogic.derive(tmp_path / "a.cil", "P(S=a)")
    assert result.notices and all(f"# {notice}\n" in result.script() for notice in result.notices)
    text = script_text(result.proofs, notices=["first\nassume false"])
    assert "# first assume false\n" in text and not cilogic.check(text=text).scripts[0].premises
