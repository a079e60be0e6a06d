"""The results of `prove`, `bounds` and `sat`."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from cilogic.api.found import Found
from cilogic.api.question import Question
from cilogic.errors import InputError, Place
from cilogic.files import write_text
from cilogic.kernel import Proof
from cilogic.logic.formulas import Announcement, CommonBelief, Formula, Independence, Likelihood, Term
from cilogic.logic.measure import Measure
from cilogic.logic.numbers import fraction_text
from cilogic.logic.traversal import Syntax, children
from cilogic.provers import models
from cilogic.provers.bound import Bound
from cilogic.provers.verdicts import Finding
from cilogic.render.claims import Claim, TermRange
from cilogic.render.document import Block, Detail, Document, Json, Passage
from cilogic.render.models import World, has_bare_events, model_json, model_passage, named_worlds
from cilogic.render.phrases import counted, exact_text, joined, readable_text
from cilogic.structures.crosscheck import measure_structure
from cilogic.structures.structure import Structure
from cilogic.syntax.printer import show
from cilogic.wording import in_full

_SHOWN_PREMISES = 40
_SHOWN_VALUES = 8
_UNCHECKED = "is the search's finding; the kernel did not check it"

NamedModel: TypeAlias = list[World] | Structure | models.NetworkDistribution


class Answered(Found):
    def __init__(self, question: Question[Formula | Term | None], finding: Finding) -> None:
        self.finding = finding  # as the provers gave it
        self.verdict, self.reason, self.premises = finding.verdict, finding.reason, question.context.premises
        self.notices = question.context.network.notices if question.context.network else ()
        self._question, self._vocabulary, self._notes = question, question.vocabulary, tuple(finding.notes)
        goals = [question.subject] if isinstance(question.subject, Formula) else []
        self._has_bare_events = has_bare_events(*goals, *self.premises)
        self._model = self._arranged(finding.model) if self.verdict in ("refuted", "satisfiable") else None
        if len(self.conflict) > 1:
            minimal = f"that each of these premises is needed {_UNCHECKED}"
            self._notes += (minimal if finding.minimal else "a smaller set of these premises may conflict too",)

    @property
    def proofs(self) -> Mapping[str, Proof]:
        return self.finding.proofs

    @property
    def proof(self) -> Proof | None:
        """The proof of the verdict: of the goal, of `false`, or that a condition is impossible."""
        return next((self.proofs[name] for name in ("goal", "inconsistent", "undefined") if name in self.proofs), None)

    @property
    def model(self) -> NamedModel | None:
        """The countermodel, or the model that `sat` found. With one agent it is a list of worlds, as in the JSON."""
        return self._named(self._model)

    @property
    def system(self) -> str:
        """The weakest system that has the verdict's proofs or, if there are none, can state the question.

        For `unknown`, it is the system in which the search was made.
        """
        if proofs := [proof for name, proof in self.proofs.items() if name != "when_possible"]:
            return Claim(*proofs).system
        return self._question.context.system.name if self.verdict == "unknown" else self._question.language

    @property
    def conflict(self) -> tuple[Formula, ...]:
        """For `inconsistent`: premises that contradict each other, or the network."""
        return self.proofs["inconsistent"].premises_used if self.verdict == "inconsistent" else ()

    def inputs(self) -> list[Path]:
        return self._question.inputs

    def document(self) -> Document:
        subject = self._question.subject
        return replace(super().document(), subject="" if subject is None else show(subject), question=self._echo())

    @abstractmethod
    def _findings(self) -> list[Block]:
        """What it says unless the premises conflict or rule out a condition."""

    def _fields(self) -> Json:
        fields: Json = {"system": self.system, "premises": list(map(show, self.premises))}
        fields |= {"reason": self.reason, "steps": self.steps}
        if self.verdict == "inconsistent":
            fields |= {"conflict": list(map(show, self.conflict)), "minimal": self.finding.minimal}
        if self.verdict == "undefined":
            fields["because"] = show(self.proofs["undefined"].goal)
            fields["ruling_out"] = list(map(show, self.finding.ruling_out))
        return fields

    def _answer(self) -> list[Block]:
        if self.verdict == "inconsistent":
            claim = Claim(self.proofs["inconsistent"])
            return [f"inconsistent: {_conflict_text(claim)}", claim.listed(spelt_out=True)]
        if self.verdict == "undefined":
            cause = _undefined_text(self.finding.ruling_out)
            return [f"undefined: {cause}", Claim(self.proofs["undefined"]).listed(spelt_out=True)]
        if self.verdict == "unknown":
            return [f"unknown: {self.reason}", *self._findings()]
        return self._findings()

    def _echo(self) -> list[str]:
        """The question as it was read, in the words of a script."""
        network, subject = self._question.context.network, self._question.subject
        lines = [f"assume Ax(B) of a network of {counted(len(network.nodes), 'node')}"] if network else []
        lines += [f"assume h{place}: {show(each)}" for place, each in enumerate(self.premises[:_SHOWN_PREMISES], 1)]
        if len(self.premises) > _SHOWN_PREMISES:
            lines.append(f"and {counted(len(self.premises) - _SHOWN_PREMISES, 'more premise')}{in_full()}")
        if subject is not None:
            lines.append(f"{'bound' if isinstance(subject, Term) else 'show'} {show(subject)}")
        return lines

    def _arranged(self, model: models.Model | None) -> models.Model | None:
        arranged: models.Model | None = models.arranged(model, self._question.vocabulary.variables.values())
        return arranged

    def _named(self, model: models.Model | None) -> NamedModel | None:
        return named_worlds(model, self._has_bare_events) if isinstance(model, Measure) else model


class Decided(Answered):
    """What `prove` and `sat` return."""

    @property
    def goal(self) -> Formula | None:
        subject = self._question.subject
        return subject if isinstance(subject, Formula) else None

    @property
    def domains(self) -> str | None:
        """For a proved claim with `I` in it: `any` if the proof holds for all finite domains, else `declared`."""
        return Claim(self.proofs["goal"]).domains if "goal" in self.proofs else None

    def model_text(self) -> str:
        """The model as a structure in TOML, which `cilogic eval` reads."""
        from cilogic.structures.toml_writing import structure_text

        model = self._model
        if isinstance(model, Measure) and all(isinstance(weight, Fraction | int) for weight in model.weights):
            model = measure_structure(model)
        if not isinstance(model, Structure):
            cause = "has irrational probabilities" if isinstance(model, Measure) else "has too many worlds to list"
            raise InputError("no-model", "there is no model" if model is None else f"the model {cause}")
        if model.parameters:
            raise InputError("no-model", "the model has parameters, which a structure's file cannot hold")
        return structure_text(model)

    def save_model(self, path: str | PathLike[str]) -> None:
        write_text(model_path(path), self.model_text(), self.inputs())

    def traced(self, detail: Detail) -> Document:
        from cilogic.render.paths import with_graph
        from cilogic.render.pictures import structure_picture

        document = super().traced(detail)
        is_drawn = self._question.context.network and (self.proofs or not isinstance(self.goal, Independence))
        if not is_drawn and (graph := self._question.vocabulary.network):
            axioms = set(map(graph.markov_axiom, graph.variables))  # paths say nothing of what other premises add
            document = with_graph(document, graph, self.goal if axioms.issuperset(self.premises) else None)
        if isinstance(self._model, Structure):
            return replace(document, picture=structure_picture(self._model) or document.picture)
        return document

    def _fields(self) -> Json:
        fields: Json = {} if self.goal is None else {"goal": show(self.goal)}
        if "goal" in self.proofs:
            fields["consistent"] = True if self.finding.model else None
        if domains := self.domains:
            fields["domains"] = domains
        if self._model:
            fields["model"] = model_json(self._model, self._has_bare_events)
        if isinstance(self._model, models.NetworkDistribution):
            fields["network_facts"] = list(map(show, self._model.facts))
        elif isinstance(self._model, Measure) and self._model.parameters:
            fields["parameters"] = {name: exact_text(value) for name, value in self._model.parameters.items()}
        return fields | super()._fields()

    def _findings(self) -> list[Block]:
        if self._model is None:
            return [Claim(proof, axioms=self._question.intervals).listed() for proof in self.proofs.values()]
        if self.goal is None:
            return [model_passage("satisfiable: the premises hold", "The model", self._model, self._has_bare_events)]
        sentence = f"refuted: {'the premises hold and ' if self.premises else ''}the goal fails"
        blocks: list[Block] = [model_passage(sentence, "The countermodel", self._model, self._has_bare_events)]
        if 0 < len(values := _values_of_parts(self.goal, self._model)) <= _SHOWN_VALUES:
            blocks.append("where " + ", ".join(values))
        if "when_possible" in self.proofs:
            blocks += ["but this weaker goal follows:", *Claim(self.proofs["when_possible"]).lines()]
        return blocks


@dataclass(frozen=True, slots=True)
class End:
    """One end of a term's range."""

    value: Fraction | None  # as the proof's goal has it
    proof: Proof | None
    model: NamedModel | None  # the most extreme that was found
    witnessed: Fraction | None  # the term's value in that model
    attained: bool | None  # True if the model attains the bound, False if the proved bound is strict
    tight: bool  # it is attained; or, on a prover's word, no better bound holds


