"""Mutation testing: python -m tests.soundness.mutation [--again] [MODULE...]

mutmut makes the mutants. Its own runner skips cached functions and tables such as RULES, and starts pytest afresh
for each mutant. So they are run here, in a copy of the tree: each in a fork of one pytest session, against the
tests that reach its lines. The exit status is 1 unless survivors.toml lists exactly the mutants that survive.
"""

import argparse
import ast
import gc
import inspect
import json
import os
import re
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter, defaultdict
from difflib import ndiff
from functools import cache
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from textwrap import indent
from time import process_time
from types import ModuleType
from typing import NamedTuple

import pytest
from _pytest.runner import runtestprotocol

ROOT = Path(__file__).parents[2]
# What earlier runs found. It decides the order of the tests, and what `--again` runs.
MEMORY = Path(tempfile.gettempdir()) / "cilogic-mutants.json"
EVERYTHING = "."
KERNEL = sorted((ROOT / "cilogic" / "kernel").rglob("[a-z]*.py"))
LOGIC = "algebra readings variables scopes announcements influence positivity"
SCRIPT = "resolver checker lemmas matching loading positive_statement"
TARGETS = {
    **{".".join(path.relative_to(ROOT).with_suffix("").parts[1:]): EVERYTHING for path in KERNEL},
    **{f"logic.{name}": EVERYTHING for name in LOGIC.split()},
    "logic.assignments": "count_assignments",
    "logic.network": r"markov_axioms|_checked_copy|Network\.(ancestral|term|table_axiom)",
    **{f"script.{name}": EVERYTHING for name in SCRIPT.split()},
    "script.reader": r"_Draft\.|Reader\.(_assume|_before_proof|_ask|_(open|close)_theorem|_record|_set_network_aside)",
    "script.document": r"Script\.|Theorem\.all_errors",
}
KERNEL_TESTS = (
    "tests/kernel",
    "tests/decisions/test_decide.py::test_random_diagrams_agree_with_every_strategy",
    "tests/decisions/test_decide.py::test_many_utilities_that_share_a_variable",
    "tests/decisions/test_mpe.py::test_random_networks_agree_with_every_assignment",
)
SCRIPT_TESTS = ("tests/script", "tests/textbook")
TOO_SLOW = (
    "random_models without_assertions many_citations cross_check no_identity that_double makes_proofs huge_numbers"
    " textbook_proof_is from_paper first_sheets on_hashing saved_bounds found_proof_is too_much_in_sight not_load_z3"
)

_ERRORS = ("Rejection", "InputError", "LimitError")
_WORDING = ("hint", "message", "problem", "what", "refusal")


class Mutant(NamedTuple):
    module: str
    function: str  # empty at the top level
    lines: range
    source: str
    change: str
    is_message: bool

    @property
    def name(self):
        return f"{self.module}.{self.function}".rstrip("."), self.change


def mutants(module):
    from mutmut.mutation.file_mutation import create_mutations

    path = Path("cilogic", *module.split(".")).with_suffix(".py")
    text = path.read_text(encoding="utf-8")
    tree, lines = ast.parse(text), text.splitlines(keepends=True)
    owners, messages = dict(_owners(tree)), list(filter(_is_message, ast.walk(tree)))
    syntax, found, *_ = create_mutations(str(path), re.sub(r"(?m)^ *@(lru_cache|cache|property).*", "", text))
    for mutation in found:
        first, start, last, end = attrgetter("start_line", "start_column", "end_line", "end_column")(
            mutation.source_span
        )
        if first not in owners or not re.match(TARGETS[module], owners[first][0] or " "):
            continue
        function, statements = owners[first]
        code = syntax.code_for_node(mutation.mutated_node)
        code = indent(code, " " * start).strip() if code.lstrip().startswith("match ") else code
        changed = lines[first - 1][:start] + code + lines[last - 1][end:]
        source = "".join([*lines[: first - 1], changed, *lines[last:]])
        at = (first, len(lines[first - 1][:start].encode()))
        is_message = any(
            (node.lineno, node.col_offset) <= at < (node.end_lineno, node.end_col_offset) for node in messages
        )
        # The statement that holds it, since Python does not report every line of one that spans several.
        reached = min((span for span in statements if first in span and last in span), key=len)
        yield Mutant(module, function, reached, source, _change(lines[first - 1 : last], changed), is_message)


def _owners(tree, prefix=""):
    """For each line of a function or a top-level assignment: its name, and the lines of each of its statements."""
    for node in tree.body:
        if isinstance(node, ast.ClassDef):
            yield from _owners(node, node.name + ".")
        elif isinstance(node, ast.FunctionDef) or (not prefix and _assigned(node)):
            spans = [range(part.lineno, part.end_lineno + 1) for part in ast.walk(node) if isinstance(part, ast.stmt)]
            yield from ((line, (prefix + getattr(node, "name", ""), spans)) for line in spans[0])


