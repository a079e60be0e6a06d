"""cilogic grade"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from cilogic.api.grade import DEFAULT_MEBIBYTES, DEFAULT_SECONDS, autograder, grade
from cilogic.api.result import Result
from cilogic.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("exercise", metavar="EXERCISE", help="a script whose theorems have no proof, or the name of a shipped one")
    add("submissions", metavar="SUBMISSION", nargs="*", help="a file, a folder, or a zip as Moodle or Canvas gives it")
    add("--roster", metavar="CLASS.csv", help="a list with a column `id`, or Moodle's worksheet or Canvas's gradebook")
    add("--student", metavar="ID", help="all the files are this student's, and answer their variant")
    add("--csv", metavar="FILE", help="write a row for each student, in the form that the roster's LMS imports")
    add("--feedback", metavar="FOLDER", help="write each student's marks and advice into a new folder")
    add("--gradescope", metavar="FILE", help="write one student's results.json")
    add("--metadata", metavar="FILE", help="Gradescope's submission_metadata.json, which says whose upload it is")
    add("--autograder", metavar="FOLDER_OR_ZIP", help="write a Gradescope autograder, and grade nothing")
    add("--jobs", type=int, metavar="N", help="how many to check at once (default: one for each core)")
    each = "for each file (default: %(default)g)"
    add("--timeout", type=float, default=DEFAULT_SECONDS, metavar="SECONDS", help=each)
    add("--memory", type=int, default=DEFAULT_MEBIBYTES, metavar="MIB", help=each)


def run(arguments: Namespace) -> Result:
    limits = {"timeout": arguments.timeout, "memory": arguments.memory, "roster": arguments.roster}
    outputs = {name: getattr(arguments, name) for name in ("student", "csv", "feedback", "gradescope", "metadata")}
    if arguments.autograder is None:
        return grade(arguments.exercise, arguments.submissions, jobs=arguments.jobs, **outputs, **limits)
    if arguments.submissions or any(outputs.values()):
        raise InputError("usage", "`--autograder` takes the exercise, and no submissions or outputs")
    return autograder(arguments.exercise, arguments.autograder, **limits)
