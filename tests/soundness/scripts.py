"""Corrupt the text of textbook-level proofs: python -m tests.soundness.scripts [CASES]

Each line that `check` still accepts, and each goal or answer that it calls valid, must be true wherever the premises
are. Random models seldom satisfy `P(D) = 0.01`, so the provers propose more. The judge alone says what holds.
"""

import re
import sys
from collections import Counter, defaultdict
from fractions import Fraction
from functools import cache
from math import prod
from pathlib import Path
from random import Random

import cilogic
from cilogic.kernel import RULES
from cilogic.logic import formulas as f
from cilogic.logic.network import Network, node_from_fractions
from cilogic.logic.traversal import variables_of, walk
from cilogic.script.document import Find
from cilogic.script.loading import library
from tests.decisions import diagrams
from tests.networks.examples import random_row
from tests.soundness.judge import AGENTS, of_network
from tests.soundness.printed import read_model
from tests.soundness.seeds import VARIABLES, models

COLUMNS = ("cases", "unreadable", "valid", "changed claims accepted", "of those, judged", "false")
CASES_PER_SEED = 10
MOST_WORLDS = 256
LEAST_JUDGED = 0.7  # of the changed claims that are accepted

_HEADING = re.compile(r"^(?=(?:theorem|lemma|question) )", re.MULTILINE)
_TOKEN = re.compile(r"[0-9]+(?:\.[0-9]+)?|<->|->|[<>!]=|\w+|\S")
_CALL = re.compile(r"\b(?:P|I|K[0-9])\((?:[^()]|\([^()]*\))*\)")
_ALIKE = [
    ("=", "<=", ">=", "<", ">", "!="),
    ("&", "or", "->", "<->", "|"),
    ("+", "-", "*", "/"),
    ("∩", "∪", "\\"),
    ("K1", "K2"),
    (",", "|"),
]


def _texts():
    files = [path for name, path in library().items() if "course" not in name or "solutions" in name]
    for path in sorted([*map(Path, files), *(Path(__file__).parents[1] / "textbook").rglob("*.cil")]):
        head, *paragraphs = (text := path.read_text("utf-8")).split("\n\n")
        yield from [f"{head}\n{each}" for each in paragraphs] if path.stem.startswith("round_") else [text]


@cache
def seeds():
    """Each theorem or question, below the declarations and the earlier theorems that it needs."""
    found = []
    for text in _texts():
        head, *parts = _HEADING.split(re.sub(r"#.*", "", text))
        for at, part in enumerate(parts):
            above, below = "", part
            for earlier in reversed(parts[:at]):
                is_needed = re.search(rf"\bby\b.*\b{re.escape(earlier.split()[1])}\b", above + below)
                above = (earlier if is_needed else earlier.partition("\nqed")[2]) + above
            found.append((head + above, below))
    return found


def _changed_token(random, text, names):
    """The text with one number, sign or name changed."""

    def others(token):
        if token[0].isdigit():
            return ["0", "1", "2", "0.5", f"{token}1", f"(1 - {token})", str(int(token[0]) + 1)]
        if token in RULES:
            return list(RULES)
        if token in names:
            return [*names, f"~{token}", f"({token} & {random.choice(names)})", f"({token} or {random.choice(names)})"]
        return [""] if token == "~" else next((group for group in _ALIKE if token in group), [])

    tokens = [each for each in _TOKEN.finditer(text) if others(each[0]) and text[each.end() : each.end() + 2] != ". "]
    if not tokens:
        return text
    token = random.choice(tokens)
    return text[: token.start()] + random.choice(others(token[0])) + text[token.end() :]


def corrupt(random, text, names):
    """One change: to one token, or to a piece wherever it stands, so that premises and goal change with the lines."""
    lines, kind = text.split("\n"), random.random()
    if kind < 0.15:
        return _changed_token(random, text, names)
    if kind < 0.25:
        name = random.choice(re.findall(r"assume (\w+):", text) or ["1"])
        kept = [line for line in lines if f"assume {name}:" not in line]
        return "\n".join(re.sub(rf"(\bby\b.*?),? {name}\b", r"\1", line) for line in kept)
    if kind < 0.4:
        name = random.choice(names)
        return re.sub(rf"\b{re.escape(name)}\b", _changed_token(random, name, names), text)
    stated = re.findall(r"^\s*(?:show|assume \w+:|assume|answer) (.+)", text, re.MULTILINE)
    old = random.choice((_CALL.findall(text) if kind < 0.65 else []) or stated or [text])
    return text.replace(old, _changed_token(random, old, names))


