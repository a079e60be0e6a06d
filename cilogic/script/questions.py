"""Checking the answers to `refute` and `find`: a countermodel by the model checker, a value by a checked line."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction

from cilogic.errors import CilogicError, InputError, LimitError
from cilogic.kernel import Context, Proof, Rejection
from cilogic.logic.formulas import Likelihood, Term
from cilogic.logic.numbers import number_text
from cilogic.logic.traversal import variables_of
from cilogic.script.document import Find, Range, Refute, Theorem
from cilogic.script.reader import number_of
from cilogic.syntax.printer import show
from cilogic.systems import combine, is_nested, system


def check_answer(theorem: Theorem, context: Context, value: Range | None = None) -> Theorem:
    """A copy that is confirmed, or has an error. `value` is that of a `find`, if it is already known."""
    question = theorem.question
    if theorem.errors or question is None:
        return theorem
    try:
        if isinstance(question, Refute):
            from cilogic.script.countermodels import check_countermodel

            check_countermodel(question, context)
        else:
            _check_value(question, context, value)
    except CilogicError as error:
        return theorem.with_error(error)
    return replace(theorem, confirmed=True)


def question_text(question: Refute | Find) -> str:
    """What a right answer has established."""
    if isinstance(question, Refute):
        return f"{show(question.claim)} does not follow  [countermodel, model-checked]"
    margin = f"within {number_text(question.tolerance)} of " if question.tolerance else ""
    answer = question.answer or Range(Fraction(0), Fraction(0))
    verb = "is" if answer.lower == answer.upper else "ranges over" if not margin else "has a range that is"
    return f"{show(question.term)} {verb} {margin}{_range_text(answer)}  [compared with a checked line]"


def _range_text(ends: Range) -> str:
    return number_text(ends.lower) if ends.lower == ends.upper else f"[{', '.join(map(number_text, ends))}]"


def _check_value(question: Find, context: Context, value: Range | None) -> None:
    if (answer := question.answer) is None:
        raise Rejection(
            "no-answer", "this question has no answer", hint="add a line with `answer` and a decimal or a fraction"
        )
    value = proved_value(question.term, context) if value is None else value
    if any(abs(given - right) > question.tolerance for given, right in zip(answer, value, strict=True)):
        # The message is shown to students, so it says neither the value nor on which side it lies.
        margin = f"within {number_text(question.tolerance)} of" if question.tolerance else "exactly"
        asked = f"`{show(question.term)}`"
        if answer.lower < answer.upper:
            raise Rejection("wrong-value", f"{_range_text(answer)} is not {margin} the range of {asked}")
        hint = "the premises leave it a range: write `answer [lower, upper]`" if value.lower < value.upper else None
        raise Rejection("wrong-value", f"{_range_text(answer)} is not {margin} {asked}", hint=hint)


def proved_value(term: Term, context: Context) -> Range:
    """The term's tight bounds. The rules that a proof would be limited to do not limit this."""
    from cilogic.provers.problem import Problem
    from cilogic.provers.schedule import Search

    context = replace(context, system=combine([context.system, system("poly")]), strict=False)
    undefined = InputError(
        "undefined-value", f"`{show(term)}` has no value: the premises clash or rule out its condition"
    )
    is_plain_network = context.network and not context.network.parameters and not context.premises
    if is_plain_network and isinstance(term, Likelihood) and not is_nested(term):
        value = _in_network(term, context)
        if value is None:
            raise undefined
        return Range(value, value)
    ends = Search(Problem(context)).bounds(term)
    if isinstance(ends, Proof):
        raise undefined
    lower, upper = ends
    if lower.value is not None and lower.value == upper.value and (lower.model or upper.model):
        return Range(lower.value, lower.value)
    named = [*variables_of(*context.premises), *(context.network.variables if context.network else ())]
    if named and set(named).isdisjoint(variables_of(term)):
        message = f"the premises say nothing about `{show(term)}`"
        raise InputError("open-value", message, hint="check the spelling of its names")
    if lower.value is None or upper.value is None or not (lower.tight and upper.tight):
        raise LimitError("value-unknown", f"no rational value or tight range was proved for `{show(term)}`")
    return Range(lower.value, upper.value)


def _in_network(term: Likelihood, context: Context) -> Fraction | None:
    from cilogic.elaborate.tactics import Tactics
    from cilogic.provers.networks.likelihoods import likelihoods

    tactics = Tactics(context)
    (answer,) = likelihoods(tactics, [[term]])
    return None if answer.value is None else number_of(tactics.comparison(answer.line).right)
