"""The results of `prove`, `bounds` and `sat`."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from os import PathLike
from pathlib import Path
from typing import Any

from cilogic import systems
from cilogic.api.question import Question
from cilogic.api.result import Result
from cilogic.errors import InputError, Place
from cilogic.files import write_text
from cilogic.kernel import Proof
from cilogic.logic.formulas import FALSE, Announcement, CommonBelief, Formula, Independence, Is, Likelihood, Term
from cilogic.logic.measure import Measure
from cilogic.logic.numbers import fraction_text
from cilogic.logic.traversal import Syntax, children, leaves
from cilogic.provers import models
from cilogic.provers.bound import Bound
from cilogic.provers.verdicts import Finding
from cilogic.render.measures import exact_text, model_json, model_lines, readable_text
from cilogic.script.writer import script_text
from cilogic.structures.crosscheck import measure_structure
from cilogic.structures.structure import Structure
from cilogic.syntax.printer import show

SHOWN_STEPS = 60  # a page
_SHOWN_PREMISES = 40
_SHOWN_VALUES = 8


class Answered(Result):
    def __init__(self, question: Question, finding: Finding) -> None:
        order = question.vocabulary.variables.values()
        ends = tuple(replace(end, model=models.arranged(end.model, order)) for end in finding.ends)
        self._question = question
        self._finding = replace(finding, model=models.arranged(finding.model, order), ends=ends)
        self.verdict, self.reason, self.notes = finding.verdict, finding.reason, tuple(finding.notes)
        self.premises = question.context.premises
        self.proofs: dict[str, Proof] = finding.proofs
        self.notices = question.context.network.notices if question.context.network else ()
        formulas = [question.subject] if isinstance(question.subject, Formula) else []
        self._has_bare_events = any(isinstance(leaf, Is) for leaf in leaves(*formulas, *self.premises))

    @property
    def proof(self) -> Proof | None:
        """The proof of the verdict: of the goal, of `false`, or that a condition is impossible."""
        return next((self.proofs[name] for name in ("goal", "inconsistent", "undefined") if name in self.proofs), None)

    @property
    def model(self) -> models.Model | None:
        """The countermodel, or the model that `sat` found."""
        return self._finding.model if self.verdict in ("refuted", "satisfiable") else None

    @property
    def system(self) -> str:
        """The weakest system that has the verdict's proofs or, if there are none, can state the question.

        For `unknown`, it is the system in which the search was made.
        """
        used = [proof.context.system for name, proof in self.proofs.items() if name != "when_possible"]
        if not used:
            return self._question.context.system.name if self.verdict == "unknown" else self._question.language
        together = systems.combine(used)
        return next((each.name for each in used if each.rules == together.rules), together.name)

    @property
    def conflict(self) -> tuple[Formula, ...]:
        """For `inconsistent`: premises that contradict each other, or the network."""
        return self.proofs["inconsistent"].premises_used if self.verdict == "inconsistent" else ()

    def script(self, path: str | PathLike[str] | None = None) -> str:
        """The proofs as a script, to be kept at `path`."""
        if not self.proofs:
            raise InputError("no-proof", "there is no proof to write")
        return script_text(self.proofs, None if path is None else Path(path), self._question.vocabulary)

    def save(self, path: str | PathLike[str]) -> None:
        write_text(Path(path), self.script(path), self._question.inputs())

    def to_json(self) -> dict[str, Any]:
        fields: dict[str, Any] = {"verdict": self.verdict, **self._fields(), "system": self.system}
        fields |= {"premises": list(map(show, self.premises)), "notes": list(self.notes), "reason": self.reason}
        fields["steps"] = sum(len(proof.steps) for proof in self.proofs.values())
        if self.verdict == "inconsistent":
            fields |= {"conflict": list(map(show, self.conflict)), "minimal": self._finding.minimal}
        if self.verdict == "undefined":
            fields["because"] = show(self.proofs["undefined"].goal)
        return fields

    def __str__(self) -> str:
        if self.verdict == "inconsistent":
            lines = self._conflict()
        elif self.verdict == "undefined":
            proof = self.proofs["undefined"]
            lines = [f"undefined: {show(proof.goal)} follows, so what was asked has no value", *self._shown(proof)]
        else:
            lines = self._answer()
        return "\n".join([*self._echo(), *lines, *(f"note: {note}" for note in self.notes)])

    @abstractmethod
    def _fields(self) -> dict[str, Any]: ...

    @abstractmethod
    def _answer(self) -> list[str]: ...

    def _echo(self) -> list[str]:
        """The question as it was read, in the words of a script."""
        network, subject = self._question.context.network, self._question.subject
        lines = [f"assume Ax(B) of a network of {len(network.nodes):,} nodes"] if network else []
        lines += [self._assumption(premise) for premise in self.premises[:_SHOWN_PREMISES]]
        if len(self.premises) > _SHOWN_PREMISES:
            lines.append(f"and {len(self.premises) - _SHOWN_PREMISES:,} more premises, which --json lists")
        if subject is not None:
            lines.append(f"{'bound' if isinstance(subject, Term) else 'show'} {show(subject)}")
        return [*lines, ""] if lines else []

    def _assumption(self, premise: Formula) -> str:
        return f"assume h{self.premises.index(premise) + 1}: {show(premise)}"

    def _conflict(self) -> list[str]:
        proof = self.proofs["inconsistent"]
        one = len(self.conflict) == 1
        subject = "this premise contradicts" if one else "these premises contradict"
        other = "the network" if proof.uses_network else "itself" if one else "each other"
        spare = "" if one else ", and each is needed" if self._finding.minimal else "; a smaller set may do so too"
        listed = [f"  {self._assumption(premise).removeprefix('assume ')}" for premise in self.conflict]
        return [f"inconsistent: {subject} {other}{spare}", *listed, *self._shown(proof)]

    def _shown(self, proof: Proof) -> list[str]:
        """How a proof was checked, and its lines if they fit on a page."""
        summary = f"proved in {proof.context.system.name}, checked by the kernel"
        if sum(step.rule != "Premise" for step in proof.steps) > SHOWN_STEPS:
            return [f"{summary}; -o saves its {len(proof.steps):,} steps"]
        lines = script_text({"shown": proof}).splitlines()
        return [f"{summary}:", *lines[lines.index("proof") + 1 : -1]]

    def _table(self, model: models.Model) -> list[str]:
        return [f"  {line}" for line in model_lines(model, self._has_bare_events)]


class Decided(Answered):
    """What `prove` and `sat` return."""

    @property
    def goal(self) -> Formula | None:
        goal: Formula | None = self._question.subject
        return goal

    def model_text(self) -> str:
        """The model as a structure in TOML, which `cilogic eval` reads."""
        from cilogic.structures.toml_writing import structure_text

        model = self.model
        if isinstance(model, Measure) and all(isinstance(weight, Fraction | int) for weight in model.weights):
            model = measure_structure(model)
        if not isinstance(model, Structure):
            cause = "has irrational probabilities" if isinstance(model, Measure) else "has too many worlds to list"
            raise InputError("no-model", "there is no model" if model is None else f"the model {cause}")
        if model.parameters:
            raise InputError("no-model", "the model has parameters, which a structure's file cannot hold")
        return structure_text(model)

    def save_model(self, path: str | PathLike[str]) -> None:
        write_text(model_path(path), self.model_text(), self._question.inputs())

    def _fields(self) -> dict[str, Any]:
        fields: dict[str, Any] = {} if self.goal is None else {"goal": show(self.goal)}
        if self.verdict == "proved":
            fields["consistent"] = True if self._finding.model else None
        if self.model:
            fields["model"] = model_json(self.model, self._has_bare_events)
        if isinstance(self.model, models.NetworkDistribution):
            fields["network_facts"] = list(map(show, self.model.facts))
        elif isinstance(self.model, Measure) and self.model.parameters:
            fields["parameters"] = {name: exact_text(value) for name, value in self.model.parameters.items()}
        return fields

    def _answer(self) -> list[str]:
        if self.proof:
            return self._shown(self.proof)
        if self.model is None:
            return [f"unknown: {self.reason}"]
        claims = ["the premises hold"] * bool(self.premises or self.goal is None) + ["the goal fails"] * bool(self.goal)
        where = "in this model" + " (model-checked)" * isinstance(self.model, Measure)
        if isinstance(self.model, Structure):
            kind = "knowledge" if self.model.classes(self.model.agent_names[0]) else "Kripke"
            where = f"at the actual state of this {kind} structure (model-checked)"
        heading = f"{self.verdict}: {' and '.join(claims)} {where}"
        return [heading, *self._table(self.model), *self._values(self.model)]

    def _values(self, model: models.Model) -> list[str]:
        """What the goal's parts come to in a countermodel."""
        if isinstance(model, models.NetworkDistribution):
            return []
        facts = []
        for part in dict.fromkeys(_at_one_state(self.goal or FALSE)):
            if isinstance(part, Likelihood):
                value = models.value(model, part)
                facts.append(f"{show(part)} {'has no value' if value is None else '= ' + readable_text(value)}")
            elif isinstance(part, Independence) and isinstance(model, Measure) and not models.holds(model, part):
                from cilogic.provers.independence.dependence import contrast

                terms = contrast(model, part)
                facts.append(
                    " but ".join(f"{show(term)} = {readable_text(models.value(model, term))}" for term in terms)
                )
        return ["where " + ", ".join(facts)] if 0 < len(facts) <= _SHOWN_VALUES else []


