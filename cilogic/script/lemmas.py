"""Applying a theorem: its whole proof is replayed in the kernel with events in place of its letters.

So substitution is never trusted. Where it would be unsound, one of the replayed steps is rejected.
"""

from __future__ import annotations

from itertools import islice

from cilogic.elaborate.tactics import Tactics
from cilogic.errors import LimitError
from cilogic.kernel import Proof, Rejection
from cilogic.logic.formulas import Formula, Is
from cilogic.logic.scopes import Scope
from cilogic.logic.traversal import SyntaxT, depth, variables_of, walk
from cilogic.logic.variables import Variable, VariableSet
from cilogic.script.document import Theorem
from cilogic.script.matching import Binding, Matcher, renamed, substitute
from cilogic.syntax.parser import MAX_NESTING
from cilogic.syntax.printer import show
from cilogic.syntax.vocabulary import Vocabulary

REPLAYED_SYMBOLS = 300_000  # for any script
REPLAYED_SYMBOLS_PER_USE = 2_000  # and this many more for each line that applies a lemma
_MATCHES_TRIED = 8


class Budget:
    """Lemmas that each use the one before twice would otherwise take for ever."""

    def __init__(self) -> None:
        self.symbols, self.limit = 0, REPLAYED_SYMBOLS

    def spend(self, symbols: int) -> None:
        self.symbols += symbols
        if self.symbols > self.limit:
            self.symbols = self.limit
            message = f"the script's lemmas unfold to more than {self.limit:,} symbols"
            raise LimitError("lemmas-too-large", message)


def apply_lemma(
    tactics: Tactics, lemma: Theorem, statement: Formula, cited: list[int], vocabulary: Vocabulary, budget: Budget
) -> int:
    proof = lemma.proof
    if proof is None:
        raise Rejection("lemma-unproved", f"`{lemma.name}` has no accepted proof, so it cannot be used")
    budget.limit += REPLAYED_SYMBOLS_PER_USE
    budget.spend(len(proof.steps))
    known = {tactics.formula(line): line for line in cited}
    stated = {step.statement for step in proof.steps if step.rule == "Premise"}
    own = [premise.formula for premise in lemma.premises]
    needed = [formula for formula in own if formula in proof.premises_used or formula in stated]
    patterns = [(proof.goal, [statement]), *[(formula, list(known)) for formula in needed]]
    failure = None
    for binding in islice(Matcher().match_all(patterns, _held_fixed(proof, own)), _MATCHES_TRIED):
        try:
            binding = _avoiding_clashes(proof, binding, vocabulary)
            return tactics.restate(statement, _replay(tactics, proof, binding, known, budget))
        except Rejection as error:
            failure = failure or error
    raise _refusal(lemma.name, proof, needed, failure)


def _held_fixed(proof: Proof, own: list[Formula]) -> Binding:
    """The premises of a lemma's whole file are about particular variables, which are not substituted."""
    variables = variables_of(*[formula for formula in proof.premises_used if formula not in own])
    if proof.context.network and any(step.rule in ("Ax", "load", "round") for step in proof.steps):
        variables += proof.context.network.variables
    return {key: value for variable in variables for key, value in renamed(variable, variable).items()}


def _avoiding_clashes(proof: Proof, binding: Binding, vocabulary: Vocabulary) -> Binding:
    """A letter that only the lemma's proof mentions must not take the name of another variable here."""
    formulas = [step.statement for step in proof.steps if not isinstance(step.statement, Scope)]
    for variable in variables_of(*formulas):
        name = variable.name
        while vocabulary.variables.get(name, variable) is not variable or name in vocabulary.parameters:
            name += "_"
        if name != variable.name and variable not in binding and Is(variable, variable.true_value or 0) not in binding:
            binding = binding | renamed(variable, Variable(name, variable.values))
    return binding


def _replay(tactics: Tactics, proof: Proof, binding: Binding, known: dict[Formula, int], budget: Budget) -> int:
    values = [value for value in binding.values() if not isinstance(value, str | VariableSet)]
    largest = max((sum(1 for _ in walk(value)) for value in values), default=1)

    def instance(node: SyntaxT) -> SyntaxT:
        budget.spend(sum(1 for _ in walk(node)) * largest)
        result = substitute(node, binding)
        if largest > 1 and depth(result) > MAX_NESTING:
            raise LimitError("nesting-too-deep", f"the lemma's instance is nested more than {MAX_NESTING} deep")
        return result

    return tactics.include(proof, known, instance)


def _refusal(name: str, proof: Proof, needed: list[Formula], failure: Rejection | None) -> Rejection:
    if failure is None or failure.code == "restatement":
        premises = " and ".join(f"`{show(formula)}`" for formula in needed)
        hint = f"{name}: " + (f"from {premises} infer " if needed else "") + f"`{show(proof.goal)}`"
        return Rejection("lemma-mismatch", f"this line and its citations are no instance of `{name}`", hint=hint)
    if failure.code in ("not-a-premise", "no-network") or failure.code.startswith("ax-"):
        return Rejection("lemma-premise", f"`{name}` rests on a premise of its own file that does not hold here")
    if failure.code == "rule-not-in-system":
        return Rejection(failure.code, f"`{name}` cannot be used here, because {failure.message}")
    message = f"the proof of `{name}` does not survive this substitution: {failure.message}"
    return Rejection("lemma-substitution", message, hint=failure.hint)
