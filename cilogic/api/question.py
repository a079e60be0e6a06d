"""Reading what `prove`, `bounds` and `sat` are given."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Generic, TypeVar, cast
from unicodedata import normalize

from cilogic import systems
from cilogic.api.networks import NetworkSource, load_script
from cilogic.errors import CilogicError, InputError
from cilogic.kernel import Context
from cilogic.logic.formulas import Comparison, Formula, Term
from cilogic.logic.positivity import positivity
from cilogic.logic.traversal import variables_of
from cilogic.logic.variables import Variable, VariableSet, set_of
from cilogic.provers.independence.domains import with_named_values, with_variables
from cilogic.provers.problem import Problem
from cilogic.provers.schedule.shape import Shape
from cilogic.script.document import Script
from cilogic.solvers.deadline import Deadline
from cilogic.syntax.parser import parse_formula
from cilogic.syntax.script import parse_statement
from cilogic.syntax.source import Source
from cilogic.syntax.statements import Declaration
from cilogic.syntax.vocabulary import Vocabulary
from cilogic.wording import option

Premises = Iterable[str | Formula] | str | Formula
Variables = Iterable[str | Variable] | str | Variable
Subject = TypeVar("Subject", bound=Formula | Term | None, covariant=True)
Item = TypeVar("Item")


@dataclass(frozen=True, slots=True)
class Question(Generic[Subject]):
    subject: Subject  # the goal, the term, or None for `sat`
    context: Context  # unless `forced`, its system is the strongest that may be used
    forced: bool
    vocabulary: Vocabulary
    inputs: list[Path]  # the files that it was read from
    intervals: Sequence[Formula]  # the premises that are Ax(B) of an interval network

    def problem(self, timeout: float) -> Problem:
        return Problem(self.context, Deadline.after(timeout))

    @property
    def language(self) -> str:
        """The system that was named, or the weakest that has the question's kinds of formula."""
        shape = Shape.of(self.context.premises, self.subject)
        if self.forced or shape.nested:
            return self.context.system.name if self.forced else self.context.system.name.removeprefix("poly+")
        return "poly" if not shape.linear else "bn" if shape.independence or self.context.network else "meas"

    @property
    def of_any_domain(self) -> VariableSet:
        """The undeclared names that stand only inside `I` and `positive`."""
        parts = [*self.context.premises, *([] if self.subject is None else [self.subject])]
        return (set_of(self.vocabulary.undeclared) & set_of(variables_of(*parts))) - with_named_values(*parts)

    def widened(self: Question[Formula], others: Mapping[Variable, Variable]) -> Question[Formula]:
        """The same question, with these variables in place of some letters of any domain."""
        goal, *premises = [with_variables(each, others) for each in (self.subject, *self.context.premises)]
        vocabulary = self.vocabulary.copy()
        vocabulary.variables |= {variable.name: variable for variable in others.values()}
        return replace(
            self, subject=goal, context=replace(self.context, premises=tuple(premises)), vocabulary=vocabulary
        )


def read_question(
    subject: str | Subject,
    parse: Callable[[str, Vocabulary], Subject] | None,
    premises: Premises,
    variables: Variables,
    source: NetworkSource,
    system: str | None,
    positive: bool = False,
) -> Question[Subject]:
    script = Script(None) if source is None else load_script(source)
    vocabulary, context = script.vocabulary.copy(), script.context()
    is_closed = vocabulary.closed
    declarations: list[str | Variable] = _several(variables)
    for declaration in declarations:
        for variable in [declaration] if isinstance(declaration, Variable) else _declared(declaration):
            vocabulary.declare(variable)
            is_closed |= variable.is_letter
    # A domain has to be declared, so declaring one is no sign that the letters will be.
    vocabulary.closed = is_closed
    stated: list[str | Formula] = _several(premises)
    given: list[Formula] = [
        _read(premise, parse_formula, vocabulary, f"premise {place}") for place, premise in enumerate(stated, 1)
    ]
    read = _read(subject, parse, vocabulary, "the goal" if parse is parse_formula else "the term") if parse else None
    vocabulary.refuse_run_together()
    if context.network:
        from cilogic.script.changes import require_same_interventions

        require_same_interventions(*given, *([] if read is None else [read]))
    if positive or script.positive:
        named = variables_of(*context.premises, *given, *([] if read is None else [read]))
        given.append(positivity(set_of(named)))
    context = replace(context, premises=tuple(dict.fromkeys((*context.premises, *given))))
    nested = Shape.of(context.premises, read).nested
    if system is not None:
        chosen = systems.system("+".join(name.strip() for name in system.split(",")))
        if nested and not chosen.nested:
            message = f"in {chosen.name}, a likelihood is P of a propositional formula"
            raise InputError("outside-language", message, hint=f"agents and nesting need {option('system', 'modal')}")
    elif "Intro" in context.system.rules:  # a script's `system knowledge` changes which structures count
        chosen = systems.system("poly+knowledge")
    else:
        chosen = systems.system("poly+modal" if nested else "poly")
    has_intervals = not context.diagram and any(isinstance(axiom, Comparison) for axiom in script.interval_axioms)
    intervals = script.interval_axioms if has_intervals else ()
    context = replace(context, system=chosen)
    return Question(cast(Subject, read), context, system is not None, vocabulary, script.inputs, intervals)


def _several(given: Iterable[str | Item] | str | Item) -> list[str | Item]:
    if isinstance(given, Iterable) and not isinstance(given, str | bytes):
        return list(given)
    return [given]


def _read(given: str | Item, parse: Callable[[str, Vocabulary], Item], vocabulary: Vocabulary, name: str) -> Item:
    """Text is parsed. What is parsed already must agree with the vocabulary."""
    if isinstance(given, Formula | Term) and isinstance(given, Formula) == (parse is parse_formula):
        for variable in variables_of(given):
            if variable.is_letter and variable.name not in vocabulary.variables:
                vocabulary.undeclared.add(variable)
            if vocabulary.variables.setdefault(variable.name, variable) is not variable:
                raise InputError("redeclared", f"`{variable.name}` already has another meaning")
        return cast(Item, given)
    try:
        return parse(cast(str, given), vocabulary)  # the parser refuses anything else by its type
    except CilogicError as error:
        error.message = f"in {name}: {error.message}"
        raise


def _declared(text: object) -> tuple[Variable, ...]:
    """`Sky in {sunny, cloudy}` or `A, B`, as after `var` in a script."""
    if not isinstance(text, str):
        raise InputError("syntax", f"expected the text of a declaration, found {type(text).__name__}")
    statement = parse_statement(Source("var " + normalize("NFC", text).removeprefix("var "), None, 1), Vocabulary())
    return statement.variables if isinstance(statement, Declaration) else ()