class Bounded(Answered):
    """What `bounds` returns."""

    def __init__(self, question: Question[Term], finding: Finding) -> None:
        super().__init__(question, finding)
        self.term: Term = question.subject
        bounds = finding.ends or (Bound(self.term, upper=False), Bound(self.term, upper=True))
        self._models: dict[str, models.Model | None] = {}
        self._ends: dict[str, End] = {}
        for side, bound in zip(("lower", "upper"), bounds, strict=True):
            self._models[side] = self._arranged(bound.model)
            named = self._named(self._models[side])
            self._ends[side] = End(bound.value, bound.proof, named, bound.witnessed, bound.attained, bound.tight)
            if bound.tight and bound.proof and not bound.attained:
                self._notes += (f"that models come arbitrarily close to the {side} end {_UNCHECKED}",)

    @property
    def ends(self) -> tuple[End, End]:
        return self._ends["lower"], self._ends["upper"]

    @property
    def lower(self) -> Fraction | None:
        """Proved. None if the term has no lower bound, or none was found."""
        return self._ends["lower"].value

    @property
    def upper(self) -> Fraction | None:
        return self._ends["upper"].value

    @property
    def lower_attained(self) -> bool | None:
        return self._ends["lower"].attained

    @property
    def upper_attained(self) -> bool | None:
        return self._ends["upper"].attained

    @property
    def tight(self) -> bool:
        """Whether models attain both ends or, on a prover's word, come arbitrarily close to them."""
        return all(end.tight for end in self.ends)

    def _fields(self) -> Json:
        fields: Json = {"term": show(self.term), "tight": self.tight}
        for side, end in self._ends.items():
            fields[side] = None if end.value is None else fraction_text(end.value)
            fields[f"{side}_attained"] = end.attained
            fields[f"{side}_witnessed"] = None if end.witnessed is None else fraction_text(end.witnessed)
            fields[f"{side}_model"] = model_json(self._models[side], self._has_bare_events)
        return fields | super()._fields()

    def _findings(self) -> list[Block]:
        blocks: list[Block] = []
        is_attained = self.lower_attained and self.upper_attained
        if self.proofs:
            blocks += TermRange(*self.proofs.values(), axioms=self._question.intervals).lines()
            if is_attained:
                blocks.append("tight: a model attains each end")
            elif not self.tight:
                blocks.append("the range is not known to be tight")
        if is_attained and self.lower == self.upper:
            return [*blocks, *self._witness("lower", "it has this value", "A model")]
        for side, end in self._ends.items():
            if end.attained:
                blocks += self._witness(side, f"the {side} end is attained", f"A model at the {side} end")
            elif end.tight:
                blocks.append(f"no model was found at the {side} end" if end.proof else f"no {side} bound was found")
            elif model := self._models[side]:
                extreme = "least" if side == "lower" else "greatest"
                sentence = f"the {extreme} value found is {readable_text(models.value(model, self.term))},"
                blocks += self._witness(side, sentence, f"The model with the {extreme} value found")
        return blocks

    def _witness(self, side: str, sentence: str, title: str) -> list[Passage]:
        model = self._models[side]
        return [model_passage(sentence, title, model, self._has_bare_events)] if model else []


