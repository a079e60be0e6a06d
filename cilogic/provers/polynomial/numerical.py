"""Floating-point search for points of a case. It only suggests: every model is then rebuilt exactly."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from importlib.util import find_spec

import numpy as np

from cilogic.logic.formulas import Likelihood
from cilogic.logic.measure import Measure
from cilogic.logic.variables import Assignment
from cilogic.provers.polynomial.cases import Case
from cilogic.provers.polynomial.forms import Form, degree
from cilogic.provers.polynomial.reals import Reals
from cilogic.solvers.deadline import Deadline
from cilogic.solvers.minima import Floats
from cilogic.solvers.rationals import approximate, near

_MARGINS = (1e-2, 1e-4, 1e-3, 1e-6)  # by which an inequality should hold, so that it survives rounding
_TOLERANCES = (2e-2, 1e-3, 1e-5, 1e-8)
_ITERATIONS = 60


class FloatForms:
    """Some forms as one function of a point, with its derivative."""

    def __init__(self, forms: Sequence[Form], dimension: int) -> None:
        terms = [(row, key, value) for row, form in enumerate(forms) for key, value in sorted(form.items())]
        width = max([1, *map(degree, forms)])
        self._shape = (len(forms), dimension + 1)  # the last coordinate is the constant 1
        self._rows = np.array([row for row, _, _ in terms], dtype=int)
        self._coefficients = np.array([approximate(value) for _, _, value in terms])
        padded = [key + (dimension,) * (width - len(key)) for _, key, _ in terms]
        self._factors = np.array(padded, dtype=int).reshape(len(terms), width)

    def __call__(self, point: Floats) -> Floats:
        products = self._coefficients * np.append(point, 1)[self._factors].prod(axis=1)
        return np.bincount(self._rows, products, self._shape[0]).astype(float)

    def derivative(self, point: Floats) -> Floats:
        result, values = np.zeros(self._shape), np.append(point, 1)[self._factors]
        for position, columns in enumerate(self._factors.T):
            np.add.at(result, (self._rows, columns), self._coefficients * np.delete(values, position, 1).prod(axis=1))
        return result[:, :-1]


class Numerical:
    def __init__(self, case: Case) -> None:
        self._case = case
        self._dimension = len(case.coordinates.basis)
        self._system = FloatForms([form for form, _ in case.system], self._dimension)
        self._relations = np.array([relation for _, relation in case.system])
        self._reals = Reals(case)

    def model(self, actual: Assignment, attempts: int, deadline: Deadline) -> Measure | None:
        for attempt, start in enumerate(self.starts(attempts, deadline)):
            with np.errstate(all="ignore"):
                point = self._descend(start, _MARGINS[attempt % len(_MARGINS)], attempt % 3, deadline)
            if point is not None and (found := self.exact(point, _TOLERANCES, actual, deadline)):
                return found
        return None

    def starts(self, count: int, deadline: Deadline) -> Iterator[Floats]:
        """The coordinates of random measures."""
        random, space = np.random.default_rng(count), self._case.space
        for attempt in range(count):
            if deadline.remaining:
                masses = random.dirichlet([(3, 0.5)[attempt % 2]] * space.size)
                yield np.array(
                    [
                        masses @ space.cells_in(symbol.event) if isinstance(symbol, Likelihood) else random.random()
                        for symbol in self._case.coordinates.basis
                    ]
                )

    def _descend(self, point: Floats, margin: float, boundary: int, deadline: Deadline) -> Floats | None:
        """Levenberg-Marquardt on how far the constraints fail. Weak ones lose their margin as `boundary` grows."""
        is_mass = np.arange(len(self._relations)) >= len(self._case.comparisons)
        relaxed = (self._relations == ">=") & (boundary > is_mass)
        margins = np.where(relaxed, 0, np.where(is_mass, margin / self._case.space.size, margin))

        def failures(point: Floats) -> Floats:
            values = self._system(point)
            signs = np.where((self._relations == "!=") & (values < 0), -1, 1)
            return np.where(self._relations == "=", values, signs * np.minimum(signs * values - margins, 0))

        damping, current = 1e-3, failures(point)
        for _ in range(_ITERATIONS):
            if not np.isfinite(current).all() or damping > 1e3 or not deadline.remaining:
                break
            if np.abs(current).max() < 1e-13:
                return point
            slope = self._system.derivative(point) * ((current != 0) | (self._relations == "="))[:, None]
            try:
                step = np.linalg.solve(slope.T @ slope + damping * np.eye(self._dimension), slope.T @ current)
            except np.linalg.LinAlgError:
                break
            after = failures(point - step)
            if after @ after < current @ current:
                point, current, damping = point - step, after, max(damping / 8, 1e-14)
            else:
                damping *= 10
        return None

    def exact(
        self, point: Floats, tolerances: Sequence[float], actual: Assignment, deadline: Deadline
    ) -> Measure | None:
        """Round the coordinates that the binding constraints leave free, and have Z3 solve for the others."""
        binding = (self._relations == "=") | ((self._relations == ">=") & (np.abs(self._system(point)) < 1e-9))
        slope, free = self._system.derivative(point)[binding], []
        # Longer likelihoods come last and are solved for first: equations tend to be linear in them.
        for index in reversed(range(self._dimension)):
            size = np.linalg.norm(slope[:, index])
            if size < 1e-6:
                free.append(index)
            else:
                slope = slope - np.outer(slope[:, index], slope[:, index] @ slope) / size**2
        for tolerance in tolerances:
            for rounded in (range(self._dimension), free):
                fixed: dict[int, Fraction] = {index: near(point[index], tolerance) for index in rounded}
                found = self._reals.solve(actual, deadline.share(most_seconds=0.5), fixed)
                if isinstance(found, Measure):
                    return found
        return None

    def summit(self, numerator: Form, denominator: Form, start: Floats) -> tuple[float, Floats] | None:
        """A local maximum of a ratio over the closure of the case, and where it is."""
        if not find_spec("scipy"):  # as in a browser; a summit is only a guess, and the search can do without
            return None
        from scipy.optimize import minimize

        parts = FloatForms([numerator, denominator], self._dimension)

        def loss(point: Floats) -> tuple[float, Floats]:
            (top, bottom), (rise, spread) = parts(point), parts.derivative(point)
            return -top / bottom, (top * spread - bottom * rise) / bottom**2

        # SLSQP fails on equations that repeat each other.
        equations: list[int] = []
        slope = self._system.derivative(start)
        for row in np.flatnonzero(self._relations == "=").tolist():
            if np.linalg.matrix_rank(slope[[*equations, row]], 1e-9) > len(equations):
                equations.append(row)
        inequalities = np.flatnonzero((self._relations == ">=") | (self._relations == ">"))
        constraints = [
            {
                "type": kind,
                "fun": lambda x, r=rows: self._system(x)[r],
                "jac": lambda x, r=rows: self._system.derivative(x)[r],
            }
            for kind, rows in (("eq", equations), ("ineq", inequalities))
            if len(rows)
        ]
        with np.errstate(all="ignore"):
            point = minimize(loss, start, jac=True, method="SLSQP", constraints=constraints, options={"ftol": 1e-15}).x
            values, height = self._system(point), -loss(point)[0]
        feasible = (np.abs(values[self._relations == "="]) < 1e-9).all() and (values[inequalities] > -1e-9).all()
        # Where the denominator all but vanishes, rounding errors decide the ratio.
        reliable = np.isfinite(height) and abs(parts(point)[1]) > 1e-7
        return (float(height), point) if feasible and reliable else None
