"""What the commands print, as text and as JSON, against brute force: python -m tests.soundness.commands [QUESTIONS]

A second number is the first question, so `1 4321` asks that one again.
"""

import sys
from collections import Counter, defaultdict
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from traceback import format_exc

from tests.soundness import network_questions, search_questions
from tests.soundness.printed import Asker

KINDS = network_questions.KINDS | search_questions.KINDS
COLUMNS = ("questions", "decided", "under a short timeout", "of those, decided", "wrong")
LEAST_DECIDED = 0.9  # of each kind's questions that have time enough


def run(questions, start=0, kinds=tuple(KINDS)):
    """Counts by kind and by verdict, and a report on each wrong answer."""
    counts, faults = defaultdict(Counter), []
    with TemporaryDirectory() as folder:
        for number in range(start, start + questions):
            kind, ask = kinds[number % len(kinds)], Asker(Random(number), Path(folder))
            try:
                KINDS[kind](ask.random, ask)
            except Exception:  # a crash is a wrong answer too
                counts[kind]["wrong"] += 1
                faults.append("\n".join([f"question {number}", *ask.transcript, format_exc(limit=-3)]))
            asked, decided = COLUMNS[2:4] if ask.is_hurried else COLUMNS[:2]
            counts[kind].update({asked: 1, decided: "unknown" not in ask.verdicts})
            counts[kind].update(set(ask.verdicts))
    return counts, faults


def seldom_decided(counts, least=LEAST_DECIDED):
    return [kind for kind, row in counts.items() if row["decided"] < least * row["questions"]]


def main(questions=5000, start=0):
    counts, faults = run(int(questions), int(start))
    print(*faults[:10], f"| Command | {' | '.join(COLUMNS)} | verdicts |", "|---|" + "--:|" * 5 + "---|", sep="\n")
    for kind, row in [*counts.items(), ("all", sum(counts.values(), Counter()))]:
        verdicts = ", ".join(f"{verdict} {count:,}" for verdict, count in sorted(row.items()) if verdict not in COLUMNS)
        print(f"| {kind} | {' | '.join(f'{row[column]:,}' for column in COLUMNS)} | {verdicts} |")
    if seldom := seldom_decided(counts):
        print("\nDecided too seldom:", ", ".join(seldom))
    return bool(faults or seldom)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
