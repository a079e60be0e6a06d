"""Applying a theorem: its whole proof is replayed in the kernel with events in place of its letters.

So substitution is never trusted. Where it would be unsound, one of the replayed steps is rejected.
"""

from __future__ import annotations

from itertools import islice
from typing import NamedTuple

from cilogic.elaborate.tactics import Tactics
from cilogic.errors import LimitError
from cilogic.kernel import Proof, Rejection
from cilogic.logic.formulas import Formula, Is
from cilogic.logic.scopes import Scope
from cilogic.logic.traversal import SyntaxT, depth, variables_of, walk
from cilogic.logic.variables import Variable, VariableSet
from cilogic.script.document import Theorem
from cilogic.script.matching import Binding, Matcher, renamed, substitute
from cilogic.syntax.builder import MAX_NESTING
from cilogic.syntax.printer import show
from cilogic.syntax.vocabulary import Vocabulary

REPLAYED_SYMBOLS = 300_000  # for any script
REPLAYED_SYMBOLS_PER_USE = 2_000  # and this many more for each line that applies a lemma
MATCHES_TRIED = 8


class Budget:
    """Lemmas that each use the one before twice would otherwise take for ever."""

    def __init__(self) -> None:
        self.symbols, self.limit = 0, REPLAYED_SYMBOLS

    def allow_uses(self, count: int) -> None:
        self.limit += count * REPLAYED_SYMBOLS_PER_USE

    def spend(self, symbols: int) -> None:
        self.symbols += symbols
        if self.symbols > self.limit:
            self.symbols = self.limit
            message = f"the script's lemmas unfold to more than {self.limit:,} symbols"
            raise LimitError("lemmas-too-large", message)


class Lemma(NamedTuple):
    """All that a use of a theorem depends on. It is equal to the same theorem of the same script read again."""

    name: str
    proof: Proof
    premises: tuple[Formula, ...]  # those of its own that the proof uses
    fixed: tuple[Variable, ...]  # which the premises of its whole file are about, and which are not substituted
    clashes: tuple[tuple[Variable, Variable], ...]  # a variable whose name is taken here, and its stand-in
    is_split: bool  # it is one line by QU3
    is_self_contained: bool

    @staticmethod
    def of(theorem: Theorem, vocabulary: Vocabulary) -> Lemma:
        if (proof := theorem.proof) is None:
            raise Rejection("lemma-unproved", f"`{theorem.name}` has no accepted proof, so it cannot be used")
        stated = {step.statement for step in proof.steps if step.rule == "Premise"}
        own = [premise.formula for premise in theorem.premises]
        needed = tuple([formula for formula in own if formula in proof.premises_used or formula in stated])
        fixed = variables_of(*[formula for formula in proof.premises_used if formula not in own])
        if proof.context.network and any(step.rule in ("Ax", "load") for step in proof.steps):
            fixed += proof.context.network.variables
        lines = theorem.lines or ()
        is_split = len(lines) == 1 and lines[0].named == ["QU3"] and not lines[0].citations
        clashes = _clashes(proof, vocabulary)
        return Lemma(theorem.name, proof, needed, tuple(fixed), clashes, is_split, is_self_contained(theorem))

    def unbound(self) -> Binding:
        return {key: value for variable in self.fixed for key, value in renamed(variable, variable).items()}

    def replay(self, tactics: Tactics, binding: Binding, known: dict[Formula, int], budget: Budget) -> int:
        """Its instance under the binding, taking its premises from the known lines."""
        for variable, other in self.clashes:
            if variable not in binding and Is(variable, variable.true_value or 0) not in binding:
                binding = binding | renamed(variable, other)
        values = [value for value in binding.values() if not isinstance(value, str | VariableSet)]
        largest = max((sum(1 for _ in walk(value)) for value in values), default=1)

        def instance(node: SyntaxT) -> SyntaxT:
            budget.spend(sum(1 for _ in walk(node)) * largest)
            result = substitute(node, binding)
            if largest > 1 and depth(result) > MAX_NESTING:
                raise LimitError("nesting-too-deep", f"the lemma's instance is nested more than {MAX_NESTING} deep")
            return result

        return tactics.include(self.proof, known, instance)

    def apply(self, tactics: Tactics, statement: Formula, cited: list[int], budget: Budget) -> int:
        """The statement as an instance of the lemma, from lines that are instances of its premises."""
        budget.spend(len(self.proof.steps))
        known = {tactics.formula(line): line for line in cited}
        patterns = [(self.proof.goal, [statement]), *[(formula, list(known)) for formula in self.premises]]
        failure = None
        for binding in islice(Matcher().match_all(patterns, self.unbound()), MATCHES_TRIED):
            try:
                return tactics.restate(statement, self.replay(tactics, binding, known, budget))
            except Rejection as error:
                failure = failure or error
        raise self.refusal(failure)

    def refusal(self, failure: Rejection | None) -> Rejection:
        name = self.name
        if failure is None or failure.code == "restatement":
            premises = " and ".join(f"`{show(formula)}`" for formula in self.premises)
            hint = f"{name}: " + (f"from {premises} infer " if premises else "") + f"`{show(self.proof.goal)}`"
            return Rejection("lemma-mismatch", f"this line and its citations are no instance of `{name}`", hint=hint)
        if failure.code in ("not-a-premise", "no-network") or failure.code.startswith("ax-"):
            return Rejection("lemma-premise", f"`{name}` rests on a premise of its own file that does not hold here")
        if failure.code == "rule-not-in-system":
            return Rejection(failure.code, f"`{name}` cannot be used here, because {failure.message}")
        message = f"the proof of `{name}` does not survive this substitution: {failure.message}"
        return Rejection("lemma-substitution", message, hint=failure.hint)


def is_self_contained(lemma: Theorem) -> bool:
    """Whether it is proved, and from nothing but its own premises."""
    own = {premise.formula for premise in lemma.premises}
    return bool(lemma.proof and not lemma.proof.uses_network and own.issuperset(lemma.proof.premises_used))


def _clashes(proof: Proof, vocabulary: Vocabulary) -> tuple[tuple[Variable, Variable], ...]:
    """A letter that only the lemma's proof mentions must not take the name of another variable here."""
    formulas = [step.statement for step in proof.steps if not isinstance(step.statement, Scope)]
    found = []
    for variable in variables_of(*formulas):
        name = variable.name
        while vocabulary.variables.get(name, variable) is not variable or name in vocabulary.parameters:
            name += "_"
        if name != variable.name:
            found.append((variable, Variable(name, variable.values)))
    return tuple(found)
