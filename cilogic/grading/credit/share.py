"""Partial credit: the right steps on a proof's path to its goal, as a share of all the steps on that path.

The path is found by following citations back from the goal, keeping only those that are needed. A premise is no step,
and a run of arithmetic is one. A wrong line that one allowed step would justify is a slip, and the path goes on through
it. Any other is a hole, which halves the share. Holes that only say the goal in other words earn nothing.

    1. P(A) = P(A & B) + P(A & ~B)   by QU3         right
    2. P(A & ~B) >= 0                by ?           a slip
    3. P(B) >= 0                     by QU1         not needed
    4. P(A & B) <= P(A)              by Ineq 1-3    right, so the share is 2/3
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction

from cilogic.grading.credit.restated_goal import gives_goal_away, says_as_much
from cilogic.grading.credit.trials import ProofStep, Trials
from cilogic.kernel import Context
from cilogic.kernel.core.abbreviations import same
from cilogic.logic.formulas import Formula
from cilogic.logic.scopes import Scope
from cilogic.logic.traversal import likelihoods_in, variables_of, walk
from cilogic.render.phrases import counted, joined
from cilogic.script.document import Line, Link, Script, Theorem
from cilogic.script.matching import Matcher, renamed
from cilogic.syntax.source import NOWHERE

MAX_LINES = 200
NOTHING_PROVED = "no partial credit: what is left unproved is false, or says as much as the goal"
_ARITHMETIC = {"Ineq", "Poly", "Prop", "MP", "fix"}  # these bring no new fact into a proof
_GIVEN = {"Premise", "Ax", "QU2"}  # and these only quote one


def partial_credit(
    theorem: Theorem, script: Script, context: Context, lemmas: Mapping[str, Theorem], earlier: Sequence[Theorem]
) -> tuple[Fraction, str]:
    """The share that a checked theorem has earned, and why. `earlier` are the exercise's questions above it."""
    if theorem.goal is None or len(theorem.lines or ()) > MAX_LINES:
        return Fraction(0), f"no partial credit: the proof has more than {MAX_LINES} lines"
    outline = _Outline(Trials(theorem, script, context, lemmas), earlier)
    path = outline.path(theorem.goal)
    wrong = [step for step in path if not step.is_right]
    holes = [step.statement for step in wrong if not step.is_mended]
    claims = [hole for hole in holes if not isinstance(hole, Scope)]
    if theorem.goal in claims:
        return Fraction(0), "no partial credit: no one step leads to the goal; write those that are left, with `by ?`"
    is_empty = holes and (claims != holes or gives_goal_away(claims, theorem.goal, context))
    if is_empty or _only_fills_in_numbers(path, theorem.goal):
        return Fraction(0), NOTHING_PROVED
    right = _count_right(path)
    # A wrong line off the path costs nothing, unless it is the only fault.
    faults = len(wrong) or int(outline.has_other_faults())
    used = f", taking {joined([f'`{name}`' for name in outline.granted])} as proved" if outline.granted else ""
    if not faults and used:
        return Fraction(1), f"full credit{used}"
    if not right:
        return Fraction(0), "no partial credit: no step on the way to the goal is right"
    halved = f", halved for {counted(len(holes), 'gap')} of more than one step" if holes else ""
    note = f"partial credit: {right} of the {right + max(1, faults)} steps to the goal{used}{halved}"
    return Fraction(right, right + max(1, faults)) / 2 ** len(holes), note


def _is_arithmetic(step: ProofStep) -> bool:
    return step.is_right and _ARITHMETIC.issuperset(step.named)


def _only_fills_in_numbers(path: Sequence[ProofStep], goal: Formula) -> bool:
    """Whether it is a bare gap with given numbers taken out, as in `P(T) = 5*P(D) by ?` beside `P(D) = 0.01`."""
    right, wrong = [step for step in path if step.is_right], [step for step in path if not step.is_right]
    if not any(map(_is_arithmetic, right)) or any(set(step.named) - _ARITHMETIC - _GIVEN for step in right):
        return False
    claims = [step.statement for step in wrong if step.cited or not step.is_mended]  # the others are laws
    asked = set(likelihoods_in(goal))
    return any(asked and asked.issubset(likelihoods_in(claim)) for claim in claims if not isinstance(claim, Scope))


