"""The most probable explanation: the likeliest assignment given the evidence, with a proof that none is likelier."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from os import PathLike
from pathlib import Path

from cilogic.api.evidence import Evidence, Soft, read_given
from cilogic.api.found import CrossChecked
from cilogic.api.networks import NetworkSource, load_script, network_in
from cilogic.api.observations import ImpossibleEvidence, NoBest, OutOfTime, observed_values, read_names
from cilogic.errors import InputError, LimitError
from cilogic.kernel import Proof
from cilogic.logic.network import Network
from cilogic.logic.numbers import decimal_text, fraction_text
from cilogic.logic.variables import Assignment
from cilogic.provers.networks.optimal import Explained, likeliest_assignments, time_limit
from cilogic.render.document import Block, Detail, Document, Json
from cilogic.render.optimal import Likeliest, retracing_grid
from cilogic.render.phrases import named_values
from cilogic.render.pictures import network_picture

_GUESSES = "`guess_X` is a guess at X, made without looking: an assignment is likeliest if no guess is right more often"


class LikeliestAssignment(CrossChecked):
    """What `mpe` gives."""

    verdict = "proved"

    def __init__(self, found: Explained, inputs: list[Path], network: Network, evidence: Assignment) -> None:
        self._proofs, self._weights = found
        self._inputs, self._network, self._evidence, self.notices = inputs, network, evidence, network.notices

    @property
    def proofs(self) -> Mapping[str, Proof]:
        return dict(zip(("likeliest", "tie"), self._proofs, strict=False))

    @property
    def proof(self) -> Proof:
        return self._proofs[0]

    @cached_property
    def _claim(self) -> Likeliest:
        return Likeliest(*self._proofs)

    @property
    def value(self) -> Fraction:
        """The assignment's probability, given the evidence."""
        return self._claim.value

    @property
    def assignment(self) -> dict[str, str | bool]:
        return named_values(self._claim.assignments[0])

    @property
    def tie(self) -> dict[str, str | bool] | None:
        """Another assignment that is just as likely, if there is one."""
        return next(map(named_values, self._claim.assignments[1:]), None)

    def __float__(self) -> float:
        return float(self.value)

    def inputs(self) -> list[Path]:
        return self._inputs

    def script(self, path: str | PathLike[str] | None = None) -> str:
        return f"# {_GUESSES}\n{super().script(path)}"

    def document(self) -> Document:
        return replace(super().document(), title="The likeliest assignment")

    def traced(self, detail: Detail) -> Document:
        document = super().traced(detail)
        used = self._network.ancestral([*self._evidence, *self._weights])
        return replace(
            document,
            notes=(*document.notes, _GUESSES),
            picture=network_picture(self._network, self._evidence, used),
            illustrations=[retracing_grid(self._weights, self.value)],
        )

    def _fields(self) -> Json:
        value = {"value": fraction_text(self.value), "decimal": decimal_text(self.value)}
        checks = {"steps": self.steps, "cross_check": self._cross_check[0]}
        return {"assignment": self.assignment, **value, "tie": self.tie, **checks}

    def _answer(self) -> list[Block]:
        return [*self._claim.lines(), self._cross_check_line()]


def mpe(
    network: NetworkSource,
    evidence: Evidence = None,
    over: str | Iterable[str] | None = None,
    *,
    soft: Soft = None,
    timeout: float | None = None,
) -> LikeliestAssignment | NoBest:
    """Prove which assignment to the unobserved variables is likeliest; or to those of `over`, summing out the rest.

    The evidence may have `do(...)`, and `soft` is as for `derive`. After `timeout` seconds the verdict is `unknown`.
    """
    script = load_script(network)
    loaded, given = read_given(network_in(script), evidence, soft)
    if loaded.parameters:
        raise InputError(
            "mpe-parameters", "which assignment is likeliest depends on the parameters, so give them values"
        )
    observed = observed_values(given)
    named = loaded.own_variables if over is None else read_names(over, loaded)
    explained = [variable for variable in named if variable not in (observed or {})]
    if not explained:
        raise InputError("nothing-to-explain", "there is nothing to explain: every variable asked about is observed")
    try:
        with time_limit(timeout):
            if observed is not None and (found := likeliest_assignments(loaded, tuple(observed.items()), explained)):
                return LikeliestAssignment(found, script.inputs, loaded, observed)
    except LimitError as error:
        if error.code != "timeout":
            raise
        return OutOfTime(error.message, script.inputs, loaded.notices)
    return ImpossibleEvidence(loaded, given, script.inputs, loaded.notices)
