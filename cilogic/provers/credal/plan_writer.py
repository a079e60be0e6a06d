"""From a plan to kernel steps. Every claim, product and equation is proved once."""

from __future__ import annotations

from fractions import Fraction
from functools import cache
from itertools import product as choices

from cilogic.elaborate.tactics import Tactics
from cilogic.errors import InternalError
from cilogic.kernel.core.abbreviations import same
from cilogic.logic import algebra
from cilogic.logic.formulas import (
    ONE,
    ZERO,
    And,
    Comparison,
    Implies,
    Likelihood,
    Product,
    Term,
    conjunction,
    disjunction,
    independence,
    number,
    scaled,
)
from cilogic.provers.credal.case_splits import (
    Argument,
    CasePlan,
    Combination,
    Reduction,
    Signs,
    Split,
    excess,
    open_signs,
    ranking,
)
from cilogic.provers.credal.form_lines import FormLine, FormLines, Weighted
from cilogic.provers.credal.forms import (
    ClaimKey,
    Costs,
    Form,
    Message,
    is_nonnegative,
    last_node,
    normalised,
    times,
    weighted,
    within,
)
from cilogic.provers.credal.intervals import Cell, IntervalRow, MixtureRow, Vertex
from cilogic.provers.credal.relaxation import Relaxed, RowRelaxation, groups_of
from cilogic.provers.networks.recognition import Recognised
from cilogic.solvers.rationals import Exact, combination, dot, fraction, rational
from cilogic.syntax.names import name_text