def _assigned(node):
    if not isinstance(node, ast.Assign | ast.AnnAssign) or "TypeAlias" in ast.unparse(node):
        return []
    target = node.targets[0] if isinstance(node, ast.Assign) else node.target
    return [ast.unparse(part) for part in getattr(target, "elts", [target])]


def _is_message(node):
    """Whether it only words an error. However it is changed, the step is still refused."""
    if isinstance(node, ast.Call):
        return getattr(node.func, "id", None) in _ERRORS
    return isinstance(node, ast.Raise) or any(_assigned(node) == [name] for name in _WORDING)


def _change(old, new):
    """The lines that are new, or else those that are gone."""
    difference = list(ndiff([line.strip() for line in old], [line.strip() for line in new.splitlines()]))
    added, removed = ([line[2:] for line in difference if line[0] == sign] for sign in "+-")
    return " ".join((" ".join(added) or "without " + " ".join(removed)).split())


def install(mutant, module, fresh):
    """Put what differs in `fresh`, the mutant as a module, in the place of what the tests have imported."""
    if mutant.function:
        old, new = (attrgetter(mutant.function)(each) for each in (module, fresh))
        old, new = (inspect.unwrap(getattr(each, "fget", getattr(each, "func", each))) for each in (old, new))
        old.__code__, old.__defaults__, old.__kwdefaults__ = new.__code__, new.__defaults__, new.__kwdefaults__
        return
    changed = set()  # other names keep their objects, which may hold state
    for node in ast.parse(mutant.source).body:
        if node.lineno in mutant.lines or any(getattr(part, "id", None) in changed for part in ast.walk(node)):
            changed.update(_assigned(node))
    for name in changed:
        old = getattr(module, name)
        for user_name, user in list(sys.modules.items()):
            if user_name.startswith(("cilogic", "tests")) and vars(user).get(name, fresh) is old:
                setattr(user, name, getattr(fresh, name))


def tests_of(module):
    return SCRIPT_TESTS if module.startswith("script") else KERNEL_TESTS


@cache
def caches():
    """Those that could hide a mutant. The shipped scripts stay loaded, which saves most of each test's time."""
    modules = [import_module("cilogic." + module) for module in TARGETS if module != "script.loading"]
    return {value for module in modules for value in vars(module).values() if hasattr(value, "cache_clear")}


def run_test(item):
    for function in caches():
        function.cache_clear()
    runtestprotocol(item, log=False)


class Run:
    """A pytest plugin that takes the place of the loop over the tests."""

    def __init__(self, modules, again):
        self.modules, self.again, self.outcomes = modules, again, []
        self.memory = json.loads(MEMORY.read_text()) if MEMORY.exists() else {}
        self.reach, self.seconds = defaultdict(set), {}

    def pytest_runtestloop(self, session):
        if session.testsfailed:
            raise SystemExit("the tests cannot be collected")
        for item in session.items:
            self._trace(item)
        for item in session.items:
            start = process_time()
            run_test(item)
            self.seconds[item] = process_time() - start
        print(f"{len(self.seconds)} tests take {sum(self.seconds.values()):.1f} s", file=sys.stderr)
        gc.freeze()
        unchanged = Mutant("kernel.rules", "", range(0), Path("cilogic/kernel/rules.py").read_text("utf-8"), "", False)
        if failed := self._killer(unchanged, session.items[::-1]):
            raise SystemExit(f"{failed.nodeid} fails with no mutant")
        for module in self.modules:
            self._try_all(module)
            MEMORY.write_text(json.dumps(self.memory))
        return True

    def pytest_runtest_makereport(self, call):
        if call.excinfo:
            raise call.excinfo.value

    def _trace(self, item):
        files = {import_module("cilogic." + module).__file__: module for module in self.modules}

        def on_line(frame, event, argument):
            self.reach[files[frame.f_code.co_filename], frame.f_lineno].add(item)
            return on_line

        sys.settrace(lambda frame, *_: on_line if frame.f_code.co_filename in files else None)
        try:
            run_test(item)
        finally:
            sys.settrace(None)

    def _try_all(self, module):
        kills, killers = Counter(), {}
        own = [item for item in self.seconds if item.nodeid.startswith(tests_of(module))]
        users = set().union(*(items for (name, _), items in self.reach.items() if name == module)) or own
        for mutant in mutants(module):
            key = " ".join(mutant.name)
            if mutant.is_message:
                self.outcomes.append((mutant, "inside an error, not run"))
                continue
            if self.again and self.memory.get(key):
                self.outcomes.append((mutant, "killed"))
                continue
            tests = set().union(*(self.reach[module, line] for line in mutant.lines)) if mutant.function else users
            tests = sorted(
                [item for item in own if item in tests] or own[:1],  # importing it may fail
                key=lambda item: (item.nodeid != self.memory.get(key), self.seconds[item] / (1 + kills[item]) ** 3),
            )
            killer = self._killer(mutant, tests)
            kills[killer] += 1
            killers[key] = killers.get(key, True) and killer and killer.nodeid  # two mutants may have one name
            self.outcomes.append((mutant, "killed" if killer else "survived"))
        self.memory |= killers
        print(module, dict(Counter(found for each, found in self.outcomes if each.module == module)), file=sys.stderr)

    def _killer(self, mutant, tests):
        """The first test that fails, crashes or takes ten times its usual processor time and a second more."""
        reading, writing = os.pipe()
        if not (child := os.fork()):
            try:
                resource.setrlimit(resource.RLIMIT_AS, (2**32, 2**32))
                for stream in (1, 2):
                    os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
                module = import_module("cilogic." + mutant.module)
                fresh, code = ModuleType(module.__name__), compile(mutant.source, module.__file__, "exec")
                os.write(writing, b"c")
                signal.setitimer(signal.ITIMER_PROF, 1)
                exec(code, vars(fresh))  # noqa: S102
                os.write(writing, b"r")
                install(mutant, module, fresh)
                os.write(writing, b"i")
                for item in tests:
                    signal.setitimer(signal.ITIMER_PROF, 1 + 10 * self.seconds[item])
                    run_test(item)
                    os.write(writing, b".")
            finally:
                os._exit(0)
        os.close(writing)
        with open(reading, "rb") as progress:
            done = progress.read()
        if os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGPROF:
            print("out of time:", *mutant.name, file=sys.stderr)
        if done in (b"", b"cr"):  # a fault in this file must not count as a kill
            raise SystemExit(f"a mutant cannot be compiled or installed: {mutant.name}")
        passed = done.count(b".")
        return tests[passed] if passed < len(tests) else None


