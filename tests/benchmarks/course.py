"""From a roster of 300 to Moodle's CSV, with variants and feedback. The target is 30 s on two cores."""

import csv
import random
import re
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

from cilogic.grading.handout import variant_text
from cilogic.script.loading import library
from tests.benchmarks.grading import timed

STUDENTS, SHEET = 300, "course/10_revision.cil"
SOLUTION = library()["course/solutions/10_revision.cil"].read_text("utf-8")


def slipped(text, generator):
    """One line of a proof gets a wrong reason, or none."""
    reason = generator.choice(list(re.finditer(r" by \w.*", text)))
    return text[: reason.start()] + generator.choice([" by ?", " by QU1", " by Prop"]) + text[reason.end() :]


def main():
    generator = random.Random(1)
    with TemporaryDirectory() as scratch:
        roster, download, marks = (Path(scratch, name) for name in ("grades.csv", "all.zip", "marks.csv"))
        rows = [f"Participant {number},Student {number},,13.00,-\n" for number in range(STUDENTS)]
        roster.write_text("Identifier,Full name,Grade,Maximum Grade,Last modified (grade)\n" + "".join(rows))
        print("| Run | Wall (s) | CPU (s) |\n|---|---|---|")
        result, wall, cpu = timed("variants", SHEET, "--roster", roster, "-o", Path(scratch, "sheets"))
        print(f"| `variants`, {STUDENTS} students, {result['checked']} variants | {wall:.1f} | {cpu:.1f} |")
        with zipfile.ZipFile(download, "w") as archive:
            for number, variant in enumerate(result["variants"]):
                text = variant_text(SOLUTION, variant["numbers"], variant["student"])
                name = f"Student {number}_{number}_assignsubmission_file/answers.cil"
                archive.writestr(name, slipped(text, generator) if number % 3 == 2 else text)
        outputs = ["--csv", marks, "--feedback", Path(scratch, "feedback")]
        _, wall, cpu = timed("grade", SHEET, download, "--roster", roster, "--jobs", 2, *outputs)
        with marks.open(encoding="utf-8", newline="") as stream:
            if [row["Grade"] == "13" for row in csv.DictReader(stream)] != [True, True, False] * (STUDENTS // 3):
                raise SystemExit("the marks are wrong")
        print(f"| `grade` of their zip, a third with a slip, `--jobs 2` | {wall:.1f} | {cpu:.1f} |")


if __name__ == "__main__":
    main()
