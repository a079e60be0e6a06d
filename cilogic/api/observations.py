"""What `decide` and `mpe` share: evidence that gives each variable one value, and the results that have no best."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from cilogic import systems
from cilogic.api.found import CrossChecked
from cilogic.elaborate.tactics import Tactics
from cilogic.errors import InputError, InternalError
from cilogic.files import tidy
from cilogic.kernel import Context, Proof
from cilogic.logic.formulas import TRUE, Formula, Likelihood
from cilogic.logic.network import Network
from cilogic.logic.readings import assignment_of, values_of
from cilogic.logic.variables import Variable
from cilogic.render.claims import Claim
from cilogic.render.document import Block, Json
from cilogic.syntax.names import QUOTED, unquote
from cilogic.syntax.vocabulary import Vocabulary

_NAME = re.compile(rf"({QUOTED})|[^\s,;{{}}]+")


def observed_values(given: Formula | None) -> dict[Variable, int] | None:
    """None if the evidence gives some variable two values."""
    if values_of(given) is None:
        hint = "write, say, `xray=yes, smoke=no`"
        raise InputError("bad-evidence", "here the evidence gives each observed variable one value", hint=hint)
    return assignment_of(given)


def read_names(names: str | Iterable[str], network: Network) -> list[Variable]:
    """`"X, Y"` or `["X", "Y"]`."""
    if isinstance(names, str) and names not in network.by_name:
        listed = [unquote(name[1]) if name[1] else name[0] for name in _NAME.finditer(tidy(names))]
    else:
        is_list = isinstance(names, Iterable) and not isinstance(names, str)
        listed = [tidy(str(name)) for name in (names if is_list else [names])]
    if not listed:
        raise InputError("usage", "the list of variables is empty", hint="write, say, `X,Y`")
    return list(dict.fromkeys(map(Vocabulary(network=network).variable, listed)))


class NoBest(CrossChecked):
    """It has the fields of an answer, so that a program can read them whatever the verdict."""

    value = assignment = tie = strategy = None
    _inputs: list[Path]

    def inputs(self) -> list[Path]:
        return self._inputs

    def _fields(self) -> Json:
        return {"value": None, "steps": self.steps}


class OutOfTime(NoBest):
    verdict = "unknown"

    def __init__(self, reason: str, inputs: list[Path], notices: tuple[str, ...]) -> None:
        self.reason, self._inputs, self.notices = reason, inputs, notices

    def _fields(self) -> Json:
        return super()._fields() | {"reason": self.reason}

    def _answer(self) -> list[Block]:
        return [f"unknown: {self.reason}"]


class ImpossibleEvidence(NoBest):
    """The proof says that the evidence has probability 0."""

    verdict = "undefined"

    def __init__(self, network: Network, given: Formula | None, inputs: list[Path], notices: tuple[str, ...]) -> None:
        from cilogic.provers.networks.likelihoods import likelihoods

        tactics = Tactics(Context(systems.system("graphoid"), (), network))
        (answer,) = likelihoods(tactics, [[Likelihood(TRUE, given)]])
        if answer.value is not None:
            raise InternalError("lost-evidence", "the evidence seemed impossible, but is not")
        self.proof = systems.relabelled(tactics.conclude(tactics.formula(answer.line), answer.line), "bn")
        self._inputs, self.notices = inputs, notices

    @property
    def proofs(self) -> Mapping[str, Proof]:
        return {"impossible": self.proof}

    def _answer(self) -> list[Block]:
        return ["undefined: the evidence is impossible", *Claim(self.proof).lines()]
