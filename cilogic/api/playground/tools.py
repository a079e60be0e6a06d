"""What the tabs do. Each function takes its form's texts, and gives what the page shows."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

from cilogic.api import diagrams, editor, structures
from cilogic.api.checked import Checked
from cilogic.api.decide import decide
from cilogic.api.derive import derive, marginals
from cilogic.api.found import QUICK_STATES, CrossChecked, Found
from cilogic.api.graphs import independences
from cilogic.api.mpe import mpe
from cilogic.api.networks import load_script
from cilogic.api.playground.published import page_loader
from cilogic.api.playground.summaries import network_summary, structure_summary
from cilogic.api.playground.writing import whole_number
from cilogic.api.prove import bounds, prove
from cilogic.api.result import Result
from cilogic.api.trace import trace
from cilogic.errors import InputError
from cilogic.files import tidy
from cilogic.formats import read_diagram, read_network
from cilogic.logic.influence import InfluenceDiagram
from cilogic.logic.network import Network
from cilogic.render.document import Json
from cilogic.script.document import Script
from cilogic.syntax.names import quote

_MOST_STEPS_TO_EDIT = 5000
_ONLY_IN_SCRIPTS = re.compile(r"^[ \t]*(end\s*(#.*)?$|graph\s)", re.MULTILINE | re.IGNORECASE)


def trace_script(text: str, sheet: str) -> Json:
    result = Checked([editor.checked(text, loader=page_loader(sheet))])
    if result.errors and all(map(editor.is_open, result.errors)):
        result.verdict = "unfinished"
    return _traced(result)


def ask_network(
    example: str, text: str, sheet: str, network: str, task: str, query: str, evidence: str, over: str, digits: str
) -> Json:
    loaded, given = _network(example, text, sheet, network), _optional(evidence)
    if task == "independences":
        return _traced(independences(loaded))
    wanted = whole_number(digits, "the number of digits") if digits.strip() else None
    result: CrossChecked
    if task == "mpe":
        result = mpe(loaded, given, _optional(over))
    elif task == "marginals":
        result = marginals(loaded, given, digits=wanted)
    else:
        result = derive(loaded, tidy(query), digits=wanted)
    result.cross_check(QUICK_STATES)
    return _traced(result)


def prove_goal(
    goal: str, premises: str, system: str, positive: str, any_domain: str, text: str, sheet: str, seconds: float
) -> Json:
    ask = partial(prove, source=_source(text, sheet), positive=bool(positive), any_domain=bool(any_domain))
    return _search(ask, goal, premises, system, seconds)


def bound_term(term: str, premises: str, system: str, positive: str, text: str, sheet: str, seconds: float) -> Json:
    ask = partial(bounds, source=_source(text, sheet), positive=bool(positive))
    return _search(ask, term, premises, system, seconds)


def find_strategy(diagram: str, given: str, knowing: str) -> Json:
    return _traced(decide(_diagram(diagram), _optional(given), knowing=_optional(knowing)))


def evaluate(structure: str, formula: str, state: str, everywhere: str) -> Json:
    model, formula = structures.read_structure(tidy(structure), "the structure"), tidy(formula)
    at = _optional(state) or (None if model.actual is None else model.state_name(model.actual))
    if everywhere or at is None:
        return _traced(structures.evaluate_everywhere(model, formula))
    return _traced(structures.evaluate(model, formula, at, explain=True))


def describe_network(example: str, text: str, sheet: str, network: str) -> Json:
    return network_summary(_own_network(load_script(_network(example, text, sheet, network))))


def describe_diagram(diagram: str) -> Json:
    return network_summary(_diagram(diagram).network)


def describe_structure(structure: str) -> Json:
    return structure_summary(structures.read_structure(tidy(structure), "the structure"))


def _search(ask: Callable[..., Found], subject: str, box: str, system: str, seconds: float) -> Json:
    variables, premises = _premises(box)
    timeout = 0.8 * seconds  # it stops a little before it would be cut off, so as to report what it has by then
    return _traced(ask(tidy(subject), premises, variables=variables, system=system or None, timeout=timeout))


def _premises(box: str) -> tuple[list[str], list[str]]:
    """The declarations and the premises. Each line is one: unlike in a script, none goes on in the next."""
    declarations, premises = [], []
    for line in filter(None, map(str.strip, tidy(box).split("\n"))):
        first = line.split()[0]
        if first.lower() == "var":
            declarations.append(line.removeprefix(first))
        elif not first.startswith("#"):
            premises.append(line)
    return declarations, premises


def _network(example: str, script_text: str, sheet: str, network_text: str) -> Network | Script:
    """A script is passed on whole, since it may have a graph with no numbers."""
    if example:
        network_text = f"network {quote(example)}"
    elif network_text.strip() and not _ONLY_IN_SCRIPTS.search(network_text):
        return read_network(network_text, "the network")
    script = _script(network_text if network_text.strip() else script_text, sheet)
    _own_network(script)
    return script


def _script(text: str, sheet: str) -> Script:
    """For its declarations, its network and its top-level premises. A mistake in a theorem does not matter."""
    script = page_loader(sheet).read_text(text)
    if script.errors:
        raise script.errors[0]
    return script


def _source(text: str, sheet: str) -> Script | None:
    return _script(text, sheet) if text else None


def _own_network(script: Script) -> Network:
    if script.vocabulary.network is None:
        hint = "choose an example, paste a network, or define one in the script between `network` and `end`"
        raise InputError("no-network", "there is no network with exact tables to derive from", hint=hint)
    return script.vocabulary.network


def _diagram(text: str) -> InfluenceDiagram:
    if text.strip() and not _ONLY_IN_SCRIPTS.search(text):
        return read_diagram(text, "the diagram")
    return diagrams.of_script(page_loader("").read_text(text)).diagram


def _optional(text: str) -> str | None:
    return tidy(text).strip() or None


def _traced(result: Result) -> Json:
    """A trace opens with the question, the answer and the notes, so they are not sent beside it."""
    script = result.script() if isinstance(result, Found) and 0 < result.steps <= _MOST_STEPS_TO_EDIT else None
    return {"verdict": result.verdict, "trace": trace(result).html(), "script": script}