def report(outcomes, modules):
    listed = tomllib.loads(Path(__file__).with_name("survivors.toml").read_text(encoding="utf-8"))
    classes = {
        (place, change): group["class"]
        for place, groups in listed.items()
        for group in groups
        for change in group["mutants"]
        if place.startswith(tuple(modules))
    }
    counts = defaultdict(Counter)
    for mutant, outcome in outcomes:
        outcome = classes.get(mutant.name, "UNEXPLAINED") if outcome == "survived" else outcome
        counts[outcome][mutant.module.split(".")[0]] += 1
    survivors = dict.fromkeys(mutant.name for mutant, outcome in outcomes if outcome == "survived")
    faults = [("no reason", name) for name in survivors if name not in classes]
    faults += [("no longer survives", name) for name in classes if name not in survivors]
    for fault, (place, change) in faults:
        print(f"{fault}: {place}: {change}")
    print("\n| Mutants | kernel | logic | script | All |\n|---|--:|--:|--:|--:|")
    for name, row in [*sorted(counts.items()), ("all", sum(counts.values(), Counter()))]:
        print(f"| {name} | {row['kernel']:,} | {row['logic']:,} | {row['script']:,} | {row.total():,} |")
    return bool(faults)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("modules", nargs="*", default=[""], help="such as kernel or script.lemmas")
    parser.add_argument("--again", action="store_true", help="take the last run's word for the mutants that it killed")
    arguments = parser.parse_args()
    if not (ROOT / "setup.cfg").exists():
        with tempfile.TemporaryDirectory() as copy:
            for folder in ("cilogic", "axioms", "proofs", "tests"):
                shutil.copytree(ROOT / folder, Path(copy, folder))
            shutil.copy(ROOT / "pyproject.toml", copy)
            Path(copy, "setup.cfg").write_text("[mutmut]\nsource_paths = cilogic\n")
            return subprocess.run([sys.executable, "-m", __spec__.name, *sys.argv[1:]], cwd=copy).returncode
    run = Run([module for module in TARGETS if module.startswith(tuple(arguments.modules))], arguments.again)
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    quick = " and ".join(f"not {word}" for word in TOO_SLOW.split())
    options = [
        "-qqs",
        "-p",
        "no:logging",
        "-p",
        "no:cacheprovider",
        "-p",
        "no:faulthandler",
        "--basetemp=scratch",
        "-k",
        quick,
    ]
    tests = dict.fromkeys(test for module in run.modules for test in tests_of(module))
    return pytest.main([*options, *tests], [run]) or report(run.outcomes, run.modules)


if __name__ == "__main__":
    sys.exit(main())
