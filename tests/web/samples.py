"""Inputs for the playground's tests and its benchmark."""

from cilogic.files import shipped
from tests.grading.classroom import pigeonhole, theorem

LEMMAS = "theorem given_lemma\nshow P(A) >= 0\nproof\n1. P(A) >= 0 by QU1\nqed\n"
SHEET = 'import "../common/lemmas.cil"\nnetwork "lungs.bif"\ntheorem first\nshow P(lung=yes) >= 0\npoints 2\n'
PROOF = "proof\n1. P(lung=yes) >= 0 by given_lemma\nqed\n"


def written_sheet(root):
    """A sheet that reads two other files, beside one that it does not read."""
    for folder in ("week", "common"):
        (root / folder).mkdir()
    (root / "common" / "lemmas.cil").write_text(LEMMAS)
    (root / "week" / "lungs.bif").write_bytes((shipped("proofs") / "networks" / "asia.bif").read_bytes())
    (root / "week" / "private.cil").write_text("# not for students")
    (root / "week" / "wëek 1.cil").write_text(f"# </script> ½\r\n{SHEET}", encoding="utf-16")
    return root / "week" / "wëek 1.cil"


def slow_theorem():
    line = pigeonhole()
    return theorem("slow", "show " + line.removeprefix("1. ").removesuffix(" by Prop"), line)


def fifty_lines(number=0):
    """Ten rounds of five kinds of step. Each `number` gives other arithmetic, so that no cache can answer."""
    lines = []
    for at in range(0, 50, 5):
        a, b = f"A{at}", f"B{at}"
        lines += [
            f"P({a}) = P({a} & {b}) + P({a} & ~{b}) by QU3",
            f"P({a} & ~{b}) >= 0 by QU1",
            f"{a} & {b} <-> {b} & {a} by Prop",
            f"P({a} & {b}) = P({b} & {a}) by QUGen {at + 3}",
            f"P({b} & {a}) <= P({a}) + {at}/{number + 1} by Ineq {at + 1}, {at + 2}, {at + 4}",
        ]
    numbered = [f"  {label}. {line}" for label, line in enumerate(lines, 1)]
    return "\n".join(["theorem fifty", f"  show {lines[-1].split(' by ')[0]}", "proof", *numbered, "qed"])