def _count_right(path: Sequence[ProofStep]) -> int:
    """A step that rests on nothing but holes is not counted, nor is one that only restates another."""
    grounded: set[ProofStep] = set()
    sources: dict[ProofStep, set[ProofStep]] = {}  # what a run of arithmetic draws on
    for step in path:
        if (step.is_right or step.is_mended) and (not step.cited or not grounded.isdisjoint(step.cited)):
            grounded.add(step)
        sources[step] = {each for other in step.cited for each in sources[other]} if _is_arithmetic(step) else {step}
    run_ends = {path[-1]}
    for step in reversed(path):
        if not _is_arithmetic(step) or (step in run_ends and not step.named):  # nobody wrote what joins a chain's links
            run_ends.update(step.cited)

    def is_counted(step: ProofStep) -> bool:
        if not step.is_right or step not in grounded or step.named in ((), ("Premise",), ("fix",)):
            return False
        is_tautology = step.named == ("Prop",) and not step.cited
        return not _is_arithmetic(step) or (step in run_ends and (len(sources[step]) > 1 or is_tautology))

    return len({step.fact for step in filter(is_counted, path)})


class _Outline:
    def __init__(self, trials: Trials, earlier: Sequence[Theorem]) -> None:
        self.trials, self.theorem = trials, trials.theorem
        self.earlier = {question.name: question for question in earlier if trials.allowance.names(question.name)}
        self.granted: dict[str, None] = {}  # the earlier questions that are used without having been earned
        premises = trials.script.premises_of(self.theorem)
        stated = {formula: ProofStep(formula, ("Premise",)) for _, formula in premises}
        self.steps = list(stated.values())
        self.by_label = {name: stated[formula] for name, formula in premises if name}
        for line in self.theorem.lines or ():
            if line.written:
                self.by_label[line.label] = self._add_line(line, line.written.statement)

    def has_other_faults(self) -> bool:
        is_unread = any(line.written is None for line in self.theorem.lines or ())
        return is_unread or bool(self.theorem.errors) or not all(step.is_right for step in self.steps)

    def path(self, goal: Formula) -> list[ProofStep]:
        """The steps that the goal needs, in the order in which they were written."""
        last = (self.theorem.lines or ())[-1]
        is_missed = any(error.code == "goal-mismatch" for error in self.theorem.errors)
        if is_missed or last.written is None or isinstance(last.written.statement, Scope):
            self.steps.append(ProofStep(goal, (), is_right=False))
        return self._followed_back(goal)

    def _followed_back(self, goal: Formula) -> list[ProofStep]:
        needed = {self.steps[-1]}
        for position, step in reversed(list(enumerate(self.steps))):
            if step not in needed:
                continue
            if not step.is_right and not isinstance(step.statement, Scope):
                if self._is_goal_again(step.statement, goal):
                    step.statement = goal
                    if step is not self.steps[-1]:
                        self._end_with(step)
                        return self._followed_back(goal)
                self.trials.mend(step, self.steps[:position])
            if step.is_right or step.is_mended:
                self._prune(step)
            else:
                step.cited = ()
            needed.update(step.cited)
        return [step for step in self.steps if step in needed]

    def _end_with(self, last: ProofStep) -> None:
        """Whatever was made of this step afterwards is no progress. The other steps may still lead to it."""
        dropped = {last}
        for step in self.steps:
            if not dropped.isdisjoint(step.cited):
                dropped.add(step)
        self.steps = [*(step for step in self.steps if step not in dropped), last]

    def _is_goal_again(self, claim: Formula, goal: Formula) -> bool:
        """Whether a wrong line holds the goal, or says as much by a detour that the question does not need."""
        if any(same(part, goal) for part in walk(claim) if isinstance(part, Formula)):
            return True
        if not says_as_much(claim, goal, self.trials.context):
            return False
        if not set(variables_of(claim)) <= self.trials.variables:
            return True
        direct = ProofStep(goal, (), is_right=False)
        self.trials.mend(direct, [step for step in self.steps if step.is_right and step.named == ("Premise",)])
        return direct.is_mended

    def _prune(self, step: ProofStep) -> None:
        """Cite each fact where it was first stated, skip arithmetic that the step can do itself, and drop the rest."""
        first = {each.fact: each for each in reversed(self.steps) if each.is_right}
        step.cited = tuple(dict.fromkeys(self._earlier_of(first.get(each.fact, each), each) for each in step.cited))
        origins: set[ProofStep] = set()
        seen, pending = set(step.cited), list(step.cited)
        while pending:
            if _is_arithmetic(other := pending.pop()):
                pending += [each for each in other.cited if each not in seen]
                seen.update(other.cited)
            else:
                origins.add(other)
        direct = [each for each in self.steps if each in origins]
        is_skipped = origins != set(step.cited) and step.named and self.trials.accepts(step, step.named, direct)
        if step.named:
            step.cited = self.trials.fewest(step, direct if is_skipped else step.cited)

    def _earlier_of(self, *steps: ProofStep) -> ProofStep:
        return min(steps, key=self.steps.index)

    def _add_line(self, line: Line, statement: Formula | Scope) -> ProofStep:
        links: list[ProofStep] = []
        for link in line.links or [Link(statement, (), (), NOWHERE)]:
            links.append(self._link_step(line, link, links))
            self.steps.append(links[-1])
        if len(links) > 1:
            self.steps.append(ProofStep(statement, (), tuple(links)))
        return self.steps[-1]

    def _link_step(self, line: Line, link: Link, before: list[ProofStep]) -> ProofStep:
        trials, labels = self.trials, [label for citation in link.citations for label in citation.labels]
        cited = tuple(dict.fromkeys([*(self.by_label[each] for each in labels if each in self.by_label), *before]))
        step = ProofStep(link.statement, link.named or ("Ineq",), cited, line.status == "accepted")
        if line.rule == "Premise" and len(line.links) == 1:
            step.named, step.cited = ("Premise",), ()
        if isinstance(link.statement, Scope):
            step.written = line.written
        # The checker may have passed over it, or have refused its line for another link.
        if not step.is_right and (line.status == "unchecked" or len(line.links) > 1):
            step.is_right = set(step.named) <= set(trials.reasons) and trials.accepts(step, step.named, step.cited)
        step.is_right = step.is_right or self._follows_through(step)
        if not step.is_right and isinstance(link.statement, Scope):
            trials.mend(step, self.steps)  # now, since the lines that cite it can be checked only then
        return step

    def _follows_through(self, step: ProofStep) -> bool:
        """Whether the step would be right if the earlier questions that it names had been proved."""
        trials, statement = self.trials, step.statement
        meant = {name: trials.lemmas[name].name for name in step.named if name in trials.lemmas}
        used = {name: self.earlier[other] for name, other in meant.items() if other in self.earlier}
        rest = tuple(name for name in step.named if name not in used)
        # A `settle` has no goal, since its claim may be false.
        goals = [question.goal for question in used.values() if question.goal]
        if not used or len(goals) < len(used) or isinstance(statement, Scope) or not set(rest) <= set(trials.reasons):
            return False
        cited = [each.statement for each in step.cited if not isinstance(each.statement, Scope)]
        known = [*cited, *trials.context.premises]
        if not (len(step.named) == 1 and self._is_instance(used[step.named[0]], statement, known)):
            if not all(self._is_instance(question, None, known) for question in used.values()):
                return False
            results = [ProofStep(goal, (name,)) for name, goal in zip(used, goals, strict=True)]
            reasons = [rest] if rest else [(reason,) for reason in trials.reasons if reason in _ARITHMETIC]
            named = next((each for each in reasons if trials.accepts(step, each, [*results, *step.cited])), None)
            if named is None:
                return False
            self.steps += results
            step.named, step.cited = named, (*results, *step.cited)
        self.granted |= dict.fromkeys(question.name for question in used.values())
        return True

    def _is_instance(self, question: Theorem, statement: Formula | None, known: Sequence[Formula]) -> bool:
        """Whether its premises are known, and it concludes the statement. With no statement, no letter is replaced."""
        theirs, own = self.trials.script.context(question), [formula for _, formula in question.premises]
        shared = [formula for formula in theirs.premises if formula not in own]
        if theirs.network not in (None, self.trials.context.network) or not set(shared) <= set(known):
            return False
        if statement is None or question.goal is None:
            return set(own) <= set(known)
        fixed = [*variables_of(*shared), *(theirs.network.variables if theirs.network else ())]
        binding = {key: value for variable in fixed for key, value in renamed(variable, variable).items()}
        patterns = [(question.goal, [statement]), *((formula, known) for formula in own)]
        return next(Matcher().match_all(patterns, binding), None) is not None