class Bounded(Answered):
    """What `bounds` returns. `ends` holds each end's proof, its most extreme model and the term's value there."""

    @property
    def term(self) -> Term:
        term: Term = self._question.subject
        return term

    @property
    def ends(self) -> tuple[Bound, ...]:
        return self._finding.ends or (Bound(self.term, False), Bound(self.term, True))

    @property
    def lower(self) -> Fraction | None:
        """Proved. None if the term has no lower bound, or none was found."""
        return self.ends[0].value

    @property
    def upper(self) -> Fraction | None:
        return self.ends[1].value

    @property
    def tight(self) -> bool:
        """Whether models attain both ends, or come arbitrarily close to them."""
        return all(end.tight for end in self.ends)

    def _fields(self) -> dict[str, Any]:
        fields: dict[str, Any] = {"term": show(self.term), "tight": self.tight}
        for name, end in zip(("lower", "upper"), self.ends, strict=True):
            fields[name] = None if end.value is None else fraction_text(end.value)
            fields[f"{name}_attained"] = end.attained
            fields[f"{name}_witnessed"] = None if end.witnessed is None else fraction_text(end.witnessed)
            fields[f"{name}_model"] = model_json(end.model, self._has_bare_events)
        return fields

    def _answer(self) -> list[str]:
        lines = [f"unknown: {self.reason}"] if self.verdict == "unknown" else []
        if self.proofs:
            steps = sum(len(proof.steps) for proof in self.proofs.values())
            quality = (
                "so far" if self.verdict == "unknown" else "and tight" if self.tight else "but not known to be tight"
            )
            lines += [self._range(), f"proved {quality}: {steps:,} steps in {self.system}, checked by the kernel"]
        if self.lower == self.upper and all(end.attained for end in self.ends):
            return [*lines, "a model in which it has this value:", *self._table(self.ends[0].model)]
        for name, extreme, end in zip(("lower", "upper"), ("least", "greatest"), self.ends, strict=True):
            if end.tight and end.value is None:
                lines.append(f"there is no {name} bound")
            elif end.tight and end.strict:
                lines.append(f"the {name} end is only approached: models come arbitrarily close, and none attains it")
            elif end.tight and not end.attained:
                lines.append(f"unchecked: the search says that models come arbitrarily close to the {name} end")
            elif end.model:
                reached = readable_text(models.value(end.model, self.term))
                heading = f"the {name} end is attained" if end.tight else f"the {extreme} value found is {reached},"
                lines += [f"{heading} in this model:", *self._table(end.model)]
        return lines

    def _range(self) -> str:
        if self.lower is not None and self.lower == self.upper:
            return f"{show(self.term)} = {readable_text(self.lower)}"
        low, high = (" < " if end.strict else " <= " for end in self.ends)
        start = "" if self.lower is None else readable_text(self.lower) + low
        return start + show(self.term) + ("" if self.upper is None else high + readable_text(self.upper))


def model_path(path: str | PathLike[str]) -> Path:
    if Path(path).suffix.lower() != ".toml":
        raise InputError("model-format", "a model is saved as TOML", Place(str(path)), "end the name in .toml")
    return Path(path)


def _at_one_state(node: Syntax) -> Iterator[Syntax]:
    """The parts that are read at the state where the whole is, and before any announcement."""
    yield node
    if not isinstance(node, Likelihood | Announcement | CommonBelief):
        for child in children(node):
            yield from _at_one_state(child)


class Exported(Result):
    """What a command returns when it has only written the problem out."""

    verdict = "exported"

    def __init__(self, path: Path) -> None:
        self.path = path

    def to_json(self) -> dict[str, Any]:
        return {"verdict": self.verdict, "file": str(self.path)}

    def __str__(self) -> str:
        return ""
