"""What is shown as proved. Nothing else may say "checked by the kernel", and a claim is printed from proofs' goals."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from fractions import Fraction
from pathlib import PurePath
from typing import TYPE_CHECKING

from cilogic import systems
from cilogic.errors import InternalError
from cilogic.kernel import Proof
from cilogic.logic.formulas import Comparison, Formula, Independence, Number, Term, conjuncts
from cilogic.logic.traversal import variables_of, walk
from cilogic.logic.variables import members, set_of, union
from cilogic.provers.independence.domains import tied_by, with_named_values
from cilogic.render.document import Json, Passage
from cilogic.render.notation import abridged, folded
from cilogic.render.phrases import counted, decimal_first, is_long, joined, readable_text
from cilogic.syntax.names import name_text
from cilogic.syntax.printer import COMPARISON, show
from cilogic.wording import in_full

if TYPE_CHECKING:
    from cilogic.logic.network import Network
    from cilogic.script.document import Script, Theorem

SHOWN_STEPS = 60  # a page
_CHECKED = "checked by the kernel"
_SHOWN_PREMISES = 20
_LONGEST_BRIEF = 200  # characters


class Claim:
    """The goals of proofs from the same premises, and what they rest on. A subclass only lays out the goals.

    `names` are the premises' names in a script, and `axioms` those that are Ax(B) of an interval network.
    """

    def __init__(
        self, *proofs: Proof, names: Mapping[Formula, str] | None = None, axioms: Collection[Formula] = ()
    ) -> None:
        if not proofs or any(type(proof) is not Proof for proof in proofs):
            raise InternalError("unproved-claim", "something without a proof was about to be shown as proved")
        self.proofs, self._context = proofs, proofs[0].context
        if len({(proof.context.premises, proof.context.network) for proof in proofs}) > 1:
            raise InternalError("unproved-claim", "proofs from different premises were about to be shown as one")
        given = dict.fromkeys(self._context.premises)
        self._names = {premise: f"h{place}" for place, premise in enumerate(given, 1)} if names is None else names
        used = {premise for proof in proofs for premise in proof.premises_used}
        self.premises = [premise for premise in given if premise in used]
        self._axioms = used.intersection(axioms)
        self._has_intervals = any(isinstance(axiom, Comparison) for axiom in self._axioms)
        self.uses_network = bool(self._axioms) or any(proof.uses_network for proof in proofs)
        self.steps = sum(len(proof.steps) for proof in proofs)

    def with_proof(self, proof: Proof) -> Claim:
        """The claim of another proof from the same script, such as this one made strict."""
        return Claim(proof, names=self._names, axioms=self._axioms)

    def statements(self) -> list[str]:
        return [show(proof.goal) for proof in self.proofs]

    @property
    def system(self) -> str:
        used = [proof.context.system for proof in self.proofs]
        together = systems.combine(used)
        return next((each.name for each in used if each.includes(together)), together.name)

    @property
    def domains(self) -> str | None:
        """If it has `I` in it: `any` if the proofs hold whatever values the variables have, and else `declared`."""
        if not any(isinstance(node, Independence) for node in walk(*self._formulas())):
            return None
        return "declared" if any(map(tied_by, self.proofs)) else "any"

    def lines(self, spelt_out: bool = False) -> list[str]:
        """With `spelt_out` each premise is stated, and otherwise only named."""
        lines = [*self._shown(), *self._grounds(spelt_out), f"proved {self._how(with_steps=True)}"]
        sides = [part.right for each in self.proofs for part in conjuncts(each.goal) if isinstance(part, Comparison)]
        if in_full() and any(isinstance(side, Number) and is_long(side.value) for side in sides):
            lines.append(f"… stands for more digits{in_full('gives')}")
        return lines

    def listed(self, spelt_out: bool = False) -> Passage:
        """As `lines`, and then the proof itself if it fits on a page."""
        from cilogic.script.listing import Listing

        (proof,) = self.proofs
        listing = Listing(proof, folds=True)
        if sum(step.rule != "Premise" for step in listing.steps) > SHOWN_STEPS:
            return Passage(self.lines(spelt_out))
        heading = [*self._shown(), *self._grounds(spelt_out), f"proved {self._how(with_steps=False)}"]
        return Passage(heading, listing=list(listing.text()))

    def brief(self, name: str, remarks: Sequence[str] = ()) -> list[str]:
        """As one theorem of a list, which `tally` ends."""
        facts = [self.system, counted(self.steps, "step")]
        if self.premises:
            facts.append(counted(len(self.premises), "premise"))
        goals = " & ".join(_with_ranges(proof.goal) for proof in self.proofs)
        heading = f"{name}: {_cut(goals)}  [{', '.join([*facts, *remarks])}]"
        proviso = self._proviso()
        return [heading, *map(_cut, self._grounds(spelt_out=True)), *([f"  {proviso}"] if proviso else [])]

    def summary(self) -> str:
        """What follows "proved" where the goal and the premises are displayed apart, as in a trace."""
        grounds = "".join(f", {line.strip()}" for line in self._grounds(spelt_out=False))
        return self._how(with_steps=True) + grounds

    def to_json(self) -> Json:
        fields: Json = {
            "goal": " & ".join(show(proof.goal) for proof in self.proofs),
            "system": self.system,
            "steps": self.steps,
            "rules": sorted({rule for proof in self.proofs for rule in proof.rules_used}),
            "premises": list(map(show, self.premises)),
            "network": self.uses_network,
            "solver": any(proof.used_solver for proof in self.proofs),
        }
        if changes := getattr(self._context.network, "changes", ()):
            fields["changes"] = [change.name for change in changes]
        return fields | ({"domains": domains} if (domains := self.domains) else {})

    def _shown(self) -> list[str]:
        """The statements with their long numbers cut. A subclass lays out its numbers itself."""
        return list(map(folded, self.statements())) if type(self) is Claim else self.statements()

    def _formulas(self) -> list[Formula]:
        return [*(proof.goal for proof in self.proofs), *self.premises]

    def _how(self, with_steps: bool) -> str:
        phrases = [f"in {self.system} {self._proviso()}".rstrip()]
        if with_steps:
            phrases.append(f"in {counted(self.steps, 'strict step' if self._context.strict else 'step')}")
        phrases.append(_CHECKED)
        if any(proof.used_solver for proof in self.proofs):
            phrases.append("which asked Z3")
        return ", ".join(phrases)

    def _proviso(self) -> str:
        """A name that stands only inside `I` does not show how many values it has, yet the proof may need that."""
        if self.domains != "declared":
            return ""
        evident = with_named_values(*self._formulas())
        if self._context.network and self.uses_network:
            evident |= set_of(self._context.network.nodes)
        if self._context.diagram and self.uses_network:
            evident |= set_of(self._context.diagram.nodes)
        hidden = members(set_of(variables_of(*self._formulas())) & union(map(tied_by, self.proofs)) - evident)
        if not hidden:
            return ""
        names = joined([name_text(variable.name) for variable in hidden])
        if all(len(variable.values) == 2 for variable in hidden):
            return f"for two-valued {names}"
        return f"for the declared values of {names}"

    def _grounds(self, spelt_out: bool) -> list[str]:
        premises = [premise for premise in self.premises if premise not in self._axioms]
        grounds = [self._premise_text(premise, spelt_out) for premise in premises[:_SHOWN_PREMISES]]
        if len(premises) > _SHOWN_PREMISES:
            grounds.append(f"{counted(len(premises) - _SHOWN_PREMISES, 'more premise')}{in_full()}")
        if self.uses_network and (diagram := self._context.diagram):
            grounds.append(f"Ax(D) of {network_text(diagram.network, 'diagram')}")
        elif self._has_intervals:
            grounds.append("Ax(B) of the interval network")
        elif self.uses_network:
            grounds.append(f"Ax(B) of {network_text(self._context.network)}")
        if any("Intro" in proof.rules_used for proof in self.proofs):
            grounds.append("introspection, which holds only in knowledge structures")
        if grounds and not spelt_out:
            grounds = [joined(grounds)]
        return [f"  from {ground}" for ground in grounds]

    def _premise_text(self, premise: Formula, spelt_out: bool) -> str:
        name = self._names.get(premise)
        if name is None:
            return show(premise)
        return f"{name}: {show(premise)}" if spelt_out else name


class Conjuncts(Claim):
    """The first `count` conjuncts of a goal, one a line, with each number as a decimal first."""

    def __init__(self, proof: Proof, count: int, axioms: Collection[Formula] = ()) -> None:
        super().__init__(proof, axioms=axioms)
        self._conjuncts = list(conjuncts(proof.goal))[:count]

    def statements(self) -> list[str]:
        return list(map(_value_text, self._conjuncts))


class TermRange(Claim):
    """A lower and an upper bound on one term as a chain, such as `0.3 < P(A) <= 1`. Either may be missing."""

    def statements(self) -> list[str]:
        return [self.chain(readable_text)]

    def chain(self, numeral: Callable[[Fraction], str]) -> str:
        bounds = [_stated_bound(proof) for proof in self.proofs]
        (term,) = {term for term, _, _ in bounds}
        values = {relation: value for _, relation, value in bounds}
        if "<=" in values and values["<="] == values.get(">="):
            return f"{show(term)} = {numeral(values['<='])}"
        chain = show(term)
        for relation, value in values.items():
            if relation in (">", ">="):
                chain = f"{numeral(value)} {relation.replace('>', '<')} {chain}"
            else:
                chain = f"{chain} {relation} {numeral(value)}"
        return chain


def _stated_bound(proof: Proof) -> tuple[Term, str, Fraction]:
    """The term, the relation and the number of a goal such as `P(A) < 1/2`."""
    match proof.goal:
        case Comparison(term, "<" | "<=" | ">" | ">=" as relation, Number(value)):
            return term, relation, Fraction(value)
    raise InternalError("unproved-claim", f"`{show(proof.goal)}` was about to be shown as a bound")


def network_text(network: Network | None, kind: str = "network") -> str:
    """`the network asia as changed by do(smoke)`."""
    if network is None:  # a graph, whose axioms are premises
        return "the network"
    from cilogic.script.changes import unchanged

    original, changes = unchanged(network)
    name = f"the {kind} {PurePath(original.source).name}" if original.source else f"the {kind}"
    return f"{name} as changed by {joined([change.name for change in changes])}" if changes else name


def theorem_claim(theorem: Theorem, script: Script) -> Claim | None:
    """None unless it was accepted. It is in the script's system, or else in the weakest that it needs."""
    if theorem.proof is None:
        return None
    proof = theorem.proof if script.declared_system else systems.relabelled(theorem.proof)
    names = {formula: name for name, formula in (*script.premises, *theorem.premises) if name}
    return Claim(proof, names=names, axioms=script.within(theorem).interval_axioms)


def tally(claims: Collection[Claim]) -> str:
    return f"{counted(len(claims), 'theorem')} {_CHECKED}"


def _with_ranges(goal: Formula) -> str:
    """`0.2 <= P(A) & P(A) <= 0.3` as the chain that abbreviates it."""
    parts, texts = conjuncts(goal), list[str]()
    for before, part in zip([None, *parts], parts, strict=False):
        match before, part:
            case Comparison(Number(), "<" | "<=", term), Comparison(same, "<" | "<=" as sign, Number() as upper) if (
                same == term
            ):
                texts[-1] += f" {sign} {show(upper)}"
            case _:
                texts.append(show(part, COMPARISON))
    return " & ".join(texts) if len(texts) < len(parts) else show(goal)


def _value_text(formula: Formula) -> str:
    match formula:
        case Comparison(term, "=", Number(value)) if value.denominator != 1:
            return f"{show(term)} = {decimal_first(value)}"
    return show(formula)


def _cut(text: str) -> str:
    return abridged(text, _LONGEST_BRIEF)
