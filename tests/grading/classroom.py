"""A small exercise, and ways to answer it."""

import csv
import io
import zipfile

EXERCISE = """\
system bn

theorem part
  show P(A & B) <= P(A)
  allow QU1, QU3, Ineq
  points 5

theorem half
  assume prior: P(A) = 0.5
  show P(A) < 0.6
  points 2.5
"""

PART = """\
  1. P(A) = P(A & B) + P(A & ~B) by QU3
  2. P(A & ~B) >= 0 by QU1
  3. P(A & B) <= P(A) by Ineq 1, 2
"""


def theorem(name, heading, *lines):
    return f"theorem {name}\n{heading}\nproof\n" + "\n".join(lines) + "\nqed\n"


def part(*lines, name="part"):
    return theorem(name, "show P(A & B) <= P(A)", *(lines or [PART]))


HALF = theorem("half", "assume prior: P(A) = 0.5\nshow P(A) < 0.6", "1. P(A) < 0.6 by Ineq prior")
SOLUTION = part() + HALF


def pigeonhole(holes=13):
    """A line that keeps Z3 busy for far longer than any test waits."""
    pigeons = range(holes + 1)
    placed = ["(" + " or ".join(f"x{pigeon}_{hole}" for hole in range(holes)) + ")" for pigeon in pigeons]
    shared = [f"x{a}_{hole} & x{b}_{hole}" for hole in range(holes) for a in pigeons for b in range(a)]
    return f"1. {' & '.join(placed)} -> {' or '.join(shared)} by Prop"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())


def zipped(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return stream.getvalue()


def rows(name):
    with open(name, encoding="utf-8", newline="") as stream:
        return list(csv.reader(stream))


def codes(report):
    return {mark.name: [reason.code for reason in mark.reasons] for mark in report.marks}