def model_path(path: str | PathLike[str]) -> Path:
    if Path(path).suffix.lower() != ".toml":
        raise InputError("model-format", "a model is saved as TOML", Place(str(path)), "end the name in .toml")
    return Path(path)


def _conflict_text(claim: Claim) -> str:
    if not claim.premises:
        return "the network contradicts itself"
    if len(claim.premises) == 1:
        return f"this premise contradicts {'the network' if claim.uses_network else 'itself'}"
    return f"these premises contradict {'the network' if claim.uses_network else 'each other'}"


def _undefined_text(ruling_out: tuple[Formula, ...]) -> str:
    if not ruling_out:
        return "what was asked has no value, since a condition or a divisor in it must be 0"
    premises = joined([f"`{show(premise)}`" for premise in ruling_out])
    if len(ruling_out) == 1:
        return f"the premise {premises} rules out its own condition"
    return f"the premises {premises} rule out their own condition"


def _values_of_parts(goal: Formula, model: models.Model) -> list[str]:
    """What the goal's likelihoods come to in a countermodel, and how its independences fail there."""
    if isinstance(model, models.NetworkDistribution):
        return []

    def value_text(term: Term) -> str:
        value = models.value(model, term)
        return f"{show(term)} has no value" if value is None else f"{show(term)} = {readable_text(value)}"

    facts = []
    for part in dict.fromkeys(_at_one_state(goal)):
        if isinstance(part, Likelihood):
            facts.append(value_text(part))
        elif isinstance(part, Independence) and isinstance(model, Measure) and not models.holds(model, part):
            from cilogic.provers.independence.dependence import contrast

            facts.append(" but ".join(map(value_text, contrast(model, part))))
    return facts


def _at_one_state(node: Syntax) -> Iterator[Syntax]:
    """The parts that are read at the state where the whole is, and before any announcement."""
    yield node
    if not isinstance(node, Likelihood | Announcement | CommonBelief):
        for child in children(node):
            yield from _at_one_state(child)
