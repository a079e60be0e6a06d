"""From a plan to kernel steps. Every claim, product and equation is proved once."""

from __future__ import annotations

from functools import cache

from cilogic.elaborate.tactics import Tactics
from cilogic.errors import InternalError
from cilogic.kernel.core.abbreviations import same
from cilogic.logic.formulas import ONE, And, Comparison, Implies, conjunction, disjunction, independence
from cilogic.provers.credal.case_splits import CasePlan, Mixture, Reduction, Split, excess, open_signs, ranking
from cilogic.provers.credal.form_lines import FormLine, FormLines, Weighted
from cilogic.provers.credal.forms import Costs, Form, Key, is_nonnegative, last_node, normalised
from cilogic.provers.credal.intervals import Cell, IntervalRow, Vertex
from cilogic.provers.credal.relaxation import Relaxed, RowRelaxation, groups_of
from cilogic.provers.networks.recognition import Recognised
from cilogic.solvers.rationals import combination, fraction, rational
from cilogic.syntax.names import name_text


class PlanWriter:
    def __init__(self, tactics: Tactics, recognised: Recognised, relaxation: RowRelaxation) -> None:
        self.tactics, self._recognised, self._relaxation = tactics, recognised, relaxation
        self._network = relaxation.network
        self._lines = FormLines(tactics, relaxation.network)
        self._proved: dict[Key, FormLine] = {}
        self._end, self._screened = cache(self._interval_end), cache(self._independence)
        self._product = cache(self._multiply)

    def prove(self, goal: Comparison, form: Form, plan: CasePlan) -> int:
        """The line of a comparison that is the planned form, with a positive number to spare if it is strict."""
        self._write(normalised(form)[1], plan)
        stated, equations = self._lines.reading(goal)
        return _line(self._lines.derive(FormLine(goal, stated), self._cite(form) + equations))

    def _write(self, root: Key, plan: CasePlan) -> None:
        """Depth first, without recursion, as a chain may have thousands of nodes."""
        relaxed: dict[Key, Relaxed] = {}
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

    def _step(self, goal: FormLine, reason: Split | Reduction | Mixture | Relaxed) -> FormLine:
        if isinstance(reason, Split):
            return self._by_cases(goal, reason)
        if isinstance(reason, Mixture):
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

    def _multiply(self, row: IntervalRow, value: int, upper: bool, sign: Key, supposed: bool = False) -> FormLine:
        """An end of an interval times a form. If the form's sign is supposed, the line is an implication from it."""
        form = dict(sign)
        product = combination(*[(coefficient, _end_form(row, value, upper, cell)) for cell, coefficient in sign])
        if not supposed and len(product) == 1 and is_nonnegative(product):
            return self._lines.nonnegative(*product)
        end = self._end(row, value, upper)
        others = frozenset(node for node, _ in set(min(form)) - set(row.given))
        if not others:
            return end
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


def _supports(reason: Split | Reduction | Mixture | Relaxed) -> list[Form]:
    if isinstance(reason, Relaxed):
        return [reason.form]
    if isinstance(reason, Mixture):
        return [dict(key) for _, key in reason.parts]
    splits, rests = ([reason], [*reason.cases.values()]) if isinstance(reason, Split) else (reason.fixed, [reason.rest])
    return rests + [excess(split.table, *pair) for split in splits for pair in sorted(split.order)]


def _line(part: FormLine) -> int:
    if part.line is None:
        raise InternalError("lost-claim", "an interval network's proof cites what it has only supposed")
    return part.line
