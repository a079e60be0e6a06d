"""Running a command, and reading the formulas and models that it prints."""

import io
import json
import re
import shlex
from contextlib import redirect_stderr, redirect_stdout
from fractions import Fraction
from itertools import takewhile
from math import lcm
from typing import NamedTuple

from cilogic.cli import main
from cilogic.errors import InputError
from cilogic.logic.formulas import conjuncts
from cilogic.syntax.parser import parse_formula
from cilogic.syntax.vocabulary import Vocabulary
from tests.soundness.judge import AGENTS, Model, weighted

STATUSES = {"unknown": 3} | dict.fromkeys(("refuted", "undefined", "inconsistent", "false"), 1)
_DECIMAL = r"(?P<decimal>-?[0-9.]+…?(?:e[-+]?[0-9]+)?)"
_BOTH_WAYS = re.compile(_DECIMAL + r" \((?P<exact>-?[0-9]+/[0-9]+)\)")
_TOO_LONG = re.compile(rf"(?P<term>.*) = {_DECIMAL} \(exactly, .*\)")


class Text(NamedTuple):
    verdict: str
    lines: list  # those above the echo of the question, with each number exact

    def claims(self, variables):
        """The conjuncts of each line that is a formula."""
        found = []
        for line in self.lines:
            try:
                found += conjuncts(parse_formula(line, Vocabulary(variables)))
            except InputError:
                continue
        return found

    def tables(self):
        """Each table of worlds, in the shape that JSON gives a model."""
        found = []
        for at, line in enumerate(self.lines):
            *names, last = line.split()
            if last == "probability":
                cells = [each.split(maxsplit=len(names)) for each in self.lines[at + 1 :]]
                rows = takewhile(lambda row: len(row) > 1 and row[0] in ("T", "F"), cells)
                found.append(
                    [{"world": dict(zip(names, map("T".__eq__, row), strict=False)), "p": row[-1]} for row in rows]
                )
            elif actual := re.fullmatch(r"the actual world is that of row ([0-9]+)", line):
                found[-1][int(actual[1]) - 1]["actual"] = True
        return found


class Asker:
    """Asks one question twice. Under a timeout the two answers may differ, so each is judged on its own."""

    def __init__(self, random, folder):
        self.random, self._folder = random, folder
        self.transcript, self.verdicts, self.is_hurried = [], [], False

    def file(self, name, lines):
        self.transcript += lines
        (path := self._folder / name).write_text("\n".join(lines), "utf-8")
        return path

    def timeout(self):
        self.is_hurried = self.random.random() < 0.2
        return "--timeout", self.random.choice((0.0001, 0.001, 0.004, 0.02, 0.1)) if self.is_hurried else 10

    def __call__(self, *arguments):
        status, output = self._run(*arguments, "--json")
        fields = json.loads(output)
        assert fields["verdict"] != "error" and status == STATUSES.get(fields["verdict"], 0)
        status, output = self._run(*arguments)
        lines = [_exact(line.strip()) for line in output.split("\n\n")[0].splitlines()]
        word = re.search(r"^(\w+):|is (true|false|undefined)$", lines[0])
        verdict = word[word.lastindex] if word else "unknown" if status == 3 else "proved"
        assert status == STATUSES.get(verdict, 0)
        self.verdicts += [fields["verdict"], *["unknown"] * (verdict == "unknown")]
        return Text(verdict, lines), fields

    def _run(self, *arguments):
        arguments, output, messages = list(map(str, arguments)), io.StringIO(), io.StringIO()
        self.transcript.append(f"$ cilogic {shlex.join(arguments)}")
        with redirect_stdout(output), redirect_stderr(messages):
            status = main(arguments)
        self.transcript.append(messages.getvalue() + output.getvalue())
        return status, output.getvalue()


class Pointed(NamedTuple):
    model: Model
    actual: int


def position(variable, value):
    return int(not value) if isinstance(value, bool) else variable.values.index(value)


def read_model(printed, variables):
    """A model as JSON has it. None if its numbers are irrational, or not written out."""

    def world(values):
        return {each: position(each, values.get(each.name, each.values[-1])) for each in variables}

    try:
        return _measure(printed, world) if isinstance(printed, list) else _structure(printed, world)
    except ValueError:
        return None


def _measure(rows, world):
    weights = [Fraction(row["p"]) for row in rows]
    assert sum(weights) == 1 and min(weights) >= 0
    model = weighted([(world(row["world"]), weight) for row, weight in zip(rows, weights, strict=True)])
    return Pointed(model, next((at for at, row in enumerate(rows) if row.get("actual")), 0))


def _structure(fields, world):
    names = list(fields["states"])

    def row(agent, state):
        if "beliefs" in agent:
            given = agent["beliefs"][state]
            assert sum(map(Fraction, given.values())) == 1
        else:
            (cell,) = [each for each in agent["classes"] if state in each]
            given = {each: agent.get("weights", {}).get(each, 1) for each in cell}
        weights = [Fraction(given.get(each, 0)) for each in names]
        assert min(weights) >= 0 < max(weights)
        return tuple(int(weight * lcm(*(each.denominator for each in weights))) for weight in weights)

    agents = [fields["agents"].get(each) or next(iter(fields["agents"].values())) for each in AGENTS]
    rows = [tuple(row(agent, state) for agent in agents) for state in names]
    return Pointed(Model(None, list(map(world, fields["states"].values())), rows), names.index(fields["actual"]))


def last_place(decimal):
    digits, _, exponent = decimal.partition("e")
    return Fraction(10) ** (int(exponent or 0) - len(digits.partition(".")[2]))


def _exact(line):
    def exact(match):
        decimal = match["decimal"].replace("…", "")
        missing = abs(Fraction(match["exact"])) - abs(Fraction(decimal))
        assert 0 < missing < last_place(decimal) if "…" in match[0] else missing == 0, match[0]
        return match["exact"]

    if long := _TOO_LONG.fullmatch(line):
        decimal = long["decimal"].replace("…", "")
        return f"{decimal} <= {long['term']} <= {Fraction(decimal) + last_place(decimal)}"
    return _BOTH_WAYS.sub(exact, line)