def claims(result):
    """The last theorem's context, and what `check` has accepted as following from it."""
    (script,) = result.scripts
    theorem, found = script.theorems[-1], []
    for line in theorem.lines or ():
        if line.status != "accepted":
            break
        found += [line.written.statement] if isinstance(line.written.statement, f.Formula) else []
    if theorem.proof:
        found.append(theorem.goal)
    if theorem.confirmed and isinstance(question := theorem.question, Find):
        found.append(f.Comparison(question.term, ">=", f.number(question.answer.lower - question.tolerance)))
        found.append(f.Comparison(question.term, "<=", f.number(question.answer.upper + question.tolerance)))
    return script.context(theorem), found


def _models(random, context, claim):
    variables = variables_of(claim, *context.premises) or VARIABLES[:1]
    networks = [context.network] if context.network else []
    if context.diagram:
        strategies = list(diagrams.strategies(context.diagram))
        strategies = random.sample(strategies, min(8, len(strategies)))
        strategies.append(diagrams.reported_strategy(cilogic.decide(context.diagram), min))
        networks = [diagrams.played(context.diagram, each) for each in strategies]
    if prod(len(each.values) for each in {*variables, *(networks[0].nodes if networks else ())}) > MOST_WORLDS:
        return
    for network in networks:
        if not network.parameters:
            others = [each for each in variables if each not in network.nodes]
            roots = [node_from_fractions(each, (), random_row(random, len(each.values), 0.4)) for each in others]
            yield of_network(Network([*network.nodes.values(), *roots]), random)
    if networks:
        return
    yield from models(random, context.system, variables)
    system = "poly+knowledge" if "Intro" in context.system.rules else None
    for goal in (claim, f.FALSE):
        fields = cilogic.prove(goal, context.premises, system=system, timeout=1).to_json()
        if fields["verdict"] == "refuted" and (found := read_model(fields["model"], variables)):
            values = {name: Fraction(value) for name, value in fields.get("parameters", {}).items()}
            found.model.parameter = defaultdict(Fraction, values).__getitem__
            yield found.model
            return


def judge(random, context, claim):
    """Whether the premises hold somewhere in the models, and whether the claim fails there."""
    is_judged, premises = False, f.conjunction(context.premises)
    if all(getattr(node, "agent", "") in AGENTS for node in walk(claim, premises)):
        for model in _models(random, context, claim):
            if not model.states(premises) <= model.states(claim):
                return True, True
            is_judged |= bool(model.states(premises))
    return is_judged, False


def run(cases, start=0, with_imports=True):
    """Counts, and the corrupted scripts in which something false was accepted."""
    counts, faults = Counter(), []
    for number in range(start, start + cases // CASES_PER_SEED):
        random = Random(number)
        head, original = random.choice([each for each in seeds() if with_imports or "import" not in each[0]])
        if not (result := cilogic.check(text=head + original, feedback=False)):
            raise RuntimeError(f"seed {number} is not valid:\n{head}{original}\n{result}")
        context, known = claims(result)
        names = [each.name for each in variables_of(*known, *context.premises)] or ["A"]
        seen = {(context.premises, claim) for claim in known}
        for _ in range(CASES_PER_SEED):
            text = original
            while text == original or random.random() < 0.2:
                text = corrupt(random, text, names)
            result = cilogic.check(text=head + text, feedback=False)
            counts.update(cases=1, unreadable=result.verdict == "error", valid=result.verdict == "valid")
            context, found = (None, ()) if result.verdict == "error" else claims(result)
            if new := [claim for claim in dict.fromkeys(found) if (context.premises, claim) not in seen]:
                seen.update((context.premises, claim) for claim in new)
                is_judged, is_false = judge(random, context, f.conjunction(new))
                counts.update(dict(zip(COLUMNS[3:], (len(new), len(new) * is_judged, is_false), strict=True)))
                faults += [f"seed {number}: one of {list(map(cilogic.show, new))} is false in\n{head}{text}"] * is_false
    return counts, faults


def is_seldom_judged(counts):
    return counts[COLUMNS[4]] < max(LEAST_JUDGED * counts[COLUMNS[3]], counts["cases"] / 4)


def main(cases=10_000, start=0):
    counts, faults = run(int(cases), int(start))
    print(*faults[:10], f"| {' | '.join(COLUMNS)} |", "|" + "--:|" * len(COLUMNS), sep="\n")
    print(f"| {' | '.join(f'{counts[column]:,}' for column in COLUMNS)} |")
    return bool(faults) or is_seldom_judged(counts)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
