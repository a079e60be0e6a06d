"""Proofs, countermodels and tight bounds from any premises."""

from __future__ import annotations

from cilogic.api.answers import Bounded, Decided
from cilogic.api.networks import NetworkSource
from cilogic.api.question import Premises, Variables, read_question
from cilogic.logic.formulas import Formula, Term
from cilogic.provers.verdicts import Judge
from cilogic.solvers.deadline import DEFAULT_SECONDS
from cilogic.syntax.parser import parse_formula, parse_term


def prove(
    goal: str | Formula,
    premises: Premises = (),
    *,
    variables: Variables = (),
    source: NetworkSource = None,
    system: str | None = None,
    timeout: float = DEFAULT_SECONDS,
    positive: bool = False,
    any_domain: bool = False,
) -> Decided:
    """Prove the goal from the premises, or refute it with a model.

    `variables` are declarations such as `"Sky in {sunny, cloudy}"`. `source` is a script or a network, whose
    declarations and premises come first. The proof is in the weakest system that works, unless `system` names one.
    `positive` adds the premise that every assignment to the question's variables has a probability above 0. With
    `any_domain`, undeclared names that stand only inside `I` may have any finite number of values.
    """
    question = read_question(goal, parse_formula, premises, variables, source, system, positive)
    if any_domain and (free := question.of_any_domain):
        from cilogic.provers.verdicts import any_domain as for_any_domain

        finding, wider = for_any_domain.prove(question.problem(timeout), question.subject, question.forced, free)
        return Decided(question.widened(wider) if wider else question, finding)
    return Decided(question, Judge(question.problem(timeout), question.forced).prove(question.subject))


def bounds(
    term: str | Term,
    premises: Premises = (),
    *,
    variables: Variables = (),
    source: NetworkSource = None,
    system: str | None = None,
    timeout: float = DEFAULT_SECONDS,
    positive: bool = False,
) -> Bounded:
    """The range of a term over the models of the premises in which it has a value. The options are `prove`'s."""
    question = read_question(term, parse_term, premises, variables, source, system, positive)
    return Bounded(question, Judge(question.problem(timeout), question.forced).bounds(question.subject))


def sat(
    premises: Premises = (),
    *,
    variables: Variables = (),
    source: NetworkSource = None,
    system: str | None = None,
    timeout: float = DEFAULT_SECONDS,
    positive: bool = False,
) -> Decided:
    """A model of the premises, or a minimal conflict among them with its proof. The options are `prove`'s."""
    question = read_question(None, None, premises, variables, source, system, positive)
    return Decided(question, Judge(question.problem(timeout), question.forced).sat())


def smtlib(
    goal: str | Formula | None = None,
    premises: Premises = (),
    *,
    variables: Variables = (),
    source: NetworkSource = None,
) -> str:
    """The problem in SMT-LIB. It is `unsat` exactly when the goal follows or, with no goal, the premises conflict."""
    from cilogic.render.smtlib import export

    question = read_question(goal, None if goal is None else parse_formula, premises, variables, source, None)
    return export(question.context, question.subject)