class PlanWriter:
    def __init__(self, tactics: Tactics, recognised: Recognised, relaxation: RowRelaxation) -> None:
        self.tactics, self._recognised, self._relaxation = tactics, recognised, relaxation
        self._network = relaxation.network
        self._lines = FormLines(tactics, relaxation.network)
        self._proved: dict[ClaimKey, FormLine] = {}
        self._end, self._screened = cache(self._interval_end), cache(self._independence)
        self._product, self._mixture_entry = cache(self._multiply), cache(self._entry)
        self._expectation = cache(self._lower_expectation)

    def prove(self, goal: Comparison, form: Form, plan: CasePlan) -> int:
        """The line of a comparison that is the planned form, with a positive number to spare if it is strict."""
        self._write(normalised(form)[1], plan)
        stated, equations = self._lines.reading(goal)
        return _line(self._lines.derive(FormLine(goal, stated), self._cite(form) + equations))

    def _write(self, root: ClaimKey, plan: CasePlan) -> None:
        """Depth first, without recursion, as a chain may have thousands of nodes."""
        relaxed: dict[ClaimKey, Relaxed] = {}
        pending = [root]
        while pending:
            self._relaxation.deadline.check()
            key = pending[-1]
            if key in self._proved or is_nonnegative(form := dict(key)):
                pending.pop()
                continue
            if key not in plan.reasons and key not in relaxed:
                relaxed[key] = self._relaxation.relax(form)
            reason = plan.reasons.get(key) or relaxed[key]
            needed = [normalised(each)[1] for each in _supports(reason) if not is_nonnegative(each)]
            if missing := [each for each in needed if each not in self._proved]:
                pending += missing
            else:
                self._proved[key] = self._step(self._lines.claim(form), reason)

    def _step(self, goal: FormLine, reason: Argument | Relaxed) -> FormLine:
        if isinstance(reason, Split):
            return self._by_cases(goal, reason)
        if isinstance(reason, Signs):
            return self._by_signs(goal, reason)
        if isinstance(reason, Combination):
            return self._lines.derive(goal, [(weight, self._proved[key]) for weight, key in reason.parts])
        if isinstance(reason, Reduction):
            parts = self._cite(reason.rest) + self._relax(reason.relaxed)
            for split in reason.fixed:
                parts += self._at_vertex(split, next(iter(split.cases)), [])
        elif (node := reason.forgotten) is None:
            parts = self._cite(reason.form) + self._relax(reason.rows)
        else:
            groups = groups_of(goal.form, node, self._network.sizes[node])
            parts = [(-min(costs), self._lines.split(cell, node)) for cell, costs in groups.items()]
            return self._lines.derive(goal, self._cite(reason.form) + parts, f"at the worst {self._name(node)}")
        note = f"by the intervals of {self._name(last_node(goal.form))}"
        return self._lines.derive(goal, parts, note if isinstance(reason, Reduction) or reason.rows else "")

    def _name(self, node: int) -> str:
        return name_text(self._network.variables[node].name)

    def _cite(self, form: Form) -> Weighted:
        if is_nonnegative(form):
            return self._lines.evident(form)
        scale, key = normalised(form)
        return [(scale, self._proved[key])]

    def _relax(self, rows: dict[IntervalRow, Costs]) -> Weighted:
        parts: Weighted = []
        for row, table in rows.items():
            for cell, costs in table.items():
                if isinstance(row, MixtureRow):
                    least = dot(costs, row.cheapest(costs).distribution)
                    parts += self._above(row, [cost - least for cost in costs], frozenset([(cell, 1)]))
                    continue
                pivot = row.cheapest(costs).pivot
                for value, cost in enumerate(costs):
                    parts += self._by_atoms(row, value, {cell: cost - costs[pivot]})
        return parts

    def _by_atoms(self, row: IntervalRow, value: int, form: Form) -> Weighted:
        """The value's lower end times each positive term, and its upper end times each negative one."""
        return [
            (max(coefficient, -coefficient), self._product(row, value, coefficient < 0, frozenset([(cell, 1)])))
            for cell, coefficient in form.items()
            if coefficient
        ]

    def _at_vertex(self, split: Split, vertex: Vertex, implications: list[int]) -> Weighted:
        """Products whose sum is what the row's terms exceed their value at the vertex by."""
        row, parts = split.row, []
        for value in range(len(row.lower)):
            sign = excess(split.table, *(pair := ranking(vertex, value)))
            if value not in row.free or is_nonnegative(sign):
                parts += self._by_atoms(row, value, excess(split.table, vertex.pivot, value))
                continue
            scale, key = normalised(sign)
            product = self._product(row, value, value in vertex.high, key, pair not in split.order)
            if pair not in split.order:
                implications.append(_line(product))
            parts.append((scale, product if pair in split.order else product._replace(line=None)))
        return parts

    def _by_cases(self, goal: FormLine, split: Split) -> FormLine:
        lines: list[int] = []
        options = []
        for vertex, rest in split.cases.items():
            parts = self._at_vertex(split, vertex, lines) + self._cite(rest)
            lines.append(_line(self._lines.derive(goal, parts)))
            signs = [normalised(excess(split.table, *pair))[1] for pair in open_signs(split.row, split.order, vertex)]
            options.append(conjunction(self._lines.claim(dict(sign)).statement for sign in signs))
        known = [excess(split.table, *pair) for pair in sorted(split.order)]
        cited = [part.line for sign in known for _, part in self._cite(sign) if part.line is not None]
        # Two signs exhaust the cases by their sum. More values need their order, which Z3 finds.
        multipliers = (ONE, ONE) if len(split.row.free) == 2 and not cited else None
        lines.append(self.tactics.once(disjunction(options), "Ineq", *dict.fromkeys(cited), multipliers=multipliers))
        note = f"by cases on the worst vertex of a row of {self._name(split.row.node)}"
        return goal._replace(line=self.tactics.add(goal.statement, "Prop", *dict.fromkeys(lines), note=note))

    def _by_signs(self, goal: FormLine, signs: Signs) -> FormLine:
        node, ((parent, _),) = signs.rows[0].node, signs.rows[0].given
        lines: list[int] = []
        options = [self._sides(signs, value, lines) for value in range(len(signs.rows))]
        joint = weighted(signs.base, parent, [1] * len(signs.rows))
        size, whole = normalised(weighted(joint, node, signs.message))
        unit, spread = rational(size), self._lines.claim(dict(whole))
        known = {each: self._cite(form) for each, form in _messages_above(signs).items()}
        for case in choices(*options):
            parts = [part for _, products in case for part in products]
            for weight, message in signs.corners[tuple(end for end, _ in case)]:
                parts += [(weight * scale, line) for scale, line in known[message]]
            lines.append(_line(self._lines.derive(spread, [(weight / unit, part) for weight, part in parts])))
        if any(len(sides) > 1 for sides in options):
            note = f"by cases on the sign at each value of {self._name(parent)}"
            lines.append(self.tactics.add(spread.statement, "Prop", *dict.fromkeys(lines), note=note))
        return self._lines.derive(goal, [(unit / signs.scale, spread._replace(line=lines[-1]))])

    def _sides(self, signs: Signs, value: int, lines: list[int]) -> list[tuple[Exact, Weighted]]:
        """For each sign that the base may have in one row: the end of the box, and the product that leads to it."""
        row, sides = signs.rows[value], []
        share = within(signs.base, *row.given[0])
        shares = [share, combination((-1, share))]
        evident = len(signs.box[value]) == 1
        for upper, end in signs.box[value].items():
            scale, sign = normalised(shares[upper])
            costs = [scale * (end - each if upper else each - end) for each in signs.message]
            if not (sign and any(costs)):
                return [(end, [])]
            ((weight, product),) = self._above(row, costs, sign, not evident)
            lines += [] if evident else [_line(product)]
            sides.append((end, [(weight, product if evident else product._replace(line=None))]))
        if not evident:
            either = disjunction(self._lines.claim(dict(normalised(each)[1])).statement for each in shares)
            lines.append(self.tactics.once(either, "Ineq", multipliers=(ONE, ONE)))
        return sides

    def _above(self, row: IntervalRow, costs: list[Exact], sign: ClaimKey, supposed: bool = False) -> Weighted:
        """Costs whose lower expectation in the row is 0, times a form within its condition."""
        if not any(costs):
            return []
        scale, _ = normalised(weighted({row.given: 1}, row.node, costs))
        line = self._expectation(row, tuple(rational(cost) / scale for cost in costs))
        return [(scale, self._times(row, line, sign, supposed))]

    def _lower_expectation(self, row: IntervalRow, costs: tuple[Exact, ...]) -> FormLine:
        """That the costs, each times the likelihood of its value within the row's condition, sum to at least 0."""
        lines, tactics = self._lines, self.tactics
        goal = lines.claim(weighted({row.given: 1}, row.node, costs))
        if not isinstance(row, MixtureRow):
            return lines.derive(goal, self._relax({row: {row.given: list(costs)}}))
        # The value that takes the rest has no entry, so its cost goes to the condition.
        entries = [entry for entry, _ in row.stated.entries]
        rest = sum(costs) - sum(costs[entry.value] for entry in entries)
        extra = [costs[entry.value] - rest for entry in entries]
        over = [cost - rest for cost in costs]
        claim = lines.claim(combination((1, weighted({row.given: 1}, row.node, over)), (rest, {row.given: 1})))
        cited: list[tuple[Term, int]] = [
            (number(fraction(cost)), self._mixture_entry(row, entry.value))
            for cost, entry in zip(extra, entries, strict=True)
        ]
        condition = [lines.term(row.given)] if row.given else []
        for limit, weight in zip(
            row.stated.limits, row.stated.multipliers(extra, self._relaxation.deadline), strict=True
        ):
            cited += [(scaled(weight, *condition), self._recognised.facts[limit.premise](tactics))] if weight else []
        cited += [(ZERO, _line(lines.nonnegative(row.given)))] if row.given else []
        multipliers = (*[weight for weight, _ in cited], ONE)
        note = f"by the mixture of {self._name(row.node)}"
        line = tactics.add(claim.statement, "Poly", *[line for _, line in cited], multipliers=multipliers, note=note)
        return lines.derive(goal, [(1, claim._replace(line=line))])

    def _entry(self, row: MixtureRow, value: int) -> int:
        """An entry of a mixture, as `P(value & condition) = entry * P(condition)` in this proof's own spelling."""
        lines, entry = self._lines, next(entry for entry, _ in row.stated.entries if entry.value == value)
        line, part = self._recognised.facts[entry.formula](self.tactics), algebra.ratio(entry.likelihood)
        (joint,) = part.numerator
        factor = algebra.difference(self.tactics.comparison(line)).numerator[joint]
        cited: list[tuple[Term, int]] = [(number(Fraction(1) / factor), line)]
        for weight, term in zip((number(-1), entry.bound), (*dict(joint), *part.conditions), strict=False):
            if isinstance(term, Likelihood) and (equation := lines.respelt(term)) is not None:
                cited.append((weight, equation))
        (cell,) = within({row.given: 1}, row.node, value)
        statement = Comparison(lines.term(cell), "=", Product((entry.bound, lines.term(row.given))))
        multipliers = (*[weight for weight, _ in cited], number(-1))
        return self.tactics.add(statement, "Poly", *[line for _, line in cited], multipliers=multipliers)

    def _multiply(self, row: IntervalRow, value: int, upper: bool, sign: ClaimKey, supposed: bool = False) -> FormLine:
        """An end of an interval times a form. If the form's sign is supposed, the line is an implication from it."""
        product = combination(*[(coefficient, _end_form(row, value, upper, cell)) for cell, coefficient in sign])
        if not supposed and len(product) == 1 and is_nonnegative(product):
            return self._lines.nonnegative(*product)
        return self._times(row, self._end(row, value, upper), sign, supposed)

    def _times(self, row: IntervalRow, end: FormLine, sign: ClaimKey, supposed: bool = False) -> FormLine:
        """A line about one row, times a form within the row's condition."""
        form = dict(sign)
        others = frozenset(node for cell in form for node, _ in set(cell) - set(row.given))
        if not others:
            return end
        product = times(form, end.form)
        claim, screened = self._lines.claim(product), self._screened(row.node, others)
        if not supposed:
            ((_, known),) = self._cite(form)
            return claim._replace(line=self.tactics.add(claim.statement, "PROD", screened, _line(end), _line(known)))
        condition = self._lines.claim(form).statement
        premises = And(self.tactics.formula(screened), end.statement, condition)
        axiom = self.tactics.add(Implies(premises, claim.statement), "PROD")
        line = self.tactics.add(Implies(condition, claim.statement), "Prop", axiom, screened, _line(end))
        return claim._replace(line=line)

    def _interval_end(self, row: IntervalRow, value: int, upper: bool) -> FormLine:
        """One end of an entry's interval, from the premise that states it."""
        goal = self._lines.claim(_end_form(row, value, upper, row.given))
        wanted = fraction((row.upper if upper else row.lower)[value])
        stated = self._network.families[row.node].bounds.get(self._network.positions(row.node, row.given), [])
        for bound in stated:
            if (bound.value, bound.number) == (value, wanted) and bound.limits(upper):
                line = self._recognised.facts[bound.formula](self.tactics)
                if same(bound.formula, goal.statement):
                    return FormLine(bound.formula, goal.form, line)
                form, equations = self._lines.reading(self.tactics.comparison(line))
                cell = max(goal.form, key=len)
                scale = rational(goal.form[cell]) / form[cell]
                parts: Weighted = [(-scale * weight, equation) for weight, equation in equations]
                return self._lines.derive(goal, [(scale, FormLine(bound.formula, form, line)), *parts])
        return self._lines.derive(goal, [])

    def _independence(self, node: int, others: frozenset[int]) -> int:
        variables = self._network.variables
        given = self._network.families[node].parents
        wanted = independence([variables[node]], [variables[other] for other in others], given)
        if (justify := self._recognised.separation(wanted)) is None:
            raise InternalError("lost-independence", "a Markov statement of a recognised network is not derivable")
        return justify(self.tactics)


def _end_form(row: IntervalRow, value: int, upper: bool, cell: Cell) -> Form:
    """`P(value | cell)` is within this end of its interval."""
    sign, end = (-1, row.upper[value]) if upper else (1, row.lower[value])
    return combination((sign, {(*cell, (row.node, value)): 1, cell: -end}))


def _messages_above(signs: Signs) -> dict[Message, Form]:
    used = dict.fromkeys(message for parts in signs.corners.values() for _, message in parts)
    return {message: weighted(signs.base, signs.rows[0].given[0][0], message) for message in used}


def _supports(reason: Argument | Relaxed) -> list[Form]:
    if isinstance(reason, Relaxed):
        return [reason.form]
    if isinstance(reason, Signs):
        return list(_messages_above(reason).values())
    if isinstance(reason, Combination):
        return [dict(key) for _, key in reason.parts]
    splits, rests = ([reason], [*reason.cases.values()]) if isinstance(reason, Split) else (reason.fixed, [reason.rest])
    return rests + [excess(split.table, *pair) for split in splits for pair in sorted(split.order)]


def _line(part: FormLine) -> int:
    if part.line is None:
        raise InternalError("lost-claim", "an interval network's proof cites what it has only supposed")
    return part.line
